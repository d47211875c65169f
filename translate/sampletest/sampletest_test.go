package sampletest

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const twoDays = `
loads: [{target: h}]
sources: {s: "k int | v decimal(4,1)"}
days:
  - rows:
      s: |
        k    | v
        NULL | ' a'
    want: {h: k}
  - about: nothing changes
`

func read(t *testing.T, text string) (Sample, error) {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Read(dir)
}

func TestADayKeepsTheTablesOfTheDayBefore(t *testing.T) {
	sample, err := read(t, twoDays)
	if err != nil {
		t.Fatal(err)
	}
	want := Table{Columns: []string{"k", "v"}, Rows: [][]string{{Null, " a"}}}
	if got := sample.Days[1].Rows["s"]; !reflect.DeepEqual(got, want) {
		t.Errorf("rows = %q, want %q", got, want)
	}
}

func TestSlipsInASampleAreRefused(t *testing.T) {
	for _, slip := range []struct{ old, new, message string }{
		{"NULL | ' a'", "NULL", "line 8: 1 cells under 2 columns"},
		{"k    | v", "v | k", "have the columns [v k]"},
		{"{h: k}", "{other: k}", "no rows are wanted of h"},
		{"k int", "k", `column "k" has no type`},
		{"about", "abuot", "abuot"},
	} {
		_, err := read(t, strings.Replace(twoDays, slip.old, slip.new, 1))
		if err == nil || !strings.Contains(err.Error(), slip.message) {
			t.Errorf("with %q: error = %v, want %q", slip.new, err, slip.message)
		}
	}
}

func TestDiffIgnoresOrderButCountsDuplicates(t *testing.T) {
	table := Table{Columns: []string{"day"}, Rows: [][]string{{"2025-03-01"}, {Null}}}
	if diff := table.Diff([][]string{{Null}, {"2025-03-01 00:00:00"}}); diff != "" {
		t.Errorf("equal rows differ:\n%s", diff)
	}
	const want = "columns: day\nmissing: 2025-03-01\n  extra: \\N\n"
	if diff := table.Diff([][]string{{Null}, {Null}}); diff != want {
		t.Errorf("diff = %q, want %q", diff, want)
	}
}
