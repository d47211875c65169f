package bind

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// result is a bound query.
type result struct {
	query  program.Query
	fields []field
	index  map[string]int
	// from are the relations of a single block.
	from []*relation
	// stars are the undefined relations behind the query's stars, and demand the columns that its readers want of them.
	stars  []*relation
	demand *demand
	// shaped says that the query's columns depend on the shape that was asked for.
	shaped bool
	notes  []note
	// size counts the query's blocks as if none were shared.
	size    int
	aliases []string
	nested  []*result
	uses    map[string]bool
}

func (r *result) names() []string {
	names := make([]string, len(r.fields))
	for i, f := range r.fields {
		names[i] = f.name
	}
	return names
}

// likelyNames are names, but an unnamed item such as NVL(a.id, b.id) is called after the column that it mostly gives.
func (r *result) likelyNames() []string {
	names, items := r.names(), program.Items(r.query)
	taken := listOf(names)
	for i, name := range names {
		if name != program.MadeUpName(i) {
			continue
		}
		if given := ownName(firstAlternative(items[i].Value)); given != "" && !taken.has(given) {
			names[i] = given
			taken.add(given)
		}
	}
	return names
}

func (r *result) usesAlias(alias string) bool {
	used, ok := r.uses[alias]
	if !ok {
		used = slices.Contains(r.aliases, alias) || slices.ContainsFunc(r.nested, func(inner *result) bool { return inner.usesAlias(alias) })
		if r.uses == nil {
			r.uses = map[string]bool{}
		}
		r.uses[alias] = used
	}
	return used
}

// query binds a query, or finds that it has been bound already in a form that fits here.
func (b *binder) query(query program.Query, outer *scope, want shape) *result {
	parent := b.block
	r := b.reusable(query, outer, want)
	if r == nil {
		r = &result{size: 1}
		b.block = r
		before := outer.outerReads()
		switch q := query.(type) {
		case *program.Select:
			b.selectBlock(q, outer, want)
		case *program.SetOp:
			b.setOp(q, outer, want)
		}
		b.block = parent
		if outer.outerReads() == before && (!r.shaped || want.onDemand()) {
			b.shared[query] = append(b.shared[query], r)
		}
	}
	parent.nested = append(parent.nested, r)
	parent.size = min(parent.size+r.size, maxViewBlocks+1)
	for _, n := range r.notes {
		parent.add(n)
	}
	return r
}

func (b *binder) reusable(query program.Query, outer *scope, want shape) *result {
	for _, r := range b.shared[query] {
		if (!r.shaped || want.onDemand()) && !outer.sees(func(seen *relation) bool { return r.usesAlias(seen.alias) }) {
			return r
		}
	}
	return nil
}

func (b *binder) selectBlock(q *program.Select, outer *scope, want shape) {
	s := &scope{outer: outer}
	bound := &program.Select{Distinct: q.Distinct, From: b.relation(q.From, s)}
	bound.Where = b.expr(q.Where, s)
	want.whole = want.whole || q.Distinct
	bound.Items = b.items(q, s, want)
	b.publish(bound.Items)
	for _, key := range q.GroupBy {
		bound.GroupBy = append(bound.GroupBy, b.expr(key, s))
	}
	bound.Having, bound.Limit = b.expr(q.Having, s), b.expr(q.Limit, s)
	for _, order := range q.OrderBy {
		order.Value = b.sortKey(order.Value, bound.Items, s)
		bound.OrderBy = append(bound.OrderBy, order)
	}
	if len(bound.Items) == 0 {
		bound.Items = []program.Item{{Name: "present", Value: program.Int(1)}}
	}
	b.block.query, b.block.from = bound, s.relations
}

// publish names the items, and makes them the block's fields. A name that is given keeps its first holder.
func (b *binder) publish(items []program.Item) {
	r := b.block
	r.index, r.fields = make(map[string]int, len(items)), make([]field, len(items))
	for i, item := range slices.Backward(items) {
		if item.Name != "" {
			r.index[item.Name] = i
		}
	}
	for i, item := range items {
		if first, ok := r.index[item.Name]; !ok || first != i {
			if item.Name == "" {
				item.Name = program.MadeUpName(i)
			}
			items[i].Name = unique(item.Name, func(name string) bool { _, taken := r.index[name]; return taken })
			r.index[items[i].Name] = i
		}
		r.fields[i] = field{name: items[i].Name, typ: b.types.Of(item.Value), origin: b.origin(item.Value)}
	}
}

