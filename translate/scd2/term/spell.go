package term

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
)

// maxSpelledTests bounds a condition that has to be written out variable by variable.
const maxSpelledTests = 200

// noteSpelling remembers the job's own words for a formula. The first, and so the innermost, is kept.
func (a *Algebra) noteSpelling(t *Term, f logic.Formula) {
	if f <= logic.True || t.OtherKey != 0 || t.Reads&(Choice|Closed|Settled|Unknown|Generated) != 0 || a.spellings[f] != nil {
		return
	}
	if t.Any(func(t *Term) bool { return t == a.Null }) && !t.Is(program.Same) && len(a.Support(f)) == 1 {
		return
	}
	a.spellings[f] = t
	a.spelled = append(a.spelled, f)
}

// Spell returns a condition that is true exactly where f is, in the job's own words where it can.
func (a *Algebra) Spell(f logic.Formula) *Term {
	budget := maxSpelledTests
	return a.spell(f, &budget)
}

func (a *Algebra) spell(f logic.Formula, budget *int) *Term {
	switch {
	case f == logic.True:
		return a.Yes
	case f == logic.False:
		return a.No
	case *budget <= 0:
		return a.Unknown("a condition that is too involved to write out")
	}
	*budget--
	support := a.Support(f)
	if t := a.inOwnWords(f, support); t != nil {
		return t
	}
	for _, op := range []program.Op{program.And, program.Or} {
		if t := a.fromParts(op, f, support, budget); t != nil {
			return t
		}
	}
	return a.byVariable(f, budget)
}

func (a *Algebra) readsOf(support []logic.Var) (reads Reads) {
	for _, v := range support {
		reads |= a.atoms[v].Reads()
	}
	return reads
}

func (a *Algebra) inOwnWords(f logic.Formula, support []logic.Var) *Term {
	fits := func(t *Term) bool { return t != nil && t.Reads&^a.readsOf(support) == 0 }
	if t := a.spellings[f]; fits(t) {
		return t
	}
	if t := a.spellings[a.Not(f)]; fits(t) {
		if a.Truth(t).False == f {
			return a.negate(t)
		}
		return a.Apply(program.NotTrue, t)
	}
	for _, v := range support {
		if atom := a.atoms[v]; atom.Kind == Equal && len(support) <= 3 {
			for _, op := range []program.Op{program.Equal, program.NotEqual} {
				if t := a.Apply(op, atom.X, atom.Y); a.Truth(t).True == f {
					return t
				}
			}
		}
	}
	return nil
}

func (a *Algebra) negate(t *Term) *Term {
	switch {
	case t.Is(program.Not):
		return t.Args[0]
	case t.Is(program.Equal):
		return a.Apply(program.NotEqual, t.Args...)
	case t.Is(program.NotEqual):
		return a.Apply(program.Equal, t.Args...)
	}
	return a.Apply(program.Not, t)
}

// fromParts spells f as the job's own conditions joined by op, followed by whatever they leave unsaid.
func (a *Algebra) fromParts(op program.Op, f logic.Formula, support []logic.Var, budget *int) *Term {
	// An Or is worked out as the And of the opposites.
	facing := func(g logic.Formula) logic.Formula {
		if op == program.Or {
			return a.Not(g)
		}
		return g
	}
	goal, covered := facing(f), logic.True
	var parts []*Term
	for _, known := range slices.Backward(a.spelled) {
		if a.spellings[known].Reads&^a.readsOf(support) != 0 || !within(a.Support(known), support) {
			continue
		}
		if part := facing(known); a.Implies(goal, part) && !a.Implies(covered, part) {
			covered = a.And(covered, part)
			parts = append(parts, a.spellings[known])
		}
	}
	slices.Reverse(parts)
	rest := a.Simplify(goal, covered)
	if len(parts) == 0 || rest == goal {
		return nil
	}
	if rest != logic.True {
		parts = append(parts, a.spell(facing(rest), budget))
	}
	return a.Apply(op, parts...)
}

func within(part, whole []logic.Var) bool {
	return !slices.ContainsFunc(part, func(v logic.Var) bool {
		_, found := slices.BinarySearch(whole, v)
		return !found
	})
}

func (a *Algebra) byVariable(f logic.Formula, budget *int) *Term {
	top, low, high := a.Split(f)
	atom := a.atoms[top]
	if atom.Kind == Exists {
		return a.Unknown("a condition on whether other rows exist")
	}
	yes := a.Test(atom)
	no := a.Apply(program.NotTrue, yes)
	if atom.Kind == Null {
		no = a.Apply(program.Not, yes)
	}
	branch := func(op program.Op, test *Term, rest logic.Formula) *Term {
		if rest <= logic.True {
			return test
		}
		return a.Apply(op, test, a.spell(rest, budget))
	}
	switch {
	case low == logic.False:
		return branch(program.And, yes, high)
	case high == logic.False:
		return branch(program.And, no, low)
	case high == logic.True:
		return branch(program.Or, yes, low)
	case low == logic.True:
		return branch(program.Or, no, high)
	}
	return a.Apply(program.Or, branch(program.And, yes, high), branch(program.And, no, low))
}

// Merge returns one term for cases that exclude each other, as a CASE if there are several.
func (a *Algebra) Merge(cases []Case) *Term {
	if len(cases) == 0 {
		return a.Null
	}
	last := cases[len(cases)-1]
	var args []*Term
	care := last.When
	for _, c := range slices.Backward(cases[:len(cases)-1]) {
		care = a.Or(care, c.When)
		args = append([]*Term{a.Spell(a.Simplify(c.When, care)), c.Value}, args...)
	}
	if len(args) == 0 {
		return last.Value
	}
	return a.Build(&program.Case{Whens: make([]program.When, len(args)/2), Else: last.Value.Expr}, append(args, last.Value)...)
}
