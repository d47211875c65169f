package lower

import (
	"math/big"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func oracleNumbers() []function {
	const inexact = "Calculated as a double, which holds about 15 digits."
	return []function{
		{"ABS", takes(numberArg), absolute, ""},
		{"SIGN", takes(numberArg), direct(smallInt(1), "cast(sign({1}) as int)"), ""},
		{"CEIL", takes(numberArg), toWhole("ceil"), ""},
		{"FLOOR", takes(numberArg), toWhole("floor"), ""},
		{"ROUND", takes(lazyArg, anyArg), roundOrTrunc, "Of a number or a date. The digits or the unit must be a constant."},
		{"TRUNC", takes(lazyArg, anyArg), roundOrTrunc, "Of a number or a date. The digits or the unit must be a constant."},
		{"MOD", takes(numberArg), mod, "Has the sign of the dividend, which is also the result if the divisor is 0."},
		{"POWER", takes(numberArg), power, "Exact for a constant exponent from 0 to 4. Otherwise a double."},
		{"SQRT", takes(numberArg), approximately("sqrt({1})"), inexact},
		{"EXP", takes(numberArg), approximately("exp({1})"), inexact},
		{"LN", takes(numberArg), approximately("ln({1})"), inexact},
		{"LOG", takes(numberArg), approximately("log({1}, {2})"), inexact},
		{"BITAND", takes(numberArg), bitAnd, "For numbers of up to 18 digits."},
	}
}

// absolute avoids ABS for a decimal: in Hive 2.3 that of zero is greater than zero, and cannot be stored.
func absolute(c *call) value {
	if v := c.args[0]; v.hive.name == decimalName {
		return c.strict(v.shape, "greatest({1}, {2})", v, c.negate(v))
	}
	return c.strict(c.args[0].shape, "abs({1})", c.args[0])
}

func toWhole(name string) func(*call) value {
	return func(c *call) value {
		v := c.args[0]
		if v.hive.isFloat() {
			v = c.narrow(v, hiveNumber)
		}
		if v.scale == 0 {
			return v
		}
		if v.number != nil {
			whole := c.truncate(v, 0)
			if away := map[string]int{"ceil": 1, "floor": -1}[name]; away == v.number.Sign() {
				return c.add(program.Add, whole, intConstant(away))
			}
			return whole
		}
		result := exactNumber(decimal(min(v.hive.wholeDigits()+1, maxDigits), 0))
		result.whole = min(v.whole+1, maxDigits)
		return c.strict(result, name+"({1})", v)
	}
}

func roundOrTrunc(c *call) value {
	second, hint := c.arg(1, value{}), c.hint
	switch {
	case second.text != nil && !numberSyntax.MatchString(*second.text):
		hint = program.DateType
	case len(c.args) > 1, c.node.Name == "round" && hint == program.UnknownType:
		hint = program.NumberType
	}
	v := c.expr(c.node.Args[0], hint)
	isTime := v.legacy().IsTemporal() || !v.legacy().IsNumeric() && program.Type{Kind: hint}.IsTemporal()
	if v.isUnknown() && !v.null && hint != program.NumberType && !isTime {
		c.report(finding.GuessedType, "the type of %s is not known; under TRUNC it is taken to be a date", v.describe())
		isTime = true
	}
	switch {
	case len(c.args) > 1 && second.null:
		return c.nullOf(v.shape)
	case len(c.args) > 1 && !second.isConstant():
		return c.unsupported("digits or a unit that are not a constant")
	case isTime:
		return c.dateUnit(c.asTime(v), c.option(1, "DD"))
	}
	digits, _ := c.asInt(c.arg(1, intConstant(0))).integer()
	if digits = max(min(digits, maxDigits), -maxDigits); c.node.Name == "round" {
		return c.round(c.asNumber(v), digits)
	}
	return c.truncate(c.asNumber(v), digits)
}

func mod(c *call) value {
	a, b := c.args[0], c.args[1]
	if b.is(0) {
		return a
	}
	if b.number != nil || b.null {
		return c.remainder(a, b)
	}
	a, b = c.settle(a), c.settle(b)
	return c.choose([]value{c.compare(program.Equal, b, intConstant(0), true)}, []value{a, c.remainder(a, b)})
}

// remainder has the sign of the dividend, in Hive as in Oracle and DataStage.
func (l *lowerer) remainder(a, b value) value {
	if a.number != nil && b.number != nil && b.number.Sign() != 0 {
		times := l.truncate(l.folded(new(big.Rat).Quo(a.number, b.number)), 0)
		return l.add(program.Subtract, a, l.multiply(times, b))
	}
	pair, result := l.unifyNumbers([]value{a, b})
	result.whole = min(a.whole, b.whole)
	if result.hive.name == decimalName {
		result.hive = decimal(min(pair[0].hive.wholeDigits(), pair[1].hive.wholeDigits())+result.hive.scale, result.hive.scale)
	}
	return l.infix(result, pair[0], "%", pair[1])
}

const (
	maxExactPower  = 4
	maxFoldedPower = 128
)

func power(c *call) value {
	base := c.args[0]
	exponent, constant := c.args[1].integer()
	if !constant || exponent < 0 || exponent > maxExactPower && (base.number == nil || exponent > maxFoldedPower) {
		return approximately("power({1}, {2})")(c)
	}
	if exponent == 0 {
		return c.strict(smallInt(1), "cast({1} = {1} as int)", base)
	}
	result := base
	for range exponent - 1 {
		result = c.multiply(result, base)
	}
	return result
}

// approximately is a function of doubles. The cast turns NaN and infinity into NULL, which the check then catches.
func approximately(template string) func(*call) value {
	return func(c *call) value {
		double := c.strict(floating, template, mapped(c.args, func(v value) value { return c.convert(v, floating) })...)
		return c.narrow(mayFail(double, "an argument of "+c.node.Name+" is out of range"), hiveNumber)
	}
}

func bitAnd(c *call) value {
	whole := mapped(c.args, func(v value) value {
		return c.toNumber(c.truncate(v, 0), program.Type{Kind: program.NumberType, Precision: bigintDigits}, hiveBigint)
	})
	return c.strict(anyBigint, "(cast({1} as bigint) & cast({2} as bigint))", whole...)
}
