package divide

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/bind"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

var tableNames = strings.Fields("a b c h s w log")

func read(text string) *program.Project {
	ddl := "create global temporary table g (n number);"
	for _, name := range tableNames {
		ddl += "create table " + name + " (n number, at date);\n"
	}
	project := bind.Project(oracle.Link(oracle.Parse("ddl.sql", ddl), oracle.Parse("night.sql", text)))
	Number(project)
	return project
}

// loadOfH takes the writes on h for a history load, and those on w for its work table.
func loadOfH(project *program.Project) []Load {
	load := Load{Target: program.TableName{Name: "h"}, WorkTables: []program.TableName{{Name: "w"}}}
	for _, run := range project.Runs {
		for _, step := range run.Steps {
			if table, _ := program.Written(step); table.Name == "h" || table.Name == "w" {
				load.Steps = append(load.Steps, step)
			}
		}
	}
	if len(load.Steps) == 0 {
		return nil
	}
	return []Load{load}
}

func procedure(name, body string) string {
	return "create procedure " + name + " is v number; begin\n" + strings.ReplaceAll(body, "; ", ";\n") + "\nend;\n/\n"
}

func copies(from, to string) string {
	return fmt.Sprintf("insert into %s (n) select n from %s;", to, from)
}

// sketch has a line for each script, with the tables of its writes in order, and one for each write that is left out.
func sketch(project *program.Project, night *Night) (lines []string) {
	names := map[*Script]string{}
	for _, script := range night.Loads {
		names[script] = "LOAD"
	}
	for _, job := range night.Jobs {
		for i, script := range job.Scripts {
			names[script] = job.Place.Job + strings.Repeat("'", i)
		}
	}
	add := func(script *Script, remark string) {
		line := names[script] + ":"
		program.EachStep(script.Steps, func(step program.Step) {
			if table, writes := program.Written(step); writes {
				line += " " + table.Name
			} else if _, aborts := step.(*program.Abort); aborts {
				line += " raise"
			}
		})
		for _, earlier := range script.After {
			line += " after " + names[earlier]
		}
		for _, f := range finding.Sorted(script.Findings) {
			line += " " + string(f.Code)
		}
		lines = append(lines, line+remark)
	}
	for _, script := range night.Loads {
		add(script, "")
	}
	for _, job := range night.Jobs {
		for _, script := range job.Scripts {
			add(script, map[bool]string{true: " unscheduled"}[job.Unscheduled != ""])
		}
	}
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			if table, _ := program.Written(step); night.LeftOut[step.Head().Serial] != 0 {
				lines = append(lines, table.Name+[...]string{SetUp: " is set-up", Log: " is a log", Unread: " is unread", OutsideItsLoad: " is another's"}[night.LeftOut[step.Head().Serial]])
			}
		})
	}
	return slices.Compact(lines)
}

