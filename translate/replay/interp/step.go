package interp

import (
	"fmt"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

var (
	errUnstableMerge = fmt.Errorf("%w: a MERGE changes one row twice", ErrRefused)
	errFetchesMany   = fmt.Errorf("%w: SELECT INTO finds more than one row", ErrRefused)
)

// Steps compiles steps. Those that could not be read do nothing.
func (s *Scope) Steps(steps []program.Step) func() {
	actions := make([]func(), len(steps))
	for i, step := range steps {
		actions[i] = s.enforced(step, s.step(step))
	}
	return func() {
		for _, action := range actions {
			if s.m.statement++; s.m.proceed() {
				action()
			}
		}
	}
}

func (s *Scope) step(step program.Step) func() {
	m := s.m
	switch step := step.(type) {
	case *program.Insert:
		return s.insert(step)
	case *program.Update:
		return s.update(step)
	case *program.Delete:
		return s.delete(step)
	case *program.Merge:
		return s.merge(step)
	case *program.Truncate:
		t := m.Table(step.Table)
		return func() { t.Rows, m.rowCount = nil, 0 }
	case *program.ForEach:
		inner := s.inner()
		rows := m.scan(inner.BindQuery(step.Alias, step.Query), s.Query(step.Query))
		return rows(inner.Steps(step.Body))
	case *program.If:
		holds, then, otherwise := s.Condition(step.Cond), s.Steps(step.Then), s.Steps(step.Else)
		return func() {
			if holds() {
				then()
			} else {
				otherwise()
			}
		}
	case *program.Assign:
		variable, formula := cell(m.variables, step.Variable), s.Formula(step.Value)
		return func() {
			m.row++
			*variable = formula()
		}
	case *program.Fetch:
		return s.fetch(step)
	case *program.Stop:
		rows := s.Query(step.Rows)
		return func() {
			if len(rows()) > 0 {
				m.fail(ErrAborted)
			}
		}
	case *program.Abort:
		return func() { m.fail(ErrAborted) }
	}
	return func() {}
}

func (s *Scope) fetch(step *program.Fetch) func() {
	m, query, found := s.m, s.Query(step.Query), cell(s.m.variables, step.Found)
	into := make([]*value.Value, len(step.Into))
	for i, name := range step.Into {
		into[i] = cell(m.variables, name)
	}
	return func() {
		rows := query()
		m.rowCount = min(len(rows), 1)
		switch *found = value.Int(m.rowCount); {
		case len(rows) == 0 && step.Found == "":
			m.fail(ErrAborted)
		case len(rows) > 1 && (step.Found == "" || m.strict != nil):
			m.fail(errFetchesMany)
		case len(rows) > 0:
			for i := range min(len(into), len(rows[0])) {
				*into[i] = rows[0][i]
			}
		}
	}
}

// Setter builds rows of a table from assignments.
type Setter struct {
	m       *Machine
	table   *Table
	columns []int
	values  []Formula
}

// Setter compiles assignments to a table's columns.
func (s *Scope) Setter(t *Table, list []program.Assignment) *Setter {
	setter := &Setter{m: s.m, table: t}
	for _, assignment := range list {
		setter.add(assignment.Column, s.Formula(assignment.Value))
	}
	return setter
}

func (s *Setter) add(column string, formula Formula) {
	i := s.table.Index(column)
	if i < 0 {
		i, formula = 0, s.m.failing("%s has no column %s", s.table.Definition.Name, column)
	}
	s.columns, s.values = append(s.columns, i), append(s.values, formula)
}

// Changed returns a copy of a row with the assignments made.
func (s *Setter) Changed(row Row) Row { return s.fill(slices.Clone(row)) }

// Fresh returns a new row, which is NULL where nothing is assigned.
func (s *Setter) Fresh() Row {
	row := make(Row, len(s.table.Definition.Columns)+1)
	row[len(row)-1] = s.m.next()
	s.fill(row)
	for _, i := range s.table.numbered {
		if row[i].IsNull() {
			row[i] = s.m.next()
		}
	}
	return row
}

func (s *Setter) fill(row Row) Row {
	s.m.row++
	for i, at := range s.columns {
		if v := s.values[i](); s.m.err == nil {
			row[at] = s.m.check(v.As(s.table.Definition.Columns[at].Type))
		}
	}
	return row
}

func (s *Scope) insert(step *program.Insert) func() {
	m, t, source := s.m, s.m.Table(step.Table), &Binding{}
	rows, setter := s.Query(step.Query), &Setter{m: m, table: t}
	for i, column := range step.Columns {
		setter.add(column, source.cell(i))
	}
	return func() {
		found := rows()
		if !m.affords(len(t.Rows)) {
			return
		}
		after := slices.Grow(slices.Clip(t.Rows), len(found))
		for _, source.Row = range found {
			after = append(after, setter.Fresh())
		}
		t.Rows, m.rowCount = after, len(found)
	}
}

// rewrite replaces each row of a table that meets a condition by what change makes of it: nil removes it.
func (s *Scope) rewrite(t *Table, binding *Binding, where program.Expr, change func(Row) Row) func() {
	m, holds := s.m, s.Condition(where)
	return func() {
		after, touched := make([]Row, 0, len(t.Rows)), 0
		for _, row := range t.Rows {
			if binding.Row = row; m.proceed() && holds() {
				row = change(row)
				touched++
			}
			if row != nil {
				after = append(after, row)
			}
		}
		t.Rows, m.rowCount = after, touched
	}
}

func (s *Scope) update(step *program.Update) func() {
	t, inner := s.m.Table(step.Table), s.inner()
	binding := inner.BindTable(step.Alias, t)
	return inner.rewrite(t, binding, step.Where, inner.Setter(t, step.Set).Changed)
}

func (s *Scope) delete(step *program.Delete) func() {
	t, inner := s.m.Table(step.Table), s.inner()
	return inner.rewrite(t, inner.BindTable(step.Alias, t), step.Where, func(Row) Row { return nil })
}

type merge struct {
	m                                         *Machine
	step                                      *program.Merge
	table                                     *Table
	target                                    *Binding
	using                                     scanner
	on, updateWhere, deleteWhere, insertWhere func() bool
	set, insert                               *Setter
}

func (s *Scope) merge(step *program.Merge) func() {
	t, inner := s.m.Table(step.Table), s.inner()
	compiled := &merge{m: s.m, step: step, table: t, target: inner.BindTable(step.Alias, t), using: inner.relation(inArrivalOrder(step))}
	compiled.on, compiled.updateWhere = inner.Condition(step.On), inner.Condition(step.UpdateWhere)
	compiled.deleteWhere, compiled.insertWhere = inner.Condition(step.DeleteWhere), inner.Condition(step.InsertWhere)
	compiled.set, compiled.insert = inner.Setter(t, step.Set), inner.Setter(t, step.Insert)
	if step.LastWins {
		return compiled.rowByRow
	}
	return compiled.run
}

func (g *merge) run() {
	before := g.table.Rows
	after, updated, touched := slices.Clone(before), make([]bool, len(before)), 0
	g.using(func() {
		matched := false
		for i, row := range before {
			if g.target.Row = row; !g.m.proceed() || !g.on() {
				continue
			}
			if matched = true; len(g.step.Set) > 0 && g.updateWhere() {
				after[i] = g.update(row, updated[i])
				updated[i] = true
				touched++
			}
		}
		if g.target.Row = nil; !matched && len(g.step.Insert) > 0 && g.insertWhere() {
			after = append(after, g.insert.Fresh())
			touched++
		}
	})()
	g.table.Rows, g.m.rowCount = slices.DeleteFunc(after, func(row Row) bool { return row == nil }), touched
}

// update returns the changed row, or nil if it is deleted.
func (g *merge) update(row Row, again bool) Row {
	if again {
		g.m.fail(errUnstableMerge)
	}
	if g.target.Row = g.set.Changed(row); g.step.DeleteWhere != nil && g.deleteWhere() {
		return nil
	}
	return g.target.Row
}
