package steps

import (
	"slices"

	"scd2hive/translate/program"
)

// expectation is a step of the pass's own: the run stops where a rewrite's assumption fails.
type expectation struct {
	program.Header
	fails   program.Expr
	problem string
}

// plainStep returns a step of package program that reads what the given one does.
func plainStep(step program.Step) program.Step {
	if e, ok := step.(*expectation); ok {
		return &program.Assign{Value: e.fails}
	}
	return step
}

// mapSteps replaces the steps for which replace gives any, and rewrites the expressions of all.
func mapSteps(steps []program.Step, exprs *program.Rewriter, replace func(program.Step) []program.Step) []program.Step {
	var mapped []program.Step
	for _, step := range steps {
		if replaced := replace(step); replaced != nil {
			mapped = append(mapped, replaced...)
			continue
		}
		switch step = exprs.Step(step); s := step.(type) {
		case *expectation:
			step = &expectation{Header: s.Header, fails: exprs.Expr(s.fails), problem: s.problem}
		case *program.ForEach:
			s.Body = mapSteps(s.Body, exprs, replace)
		case *program.If:
			s.Then, s.Else = mapSteps(s.Then, exprs, replace), mapSteps(s.Else, exprs, replace)
		}
		mapped = append(mapped, step)
	}
	return mapped
}

func isVariable(name string) func(program.Expr) bool {
	return func(e program.Expr) bool {
		variable, ok := e.(*program.Variable)
		return ok && variable.Name == name
	}
}

func mentions(e program.Expr, matches func(program.Expr) bool) (found bool) {
	(&program.Visitor{OnExpr: func(e program.Expr) { found = found || matches(e) }}).Expr(e)
	return found
}

// addedTo returns the x of "self + x", in any spelling, or nil.
func addedTo(value program.Expr, isSelf func(program.Expr) bool) program.Expr {
	if isSelf(value) {
		return program.Int(0)
	}
	sum, ok := value.(*program.Operation)
	if !ok || sum.Op != program.Add && sum.Op != program.Subtract {
		return nil
	}
	left, right := sum.Args[0], sum.Args[1]
	if sum.Op == program.Add && mentions(right, isSelf) {
		left, right = right, left
	}
	added := addedTo(left, isSelf)
	if added == nil || mentions(right, isSelf) || !program.TypeOf(right).IsNumeric() {
		return nil
	}
	return folded(program.Apply(sum.Op, added, right))
}

// orZero also takes NVL(self, 0) for self.
func orZero(isSelf func(program.Expr) bool) func(program.Expr) bool {
	return func(e program.Expr) bool {
		c, ok := e.(*program.Call)
		return ok && c.Is(program.Coalesces) && len(c.Args) == 2 && isSelf(c.Args[0]) && isInt(c.Args[1], 0)
	}
}

// addedToColumn returns what an assignment adds to its column, or nil, and whether it takes NULL there for 0.
// NVL(c, 0) + x forgets the sum so far after a NULL, so there x must have none.
func addedToColumn(alias string, assignment program.Assignment) (added program.Expr, orZeroed bool) {
	isSelf := isColumn(alias, assignment.Column)
	if added := addedTo(assignment.Value, orZero(isSelf)); added != nil && neverNull(added) && !mentions(added, isSelf) {
		return added, true
	}
	return addedTo(assignment.Value, isSelf), false
}

// addsExactly reports whether adding to a value of a type rounds nothing, so that the order of the sum is free.
func (r *rewriter) addsExactly(added program.Expr, to program.Type) bool {
	from := program.TypeOf(added)
	if to.IsTemporal() {
		return r.isWhole(added)
	}
	return to.Kind == program.UnknownType || to.IsNumeric() && (to.Precision == 0 || to.Scale >= 0 && r.isWhole(added) || !program.Converts(from, to))
}

func (r *rewriter) helper(stem string, t program.Type) *program.Variable {
	name := unused(stem, func(name string) bool {
		_, taken := r.declared[name]
		return taken
	})
	r.declared[name], r.helpers[name] = t, true
	return &program.Variable{Name: name, Type: t}
}

// sumUp gives each pass its own share of a variable that the body only adds to.
//
//	n := n + 1; insert ... values (n)   becomes   share := 0; share := share + 1; insert ... values (n + share)
func (r *rewriter) sumUp(s *program.ForEach, c *carrying, name string) bool {
	variable, adds := &program.Variable{Name: name, Type: r.declared[name]}, true
	for _, step := range c.uses[name] {
		if assign, ok := step.(*program.Assign); ok && assign.Variable == name {
			added := addedTo(assign.Value, isVariable(name))
			adds = adds && added != nil && r.addsExactly(added, variable.Type)
		} else if slices.Contains(variablesSet(step), name) {
			adds = false
		}
	}
	if !adds {
		return false
	}
	share := r.helper(name+"_added", program.Type{Kind: program.NumberType})
	soFar := &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if isVariable(name)(e) {
			return program.Apply(program.Add, e, share)
		}
		return e
	}}
	c.body = mapSteps(c.body, soFar, func(step program.Step) []program.Step {
		if assign, ok := step.(*program.Assign); ok && assign.Variable == name {
			return []program.Step{&program.Assign{Header: assign.Header, Variable: share.Name, Value: program.Apply(program.Add, share, addedTo(assign.Value, isVariable(name)))}}
		}
		return nil
	})
	c.body = append([]program.Step{&program.Assign{Header: s.Header, Variable: share.Name, Value: program.Int(0)}}, c.body...)
	closing := &program.Assign{Header: s.Header, Variable: name, Value: program.Apply(program.Add, variable, share)}
	if c.totals = append(c.totals, total{variable: variable, share: share, fold: "sum", closing: closing}); isRead(c.body, name) {
		c.fromEarlier = append(c.fromEarlier, name)
	}
	return true
}

