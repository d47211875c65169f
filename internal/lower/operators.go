package lower

import (
	"slices"
	"strings"

	"scd2hive/internal/bind"
	"scd2hive/internal/program"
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
	if o, ok := e.(*program.Operation); ok && o.Op <= program.Like && len(l.groups) == 0 {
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
		if inner, ok := o.Args[0].(*program.Operation); ok && inner.Op == program.IsNull && len(l.groups) == 0 {
			return l.nullTest(l.expr(inner.Args[0], program.UnknownType), "is not null")
		}
		return l.strict(truth, "not {1}", l.condition(o.Args[0], false)).binding(negation)
	case program.NotTrue:
		return sure(l.build(truth, "not coalesce({1}, false)", l.test(o.Args[0])).binding(negation))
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
		if t := bind.TypeOf(operand); t.IsTemporal() || t.IsNumeric() && isPlain(operand) {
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
	separator, binds, neutral := " and ", conjunction, "true"
	if op == program.Or {
		separator, binds, neutral = " or ", disjunction, "false"
	}
	operands = slices.DeleteFunc(slices.Clone(operands), func(v value) bool { return v.sql == neutral })
	switch len(operands) {
	case 0:
		return truthConstant(op == program.And)
	case 1:
		return operands[0]
	}
	v := l.fill(truth, "", operands)
	texts := make([]string, len(operands))
	for i, operand := range operands {
		texts[i] = operand.within(negation)
	}
	if v.sql, v.binds = strings.Join(texts, separator), binds; len(v.sql) > maxText {
		return l.tooLong(truth)
	}
	return v
}

func (l *lowerer) nullTest(v value, test string) value {
	if v.isConstant() {
		return truthConstant(v.null == (test == "is null"))
	}
	if v.hive.name == anyName {
		v = l.asText(v)
	}
	return sure(l.build(truth, "{1} "+test, l.clean(v)).binding(comparison))
}

func (l *lowerer) compare(op program.Op, a, b value, onlyTruth bool) value {
	switch {
	case op == program.Same && a.null:
		return l.nullTest(b, "is null")
	case op == program.Same && b.null:
		return l.nullTest(a, "is null")
	}
	a, b = l.comparable(a, b, onlyTruth && op == program.Equal)
	if op == program.Same && onlyTruth && (a.notNull || b.notNull) {
		op = program.Equal
	}
	if op == program.Same && l.mayJoin {
		return l.sameInJoin(a, b)
	}
	result := l.infix(truth, a, comparisons[op], b, comparison)
	switch {
	case op == program.Same:
		result.notNull, result.inputs = true, nil
	case op == program.Equal && onlyTruth && l.mayJoin && a.readsRow && b.readsRow && result.outlivesNull:
		return l.build(truth, "{1} = {2} and "+nullAlike, a, b).binding(conjunction)
	}
	return result
}

// nullAlike goes with a join key such as NVL(x, 0). The optimizer of Hive 2.3 drops the rows in which any column of a
// key is NULL, and it leaves a statement with <=> alone.
const nullAlike = "({1} is null) <=> ({2} is null)"

// sameInJoin compares values that are never NULL. In a join <=> can act as plain =: Hive 2.3 and 3.1 merge it with a
// join on the same keys, and Hive 4 turns it into a semi-join.
func (l *lowerer) sameInJoin(a, b value) value {
	pair, result := l.unify([]value{a, b})
	filler := textConstant("")
	switch {
	case result.hive.isNumber():
		filler = intConstant(0)
	case result.hive.isTemporal():
		filler = l.retype(dayConstant("2001-01-01"), result.hive)
	default:
		pair = mapped(pair, func(v value) value { return l.clean(l.asText(v)) })
	}
	return sure(l.build(truth, "coalesce({1}, {3}) = coalesce({2}, {3}) and "+nullAlike, pair[0], pair[1], filler).binding(conjunction))
}

// comparable converts two values so that Hive compares them as Oracle does. If only their being equal matters,
// empty text on one side can stay: it equals nothing on the other.
func (l *lowerer) comparable(a, b value, onlyEquality bool) (value, value) {
	pair := []value{a, b}
	has := func(test func(value) bool) bool { return test(a) || test(b) }
	switch {
	case has(func(v value) bool { return v.null }):
	case has(func(v value) bool { return v.legacy().IsTemporal() }):
		pair, _ = l.unifyTimes(mapped(pair, l.asTime))
	case has(func(v value) bool { return v.kind == program.CharType }) && !has(isUnpaddedType):
		pair = l.blankPadded(a, b, onlyEquality)
	case has(func(v value) bool { return v.hive.name == anyName }):
		pair = mapped(pair, l.padded)
	case has(func(v value) bool { return v.legacy().IsNumeric() }):
		pair, _ = l.unifyNumbers(mapped(pair, l.asNumber))
	case has(func(v value) bool { return v.isInterval() || v.kind == program.BooleanType }):
		pair, _ = l.unify(pair)
	default:
		pair = mapped(pair, l.asText)
	}
	a, b = pair[0], pair[1]
	if !b.readsRow {
		b = l.clean(b) // rather the parameter than the column, which may be the table's partition
	}
	if !onlyEquality || b.empty != neverEmpty || b.hive.name == anyName {
		a = l.clean(a)
	}
	if !onlyEquality || a.empty != neverEmpty || a.hive.name == anyName {
		b = l.clean(b)
	}
	return l.settle(a), l.settle(b)
}

func isUnpaddedType(v value) bool {
	return v.kind != program.CharType && v.text == nil && !v.isUnknown()
}

// blankPadded prepares two CHAR values or literals, whose trailing blanks do not count
// (SQL Language Reference, "Blank-Padded and Nonpadded Comparison Semantics").
func (l *lowerer) blankPadded(a, b value, onlyEquality bool) []value {
	if a.width == 1 && b.width == 1 {
		return []value{a, b}
	}
	trimmed := func(v, other value) value {
		if v.text != nil {
			return textConstant(strings.TrimRight(*v.text, " "))
		}
		v.unpadded = false
		if onlyEquality && other.text != nil && strings.TrimRight(*other.text, " ") != "" {
			return l.strict(stageText, "rtrim({1})", l.asText(v))
		}
		return l.strict(stageText, "rtrim({1})", l.clean(l.asText(v)))
	}
	return []value{trimmed(a, b), trimmed(b, a)}
}

func (l *lowerer) in(operands []value, onlyTruth bool) value {
	var list, tests []value
	uniform := true
	for _, candidate := range operands[1:] {
		a, b := l.comparable(operands[0], candidate, onlyTruth)
		if len(list) == 0 {
			list = append(list, a)
		}
		uniform = uniform && a.sql == list[0].sql && b.isConstant() && !b.null && !a.null && (len(list) == 1 || b.hive == list[1].hive) &&
			(a.hive == b.hive || a.hive.isInteger() && b.hive.isInteger() || a.hive.name == anyName && b.text != nil)
		list, tests = append(list, b), append(tests, l.infix(truth, a, "=", b, comparison))
	}
	if !uniform {
		return l.connect(program.Or, tests)
	}
	return l.strict(truth, "{1} in ("+placeholders(2, len(list), ", ")+")", list...).binding(comparison)
}

// like is written as a regular expression wherever Hive's LIKE differs: it has a fixed escape character, and in
// Hive 2.3 its wildcards stop at a line break.
func (l *lowerer) like(args []value) value {
	args = mapped(args, func(v value) value { return l.exact(l.toOracle(l.asText(v))) })
	text, pattern := args[0], args[1]
	switch {
	case slices.ContainsFunc(args, func(v value) bool { return v.null }):
		return l.nullOf(truth)
	case len(args) > 2 && (pattern.text == nil || args[2].text == nil || args[2].width != 1):
		return l.refuse("LIKE with ESCAPE needs a constant pattern and one escape character")
	case pattern.text == nil:
		return l.strict(truth, "{1} rlike concat('(?s)^', replace(replace(regexp_replace({2}, {3}, {4}), '_', '.'), '%', '.*'), {5})",
			text, pattern, textConstant(`[\p{Punct}&&[^%_]]`), textConstant(`\\$0`), textConstant(`\z`)).binding(comparison)
	case len(args) == 2 && !strings.ContainsAny(strings.Trim(*pattern.text, "%"), `%_\`) && !strings.Contains(*pattern.text, "%%"):
		return l.infix(truth, text, "like", pattern, comparison)
	}
	escape := ""
	if len(args) > 2 {
		escape = *args[2].text
	}
	regex, ok := likeRegex(*pattern.text, escape)
	if !ok {
		return l.fails(truth, "the pattern %q misuses its escape character", *pattern.text)
	}
	return l.infix(truth, text, "rlike", textConstant(regex), comparison)
}

func likeRegex(pattern, escape string) (string, bool) {
	var regex strings.Builder
	escaped := false
	for _, r := range pattern {
		switch char := string(r); {
		case escaped && char != escape && r != '%' && r != '_':
			return "", false
		case escaped:
			regex.WriteString(quoteRegex(char))
			escaped = false
		case char == escape:
			escaped = true
		case r == '%':
			regex.WriteString(".*")
		case r == '_':
			regex.WriteString(".")
		default:
			regex.WriteString(quoteRegex(char))
		}
	}
	return `(?s)^` + regex.String() + `\z`, !escaped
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
	v := l.build(result, "concat_ws('', "+placeholders(1, len(parts), ", ")+")", parts...)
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
	return l.strict(result, callOf("concat", len(parts)), parts...)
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
