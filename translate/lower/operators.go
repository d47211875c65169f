package lower

import (
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/program"
)

var comparisons = map[program.Op]string{
	program.Equal: "=", program.NotEqual: "<>", program.Less: "<", program.LessOrEqual: "<=",
	program.Greater: ">", program.GreaterOrEqual: ">=", program.Same: "<=>",
}

func (l *lowerer) operation(o *program.Operation, hint program.TypeKind) value {
	switch o.Op {
	case program.Add, program.Subtract:
		return l.additive(o, hint)
	case program.Multiply, program.Divide:
		return l.multiplicative(o.Op, l.expr(o.Args[0], program.NumberType), l.expr(o.Args[1], program.NumberType))
	case program.Negate:
		return l.negate(l.expr(o.Args[0], program.NumberType))
	case program.Concat:
		return l.concat(l.exprs(o.Args, program.UnknownType))
	case program.StrictConcat:
		return l.strictConcat(mapped(l.exprs(o.Args, program.UnknownType), l.stageText))
	case program.EmptyAsNull:
		return l.toOracle(l.expr(o.Args[0], hint))
	}
	return l.logic(o, false)
}

func (l *lowerer) exprs(list []program.Expr, hint program.TypeKind) []value {
	values := make([]value, len(list))
	for i, e := range list {
		values[i] = l.expr(e, hint)
	}
	return values
}

// test lowers a condition of which it only matters whether it is true.
func (l *lowerer) test(e program.Expr) value { return l.condition(e, true) }

// condition lowers a condition. If onlyTruth is set, false will do for NULL.
func (l *lowerer) condition(e program.Expr, onlyTruth bool) value {
	if o, ok := e.(*program.Operation); ok && o.Op <= program.Like && l.groups.Len() == 0 {
		return l.logic(o, onlyTruth)
	}
	return l.settle(l.asCondition(l.expr(e, program.BooleanType)))
}

func (l *lowerer) logic(o *program.Operation, onlyTruth bool) value {
	switch o.Op {
	case program.And, program.Or:
		operands := []value{l.condition(o.Args[0], onlyTruth)}
		for _, arg := range o.Args[1:] {
			if o.Op == program.Or {
				operands = append(operands, l.branch(func() value { return l.condition(arg, onlyTruth) }))
			} else {
				operands = append(operands, l.condition(arg, onlyTruth))
			}
		}
		return l.connect(o.Op, operands)
	case program.Not:
		if inner, ok := o.Args[0].(*program.Operation); ok && inner.Op == program.IsNull && l.groups.Len() == 0 {
			return l.nullTest(l.expr(inner.Args[0], program.UnknownType), "is not null")
		}
		return l.strict(truth, "not {1}", l.condition(o.Args[0], false))
	case program.NotTrue:
		return sure(l.build(truth, "not coalesce({1}, false)", l.test(o.Args[0])))
	case program.IsNull:
		return l.nullTest(l.expr(o.Args[0], program.UnknownType), "is null")
	case program.Like:
		return l.like(l.exprs(o.Args, program.TextType))
	case program.In:
		return l.in(l.compared(o.Args), onlyTruth)
	}
	operands := l.compared(o.Args)
	return l.compare(o.Op, operands[0], operands[1], onlyTruth)
}

// sure marks a value that is never NULL.
func sure(v value) value {
	v.notNull = true
	return v
}

// compared lowers operands that are of one type, so that any of them tells about the others.
func (l *lowerer) compared(operands []program.Expr) []value {
	return l.exprs(operands, commonHint(operands, program.UnknownType))
}

func commonHint(operands []program.Expr, fallback program.TypeKind) program.TypeKind {
	for _, operand := range operands {
		if t := program.TypeOf(operand); t.IsTemporal() || t.IsNumeric() && isPlain(operand) {
			return t.Kind
		}
	}
	return fallback
}

// isPlain reports whether an expression's type is stated, and not a guess about a sum.
func isPlain(e program.Expr) bool {
	o, ok := e.(*program.Operation)
	return !ok || o.Op != program.Add && o.Op != program.Subtract
}

func (l *lowerer) connect(op program.Op, operands []value) value {
	join, neutral := hql.And, hql.True
	if op == program.Or {
		join, neutral = hql.Or, hql.False
	}
	operands = slices.DeleteFunc(slices.Clone(operands), func(v value) bool { return v.sql.Equal(neutral) })
	switch len(operands) {
	case 0:
		return truthConstant(op == program.And)
	case 1:
		return operands[0]
	}
	return l.derived(truth, join(trees(operands)...), operands)
}

func (l *lowerer) nullTest(v value, test string) value {
	if v.isConstant() {
		return truthConstant(v.null == (test == "is null"))
	}
	if v.hive.name == anyName {
		v = l.asText(v)
	}
	return sure(l.build(truth, "{1} "+test, l.clean(v)))
}

// concat is Oracle's ||, which skips NULLs (SQL Language Reference, "Concatenation Operator").
func (l *lowerer) concat(operands []value) value {
	result := oracleText
	if !slices.ContainsFunc(operands, isUnpaddedType) && slices.ContainsFunc(operands, func(v value) bool { return v.kind == program.CharType }) {
		result.kind = program.CharType
	}
	parts := joinConstants(slices.DeleteFunc(mapped(operands, func(v value) value { return l.toOracle(l.spelled(v)) }), func(v value) bool { return v.null }))
	switch {
	case len(parts) == 0:
		return l.nullOf(result)
	case len(parts) == 1:
		return parts[0]
	case slices.ContainsFunc(parts, func(v value) bool { return v.notNull && v.empty == neverEmpty }):
		result.empty = neverEmpty
	}
	result.width = totalWidth(parts)
	v := l.build(result, "concat_ws('', {1...})", parts...)
	v.notNull = result.empty == neverEmpty
	return v
}

func (l *lowerer) strictConcat(parts []value) value {
	if parts = joinConstants(parts); len(parts) == 1 {
		return parts[0]
	}
	result := stageText
	if slices.ContainsFunc(parts, func(v value) bool { return v.empty == neverEmpty }) {
		result.empty = neverEmpty
	}
	result.width = totalWidth(parts)
	return l.strict(result, callOf("concat"), parts...)
}

func totalWidth(parts []value) int {
	total := 0
	for _, part := range parts {
		if part.width == 0 {
			return 0
		}
		total += part.width
	}
	return total
}

func joinConstants(parts []value) []value {
	var joined []value
	for start := 0; start < len(parts); {
		var text strings.Builder
		end := start
		for ; end < len(parts) && parts[end].text != nil; end++ {
			text.WriteString(*parts[end].text)
		}
		if end == start {
			joined, start = append(joined, parts[start]), start+1
		} else {
			joined, start = append(joined, textConstant(text.String())), end
		}
	}
	return joined
}
