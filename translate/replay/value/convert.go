package value

import (
	"math"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/program"
)

// TemporalKind returns the kind of value that a type of date or time holds.
func TemporalKind(kind program.TypeKind) Kind {
	switch kind {
	case program.TimestampType:
		return TimestampKind
	case program.DayType:
		return DayKind
	case program.TimeType:
		return TimeKind
	}
	return DateKind
}

// OfLiteral returns a literal's value.
func OfLiteral(literal *program.Literal) (Value, error) {
	switch literal.Kind {
	case program.NumberLiteral:
		return Number(literal.Text)
	case program.TextLiteral:
		return Char(literal.Text), nil
	case program.DateLiteral:
		return Text(literal.Text).As(program.Type{Kind: program.DateType})
	case program.TimestampLiteral:
		return Text(literal.Text).As(program.Type{Kind: program.TimestampType})
	case program.BooleanLiteral:
		return Bool(literal.Text == "true"), nil
	}
	return Null, nil
}

// As converts a value as storing it in a column does. Sizes are not enforced, since made-up rows need not fit.
func (v Value) As(t program.Type) (Value, error) {
	switch {
	case v.IsNull():
		return v, nil
	case t.IsText() && v.kind == OpaqueKind:
		// It stays opaque, so that it is taken to fill a CHAR, as a digest does, and is never padded.
		return v, nil
	case t.Kind == program.TextType:
		return Text(v.Text()), nil
	case t.Kind == program.CharType:
		text := v.Text()
		return Char(text + strings.Repeat(" ", max(0, t.Precision-utf8.RuneCountInString(text)))), nil
	case t.Kind == program.NumberType && (t.Precision > 0 || t.Scale != 0):
		return Round(v, t.Scale, apd.RoundHalfUp)
	case t.IsNumeric():
		return v.AsNumber()
	case t.Kind == program.TimeType && v.IsText():
		at, err := time.Parse(time.TimeOnly, v.s)
		return At(TimeKind, at), err
	case t.Kind == program.TimestampType && t.Precision > 0 && t.Precision < microDigits:
		at, err := v.AsTime()
		return At(TimestampKind, at.Time().Round(time.Second/time.Duration(math.Pow10(t.Precision)))), err
	case t.IsTemporal() && v.kind != TemporalKind(t.Kind), t.Kind == program.TimeType && v.kind != TimeKind:
		at, err := v.AsTime()
		return At(TemporalKind(t.Kind), at.Time()), err
	case v.kind == CharKind:
		return Text(v.s), nil
	}
	return v, nil
}
