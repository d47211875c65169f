package steps

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// forPasses makes a query give its rows only if the current statement runs. In a loop, it gives those of every pass
// that runs it, with the number of the pass as a last column.
func (r *rewriter) forPasses(query program.Query) program.Query {
	if r.loop != nil {
		return r.lateral().query(query)
	}
	if r.path == nil {
		return query
	}
	block, ok := query.(*program.Select)
	if !ok || foldsAllRows(block) {
		block = selectAll(query, r.names.alias("q"))
	}
	filtered := *block
	filtered.Where = filter(both(r.path, block.Where))
	return &filtered
}

// lateral turns a query that reads the current pass into one over all passes.
//
//	select a from t where k = pass.k   becomes   select a, pass.pass_no from t, passes pass where k = pass.k
type lateral struct {
	r      *rewriter
	passes program.Relation
	alias  string
	number *program.Column
	path   program.Expr
}

func (r *rewriter) lateral() lateral {
	return lateral{r: r, passes: r.loop.scan(), alias: r.loop.alias, number: r.loop.number(), path: r.path}
}

func (l lateral) numberIn(alias string) *program.Column {
	return &program.Column{Table: alias, Name: l.number.Name, Type: l.number.Type}
}

func (l lateral) withNumber(items []program.Item, alias string) []program.Item {
	return append(slices.Clip(items), program.Item{Name: l.number.Name, Value: l.numberIn(alias)})
}

func (l lateral) query(query program.Query) program.Query {
	block, ok := query.(*program.Select)
	switch {
	case (!ok || !isSimple(block)) && !queryReads(query, l.alias):
		return l.block(selectAll(query, l.r.names.alias("q")))
	case !ok:
		set := query.(*program.SetOp)
		return &program.SetOp{Kind: set.Kind, Left: l.query(set.Left), Right: l.query(set.Right)}
	case countsRows(block):
		return l.counted(block)
	case block.Limit != nil:
		return l.limited(block)
	case foldsAllRows(block):
		folded := l.foldPerPass(block)
		folded.Items, folded.Where = l.withNumber(folded.Items, l.alias), filter(both(l.path, folded.Where))
		return folded
	}
	return l.block(block)
}

// block groups and ranks the rows of each pass on their own.
func (l lateral) block(block *program.Select) *program.Select {
	var apart func(program.Expr) program.Expr
	apart = func(e program.Expr) program.Expr {
		if e = program.MapOperands(e, apart); isWindow(e) {
			window := e.(*program.Call).Over
			window.PartitionBy = append([]program.Expr{l.number}, window.PartitionBy...)
		}
		return e
	}
	unordered := *block
	unordered.OrderBy = nil
	all := mapOutput(&unordered, apart)
	all.From, all.Where = l.join(block.From), filter(both(l.path, block.Where))
	if all.Items = l.withNumber(all.Items, l.alias); block.Aggregates() {
		for _, column := range columnsRead(l.alias, output(all)...) {
			if program.IndexExpr(all.GroupBy, column) < 0 {
				all.GroupBy = append(all.GroupBy, column)
			}
		}
	}
	return all
}

// join puts the passes in a FROM clause: last, or first if the clause itself reads them.
func (l lateral) join(from program.Relation) program.Relation {
	if !relationReads(from, l.alias) {
		return product(from, l.passes)
	}
	tied := func(join program.Join) program.Relation {
		if derived, ok := join.Right.(*program.Derived); ok && queryReads(derived.Query, l.alias) {
			join.Right = &program.Derived{Query: l.query(derived.Query), Alias: derived.Alias}
			join.On = program.AllOf(equal(l.numberIn(derived.Alias), l.number), join.On)
		} else if relationReads(join.Right, l.alias) || join.Kind == program.RightJoin || join.Kind == program.FullJoin {
			join.On = l.r.refused(finding.Unsupported, "a right join, full join or join in brackets reads the row of a loop")
		}
		return &join
	}
	var spine func(program.Relation) program.Relation
	spine = func(relation program.Relation) program.Relation {
		if join, ok := relation.(*program.Join); ok && relationReads(join, l.alias) {
			extended := *join
			extended.Left = spine(join.Left)
			return tied(extended)
		}
		return tied(program.Join{Left: l.passes, Right: relation})
	}
	return spine(from)
}

