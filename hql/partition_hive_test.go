package hql_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

func TestConvertedTableIsLoadedWithoutItsOldVersions(t *testing.T) {
	// The highest key is that of a closed row.
	const deleted = "9, 9, 'Eve', 'Riga', '2025-01-01', '2025-01-31', 0"
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newLoadedWarehouse(t, hive, customerLoad(), hql.Options{})
		w.fill("dw.customer", append([]string{deleted}, history...)...)
		w.scripts = mustWrite(t, customerLoad(), hql.Options{Layout: hql.PartitionedLayout})
		w.mustRun(hql.ConvertFile, nil)
		w.wantRows("dw.customer_unpartitioned", append(shown(history...), shown(deleted)...)...)

		// A night that opened this file would fail.
		unreadable := filepath.Join(w.TableDir("dw.customer"), "scd_part=closed_converted", "unreadable")
		if err := os.WriteFile(unreadable, []byte("not Parquet"), 0o600); err != nil {
			t.Fatal(err)
		}
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.remove([]string{unreadable})
		wantLines(t, "the table", sortedRows(w.Query("select sk, city, flag, scd_part from dw.customer")),
			[]string{"1 Oslo 0 closed_converted", "9 Riga 0 recent", "2 Rome 0 recent", "3 Lima 1 current", "10 Kyiv 1 current"})
	})
}

func TestTableThatTheSiteHasPartitioned(t *testing.T) {
	load := customerLoad()
	load.Columns[5], load.Columns[7] = load.Columns[7], load.Columns[5]
	load.PartitionColumns = 1
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		w := newWarehouse(t, hive, load, hql.Options{})
		w.Query("insert into dw.customer partition (end_dt = '9999-12-31') values (2, 2, 'Bo', 'Rome', '2025-01-01', null, 1)")
		w.feed("2, 'Bo', 'Kyiv'")
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer", "2 2 Bo Rome 2025-01-01 2025-03-01 0", "3 2 Bo Kyiv 2025-03-02 9999-12-31 1")

		w.feed("2, 'Bo', 'Rome'")
		w.mustStop(hql.LoadFile, runOn(secondOfMarch), hql.EmptiedPartition, "(2025-03-01)")
		w.Query("alter table dw.customer drop partition (end_dt = '2025-03-01')")
		w.mustRun(hql.PublishFile, nil)
		w.wantRows("dw.customer", shown(history[1])...)
		if partitions, _ := w.partitions("dw.customer"); !slices.Equal(partitions, []string{"end_dt=9999-12-31"}) {
			t.Errorf("the partitions are %v", partitions)
		}
	})
}
