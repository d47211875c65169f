package steps

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// change is an UPDATE, DELETE or MERGE, in the terms of the last, and resolved.
type change struct {
	program.Merge
	r *rewriter
	// before is the table that the statement finds.
	before table
	// source is all that the statement reads beside the table, as one relation: USING, and in a loop the passes.
	// It is nil if there is nothing.
	source *program.Derived
	// pass is the source's column with the number of the pass, or nil.
	pass *program.Column
	// limit is the n of "and rownum <= n", or nil.
	limit program.Expr
	// commutes says that several passes of a loop may change one row here.
	commutes bool
}

func (r *rewriter) change(s *program.Merge, step program.Step) *change {
	v := r.resolver(step)
	c := &change{Merge: *v.Step(withValuesInlined(s)).(*program.Merge), r: r, before: r.table(s.Table)}
	var ok bool
	if c.limit, c.On, ok = rowBound(c.On); !ok {
		r.report(finding.Unsupported, "ROWNUM chooses among the rows that the statement changes")
	}
	target := v.scan(&program.Scan{Table: s.Table, Alias: s.Alias})
	all := &program.Select{From: product(c.Using, target), Where: c.On}
	for _, e := range c.others() {
		all.Items = append(all.Items, program.Item{Value: e})
	}
	r.noteAccesses(all, v.origins, target)
	r.demandFresh(v.stale)
	if c.Using == nil && r.loop == nil {
		c.On, c.InsertWhere = filter(both(r.path, c.On)), filter(both(r.path, c.InsertWhere))
	} else {
		c.gatherSource()
	}
	return c
}

// withValuesInlined does away with USING (SELECT ... FROM dual).
func withValuesInlined(s *program.Merge) *program.Merge {
	using, ok := s.Using.(*program.Derived)
	if !ok {
		return s
	}
	row, ok := rowOfValues(using.Query)
	if !ok || anyContains(valuesOf(row.Items), func(e program.Expr) bool {
		return isVolatile(e) || isA[*program.Subquery](e) || isA[*program.NextValue](e)
	}) {
		return s
	}
	inlined := *s
	inlined.Using = nil
	return redirecting([]string{using.Alias}, func(column *program.Column) program.Expr {
		return row.Items[indexOfItem(row.Items, column.Name)].Value
	}).Step(&inlined).(*program.Merge)
}

// others returns the statement's expressions, but for ON.
func (c *change) others() []program.Expr {
	exprs := []program.Expr{c.UpdateWhere, c.DeleteWhere, c.InsertWhere}
	exprs = append(exprs, assigned(c.Set)...)
	return slices.DeleteFunc(append(exprs, assigned(c.Insert)...), func(e program.Expr) bool { return e == nil })
}

func assigned(list []program.Assignment) []program.Expr {
	var values []program.Expr
	for _, assignment := range list {
		values = append(values, assignment.Value)
	}
	return values
}

func assignedColumns(list []program.Assignment) []string {
	var names []string
	for _, assignment := range list {
		names = append(names, assignment.Column)
	}
	return names
}

func valueFor(list []program.Assignment, column string) program.Expr {
	if i := slices.IndexFunc(list, func(a program.Assignment) bool { return a.Column == column }); i >= 0 {
		return list[i].Value
	}
	return nil
}

// redirect replaces the columns of some aliases in the statement's expressions.
func (c *change) redirect(aliases []string, to func(*program.Column) program.Expr) {
	using := c.Using
	c.Using = nil
	c.Merge = *redirecting(aliases, to).Step(&c.Merge).(*program.Merge)
	c.Using = using
}

func (c *change) gatherSource() {
	r, aliases := c.r, aliasesOf(c.Using)
	alias := r.names.alias("s")
	if len(aliases) > 0 {
		alias = aliases[0]
	}
	rows := &program.Select{From: c.Using}
	if derived, ok := c.Using.(*program.Derived); ok {
		for _, key := range c.Arrival {
			expose(rows, alias, "", columnsOf(derived.Query, alias)[max(indexOfItem(program.Items(derived.Query), key.Column), 0)].Value)
		}
	} else {
		for _, key := range c.Arrival {
			expose(rows, alias, "", &program.Column{Table: alias, Name: key.Column})
		}
	}
	if r.loop != nil {
		aliases = append(aliases, r.loop.alias)
	}
	c.redirect(aliases, func(column *program.Column) program.Expr { return expose(rows, alias, "", column) })
	if len(rows.Items) == 0 {
		rows.Items = one()
	}
	query := r.forPasses(rows)
	// A query is stored, as the statement reads it up to three times and must see the same rows each time.
	if _, scans := c.Using.(*program.Scan); !scans && c.Using != nil {
		source := r.store(c.before.def.Name.Name+"_source", "the rows that are merged", query)
		query = &program.Select{Items: source.items(alias), From: source.scan(alias)}
	}
	if c.source = (&program.Derived{Query: query, Alias: alias}); r.loop != nil {
		items := columnsOf(query, alias)
		c.pass = items[len(items)-1].Value.(*program.Column)
	}
}

