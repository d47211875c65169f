package hql_test

import (
	"encoding/hex"
	"strings"
	"testing"
	"unicode"

	"pgregory.net/rapid"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/hql/proptest"
)

var awkwardTexts = []string{
	"", "it's", `"`, "a;b", "`", `\`, `\d\%\u0041`, "${hivevar:run_ts}", "$1", "a\n-- b\r\n", "\t\x00\x017\x7f", "拉链表", "😀", "\u2028\u00a0\ufeff", "/* a",
}

func TestLiteralsAndCommentsSurviveBothClients(t *testing.T) {
	var script strings.Builder
	for _, value := range awkwardTexts {
		script.WriteString(hql.Comment(value) + "\nselect 1,\n" + hql.Comment(value) + "\nlower(hex(" + hql.String(value) + "));\n")
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		for _, hive.Client = range []hivetest.Client{hivetest.Beeline, hivetest.CLI} {
			results := hive.MustRun(script.String(), hivetest.Vars{"run_ts": "x\ny"})
			for i, value := range awkwardTexts {
				if got := results[i].Rows[0][1]; got != hex.EncodeToString([]byte(value)) {
					t.Errorf("through %s, %q became %s", hive.Client, value, got)
				}
			}
		}
	})
}

func TestQuotedTextHoldsNothingThatClientsActOn(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		value := strings.Join(rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom(awkwardTexts), rapid.Just("$"), rapid.Just("{"))).Draw(t, "parts"), "")
		literal := hql.String(value)
		if inside := literal[1 : len(literal)-1]; strings.ContainsAny(inside, "'\";`\r\n") || strings.Contains(inside, "${") ||
			strings.ContainsFunc(inside, func(r rune) bool { return r > unicode.MaxASCII }) {
			t.Fatalf("the literal is %s", literal)
		}
		for line := range strings.SplitSeq(hql.Comment(value), "\n") {
			if !strings.HasPrefix(line, "--") || strings.ContainsAny(line, "'\";`\r") || strings.Contains(line, "${") {
				t.Fatalf("a line of the comment is %q", line)
			}
		}
	})
}
