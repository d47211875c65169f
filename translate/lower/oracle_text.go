package lower

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func oracleTextFunctions() []function {
	const wide = "A Chinese, Japanese or Korean character counts twice, as on a screen. The padding may not be one."
	const bytes = "Counts the bytes of `oracle.charset`."
	return []function{
		{"CONCAT", takes(anyArg), func(c *call) value { return c.concat(c.args) }, "Skips NULLs."},
		{"UPPER NLS_UPPER", takes(looseArg), upperCase, "`ß` stays as it is."},
		{"LOWER NLS_LOWER", takes(looseArg), sameLength("lower({1})"), ""},
		{"REVERSE", takes(looseArg), sameLength("reverse({1})"), ""},
		{"INITCAP", takes(looseArg), initcap, "A word ends at anything but a letter or digit, not only at a blank."},
		{"LENGTH", takes(textArg), direct(smallInt(intDigits), "length({1})"), "Empty text gives NULL."},
		{"LENGTHB", takes(textArg), lengthInBytes, bytes},
		{"SUBSTR", takes(looseArg, intArg), substr, "Position 0 is 1. An empty result is NULL. A regular expression keeps an emoji whole, unless `oracle.charset` has none."},
		{"SUBSTRB", takes(looseArg, intArg), substrInBytes, bytes + " What is left of a cut character becomes blanks."},
		{"INSTRB", takes(textArg, textArg, intArg), instrInBytes, bytes + " The start must be 1 or -1."},
		{"INSTR", takes(textArg, textArg, intArg), instr, "With a start, backwards too, and an occurrence."},
		{"LPAD", takes(textArg, intArg, textArg), padWith("lpad"), wide},
		{"RPAD", takes(textArg, intArg, textArg), padWith("rpad"), wide},
		{"LTRIM", takes(looseArg, textArg), trimWith("ltrim"), "The second argument is a set of characters."},
		{"RTRIM", takes(looseArg, textArg), trimWith("rtrim"), "The second argument is a set of characters."},
		{"TRIM", takes(looseArg, textArg), trimWith("trim"), "An empty result is NULL."},
		{"REPLACE", takes(looseArg, textArg, looseArg), replace, "A NULL replacement removes; a NULL search changes nothing."},
		{"TRANSLATE", takes(looseArg, textArg), direct(oracleText, "translate({1}, {2}, {3})"), "NULL if the third argument is empty."},
		{"TO_SINGLE_BYTE", takes(looseArg), toSingleByte, "The full-width forms of ASCII. Up for review, since Oracle's list is not published."},
		{"CHR", takes(intArg), character, "A code above 127 must be a constant, and needs `oracle.charset`."},
		{"ASCII", takes(textArg), firstCode, "The code in `oracle.charset`."},
	}
}

var anyBigint = shape{kind: program.NumberType, hive: hiveBigint, whole: bigintDigits}

func sameLength(template string) func(*call) value {
	return func(c *call) value { return c.strict(c.args[0].shape, template, c.args[0]) }
}

// initcap puts a blank and a mark before each word, since Hive's own knows only blanks as separators.
func initcap(c *call) value {
	return c.strict(oracleText, "replace(initcap(regexp_replace({1}, {2}, {3})), {3}, '')",
		c.args[0], textConstant(`(?<=[^\p{L}\p{N}])(?=\p{L})`), textConstant("\x01 "))
}

// upperCase hides the sharp s, of which Hive would make SS.
func upperCase(c *call) value {
	text := c.args[0]
	if text.isASCII() || c.databaseCharset().width == 2 {
		return c.strict(text.shape, "upper({1})", text)
	}
	return c.strict(text.shape, `replace(upper(replace({1}, '\u00DF', '\001')), '\001', '\u00DF')`, text)
}

func lengthInBytes(c *call) value {
	return c.byteLength(c.args[0], c.charsetOf(c.node.Args[0], c.args[0], finding.AssumedUTF8))
}

func firstCode(c *call) value {
	first := c.strict(filledText, "substr({1}, 1, 1)", c.args[0])
	return c.strict(anyBigint, "cast(conv(hex({1}), 16, 10) as bigint)", c.encoded(first, c.charsetOf(c.node.Args[0], first, finding.AssumedUTF8)))
}

