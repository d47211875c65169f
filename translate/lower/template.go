package lower

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
)

// maxText is the longest Hive text of one expression or query. Some translations repeat their arguments.
const maxText = 1 << 20

// build fills in a template, in which {1}, {2} and so on stand for the arguments.
func (l *lowerer) build(result shape, template string, args ...value) value {
	settled := make([]value, len(args))
	for i, arg := range args {
		settled[i] = l.settle(arg)
	}
	v := l.fill(result, template, settled)
	v.outlivesNull = true
	return v
}

// strict is build for a template that gives NULL exactly when an argument is NULL. The arguments' checks are left
// pending, so a whole formula gets a single one.
func (l *lowerer) strict(result shape, template string, args ...value) value {
	if slices.ContainsFunc(args, func(arg value) bool { return arg.null }) {
		return l.nullOf(result)
	}
	v := l.fill(result, template, args)
	for _, arg := range args {
		for _, input := range arg.nullInputs() {
			if !slices.Contains(v.inputs, input) {
				v.inputs = append(v.inputs, input)
			}
		}
		if v.failure == "" {
			v.failure = arg.failure
		}
	}
	v.notNull = len(v.inputs) == 0
	return v
}

func (v value) nullInputs() []string {
	switch {
	case v.notNull:
		return nil
	case v.inputs != nil:
		return v.inputs
	}
	return []string{v.within(atom)}
}

func (l *lowerer) fill(result shape, template string, args []value) value {
	var text strings.Builder
	for {
		before, index, after, found := cutPlaceholder(template, len(args))
		text.WriteString(before)
		if !found {
			break
		}
		if standsAlone(before, after) {
			text.WriteString(args[index].sql)
		} else {
			text.WriteString(args[index].within(atom))
		}
		if template = after; text.Len() > maxText {
			return l.tooLong(result)
		}
	}
	v := value{sql: text.String(), shape: result}
	for _, arg := range args {
		v.readsRow, v.outlivesNull = v.readsRow || arg.readsRow, v.outlivesNull || arg.outlivesNull
	}
	return v
}

func (l *lowerer) tooLong(result shape) value {
	l.report(finding.LimitExceeded, "the Hive text of an expression or query would be longer than %d bytes", maxText)
	return untranslated(result)
}

// cutPlaceholder finds the first {n} with n from 1 to count.
func cutPlaceholder(template string, count int) (before string, index int, after string, found bool) {
	for start := range len(template) {
		if template[start] != '{' {
			continue
		}
		digits, rest, closed := strings.Cut(template[start+1:], "}")
		if n, err := strconv.Atoi(digits); closed && err == nil && n >= 1 && n <= count {
			return template[:start], n - 1, rest, true
		}
	}
	return template, 0, "", false
}

// standsAlone reports whether the text around an argument delimits it, so that it needs no parentheses.
func standsAlone(before, after string) bool {
	return slices.ContainsFunc([]string{"(", ", ", "when ", "then ", "else "}, func(open string) bool { return strings.HasSuffix(before, open) }) &&
		slices.ContainsFunc([]string{")", ",", " as ", " then ", " when ", " else ", " end"}, func(end string) bool { return strings.HasPrefix(after, end) })
}

// callOf is the template of a call with so many arguments.
func callOf(name string, count int) string { return name + "(" + placeholders(1, count) + ")" }

func placeholders(first, last int) string {
	var list []string
	for n := first; n <= last; n++ {
		list = append(list, "{"+strconv.Itoa(n)+"}")
	}
	return strings.Join(list, ", ")
}

// infix writes a strict operator that groups to the left.
func (l *lowerer) infix(result shape, a value, operator string, b value, binds binding) value {
	v := l.strict(result, "", a, b)
	if v.null {
		return v
	}
	left := binds
	if binds == comparison {
		left = sum
	}
	if v.sql, v.binds = a.within(left)+" "+operator+" "+b.within(binds-1), binds; len(v.sql) > maxText {
		return l.tooLong(result)
	}
	return v
}

// mayFail marks a strict value that Hive turns into NULL where the legacy job raises an error.
func mayFail(v value, failure string) value {
	if !v.null && v.failure == "" {
		v.failure = failure
	}
	return v
}

// settle adds the check that a value still owes.
func (l *lowerer) settle(v value) value {
	if v.failure == "" {
		return v
	}
	failure := v.failure
	v.failure = ""
	var excuses []string
	if !v.notNull {
		excuses = v.inputs
	}
	return l.insist(v, nullOr(excuses, v.presence()), failure)
}

// presence is true unless the value is NULL. IS NOT NULL will not do: Hive's optimizer takes a quotient or a cast to be
// NULL only if its operands are, and tests those instead.
func (v value) presence() string {
	switch {
	case v.hive.isNumber():
		return "abs(" + v.sql + ") >= 0"
	case v.hive.isTemporal():
		return "substr(cast(" + v.sql + " as string), 1, 4) > '0000'"
	}
	return "length(cast(" + v.sql + " as string)) >= 0"
}

func nullOr(inputs []string, condition string) string {
	var text strings.Builder
	for _, input := range inputs {
		text.WriteString(input + " is null or ")
	}
	return text.String() + condition
}

// insist makes the load stop unless the condition, which may read what v reads, holds. assert_true gives NULL when it
// passes. The check of a parameter that every row needs is made once, up front.
func (l *lowerer) insist(v value, condition, failure string) value {
	if !v.readsRow && l.conditional == 0 {
		l.checkUpFront(condition, failure)
		return v
	}
	if len(condition)+len(v.sql) > maxText {
		return l.tooLong(v.shape)
	}
	v = l.unfoldable(v)
	sql := "coalesce(assert_true(" + condition + "), " + v.sql + ")"
	return value{sql: sql, shape: v.shape, notNull: v.notNull, readsRow: true, outlivesNull: v.outlivesNull}
}

// unfoldable hides a constant from Hive 2.3 and 3.1. In folding one they drop the check beside it, and its spare zeros,
// on which the decimals of a quotient depend.
func (l *lowerer) unfoldable(v value) value {
	if v.readsRow || v.null {
		return v
	}
	hidden := l.strict(v.shape, "case when rand() >= 0 then {1} end", v)
	hidden.readsRow = true
	return hidden
}

// paramCheck is a condition on parameters alone.
type paramCheck struct{ holds, failure string }

func (l *lowerer) checkUpFront(condition, failure string) {
	if !slices.ContainsFunc(l.checks, func(c paramCheck) bool { return c.holds == condition }) {
		l.checks = append(l.checks, paramCheck{holds: condition, failure: failure})
	}
}

func (c paramCheck) check() hql.Check {
	return hql.Check{Fails: hql.Text("not coalesce(" + c.holds + ", false)"), Problem: c.failure}
}

// fails stands for a constant that raises an error. In a branch that may never be taken, that is left to the run.
func (l *lowerer) fails(result shape, format string, args ...any) value {
	if l.conditional == 0 {
		l.report(finding.AlwaysFails, format, args...)
		return untranslated(result)
	}
	return l.insist(value{sql: l.nullOf(result).sql, shape: result}, "false", "")
}
