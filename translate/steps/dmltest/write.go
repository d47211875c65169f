package dmltest

import "fmt"

// spelling is a statement for Oracle, and the same in standard SQL.
type spelling struct{ oracle, portable string }

func (g *generator) write(in scope) spelling {
	var statement string
	switch n := g.random.IntN(20); {
	case n < 6:
		statement = g.insert(in)
	case n < 12:
		statement = g.update(in)
	case n < 15:
		return g.delete(in)
	default:
		return g.merge(in)
	}
	return spelling{statement, statement}
}

// newKey is the key of a single new row.
func (g *generator) newKey(in scope) string {
	if g.key != "" && g.chance(95) {
		return g.key
	}
	return g.leaf(in, number)
}

func (g *generator) insert(in scope) string {
	x := g.alias()
	return g.oneOf(
		func() string {
			return fmt.Sprintf("insert into %s (k, a, b) values (%s, %s, %s)", g.target(), g.newKey(in), g.value(in, number), g.value(in, text))
		},
		func() string {
			return fmt.Sprintf("insert into t1 (sk, k, a, b) values (seq.nextval, %s, %s, %s)", g.newKey(in), g.value(in, number), g.value(in, text))
		},
		func() string { return fmt.Sprintf("insert into %s (k, a, b) %s", g.target(), g.query(in)) },
		func() string { return fmt.Sprintf("insert into %s (k, a, b) %s", g.target(), g.query(in)) },
		func() string {
			return fmt.Sprintf("insert into t2 (a, k) select %s.a, %[1]s.k from (%s) %[1]s", x, g.query(in))
		},
		func() string {
			return fmt.Sprintf("insert into t1 (k, a, b, sk) select %s.k, %[1]s.a, %[1]s.b, seq.nextval from (%s) %[1]s", x, g.query(in))
		},
	)
}

func (g *generator) update(in scope) string {
	x, y, table := g.alias(), g.alias(), g.target()
	own := in.with(x)
	set := g.oneOf(
		func() string { return "a = " + g.lookup(own, x, number) },
		func() string { return "b = " + g.lookup(own, x, text) },
		func() string { return "a = " + x + ".a + " + g.leaf(in, number) },
		func() string { return "a = " + g.value(own, number) + ", b = " + g.value(own, text) },
		func() string { return "k = " + g.leaf(own, number) + ", a = " + x + ".k" },
		func() string {
			return fmt.Sprintf("(a, b) = (select %s.a, %[1]s.b from %s %[1]s where %[1]s.k = %[3]s.k)", y, g.pick("lk", "lk", "src"), x)
		},
		func() string {
			table = "t1"
			return "sk = seq.nextval"
		},
	)
	return fmt.Sprintf("update %s %s set %s%s", table, x, set, g.where(in, x, 85))
}

func (g *generator) delete(in scope) spelling {
	x, table := g.alias(), g.target()
	statement := fmt.Sprintf("delete from %s %s%s", table, x, g.where(in, x, 90))
	switch {
	case g.key != "":
	case g.chance(10) && g.procedural:
		statement = "execute immediate 'truncate table " + table + "'"
	case g.chance(10) && !g.procedural:
		statement = "truncate table " + table
	case g.chance(15):
		const form = "delete from t2 %s where %[1]s.%[3]s > (select min(%[2]s.%[3]s) from t2 %[2]s where %[2]s.k = %[1]s.k and %[2]s.a = %[1]s.a and %[2]s.b = %[1]s.b)"
		y := g.alias()
		return spelling{fmt.Sprintf(form, x, y, "rowid"), fmt.Sprintf(form, x, y, "_rowid_")}
	}
	return spelling{statement, statement}
}

func (g *generator) merge(in scope) spelling {
	t, s, table := g.alias(), g.alias(), g.target()
	using := g.pick("lk", "src", "("+g.query(in)+")", "("+g.query(in)+")")
	if g.key != "" {
		using = g.pick("("+g.query(in)+")", fmt.Sprintf("(select %s as k, %s as a, %s as b from dual)", g.key, g.leaf(in, number), g.leaf(in, text)))
	}
	head := fmt.Sprintf("merge into %s %s using %s %s on (%[2]s.k = %[4]s.k)", table, t, using, s)
	merge := spelling{head, head}
	source, both := in.with(s), in.with(t).with(s)
	updates := g.chance(80)
	if updates {
		value, condition := g.value(both, text), "1 = 1"
		merge.oracle += fmt.Sprintf(" when matched then update set a = %s.a, b = %s", s, value)
		if g.chance(50) {
			condition = g.condition(both, s)
			merge.oracle += " where " + condition
		}
		if g.chance(25) {
			// Oracle's DELETE WHERE sees the new value.
			merge.oracle += fmt.Sprintf(" delete where %s.b = 'y'", t)
			merge.portable += fmt.Sprintf(" when matched and %s and %s = 'y' then delete", condition, value)
		}
		merge.portable += fmt.Sprintf(" when matched and %s then update set a = %s.a, b = %s", condition, s, value)
	}
	if !updates || g.chance(70) {
		insert := fmt.Sprintf(" then insert (k, a) values (%s.k, %s)", s, g.value(source, number))
		if table == "t1" && g.chance(50) {
			insert = fmt.Sprintf(" then insert (k, b, sk) values (%s.k, %s, seq.nextval)", s, g.value(source, text))
		}
		condition := "1 = 1"
		if merge.oracle += " when not matched" + insert; g.chance(35) {
			condition = g.comparison(source)
			merge.oracle += " where " + condition
		}
		merge.portable += " when not matched and " + condition + insert
	}
	return merge
}
