package scenario

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
)

// analysis follows values through the steps, from the cells in which they start.
type analysis struct {
	types program.Typer
	job   Job
	plan  *Plan
	cells []*cell
	named map[cellName]*cell
	// stored holds what has been written to each column of a scratch table.
	stored    map[cellName]lineage
	variables map[string]lineage
	queries   map[program.Query][]lineage
	// feeds are the cells that fill a target column. writes counts its assignments, and nulled those of NULL.
	feeds          map[*cell][]*cell
	writes, nulled map[*cell]int
	digests        map[*cell][]*cell
	// equal are the pairs of cells that the job tests for equality, and apart those that it also tests with < or >.
	equal      [][2]*cell
	apart      map[[2]*cell]bool
	calculator *interp.Machine
}

type cellName struct {
	table  program.TableName
	column string
}

// columns gives the lineage of a row's columns by name.
type columns func(string) lineage

type scope struct {
	outer *scope
	rows  map[string]columns
	done  map[program.Expr]lineage
}

func (s *scope) inner() *scope { return &scope{outer: s, rows: map[string]columns{}} }

func newAnalysis(job Job) *analysis {
	a := &analysis{
		job: job, plan: &Plan{}, named: map[cellName]*cell{}, stored: map[cellName]lineage{}, variables: map[string]lineage{},
		queries: map[program.Query][]lineage{}, feeds: map[*cell][]*cell{}, writes: map[*cell]int{}, nulled: map[*cell]int{},
		digests: map[*cell][]*cell{}, apart: map[[2]*cell]bool{}, calculator: interp.New(job.Table),
	}
	a.calculator.Now = clockOf(0)
	return a
}

func (a *analysis) cell(name cellName, fresh func() *cell) *cell {
	if a.named[name] == nil {
		a.named[name] = fresh()
		a.cells = append(a.cells, a.named[name])
	}
	return a.named[name]
}

func (a *analysis) param(param *program.Param) *cell {
	c := a.cell(cellName{column: param.Name}, func() *cell {
		c := &cell{ColumnDef: program.ColumnDef{Name: param.Name}}
		a.plan.params = append(a.plan.params, c)
		return c
	})
	if c.Type.Kind == program.UnknownType {
		c.Type = param.Type
	}
	return c
}

func (a *analysis) targetCell(column string) *cell {
	m := a.job.Mappings[0]
	return a.cell(cellName{m.Target, column}, func() *cell {
		c := &cell{ColumnDef: program.ColumnDef{Name: column}, target: true}
		for _, key := range m.Keys {
			c.key = c.key || key.Column == column
		}
		return c
	})
}

func (a *analysis) tableColumns(table program.TableName) columns {
	definition := a.job.Table(table)
	switch {
	case table == a.job.Mappings[0].Target:
		return func(column string) lineage { return of(a.targetCell(column)) }
	case definition == nil || a.job.Scratch(table):
		return func(column string) lineage { return a.stored[cellName{table, column}] }
	}
	s := a.source(definition)
	return func(column string) lineage {
		position := slices.IndexFunc(definition.Columns, func(def program.ColumnDef) bool { return def.Name == column })
		if position < 0 {
			return lineage{}
		}
		return of(a.cell(cellName{table, column}, func() *cell {
			c := &cell{ColumnDef: definition.Columns[position], source: s, position: position}
			at, _ := slices.BinarySearch(s.read, position)
			s.cells, s.read = append(s.cells, c), slices.Insert(s.read, at, position)
			return c
		}))
	}
}

func (a *analysis) source(definition *program.Table) *source {
	for _, s := range a.plan.sources {
		if s.definition.Name == definition.Name {
			return s
		}
	}
	s := &source{index: len(a.plan.sources), definition: definition}
	a.plan.sources = append(a.plan.sources, s)
	return s
}

func (a *analysis) steps(steps []program.Step, outer *scope) {
	for _, step := range steps {
		a.step(step, outer.inner())
	}
}

