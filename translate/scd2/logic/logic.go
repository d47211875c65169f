// Package logic keeps Boolean formulas as reduced ordered decision diagrams, so that two formulas mean the same
// exactly when they are equal.
package logic

import "slices"

// Formula is a node of a Space.
type Formula int32

// The constant formulas.
const (
	False Formula = iota
	True
)

// Of returns the constant formula for b.
func Of(b bool) Formula {
	if b {
		return True
	}
	return False
}

// Var is a variable. Lower ones stand nearer the root; formulas stay small when related variables are close.
type Var int32

// Values fixes some variables.
type Values map[Var]bool

// Var returns the formula that is true when v is.
func (s *Space) Var(v Var) Formula { return s.node(v, False, True) }

// Split returns a formula's first variable and what is left when that is false and true.
func (s *Space) Split(f Formula) (top Var, low, high Formula) {
	n := s.nodes[f]
	return n.top, n.low, n.high
}

func (s *Space) below(f Formula, top Var) (low, high Formula) {
	if n := s.nodes[f]; n.top == top {
		return n.low, n.high
	}
	return f, f
}

// If is yes where cond holds, and no elsewhere.
func (s *Space) If(cond, yes, no Formula) Formula {
	switch {
	case cond == True || yes == no:
		return yes
	case cond == False:
		return no
	case (yes == True || yes == cond) && (no == False || no == cond):
		return cond
	}
	cached := s.cached(cond, yes, no)
	if cached.question == [3]Formula{cond, yes, no} {
		return cached.answer
	}
	if !s.Spend(1) {
		return False
	}
	top := min(s.nodes[cond].top, s.nodes[yes].top, s.nodes[no].top)
	cond0, cond1 := s.below(cond, top)
	yes0, yes1 := s.below(yes, top)
	no0, no1 := s.below(no, top)
	f := s.node(top, s.If(cond0, yes0, no0), s.If(cond1, yes1, no1))
	*s.cached(cond, yes, no) = computed{[3]Formula{cond, yes, no}, f}
	return f
}

// Not negates a formula.
func (s *Space) Not(f Formula) Formula { return s.If(f, False, True) }

// And folds from the right, which is linear for operands whose variables are in order.
func (s *Space) And(list ...Formula) Formula {
	result := True
	for _, f := range slices.Backward(list) {
		result = s.If(f, result, False)
	}
	return result
}

// Or folds as And does.
func (s *Space) Or(list ...Formula) Formula {
	result := False
	for _, f := range slices.Backward(list) {
		result = s.If(f, True, result)
	}
	return result
}

// Without is f where g does not hold.
func (s *Space) Without(f, g Formula) Formula { return s.If(g, False, f) }

// Implies reports whether g holds wherever f does.
func (s *Space) Implies(f, g Formula) bool { return s.Without(f, g) == False }

// Overlap reports whether the formulas can hold together.
func (s *Space) Overlap(f, g Formula) bool { return s.And(f, g) != False }

// SameWithin reports whether f and g agree wherever care holds.
func (s *Space) SameWithin(care, f, g Formula) bool {
	return f == g || s.And(care, f) == s.And(care, g)
}

// Given fixes variables.
func (s *Space) Given(f Formula, values Values) Formula {
	return s.GivenBy(f, func(v Var) (bool, bool) {
		value, ok := values[v]
		return value, ok
	})
}

// GivenBy fixes the variables for which value has an answer.
func (s *Space) GivenBy(f Formula, value func(Var) (value, fixed bool)) Formula {
	return s.rebuild(f, func(n node, recur func(Formula) Formula) Formula {
		switch holds, fixed := value(n.top); {
		case !fixed:
			return s.node(n.top, recur(n.low), recur(n.high))
		case holds:
			return recur(n.high)
		}
		return recur(n.low)
	})
}

