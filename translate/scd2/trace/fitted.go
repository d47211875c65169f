package trace

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/term"
)

// fitted returns a value as a variable or a work table's column holds it: rounded, padded or converted.
func (m *machine) fitted(value *term.Term, to program.Type) *term.Term {
	if to.Kind == program.UnknownType {
		return value
	}
	cases := slices.Clone(m.Cases(value))
	changed := false
	for i, c := range cases {
		if needsCast(c.Value, to) {
			cases[i].Value, changed = m.Build(&program.Cast{Value: c.Value.Expr, To: to}, c.Value), true
		}
	}
	if !changed {
		return value
	}
	return m.Choose(m.Null, cases...)
}

// needsCast reports whether a conversion has to be spelled out. Dates, flags and the target's own values pass through
// holders of many types unharmed, and a cast would hide that two of them are the same.
func needsCast(value *term.Term, to program.Type) bool {
	if value.Constant() != nil || value.Reads&(term.Choice|term.Unknown|term.Generated) != 0 || !alters(value, to) {
		return false
	}
	rounds := to.IsNumeric() && program.TypeOf(value.Expr).IsNumeric()
	if value.Reads&term.Target != 0 {
		return rounds && to.Scale == 0
	}
	return rounds || value.Reads&term.Source != 0 || value.Reads&term.Query != 0 && !to.IsText()
}

// alters reports whether a type changes a value. A bare NUMBER that is stored as a whole one is taken to be whole,
// unless the way in which it is worked out says otherwise.
func alters(value *term.Term, to program.Type) bool {
	from := program.TypeOf(value.Expr)
	if !from.IsNumeric() || !to.IsNumeric() || from.Precision > 0 || to.Scale != 0 {
		return program.Converts(from, to)
	}
	return to.Precision > 0 && value.Any(func(t *term.Term) bool {
		literal := t.Constant()
		return t.Is(program.Divide) || literal != nil && literal.Kind == program.NumberLiteral && strings.Contains(literal.Text, ".") ||
			(t.Column() != "" || t.Reads&term.Query != 0) && program.TypeOf(t.Expr).Scale > 0 || divides(t.Expr) ||
			t.Is(program.Subtract) && t.Args[1].Reads&term.Target == 0 && program.TypeOf(t.Args[1].Expr).IsTemporal()
	})
}

// divides reports whether a value is a subquery that divides.
func divides(e program.Expr) (found bool) {
	if subquery, ok := e.(*program.Subquery); ok {
		visitor := program.Visitor{OnExpr: func(inner program.Expr) {
			call, isCall := inner.(*program.Call)
			operation, isOperation := inner.(*program.Operation)
			found = found || isCall && call.Name == "avg" || isOperation && operation.Op == program.Divide
		}}
		visitor.Query(subquery.Query)
	}
	return found
}
