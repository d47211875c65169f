package interp_test

import (
	"slices"
	"strings"
	"testing"
	"time"

	"scd2hive/translate/exprtest"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

func loaded(t *testing.T) *interp.Machine {
	t.Helper()
	definitions := map[program.TableName]*program.Table{}
	for _, table := range exprtest.Tables() {
		definitions[table.Definition().Name] = table.Definition()
	}
	machine := interp.New(func(name program.TableName) *program.Table { return definitions[name] })
	machine.Now, _ = time.Parse(time.DateTime, exprtest.Now)
	for _, table := range exprtest.Tables() {
		for _, cells := range table.Rows {
			row := make(interp.Row, len(cells))
			for i, text := range cells {
				if text != exprtest.Null {
					row[i] = value.Text(text)
				}
			}
			if err := machine.Insert(machine.Table(table.Definition().Name), row); err != nil {
				t.Fatal(err)
			}
		}
	}
	return machine
}

func plain(rows []interp.Row) [][]string {
	texts := make([][]string, len(rows))
	for i, row := range rows {
		for _, v := range row {
			if v.IsNull() {
				texts[i] = append(texts[i], exprtest.Null)
			} else {
				texts[i] = append(texts[i], v.Plain())
			}
		}
	}
	return texts
}

// lenient lists the cases that the interpreter gets wrong on purpose, and why.
var lenient = map[string]string{
	"cast(man as char(4))":                    "lengths are in characters",
	"cast(han as varchar2(4))":                "lengths are in characters",
	"cast(most as number(5))":                 "sizes are not enforced, so that made-up values always fit",
	"cast(x as number(2, 1))":                 "sizes are not enforced, so that made-up values always fit",
	"to_date('2024-3-' || i, 'FXYYYY-MM-DD')": "FX is read as leniently as any mask",
	"DecimalToString(in.p)":                   "values do not carry the precision to pad to",
}

// Cases that translation refuses have no value to compare with. The interpreter knows one character set and one session.
func TestExpressionTables(t *testing.T) {
	machine, run := loaded(t), 0
	for _, c := range slices.Concat(exprtest.Expressions(t), exprtest.Queries(t), exprtest.Derivations(t)) {
		if c.Outcome == exprtest.Refused || lenient[c.Input] != "" || c.Database != (exprtest.Database{}) || strings.Contains(c.Input, "national") {
			continue
		}
		run++
		var rows []interp.Row
		query := machine.Scope().Query(c.Query)
		switch err := machine.Run(func() { rows = query() }); {
		case c.Outcome == exprtest.Raises && err == nil:
			t.Errorf("%s: %s gives %v, want an error", c.Place, c.Input, rows)
		case c.Outcome == exprtest.Gives && (err != nil || !c.Matches(plain(rows))):
			t.Errorf("%s: %s gives %v (error %v), want %s", c.Place, c.Input, rows, err, c.Want)
		}
	}
	t.Logf("%d cases", run)
}
