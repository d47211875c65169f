package overwrites

import (
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/steps"
)

const schema = `
create table feed (id number(9), kind varchar2(3), city varchar2(20), amount number(9,2), seen date);
create table control (day varchar2(8), total number(12,2));
create table dim (sk number(9) primary key, id number(9) not null, city varchar2(20), opened date, closed date, live char(1));
create table fact (day varchar2(8), id number(9), line number(9), amount number(9,1));
create sequence dim_seq;
`

// The filters and the control date are there for the made-up rows to get past.
const setBased = schema + `
declare
  v_day varchar2(8);
begin
  select day into v_day from control;
  update dim d set closed = to_date(v_day, 'YYYYMMDD'), live = 'N'
   where live = 'Y' and exists (select 1 from feed f where f.kind = 'A' and f.id = d.id and f.city <> d.city);
  insert into dim select dim_seq.nextval, id, city, to_date(v_day, 'YYYYMMDD'), null, 'Y' from feed f
   where kind = 'A' and to_char(seen, 'YYYYMMDD') = v_day and not exists (select 1 from dim d where d.id = f.id and d.live = 'Y');
  delete from fact where amount < 2;
  insert into fact (day, id, amount) select v_day, id, amount from feed;
end;
/`

const upsert = schema + `
merge into fact t using feed f on (t.id = f.id)
when matched then update set t.amount = f.amount where f.kind = 'A' delete where t.amount = 2
when not matched then insert (id, amount) values (f.id, f.amount);`

const rowByRow = schema + `
declare
  v_sk number; v_city varchar2(20); v_line number := 0;
begin
  for r in (select id, city, amount from feed where kind = 'A' order by id) loop
    begin
      select sk, city into v_sk, v_city from dim where id = r.id and live = 'Y';
      if v_city <> r.city then
        update dim set live = 'N', closed = sysdate where sk = v_sk;
        insert into dim values (dim_seq.nextval, r.id, r.city, sysdate, null, 'Y');
      end if;
    exception when no_data_found then
      insert into dim values (dim_seq.nextval, r.id, r.city, sysdate, null, 'Y');
    end;
    v_line := v_line + 1;
    insert into fact (id, line, amount) select r.id, v_line, rank() over (order by amount) from feed where id = r.id;
  end loop;
  update control set total = v_line;
end;
/`

type fault func(*steps.Program)

func rewriting(rewriter func() *program.Rewriter) fault {
	return func(p *steps.Program) {
		p.EachAction(func(_ *steps.Block, action steps.Action) {
			if o, ok := action.(*steps.Overwrite); ok {
				o.Query = rewriter().Query(o.Query)
			}
		})
	}
}

func inExprs(change func(program.Expr)) fault {
	return rewriting(func() *program.Rewriter {
		return &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
			change(e)
			return e
		}}
	})
}

func inBlocks(change func(*program.Select)) fault {
	return func(p *steps.Program) {
		p.EachAction(func(_ *steps.Block, action steps.Action) {
			if block, ok := steps.QueryOf(action).(*program.Select); ok {
				change(block)
			}
		})
	}
}

func replacingOp(from, to program.Op) fault {
	return inExprs(func(e program.Expr) {
		if operation, ok := e.(*program.Operation); ok && operation.Op == from {
			operation.Op = to
		}
	})
}

func without(kind steps.GuardKind) fault {
	return func(p *steps.Program) {
		for i := range p.Blocks {
			p.Blocks[i].Actions = slices.DeleteFunc(p.Blocks[i].Actions, func(action steps.Action) bool {
				guard, ok := action.(*steps.Guard)
				return ok && guard.Kind == kind
			})
		}
	}
}

func inResult(table string, change func(*steps.Result)) fault {
	return func(p *steps.Program) {
		change(&p.Results[slices.IndexFunc(p.Results, func(r steps.Result) bool { return r.Table.Name.Name == table })])
	}
}

func unpublished(table string) fault {
	return func(p *steps.Program) {
		p.Results = slices.DeleteFunc(p.Results, func(r steps.Result) bool { return r.Table.Name.Name == table })
	}
}

func inWindows(name string, change func(*program.Call)) fault {
	return inExprs(func(e program.Expr) {
		if call, ok := e.(*program.Call); ok && call.Name == name && call.Over != nil {
			change(call)
		}
	})
}

var readsOldRows = rewriting(func() *program.Rewriter {
	return &program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
		if scan.Table.Name == "dim_1" && scan.Alias == "d" {
			return &program.Scan{Table: program.TableName{Name: "dim"}, Alias: scan.Alias}
		}
		return scan
	}}
})

var innerJoins = inBlocks(func(block *program.Select) {
	if join, ok := block.From.(*program.Join); ok {
		join.Kind = program.InnerJoin
	}
})