func (b *binder) sortKey(key program.Expr, items []program.Item, s *scope) program.Expr {
	switch k := key.(type) {
	case *program.Column:
		if i, ok := b.block.index[k.Name]; ok && k.Table == "" {
			return items[i].Value
		}
	case *program.Literal:
		if position, err := strconv.Atoi(k.Text); err == nil && k.Kind == program.NumberLiteral {
			if position < 1 || position > len(items) || len(b.block.stars) > 0 {
				return b.refuse(finding.UnresolvedName, "ORDER BY %d names no known column", position)
			}
			return items[position-1].Value
		}
	}
	return b.expr(key, s)
}

func (b *binder) setOp(q *program.SetOp, outer *scope, want shape) {
	r := b.block
	want.whole = want.whole || q.Kind != program.UnionAll
	// A side whose columns are known gives the shape of the other.
	right := b.trial(q.Right, outer)
	leftShape := want
	if len(right.stars) == 0 && !want.fixed {
		leftShape = shape{names: right.likelyNames(), fixed: true, whole: true}
	}
	left := b.query(q.Left, outer, leftShape)
	right = b.query(q.Right, outer, shape{names: left.likelyNames(), fixed: true, whole: leftShape.whole || len(left.stars) == 0})
	if len(left.fields) != len(right.fields) {
		b.note(finding.ColumnCount, "the sides of a set operator have %d and %d columns", len(left.fields), len(right.fields))
	}
	r.query = &program.SetOp{Kind: q.Kind, Left: left.query, Right: right.query}
	r.fields, r.index, r.stars, r.demand = slices.Clone(left.fields), left.index, left.stars, left.demand
	r.shaped = left.shaped && len(right.stars) > 0
	for i := range min(len(left.fields), len(right.fields)) {
		b.relateFields(left.fields[i], right.fields[i])
		r.fields[i].typ = program.CommonType(left.fields[i].typ, right.fields[i].typ)
		if r.fields[i].origin == nil && left.fields[i].typ.Kind == program.UnknownType {
			r.fields[i].origin = right.fields[i].origin
		}
	}
}

// trial binds a query only to see its columns.
func (b *binder) trial(query program.Query, outer *scope) *result {
	block := b.block
	b.block = &result{}
	defer func() { b.block = block }()
	return b.query(query, outer, shape{})
}

func (b *binder) relation(from program.Relation, s *scope) program.Relation {
	switch r := from.(type) {
	case *program.Scan:
		b.askForSchema(r.Table)
		if doubt := b.tables.doubts[r.Table.Name]; doubt != "" {
			b.note(finding.AssumedCode, "%s", doubt)
		}
		if view := b.tables.views[b.tables.name(r.Table)]; view != nil {
			if inlined := b.inline(view, r, s); inlined != nil {
				return inlined
			}
		}
		entered := b.enterTable(s, b.table(r.Table), r.Alias)
		return &program.Scan{Table: entered.table.definition.Name, Alias: entered.alias}
	case *program.Derived:
		inner := b.query(r.Query, s.outer, shape{})
		return &program.Derived{Query: inner.query, Alias: b.enter(s, &relation{written: r.Alias, query: inner}, "q").alias}
	case *program.Join:
		return b.join(r, s)
	}
	return nil
}

func (b *binder) table(name program.TableName) *table {
	t := b.tables.table(name)
	b.watch(&t.revision)
	b.infers = b.infers || t.definition.Inferred
	return t
}

func (b *binder) enterTable(s *scope, t *table, alias string) *relation {
	if alias == "" {
		alias = t.definition.Name.Name
	}
	return b.enter(s, &relation{written: alias, table: t}, alias)
}

func (b *binder) join(j *program.Join, s *scope) program.Relation {
	first := len(s.relations)
	bound := &program.Join{Kind: j.Kind, FirstMatch: j.FirstMatch, Left: b.relation(j.Left, s)}
	middle := len(s.relations)
	bound.Right = b.relation(j.Right, s)
	bound.On = b.expr(j.On, s)
	for _, name := range j.Using {
		left := b.bare(name, &scope{relations: s.relations[first:middle], common: s.common})
		right := b.bare(name, &scope{relations: s.relations[middle:]})
		b.relate(left, right)
		bound.On = program.AllOf(bound.On, program.Apply(program.Equal, left, right))
		value := left
		switch j.Kind {
		case program.RightJoin:
			value = right
		case program.FullJoin:
			value = &program.Call{Name: "coalesce", Args: []program.Expr{left, right}}
		}
		s.common = append(slices.DeleteFunc(s.common, func(item program.Item) bool { return item.Name == name }), program.Item{Name: name, Value: value})
	}
	return bound
}
