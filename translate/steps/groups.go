package steps

import (
	"slices"

	"scd2hive/translate/program"
)

// withPlainGroups has a stored variable in GROUP BY worked out one level down, since it becomes a subquery.
//
//	select f(v) from t group by f(v)   becomes   select g.x from (select f(v) as x from t) g group by g.x
func (r *rewriter) withPlainGroups(step program.Step) program.Step {
	changed := false
	var plain func(program.Query) program.Query
	plain = func(query program.Query) program.Query {
		block, ok := query.(*program.Select)
		if !ok {
			set := query.(*program.SetOp)
			return &program.SetOp{Kind: set.Kind, Left: plain(set.Left), Right: plain(set.Right)}
		}
		if !anyContains(block.GroupBy, r.isStoredVariable) {
			return query
		}
		changed = true
		return r.groupedByColumns(block)
	}
	rewritten := (&program.Rewriter{
		OnDerived: func(derived *program.Derived) program.Relation {
			return &program.Derived{Query: plain(derived.Query), Alias: derived.Alias}
		},
		OnExpr: func(e program.Expr) program.Expr {
			if subquery, ok := e.(*program.Subquery); ok {
				subquery.Query = plain(subquery.Query)
			}
			return e
		},
	}).Step(step)
	switch s := rewritten.(type) {
	case *program.Insert:
		s.Query = plain(s.Query)
	case *program.Fetch:
		s.Query = plain(s.Query)
	case *program.ForEach:
		s.Query = plain(s.Query)
	}
	if !changed {
		return step
	}
	return rewritten
}

func (r *rewriter) isStoredVariable(e program.Expr) bool {
	variable, ok := e.(*program.Variable)
	return ok && program.Contains(r.variable(variable.Name).value, isA[*program.Subquery])
}

func (r *rewriter) groupedByColumns(block *program.Select) *program.Select {
	alias := r.names.alias("grouped")
	rows := &program.Select{From: block.From, Where: block.Where}
	keys := slices.DeleteFunc(slices.Clone(block.GroupBy), func(e program.Expr) bool { return !program.Contains(e, r.isStoredVariable) })
	moved := redirecting(aliasesOf(block.From), func(column *program.Column) program.Expr { return expose(rows, alias, "", column) })
	outer := mapOutput(block, func(e program.Expr) program.Expr {
		return moved.Expr(substitute(e, func(e program.Expr) program.Expr {
			if program.IndexExpr(keys, e) >= 0 {
				return expose(rows, alias, "group_key", e)
			}
			return nil
		}))
	})
	outer.From, outer.Where = &program.Derived{Query: rows, Alias: alias}, nil
	return outer
}
