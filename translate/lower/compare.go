package lower

import (
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func (l *lowerer) compare(op program.Op, a, b value, onlyTruth bool) value {
	switch {
	case op == program.Same && a.null:
		return l.nullTest(b, "is null")
	case op == program.Same && b.null:
		return l.nullTest(a, "is null")
	}
	if op > program.NotEqual && (a.isUntypedText() && b.isUnknown() || b.isUntypedText() && a.isUnknown()) && !a.null && !b.null {
		l.report(finding.GuessedType, "%s and %s have no known type, and may be put in order as text", a.describe(), b.describe())
	}
	// A full join loses rows if it has a condition on one side.
	if op == program.Equal && onlyTruth && l.mayJoin && !l.inFullJoin && isPlainText(a) && isPlainText(b) {
		return l.build(truth, "{1} = {2} and {1} <> ''", a, b)
	}
	a, b = l.comparable(a, b, onlyTruth && op == program.Equal)
	if op > program.NotEqual && l.sortsOtherwise(a) && l.sortsOtherwise(b) {
		a, b = l.asSortKey(a), l.asSortKey(b)
	}
	if op == program.Same && onlyTruth && (a.notNull || b.notNull) {
		op = program.Equal
	}
	if op == program.Same && l.mayJoin {
		return l.sameInJoin(a, b)
	}
	if op == program.Same {
		a, b = l.nullSafeOperand(a), l.nullSafeOperand(b)
	}
	result := l.infix(truth, a, comparisons[op], b)
	switch {
	case op == program.Same:
		result.notNull, result.inputs = true, nil
	case op == program.Equal && onlyTruth && l.mayJoin && a.readsRow && b.readsRow && (result.outlivesNull || upsetsOptimizer(result)):
		return l.build(truth, "{1} = {2} and "+nullAlike, a, b)
	}
	return result
}

// isPlainText reports whether a value of a row can be a join key as it is, apart from being empty.
func isPlainText(v value) bool {
	return v.readsRow && v.kind == program.TextType && v.hive == hiveString && v.empty == emptyIsNull && !v.outlivesNull && v.failure == ""
}

// upsetsOptimizer reports whether the optimizer of Hive 2.3 or 3.1 may write an interval or the word NULL into a value,
// as it does for a CASE with no ELSE. It then fails on that in a join, unless <=> keeps it away from the statement.
func upsetsOptimizer(v value) bool {
	return v.sql.Uses("case", "nullif", "interval_day_time", hql.VerbatimOp) && !v.sql.Uses("<=>")
}

// isUntypedText reports whether a column is held as text only because its type is not known.
func (v value) isUntypedText() bool { return v.isUnknown() && v.hive == hiveString && v.readsRow }

// nullSafeOperand wraps what may be a CASE: Hive 2.3 and 3.1 move <=> into its branches as plain =.
func (l *lowerer) nullSafeOperand(v value) value {
	if op := v.sql.Op(); op == "case" || op == hql.VerbatimOp {
		return l.strict(v.shape, "coalesce({1})", v)
	}
	return v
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
	return sure(l.build(truth, "coalesce({1}, {3}) = coalesce({2}, {3}) and "+nullAlike, pair[0], pair[1], filler))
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
		l.checkPadding(a, b)
		l.checkPadding(b, a)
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

// checkPadding reports a comparison in which it counts how many blanks a CHAR has.
func (l *lowerer) checkPadding(char, other value) {
	if char.kind == program.CharType && char.width > 1 && char.measure == program.Bytes && !char.isASCII() && !other.isASCII() &&
		other.kind == program.TextType && l.databaseCharset().java == "" {
		l.reportAbout(finding.Subject{Kind: finding.Setting, Name: finding.Charset}, finding.AssumedUTF8,
			"%s is a CHAR that is padded to %d bytes, and is compared with a VARCHAR2", char.describe(), char.width)
	}
}

func isUnpaddedType(v value) bool {
	return v.kind != program.CharType && v.text == nil && !v.isUnknown()
}

// blankPadded prepares two CHAR values or literals, whose trailing blanks do not count
// (SQL Language Reference, "Blank-Padded and Nonpadded Comparison Semantics").
func (l *lowerer) blankPadded(a, b value, onlyEquality bool) []value {
	if a.width == 1 && b.width == 1 && !a.unpadded && !b.unpadded {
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
		uniform = uniform && a.sql.Equal(list[0].sql) && b.isConstant() && !b.null && !a.null && (len(list) == 1 || b.hive == list[1].hive) &&
			(a.hive == b.hive || a.hive.isInteger() && b.hive.isInteger() || a.hive.name == anyName && b.text != nil)
		list, tests = append(list, b), append(tests, l.infix(truth, a, "=", b))
	}
	if !uniform {
		return l.connect(program.Or, tests)
	}
	return l.strict(truth, "{1} in ({2...})", list...)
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
			text, pattern, textConstant(`[\p{Punct}&&[^%_]]`), textConstant(`\\$0`), textConstant(`\z`))
	case len(args) == 2 && !strings.ContainsAny(strings.Trim(*pattern.text, "%"), `%_\`) && !strings.Contains(*pattern.text, "%%"):
		return l.infix(truth, text, "like", pattern)
	}
	escape := ""
	if len(args) > 2 {
		escape = *args[2].text
	}
	regex, ok := likeRegex(*pattern.text, escape)
	if !ok {
		return l.fails(truth, "the pattern %q misuses its escape character", *pattern.text)
	}
	return l.infix(truth, text, "rlike", textConstant(regex))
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
