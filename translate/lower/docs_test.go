package lower

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/exprtest"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/builtin"
)

var update = flag.Bool("update", false, "rewrite the generated part of docs/reference/functions.md")

const (
	functionsPage = "../../docs/reference/functions.md"
	generatedMark = "-update -->\n"
)

func TestFunctionsPageIsCurrent(t *testing.T) {
	page, err := os.ReadFile(functionsPage)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), generatedMark)
	want := prose + generatedMark + caseCounts(t) + functionTables()
	if *update {
		if err := os.WriteFile(functionsPage, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	} else if string(page) != want {
		t.Error("docs/reference/functions.md is out of date: run go test ./translate/lower -run FunctionsPage -update")
	}
}

func caseCounts(t *testing.T) string {
	t.Helper()
	row := func(name string, cases []exprtest.Case) string {
		onH2 := 0
		for _, c := range cases {
			if c.OnH2 {
				onH2++
			}
		}
		return fmt.Sprintf("| %s | %d | %d | %d |\n", name, len(cases), len(withOutcome(cases, exprtest.Refused)), onH2)
	}
	return "\n| Table | Cases | Refusals among them | Confirmed by H2 |\n|---|---|---|---|\n" +
		row("Oracle expressions", exprtest.Expressions(t)) + row("Oracle queries", exprtest.Queries(t)) +
		row("Transformer expressions", exprtest.Derivations(t))
}

func functionTables() string {
	headings := map[program.Dialect]string{
		program.Oracle: "## Oracle functions\n\nEach name heads a section of the SQL Language Reference, or of the PL/SQL Packages and Types Reference.\n",
		program.DataStage: "## Transformer functions\n\nThey are in the Parallel Job Developer's Guide, under Parallel transform functions. " +
			"`IsNull`, `IsNotNull`, `SetNull`, `Not`, `TimestampToDate`, the clock functions and `NextSurrogateKey` are read too.\n",
	}
	var page strings.Builder
	for _, group := range functionGroups() {
		if heading, first := headings[group.dialect]; first {
			page.WriteString("\n" + heading)
			delete(headings, group.dialect)
		}
		page.WriteString("\n### " + group.title + "\n\n| Function | Notes |\n|---|---|\n")
		for _, f := range group.functions {
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.ReplaceAll(f.names, " ", "`, `"), f.note)
		}
	}
	return page.String()
}

func TestEveryFunctionHasARowAReferenceAndACase(t *testing.T) {
	used := map[*function]bool{}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if c, ok := e.(*program.Call); ok {
			used[functions[functionKey{c.Dialect, c.Name}]] = true
		}
	}}
	for _, c := range withOutcome(allCases(t), exprtest.Gives) {
		visitor.Query(c.Query)
	}
	for key, f := range functions {
		row := program.LookUp(key.dialect, key.name)
		switch {
		case f == &onlyRow:
		case row == nil || !slices.Contains(strings.Fields(f.names), row.Name):
			t.Errorf("%s has no row in the catalogue, or is spelled otherwise there", key.name)
		case len(f.params) > row.MaxArgs || len(f.params) == 0 && row.MaxArgs > 0:
			t.Errorf("%s converts %d arguments, and takes at most %d", key.name, len(f.params), row.MaxArgs)
		case !used[f]:
			t.Errorf("no case in exprtest calls %s", key.name)
		// The interpreter itself evaluates what takes many rows, or not all of its arguments.
		case !builtin.Defines(key.dialect, key.name) && !row.Is(program.Aggregate|program.Analytic|program.Chooses|program.StandIn):
			t.Errorf("replay cannot evaluate %s", key.name)
		}
	}
}
