package steps

import (
	"slices"

	"scd2hive/translate/program"
)

func (r *rewriter) merge(s *program.Merge) {
	c := r.change(s, s)
	switch {
	case s.Replaces:
		c.replace()
	case s.LastWins && c.source != nil:
		c.rowByRow()
	default:
		if len(c.Set) > 0 && c.Using != nil && !isGroupedByKey(s) {
			c.guardOnce(UnstableMerge, "a row of "+s.Table.String()+" matches more than one row of the source (ORA-30926)")
		}
		c.merge()
	}
}

// isGroupedByKey reports whether a MERGE's source is grouped by values that its condition all equates with the table's.
func isGroupedByKey(s *program.Merge) bool {
	using, ok := s.Using.(*program.Derived)
	if !ok {
		return false
	}
	block, ok := using.Query.(*program.Select)
	if !ok || len(block.GroupBy) == 0 {
		return false
	}
	var keys []program.Expr
	for _, condition := range program.Conjuncts(s.On) {
		test, ok := condition.(*program.Operation)
		if !ok || test.Op != program.Equal {
			continue
		}
		for i, side := range test.Args {
			column, plain := side.(*program.Column)
			if other := test.Args[1-i]; plain && column.Table == using.Alias && !reads(other, using.Alias) &&
				column.Type.Kind != program.UnknownType && column.Type.Family() == program.TypeOf(other).Family() {
				keys = append(keys, block.Items[indexOfItem(block.Items, column.Name)].Value)
			}
		}
	}
	return !slices.ContainsFunc(block.GroupBy, func(e program.Expr) bool { return program.IndexExpr(keys, e) < 0 })
}

// merge updates, and then adds the rows of the source that met none of the table as it was.
func (c *change) merge() {
	var count program.Expr = program.Int(0)
	if len(c.Set) > 0 {
		count = c.count()
		c.update(c.joined())
	}
	if len(c.Insert) > 0 {
		var unmatched program.Expr
		if !c.before.isEmpty() {
			unmatched = unless(exists(c.before.relation(c.Alias), c.On))
		}
		count = plus(count, c.insert(unmatched))
	}
	c.r.variables[rowCountVariable] = fresh(count)
}

func (c *change) insert(where program.Expr) program.Expr {
	rows := &program.Select{Items: asItems(c.Insert), From: c.sourceRelation(), Where: filter(both(c.InsertWhere, where))}
	return c.r.add(c.r.table(c.Table), assignedColumns(c.Insert), rows, c)
}

// linkKey is the equalities by which a DataStage link finds its rows.
type linkKey struct {
	// values are those of the source. None is NULL where known is true.
	values []program.Expr
	known  program.Expr
	// findsOwn says that the key is all of the condition, and finds a row that the link has written for it.
	findsOwn bool
}

func (c *change) linkKey() linkKey {
	key := linkKey{findsOwn: true}
	for _, condition := range program.Conjuncts(c.On) {
		var own, value program.Expr
		test, ok := condition.(*program.Operation)
		if ok && (test.Op == program.Equal || test.Op == program.Same) {
			for i, side := range test.Args {
				if other := test.Args[1-i]; reads(side, c.Alias) && !reads(side, c.source.Alias) && !reads(other, c.Alias) {
					own, value = side, other
				}
			}
		}
		column, plain := own.(*program.Column)
		key.findsOwn = key.findsOwn && plain && program.EqualExpr(valueFor(c.Insert, column.Name), value) &&
			(valueFor(c.Set, column.Name) == nil || program.EqualExpr(valueFor(c.Set, column.Name), value))
		if value != nil && reads(value, c.source.Alias) {
			if key.values = append(key.values, value); test.Op == program.Equal {
				key.known = program.AllOf(key.known, notNull(value))
			}
		}
	}
	return key
}

func (c *change) arrival(reversed bool) []program.Order {
	var order []program.Order
	items := columnsOf(c.source.Query, c.source.Alias)
	for _, key := range c.Arrival {
		if i := indexOfItem(items, key.Column); i >= 0 {
			order = append(order, program.Order{Value: items[i].Value, Descending: key.Descending != reversed, NullsFirst: key.NullsFirst != reversed})
		}
	}
	return order
}

