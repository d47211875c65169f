package dmltest

import "fmt"

// leaf prefers the values that came into scope last.
func (g *generator) leaf(in scope, want kind) string {
	for i := len(in) - 1; i >= 0; i-- {
		if in[i].kind == want && g.chance(45) {
			return in[i].Name
		}
	}
	if want == text {
		return g.pick("'x'", "'y'", "'z'")
	}
	return g.pick("1", "2", "3")
}

func (g *generator) value(in scope, want kind) string {
	if g.chance(60) {
		return g.leaf(in, want)
	}
	leaf := func() string { return g.leaf(in, want) }
	return g.oneOf(
		func() string { return fmt.Sprintf("nvl(%s, %s)", leaf(), g.leaf(nil, want)) },
		func() string {
			return fmt.Sprintf("case when %s then %s else %s end", g.comparison(in), leaf(), leaf())
		},
		func() string {
			if want == text {
				return fmt.Sprintf("substr(%s || %s, 1, 3)", leaf(), leaf())
			}
			return leaf() + g.pick(" + ", " - ", " + 0.26 + ") + leaf()
		},
	)
}

func (g *generator) comparison(in scope) string {
	if g.chance(15) {
		return g.leaf(in, kind(g.random.IntN(2))) + g.pick(" is null", " is not null")
	}
	if g.chance(35) {
		return g.leaf(in, text) + g.pick(" = ", " <> ") + g.leaf(in, text)
	}
	return g.leaf(in, number) + g.pick(" = ", " <> ", " < ", " >= ", " > ") + g.leaf(in, number)
}

func (g *generator) table() string { return g.pick("src", "src", "lk", "t1", "t2") }

func (g *generator) target() string { return g.pick("t1", "t2") }

// inner returns FROM and WHERE of a subquery that is tied to the row of an alias, and its scope.
func (g *generator) inner(in scope, outer string) (clauses, alias string) {
	alias = g.alias()
	clauses = fmt.Sprintf("from %s %s where %s.k = %s.k", g.table(), alias, alias, outer)
	if g.chance(40) {
		clauses += " and " + g.comparison(in.with(alias))
	}
	return clauses, alias
}

// condition may hold a subquery on the row of an alias, which is in scope.
func (g *generator) condition(in scope, row string) string {
	return g.oneOf(
		func() string { return g.comparison(in) },
		func() string { return g.comparison(in) },
		func() string { return "(" + g.comparison(in) + g.pick(" and ", " or ") + g.comparison(in) + ")" },
		func() string {
			clauses, _ := g.inner(in, row)
			return g.pick("", "not ") + "exists (select 1 " + clauses + ")"
		},
		func() string {
			alias := g.alias()
			return fmt.Sprintf("%s.k %s (select %s.%s from %s %[3]s%[6]s)", row, g.pick("in", "not in"), alias, g.pick("k", "k", "a"), g.table(), g.where(in, alias, 50))
		},
	)
}

// where filters the rows of an alias, mostly by the key in a loop. It may be empty.
func (g *generator) where(in scope, alias string, percent int) string {
	in = in.with(alias)
	switch keyed := g.key != "" && g.chance(95); {
	case keyed && g.chance(percent/2):
		return fmt.Sprintf(" where %s.k = %s and %s", alias, g.key, g.condition(in, alias))
	case keyed:
		return fmt.Sprintf(" where %s.k = %s", alias, g.key)
	case g.chance(percent):
		return " where " + g.condition(in, alias)
	}
	return ""
}

// lookup is a value, perhaps from a subquery on the row of an alias.
func (g *generator) lookup(in scope, row string, want kind) string {
	if g.chance(70) {
		return g.value(in, want)
	}
	clauses, alias := g.inner(in, row)
	if want == text {
		return fmt.Sprintf("(select %s(%s.b) %s)", g.pick("max", "min"), alias, clauses)
	}
	return fmt.Sprintf("(select %s %s)", g.pick("max("+alias+".a)", "sum("+alias+".a)", "count(*)"), clauses)
}

// query gives the columns k, a and b.
func (g *generator) query(in scope) string {
	x := g.alias()
	from, own := g.table()+" "+x, in.with(x)
	plain := func() string {
		return fmt.Sprintf("select %s.k as k, %s as a, %s as b from %s%s", x, g.lookup(own, x, number), g.value(own, text), from, g.where(in, x, 70))
	}
	return g.oneOf(plain, plain, plain,
		func() string {
			return fmt.Sprintf("select distinct %s.k as k, %s as a, %s as b from %s%s", x, g.leaf(own, number), g.leaf(own, text), from, g.where(in, x, 50))
		},
		func() string {
			return fmt.Sprintf("select %s.k as k, %s as a, max(%[1]s.b) as b from %[3]s%s group by %[1]s.k", x, g.pick("count(*)", "sum("+x+".a)"), from, g.where(in, x, 40))
		},
		func() string {
			return fmt.Sprintf("select min(%s.k) as k, count(*) as a, max(%[1]s.b) as b from %s%s", x, from, g.where(in, x, 60))
		},
		func() string {
			y := g.alias()
			return fmt.Sprintf("select %s.k as k, %s as a, %s as b from %s %s %s %s on %[7]s.k = %[1]s.k%[8]s",
				x, g.value(own.with(y), number), g.value(own.with(y), text), from, g.pick("join", "left join"), g.table(), y, g.where(in, x, 40))
		},
		func() string {
			window := g.pick("rank() over (order by "+x+".a nulls last)", "count(*) over (partition by "+x+".b)")
			return fmt.Sprintf("select %s.k as k, %s as a, %[1]s.b as b from %[3]s%s", x, window, from, g.where(in, x, 40))
		},
		func() string {
			y := g.alias()
			return fmt.Sprintf("select %s.k as k, %[1]s.a as a, %[1]s.b as b from %s%s %s select %s.k, %[5]s.a, %[5]s.b from %s %[5]s%[7]s",
				x, from, g.where(in, x, 40), g.pick("union all", "union", "minus"), y, g.table(), g.where(in, y, 40))
		},
	)
}
