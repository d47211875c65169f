package steps_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/steps"
	"scd2hive/translate/steps/dmltest"
)

const schema = `
create table s (k number(9), v number(9));
create table t (k number(9), v number(9));
create table u (k number(9) primary key, v number(9) not null check (v < 100));
create table h (sk number(9), k number(9), v number(9), live number(1));
create table c (k number(9), code char(3));
create sequence q;
create sequence tens start with 100 increment by 10;
create sequence falling start with -1 increment by -1;
`

// rowsOf turns "s: 1 10, 2 -; t: 1 5" into inserts.
func rowsOf(text string) string {
	var inserts strings.Builder
	for table := range strings.SplitSeq(text, ";") {
		name, rows, found := strings.Cut(table, ":")
		for row := range strings.SplitSeq(rows, ",") {
			if cells := strings.Fields(row); found {
				for i, cell := range cells {
					if cell == "-" {
						cells[i] = "null"
					}
				}
				fmt.Fprintf(&inserts, "insert into %s values (%s);\n", name, strings.Join(cells, ", "))
			}
		}
	}
	return inserts.String()
}

func block(body string) string {
	return "declare n number := 0; m number; whole number(3); word varchar2(3);\nbegin\n" + body + "\nend;\n/\n"
}

const perRowHistory = `
  begin
    select sk, v into n, m from h where k = r.k and live = 1;
    if m <> r.v then
      update h set live = 0 where sk = n;
      insert into h values (q.nextval, r.k, r.v, 1);
    end if;
  exception when no_data_found then
    insert into h values (q.nextval, r.k, r.v, 1);
  end;
end loop;`

const perGroup = "for r in (select k from u) loop insert into t select k, v from s where k = r.k and (k, v) not in (select k, v from t); end loop;"

// perDay reads s as the keys v of day k, and keeps in h the days sk and v on which a key came and went.
const perDay = `
  update h set live = 0, v = d where live = 1 and not exists (select 1 from s where s.k = d and s.v = h.k);
  insert into h select d, v, null, 1 from s where k = d and not exists (select 1 from h where h.k = s.v and live = 1);
end loop;`

