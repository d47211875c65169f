package lower

import (
	"fmt"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

func stageNumbers() []function {
	return []function{
		{"NullToValue", takes(lazyArg), coalesce, ""},
		{"NullToEmpty", takes(anyArg), nullToEmpty, ""},
		{"NullToZero", takes(sameArg), func(c *call) value { return c.firstNotNull([]value{c.args[0], intConstant(0)}) }, ""},
		{"Abs Fabs", takes(numberArg), absolute, ""},
		{"Neg", takes(numberArg), func(c *call) value { return c.negate(c.args[0]) }, ""},
		{"Ceil", takes(numberArg), toWhole("ceil"), ""},
		{"Floor", takes(numberArg), toWhole("floor"), ""},
		{"Mod", takes(numberArg), stageMod, ""},
		{"Div", takes(numberArg), func(c *call) value { return c.truncate(c.divide(c.args[0], c.args[1]), 0) }, ""},
		{"Pwr", takes(numberArg), power, "Also `**` and `^`."},
		{"Sqrt", takes(numberArg), approximately("sqrt({1})"), ""},
		{"Exp", takes(numberArg), approximately("exp({1})"), ""},
		{"Ln", takes(numberArg), approximately("ln({1})"), ""},
		{"Log10", takes(numberArg), approximately("log10({1})"), ""},
		{"BitAnd", takes(numberArg), bitAnd, ""},
		{"Min", takes(lazyArg), extreme("least"), ""},
		{"Max", takes(lazyArg), extreme("greatest"), ""},
		{"AsInteger Int", takes(numberArg), func(c *call) value { return c.truncate(c.args[0], 0) }, "Truncates."},
		{"AsDouble AsFloat DecimalToDFloat", takes(numberArg), func(c *call) value { return c.convert(c.args[0], floating) }, ""},
		{
			"StringToDecimal DecimalToDecimal DFloatToDecimal", takes(numberArg, constantArg), toDecimal,
			"With a rounding other than trunc_zero, only where the column's scale is known.",
		},
		{"DecimalToString", takes(numberArg, constantArg), decimalToString, "Padded with zeros, and up for review, without suppress_zero."},
		{"IsValid", takes(constantArg, lazyArg, constantArg), isValid, "For dates, timestamps, integers, decimals and floats."},
		{"IsValidDate", takes(lazyArg), validTime("date"), "Of `StringToDate`, it tests the text and does not stop the load. So does `IsValid`."},
		{"IsValidTimestamp", takes(lazyArg), validTime("timestamp"), "Likewise, of `StringToTimestamp`."},
	}
}

func nullToEmpty(c *call) value {
	return c.firstNotNull([]value{c.stageText(c.args[0]), textConstant("")})
}

func stageMod(c *call) value {
	rest := c.remainder(c.args[0], c.args[1])
	if c.args[1].number != nil && !c.args[1].is(0) {
		return rest
	}
	return mayFail(rest, "a number is divided by zero")
}

// toDecimal rounds to the scale of the conversion that it stands in, since that is the scale of its result.
func toDecimal(c *call) value {
	v, scale := c.args[0], c.conversion.To.Scale
	switch rounding := strings.ToLower(c.option(1, "trunc_zero")); {
	case rounding == "trunc_zero":
		return v
	case c.conversion.Value != c.node || c.conversion.To.Precision == 0:
		return c.unsupported("the rounding " + rounding + ", and no column to give its scale,")
	case rounding == "round_inf":
		return c.round(v, scale)
	case rounding == "ceil" || rounding == "floor":
		unit := numberConstant(powerOfTen(scale))
		c.args = []value{c.multiply(v, unit)}
		return c.divide(toWhole(rounding)(c), unit)
	default:
		return c.unsupported("the rounding " + rounding)
	}
}

func decimalToString(c *call) value {
	v := c.args[0]
	if strings.Contains(strings.ToLower(c.option(1, "")), "suppress_zero") {
		return c.shortDecimal(v)
	}
	c.report(finding.UnverifiedFunction, "DecimalToString is taken to give a sign or blank, and zeros up to the precision of %s", v.describe())
	if v.hive.isFloat() {
		v = c.narrow(v, hiveNumber)
	}
	return c.formatNumber(v, numberMask{whole: strings.Repeat("0", max(v.whole, 1)), point: true, fraction: strings.Repeat("0", v.scale)})
}

var timeKinds = map[string]program.TypeKind{"date": program.DayType, "timestamp": program.TimestampType}

func validTime(name string) func(*call) value {
	return func(c *call) value { return c.isTime(c.node.Args[0], name, stageFormats[timeKinds[name]]) }
}

// isTime looks through a conversion from text. In DataStage that gives an invalid value for the test to find.
func (c *call) isTime(e program.Expr, name, format string) value {
	kind := timeKinds[name]
	if conversion, ok := e.(*program.Call); ok && conversion.Name == "stringto"+name && len(conversion.Args) > 0 {
		e, format = conversion.Args[0], stageFormats[kind]
		if len(conversion.Args) > 1 {
			given := c.argument(conversion.Args[1], constantArg)
			if given.text == nil {
				return c.unsupported("a format that is not a constant")
			}
			format = *given.text
		}
	}
	mask, err := datemask.Parse(program.DataStage, format)
	if err == nil {
		err = checkStageReadable(mask)
	}
	if err != nil {
		return c.unsupported(err.Error())
	}
	v := c.expr(e, program.TextType)
	if v.legacy().IsTemporal() {
		return c.nullTest(v, "is not null")
	}
	_, valid := c.readsAs(c.settle(c.stageText(v)), mask, kind)
	return sure(c.build(truth, "coalesce({1}, false)", valid))
}

func isValid(c *call) value {
	name := strings.ToLower(strings.ReplaceAll(c.option(0, ""), " ", ""))
	if kind, ok := timeKinds[name]; ok {
		return c.isTime(c.node.Args[1], name, c.option(2, stageFormats[kind]))
	}
	text := c.settle(c.argument(c.node.Args[1], textArg))
	matches := func(pattern string) value { return c.infix(truth, text, "rlike", textConstant(pattern)) }
	var valid value
	var precision, scale, bits int
	switch {
	case name == "decimal" || name == "dfloat" || name == "sfloat":
		valid = matches(`^ *` + numberPattern + ` *\z`)
	case scans(name, "decimal[%d,%d]", &precision, &scale), scans(name, "decimal[%d]", &precision):
		valid = matches(fmt.Sprintf(`^ *[-+]?(?=\.?\d)0*\d{0,%d}(\.\d*)? *\z`, max(precision-scale, 0)))
	case scans(strings.TrimPrefix(name, "u"), "int%d", &bits) && bits >= 8 && bits <= 64:
		low, high := fmt.Sprintf("-%dBD", uint64(1)<<(bits-1)), fmt.Sprintf("%dBD", uint64(1)<<(bits-1)-1)
		if name[0] == 'u' {
			low, high = "0", fmt.Sprintf("%dBD", ^uint64(0)>>(64-bits))
		}
		valid = c.build(truth, "{1} and cast({2} as decimal(38,0)) between {3} and {4}", matches(`^ *[-+]?\d+ *\z`), text, value{sql: hql.Number(low)}, value{sql: hql.Number(high)})
	default:
		return c.unsupported("the type " + name)
	}
	return sure(c.build(truth, "coalesce({1}, false)", valid))
}

func scans(text, format string, numbers ...*int) bool {
	targets := make([]any, len(numbers))
	for i, number := range numbers {
		targets[i] = number
	}
	_, err := fmt.Sscanf(text, format, targets...)
	return err == nil
}
