package lower

import (
	"fmt"

	"scd2hive/translate/program"
)

func oracleRegexps() []function {
	return []function{
		{"REGEXP_LIKE", takes(textArg, constantArg), regexpLike, "POSIX classes and match options are translated."},
		{
			"REGEXP_REPLACE", takes(textArg, constantArg, constantArg, intArg, intArg, constantArg), regexpReplace,
			"`\\1` is a group and `$` is plain text. The replacement must be a constant too.",
		},
		{"REGEXP_SUBSTR", takes(textArg, constantArg, intArg, intArg, constantArg, intArg), regexpSubstr, "The pattern and position must be constants."},
		{"REGEXP_INSTR", takes(textArg, constantArg, intArg, intArg, intArg, constantArg), regexpInstr, "The pattern, position and occurrence must be constants."},
		{"REGEXP_COUNT", takes(textArg, constantArg, intArg, constantArg), regexpCount, "Not for a pattern that can match empty text."},
	}
}

// search is the arguments that the REGEXP functions share.
type search struct {
	javaRegex
	// text is what is left from the start position, after skipped characters.
	text       value
	skipped    int
	occurrence int
}

// absent stands for the place of an argument that a function does not have.
const absent = 99

// search reads the arguments at the given places. If it cannot, it returns a refusal.
func (c *call) search(startAt, occurrenceAt, optionsAt, firstOccurrence int) (search, *value) {
	refused := func(what string) (search, *value) {
		refusal := c.unsupported(what)
		return search{}, &refusal
	}
	regex, err := translateRegex(c.option(1, ""), c.option(optionsAt, ""))
	if err != nil {
		return refused(err.Error())
	}
	start, knownStart := c.arg(startAt, intConstant(1)).integer()
	occurrence, knownOccurrence := c.arg(occurrenceAt, intConstant(firstOccurrence)).integer()
	switch {
	case !knownStart || !knownOccurrence || start < 1 || occurrence < firstOccurrence:
		return refused("a position or occurrence that is not a positive constant")
	case start > 1 && regex.anchored:
		return refused("a later position and a pattern that asks for the start")
	case occurrence > 1 && (regex.matchesEmpty || regex.refersBack):
		return refused("a later occurrence of a pattern that can match empty text or refers back")
	}
	s := search{javaRegex: regex, text: c.args[0], skipped: start - 1, occurrence: occurrence}
	if start > 1 {
		s.text = c.characters(stageText, s.text, intConstant(start))
	}
	return s, nil
}

// before matches from the start of the text up to the occurrence. It holds so many groups.
func (s search) before() (pattern string, groups int) {
	if s.occurrence == 1 {
		return `\A(?s:.*?)`, 0
	}
	return fmt.Sprintf(`\A(?>(?s:.*?)(?:%s)){%d}(?s:.*?)`, s.body, s.occurrence-1), s.groups
}

func regexpLike(c *call) value {
	s, refusal := c.search(absent, absent, 2, 1)
	switch {
	case c.args[1].null:
		return c.nullOf(truth)
	case refusal != nil:
		return *refusal
	}
	return c.infix(truth, c.settle(s.text), "rlike", textConstant(s.flags+s.body))
}

func regexpReplace(c *call) value {
	s, refusal := c.search(3, 4, 5, 0)
	switch {
	case c.args[1].null:
		return c.args[0]
	case refusal != nil:
		return *refusal
	case s.occurrence > 0 && s.refersBack:
		return c.unsupported("an occurrence of a pattern that refers back")
	}
	pattern, replacement := s.body, javaReplacement(c.option(2, ""), s.groups, 0)
	if s.occurrence > 0 {
		before, groups := s.before()
		pattern = "(" + before + ")(?:" + s.body + ")"
		if replacement = javaReplacement(c.option(2, ""), s.groups, groups+1); replacement != "" && replacement[0] >= '0' && replacement[0] <= '9' {
			replacement = `\` + replacement
		}
		replacement = "$1" + replacement
	}
	replaced := c.strict(oracleText, "regexp_replace({1}, {2}, {3})", s.text, textConstant(s.flags+pattern), textConstant(replacement))
	if s.skipped == 0 {
		return replaced
	}
	return c.strict(oracleText, "concat({1}, {2})", c.characters(stageText, c.args[0], intConstant(1), intConstant(s.skipped)), replaced)
}

func regexpSubstr(c *call) value {
	occurrence := c.arg(3, intConstant(1))
	_, isFixed := occurrence.integer()
	occurrenceAt, least := 3, 1
	if !isFixed { // it must be fit for a later occurrence
		occurrenceAt, least = absent, 2
	}
	s, refusal := c.search(2, occurrenceAt, 4, least)
	group, known := c.arg(5, intConstant(0)).integer()
	switch {
	case refusal != nil:
		return *refusal
	case !known || group < 0:
		return c.unsupported("a group that is not a constant")
	case c.args[1].null, group > s.groups:
		return c.nullOf(oracleText)
	}
	pattern := textConstant(s.flags + s.body)
	if s.occurrence > 1 {
		// Below 1 the pattern is malformed, and Hive stops as Oracle does.
		skipped := c.strict(smallInt(intDigits), "{1} - 1", c.settle(occurrence))
		if isFixed {
			skipped = intConstant(s.occurrence - 1)
		}
		pattern = c.strictConcat([]value{textConstant(s.flags + `\A(?>(?s:.*?)(?:` + s.body + `)){`), c.asText(skipped), textConstant(`}(?s:.*?)(` + s.body + ")")})
		group += s.groups + 1
	}
	return c.build(oracleText, "regexp_extract({1}, {2}, {3})", s.text, pattern, intConstant(group))
}

func regexpInstr(c *call) value {
	s, refusal := c.search(2, 3, 5, 1)
	side, known := c.arg(4, intConstant(0)).integer()
	switch {
	case refusal != nil:
		return *refusal
	case !known:
		return c.unsupported("a return option that is not a constant")
	case c.args[1].null:
		return c.nullOf(smallInt(1))
	}
	before, _ := s.before()
	pattern := before + "(?=" + s.body + ")"
	if side != 0 {
		pattern = before + "(?:" + s.body + ")"
	}
	return c.strict(smallInt(intDigits), "cast({1} rlike {2} as int) * (length(regexp_extract({1}, {2}, 0)) + {3})",
		s.text, textConstant(s.flags+pattern), intConstant(s.skipped+1))
}

func regexpCount(c *call) value {
	s, refusal := c.search(2, absent, 3, 1)
	switch {
	case c.args[1].null:
		return c.nullOf(smallInt(1))
	case refusal != nil:
		return *refusal
	case s.matchesEmpty:
		return c.unsupported("a pattern that can match empty text")
	}
	return c.countMatches(s.text, textConstant(s.flags+s.body))
}

// countMatches sees how much longer the text is when each match becomes one character, not none.
func (l *lowerer) countMatches(text, pattern value) value {
	length := func(replacement string) value {
		return l.strict(smallInt(intDigits), "length(regexp_replace({1}, {2}, {3}))", text, pattern, textConstant(replacement))
	}
	count := l.add(program.Subtract, length("x"), length(""))
	count.whole = min(count.whole, intDigits)
	return count
}
