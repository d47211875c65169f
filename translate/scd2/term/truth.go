package term

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
)

// Truth says when a condition is true and when it is false. Elsewhere it is NULL.
type Truth struct{ True, False logic.Formula }

// Order says how two values that are not NULL compare. Where neither holds, the first is the greater.
type Order struct{ Equal, Less logic.Formula }

// Facts is what the caller knows about the rows beyond their terms.
type Facts interface {
	// Compare orders two values, if it can. ordered is false where only Equal will be used.
	Compare(x, y *Term, ordered bool) (Order, bool)
	// Consulted is told of each column whose known constant decides something.
	Consulted(column *Term)
}

// Truth evaluates a condition in three-valued logic.
func (a *Algebra) Truth(t *Term) Truth {
	if t.truth == nil {
		truth := a.decide(t)
		t.truth = &truth
		a.noteSpelling(t, truth.True)
	}
	return *t.truth
}

func (a *Algebra) certain(holds logic.Formula) Truth { return Truth{holds, a.Not(holds)} }

func (a *Algebra) decide(t *Term) Truth {
	if !IsCondition(t.Expr) {
		return a.valueAsCondition(t)
	}
	switch op := t.Expr.(*program.Operation).Op; op {
	case program.And, program.Or:
		return a.connect(op, operands(nil, op, t))
	case program.Not:
		inner := a.Truth(t.Args[0])
		return Truth{inner.False, inner.True}
	case program.NotTrue:
		return a.certain(a.Not(a.Truth(t.Args[0]).True))
	case program.IsNull:
		return a.certain(a.IsNull(t.Args[0]))
	case program.In:
		tests := make([]*Term, len(t.Args)-1)
		for i, choice := range t.Args[1:] {
			tests[i] = a.Apply(program.Equal, t.Args[0], choice)
		}
		return a.connect(program.Or, tests)
	case program.Like:
		return a.opaque(t)
	default:
		return a.compare(op, t.Args[0], t.Args[1])
	}
}

func (a *Algebra) connect(op program.Op, parts []*Term) Truth {
	var deciding, yielding []logic.Formula
	for _, part := range parts {
		truth := a.Truth(part)
		if op == program.And {
			truth = Truth{truth.False, truth.True}
		}
		deciding, yielding = append(deciding, truth.True), append(yielding, truth.False)
		if truth.True == logic.True {
			break
		}
	}
	if op == program.And {
		return Truth{a.And(yielding...), a.Or(deciding...)}
	}
	return Truth{a.Or(deciding...), a.And(yielding...)}
}

func (a *Algebra) valueAsCondition(t *Term) Truth {
	var result Truth
	for _, c := range a.constantCases(t) {
		var truth Truth
		switch value := a.consult(c.Value); {
		case value == a.Yes || value == a.No:
			truth = a.certain(logic.Of(value == a.Yes))
		case IsCondition(value.Expr):
			truth = a.Truth(value)
		case value.Constant() != nil:
			truth = a.compare(program.NotEqual, value, a.Int(0))
		default:
			truth = a.holds(value, a.IsNull(value))
		}
		result = a.widen(result, c.When, truth)
	}
	return result
}

func (a *Algebra) widen(sofar Truth, when logic.Formula, truth Truth) Truth {
	return Truth{a.Or(sofar.True, a.And(when, truth.True)), a.Or(sofar.False, a.And(when, truth.False))}
}

// opaque treats a test that is NULL with any of its operands as a variable.
func (a *Algebra) opaque(t *Term) Truth {
	var result Truth
	a.Combine(t.Args, func(when logic.Formula, args []*Term) bool {
		result = a.widen(result, when, a.holds(a.Build(t.Expr, args...), a.anyNull(args)))
		return true
	})
	return result
}

func (a *Algebra) holds(test *Term, null logic.Formula) Truth {
	holds := a.Var(a.atom(Holds, test, nil).Var)
	return Truth{a.Without(holds, null), a.Not(a.Or(holds, null))}
}

func (a *Algebra) anyNull(terms []*Term) logic.Formula {
	nulls := make([]logic.Formula, len(terms))
	for i, t := range terms {
		nulls[i] = a.IsNull(t)
	}
	return a.Or(nulls...)
}

// IsNull says when a value is NULL.
func (a *Algebra) IsNull(t *Term) logic.Formula {
	null := logic.False
	for _, c := range a.constantCases(t) {
		null = a.Or(null, a.And(c.When, a.valueIsNull(a.consult(c.Value))))
	}
	return null
}

func (a *Algebra) valueIsNull(t *Term) logic.Formula {
	switch {
	case t == a.Null:
		return logic.True
	case t.NotNull || t.Reads&Generated != 0 || t.Calls(program.NeverNull) || t.Calls(program.Digest) && t.Function() != "ora_hash":
		return logic.False
	case IsCondition(t.Expr):
		truth := a.Truth(t)
		return a.Not(a.Or(truth.True, truth.False))
	case isTotal(t):
		return a.anyNull(t.Args)
	case t.Calls(program.Coalesces) && len(t.Args) == 1:
		return logic.False
	case t.Calls(program.Coalesces) || t.Is(program.Concat):
		all := logic.True
		for _, arg := range slices.Backward(t.Args) {
			if all != logic.False {
				all = a.And(a.IsNull(arg), all)
			}
		}
		return all
	}
	return a.Var(a.atom(Null, t, nil).Var)
}

