package bind_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

func bound(script string) *program.Project { return bind.Project(oracle.Read("job.sql", script)) }

// lastWrite returns the last step that writes a table.
func lastWrite(t *testing.T, project *program.Project) program.Step {
	t.Helper()
	var last program.Step
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			if _, writes := program.Written(step); writes {
				last = step
			}
		})
	}
	if last == nil {
		t.Fatal("no step writes a table")
	}
	return last
}

func spell(step program.Step) string {
	assignments := func(list []program.Assignment) string {
		var parts []string
		for _, a := range list {
			parts = append(parts, a.Column+" = "+program.Format(a.Value))
		}
		return strings.Join(parts, ", ")
	}
	switch s := step.(type) {
	case *program.Insert:
		return fmt.Sprintf("%s%v %s", s.Table, s.Columns, program.FormatQuery(s.Query))
	case *program.Update:
		return fmt.Sprintf("%s set %s where %s", s.Table, assignments(s.Set), program.Format(s.Where))
	case *program.Merge:
		return fmt.Sprintf("%s on %s insert %s", s.Table, program.Format(s.On), assignments(s.Insert))
	}
	return fmt.Sprintf("%T", step)
}

// codesOf returns the codes of a step's notes and refused expressions.
func codesOf(step program.Step) []finding.Code {
	var codes []finding.Code
	for _, note := range step.Head().Notes {
		codes = append(codes, note.Code)
	}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if refused, ok := e.(*program.Refused); ok {
			codes = append(codes, refused.Finding.Code)
		}
	}}
	visitor.Step(step)
	return slices.Compact(codes)
}

const defined = `create table berth (id number(9), depth number(5,2), keeper varchar2(20));
create table arrival (id number(9), depth number(5,2), seen date);
create table copy (a number, b number);
`

type bindCase struct {
	name, script, want string
	code               finding.Code
}

func check(t *testing.T, cases []bindCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			step := lastWrite(t, bound(c.script))
			if got := spell(step); c.want != "" && got != c.want {
				t.Errorf("got  %s\nwant %s", got, c.want)
			}
			if got, want := codesOf(step), slices.DeleteFunc([]finding.Code{c.code}, func(code finding.Code) bool { return code == "" }); !slices.Equal(got, want) {
				t.Errorf("codes are %v, want %v", got, want)
			}
		})
	}
}

func TestNamesWithDefinitions(t *testing.T) {
	check(t, []bindCase{
		{"positional insert and star", defined + `insert into arrival select * from arrival a;`,
			"arrival[id depth seen] select a.id, a.depth, a.seen from arrival a", ""},
		{"innermost scope first", defined + `update berth set depth = 1 where exists (select 1 from arrival where depth = 2 and keeper = 'x');`,
			"berth set depth = 1 where exists (select 1 as column_1 from arrival where arrival.depth = 2 and berth.keeper = 'x')", ""},
		{"a shadowing alias is renamed", defined + `update berth x set depth = 1 where x.id in (select x.id from arrival x);`,
			"berth set depth = 1 where (x.id) in (select x_2.id from arrival x_2)", ""},
		{"using", defined + `insert into copy select id, b.depth from berth b full join arrival a using (id);`,
			"copy[a b] select coalesce(b.id, a.id) as id, b.depth from berth b full join arrival a on b.id = a.id", ""},
		{"repeated item names", defined + `insert into copy select b.id, a.id from berth b, arrival a;`,
			"copy[a b] select b.id, a.id as id_2 from berth b join arrival a", ""},
		{"order by alias and position", defined + `insert into copy select id, -depth as deep from berth order by deep, 1;`,
			"copy[a b] select berth.id, -(berth.depth) as deep from berth order by -(berth.depth), berth.id", ""},
		{"view with column names", defined + `create view v (p, q) as select id, depth from berth; insert into copy select q, p from v;`,
			"copy[a b] select v.q, v.p from (select berth.id as p, berth.depth as q from berth) v", ""},
		{"write through a plain view", defined + `create view v as select * from berth; update v set depth = 1 where v.id = 2;`,
			"berth set depth = 1 where v.id = 2", ""},
		{"merge insert cannot see the target", defined + `merge into berth b using arrival a on (a.id = b.id) when not matched then insert values (id, depth, null);`,
			"berth on a.id = b.id insert id = a.id, depth = a.depth, keeper = null", ""},
	})
}

