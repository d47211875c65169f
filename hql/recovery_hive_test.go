package hql_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

// loaded is history after the run of 2 March.
var loaded = append(shown(history[0], history[2]), "2 2 Bo Rome 2025-01-01 2025-03-01 0", "4 2 Bo Kyiv 2025-03-02 9999-12-31 1")

// recover does as the runbook says: run the load again, and publish.hql if it says so.
func (w *warehouse) recover(vars hivetest.Vars) {
	w.t.Helper()
	results, err := w.Run(w.scripts.Text(hql.LoadFile), vars)
	switch {
	case err == nil:
	case strings.Contains(results.Printed(), "STOP "+string(hql.UnfinishedPublish)):
		w.mustRun(hql.PublishFile, nil)
	default:
		w.t.Fatalf("the rerun printed %q and failed: %v", results.Printed(), err)
	}
}

func (w *warehouse) dataFiles(table string) []string {
	w.t.Helper()
	var files []string
	err := filepath.WalkDir(w.TableDir(table), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		w.t.Fatal(err)
	}
	return files
}

func (w *warehouse) remove(files []string) {
	w.t.Helper()
	for _, file := range files {
		if err := os.Remove(file); err != nil {
			w.t.Fatal(err)
		}
	}
}

// state reads all that a statement could leave behind for the next session.
func (w *warehouse) state() string {
	w.t.Helper()
	return strings.Join(slices.Concat(w.rows("dw.customer"), []string{"/"}, w.rows("dw.customer_tmp"), []string{"/"}, w.rows("dw.customer_prev"),
		sortedRows(w.Query("select * from dw.customer_tmp_seal"))), "\n")
}

func TestCrashAfterEachStatement(t *testing.T) {
	options := hql.Options{Layout: hql.SinglePassLayout, KeepPrevious: true}
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), options)
	statements := w.Split(w.scripts.Text(hql.LoadFile))

	// Stopping after a statement that leaves nothing behind is the same as stopping after the one before it.
	stops, last := []int{len(statements) / 2}, w.state()
	w.NewSession(runOn(secondOfMarch))
	for i, statement := range statements {
		w.Query(statement)
		if now := w.state(); now != last {
			stops, last = append(stops, i+1), now
		}
	}
	if len(stops) != 5 {
		t.Fatalf("stops are %v, want one before any write and one each after the build, the seal, the copy and the publish", stops)
	}
	for _, stop := range stops {
		w.MustRun("truncate table dw.customer_tmp;\ntruncate table dw.customer_tmp_seal;\ntruncate table dw.customer_prev;", nil)
		w.fill("dw.customer", history...)
		if _, err := w.RunStatements(statements[:stop], runOn(secondOfMarch)); err != nil {
			t.Fatal(err)
		}
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer", loaded...)
	}
}

func TestCrashDuringThePublish(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{})
		statements := w.Split(w.scripts.Text(hql.LoadFile))
		if _, err := w.RunStatements(statements[:len(statements)-1], runOn(secondOfMarch)); err != nil {
			t.Fatal(err)
		}
		// The next night must not go on as if this one had been published.
		w.mustStop(hql.LoadFile, runOn("2025-03-03"), hql.UnfinishedPublish)

		// The old files are gone and no new one has arrived. Declaring a first load is no way round.
		w.remove(w.dataFiles("dw.customer"))
		w.mustStop(hql.LoadFile, hivetest.Vars{"run_ts": secondOfMarch, "first_load": "true"}, hql.UnfinishedPublish, "has 0 rows", "made 4")
		w.wantRows("dw.customer_tmp", loaded...)

		// All new files but one have arrived, so the table has as many rows as before, and as many current ones.
		w.MustRun("insert overwrite table dw.customer select * from dw.customer_tmp where sk <> 2;", nil)
		arrived := w.dataFiles("dw.customer")
		w.MustRun("insert into dw.customer select * from dw.customer_tmp where sk = 2;", nil)
		w.remove(slices.DeleteFunc(w.dataFiles("dw.customer"), func(file string) bool { return slices.Contains(arrived, file) }))
		w.recover(runOn(secondOfMarch))
		w.wantRows("dw.customer", loaded...)

		// A tmp table that has lost files itself is never published.
		w.remove(w.dataFiles("dw.customer_tmp")[:1])
		w.mustStop(hql.PublishFile, nil, hql.UncheckedTmp)
	})
}

func TestPublishKeepsRowsAddedSinceTheLoad(t *testing.T) {
	w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), hql.Options{Layout: hql.SinglePassLayout})
	w.mustRun(hql.LoadFile, runOn(secondOfMarch))
	w.Query("insert into dw.customer values (9, 9, 'Eve', 'Riga', '2025-03-02', '9999-12-31', 1, null)")
	w.mustStop(hql.PublishFile, nil, hql.HistoryShrinks, "grown to 5 rows")
	w.Query("insert into dw.customer_tmp select * from dw.customer where sk = 4")
	w.mustStop(hql.PublishFile, nil, hql.TwoCurrentRows)
}

func TestRollback(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.Client = hivetest.CLI
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{Layout: hql.SinglePassLayout, KeepPrevious: true})
		w.mustStop(hql.RollbackFile, nil, hql.NoPreviousTable)
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer", loaded...)
		w.remove(w.dataFiles("dw.customer"))
		w.mustRun(hql.RollbackFile, nil)
		w.wantRows("dw.customer", shown(history...)...)
		w.mustStop(hql.PublishFile, nil, hql.UncheckedTmp)
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer", loaded...)
	})
}
