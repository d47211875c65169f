package term

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
)

// maxCases bounds the values that one term may take.
const maxCases = 2048

// Cases returns the values that t takes. None of them is a Choice. A conditional that does not look at the target
// stays whole, so that the source's expressions reach the output as they were written.
func (a *Algebra) Cases(t *Term) []Case {
	if t.cases == nil {
		t.cases = a.resolve(t)
	}
	return t.cases
}

func (a *Algebra) resolve(t *Term) []Case {
	if len(t.Args) == 0 {
		return always(t)
	}
	if IsCondition(t.Expr) {
		if truth := a.Truth(t); !t.Pure() || truth.True <= logic.True && truth.False <= logic.True {
			return a.Cases(a.Verdict(truth))
		}
		return always(t)
	}
	if arms := a.arms(t); arms != nil {
		if t.Pure() && len(arms) > 1 {
			return always(t)
		}
		return arms
	}
	return a.distribute(t)
}

func always(t *Term) []Case { return []Case{{logic.True, t}} }

// Including adds a case to a list, joining it to one of the same value.
func (a *Algebra) Including(list []Case, c Case) []Case {
	if c.When == logic.False {
		return list
	}
	if i := slices.IndexFunc(list, func(other Case) bool { return other.Value == c.Value }); i >= 0 {
		list[i].When = a.Or(list[i].When, c.When)
		return list
	}
	return append(list, c)
}

func (a *Algebra) flatten(list []Case) []Case {
	var flat []Case
	for _, outer := range list {
		for _, inner := range a.Cases(outer.Value) {
			flat = a.Including(flat, Case{a.And(outer.When, inner.When), inner.Value})
		}
	}
	return flat
}

// arms returns the cases of a CASE, DECODE or NVL2, and nil for anything else.
func (a *Algebra) arms(t *Term) []Case {
	args := t.Args
	var test func(cond *Term) logic.Formula
	_, isCase := t.Expr.(*program.Case)
	switch {
	case isCase:
		test = func(cond *Term) logic.Formula { return a.Truth(cond).True }
	case t.Function() == "decode" && len(args) > 2:
		args = args[1:]
		test = func(search *Term) logic.Formula { return a.Truth(a.Apply(program.Same, t.Args[0], search)).True }
	case t.Function() == "nvl2" && len(args) == 3:
		test = func(value *Term) logic.Formula { return a.Not(a.IsNull(value)) }
	case t.Calls(program.Coalesces) && len(args) == 2 && args[0].Reads&Source != 0 && args[1].Reads&Settled != 0:
		// The key of a full join.
		args = []*Term{args[0], args[0], args[1]}
		test = func(value *Term) logic.Formula { return a.Not(a.IsNull(value)) }
	default:
		return nil
	}
	var list []Case
	rest := logic.True
	for ; len(args) > 1 && rest != logic.False; args = args[2:] {
		holds := test(args[0])
		list = append(list, Case{a.And(rest, holds), args[1]})
		rest = a.Without(rest, holds)
	}
	otherwise := a.Null
	if len(args) == 1 {
		otherwise = args[0]
	}
	list = append(list, Case{rest, otherwise})
	return a.flatten(slices.DeleteFunc(list, func(c Case) bool { return c.When == logic.False }))
}

// distribute applies t's function to every combination of its operands' cases.
func (a *Algebra) distribute(t *Term) []Case {
	var list []Case
	combinations := 0
	a.Combine(t.Args, func(when logic.Formula, args []*Term) bool {
		list = a.Including(list, Case{when, a.simplify(t, args)})
		combinations++
		return combinations < maxCases
	})
	if combinations >= maxCases || len(list) == 0 {
		return always(a.Unknown("an expression that takes too many forms"))
	}
	return list
}

// Combine calls visit, until it returns false, for each way in which the terms can take values together.
func (a *Algebra) Combine(terms []*Term, visit func(when logic.Formula, values []*Term) bool) {
	values := make([]*Term, len(terms))
	var from func(i int, when logic.Formula) bool
	from = func(i int, when logic.Formula) bool {
		if i == len(terms) {
			return visit(when, slices.Clone(values))
		}
		for _, c := range a.Cases(terms[i]) {
			values[i] = c.Value
			if both := a.And(when, c.When); both != logic.False && !from(i+1, both) {
				return false
			}
		}
		return true
	}
	from(0, logic.True)
}

