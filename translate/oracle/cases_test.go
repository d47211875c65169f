package oracle_test

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scd2hive/translate/oracle"
)

var update = flag.Bool("update", false, "rewrite what the files in testdata expect")

// A file in testdata is a list of cases: a title, a script, and the program that it must be read as.
// A line "-- file: NAME" within the script starts a further file.
const (
	titleMark = "=== "
	wantMark  = "--- reads as\n"
	fileMark  = "-- file: "
	banner    = "\ufeff/* banner's */\r\n\r\n"
)

type readingCase struct{ title, script, want string }

func casesIn(t testing.TB, path string) []readingCase {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var cases []readingCase
	for _, section := range strings.Split("\n"+string(text), "\n"+titleMark)[1:] {
		title, rest, _ := strings.Cut(section, "\n")
		script, want, _ := strings.Cut(rest, wantMark)
		cases = append(cases, readingCase{title: title, script: strings.TrimSpace(script) + "\n", want: strings.TrimRight(want, "\n")})
	}
	return cases
}

func caseFiles(t testing.TB) []string {
	t.Helper()
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return paths
}

func parseFiles(script string) []*oracle.Script {
	parts := strings.Split(script, fileMark)
	var scripts []*oracle.Script
	if strings.Trim(strings.TrimPrefix(parts[0], banner), " \r\n") != "" {
		scripts = append(scripts, oracle.Parse("job.sql", parts[0]))
	}
	for _, part := range parts[1:] {
		name, text, _ := strings.Cut(part, "\n")
		scripts = append(scripts, oracle.Parse(strings.TrimSpace(name), text))
	}
	return scripts
}

func reading(scripts ...*oracle.Script) string {
	return strings.TrimRight(printProject(oracle.Link(scripts...)), "\n")
}

func TestCases(t *testing.T) {
	for _, path := range caseFiles(t) {
		var updated []string
		for _, c := range casesIn(t, path) {
			got := reading(parseFiles(c.script)...)
			updated = append(updated, titleMark+c.title+"\n"+c.script+wantMark+got+"\n")
			if got != c.want && !*update {
				t.Errorf("%s: %s\n%sgot:\n%s\nwant:\n%s", path, c.title, c.script, got, c.want)
			}
		}
		if *update {
			if err := os.WriteFile(path, []byte(strings.Join(updated, "\n")), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestSavingAndFileOrderChangeNothing(t *testing.T) {
	for _, path := range caseFiles(t) {
		lineEnd := " \r\n"
		if filepath.Base(path) == "shell.txt" {
			lineEnd = "\r\n" // With a blank, the end of a here-document is none.
		}
		for _, c := range casesIn(t, path) {
			scripts := parseFiles(banner + strings.ReplaceAll(c.script, "\n", lineEnd))
			if len(scripts) > 1 {
				scripts = append(scripts[1:], scripts[0])
			}
			if got := reading(scripts...); got != c.want {
				t.Errorf("%s: %s\ngot:\n%s\nwant:\n%s", path, c.title, got, c.want)
			}
		}
	}
}
