package steps

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// carrying is a loop's body, rewritten so that no variable needs to be carried from one pass to the next.
type carrying struct {
	// uses holds the steps of the body that read or set each variable.
	uses         map[string][]program.Step
	before, body []program.Step
	// totals are the variables that the body only adds to, or only raises or lowers.
	totals []total
	// assigned are the other variables that it sets.
	assigned []string
	// fromEarlier are the variables whose value at the start of a pass is worked out from the passes before it.
	fromEarlier []string
	// restarting are those of them that the body adds to, and now and then sets afresh.
	restarting map[string]restart
	// guessed holds, for other variables, the value of the cursor's row that each pass is expected to leave there.
	guessed map[string]program.Expr
}

// total is a variable that gathers something of every pass.
type total struct {
	// variable is the job's, and share holds one pass's part of it.
	variable, share *program.Variable
	// fold is the aggregate of the shares. After the loop, share holds it, and closing runs.
	fold    string
	closing program.Step
}

func (c *carrying) total(name string) (total, bool) {
	if i := slices.IndexFunc(c.totals, func(t total) bool { return t.variable.Name == name }); i >= 0 {
		return c.totals[i], true
	}
	return total{}, false
}

func (r *rewriter) carrying(s *program.ForEach) *carrying {
	c := &carrying{body: spellGreatestAsIf(s.Body), guessed: map[string]program.Expr{}, restarting: map[string]restart{}}
	r.countHighestKeys(s, c)
	c.uses = usesIn(c.body)
	for _, name := range assignedIn(c.body) {
		if r.sumUp(s, c, name) || r.takeExtreme(s, c, name) || r.sumUpBetweenResets(s, c, name) || r.guessFromRow(s, c, name) {
			c.uses = usesIn(c.body)
		}
	}
	for _, name := range assignedIn(c.body) {
		if slices.ContainsFunc(c.totals, func(t total) bool { return t.share.Name == name }) {
			continue
		}
		if c.assigned = append(c.assigned, name); c.looksBack(name) && c.guessed[name] == nil {
			c.fromEarlier = append(c.fromEarlier, name)
		}
	}
	return c
}

// usesIn lists, for each variable, the steps that read or set it, in order.
func usesIn(body []program.Step) map[string][]program.Step {
	uses := map[string][]program.Step{}
	program.EachStep(body, func(step program.Step) {
		for _, name := range append(variablesRead(step), variablesSet(step)...) {
			if list := uses[name]; len(list) == 0 || list[len(list)-1] != step {
				uses[name] = append(list, step)
			}
		}
	})
	return uses
}

