package translate

import (
	"os"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	return string(must(os.ReadFile(path)))
}

// deployable translates the files, and returns the DDL of the sources and of the only load, and its nightly script.
func deployable(t *testing.T, files map[string]string, configuration string) (ddl, nightly string, load *Load) {
	t.Helper()
	inProject(t, files)
	project := open(t, configuration)
	if len(project.Loads) != 1 {
		t.Fatalf("%d loads; the jobs are %+v", len(project.Loads), project.Jobs)
	}
	load = project.Loads[0]
	own, written := load.File(hql.DDLFile)
	if !written {
		t.Fatalf("%+v", load.Findings)
	}
	for _, source := range project.Sources() {
		ddl += source.DDL
	}
	return ddl + own.Text, load.Script().Text, load
}

func wantHiveRows(t *testing.T, rows [][]string, want ...string) {
	t.Helper()
	var got []string
	for _, row := range rows {
		got = append(got, strings.NewReplacer(hivetest.Null, "-", " 00:00:00", "", "2025-", "").Replace(strings.Join(row, " ")))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// Each job was once called ready and gave other rows than these, which were worked out from the job by hand.
func TestOnceWrongJobsGiveTheRightRowsOnHive(t *testing.T) {
	type night struct{ day, setUp string }
	for name, c := range map[string]struct {
		table  string
		nights []night
		want   []string
	}{
		"anti-join": {"hist", []night{
			{"03-01", "insert into src values (1, 'T'), (2, 'X'), (3, 'T'), (4, 'X');\ninsert into barred values (1), (2);"},
		}, []string{"2 X 03-01 -", "3 T 03-01 -", "4 X 03-01 -"}},
		"restated-version": {"h01", []night{
			{"03-09", "insert into h01 values (1, 'AA', '2025-03-01', '9999-12-31');\ninsert into s01 values (1, 'BB', '2025-03-01');"},
		}, []string{"1 BB 03-01 9999-12-31"}},
		"same-start-later-night": {"h12", []night{
			{"03-01", "insert into s12 values (1, 100, '2025-03-01');"},
			{"03-09", "insert overwrite table s12 values (1, 110, '2025-03-01');"},
			{"03-09", "insert overwrite table s12 values (1, 120, '2025-03-01');"},
		}, []string{"1 1 100 03-01 03-01 N", "1 2 120 03-01 9999-12-31 Y"}},
		"late-row": {"h19", []night{
			{"03-09", "insert into h19 values (1, 'AA', '2025-03-01', '9999-12-31', 'Y');\ninsert into s19 values (1, 'AA', '2025-02-01');"},
		}, []string{"1 AA 02-01 03-01 N", "1 AA 03-01 9999-12-31 Y"}},
		"type3-rerun": {"dim_rep", []night{
			{"03-02", "insert into dim_rep values (1, 7, 'EAST', null, 10, '2025-03-01', '9999-12-31');\ninsert into stg_rep values (7, 'EAST', 20);"},
			{"03-02", "insert overwrite table stg_rep values (7, 'WEST', 20);"},
		}, []string{"1 7 EAST - 10 03-01 03-02", "2 7 WEST EAST 20 03-02 9999-12-31"}},
		"one-system-behind": {"h23", []night{
			{"03-02", "insert into h23 values ('LN', 'a', 'x', '2025-03-05', '3000-12-31'), ('CBS', 'a', 'y', '2025-03-01', '3000-12-31');\n" +
				"insert into s23 values ('a', 'z');"},
		}, []string{"CBS a y 03-01 03-02", "CBS a z 03-02 3000-12-31", "LN a x 03-05 3000-12-31"}},
	} {
		t.Run(name, func(t *testing.T) {
			hive := hivetest.Open(t, hivetest.Hive4)
			ddl, nightly, _ := deployable(t, map[string]string{"job.sql": readFile(t, "testdata/hive/"+name+".sql")}, "")
			hive.MustRun(ddl, nil)
			for _, n := range c.nights {
				day := "2025-" + n.day
				hive.MustRun(n.setUp+"\n"+nightly, hivetest.Vars{"run_ts": day, "p_as_of": day, "p_dt": day, "first_load": "true"})
			}
			wantHiveRows(t, hive.Query("select * from "+c.table), c.want...)
		})
	}
}

// The scripts in testdata/released are those that the first release wrote for the sample.
func TestALoadOfTheFirstReleaseGoesOn(t *testing.T) {
	oldDDL, oldLoad := readFile(t, "testdata/released/ddl.hql"), readFile(t, "testdata/released/load.hql")
	files := map[string]string{}
	for _, name := range []string{"schema.sql", "load_customer.sql"} {
		files[name] = readFile(t, "../samples/update-insert/"+name)
	}
	hive := hivetest.Open(t, hivetest.Hive4)
	_, nightly, load := deployable(t, files, "")
	on := func(day string) hivetest.Vars { return hivetest.Vars{"run_ts": "2025-03-0" + day + " 01:00:00"} }
	const rows = "select customer_sk, customer_no, city, start_dt, end_dt, is_current from dw.dim_customer"

	hive.MustRun(oldDDL+"insert into dw.dim_customer values (5, 1, null, 'Oslo', null, null, '2025-01-01', '9999-12-31', 'Y');", nil)
	hive.Query("create database crm_stg")
	hive.Query("create table crm_stg.customer (customer_no bigint, city string, is_test string, full_name string, tier string, email string)")
	feed := func(first, second string) string {
		return "insert overwrite table crm_stg.customer values (1, '" + first + "', 'N', '', '', ''), (2, '" + second + "', 'N', '', '', '');\n"
	}
	// The old script dies before its publish, which the new one finishes.
	statements := hive.Split(feed("Lima", "Rome") + oldLoad)
	if _, err := hive.RunStatements(statements[:len(statements)-1], on("2")); err != nil {
		t.Fatal(err)
	}
	publish, _ := load.File(hql.PublishFile)
	hive.MustRun(publish.Text, nil)
	loaded := []string{"5 1 Oslo 01-01 03-01 N", "6 2 Rome 03-02 9999-12-31 Y", "7 1 Lima 03-02 9999-12-31 Y"}
	hive.MustRun(nightly, on("2"))
	wantHiveRows(t, hive.Query(rows), loaded...)
	if printed, _ := hive.Run(feed("Bern", "Rome")+nightly, on("2")); !strings.Contains(printed.Printed(), "STOP repeated-run") {
		t.Errorf("a correction of a night that cannot be taken back printed %q", printed.Printed())
	}
	hive.MustRun(nightly, on("3"))
	wantHiveRows(t, hive.Query(rows), loaded[0], loaded[1], "7 1 Lima 03-02 03-02 N", "8 1 Bern 03-03 9999-12-31 Y")
}

const chineseJob = `
create table cn.src (id number(9), 名称 varchar2(50), state varchar2(20), seen date);
create table cn.dim (id number(9), 名称 varchar2(50), kind varchar2(20), seen date, start_dt date, end_dt date);
update cn.dim d set end_dt = trunc(sysdate) where end_dt = date '9999-12-31'
   and exists (select 1 from cn.src s where s.id = d.id and s.state <> '测试' and s.state <> '&skipped' and decode(s.名称, d.名称, 0, 1) = 1);
insert into cn.dim
select s.id, s.名称, '直营', s.seen, trunc(sysdate), date '9999-12-31' from cn.src s where s.state <> '测试' and s.state <> '&skipped'
   and not exists (select 1 from cn.dim d where d.id = s.id and d.end_dt = date '9999-12-31');`

func TestARealClientAndServerChangeNothing(t *testing.T) {
	server := hivetest.OpenServer(t, hivetest.Site{StrictManagedTables: true, TimeZone: "Asia/Shanghai"})
	const configuration, utf8 = "external_tables: true", "LC_ALL=C.UTF-8"
	ddl, nightly, _ := deployable(t, map[string]string{
		"job.sql": strings.ReplaceAll(chineseJob, "名称", "name"), "decisions/cn.dim.yaml": "version: 1\nform: template",
	}, configuration)
	// ORC holds the hour that Shanghai skipped in 1988.
	ddl = strings.Replace(ddl, "stored as parquet", "stored as orc", 1)
	const rows = `insert into cn.src values (1, 'a', 'x', null), (2, 'b', '\u6D4B\u8BD5', null), (3, 'c', 'gap', '1988-04-17 02:30:00');` + "\n"
	run := func(script, skipped, want string, env ...string) {
		t.Helper()
		printed, err := server.RunBeeline(script, hivetest.Vars{"run_ts": "2025-03-01", "first_load": "true", "skipped": skipped}, env...)
		if err != nil {
			printed += err.Error()
		}
		if !strings.Contains(printed, want) || (err == nil) != strings.Contains(want, "LOADED") {
			t.Fatalf("with %s, want %q in:\n%s", skipped, want, printed)
		}
	}
	run(ddl+rows+nightly, "x", "| STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of (3).")
	run(nightly, `g\ap`, "cannot find field bad-hivevar skipped=")
	run(nightly, "间隙", "| STOP bad-hivevar: skipped")
	run(nightly, "gap", "| LOADED rows_read 1, new_keys 1,")
	wantHiveRows(t, server.Query("select id, kind from cn.dim"), "1 直营")

	ddl, nightly, _ = deployable(t, map[string]string{
		"job.sql": strings.NewReplacer("名称", "name", "cn.dim", "cn.own").Replace(chineseJob), "decisions/cn.own.yaml": "version: 1\nform: steps",
	}, configuration)
	run(ddl+nightly, "x", "| STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of cn.own.")

	inProject(t, map[string]string{"job.sql": `create table cn.src (id number(9), seen date); create table cn.seen (id number(9), seen date);
		truncate table cn.seen; insert into cn.seen select id, seen from cn.src where id <> &skipped;`})
	reload := open(t, configuration).JobLoads[0]
	setUp, _ := reload.File(hql.DDLFile)
	run(setUp.Text+reload.Script().Text, "1", "| STOP inexact-time: in the time zone of the server, Parquet would alter a date or time of cn.seen.")

	ddl, _, _ = deployable(t, map[string]string{"job.sql": strings.ReplaceAll(chineseJob, "cn.", "zh.")}, configuration)
	_, ddl, _ = strings.Cut(ddl, "-- Creates the tables of")
	run("--"+ddl, "x", "| STOP bad-encoding")
	run("--"+ddl+"select 'LOADED', count(t.`名称`) from zh.dim t;", "x", "| LOADED", utf8)
}