func TestDefaultsAreAdded(t *testing.T) {
	insert := lastWrite(t, bound(`create table t (id number generated always as identity, a number, b number default 7, c number default on null 8);
		insert into t (a, c) select distinct x, y from s;`)).(*program.Insert)
	values := map[string]program.Expr{}
	for i, item := range program.Items(insert.Query) {
		values[insert.Columns[i]] = item.Value
	}
	if _, generated := values["id"].(*program.NextValue); !generated || program.Format(values["b"]) != "7" || program.Format(values["c"]) != "nvl(q.y, 8)" {
		t.Errorf("got %s", spell(insert))
	}
	if insert.Query.(*program.Select).Distinct {
		t.Error("the generated key is inside the DISTINCT")
	}
}

func TestDefectiveNames(t *testing.T) {
	check(t, []bindCase{
		{"stray alias with one meaning", defined + `update berth b set depth = 1 where z.keeper = 'x';`, "berth set depth = 1 where b.keeper = 'x'", finding.MendedName},
		{"stray alias with two", defined + `insert into copy select z.id, 1 from berth b, arrival a;`, "", finding.UnresolvedName},
		{"table name for its alias", defined + `update berth b set depth = 1 where berth.id = 2;`, "berth set depth = 1 where b.id = 2", finding.MendedName},
		{"slip of the hand", defined + `update berth set keepre = 'x' where id = 1;`, "berth set keeper = 'x' where berth.id = 1", finding.MendedName},
		{"a subquery forgot a column", defined + `insert into copy select id, q.depth from (select id from arrival) q;`,
			"copy[a b] select q.id, q.depth from (select arrival.id, arrival.depth from arrival) q", finding.MendedName},
		{"missing column", defined + `update berth set depth = 1 where colour = 2;`, "", finding.UnresolvedName},
		{"a numbered column is no slip", `create table t (phone1 number); update t set phone2 = 1;`, "t set phone2 = 1 where ", finding.OutdatedDefinition},
		{"a source has grown", defined + `insert into copy select a.id, a.tide from arrival a;`,
			"copy[a b] select a.id, a.tide from arrival a", finding.OutdatedDefinition},
		{"a star has the new column", defined + `update copy set c = 1; insert into berth select * from copy;`,
			"berth[id depth keeper] select copy.a, copy.b, copy.c from copy", finding.OutdatedDefinition},
		{"an insert from before it", defined + `update copy set c = 1; insert into copy values (1, 2);`,
			"copy[a b] select 1 as column_1, 2 as column_2", finding.OutdatedDefinition},
		{"a column that nothing writes", defined + `delete from copy; insert into berth (id) select c.tide from copy c;`, "", finding.UnresolvedName},
		{"ambiguous column", defined + `insert into copy select depth, 1 from berth b, arrival a;`, "", finding.MendedName},
		{"too few values", defined + `insert into berth select id, depth from arrival;`, "", finding.ColumnCount},
		{"uneven union", defined + `insert into copy select id, depth from berth union all select id from arrival;`, "", finding.ColumnCount},
		{"view in terms of itself", `create view v as select * from w; create view w as select * from v; insert into t (a) select a from v;`, "", finding.Unsupported},
		{"write through a view that folds rows", defined + `create view v as select distinct * from berth where id > 0; update v set depth = 1;`, "", finding.Unsupported},
	})
}

func TestConflictingDefinitionsAreNoted(t *testing.T) {
	project := bind.Project(oracle.Link(oracle.Parse("old.sql", "create table t (a number);"),
		oracle.Parse("new.sql", "create table t (a number, b number); update t set b = 1;")))
	if codes := codesOf(lastWrite(t, project)); !slices.Equal(codes, []finding.Code{finding.ConflictingDefinitions}) {
		t.Errorf("codes are %v", codes)
	}
}

func TestWriteThroughViewReachesItsTables(t *testing.T) {
	steps := bound(`create view v as select distinct * from berth where id > 0; update v set depth = 1;`).Runs[0].Steps
	if opaque, ok := steps[len(steps)-1].(*program.Opaque); !ok || !slices.Equal(opaque.Mentions, []string{"berth"}) {
		t.Errorf("the last step is %#v", steps[len(steps)-1])
	}
}

