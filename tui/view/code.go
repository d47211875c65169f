package view

import (
	"strings"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"scd2hive/translate/output"
)

// Highlighter colours the code of one dialect. It remembers what it has coloured, since frames repeat.
type Highlighter struct {
	lexer chroma.Lexer
	known map[string]Text
}

// NewOracleHighlighter returns a highlighter of legacy SQL.
func NewOracleHighlighter() *Highlighter {
	return &Highlighter{lexer: lexers.Get("sql"), known: map[string]Text{}}
}

// NewHiveHighlighter returns a highlighter of HQL, which quotes and escapes as MySQL does.
func NewHiveHighlighter() *Highlighter {
	return &Highlighter{lexer: lexers.Get("mysql"), known: map[string]Text{}}
}

const (
	maxRemembered = 10_000
	// maxHighlighted is the size in bytes above which code stays plain, as colouring it would hold up the keys.
	maxHighlighted = 64 << 10
	tabWidth       = 4
)

// Text colours code, in which comments and strings may run over several lines.
func (h *Highlighter) Text(code string) Text {
	if text, ok := h.known[code]; ok {
		return text
	}
	if len(h.known) >= maxRemembered {
		clear(h.known)
	}
	text := Text{nil}
	for _, token := range h.tokens(output.Printable(strings.ReplaceAll(code, "\t", strings.Repeat(" ", tabWidth)))) {
		for i, part := range strings.Split(token.Value, "\n") {
			if i > 0 {
				text = append(text, nil)
			}
			text[len(text)-1] = append(text[len(text)-1], toneOf(token.Type).Of(part).asCode()...)
		}
	}
	// A lexer may add a final line break.
	h.known[code] = text[:min(len(text), strings.Count(code, "\n")+1)]
	return h.known[code]
}

// Line colours code on one line.
func (h *Highlighter) Line(code string) Line { return Separated(Space(1), h.Text(code)...) }

func (h *Highlighter) tokens(code string) []chroma.Token {
	if len(code) <= maxHighlighted {
		if tokens, err := chroma.Tokenise(chroma.Coalesce(h.lexer), nil, code); err == nil {
			return tokens
		}
	}
	return []chroma.Token{{Type: chroma.Text, Value: code}}
}

func toneOf(token chroma.TokenType) Tone {
	switch {
	case token.InCategory(chroma.Comment):
		return Comment
	case token.InCategory(chroma.Keyword):
		return Keyword
	case token.InSubCategory(chroma.LiteralNumber):
		return Number
	case token.InSubCategory(chroma.LiteralString):
		return Literal
	}
	return Plain
}

// Lazy is Content whose lines a function makes.
type Lazy struct {
	Count int
	Make  func(i int) Line
}

// Len implements Content.
func (l Lazy) Len() int { return l.Count }

// Line implements Content.
func (l Lazy) Line(i int) Line { return l.Make(i) }
