package cost

import (
	_ "embed"
	"flag"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

var (
	//go:embed testdata/data.hql
	dataScript string
	// byHandCTEs follow the template that circulates among our users, with every column qualified so that it compiles.
	// That one looks keys up among all versions, which corrupts the history. This one keeps to the current rows.
	//go:embed testdata/by_hand.hql
	byHandCTEs string

	withUnmended   = flag.Bool("unmended", false, "also run the template with its lookup among all versions, whose rows are wrong")
	keys           = flag.Int("keys", 200_000, "the number of keys, in whole thousands")
	showStatements = flag.Bool("statements", false, "log the cost of each statement")
)

// sharedSettings let the template compile, gather no statistics on either side, and restore Tez's default buffers,
// which the tests shrink.
const sharedSettings = `
set hive.stats.column.autogather=false;
set hive.strict.checks.cartesian.product=false;
set hive.merge.mapfiles=false;
set hive.tez.container.size=2048;
set tez.runtime.io.sort.mb=100;
set tez.runtime.unordered.output.buffer.size-mb=100;
set tez.runtime.shuffle.fetch.buffer.percent=0.3;
`

// extractDay is the day of the rows in data.hql.
const extractDay = "2025-03-01"

// byHand has no guards, and its CTEs twice, as the template does.
func byHand() string {
	return byHandCTEs + "insert overwrite table customer_tmp select * from tmp_his;\n" +
		byHandCTEs + "insert into table customer_tmp select * from tmp_change_update\n" +
		"union all select * from tmp_change_ins union all select * from tmp_exists_no_ins;\n" +
		"insert overwrite table customer select * from customer_tmp;\n"
}

func customerLoad() *hql.Load {
	day := func(offset int) hql.Expr { return hql.Format(fmt.Sprintf("date_add(%s, %d)", hql.RunTime, offset)) }
	now := hql.Format("current_timestamp()")
	load := &hql.Load{
		Target:  hql.Table{Name: "customer"},
		Columns: []hql.Column{{Name: "sk", Type: "bigint", Role: hql.Generated}},
		Keys:    []hql.Key{{Column: "id", Source: hql.New("id"), Target: hql.Old("id")}},
		Current: hql.Format("{1} = 1", hql.Old("flag")),
		NewKey:  []hql.Assignment{{Column: "sk", Sequence: "sk"}},
		Close:   []hql.Assignment{{Column: "end_dt", Value: day(-2)}, {Column: "flag", Value: hql.Format("0")}, {Column: "changed_at", Value: now}},

		SurrogateKey: "sk",
		Validity:     hql.Validity{From: "start_dt", To: "end_dt", OpenEnd: hql.Format("'9999-12-31'"), Ending: hql.DayBefore},
	}
	add := func(name, hiveType string, role hql.Role, value hql.Expr) {
		if value.IsZero() {
			value, load.Source.Columns = hql.New(name), append(load.Source.Columns, name)
		}
		if role == hql.Tracked {
			load.Comparisons = append(load.Comparisons, hql.Format("{1} <> {2}", value, hql.Old(name)))
		}
		load.Columns = append(load.Columns, hql.Column{Name: name, Type: hiveType, Role: role})
		load.NewKey = append(load.NewKey, hql.Assignment{Column: name, Value: value})
	}
	add("id", "bigint", hql.BusinessKey, hql.Expr{})
	for _, name := range []string{"name", "city", "tier", "phone"} {
		add(name, "string", hql.Tracked, hql.Expr{})
	}
	add("credit", "decimal(12,2)", hql.Tracked, hql.Expr{})
	add("start_dt", "date", hql.ValidFrom, day(-1))
	add("end_dt", "date", hql.ValidTo, load.Validity.OpenEnd)
	add("flag", "int", hql.CurrentFlag, hql.Format("1"))
	add("loaded_at", "timestamp", hql.Audit, now)
	add("changed_at", "timestamp", hql.Audit, now)
	load.NewVersion = load.NewKey

	var extracts []string
	for _, table := range []string{"ods_1", "ods_2", "ods_3"} {
		extracts = append(extracts, "select s."+strings.Join(load.Source.Columns, ", s.")+" from "+table+" s where s.dt = '"+extractDay+"'")
	}
	load.Source.Body = hql.VerbatimQuery(strings.Join(extracts, "\nunion all\n"))
	load.Source.Types = []string{"bigint", "string", "string", "string", "string", "decimal(12,2)"}
	return load
}

// contender is a nightly script, with the tables that it needs.
type contender struct {
	name, ddl, script     string
	isOurs, isPartitioned bool
}

func contenders(b *testing.B) []contender {
	b.Helper()
	var all []contender
	for _, layout := range []hql.Layout{hql.CTELayout, hql.SinglePassLayout, hql.PartitionedLayout} {
		scripts, err := hql.Write(customerLoad(), hql.Options{Layout: layout, Settings: []hql.Setting{{Name: "hive.stats.column.autogather", Value: "false"}}})
		if err != nil {
			b.Fatal(err)
		}
		all = append(all, contender{string(layout), scripts.Text(hql.DDLFile), scripts.Text(hql.LoadFile), true, layout == hql.PartitionedLayout})
	}
	return append([]contender{{name: "by-hand", ddl: all[0].ddl, script: byHand()}}, all...)
}

// floors are the least that a night can do while a whole copy exists at every moment: it writes its rows twice. These
// read no source and check nothing.
func floors(all []contender) []contender {
	const flat = "insert overwrite table customer_tmp select * from customer;\ninsert overwrite table customer select * from customer_tmp;\n"
	const current = `insert overwrite table customer_tmp select * from customer where scd_part = 'current';
insert overwrite table customer partition (scd_part = 'current')
select sk, id, name, city, tier, phone, credit, start_dt, end_dt, flag, loaded_at, changed_at from customer_tmp;`
	partitioned := all[slices.IndexFunc(all, func(c contender) bool { return c.isPartitioned })]
	return []contender{
		{name: "two-copies-of-all", ddl: all[0].ddl, script: flat},
		{name: "two-copies-of-current", ddl: partitioned.ddl, script: current, isPartitioned: true},
	}
}

// BenchmarkNight runs whole scripts, from the source to the publish, on tables with more and more rows for each key.
func BenchmarkNight(b *testing.B) {
	hive := hivetest.Open(b, hivetest.Versions(b)[0])
	hive.Timeout = time.Hour
	all := contenders(b)
	ddl := all[0].ddl
	// The JVM compiles Hive's code as it runs, which must not be charged to whoever comes first.
	prepare(hive, ddl, min(*keys, 50_000), 2)
	for _, c := range slices.Concat(all, all) {
		restore(hive, c)
		night(hive, c)
	}
	for _, versions := range []int{2, 10, 20} {
		b.Run("rows-a-key="+strconv.Itoa(versions), func(b *testing.B) {
			prepare(hive.For(b), ddl, *keys, versions)
			var digests []string
			for _, c := range all {
				b.Run(c.name, func(b *testing.B) {
					measure(b, hive.For(b), c)
					digests = append(digests, digest(hive.For(b)))
				})
			}
			if len(slices.Compact(digests)) > 1 {
				b.Fatalf("the scripts gave different rows: %v", digests)
			}
			for _, c := range floors(all) {
				b.Run(c.name, func(b *testing.B) { measure(b, hive.For(b), c) })
			}
			if *withUnmended {
				unmended := contender{name: "unmended", ddl: ddl, script: strings.NewReplacer(" where r.flag = 1", "", " and r.flag = 1", "").Replace(byHand())}
				b.Run(unmended.name, func(b *testing.B) { measure(b, hive.For(b), unmended) })
			}
		})
	}
}

func prepare(hive *hivetest.Hive, ddl string, keys, versions int) {
	hive.Reset()
	hive.MustRun(sharedSettings+ddl+dataScript, hivetest.Vars{"keys": strconv.Itoa(keys), "last": strconv.Itoa(versions - 1)})
}

func restore(hive *hivetest.Hive, c contender) {
	for _, suffix := range []string{"", "_tmp", "_tmp_seal", "_tmp_undo", "_tmp_runs"} {
		hive.Query("drop table if exists customer" + suffix)
	}
	fill := "load data local inpath '" + hive.TableDir("history") + "' overwrite into table customer;"
	if c.isPartitioned {
		fill = `insert overwrite table customer partition (scd_part = 'closed_converted') select * from history h where h.flag = 0;
insert overwrite table customer partition (scd_part = 'current') select * from history h where h.flag = 1;`
	} else {
		fill += "analyze table customer compute statistics;" // The planner gets the number of rows, as after an INSERT.
	}
	hive.MustRun(sharedSettings+c.ddl+fill, nil)
	if c.isOurs {
		// A night with no extract leaves the rows as they are, and the seal that every night but the first finds.
		hive.MustRun(sharedSettings+strings.ReplaceAll(c.script, extractDay, "none"), hivetest.Vars{"run_ts": "2025-03-01 01:00:00"})
	}
}

func night(hive *hivetest.Hive, c contender) hivetest.Results {
	return hive.MustRun(sharedSettings+c.script, hivetest.Vars{"run_ts": "2025-03-02 01:00:00"})
}

func measure(b *testing.B, hive *hivetest.Hive, c contender) {
	b.Helper()
	var results hivetest.Results
	for b.Loop() {
		b.StopTimer()
		restore(hive, c)
		b.StartTimer()
		results = append(results, night(hive, c)...)
	}
	for _, r := range results {
		if *showStatements && r.CPU > 100*time.Millisecond {
			fmt.Printf("%8.1f cpu-s %10d rows %11d B  %.70q\n", r.CPU.Seconds(), r.Counters.RowsScanned, r.Counters.BytesShuffled, r.Statement)
		}
	}
	b.ReportMetric(results.CPU().Seconds()/float64(b.N), "cpu-s/op")
	b.ReportMetric(float64(results.Counters().RowsScanned)/float64(b.N), "rows-scanned/op")
	b.ReportMetric(float64(results.Counters().BytesShuffled)/float64(b.N), "shuffled-B/op")
}

func digest(hive *hivetest.Hive) string {
	return fmt.Sprint(hive.Query("select count(*), sum(crc32(cast(hash(sk, id, name, city, tier, phone, credit, start_dt, end_dt, flag) as string))) from customer"))
}