func substr(c *call) value {
	result := oracleText
	result.width = c.args[0].width
	if length, ok := c.arg(2, value{}).integer(); ok && length > 0 {
		result.width = length
	}
	if program.TypeOf(c.node.Args[0]).Measure == program.NationalCharacters {
		return c.strict(result, callOf("substr"), c.args...)
	}
	return c.characters(result, c.args...)
}

func (l *lowerer) mayHoldEmoji(text value) bool {
	return !text.isASCII() && slices.Contains([]string{"", utf8Charset.java, "GB18030"}, l.databaseCharset().java)
}

// characters is SUBSTR by whole characters. Hive's own counts one beyond U+FFFF, such as an emoji, as two, and cuts it in half.
func (l *lowerer) characters(result shape, args ...value) value {
	text, start := args[0], args[1]
	if !text.readsRow || !l.mayHoldEmoji(text) {
		return l.strict(result, callOf("substr"), args...)
	}
	from, isFixed := start.integer()
	taken := ".*"
	if len(args) > 2 {
		length, constant := args[2].integer()
		taken, isFixed = ".{0,"+strconv.Itoa(max(length, 0))+"}", isFixed && constant
	}
	if text = l.asText(text); !isFixed {
		bytes := "4 * {2} - if({2} > 0, 3, 0)"
		if len(args) > 2 {
			bytes += ", 4 * least({3}, 99999999)"
		}
		return l.strict(result, "decode(substr(encode({1}, 'UTF-32BE'), "+bytes+"), 'UTF-32BE')", append([]value{text}, args[1:]...)...)
	}
	skipped := "^"
	if from > 1 {
		skipped = "^.{" + strconv.Itoa(from-1) + "}"
	} else if from < 0 {
		skipped = "(?=.{" + strconv.Itoa(-from) + `}\z)`
	}
	return l.strict(result, "regexp_extract({1}, {2})", text, textConstant("(?s)"+skipped+"("+taken+")"))
}

// substrInBytes lets Hive decode the bytes, which marks each broken character, and makes up the length with blanks.
func substrInBytes(c *call) value {
	switch in := c.charsetOf(c.node.Args[0], c.args[0], finding.BytePositions); {
	case in.width == 1:
		return substr(c)
	case in.width == 2:
		// A mark before each character of two bytes stands for the first of them.
		marked := c.strict(filledText, "regexp_replace({1}, {2}, {3})", c.args[0], textConstant(`[^\x00-\x7F]`), textConstant("\x01$0"))
		piece := c.strict(oracleText, callOf("substr"), append([]value{marked}, c.args[1:]...)...)
		return c.strict(oracleText, "replace(regexp_replace({1}, {2}, ' '), {3}, '')", piece, textConstant(`^[^\x00-\x7F]|\x01\z`), textConstant("\x01"))
	case in != utf8Charset:
		return c.unsupported("text in " + in.java)
	}
	piece := c.strict(shape{}, "substr(cast({1} as binary), {2...})", c.args...)
	whole := c.strict(oracleText, "replace(regexp_replace(cast({1} as string), {2}, ''), {3}, ' ')", piece, textConstant(`\x{FFFD}\z`), textConstant("\uFFFD"))
	return c.strict(oracleText, "concat({1}, space(length({2}) - octet_length({1})))", whole, piece)
}

func instrInBytes(c *call) value {
	if start := c.arg(2, intConstant(1)); !start.is(1) && !start.is(-1) {
		return c.unsupported("a start other than 1 or -1")
	}
	position := instr(c)
	before := c.characters(stageText, c.args[0], intConstant(1), c.strict(smallInt(intDigits), "{1} - 1", position))
	in := c.charsetOf(c.node.Args[0], c.args[0], finding.BytePositions)
	return c.strict(smallInt(intDigits), "{1} + least({2}, 1)", c.byteLength(before, in), position)
}

