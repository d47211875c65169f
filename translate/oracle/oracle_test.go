package oracle_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

func headers(project *program.Project) []*program.Header {
	var all []*program.Header
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) { all = append(all, step.Head()) })
	}
	return all
}

func findings(project *program.Project) []finding.Finding {
	var all []finding.Finding
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if refused, ok := e.(*program.Refused); ok {
			all = append(all, refused.Finding)
		}
	}}
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			all = append(all, step.Head().Notes...)
			visitor.Step(step)
		})
	}
	return all
}

func TestStepsKnowTheirPlaceAndJob(t *testing.T) {
	project := oracle.Link(
		oracle.Parse("night.sql", "-- banner\ndelete from a\n where x = 'two\nlines';\nexec etl.run\n"),
		oracle.Parse("lib/etl.pkb", "create package body etl is\nprocedure run is\nbegin\n  execute immediate 'delete\nfrom b';\nend;\nend;"))
	var got []string
	for _, header := range headers(project) {
		got = append(got, fmt.Sprintf("%s %s %q", header.Place, header.Place.Job, header.Text))
	}
	for _, job := range project.Jobs {
		got = append(got, fmt.Sprint(job.File, " ", job.Name, " ", job.Form == program.ProcedureJob))
	}
	want := []string{
		`night.sql:2 night "delete from a\n where x = 'two\nlines'"`, `lib/etl.pkb:4 etl.run "delete\nfrom b"`,
		"lib/etl.pkb etl.run true", "night.sql night false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestASyntaxErrorNamesItsLine(t *testing.T) {
	got := findings(oracle.Read("a.sql", "commit;\ninsert into h\nselect a,\n  b +\n  from s;"))
	if len(got) != 1 || got[0].Place.String() != "a.sql:5" || !strings.HasPrefix(got[0].Excerpt, "insert into h") {
		t.Errorf("got %+v", got)
	}
}

func TestCredentialsReachNoText(t *testing.T) {
	for _, script := range []string{
		"connect scott/Tiger9@db", "CONN scott/Tiger9", "sqlplus -s scott/Tiger9", "scott/Tiger9@db;", "host imp scott/Tiger9",
		"define login = Tiger9", "@install Tiger9", "create user u identified by Tiger9;", "alter user u IDENTIFIED\nBY \"Tiger9\"",
		"create database link l connect to u identified by Tiger9 using 'db';", "create usr u identified by Tiger9;",
		"begin execute immediate 'alter user u identified by Tiger9'; end;", "begin mail.login(p_password => 'Tiger9'); end;",
		"delete from h -- pwd: Tiger9\nwhere a = 1;", "Notes: the password is Tiger9", "delete from h\nconnect scott/Tiger9\n",
		"create package p is c_pwd constant char(6) := 'Tiger9' oops; end;\n/\ndelete from h where a = p.c_pwd;",
	} {
		project := oracle.Read("a.sql", script)
		shown := fmt.Sprint(findings(project))
		for _, header := range headers(project) {
			shown += header.Text
		}
		if shown == "[]" || strings.Contains(strings.ToLower(shown), "tiger9") {
			t.Errorf("%q shows %s", script, shown)
		}
	}
}

func repeatf(count int, format string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i, i+1)
	}
	return text.String()
}