func (a *Algebra) simplify(t *Term, args []*Term) *Term {
	if cast, ok := t.Expr.(*program.Cast); ok && args[0].Reads&Target != 0 && keeps(cast.To, args[0]) {
		return args[0]
	}
	if t.Is(program.EmptyAsNull) && args[0].Reads&Target != 0 && len(args[0].Args) == 0 {
		return args[0]
	}
	for i, arg := range args {
		args[i] = a.consult(arg)
	}
	if t.Calls(program.Coalesces) {
		if args = slices.DeleteFunc(args, func(arg *Term) bool { return arg == a.Null }); len(args) == 0 {
			args = []*Term{a.Null}
		}
		switch {
		case args[0] != a.Null && a.IsNull(args[0]) == logic.False, len(args) == 1 && len(t.Args) > 1:
			return args[0]
		case len(args) < len(t.Args):
			return a.Build(&program.Call{Name: "coalesce", Args: make([]program.Expr, len(args))}, args...)
		}
	}
	if isStrict(t) && slices.Contains(args, a.Null) {
		return a.Null
	}
	built := a.Build(t.Expr, args...)
	if literal := constant.Fold(built.Expr); literal != nil {
		return a.Literal(literal)
	}
	return built
}

// keeps reports whether casting a target's column leaves it as it is. Optimizers wrap every column in such a cast.
func keeps(to program.Type, column *Term) bool {
	c, ok := column.Expr.(*program.Column)
	if !ok {
		return false
	}
	from := c.Type
	related := from.Kind == to.Kind || from.Kind == program.UnknownType || from.IsText() && to.IsText()
	return related && (to.Precision == 0 || to.Precision >= from.Precision && to.Scale >= from.Scale)
}

// consult replaces a column by the constant that it is known to hold.
func (a *Algebra) consult(t *Term) *Term {
	if t.Known == nil {
		return t
	}
	a.Facts.Consulted(t)
	return t.Known
}

// constantCases is Cases, and also opens a conditional over the source that only yields constants.
func (a *Algebra) constantCases(t *Term) []Case {
	var list []Case
	if len(t.Args) == 0 && t.Reads&Choice == 0 {
		return a.Cases(t)
	}
	for _, c := range a.Cases(t) {
		inner := always(c.Value)
		if arms := a.arms(c.Value); arms != nil && !slices.ContainsFunc(arms, func(arm Case) bool { return arm.Value.Constant() == nil }) {
			inner = arms
		}
		for _, arm := range inner {
			list = a.Including(list, Case{a.And(c.When, arm.When), arm.Value})
		}
	}
	return list
}

// tally returns the cases of a sum of counts, with every total past limit given as limit. Counting changed columns
// exactly would take cubic time, and a comparison with a small number does not need it.
func (a *Algebra) tally(sum *Term, limit int) ([]Case, bool) {
	var addends [][]Case
	for _, addend := range operands(nil, program.Add, sum) {
		addends = append(addends, a.constantCases(addend))
	}
	totals := always(a.Int(0))
	for _, addend := range slices.Backward(addends) {
		var next []Case
		for _, c := range addend {
			count, ok := constant.Whole(c.Value.Constant())
			if !ok || count < 0 {
				return nil, false
			}
			for _, total := range totals {
				sofar, _ := constant.Whole(total.Value.Constant())
				next = a.Including(next, Case{a.And(c.When, total.When), a.Int(min(sofar+count, limit))})
			}
		}
		totals = next
	}
	return totals, true
}

func operands(list []*Term, op program.Op, t *Term) []*Term {
	if !t.Is(op) {
		return append(list, t)
	}
	for _, arg := range t.Args {
		list = operands(list, op, arg)
	}
	return list
}

// Conjuncts splits a condition at its Ands.
func (t *Term) Conjuncts() []*Term { return operands(nil, program.And, t) }

// IsCondition reports whether e is an operation that is true, false or NULL.
func IsCondition(e program.Expr) bool {
	operation, ok := e.(*program.Operation)
	return ok && operation.Op <= program.Like
}

// Calls reports whether t calls a function with any of the traits.
func (t *Term) Calls(traits program.Traits) bool { return program.Calls(t.Expr, traits) }

// isStrict reports whether any NULL operand makes t NULL.
func isStrict(t *Term) bool {
	return t.Calls(program.Strict) || isTotal(t) || t.Is(program.EmptyAsNull)
}

// isTotal reports whether t is NULL exactly when an operand is.
func isTotal(t *Term) bool {
	switch t.Expr.(type) {
	case *program.Cast, *program.Interval:
		return true
	}
	return t.Calls(program.NullIfArgIs) ||
		t.Is(program.Add, program.Subtract, program.Multiply, program.Divide, program.Negate, program.StrictConcat)
}
