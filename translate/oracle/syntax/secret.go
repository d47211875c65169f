package syntax

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"scd2hive/translate/oracle/lex"
)

// secretAt returns where the first word ends that a credential may follow, or -1.
func secretAt(lower string) int {
	first := loginAt(lower)
	for _, word := range [...]string{"identified", "password", "passwd", "pwd", "sqlplus", "sqlldr", "impdp", "expdp", "userid=", "jdbc:", "密码"} {
		if at := strings.Index(lower, word); at >= 0 && (first < 0 || at+len(word) < first) {
			first = at + len(word)
		}
	}
	return first
}

// loginAt returns where the password starts in user/password@database or in CONNECT user/password, or -1.
func loginAt(lower string) int {
	for from := 0; ; {
		slash := strings.IndexByte(lower[from:], '/')
		if slash < 0 {
			return -1
		}
		before := lower[from : from+slash]
		from += slash + 1
		user := strings.TrimRightFunc(before, func(r rune) bool { return !unicode.IsSpace(r) })
		end := strings.IndexAny(lower[from:], "@/ \t\n")
		if end > 0 && lower[from+end] == '@' || strings.HasSuffix(user, "connect ") || strings.HasSuffix(user, "conn ") {
			return from
		}
	}
}

// excerpt makes text fit to show: it stops where a credential may begin.
func excerpt(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] += 'a' - 'A'
		}
	}
	if at := secretAt(string(lower)); at >= 0 {
		text = strings.TrimSpace(text[:at]) + " …"
	}
	return lex.Spell(text)
}

// hidden stands for a literal that may be a secret.
const hidden = "'…'"

// Masking says which literals of a statement's text may be shown.
type Masking struct {
	// Shows reports whether the arguments of a call may be shown. If it is nil, no literal may, wherever it stands.
	Shows func(call string) bool
	// Keeps, if set, reports whether a literal's text is shown regardless.
	Keeps func(literal string) bool
}

// beforeParentheses are the words that Oracle does not reserve, and after which a parenthesis opens no call.
var beforeParentheses = strings.Fields(`join using over keep if elsif while return immediate partition subpartition pivot unpivot
	nulls apply lateral cast extract trim than sets rollup cube except some`)

// Mask hides literals, and numbers as long as a PIN.
func (m Masking) Mask(text string) string {
	const pin = 4
	if !strings.Contains(text, "(") && m.Shows != nil || !strings.ContainsAny(text, "'0123456789") {
		return text
	}
	var masked strings.Builder
	var recent []lex.Token
	// hiding counts the open parentheses from that of the outermost call whose arguments are hidden.
	copied, hiding := 0, 0
	lexer := lex.New(text, lex.Options{Marked: true})
	for token := lexer.Next(); token.Kind != lex.End; token = lexer.Next() {
		isLiteral := token.Kind == lex.String && token.Text != "" || token.Kind == lex.Invalid && token.Stop-token.Start > 3
		switch {
		case token.Is("(") && (hiding > 0 || m.Shows != nil && m.hidesAfter(recent)):
			hiding++
		case token.Is(")") && hiding > 0:
			hiding--
		case isLiteral && (hiding > 0 || m.Shows == nil) && (m.Keeps == nil || !m.Keeps(token.Text)),
			token.Kind == lex.Number && len(token.Text) >= pin && (hiding > 0 || m.Shows == nil):
			masked.WriteString(text[copied:token.Start] + hidden)
			copied = int(token.Stop)
		}
		if last := len(recent) - 1; last >= 0 && !token.Is(".") && !recent[last].Is(".") {
			recent = append(recent[:0], recent[last])
		}
		recent = append(recent, token)
	}
	if copied == 0 {
		return text
	}
	return masked.String() + text[copied:]
}

// hidesAfter looks at the dotted name before a parenthesis, and at the token before that.
func (m Masking) hidesAfter(recent []lex.Token) bool {
	if len(recent) == 0 || !recent[len(recent)-1].IsName() {
		return false
	}
	if len(recent) > 1 && !recent[1].Is(".") {
		if recent[0].IsAny("into", "table", "view", "exists") {
			return false
		}
		recent = recent[1:]
	}
	var name strings.Builder
	for _, token := range recent {
		name.WriteString(token.Text)
	}
	return !slices.Contains(beforeParentheses, name.String()) && !m.Shows(name.String())
}

// maskQuoted hides the literals within the literals that make up a dynamic statement.
func maskQuoted(text string) string {
	parts := strings.Split(text, "''")
	for i := 1; i < len(parts)-1; i += 2 {
		if !strings.Contains(parts[i], "||") && parts[i] != "" {
			parts[i] = "…"
		}
	}
	return strings.Join(parts, "''")
}

// unreadSource shows tokens that were not understood as far as the one at fault, since what follows may not be SQL.
func (p *parser) unreadSource(tokens []lex.Token, err *lex.Error) Source {
	end := slices.IndexFunc(tokens, func(token lex.Token) bool { return token.Stop == err.Stop }) + 1
	if end == 0 || err.Cause != lex.Malformed {
		end = len(tokens)
	}
	source := p.source(tokens[:end])
	if source.Text = (Masking{}).Mask(source.Text); end < len(tokens) {
		// An acceptance goes by this text, so it must still tell one statement from another.
		rest := crc32.NewIEEE()
		for _, token := range tokens[end:] {
			_, _ = rest.Write([]byte(strings.ToLower(token.Text)))
		}
		source.Text += fmt.Sprintf(" …%04x", uint16(rest.Sum32()))
	}
	return source
}
