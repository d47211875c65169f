package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// The places of two arguments of DBMS_SCHEDULER.CREATE_JOB.
const jobActionAt, repeatIntervalAt = 2, 5

// runsSeldom follows the action of a scheduler job that does not run just once a day, and holds what it does for review:
// the plan would run that every night. It reports whether the job is such a one.
func (r *run) runsSeldom(args []program.Expr) bool {
	action, calendar := textArgument(args, "job_action", jobActionAt), textArgument(args, "repeat_interval", repeatIntervalAt)
	clauses := strings.FieldsFunc(strings.ToUpper(strings.ReplaceAll(calendar, " ", "")), func(c rune) bool { return c == ';' })
	if action == "" || !slices.ContainsFunc(clauses, func(clause string) bool {
		name, values, _ := strings.Cut(clause, "=")
		isTime := slices.Contains([]string{"BYHOUR", "BYMINUTE", "BYSECOND"}, name) && !strings.Contains(values, ",")
		return !isTime && clause != "FREQ=DAILY" && clause != "INTERVAL=1"
	}) {
		return false
	}
	why := r.finding(finding.AssumedCode, "the scheduler runs this at %s, and the plan runs it every night", calendar)
	saved := r.context
	steps := r.collect(func() {
		r.executeText(&syntax.Execute{}, "begin "+strings.TrimRight(action, "; \r\n\t")+"; end;")
	})
	r.context = saved
	annotate(steps, why)
	r.steps = append(r.steps, steps...)
	return true
}

// textArgument returns the literal that a call passes by a name, or else at a place.
func textArgument(args []program.Expr, name string, place int) string {
	for i, arg := range args {
		named, isNamed := arg.(*query.NamedArg)
		if isNamed {
			arg = named.Value
		}
		if literal, ok := arg.(*program.Literal); ok && (isNamed && named.Name == name || !isNamed && i == place) {
			return literal.Text
		}
	}
	return ""
}
