package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

var harmlessPackages = map[string]string{
	"dbms_output": "it prints a message", "dbms_stats": "statistics", "dbms_application_info": "it labels the session",
	"dbms_lock": "a lock or a pause", "dbms_session": "a setting of the session", "dbms_monitor": "tracing",
	"dbms_profiler": "tracing", "dbms_trace": "tracing", "utl_mail": "it sends mail", "utl_smtp": "it sends mail",
	"utl_file": "it works on a file",
}

// harmlessCall says why a procedure of Oracle's own changes no table and no variable, if that is so.
func harmlessCall(name string) string {
	owner, procedure, _ := strings.Cut(strings.TrimPrefix(name, "sys."), ".")
	if strings.HasPrefix(procedure, "get_") || strings.HasPrefix(procedure, "read_") {
		return ""
	}
	return harmlessPackages[owner]
}

func isLogTable(name string) bool {
	return hasWord(name, "log", "logs", "errlog", "err", "error", "errors", "audit", "trace", "debug", "journal")
}

// unseen stands for a call of a procedure whose body the input lacks. Only the user can say that it is harmless.
func (r *run) unseen(name string, args []program.Expr) {
	var values []program.Expr
	var settable []*query.Name
	for _, arg := range args {
		if named, ok := arg.(*query.NamedArg); ok {
			arg = named.Value
		}
		if variable, isName := arg.(*query.Name); isName {
			settable = append(settable, variable)
		}
		r.try(func() { values = append(values, r.expr(arg, nil)) })
	}
	r.notes = nil
	effect, mentions := r.library.options.Routines.effectOf(name), r.wordsIn(values...)
	reportsError := slices.ContainsFunc(values, func(value program.Expr) bool { return program.Contains(value, isErrorText) })
	switch owner, _, _ := strings.Cut(name, "."); {
	case effect == Truncates:
		r.truncateNamed(name, values)
	case effect == DrawsNumber && len(settable) > 0:
		r.assign(r.scalarTarget(settable[len(settable)-1]), r.wrappedSequence([]string{name}, args))
		return
	case effect != "":
		r.harmless(declaredHarmless)
	case r.handling != "" && !r.recovers && reportsError:
		r.note(finding.AssumedLogging, "%s is not in the input; it is passed the error that has just happened, and was taken to only log it", name)
		r.emit(&program.Opaque{})
		r.doubtArguments(name, settable, true)
		return
	case name == "dbms_scheduler.create_job" && r.runsSeldom(args):
	case owner == "dbms_sql":
		r.note(finding.DynamicSQL, "statements that DBMS_SQL runs are not read; use EXECUTE IMMEDIATE, or plain SQL")
		r.unknownWork(mentions)
	case owner == "dbms_mview":
		r.note(finding.UnseenCode, "the job refreshes a materialized view; its table in Hive must be as fresh")
		r.emit(&program.Opaque{Mentions: mentions})
	default:
		r.noteUnseen("procedure", name, mentions)
		r.unknownWork(mentions)
	}
	r.doubtArguments(name, settable, namesLogging(name))
}

const declaredHarmless = "scd2hive.yaml says that it is harmless"

func (r *run) noteUnseen(kind, routine string, words []string) {
	// Any other word could be a password.
	tables := slices.DeleteFunc(slices.Clone(words), func(word string) bool { return !r.library.namesTable(word) })
	r.noteAbout(finding.Subject{Kind: finding.Routine, Name: routine, Concerns: strings.Join(tables, ", ")},
		finding.UnseenCode, "the %s %s is not in the input", kind, routine)
}

func (r *run) unknownWork(mentions []string) {
	r.emit(&program.Opaque{Mentions: mentions, WritesUnknown: true})
	r.written = append(r.written, mentions...)
}

func (r *run) wordsIn(values ...program.Expr) []string {
	var words []string
	program.Contains(program.Apply(program.Concat, values...), func(e program.Expr) bool {
		var text string
		switch e := e.(type) {
		case *program.Param:
			text = r.paramTexts[e.Name]
		case *program.Literal, *program.Variable:
			text, _ = r.knownText(e)
		}
		for _, piece := range lex.Pieces(text) {
			if !piece.Placeholder {
				words = append(words, syntax.Words(piece.Text)...)
			}
		}
		return false
	})
	slices.Sort(words)
	return slices.Compact(words)
}

// namesLogging reports whether a procedure's name speaks of logging, and of no other work.
func namesLogging(name string) bool {
	return hasWord(name, "log", "logs", "logger", "logging", "writelog", "errlog", "etllog", "addlog", "putlog", "logerror", "logmsg",
		"trace", "debug", "print", "msg", "message", "mail", "email", "notify", "err", "error", "audit") &&
		!hasWord(name, "load", "merge", "truncate", "trunc", "delete", "purge", "apply", "process", "refresh", "exec", "execute", "and", "scd", "close", "raise")
}

