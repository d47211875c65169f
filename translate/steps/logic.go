package steps

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

// In this file a nil condition is true, as in a WHERE clause.

func intOf(e program.Expr) (int, bool) {
	literal, ok := e.(*program.Literal)
	if !ok || literal.Kind != program.NumberLiteral {
		return 0, false
	}
	n, err := strconv.ParseInt(literal.Text, 10, 32)
	return int(n), err == nil
}

func isInt(e program.Expr, want int) bool {
	n, ok := intOf(e)
	return ok && n == want
}

func isBool(e program.Expr, want bool) bool {
	literal, ok := e.(*program.Literal)
	return e == nil && want || ok && *literal == *program.Bool(want)
}

func isNullValue(e program.Expr) bool {
	if cast, ok := e.(*program.Cast); ok {
		return isNullValue(cast.Value)
	}
	return program.IsNullLiteral(e)
}

// filter leaves out a condition that is always true.
func filter(condition program.Expr) program.Expr {
	if isBool(condition, true) {
		return nil
	}
	return condition
}

func both(conditions ...program.Expr) program.Expr { return connect(program.And, conditions) }

func either(conditions ...program.Expr) program.Expr { return connect(program.Or, conditions) }

func connect(op program.Op, conditions []program.Expr) program.Expr {
	neutral := op == program.And
	var open []program.Expr
	for _, condition := range conditions {
		switch {
		case isBool(condition, !neutral):
			return program.Bool(!neutral)
		case !isBool(condition, neutral) && !slices.Contains(open, condition):
			open = append(open, condition)
		}
	}
	switch {
	case len(open) == 0:
		return program.Bool(neutral)
	case neutral:
		return program.AllOf(open...)
	}
	return program.AnyOf(open...)
}

// twoValued reports whether a condition is never NULL.
func twoValued(condition program.Expr) bool {
	switch e := condition.(type) {
	case *program.Literal:
		return e.Kind == program.BooleanLiteral
	case *program.Subquery:
		return e.Kind == program.ExistsSubquery
	case *program.Operation:
		switch e.Op {
		case program.IsNull, program.NotTrue, program.Same:
			return true
		case program.And, program.Or, program.Not:
			return !slices.ContainsFunc(e.Args, func(arg program.Expr) bool { return !twoValued(arg) })
		}
	}
	return false
}

// unless is true where a condition is false or NULL.
func unless(condition program.Expr) program.Expr {
	operation, ok := condition.(*program.Operation)
	switch {
	case isBool(condition, true):
		return program.Bool(false)
	case isBool(condition, false) || isNullValue(condition):
		return program.Bool(true)
	case ok && (operation.Op == program.Not || operation.Op == program.NotTrue) && twoValued(operation.Args[0]):
		return operation.Args[0]
	case twoValued(condition):
		return program.Apply(program.Not, condition)
	}
	return program.Apply(program.NotTrue, condition)
}

// asFilter drops a double negation, for a place where it only matters whether the condition is true.
func asFilter(condition program.Expr) program.Expr {
	if outer, ok := condition.(*program.Operation); ok && outer.Op == program.Not {
		if inner, ok := outer.Args[0].(*program.Operation); ok && inner.Op == program.NotTrue {
			return inner.Args[0]
		}
	}
	return condition
}

// choose is CASE with one arm.
func choose(condition, then, otherwise program.Expr) program.Expr {
	switch {
	case isBool(condition, true) || program.EqualExpr(then, otherwise):
		return then
	case isBool(condition, false):
		return otherwise
	case isNullValue(otherwise):
		otherwise = nil
	}
	return &program.Case{Whens: []program.When{{Cond: asFilter(condition), Then: then}}, Else: otherwise}
}

func flag(condition program.Expr) program.Expr {
	return choose(condition, program.Int(1), program.Int(0))
}

func plus(a, b program.Expr) program.Expr { return folded(program.Apply(program.Add, a, b)) }

