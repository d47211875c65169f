package datastage

import (
	"slices"

	"scd2hive/translate/program"
)

// maxTrials bounds the search for a row that meets two conditions.
const maxTrials = 2000

// excludes reports whether no row can meet both conditions, whatever the tests in them come to.
func excludes(a, b program.Expr) bool {
	s := &trial{budget: maxTrials}
	return a != nil && b != nil && !s.satisfies(program.AllOf(a, b))
}

// trial is an outcome for each of some tests.
type trial struct {
	tests    []program.Expr
	outcomes []bool
	// open is the first test that was needed and has no outcome.
	open   program.Expr
	budget int
}

func (s *trial) satisfies(condition program.Expr) bool {
	s.open = nil
	holds := s.holds(condition)
	test := s.open
	if s.budget--; test == nil || s.budget < 0 {
		return holds || s.budget < 0
	}
	n := len(s.tests)
	for _, outcome := range []bool{true, false} {
		if s.tests, s.outcomes = append(s.tests[:n], test), append(s.outcomes[:n], outcome); s.satisfies(condition) {
			return true
		}
	}
	s.tests, s.outcomes = s.tests[:n], s.outcomes[:n]
	return false
}

func (s *trial) holds(e program.Expr) bool {
	if holds, known := truthOf(e); known {
		return holds
	}
	test, ok := e.(*program.Operation)
	switch {
	case !ok:
	case test.Op == program.And:
		return !slices.ContainsFunc(test.Args, func(arg program.Expr) bool { return !s.holds(arg) })
	case test.Op == program.Or:
		return slices.ContainsFunc(test.Args, s.holds)
	case test.Op == program.Not || test.Op == program.NotTrue:
		return !s.holds(test.Args[0])
	case test.Op == program.NotEqual:
		return !s.holds(program.Apply(program.Equal, test.Args...))
	default:
		chosen := program.MapOperands(test, s.chosen)
		if holds, known := truthOf(chosen); known {
			return holds
		}
		e = chosen
	}
	return s.outcome(e)
}

// chosen follows a Case to the value that it takes.
func (s *trial) chosen(e program.Expr) program.Expr {
	choice, ok := e.(*program.Case)
	if !ok || choice.Else == nil {
		return e
	}
	for _, when := range choice.Whens {
		if s.holds(when.Cond) {
			return s.chosen(when.Then)
		}
	}
	return s.chosen(choice.Else)
}

func (s *trial) outcome(test program.Expr) bool {
	if i := program.IndexExpr(s.tests, test); i >= 0 {
		return s.outcomes[i]
	}
	for i, other := range s.tests {
		if s.outcomes[i] && equalsAnotherConstant(test, other) {
			return false
		}
	}
	if s.open == nil {
		s.open = test
	}
	return false
}

// equalsAnotherConstant spots code = 1 beside code = 3.
func equalsAnotherConstant(a, b program.Expr) bool {
	x, _ := a.(*program.Operation)
	y, _ := b.(*program.Operation)
	if x == nil || y == nil || x.Op != program.Equal || y.Op != program.Equal || !program.EqualExpr(x.Args[0], y.Args[0]) {
		return false
	}
	order, known := compareConstants([]program.Expr{x.Args[1], y.Args[1]})
	return known && order != 0
}
