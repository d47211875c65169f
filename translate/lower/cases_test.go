package lower

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/translate/exprtest"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func holdingOfCases(name program.TableName) Holding {
	for _, table := range exprtest.Tables() {
		if table.Name == name.Name && !table.Undefined {
			return Holding{Definition: table.Definition()}
		}
	}
	return Holding{}
}

func allCases(t *testing.T) []exprtest.Case {
	t.Helper()
	return slices.Concat(exprtest.Expressions(t), exprtest.Derivations(t), exprtest.Queries(t))
}

// lowerQuery lowers all the columns of a query as the source of a load is.
func lowerQuery(query *program.Select, database Database) (string, []finding.Finding) {
	l := &lowerer{options: Options{Holding: holdingOfCases, Oracle: database}}
	var names []string
	for _, item := range query.Items {
		names = append(names, item.Name)
	}
	b := l.query(query, names, nil)
	b.columns = mapped(b.columns, func(v value) value {
		if v.kind == program.BooleanType {
			return l.asNumber(v)
		}
		return l.typed(v)
	})
	return hql.Print(l.finished(b)), l.allFindings()
}

func TestCasesRaiseTheirFindings(t *testing.T) {
	for _, c := range allCases(t) {
		_, findings := lowerQuery(c.Query, Database(c.Database))
		var codes []finding.Code
		for _, f := range findings {
			codes = append(codes, f.Code)
		}
		slices.Sort(codes)
		if !slices.Equal(slices.Compact(codes), slices.Sorted(slices.Values(c.Findings))) {
			t.Errorf("%s: %s\nhas the findings %v, want %v", c.Place, c.Input, findings, c.Findings)
		}
	}
}

// landTables creates the tables in two formats, with the faults that landed tables have.
func landTables(t *testing.T, hive *hivetest.Hive) {
	t.Helper()
	hive.NewSession(hivetest.Vars{"run_ts": exprtest.Now})
	hive.Query("set hive.strict.checks.cartesian.product=false")
	hive.Query("set hive.vectorized.execution.enabled=false")
	for _, table := range exprtest.Tables() {
		var rows []string
		for _, row := range table.Rows {
			var cells []string
			for i, column := range table.Columns {
				cells = append(cells, landed(column, row[i])+" as "+hql.Identifier(column.Name))
			}
			rows = append(rows, "select "+strings.Join(cells, ", "))
		}
		format := map[bool]string{false: "parquet", true: "textfile"}[table.IsFile || table.Undefined || table.Name == "ship"]
		hive.Query("create table " + table.Name + " stored as " + format + " as select * from (" + strings.Join(rows, " union all ") + ") landed")
	}
}

func landed(column exprtest.Column, cell string) string {
	text, hive := hql.String(cell), column.Landed
	switch {
	case cell == exprtest.Null && column.Name == "blank":
		text = "''"
	case cell == exprtest.Null:
		text = "null"
	case column.Type.Kind == program.CharType:
		text = hql.String(strings.TrimRight(cell, " "))
	}
	if hive == "" {
		hive = Options{}.HiveType(column.Type)
	}
	return "cast(" + text + " as " + hive + ")"
}

func withOutcome(cases []exprtest.Case, outcome exprtest.Outcome) []exprtest.Case {
	return slices.DeleteFunc(slices.Clone(cases), func(c exprtest.Case) bool { return c.Outcome != outcome })
}

// batchSize is the expressions in one statement.
const batchSize = 60

func TestCasesOnHive(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		landTables(t, hive)
		for _, cases := range [][]exprtest.Case{exprtest.Expressions(t), exprtest.Derivations(t)} {
			byDatabase := map[exprtest.Database][]exprtest.Case{}
			for _, c := range withOutcome(cases, exprtest.Gives) {
				byDatabase[c.Database] = append(byDatabase[c.Database], c)
			}
			for _, cases := range byDatabase {
				for batch := range slices.Chunk(cases, batchSize) {
					checkBatch(t, hive, batch)
				}
			}
		}
		for _, c := range withOutcome(allCases(t), exprtest.Raises) {
			text, _ := lowerQuery(c.Query, Database(c.Database))
			if result, err := hive.Exec(text); !failsCheck(err) {
				t.Errorf("%s: %s\ngives %q and %.300v, want a failed check\n%s", c.Place, c.Input, result.Rows, err, text)
			}
		}
		checkFormulas(t, hive)
		checkLookups(t, hive)
		// Hive plans without its optimizer whenever that gives up, and is then strictest in version 2.3.
		settings := []string{"true"}
		if hive.Version == hivetest.Hive23 {
			settings = append(settings, "false")
		}
		for _, optimizer := range settings {
			hive.Query("set hive.cbo.enable=" + optimizer)
			for _, c := range withOutcome(exprtest.Queries(t), exprtest.Gives) {
				text, _ := lowerQuery(c.Query, Database(c.Database))
				if result, err := staged(hive, text); err != nil || !c.Matches(result.Rows) {
					t.Errorf("%s, optimizer %s: %s\ngives %q and %.300v, want %s\n%s", c.Place, optimizer, c.Input, result.Rows, err, c.Want, text)
				}
			}
		}
	})
}

// staged runs a query as a load does. In a plain SELECT, Hive would get over a failure of its optimizer.
func staged(hive *hivetest.Hive, query string) (hivetest.Result, error) {
	hive.Query("drop table if exists staged")
	if result, err := hive.Exec("create temporary table staged stored as parquet as\n" + query); err != nil {
		return result, err
	}
	return hive.Exec("select * from staged")
}

func failsCheck(err error) bool {
	failure, ok := errors.AsType[*hivetest.Error](err)
	return ok && (strings.Contains(failure.Trace, "assertion failed") || strings.Contains(failure.Trace, "\n* STOP: "))
}

// checkBatch runs expressions in one statement, and in halves if that fails.
func checkBatch(t *testing.T, hive *hivetest.Hive, batch []exprtest.Case) {
	t.Helper()
	query := &program.Select{From: batch[0].Query.From}
	for i, c := range batch {
		query.Items = append(query.Items, program.Item{Name: fmt.Sprint("case_", i), Value: c.Query.Items[0].Value})
	}
	text, _ := lowerQuery(query, Database(batch[0].Database))
	result, err := staged(hive, text)
	switch {
	case err != nil && len(batch) > 1:
		checkBatch(t, hive, batch[:len(batch)/2])
		checkBatch(t, hive, batch[len(batch)/2:])
	case err != nil:
		t.Errorf("%s: %s\n%.300v\n%s", batch[0].Place, batch[0].Input, err, text)
	default:
		for i, c := range batch {
			if got := result.Rows[0][i]; !c.Matches([][]string{{got}}) {
				text, _ := lowerQuery(c.Query, Database(c.Database))
				t.Errorf("%s: %s\ngives %q, want %s\n%s", c.Place, c.Input, got, c.Want, text)
			}
		}
	}
}
