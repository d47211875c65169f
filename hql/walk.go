package hql

import "slices"

// rewritten copies a query, with what change makes of each relation in it, inner ones first. change may alter the
// *Select that it is given.
func rewritten(query Relation, change func(Relation) Relation) Relation {
	return change(withParts(query, func(part Relation) Relation { return rewritten(part, change) }))
}

// withParts copies a relation, with what change makes of those directly in it.
func withParts(query Relation, change func(Relation) Relation) Relation {
	switch query := query.(type) {
	case *Select:
		block := *query
		block.From = mapped(block.From, func(f From) From {
			f.Relation = change(f.Relation)
			return f
		})
		return &block
	case UnionAll:
		return UnionAll(mapped(query, change))
	case With:
		return With{mapped(query.CTEs, func(c CTE) CTE { return CTE{c.Name, c.Heading, change(c.Body)} }), change(query.Body)}
	case headed:
		return headed{query.head, change(query.query)}
	case compact:
		return compact{change(query.query)}
	case spread:
		return spread{change(query.query)}
	}
	return query
}

// anyRelation reports whether a test holds for a query or a relation in it. Inner ones are tested first.
func anyRelation(query Relation, test func(Relation) bool) bool {
	inside := func(part Relation) bool { return anyRelation(part, test) }
	found := false
	switch query := query.(type) {
	case *Select:
		found = slices.ContainsFunc(query.From, func(f From) bool { return inside(f.Relation) })
	case UnionAll:
		found = slices.ContainsFunc(query, inside)
	case With:
		found = slices.ContainsFunc(query.CTEs, func(c CTE) bool { return inside(c.Body) }) || inside(query.Body)
	case headed:
		found = inside(query.query)
	case compact:
		found = inside(query.query)
	case spread:
		found = inside(query.query)
	}
	return found || test(query)
}

// visit calls see for a query and each relation in it, inner ones first.
func visit(query Relation, see func(Relation)) {
	anyRelation(query, func(part Relation) bool {
		see(part)
		return false
	})
}

// withExprs copies a query, with what change makes of each whole expression in it.
func withExprs(query Relation, change func(Expr) Expr) Relation {
	return rewritten(query, func(part Relation) Relation {
		switch part := part.(type) {
		case LateralView:
			return LateralView{change(part.Function), part.Columns}
		case *Select:
			part.Items = mapped(part.Items, func(it Item) Item { return Item{change(it.Value), it.Name} })
			for i := range part.From {
				part.From[i].On = change(part.From[i].On)
			}
			part.Where, part.Having = change(part.Where), change(part.Having)
			part.GroupBy, part.OrderBy = mapped(part.GroupBy, change), mapped(part.OrderBy, change)
		}
		return part
	})
}

// contains reports whether a test holds for the expression or any part of it.
func (e Expr) contains(test func(Expr) bool) bool {
	return !e.IsZero() && (test(e) || slices.ContainsFunc(e.args, func(arg Expr) bool { return arg.contains(test) }))
}
