package samples

import (
	"fmt"
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/sampletest"
)

// The product has no part in this test. It shows that the expected rows are the legacy job's own.
func TestLegacySQLGivesTheExpectedRowsOnH2(t *testing.T) {
	for _, sample := range sampletest.All(t) {
		if sample.H2 == nil {
			continue
		}
		t.Run(sample.Name, func(t *testing.T) {
			h2 := hivetest.OpenH2(t)
			run := func(excerpts []sampletest.Excerpt, day sampletest.Day) {
				script, err := sample.H2Script(excerpts, day)
				if err != nil {
					t.Fatal(err)
				}
				h2.Query(script)
			}
			createSchemasOnH2(h2, sample.Days[0].Rows)
			createSchemasOnH2(h2, sample.Days[0].Want)
			run(sample.H2.Setup, sample.Days[0])
			for i, day := range sample.Days {
				for name, table := range day.Rows {
					fillOnH2(h2, name, table)
				}
				run(sample.H2.Nightly, day)
				for name, want := range day.Want {
					if diff := want.Diff(h2.Query("select " + strings.Join(want.Columns, ", ") + " from " + name)); diff != "" {
						t.Fatalf("%s after day %d (%s):\n%s", name, i+1, day.About, diff)
					}
				}
			}
		})
	}
}

func createSchemasOnH2(h2 *hivetest.H2, tables map[string]sampletest.Table) {
	for name := range tables {
		if schema, _, ok := strings.Cut(name, "."); ok {
			h2.Query("create schema if not exists " + schema)
		}
	}
}

func fillOnH2(h2 *hivetest.H2, name string, table sampletest.Table) {
	h2.Query("delete from " + name)
	for _, row := range table.Rows {
		literals := make([]string, len(row))
		for i, value := range row {
			literals[i] = "null"
			if value != sampletest.Null {
				literals[i] = "'" + strings.ReplaceAll(value, "'", "''") + "'"
			}
		}
		h2.Query(fmt.Sprintf("insert into %s (%s) values (%s)", name, strings.Join(table.Columns, ", "), strings.Join(literals, ", ")))
	}
}