// folded works out an operation whose operands decide it, as they often do once variables are replaced.
func folded(e *program.Operation) program.Expr {
	switch e.Op {
	case program.And, program.Or:
		if !program.Contains(e, isAggregate) {
			return connect(e.Op, e.Args)
		}
	case program.Not, program.NotTrue:
		if twoValued(e.Args[0]) {
			return unless(e.Args[0])
		}
	case program.IsNull:
		if literal, ok := e.Args[0].(*program.Literal); isNullValue(e.Args[0]) || ok && literal.Text != "" {
			return program.Bool(isNullValue(e.Args[0]))
		}
	case program.Add:
		x, xWhole := intOf(e.Args[0])
		y, yWhole := intOf(e.Args[1])
		switch {
		case xWhole && yWhole:
			return program.Int(x + y)
		case xWhole && x == 0 && program.TypeOf(e.Args[1]).IsNumeric():
			return e.Args[1]
		case yWhole && y == 0 && program.TypeOf(e.Args[0]).IsNumeric():
			return e.Args[0]
		}
	case program.Equal, program.NotEqual, program.Less, program.LessOrEqual, program.Greater, program.GreaterOrEqual:
		if decided := compared(e.Op, e.Args[0], e.Args[1]); decided != nil && !program.Contains(e, isAggregate) {
			return decided
		}
	}
	return e
}

// compared returns a comparison with a literal in simpler terms, or nil.
//
//	case when c then 1 else 0 end = 0   becomes   c is not true
func compared(op program.Op, a, b program.Expr) program.Expr {
	if choice, ok := a.(*program.Case); ok && len(choice.Whens) == 1 {
		cond, then, otherwise := choice.Whens[0].Cond, compared(op, choice.Whens[0].Then, b), compared(op, choice.Else, b)
		if then == nil || otherwise == nil {
			return nil
		}
		return either(both(unless(unless(cond)), then), both(unless(cond), otherwise))
	}
	var order int
	x, xWhole := intOf(a)
	y, yWhole := intOf(b)
	switch {
	case xWhole && yWhole:
		order = cmp.Compare(x, y)
	case isWord(a) && isWord(b) && (op == program.Equal || op == program.NotEqual):
		order = strings.Compare(a.(*program.Literal).Text, b.(*program.Literal).Text)
	default:
		return nil
	}
	return program.Bool(map[program.Op]bool{
		program.Equal: order == 0, program.NotEqual: order != 0, program.Less: order < 0,
		program.LessOrEqual: order <= 0, program.Greater: order > 0, program.GreaterOrEqual: order >= 0,
	}[op])
}

// isWord reports whether an expression is text that compares alike with and without padding.
func isWord(e program.Expr) bool {
	literal, ok := e.(*program.Literal)
	return ok && literal.Kind == program.TextLiteral && literal.Text != "" && !strings.HasSuffix(literal.Text, " ")
}

// maxAtoms bounds the search of possible.
const maxAtoms = 10

// possible reports whether a condition may be true. It knows only AND, OR and NOT, so it errs towards yes.
func possible(condition program.Expr) bool {
	var atoms []program.Expr
	var compile func(program.Expr) func(uint) bool
	compile = func(e program.Expr) func(uint) bool {
		operation, ok := e.(*program.Operation)
		switch {
		case isBool(e, true) || isBool(e, false):
			return func(uint) bool { return isBool(e, true) }
		case ok && (operation.Op == program.NotTrue || operation.Op == program.Not && twoValued(operation.Args[0])):
			inner := compile(operation.Args[0])
			return func(truths uint) bool { return !inner(truths) }
		case ok && (operation.Op == program.And || operation.Op == program.Or):
			var args []func(uint) bool
			for _, arg := range operation.Args {
				args = append(args, compile(arg))
			}
			decisive := operation.Op == program.Or
			return func(truths uint) bool {
				return slices.ContainsFunc(args, func(arg func(uint) bool) bool { return arg(truths) == decisive }) == decisive
			}
		}
		i := program.IndexExpr(atoms, e)
		if i < 0 {
			i, atoms = len(atoms), append(atoms, e)
		}
		return func(truths uint) bool { return truths>>i&1 == 1 }
	}
	holds := compile(condition)
	if len(atoms) > maxAtoms {
		return true
	}
	for truths := range uint(1) << len(atoms) {
		if holds(truths) {
			return true
		}
	}
	return false
}
