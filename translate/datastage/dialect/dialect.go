// Package dialect respells the SQL of DB2, SQL Server, Netezza, Teradata, Snowflake and PostgreSQL as Oracle's.
//
// It covers what jobs commonly use, token by token. Whatever it leaves alone, the Oracle reader refuses or reads alike.
package dialect

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/oracle/lex"
)

// EmptyText is the bind variable that stands for the empty string, which Oracle's SQL cannot spell.
const EmptyText = "empty_text_"

// term is a token, or a list in parentheses. Its text is Oracle's already.
type term struct {
	lex.Token
	// text starts with the blanks and comments before the term.
	text string
	// list holds the items between the parentheses.
	list [][]term
}

func (t term) isList() bool { return t.Is("(") }

// AsOracle returns the text in Oracle's spelling, with its #parameters# as they were.
func AsOracle(sql string) string {
	r := &reader{sql: sql, tokens: lex.New(sql, lex.Options{IsParameter: func(string) bool { return true }}).All()}
	var terms []term
	for r.at < len(r.tokens) {
		if terms = append(terms, respell(r.terms(0))...); r.at < len(r.tokens) {
			terms = append(terms, r.next())
		}
	}
	var out strings.Builder
	for len(terms) > 0 {
		length := indexOf(terms, ";")
		out.WriteString(statement(terms[:length]))
		if terms = terms[length:]; len(terms) > 0 {
			out.WriteString(terms[0].text)
			terms = terms[1:]
		}
	}
	return out.String()
}

type reader struct {
	sql    string
	tokens []lex.Token
	at     int
	end    int32
	marks  int
}

func (r *reader) source(token lex.Token) string { return r.sql[token.Start:token.Stop] }

func (r *reader) next() term {
	token := r.tokens[r.at]
	t := term{Token: token, text: r.sql[r.end:token.Stop]}
	r.at, r.end = r.at+1, token.Stop
	return t
}

// terms reads up to a comma or a closing parenthesis.
func (r *reader) terms(depth int) []term {
	var terms []term
	for r.at < len(r.tokens) && !r.tokens[r.at].IsAny(",", ")") {
		t := r.next()
		switch written := r.source(t.Token); {
		case t.isList() && depth < lex.MaxNesting:
			r.list(&t, depth+1)
		case written == "?":
			// Numbered here, since the Oracle reader would count EmptyText among them.
			r.marks++
			t = value(":" + strconv.Itoa(r.marks))
		case written == "[":
			r.bracketedName(&t)
		case t.Kind == lex.Quoted && written[0] == '`':
			t.text = strings.ReplaceAll(t.text, "`", `"`)
		case written == ":" && r.at < len(r.tokens) && r.tokens[r.at].Kind == lex.Bind:
			// The lexer takes the second colon of a cast for a bind variable.
			name := r.next()
			terms = append(terms, symbol("::"))
			t = term{Token: lex.Token{Kind: lex.Word, Text: name.Text}, text: " " + name.Text}
		}
		terms = append(terms, t)
	}
	return terms
}

func (r *reader) list(t *term, depth int) {
	for {
		item := respell(r.terms(depth))
		t.list = append(t.list, item)
		t.text += spell(item)
		if r.at == len(r.tokens) {
			return
		}
		mark := r.next()
		if t.text += mark.text; mark.Is(")") {
			return
		}
	}
}

func (r *reader) bracketedName(t *term) {
	length := slices.IndexFunc(r.tokens[r.at:], func(token lex.Token) bool { return r.source(token) == "]" })
	if length < 1 {
		return
	}
	last := r.tokens[r.at+length]
	name := r.sql[t.Stop:last.Start]
	t.Kind, t.Text, t.text = lex.Quoted, name, t.text[:len(t.text)-1]+`"`+name+`"`
	r.at, r.end = r.at+length+1, last.Stop
}

func symbol(text string) term {
	return term{Token: lex.Token{Kind: lex.Symbol, Text: text}, text: text}
}

// value is Oracle text that stands as one operand.
func value(text string) term { return term{Token: lex.Token{Kind: lex.Quoted}, text: " " + text + " "} }

func spell(terms []term) string {
	var out strings.Builder
	for _, t := range terms {
		out.WriteString(t.text)
	}
	return out.String()
}