// The wanted rows are worked out by hand. A guard's name stands for a stop.
func TestRowsAfterANight(t *testing.T) {
	for _, test := range []struct{ name, job, before, want string }{
		{"a delete keeps the rows where its condition is NULL", "delete from t where v > 1;", "t: 1 1, 2 2, 3 -", "t: 1 1, 3 -"},
		{"a delete also takes rows that the job has added", "insert into t select * from s; delete from t where v = 2;", "s: 1 1, 2 2; t: 3 2, 4 4", "t: 1 1, 4 4"},
		{"an update reads the old row", "update t set k = v, v = k;", "t: 1 2", "t: 2 1"},
		{"a subquery that finds nothing sets NULL", "update t set (k, v) = (select k + 10, v from s where s.k = t.k);", "s: 1 7; t: 1 1, 2 2", "t: - -, 11 7"},
		{"DELETE WHERE sees the rounded new value", "merge into t using s on (t.k = s.k) when matched then update set t.v = s.v / 4 delete where t.v = 2;",
			"s: 1 7, 2 12; t: 1 0, 2 0, 3 2", "t: 2 3, 3 2"},
		{"a merge does not meet what it inserts", "merge into t using s on (t.k = s.k) when matched then update set t.v = 0 when not matched then insert values (s.k, s.v);",
			"s: 1 1, 1 2", "t: 1 1, 1 2"},
		{"a merge may meet a row twice if it changes it once", "merge into t using s on (t.k = s.k) when matched then update set t.v = s.v where s.v > 1;",
			"s: 1 1, 1 2; t: 1 0, 1 9", "t: 1 2, 1 2"},
		{"a merge that changes a row twice stops", "merge into t using s on (t.k = s.k) when matched then update set t.v = s.v;", "s: 1 1, 1 2; t: 1 0", "merge-meets-row-twice"},
		{"a broken key stops, though a later delete would mend it", "insert into u select * from s; delete from u where v = 2;", "s: 1 2; u: 1 1", "unique-key"},
		{"NULL stops", "update u set v = (select v from s where s.k = u.k);", "u: 1 1", "not-null"},
		{"a check stops", "insert into u select * from s;", "s: 1 100", "check-constraint"},
		{"LOG ERRORS skips the rows at fault", "insert into u select * from s log errors reject limit unlimited;", "s: 1 5, 2 -, 3 100, 4 4; u: 1 1", "u: 1 1, 4 4"},
		{"ROWID tells equal rows apart", "delete from t a where rowid > (select min(rowid) from t b where b.k = a.k);", "t: 1 1, 1 1, 2 2", "t: 1 1, 2 2"},
		{"ROWNUM numbers the changed rows", "update t set v = rownum where k > 1;", "t: 1 0, 2 0, 3 0", "t: 1 0, 2 1, 3 2"},
		{"ROWNUM that would choose among rows stops", "update t set v = 1 where rownum = 1;", "t: 1 0, 2 0", "dependent-rows"},
		{"a sequence goes on past imported rows", "insert into h select q.nextval, k, v, 1 from (select * from s order by v desc);", "s: 1 1, 2 2; h: 7 9 9 1", "h: 7 9 9 1, 8 2 2 1, 9 1 1 1"},
		{"a sequence has its start and step", "insert into t select tens.nextval, tens.currval + v from s; insert into t values (tens.currval, falling.nextval);",
			"s: 1 1, 2 2", "t: 100 101, 110 -1, 110 112"},
		{"a variable rounds", block("select sum(v) / 4 into whole from s; insert into t values (1, whole * 10);"), "s: 1 7", "t: 1 20"},
		{"a VARCHAR2 variable is not padded", block("word := 'a'; delete from c where code = word; delete from c where code = 'b';"), "c: 1 'a', 2 'b'", "c: 1 a  "},
		{"a condition is tested once", block("select count(*) into n from t; if n = 0 then insert into t values (1, 1); insert into t values (2, 2); else delete from t; end if;"), "", "t: 1 1, 2 2"},
		{"a row count", block("delete from t where v = 1; n := sql%rowcount; insert into t values (0, n);"), "t: 1 1, 2 1", "t: 0 2"},
		{"no row stops, though the value is not used", block("select v into n from s; insert into t values (1, 1);"), "", "no-data-found"},
		{"two rows stop in spite of a handler", block("begin select v into n from s; exception when no_data_found then n := 0; end; insert into t values (1, n);"), "s: 1 1, 2 2", "too-many-rows"},
		{"an error stops", block("select count(*) into n from s; if n = 0 then raise_application_error(-20001, 'empty'); end if; delete from t;"), "t: 1 1", "job-raises"},
		{"a rollback undoes", block("insert into t values (1, 1); commit; delete from t; rollback;"), "t: 2 2", "t: 1 1, 2 2"},

		{"a history row by row", block("for r in (select * from s) loop" + perRowHistory), "s: 1 1, 2 5, 3 3; h: 1 1 1 1, 2 2 2 1", "h: 1 1 1 1, 2 2 2 0, 3 3 3 1, 4 2 5 1"},
		{"two unsorted rows of a key stop", block("for r in (select * from s) loop" + perRowHistory), "s: 1 2, 1 3", "dependent-rows"},
		{"two rows of a key that change nothing pass", block("for r in (select * from s) loop" + perRowHistory), "s: 1 1, 1 1; h: 1 1 1 1", "h: 1 1 1 1"},
		{"sorted rows of a key take turns", block("for r in (select * from s order by k, v) loop" + perRowHistory), "s: 1 4, 1 2, 1 3, 1 3; h: 1 1 1 1", "h: 1 1 1 0, 2 1 2 0, 3 1 3 0, 4 1 4 1"},
		{"more rows of a key than turns stop", block("for r in (select * from s order by k, v) loop" + perRowHistory), "s: 1 1, 1 2, 1 3, 1 4, 1 5, 1 6", "dependent-rows"},
		{"of rows that are alike, one is inserted", block("for r in (select k from s) loop select count(*) into n from t where k = r.k; if n = 0 then insert into t values (r.k, 0); end if; end loop;"),
			"s: 1 1, 1 2, 1 3, 2 1", "t: 1 0, 2 0"},
		{"update, else insert", block("for r in (select * from s) loop update t set v = r.v where k = r.k; if sql%rowcount = 0 then insert into t values (r.k, r.v); end if; end loop;"),
			"s: 1 5, 2 6; t: 1 1", "t: 1 5, 2 6"},
		{"updates add up", block("for r in (select * from s) loop update t set v = v + r.v where k = r.k; end loop;"), "s: 1 5, 1 6, 2 -, 2 1; t: 1 1, 2 2, 3 3", "t: 1 12, 2 -, 3 3"},
		{"add, else insert", block("for r in (select * from s) loop update t set v = v + r.v where k = r.k; if sql%rowcount = 0 then insert into t values (r.k, r.v); end if; end loop;"),
			"s: 1 5, 1 6, 2 1, 2 2, 2 3, 2 4, 2 5, 2 6; t: 1 1", "t: 1 12, 2 21"},
		{"the last sorted update wins", block("for r in (select * from s order by v desc) loop update t set v = r.v; end loop;"), "s: 1 5, 2 6; t: 1 1", "t: 1 5"},
		{"a counter in two branches", block("for r in (select * from s order by k) loop if r.v = 1 then n := n + 1; insert into t values (r.k, n); " +
			"else n := n + 10; insert into t values (r.k, n); end if; end loop; insert into t values (0, n);"), "s: 1 1, 2 2, 3 1", "t: 0 12, 1 1, 2 11, 3 12"},
		{"lines are counted for each outer row", block("for a in (select distinct k from s) loop n := 0; for b in (select v from s where k = a.k order by v) loop " +
			"n := n + 1; insert into h values (0, a.k, b.v, n); end loop; end loop;"), "s: 1 6, 1 5, 2 7", "h: 0 1 5 1, 0 1 6 2, 0 2 7 1"},
		{"the highest key plus one", block("for r in (select * from s order by k) loop select nvl(max(sk), 0) + 1 into n from h; insert into h values (n, r.k, r.v, 1); end loop;"),
			"s: 1 1, 2 2; h: 7 9 9 1", "h: 7 9 9 1, 8 1 1 1, 9 2 2 1"},
		{"a watermark", block("for r in (select * from s) loop if m is null or r.v > m then m := r.v; end if; end loop; insert into t values (1, m);"), "s: 1 3, 2 9, 3 -", "t: 1 9"},
		{"a watermark by GREATEST", block("m := 4; for r in (select * from s) loop m := greatest(m, r.v); end loop; insert into t values (1, m);"), "s: 1 3, 2 9, 3 5", "t: 1 9"},
		{"a count in a control row", block("for r in (select * from s) loop update t set v = nvl(v, 0) + 1 where k = 1; end loop;"), "s: 1 3, 2 9; t: 1 -, 2 -", "t: 1 2, 2 -"},
		{"a control break", block("for r in (select * from s order by k, v) loop if m is null or r.k <> m then m := r.k; n := 0; end if; n := n + r.v; " +
			"insert into t values (r.k, n); end loop; insert into t values (0, n);"), "s: 1 1, 1 2, 2 4, 2 5, 3 7", "t: 0 7, 1 1, 1 3, 2 4, 2 9, 3 7"},
		{"a control break that a NULL passes by stops", block("m := 0; for r in (select * from s order by v) loop if r.k <> m then m := r.k; insert into t values (r.k, r.v); end if; end loop;"),
			"s: 1 1, - 2, 1 3", "dependent-rows"},
		{"a loop over a control row", block("for r in (select v from u where v = 5) loop insert into t select r.v, count(*) from t; end loop;"), "u: 1 5; t: 1 1", "t: 1 1, 5 1"},
		{"a second control row stops", block("for r in (select v from u where v = 5) loop insert into t select r.v, count(*) from t; end loop;"), "u: 1 5, 2 5", "dependent-rows"},
		{"a merge of one row that reads what other passes write stops", block("insert into t values (9, 9); for r in (select * from s) loop merge into t using (select r.k k, r.v v from dual) x " +
			"on (t.k = x.k) when not matched then insert values (x.k, (select count(*) from t y where y.k = x.v)); end loop;"), "s: 1 2, 2 1", "dependent-rows"},
		{"a stored variable in GROUP BY", block("select max(v) into n from s; insert into t select k + n, count(*) from s group by k + n;"), "s: 1 1, 1 2", "t: 3 2"},
		{"the row before", block("for r in (select * from s order by k) loop insert into t values (r.k, n); n := r.v; end loop;"), "s: 1 5, 2 6, 3 7", "t: 1 0, 2 5, 3 6"},
		{"a lookup that would keep another row's value stops", block("for r in (select * from s) loop begin select v into m from u where k = r.k; " +
			"exception when no_data_found then null; end; insert into t values (r.k, m); end loop;"), "s: 1 1, 2 2; u: 1 5", "dependent-rows"},
		{"a variable that each pass resets", block("for r in (select * from s) loop begin select v into m from u where k = r.k; " +
			"exception when no_data_found then null; end; insert into t values (r.k, m); m := null; end loop;"), "s: 1 1, 2 2; u: 1 5", "t: 1 5, 2 -"},
		{"a stale value that does not count", block("for r in (select * from s) loop n := 1; begin select v into m from u where k = r.k; exception when no_data_found then n := 0; end; " +
			"if n = 0 or m <> r.v then insert into t values (r.k, r.v); end if; end loop;"), "s: 1 1, 2 2, 3 3; u: 1 1, 2 5", "t: 2 2, 3 3"},
		{"NOT IN looks only for the rows of its pass", block(perGroup), "u: 1 0, 2 0; s: 1 1, 1 2, 2 1; t: 1 1", "t: 1 1, 1 2, 2 1"},
		{"a NULL that another pass's NOT IN would meet stops", block("for r in (select k from u) loop insert into t select k, v from s where k = r.k and v not in (select v from t); end loop;"),
			"u: 1 0, 2 0; s: 1 -, 2 1", "dependent-rows"},
		{"a value that another pass's NOT IN would meet stops", block("for r in (select k from u) loop insert into t select k, v from s where k = r.k and v not in (select v from t); end loop;"),
			"u: 1 0, 2 0; s: 1 1, 2 1", "dependent-rows"},
		{"days are caught up in turn", block("select max(k) into m from u; for d in 1..m loop" + perDay), "u: 3 0; s: 1 7, 1 8, 2 7, 3 7, 3 8", "h: 1 7 - 1, 1 8 2 0, 3 8 - 1"},
		{"more days than turns stop", block("select max(k) into m from u; for d in 1..m loop" + perDay), "u: 6 0; s: 5 7", "dependent-rows"},
		{"passes over constants see one another", block("for r in (select 1 x from dual union all select 2 from dual) loop insert into t select r.x, count(*) from t; end loop;"), "", "t: 1 0, 2 1"},
	} {
		t.Run(test.name, func(t *testing.T) {
			d := newDatabase(t, schema, rowsOf(test.before), test.job)
			got := string(d.night())
			if table, _, _ := strings.Cut(test.want, ":"); got == "" {
				got = table + ": " + d.rows(table)
			}
			if got != test.want {
				t.Errorf("got %q, want %q, of\n%s", got, test.want, d.program)
			}
		})
	}
}