// takeExtreme finds the variable that keeps the highest or lowest value, as a watermark does.
//
//	if v is null or x > v then v := x   becomes   after the loop, the same with max(x) for x
func (r *rewriter) takeExtreme(s *program.ForEach, c *carrying, name string) bool {
	var site *program.If
	for _, step := range c.uses[name] {
		if branch, ok := step.(*program.If); ok && len(branch.Then) == 1 && len(branch.Else) == 0 && slices.Contains(variablesRead(step), name) {
			site = branch
		}
	}
	if site == nil || len(c.uses[name]) != 2 {
		return false
	}
	assign, ok := site.Then[0].(*program.Assign)
	if !ok || assign.Variable != name || mentions(assign.Value, isVariable(name)) {
		return false
	}
	op, ok := extremeTest(site.Cond, assign.Value, name)
	if from, to := program.TypeOf(assign.Value), r.declared[name]; !ok || from.Family() != to.Family() {
		return false
	}
	share := r.helper(name+"_seen", program.TypeOf(assign.Value))
	c.body = mapSteps(c.body, &program.Rewriter{}, func(step program.Step) []program.Step {
		if step != program.Step(site) {
			return nil
		}
		keeps := &program.Assign{Header: assign.Header, Variable: share.Name, Value: assign.Value}
		return []program.Step{&program.If{Header: site.Header, Cond: program.AnyOf(isNull(share), program.Apply(op, assign.Value, share)), Then: []program.Step{keeps}}}
	})
	c.body = append([]program.Step{&program.Assign{Header: s.Header, Variable: share.Name, Value: program.Null()}}, c.body...)
	closing := &program.If{Header: site.Header, Then: []program.Step{&program.Assign{Header: assign.Header, Variable: name, Value: share}}}
	closing.Cond = substitute(site.Cond, func(e program.Expr) program.Expr {
		if program.EqualExpr(e, assign.Value) {
			return share
		}
		return nil
	})
	fold := map[program.Op]string{program.Greater: "max", program.Less: "min"}[op]
	c.totals = append(c.totals, total{variable: &program.Variable{Name: name}, share: share, fold: fold, closing: closing})
	return true
}

// spellGreatestAsIf rewrites "v := greatest(v, x)" for takeExtreme. A NULL would stay in v for good, so it stops the run.
func spellGreatestAsIf(body []program.Step) []program.Step {
	return mapSteps(body, &program.Rewriter{}, func(step program.Step) []program.Step {
		assign, ok := step.(*program.Assign)
		if !ok {
			return nil
		}
		c, ok := assign.Value.(*program.Call)
		if !ok || c.Dialect != program.Oracle || c.Name != "greatest" && c.Name != "least" || len(c.Args) != 2 {
			return nil
		}
		at := slices.IndexFunc(c.Args, isVariable(assign.Variable))
		if at < 0 || program.TypeOf(c.Args[0]).Family() != program.TypeOf(c.Args[1]).Family() {
			return nil
		}
		value, op := c.Args[1-at], map[string]program.Op{"greatest": program.Greater, "least": program.Less}[c.Name]
		return []program.Step{
			&expectation{Header: assign.Header, fails: isNull(value), problem: "a NULL would wipe out " + assign.Variable},
			&program.If{Header: assign.Header, Cond: program.Apply(op, value, c.Args[at]), Then: []program.Step{&program.Assign{Header: assign.Header, Variable: assign.Variable, Value: value}}},
		}
	})
}

// extremeTest returns Greater or Less if a condition says that a value lies beyond a variable, or that this is NULL.
func extremeTest(condition, value program.Expr, name string) (program.Op, bool) {
	test, ok := condition.(*program.Operation)
	if !ok || isA[*program.Literal](value) {
		return 0, false
	}
	if test.Op == program.Or && len(test.Args) == 2 {
		for i, arg := range test.Args {
			if null, ok := arg.(*program.Operation); ok && null.Op == program.IsNull && isVariable(name)(null.Args[0]) {
				return extremeTest(test.Args[1-i], value, name)
			}
		}
	}
	if test.Op < program.Less || test.Op > program.GreaterOrEqual {
		return 0, false
	}
	for i, side := range test.Args {
		if c, ok := side.(*program.Call); ok && c.Is(program.Coalesces) && len(c.Args) == 2 && isA[*program.Literal](c.Args[1]) {
			side = c.Args[0]
		}
		if isVariable(name)(side) && program.EqualExpr(test.Args[1-i], value) {
			if (test.Op >= program.Greater) == (i == 1) {
				return program.Greater, true
			}
			return program.Less, true
		}
	}
	return 0, false
}
