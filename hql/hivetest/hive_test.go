package hivetest

import (
	"errors"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func wantRows(t *testing.T, got [][]string, want ...[]string) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("rows = %q, want %q", got, want)
	}
}

func TestValuesKeepTheirText(t *testing.T) {
	ForEachVersion(t, func(t *testing.T, hive *Hive) {
		got := hive.Query(`select '中\t\n', 'NULL', '', cast(null as int), cast(1.50 as decimal(9,4)),
			cast('2025-03-01 00:00:00' as timestamp), cast('9999-12-31' as date)`)
		wantRows(t, got, []string{"中\t\n", "NULL", "", Null, "1.5", "2025-03-01 00:00:00", "9999-12-31"})
	})
	got := OpenH2(t).Query(`select '', 'a' || null, cast(1.50 as number(9,4)), to_date('20250301', 'YYYYMMDD') from dual`)
	wantRows(t, got, []string{Null, "a", "1.5", "2025-03-01 00:00:00"})
}

func TestScriptStopsAtTheFailingStatement(t *testing.T) {
	ForEachVersion(t, func(t *testing.T, hive *Hive) {
		results, err := hive.Run(`
create table t (k int) stored as parquet;
insert into t values (${hivevar:k}), (2);
insert into t values (3);
select 'sum', sum(t.k) from t;
select assert_true(count(*) = 0) from t where t.k > 0;
drop table t;`, Vars{"k": "7"})
		if refusal, ok := errors.AsType[*Error](err); !ok || !strings.Contains(refusal.Statement, "assert_true") {
			t.Fatalf("error = %v, want the assertion to fail", err)
		}
		if got := results.Printed(); got != "sum\t12\n" {
			t.Errorf("printed %q", got)
		}
		if results[3].Counters.RowsScanned != 3 || results.CPU() == 0 {
			t.Errorf("counters = %+v and CPU = %v, want 3 rows scanned and some time", results[3].Counters, results.CPU())
		}
		if err := os.RemoveAll(hive.TableDir("t")); err != nil {
			t.Fatal(err)
		}
		wantRows(t, hive.Query("select t.k from t"))
	})
}

func TestClientsSplitByTheirOwnRules(t *testing.T) {
	const script = "select 1 -- a; b\n;\nselect ';';\n"
	ForEachVersion(t, func(t *testing.T, hive *Hive) {
		for client, want := range map[Client]int{Beeline: 2, CLI: 3} {
			hive.Client = client
			if got := hive.Split(script); len(got) != want {
				t.Errorf("%s sends %q, want %d statements", client, got, want)
			}
		}
	})
}

func TestNothingOutlivesItsSessionOrAReset(t *testing.T) {
	ForEachVersion(t, func(t *testing.T, hive *Hive) {
		hive.MustRun("create database d; use d; create temporary table tmp (k int); set my.setting=1;", Vars{"v": "1"})
		const probe = "select '${hiveconf:my.setting}', '${hivevar:v}', current_database()"
		wantRows(t, hive.Query(probe), []string{"1", "1", "d"})

		hive.NewSession(nil)
		wantRows(t, hive.Query(probe), []string{"${hiveconf:my.setting}", "${hivevar:v}", "default"})
		wantRows(t, hive.Query("show tables in d"))

		hive.Reset()
		wantRows(t, hive.Query("show databases"), []string{"default"})
	})
}

func TestExplainCompilesWithTheOptimizerAndRunsNothing(t *testing.T) {
	ForEachVersion(t, func(t *testing.T, hive *Hive) {
		hive.Query("create table t (k int)")
		// Hive falls back in silence when its optimizer trips over a setting of ours.
		plan, err := hive.Explain("insert into t select a.k from t a join t b on a.k = b.k")
		if err != nil || !strings.Contains(plan, "Plan optimized by CBO") {
			t.Errorf("error %v, plan:\n%s", err, plan)
		}
		if _, err := hive.Explain("insert into t values (1)"); err != nil {
			t.Error(err)
		}
		wantRows(t, hive.Query("select t.k from t"))
		if _, err := hive.Explain("select t.absent from t"); err == nil {
			t.Error("an unknown column compiled")
		}
	})
}

func TestTimeoutStopsTheJVMAndTheNextTestGetsANewOne(t *testing.T) {
	t.Run("times out", func(t *testing.T) {
		h2 := OpenH2(t)
		_, err := h2.process.call(0, "exec", "select sum(x * x) from system_range(1, 1e12)")
		if err == nil || !strings.Contains(err.Error(), "no answer") {
			t.Errorf("error = %v, want a timeout", err)
		}
		if _, err := os.Stat(h2.process.dir); err == nil {
			t.Error("its files are still there")
		}
	})
	t.Run("recovers", func(t *testing.T) {
		wantRows(t, OpenH2(t).Query("select 1 from dual"), []string{"1"})
	})
}

func TestAMissingJDKIsNamed(t *testing.T) {
	t.Setenv("JAVA8_HOME", t.TempDir())
	if _, err := jdk8.java(); !errors.Is(err, errMissingTool) || !strings.Contains(err.Error(), "JAVA8_HOME") {
		t.Errorf("error = %v, want one that names JAVA8_HOME", err)
	}
}

func TestParseVersions(t *testing.T) {
	for list, want := range map[string][]Version{
		"": {Hive4}, "all": {Hive4, Hive31, Hive23}, "2.3, 4": {Hive23, Hive4}, "3": nil,
	} {
		if got, err := parseVersions(list); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("parseVersions(%q) = %v, %v; want %v", list, got, err, want)
		}
	}
}
