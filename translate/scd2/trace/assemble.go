package trace

import (
	"slices"

	"scd2hive/translate/program"
)

// Select builds the query that gives items for each row of an input that passes the filter, with the lookups that
// they need joined to it.
func (t *Trace) Select(input *Input, items []program.Item, filter program.Expr) *program.Select {
	q := &program.Select{Items: items, Where: filter}
	used := map[string][]*program.Column{}
	uses := &program.Visitor{OnExpr: func(e program.Expr) {
		column, ok := e.(*program.Column)
		if ok && !slices.ContainsFunc(used[column.Table], func(c *program.Column) bool { return c.Name == column.Name }) {
			used[column.Table] = append(used[column.Table], column)
		}
	}}
	conjuncts := program.Conjuncts(filter)
	required := map[*lookup]bool{}
	for _, l := range t.lookups {
		test := program.Apply(program.Not, program.Apply(program.IsNull, l.matched))
		before := len(conjuncts)
		conjuncts = slices.DeleteFunc(conjuncts, func(e program.Expr) bool { return program.EqualExpr(e, test) })
		required[l] = len(conjuncts) < before
	}
	q.Where = program.AllOf(conjuncts...)
	uses.Query(q)
	var needed []*lookup
	for _, l := range slices.Backward(t.lookups) {
		if required[l] || len(used[program.Alias(l.relation)]) > 0 {
			uses.Expr(l.on)
			needed = append(needed, l)
		}
	}
	from := input.Relation
	for _, l := range slices.Backward(needed) {
		join := &program.Join{Kind: program.LeftJoin, Left: from, Right: l.marked(used[program.Alias(l.relation)]), On: l.on, FirstMatch: l.first}
		if required[l] {
			join.Kind = program.InnerJoin
		} else if l.on == nil {
			join.On = program.Apply(program.Equal, program.Int(1), program.Int(1))
		}
		from = join
	}
	result := *q
	result.From = from
	return &result
}

// marked returns the lookup's relation, with a column that marks a match if that is among those used.
func (l *lookup) marked(used []*program.Column) program.Relation {
	if !slices.ContainsFunc(used, func(c *program.Column) bool { return c.Name == matchMarker }) {
		return l.relation
	}
	wrapped := &program.Select{From: l.relation}
	for _, column := range used {
		item := program.Item{Name: column.Name, Value: column}
		if column.Name == matchMarker {
			item.Value = program.Int(1)
		}
		wrapped.Items = append(wrapped.Items, item)
	}
	return &program.Derived{Query: wrapped, Alias: program.Alias(l.relation)}
}

// Definition returns the expression behind a column of an input that is a query, and else nil.
func (input *Input) Definition(column string) program.Expr {
	return definition(input.Relation, column)
}

func definition(relation program.Relation, column string) program.Expr {
	derived, ok := relation.(*program.Derived)
	if !ok {
		return nil
	}
	query := derived.Query
	for set, ok := query.(*program.SetOp); ok; set, ok = query.(*program.SetOp) {
		query = set.Left
	}
	q := query.(*program.Select)
	i := slices.IndexFunc(q.Items, func(item program.Item) bool { return item.Name == column })
	if i < 0 {
		return nil
	}
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if inner, ok := e.(*program.Column); ok {
			for _, member := range program.Members(q.From) {
				if program.Alias(member) != inner.Table {
					continue
				}
				if deeper := definition(member, inner.Name); deeper != nil {
					return deeper
				}
				if scan, ok := member.(*program.Scan); ok {
					return &program.Column{Table: scan.Table.String(), Name: inner.Name, Type: inner.Type}
				}
			}
		}
		return e
	}}).Expr(q.Items[i].Value)
}
