package steps

import (
	"maps"
	"slices"

	"scd2hive/translate/program"
)

// This file is for the loop with a control break, which notices in a variable where one key's rows end:
//
//	if r.id <> last_id then last_id := r.id; n := 0; end if; n := n + 1;

// guessFromRow finds the variable that is compared with one value of the cursor's row, and only ever given that. It
// expects every pass to leave that value there, assigned or not, and the run stops if one does not.
func (r *rewriter) guessFromRow(s *program.ForEach, c *carrying, name string) bool {
	var value program.Expr
	fits, always := c.looksBack(name), false
	for _, step := range c.uses[name] {
		if assign, ok := step.(*program.Assign); ok && assign.Variable == name {
			fits = fits && isOfRow(assign.Value, s.Alias) && (value == nil || program.EqualExpr(value, assign.Value))
			value, always = assign.Value, always || slices.Contains(c.body, step)
		} else if slices.Contains(variablesSet(step), name) {
			fits = false
		}
	}
	if !fits || always || !isTestedForChange(c.body, name, value) {
		return false
	}
	variable := &program.Variable{Name: name, Type: r.declared[name]}
	c.guessed[name], c.body = value, append(slices.Clip(c.body), &expectation{
		Header: s.Header, fails: program.Differs(variable, held(value, variable.Type, r.isWhole)),
		problem: "a row of the loop leaves " + name + " as an earlier row set it, and not as its own value",
	})
	return true
}

func isTestedForChange(body []program.Step, name string, value program.Expr) (found bool) {
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		test, isOperation := e.(*program.Operation)
		c, isCall := e.(*program.Call)
		if isOperation && test.Op >= program.Same && test.Op <= program.NotEqual || isCall && c.Name == "decode" {
			found = found || mentions(e, isVariable(name)) && mentions(e, func(e program.Expr) bool { return program.EqualExpr(e, value) })
		}
	}}
	program.EachStep(body, visitor.Step)
	return found
}

func isOfRow(value program.Expr, alias string) bool {
	return reads(value, alias) && !program.Contains(value, func(e program.Expr) bool {
		_, variable := variableOf(e)
		return variable || isVolatile(e) || isA[*program.Subquery](e) || isA[*program.NextValue](e)
	})
}

func (r *rewriter) startFromGuesses(c *carrying, starts map[string]binding) {
	var items []program.Item
	for _, name := range slices.Sorted(maps.Keys(c.guessed)) {
		value, _ := r.resolveValue(c.guessed[name])
		items = append(items, program.Item{Name: name, Value: r.previous(name, value)})
	}
	if len(items) > 0 {
		r.startFrom(items, starts)
	}
}

// restart names the two variables in which a pass notes whether it has set a counter afresh, and what it holds since.
type restart struct{ reset, share string }

// sumUpBetweenResets is sumUp for a counter that some passes set afresh.
func (r *rewriter) sumUpBetweenResets(s *program.ForEach, c *carrying, name string) bool {
	variable := &program.Variable{Name: name, Type: r.declared[name]}
	if !variable.Type.IsNumeric() || !r.isRestarting(c.body, variable) {
		return false
	}
	number := program.Type{Kind: program.NumberType}
	reset, share := r.helper(name+"_reset", number), r.helper(name+"_added", number)
	soFar := choose(equal(reset, program.Int(1)), share, program.Apply(program.Add, variable, share))
	reading := &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if isVariable(name)(e) {
			return soFar
		}
		return e
	}}
	set := func(head program.Header, v *program.Variable, value program.Expr) program.Step {
		return &program.Assign{Header: head, Variable: v.Name, Value: value}
	}
	body := mapSteps(c.body, reading, func(step program.Step) []program.Step {
		assign, ok := step.(*program.Assign)
		if !ok || assign.Variable != name {
			return nil
		}
		if added := addedTo(assign.Value, isVariable(name)); added != nil {
			return []program.Step{set(assign.Header, share, program.Apply(program.Add, share, added))}
		}
		return []program.Step{set(assign.Header, share, assign.Value), set(assign.Header, reset, program.Int(1))}
	})
	c.body = slices.Concat([]program.Step{set(s.Header, reset, program.Int(0)), set(s.Header, share, program.Int(0))}, body, []program.Step{set(s.Header, variable, soFar)})
	c.restarting[name] = restart{reset.Name, share.Name}
	return true
}

// isRestarting reports whether a body adds to a variable, and sets it only under conditions and outside inner loops.
func (r *rewriter) isRestarting(body []program.Step, variable *program.Variable) bool {
	fits, adds := true, false
	var visit func(steps []program.Step, mayReset bool, depth int)
	visit = func(steps []program.Step, mayReset bool, depth int) {
		for _, step := range steps {
			switch s := step.(type) {
			case *program.If:
				visit(slices.Concat(s.Then, s.Else), depth == 0, depth)
			case *program.ForEach:
				visit(s.Body, false, depth+1)
			}
			if !slices.Contains(variablesSet(step), variable.Name) {
				continue
			}
			assign, ok := step.(*program.Assign)
			if !ok {
				fits = false
			} else if added := addedTo(assign.Value, isVariable(variable.Name)); added != nil {
				fits, adds = fits && r.addsExactly(added, variable.Type), true
			} else {
				fits = fits && mayReset && !mentions(assign.Value, isVariable(variable.Name)) && program.TypeOf(assign.Value).IsNumeric() && r.addsExactly(assign.Value, variable.Type)
			}
		}
	}
	visit(body, false, 0)
	return fits && adds
}

// sumSinceReset stores what each pass leaves in such a counter, and returns its column.
func (r *rewriter) sumSinceReset(name string, reset, share program.Expr) program.Expr {
	l := r.loop
	order := thenBy(nil, l.number())
	parts := r.widen("how often "+name+" has been set afresh", l.scan(),
		program.Item{Name: name + "_resets", Value: over(call("sum", reset), l.around(), order)}, program.Item{Name: name + "_added", Value: share})
	since := func(c *program.Call) program.Expr { return over(c, append(l.around(), parts[0]), order) }
	sum := plus(choose(equal(parts[0], program.Int(0)), r.variable(name).value, program.Int(0)), since(call("sum", parts[1])))
	if !neverNull(share) {
		sum = choose(equal(since(call("count", parts[1])), since(call("count"))), sum, program.Null())
	}
	return r.widen("what it leaves in "+name, l.scan(), program.Item{Name: name + "_left", Value: sum})[0]
}
