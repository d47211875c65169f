package builtin

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"scd2hive/translate/replay/value"
)

var oracleRegexps = map[string]definition{
	"regexp_like": func(c *call) value.Value { return value.Bool(len(c.matches(len(c.args), 2)) > 0) },
	"regexp_count": func(c *call) value.Value {
		return value.Int(len(c.matches(2, 3)))
	},
	"regexp_substr": func(c *call) value.Value {
		from, to := group(c.matches(2, 4), c.intOr(3, 1), c.intOr(5, 0))
		if from < 0 {
			return value.Null
		}
		return value.Varchar(c.text(0)[from:to])
	},
	"regexp_instr": func(c *call) value.Value {
		from, to := group(c.matches(2, 5), c.intOr(3, 1), c.intOr(6, 0))
		if from < 0 {
			return value.Int(0)
		}
		if c.intOr(4, 0) != 0 {
			from = to
		}
		return value.Int(utf8.RuneCountInString(c.text(0)[:from]) + 1)
	},
	"regexp_replace": regexpReplace,
}

// compiled holds patterns by their text, as *regexp.Regexp; nil for one that Go's syntax cannot express.
var compiled sync.Map

func compile(pattern, options string) *regexp.Regexp {
	flags := ""
	if strings.LastIndex(options, "i") > strings.LastIndex(options, "c") {
		flags += "(?i)"
	}
	if strings.Contains(options, "n") {
		flags += "(?s)"
	}
	if strings.Contains(options, "m") {
		flags += "(?m)"
	}
	if strings.Contains(options, "x") {
		pattern = strings.Join(strings.Fields(pattern), "")
	}
	found, ok := compiled.Load(flags + pattern)
	if !ok {
		re, _ := regexp.Compile(flags + letterClasses.Replace(literalBackslashes(pattern)))
		found, _ = compiled.LoadOrStore(flags+pattern, re)
	}
	return found.(*regexp.Regexp)
}

// letterClasses widens the classes that in Go hold only ASCII.
var letterClasses = strings.NewReplacer("[:alpha:]", `\p{L}`, "[:alnum:]", `\p{L}\p{Nd}`, "[:upper:]", `\p{Lu}`, "[:lower:]", `\p{Ll}`)

// literalBackslashes escapes the backslashes inside brackets, where to Oracle they are plain characters.
func literalBackslashes(pattern string) string {
	var out strings.Builder
	depth := 0
	for i := 0; i < len(pattern); i++ {
		switch c := pattern[i]; {
		case c == '\\' && depth > 0:
			out.WriteByte(c)
		case c == '\\' && i+1 < len(pattern):
			out.WriteByte(c)
			i++
		case c == '[' && (depth == 0 || strings.HasPrefix(pattern[i:], "[:")):
			depth++
		case c == ']' && depth > 0:
			depth--
		}
		out.WriteByte(pattern[i])
	}
	return out.String()
}

// matches returns the byte offsets of the pattern's matches in the text, given where the start position and the
// options stand among the arguments.
func (c *call) matches(positionAt, optionsAt int) [][]int {
	re := compile(c.text(1), c.text(optionsAt))
	if re == nil {
		c.fail(errUnknown)
		return nil
	}
	runes, skip := c.runes(0), c.intOr(positionAt, 1)-1
	if c.args[1].IsNull() || skip < 0 || skip >= len(runes) {
		return nil
	}
	offset := len(string(runes[:skip]))
	found := re.FindAllStringSubmatchIndex(c.text(0)[offset:], -1)
	for _, match := range found {
		for i := range match {
			if match[i] >= 0 {
				match[i] += offset
			}
		}
	}
	return found
}

func group(matches [][]int, nth, number int) (from, to int) {
	if nth < 1 || nth > len(matches) || number < 0 || 2*number >= len(matches[nth-1]) {
		return -1, -1
	}
	return matches[nth-1][2*number], matches[nth-1][2*number+1]
}

func regexpReplace(c *call) value.Value {
	text, with, only := c.text(0), c.text(2), c.intOr(4, 0)
	matches := c.matches(3, 5)
	var out strings.Builder
	done := 0
	for n, match := range matches {
		if only != 0 && only != n+1 || out.Len() > maxText {
			continue
		}
		out.WriteString(text[done:match[0]])
		done = match[1]
		for i := 0; i < len(with); i++ {
			if with[i] == '\\' && i+1 < len(with) && with[i+1] >= '1' && with[i+1] <= '9' {
				i++
				if from, to := group(matches, n+1, int(with[i]-'0')); from >= 0 {
					out.WriteString(text[from:to])
				}
				continue
			}
			if strings.HasPrefix(with[i:], `\\`) {
				i++
			}
			out.WriteByte(with[i])
		}
	}
	return value.Varchar(out.String() + text[done:])
}
