package translate

import (
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

// Key 1 gets a city, key 2 a new tier and key 3 disappears on the second night.
var nights = []struct{ day, rows string }{
	{"2025-03-10", "(1, null, 'a', 'x'), (2, 'Bern', 'a', 'y'), (3, 'Chur', 'a', 'z')"},
	{"2025-03-20", "(1, 'Arth', 'b', 'x'), (2, 'Bern', 'b', 'w')"},
}

func TestDecidedLoadsGiveTheDecidedHistoryOnHive(t *testing.T) {
	for name, c := range map[string]struct {
		job, decisions string
		want           []string
	}{
		"other conventions": {customerJob, `
roles: {tier: overwritten, live: carried}
null_safe: [city]
overwrite: all_versions
history: {ending: day_before, open_end: null}
deletes: close`, []string{
			"1 1 - b x 10 19 Y", "2 2 Bern b y 10 - Y", "3 3 Chur a z 10 19 Y", "4 1 Arth b x 20 - Y",
		}},
		"tombstones": {customerJob, `
roles: {tier: carried, email: deleted_mark}
history: {start: yesterday, flag_current: C, flag_closed: H}
deletes: tombstone
layout: single-pass`, []string{
			"1 1 - a N 09 31 C", "2 2 Bern a N 09 31 C", "3 3 Chur a N 09 19 H", "4 3 Chur a Y 19 31 C",
		}},
		"by hand": {customerJob + purge, `
by_hand: true
roles: {city: tracked}`, []string{
			"1 1 - a x 10 19 N", "2 2 Bern a y 10 31 Y", "3 3 Chur a z 10 31 Y", "4 1 Arth b x 20 31 Y",
		}},
	} {
		t.Run(name, func(t *testing.T) {
			hive := hivetest.Open(t, hivetest.Hive4)
			inProject(t, map[string]string{"job.sql": c.job, "decisions/dw.customer.yaml": "version: 1" + c.decisions})
			load := openLoad(t)
			ddl, written := load.File(hql.DDLFile)
			if !written {
				t.Fatalf("%+v", load.Findings)
			}
			hive.MustRun(open(t, "").Sources()[0].DDL+ddl.Text, nil)
			for _, night := range nights {
				hive.MustRun("insert overwrite table crm.customer values "+night.rows+";", nil)
				hive.MustRun(load.Script().Text, hivetest.Vars{"run_ts": night.day + " 01:00:00", "first_load": "true"})
			}
			var got []string
			for _, row := range hive.Query("select sk, id, city, tier, email, substr(`since`, 9, 2), substr(`until`, 9, 2), live from dw.customer") {
				got = append(got, strings.ReplaceAll(strings.Join(row, " "), hivetest.Null, "-"))
			}
			if slices.Sort(got); !slices.Equal(got, c.want) {
				t.Errorf("got  %q\nwant %q", got, c.want)
			}
		})
	}
}
