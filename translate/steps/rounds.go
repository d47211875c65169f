package steps

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// maxRounds is how many rows of one key a sorted loop can take in a night.
const maxRounds = 5

// plan returns the values that variables have when a pass starts, and in how many rounds the passes run.
func (r *rewriter) plan(s *program.ForEach, carry *carrying) (map[string]binding, int) {
	l := r.loop
	starts := carry.starts(r)
	var tried trial
	if len(carry.fromEarlier) > 0 || l.isWatching() {
		tried = r.try(carry, starts)
	}
	r.begin(&s.Header)
	if r.startFromEarlier(carry, tried, starts) {
		return starts, 1
	}
	key, rounds := tried.key(l), maxRounds
	switch {
	case len(key) == 0 && l.ordered && l.outer == nil && tried.buildsOnEarlierPasses(isSeries(s.Query)):
		// As a loop that catches up day by day. All passes are of one key, so the rounds keep their order.
		l.inSequence = true
		r.report(finding.RepeatedKeys, "each pass of the loop may build on the one before; the script takes up to %d passes in turn", maxRounds)
	case len(key) == 0 || r.isKey(s, key):
		return starts, 1
	case r.keepsOrder(carry.body):
		return starts, 1
	case tried.onlyAddsUp():
		// The first row of a key may have to be inserted. The others find it, and add up at once.
		if rounds = 2; !l.ordered && len(tried.images) > 1 {
			r.report(finding.ArbitraryRow, "the rows of the loop come in no stated order, so any row of a key may be its first")
		}
	case slices.ContainsFunc(l.order, func(e program.Expr) bool { return program.IndexExpr(key, e) < 0 }):
		r.report(finding.RepeatedKeys, "the loop is sorted beyond its key, so a key may come several times; the script takes up to %d such rows in turn", maxRounds)
	case tried.onlyInserts():
		// Of rows that are alike, the first is inserted, and the others find it.
		if rounds = 2; !l.ordered {
			key = l.cursor
		}
	default:
		if mergesTotals(carry.body) {
			r.report(finding.RepeatedKeys, "the loop adds to a column, so a key may come several times; the script stops if one does")
		}
		return starts, 1
	}
	key = slices.Concat(l.around(), key)
	turn := over(call("row_number"), key, thenBy(nil, l.number()))
	columns := r.widen("its turn among the rows of its key", l.scan(),
		program.Item{Name: "first_of_key", Value: over(call("min", l.number()), key, nil)},
		program.Item{Name: "turn", Value: call("least", turn, program.Int(rounds))})
	l.group, l.round = columns[0], columns[1]
	return starts, rounds
}

func (l *loop) isWatching() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(l.watched)), l.watches)
}

// keepsOrder reports whether a statement lets the last pass decide, which rounds would upset.
func (r *rewriter) keepsOrder(body []program.Step) (found bool) {
	program.EachStep(body, func(step program.Step) {
		update, ok := step.(*program.Update)
		found = found || ok && r.loop.alone[update.Table] && dependsOnPass(update)
	})
	return found
}

// isKey reports whether the cursor cannot give two rows that are alike in some columns of the passes.
func (r *rewriter) isKey(s *program.ForEach, key []program.Expr) bool {
	block, ok := s.Query.(*program.Select)
	if !ok {
		return false
	}
	var values []program.Expr
	for _, item := range block.Items {
		if column := r.rows[s.Alias][item.Name]; column != nil && program.IndexExpr(key, column) >= 0 {
			values = append(values, item.Value)
		}
	}
	covers := func(exprs []program.Expr) bool {
		return len(exprs) > 0 && !slices.ContainsFunc(exprs, func(e program.Expr) bool { return program.IndexExpr(values, e) < 0 })
	}
	if scan, ok := block.From.(*program.Scan); ok && slices.ContainsFunc(r.table(scan.Table).def.UniqueKeys, func(unique program.UniqueKey) bool {
		var exprs []program.Expr
		for _, value := range unique.Values {
			exprs = append(exprs, renamed(value, "", scan.Alias))
		}
		return covers(exprs)
	}) {
		return true
	}
	return covers(block.GroupBy) || block.Distinct && covers(valuesOf(block.Items))
}

