package hql_test

import (
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

func TestSinglePassOverwritesClosedRowsOnMapReduceToo(t *testing.T) {
	load := customerLoad()
	load.Comparisons = []hql.Expr{differs("city")}
	load.Overwrites = []hql.Overwrite{{Test: differs("name"), Set: []hql.Assignment{set("name", newValue("name"))}, Scope: hql.AllVersions}}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		hive.MapReduce = hive.Version == hivetest.Hive23
		w := newLoadedWarehouse(t, hive, load, hql.Options{Layout: hql.SinglePassLayout})
		w.feed("1, 'Anna', 'Lima'", "2, 'Bo', 'Kyiv'", "7, 'Cy', 'Bern'")
		w.mustRun(hql.LoadFile, runOn(secondOfMarch))
		w.wantRows("dw.customer",
			"1 1 Anna Oslo 2025-01-01 2025-02-28 0",
			"2 2 Bo Rome 2025-01-01 2025-03-01 0",
			"3 1 Anna Lima 2025-03-01 9999-12-31 1",
			"4 7 Cy Bern 2025-03-02 9999-12-31 1",
			"5 2 Bo Kyiv 2025-03-02 9999-12-31 1")
	})
}
