package bind

import (
	"cmp"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func (b *binder) insert(step *program.Insert, w write, outer *scope) program.Step {
	columns := b.statedColumns(step.Columns, w)
	rows := b.query(step.Query, outer, shape{fixed: columns != nil, names: columns, whole: columns != nil || !w.creates})
	items := program.Items(rows.query)[:len(rows.fields)]
	if columns == nil {
		columns = b.positional(w, items, rows)
	} else if w.creates && len(step.Columns) == 0 {
		columns = b.recreated(w.table, rows.names())
	}
	query := rows.query
	if columns = b.fitColumns(columns, items, len(step.Columns) == 0); len(columns) == len(items) {
		if w.creates {
			b.copyTypes(w.table, columns, query)
		}
		b.learnRows(w.table, columns, query)
		columns, query = b.withDefaults(w.table, columns, rows, outer)
	}
	return &program.Insert{Header: b.header(), Table: w.table.definition.Name, Columns: columns, Query: query}
}

func (b *binder) mergeInsert(list []program.Assignment, w write, s *scope) []program.Assignment {
	var stated []string
	var names nameList
	items := make([]program.Item, len(list))
	for i, assignment := range list {
		if assignment.Column != "" {
			stated = append(stated, assignment.Column)
		}
		name := unique(cmp.Or(ownName(assignment.Value), program.MadeUpName(i)), names.has)
		names.add(name)
		items[i] = program.Item{Name: name, Value: b.expr(assignment.Value, s)}
	}
	columns := b.statedColumns(stated, w)
	if columns == nil {
		columns = b.positional(w, items, &result{})
	}
	columns = b.fitColumns(columns, items, stated == nil)
	bound := make([]program.Assignment, len(items))
	for i, item := range items {
		bound[i] = program.Assignment{Column: item.Name, Value: item.Value}
		if i < len(columns) {
			bound[i].Column = columns[i]
			b.learnWrite(w.table.byName[columns[i]], item.Value, true)
		}
	}
	return b.applyDefaults(w.table, bound)
}

// statedColumns returns an insert's columns if the statement or a definition gives them.
func (b *binder) statedColumns(listed []string, w write) []string {
	if len(listed) == 0 {
		listed = w.viewColumns
	}
	if len(listed) == 0 && !w.table.definition.Inferred {
		return w.table.names()
	}
	var columns []string
	seen := map[string]bool{}
	for _, name := range listed {
		if name = b.targetColumn(w.table, name); seen[name] {
			b.note(finding.ColumnCount, "the insert names the column %s twice", name)
		}
		seen[name], columns = true, append(columns, name)
	}
	w.table.list(columns, true)
	return columns
}

// fitColumns checks that there is a column for each value. If there are too many, it drops those that plainly have
// none: the columns with a default that a positional insert forgot.
func (b *binder) fitColumns(columns []string, items []program.Item, positional bool) []string {
	if len(columns) == len(items) {
		return columns
	}
	valued := slices.DeleteFunc(slices.Clone(columns), func(name string) bool {
		c := b.target.byName[name]
		if c == nil {
			return false
		}
		_, generated := c.Default.(*program.NextValue)
		return generated
	})
	if declared := len(columns) - len(b.target.undeclared); positional && declared == len(items) {
		return columns[:declared]
	}
	if positional && len(valued) == len(items) {
		b.note(finding.MendedName, "the insert has %d values for %d columns; the generated key was taken to be left out", len(items), len(columns))
		return valued
	}
	b.note(finding.ColumnCount, "the insert has %d values for %d columns", len(items), len(columns))
	return columns
}

func (b *binder) learnRows(t *table, columns []string, query program.Query) {
	if !slices.ContainsFunc(t.columns, func(c *column) bool { return c.strength != declared }) && len(b.origins) == 0 {
		return
	}
	seen := map[program.Query]bool{}
	for pending := []program.Query{query}; len(pending) > 0; pending = pending[1:] {
		if seen[pending[0]] {
			continue
		}
		seen[pending[0]] = true
		switch q := pending[0].(type) {
		case *program.SetOp:
			pending = append(pending, q.Left, q.Right)
		case *program.Select:
			for i := range min(len(columns), len(q.Items)) {
				b.learnWrite(t.byName[columns[i]], q.Items[i].Value, q.From != nil)
			}
		}
	}
}

func (b *binder) withDefaults(t *table, columns []string, rows *result, outer *scope) ([]string, program.Query) {
	given := listOf(columns)
	applies := func(c *column) bool {
		return c.Default != nil && (c.Applies != program.WhenOmitted || !given.has(c.Name))
	}
	if !slices.ContainsFunc(t.columns, applies) {
		return columns, rows.query
	}
	block := b.extensible(rows, outer)
	list := make([]program.Assignment, len(columns))
	for i, name := range columns {
		list[i] = program.Assignment{Column: name, Value: block.Items[i].Value}
	}
	columns, block.Items = nil, nil
	for _, assignment := range b.applyDefaults(t, list) {
		columns = append(columns, assignment.Column)
		block.Items = append(block.Items, program.Item{Name: assignment.Column, Value: assignment.Value})
	}
	return columns, &block
}

// extensible returns a block with the query's rows whose items can be changed without changing which rows there are.
func (b *binder) extensible(rows *result, outer *scope) program.Select {
	if block, ok := rows.query.(*program.Select); ok && !block.Distinct && !block.Aggregates() {
		return *block
	}
	r := b.enter(&scope{outer: outer}, &relation{query: rows}, "q")
	block := program.Select{From: &program.Derived{Query: rows.query, Alias: r.alias}}
	for _, f := range rows.fields {
		block.Items = append(block.Items, program.Item{Name: f.name, Value: b.read(r, f.name, false)})
	}
	return block
}

func (b *binder) applyDefaults(t *table, list []program.Assignment) []program.Assignment {
	places := make(map[string]int, len(list))
	for i, assignment := range slices.Backward(list) {
		places[assignment.Column] = i
	}
	for _, c := range t.columns {
		if c.Default == nil {
			continue
		}
		fallback := b.expr(c.Default, &scope{})
		i, given := places[c.Name]
		switch {
		case !given:
			list = append(list, program.Assignment{Column: c.Name, Value: fallback})
		case c.Applies == program.Always, c.Applies == program.WhenNull && program.IsNullLiteral(list[i].Value):
			list[i].Value = fallback
		case c.Applies == program.WhenNull && mayBeNull(list[i].Value):
			list[i].Value = &program.Call{Name: "nvl", Args: []program.Expr{list[i].Value, fallback}}
		}
	}
	return list
}

func mayBeNull(e program.Expr) bool {
	switch e.(type) {
	case *program.Literal, *program.NextValue, *program.Clock:
		return false
	}
	return true
}