func TestInputPastALimitIsRefused(t *testing.T) {
	nested := func(open, core, end string) string {
		return strings.Repeat(open, 5000) + core + strings.Repeat(end, 5000)
	}
	for name, script := range map[string]string{
		"parentheses": "delete from h where " + nested("(", "a", ")") + " = 1;",
		"calls":       "delete from h where " + nested("f(", "a", ")") + " = 1;",
		"cases":       "delete from h where " + nested("case when a = 1 then ", "a", " end") + " = 1;",
		"operators":   "delete from h where a" + strings.Repeat(" + 1", 6000) + " = 1;",
		"tokens":      "delete from h where a in (1" + strings.Repeat(", 1", 110_000) + ");",
		"tables":      "insert into h select 1 from s" + strings.Repeat(", s", 600) + ";",
		"blocks":      nested("begin ", "delete from h; ", "end; "),
		"routines":    "create " + nested("procedure p is ", "", "begin p; end; "),
		"elsif":       "begin if :a = 0 then null; " + repeatf(3000, "elsif :a = %d then delete from h where a = %d; ") + "end if; end;",
		"with":        "insert into h with q0 as (select a from s)" + repeatf(40, ", q%[2]d as (select a from q%[1]d x, q%[1]d y)") + " select a from q40;",
		"between":     "delete from h where " + strings.Repeat("case when ", 60) + "a" + strings.Repeat(" between 1 and 2 then 1 end", 60) + " = 1;",
		"procedures":  "create procedure p0 is begin delete from h; end;\n" + repeatf(40, "create procedure p%[2]d is begin p%[1]d; p%[1]d; end;\n"),
		"chain":       "create procedure p0 is begin delete from h; end;\n" + repeatf(100, "create procedure p%[2]d is begin p%[1]d; end;\n"),
		"function":    "create function f(a number) return number is v number := a; begin " + strings.Repeat("v := v + v; ", 60) + "return v; end;\n/\ndelete from h where a = f(b);",
		"include":     "@a",
		"writes":      strings.Repeat("delete from h;\n", 50_002),
		"dynamic":     "create package p is c constant varchar2(99) := 'begin execute immediate p.c; end;'; end;\n/\nbegin execute immediate p.c; end;",
	} {
		got := findings(oracle.Read("a.sql", script))
		if !slices.ContainsFunc(got, func(f finding.Finding) bool { return f.Code == finding.LimitExceeded }) {
			t.Errorf("%s: no limit was named among %d findings", name, len(got))
		}
	}
}

// checkResolved fails if a node of the reader's own, or a placeholder's mark, is left in a project.
func checkResolved(t rapid.TB, project *program.Project) {
	t.Helper()
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if !strings.HasPrefix(fmt.Sprintf("%T", e), "*program.") {
			t.Fatalf("a %T has left the reader", e)
		}
	}}
	for _, run := range project.Runs {
		program.EachStep(run.Steps, visitor.Step)
	}
	if text := printProject(project); strings.Contains(text, "\x00") {
		t.Fatalf("a mark has left the reader: %q", text)
	}
}

func FuzzRead(f *testing.F) {
	for _, path := range caseFiles(f) {
		for _, c := range casesIn(f, path) {
			f.Add(c.script)
		}
	}
	f.Fuzz(func(t *testing.T, script string) { checkResolved(t, oracle.Read("a.sql", script)) })
}

func FuzzEmbedded(f *testing.F) {
	f.Add("update #S#.h set a = '#Day#' where k = orchestrate.k and j = ?")
	f.Add("select #S#.f, t.* from #Table# t where a(+) = :1")
	f.Fuzz(func(t *testing.T, sql string) {
		host := stageHost()
		steps, _ := host.Steps(sql)
		value, _ := host.Expr(sql)
		if query, _ := host.Query(sql); query != nil {
			steps = append(steps, &program.Fetch{Query: query})
		}
		checkResolved(t, &program.Project{Runs: []*program.Run{{Steps: append(steps, &program.Assign{Value: value})}}})
	})
}

func TestADumpIsOneStepThatQuotesNoRow(t *testing.T) {
	rows := func(table string) string {
		return repeatf(1500, "insert into "+table+" (a, b) values (%d, to_date('Row%d'));\ncommit;\nprompt done\n")
	}
	project := oracle.Read("a.sql", "drop table ref.zip; create table ref.zip (a int);\n"+rows("ref.zip")+"delete from w;\n"+rows("w")+"insert into h values (:a);")
	expect(t, strings.Split(printProject(project), "\n"), "table ref.zip (a number(38))", "harmless: a dump of 1500 rows of ref.zip; land them in Hive", "delete w w", "opaque [w]",
		"  ! limit-exceeded: the script spells out 1500 rows of w, which are too many to translate; land them in Hive", "insert h select ${a}", "")
	if shown := fmt.Sprint(findings(project), *headers(project)[0]); strings.Contains(shown, "Row") {
		t.Errorf("it shows %s", shown)
	}
}
