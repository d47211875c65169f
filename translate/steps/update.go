package steps

import (
	"slices"

	"scd2hive/translate/program"
)

// pairing is every row of the table once, beside the row of the source that changes it, if any.
type pairing struct {
	from program.Relation
	// hit is true of the rows that change.
	hit         program.Expr
	set         []program.Assignment
	deleteWhere program.Expr
}

// joined pairs the rows by an outer join. No row of the table may meet two of the source.
func (c *change) joined() pairing {
	p := pairing{from: c.before.relation(c.Alias), hit: c.hits(), set: c.Set, deleteWhere: c.DeleteWhere}
	if c.source == nil {
		return p
	}
	if program.Contains(p.hit, func(e program.Expr) bool {
		return isA[*program.Subquery](e) && reads(e, c.Alias) && reads(e, c.source.Alias)
	}) {
		return c.winners(nil, false)
	}
	marked := selectAll(c.source.Query, c.source.Alias)
	if block, ok := c.source.Query.(*program.Select); ok && isSimple(block) {
		*marked = *block
	}
	p.from, p.hit = c.outerJoin(marked, c.source.Alias, p.hit)
	return p
}

func (c *change) outerJoin(right *program.Select, alias string, on program.Expr) (from program.Relation, hit program.Expr) {
	name := unused("matched", func(name string) bool { return indexOfItem(right.Items, name) >= 0 })
	right.Items = append(slices.Clip(right.Items), program.Item{Name: name, Value: program.Int(1)})
	if on == nil {
		on = equal(&program.Column{Table: alias, Name: name, Type: program.Type{Kind: program.NumberType}}, program.Int(1))
	}
	from = &program.Join{Kind: program.LeftJoin, Left: c.before.relation(c.Alias), Right: &program.Derived{Query: right, Alias: alias}, On: on}
	return from, notNull(&program.Column{Table: alias, Name: name, Type: program.Type{Kind: program.NumberType}})
}

// distinctMatches pairs the source with the distinct values that the condition reads of the table, and returns those.
// Rows that are alike in them meet the same rows of the source, so no row needs an identity.
func (c *change) distinctMatches() (*program.Select, []program.Expr) {
	keys := columnsRead(c.Alias, c.hits())
	values := &program.Select{Distinct: true, From: c.before.relation(c.Alias)}
	for _, key := range keys {
		expose(values, c.Alias, "", key)
	}
	if len(keys) == 0 {
		values.Items = one()
	}
	return &program.Select{From: product(&program.Derived{Query: values, Alias: c.Alias}, c.source), Where: c.hits()}, keys
}

// guardOnce stops if a row of the table meets two of the source.
func (c *change) guardOnce(kind GuardKind, problem string) {
	twice, keys := c.distinctMatches()
	twice.GroupBy, twice.Having = keys, exceeds(call("count"), 1)
	for _, key := range keys {
		expose(twice, "", "", key)
	}
	expose(twice, "", "times", call("count"))
	c.r.guard(kind, twice, problem)
}

// winners pairs each row of the table with the first row of the source that it meets, in an order. With sums, what
// is added to a column is added up over all the rows that it meets.
func (c *change) winners(order []program.Order, sums bool) pairing {
	r, alias := c.r, c.r.names.alias("w")
	ranked, keys := c.distinctMatches()
	var on program.Expr
	for _, key := range keys {
		on = program.AllOf(on, program.Apply(program.Same, key, expose(ranked, alias, "", key)))
	}
	moved := redirecting([]string{c.source.Alias}, func(column *program.Column) program.Expr { return expose(ranked, alias, "", column) })
	p := pairing{set: moved.Assignments(c.Set), deleteWhere: moved.Expr(c.DeleteWhere)}
	for i, assignment := range c.Set {
		if added, orZeroed := addedToColumn(c.Alias, assignment); added != nil && sums {
			sum := choose(equal(over(call("count", added), keys, nil), over(call("count"), keys, nil)), over(call("sum", added), keys, nil), program.Null())
			column, _ := c.before.def.Column(assignment.Column)
			var old program.Expr = &program.Column{Table: c.Alias, Name: column.Name, Type: column.Type}
			if orZeroed {
				old = call("nvl", old, program.Int(0))
			}
			p.set[i].Value = program.Apply(program.Add, old, expose(ranked, alias, "total", sum))
		}
	}
	turn := expose(ranked, alias, "turn", over(call("row_number"), keys, thenBy(order, valuesOf(columnsOf(c.source.Query, c.source.Alias))...)))
	stored := r.store(c.before.def.Name.Name+"_matches", "the rows that meet, each with its turn", ranked)
	first := &program.Select{Items: stored.items(alias), From: stored.scan(alias), Where: equal(turn, program.Int(1))}
	p.from, p.hit = c.outerJoin(first, alias, on)
	return p
}

