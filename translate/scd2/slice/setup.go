package slice

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

// seeds reports whether a step only inserts rows that it spells out, if the target lacks them.
func (c *cutter) seeds(n *node) bool {
	var rows program.Relation
	switch step := n.step.(type) {
	case *program.Insert:
		q, ok := step.Query.(*program.Select)
		if !ok {
			return false
		}
		rows = q.From
	case *program.Merge:
		if len(step.Set) > 0 {
			return false
		}
		rows = step.Using
	default:
		return false
	}
	fixed := len(n.uses) == 0 && n.horizon() < n.position && !slices.ContainsFunc(n.reads, func(table program.TableName) bool { return table != c.Target })
	(&program.Visitor{OnScan: func(*program.Scan) { fixed = false }}).Relation(rows)
	(&program.Visitor{OnExpr: func(e program.Expr) {
		_, isParam := e.(*program.Param)
		fixed = fixed && !isParam
	}}).Step(n.step)
	return fixed
}

// reloads reports whether a write stands in a branch that starts by emptying the target, beside the nightly load.
func (c *cutter) reloads(n *node, writes []*node) bool {
	if n.parent == nil || c.slice.Rebuilds || n.horizon() >= n.position {
		return false
	}
	inBranch := func(other *node) bool { return other.parent == n.parent && other.inElse == n.inElse }
	return Empties(writes[slices.IndexFunc(writes, inBranch)].step) &&
		!slices.ContainsFunc(writes, func(other *node) bool { return inBranch(other) && ChangesRows(other.step) }) &&
		slices.ContainsFunc(writes, func(other *node) bool { return ChangesRows(other.step) && !n.dominates(other) })
}

// HasTestData reports whether a run is a script that reads rows which it spells out.
func (r *Run) HasTestData() bool { return r.Form == program.ScriptJob && r.spellsRows }

// picksByHand reports whether an update or a delete names its rows by a value, and looks at nothing else.
func picksByHand(step program.Step) bool {
	var where program.Expr
	switch step := step.(type) {
	case *program.Update:
		where = step.Where
	case *program.Delete:
		where = step.Where
	}
	return where != nil && !slices.ContainsFunc(program.Conjuncts(where), func(e program.Expr) bool {
		test, ok := e.(*program.Operation)
		return !ok || test.Op != program.Equal && test.Op != program.In || constant.Value(test.Args[1]) == nil
	})
}

// backfills reports whether an update gives every row fixed values, as after ALTER TABLE has added columns.
func backfills(n *node) bool {
	update, ok := n.step.(*program.Update)
	return ok && n.literal && update.Where == nil
}

// takesDifference reports whether a step, or one that fills a table for it, takes the rows of one table that another
// lacks. That finds tonight's new keys, and is no initial load.
func (c *cutter) takesDifference(n *node) bool {
	steps := []*node{n}
	for _, table := range n.reads {
		earlier, _ := split(n.run.writes.on(table), n.position-1)
		steps = append(steps, fillingOf(earlier).writes...)
	}
	return slices.ContainsFunc(steps, func(n *node) bool { return len(n.reads) > 1 && subtracts(n.step) })
}

func subtracts(step program.Step) (found bool) {
	note := func(q program.Query) {
		set, ok := q.(*program.SetOp)
		found = found || ok && set.Kind == program.Minus
	}
	if insert, ok := step.(*program.Insert); ok {
		note(insert.Query)
	}
	(&program.Rewriter{
		OnExpr: func(e program.Expr) program.Expr {
			switch e := e.(type) {
			case *program.Subquery:
				note(e.Query)
			case *program.Operation:
				_, negated := e.Args[0].(*program.Subquery)
				found = found || negated && e.Op == program.Not
			}
			return e
		},
		OnDerived: func(derived *program.Derived) program.Relation {
			note(derived.Query)
			return derived
		},
	}).Step(step)
	return found
}