func TestASequenceNeverGivesANumberAgain(t *testing.T) {
	d := newDatabase(t, schema, rowsOf("s: 1 1, 2 2"), "delete from t; insert into t select q.nextval, v from s;")
	for _, want := range []string{"1 1, 2 2", "3 1, 4 2"} {
		if d.night(); d.rows("t") != want {
			t.Fatalf("got %s, want %s", d.rows("t"), want)
		}
	}
}

func TestFindings(t *testing.T) {
	for _, test := range []struct {
		name, job string
		want      finding.Code
		says      string
	}{
		{"a balance", block("for r in (select * from s order by k) loop n := n * 2 + r.v;\ninsert into t values (r.k, n); end loop;"), finding.DependentRows, "works n out"},
		{"a value that is filled down", block("for r in (select * from s order by k) loop insert into t values (r.k, m); if r.v > 0 then m := r.v; end if; end loop;"), finding.DependentRows, "works m out"},
		{"a whole table in each pass", block("for r in (select * from s) loop\ninsert into t select r.k, count(*) from t; end loop;"), finding.DependentRows, "same rows of t"},
		{"a table emptied in each pass", block("for r in (select * from s) loop delete from t; insert into t values (r.k, r.v); end loop;"), finding.DependentRows, "same rows of t"},
		{"CURRVAL alone", "insert into t values (q.currval, 1);", finding.Unsupported, "CURRVAL"},
		{"a stored ROWID", "insert into c (code) select rowid from s;", finding.Unsupported, "keeps a ROWID"},
		{"numbers inside text", "insert into c (code) select 'C' || q.nextval from s;", finding.UnseededSequence, "q_last"},
		{"turns", block("for r in (select * from s order by k, v) loop" + perRowHistory), finding.RepeatedKeys, "up to 5"},
		{"a total that is read back", block("for r in (select * from s) loop update t set v = v + r.v where k = r.k; " +
			"insert into h (k, v) select k, v from t where k = r.k; end loop;"), finding.RepeatedKeys, "stops if one does"},
	} {
		t.Run(test.name, func(t *testing.T) {
			j := read(t, schema+test.job)
			p, findings := steps.Rewrite(j.steps, j.options)
			if len(findings) == 0 || findings[0].Code != test.want || !strings.Contains(findings[0].Message, test.says) || findings[0].Place.Line == 0 {
				t.Fatalf("got %+v", findings)
			}
			if blocks := findings[0].Effect() == finding.Blocks; blocks != (p == nil) {
				t.Errorf("the program is %v", p)
			}
		})
	}
}

