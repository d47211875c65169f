package dmltest

import (
	"fmt"
	"strings"
)

const maxDepth = 3

func (g *generator) statements(in scope, depth, most int) string {
	list := make([]string, 1+g.random.IntN(most))
	for i := range list {
		list[i] = g.statement(in, depth+1)
	}
	return strings.Join(list, ";\n") + ";\n"
}

func (g *generator) statement(in scope, depth int) string {
	switch n := g.random.IntN(100); {
	case n < 35 && depth < maxDepth && (g.key == "" || n < 4):
		return g.loop(in, depth)
	case n < 20 || n >= 85:
		return g.write(in).oracle
	case n < 50 && depth < maxDepth:
		return g.branch(in, depth)
	case n < 65 && depth < maxDepth:
		return g.fetch(in, depth)
	case n < 75:
		return g.write(in).oracle + ";\n" + g.pick("n2 := sql%rowcount", "cnt := cnt + sql%rowcount", "if sql%rowcount = 0 then "+g.insert(in)+"; end if")
	}
	return g.assignment(in)
}

func (g *generator) assignment(in scope) string {
	key, seen := g.newKey(in), g.leaf(in, number)
	return g.pick(
		"n1 := "+g.value(in, number),
		"n2 := "+g.value(in, number),
		"s1 := "+g.value(in, text),
		"cnt := cnt + "+g.leaf(in, number),
		fmt.Sprintf("cnt := cnt + 1; insert into t2 (k, a) values (%s, cnt)", key),
		fmt.Sprintf("if %s > top or top is null then top := %[1]s; end if", seen),
		fmt.Sprintf("insert into t2 (k, a) values (%s, prev); prev := %s", key, seen),
		fmt.Sprintf("if prev is null or %s <> prev then prev := %[1]s; cnt := %s; end if; cnt := cnt + 1; insert into t2 (k, a) values (%[1]s, cnt)", key, seen),
		"top := greatest(top, "+seen+")",
		"update t2 set a = nvl(a, 0) + 1 where k = "+key,
		fmt.Sprintf("insert into t1 (sk, k) values (seq.nextval, %s); insert into t1 (sk, k, a) values (seq.currval, %[1]s, 1)", key),
		fmt.Sprintf("select nvl(max(a), 0) + 1 into n1 from t2; insert into t2 (k, a) values (%s, n1)", key),
	)
}

func (g *generator) branch(in scope, depth int) string {
	statement := "if " + g.comparison(in) + " then\n"
	switch {
	case g.chance(8):
		return statement + "raise_application_error(-20001, 'no');\nend if"
	case g.chance(8) && g.key == "":
		return statement + "return;\nend if"
	case g.chance(8) && g.key != "":
		return statement + "continue;\nend if"
	}
	if statement += g.statements(in, depth, 2); g.chance(25) {
		statement += "elsif " + g.comparison(in) + " then\n" + g.statements(in, depth, 1)
	}
	if g.chance(50) {
		statement += "else\n" + g.statements(in, depth, 2)
	}
	return statement + "end if"
}

func (g *generator) fetch(in scope, depth int) string {
	x := g.alias()
	from := g.table() + " " + x
	one := fmt.Sprintf("select %s.a, %[1]s.b into n1, s1 from %s where %[1]s.k = %[3]s", x, from, g.newKey(in))
	if g.chance(15) {
		one = fmt.Sprintf("select a, b into n1, s1 from (select %s.a, %[1]s.b from %s%s order by 1 desc, 2) where rownum = 1", x, from, g.where(in, x, 50))
	}
	return g.oneOf(
		func() string {
			return fmt.Sprintf("select %s into %s from %s%s", g.pick("count(*)", "max("+x+".a)", "nvl(sum("+x+".a), 0) + 0.5"), g.pick("n1", "n2"), from, g.where(in, x, 60))
		},
		func() string { return g.pick(one, "begin "+one+"; exception when no_data_found then null; end") },
		func() string { return "begin " + one + "; exception when no_data_found then n1 := 0; s1 := null; end" },
		func() string {
			return "begin\n" + one + ";\n" + g.statements(in, depth, 1) + "exception when no_data_found then\n" + g.insert(in) + ";\nend"
		},
	)
}

func (g *generator) loop(in scope, depth int) string {
	row, outer := g.alias(), g.key
	query := g.pick("select k, a, b from src", "select k, a, b from lk", g.query(in))
	if outer != "" {
		query = g.query(in)
	}
	query += g.pick("", " order by 1", " order by 1, 2, 3", " order by 2 desc, 3, 1")
	g.key = row + ".k"
	// A variable that the body reads before it sets it would mostly keep the loop from being translated.
	reset := g.pick("", "n1 := "+row+".a; n2 := 1; s1 := "+row+".b;\n", "n1 := null; n2 := 0; s1 := null;\n")
	body := g.statements(in.with(row), depth, 3)
	g.key = outer
	return fmt.Sprintf("for %s in (%s) loop\n%s%send loop", row, query, reset, body)
}
