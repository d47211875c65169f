package hql_test

import (
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

// findings runs a script, and returns the finding, key and start of each row that it prints.
func (w *warehouse) findings(file string, vars hivetest.Vars, wantToPass bool) []string {
	w.t.Helper()
	results, err := w.Run(w.scripts.Text(file), vars)
	if wantToPass != (err == nil) || err != nil && !strings.Contains(err.Error(), "assert_true") {
		w.t.Fatalf("%s printed %q, and its error is %v", file, results.Printed(), err)
	}
	var rows [][]string
	for _, result := range results {
		for _, row := range result.Rows {
			if len(row) > 1 {
				rows = append(rows, append(row[:1], row[2:]...))
			}
		}
	}
	return sortedRows(rows)
}

func TestCheckFindsPlantedFaults(t *testing.T) {
	gap := []string{"10, 10, '', '', '2025-01-01', '2025-01-30', 0", "11, 10, '', '', '2025-02-01', '9999-12-31', 1"}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newWarehouse(t, hive, customerLoad(), hql.Options{})
		w.fill("dw.customer", append(gap, history...)...)
		wantLines(t, "the audit", w.findings(hql.CheckFile, nil, true), []string{"gap 10 2025-01-01 sk = 10"})

		w.fill("dw.customer", append([]string{
			"20, 20, '', '', '2025-01-01', '9999-12-31', 1", "21, 20, '', '', '2025-02-01', '9999-12-31', 1",
			"30, 30, '', '', '2025-01-01', '2025-02-01', 0", "31, 30, '', '', '2025-02-01', '9999-12-31', 1",
			"40, 40, '', '', '2025-01-01', '9999-12-31', 1", "40, 41, '', '', '2025-01-01', '9999-12-31', 1",
			"50, 50, '', '', '2025-01-01', '2025-01-31', 1",
			"60, 60, '', '', '2025-01-01', '9999-12-31', 0",
			"70, 70, '', '', '2025-02-01', '2025-01-31', 0", "71, 70, '', '', '2025-02-01', '9999-12-31', 1",
			"80, 80, '', '', cast(null as string), '9999-12-31', 1",
		}, history...)...)
		wantLines(t, "the audit", w.findings(hql.CheckFile, nil, false), []string{
			"two-current-rows 20 2025-01-01 sk = 20", "two-current-rows 20 2025-02-01 sk = 21", "overlap 20 2025-01-01 sk = 20",
			"overlap 30 2025-01-01 sk = 30",
			"duplicate-surrogate-key 40 2025-01-01 sk = 40", "duplicate-surrogate-key 41 2025-01-01 sk = 40",
			"flag-disagrees 50 2025-01-01 sk = 50",
			"flag-disagrees 60 2025-01-01 sk = 60", "no-current-row 60 2025-01-01 sk = 60",
			"ends-before-start 70 2025-02-01 sk = 70",
			`null-start 80 \N sk = 80`,
		})
	})
}

// timedLoad keeps the time of day in its dates.
func timedLoad(ending hql.Ending) *hql.Load {
	load := customerLoad()
	load.Columns[4].Type, load.Columns[5].Type, load.Validity.Ending = "timestamp", "timestamp", ending
	return load
}

func TestCheckFollowsTheEnding(t *testing.T) {
	w := newWarehouse(t, hivetest.Open(t, hivetest.Hive4), timedLoad(hql.Exclusive), hql.Options{})
	w.fill("dw.customer",
		"1, 1, '', '', '2025-01-01 00:00:00', '2025-02-01 09:59:58', 0", "2, 1, '', '', '2025-02-01 10:00:00', '9999-12-31 00:00:00', 1",
		"3, 2, '', '', '2025-01-01 00:00:00', '2025-02-01 09:59:59', 0", "4, 2, '', '', '2025-02-01 10:00:00', '9999-12-31 00:00:00', 1",
		"5, 3, '', '', '2025-01-01 00:00:00', '2025-02-01 10:00:00', 0", "6, 3, '', '', '2025-02-01 10:00:00', '9999-12-31 00:00:00', 1")
	wantLines(t, "the audit", w.findings(hql.CheckFile, nil, true),
		[]string{"gap 1 2025-01-01 00:00:00 sk = 1", "gap 2 2025-01-01 00:00:00 sk = 3"})
	w.scripts = mustWrite(t, timedLoad(hql.SecondBefore), hql.Options{})
	wantLines(t, "the audit", w.findings(hql.CheckFile, nil, false),
		[]string{"gap 1 2025-01-01 00:00:00 sk = 1", "overlap 3 2025-01-01 00:00:00 sk = 5"})
}

