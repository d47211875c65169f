// Package value holds the values of Oracle and DataStage, with their comparisons, conversions and arithmetic.
package value

import (
	"cmp"
	"fmt"
	"hash/fnv"
	"strconv"
	"strings"
	"time"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value.
const (
	NullKind Kind = iota
	BoolKind
	NumberKind
	TextKind
	// CharKind is a CHAR or a literal. Two of them compare as if padded with blanks.
	CharKind
	// BinaryKind is held as hexadecimal digits, which is also how Oracle converts it to text.
	BinaryKind
	DateKind
	TimestampKind
	DayKind
	TimeKind
	DayIntervalKind
	MonthIntervalKind
	// OpaqueKind is the result of an unknown function. It converts to any type, always to the same value.
	OpaqueKind
)

// Value is one value. The zero Value is NULL.
type Value struct {
	kind Kind
	// n is a truth value, a whole number, microseconds, months or a digest.
	n int64
	// s is text, or the digits of a number that n cannot hold.
	s string
}

// The values that have no parts.
var (
	Null  = Value{}
	True  = Value{kind: BoolKind, n: 1}
	False = Value{kind: BoolKind}
)

// Bool returns True or False.
func Bool(b bool) Value {
	if b {
		return True
	}
	return False
}

// Int returns a whole number.
func Int[N int | int64](n N) Value { return Value{kind: NumberKind, n: int64(n)} }

// Text returns text, which may be empty as DataStage's can.
func Text(s string) Value { return Value{kind: TextKind, s: s} }

// Varchar returns Oracle's text: NULL if it is empty.
func Varchar(s string) Value {
	if s == "" {
		return Null
	}
	return Text(s)
}

// Char returns text that compares blank-padded.
func Char(s string) Value { return Value{kind: CharKind, s: s} }

// Binary returns a RAW.
func Binary(data []byte) Value { return Value{kind: BinaryKind, s: fmt.Sprintf("%X", data)} }

// Opaque returns a value that depends on nothing but the name and the arguments.
func Opaque(name string, args ...Value) Value {
	digest := fnv.New64a()
	digest.Write([]byte(name))
	for _, arg := range args {
		digest.Write([]byte("\x00" + arg.Key()))
	}
	const nineDigits = 1_000_000_000
	return Value{kind: OpaqueKind, n: int64(digest.Sum64() % nineDigits)}
}

// Kind returns the value's kind.
func (v Value) Kind() Kind { return v.kind }

// IsNull reports whether the value is NULL.
func (v Value) IsNull() bool { return v.kind == NullKind }

// IsText reports whether the value is characters.
func (v Value) IsText() bool { return v.kind >= TextKind && v.kind <= BinaryKind }

// IsTemporal reports whether the value is a point in time.
func (v Value) IsTemporal() bool { return v.kind >= DateKind && v.kind <= DayKind }

func (v Value) isInterval() bool { return v.kind == DayIntervalKind || v.kind == MonthIntervalKind }

// IsTrue reports whether a condition holds. To DataStage, any number but 0 does.
func (v Value) IsTrue() bool {
	switch v.kind {
	case BoolKind, NumberKind:
		return v.n != 0 || v.s != ""
	case OpaqueKind:
		return v.n%2 == 0
	}
	return false
}

// Text converts a value to text as Oracle does when it is given no mask. NULL gives the empty string.
func (v Value) Text() string {
	switch v.kind {
	case NumberKind:
		digits := v.digits()
		if sign, fraction, small := strings.Cut(digits, "0."); small && (sign == "" || sign == "-") {
			return sign + "." + fraction
		}
		return digits
	case BoolKind, OpaqueKind, DayIntervalKind, MonthIntervalKind:
		return strconv.FormatInt(v.n, 10)
	case DateKind:
		return strings.ToUpper(v.Time().Format("02-Jan-06"))
	case TimestampKind:
		return strings.ToUpper(v.Time().Format("02-Jan-06 03.04.05.000000 PM"))
	case DayKind, TimeKind:
		return v.Plain()
	}
	return v.s
}

// Plain spells a value with no quotes, and with times in ISO order.
func (v Value) Plain() string {
	switch v.kind {
	case NullKind:
		return "NULL"
	case NumberKind:
		return v.digits()
	case DateKind, TimestampKind:
		return v.Time().Format("2006-01-02 15:04:05.999999")
	case DayKind:
		return v.Time().Format(time.DateOnly)
	case TimeKind:
		return v.Time().Format(time.TimeOnly)
	}
	return v.Text()
}

// String spells a value for people: text in quotes, and midnight left out.
func (v Value) String() string {
	switch {
	case v.IsText():
		return "'" + strings.ReplaceAll(v.s, "'", "''") + "'"
	case v.IsTemporal():
		return strings.TrimSuffix(v.Plain(), " 00:00:00")
	}
	return v.Plain()
}

// Key is equal for values that GROUP BY and DISTINCT take as one.
func (v Value) Key() string {
	switch {
	case v.IsNull():
		return "\x01"
	case v.IsText():
		return v.s
	case v.IsTemporal():
		return "\x02" + strconv.FormatInt(v.n, 10)
	}
	return v.Text()
}

// Compare orders two values that are not NULL, converting text to the type of the other.
func Compare(a, b Value) (int, error) {
	switch {
	case a.kind == CharKind && b.kind == CharKind:
		return cmp.Compare(strings.TrimRight(a.s, " "), strings.TrimRight(b.s, " ")), nil
	case a.IsText() && b.IsText():
		return cmp.Compare(a.s, b.s), nil
	case a.kind == b.kind && a.s == "" && b.s == "", a.IsTemporal() && b.IsTemporal():
		return cmp.Compare(a.n, b.n), nil
	case a.IsTemporal() || b.IsTemporal():
		return compareAs(a, b, Value.AsTime, Compare)
	case a.kind == OpaqueKind && b.IsText(), b.kind == OpaqueKind && a.IsText(), a.kind == TimeKind, b.kind == TimeKind:
		return cmp.Compare(a.Text(), b.Text()), nil
	}
	return compareAs(a, b, Value.AsNumber, func(x, y Value) (int, error) { return x.decimal().Cmp(y.decimal()), nil })
}

func compareAs(a, b Value, convert func(Value) (Value, error), compare func(x, y Value) (int, error)) (int, error) {
	x, err := convert(a)
	if err != nil {
		return 0, err
	}
	y, err := convert(b)
	if err != nil {
		return 0, err
	}
	return compare(x, y)
}

// Same is equality in which NULL equals NULL, and values that cannot be compared differ.
func Same(a, b Value) bool {
	if a == b || a.IsNull() || b.IsNull() {
		return a == b
	}
	order, err := Compare(a, b)
	return err == nil && order == 0
}

// Order is a total order for sorting, with NULL last.
func Order(a, b Value) int {
	if a.IsNull() || b.IsNull() {
		return cmp.Compare(b.kind, a.kind)
	}
	order, err := Compare(a, b)
	if err != nil {
		return cmp.Compare(a.kind, b.kind)
	}
	return order
}

func notA(v Value, what string) error { return fmt.Errorf("%s is not %s", v, what) }