func TestNamesWithoutDefinitions(t *testing.T) {
	check(t, []bindCase{
		{"a later statement tells", `insert into t (x) select size_m from a join b on a.k = b.k; begin for r in (select b.size_m from b) loop null; end loop; end;`,
			"t[x] select b.size_m from a join b on a.k = b.k", ""},
		{"nothing tells", `insert into t (x) select size_m from a join b on a.k = b.k;`, "t[x] select a.size_m from a join b on a.k = b.k", finding.GuessedColumn},
		{"a subquery selects from its own table", `update h set live = 0 where k in (select k from s);`, "h set live = 0 where (h.k) in (select s.k from s)", ""},
		{"the other side of a comparison", `update h set code = code where exists (select 1 from s where s.k = code);`,
			"h set code = h.code where exists (select 1 as column_1 from s where s.k = h.code)", finding.GuessedColumn},
		{"a star gives what is demanded", `update s set other = 1; insert into t (x) select q.b from (select * from (select * from s) p) q;`,
			"t[x] select q.b from (select p.b from (select s.b from s) p) q", ""},
		{"stars under a union", `insert into t (x) select q.b from (select * from s union all select * from r) q;`,
			"t[x] select q.b from ((select s.b from s) union all (select r.b from r)) q", ""},
		{"a star beside a list", `insert into t (x) select q.z from (select * from s union all select a, b from r) q;`,
			"t[x] select q.z from ((select s.z, s.b from s) union all (select r.a, r.b from r)) q", finding.GuessedLayout},
		{"a star fills a list", `insert into t (x, y, z) select s.*, 1 from s;`, "t[x y z] select s.x, s.y, 1 as column_3 from s", finding.GuessedLayout},
		{"a star follows an insert list", `insert into s (p, q) select 1, 2 from r; insert into t (x, y) select * from s;`,
			"t[x y] select s.p, s.q from s", finding.GuessedLayout},
		{"create table as", `create table w as select a, b + 1 as c from s; insert into w select 1, 2 from dual;`, "w[a c] select 1 as column_1, 2 as column_2", ""},
		{"a copy passes demands on", `create table w as select * from s; update t set x = (select w.b from w); insert into u (x) select b from s, r;`,
			"u[x] select s.b from s join r", ""},
		{"positional follows another insert", `insert into h (k, a) select k, a from s; insert into h select p, q from r;`,
			"h[k a] select r.p, r.q from r", finding.GuessedLayout},
		{"positional from a hash, a MINUS and an update", `update h set c = (select s.z from s where s.k = h.k) where exists (
				select 1 from s where standard_hash(h.a || '|') <> standard_hash(s.x || '|') and s.k in (select s.y from s minus select o.b from h o));
			insert into h select s.k, s.x, s.y, s.z from s;`, "h[k a b c] select s.k, s.x, s.y, s.z from s", finding.GuessedLayout},
		{"positional finds the surrogate key", `update h set live = 0 where sk in (select o.sk from h o join s on s.k = o.k);
			insert into h select sq.nextval, s.k, 1 from s;`, "h[sk k live] select sq.nextval as column_1, s.k, 1 as column_3 from s", finding.GuessedLayout},
		{"positional from clues", `update h set ends = sysdate, live = 'N' where live = 'Y' and exists (select 1 from s where s.code = h.k);
			insert into h select s.code, s.size_m, sysdate - 1, date '9999-12-31', 'Y' from s;`,
			"h[k size_m column_3 ends live] select s.code, s.size_m, sysdate - 1 as column_3, date '9999-12-31' as column_4, 'Y' as column_5 from s", finding.GuessedLayout},
	})
}

func TestAStarWithNoRoomBlocks(t *testing.T) {
	step := lastWrite(t, bound(`insert into t (x) select q.y + q.z from (select * from s union all select a from r) q;`))
	if codes := codesOf(step); !slices.Contains(codes, finding.UnresolvedName) {
		t.Errorf("codes are %v", codes)
	}
}

func TestOneTableUnderSeveralNames(t *testing.T) {
	for script, want := range map[string]string{
		`update dw.h set a = 1; update h set a = 2;`:                                   "dw.h",
		`create table dw.h (a number); update h set a = 2;`:                            "h",
		`update dw.h set a = 1; update old_dw.h set a = 1; update h set a = 2;`:        "dw.h old_dw.h h",
		`insert into dw.h (a) select a from h;`:                                        "dw.h h",
		`create table h (a number); create table dw.h (b number); update h set a = 1;`: "h dw.h",
		// A statement that has nothing to do with a load names none of its tables.
		`insert into h (a) select a from s; insert into r (a) select a from erp.s;`:                   "h s r erp.s",
		`insert into w (a) select a from s; insert into h (a) select w.a from w, erp.s;`:              "w erp.s h",
		`update h set a = 1; insert into h (a) values (2); insert into r (a) select a from old_dw.h;`: "h r",
	} {
		var names []string
		for _, table := range bound(script).Tables {
			names = append(names, table.Name.String())
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("%s\nhas the tables %s, want %s", script, got, want)
		}
	}
}