func TestEachWriteFindsItsPlace(t *testing.T) {
	const stamp = "insert into log (n, at) values (1, sysdate);"
	for _, c := range []struct {
		name, text string
		want       []string
	}{
		{"a job around a load", procedure("p", copies("s", "a")+copies("a", "h")+copies("h", "b")),
			[]string{"LOAD: after p", "p: a", "p': b after LOAD"}},
		{"a counter that the script also seeds", "insert into b (n) values (1); insert into a (n) select s.n + b.n from s, b; update b set n = n + 1;",
			[]string{"night: a b", "b is set-up"}},
		{"one of the counters that the script seeds", "insert into b (n) values (1); insert into a (n) select s.n + b.n from s, b where b.at is null;" +
			"update b set n = n + 1 where at is null;", []string{"night: a b", "b is set-up"}},
		{"an edit that builds on a row of test data", "insert into s values (1, null);\n" + copies("s", "a") + "\nupdate s set n = n + 1 where n = 1;",
			[]string{"night: a", "s is set-up"}},
		{"a summary that is named like a backup", procedure("p", copies("s", "a")) + procedure("backup_costs", "insert into b (n) select sum(n) from a;") +
			procedure("bk_accounts", copies("a", "c")), []string{"p: a", "backup_costs: b", "bk_accounts: c"}},
		{"an edit that two jobs read", procedure("p", copies("s", "a")) + procedure("q", copies("s", "b")) + "insert into s values (1, null);\nupdate s set n = 2;\nexec p\nexec q\n",
			[]string{"p: a one-off-left-out", "q: b after p one-off-left-out", "s is set-up"}},
		{"a driver", procedure("p", copies("s", "a")) + procedure("q", copies("a", "b")) + procedure("night", "p; q;"),
			[]string{"p: a", "q: b after p"}},
		{"two drivers", procedure("p", "v := 1; insert into a (n) select v from s;") + procedure("daily", "p;") + procedure("weekly", "p;"+copies("a", "b")),
			[]string{"p: a", "weekly: b after p"}},
		{"a helper", "create procedure wipe(t varchar2) is begin execute immediate 'truncate table ' || t; end;\n/\n" +
			procedure("p", "wipe('a');"+copies("s", "a")) + procedure("q", "wipe('b');"+copies("s", "b")),
			[]string{"p: a a", "q: b b"}},
		{"a work table of the load alone", procedure("p", "delete from w;"+copies("s", "w")+copies("w", "h")), []string{"LOAD:"}},
		{"a work table that another job reads", procedure("p", "delete from w;"+copies("s", "w")+copies("w", "h")) + procedure("q", copies("w", "a")),
			[]string{"LOAD: after p", "p: w w", "q: a"}},
		{"a value that the callee would spoil", procedure("p", copies("s", "a")) +
			procedure("night", "select count(*) into v from a; p; insert into b (n) select v from s;"),
			[]string{"night: a b"}},
		{"a value that the load would spoil", procedure("p", "select count(*) into v from h;"+copies("s", "h")+"insert into b (n) select v from s;"),
			[]string{"LOAD:", "p: b after LOAD tied-to-load"}},
		{"the row count of a load", procedure("p", copies("s", "h")+"v := sql%rowcount; insert into b (n) select v from s;"),
			[]string{"LOAD:", "p: b after LOAD tied-to-load"}},
		{"a temporary table", procedure("p", copies("s", "g")) + procedure("q", copies("g", "a")) + procedure("night", "p; q;"), []string{"q: g a"}},
		{"a check of the driver", procedure("p", copies("s", "a")) +
			procedure("night", "select count(*) into v from s; if v = 0 then raise_application_error(-20001, 'empty'); end if; p;"),
			[]string{"p: raise a"}},
		{"a check before a load", procedure("p", copies("s", "h")) +
			procedure("night", "select count(*) into v from s; if v = 0 then raise_application_error(-20001, 'empty'); end if; p;"),
			[]string{"LOAD: after night", "night: raise"}},
		{"a log", procedure("p", stamp+copies("s", "a")+"update log set n = 2;"), []string{"p: a", "log is a log"}},
		{"a log that the job goes by", procedure("p", "insert into a (n) select n from s where at > (select max(at) from log);"+stamp), []string{"p: a log"}},
		{"a summary of one row", procedure("p", copies("s", "a")+"select sum(n) into v from a; insert into b (n, at) values (v, sysdate);"), []string{"p: a b"}},
		{"a job that only counts", procedure("p", "select count(*) into v from a; insert into b (n, at) values (v, sysdate);"), []string{"p: b"}},
		{"seed rows", "delete from s; insert into s values (1, sysdate);\ntruncate table a;" + copies("s", "a"), []string{"night: a a one-off-left-out", "s is set-up"}},
		{"a watermark that a script inserts", "insert into a (n) select n from s where at > (select max(at) from log);\ndelete from log;\n" + stamp,
			[]string{"night: a log log"}},
		{"log rows between two calls", "create procedure p(k number) is begin insert into a (n) select n * k from s; end;\n/\nexec p(1)\n" + stamp + "\nexec p(2)\n",
			[]string{"p: a a", "log is set-up"}},
		{"messages for each row of a job's loop", procedure("p", "for r in (select n from s) loop insert into h (n) values (r.n); "+stamp+" end loop;"),
			[]string{"p: h log"}},
		{"a backup", procedure("p", copies("s", "a")) + procedure("backup_a", "delete from b;"+copies("a", "b")) + procedure("publish_a", copies("a", "c")),
			[]string{"p: a", "backup_a: b b unscheduled", "publish_a: c"}},
		{"a backup that the night makes", procedure("p", copies("s", "a")) + procedure("backup_a", copies("a", "b")) + procedure("night", "backup_a; p;"),
			[]string{"backup_a: b", "p: a after backup_a"}},
		{"a refill amid a load", procedure("p", copies("s", "h")+"delete from a;"+copies("h", "a")+copies("b", "h")),
			[]string{"LOAD:", "p: a a after LOAD tied-to-load"}},
		{"an edit after the last test", "insert into s values (1, null);\n" + copies("s", "a") + "\nupdate s set n = 2 where n = 1;", []string{"night: a", "s is set-up"}},
		{"a mark on rows that a test has seeded", "insert into s values (1, null);\ninsert into a (n) select n from s where at is null;\nupdate s set at = date '2000-01-01';",
			[]string{"night: a s", "s is set-up"}},
		{"a table that is created for a job which appends", procedure("p", copies("s", "x")) + "drop table x;\ncreate table x (n number);\nexec p\n",
			[]string{"p: x one-off-left-out", "x is set-up"}},
		{"a purge", "delete from a where at < sysdate - 30;", []string{"night: a"}},
		{"a test that calls the job twice", procedure("p", copies("s", "a")) + "insert into s values (1, null);\nexec p\nupdate s set n = 2;\nexec p\n",
			[]string{"p: a one-off-left-out", "s is set-up", "a is set-up"}},
		{"a procedure that undoes the night", procedure("p", copies("s", "a")) + procedure("night", "p;") + procedure("undo", "delete from a;"+copies("b", "a")),
			[]string{"p: a", "undo: a a unscheduled"}},
		{"a write that cannot be read", procedure("p", "insert into a select from;"), []string{"p: unparsed-statement"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			project := read(c.text)
			if diff := cmp.Diff(c.want, sketch(project, Project(project, loadOfH(project), Options{}))); diff != "" {
				t.Error(diff)
			}
		})
	}
}

