package hql_test

import (
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

func TestCorrectedRerunTakesBackADeletion(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), snapshotLoad(), hql.Options{})
	w.feed("7, 'Cy', 'Bern'", "8, 'Di', 'Riga'")
	w.mustRun(hql.LoadFile, runOn(secondOfMarch))
	w.feed("1, 'Ann', 'Lima'", "2, 'Bo', 'Kyiv'", "7, 'Cy', 'Bonn'")
	w.mustRun(hql.LoadFile, runOn(secondOfMarch+".0"))
	w.wantRows("dw.customer", append(shown(history[0], history[2]),
		"2 2 Bo Rome 2025-01-01 2025-03-01 0", "4 7 Cy Bonn 2025-03-02 9999-12-31 1", "5 2 Bo Kyiv 2025-03-02 9999-12-31 1")...)
	wantLines(t, "the record", sortedRows(w.Query("select run, rows_read, new_keys, changed, deleted, closed, overwritten, unchanged from dw.customer_tmp_runs")),
		[]string{secondOfMarch + " 2 2 0 2 2 0 0", secondOfMarch + " 3 1 1 0 1 0 1"})
}

func TestRunOlderThanTheLastStops(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), hql.Options{Layout: hql.SinglePassLayout})
	w.feed("1, 'Ann', 'Lima'")
	w.mustRun(hql.LoadFile, runOn("2025-03-05"))
	w.mustStop(hql.LoadFile, runOn("2025-03-04"), hql.BackdatedRun, "last loaded for 2025-03-05")
}

func TestASecondRunOnOneDayIsNoRerun(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), hql.Options{})
	w.feed("1, 'Ann', 'Bern'")
	w.mustRun(hql.LoadFile, runOn("2025-03-01 13:00:00"))
	w.wantRows("dw.customer", append(shown(history[:2]...), "3 1 Ann Lima 2025-03-01 2025-02-28 0", "4 1 Ann Bern 2025-03-01 9999-12-31 1")...)

	w.feed()
	w.mustStop(hql.LoadFile, runOn("2025-03-01 13:00:00"), hql.EmptySource, "take the night back")
	load := customerLoad()
	load.Validity.MustAdvance = true
	w.scripts = mustWrite(t, load, hql.Options{})
	w.feed("1, 'Ann', 'Chur'")
	w.mustStop(hql.LoadFile, runOn("2025-03-01 14:00:00"), hql.StartNotLater, "(1)")
}

// With no key and no dates, the row that a night closes can equal an older one in every column. The source takes only
// what the table lacks, and so must see the table as it was.
func TestRerunAmongEqualRowsWithASourceThatReadsTheTable(t *testing.T) {
	load := customerLoad()
	load.SurrogateKey, load.Validity = "", hql.Validity{}
	for _, i := range []int{0, 4, 5, 7} {
		load.NewKey[i] = set(load.Columns[i].Name, hql.Null)
	}
	load.NewVersion, load.Close = load.NewKey, []hql.Assignment{set("flag", hql.Number("0"))}
	load.Source.Body = &hql.Select{
		Items: []hql.Item{{Value: hql.Format("s.*")}}, Where: hql.Format("c.id is null"),
		From: []hql.From{
			{Relation: hql.Table{Name: "customer_feed"}, Alias: "s"},
			{Relation: load.Target, Alias: "c", Join: hql.LeftJoin, On: hql.Format("c.id = s.id and c.city = s.city and c.flag = 1")},
		},
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newWarehouse(t, hive, load, hql.Options{})
		w.Query("insert into dw.customer (id, name, city, flag) values (1, 'Ann', 'Oslo', 0), (1, 'Ann', 'Oslo', 0), (1, 'Ann', 'Oslo', 1)")
		w.feed("1, 'Ann', 'Lima'")
		for range 2 {
			w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		}
		wantLines(t, "the table", sortedRows(w.Query("select city, flag from dw.customer")), []string{"Oslo 0", "Oslo 0", "Oslo 0", "Lima 1"})
	})
}