func assignedIn(body []program.Step) []string {
	var names []string
	program.EachStep(body, func(step program.Step) {
		for _, name := range variablesSet(step) {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	})
	return names
}

func isRead(body []program.Step, name string) (found bool) {
	program.EachStep(body, func(step program.Step) { found = found || slices.Contains(variablesRead(step), name) })
	return found
}

// looksBack reports whether a body means to use what the pass before left in a variable: it reads it before it sets it,
// or it ends by resetting it.
func (c *carrying) looksBack(name string) bool {
	body, uses := c.body, c.uses[name]
	last, resets := uses[len(uses)-1].(*program.Assign)
	_, setFirst := uses[0].(*program.Assign)
	return slices.Contains(variablesRead(uses[0]), name) ||
		resets && (!setFirst || !slices.Contains(body, uses[0])) && isA[*program.Literal](last.Value) && slices.Contains(body, program.Step(last))
}

// starts returns the variables at the start of a pass, as far as that needs no trial.
func (c *carrying) starts(r *rewriter) map[string]binding {
	starts := map[string]binding{}
	for _, name := range c.assigned {
		starts[name] = leftOver()
	}
	for _, name := range c.fromEarlier {
		starts[name] = fresh(r.refused(finding.DependentRows, "each pass of the loop works %s out from what the pass before left in it", name))
	}
	r.startFromGuesses(c, starts)
	return starts
}

// startFromEarlier works out, from a trial, what each pass finds in the variables that look back. It reports whether
// that rests on the order of the passes.
func (r *rewriter) startFromEarlier(c *carrying, tried trial, starts map[string]binding) bool {
	l := r.loop
	var items []program.Item
	opened := l.passes
	if len(c.fromEarlier) > 0 {
		l.passes = tried.passes
	}
	for _, name := range c.fromEarlier {
		before, after := r.variable(name), tried.variables[name]
		var start program.Expr
		if t, ok := c.total(name); ok {
			start = r.sumOfEarlier(before.value, tried.variables[t.share.Name].value)
		} else if parts, ok := c.restarting[name]; ok {
			start = r.previous(name, r.sumSinceReset(name, tried.variables[parts.reset].value, tried.variables[parts.share].value))
		} else if possible(after.stale) {
			continue
		} else if isNullValue(before.value) && isNullValue(after.value) || isA[*program.Literal](after.value) && program.EqualExpr(before.value, after.value) {
			starts[name] = binding{value: after.value, unset: program.Bool(true), stale: before.stale}
			continue
		} else {
			start = r.previous(name, after.value)
		}
		items = append(items, program.Item{Name: name, Value: start})
	}
	if len(items) == 0 {
		l.passes = opened
		return len(c.guessed) > 0
	}
	r.startFrom(items, starts)
	return true
}

func (r *rewriter) startFrom(items []program.Item, starts map[string]binding) {
	for i, column := range r.widen("what the rows before it have left", r.loop.scan(), items...) {
		starts[items[i].Name] = binding{value: column, unset: program.Bool(true), stale: r.variable(items[i].Name).stale}
	}
}

// previous is the value that the pass before has left in a variable, given the one that each pass leaves.
func (r *rewriter) previous(name string, left program.Expr) program.Expr {
	l := r.loop
	order := thenBy(nil, l.number())
	first := equal(over(call("row_number"), l.around(), order), program.Int(1))
	return choose(first, convertible(r.variable(name).value, r.declared[name]), over(call("lag", convertible(left, r.declared[name])), l.around(), order))
}

func (r *rewriter) sumOfEarlier(before, share program.Expr) program.Expr {
	earlier := func(e program.Expr) program.Expr {
		return program.Apply(program.Subtract, over(call("sum", e), r.loop.around(), thenBy(nil, r.loop.number())), e)
	}
	if neverNull(share) {
		return plus(before, earlier(share))
	}
	return choose(equal(earlier(flag(isNull(share))), program.Int(0)), plus(before, earlier(call("nvl", share, program.Int(0)))), program.Null())
}

// ending is the passes of one round, and their variables, after the body.
type ending struct {
	loop      loop
	variables map[string]binding
}

func (r *rewriter) ending(s *program.ForEach, c *carrying) ending {
	r.begin(&s.Header)
	for _, t := range c.totals {
		r.demandFresh(r.variable(t.share.Name).stale)
	}
	for _, name := range c.assigned {
		if b := r.variable(name); r.isUsedAfter(s, name) {
			r.demandFresh(both(b.stale, unless(b.unset)))
		}
	}
	return ending{loop: *r.loop, variables: r.variables}
}

func (r *rewriter) isUsedAfter(s *program.ForEach, name string) bool {
	return r.usage.afterLoop[nameOf(s)][need{variable: name}] || r.helpers[name]
}

// close gives the variables what the loop leaves in them.
func (r *rewriter) close(s *program.ForEach, c *carrying, ends []ending) {
	for _, name := range c.assigned {
		if !r.isUsedAfter(s, name) {
			continue
		}
		if !ends[0].loop.ordered && mentions(ends[0].variables[name].value, isA[*program.Column]) {
			r.report(finding.ArbitraryRow, "%s keeps the value of the loop's last row, and the rows come in no stated order", name)
		}
		rows := r.leftIn(name, ends)
		value, number := rows.Items[0].Value, rows.Items[1].Value
		some := r.keepCondition(exceeds(scalar(call("count"), rows.From, rows.Where), 0), maxConditionSize)
		last := scalar(&program.Call{Name: "max", Args: []program.Expr{value}, Keep: program.KeepLast, Within: thenBy(nil, number)}, rows.From, rows.Where)
		r.variables[name] = r.chosen(name, some, fresh(last), r.variable(name))
	}
	for _, t := range c.totals {
		rows := r.leftIn(t.share.Name, ends)
		share := rows.Items[0].Value
		var all program.Expr = call(t.fold, share)
		if t.fold == "sum" {
			// One NULL makes the sum NULL for good.
			if all = call("nvl", all, program.Int(0)); !neverNull(ends[0].variables[t.share.Name].value) {
				all = choose(equal(call("count", share), call("count")), all, program.Null())
			}
		}
		total := r.keep(t.share.Name, scalar(all, rows.From, rows.Where))
		r.noteWhole(total, ends[0].variables[t.share.Name].value)
		r.variables[t.share.Name] = fresh(total)
		r.steps([]program.Step{t.closing})
	}
}

// leftIn selects a variable's value, and the number of the pass, from the passes that set it.
func (r *rewriter) leftIn(name string, ends []ending) *program.Select {
	var union program.Query
	for _, end := range ends {
		b := end.variables[name]
		items := []program.Item{{Name: "value", Value: b.value}, {Name: "pass_no", Value: end.loop.number()}}
		for _, outer := range end.loop.around() {
			items = append(items, program.Item{Name: "outer_no", Value: outer})
		}
		union = unionAll(union, &program.Select{Items: items, From: end.loop.scan(), Where: filter(unless(b.unset))})
	}
	rows := selectAll(union, r.names.alias("passes"))
	if r.loop != nil {
		rows.Where = equal(rows.Items[2].Value, r.loop.number())
	}
	return rows
}
