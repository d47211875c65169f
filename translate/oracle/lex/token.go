// Package lex cuts Oracle text into tokens.
package lex

import "strings"

// Kind is a class of token.
type Kind uint8

// The classes of token.
const (
	End Kind = iota
	// Word is a keyword or a bare name, in lower case. It may be or hold a placeholder: see Pieces.
	Word
	// Quoted is a name in double quotes, in lower case.
	Quoted
	Number
	// String is a text literal's characters, which may hold placeholders.
	String
	Symbol
	// Bind is :name, :1 or ?, without the colon.
	Bind
	// Separator is a line with only /, //, & or GO on it. Text is its first character.
	Separator
	// Invalid is text that is no token. Text says why.
	Invalid
)

// endless starts the text of an Invalid token that takes up the rest of the source.
const endless = "the end of the file within "

// Conflict is the text of the Invalid token where a version control system has left two versions of some lines.
const Conflict = "the mark of a merge conflict"

// Token is one lexical unit.
type Token struct {
	Text string
	// Start and Stop are byte offsets.
	Start, Stop int32
	Line        int32
	// Position counts the binds that come before a Bind in the text.
	Position uint16
	Kind     Kind
	// StartsLine says that no token precedes this one on its line.
	StartsLine bool
}

// Is reports whether the token is this keyword or symbol.
func (t Token) Is(text string) bool { return t.Text == text && (t.Kind == Word || t.Kind == Symbol) }

// IsAny reports whether the token is one of these keywords or symbols.
func (t Token) IsAny(texts ...string) bool {
	for _, text := range texts {
		if t.Is(text) {
			return true
		}
	}
	return false
}

// IsName reports whether the token can name something.
func (t Token) IsName() bool { return t.Kind == Quoted || t.Kind == Word && !isReserved(t.Text) }

// IsEndless reports whether the token is a comment or a literal that runs to the end of the source.
func (t Token) IsEndless() bool { return t.Kind == Invalid && strings.HasPrefix(t.Text, endless) }

// Describe names the token in a message. A literal is not quoted, since it may be a secret.
func (t Token) Describe() string {
	switch t.Kind {
	case End, Separator:
		return "the end of the statement"
	case String:
		return "a text literal"
	case Invalid:
		return t.Text
	default:
		return `"` + Spell(t.Text) + `"`
	}
}

// isReserved holds those of Oracle's reserved words that have a part in the grammar.
func isReserved(word string) bool {
	switch word {
	case "all", "alter", "and", "any", "as", "asc", "between", "by", "check", "connect", "create", "default", "delete",
		"desc", "distinct", "drop", "else", "exists", "for", "from", "grant", "group", "having", "in", "insert",
		"intersect", "into", "is", "like", "minus", "not", "null", "of", "on", "or", "order", "prior", "revoke", "select",
		"set", "table", "then", "to", "union", "unique", "update", "values", "where", "with", "when", "case":
		return true
	}
	return false
}

// mark encloses a placeholder's name within a token's text. No input holds it: the lexer rejects NUL.
const mark = "\x00"

// Mark spells a placeholder so that the lexer reads it as one wherever it stands.
func Mark(name string) string { return mark + name + mark }

// HasPlaceholder reports whether a token's text holds a placeholder.
func HasPlaceholder(text string) bool { return strings.Contains(text, mark) }

// Piece is a run of plain text, or a placeholder's name.
type Piece struct {
	Text        string
	Placeholder bool
}

// Pieces cuts a token's text at its placeholders.
func Pieces(text string) []Piece {
	var pieces []Piece
	for i, part := range strings.Split(text, mark) {
		if part != "" {
			pieces = append(pieces, Piece{Text: part, Placeholder: i%2 == 1})
		}
	}
	return pieces
}

// Spell makes a token's text fit to show.
// It drops the number with which a placeholder's name may end, behind a colon.
func Spell(text string) string {
	parts := strings.Split(text, mark)
	for i := 1; i < len(parts); i += 2 {
		parts[i], _, _ = strings.Cut(parts[i], ":")
	}
	return strings.Join(parts, "#")
}
