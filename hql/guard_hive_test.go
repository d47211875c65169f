package hql_test

import (
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

// history is a sound table, loaded up to 1 March.
var history = []string{
	"1, 1, 'Ann', 'Oslo', '2025-01-01', '2025-02-28', 0",
	"2, 2, 'Bo', 'Rome', '2025-01-01', '9999-12-31', 1",
	"3, 1, 'Ann', 'Lima', '2025-03-01', '9999-12-31', 1",
}

// shown writes rows as Hive prints them.
func shown(rows ...string) []string {
	printed := make([]string, len(rows))
	for i, row := range rows {
		printed[i] = strings.NewReplacer("'", "", ",", "").Replace(row)
	}
	return printed
}

const secondOfMarch = "2025-03-02 01:00:00"

func newLoadedWarehouse(t *testing.T, hive *hivetest.Hive, load *hql.Load, options hql.Options) *warehouse {
	t.Helper()
	w := newWarehouse(t, hive, load, options)
	w.fill("dw.customer", history...)
	w.feed("1, 'Ann', 'Lima'", "2, 'Bo', 'Kyiv'")
	return w
}

func TestGuardsOnHivevars(t *testing.T) {
	load := customerLoad()
	load.Target = hql.Table{DatabaseVar: "dw_schema", Name: "customer"}
	load.Params = []hql.Param{{Name: "batch", Kind: hql.NumberParam}, {Name: "region"}}
	load.ParamChecks = []hql.Check{{Fails: text("'${hivevar:region}' = 'moon'"), Problem: "region is out of this world"}}
	with := func(name, value string) hivetest.Vars {
		vars := hivetest.Vars{"run_ts": secondOfMarch, "dw_schema": "dw", "batch": "-1.5", "region": "north", name: value}
		if value == "" {
			delete(vars, name)
		}
		return vars
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := &warehouse{Hive: hive, t: t, scripts: mustWrite(t, load, hql.Options{})}
		w.MustRun(w.scripts.Text(hql.DDLFile), with("", ""))
		w.feed("1, 'Ann', 'Lima'")
		for _, bad := range [][2]string{
			{"run_ts", ""}, {"run_ts", "2025-02-30"}, {"run_ts", "2025-03-02 25:00:00"}, {"run_ts", "20250302"},
			{"dw_schema", ""}, {"batch", "1x"}, {"region", ""}, {"region", "moon"},
		} {
			w.mustStop(hql.LoadFile, with(bad[0], bad[1]), hql.BadHivevar, ": "+bad[0]+" is ")
		}
		w.mustStop(hql.LoadFile, with("run_ts", "2025-03-02 01:00:00.25"), hql.EmptyTable, "first_load=true")
		w.wantRows("dw.customer_tmp")
	})
}

func TestGuardsBeforeTheBuild(t *testing.T) {
	load := snapshotLoad()
	load.Source.Checks = []hql.Check{{Fails: hql.Format("{1} = '?'", newValue("name")), Problem: `the name's "unknown"; 100%s so`}}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.Client = hivetest.CLI
		w := newLoadedWarehouse(t, hive, load, hql.Options{})
		w.mustStop(hql.LoadFile, runOn("2025-02-28 23:59:59"), hql.BackdatedRun, "2025-03-01")
		w.feed("1, 'Ann', 'Lima'", "cast(null as int), 'Bo', 'Kyiv'", "cast(null as int), 'Bo', 'Rome'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.DuplicateKeys, "1 keys", "(NULL)")
		w.feed("1, '?', 'Lima'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.SourceValues, `in 1 source rows, such as (1, ?, Lima), the name's "unknown"; 100%s so.`)
		w.feed()
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.EmptySource, "the 2 current rows")
		w.wantRows("dw.customer", shown(history...)...)

		load := snapshotLoad()
		load.Deletes.Absence = hql.GoneIfUnlisted
		load.Deletes.KeyList = &hql.Query{Body: hql.VerbatimQuery("select s.id from customer_feed s where s.id > 1"), Columns: []string{"id"}}
		w.scripts = mustWrite(t, load, hql.Options{})
		w.feed("1, 'Ann', 'Lima'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.EmptySource, "key list")

		w.fill("dw.customer", history[0])
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.NoCurrentRows)
		w.wantRows("dw.customer_tmp")
	})
}

// datedLoad takes each version's dates from the source: the city is its start, and the name of a new key its end.
func datedLoad() *hql.Load {
	load := customerLoad()
	start := hql.Format("cast({1} as date)", newValue("city"))
	load.NewKey[4].Value, load.NewVersion[4].Value = start, start
	load.NewKey[5].Value = hql.Format("coalesce(cast({1} as date), cast('9999-12-31' as date))", newValue("name"))
	load.Close[0].Value = hql.Format("date_sub({1}, 1)", start)
	return load
}