func TestHowTablesArePublished(t *testing.T) {
	for _, test := range []struct {
		job      string
		how      steps.Publication
		readsOld bool
		actions  int
	}{
		{"truncate table t; insert into t select * from s;", steps.Replace, false, 1},
		{"insert into t select * from s;", steps.Append, false, 1},
		{"insert into t select * from s where k not in (select k from t);", steps.Append, true, 1},
		{"delete from t where k = &day; insert into t select * from s;", steps.ReplaceSlice, false, 1},
		{"update t set v = 1;", steps.Replace, true, 1},
		{"update t set v = 1; insert into t values (1, 1); delete from t; insert into t select * from s;", steps.Replace, false, 1},
		{block("for r in (select * from s) loop n := n + 1; if mod(n, 100) = 0 then commit; end if; insert into t values (r.k, r.v); end loop;"), steps.Append, false, 2},
	} {
		p, actions := read(t, schema+test.job).mustRewrite(t), 0
		p.EachAction(func(*steps.Block, steps.Action) { actions++ })
		if r := p.Results[0]; len(p.Results) != 1 || r.How != test.how || r.ReadsOld != test.readsOld || actions != test.actions {
			t.Errorf("%s gives %+v of\n%s", test.job, p.Results, p)
		}
	}
}

func TestAPrivateTableIsPublishedOnlyIfTheNextRunReadsIt(t *testing.T) {
	for job, want := range map[string][]string{
		"delete from h; insert into h (k) select k from s; insert into t (k) select k from h;": {"t"},
		"insert into t (k) select k from h; delete from h; insert into h (k) select k from s;": {"t", "h"},
		"insert into t select * from s; insert into h (k) values (q.nextval);":                 {"t"},
	} {
		j := read(t, schema+job)
		j.options.Private = func(name program.TableName) bool { return name.Name == "h" }
		var got []string
		for _, result := range j.mustRewrite(t).Results {
			got = append(got, result.Table.Name.Name)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s publishes %v, want %v", job, got, want)
		}
	}
}

