// Package constant works out the constants that decide what a job does, so that they compare by value and not by
// spelling. It folds only what is certain; everything else stays an expression.
package constant

import (
	"math/big"
	"strconv"
	"strings"
	"time"

	"scd2hive/translate/program"
)

// Fold returns the value of an expression whose operands are literals, or nil.
func Fold(e program.Expr) *program.Literal {
	operands := program.Operands(e)
	args := make([]*program.Literal, len(operands))
	for i, operand := range operands {
		literal, ok := operand.(*program.Literal)
		if !ok {
			return nil
		}
		args[i] = literal
	}
	switch e := e.(type) {
	case *program.Operation:
		return foldOperation(e.Op, args)
	case *program.Cast:
		return As(args[0], e.To)
	case *program.Call:
		if len(args) > 0 && e.Over == nil {
			return foldCall(e, args)
		}
	}
	return nil
}

// Value is Fold for a whole tree.
func Value(e program.Expr) *program.Literal {
	if literal, ok := e.(*program.Literal); ok {
		return literal
	}
	for _, operand := range program.Operands(e) {
		if Value(operand) == nil {
			return nil
		}
	}
	return Fold(program.MapOperands(e, func(operand program.Expr) program.Expr { return Value(operand) }))
}

func foldOperation(op program.Op, args []*program.Literal) *program.Literal {
	x, xWhole := Whole(args[0])
	switch {
	case op == program.EmptyAsNull && args[0].Kind == program.TextLiteral && args[0].Text == "":
		return program.Null()
	case op == program.EmptyAsNull:
		return args[0]
	case op == program.Negate && xWhole:
		return program.Int(-x)
	case op == program.Concat || op == program.StrictConcat:
		return concatenated(args)
	case len(args) != 2:
		return nil
	}
	y, yWhole := Whole(args[1])
	switch {
	case !xWhole || !yWhole:
		return nil
	case op == program.Add:
		return program.Int(x + y)
	case op == program.Subtract:
		return program.Int(x - y)
	case op == program.Multiply:
		return program.Int(x * y)
	}
	return nil
}

func concatenated(args []*program.Literal) *program.Literal {
	var text strings.Builder
	for _, arg := range args {
		if arg.Kind != program.TextLiteral || arg.Text == "" {
			return nil
		}
		text.WriteString(arg.Text)
	}
	return program.Text(text.String())
}

func foldCall(call *program.Call, args []*program.Literal) *program.Literal {
	first := args[0]
	switch name := call.Name; {
	case name == "nulltozero" && first.Kind == program.NullLiteral:
		return program.Int(0)
	case name == "nulltoempty" && first.Kind == program.NullLiteral:
		return program.Text("")
	case name == "greatest" || name == "least":
		return extreme(args, name == "greatest")
	case first.Kind == program.TextLiteral && len(args) == 1:
		if folded := foldText(call, first); folded != nil {
			return folded
		}
	}
	return foldDateCall(call, args)
}

func foldText(call *program.Call, text *program.Literal) *program.Literal {
	switch name := call.Name; {
	case name == "upper" || name == "upcase":
		return program.Text(strings.ToUpper(text.Text))
	case name == "lower" || name == "downcase":
		return program.Text(strings.ToLower(text.Text))
	case call.Is(program.Trims):
		if !strings.ContainsAny(text.Text, " \t") {
			return text
		}
	case name == "len":
		return program.Int(len([]rune(text.Text)))
	case name == "to_number":
		return As(text, program.Type{Kind: program.NumberType})
	}
	return nil
}

func extreme(args []*program.Literal, greatest bool) *program.Literal {
	best := args[0]
	for _, arg := range args[1:] {
		sign, ok := Compare(arg, best)
		if !ok || arg.Kind != best.Kind {
			return nil
		}
		if sign > 0 == greatest {
			best = arg
		}
	}
	return best
}

// As returns a literal as a value of the given type, or nil unless that plainly loses nothing.
func As(literal *program.Literal, to program.Type) *program.Literal {
	switch {
	case literal.Kind == program.NullLiteral:
		return literal
	case to.IsTemporal():
		if when, ok := Time(literal); ok && (to.Kind != program.DayType || when.Equal(midnight(when))) {
			return dateLiteral(when)
		}
	case to.IsNumeric():
		if n, err := strconv.Atoi(literal.Text); err == nil {
			return program.Int(n)
		}
	case to.IsText() && literal.Kind == program.TextLiteral:
		if length := len([]rune(literal.Text)); length == to.Precision || to.Kind == program.TextType && (to.Precision == 0 || length < to.Precision) {
			return literal
		}
	}
	return nil
}

// Whole returns the value of a whole number that is small enough to multiply. literal may be nil.
func Whole(literal *program.Literal) (int, bool) {
	if literal == nil || literal.Kind != program.NumberLiteral {
		return 0, false
	}
	n, err := strconv.ParseInt(literal.Text, 10, 32)
	return int(n), err == nil
}

// Compare orders two literals as the database would. Either may be nil.
func Compare(x, y *program.Literal) (sign int, ok bool) {
	switch {
	case x == nil || y == nil || x.Kind == program.NullLiteral || y.Kind == program.NullLiteral:
		return 0, false
	case isDate(x) || isDate(y):
		xTime, xOK := Time(x)
		yTime, yOK := Time(y)
		return xTime.Compare(yTime), xOK && yOK
	case x.Kind == y.Kind && x.Kind != program.NumberLiteral:
		return strings.Compare(x.Text, y.Text), true
	}
	xNumber, yNumber := number(x), number(y)
	if xNumber == nil || yNumber == nil {
		return 0, false
	}
	return xNumber.Cmp(yNumber), true
}

// Same reports whether two literals are one value, NULL included.
func Same(x, y *program.Literal) bool {
	sign, ok := Compare(x, y)
	return ok && sign == 0 || x != nil && y != nil && *x == *y
}

func number(literal *program.Literal) *big.Float {
	text := literal.Text
	if literal.Kind == program.BooleanLiteral {
		text = map[string]string{"true": "1", "false": "0"}[text]
	}
	n, _, err := big.ParseFloat(text, 10, 160, big.ToNearestEven)
	if err != nil {
		return nil
	}
	return n
}

func midnight(when time.Time) time.Time {
	return time.Date(when.Year(), when.Month(), when.Day(), 0, 0, 0, 0, time.UTC)
}