// Each fault is one that the pass could have, planted in its output.
func TestPlantedFaultsAreCaught(t *testing.T) {
	for _, test := range []struct {
		name, job string
		plant     fault
	}{
		{"a statement reads the table as it was before the one above", setBased, readsOldRows},
		{"an update forgets the rows that it leaves alone", setBased, inExprs(func(e program.Expr) {
			if choice, ok := e.(*program.Case); ok {
				choice.Else = nil
			}
		})},
		{"a slice is not removed", setBased, inResult("fact", func(r *steps.Result) { r.How = steps.Append })},
		{"a slice takes the rows where its condition is NULL", setBased, inResult("fact", func(r *steps.Result) {
			r.Slice = program.Apply(program.NotTrue, program.Apply(program.Not, r.Slice))
		})},
		{"old rows are dropped", setBased, inResult("fact", func(r *steps.Result) { r.How = steps.Replace })},
		{"a table is not published", setBased, unpublished("fact")},
		{"new rows share a number", setBased, inWindows("row_number", func(c *program.Call) { c.Over.PartitionBy = []program.Expr{c.Over.OrderBy[0].Value} })},
		{"a number is given again", setBased, inWindows("row_number", func(c *program.Call) { c.Name, c.Args = "min", []program.Expr{program.Int(0)} })},
		{"no guard on a missing row", setBased, without(steps.NoRow)},
		{"no guard on a second row", setBased, without(steps.ManyRows)},
		{"no guard on NULL", upsert + "insert into dim (sk, id) select dim_seq.nextval, id from feed;", without(steps.NullValue)},
		{"no guard on the key", schema + "insert into dim (sk, id) select id, 1 from feed where id > 0;", without(steps.KeyBroken)},
		{"no guard on an error", schema + "declare n number; begin select count(*) into n from feed where amount is null; " +
			"if n > 0 then raise_application_error(-20001, 'x'); end if; insert into fact (id) select id from feed; end;\n/", without(steps.JobRaises)},
		{"no guard on a row met twice", upsert, without(steps.UnstableMerge)},
		{"a merge loses the rows that it does not meet", upsert, innerJoins},
		{"DELETE WHERE takes NULL for true", upsert, replacingOp(program.NotTrue, program.Not)},
		{"a value is not rounded when it is stored", schema + "insert into fact (amount) select amount / 3 from feed;", func(p *steps.Program) {
			p.EachAction(func(_ *steps.Block, action steps.Action) {
				action.(*steps.Overwrite).Table.Columns[3].Type = program.Type{}
			})
		}},
		{"no guard on passes that meet", rowByRow, without(steps.DependentPasses)},
		{"a pass that finds no row is lost", rowByRow, innerJoins},
		{"a window spans the passes", rowByRow, inWindows("rank", func(c *program.Call) { c.Over.PartitionBy = nil })},
		{"a counter counts its own pass twice", rowByRow, replacingOp(program.Subtract, program.Add)},
		{"a counter's total is not kept", rowByRow, unpublished("control")},
		{"a branch runs for the wrong rows", rowByRow, replacingOp(program.NotEqual, program.Equal)},
	} {
		t.Run(test.name, func(t *testing.T) {
			job, options := read(t, test.job)
			ours, findings := steps.Rewrite(job, options)
			if ours == nil {
				t.Fatal(findings)
			}
			if result := Check(job, ours, options); result.Verdict != replay.Agrees || result.Agreement == nil {
				t.Fatalf("without the fault: %v %s\n%v", result.Verdict, result.Reason, result.Example)
			}
			test.plant(ours)
			result := Check(job, ours, options)
			if result.Verdict != replay.Differs {
				t.Fatalf("the verdict is %v for\n%s", result.Verdict, ours)
			}
			rows := 0
			for _, source := range result.Example.Days[0].Sources {
				rows += len(source.Rows)
			}
			if rows > 5 {
				t.Errorf("the example is not small:\n%v", result.Example)
			}
		})
	}
}

func TestAJobThatNoRowGetsThroughIsNotRun(t *testing.T) {
	job, options := read(t, schema+"delete from fact; insert into fact (id) select id from feed where amount * amount < 0;")
	ours, _ := steps.Rewrite(job, options)
	if result := Check(job, ours, options); result.Verdict != replay.NotRun || !strings.Contains(result.Reason, "no made-up row") {
		t.Errorf("got %+v", result)
	}
}

func TestSequencesThatFeedOneColumnAreToldApart(t *testing.T) {
	job, options := read(t, schema+"insert into fact (id, line) select dim_seq.nextval, other_seq.nextval from feed; "+
		"insert into fact (id, line) select other_seq.nextval, dim_seq.nextval from feed;")
	ours, _ := steps.Rewrite(job, options)
	if result := Check(job, ours, options); result.Verdict != replay.Agrees {
		t.Errorf("%v %s\n%v", result.Verdict, result.Reason, result.Example)
	}
}

func TestReplayIsRepeatable(t *testing.T) {
	job, options := read(t, rowByRow)
	ours, _ := steps.Rewrite(job, options)
	if a, b := Check(job, ours, options).Agreement.String(), Check(job, ours, options).Agreement.String(); a != b {
		t.Errorf("first\n%s\nthen\n%s", a, b)
	}
}

func BenchmarkCheck(b *testing.B) {
	job, options := read(b, rowByRow)
	ours, _ := steps.Rewrite(job, options)
	for b.Loop() {
		Check(job, ours, options)
	}
}
