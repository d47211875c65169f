package transformer

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

type tokenKind uint8

const (
	endToken tokenKind = iota
	nameToken
	numberToken
	stringToken
	symbolToken
	// referenceToken is a #Parameter#, with its signs.
	referenceToken
)

type token struct {
	kind tokenKind
	text string
}

// is reports whether the token is the keyword or symbol.
func (t token) is(word string) bool {
	return (t.kind == nameToken || t.kind == symbolToken) && strings.EqualFold(t.text, word)
}

func (t token) String() string {
	if t.kind == endToken {
		return "the end"
	}
	if t.kind == stringToken {
		return "a text"
	}
	return fmt.Sprintf("%q", t.text)
}

var longSymbols = []string{"**", "<>", "><", "<=", "=<", ">=", "=>", "#>", "#<", "!=", "=="}

const shortSymbols = "+-*/^:=#<>()[],&!;"

// tokenise ends with an endToken. Where references is false, # is the not-equal sign.
func tokenise(text string, references bool) ([]token, error) {
	var tokens []token
	for {
		text = strings.TrimLeftFunc(text, unicode.IsSpace)
		if text == "" {
			return append(tokens, token{}), nil
		}
		next, width, err := firstToken(text, references)
		if err != nil {
			return nil, err
		}
		tokens = append(tokens, next)
		text = text[width:]
	}
}

func firstToken(text string, references bool) (token, int, error) {
	first, _ := utf8.DecodeRuneInString(text)
	switch {
	case first == '\'' || first == '"' || first == '\\' || first == '#' && references:
		end := strings.IndexRune(text[1:], first)
		if end < 0 {
			return token{}, 0, fmt.Errorf("a %c is never closed", first)
		}
		if first == '#' {
			return token{referenceToken, text[:end+2]}, end + 2, nil
		}
		return token{stringToken, text[1 : end+1]}, end + 2, nil
	case isDigit(first) || first == '.' && len(text) > 1 && isDigit(rune(text[1])):
		width := numberWidth(text)
		return token{numberToken, text[:width]}, width, nil
	case unicode.IsLetter(first) || strings.ContainsRune("_$@", first):
		width := len(text) - len(strings.TrimLeftFunc(text, isNamePart))
		return token{nameToken, text[:width]}, width, nil
	}
	for _, symbol := range longSymbols {
		if strings.HasPrefix(text, symbol) {
			return token{symbolToken, symbol}, len(symbol), nil
		}
	}
	if strings.ContainsRune(shortSymbols, first) {
		return token{symbolToken, text[:1]}, 1, nil
	}
	return token{}, 0, fmt.Errorf("unexpected character %q", first)
}

func numberWidth(text string) int {
	rest := strings.TrimLeftFunc(text, isDigit)
	if fraction, ok := strings.CutPrefix(rest, "."); ok {
		rest = strings.TrimLeftFunc(fraction, isDigit)
	}
	return len(text) - len(rest)
}

func isDigit(r rune) bool { return '0' <= r && r <= '9' }

func isNamePart(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_$@.", r)
}

// cursor reads tokens. After the first error it sees only the end, so that callers need not check at each step.
type cursor struct {
	tokens []token
	err    error
}

func (c *cursor) peek() token { return c.tokens[0] }

func (c *cursor) next() token {
	first := c.tokens[0]
	if first.kind != endToken {
		c.tokens = c.tokens[1:]
	}
	return first
}

func (c *cursor) accept(words ...string) bool {
	for _, word := range words {
		if c.peek().is(word) {
			c.next()
			return true
		}
	}
	return false
}

func (c *cursor) expect(word string) {
	if !c.accept(word) {
		c.fail("expected %q but found %s", word, c.peek())
	}
}

func (c *cursor) expectEnd() {
	if c.peek().kind != endToken {
		c.fail("unexpected %s", c.peek())
	}
}

func (c *cursor) fail(format string, args ...any) {
	if c.err == nil {
		c.err = fmt.Errorf(format, args...)
	}
	c.tokens = []token{{}}
}

// WithoutSecrets returns an expression as it may be quoted. Any text after the start of a call could be a password.
func WithoutSecrets(text string) string {
	var out strings.Builder
	for called := false; text != ""; {
		next, width, err := firstToken(text, false)
		switch {
		case err != nil && called && strings.ContainsAny(text[:1], `'"\`):
			return out.String() + "…"
		case err != nil:
			_, width = utf8.DecodeRuneInString(text)
		}
		if called = called || next.is("("); called && next.kind == stringToken {
			out.WriteString(`"…"`)
		} else {
			out.WriteString(text[:width])
		}
		text = text[width:]
	}
	return out.String()
}
