package oracle_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"scd2hive/translate/oracle"
)

func sampleScripts(b *testing.B) []string {
	b.Helper()
	paths, err := filepath.Glob("../../samples/*/*.sql")
	if err != nil || len(paths) == 0 {
		b.Fatalf("no samples: %v", err)
	}
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}

func BenchmarkReadSamples(b *testing.B) {
	texts := sampleScripts(b)
	b.SetBytes(int64(len(strings.Join(texts, ""))))
	b.ReportAllocs()
	for b.Loop() {
		for _, text := range texts {
			oracle.Read("a.sql", text)
		}
	}
}

// BenchmarkGrowth shows whether time stays in proportion to the input: the two sizes of a shape should match in MB/s.
func BenchmarkGrowth(b *testing.B) {
	for _, shape := range []struct{ name, before, each, after string }{
		{"statements", "", "create table t%[1]d (a number);\nupdate t%[1]d set a = %[2]d where a in (select a from s);\n", ""},
		{"blocks", "", "prompt %d\nbegin delete from h where a = %d; end;\n", ""},
		{"prose", "", "it's note %d of %d\n", ""},
		{"procedures", "create package body p is\n", "v%[1]d number; procedure p%[1]d is begin delete from h where a = v%[1]d + %[2]d; end;\n", "end;"},
		{"handlers", "declare v number; begin\n", "begin select a into v from t%d; exception when no_data_found then v := %d; end;\n", "end;"},
		{"dynamic", "begin\n", "execute immediate 'create table t%d (a number)'; delete from t%d where a = 1;\n", "end;"},
		{"columns", "declare v number; begin insert into h select v", " + c%d, d%d", " from s; end;"},
	} {
		for _, count := range []int{1000, 10_000} {
			text := shape.before + repeatf(count, shape.each) + shape.after
			b.Run(fmt.Sprintf("%s/%d", shape.name, count), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					oracle.Read("a.sql", text)
				}
			})
		}
	}
}