func TestNamesakesThatMayBeTwoTables(t *testing.T) {
	check(t, []bindCase{
		{"unrelated ones share a definition", defined + `insert into berth (id) select id from arrival; insert into r (x, y, z) select * from erp.arrival;`,
			"r[x y z] select arrival.id, arrival.depth, arrival.seen from erp.arrival", ""},
		{"an archive", defined + `insert into old.arrival select a.* from arrival a join berth b on b.id = a.id;`, "", finding.AssumedCode},
	})
}

func TestInferredTable(t *testing.T) {
	project := bound(`create table s (k number(9), price number(7,2), label char(5));
		update h set ends = trunc(sysdate) where ends = '9999-12-31' and note is null;
		insert into h (sk, k, price, label, ends, version) select q.nextval, k, price, label, '9999-12-31', 1 from s;
		update h set price = price * 1.1, version = version + 1;`)
	at := slices.IndexFunc(project.Tables, func(table *program.Table) bool { return table.Name.Name == "h" })
	var got []string
	for _, column := range project.Tables[at].Columns {
		got = append(got, column.Name+" "+column.Type.String())
	}
	want := []string{"sk number(18)", "k number(9)", "price number", "label varchar", "ends date", "version number(18)", "note unknown"}
	if !project.Tables[at].Inferred || !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

// The order in which an undefined table's columns are first met must not pair them with others, and lend them types.
func TestTypesDoNotFollowAGuessedOrder(t *testing.T) {
	const dated = "insert into copied select * from s where changed > sysdate - 1 and id <> name;"
	for name, script := range map[string]string{
		"union":  dated + "insert into d select nvl(a.id, 'x'), nvl(a.name, 'x'), nvl(a.changed, sysdate) from s a union all select b.* from s b;",
		"values": dated + "merge into copied c using s on (c.id = s.id) when not matched then insert values (s.id, s.name, s.changed);",
	} {
		for _, table := range bound(script).Tables {
			for _, column := range table.Columns {
				if (column.Name == "id" || column.Name == "name") && column.Type.IsTemporal() {
					t.Errorf("%s: %s.%s is a %s", name, table.Name, column.Name, column.Type)
				}
			}
		}
	}
}

func TestTypeOf(t *testing.T) {
	for expression, want := range map[string]string{
		"depth": "number(5,2)", "nvl(depth, 0)": "number", "seen - 1": "date", "seen - sysdate": "number", "1 + seen": "date",
		"systimestamp - seen": "interval day", "systimestamp - 1": "date", "systimestamp - interval '1' second": "timestamp",
		"trunc(seen)": "date", "trunc(depth)": "number", "id || 'x'": "varchar", "decode(id, 1, null, 2, seen)": "date",
		"case when id = 1 then seen else systimestamp end": "timestamp", "nvl2(seen, 'a', 'b')": "varchar",
		"(select max(keeper) from berth)": "varchar(20)", "lead(seen) over (order by id)": "date", "mystery(id)": "unknown",
	} {
		query := lastWrite(t, bound(defined+"insert into t (x) select "+expression+" from arrival;")).(*program.Insert).Query
		if got := program.ColumnTypes(query)[0]; got.String() != want || got != program.TypeOf(program.Items(query)[0].Value) {
			t.Errorf("%s is %s, want %s", expression, got, want)
		}
	}
}

func TestLoopRecordsAndVariablesHaveTypes(t *testing.T) {
	update := lastWrite(t, bound(defined+`declare latest arrival.seen%type; begin
		select max(seen) into latest from arrival;
		for r in (select * from berth) loop update arrival r2 set seen = latest, depth = r.depth; end loop; end;`)).(*program.Update)
	if a, b := program.TypeOf(update.Set[0].Value), program.TypeOf(update.Set[1].Value); a.String() != "date" || b.String() != "number(5,2)" {
		t.Errorf("the types are %s and %s", a, b)
	}
}

func TestALinkConvertsTheColumnThatItReads(t *testing.T) {
	number := func(precision, scale int) program.Type {
		return program.Type{Kind: program.NumberType, Precision: precision, Scale: scale}
	}
	text := program.Type{Kind: program.TextType}
	for _, c := range []struct {
		column     string
		link, want program.Type
	}{
		{"date", program.Type{Kind: program.DayType}, program.Type{Kind: program.DayType}},
		{"timestamp", program.Type{Kind: program.TimestampType}, program.Type{Kind: program.DateType}},
		{"timestamp", program.Type{Kind: program.TimestampType, Precision: 6}, program.Type{}},
		{"number(9,4)", number(9, 2), number(9, 2)},
		{"number(9,2)", number(9, 4), program.Type{}},
		{"number", number(9, 2), number(9, 2)},
		{"number", number(9, 0), program.Type{}},
		{"number(5)", text, text},
		{"char(5)", text, text},
		{"varchar2(9)", program.Type{Kind: program.TextType, Precision: 5}, program.Type{}},
		{"varchar2(9)", number(9, 0), number(9, 0)},
	} {
		project := oracle.Read("job.sql", "create table s (c "+c.column+");")
		query := &program.Select{Items: []program.Item{{Value: &program.Column{Name: "c", Type: c.link}}}, From: &program.Scan{Table: program.TableName{Name: "s"}}}
		project.Runs = []*program.Run{{Steps: []program.Step{&program.Insert{Table: program.TableName{Name: "t"}, Columns: []string{"a"}, Query: query}}}}
		var got program.Type
		if cast, ok := program.Items(lastWrite(t, bind.Project(project)).(*program.Insert).Query)[0].Value.(*program.Cast); ok {
			got = cast.To
		}
		if got != c.want {
			t.Errorf("%s read as %v is converted to %v, not %v", c.column, c.link, got, c.want)
		}
	}
}

func TestGuessesOfOneKindShareANote(t *testing.T) {
	notes := lastWrite(t, bound(`insert into t (x, y) select p, q from a, b;`)).Head().Notes
	if len(notes) != 1 || !strings.HasSuffix(notes[0].Message, "a was taken to have p, q") {
		t.Errorf("the notes are %v", notes)
	}
}

// Unfolded, this query would have 2^60 blocks.
func TestSharedQueriesStayShared(t *testing.T) {
	column := func(table string) program.Expr { return &program.Column{Table: table, Name: "a"} }
	var query program.Query = &program.Select{Items: []program.Item{{Value: column("")}}, From: &program.Scan{Table: program.TableName{Name: "s"}}}
	for level := range 60 {
		alias := fmt.Sprint("level", level)
		query = &program.Select{
			Items: []program.Item{{Value: column(alias)}}, From: &program.Derived{Query: query, Alias: alias},
			Where: &program.Subquery{Kind: program.InSubquery, Operands: []program.Expr{column(alias)}, Query: query},
		}
	}
	insert := &program.Insert{Table: program.TableName{Name: "t"}, Columns: []string{"a"}, Query: query}
	top := lastWrite(t, bind.Project(&program.Project{Runs: []*program.Run{{Steps: []program.Step{insert}}}})).(*program.Insert).Query.(*program.Select)
	if top.From.(*program.Derived).Query != top.Where.(*program.Subquery).Query {
		t.Error("the query was copied")
	}
}

func TestViewGrowthIsLimited(t *testing.T) {
	script := "create view v0 as select a from s;\n"
	for i := 1; i <= 40; i++ {
		script += fmt.Sprintf("create view v%d as select x.a from v%d x, v%[2]d y;\n", i, i-1)
	}
	if codes := codesOf(lastWrite(t, bound(script+"insert into t (a) select a from v40;"))); !slices.Contains(codes, finding.LimitExceeded) {
		t.Errorf("codes are %v", codes)
	}
}

func BenchmarkProject(b *testing.B) {
	for _, loads := range []int{1000, 10000} {
		var script strings.Builder
		for i := range loads {
			fmt.Fprintf(&script, `update h%d h set ends = sysdate where ends is null and exists (select 1 from s%[1]d s where s.k = h.k and s.a <> h.a);
				insert into h%[1]d (k, a, starts) select k, a, sysdate from s%[1]d s where k not in (select k from h%[1]d where ends is null);`+"\n", i)
		}
		project := oracle.Read("job.sql", script.String())
		b.Run(fmt.Sprint(loads), func(b *testing.B) {
			for b.Loop() {
				bind.Project(project)
			}
		})
	}
}

func TestStarOverACreatedTableGoesByPosition(t *testing.T) {
	project := bound(`create table s (a int, b int); create table t (a int, b int);
		create table w as select b, a from s; insert into t select * from w;`)
	if got, want := spell(lastWrite(t, project)), "t[a b] select w.b, w.a from w"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestSequenceFillsTheKeyThatAUnionPadsWithNull(t *testing.T) {
	project := bound(`merge into t using (select s.k, t.sk from s join t on t.k = s.k union all select k, null from s) x on (t.sk = x.sk)
		when not matched then insert values (q.nextval, x.k);`)
	if got := spell(lastWrite(t, project)); !strings.Contains(got, "insert sk = q.nextval, k = x.k") {
		t.Errorf("got %s", got)
	}
}
