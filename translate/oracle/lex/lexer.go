package lex

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Options say how placeholders are written in a text.
type Options struct {
	// IsParameter, if set, marks the text as DataStage's: #name# is a placeholder if it says so, and nothing else is.
	IsParameter func(name string) bool
	// Marked says that the text was built with Mark and holds no other placeholders.
	Marked bool
	// Expanded says that a shell has made the text, which may hold marks besides the usual placeholders.
	Expanded bool
	// LineAt, if set, gives the line of a byte, in a text that was put together from several places.
	LineAt func(offset int) int
}

// Lexer reads tokens on demand, so that its user can take whole lines that are not SQL.
type Lexer struct {
	Options
	// IgnoreAmpersand is SET DEFINE OFF.
	IgnoreAmpersand bool
	// Defined holds the SQL*Plus variables whose text is pasted in, by lower-case name.
	Defined map[string]string

	source, lower string
	offset        int
	line          int32
	lastLine      int32
	binds         uint16
	// previous holds the last two tokens, newest first.
	previous [2]Token
	pasted   []Token
	// words holds those that the source does not spell in lower case.
	words map[string]string
}

// New returns a lexer at the start of the source.
func New(source string, options Options) *Lexer {
	return &Lexer{Options: options, source: source, lower: lowerASCII(source), line: 1, words: map[string]string{}}
}

// lowerASCII keeps byte offsets, so that both texts can be read side by side.
func lowerASCII(text string) string {
	var lower strings.Builder
	lower.Grow(len(text))
	for i := range len(text) {
		c := text[i]
		if 'A' <= c && c <= 'Z' {
			c += 'a' - 'A'
		}
		lower.WriteByte(c)
	}
	return lower.String()
}

// kept returns a token's text in lower case. It is no slice of l.lower, which any name would keep in memory to the end.
func (l *Lexer) kept(start, stop int) string {
	lower := l.lower[start:stop]
	if written := l.source[start:stop]; written == lower {
		return written
	}
	word, known := l.words[lower]
	if !known {
		word = strings.Clone(lower)
		l.words[word] = word
	}
	return word
}

// Source returns the text between two offsets, as written and with ASCII letters in lower case.
func (l *Lexer) Source(start, stop int32) (written, lower string) {
	return l.source[start:stop], l.lower[start:stop]
}

// Rewind makes the token the next one to be read.
func (l *Lexer) Rewind(to Token) {
	l.offset, l.line, l.lastLine, l.pasted = int(to.Start), to.Line, to.Line, nil
	if to.StartsLine {
		l.lastLine = 0
	}
}

// TakeLine returns the raw text from a token to the end of its line, and goes on from there.
func (l *Lexer) TakeLine(from Token) string {
	l.Rewind(from)
	l.offset = l.lineEnd(l.offset)
	l.lastLine = l.line
	return strings.TrimRight(l.source[from.Start:l.offset], " \t\r")
}

// All returns the remaining tokens.
func (l *Lexer) All() []Token {
	var tokens []Token
	for token := l.Next(); token.Kind != End; token = l.Next() {
		tokens = append(tokens, token)
	}
	return tokens
}

// Next returns the next token.
func (l *Lexer) Next() Token {
	if len(l.pasted) > 0 {
		token := l.pasted[0]
		l.pasted = l.pasted[1:]
		return token
	}
	closed := l.skipBlanks()
	token := Token{Start: int32(l.offset), Line: l.line, StartsLine: l.line != l.lastLine}
	if l.LineAt != nil {
		token.Line = int32(l.LineAt(l.offset))
	}
	if closed {
		token.Kind, token.Text = l.scan(token.StartsLine)
	} else {
		token.Kind, token.Text = Invalid, endless+"a comment"
		l.advance(len(l.source))
	}
	token.Stop, l.lastLine = int32(l.offset), l.line
	if token.Kind == Bind {
		token.Position = l.binds
		l.binds++
	}
	l.previous[0], l.previous[1] = token, l.previous[0]
	if len(l.Defined) > 0 && HasPlaceholder(token.Text) {
		return l.paste(token)
	}
	return token
}

func (l *Lexer) at(offset int) byte {
	if offset < len(l.source) {
		return l.source[offset]
	}
	return 0
}

func (l *Lexer) lineEnd(from int) int {
	if i := strings.IndexByte(l.source[from:], '\n'); i >= 0 {
		return from + i
	}
	return len(l.source)
}

