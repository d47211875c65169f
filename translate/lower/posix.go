package lower

import (
	"errors"
	"fmt"
	"regexp/syntax"
	"strconv"
	"strings"
)

// javaRegex is an Oracle regular expression in Java's syntax.
type javaRegex struct {
	flags, body string
	groups      int
	refersBack  bool
	// anchored says that it asks for the start of the text or of a line.
	anchored bool
	// matchesEmpty says that it may match nothing in the middle of a text.
	matchesEmpty bool
}

var posixClasses = map[string]string{
	"alnum": `\p{Alnum}`, "alpha": `\p{Alpha}`, "blank": `\p{Blank}`, "cntrl": `\p{Cntrl}`, "digit": `\p{Digit}`,
	"graph": `\p{Graph}`, "lower": `\p{Lower}`, "print": `\p{Print}`, "space": `\p{Space}`, "upper": `\p{Upper}`,
	"xdigit": `0-9A-Fa-f`, "punct": `\p{P}$+<=>\^` + "`" + `|~`,
}

// posixReader follows the SQL Language Reference, "Oracle Regular Expression Support".
type posixReader struct {
	rest string
	javaRegex
	// java is the translation, and outline the same with every class as a dot, for Go's parser to check.
	java, outline   strings.Builder
	unicode, usesLF bool
}

func translateRegex(pattern, options string) (javaRegex, error) {
	if unknown := strings.Trim(options, "icnmx"); unknown != "" {
		return javaRegex{}, fmt.Errorf("the match option %q", unknown)
	}
	r := &posixReader{rest: pattern}
	for r.rest != "" {
		if err := r.element(strings.Contains(options, "x")); err != nil {
			return javaRegex{}, err
		}
	}
	tree, err := syntax.Parse(r.outline.String(), syntax.Perl)
	if err != nil {
		return javaRegex{}, fmt.Errorf("the malformed pattern %q", pattern)
	}
	r.body, r.groups, r.matchesEmpty = r.java.String(), tree.MaxCap(), matchesEmpty(tree)
	ignoresCase := strings.LastIndex(options, "i") > strings.LastIndex(options, "c")
	for _, flag := range []struct {
		letter string
		on     bool
	}{{"U", r.unicode}, {"d", r.usesLF}, {"iu", ignoresCase}, {"s", strings.Contains(options, "n")}, {"m", strings.Contains(options, "m")}} {
		if flag.on {
			r.flags += flag.letter
		}
	}
	if r.flags != "" {
		r.flags = "(?" + r.flags + ")"
	}
	return r.javaRegex, nil
}

func (r *posixReader) next() string {
	for _, char := range r.rest {
		text := string(char)
		r.rest = r.rest[min(len(text), len(r.rest)):]
		return text
	}
	return ""
}

func (r *posixReader) write(java, outline string) {
	r.java.WriteString(java)
	r.outline.WriteString(outline)
}

func (r *posixReader) element(skipsBlanks bool) error {
	switch char := r.next(); {
	case char == "[":
		return r.bracket()
	case char == `\`:
		r.escape(r.next())
	case char == "(" && strings.HasPrefix(r.rest, "?"):
		return errors.New("a group that starts with a question mark")
	case char == "{" && !startsCount(r.rest):
		r.write(`\{`, "x")
	case skipsBlanks && strings.TrimSpace(char) == "":
	default:
		r.anchored = r.anchored || char == "^"
		r.usesLF = r.usesLF || char == "." || char == "$"
		r.write(char, char)
	}
	return nil
}

func startsCount(text string) bool {
	count, _, closed := strings.Cut(text, "}")
	least, _, _ := strings.Cut(count, ",")
	_, err := strconv.ParseUint(least, 10, 16)
	return closed && err == nil
}

func (r *posixReader) escape(char string) {
	switch {
	case char == "":
		r.write("", `\`)
	case strings.Contains("dDwWsS", char):
		r.unicode = true
		r.write(`\`+char, ".")
	case strings.Contains("AZz", char):
		r.anchored = r.anchored || char == "A"
		r.write(`\`+char, "$")
	case strings.Contains("123456789", char):
		r.refersBack = true
		r.write(`(?:\`+char+`)`, "x")
	default:
		r.write(quoteRegex(char), "x")
	}
}

// bracket reads a list, in which a backslash is an ordinary character.
func (r *posixReader) bracket() error {
	r.write("[", ".")
	if strings.HasPrefix(r.rest, "^") {
		r.write(r.next(), "")
	}
	for first := true; ; first = false {
		switch char := r.next(); {
		case char == "":
			return errors.New("a bracket that is not closed")
		case char == "]" && !first:
			r.write(char, "")
			return nil
		case char == "[" && strings.HasPrefix(r.rest, ":"):
			name, rest, _ := strings.Cut(r.rest[1:], ":]")
			class, known := posixClasses[name]
			if !known {
				return fmt.Errorf("the character class %q", name)
			}
			r.rest, r.unicode = rest, true
			r.write(class, "")
		case char == "[" && (strings.HasPrefix(r.rest, "=") || strings.HasPrefix(r.rest, ".")):
			return errors.New("an equivalence class or collating element")
		case char == "-" && !first && !strings.HasPrefix(r.rest, "]"):
			r.write(char, "")
		default:
			r.write(quoteRegex(char), "")
		}
	}
}

func matchesEmpty(tree *syntax.Regexp) bool {
	empties := 0
	for _, sub := range tree.Sub {
		if matchesEmpty(sub) {
			empties++
		}
	}
	switch tree.Op {
	case syntax.OpEmptyMatch, syntax.OpStar, syntax.OpQuest:
		return true
	case syntax.OpConcat:
		return empties == len(tree.Sub)
	case syntax.OpRepeat:
		return tree.Min == 0 || empties > 0
	}
	return empties > 0
}

// javaReplacement turns \1 into $1, with the groups' numbers raised by shift.
func javaReplacement(replacement string, groups, shift int) string {
	var java strings.Builder
	r := &posixReader{rest: replacement}
	for afterGroup := false; r.rest != ""; {
		char := r.next()
		if char == `\` && r.rest != "" && r.rest[0] >= '1' && r.rest[0] <= '9' {
			if group := int(r.next()[0] - '0'); group <= groups {
				java.WriteString("$" + strconv.Itoa(group+shift))
				afterGroup = true
			}
			continue
		}
		if char == `\` {
			r.rest = strings.TrimPrefix(r.rest, `\`)
		}
		if char == `\` || char == "$" || afterGroup && char >= "0" && char <= "9" {
			java.WriteByte('\\')
		}
		java.WriteString(char)
		afterGroup = false
	}
	return java.String()
}
