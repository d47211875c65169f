package lex

import (
	"strings"
	"unicode/utf8"
)

// maxPlaceholder bounds the search for a placeholder's closing mark.
const maxPlaceholder = 200

// placeholder returns the name and length of the placeholder that text starts with, or a length of 0.
// Oracle's names may hold $ and #, so some forms count only at the start of a word.
func (l *Lexer) placeholder(text string, startsWord bool) (string, int) {
	switch c := text[0]; {
	case l.Marked, l.Expanded && c == mark[0]:
		return enclosed(text, mark, mark)
	case l.IsParameter != nil:
		if name, length := enclosed(text, "#", "#"); length > 0 && l.IsParameter(name) {
			return name, length
		}
	case c == '&' && !l.IgnoreAmpersand:
		name, length := prefixed(text, "&")
		if length > 0 && strings.HasPrefix(text[length:], ".") {
			length++
		}
		return name, length
	case strings.HasPrefix(text, "${"):
		name, length := enclosed(text, "${", "}")
		return name[strings.IndexByte(name, ':')+1:], length
	case strings.HasPrefix(text, "{{"):
		return enclosed(text, "{{", "}}")
	case c == '{':
		return enclosed(text, "{", "}")
	case c == '$' && startsWord:
		return prefixed(text, "$")
	case c == '#' && startsWord:
		return enclosed(text, "#", "#")
	}
	return "", 0
}

func enclosed(text, opener, closer string) (string, int) {
	if !strings.HasPrefix(text, opener) {
		return "", 0
	}
	inside, _, closed := strings.Cut(text[len(opener):min(len(text), maxPlaceholder)], closer)
	name := strings.Trim(inside, " \t")
	if !closed || name == "" || strings.HasSuffix(name, ":") {
		return "", 0
	}
	for i := range len(name) {
		if c := name[i]; !isWordByte(c) && c != '.' && c != '$' && c != ':' && c < utf8.RuneSelf {
			return "", 0
		}
	}
	return name, len(opener) + len(inside) + len(closer)
}

// prefixed reads a name behind one sigil or two.
func prefixed(text, sigil string) (string, int) {
	rest := strings.TrimPrefix(text[1:], sigil)
	length := 0
	for length < len(rest) && isWordByte(rest[length]) {
		length++
	}
	if length == 0 {
		return "", 0
	}
	return rest[:length], len(text) - len(rest) + length
}

// markPlaceholders marks the placeholders within a literal, where most such characters are only text.
func (l *Lexer) markPlaceholders(text string) string {
	if l.Marked || !strings.ContainsAny(text, "&${#[<%") {
		return text
	}
	if name := l.wholePlaceholder(text); name != "" && !HasPlaceholder(text) {
		return Mark(name)
	}
	var marked strings.Builder
	for i := 0; i < len(text); {
		if name, length := l.placeholder(text[i:], false); length > 0 && l.meantInText(text, i, name) {
			marked.WriteString(Mark(name))
			i += length
		} else {
			marked.WriteByte(text[i])
			i++
		}
	}
	return marked.String()
}

// meantInText tells '&day' from 'R&D', and '{day}' from the repeat count in '[0-9]{4}'.
func (l *Lexer) meantInText(text string, at int, name string) bool {
	switch text[at] {
	case '&':
		_, defined := l.Defined[strings.ToLower(name)]
		glued := at > 0 && isWordByte(text[at-1]) && text[at-1] != '_'
		return defined || text[at+1] == '&' || !glued || len(name) > len("R&D") && strings.Contains(name, "_")
	case '{':
		return text[at+1] == '{' || namesTime(name)
	}
	return true
}

// wholePlaceholder reads the forms that could well be data, such as '[date]' or '#NULL#'.
// They count if the name speaks of time, or if they stand where only a date or a number could.
func (l *Lexer) wholePlaceholder(text string) string {
	if l.IsParameter != nil {
		return ""
	}
	converted := l.previous[0].IsAny("date", "timestamp") ||
		l.previous[0].Is("(") && l.previous[1].IsAny("to_date", "to_timestamp", "to_number")
	if name, length := prefixed(text, "$"); text[0] == '$' && length == len(text) && (converted || namesTime(name) || text[1] == '$') {
		return name
	}
	for _, form := range [...][2]string{{"[", "]"}, {"{", "}"}, {"<", ">"}, {"#", "#"}, {"%(", ")s"}} {
		if name, length := enclosed(text, form[0], form[1]); length == len(text) && (converted || namesTime(name)) {
			return name
		}
	}
	return ""
}

func namesTime(name string) bool {
	for part := range strings.SplitSeq(strings.ToLower(name), "_") {
		if part == "dt" || part == "ts" || part == "ds" || part == "day" || strings.HasSuffix(part, "date") && part != "update" {
			return true
		}
	}
	return false
}

// paste puts the text of defined variables into a token, as SQL*Plus does.
func (l *Lexer) paste(token Token) Token {
	var text strings.Builder
	for _, piece := range Pieces(token.Text) {
		value, defined := l.Defined[strings.ToLower(piece.Text)]
		switch {
		case !piece.Placeholder:
			text.WriteString(piece.Text)
		case defined:
			text.WriteString(value)
		default:
			text.WriteString(Mark(piece.Text))
		}
	}
	switch token.Kind {
	case Word:
		return l.pasteTokens(token, New(text.String(), Options{Marked: true}).All())
	case Quoted:
		token.Text = strings.ToLower(text.String())
	default:
		token.Text = text.String()
	}
	return token
}

func (l *Lexer) pasteTokens(at Token, tokens []Token) Token {
	if len(tokens) == 0 {
		at.Kind, at.Text = Invalid, "a variable that is defined as nothing"
		return at
	}
	for i := range tokens {
		tokens[i].Start, tokens[i].Stop, tokens[i].Line, tokens[i].StartsLine = at.Start, at.Stop, at.Line, false
	}
	l.pasted = tokens[1:]
	return tokens[0]
}
