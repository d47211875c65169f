package hivetables

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

// checkKept fails unless the file that is saved for a set gives the same set.
func checkKept(t *testing.T, set Set, path string) {
	t.Helper()
	if err := set.Save(path); err != nil {
		t.Fatal(err)
	}
	read, err := Read(path)
	if diff := cmp.Diff(set, read, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatalf("the saved file reads otherwise: %v\n%s", err, diff)
	}
	for name, table := range set {
		for _, column := range table.All() {
			if column.Validate() != nil || table.TypeOf(column.Name()) == "" {
				t.Fatalf("%s has the column %q", name, column)
			}
		}
	}
}

func FuzzParseOutput(f *testing.F) {
	tabs := "described\n" + mark + "ods.shop\ncol_name\tdata_type\tcomment\nno\tbigint\t\nunit price\tdecimal(9,2)\tnet\n\tNULL\tNULL\n" +
		"# Partition Information\tNULL\tNULL\n# col_name\tdata_type\tcomment\ndt\tstring\t\n# Storage Information\tNULL\tNULL\n" +
		"InputFormat:\torg.apache.hadoop.hive.ql.io.orc.OrcInputFormat\tNULL\ndescribed\n" + mark + "${db}.missing\n"
	f.Add(tabs)
	f.Add("+---+\n| " + strings.NewReplacer("\t", " | ", "\n", " |\n| ").Replace(tabs))
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.ToValidUTF8(text, "?") // The file has been decoded by now.
		set := ParseOutput(text)
		if set != nil && !strings.Contains(text, mark) {
			t.Fatalf("other text gave %v", set)
		}
		if diff := cmp.Diff(set, ParseOutput(strings.ReplaceAll(text, "\n", "\r\n"))); diff != "" {
			t.Fatalf("CRLF changes the tables:\n%s", diff)
		}
		checkKept(t, set, filepath.Join(t.TempDir(), DefaultFile))
	})
}

func FuzzRead(f *testing.F) {
	f.Add(heading + "version: 1\ntables:\n  ods.shop:\n    format: orc\n    columns:\n      - no bigint\n      - price decimal(9,2)\n    partitioned_by: [dt string]\n")
	f.Add("version: 1\ntables: {a: &t {columns: [b int]}, c: *t, d: {columns: [e]}}\n")
	f.Fuzz(func(t *testing.T, text string) {
		path := filepath.Join(t.TempDir(), DefaultFile)
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if set, err := Read(path); err == nil {
			checkKept(t, set, path)
		} else if !strings.Contains(err.Error(), DefaultFile) {
			t.Fatalf("the error names no file: %v", err)
		}
	})
}
