package hql_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

// loaded is history after the run of 2 March.
var loaded = append(shown(history[0], history[2]), "2 2 Bo Rome 2025-01-01 2025-03-01 0", "4 2 Bo Kyiv 2025-03-02 9999-12-31 1")

func isPublish(statement string) bool {
	words := strings.Join(strings.Fields(statement), " ")
	return strings.Contains(words, "insert overwrite table dw.customer ")
}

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

// Stopping after a statement that leaves nothing behind is the same as stopping after the one before it. Each attempt
// gets one write further than the last, and corrects it, so the undo table must survive too.
func TestCrashAfterEachStatement(t *testing.T) {
	for _, options := range []hql.Options{{Layout: hql.SinglePassLayout, KeepPrevious: true}, {Layout: hql.PartitionedLayout}} {
		t.Run(string(options.Layout), func(t *testing.T) {
			w := newLoadedWarehouse(t, hivetest.Open(t, hivetest.Hive4), customerLoad(), options)
			w.archiveEachNight()
			statements := w.Split(w.scripts.Text(hql.LoadFile))
			for i, statement := range statements {
				if !strings.Contains(statement, "insert overwrite table") {
					continue
				}
				city := "Kyiv" + strconv.Itoa(i)
				w.feed("1, 'Ann', 'Lima'", "2, 'Bo', '"+city+"'")
				if _, err := w.RunStatements(statements[:i+1], runOn(secondOfMarch)); err != nil {
					t.Fatal(err)
				}
				w.recover(runOn(secondOfMarch))
				w.wantRows("dw.customer", append(loaded[:3:3], strings.Replace(loaded[3], "Kyiv", city, 1))...)
			}
		})
	}
}

func TestCrashDuringThePublish(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{})
		statements := w.Split(w.scripts.Text(hql.LoadFile))
		if _, err := w.RunStatements(statements[:slices.IndexFunc(statements, isPublish)], runOn(secondOfMarch)); err != nil {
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
