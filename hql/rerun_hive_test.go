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
	w.mustRun(hql.LoadFile, runOn("2025-03-02"))
	w.wantRows("dw.customer", append(shown(history[0], history[2]),
		"2 2 Bo Rome 2025-01-01 2025-03-01 0",
		"4 7 Cy Bonn 2025-03-02 9999-12-31 1",
		"5 8 Di Riga 2025-03-02 2025-03-02 0",
		"6 2 Bo Kyiv 2025-03-02 9999-12-31 1")...)
}

func TestTwoRunsOnOneDayEndNoVersionBeforeItsStart(t *testing.T) {
	load := timedLoad(hql.DayBefore)
	load.NewKey[4].Value, load.NewVersion[4].Value = hql.RunTime, hql.RunTime
	load.Close[0].Value = text(hql.RunTime.String() + " - interval '1' day")
	w := newWarehouse(t, hivetest.Open(t, hivetest.Hive4), load, hql.Options{Layout: hql.SinglePassLayout})
	w.fill("dw.customer", "1, 1, 'Ann', 'Oslo', '2025-03-02 01:00:00', '9999-12-31', 1")
	w.feed("1, 'Ann', 'Lima'")
	w.mustRun(hql.LoadFile, runOn("2025-03-02 13:00:00"))
	w.wantRows("dw.customer",
		"1 1 Ann Oslo 2025-03-02 01:00:00 2025-03-02 01:00:00 0", "2 1 Ann Lima 2025-03-02 13:00:00 9999-12-31 00:00:00 1")
}

func TestCorrectionAdvancesNothingFromTheOldRow(t *testing.T) {
	load := customerLoad()
	extend := func(name string, role hql.Role, first, next hql.Expr) {
		load.Columns = append(load.Columns, hql.Column{Name: name, Type: "string", Role: role})
		load.NewKey, load.NewVersion = append(load.NewKey, set(name, first)), append(load.NewVersion, set(name, next))
	}
	extend("previous_city", hql.Carried, text("null"), oldValue("city"))
	extend("route", hql.Carried, newValue("city"), hql.Format("concat({1}, '>', {2})", oldValue("route"), newValue("city")))
	extend("known_as", hql.Tracked, newValue("name"), hql.Format("nvl({1}, {2})", newValue("name"), oldValue("known_as")))
	extend("change_type", hql.Carried, text("'I'"), text("'U'"))
	w := newWarehouse(t, hivetest.Open(t, hivetest.Hive4), load, hql.Options{Layout: hql.SinglePassLayout})
	w.Query("insert into dw.customer values (1, 1, 'Ann', 'Oslo', '2025-01-01', '9999-12-31', 1, null, null, 'Oslo', 'Ann', 'I')")
	for _, feed := range [][]string{{"1, 'An', 'Lime'", "2, 'Bo', 'Rom'"}, {"1, 'Anne', 'Lima'", "2, 'Bo', 'Rome'"}} {
		w.feed(feed...)
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
	}
	wantLines(t, "the table", sortedRows(w.Query("select sk, city, previous_city, route, known_as, change_type from dw.customer")),
		[]string{`1 Oslo \N Oslo Ann I`, `2 Rome \N Rom Bo I`, "3 Lima Oslo Oslo>Lime Anne U"})
}

func TestRunOlderThanTheLastStops(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), hql.Options{Layout: hql.SinglePassLayout})
	w.feed("1, 'Ann', 'Lima'")
	w.mustRun(hql.LoadFile, runOn("2025-03-05"))
	w.mustStop(hql.LoadFile, runOn("2025-03-04"), hql.BackdatedRun, "last loaded for 2025-03-05")
}

func TestAFixedStartIsNeverTakenForARerun(t *testing.T) {
	load := customerLoad()
	load.NewKey[4].Value, load.NewVersion[4].Value = text("'2025-01-01'"), text("'2025-01-01'")
	w := newWarehouse(t, hivetest.Open(t, hivetest.Hive4), load, hql.Options{Layout: hql.SinglePassLayout})
	w.fill("dw.customer", history[1])
	w.feed("2, 'Bo', 'Kyiv'")
	w.mustRun(hql.LoadFile, runOn(secondOfMarch))
	w.wantRows("dw.customer", "2 2 Bo Rome 2025-01-01 2025-03-01 0", "3 2 Bo Kyiv 2025-01-01 9999-12-31 1")
}
