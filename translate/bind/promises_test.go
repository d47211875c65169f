package bind_test

import (
	"slices"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// auditor checks what Project promises of the steps that it does not block.
type auditor struct {
	t      *testing.T
	tables map[program.TableName]*program.Table
}

// view holds the column names of the aliases that can be seen.
type view map[string][]string

func audit(t *testing.T, project *program.Project) {
	t.Helper()
	a := auditor{t: t, tables: map[program.TableName]*program.Table{}}
	for _, table := range project.Tables {
		a.tables[table.Name] = table
	}
	for _, run := range project.Runs {
		a.steps(run.Steps, nil)
	}
}

func (a auditor) with(outer view, alias string, columns []string) view {
	if _, shadows := outer[alias]; shadows || alias == "" {
		a.t.Errorf("the alias %q is empty or taken", alias)
	}
	inner := view{alias: columns}
	for name, list := range outer {
		inner[name] = list
	}
	return inner
}

func (a auditor) columnsOf(name program.TableName) []string {
	if a.tables[name] == nil {
		a.t.Fatalf("%s has no definition", name)
	}
	var names []string
	for _, column := range a.tables[name].Columns {
		names = append(names, column.Name)
	}
	return names
}

func (a auditor) steps(steps []program.Step, outer view) {
	for _, step := range steps {
		if finding.Gravest(step.Head().Notes) == finding.Blocks {
			continue
		}
		switch s := step.(type) {
		case *program.Insert:
			if names := a.query(s.Query, outer); len(names) != max(len(s.Columns), 1) {
				a.t.Errorf("%v are inserted into %v", names, s.Columns)
			}
		case *program.Update:
			a.assignments(s.Set, a.with(outer, s.Alias, a.columnsOf(s.Table)), s.Where)
		case *program.Delete:
			a.exprs(a.with(outer, s.Alias, a.columnsOf(s.Table)), s.Where)
		case *program.Merge:
			inner := a.relation(s.Using, outer, a.with(outer, s.Alias, a.columnsOf(s.Table)))
			a.assignments(slices.Concat(s.Set, s.Insert), inner, s.On, s.UpdateWhere, s.DeleteWhere, s.InsertWhere)
		case *program.ForEach:
			a.steps(s.Body, a.with(outer, s.Alias, a.query(s.Query, outer)))
		case *program.If:
			a.exprs(outer, s.Cond)
			a.steps(slices.Concat(s.Then, s.Else), outer)
		case *program.Assign:
			a.exprs(outer, s.Value)
		case *program.Fetch:
			a.query(s.Query, outer)
		}
	}
}

func (a auditor) assignments(list []program.Assignment, seen view, conditions ...program.Expr) {
	for _, assignment := range list {
		if a.exprs(seen, assignment.Value); assignment.Column == "" {
			a.t.Errorf("%s is assigned to no column", program.Format(assignment.Value))
		}
	}
	a.exprs(seen, conditions...)
}

func (a auditor) query(query program.Query, outer view) []string {
	if set, ok := query.(*program.SetOp); ok {
		a.query(set.Right, outer)
		return a.query(set.Left, outer)
	}
	block := query.(*program.Select)
	seen := a.relation(block.From, outer, outer)
	var names []string
	for _, item := range block.Items {
		if a.exprs(seen, item.Value); item.Name == "" || slices.Contains(names, item.Name) {
			a.t.Errorf("the item name %q is empty or taken", item.Name)
		}
		names = append(names, item.Name)
	}
	a.exprs(seen, append([]program.Expr{block.Where, block.Having}, block.GroupBy...)...)
	for _, order := range block.OrderBy {
		a.exprs(seen, order.Value)
	}
	return names
}

func (a auditor) relation(relation program.Relation, outer, seen view) view {
	switch r := relation.(type) {
	case *program.Scan:
		return a.with(seen, r.Alias, a.columnsOf(r.Table))
	case *program.Derived:
		return a.with(seen, r.Alias, a.query(r.Query, outer))
	case *program.Join:
		seen = a.relation(r.Right, outer, a.relation(r.Left, outer, seen))
		a.exprs(seen, r.On)
	}
	return seen
}

func (a auditor) exprs(seen view, list ...program.Expr) {
	for _, e := range list {
		switch e := e.(type) {
		case *program.Star:
			a.t.Error("a star is left")
		case *program.Column:
			if !slices.Contains(seen[e.Table], e.Name) {
				a.t.Errorf("%s is not in view", program.Format(e))
			}
		case *program.Subquery:
			a.query(e.Query, seen)
		}
		a.exprs(seen, program.Operands(e)...)
	}
}

func FuzzProject(f *testing.F) {
	for _, seed := range []string{
		defined + `insert into copy select id, b.depth from berth b full join arrival a using (id) order by 1;`,
		`create view v (p) as select * from s; update h x set a = (select p from v x where p = k) where k in (select * from r);`,
		`insert into w select s.*, sysdate from s minus select * from h; merge into h using (select * from w) q on (k = q.k) when not matched then insert values (q.k, a);`,
		`begin for r in (select * from (select distinct * from s, u)) loop insert into h values (r.k, r.a, 1); end loop; end;`,
		`insert into w select * from s;`,
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, script string) { audit(t, bound(script)) })
}
