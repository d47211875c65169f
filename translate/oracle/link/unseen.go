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

// namesLogging reports whether a procedure's name speaks of logging, and of no other work.
func namesLogging(name string) bool {
	return hasWord(name, "log", "logs", "logger", "logging", "writelog", "errlog", "etllog", "addlog", "putlog", "logerror", "logmsg",
		"trace", "debug", "print", "msg", "message", "mail", "email", "notify", "err", "error", "audit") &&
		!hasWord(name, "load", "merge", "truncate", "trunc", "delete", "purge", "apply", "process", "refresh", "exec", "execute", "and", "scd", "close", "raise")
}

// unseen stands for a call of a procedure whose body the input lacks.
func (r *run) unseen(name string, args []program.Expr) {
	var mentions []string
	var settable []program.Expr
	reportsError := false
	for _, arg := range args {
		if named, ok := arg.(*query.NamedArg); ok {
			arg = named.Value
		}
		if _, isName := arg.(*query.Name); isName {
			settable = append(settable, arg)
		}
		r.try(func() {
			value := r.expr(arg, nil)
			mentions, reportsError = append(mentions, r.wordsIn(value)...), reportsError || program.Contains(value, isErrorText)
		})
	}
	r.notes = nil
	slices.Sort(mentions)
	mentions = slices.Compact(mentions)
	switch owner, _, _ := strings.Cut(name, "."); {
	case namesLogging(name) || r.handling != "" && reportsError:
		r.note(finding.AssumedLogging, "%s is not in the input, and was taken to only log", name)
		r.emit(&program.Opaque{})
		r.doubtArguments(name, settable, true)
		return
	case owner == "dbms_sql":
		r.note(finding.DynamicSQL, "statements that DBMS_SQL runs are not read; use EXECUTE IMMEDIATE, or plain SQL")
	case owner == "dbms_mview":
		r.note(finding.UnseenCode, "the job refreshes a materialized view; its table in Hive must be as fresh")
	default:
		r.note(finding.UnseenCode, "the procedure %s is not in the input", name)
	}
	r.emit(&program.Opaque{Mentions: mentions, WritesUnknown: !strings.HasPrefix(name, "dbms_mview.")})
	r.written = append(r.written, mentions...)
	r.doubtArguments(name, settable, false)
}

func (r *run) wordsIn(value program.Expr) []string {
	var words []string
	program.Contains(value, func(e program.Expr) bool {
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
	return words
}

// doubtArguments allows for OUT parameters. A variable that nothing has set yet must be one, and becomes a hivevar.
func (r *run) doubtArguments(procedure string, args []program.Expr, logs bool) {
	for _, arg := range args {
		found, rest := r.resolve(arg.(*query.Name).Path)
		v, scalar := found.(*variable)
		switch {
		case scalar && v.constant == nil && v.version == 0 && r.region.loops == 0:
			r.note(finding.AssumedCode, "%s, which is not in the input, was taken to set %s; that became a parameter", procedure, v.written)
			r.assign(v, r.param(v.written, v.typ))
		case scalar && v.constant == nil && !logs:
			r.note(finding.AssumedCode, "%s, which is not in the input, was taken to leave %s as it is", procedure, v.written)
			r.assign(v, r.read(v))
		case !scalar && len(rest) == 0 && !logs:
			r.spoil(found, r.finding(finding.Unsupported, "%s, which is not in the input, may change the record or collection that it is passed", procedure))
		}
	}
}

// unseenFunction accounts for v := package.function(...), which may do work besides giving a value.
func (r *run) unseenFunction(value program.Expr) {
	call, ok := value.(*program.Call)
	if !ok {
		return
	}
	path := r.callPath(call.Name)
	name := strings.Join(path, ".")
	if found, _ := r.resolve(path); found != nil || isOraclePackage(path[0]) && path[0] != "dbms_sql" {
		return
	}
	if path[0] == "dbms_sql" || hasWord(name, "load", "run", "exec", "execute", "process", "merge", "truncate", "insert", "update", "delete", "refresh") &&
		!hasWord(path[len(path)-1], "get", "is", "date", "id") {
		r.unseen(name, call.Args)
	}
}