func (a *Algebra) compare(op program.Op, x, y *Term) Truth {
	var result Truth
	for _, left := range a.comparedCases(x, y) {
		for _, right := range a.comparedCases(y, x) {
			if when := a.And(left.When, right.When); when != logic.False {
				result = a.widen(result, when, a.compareValues(op, left.Value, right.Value))
			}
		}
	}
	return result
}

func (a *Algebra) comparedCases(t, with *Term) []Case {
	if bound, ok := constant.Whole(with.Constant()); ok && t.Is(program.Add) {
		if totals, ok := a.tally(t, max(bound, 0)+1); ok {
			return totals
		}
	}
	if with.Reads&Target != 0 && with.Reads&Choice == 0 {
		// Against a stored column, a conditional is a value like any other.
		return a.Cases(t)
	}
	if with.Constant() == nil {
		return a.constantCases(t)
	}
	// NVL(op, 'I') = 'D' asks what op = 'D' does.
	var list []Case
	for _, c := range a.constantCases(t) {
		if value := c.Value; value.Pure() && value.Calls(program.Coalesces) && len(value.Args) == 2 && value.Args[0].Column() != "" && value.Args[1].Constant() != nil {
			null := a.IsNull(value.Args[0])
			list, c = a.Including(list, Case{a.And(c.When, null), value.Args[1]}), Case{a.Without(c.When, null), value.Args[0]}
		}
		list = a.Including(list, c)
	}
	return list
}

func (a *Algebra) compareValues(op program.Op, x, y *Term) Truth {
	a.relate(x, y)
	xNull, yNull := a.valueIsNull(a.consult(x)), a.valueIsNull(a.consult(y))
	present := a.Not(a.Or(xNull, yNull))
	holds := logic.False
	if present != logic.False {
		holds = a.And(present, a.holdsIn(op, a.order(x, y, op >= program.Less)))
	}
	truth := Truth{holds, a.Without(present, holds)}
	if op == program.Same {
		truth = a.certain(a.Or(holds, a.And(xNull, yNull)))
	}
	if truth.True > logic.True {
		a.noteSpelling(a.Apply(op, x, y), truth.True)
	}
	return truth
}

func (a *Algebra) holdsIn(op program.Op, order Order) logic.Formula {
	switch op {
	case program.NotEqual:
		return a.Not(order.Equal)
	case program.Less:
		return order.Less
	case program.LessOrEqual:
		return a.Or(order.Less, order.Equal)
	case program.Greater:
		return a.Not(a.Or(order.Less, order.Equal))
	case program.GreaterOrEqual:
		return a.Not(order.Less)
	}
	return order.Equal
}

// Sign returns the order that a negative, zero or positive number stands for.
func Sign(n int) Order { return Order{logic.Of(n == 0), logic.Of(n < 0)} }

// Reversed returns the order with its sides swapped.
func (a *Algebra) Reversed(order Order) Order {
	return Order{order.Equal, a.Not(a.Or(order.Equal, order.Less))}
}

func (a *Algebra) order(x, y *Term, ordered bool) Order {
	if x == y {
		return Sign(0)
	}
	if sign, ok := constant.Compare(a.consult(x).Constant(), a.consult(y).Constant()); ok {
		return Sign(sign)
	}
	xBase, xShift := Shift(x)
	if yBase, yShift := Shift(y); xBase == yBase {
		return Order{logic.Of(xShift == yShift), logic.Of(xShift < yShift)}
	}
	if order, ok := a.Facts.Compare(x, y, ordered); ok {
		return order
	}
	return a.FreeOrder(a.consult(x), a.consult(y), ordered)
}

// FreeOrder returns the order of two values of which nothing is known, as variables.
func (a *Algebra) FreeOrder(x, y *Term, ordered bool) Order {
	if rank(x) > rank(y) || rank(x) == rank(y) && x.id > y.id {
		return a.Reversed(a.FreeOrder(y, x, ordered))
	}
	equal := a.atom(Equal, x, y)
	order := Order{Equal: a.Var(equal.Var)}
	if y.Constant() != nil && a.Spend(len(a.constants[x])) {
		// A value equals at most one constant.
		if !slices.Contains(a.constants[x], equal) {
			a.constants[x] = append(a.constants[x], equal)
		}
		// From the last, so that each step only adds a root.
		for _, earlier := range slices.Backward(a.constants[x][:slices.Index(a.constants[x], equal)]) {
			if sign, ok := constant.Compare(earlier.Y.Constant(), y.Constant()); ok && sign != 0 {
				order.Equal = a.Without(order.Equal, a.Var(earlier.Var))
			}
		}
	}
	if ordered {
		order.Less = a.Without(a.Var(a.atom(Less, x, y).Var), order.Equal)
	}
	return order
}

// rank puts the source first and constants last, as people write comparisons.
func rank(t *Term) int {
	switch {
	case t.Reads&(Source|KeyList) != 0:
		return 0
	case t.Reads&Target != 0:
		return 1
	case t.Constant() == nil:
		return 2
	}
	return 3
}
