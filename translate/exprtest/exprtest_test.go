package exprtest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/program"
)

func TestMatches(t *testing.T) {
	for _, test := range []struct {
		want    string
		rows    [][]string
		matches bool
	}{
		{"1, 'a;b'; NULL, 'it''s'", [][]string{{Null, "it's"}, {"1", "a;b"}}, true},
		{"1; 1", [][]string{{"1"}}, false},
		{"1", [][]string{{"1"}, {"1"}}, false},
		{"NULL", [][]string{{""}}, false},
		{"~0.667", [][]string{{"0.666666"}}, true},
		{"~0.667", [][]string{{"0.666"}}, false},
		{"2024-01-01", [][]string{{"2024-01-01 00:00:00"}}, true},
		{"2024-01-01", [][]string{{"2024-01-01 00:00:01"}}, false},
		{"no rows", [][]string{{"1"}}, false},
	} {
		if got := (Case{Want: test.want}).Matches(test.rows); got != test.matches {
			t.Errorf("%s matches %q: got %v", test.want, test.rows, got)
		}
	}
}

func TestMarkedCasesOnH2(t *testing.T) {
	h2 := hivetest.OpenH2(t)
	for _, table := range Tables() {
		createOnH2(h2, table)
	}
	for _, c := range slices.Concat(Expressions(t), Queries(t)) {
		if !c.OnH2 {
			continue
		}
		result, err := h2.Exec(c.SQL)
		if (err != nil) != (c.Outcome == Raises) || err == nil && !c.Matches(result.Rows) {
			t.Errorf("%s: %s\nH2 gives %q and %.200v, want %s", c.Place, c.Input, result.Rows, err, c.Want)
		}
	}
}

func createOnH2(h2 *hivetest.H2, table Table) {
	var columns []string
	for _, column := range table.Columns {
		columns = append(columns, column.Name+" "+oracleType(column.Type))
	}
	h2.Query(fmt.Sprintf("create table %s (%s)", table.Name, strings.Join(columns, ", ")))
	for _, row := range table.Rows {
		cells := "'" + strings.Join(row, "', '") + "'"
		h2.Query(fmt.Sprintf("insert into %s values (%s)", table.Name, strings.ReplaceAll(cells, "'"+Null+"'", "null")))
	}
}

func oracleType(t program.Type) string {
	switch {
	case t == anyNumber:
		return "decfloat"
	case t.Kind == program.DayType:
		return "date"
	}
	return t.String()
}
