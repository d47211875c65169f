package transformer

import (
	"strings"

	"scd2hive/translate/program"
)

// TypeOf returns the type of a value in a derivation, where a condition is a number.
func TypeOf(e program.Expr) program.Type {
	typer := program.Typer{Dialect: program.DataStage}
	t := typer.Of(e)
	if _, isLiteral := e.(*program.Literal); t.Kind == program.BooleanType && !isLiteral {
		return program.Type{Kind: program.NumberType}
	}
	return t
}

func cast(e program.Expr, kind program.TypeKind) program.Expr {
	return &program.Cast{Dialect: program.DataStage, Value: e, To: program.Type{Kind: kind}}
}

func asNumber(e program.Expr) program.Expr {
	return Formats{}.Convert(e, program.Type{Kind: program.NumberType})
}

// Compare compares two values. Text is converted if the other is a number or a date.
func (f Formats) Compare(op program.Op, left, right program.Expr) program.Expr {
	if texts, ok := callOf(left, "compare"); ok && len(texts) == 2 && isNumber(right, 0) && TypeOf(texts[0]).IsText() && TypeOf(texts[1]).IsText() {
		return program.Apply(op, texts...)
	}
	leftType, rightType := TypeOf(left), TypeOf(right)
	switch {
	case leftType.IsText() && (rightType.IsNumeric() || rightType.IsTemporal()):
		left = f.Convert(left, program.Type{Kind: rightType.Kind})
	case rightType.IsText() && (leftType.IsNumeric() || leftType.IsTemporal()):
		right = f.Convert(right, program.Type{Kind: leftType.Kind})
	}
	return program.Apply(op, left, right)
}

// Convert applies the implicit conversion of a value that is assigned to a column or variable of the given type.
// A value that keeps its meaning, or whose type is not known, is returned as it is.
func (f Formats) Convert(e program.Expr, to program.Type) program.Expr {
	if branches, ok := e.(*program.Case); ok {
		return MapResults(branches, func(result program.Expr) program.Expr { return f.Convert(result, to) })
	}
	from := TypeOf(e)
	if !changes(e, from, to) {
		return e
	}
	text, isText := textOf(e)
	literal, isLiteral := e.(*program.Literal)
	switch {
	case from.IsText() && to.IsTemporal():
		return f.parseImplicitly(e, to.Kind)
	case from.IsTemporal() && to.IsText() && f.of(from.Kind) != (Formats{}).of(from.Kind):
		return call(conversionName(from.Kind)+"tostring", e, program.Text(f.of(from.Kind)))
	case isText && to.IsNumeric() && isDecimal(strings.TrimSpace(text)):
		return f.Convert(signedNumber(strings.TrimSpace(text)), to)
	case isLiteral && from.IsNumeric() && to.IsText():
		return program.Text(literal.Text)
	case isLiteral && from.Kind == program.DayType && to.Kind == program.TimestampType:
		return &program.Literal{Kind: program.TimestampLiteral, Text: literal.Text + " 00:00:00"}
	case isLiteral && from.Kind == program.TimestampType && to.Kind == program.DayType:
		day, _, _ := strings.Cut(literal.Text, " ")
		return &program.Literal{Kind: program.DateLiteral, Text: day}
	case isClock(e, program.TimestampType) && to.Kind == program.DayType:
		return clock(program.DayType)
	case to.IsNumeric():
		return &program.Cast{Dialect: program.DataStage, Value: e, To: to}
	case to.IsText():
		return cast(e, program.TextType)
	}
	return cast(e, to.Kind)
}

func isClock(e program.Expr, kind program.TypeKind) bool {
	c, ok := e.(*program.Clock)
	return ok && c.Kind == kind
}

// MapResults changes the value of each branch. It returns e itself if none changes.
func MapResults(e *program.Case, change func(program.Expr) program.Expr) program.Expr {
	converted := &program.Case{Whens: make([]program.When, len(e.Whens))}
	changed := false
	for i, when := range e.Whens {
		converted.Whens[i] = program.When{Cond: when.Cond, Then: change(when.Then)}
		changed = changed || converted.Whens[i].Then != when.Then
	}
	if converted.Else = change(e.Else); changed || converted.Else != e.Else {
		return converted
	}
	return e
}

func changes(e program.Expr, from, to program.Type) bool {
	switch {
	case from.Kind == program.UnknownType || to.Kind == program.UnknownType, from.IsText() && to.IsText():
		return false
	case from.IsNumeric() && to.IsNumeric():
		return to.Kind == program.NumberType && to.Precision > 0 && scaleOf(e) > to.Scale
	}
	return from.Kind != to.Kind
}

// anyScale stands for a fraction of no fixed length.
const anyScale = 1000

// scaleOf is the most digits that a number may have after the point.
func scaleOf(e program.Expr) int {
	switch e := e.(type) {
	case *program.Literal:
		_, fraction, _ := strings.Cut(e.Text, ".")
		return len(strings.TrimRight(fraction, "0"))
	case *program.Operation:
		scale := 0
		for _, arg := range e.Args {
			if e.Op == program.Multiply {
				scale += scaleOf(arg)
			} else {
				scale = max(scale, scaleOf(arg))
			}
		}
		if e.Op != program.Divide {
			return scale
		}
		return anyScale
	case *program.Call:
		if e.Name == "stringtodecimal" {
			return anyScale
		}
		if len(e.Args) > 0 && (e.Name == "abs" || e.Name == "decimaltodecimal" || e.Name == "nulltozero") {
			return scaleOf(e.Args[0])
		}
		if len(e.Args) == 2 && (e.Name == "nulltovalue" || e.Name == "min" || e.Name == "max") {
			return max(scaleOf(e.Args[0]), scaleOf(e.Args[1]))
		}
	case *program.Case:
		scale := scaleOf(e.Else)
		for _, when := range e.Whens {
			scale = max(scale, scaleOf(when.Then))
		}
		return scale
	}
	if t := TypeOf(e); t.Kind != program.FloatType {
		return t.Scale
	}
	return anyScale
}

func isDecimal(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return strings.ContainsFunc(digits, isDigit) && numberWidth(digits) == len(digits)
}

func signedNumber(text string) program.Expr {
	if digits, negative := strings.CutPrefix(text, "-"); negative {
		return negate(number(digits))
	}
	return number(text)
}