func TestTheProgramGrowsLinearly(t *testing.T) {
	for _, statement := range []string{
		"update t set v = v + 1 where v = %d;",
		"insert into t select k, %d from t;",
		"delete from t where v = %d; insert into s select * from t;",
		"n := n * n + %d; m := n;",
		"if n > %d then n := n + m; else m := m + n; end if;",
		"insert into t values (q.nextval, %d);",
	} {
		for _, around := range []string{"%s", "for r in (select * from u) loop n := r.k; m := r.v; %s end loop;"} {
			if around != "%s" && strings.Contains(statement, " t ") {
				continue
			}
			size := func(count int) int {
				var body strings.Builder
				for i := range count {
					fmt.Fprintf(&body, statement+"\n", i)
				}
				script := block("select max(k), max(v) into n, m from u;\n" + fmt.Sprintf(around, body.String()+"insert into h (k, v) values (n, m);"))
				return len(read(t, schema+script).mustRewrite(t).String())
			}
			if small, large := size(30), size(120); large > small*5 {
				t.Errorf("in %q, 30 of %q take %d bytes, and 120 take %d", around, statement, small, large)
			}
		}
	}
}

func TestARepeatedQueryIsStoredOnlyForTheBranchThatRuns(t *testing.T) {
	script := "create view v0 as select k, 10 / v" + strings.Repeat(" + k - k", 40) + " as v from s;\n"
	for i := 1; i <= 6; i++ {
		script += fmt.Sprintf("create view v%d as select k, v from v%d where k < %[1]d union all select k, v from v%[2]d where k >= %[1]d;\n", i, i-1)
	}
	script += block("select count(*) into n from s where v = 0; if n = 0 then insert into t select k, v from v6; end if;")
	for rows, want := range map[string]string{"s: 1 5, 20 2": "1 2, 20 5", "s: 1 5, 20 0": ""} {
		d := newDatabase(t, schema, rowsOf(rows), script)
		if stop := d.night(); stop != "" || d.rows("t") != want || !strings.Contains(d.program.String(), "repeated") {
			t.Errorf("%s: stopped by %q, with %q", rows, stop, d.rows("t"))
		}
	}
}

func TestAValueThatDoublesAtEachLevelIsRefusedAtOnce(t *testing.T) {
	j := read(t, schema+"update t set v = v;")
	set := &j.steps[len(j.steps)-1].(*program.Update).Set[0]
	for range 80 {
		set.Value = program.Apply(program.Add, set.Value, set.Value)
	}
	if p, findings := steps.Rewrite(j.steps, j.options); p != nil || findings[0].Code != finding.LimitExceeded {
		t.Errorf("got %+v", findings)
	}
}

var lowered = flag.Uint64("lowered", 60, "how many random blocks to lower")

// What the pass writes has to lie within what lowering takes.
func TestRandomProgramsCanBeLowered(t *testing.T) {
	for seed := range *lowered {
		p := dmltest.PLSQL(seed, 1+int(seed%2))
		j := read(t, p.Script())
		ours, _ := steps.Rewrite(j.steps, j.options)
		if ours == nil {
			continue
		}
		if _, findings := lower.Steps(ours, nil, lower.Options{}); finding.Gravest(findings) == finding.Blocks {
			first := finding.Sorted(findings)[0]
			t.Errorf("seed %d: %s: %s", seed, first.Message, strings.Split(p.Script(), "\n")[first.Place.Line-1])
		}
	}
}
