package link

import (
	"strings"
	"unicode/utf8"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// converted spells out the conversion that an assignment makes, where the value's type shows that there is one.
func converted(value program.Expr, to program.Type) program.Expr {
	from := evidentType(value)
	_, isLiteral := value.(*program.Literal)
	rounds := to.Kind == program.NumberType && to.Precision > 0 && program.Contains(value, func(e program.Expr) bool {
		operation, ok := e.(*program.Operation)
		return ok && operation.Op == program.Divide
	})
	differs := from.Kind != program.UnknownType && to.Kind != program.UnknownType && from.Kind != to.Kind &&
		(!from.IsText() || !to.IsText()) && (!from.IsNumeric() || !to.IsNumeric())
	if rounds || differs || isLiteral && to.IsNumeric() && !fits(value, to) {
		return &program.Cast{Value: value, To: to}
	}
	return value
}

// evidentType is the type of a value as far as it shows before columns are bound.
func evidentType(value program.Expr) program.Type {
	switch e := value.(type) {
	case *program.Literal:
		if e.Kind == program.BooleanLiteral {
			return program.Type{}
		}
	case *program.Call:
		if !e.Is(program.ParsesTime|program.PrintsTime|program.ParsesNumber) && e.Name != "substr" {
			return program.Type{}
		}
	case *program.Param, *program.Variable, *program.Cast, *program.Clock:
	default:
		return program.Type{}
	}
	return program.TypeOf(value)
}

// held returns a value as a variable of a type holds it. It is for code that does away with the variable.
func held(value program.Expr, to program.Type) program.Expr {
	if fits(value, to) {
		return value
	}
	return &program.Cast{Value: value, To: to}
}

// fits reports whether a type plainly neither rounds nor pads a value.
func fits(value program.Expr, to program.Type) bool {
	rounds, pads := to.Kind == program.NumberType && to.Precision > 0, to.Kind == program.CharType && to.Precision > 1
	if !rounds && !pads || value == nil || evidentType(value).Unmeasured() == to.Unmeasured() {
		return true
	}
	switch e := value.(type) {
	case *program.Literal:
		if pads {
			return e.Kind == program.NullLiteral || utf8.RuneCountInString(e.Text) >= to.Precision || lex.HasPlaceholder(e.Text)
		}
		_, decimals, _ := strings.Cut(e.Text, ".")
		return e.Kind == program.NullLiteral || len(strings.TrimRight(decimals, "0")) <= to.Scale
	case *program.Case:
		for _, when := range e.Whens {
			if !fits(when.Then, to) {
				return false
			}
		}
		return fits(e.Else, to)
	case *program.Operation:
		return rounds && e.Op == program.Negate && fits(e.Args[0], to)
	case *program.Subquery:
		block, ok := e.Query.(*program.Select)
		return ok && len(block.Items) == 1 && fits(block.Items[0].Value, to)
	case *program.Call:
		return rounds && e.Name == "count" && to.Scale >= 0
	case *program.NextValue, *program.RowCount:
		return rounds && to.Scale >= 0
	}
	return false
}
