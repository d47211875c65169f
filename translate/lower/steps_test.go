package lower

import (
	"cmp"
	"flag"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/translate/bind"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/steps"
)

// stepsOf translates an Oracle script in the steps form.
func stepsOf(tb testing.TB, text string, known *mapping.Mapping) *hql.StepScripts {
	tb.Helper()
	project := bind.Project(oracle.Read("job.sql", text))
	define := func(name program.TableName) *program.Table {
		if i := slices.IndexFunc(project.Tables, func(t *program.Table) bool { return t.Name == name }); i >= 0 {
			return project.Tables[i]
		}
		return nil
	}
	rewritten, findings := steps.Rewrite(project.Runs[0].Steps, steps.Options{Define: define})
	if rewritten == nil {
		tb.Fatal(findings)
	}
	lowered, findings := Steps(rewritten, known, Options{})
	if finding.Gravest(findings) == finding.Blocks {
		tb.Fatal(findings)
	}
	scripts, err := hql.WriteSteps(lowered, hql.Script{File: hql.LoadFile, Base: hql.Table{Name: "job"}}, hql.Options{})
	if err != nil {
		tb.Fatal(err)
	}
	return scripts
}

func textOf(scripts *hql.StepScripts, name string) string {
	if i := slices.IndexFunc(scripts.Files, func(f hql.File) bool { return f.Name == name }); i >= 0 {
		return scripts.Files[i].Text
	}
	return ""
}

// postings reads and replaces one table, appends to another, and numbers rows: nothing in it can be done twice.
const postings = `
create table feed (id number(9), amount number(9));
create table balance (id number(9), total number(9));
create table journal (seq number(9), id number(9), amount number(9));
create sequence journal_seq;

-- Tonight's amounts.
merge into balance b using feed f on (b.id = f.id)
when matched then update set b.total = b.total + f.amount
when not matched then insert (id, total) values (f.id, f.amount);

insert into journal (seq, id, amount) select journal_seq.nextval, id, amount from feed;
`

const reload = `
create table feed (id number(9), amount number(9));
create table large (id number(9), amount number(9));
truncate table large;
insert into large select id, amount from feed where amount > 10;
`

func TestPlainReloadIsOneOverwrite(t *testing.T) {
	scripts := stepsOf(t, reload, nil)
	load := textOf(scripts, hql.LoadFile)
	if len(scripts.Files) != 2 || strings.Count(load, "\ninsert ") != 1 || !strings.Contains(load, "\ninsert overwrite table large\n") {
		t.Errorf("got %d files, and\n%s", len(scripts.Files), load)
	}
}

func TestEachStatementHasABlockAndTheScriptGrowsLinearly(t *testing.T) {
	size := func(statements int) int {
		text := postings + strings.Repeat("update balance b set total = total + 1 where id in (select id from feed);\n", statements)
		scripts := stepsOf(t, text, nil)
		load := textOf(scripts, hql.LoadFile)
		if len(scripts.Blocks) < statements+2 || !strings.Contains(load, "MERGE at job.sql:8\n-- Tonight’s amounts.") {
			t.Fatalf("%d statements have %d blocks:\n%s", statements+2, len(scripts.Blocks), load)
		}
		if strings.Contains(load, "insert overwrite table journal\n") {
			t.Fatalf("an append rewrites its table:\n%s", load)
		}
		return len(load)
	}
	if ten, twenty, forty := size(10), size(20), size(40); forty-twenty > (twenty-ten)*21/10 {
		t.Errorf("10, 20 and 40 statements take %d, %d and %d bytes", ten, twenty, forty)
	}
}

// site is a Hive with the tables of one job.
type site struct {
	*hivetest.Hive
	t       *testing.T
	scripts *hql.StepScripts
}

func newSite(t *testing.T, hive *hivetest.Hive, scripts *hql.StepScripts) site {
	t.Helper()
	hive.MustRun(textOf(scripts, hql.DDLFile), nil)
	return site{hive, t, scripts}
}

// feed makes the source give these rows of id and amount.
func (s site) feed(rows ...string) {
	s.t.Helper()
	s.Query("drop view if exists feed")
	s.Query("create view feed as select id, amount from (select inline(array(struct(" + strings.Join(rows, "), struct(") + "))) as (id, amount)) v")
}

func day(number string) hivetest.Vars {
	return hivetest.Vars{"run_ts": "2025-03-0" + number, "first_load": "true"}
}

// run requires that a script passes or, if a guard is given, that that stops it.
func (s site) run(file string, vars hivetest.Vars, guard hql.Guard) {
	s.t.Helper()
	results, err := s.Run(textOf(s.scripts, file), vars)
	if printed := results.Printed(); (err == nil) != (guard == "") || guard != "" && !strings.Contains(printed, "STOP "+string(guard)+": ") {
		s.t.Fatalf("%s printed %q and gave %.1500v, want %s", file, printed, err, cmp.Or(guard, "success"))
	}
}

func (s site) want(query string, rows ...string) {
	s.t.Helper()
	var got []string
	for _, row := range s.Query(query) {
		got = append(got, strings.Join(row, " "))
	}
	if slices.Sort(got); !slices.Equal(got, rows) {
		s.t.Fatalf("%s gives %q, want %q", query, got, rows)
	}
}