func TestGuardsOnTheResult(t *testing.T) {
	single := hql.Options{Layout: hql.SinglePassLayout}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, datedLoad(), single)
		w.feed("2, 'Bo', 'soon'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.NullStart, "1 new rows have no start_dt")
		w.feed("1, 'Ann', '2025-02-28'", "2, 'Bo', '2031-01-01'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.BackdatedRun, "1 keys", "(1)")
		w.feed("7, '2025-01-01', '2025-01-02'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.EndsBeforeStart)
		w.wantRows("dw.customer", shown(history...)...)
		// What the guards rejected cannot be published by hand either.
		w.mustStop(hql.PublishFile, nil, hql.UncheckedTmp)

		w.scripts = mustWrite(t, customerLoad(), single)
		w.feed("7, 'Cy', 'Bern'")
		w.fill("dw.customer", history[1], "4, 2, 'Bo', 'Kyiv', '2025-02-01', '9999-12-31', 1")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.TwoCurrentRows, "(2)")
		w.fill("dw.customer", "9223372036854775807, 1, 'Ann', 'Lima', '2025-03-01', '9999-12-31', 1")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.DuplicateSurrogateKey, "(NULL)")
		w.fill("dw.customer", history[1], "-1, 3, '', '', '2025-01-01', '9999-12-31', 1", "63, 4, '', '', '2025-01-01', '9999-12-31', 1",
			"63, 5, '', '', '2025-01-01', '9999-12-31', 1", "32, 6, '', '', '2025-01-01', '9999-12-31', 1")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.DuplicateSurrogateKey, "(63)")
	})
}

func TestOnlyTheKeysOfASealedTableAreTakenForUnique(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{})
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.feed("7, 'Cy', 'Bern'")
		w.editLoad("create temporary table dw.customer__after",
			"insert into table dw.customer_tmp select 5, id, name, city, start_dt, end_dt, flag, changed_at from dw.customer where sk = 1;\n")
		w.mustStop(hql.LoadFile, runOn("2025-03-03"), hql.DuplicateSurrogateKey, "(5)")

		w.scripts = mustWrite(t, customerLoad(), hql.Options{GuardsOff: []hql.Guard{hql.DuplicateKeys, hql.TwoCurrentRows}})
		w.feed("1, 'Ann', 'Bern'", "1, 'Ann', 'Riga'")
		w.mustStop(hql.LoadFile, runOn("2025-03-03"), hql.DuplicateSurrogateKey, "(3)")

		w.scripts = mustWrite(t, customerLoad(), hql.Options{})
		w.feed("7, 'Cy', 'Bern'")
		w.Query("insert into table dw.customer select * from dw.customer where sk = 1")
		w.mustStop(hql.LoadFile, runOn("2025-03-03"), hql.DuplicateSurrogateKey, "(1)")
	})
}

func TestGuardAgainstAShrunkenTmpTable(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), hql.Options{Layout: hql.SinglePassLayout})
	const interference = "insert overwrite table dw.customer_tmp select * from dw.customer where flag = 1;\n"
	w.editLoad("create temporary table dw.customer__after", interference)
	w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.HistoryShrinks, "has 2 rows, not 4")
}

// editLoad puts statements into load.hql before the one that begins with the anchor.
func (w *warehouse) editLoad(anchor, statements string) {
	for i, file := range w.scripts.Files {
		w.scripts.Files[i].Text = strings.Replace(file.Text, anchor, statements+anchor, 1)
	}
}

func TestCloseShare(t *testing.T) {
	w := newWarehouse(t, hivetest.Open(t, hivetest.Hive4), snapshotLoad(), hql.Options{Layout: hql.SinglePassLayout})
	numbers := func(count string) string {
		return "(select posexplode(split(space(" + count + " - 1), ' ')) as (id, blank)) v"
	}
	prepare := func(current, inSource string) {
		w.MustRun("insert overwrite table dw.customer select id, id, 'n', 'c', '2025-01-01', '9999-12-31', 1, null from "+numbers(current)+";\n"+
			"truncate table dw.customer_tmp_seal;\ntruncate table dw.customer_tmp;\ndrop view customer_feed;\n"+
			"create view customer_feed as select id, 'n' as name, if(id < 100, 'moved', 'c') as city from "+numbers(inSource)+";", nil)
	}
	prepare("1000", "1")
	w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.CloseShare, "1000 of the 1000 current rows")
	prepare("21", "1")
	w.mustRun(hql.LoadFile, runOn("2025-03-01"))
	prepare("1002", "600")
	w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.CloseShare, "502 of the 1002 current rows")
	w.scripts = mustWrite(t, snapshotLoad(), hql.Options{Layout: hql.SinglePassLayout, MaxCloseShare: 0.51})
	w.mustRun(hql.LoadFile, runOn(secondOfMarch))
}

