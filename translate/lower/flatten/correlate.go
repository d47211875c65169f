package flatten

import (
	"slices"

	"scd2hive/translate/program"
)

// correlation is an inner block that no longer reads the outer row. It gives the rows of every outer row at once, and
// its keys tell whose they are.
type correlation struct {
	block *program.Select
	keys  []program.Expr
	pairs []pair
	// outerOnly are the conditions that did not read the inner rows.
	outerOnly []program.Expr
}

// join adds the keys to a relation made from the block, and returns the condition that finds an outer row's part.
func (c correlation) join(derived *program.Derived) program.Expr {
	var conditions []program.Expr
	for i, p := range c.pairs {
		conditions = append(conditions, program.Apply(p.op, p.outer, expose(derived, "match_key", c.keys[i])))
	}
	return program.AllOf(append(conditions, c.outerOnly...)...)
}

func (c correlation) isEmpty() bool { return len(c.pairs) == 0 && len(c.outerOnly) == 0 }

// correlate uses the block's own equalities with the outer row as keys, if it reads that row in no other way.
func (f *flattener) correlate(block *program.Select, outer program.Relation) correlation {
	inner, around := aliasesOf(block.From), aliasesOf(outer)
	block = withOnInWhere(f.pullUp(block, outer), around)
	local := *block
	c := correlation{block: &local}
	var rest []program.Expr
	for _, condition := range program.Conjuncts(block.Where) {
		if p, ok := pairOf(condition, inner, around); ok {
			c.pairs, c.keys = append(c.pairs, p), append(c.keys, comparedAs(p.inner, p.outer))
		} else if reads(condition, around) && !reads(condition, inner) && !program.Contains(condition, isSubquery) {
			c.outerOnly = append(c.outerOnly, condition)
		} else {
			rest = append(rest, condition)
		}
	}
	if local.Where = program.AllOf(rest...); !readsFromBlock(&local, around) {
		return c
	}
	return f.correlateByValues(block, outer, nil)
}

// comparedAs converts text that is compared with a number or date, since different texts may give the same one.
func comparedAs(inner, outer program.Expr) program.Expr {
	if t := program.TypeOf(outer); program.TypeOf(inner).IsText() && (t.IsNumeric() || t.IsTemporal()) {
		return &program.Cast{Value: inner, To: program.Type{Kind: t.Kind}}
	}
	return inner
}

func readsFromBlock(block *program.Select, aliases []string) bool {
	return reads(&program.Subquery{Query: block}, aliases)
}

// withOnInWhere moves the conditions of inner joins that read the outer row to the WHERE clause.
func withOnInWhere(block *program.Select, around []string) *program.Select {
	moved := mapExprs(block, func(e program.Expr) program.Expr { return e })
	for _, join := range slices.Backward(joinsOf(moved.From)) {
		if _, nested := join.Right.(*program.Join); nested || join.Kind == program.RightJoin || join.Kind == program.FullJoin {
			break
		}
		if join.Kind == program.InnerJoin && !join.FirstMatch {
			outward, own := partition(program.Conjuncts(join.On), func(e program.Expr) bool { return reads(e, around) })
			join.On, moved.Where = program.AllOf(own...), program.AllOf(moved.Where, program.AllOf(outward...))
		}
	}
	return moved
}

// correlateByValues works for any condition: the block is joined to the distinct values that it reads of outer rows.
// Its keys begin with the given columns.
func (f *flattener) correlateByValues(block *program.Select, outer program.Relation, columns []program.Expr) correlation {
	around := aliasesOf(outer)
	if readsFromBlock(&program.Select{From: block.From}, around) {
		refusal := f.refuse("a subquery that reads the outer row from inside an outer join or a total")
		refused := mapExprs(&program.Select{Items: block.Items}, func(program.Expr) program.Expr { return refusal })
		refused.Where = refusal
		return correlation{block: refused}
	}
	distinct := &program.Select{Distinct: true, From: outer}
	outerValues := f.derive("v", distinct)
	var c correlation
	toKeys := redirector(around, func(column *program.Column) program.Expr {
		key := expose(outerValues, "", column)
		c.keys, c.pairs = append(c.keys, key), append(c.pairs, pair{op: program.Same, outer: column})
		return key
	})
	for _, column := range columns {
		toKeys(column)
	}
	c.block = mapExprs(block, toKeys)
	outerValues.Query = f.copyQuery(distinct, nil)
	c.block.From = joined(program.InnerJoin, c.block.From, outerValues, nil)
	return c
}

func joined(kind program.JoinKind, left, right program.Relation, on program.Expr) program.Relation {
	if left == nil {
		return right
	}
	return &program.Join{Kind: kind, Left: left, Right: right, On: on}
}

// pullUp makes each derived query of a block give its rows for all outer rows, and the block choose among them:
//
//	from (select x from s where s.k = t.k) d
//	from (select x, k from s) d where d.k = t.k
func (f *flattener) pullUp(block *program.Select, outer program.Relation) *program.Select {
	around := aliasesOf(outer)
	for _, leaf := range preserved(block.From) {
		derived, ok := leaf.(*program.Derived)
		if !ok || !reads(&program.Subquery{Query: derived.Query}, around) || hasTotal(derived.Query) {
			continue
		}
		keyed := &program.Derived{Alias: derived.Alias}
		var condition program.Expr
		if inner, ok := derived.Query.(*program.Select); ok {
			c := f.rowsOf(f.withLimit(inner), outer)
			keyed.Query = c.block
			condition = c.join(keyed)
		} else {
			condition = f.keySet(derived.Query, keyed, outer)
		}
		block = replacing(block, leaf, keyed)
		block.Where = program.AllOf(block.Where, condition)
	}
	return block
}