// rowsAfter runs scripts one after another, each with variables and temporary tables of its own.
func rowsAfter(t *rapid.T, project *program.Project, scripts ...[]program.Step) map[string][]string {
	machine := interp.New(func(name program.TableName) *program.Table {
		return project.Tables[slices.IndexFunc(project.Tables, func(table *program.Table) bool { return table.Name == name })]
	})
	for i, name := range tableNames {
		if err := machine.Insert(machine.Table(program.TableName{Name: name}), interp.Row{value.Text(fmt.Sprint(i + 1)), value.Null}); err != nil {
			t.Fatal(err)
		}
	}
	for _, steps := range scripts {
		steps = append([]program.Step{&program.Truncate{Table: program.TableName{Name: "g"}}}, steps...)
		if err := machine.Run(machine.Scope().Steps(steps)); err != nil {
			t.Fatal(err)
		}
	}
	rows := map[string][]string{}
	for _, name := range strings.Fields("a b c h") {
		for _, row := range machine.Table(program.TableName{Name: name}).Rows {
			rows[name] = append(rows[name], row[0].String())
		}
		slices.Sort(rows[name])
	}
	return rows
}

func TestTheDoubtOnAScriptIsTheSameInEveryRun(t *testing.T) {
	for range 20 {
		project := read("insert into s values (1, null); insert into b values (1, null);\nupdate s set n = 2;\nupdate b set n = 2;\n" +
			"insert into a (n) select s.n from s, b;")
		findings := Project(project, nil, Options{}).Jobs[0].Scripts[0].Findings
		if len(findings) == 0 || findings[0].Place.Line != 2 {
			t.Fatalf("the first edit is not the one that is named: %v", findings)
		}
	}
}

func TestTheScriptsInOrderDoWhatTheRunDoes(t *testing.T) {
	from, to := rapid.SampledFrom(strings.Fields("a b c g h s")), rapid.SampledFrom(strings.Fields("a b c g"))
	statement := func(t *rapid.T, inDriver bool) string {
		text := rapid.SampledFrom([]string{
			"insert into TO (n) select max(n) + 1 from FROM;", "delete from TO;", "update TO set n = n + nvl(v, 7);",
			"select sum(n) into v from FROM;", "v := nvl(v, 0) + 1;", "if v > 5 then update TO set n = n * 2; end if;",
			"update TO set n = n - 1; v := sql%rowcount;", "for r in (select max(n) n from FROM) loop insert into TO (n) values (r.n + v); end loop;",
			"insert into h (n) select sum(n) from PLAIN;", "update h set n = n + 1;", "CALL;", "CALL;",
		}[:map[bool]int{true: 12, false: 8}[inDriver]]).Draw(t, "statement")
		return strings.NewReplacer("FROM", from.Draw(t, "from"), "TO", to.Draw(t, "to"), "CALL", rapid.SampledFrom([]string{"p", "q"}).Draw(t, "callee"),
			"PLAIN", rapid.SampledFrom(strings.Fields("a b s")).Draw(t, "source")).Replace(text)
	}
	proptest.Check(t, func(t *rapid.T) {
		body := func(most int, inDriver bool) string {
			return strings.Join(rapid.SliceOfN(rapid.Custom(func(t *rapid.T) string { return statement(t, inDriver) }), 1, most).Draw(t, "body"), " ")
		}
		project := read(procedure("p", body(3, false)) + procedure("q", body(3, false)) + procedure("night", "p; "+body(8, true)+" q;"))
		loads := loadOfH(project)
		night := Project(project, loads, Options{KeepsLog: func(program.TableName) bool { return true }})
		stepsOf := map[*Script][]program.Step{}
		for i, script := range night.Loads {
			stepsOf[script] = loads[i].Steps
		}
		for _, job := range night.Jobs {
			for _, script := range job.Scripts {
				if stepsOf[script] = script.Steps; len(script.Findings) > 0 {
					return
				}
			}
		}
		var waits func(*Script) int
		waits = func(script *Script) int {
			if len(script.After) == 0 {
				return 0
			}
			return 1 + waits(script.After[0])
		}
		var scripts [][]program.Step
		for _, script := range slices.SortedFunc(maps.Keys(stepsOf), func(a, b *Script) int { return waits(a) - waits(b) }) {
			scripts = append(scripts, stepsOf[script])
		}
		whole := project.Runs[slices.IndexFunc(project.Runs, func(run *program.Run) bool { return run.Form == program.ProcedureJob })]
		if diff := cmp.Diff(rowsAfter(t, project, whole.Steps), rowsAfter(t, project, scripts...)); diff != "" {
			t.Fatalf("%q\n%s", sketch(project, night), diff)
		}
	})
}
