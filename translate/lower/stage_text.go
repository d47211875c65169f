package lower

import (
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// The Transformer's functions are in the Parallel Job Developer's Guide, "Parallel transform functions". They give NULL
// for a NULL argument, and empty text is not NULL.

func stageTextFunctions() []function {
	return []function{
		{"Trim", takes(textArg, constantArg), stageTrim, "Also squeezes inner blanks and tabs, unless the option is L, T, B, F or E."},
		{"TrimB", takes(textArg), edit(`[ \t]+\z`, ""), "Strips the back, not both ends."},
		{"TrimF", takes(textArg), edit(`^[ \t]+`, ""), ""},
		{"TrimLeadingTrailing", takes(textArg), edit(`^[ \t]+|[ \t]+\z`, ""), ""},
		{"StripWhiteSpace", takes(textArg), edit(`\s+`, ""), ""},
		{"CompactWhiteSpace", takes(textArg), edit(`\s+`, " "), ""},
		{"UpCase", takes(textArg), upperCase, ""},
		{"DownCase", takes(textArg), sameLength("lower({1})"), ""},
		{"Len", takes(textArg), direct(smallInt(intDigits), "length({1})"), "0 for empty text."},
		{"Left", takes(textArg, intArg), direct(stageText, "substr({1}, 1, {2})"), ""},
		{"Right", takes(textArg, intArg), direct(stageText, "reverse(substr(reverse({1}), 1, {2}))"), "Also `s[n]`."},
		{"Substring", takes(textArg, intArg), stageSubstring, "Written `s[start, length]`."},
		{"Field", takes(textArg, textArg, intArg), stageField, "Empty if there is no such field."},
		{"Index", takes(textArg, textArg, intArg), stageIndex, "0 if there is no such occurrence."},
		{"Count", takes(textArg), stageCount, ""},
		{"DCount", takes(textArg), fieldCount, "0 for empty text."},
		{"Change Ereplace", takes(textArg), stageReplace, "Every occurrence."},
		{"Convert", takes(textArg), direct(stageText, "translate({3}, {1}, {2})"), "The text comes last."},
		{"PadString", takes(textArg, textArg, intArg), direct(stageText, "concat({1}, repeat(substr({2}, 1, 1), {3}))"), "Appends so many characters."},
		{"Space", takes(intArg), direct(stageText, "repeat(' ', {1})"), ""},
		{"Str", takes(textArg, intArg), direct(stageText, "repeat({1}, {2})"), ""},
		{"SQuote", takes(textArg), direct(filledText, `concat('\047', {1}, '\047')`), ""},
		{"DQuote", takes(textArg), direct(filledText, `concat('\042', {1}, '\042')`), ""},
		{"Char", takes(intArg), character, "Codes below 128."},
		{"Seq", takes(textArg), direct(smallInt(3), "pmod(ascii({1}), 256)"), ""},
		{"Compare", takes(textArg, textArg, constantArg), stageCompare, "Left-justified only."},
		{"CompareNoCase", takes(textArg), stageCompare, ""},
		{"Alpha", takes(textArg), matching(`^\p{L}+\z`), ""},
		{"AlNum", takes(textArg), matching(`^[\p{L}\p{N}]+\z`), ""},
		{"Num", takes(textArg), matching(`^ *(` + numberPattern + `)? *\z`), "True for empty text."},
		{"Checksum", takes(anyArg), checksum, "The Checksum stage. A stand-in, MD5: IBM's buffer is not published."},
		{"CRC32", takes(anyArg), stageCRC, "A stand-in, since IBM's variant is not published."},
	}
}

// stageText converts as the Transformer does implicitly.
func (l *lowerer) stageText(v value) value {
	switch {
	case v.null:
		return l.nullOf(stageText)
	case v.kind == program.DayType, v.moment != nil && v.kind == program.DateType && v.moment.Equal(dayOf(*v.moment)):
		return l.convert(l.asDay(v), filledText)
	case v.legacy().IsTemporal():
		return l.convert(l.asTimestamp(l.wholeSeconds(v)), filledText)
	case v.number != nil:
		return textConstant(v.number.FloatString(v.scale))
	case v.legacy().IsNumeric() && !v.hive.isInteger():
		l.report(finding.UnverifiedFunction, "%s is a decimal that is turned into text; DataStage may pad it with zeros, and here it is not", v.describe())
		return l.shortDecimal(v)
	}
	return l.clean(l.asText(v))
}

// shortDecimal spells a number with no spare zeros but one before the point.
func (l *lowerer) shortDecimal(v value) value {
	if v.hive.isFloat() {
		v = l.narrow(v, hiveNumber)
	}
	text := l.digitText(v)
	if v.hive.scale == 0 {
		return text
	}
	return l.strict(filledText, "regexp_replace({1}, {2}, '$1')", text, textConstant(`\.0+$|(\.\d*[1-9])0+$`))
}

func edit(pattern, replacement string) func(*call) value {
	return func(c *call) value {
		result := stageText
		result.width = c.args[0].width
		return c.strict(result, "regexp_replace({1}, {2}, {3})", c.args[0], textConstant(pattern), textConstant(replacement))
	}
}

func matching(pattern string) func(*call) value {
	return func(c *call) value {
		return c.infix(truth, c.settle(c.args[0]), "rlike", textConstant(pattern))
	}
}

func stageTrim(c *call) value {
	set, option := `[ \t]`, strings.ToUpper(c.option(2, "R"))
	if chars := []rune(c.option(1, "")); len(chars) > 0 && !strings.Contains("FED", option) {
		set = quoteRegex(string(chars[0]))
	}
	switch option {
	case "A":
		return edit(set, "")(c)
	case "L", "F":
		return edit("^"+set+"+", "")(c)
	case "T", "E":
		return edit(set+`+\z`, "")(c)
	case "B":
		return edit("^"+set+"+|"+set+`+\z`, "")(c)
	case "R", "D":
		return edit("^"+set+"+|"+set+`+\z|(`+set+")"+set+"+", "$1")(c)
	}
	return c.unsupported("the option " + option)
}

// atLeastOne is how the Transformer reads a position.
func (l *lowerer) atLeastOne(v value) value {
	if n, constant := v.integer(); constant {
		return intConstant(max(n, 1))
	}
	return l.strict(v.shape, "greatest({1}, 1)", v)
}

func stageSubstring(c *call) value {
	result := stageText
	if length, constant := c.args[2].integer(); constant {
		result.width = max(length, 0)
	}
	return c.strict(result, "substr({1}, {2}, {3})", c.args[0], c.atLeastOne(c.args[1]), c.args[2])
}

// stageField takes the first fields, and then what follows the delimiter before those that are wanted.
func stageField(c *call) value {
	delimiter := c.strict(stageText, "substr({1}, 1, 1)", c.args[1])
	if chars := []rune(c.option(1, "")); len(chars) > 0 {
		delimiter = textConstant(string(chars[0]))
	}
	skipped := c.add(program.Subtract, c.atLeastOne(c.args[2]), intConstant(1))
	rest := c.args[0]
	if !skipped.is(0) {
		pattern := c.pattern(`(?s)^(?:[^`, c.quoted(delimiter), `]*`, c.quoted(delimiter), `){`, skipped, `}(.*)`)
		rest = c.strict(stageText, "regexp_extract({1}, {2}, 1)", rest, pattern)
	}
	return c.strict(stageText, "substring_index({1}, {2}, {3})", rest, delimiter, c.atLeastOne(c.arg(3, intConstant(1))))
}

func stageIndex(c *call) value {
	return c.find(c.args[0], c.args[1], intConstant(1), c.atLeastOne(c.args[2]))
}

func stageCount(c *call) value { return c.countMatches(c.args[0], c.quoted(c.args[1])) }

func fieldCount(c *call) value {
	return c.strict(smallInt(intDigits), "{1} + cast({2} <> '' as int)", stageCount(c), c.args[0])
}

func stageReplace(c *call) value {
	if c.hasNull() {
		return c.nullOf(stageText)
	}
	return c.replace(stageText, c.args[0], c.args[1], c.args[2])
}

func stageCompare(c *call) value {
	a, b := c.args[0], c.args[1]
	if !strings.EqualFold(c.option(2, "L"), "L") {
		return c.unsupported("right justification")
	}
	if c.node.Name == "comparenocase" {
		a, b = c.strict(a.shape, "upper({1})", a), c.strict(b.shape, "upper({1})", b)
	}
	return c.strict(smallInt(1), "case when {1} = {2} then 0 when {1} < {2} then -1 when {1} > {2} then 1 end", a, b)
}

func checksum(c *call) value {
	c.report(finding.HashStandIn, "DataStage's checksum cannot be reproduced in Hive; an MD5 of the same columns is written in its place")
	parts := mapped(c.args, func(v value) value { return c.build(stageText, "coalesce({1}, '')", c.plainText(v)) })
	result := filledText
	result.width = 32
	return sure(c.build(result, "md5(concat_ws('|', {1...}))", parts...))
}

// stageCRC is signed, as DataStage's is, so that it fits the same columns.
func stageCRC(c *call) value {
	c.report(finding.HashStandIn, "DataStage's CRC32 cannot be reproduced in Hive; the standard one is written in its place")
	return c.strict(smallInt(intDigits+1), "cast(crc32({1}) as int)", c.plainText(c.args[0]))
}
