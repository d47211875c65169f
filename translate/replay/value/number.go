package value

import (
	"errors"
	"math"
	"strconv"
	"strings"

	"github.com/cockroachdb/apd/v3"
)

// Decimals is the arithmetic of Oracle's NUMBER.
var Decimals = &apd.Context{Precision: 40, MaxExponent: 125, MinExponent: -130, Rounding: apd.RoundHalfUp, Traps: apd.DefaultTraps}

// Number reads a decimal.
func Number(text string) (Value, error) {
	text = strings.TrimSpace(text)
	if n, err := strconv.ParseInt(text, 10, 64); err == nil {
		return Int(n), nil
	}
	d, _, err := Decimals.NewFromString(text)
	if err != nil || d.Form != apd.Finite {
		return Null, notA(Text(text), "a number")
	}
	return fromDecimal(d), nil
}

func fromDecimal(d *apd.Decimal) Value {
	if n, err := d.Int64(); err == nil {
		return Int(n)
	}
	d.Reduce(d)
	return Value{kind: NumberKind, s: d.Text('f')}
}

func (v Value) digits() string {
	if v.s != "" {
		return v.s
	}
	return strconv.FormatInt(v.n, 10)
}

func (v Value) decimal() *apd.Decimal {
	if v.s == "" {
		return apd.New(v.n, 0)
	}
	d, _, _ := apd.NewFromString(v.s) // fromDecimal wrote it.
	return d
}

// AsNumber converts a value to a number, as arithmetic does.
func (v Value) AsNumber() (Value, error) {
	switch v.kind {
	case NullKind, NumberKind:
		return v, nil
	case BoolKind, OpaqueKind:
		return Int(v.n), nil
	case TextKind, CharKind:
		return Number(v.s)
	}
	return Null, notA(v, "a number")
}

// AsInt converts a value to a count or a position, dropping any fraction.
func (v Value) AsInt() (int, error) {
	whole, err := Round(v, 0, apd.RoundDown)
	if err == nil && (whole.s != "" || whole.n > math.MaxInt32 || whole.n < math.MinInt32) {
		err = notA(v, "a small whole number")
	}
	return int(whole.n), err
}

// Sign returns -1, 0 or 1 for a number.
func (v Value) Sign() int { return v.decimal().Sign() }

// Operator is a method of apd.Context with two operands.
type Operator func(c *apd.Context, result, x, y *apd.Decimal) (apd.Condition, error)

// Calculate applies an operator to two values as numbers.
func Calculate(operator Operator, a, b Value) (Value, error) {
	x, errX := a.AsNumber()
	y, errY := b.AsNumber()
	if err := errors.Join(errX, errY); err != nil {
		return Null, err
	}
	var result apd.Decimal
	if _, err := operator(Decimals, &result, x.decimal(), y.decimal()); err != nil {
		return Null, err
	}
	return fromDecimal(&result), nil
}

// Round rounds a number to decimal places, which may be negative.
func Round(v Value, places int, mode apd.Rounder) (Value, error) {
	v, err := v.AsNumber()
	if err != nil || v.s == "" && places >= 0 || places >= int(Decimals.Precision) {
		return v, err
	}
	context := apd.BaseContext.WithPrecision(uint32(2 * Decimals.MaxExponent))
	context.Rounding = mode
	d := v.decimal()
	d.Exponent += int32(max(places, int(Decimals.MinExponent)))
	_, err = context.RoundToIntegralValue(d, d)
	d.Exponent -= int32(max(places, int(Decimals.MinExponent)))
	return fromDecimal(d), err
}

// small reports whether sums and products of two such values fit in an int64.
func (v Value) small() bool {
	return v.kind == NumberKind && v.s == "" && v.n < math.MaxInt32 && v.n > math.MinInt32
}

// Add adds numbers or intervals, or moves a time by days or by an interval. Neither operand may be NULL.
func Add(a, b Value) (Value, error) {
	switch {
	case a.small() && b.small():
		return Int(a.n + b.n), nil
	case a.IsTemporal():
		return a.moved(b)
	case b.IsTemporal():
		return b.moved(a)
	case a.isInterval() && a.kind == b.kind:
		return Value{kind: a.kind, n: a.n + b.n}, nil
	}
	return Calculate((*apd.Context).Add, a, b)
}

// Subtract is the reverse of Add, and also gives the distance between two times.
func Subtract(a, b Value) (Value, error) {
	switch {
	case a.IsTemporal() && b.IsTemporal() && (a.kind == TimestampKind || b.kind == TimestampKind):
		return Value{kind: DayIntervalKind, n: a.n - b.n}, nil
	case a.IsTemporal() && b.IsTemporal():
		return Divide(Int(a.n-b.n), Int(microsPerDay))
	}
	negated, err := Multiply(b, Int(-1))
	if err != nil {
		return Null, err
	}
	return Add(a, negated)
}

// Multiply multiplies numbers, or an interval by a number.
func Multiply(a, b Value) (Value, error) {
	switch {
	case a.small() && b.small():
		return Int(a.n * b.n), nil
	case a.isInterval():
		return a.scaled((*apd.Context).Mul, b)
	case b.isInterval():
		return b.scaled((*apd.Context).Mul, a)
	}
	return Calculate((*apd.Context).Mul, a, b)
}

// Divide divides a number or an interval by a number.
func Divide(a, b Value) (Value, error) {
	if a.isInterval() {
		return a.scaled((*apd.Context).Quo, b)
	}
	return Calculate((*apd.Context).Quo, a, b)
}

func (v Value) scaled(operator Operator, factor Value) (Value, error) {
	if factor == Int(1) || factor == Int(-1) {
		return Value{kind: v.kind, n: v.n * factor.n}, nil
	}
	product, err := Calculate(operator, Int(v.n), factor)
	if err == nil {
		product, err = Round(product, 0, apd.RoundHalfUp)
	}
	if err == nil && product.s != "" {
		err = errOutOfRange
	}
	return Value{kind: v.kind, n: product.n}, err
}