// doubtArguments allows for OUT parameters. A variable that nothing has set yet must be one, and becomes a hivevar.
// The call has its own finding, so for one that seems to log, the variables that it may leave alone are not listed.
func (r *run) doubtArguments(procedure string, args []*query.Name, logs bool) {
	declared := r.library.options.Routines.effectOf(procedure) != ""
	for _, arg := range args {
		found, rest := r.resolve(arg.Path)
		v, scalar := found.(*variable)
		switch {
		case !scalar && len(rest) == 0 && !logs && !declared:
			r.spoil(found, r.finding(finding.Unsupported, "%s, which is not in the input, may change the record or collection that it is passed", procedure))
		case !scalar || v.constant != nil:
		case v.version == 0 && r.region.loops == 0:
			r.addNotes(r.setByUnseen(procedure, v))
			r.assign(v, r.param(v.written, v.typ))
			r.setOutside[hivevar(v.written)] = procedure
		default:
			r.mayChange(procedure, v, logs, declared)
		}
	}
}

func (r *run) setByUnseen(procedure string, v *variable) finding.Finding {
	return r.finding(finding.AssumedCode, "%s, which is not in the input, was taken to set %s; that became a parameter", procedure, v.written)
}

// mayChange takes a variable to stay as it is, unless it holds a literal and the code goes on to test it:
// v := 0; read_switch(v); IF v = 0 THEN ...
func (r *run) mayChange(procedure string, v *variable, logs, declared bool) {
	at, literal, why := r.hold(), v.literal, r.setByUnseen(procedure, v)
	if !logs {
		if !declared {
			r.note(finding.AssumedCode, "%s, which is not in the input, was taken to leave %s as it is", procedure, v.written)
		}
		at.steps = r.collect(func() { r.assign(v, r.read(v)) })
	}
	if literal && r.region.loops == 0 && r.handling == "" {
		v.settle = func() {
			at.Notes, v.knowledge = []finding.Finding{why}, knowledge{}
			at.steps = []program.Step{&program.Assign{Header: at.Header, Variable: v.name, Value: r.param(v.written, v.typ)}}
		}
	}
}

// condition resolves the test of an IF.
func (r *run) condition(e program.Expr) program.Expr {
	value := r.value(e)
	program.Contains(value, func(inner program.Expr) bool {
		if read, ok := inner.(*program.Variable); ok && r.variables[read.Name] != nil && r.variables[read.Name].settle != nil {
			r.variables[read.Name].settle()
		}
		return false
	})
	return value
}

// unseenFunction accounts for a function that PL/SQL calls, and that may do work besides giving a value.
func (r *run) unseenFunction(call *program.Call) {
	owner, _, _ := strings.Cut(call.Name, ".")
	if found, _ := r.resolve(strings.Split(call.Name, ".")); found != nil || isOraclePackage(owner) && owner != "dbms_sql" {
		return
	}
	waiting := r.notes
	r.notes = nil
	switch effect := r.library.options.Routines.effectOf(call.Name); {
	case effect == Truncates:
		r.truncateNamed(call.Name, call.Args)
	case effect != "":
	case owner == "dbms_sql":
		r.note(finding.DynamicSQL, "statements that DBMS_SQL runs are not read; use EXECUTE IMMEDIATE, or plain SQL")
		r.unknownWork(nil)
	default:
		r.noteUnseen("function", call.Name, r.wordsIn(call.Args...))
		r.unknownWork(r.wordsIn(call.Args...))
	}
	r.notes = waiting
}

// discard accounts for the work of the functions in arguments whose values do not matter.
func (r *run) discard(args []program.Expr) {
	mayWork := func(e program.Expr) bool {
		call, ok := e.(*program.Call)
		if !ok || isBuiltin(call.Name) {
			return false
		}
		found, _ := r.resolve(strings.Split(call.Name, "."))
		routines, _ := found.(overloads)
		return found == nil || slices.ContainsFunc(routines, func(c *routine) bool { return writes(c.syntax.Body) })
	}
	waiting := r.notes
	for _, arg := range args {
		if named, ok := arg.(*query.NamedArg); ok {
			arg = named.Value
		}
		if program.Contains(arg, mayWork) {
			r.try(func() { r.value(arg) })
		}
	}
	r.notes = waiting
}

// command stands for a command of the operating system, which concerns the tables that it names.
func (r *run) command(c *syntax.Command) {
	tables := slices.DeleteFunc(slices.Clone(c.Words), func(word string) bool { return !r.library.namesTable(word) })
	if len(tables) == 0 {
		r.harmless("a command of the operating system that names no table")
		return
	}
	r.note(finding.ShellAssumed, "a command of the operating system names %s, and is not translated", strings.Join(tables, ", "))
	r.emit(&program.Opaque{Mentions: tables})
}