func TestReconcileFindsPlantedFaults(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.Client = hivetest.CLI
		w := newWarehouse(t, hive, timedLoad(hql.DayBefore), hql.Options{})
		w.Query("create table dw.customer_legacy like dw.customer")
		row := func(sk, id, name, city, start string) string {
			return sk + ", " + id + ", " + name + ", '" + city + "', '2025-01-0" + start + ":00:00', '9999-12-31 00:00:00', 1"
		}
		const noName, noID = "cast(null as string)", "cast(null as int)"
		w.fill("dw.customer", row("1", "1", "'Ann'", "Oslo", "1 01"), row("2", noID, noName, "Rome", "1 01"))
		w.fill("dw.customer_legacy", row("7", "1", "'Ann'", "Oslo", "1 02"), row("8", noID, noName, "Rome", "1 01"))
		w.Query("insert overwrite table dw.customer_legacy select sk, id, name, city, start_dt, end_dt, flag, current_timestamp() from dw.customer_legacy")
		wantLines(t, "the comparison", w.findings(hql.ReconcileFile, hivetest.Vars{"dates_only": "true"}, true), nil)

		w.fill("dw.customer", row("1", "1", "'Ann'", "Oslo", "1 01"), row("2", "2", noName, "Rome", "1 01"),
			row("3", "3", "'Cy'", "Bern", "2 01"), row("4", "4", "'Di'", "Riga", "1 01"), row("5", "4", "'Di'", "Riga", "1 01"))
		w.fill("dw.customer_legacy", row("1", "1", "'Ann'", "Oslo", "1 02"), row("2", "2", "'Bo'", "Kyiv", "1 01"),
			row("3", "3", "'Cy'", "Bern", "1 01"), row("4", "4", "'Di'", "Riga", "1 01"))
		wantLines(t, "the comparison", w.findings(hql.ReconcileFile, nil, false), []string{
			"differs: start_dt 1 2025-01-01 table 2025-01-01 01:00:00, legacy 2025-01-01 02:00:00",
			"differs: name 2 2025-01-01 table NULL, legacy Bo",
			"differs: city 2 2025-01-01 table Rome, legacy Kyiv",
			"missing 3 2025-01-01 ", "extra 3 2025-01-02 ", "extra 4 2025-01-01 ",
		})
	})
}

func TestCheckNeedsTheHivevarsThatItReads(t *testing.T) {
	load := customerLoad()
	load.Current = hql.Format("{1} > "+hql.RunTime.String(), oldValue("end_dt"))
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), load, hql.Options{})
	w.mustStop(hql.CheckFile, nil, hql.BadHivevar, "run_ts")
	w.mustRun(hql.CheckFile, runOn(secondOfMarch))
}

func TestReconcileCountsRowsAndFollowsADurableKey(t *testing.T) {
	load := customerLoad()
	load.Columns[2].Role = hql.Generated
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), load, hql.Options{})
	w.Query("create table dw.customer_legacy like dw.customer")
	renamed := func(first, second string) []string {
		return []string{strings.Replace(history[0], "Ann", first, 1), history[1], strings.Replace(history[2], "Ann", second, 1)}
	}
	w.fill("dw.customer_legacy", renamed("70", "70")...)
	printed := w.MustRun(w.scripts.Text(hql.ReconcileFile)+w.scripts.Text(hql.CheckFile), nil).Printed()
	if !strings.Contains(printed, "COMPARED 3 rows with 3 ") || !strings.Contains(printed, "CHECKED 3 rows") {
		t.Errorf("printed %q", printed)
	}
	w.fill("dw.customer_legacy", renamed("70", "71")...)
	wantLines(t, "the comparison", w.findings(hql.ReconcileFile, nil, false), []string{"varies: name 1  values: table 1, legacy 2"})
}