// forgetsEarlierRows reports whether an update's effect is the same whatever the link has set before.
func (c *change) forgetsEarlierRows() bool {
	changing := slices.DeleteFunc(assignedColumns(c.Set), func(name string) bool {
		return slices.ContainsFunc(program.Conjuncts(c.On), func(condition program.Expr) bool {
			test, ok := condition.(*program.Operation)
			return ok && test.Op == program.Equal && isColumn(c.Alias, name)(test.Args[0]) && program.EqualExpr(test.Args[1], valueFor(c.Set, name))
		})
	})
	return c.DeleteWhere == nil && !overlap(changing, columnNames(columnsRead(c.Alias, append(assigned(c.Set), c.hits())...)))
}

const unorderedRows = "the link has several rows for one key, and which of them comes last is not known"

// rowByRow is a link whose rows are applied one at a time, so that of several with one key the last wins.
func (c *change) rowByRow() {
	ordered := len(c.Arrival) > 0 && c.forgetsEarlierRows()
	if len(c.Insert) == 0 {
		c.r.variables[rowCountVariable] = fresh(c.count())
		if ordered {
			c.update(c.winners(c.arrival(true), false))
			return
		}
		if c.forgetsEarlierRows() {
			distinct := selectAll(c.source.Query, c.source.Alias)
			distinct.Distinct = true
			c.source = &program.Derived{Query: distinct, Alias: c.source.Alias}
		}
		c.guardOnce(DependentPasses, unorderedRows)
		c.update(c.joined())
		return
	}
	key := c.linkKey()
	// If the update sets nothing but what the insert does, the last row alone gives the same as all of them.
	lastAlone := !slices.ContainsFunc(c.Set, func(a program.Assignment) bool { return !program.EqualExpr(a.Value, valueFor(c.Insert, a.Column)) })
	if ordered = ordered && key.findsOwn && c.UpdateWhere == nil && c.InsertWhere == nil; !ordered {
		c.guardRepeats(key, key.findsOwn && lastAlone && c.forgetsEarlierRows())
	}
	all := c.source
	c.source = c.turns(all, key, false, false)
	c.merge()
	if ordered && len(c.Set) > 0 {
		later := *c
		later.before, later.Insert, later.source = c.r.table(c.Table), nil, c.turns(all, key, true, true)
		later.merge()
	}
}

// replace is a link's "delete then insert".
func (c *change) replace() {
	if c.source != nil {
		key := c.linkKey()
		if len(c.Arrival) == 0 || !key.findsOwn {
			c.guardRepeats(key, key.findsOwn)
		}
		c.delete()
		c.source = c.turns(c.source, key, true, false)
	} else {
		c.delete()
	}
	c.r.variables[rowCountVariable] = fresh(c.insert(nil))
}

// guardRepeats stops if the source has a key twice, unless the rows are alike and that is harmless.
func (c *change) guardRepeats(key linkKey, alikeIsHarmless bool) {
	rows := selectAll(c.source.Query, c.source.Alias)
	rows.Distinct = alikeIsHarmless
	twice := &program.Select{From: &program.Derived{Query: rows, Alias: c.source.Alias}, Where: key.known, GroupBy: key.values, Having: exceeds(call("count"), 1)}
	for _, value := range key.values {
		expose(twice, "", "key_value", value)
	}
	expose(twice, "", "times", call("count"))
	c.r.guard(DependentPasses, twice, unorderedRows)
}

// turns returns the first or the last row of each key, and the rows that have none. With repeated, it returns only
// those of keys that come more than once.
func (c *change) turns(source *program.Derived, key linkKey, last, repeated bool) *program.Derived {
	alias := source.Alias
	ranked := selectAll(source.Query, alias)
	rows := &program.Select{Items: slices.Clone(ranked.Items), From: &program.Derived{Query: ranked, Alias: alias}}
	order := c.arrival(last)
	for _, item := range rows.Items {
		if len(thenBy(order, item.Value)) > len(order) {
			order = append(order, program.Order{Value: item.Value, Descending: last, NullsFirst: last})
		}
	}
	rows.Where = equal(expose(ranked, alias, "turn", over(call("row_number"), key.values, order)), program.Int(1))
	if repeated {
		rows.Where = both(rows.Where, key.known, exceeds(expose(ranked, alias, "times", over(call("count"), key.values, nil)), 1))
	} else {
		rows.Where = either(rows.Where, unless(key.known))
	}
	return &program.Derived{Query: rows, Alias: alias}
}
