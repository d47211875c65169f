package lex

import (
	"slices"
	"strings"
	"testing"
)

func TestTokens(t *testing.T) {
	for source, want := range map[string][]string{
		"A#b v$Log \"Mixed Case\"": {"a#b", "v$log", "mixed case"},
		"1..n 1.e2 .5 1id 1end":    {"1", "..", "n", "1.e2", ".5", "1", "id", "1", "end"},
		"x:=:y||z=>1":              {"x", ":=", "y", "||", "z", "=>", "1"},
		"a\n/\nb\n/ 2":             {"a", "/", "b", "/", "2"},
		"q'{it's}' 'a''b'":         {"it's", "a'b"},
		"ИМЯ\u00a0名\u3000，":        {"имя", "名", ","},
		"t_&Day..c '&&x-${y}'":     {"t_#Day#", ".", "c", "#x#-#y#"},
	} {
		var got []string
		for _, token := range New(source, Options{}).All() {
			got = append(got, Spell(token.Text))
		}
		if !slices.Equal(got, want) {
			t.Errorf("%q gave %q, want %q", source, got, want)
		}
	}
}

func FuzzLexer(f *testing.F) {
	f.Add("select q'[a]', \"b\", 1e3 /* c */ -- d\nfrom &e..f where g = '${h}'\n/")
	f.Fuzz(func(t *testing.T, source string) {
		var stop int32
		for _, token := range New(source, Options{}).All() {
			if token.Start < stop || token.Stop <= token.Start || int(token.Line) != 1+strings.Count(source[:token.Start], "\n") {
				t.Fatalf("%+v is out of place after offset %d", token, stop)
			}
			stop = token.Stop
		}
	})
}
