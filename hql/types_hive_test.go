package hql_test

import (
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

var tableWidth = flag.Int("columns", 30, "the number of tracked columns in the test of types")

// typedValues gives each type a value, and another that differs from it as little as the type allows.
var typedValues = []struct{ hiveType, first, second string }{
	{"tinyint", "-128", "127"},
	{"smallint", "1", "2"},
	{"bigint", "9007199254740993", "9007199254740992"},
	{"decimal(38,10)", "1234567890123456789012345678.0000000001", "1234567890123456789012345678.0000000002"},
	{"decimal(2,2)", "0.01", "0.02"},
	{"double", "0.5", "0.25"},
	{"float", "0.5", "0.25"},
	{"boolean", "true", "false"},
	{"char(1)", "a", "A"},
	{"varchar(2)", "拉链", "拉表"},
	{"string", "a\n\x01b", "a\n\x01b "},
	{"binary", "ab", "ac"},
	{"date", "0001-01-01", "9999-12-31"},
	{"timestamp", "1900-01-01 00:00:00.000000001", "1900-01-01 00:00:00.000000002"},
}

// Each key changes in one column, so a comparison or a copy that loses anything shows.
func TestEveryTypeIsComparedAndKeptExactly(t *testing.T) {
	load := customerLoad()
	source := []string{"s.id", "'n' as name", "'c' as city"}
	var names, before []string
	for i := range *tableWidth {
		v, name := typedValues[i%len(typedValues)], "c"+strconv.Itoa(i)
		literal := func(value string) string {
			if v.hiveType == "boolean" {
				return value
			}
			return "cast(" + hql.String(value) + " as " + v.hiveType + ")"
		}
		source = append(source, "if(s.id = ${hivevar:shift} + "+strconv.Itoa(i)+", "+literal(v.second)+", "+literal(v.first)+") as "+name)
		names, before = append(names, name), append(before, v.first)
		load.Columns = append(load.Columns, hql.Column{Name: name, Type: v.hiveType, Role: hql.Tracked})
		load.Comparisons = append(load.Comparisons, differs(name))
		load.NewKey = append(load.NewKey, set(name, newValue(name)))
	}
	load.NewVersion, load.Source.Columns = load.NewKey, append(load.Source.Columns, names...)
	load.Source.Body = hql.VerbatimQuery("select " + strings.Join(source, ",\n") +
		"\nfrom (select posexplode(split(space(" + strconv.Itoa(*tableWidth) + "), ' ')) as (id, blank)) s")

	want := []string{strconv.Itoa(*tableWidth) + " 1 " + strings.Join(before, " ")}
	for i := range *tableWidth {
		after := slices.Clone(before)
		after[i] = typedValues[i%len(typedValues)].second
		want = append(want, strconv.Itoa(i)+" 0 "+strings.Join(before, " "), strconv.Itoa(i)+" 1 "+strings.Join(after, " "))
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newWarehouse(t, hive, load, hql.Options{})
		w.mustRun(hql.LoadFile, hivetest.Vars{"run_ts": "2025-03-01", "first_load": "true", "shift": "-1000000"})
		w.scripts = mustWrite(t, load, hql.Options{Layout: hql.SinglePassLayout})
		w.mustRun(hql.LoadFile, hivetest.Vars{"run_ts": "2025-03-02", "shift": "0"})
		wantLines(t, "the table", sortedRows(w.Query("select id, flag, "+strings.Join(names, ", ")+" from dw.customer")), want)
	})
}
