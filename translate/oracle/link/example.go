package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// examples is what a script's own calls pass as literals.
type examples struct {
	// names are the parameters for which these are only one night's values.
	names map[string]bool
	// disputed are those of them for which two routines that write one table are given different values.
	disputed map[string]bool
}

// exampleCall is the first value that a routine is given for a parameter.
type exampleCall struct {
	callee *routine
	text   string
}

// exampleArguments finds the parameters that a script's calls give one literal, or only dates.
// Calls that pass different names or codes do different work, and keep them.
func (r *run) exampleArguments() examples {
	found, calls := examples{map[string]bool{}, map[string]bool{}}, map[string][]exampleCall{}
	syntax.Each(r.file.script.Statements, func(statement syntax.Statement) {
		call, ok := statement.(*syntax.Call)
		if !ok {
			return
		}
		for _, callee := range r.routinesNamed(call.Call.Name) {
			args, _ := matchArguments(callee.syntax.Params, call.Call.Args)
			for i, arg := range args {
				name := callee.syntax.Params[i].Name
				literal := exampleLiteral(arg)
				if literal == nil {
					continue
				}
				earlier := calls[name]
				found.names[name] = earlier == nil || found.names[name] && (literal.Text == earlier[0].text || syntax.IsOrdinaryDate(literal.Text))
				if slices.ContainsFunc(earlier, func(other exampleCall) bool { return other.callee == callee }) {
					continue
				}
				calls[name] = append(earlier, exampleCall{callee, literal.Text})
				found.disputed[name] = found.disputed[name] || slices.ContainsFunc(earlier, func(other exampleCall) bool {
					return other.text != literal.Text && shareTable(callee, other.callee)
				})
			}
		}
	})
	return found
}

// shareTable reports whether two routines write the same table, other than a log.
func shareTable(a, b *routine) bool {
	tables := func(of *routine) (names []string) {
		syntax.Each([]syntax.Statement{of.syntax.Body}, func(statement syntax.Statement) {
			if write, ok := statement.(*syntax.Write); ok {
				table, _ := program.Written(write.Step)
				names = append(names, table.Name)
			}
		})
		return names
	}
	if a.syntax.Body == nil || b.syntax.Body == nil {
		return false
	}
	others := tables(b)
	return slices.ContainsFunc(tables(a), func(name string) bool { return !isLogTable(name) && slices.Contains(others, name) })
}

func (r *run) routinesNamed(name string) []*routine {
	path := strings.Split(name, ".")
	last := len(path) - 1
	found := slices.Clip(nearest(r.library.routines[r.synonym(path[last])], r.file.path))
	if last > 0 {
		for _, u := range nearest(r.library.bodies[r.synonym(path[last-1])], r.file.path) {
			found = append(found, u.routines[path[last]]...)
		}
	}
	return found
}

// exampleLiteral returns the literal that an argument is, or that it converts to a date.
func exampleLiteral(arg program.Expr) *program.Literal {
	if call, ok := arg.(*program.Call); ok && call.Is(program.ParsesTime) && len(call.Args) > 0 {
		arg = call.Args[0]
	}
	literal, ok := arg.(*program.Literal)
	// An open end such as 9999-12-31 is part of the load, and no example.
	if !ok || literal.Kind == program.NullLiteral || lex.HasPlaceholder(literal.Text) || strings.Contains(literal.Text, "999") {
		return nil
	}
	return literal
}

// example keeps a parameter as a hivevar where a script passes it one night's value.
func (r *run) example(name string, value program.Expr) program.Expr {
	literal := exampleLiteral(value)
	if !r.examples.names[name] || literal == nil || r.frame != nil {
		return value
	}
	if r.examples.disputed[name] {
		r.note(finding.AssumedCode, "procedures that write the same table are given different values for %s; it became one parameter", name)
	}
	r.paramTexts[hivevar(name)] = literal.Text
	return r.param(name, program.Type{})
}
