package oracle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

func TestShellKeepsItsLines(t *testing.T) {
	var got []string
	for _, header := range headers(oracle.Read("a.sh", `#!/bin/sh
SQL="delete from a
 where x = 1;
delete from b;"
run() {
  sqlplus -s "$LOGIN" <<-EOF
	$1
	delete from \
	c;
	delete from d;
	EOF
}
run "$SQL"`)) {
		got = append(got, header.Place.String())
	}
	expect(t, got, "a.sh:2", "a.sh:4", "a.sh:8", "a.sh:10")
}

func TestShellPastALimitIsRefused(t *testing.T) {
	for name, script := range map[string]string{
		"nesting":   strings.Repeat("( ", 200_000),
		"recursion": "f() { f; }; f",
		"functions": "f0() { :; }\n" + repeatf(40, "f%[2]d() { f%[1]d; f%[1]d; }\n") + "f40",
		"variables": "a='x y'\n" + strings.Repeat("a=\"$a $a\"\n", 60),
	} {
		got := findings(oracle.Read("a.sh", script))
		if !slices.ContainsFunc(got, func(f finding.Finding) bool { return f.Code == finding.LimitExceeded }) {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestUnreadTextSaysThatItWrites(t *testing.T) {
	for path, script := range map[string]string{
		"broken.sh": "if then\nsqlplus <<EOF\nupdate h set a = 1;\nEOF",
		"remote.sh": "ssh db <<END\nsqlplus / <<EOF\nupdate h set a = 1;\nEOF\nEND",
		"prose.sql": "cursor.execute(\"update h set a = 1\")",
		"typo.sql":  "update h set a = = 1;",
		"open.sql":  "/* update h set a = 1;",
	} {
		opaque, _ := oracle.Read(path, script).Runs[0].Steps[0].(*program.Opaque)
		if opaque == nil || !opaque.Writes || !slices.Contains(opaque.Mentions, "h") {
			t.Errorf("%s: got %s", path, fmt.Sprint(opaque))
		}
	}
}

func TestDamagedShellIsReadWithoutPanic(t *testing.T) {
	var words [][]string
	for _, c := range casesIn(t, "testdata/shell.txt") {
		words = append(words, strings.SplitAfter(c.script, " "))
	}
	proptest.Check(t, func(t *rapid.T) {
		script := slices.Clone(rapid.SampledFrom(words).Draw(t, "script"))
		for range rapid.IntRange(1, 4).Draw(t, "changes") {
			donor := rapid.SampledFrom(words).Draw(t, "donor")
			script[rapid.IntRange(0, len(script)-1).Draw(t, "at")] = rapid.SampledFrom(append([]string{"", `"" `}, donor...)).Draw(t, "word")
		}
		checkResolved(t, oracle.Read("a.sh", strings.Join(script, "")))
	})
}

func FuzzShell(f *testing.F) {
	for _, c := range casesIn(f, "testdata/shell.txt") {
		_, script, _ := strings.Cut(c.script, "\n")
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) { checkResolved(t, oracle.Read("a.sh", script)) })
}