func TestDataGuardsCanBeTurnedOff(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), snapshotLoad(), hql.Options{GuardsOff: hql.DataGuards(), Format: hql.ORC})
	w.feed("1, 'Ann', 'Bern'", "7, 'Cy', 'Bern'", "7, 'Cy', 'Bern'")
	w.mustRun(hql.LoadFile, runOn("2025-02-01"))
	w.wantRows("dw.customer",
		"1 1 Ann Oslo 2025-01-01 2025-02-28 0",
		"2 2 Bo Rome 2025-01-01 2025-01-31 0",
		"3 1 Ann Lima 2025-03-01 2025-01-31 0",
		"4 7 Cy Bern 2025-02-01 9999-12-31 1",
		"5 7 Cy Bern 2025-02-01 9999-12-31 1",
		"6 1 Ann Bern 2025-02-01 9999-12-31 1")
}

func TestKeepLatestSourceRow(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{Layout: hql.SinglePassLayout, KeepLatestBy: "city"})
		w.feed("2, 'Bo', 'Rome'", "2, 'Bob', 'Rome'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.DuplicateKeys)
		w.feed("2, 'Bo', 'Bern'", "2, 'Bo', 'Sofia'", "2, 'Bo', 'Sofia'", "2, 'Bo', cast(null as string)")
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer", append(shown(history[0], history[2]),
			"2 2 Bo Rome 2025-01-01 2025-03-01 0", "4 2 Bo Sofia 2025-03-02 9999-12-31 1")...)
	})
}

func TestColumnDrift(t *testing.T) {
	const (
		swapped   = "sk bigint, id int, city string, name string, start_dt date, end_dt date, flag int, changed_at timestamp"
		dates     = "sk bigint, id int, name string, city string, end_dt date, start_dt date, flag int, changed_at timestamp"
		wider     = "sk decimal(20,0), id bigint, name varchar(20), city string, start_dt date, end_dt date, flag int, changed_at timestamp"
		extra     = wider + ", note string"
		firstLoad = "first_load"
	)
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{})
		recreate := func(table, columns string) {
			w.MustRun("drop table "+table+";\ncreate table "+table+" ("+columns+") stored as parquet;", nil)
		}
		first := hivetest.Vars{"run_ts": secondOfMarch, firstLoad: "true"}
		recreate("dw.customer_tmp", dates)
		w.mustStop(hql.LoadFile, first, hql.ColumnOrder)
		w.Query("drop table dw.customer_tmp")
		w.mustRun(hql.DDLFile, nil)
		recreate("dw.customer", swapped)
		w.mustStop(hql.LoadFile, first, hql.ColumnOrder)
		w.mustStop(hql.PublishFile, nil, hql.ColumnOrder)
		recreate("dw.customer", extra)
		if _, err := w.Run(w.scripts.Text(hql.LoadFile), first); err == nil {
			t.Error("a table with one more column was loaded")
		}
		w.wantRows("dw.customer")

		// History that does not fit the types we believed passes through whole.
		recreate("dw.customer", wider)
		w.MustRun("drop table dw.customer_tmp;\ndrop table dw.customer_tmp_undo;", nil)
		w.mustRun(hql.DDLFile, nil)
		big := []string{"1, 5000000000, 'Di', 'Oslo', '2025-01-01', '2025-01-31', 0", "2, 5000000000, 'Di', 'Bern', '2025-02-01', '9999-12-31', 1"}
		w.fill("dw.customer", big...)
		w.feed("1, 'Ann', 'Lima'")
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer", append(shown(big...), "3 1 Ann Lima 2025-03-02 9999-12-31 1")...)
	})
}

func TestTablesOfOthersAreLeftAlone(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), hql.Options{KeepPrevious: true})
	w.MustRun("create table dw.customer__new like dw.customer;", nil)
	w.fill("dw.customer__new", history[0])
	for _, table := range []string{"dw.customer_tmp", "dw.customer_prev"} {
		w.fill(table, history...)
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.ForeignTable, table)
		w.wantRows(table, shown(history...)...)
		w.Query("truncate table " + table)
	}
	w.mustRun(hql.LoadFile, runOn(secondOfMarch))
	w.wantRows("dw.customer__new", shown(history[0])...)
}

func TestAFilterThatMatchesNothingStops(t *testing.T) {
	load := customerLoad()
	load.Params = []hql.Param{{Name: "city"}}
	load.Source.Body = &hql.Select{
		Items: []hql.Item{{Value: hql.Format("*")}}, From: []hql.From{{Relation: hql.Table{Name: "customer_feed"}}},
		Where: hql.Format("city = {1}", hql.Hivevar("city")), MustMatch: true,
	}
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), load, hql.Options{})
	w.mustStop(hql.LoadFile, hivetest.Vars{"run_ts": secondOfMarch, "city": "Bonn"}, hql.EmptyPartition, "customer_feed")
}
