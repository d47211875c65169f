package flatten

import (
	"slices"

	"scd2hive/translate/program"
)

// joiner turns the subqueries of one block into joins, each of which adds at most one row to every row.
type joiner struct {
	*flattener
	// outer is the block's own FROM clause, and from that with the new joins.
	outer, from program.Relation
	done        program.ExprMap[program.Expr]
	// siblings holds, for a scalar subquery, all that differ from it only in their column.
	siblings map[*program.Subquery]*siblings
}

func (f *flattener) joinSubqueries(block *program.Select) *program.Select {
	if !anyContains(expressions(block), isSubquery) {
		return nil
	}
	j := &joiner{flattener: f, outer: block.From, from: block.From, siblings: siblingsIn(expressions(block))}
	filtered := *block
	filtered.Where = j.condition(block.Where)
	flat := mapExprs(&filtered, j.value)
	flat.From = j.from
	return flat
}

// condition replaces the subqueries in a condition of which it only matters whether it is true.
func (j *joiner) condition(e program.Expr) program.Expr {
	switch e := e.(type) {
	case *program.Subquery:
		if e.Kind == program.InSubquery {
			return j.matched(j.operands(e), j.asBlock(e.Query))
		}
	case *program.Operation:
		if e.Op == program.And || e.Op == program.Or {
			return program.MapOperands(e, j.condition)
		}
		if exists, ok := e.Args[0].(*program.Subquery); ok && exists.Kind == program.ExistsSubquery && (e.Op == program.Not || e.Op == program.NotTrue) {
			return not(j.value(exists))
		}
	}
	return j.value(e)
}

func (j *joiner) value(e program.Expr) program.Expr {
	return substitute(e, func(e program.Expr) program.Expr {
		switch e := e.(type) {
		case *program.Subquery:
			return j.done.Ensure(e, func() program.Expr { return j.subquery(e) })
		case *program.Case:
			choice := &program.Case{Else: j.value(e.Else)}
			for _, when := range e.Whens {
				choice.Whens = append(choice.Whens, program.When{Cond: j.condition(when.Cond), Then: j.value(when.Then)})
			}
			return choice
		}
		return nil
	})
}

func (j *joiner) operands(subquery *program.Subquery) []program.Expr {
	operands := slices.Clone(subquery.Operands)
	for i, operand := range operands {
		if program.Contains(operand, isSubquery) {
			operands[i] = j.value(operand)
			j.outer = j.from
		}
	}
	return operands
}

func (j *joiner) subquery(subquery *program.Subquery) program.Expr {
	block := j.asBlock(subquery.Query)
	switch subquery.Kind {
	case program.ExistsSubquery:
		return j.exists(withoutRowLimit(block))
	case program.ScalarSubquery:
		return j.scalar(subquery, block)
	}
	// IN is NULL if nothing matches and a NULL on either side leaves a doubt.
	operands := j.operands(subquery)
	matched := j.matched(operands, block)
	doubt := j.doubt(operands, j.copyQuery(block, nil).(*program.Select))
	return &program.Case{Whens: []program.When{{Cond: matched, Then: program.Bool(true)}, {Cond: doubt, Then: program.Null()}}, Else: program.Bool(false)}
}

// withoutRowLimit drops the "and rownum = 1" that only makes an EXISTS stop early.
func withoutRowLimit(block *program.Select) *program.Select {
	if block.Aggregates() {
		return block
	}
	_, rest := partition(program.Conjuncts(block.Where), func(e program.Expr) bool {
		bound, ok := upperBound(e)
		return ok && program.EqualExpr(bound, program.Int(1))
	})
	unlimited := *block
	unlimited.Where = program.AllOf(rest...)
	return &unlimited
}

func (j *joiner) isCorrelated(block *program.Select) bool {
	return readsFromBlock(block, aliasesOf(j.outer))
}

// having returns the rows of a block whose columns pass a test.
func (j *joiner) having(block *program.Select, test func(columns []program.Expr) program.Expr) *program.Select {
	tested := *block
	tested.Distinct = false
	if !isSimple(&tested) && !j.isCorrelated(block) {
		tested = *project(j.derive("q", block), itemNames(block))
	}
	switch condition := test(values(tested.Items)); {
	case tested.Limit != nil || anyContains(expressions(&tested), func(e program.Expr) bool { return isWindow(e) || isRowNumber(e) }):
		tested.Where = j.refuse("IN over a correlated subquery with a row limit or an analytic function")
	case tested.Aggregates():
		tested.Having = program.AllOf(tested.Having, condition)
	default:
		tested.Where = program.AllOf(tested.Where, condition)
	}
	return &tested
}

func (j *joiner) matched(operands []program.Expr, block *program.Select) program.Expr {
	if len(operands) != len(block.Items) {
		return j.refuse("IN with different numbers of columns")
	}
	return j.exists(j.having(block, func(columns []program.Expr) program.Expr {
		var equalities []program.Expr
		for i, column := range columns {
			equalities = append(equalities, program.Apply(program.Equal, operands[i], column))
		}
		return program.AllOf(equalities...)
	}))
}

// doubt is true if some row differs from the operands in nothing but NULLs.
func (j *joiner) doubt(operands []program.Expr, block *program.Select) program.Expr {
	if len(operands) != len(block.Items) {
		return program.Bool(false)
	}
	if rows := j.having(block, func([]program.Expr) program.Expr { return nil }); len(operands) == 1 && isSimple(rows) {
		hasNull := program.Apply(program.Less, call("count", rows.Items[0].Value), call("count"))
		doubt := program.AllOf(program.Apply(program.Greater, call("count"), program.Int(0)), program.AnyOf(isNull(operands[0]), hasNull))
		rows.Items = []program.Item{{Value: doubt}}
		return j.aggregated(rows)[0]
	}
	// Each side's NULLs are looked for on their own, so that Hive can filter that side before the product.
	nullIn := func(side func(columns []program.Expr) []program.Expr) program.Expr {
		return j.exists(j.having(j.copyQuery(block, nil).(*program.Select), func(columns []program.Expr) program.Expr {
			var nulls, compatible []program.Expr
			for i, e := range side(columns) {
				nulls = append(nulls, isNull(e))
				compatible = append(compatible, program.Apply(program.NotTrue, program.Apply(program.NotEqual, operands[i], columns[i])))
			}
			return program.AllOf(program.AnyOf(nulls...), program.AllOf(compatible...))
		}))
	}
	return program.AnyOf(
		nullIn(func(columns []program.Expr) []program.Expr { return columns }),
		nullIn(func([]program.Expr) []program.Expr { return operands }))
}

func foldsAllRows(block *program.Select) bool { return block.Aggregates() && len(block.GroupBy) == 0 }

func (j *joiner) exists(block *program.Select) program.Expr {
	rows := *block
	rows.Distinct, rows.Items = false, []program.Item{{Name: "one", Value: program.Int(1)}}
	if foldsAllRows(block) {
		return not(isNull(j.aggregated(&rows)[0]))
	}
	c := j.rowsOf(&rows, j.outer)
	if len(c.keys) == 0 {
		c.block.Items = []program.Item{{Value: program.Apply(program.Greater, call("count"), program.Int(0))}}
		return j.summarise(c)[0]
	}
	found := j.derive("e", &program.Select{Distinct: true, From: c.block.From, Where: c.block.Where})
	j.from = joined(program.LeftJoin, j.from, found, c.join(found))
	return not(isNull(expose(found, "found", program.Int(1))))
}