func (a *analysis) step(step program.Step, s *scope) {
	switch step := step.(type) {
	case *program.Insert:
		for i, fed := range a.query(step.Query, s) {
			if i < len(step.Columns) {
				a.write(step.Table, step.Columns[i], fed)
			}
		}
	case *program.Update:
		s.rows[step.Alias] = a.tableColumns(step.Table)
		a.expr(step.Where, s)
		a.assignments(step.Table, step.Set, s)
	case *program.Delete:
		s.rows[step.Alias] = a.tableColumns(step.Table)
		a.expr(step.Where, s)
	case *program.Merge:
		s.rows[step.Alias] = a.tableColumns(step.Table)
		a.relation(step.Using, s)
		for _, condition := range []program.Expr{step.On, step.UpdateWhere, step.DeleteWhere, step.InsertWhere} {
			a.expr(condition, s)
		}
		a.assignments(step.Table, slices.Concat(step.Set, step.Insert), s)
	case *program.ForEach:
		a.plan.loops = true
		s.rows[step.Alias] = a.queryColumns(step.Query, s)
		a.steps(step.Body, s)
	case *program.If:
		a.expr(step.Cond, s)
		a.steps(slices.Concat(step.Then, step.Else), s)
	case *program.Assign:
		a.assign(step.Variable, a.expr(step.Value, s))
	case *program.Fetch:
		for i, fed := range a.query(step.Query, s) {
			if i < len(step.Into) {
				a.assign(step.Into[i], fed)
			}
		}
	}
}

func (a *analysis) assign(variable string, fed lineage) {
	a.variables[variable] = a.variables[variable].or(fed)
}

func (a *analysis) assignments(table program.TableName, list []program.Assignment, s *scope) {
	for _, assignment := range list {
		a.write(table, assignment.Column, a.expr(assignment.Value, s))
	}
}

func (a *analysis) write(table program.TableName, column string, fed lineage) {
	if definition := a.job.Table(table); definition != nil && !fed.converted {
		def, _ := definition.Column(column)
		for _, c := range fed.principal {
			c.merge(facts{timely: def.Type.IsTemporal(), numeric: def.Type.IsNumeric()})
		}
	}
	if table != a.job.Mappings[0].Target {
		a.stored[cellName{table, column}] = a.stored[cellName{table, column}].or(fed)
		return
	}
	c := a.targetCell(column)
	a.feeds[c] = union(a.feeds[c], slices.DeleteFunc(slices.Clone(fed.principal), func(c *cell) bool { return c.target }))
	fed.mark(facts{stored: true})
	a.writes[c]++
	if len(fed.all) == 0 && len(fed.closed) == 1 && program.IsNullLiteral(fed.closed[0]) || slices.Equal(fed.all, []*cell{c}) {
		a.nulled[c]++
	}
}

func (a *analysis) queryColumns(query program.Query, outer *scope) columns {
	items, lineages := program.Items(query), a.query(query, outer)
	byName := make(map[string]lineage, len(items))
	for i, fed := range lineages {
		byName[items[i].Name] = fed
	}
	return func(column string) lineage { return byName[column] }
}

func (a *analysis) query(query program.Query, outer *scope) []lineage {
	lineages, ok := a.queries[query]
	if ok {
		return lineages
	}
	switch q := query.(type) {
	case *program.SetOp:
		lineages = a.setOp(q, outer)
	case *program.Select:
		s := outer.inner()
		a.relation(q.From, s)
		for _, item := range q.Items {
			lineages = append(lineages, a.expr(item.Value, s))
		}
		for _, e := range append([]program.Expr{q.Where, q.Having, q.Limit}, q.GroupBy...) {
			a.expr(e, s)
		}
		for _, order := range q.OrderBy {
			a.expr(order.Value, s)
		}
	}
	a.queries[query] = lineages
	return lineages
}

func (a *analysis) setOp(q *program.SetOp, outer *scope) []lineage {
	lineages, right := slices.Clone(a.query(q.Left, outer)), a.query(q.Right, outer)
	for i := range min(len(lineages), len(right)) {
		if q.Kind == program.Minus || q.Kind == program.Intersect {
			a.equate(lineages[i], right[i])
		} else {
			lineages[i] = lineages[i].or(right[i])
			if len(right[i].principal) == 1 && right[i].principal[0].peer == nil {
				right[i].principal[0].peer = lineages[i].principal[0]
			}
		}
	}
	return lineages
}

func (a *analysis) relation(relation program.Relation, s *scope) {
	switch r := relation.(type) {
	case *program.Scan:
		s.rows[r.Alias] = a.tableColumns(r.Table)
	case *program.Derived:
		s.rows[r.Alias] = a.queryColumns(r.Query, s.outer)
	case *program.Join:
		a.relation(r.Left, s)
		a.relation(r.Right, s)
		a.expr(r.On, s)
	}
}