// foldPerPass gives a row for every pass, for a block that folds all its rows. Its Where is the block's HAVING.
func (l lateral) foldPerPass(block *program.Select) *program.Select {
	if countsRows(block) {
		block = l.enclosed(block)
	}
	alias := l.r.names.alias("found")
	groups := &program.Select{From: block.From, Where: block.Where}
	once := !queryReads(groups, l.alias) && !slices.ContainsFunc(output(block), func(e program.Expr) bool { return reads(e, l.alias) })
	folded := mapOutput(&program.Select{Items: block.Items, Having: block.Having}, func(e program.Expr) program.Expr {
		return substitute(e, func(e program.Expr) program.Expr {
			if !isAggregate(e) {
				return nil
			}
			name := e.(*program.Call).Name
			if i := program.IndexExpr(valuesOf(block.Items), e); i >= 0 {
				name = block.Items[i].Name
			}
			if column := expose(groups, alias, unused(name, func(name string) bool { return name == l.number.Name }), e); e.(*program.Call).Name != "count" || once {
				return column
			}
			return call("coalesce", expose(groups, alias, "", e), program.Int(0))
		})
	})
	folded.Where, folded.Having = folded.Having, nil
	switch {
	case len(groups.Items) == 0:
		folded.From = l.passes
	case once:
		folded.From = product(l.passes, &program.Derived{Query: groups, Alias: alias})
	default:
		folded.From = &program.Join{
			Kind: program.LeftJoin, Left: l.passes, Right: &program.Derived{Query: l.grouped(groups), Alias: alias}, On: equal(l.numberIn(alias), l.number),
		}
	}
	return folded
}

// grouped is block, but does not join the passes again to a query that has its own.
func (l lateral) grouped(groups *program.Select) *program.Select {
	derived, ok := groups.From.(*program.Derived)
	if !ok || groups.Where != nil || len(columnsRead(l.alias, output(groups)...)) > 0 {
		return l.block(groups)
	}
	return &program.Select{
		Items: l.withNumber(groups.Items, derived.Alias), GroupBy: []program.Expr{l.numberIn(derived.Alias)},
		From: &program.Derived{Query: l.query(derived.Query), Alias: derived.Alias},
	}
}

// enclosed splits a block in two: its FROM and WHERE, and the rest.
func (l lateral) enclosed(block *program.Select) *program.Select {
	alias := l.r.names.alias("chosen")
	rows := &program.Select{From: block.From, Where: block.Where}
	moved := redirecting(aliasesOf(block.From), func(column *program.Column) program.Expr { return expose(rows, alias, "", column) })
	outer := mapOutput(block, moved.Expr)
	if len(rows.Items) == 0 {
		rows.Items = one()
	}
	if anyContains(output(outer), isA[*program.RowNumber]) {
		rows.Where = l.r.refused(finding.Unsupported, "a query in a loop gives ROWNUM as a value")
	}
	outer.From, outer.Where = &program.Derived{Query: rows, Alias: alias}, nil
	return outer
}

// counted reads "rownum <= n" as a limit on the rows of each pass.
func (l lateral) counted(block *program.Select) program.Query {
	bound, rest, ok := rowBound(block.Where)
	limited := *block
	switch limited.Where = rest; {
	case !ok || anyContains(output(block), isA[*program.RowNumber]):
		return l.block(&program.Select{
			Items: block.Items, From: block.From, Where: l.r.refused(finding.Unsupported, "a query in a loop uses ROWNUM otherwise than under a constant bound"),
		})
	case !isSimple(&limited) || len(block.OrderBy) > 0:
		return l.query(l.enclosed(block))
	}
	limited.Limit = bound
	return l.limited(&limited)
}

func (l lateral) limited(block *program.Select) program.Query {
	alias, unlimited := l.r.names.alias("ranked"), *block
	unlimited.Limit = nil
	sorted, order := withSortKeys(&unlimited, alias)
	if len(order) == 0 && !givesAtMostOneRow(&unlimited) {
		l.r.report(finding.ArbitraryRow, "a query in a loop keeps the first rows in no stated order")
	}
	ranked := selectAll(l.query(sorted), alias)
	first := &program.Select{Items: l.withNumber(slices.Clone(ranked.Items[:len(block.Items)]), alias)}
	turn := over(call("row_number"), []program.Expr{l.numberIn(alias)}, thenBy(order, valuesOf(ranked.Items[:len(block.Items)])...))
	first.Where = program.Apply(program.LessOrEqual, expose(ranked, alias, "turn", turn), block.Limit)
	if first.From = (&program.Derived{Query: ranked, Alias: alias}); reads(block.Limit, l.alias) {
		first.Where = l.r.refused(finding.Unsupported, "the limit on a query's rows differs from pass to pass")
	}
	return first
}

// countPerPass is the number of rows that the current pass has in a query made by forPasses.
func (r *rewriter) countPerPass(rows program.Query) program.Expr {
	l, alias := r.lateral(), r.names.alias("counted")
	return scalar(call("count"), &program.Derived{Query: rows, Alias: alias}, equal(l.numberIn(alias), l.number))
}
