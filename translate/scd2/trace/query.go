package trace

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

func itemIndex(query program.Query) map[string]int {
	items := program.Items(query)
	index := make(map[string]int, len(items))
	for i, item := range items {
		index[item.Name] = i
	}
	return index
}

// query returns the rows that a query gives.
func (m *machine) query(query program.Query, outer tuple) *table {
	outer = tuple{when: logic.True, in: outer.in}
	switch {
	case m.spent():
		return &table{}
	case m.keyed[survey.Input{Query: query}]:
		return m.inputQuery(query, outer)
	case m.survey.IsScalar(query):
		return m.scalar(query.(*program.Select), outer)
	}
	if set, ok := query.(*program.SetOp); ok {
		return m.setOp(set, outer)
	}
	return m.block(query.(*program.Select), outer)
}

func (m *machine) inputQuery(query program.Query, outer tuple) *table {
	result := &table{index: itemIndex(query)}
	types := program.ColumnTypes(query)
	for _, t := range m.inputRows(outer, self, survey.Input{Query: query}) {
		row := &Row{When: t.when}
		m.serial++
		for i, item := range program.Items(query) {
			row.Values = append(row.Values, t.in.columns(&program.Column{Name: item.Name, Type: types[i]}))
		}
		result.rows = append(result.rows, row)
	}
	return result
}

func (m *machine) block(q *program.Select, outer tuple) *table {
	where, firstOnly := withoutRowLimit(q.Where)
	tuples := m.from(q.From, where, outer)
	if firstOnly {
		tuples = m.first(tuples)
	}
	if m.survey.Of(q).Folds || len(q.GroupBy) > 0 || q.Having != nil {
		m.noteFolding(q, tuples)
		tuples = m.grouped(q, tuples, outer)
	}
	if len(q.OrderBy) > 0 {
		for i := range tuples {
			tuples[i].sort = m.sortKeys(q.OrderBy, tuples[i])
		}
	}
	if q.Limit != nil {
		tuples = m.limited(tuples, q.Limit)
	}
	result := &table{index: itemIndex(q)}
	for _, t := range tuples {
		m.serial++
		row := &Row{When: t.when, Values: make([]*term.Term, len(q.Items)), Distinct: t.distinct, sort: t.sort}
		for i, item := range q.Items {
			row.Values[i] = m.value(item.Value, t)
		}
		result.rows = append(result.rows, row)
	}
	if q.Distinct {
		result.rows = m.distinct(result.rows)
	}
	return result
}

// withoutRowLimit takes ROWNUM = 1, in any spelling, out of a condition.
func withoutRowLimit(where program.Expr) (rest program.Expr, found bool) {
	conjuncts := program.Conjuncts(where)
	kept := slices.DeleteFunc(slices.Clone(conjuncts), func(e program.Expr) bool {
		test, ok := e.(*program.Operation)
		if !ok || len(test.Args) != 2 {
			return false
		}
		_, counts := test.Args[0].(*program.RowNumber)
		bound, _ := constant.Whole(constant.Value(test.Args[1]))
		return counts && (bound == 1 && (test.Op == program.Equal || test.Op == program.LessOrEqual) || bound == 2 && test.Op == program.Less)
	})
	return program.AllOf(kept...), len(kept) < len(conjuncts)
}

func (m *machine) limited(tuples []tuple, limit program.Expr) []tuple {
	if n, _ := constant.Whole(constant.Value(limit)); n == 1 {
		return m.first(tuples)
	}
	among := m.Truth(m.Unknown("a limit on the number of rows")).True
	for i := range tuples {
		tuples[i].when = m.And(tuples[i].when, among)
	}
	return tuples
}

func (m *machine) same(x, y []*term.Term) logic.Formula { return m.pairwise(program.Same, x, y).True }

// among says when a row with the given one's values is in the list.
func (m *machine) among(row *Row, list []*Row) logic.Formula {
	found := logic.False
	if !m.Spend(len(list) / pairsPerStep) {
		return found
	}
	for _, other := range list {
		if m.Overlap(row.When, other.When) {
			found = m.Or(found, m.And(other.When, m.same(row.Values, other.Values)))
		}
	}
	return found
}

func (m *machine) distinct(rows []*Row) []*Row {
	var kept []*Row
	for i, row := range rows {
		unique := *row
		unique.When, unique.Distinct = m.Without(row.When, m.among(row, rows[:i])), true
		if unique.When != logic.False {
			kept = append(kept, &unique)
		}
	}
	return kept
}

func (m *machine) setOp(set *program.SetOp, outer tuple) *table {
	left, right := m.branch(set.Left, outer), m.branch(set.Right, outer)
	result := &table{index: itemIndex(set), rows: slices.Concat(left, right)}
	if set.Kind == program.Minus || set.Kind == program.Intersect {
		result.rows = nil
		for _, row := range left {
			kept, found := *row, m.among(row, right)
			if set.Kind == program.Minus {
				found = m.Not(found)
			}
			kept.When = m.And(row.When, found)
			result.rows = append(result.rows, &kept)
		}
	}
	if set.Kind != program.UnionAll {
		result.rows = m.distinct(result.rows)
	}
	return result
}

// branch returns the rows of a query that are used one by one, which is only possible if they belong to keys.
func (m *machine) branch(query program.Query, outer tuple) []*Row {
	if block := m.survey.Of(query); !block.Outside || m.isKeyed(query) || m.isOneRow(query) || len(block.Free) > 0 && !block.Folds {
		return m.query(query, outer).rows
	}
	unknown := m.Unknown("rows that are not matched with the target by its key")
	return []*Row{{When: m.Truth(unknown).True, Values: slices.Repeat([]*term.Term{unknown}, len(program.Items(query)))}}
}
