package hivetest

import (
	"strings"
	"testing"
)

func TestServerIsTheSiteThatWasAskedFor(t *testing.T) {
	server := OpenServer(t, Site{StrictManagedTables: true, TimeZone: "Asia/Shanghai"})
	wantRows(t, server.Query("select from_unixtime(0)"), []string{"1970-01-01 08:00:00"})
	if _, err := server.Exec("create table t (k int) stored as parquet"); err == nil || !strings.Contains(err.Error(), "strict managed") {
		t.Errorf("error = %v, want the managed table refused", err)
	}
	printed, err := server.RunBeeline("select ${hivevar:k} + 1;\nset hive.exec.scratchdir=/x;\nselect 'went on';\n", Vars{"k": "4710"})
	if !strings.Contains(printed, "| 4711 ") || strings.Contains(printed, "| went on") || err == nil || !strings.Contains(err.Error(), "Cannot modify") {
		t.Errorf("Beeline printed %q with the error %v, want a sum and then a refused setting", printed, err)
	}
}

func TestMapReduce(t *testing.T) {
	ForEachVersion(t, func(t *testing.T, hive *Hive) {
		if hive.MapReduce = true; hive.Version != Hive23 {
			t.Skip("only Hive 2.3 has it as its default")
		}
		const join = "select count(*) from t a join t b on a.k = b.k"
		printed := hive.MustRun("create table t stored as orc as select explode(array(1, 1, 2)) as k;\n"+join+";\nexplain "+join+";", nil).Printed()
		if !strings.HasPrefix(printed, "5\n") || !strings.Contains(printed, "Map Reduce") {
			t.Errorf("printed %s", printed)
		}
	})
}