// sourceRelation is the source as a Relation, which is nil if there is none.
func (c *change) sourceRelation() program.Relation {
	if c.source == nil {
		return nil
	}
	return c.source
}

// withPass adds the number of the pass, if any, to a block over the source.
func (c *change) withPass(query program.Query) program.Query {
	if c.pass == nil {
		return query
	}
	block := *query.(*program.Select)
	block.Items = append(slices.Clip(block.Items), program.Item{Name: c.pass.Name, Value: c.pass})
	return &block
}

// hits is the condition for a row of the table, and one of the source, to make a change.
func (c *change) hits() program.Expr { return filter(both(c.On, c.UpdateWhere)) }

// matches selects from the pairs of rows that make a change.
func (c *change) matches(items []program.Item) *program.Select {
	return &program.Select{Items: items, From: product(c.before.relation(c.Alias), c.sourceRelation()), Where: c.hits()}
}

// count is the number of rows that the statement changes, in each pass.
func (c *change) count() program.Expr {
	if c.pass != nil {
		return c.r.countPerPass(c.withPass(c.matches(one())))
	}
	return c.total()
}

func (c *change) total() program.Expr {
	return &program.Subquery{Query: c.matches([]program.Item{{Name: "value", Value: call("count")}})}
}

// guardLimit stops where "and rownum <= n" would have left out rows, since nothing says which.
func (c *change) guardLimit() {
	if c.limit != nil {
		c.r.guardWhen(DependentPasses, program.Apply(program.Greater, c.count(), c.limit), "more rows match than ROWNUM lets through, and nothing says which are meant")
	}
}

func (r *rewriter) update(s *program.Update) {
	// ROWNUM among the values numbers the changed rows.
	set := slices.Clone(s.Set)
	for i := range set {
		set[i].Value = substitute(set[i].Value, func(e program.Expr) program.Expr {
			switch {
			case !isA[*program.RowNumber](e):
				return nil
			case r.loop != nil:
				return r.refused(finding.Unsupported, "an UPDATE in a loop stores ROWNUM")
			}
			return &program.NextValue{Sequence: rowNumSequence}
		})
	}
	c := r.change(&program.Merge{Header: s.Header, Table: s.Table, Alias: s.Alias, On: s.Where, Set: set}, s)
	c.guardLimit()
	r.variables[rowCountVariable] = fresh(c.count())
	if c.commutes = r.loop != nil && r.addsUp(s); c.commutes || r.loop != nil && r.loop.alone[s.Table] {
		c.updateInTurn()
	} else {
		c.update(c.joined())
	}
}

// maxSliceSize bounds the condition that every later read of the table repeats.
const maxSliceSize = 60

func (r *rewriter) delete(s *program.Delete) {
	c := r.change(&program.Merge{Header: s.Header, Table: s.Table, Alias: s.Alias, On: s.Where}, s)
	c.guardLimit()
	r.variables[rowCountVariable] = fresh(c.count())
	c.delete()
}

func (c *change) delete() {
	r, t, gone := c.r, c.before, c.On
	name := t.def.Name.String()
	if c.source != nil {
		gone = exists(c.source, c.On)
	}
	c.noteImages(nil)
	t.unchecked = nil
	slice := either(renamed(gone, c.Alias, SliceAlias), program.Bool(false))
	if t.slice != nil {
		slice = either(t.slice, slice)
	}
	switch {
	case gone == nil:
		t.old, t.slice, t.parts = false, nil, nil
		r.remark(name + " starts empty: nothing below reads its old rows")
	case t.isEmpty() || !possible(gone):
		if t.writer != nil || t.old {
			return
		}
	case t.old && r.repeatable(slice, maxSliceSize) && !program.Contains(slice, isA[*program.Subquery]):
		if len(t.parts) > 0 {
			t.parts = []*stored{r.gather(t, unless(renamed(gone, c.Alias, SliceAlias)), "the rows added to "+name+" that the delete leaves")}
		}
		t.slice = slice
		r.remark("the deleted rows of " + name + " are left out wherever it is read below, and go when it is published")
	default:
		left := t.rows(c.Alias)
		left.Where = unless(gone)
		t = t.becomes(r.storeRows(t.def, "", name+" after the delete", left))
	}
	r.write(t)
}

// noteImages tells the loop which rows each pass changes, as they are before and, given assignments, after.
func (c *change) noteImages(set []program.Assignment) {
	if c.pass == nil {
		return
	}
	now := *c
	changed := assignedColumns(set)
	if c.DeleteWhere != nil {
		changed = nil
	}
	c.r.noteImage(image{table: c.Table, changed: changed, commutes: c.commutes}, func(columns []string) []program.Query {
		var before, after []program.Item
		for _, name := range columns {
			item := now.before.items(now.Alias)[indexOfItem(now.before.items(now.Alias), name)]
			before = append(before, item)
			if value := valueFor(set, name); value != nil {
				item.Value = convertible(value, program.TypeOf(item.Value))
			}
			after = append(after, item)
		}
		images := []program.Query{now.withPass(now.matches(before))}
		if overlap(columns, assignedColumns(set)) {
			images = append(images, now.withPass(now.matches(after)))
		}
		return images
	})
}