// trial is what a first run of the body showed. Only those of its work tables stay that the real run reads.
type trial struct {
	passes    *stored
	variables map[string]binding
	accesses  []access
	images    []image
}

func (r *rewriter) try(carry *carrying, starts map[string]binding) trial {
	l := r.loop
	saved, trying, passes, mark := r.state, r.trying, l.passes, l.log.mark()
	r.state, r.trying = saved.clone(), true
	maps.Copy(r.variables, starts)
	r.steps(carry.body)
	tried := trial{passes: l.passes, variables: r.variables}
	tried.accesses, tried.images = l.log.since(mark)
	l.log.accesses, l.log.images = slices.Clip(l.log.accesses[:mark.accesses]), slices.Clip(l.log.images[:mark.images])
	r.state, r.trying, l.passes = saved, trying, passes
	return tried
}

// key returns the cursor's columns by which every access that uses any of them looks for its rows.
func (t trial) key(l *loop) []program.Expr {
	var key []program.Expr
	first := true
	for _, a := range t.accesses {
		var own []program.Expr
		for _, condition := range a.conditions {
			if a.isKeyTest(condition) {
				own = append(own, columnsRead(l.alias, condition)...)
			}
		}
		own = slices.DeleteFunc(slices.Clone(l.cursor), func(e program.Expr) bool { return program.IndexExpr(own, e) < 0 })
		if len(own) > 0 && first {
			key, first = own, false
		} else if len(own) > 0 {
			key = slices.DeleteFunc(key, func(e program.Expr) bool { return program.IndexExpr(own, e) < 0 })
		}
	}
	return key
}

// buildsOnEarlierPasses reports whether the body changes rows that it looks for. Unless the passes are a series of days
// or numbers, each must look for rows of its own: a cursor's many rows that all meet would never fit the rounds.
func (t trial) buildsOnEarlierPasses(series bool) bool {
	affected := slices.DeleteFunc(slices.Clone(t.accesses), func(a access) bool {
		return !slices.ContainsFunc(t.images, func(i image) bool { return i.affects(a) })
	})
	return slices.ContainsFunc(affected, func(a access) bool { return a.writes }) &&
		(series || !slices.ContainsFunc(affected, func(a access) bool { return !a.tied || slices.ContainsFunc(a.conditions, a.isKeyTest) }))
}

// isSeries reports whether a query makes its rows up, from no table.
func isSeries(query program.Query) bool {
	series := true
	(&program.Visitor{OnScan: func(*program.Scan) { series = false }}).Query(query)
	return series
}

func (t trial) onlyInserts() bool {
	return !slices.ContainsFunc(t.accesses, func(a access) bool { return a.writes })
}

// onlyAddsUp reports whether the body changes rows only by adding to columns that it does not otherwise read.
func (t trial) onlyAddsUp() bool {
	changes := slices.DeleteFunc(slices.Clone(t.images), func(i image) bool {
		return i.changed == nil && !slices.ContainsFunc(t.accesses, func(a access) bool { return a.writes && a.block == i.block })
	})
	return len(changes) > 0 && !slices.ContainsFunc(changes, func(i image) bool { return !i.commutes || slices.ContainsFunc(t.accesses, i.affects) })
}

// mergesTotals reports whether a body adds a value of the pass to a column.
func mergesTotals(body []program.Step) (found bool) {
	program.EachStep(body, func(step program.Step) {
		var set []program.Assignment
		switch s := step.(type) {
		case *program.Update:
			set = s.Set
		case *program.Merge:
			set = s.Set
		}
		for _, assignment := range set {
			added, _ := addedToColumn(targetAlias(step), assignment)
			found = found || added != nil && !isA[*program.Literal](added)
		}
	})
	return found
}
