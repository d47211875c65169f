package translate

import (
	"strings"
	"testing"

	"github.com/mattn/go-runewidth"

	"scd2hive/hql"
)

func TestDefinitionsReachTheScripts(t *testing.T) {
	const job = `
create table s (id number(9), city varchar2(9));
-- Close whoever has moved.
update h set live = 'N' where live = 'Y' and exists (select 1 from s where s.id = h.id and decode(s.city, h.city, 0, 1) = 1);
insert into h (id, city, live) select id, city, 'Y' from s where not exists (select 1 from h where h.id = s.id and live = 'Y');`
	for definition, wanted := range map[string][]string{
		"create table h (id number(9), city varchar2(9), live varchar2(1));\n" +
			"comment on table h is 'Moves';\ncomment on column h.city is 'Where';": {"string comment 'Where'", "\ncomment 'Moves'\n", "(Close whoever has moved.)"},
		"create table `h` (id bigint, city string) partitioned by (live string) stored as parquet;": {
			"\npartitioned by (live string)\n", "insert overwrite table h partition (live)",
		},
	} {
		ddl, nightly, _ := deployable(t, map[string]string{"job.sql": definition + job}, "")
		for _, want := range wanted {
			if !strings.Contains(ddl+nightly, want) {
				t.Errorf("the scripts lack %q:\n%s", want, ddl)
			}
		}
	}
}

func TestANineColumnLoadIsShort(t *testing.T) {
	files := map[string]string{}
	for _, name := range []string{"schema.sql", "load_customer.sql"} {
		files[name] = readFile(t, "../samples/update-insert/"+name)
	}
	for _, layout := range []hql.Layout{hql.CTELayout, hql.SinglePassLayout} {
		_, nightly, _ := deployable(t, files, "defaults: {layout: "+string(layout)+"}")
		if n := strings.Count(nightly, "\n"); n > 250 {
			t.Errorf("the %s layout takes %d lines", layout, n)
		}
		for line := range strings.SplitSeq(nightly, "\n") {
			if runewidth.StringWidth(line) > hql.MaxLineWidth {
				t.Errorf("a line is too wide: %s", line)
			}
		}
	}
}