func (l *Lexer) advance(to int) {
	l.line += int32(strings.Count(l.source[l.offset:to], "\n"))
	l.offset = to
}

// skipBlanks passes white space, comments and hints. It returns false at a comment with no end.
func (l *Lexer) skipBlanks() bool {
	for l.offset < len(l.source) {
		switch c := l.source[l.offset]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v' || c == '\x1a':
			l.offset++
		case c == '\n':
			l.offset++
			l.line++
		case c == '-' && l.at(l.offset+1) == '-':
			l.offset = l.lineEnd(l.offset)
		case c == '/' && l.at(l.offset+1) == '*':
			length := strings.Index(l.source[l.offset+2:], "*/")
			if length < 0 {
				return false
			}
			l.advance(l.offset + length + len("/**/"))
		case c >= utf8.RuneSelf:
			r, size := utf8.DecodeRuneInString(l.source[l.offset:])
			if !unicode.IsSpace(r) && !unicode.Is(unicode.Cf, r) {
				return true
			}
			l.offset += size
		default:
			return true
		}
	}
	return true
}

func (l *Lexer) scan(startsLine bool) (Kind, string) {
	if l.offset == len(l.source) {
		return End, ""
	}
	if start := l.offset; startsLine && l.separator() {
		return Separator, l.kept(start, start+1)
	}
	switch c := l.lower[l.offset]; {
	case c == '\'':
		return l.text()
	case c == 'n' && l.at(l.offset+1) == '\'':
		l.offset++
		return l.text()
	case c == 'q' && l.at(l.offset+1) == '\'', c == 'n' && strings.HasPrefix(l.lower[l.offset:], "nq'"):
		return l.delimitedText()
	case c == '"', c == '`':
		return l.quotedName(c)
	case isDigit(c), c == '.' && isDigit(l.at(l.offset+1)):
		return l.number()
	case c == ':' && (isWordByte(l.at(l.offset+1)) || l.at(l.offset+1) >= utf8.RuneSelf):
		l.offset++
		return Bind, l.word()
	case c == '?':
		l.offset++
		return Bind, strconv.Itoa(int(l.binds) + 1)
	}
	if word := l.word(); word != "" {
		return Word, word
	}
	return l.symbol()
}