func toSingleByte(c *call) value {
	c.report(finding.UnverifiedFunction, "TO_SINGLE_BYTE is taken to change the full-width forms of ASCII and the ideographic space, and nothing else")
	const fullWidthOffset = '！' - '!'
	wide, narrow := []rune{'\u3000'}, []rune{' '}
	for r := '!'; r <= '~'; r++ {
		wide, narrow = append(wide, r+fullWidthOffset), append(narrow, r)
	}
	return c.strict(oracleText, "translate({1}, {2}, {3})", c.args[0], textConstant(string(wide)), textConstant(string(narrow)))
}

func instr(c *call) value {
	text, sought := c.settle(c.args[0]), c.settle(c.args[1])
	start, occurrence := c.settle(c.arg(2, intConstant(1))), c.settle(c.arg(3, intConstant(1)))
	if n, constant := occurrence.integer(); constant && n < 1 {
		return c.fails(smallInt(1), "INSTR is asked for occurrence %d", n)
	}
	backwards := func() value {
		from := c.strict(smallInt(intDigits), "greatest(1, 1 - {1} - length({2}))", start, sought)
		found := c.find(c.strict(filledText, "reverse({1})", text), c.reversed(sought), from, occurrence)
		return c.strict(smallInt(intDigits), "case when {1} = 0 then 0 else length({2}) - {1} - length({3}) + 2 end", found, text, sought)
	}
	switch n, constant := start.integer(); {
	case constant && n > 0:
		return c.find(text, sought, start, occurrence)
	case constant && n < 0:
		return backwards()
	}
	forwards := c.find(text, sought, c.strict(smallInt(intDigits), "greatest({1}, 1)", start), occurrence)
	return c.strict(smallInt(intDigits), "case when {1} < 0 then {2} else cast({1} > 0 as int) * {3} end", start, backwards(), forwards)
}

func (l *lowerer) reversed(text value) value {
	if text.width == 1 {
		return text
	}
	return l.strict(filledText, "reverse({1})", text)
}

// find gives the position of an occurrence from a positive start, or 0. Occurrences may overlap. The INSTR of Hive 4
// counts an emoji as two, which is right only for national text.
func (l *lowerer) find(text, sought, start, occurrence value) value {
	if start.is(1) && occurrence.is(1) && (!l.mayHoldEmoji(text) || text.measure == program.NationalCharacters) {
		return l.strict(smallInt(intDigits), "instr({1}, {2})", text, sought)
	}
	skipped := l.strict(smallInt(intDigits), "{1} - 1", start)
	if n, constant := start.integer(); constant {
		skipped = intConstant(n - 1)
	}
	upToIt := l.pattern(`(?s)^.{`, skipped, `}(?>.*?(?=`, l.quoted(sought), `).){`, occurrence, `}`)
	return l.strict(smallInt(intDigits), "length(regexp_extract({1}, {2}, 0))", text, upToIt)
}

// pattern joins the parts of a regular expression: syntax, a value, syntax, and so on.
func (l *lowerer) pattern(open string, first value, second string, middle value, third string, last value, end string) value {
	return l.strictConcat([]value{
		textConstant(open), l.asText(first), textConstant(second), l.asText(middle), textConstant(third), l.asText(last), textConstant(end),
	})
}

// quoted makes text match itself in a Java regular expression, inside brackets too.
func (l *lowerer) quoted(text value) value {
	if text.text != nil {
		return textConstant(quoteRegex(*text.text))
	}
	return l.strict(filledText, "regexp_replace({1}, {2}, {3})", text, textConstant(`\p{Punct}`), textConstant(`\\$0`))
}

func quoteRegex(text string) string {
	var quoted strings.Builder
	for _, r := range text {
		if strings.ContainsRune(`\.+*?()|[]{}^$-&`, r) {
			quoted.WriteByte('\\')
		}
		quoted.WriteRune(r)
	}
	return quoted.String()
}