// updateInTurn is an UPDATE that is the only statement of a loop to touch its table: the last pass to meet a row
// decides, and "set n = n + x" adds up.
func (c *change) updateInTurn() {
	c.update(c.winners([]program.Order{{Value: c.pass, Descending: true}}, true))
}

func isColumn(alias, name string) func(program.Expr) bool {
	return func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		return ok && column.Table == alias && column.Name == name
	}
}

// convertible converts a value of another family, so that a CASE can choose between it and a column's.
func convertible(value program.Expr, to program.Type) program.Expr {
	if from := program.TypeOf(value); from.Kind == program.UnknownType || to.Kind == program.UnknownType || from.Family() == to.Family() {
		return value
	}
	if to.IsText() {
		to = program.Type{Kind: program.TextType}
	}
	return &program.Cast{Value: value, To: to}
}

// maxRepeatedTest is the size of a condition that is still written out for each column.
const maxRepeatedTest = 8

// update stores the table with the changes made.
//
//	update t set a = x where c   becomes   select case when c then x else a end as a, b from t
func (c *change) update(p pairing) {
	r, t := c.r, c.before
	c.noteImages(c.Set)
	if t.isEmpty() || !possible(p.hit) {
		return
	}
	if c.source == nil && p.hit != nil && (len(p.set) > 1 || drawsNumbers(&program.Select{Items: asItems(p.set)})) && !r.repeatable(p.hit, maxRepeatedTest) {
		tested := t.rows(c.Alias)
		p.hit = equal(expose(tested, c.Alias, "changes", flag(p.hit)), program.Int(1))
		p.from = &program.Derived{Query: tested, Alias: c.Alias}
	}
	rows := &program.Select{Items: t.items(c.Alias), From: p.from}
	for i, item := range rows.Items {
		if value := valueFor(p.set, item.Name); value != nil {
			rows.Items[i].Value = choose(p.hit, convertible(value, program.TypeOf(item.Value)), item.Value)
		}
	}
	if p.deleteWhere != nil {
		// DELETE WHERE sees the row as the update leaves it.
		updated := redirecting([]string{c.Alias}, func(column *program.Column) program.Expr {
			if value := valueFor(p.set, column.Name); value != nil {
				return held(value, column.Type, r.isWhole)
			}
			return column
		})
		rows.Where, t.unchecked = filter(unless(both(p.hit, updated.Expr(p.deleteWhere)))), nil
	}
	if drawsNumbers(rows) {
		rows = c.numbered(rows, p.hit)
	}
	after := r.storeRows(t.def, "", t.def.Name.String()+" after the update", rows)
	r.write(r.checked(t.becomes(after), after, asItems(c.Set), false))
}

// numbered draws numbers for the rows that change, and for no others.
func (c *change) numbered(rows *program.Select, hit program.Expr) *program.Select {
	numbers := c.r.numbering(rows)
	var only *program.Column
	if hit != nil {
		only = expose(numbers.rows, numbers.alias, "changes", flag(hit))
	}
	numbers.drawn(c.total())
	return numbers.over(numbers.rows, only)
}

func asItems(list []program.Assignment) []program.Item {
	var items []program.Item
	for _, assignment := range list {
		items = append(items, program.Item{Name: assignment.Column, Value: assignment.Value})
	}
	return items
}
