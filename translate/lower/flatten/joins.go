package flatten

import (
	"slices"

	"scd2hive/translate/program"
)

func firstJoin(block *program.Select, matches func(*program.Join) bool) *program.Join {
	joins := joinsOf(block.From)
	if i := slices.IndexFunc(joins, matches); i >= 0 {
		return joins[i]
	}
	return nil
}

// keepFirstMatch numbers the right rows that each left row could match, and joins to the first.
func (f *flattener) keepFirstMatch(block *program.Select) *program.Select {
	join := firstJoin(block, func(j *program.Join) bool { return j.FirstMatch })
	if join == nil {
		return nil
	}
	right, order := sortKeys(join.Right)
	f.noteOrder(order, "a lookup")
	// With no stated order, the values that are looked up decide, so that every run picks the same row.
	eachColumn(expressions(replacing(block, join, &program.Join{Left: join.Left, Right: join.Right})), func(column *program.Column) {
		if slices.Contains(aliasesOf(right), column.Table) {
			order = append(order, program.Order{Value: column})
		}
	})
	matches := f.correlate(&program.Select{From: right, Where: join.On}, join.Left)
	numbered := f.derive(Spelling(aliasesOf(right)[0]), &program.Select{From: matches.block.From, Where: matches.block.Where})
	number := expose(numbered, "match_no", ranking("row_number", matches.keys, order))
	first := &program.Join{Kind: join.Kind, Left: join.Left, Right: numbered}
	first.On = program.AllOf(matches.join(numbered), program.Apply(program.Equal, number, program.Int(1)))
	return redirect(replacing(block, join, first), aliasesOf(right), func(column *program.Column) program.Expr { return expose(numbered, "", column) })
}

// encloseRightJoins makes a derived query of a join in parentheses.
func (f *flattener) encloseRightJoins(block *program.Select) *program.Select {
	join := firstJoin(block, func(j *program.Join) bool {
		_, nested := j.Right.(*program.Join)
		return nested
	})
	if join == nil {
		return nil
	}
	return enclose(block, join.Right, f.derive("j", &program.Select{}))
}

// moveSubqueriesFromOn has one side of a join work out a subquery, or else the join's result filtered by it.
func (f *flattener) moveSubqueriesFromOn(block *program.Select) *program.Select {
	join := firstJoin(block, func(j *program.Join) bool { return program.Contains(j.On, isSubquery) })
	if join == nil {
		return nil
	}
	var subquery program.Expr
	program.Contains(join.On, func(e program.Expr) bool {
		subquery = e
		return isSubquery(e)
	})
	changed := *join
	withValue := func(value program.Expr) *program.Select {
		changed.On = substitute(join.On, func(e program.Expr) program.Expr {
			if e == subquery {
				return value
			}
			return nil
		})
		return replacing(block, join, &changed)
	}
	for _, sides := range [][2]program.Relation{{join.Right, join.Left}, {join.Left, join.Right}} {
		if side, other := sides[0], sides[1]; !reads(subquery, aliasesOf(other)) {
			derived := f.derive(Spelling(aliasesOf(side)[0]), &program.Select{})
			changed := withValue(expose(derived, "found", subquery))
			return enclose(changed, partLike(changed.From, side), derived)
		}
	}
	switch join.Kind {
	case program.FullJoin:
		return withValue(f.refuse("a subquery that reads both sides of a full join, in its condition,"))
	case program.RightJoin:
		return replacing(block, join, &program.Join{Kind: program.LeftJoin, Left: join.Right, Right: join.Left, On: join.On})
	case program.LeftJoin:
		// The matches are found for each value of the left side, as for a correlated subquery.
		matches := f.correlate(&program.Select{From: join.Right, Where: join.On}, join.Left)
		found := f.derive(Spelling(aliasesOf(join.Right)[0]), &program.Select{From: matches.block.From, Where: matches.block.Where})
		plain := &program.Join{Kind: join.Kind, Left: join.Left, Right: found, On: matches.join(found)}
		return redirect(replacing(block, join, plain), aliasesOf(join.Right), func(column *program.Column) program.Expr { return expose(found, "", column) })
	}
	plain, hard := partition(program.Conjuncts(join.On), func(e program.Expr) bool { return !program.Contains(e, isSubquery) })
	changed.On = program.AllOf(plain...)
	filtered := replacing(block, join, &changed)
	return enclose(filtered, &changed, f.derive("j", &program.Select{Where: program.AllOf(hard...)}))
}

// partLike finds the copy of a part in a FROM clause.
func partLike(from, part program.Relation) program.Relation {
	for _, join := range joinsOf(from) {
		if slices.Equal(aliasesOf(join), aliasesOf(part)) {
			return join
		}
	}
	return part
}

func partition(list []program.Expr, matches func(program.Expr) bool) (in, out []program.Expr) {
	for _, e := range list {
		if matches(e) {
			in = append(in, e)
		} else {
			out = append(out, e)
		}
	}
	return in, out
}

