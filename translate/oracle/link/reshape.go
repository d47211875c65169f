package link

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// pivoted spells out PIVOT and UNPIVOT, which keep every column that they do not name.
func (r *run) pivoted(pivot *query.Pivot, from program.Relation, outer *scope) program.Query {
	s := &scope{outer: outer}
	source := r.relation(from, s)
	columns, known := r.relationColumns(source, "")
	if !known || len(s.relations) != 1 {
		r.refuse(finding.Unsupported, "PIVOT and UNPIVOT need all the columns of what they turn; list them, or give the table's definition with --schema")
	}
	others := func(named []string) (items []program.Item) {
		for _, column := range columns {
			if !slices.Contains(named, column.Name) {
				items = append(items, program.Item{Name: column.Name, Value: &column})
			}
		}
		return items
	}
	if pivot.Aggregates == nil {
		var turned []string
		for _, c := range pivot.In {
			turned = append(turned, c.Columns...)
		}
		return r.unpivoted(pivot, source, others(turned), s)
	}
	named := slices.Clone(pivot.For)
	var items []program.Item
	for _, c := range pivot.In {
		for _, aggregate := range pivot.Aggregates {
			value := r.expr(aggregate.Value, s)
			program.Contains(value, func(e program.Expr) bool {
				if column, ok := e.(*program.Column); ok && len(items) < len(pivot.Aggregates) {
					named = append(named, column.Name)
				}
				return false
			})
			items = append(items, r.pivotItem(pivot, c, program.Item{Name: aggregate.Name, Value: value}, s))
		}
	}
	block := &program.Select{Items: append(others(named), items...), From: source}
	for _, item := range others(named) {
		block.GroupBy = append(block.GroupBy, item.Value)
	}
	return block
}

// pivotItem turns SUM(x) FOR k IN ('A' AS a)
// into SUM(CASE WHEN k = 'A' THEN x END) AS a.
func (r *run) pivotItem(pivot *query.Pivot, c query.PivotCase, aggregate program.Item, s *scope) program.Item {
	call, ok := aggregate.Value.(*program.Call)
	if !ok || !call.IsAggregate() || call.Keep != program.KeepAll {
		r.refuse(finding.Unsupported, "PIVOT takes a plain aggregate")
	}
	var tests []program.Expr
	var spelled []string
	for i, value := range r.exprs(c.Values, nil) {
		test := program.Apply(program.Equal, s.relations[0].column(pivot.For[i]), value)
		if program.IsNullLiteral(value) {
			test = program.Apply(program.IsNull, test.Args[0])
		}
		tests, spelled = append(tests, test), append(spelled, strings.ToLower(program.Format(value)))
	}
	filtered := *call
	if filtered.Args = slices.Clone(call.Args); len(call.Args) == 0 {
		filtered.Args = []program.Expr{program.Int(1)}
	}
	filtered.Args[0] = choice(program.AllOf(tests...), filtered.Args[0], nil)
	return program.Item{Name: strings.TrimSuffix(cmp.Or(c.Alias, strings.Join(spelled, "_"))+"_"+aggregate.Name, "_"), Value: &filtered}
}

// unpivoted turns UNPIVOT (v FOR k IN (a, b))
// into SELECT 'A' k, a v ... WHERE a IS NOT NULL UNION ALL SELECT 'B', b ....
func (r *run) unpivoted(pivot *query.Pivot, source program.Relation, kept []program.Item, s *scope) (all program.Query) {
	for _, c := range pivot.In {
		block, labels := &program.Select{Items: slices.Clone(kept), From: source}, r.exprs(c.Values, nil)
		r.weigh(&program.Subquery{Query: block})
		for i, name := range pivot.For {
			label := program.Expr(program.Text(strings.ToUpper(strings.Join(c.Columns, "_"))))
			if labels != nil {
				label = labels[i]
			}
			block.Items = append(block.Items, program.Item{Name: name, Value: label})
		}
		for i, name := range pivot.Measures {
			value := s.relations[0].column(c.Columns[i])
			if block.Items = append(block.Items, program.Item{Name: name, Value: value}); !pivot.IncludeNulls {
				block.Where = program.AnyOf(block.Where, program.Apply(program.Not, program.Apply(program.IsNull, value)))
			}
		}
		all = unionAll(all, block)
	}
	return all
}

