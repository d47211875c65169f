package flatten

import (
	"slices"

	"scd2hive/translate/program"
)

// splitAggregation moves the grouping into a derived query, if more is done with the groups than Hive 2.3 allows.
func (f *flattener) splitAggregation(block *program.Select) *program.Select {
	if !block.Aggregates() {
		return nil
	}
	groups := f.derive("g", &program.Select{From: block.From, Where: block.Where, GroupBy: block.GroupBy})
	var columns program.ExprMap[program.Expr]
	var lift func(program.Expr) program.Expr
	lift = func(e program.Expr) program.Expr {
		isKey := program.IndexExpr(block.GroupBy, e) >= 0
		if subquery, ok := e.(*program.Subquery); ok && !isKey {
			lifted := program.MapOperands(subquery, func(operand program.Expr) program.Expr { return substitute(operand, lift) })
			return redirector(aliasesOf(block.From), func(column *program.Column) program.Expr { return expose(groups, "", column) })(lifted)
		}
		if !isAggregate(e) && !isKey {
			return nil
		}
		return columns.Ensure(e, func() program.Expr { return expose(groups, "value", e) })
	}
	outer := mapExprs(&program.Select{Distinct: block.Distinct, Items: block.Items, Where: block.Having}, func(e program.Expr) program.Expr {
		return substitute(e, lift)
	})
	tooMuch := block.Distinct || block.Having != nil && len(block.GroupBy) == 0 ||
		anyContains(expressions(outer), func(e program.Expr) bool { return isWindow(e) || isSubquery(e) })
	if !tooMuch {
		return nil
	}
	if outer.From = groups; len(block.GroupBy) == 0 {
		expose(groups, "row_count", call("count"))
	}
	return outer
}

// splitDistinct applies DISTINCT after the windows, in a block of its own.
func (f *flattener) splitDistinct(block *program.Select) *program.Select {
	if !block.Distinct || !anyContains(values(block.Items), isWindow) {
		return nil
	}
	all := *block
	all.Distinct = false
	distinct := project(f.derive("w", &all), itemNames(block))
	distinct.Distinct = true
	return distinct
}

// withRanks rewrites the chosen aggregates of a block with the help of windows over its rows. change may call rank
// for a new column, which numbers the rows of the call's group, or of the part of it with the same values.
func (f *flattener) withRanks(block *program.Select, chosen func(*program.Call) bool, change func(c *program.Call, rank ranker)) *program.Select {
	isChosen := func(e program.Expr) bool {
		c, ok := e.(*program.Call)
		return ok && chosen(c)
	}
	if !anyContains(expressions(block), isChosen) {
		return nil
	}
	ranked := f.derive("r", &program.Select{})
	changed := mapExprs(block, func(e program.Expr) program.Expr {
		return substitute(e, func(e program.Expr) program.Expr {
			if !isChosen(e) {
				return nil
			}
			c, group := *e.(*program.Call), block.GroupBy
			if c.Over != nil {
				group = c.Over.PartitionBy
			}
			c.Args = slices.Clone(c.Args)
			change(&c, func(name string, order []program.Order, same ...program.Expr) program.Expr {
				return expose(ranked, name+"_in_group", ranking(name, slices.Concat(group, same), order))
			})
			return &c
		})
	})
	return encloseRows(changed, ranked)
}

type ranker func(name string, order []program.Order, same ...program.Expr) program.Expr

func onlyIfFirst(rank, value program.Expr) program.Expr {
	return onlyIf(program.Apply(program.Equal, rank, program.Int(1)), value)
}

// rankForKeep lets an aggregate with KEEP see only the rows that rank first.
func (f *flattener) rankForKeep(block *program.Select) *program.Select {
	return f.withRanks(block, func(c *program.Call) bool { return c.Keep != program.KeepAll }, func(c *program.Call, rank ranker) {
		order := slices.Clone(c.Within)
		if c.Keep == program.KeepLast {
			for i, o := range order {
				order[i].Descending, order[i].NullsFirst = !o.Descending, !o.NullsFirst
			}
		}
		if len(c.Args) == 0 {
			c.Args = []program.Expr{program.Int(1)}
		}
		c.Args[0], c.Keep, c.Within = onlyIfFirst(rank("rank", order), c.Args[0]), program.KeepAll, nil
	})
}

// numberForListAgg gives each value of a LISTAGG its position. Oracle orders ties by the value.
func (f *flattener) numberForListAgg(block *program.Select) *program.Select {
	return f.withRanks(block, func(c *program.Call) bool { return c.Name == "listagg" && len(c.Args) > 0 && !f.numbered(c) }, func(c *program.Call, rank ranker) {
		order := append(slices.Clone(c.Within), program.Order{Value: c.Args[0]})
		position := rank("row_number", order)
		if c.Distinct {
			c.Args[0], c.Distinct = onlyIfFirst(rank("row_number", order, c.Args[0]), c.Args[0]), false
		}
		c.Within = []program.Order{{Value: position}}
		f.positions = append(f.positions, position.(*program.Column).Table)
	})
}

// numbered reports whether a LISTAGG is already ordered by its positions.
func (f *flattener) numbered(c *program.Call) bool {
	return len(c.Within) == 1 && reads(c.Within[0].Value, f.positions)
}
