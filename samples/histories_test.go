package samples

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/sampletest"
)

// unusualNight is one night of a history in translate/testdata.
type unusualNight struct {
	Input   string                       `yaml:"input"`
	Config  string                       `yaml:"config"`
	Target  string                       `yaml:"target"`
	Params  map[string]string            `yaml:"params"`
	Sources map[string]sampletest.Schema `yaml:"sources"`
	Before  map[string]sampletest.Table  `yaml:"before"`
	Want    map[string]sampletest.Table  `yaml:"want"`
}

// They take some minutes, and the samples show that the other releases run the same kinds of statement.
func TestUnusualHistoriesGiveTheWorkedRowsOnHive4(t *testing.T) {
	if !slices.Contains(hivetest.Versions(t), hivetest.Hive4) {
		t.Skip("Hive 4 is not selected")
	}
	hive, binary := hivetest.Open(t, hivetest.Hive4), buildBinary(t)
	testdata := filepath.Join(sampletest.Dir(t), "..", "translate", "testdata")
	text, err := os.ReadFile(filepath.Join(testdata, "nights.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var nights []unusualNight
	if err := yaml.Unmarshal(text, &nights); err != nil {
		t.Fatal(err)
	}
	for _, night := range nights {
		t.Run(night.Input, func(t *testing.T) {
			config := filepath.Join(t.TempDir(), "scd2hive.yaml")
			if err := os.WriteFile(config, []byte("version: 1\n"+night.Config), 0o644); err != nil {
				t.Fatal(err)
			}
			hive, out := hive.For(t), translatePath(t, binary, filepath.Join(testdata, night.Input), "--config", config)
			hive.Reset()
			for name, schema := range night.Sources {
				createSource(hive, name, schema)
				fillSource(t, hive, name, schema, night.Before[name])
			}
			load := out.load(t, night.Target)
			hive.MustRun(out.read(t, load.Files.DDL), nil)
			insertRows(hive, night.Target, night.Before[night.Target])
			vars := hivetest.Vars{"run_ts": "2025-03-05 02:00:00"}
			maps.Copy(vars, night.Params)
			hive.MustRun(out.read(t, load.Files.Load), vars)
			for name, want := range night.Want {
				if diff := want.Diff(selectColumns(hive, name, want.Columns)); diff != "" {
					t.Errorf("%s:\n%s", name, diff)
				}
			}
		})
	}
}

func insertRows(hive *hivetest.Hive, name string, table sampletest.Table) {
	hive.Query("insert into " + quoteTable(name) + " (`" + strings.Join(table.Columns, "`, `") + "`) " + valuesOf(table))
}

func valuesOf(table sampletest.Table) string {
	rows := make([]string, len(table.Rows))
	for i, row := range table.Rows {
		rows[i] = strings.ReplaceAll("('"+strings.Join(row, "', '")+"')", "'"+sampletest.Null+"'", "cast(null as string)")
	}
	return "values " + strings.Join(rows, ", ")
}