func (l *Lexer) separator() bool {
	if c := l.lower[l.offset]; c != '/' && c != '&' && c != 'g' {
		return false
	}
	end := l.lineEnd(l.offset)
	line, _, _ := strings.Cut(l.lower[l.offset:end], "--")
	switch strings.TrimRight(line, "; \t\r") {
	case "/", "//", "&", "go":
		l.offset = end
		return true
	}
	return false
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isWordByte(c byte) bool { return 'a' <= c|0x20 && c|0x20 <= 'z' || isDigit(c) || c == '_' }

// word reads a name, with any placeholders that are glued into it.
func (l *Lexer) word() string {
	var glued strings.Builder
	first, start, ascii := l.offset, l.offset, true
	for l.offset < len(l.source) {
		c := l.source[l.offset]
		if isWordByte(c) {
			l.offset++
			continue
		}
		if name, length := l.placeholder(l.source[l.offset:], l.offset == first); length > 0 {
			glued.WriteString(strings.ToLower(l.source[start:l.offset]) + Mark(name))
			l.offset += length
			start = l.offset
			continue
		}
		r, size := utf8.DecodeRuneInString(l.source[l.offset:])
		if (c != '$' && c != '#' || l.offset == first) && (c < utf8.RuneSelf || !unicode.In(r, unicode.L, unicode.N, unicode.M)) {
			break
		}
		ascii = ascii && size == 1
		l.offset += size
	}
	if ascii && glued.Len() == 0 {
		return l.kept(start, l.offset)
	}
	return glued.String() + strings.ToLower(l.source[start:l.offset])
}

func (l *Lexer) digits() {
	for isDigit(l.at(l.offset)) {
		l.offset++
	}
}

// number stops where the digits do, so 1id is a number and an alias, as in Oracle.
func (l *Lexer) number() (Kind, string) {
	start := l.offset
	l.digits()
	if l.at(l.offset) == '.' && l.at(l.offset+1) != '.' {
		l.offset++
		l.digits()
	}
	if l.at(l.offset)|0x20 == 'e' {
		exponent := l.offset + 1
		if c := l.at(exponent); c == '+' || c == '-' {
			exponent++
		}
		if isDigit(l.at(exponent)) {
			l.offset = exponent
			l.digits()
		}
	}
	if c := l.at(l.offset) | 0x20; (c == 'f' || c == 'd') && !isWordByte(l.at(l.offset+1)) {
		l.offset++
		return Invalid, "a binary floating-point literal"
	}
	return Number, l.kept(start, l.offset)
}

// unclosed gives up the rest of the line only, since a stray apostrophe in prose is the usual cause.
func (l *Lexer) unclosed(what string) (Kind, string) {
	l.offset = l.lineEnd(l.offset)
	return Invalid, what + " that is never closed"
}

func (l *Lexer) text() (Kind, string) {
	start := l.offset + 1
	for end := start; ; end += 2 {
		length := strings.IndexByte(l.source[end:], '\'')
		if length < 0 {
			return l.unclosed("a text literal")
		}
		if end += length; l.at(end+1) != '\'' {
			l.advance(end + 1)
			return l.literal(strings.ReplaceAll(l.source[start:end], "''", "'"))
		}
	}
}

// delimitedText reads q'[...]'.
func (l *Lexer) delimitedText() (Kind, string) {
	start := l.offset + strings.IndexByte(l.source[l.offset:], '\'') + 1
	delimiter, size := utf8.DecodeRuneInString(l.source[start:])
	if i := strings.IndexRune("[{(<", delimiter); i >= 0 {
		delimiter = rune("]})>"[i])
	}
	closer := string(delimiter) + "'"
	text, _, closed := strings.Cut(l.source[start+size:], closer)
	if !closed {
		l.advance(len(l.source))
		return Invalid, endless + "a text literal"
	}
	l.advance(start + size + len(text) + len(closer))
	return l.literal(text)
}

func (l *Lexer) literal(text string) (Kind, string) {
	if !l.Marked && !l.Expanded && HasPlaceholder(text) {
		return Invalid, "a NUL character"
	}
	return String, l.markPlaceholders(strings.ReplaceAll(text, "\r\n", "\n"))
}

// quotedName reads a name in double quotes, or in the backticks of Hive's DDL.
func (l *Lexer) quotedName(quote byte) (Kind, string) {
	length := strings.IndexAny(l.source[l.offset+1:], string(quote)+"\n")
	if length <= 0 || l.source[l.offset+1+length] != quote {
		return l.unclosed("a quoted name")
	}
	kind, name := l.literal(l.source[l.offset+1 : l.offset+1+length])
	l.offset += length + len(`""`)
	if kind == Invalid {
		return kind, name
	}
	parts := strings.Split(name, mark)
	for i := 0; i < len(parts); i += 2 {
		parts[i] = strings.ToLower(parts[i])
	}
	return Quoted, strings.Join(parts, mark)
}

func (l *Lexer) symbol() (Kind, string) {
	rest := l.source[l.offset:]
	if strings.HasPrefix(rest, "<<<<<<< ") {
		l.offset = l.lineEnd(l.offset)
		return Invalid, Conflict
	}
	// Oracle allows blanks within != and its kin.
	if after := strings.TrimLeft(rest[1:], " \t"); strings.IndexByte("!^~", rest[0]) >= 0 && strings.HasPrefix(after, "=") {
		l.offset += len(rest) - len(after) + 1
		return Symbol, "<>"
	}
	if len(rest) >= 2 {
		switch pair := rest[:2]; pair {
		case "||", ":=", "=>", "<=", ">=", "<>", "..", "<<", ">>", "**":
			l.offset += 2
			return Symbol, pair
		}
	}
	r, size := utf8.DecodeRuneInString(rest)
	l.offset += size
	// Oracle reads full-width punctuation as the ASCII kind, and Chinese scripts rely on it.
	const fullWidth = '！' - '!'
	if '！' <= r && r <= '～' {
		r -= fullWidth
	}
	if r == '!' && l.at(l.offset) == '=' {
		l.offset++
		return Symbol, "<>"
	}
	const symbols = "(),;.+-*/=<>%@"
	if i := strings.IndexRune(symbols, r); i >= 0 {
		return Symbol, symbols[i : i+1]
	}
	if strings.ContainsRune("‘’“”", r) {
		return Invalid, "the curly quote " + string(r) + ", which a word processor or a web page has put for a straight one"
	}
	return Invalid, "the character " + strconv.QuoteRune(r)
}
