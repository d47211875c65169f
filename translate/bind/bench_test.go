package bind_test

import (
	"fmt"
	"strings"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/oracle"
)

// repeated joins copies of a pattern, in which # is the copy's number and @ the one before.
func repeated(count int, pattern, separator string) string {
	parts := make([]string, count)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i+1), "@", fmt.Sprint(i)).Replace(pattern)
	}
	return strings.Join(parts, separator)
}

// BenchmarkGrowth binds scripts that are large in one way, at two sizes ten times apart.
func BenchmarkGrowth(b *testing.B) {
	shapes := []struct {
		name   string
		size   int
		script func(n int) string
	}{
		{"defaults", 200, func(n int) string {
			return "create table t (" + repeated(n, "c# number default 0", ", ") + "); insert into t (" + repeated(n/2, "c#", ", ") + ") select " + repeated(n/2, "s#", ", ") + " from s;"
		}},
		{"star", 200, func(n int) string {
			return "insert into t (" + repeated(n, "c#", ", ") + ") select * from (select * from s);"
		}},
		{"positional", 200, func(n int) string {
			return "update t set " + repeated(n, "c# = 0", ", ") + "; merge into t using s on (t.id = s.id) when not matched then insert values (" + repeated(n, "s.c#", ", ") + ");"
		}},
		{"nesting", 15, func(n int) string {
			return "insert into t (a) select a from " + repeated(n, "(select * from ", "") + "s" + strings.Repeat(")", n) + ";"
		}},
		{"unions", 15, func(n int) string {
			return "insert into t (a) " + repeated(n, "select * from s# union all select * from (", "") + "select a from s" + strings.Repeat(")", n) + ";"
		}},
		{"views", 6, func(n int) string {
			return repeated(n, "create view v# as select a.id, b.x from v@ a join v@ b on a.id = b.id;", "\n") + fmt.Sprintf("insert into t (a) select x from v%d;", n)
		}},
		{"chain", 50, func(n int) string {
			return repeated(n, "insert into w# select * from w@;", "\n") + fmt.Sprintf("insert into t (a) select x from w%d;", n)
		}},
	}
	for _, shape := range shapes {
		for _, n := range []int{shape.size, 10 * shape.size} {
			b.Run(fmt.Sprintf("%s/%d", shape.name, n), func(b *testing.B) {
				project := oracle.Read("job.sql", shape.script(n))
				b.ReportAllocs()
				for b.Loop() {
					bind.Project(project)
				}
			})
		}
	}
}
