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
	block = withOnInWhere(block, around)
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
	return f.correlateByValues(block, outer)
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
func (f *flattener) correlateByValues(block *program.Select, outer program.Relation) correlation {
	around := aliasesOf(outer)
	if readsFromBlock(&program.Select{From: block.From}, around) {
		refusal := f.refuse("a subquery that reads the outer row from inside its FROM clause")
		refused := mapExprs(&program.Select{Items: block.Items}, func(program.Expr) program.Expr { return refusal })
		refused.Where = refusal
		return correlation{block: refused}
	}
	distinct := &program.Select{Distinct: true, From: outer}
	outerValues := f.derive("v", distinct)
	var c correlation
	c.block = redirect(block, around, func(column *program.Column) program.Expr {
		key := expose(outerValues, "", column)
		c.keys, c.pairs = append(c.keys, key), append(c.pairs, pair{op: program.Same, outer: column})
		return key
	})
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
