package lower

import (
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/program"
)

func (l *lowerer) searchedCase(c *program.Case, hint program.TypeKind) value {
	var tests []value
	var results []program.Expr
	for i, when := range c.Whens {
		test := func() value { return l.test(when.Cond) }
		if i == 0 {
			tests = append(tests, test())
		} else {
			tests = append(tests, l.branch(test))
		}
		results = append(results, when.Then)
	}
	if c.Else != nil {
		results = append(results, c.Else)
	}
	branches := l.branches(results, hint)
	chosen := l.choose(tests, branches)
	return chosen.as(commonKind(branches, chosen.kind))
}

// branches lowers alternatives, of which at most one is evaluated.
func (l *lowerer) branches(results []program.Expr, hint program.TypeKind) []value {
	l.conditional++
	defer func() { l.conditional-- }()
	return mapped(l.exprs(results, commonHint(results, hint)), l.settle)
}

// alternatives is unify for branches, whose conversions must not be checked unless they are taken.
func (l *lowerer) alternatives(values []value) ([]value, shape) {
	l.conditional++
	defer func() { l.conditional-- }()
	if keepsUnknown(values) {
		return mapped(values, l.settle), shape{}
	}
	values, result := l.unify(values)
	return mapped(values, l.settle), result
}

// keepsUnknown reports whether Hive's own choice of type is right whatever the first value turns out to be,
// as in NVL(x, 0).
func keepsUnknown(values []value) bool {
	return values[0].hive.name == anyName && !values[0].null && !slices.ContainsFunc(values, func(v value) bool {
		return v.hive.name != anyName && v.number == nil && (v.text == nil || !numberSyntax.MatchString(*v.text))
	})
}

// choose writes a CASE. A result beyond the tests is the ELSE.
func (l *lowerer) choose(tests, results []value) value {
	results, result := l.alternatives(results)
	if result.hive == hiveBigint {
		// Hive fails on an int where it has dropped the other branches, and would drop a cast of the whole as needless.
		results = mapped(results, func(v value) value { return l.retype(v, hiveBigint) })
	}
	otherwise := l.nullOf(result)
	if len(results) > len(tests) {
		otherwise = results[len(tests)]
	}
	var parts []value
	for i, test := range tests {
		if test.sql.Equal(hql.True) {
			otherwise = results[i]
			break
		}
		if !test.sql.Equal(hql.False) && !test.null {
			parts = append(parts, test, results[i])
		}
	}
	if len(parts) == 0 {
		return otherwise
	}
	if !otherwise.null {
		parts = append(parts, otherwise)
	}
	v := l.derived(result, hql.Case(trees(parts)...), parts)
	if !v.isUntranslated() && mayFoldToConstant(tests, results) {
		v.sql = hql.Call("coalesce", v.sql)
	}
	v.outlivesNull = true
	v.notNull = otherwise.notNull && !slices.ContainsFunc(results, func(v value) bool { return !v.notNull })
	return v
}

// mayFoldToConstant holds where a parameter chooses between a constant and a column. Hive 2.3 fails to plan such a CASE,
// unless it is an argument.
func mayFoldToConstant(tests, results []value) bool {
	isFixed := func(v value) bool { return !v.readsRow && !v.null }
	isOpen := func(test value) bool { return isFixed(test) && !test.sql.Equal(hql.True) && !test.sql.Equal(hql.False) }
	return slices.ContainsFunc(tests, isOpen) && slices.ContainsFunc(results, isFixed) && slices.ContainsFunc(results, func(v value) bool { return v.readsRow })
}

// firstNotNull is COALESCE.
func (l *lowerer) firstNotNull(values []value) value {
	if present := slices.DeleteFunc(slices.Clone(values), func(v value) bool { return v.null }); len(present) > 0 {
		values = present
	}
	if i := slices.IndexFunc(values, func(v value) bool { return v.notNull && v.empty != emptyIsNull }); i >= 0 {
		values = values[:i+1]
	}
	if len(values) == 1 {
		return values[0]
	}
	values, result := l.alternatives(values)
	values = mapped(values, l.clean)
	if result.empty == emptyIsNull {
		result.empty = neverEmpty
	}
	v := l.build(result, callOf("coalesce"), values...)
	v.notNull = values[len(values)-1].notNull
	return v
}
