package compile

import (
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
)

var (
	output = flag.String("output", "", "folder that scd2hive translate has written")
	values = flag.String("hivevars", "", "values of hivevars, as a=1,b=2; any other gets its own name, which will do for a database")
)

var (
	commentLine    = regexp.MustCompile(`(?m)^--.*\n`)
	tableAs        = regexp.MustCompile(`^create temporary table (\S+) stored as \w+ as\s`)
	plannedColumns = regexp.MustCompile(`(?s)Create Table.*?columns: ([^\n]*)`)
	column         = regexp.MustCompile(`(\S+) (\S+)`)
	hivevar        = regexp.MustCompile(`\$\{hivevar:(\w+)\}`)
)

// Each script of the plan is a subtest. No query runs, so a guard cannot hide the statements after it.
func TestOutputCompiles(t *testing.T) {
	if *output == "" {
		t.Skip("there is no -output")
	}
	var report struct {
		Plan []struct{ Name, Script string }
	}
	if err := json.Unmarshal([]byte(read(t, "report.json")), &report); err != nil {
		t.Fatal(err)
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		definitions := []string{"sources.hql"}
		for _, step := range report.Plan {
			found, _ := filepath.Glob(filepath.Join(*output, filepath.Dir(step.Script), "ddl*.hql"))
			for _, path := range found {
				definitions = append(definitions, filepath.Join(filepath.Dir(step.Script), filepath.Base(path)))
			}
		}
		var creations []string
		for _, file := range definitions {
			creations = append(creations, statements(hive, read(t, file))...)
		}
		for _, step := range report.Plan {
			if strings.HasSuffix(step.Script, ".hql") {
				t.Run(step.Name, func(t *testing.T) {
					script := read(t, step.Script)
					creations = createFor(t, hive.For(t), script, creations)
					compile(t, hive.For(t), script)
				})
			}
		}
	})
}

func read(t *testing.T, file string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(*output, file))
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func statements(hive *hivetest.Hive, script string) []string {
	var list []string
	for _, statement := range hive.Split(withValues(script)) {
		list = append(list, strings.TrimSpace(commentLine.ReplaceAllString(statement, "")))
	}
	return list
}

func withValues(script string) string {
	for pair := range strings.SplitSeq(*values+",run_ts=2025-03-01", ",") {
		name, value, _ := strings.Cut(pair, "=")
		script = strings.ReplaceAll(script, "${hivevar:"+name+"}", value)
	}
	return hivevar.ReplaceAllString(script, "$1")
}

var created = regexp.MustCompile(`^create (?:external )?table if not exists (\S+)`)

// createFor creates the tables that a script names, and returns the statements that are left.
func createFor(t *testing.T, hive *hivetest.Hive, script string, creations []string) (left []string) {
	t.Helper()
	unquoted := strings.NewReplacer("`", "").Replace
	script = unquoted(withValues(script))
	for _, statement := range creations {
		if name := created.FindStringSubmatch(unquoted(statement)); name != nil && !strings.Contains(script, name[1]) {
			left = append(left, statement)
		} else if _, err := hive.Exec(statement); err != nil {
			t.Errorf("%.600v", err)
		}
	}
	return left
}

// compile makes each temporary table empty, with the columns that its plan shows.
func compile(t *testing.T, hive *hivetest.Hive, script string) {
	t.Helper()
	hive.NewSession(nil)
	hive.Query("set hive.explain.user=false")
	for _, statement := range statements(hive, script) {
		verb, _, _ := strings.Cut(statement, " ")
		table := tableAs.FindStringSubmatch(statement)
		if table == nil && slices.Contains([]string{"set", "reset", "create", "drop"}, verb) {
			hive.Query(statement)
			continue
		}
		plan, err := hive.Explain(statement)
		if err != nil {
			t.Fatalf("%.1200v", err)
		}
		if table != nil {
			columns := column.ReplaceAllString(plannedColumns.FindStringSubmatch(plan)[1], "`$1` $2")
			hive.Query("create temporary table " + table[1] + " (" + columns + ")")
		}
	}
}
