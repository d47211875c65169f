package scd2_test

import (
	"fmt"
	"strings"
	"testing"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2"
	"scd2hive/translate/scd2/mapping"
)

// wideJob compares n columns, each by the given test, and joins the tests with the given word.
func wideJob(n int, test, join, suffix string) string {
	var definitions, values, tests []string
	for i := range n {
		name := fmt.Sprintf("c%d", i)
		definitions, values = append(definitions, name+" varchar2(9)"), append(values, "s."+name)
		tests = append(tests, strings.ReplaceAll(test, "?", name))
	}
	columns, differs := strings.Join(definitions, ", "), "("+strings.Join(tests, join)+")"+suffix
	return `create table wide (k number(9), ` + columns + `);
create table hist (k number(9), ` + columns + `, d1 date, d2 date);
create global temporary table delta (k number(9), ` + columns + `);
insert into delta select s.* from wide s left join hist h on h.k = s.k and h.d2 = $OPEN where h.k is null or ` + differs + `;
update hist set d2 = sysdate where d2 = $OPEN and k in (select k from delta);
insert into hist select s.k, ` + strings.Join(values, ", ") + `, sysdate, $OPEN from delta s;`
}

var wideSpellings = map[string][3]string{
	"decode": {"decode(s.?, h.?, 0, 1)", " + ", " > 0"},
	"nvl":    {"nvl(s.?, '~') <> nvl(h.?, '~')", " or ", ""},
	"long":   {"s.? <> h.? or s.? is null and h.? is not null or s.? is not null and h.? is null", " or ", ""},
}

func TestWideTable(t *testing.T) {
	const columns = 500
	for name, spelling := range wideSpellings {
		load := scd2.New(read(wideJob(columns, spelling[0], spelling[1], spelling[2])), nil).Load(program.TableName{Name: "hist"}, nil)
		if len(load.Findings) > 0 || len(load.Mapping.Named(mapping.Tracked)) != columns || len(load.Mapping.Comparisons) != columns {
			t.Errorf("%s: %s", name, summary(load))
		}
	}
}

func BenchmarkLoad(b *testing.B) {
	for _, columns := range []int{10, 100, 1000} {
		for _, name := range []string{"decode", "nvl", "long"} {
			spelling := wideSpellings[name]
			recogniser := scd2.New(read(wideJob(columns, spelling[0], spelling[1], spelling[2])), nil)
			b.Run(fmt.Sprintf("%s/%d", name, columns), func(b *testing.B) {
				b.ReportAllocs()
				for b.Loop() {
					recogniser.Load(program.TableName{Name: "hist"}, nil)
				}
			})
		}
	}
}
