package program

import "strconv"

// Null returns the NULL literal.
func Null() *Literal { return &Literal{Kind: NullLiteral} }

// Text returns a text literal.
func Text(text string) *Literal { return &Literal{Kind: TextLiteral, Text: text} }

// Int returns a number literal.
func Int(n int) *Literal { return &Literal{Kind: NumberLiteral, Text: strconv.Itoa(n)} }

// Bool returns a condition that is always true or always false.
func Bool(b bool) *Literal { return &Literal{Kind: BooleanLiteral, Text: strconv.FormatBool(b)} }

// Apply returns an operation.
func Apply(op Op, args ...Expr) *Operation { return &Operation{Op: op, Args: args} }

// Differs is the NULL-safe test that two values are not the same.
func Differs(a, b Expr) Expr { return Apply(Not, Apply(Same, a, b)) }

// AllOf joins conditions with And, skipping nil ones. With none it returns nil.
func AllOf(conditions ...Expr) Expr { return joined(And, conditions) }

// AnyOf joins conditions with Or, skipping nil ones. With none it returns nil.
func AnyOf(conditions ...Expr) Expr { return joined(Or, conditions) }

func joined(op Op, conditions []Expr) Expr {
	var args []Expr
	for _, condition := range conditions {
		args = appendOperands(args, op, condition)
	}
	switch len(args) {
	case 0:
		return nil
	case 1:
		return args[0]
	}
	return Apply(op, args...)
}

// Conjuncts splits a condition at its Ands.
func Conjuncts(condition Expr) []Expr { return appendOperands(nil, And, condition) }

func appendOperands(list []Expr, op Op, e Expr) []Expr {
	if e == nil {
		return list
	}
	operation, ok := e.(*Operation)
	if !ok || operation.Op != op {
		return append(list, e)
	}
	for _, arg := range operation.Args {
		list = appendOperands(list, op, arg)
	}
	return list
}

// IsNullLiteral reports whether e is the literal NULL.
func IsNullLiteral(e Expr) bool {
	literal, ok := e.(*Literal)
	return ok && literal.Kind == NullLiteral
}

// Aggregates reports whether the block folds its rows into groups.
func (s *Select) Aggregates() bool {
	found := len(s.GroupBy) > 0 || s.Having != nil
	for _, item := range s.Items {
		found = found || Contains(item.Value, func(e Expr) bool {
			call, ok := e.(*Call)
			return ok && call.IsAggregate()
		})
	}
	return found
}
