package lower

import (
	"slices"

	"scd2hive/translate/lower/flatten"
	"scd2hive/translate/program"
)

func oracleChoices() []function {
	return []function{
		{"NVL", takes(lazyArg), coalesce, "Empty text counts as NULL."},
		{"COALESCE", takes(lazyArg), coalesce, ""},
		{"NVL2", takes(anyArg, lazyArg), nvl2, ""},
		{"NULLIF", takes(sameArg), nullIf, ""},
		{"DECODE", takes(anyArg, lazyArg), decode, "NULL matches NULL, and trailing blanks count. If the first result is NULL, the result is text."},
		{"LNNVL", takes(conditionArg), lnnvl, ""},
		{"GREATEST", takes(lazyArg), extreme("greatest"), "NULL if any argument is."},
		{"LEAST", takes(lazyArg), extreme("least"), "NULL if any argument is."},
		{"SYS_OP_MAP_NONNULL", takes(anyArg), mapNonNull, "Good for comparing; the bytes are not Oracle's."},
	}
}

func coalesce(c *call) value {
	first := c.expr(c.node.Args[0], commonHint(c.node.Args, c.hint))
	return c.firstNotNull(append([]value{c.settle(first)}, c.branches(c.node.Args[1:], commonHint(c.node.Args, c.hint))...))
}

func nvl2(c *call) value {
	return c.choose([]value{c.nullTest(c.args[0], "is not null")}, c.branches(c.node.Args[1:], c.hint))
}

func nullIf(c *call) value {
	first := c.settle(c.args[0])
	same := c.compare(program.Equal, first, c.args[1], true)
	return c.choose([]value{same}, []value{c.nullOf(first.shape), first})
}

func decode(c *call) value {
	unpadded := func(v value) value {
		if v.kind == program.CharType {
			return c.asText(v)
		}
		return v
	}
	subject, rest := c.settle(unpadded(c.args[0])), c.node.Args[1:]
	var tests []value
	var results []program.Expr
	for ; len(rest) >= 2; rest = rest[2:] {
		tests = append(tests, c.branch(func() value {
			return c.compare(program.Same, subject, unpadded(c.expr(rest[0], subject.kind)), true)
		}))
		results = append(results, rest[1])
	}
	branches := c.branches(append(results, rest...), c.hint)
	if !c.node.YieldsText() {
		return c.choose(tests, branches)
	}
	if slices.ContainsFunc(branches, func(v value) bool { return v.legacy().IsText() }) {
		return c.choose(tests, mapped(branches, c.asText))
	}
	chosen := c.choose(tests, branches)
	if !chosen.legacy().IsNumeric() {
		return c.spelled(chosen)
	}
	number := chosen
	number.rounded = number.rounded && c.hint != program.NumberType
	text := c.asText(number)
	text.spelledNumber = &chosen
	return text
}

func lnnvl(c *call) value {
	return sure(c.build(truth, "not coalesce({1}, false)", c.args[0]))
}

func extreme(name string) func(*call) value {
	return func(c *call) value {
		values, result := c.unify(c.exprs(c.node.Args, commonHint(c.node.Args, c.hint)))
		if len(values) == 1 {
			return values[0]
		}
		if result.empty == emptyIsNull {
			result.empty = neverEmpty
		}
		values = mapped(values, func(v value) value { return c.clean(c.retype(v, result.hive)) })
		if slices.ContainsFunc(values, c.sortsOtherwise) {
			return c.fromSortKey(c.strict(filledText, callOf(name), mapped(values, c.asSortKey)...), result)
		}
		return c.strict(result, callOf(name), values...)
	}
}

// retype casts a value to a type that is known to hold it.
func (l *lowerer) retype(v value, hive hiveType) value {
	if hive.name == anyName {
		return v
	}
	result := v.shape
	result.hive = hive
	return l.convert(v, result)
}

func mapNonNull(c *call) value {
	return sure(c.build(rawBytes, "coalesce(concat(hex({1}), '00'), 'FF')", c.plainText(c.args[0])))
}

// onlyRow is the value of a scalar subquery, given the number of rows that it found.
var onlyRow = function{names: flatten.OnlyRow, params: takes(sameArg, numberArg), lower: func(c *call) value {
	return c.insist(c.settle(c.args[0]), c.build(truth, "{1} <= 1", c.args[1]).sql, "a subquery gives more than one row")
}}