// keyFullJoins leaves a full join nothing but keys; with any other condition Hive invents and loses rows. A condition on
// one side becomes part of a key, which is then NULL where the condition fails.
func (f *flattener) keyFullJoins(block *program.Select) *program.Select {
	split := func(join *program.Join) (keys, others []program.Expr) {
		return partition(program.Conjuncts(join.On), func(e program.Expr) bool {
			_, isPair := pairOf(e, aliasesOf(join.Left), aliasesOf(join.Right))
			_, refused := e.(*program.Refused)
			return isPair || refused
		})
	}
	join := firstJoin(block, func(j *program.Join) bool {
		if j.Kind != program.FullJoin {
			return false
		}
		_, others := split(j)
		return len(others) > 0
	})
	if join == nil {
		return nil
	}
	left, right := aliasesOf(join.Left), aliasesOf(join.Right)
	keys, others := split(join)
	ofLeft, others := partition(others, func(e program.Expr) bool { return !reads(e, right) })
	ofRight, ofBoth := partition(others, func(e program.Expr) bool { return !reads(e, left) })
	keyed := *join
	keyed.On = f.refuse("a full join that has no plain key, or a condition on both sides that is not an equality,")
	for i, key := range keys {
		if p, ok := pairOf(key, left, right); ok && p.op == program.Equal && len(ofBoth) == 0 {
			keys[i] = program.Apply(program.Equal, onlyIf(program.AllOf(ofLeft...), p.inner), onlyIf(program.AllOf(ofRight...), p.outer))
			keyed.On = program.AllOf(keys...)
			break
		}
	}
	return replacing(block, join, &keyed)
}

// moveEqualitiesToOn gives a comma join its keys, which Hive would otherwise run as a product. No join may be in
// parentheses any more.
func moveEqualitiesToOn(block *program.Select) *program.Select {
	joins := joinsOf(block.From)
	if block.Where == nil || !slices.ContainsFunc(joins, isProduct) {
		return nil
	}
	// An equality belongs to the join that brings in the last of its relations.
	brings := map[string]int{}
	for i, join := range slices.Backward(joins) {
		if join.Kind == program.RightJoin || join.Kind == program.FullJoin {
			break
		}
		brings[aliasOf(join.Right)] = i + 1
	}
	keys, aliases := make([]program.Expr, len(joins)), aliasesOf(block.From)
	moved, rest := partition(program.Conjuncts(block.Where), func(e program.Expr) bool {
		last := 0
		eachColumn([]program.Expr{e}, func(column *program.Column) { last = max(last, brings[column.Table]) })
		if last == 0 || !isProduct(joins[last-1]) {
			return false
		}
		_, isPair := pairOf(e, aliases[last:last+1], aliases[:last])
		if isPair {
			keys[last-1] = program.AllOf(keys[last-1], e)
		}
		return isPair
	})
	if len(moved) == 0 {
		return nil
	}
	keyed := *block
	keyed.From, keyed.Where = joins[0].Left, program.AllOf(rest...)
	for i, join := range joins {
		next := *join
		if next.Left = keyed.From; keys[i] != nil {
			next.On = keys[i]
		}
		keyed.From = &next
	}
	return &keyed
}

func isProduct(join *program.Join) bool { return join.Kind == program.InnerJoin && join.On == nil }

// pair is an equality between a value of the inner relations and one of the outer.
type pair struct {
	op           program.Op
	inner, outer program.Expr
}

func pairOf(condition program.Expr, inner, outer []string) (pair, bool) {
	o, ok := condition.(*program.Operation)
	if !ok || o.Op != program.Equal && o.Op != program.Same || program.Contains(condition, isSubquery) {
		return pair{}, false
	}
	for i, side := range o.Args {
		if other := o.Args[1-i]; reads(side, inner) && !reads(side, outer) && reads(other, outer) && !reads(other, inner) {
			return pair{op: o.Op, inner: side, outer: other}, true
		}
	}
	return pair{}, false
}

// withSame finds "a = b or a is null and b is null" among the parts of a filter, so that it can be a join's key.
func withSame(condition program.Expr) program.Expr {
	parts := program.Conjuncts(condition)
	for i, part := range parts {
		either, ok := part.(*program.Operation)
		if !ok || either.Op != program.Or || len(either.Args) != 2 {
			continue
		}
		for j, side := range either.Args {
			if equal, ok := side.(*program.Operation); ok && equal.Op == program.Equal && areNull(either.Args[1-j], equal.Args[0], equal.Args[1]) {
				parts[i] = program.Apply(program.Same, equal.Args...)
			}
		}
	}
	return program.AllOf(parts...)
}

func areNull(condition, a, b program.Expr) bool {
	return program.EqualExpr(condition, program.AllOf(isNull(a), isNull(b))) || program.EqualExpr(condition, program.AllOf(isNull(b), isNull(a)))
}
