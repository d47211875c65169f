package lower

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

func oracleConversions() []function {
	return []function{
		{"TO_CHAR TO_NCHAR", takes(lazyArg, constantArg), toChar, "See the formats below. 0.5 is `.5`."},
		{"TO_DATE", takes(anyArg, constantArg), toDate(program.DateType), "Text that is not a valid date stops the load."},
		{"TO_TIMESTAMP", takes(anyArg, constantArg), toDate(program.TimestampType), ""},
		{"TO_NUMBER", takes(anyArg, constantArg), toNumber, "Keeps 10 decimals. Text that is not a number stops the load."},
		{"TO_BINARY_DOUBLE", takes(numberArg), func(c *call) value { return c.convert(c.args[0], floating) }, ""},
		{"TO_CLOB", takes(looseArg), func(c *call) value { return c.args[0].as(program.TextType) }, ""},
	}
}

// speaksEnglish reports whether a third argument, if any, asks for what is done anyway.
func (c *call) speaksEnglish() bool {
	setting := strings.ToUpper(strings.NewReplacer(" ", "", "'", "").Replace(c.option(2, "")))
	return slices.Contains([]string{"", "NLS_DATE_LANGUAGE=AMERICAN", "NLS_DATE_LANGUAGE=ENGLISH", "NLS_NUMERIC_CHARACTERS=.,"}, setting)
}

// checkLanguage reports names that TO_CHAR writes in the language of the session, unless they are read back at once.
func (c *call) checkLanguage(format string) {
	mask, err := datemask.Parse(program.Oracle, format)
	named := err == nil && mask.Has(datemask.MonthAbbreviation, datemask.MonthName, datemask.DayAbbreviation, datemask.DayName, datemask.Meridian)
	if named && c.dateText != program.Expr(c.node) && !strings.Contains(strings.ToUpper(c.option(2, "")), "NLS_DATE_LANGUAGE") {
		c.report(finding.SessionFormat, "the names in %q depend on NLS_DATE_LANGUAGE; English is assumed", format)
	}
}

func toChar(c *call) value {
	if len(c.args) == 1 {
		v := c.expr(c.node.Args[0], program.UnknownType)
		return c.toOracle(c.spelled(v))
	}
	format := c.option(1, "")
	mask, notForNumbers := parseNumberMask(format)
	hint := program.NumberType
	if notForNumbers != nil {
		hint = program.DateType
	}
	switch v := c.expr(c.node.Args[0], hint); {
	case !c.speaksEnglish():
		return c.unsupported("the setting " + c.option(2, ""))
	case v.null || c.args[1].null:
		return c.nullOf(filledText)
	case v.legacy().IsTemporal(), notForNumbers != nil && !v.legacy().IsNumeric():
		c.checkLanguage(format)
		return c.formatOracleDate(c.asTime(v), format)
	case notForNumbers != nil:
		return c.unsupported(notForNumbers.Error())
	default:
		return c.formatNumber(c.asNumber(v), mask)
	}
}

func toDate(kind program.TypeKind) func(*call) value {
	return func(c *call) value {
		switch v := c.args[0]; {
		case !c.speaksEnglish():
			return c.unsupported("the setting " + c.option(2, ""))
		case v.null || len(c.args) > 1 && c.args[1].null:
			return c.nullOf(shape{kind: kind, hive: hiveTimestamp})
		case v.legacy().IsTemporal():
			return c.dateAgain(v, kind)
		case strings.EqualFold(c.option(1, ""), "J"):
			return c.toTime(c.julianDay(c.asInt(c.asNumber(v))), program.Type{Kind: kind})
		case len(c.args) > 1:
			return c.parseOracleDate(v, c.option(1, ""), kind)
		case v.isUnknown() && v.readsRow:
			return c.dateAgain(c.asTime(v), kind)
		default:
			return c.toTime(v, program.Type{Kind: kind})
		}
	}
}

// dateAgain is TO_DATE of what is a date already. Oracle turns it into text by the session's format, and reads that.
func (c *call) dateAgain(date value, kind program.TypeKind) value {
	if format := c.sessionFormat(date.kind); format != "" && date.kind != program.DayType {
		return c.parseOracleDate(c.formatOracleDate(date, format), c.option(1, cmp.Or(c.sessionFormat(kind), format)), kind)
	}
	var subject finding.Subject
	if date.kind != program.DayType {
		subject = formatOf(value{}, date.kind)
	}
	mask, _ := datemask.Parse(program.Oracle, c.option(1, ""))
	if mask.Has(timeFields...) || kind == program.TimestampType && date.kind == kind {
		c.reportAbout(subject, finding.SessionFormat, "%s is given a date, and what it keeps depends on NLS_DATE_FORMAT; the time is assumed to be kept",
			strings.ToUpper(c.node.Name))
		return c.toTime(date, program.Type{Kind: kind})
	}
	c.reportAbout(subject, finding.SessionFormat, "%s is given a date, and what it keeps depends on NLS_DATE_FORMAT; the time is assumed to be dropped",
		strings.ToUpper(c.node.Name))
	return c.toTime(c.asDay(date), program.Type{Kind: kind})
}

func toNumber(c *call) value {
	if len(c.args) == 1 || c.args[0].legacy().IsNumeric() {
		return c.asNumber(c.args[0])
	}
	mask, err := parseNumberMask(c.option(1, ""))
	if err != nil {
		return c.unsupported(err.Error())
	}
	return c.parseNumber(c.asText(c.args[0]), mask)
}