// unionAll adds a query to another, which may be nil.
func unionAll(all, next program.Query) program.Query {
	if all == nil {
		return next
	}
	return &program.SetOp{Kind: program.UnionAll, Left: all, Right: next}
}

// groupings turns SELECT a, SUM(x) ... GROUP BY ROLLUP (a)
// into SELECT NULL, SUM(x) ... UNION ALL SELECT a, SUM(x) ... GROUP BY a.
func (r *run) groupings(q *program.Select, outer *scope) (all program.Query) {
	// sets holds places in the keys of flat.
	flat, sets := *q, [][]int{nil}
	flat.GroupBy, flat.OrderBy = nil, nil
	for _, key := range q.GroupBy {
		alternatives := [][]program.Expr{{key}}
		if grouping, ok := key.(*query.Grouping); ok {
			alternatives = grouping.Sets
		}
		var product [][]int
		for _, keys := range alternatives {
			var places []int
			for _, key := range keys {
				places, flat.GroupBy = append(places, len(flat.GroupBy)), append(flat.GroupBy, key)
			}
			for _, set := range sets {
				product = append(product, slices.Concat(set, places))
			}
		}
		if sets = product; len(sets) > query.MaxGroupings {
			r.refuse(finding.LimitExceeded, "a query groups its rows in more than %d ways", query.MaxGroupings)
		}
	}
	whole := r.queryBlock(&flat, outer)
	if whole.Limit != nil || whole.Distinct || !(&program.Select{Items: whole.Items}).Aggregates() {
		r.refuse(finding.Unsupported, "ROLLUP, CUBE and GROUPING SETS are not supported with DISTINCT or FETCH FIRST, or with no aggregate")
	}
	for _, set := range slices.Backward(sets) {
		block := &program.Select{From: whole.From, Where: whole.Where}
		for _, at := range set {
			block.GroupBy = append(block.GroupBy, whole.GroupBy[at])
		}
		for _, item := range whole.Items {
			block.Items = append(block.Items, program.Item{Name: item.Name, Value: r.inGroup(item.Value, whole.GroupBy, block.GroupBy)})
		}
		block.Having = r.inGroup(whole.Having, whole.GroupBy, block.GroupBy)
		r.weigh(&program.Subquery{Query: block})
		all = unionAll(all, block)
	}
	return all
}

// inGroup gives a value as one way of grouping sees it: the keys that it leaves out are NULL.
func (r *run) inGroup(e program.Expr, keys, kept []program.Expr) program.Expr {
	among := func(list []program.Expr, e program.Expr) bool {
		return slices.ContainsFunc(list, func(key program.Expr) bool {
			a, _ := key.(*program.Column)
			b, _ := e.(*program.Column)
			return program.EqualExpr(key, e) || a != nil && b != nil && a.Name == b.Name && (a.Table == "" || b.Table == "")
		})
	}
	_, nested := e.(*program.Subquery)
	switch call, _ := e.(*program.Call); {
	case e == nil, among(kept, e), call != nil && call.IsAggregate():
		return e
	case among(keys, e):
		return program.Null()
	case nested, call != nil && call.Over != nil:
		r.refuse(finding.Unsupported, "an analytic function or a subquery over ROLLUP, CUBE or GROUPING SETS is not supported")
	case call != nil && (call.Name == "grouping" || call.Name == "grouping_id"):
		bits := 0
		for _, arg := range call.Args {
			if bits *= 2; !among(kept, arg) {
				bits++
			}
		}
		return program.Int(bits)
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return r.inGroup(operand, keys, kept) })
}

// commonColumns returns the columns on which a NATURAL JOIN joins.
func (r *run) commonColumns(join *program.Join) (names []string) {
	left, leftKnown := r.relationColumns(withoutUsing(join.Left), "")
	right, rightKnown := r.relationColumns(join.Right, "")
	if !leftKnown || !rightKnown {
		r.refuse(finding.Unsupported, "NATURAL JOIN needs all the columns of both sides; give the tables' definitions with --schema")
	}
	for _, column := range left {
		if !slices.Contains(names, column.Name) && slices.ContainsFunc(right, func(other program.Column) bool { return other.Name == column.Name }) {
			names = append(names, column.Name)
		}
	}
	return names
}

func withoutUsing(relation program.Relation) program.Relation {
	if join, ok := relation.(*program.Join); ok {
		return &program.Join{Left: withoutUsing(join.Left), Right: join.Right}
	}
	return relation
}
