package transformer

import "scd2hive/translate/program"

// The language has no boolean type: a condition is 1 or 0, and any number is a condition. The tree keeps them apart.

func isCondition(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return e.Kind == program.BooleanLiteral
	case *program.Operation:
		return e.Op <= program.Like
	}
	return false
}

func asValue(e program.Expr) program.Expr {
	if !isCondition(e) {
		return e
	}
	if literal, ok := e.(*program.Literal); ok {
		return program.Int(map[string]int{"true": 1}[literal.Text])
	}
	return &program.Case{Whens: []program.When{{Cond: simplified(e), Then: program.Int(1)}}, Else: program.Int(0)}
}

func values(list []program.Expr) []program.Expr {
	for i, e := range list {
		list[i] = asValue(e)
	}
	return list
}

func asCondition(e program.Expr) program.Expr {
	if isCondition(e) {
		return e
	}
	if n, ok := wholeNumber(e); ok {
		return program.Bool(n != 0)
	}
	return program.Apply(program.NotEqual, asNumber(e), program.Int(0))
}

// asTest is asCondition for a place where NULL and false have the same effect.
func asTest(e program.Expr) program.Expr { return simplified(asCondition(e)) }

// simplified undoes the round trip of a condition through a flag such as 1 or 0, 'Y' or 'N'.
// The result is true exactly when the test is, but may be NULL where the test is false.
func simplified(test program.Expr) program.Expr {
	operation, ok := test.(*program.Operation)
	if !ok {
		return test
	}
	switch operation.Op {
	case program.And, program.Or:
		return program.MapOperands(test, simplified)
	case program.Not:
		if cond, holds, ok := flagTest(operation.Args[0]); ok {
			return holding(cond, !holds)
		}
	default:
		if cond, holds, ok := flagTest(test); ok {
			return holding(cond, holds)
		}
	}
	return test
}

func holding(cond program.Expr, holds bool) program.Expr {
	if holds {
		return cond
	}
	return program.Apply(program.NotTrue, cond)
}

// flagTest sees through (If cond Then a Else b) = a and the like. holds says whether the test passes when cond does.
func flagTest(test program.Expr) (cond program.Expr, holds, ok bool) {
	operation, ok := test.(*program.Operation)
	if !ok || operation.Op != program.Equal && operation.Op != program.NotEqual {
		return nil, false, false
	}
	flag, ok := operation.Args[0].(*program.Case)
	if !ok || len(flag.Whens) != 1 {
		return nil, false, false
	}
	then, knownThen := equalConstants(flag.Whens[0].Then, operation.Args[1])
	otherwise, knownElse := equalConstants(flag.Else, operation.Args[1])
	return flag.Whens[0].Cond, then == (operation.Op == program.Equal), knownThen && knownElse && then != otherwise
}

func equalConstants(a, b program.Expr) (equal, known bool) {
	if x, ok := wholeNumber(a); ok {
		y, ok := wholeNumber(b)
		return x == y, ok
	}
	x, isText := textOf(a)
	y, ok := textOf(b)
	return x == y, isText && ok
}

// blankTested returns the number or date that is compared with the empty string, or its length with 0, or else nil.
// Jobs do that to see whether it is there.
func blankTested(left, right program.Expr) program.Expr {
	if args, ok := callOf(left, "len"); ok && len(args) == 1 && isNumber(right, 0) {
		left = args[0]
	} else if text, ok := textOf(right); !ok || text != "" {
		return nil
	} else if TypeOf(left).IsNumeric() && !isBlankForNull(left) {
		return left
	}
	if args, ok := callOf(left, "trim"); ok && len(args) == 1 {
		left = args[0]
	}
	if !isBlankForNull(left) {
		return nil
	}
	if value := program.Operands(left)[0]; TypeOf(value).IsNumeric() || TypeOf(value).IsTemporal() {
		return value
	}
	return nil
}

func isBlankForNull(e program.Expr) bool {
	if args, ok := callOf(e, "nulltovalue"); ok && len(args) == 2 {
		text, isText := textOf(args[1])
		return isText && text == ""
	}
	args, ok := callOf(e, "nulltoempty")
	return ok && len(args) == 1
}