// preserved lists the tables and derived queries that no outer join can fill with NULLs.
func preserved(from program.Relation) []program.Relation {
	join, ok := from.(*program.Join)
	switch {
	case !ok:
		return []program.Relation{from}
	case join.Kind == program.InnerJoin && !join.FirstMatch:
		return append(preserved(join.Left), preserved(join.Right)...)
	case join.Kind == program.InnerJoin, join.Kind == program.LeftJoin:
		return preserved(join.Left)
	}
	return nil
}

// hasTotal reports whether a query has a row even for an outer row that matches nothing.
func hasTotal(query program.Query) bool {
	if set, ok := query.(*program.SetOp); ok {
		return hasTotal(set.Left) || hasTotal(set.Right)
	}
	return foldsAllRows(query.(*program.Select))
}

// keySet gives every branch of a set operation the outer values that any of them reads, as further columns. It makes that
// the query of keyed, and returns the condition that finds an outer row's part.
func (f *flattener) keySet(set program.Query, keyed *program.Derived, outer program.Relation) program.Expr {
	around := aliasesOf(outer)
	var columns, conditions []program.Expr
	eachColumn([]program.Expr{&program.Subquery{Query: set}}, func(column *program.Column) {
		if slices.Contains(around, column.Table) && !slices.ContainsFunc(columns, func(e program.Expr) bool {
			return e.(*program.Column).Table == column.Table && e.(*program.Column).Name == column.Name
		}) {
			columns = append(columns, column)
		}
	})
	names := itemNames(set)
	for _, column := range columns {
		names = append(names, unusedName("match_key", names))
		key := &program.Column{Table: keyed.Alias, Name: names[len(names)-1], Type: program.TypeOf(column)}
		conditions = append(conditions, program.Apply(program.Same, column, key))
	}
	var withKeys func(program.Query) program.Query
	withKeys = func(query program.Query) program.Query {
		if set, ok := query.(*program.SetOp); ok {
			return &program.SetOp{Kind: set.Kind, Left: withKeys(set.Left), Right: withKeys(set.Right)}
		}
		block := withOnInWhere(f.pullUp(f.withLimit(query.(*program.Select)), outer), around)
		c := f.simplified(f.correlateByValues(block, outer, columns))
		for _, key := range c.keys {
			c.block.Items = append(slices.Clip(c.block.Items), program.Item{Value: key})
		}
		return f.renamed(c.block, names)
	}
	keyed.Query = withKeys(set)
	return program.AllOf(conditions...)
}

// rowsOf returns a correlation whose block is simple, and has the rows and columns of any block.
func (f *flattener) rowsOf(block *program.Select, outer program.Relation) correlation {
	return f.simplified(f.correlate(block, outer))
}

func (f *flattener) simplified(c correlation) correlation {
	if isSimple(c.block) {
		return c
	}
	inner := c.block
	if len(c.keys) > 0 {
		inner = f.byKeys(inner, c.keys)
	}
	rows := f.derive("q", inner)
	c.block = project(rows, itemNames(inner))
	keys := c.keys
	c.keys = nil
	for _, key := range keys {
		c.keys = append(c.keys, expose(rows, "match_key", key))
	}
	if len(keys) > 0 && inner.Limit != nil {
		f.noteOrder(inner.OrderBy, "a subquery")
		// The values decide among equals, so that every run picks the same row.
		order := slices.Clone(inner.OrderBy)
		for _, item := range inner.Items[:len(c.block.Items)] {
			if !program.Contains(item.Value, isWindow) {
				order = append(order, program.Order{Value: item.Value})
			}
		}
		number := expose(rows, "row_no", ranking("row_number", keys, order))
		c.block.Where, inner.Limit = program.Apply(program.LessOrEqual, number, inner.Limit), nil
	}
	return c
}

// byKeys makes a block group and number its rows for each key on its own.
func (f *flattener) byKeys(block *program.Select, keys []program.Expr) *program.Select {
	var partitioned func(program.Expr) program.Expr
	partitioned = func(e program.Expr) program.Expr {
		e = program.MapOperands(e, partitioned)
		if isWindow(e) {
			over := e.(*program.Call).Over
			over.PartitionBy = slices.Concat(keys, over.PartitionBy)
		}
		return e
	}
	keyed := mapExprs(block, partitioned)
	if block.Aggregates() {
		keyed.GroupBy = slices.Concat(keys, keyed.GroupBy)
	}
	if anyContains(expressions(block), isRowNumber) || foldsAllRows(block) || block.Distinct && block.Limit != nil {
		keyed.Where = f.refuse("this form of row limit or analytic function, in a correlated subquery,")
	}
	return keyed
}

// withLimit reads the ways of asking for the first rows of a correlated subquery as FETCH FIRST, and the usual probe,
// COUNT(*) with a bound on ROWNUM, as the least of the two.
func (f *flattener) withLimit(block *program.Select) *program.Select {
	limit, others := f.rowLimit(block.Where)
	if limit == nil || block.Limit != nil {
		return block
	}
	limited := *block
	limited.Where = others
	if foldsAllRows(block) && block.Having == nil && len(block.Items) == 1 && program.EqualExpr(block.Items[0].Value, call("count")) {
		limited.Items = []program.Item{{Value: call("least", call("count"), limit)}}
		return &limited
	}
	if !isSimple(&limited) {
		return block
	}
	limited.From, limited.OrderBy = sortKeys(block.From)
	limited.Limit = limit
	return &limited
}
