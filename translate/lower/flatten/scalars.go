package flatten

import (
	"slices"
	"strconv"

	"scd2hive/translate/program"
)

// siblings are scalar subqueries over the same rows. They share one join and, under a row limit, one choice of row:
//
//	(select a from s where s.k = t.k), (select b from s where s.k = t.k)
//	left join (select k, max(a), max(b), count(*) from s group by k) on ...
type siblings struct {
	// block has a column for each member, and values holds what stands for each once the block has been joined.
	block   *program.Select
	members []*program.Subquery
	values  []program.Expr
}

func siblingsIn(list []program.Expr) map[*program.Subquery]*siblings {
	found := map[*program.Subquery]*siblings{}
	var byRows program.ExprMap[*siblings]
	anyContains(list, func(e program.Expr) bool {
		subquery, ok := e.(*program.Subquery)
		if !ok || subquery.Kind != program.ScalarSubquery || found[subquery] != nil {
			return false
		}
		block, ok := subquery.Query.(*program.Select)
		if !ok || len(block.Items) != 1 || block.Distinct || foldsAllRows(block) && anyContains(expressions(block), isRowNumber) {
			return false
		}
		// A copy has aliases that depend on nothing but its form, and that no other relation has.
		rows := *block
		rows.Items = []program.Item{{Value: program.Bool(foldsAllRows(block))}, {Value: program.Bool(anyContains(values(block.Items), isWindow))}}
		form := &program.Subquery{Query: (&flattener{aliases: -2 * MaxNodes}).copyQuery(&rows, nil)}
		group := byRows.Ensure(form, func() *siblings {
			shared := *block
			shared.Items = nil
			return &siblings{block: &shared}
		})
		own, shared := aliasesOf(block.From), aliasesOf(group.block.From)
		value := redirector(own, func(c *program.Column) program.Expr {
			return &program.Column{Table: shared[slices.Index(own, c.Table)], Name: c.Name, Type: c.Type}
		})(block.Items[0].Value)
		group.block.Items = append(group.block.Items, program.Item{Name: "value_" + strconv.Itoa(len(group.members)+1), Value: value})
		group.members, found[subquery] = append(group.members, subquery), group
		return false
	})
	return found
}

func (j *joiner) scalar(subquery *program.Subquery, block *program.Select) program.Expr {
	group := j.siblings[subquery]
	switch {
	case len(block.Items) != 1:
		return j.refuse("a scalar subquery with several columns")
	case group == nil:
		return j.scalars(block)[0]
	case group.values == nil:
		group.values = j.scalars(group.block)
	}
	return group.values[slices.Index(group.members, subquery)]
}

// scalars gives the value of each column of a block that may have only one row.
func (j *joiner) scalars(block *program.Select) []program.Expr {
	if cells := j.cells(block); cells != nil {
		return cells
	}
	if j.isCorrelated(block) {
		block = j.withLimit(block)
	}
	if foldsAllRows(block) && block.Limit == nil && !anyContains(values(block.Items), isWindow) {
		return j.aggregated(block)
	}
	c := j.rowsOf(block, j.outer)
	c.block.Items = slices.Clone(c.block.Items[:len(block.Items)])
	for i, item := range c.block.Items {
		c.block.Items[i].Value = call(OnlyRow, call("max", item.Value), call("count"))
	}
	return j.summarise(c)
}

// cells joins a table that has exactly one row, if the block only takes the MAX of its columns.
func (j *joiner) cells(block *program.Select) []program.Expr {
	scan, ok := block.From.(*program.Scan)
	if !ok || j.hasOneRow == nil || !j.hasOneRow(scan.Table) || len(expressions(block)) > len(block.Items) {
		return nil
	}
	var cells []program.Expr
	for _, item := range block.Items {
		c, ok := item.Value.(*program.Call)
		if !ok || c.Name != "max" || !c.IsAggregate() || c.Keep != program.KeepAll {
			return nil
		}
		if column, ok := c.Args[0].(*program.Column); !ok || column.Table != scan.Alias {
			return nil
		}
		cells = append(cells, c.Args[0])
	}
	j.from = joined(program.InnerJoin, j.from, scan, nil)
	return cells
}

// aggregated gives the values of a block that folds all its rows. The aggregates are worked out inside the join,
// and what is made of them outside, where a missing group can count as no rows.
func (j *joiner) aggregated(block *program.Select) []program.Expr {
	rows := &program.Select{From: block.From, Where: block.Where}
	var results, marks []program.Expr
	for _, item := range block.Items {
		results = append(results, substitute(onlyIf(block.Having, item.Value), func(e program.Expr) program.Expr {
			if !isAggregate(e) {
				return nil
			}
			addItem(rows, "value", e)
			marks = append(marks, &program.Column{})
			return marks[len(marks)-1]
		}))
	}
	c := j.correlate(rows, j.outer)
	if !c.isEmpty() && anyContains(expressions(c.block), isRowNumber) {
		return slices.Repeat([]program.Expr{j.refuse("an aggregate over the first rows of a correlated subquery")}, len(results))
	}
	aggregates := c.block.Items
	c.block.Items = nil
	for _, result := range results {
		c.block.Items = append(c.block.Items, program.Item{Value: substitute(result, func(e program.Expr) program.Expr {
			if i := slices.Index(marks, e); i >= 0 {
				return aggregates[i].Value
			}
			return nil
		})})
	}
	results = j.summarise(c)
	for i, result := range results {
		results[i] = j.value(result)
	}
	return results
}

// summarise joins the aggregates in the block's columns, for each key, and returns the values of those columns.
func (j *joiner) summarise(c correlation) []program.Expr {
	summary := j.derive("a", &program.Select{From: c.block.From, Where: c.block.Where, GroupBy: c.keys})
	on := c.join(summary)
	var columns program.ExprMap[program.Expr]
	results, isNeeded := values(c.block.Items), false
	for i, result := range results {
		results[i] = substitute(result, func(e program.Expr) program.Expr {
			if !isAggregate(e) {
				return nil
			}
			isNeeded = true
			aggregate := e.(*program.Call)
			column := columns.Ensure(e, func() program.Expr { return expose(summary, nameOf(aggregate), e) })
			if aggregate.Name == "count" && on != nil {
				return call("coalesce", column, program.Int(0))
			}
			return column
		})
	}
	switch {
	case !isNeeded:
	case on == nil:
		j.from = joined(program.InnerJoin, j.from, summary, nil)
	default:
		j.from = joined(program.LeftJoin, j.from, summary, on)
	}
	return results
}

func nameOf(aggregate *program.Call) string {
	if len(aggregate.Args) > 0 {
		if column, ok := aggregate.Args[0].(*program.Column); ok {
			return aggregate.Name + "_" + column.Name
		}
	}
	return aggregate.Name + "_value"
}