// Alone returns, for each set of variables, what f comes to when all the others have their usual values.
// Each set is in order.
func (s *Space) Alone(f Formula, sets [][]Var, usual func(Var) bool) []Formula {
	follow := func(f Formula) Formula {
		if n := s.nodes[f]; usual(n.top) {
			return n.high
		}
		return s.nodes[f].low
	}
	var path []Formula
	for at := f; at > True; at = follow(at) {
		path = append(path, at)
	}
	ends := map[Formula]Formula{False: False, True: True}
	var end func(f Formula) Formula
	end = func(f Formula) Formula {
		if _, known := ends[f]; !known {
			ends[f] = end(follow(f))
		}
		return ends[f]
	}
	results := make([]Formula, len(sets))
	for i, set := range sets {
		first, _ := slices.BinarySearchFunc(path, set[0], func(at Formula, v Var) int { return int(s.nodes[at].top - v) })
		if first == len(path) {
			results[i] = end(f)
			continue
		}
		results[i] = s.rebuild(path[first], func(n node, recur func(Formula) Formula) Formula {
			switch _, own := slices.BinarySearch(set, n.top); {
			case own:
				return s.node(n.top, recur(n.low), recur(n.high))
			case n.top > set[len(set)-1]:
				return end(s.node(n.top, n.low, n.high))
			case usual(n.top):
				return recur(n.high)
			}
			return recur(n.low)
		})
	}
	return results
}

// Compose puts a formula in the place of each variable.
func (s *Space) Compose(f Formula, with func(Var) Formula) Formula {
	return s.rebuild(f, func(n node, recur func(Formula) Formula) Formula {
		return s.If(with(n.top), recur(n.high), recur(n.low))
	})
}

// Exists is true where some values of the chosen variables make f true.
func (s *Space) Exists(f Formula, chosen func(Var) bool) Formula {
	return s.rebuild(f, func(n node, recur func(Formula) Formula) Formula {
		if chosen(n.top) {
			return s.Or(recur(n.low), recur(n.high))
		}
		return s.node(n.top, recur(n.low), recur(n.high))
	})
}

// Simplify returns a formula that agrees with f wherever care holds, and has no variable that f lacks.
func (s *Space) Simplify(f, care Formula) Formula {
	done := map[[2]Formula]Formula{}
	var recur func(f, care Formula) Formula
	recur = func(f, care Formula) Formula {
		if f <= True || care <= True || s.Exhausted {
			return f
		}
		if result, ok := done[[2]Formula{f, care}]; ok {
			return result
		}
		n := s.nodes[f]
		var result Formula
		switch care0, care1 := s.below(care, n.top); {
		case s.Implies(care, f):
			result = True
		case s.nodes[care].top < n.top:
			result = recur(f, s.Or(s.nodes[care].low, s.nodes[care].high))
		case care0 == False:
			result = recur(n.high, care1)
		case care1 == False:
			result = recur(n.low, care0)
		default:
			result = s.node(n.top, recur(n.low, care0), recur(n.high, care1))
		}
		done[[2]Formula{f, care}] = result
		return result
	}
	return recur(f, care)
}

// Support returns the variables that the formulas depend on, in order.
func (s *Space) Support(list ...Formula) []Var {
	var vars []Var
	for _, f := range list {
		s.rebuild(f, func(n node, recur func(Formula) Formula) Formula {
			vars = append(vars, n.top)
			recur(n.low)
			return recur(n.high)
		})
	}
	slices.Sort(vars)
	return slices.Compact(vars)
}

// Example returns values that make f true, keeping to the preferred value of each variable where it can.
// Variables that it leaves out are free. f must not be False.
func (s *Space) Example(f Formula, preferred func(Var) bool) Values {
	values := Values{}
	for f > True {
		n := s.nodes[f]
		holds := n.low == False || (n.high != False && preferred(n.top))
		values[n.top] = holds
		if f = n.low; holds {
			f = n.high
		}
	}
	return values
}