func padWith(name string) func(*call) value {
	return func(c *call) value {
		result, length := filledText, c.args[1]
		if n, constant := length.integer(); constant && n > 0 {
			result.width = n
		} else {
			result, length = oracleText, c.strict(length.shape, "greatest({1}, 0)", length)
		}
		text, padding := c.args[0], c.arg(2, textConstant(" "))
		switch {
		case wideCharacter.MatchString(c.option(2, "")):
			return c.unsupported("a wide character to pad with")
		case isNarrow(c.node.Args[0]):
			return c.strict(result, callOf(name), text, length, padding)
		}
		// A mark before each wide character fills its second cell. One that is left at the end stands for half a character.
		marked := c.strict(filledText, "regexp_replace({1}, {2}, {3})", text, textConstant(wideCharacter.String()), textConstant("\x01$0"))
		halfAsBlank := map[string]string{"lpad": " $1", "rpad": "$1 "}[name]
		return c.strict(result, "replace(regexp_replace("+name+"({1}, {2}, {3}), {4}, {5}), {6}, '')",
			marked, length, padding, textConstant(`(?s)^(.*)\x01\z`), textConstant(halfAsBlank), textConstant("\x01"))
	}
}

// wideCharacter takes two cells, by which LPAD and RPAD measure (SQL Language Reference, "LPAD").
var wideCharacter = regexp.MustCompile(`[\x{2E80}-\x{D7A3}\x{F900}-\x{FAFF}\x{FF01}-\x{FF60}\x{FFE0}-\x{FFE6}]`)

// isNarrow reports whether an expression is sure to have no wide character in its text.
func isNarrow(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return !wideCharacter.MatchString(e.Text)
	case *program.Call:
		if e.Name == "to_char" {
			return !slices.ContainsFunc(e.Args, func(arg program.Expr) bool { return !isNarrow(arg) })
		}
	}
	t := program.TypeOf(e)
	return t.IsNumeric() || t.IsTemporal()
}

func trimWith(name string) func(*call) value {
	return func(c *call) value {
		result := oracleText
		result.width = c.args[0].width
		return c.trim(result, name, c.args[0], c.arg(1, textConstant(" ")))
	}
}

// trim strips a set of characters from the ends that Hive's function of this name strips blanks from.
func (l *lowerer) trim(result shape, name string, text, set value) value {
	if set.text != nil && *set.text == " " {
		return l.strict(result, name+"({1})", text)
	}
	var parts []value
	if name != "rtrim" {
		parts = append(parts, textConstant("^["), l.quoted(set), textConstant("]+"))
	}
	if name == "trim" {
		parts = append(parts, textConstant("|"))
	}
	if name != "ltrim" {
		parts = append(parts, textConstant("["), l.quoted(set), textConstant(`]+\z`))
	}
	return l.strict(result, "regexp_replace({1}, {2}, '')", text, l.strictConcat(parts))
}

func replace(c *call) value {
	return c.replace(oracleText, c.args[0], c.args[1], c.arg(2, textConstant("")))
}

// replace leaves text alone if what is sought is NULL or empty; Hive would give NULL, or match everywhere.
func (l *lowerer) replace(result shape, text, sought, replacement value) value {
	switch {
	case sought.null, sought.text != nil && *sought.text == "":
		return text
	case replacement.null:
		replacement = textConstant("")
	case !replacement.notNull:
		replacement = sure(l.build(stageText, "coalesce({1}, '')", replacement))
	}
	if sought.text != nil {
		return l.strict(result, "replace({1}, {2}, {3})", text, sought, replacement)
	}
	return l.build(result, "case when {2} <> '' then replace({1}, {2}, {3}) else {1} end", text, sought, replacement)
}

const asciiLimit = 128

func character(c *call) value {
	code := c.settle(c.args[0])
	if n, constant := code.integer(); constant && n >= 0 && n < asciiLimit {
		return textConstant(string(rune(n)))
	} else if in := c.databaseCharset(); constant && n > 0 && in.java != "" {
		text := c.strict(filledText, "decode(unhex({1}), {2})", textConstant(strconv.FormatInt(int64(n), 16)), textConstant(in.java))
		text.ascii = false
		return text
	} else if constant {
		return c.unsupported("the code " + strconv.Itoa(n) + ", and no oracle.charset in the configuration,")
	}
	inRange := c.build(truth, "{1} between 0 and 127", code)
	return c.insist(c.strict(filledText, "chr({1})", code), nullOr(code.nullInputs(), inRange.sql), "a character code is above 127")
}
