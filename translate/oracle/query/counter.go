package query

import (
	"slices"
	"strconv"

	"scd2hive/translate/oracle/lex"
)

// maxCounted is how many rows of CONNECT BY LEVEL are spelled out.
const maxCounted = 4

// withCountersSpelled turns (SELECT LEVEL n FROM dual CONNECT BY LEVEL <= 2), which doubles rows, into a UNION ALL.
func withCountersSpelled(tokens []lex.Token) []lex.Token {
	for start := 0; start < len(tokens); start++ {
		if !tokens[start].Is("(") {
			continue
		}
		in := &lex.Reader{Tokens: tokens, At: start + 1}
		if !in.Accept("select", "level") && !in.Accept("select", "rownum") {
			continue
		}
		in.Accept("as")
		name := in.Next()
		if !name.IsName() || !in.Accept("from", "dual", "connect", "by", "level", "<=") || in.Peek().Kind != lex.Number {
			continue
		}
		count, _ := strconv.Atoi(in.Next().Text)
		if count < 1 || count > maxCounted || !in.Sees(")") {
			continue
		}
		var rows []lex.Token
		add := func(kind lex.Kind, texts ...string) {
			for _, text := range texts {
				token := name
				token.Kind, token.Text = kind, text
				rows = append(rows, token)
			}
		}
		for n := 1; n <= count; n++ {
			if n > 1 {
				add(lex.Word, "union", "all")
			}
			add(lex.Word, "select")
			add(lex.Number, strconv.Itoa(n))
			add(name.Kind, name.Text)
			add(lex.Word, "from", "dual")
		}
		tokens = slices.Concat(tokens[:start+1], rows, tokens[in.At:])
	}
	return tokens
}