func TestStepsRunOnceANight(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		s := newSite(t, hive, stepsOf(t, postings, nil))
		s.feed("1, 10", "2, 20")
		s.run(hql.LoadFile, day("1"), "")

		// The second night dies between its tables, and leaves the first empty.
		s.feed("2, 5", "3, 0")
		statements := s.Split(textOf(s.scripts, hql.LoadFile))
		crash := slices.IndexFunc(statements, func(statement string) bool { return strings.Contains(statement, "insert into table journal\n") })
		if _, err := s.RunStatements(statements[:crash], day("2")); err != nil {
			t.Fatal(err)
		}
		s.Query("truncate table balance")
		s.run(hql.LoadFile, day("3"), hql.UnfinishedPublish)
		s.run(hql.PublishFile, nil, "")
		s.run(hql.LoadFile, day("2"), "")
		s.want("select * from balance", "1 10", "2 25", "3 0")
		s.want("select * from journal", "1 1 10", "2 2 20", "3 2 5", "4 3 0")

		s.feed("2, 5", "3, cast(null as int)")
		s.run(hql.LoadFile, day("2"), hql.AlreadyApplied)
		s.run(hql.RollbackFile, nil, "")
		s.want("select * from balance", "1 10", "2 20")
		s.want("select * from journal", "1 1 10", "2 2 20")
	})
}

var everyCrash = flag.Bool("every-crash", false, "stop the steps form after each statement that writes a lasting table, which takes minutes")

// A statement that dies may also leave the table that it overwrites empty.
func TestStepsRecoverFromEveryCrash(t *testing.T) {
	if !*everyCrash {
		t.Skip("there is no -every-crash")
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		s := newSite(t, hive, stepsOf(t, postings, nil))
		s.feed("1, 10")
		statements, nights := s.Split(textOf(s.scripts, hql.LoadFile)), 0
		for i, statement := range slices.Backward(statements) {
			_, written, overwrites := strings.Cut(statement, "insert overwrite table ")
			if !overwrites && (!strings.Contains(statement, "insert into table ") || strings.Contains(statement, "into table job__stops")) {
				continue
			}
			nights++
			vars := hivetest.Vars{"run_ts": "2025-03-" + strconv.Itoa(10+nights)}
			if _, err := s.RunStatements(statements[:i+1], vars); err != nil {
				t.Fatal(err)
			}
			if overwrites {
				s.Query("truncate table " + strings.Fields(written)[0])
			}
			s.run(hql.LoadFile, vars, "")
			n := strconv.Itoa(nights)
			s.want("select b.total div 10, j.n, j.highest from balance b cross join (select count(*) n, max(seq) highest from journal) j", n+" "+n+" "+n)
			t.Logf("recovered after statement %d", i+1)
		}
		s.run(hql.LoadFile, hivetest.Vars{"run_ts": "2025-03-11"}, hql.AlreadyApplied)
	})
}

const history = `
create table feed (id number(9), amount number(9));
create table dim (id number(9), amount number(9), since date, until date);
update dim d set until = sysdate where until is null and exists (select 1 from feed f where f.id = d.id and f.amount <> d.amount);
insert into dim select id, amount, sysdate, null from feed f where not exists (select 1 from dim d where d.id = f.id and d.until is null);
`

func TestStepsKeepAHistory(t *testing.T) {
	until := &program.Column{Table: mapping.Old, Name: "until", Type: program.Type{Kind: program.DateType}}
	scripts := stepsOf(t, history, &mapping.Mapping{
		Target: program.TableName{Name: "dim"}, Keys: []mapping.Key{{Column: "id"}}, Current: program.Apply(program.IsNull, until),
		Validity: mapping.Validity{From: "since", To: "until", OpenEnd: program.Null(), Ending: mapping.Exclusive},
	})
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		s := newSite(t, hive, scripts)
		s.feed("1, 10", "2, 20")
		s.run(hql.LoadFile, hivetest.Vars{"run_ts": "2025-03-01"}, hql.EmptyTable)
		s.Query("insert into dim values (1, 10, '2025-03-01 00:00:00', null)")
		s.feed("1, 11", "2, 20")
		s.run(hql.LoadFile, day("2"), "")
		s.feed("2, 21", "2, 22")
		s.run(hql.LoadFile, day("2"), hql.TwoCurrentRows)
		s.feed("1, 10")
		s.run(hql.LoadFile, day("2"), hql.EmptySource)
		s.feed("1, 10", "2, 21")
		s.run(hql.LoadFile, day("2"), "")
		s.want("select id, amount, day(since), until is null from dim", "1 10 1 true", "2 21 2 true")
		s.run(hql.CheckFile, nil, "")
	})
}

const daily = `
create table feed (id number(9), amount number(9));
create table sales (id int, amount int) partitioned by (dt string) stored as orc;
delete from sales where dt = to_char(sysdate, 'DD');
insert into sales select id, amount, to_char(sysdate, 'DD') from feed where amount > 0;
`

func TestStepsReloadOnePartition(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		s := newSite(t, hive, stepsOf(t, daily, nil))
		s.Query("insert into sales partition (dt = '01') values (1, 10)")
		s.Query("insert into sales partition (dt = '02') values (2, 20)")
		s.feed("3, 0")
		s.run(hql.LoadFile, day("2"), hql.OtherPartitions)
		s.feed("3, 30")
		s.run(hql.LoadFile, day("2"), "")
		s.want("select * from sales", "1 10 01", "3 30 02")

		s.Query("create table large (amount int, id int)")
		s = newSite(t, hive, stepsOf(t, reload, nil))
		s.run(hql.LoadFile, day("2"), hql.ColumnOrder)
	})
}
