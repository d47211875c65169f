package hql_test

import (
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/hql/proptest"
)

func TestBracketsAndQuotes(t *testing.T) {
	a, sum, either := hql.Ref("t", "a"), hql.Format("x + 1"), hql.Format("p or q")
	for want, e := range map[string]hql.Expr{
		"(x + 1) * t.a - (x + 1)":       hql.Format("{1} * {2} - {1}", sum, a),
		"t.a - (-1)":                    hql.Format("{1} - {2}", a, hql.Number("-1")),
		"(p or q) and (x + 1) is null":  hql.And(either, hql.Expr{}, hql.Format("{1} is null", sum)),
		"not (p or q)":                  hql.Format("not {1}", either),
		"f(x + 1, p or q, 0)":           hql.Format("f({1...}, 0)", sum, either),
		"`order`.`date` = new.`a``b`":   hql.Infix(hql.Ref("order", "date"), "=", hql.New("a`b")),
		"`_x` like '{1} old.x \\u57CE'": hql.Infix(hql.Ref("", "_x"), "like", hql.Text("{1} old.x 城")),
		"((x + 1) % {2}) * 2":           hql.Format("{1} * 2", hql.Verbatim("{1} % {2}", sum)),
	} {
		if e.String() != want {
			t.Errorf("got %s, want %s", e, want)
		}
	}
}

func TestOnlyHivevarsCountAsHivevars(t *testing.T) {
	e := hql.Call("f", hql.Text("${hivevar:text}"), hql.RunTime, hql.Verbatim("dt = '${hivevar:part}'"))
	if got := strings.Join(e.Hivevars(), " "); got != "run_ts part" {
		t.Errorf("got %s", got)
	}
}

func drawExpr(t *rapid.T, depth int) hql.Expr {
	leaves := []hql.Expr{hql.Ref("t", "a_column_with_a_long_name"), hql.Number("-1"), hql.Null, hql.Text("it's (or not)"), hql.RunTime}
	if depth == 0 {
		return rapid.SampledFrom(leaves).Draw(t, "leaf")
	}
	pattern := rapid.SampledFrom([]string{
		"{1} + {2}", "{1} - {2}", "{1} * {2}", "{1} div {2}", "{1} & {2}", "-({1})", "{1} = {2}", "{1} is null", "not {1}", "{1} or {2}",
		"{1} in ({2}, 1)", "{1} between {2} and 2", "coalesce({1}, {2})", "cast({1} as decimal(10,2))", "case when {1} then {2} else 0 end",
	}).Draw(t, "pattern")
	deep, shallow := drawExpr(t, depth-1), drawExpr(t, min(depth-1, 1))
	if strings.Contains(pattern, "{2}") && !strings.Contains(pattern, " or ") && rapid.Bool().Draw(t, "swapped") {
		deep, shallow = shallow, deep
	}
	return hql.Format(pattern, deep, shallow)
}

func TestPrintedTreesReadBackAndFitTheirLines(t *testing.T) {
	squeezed := func(text string) string { return strings.Join(strings.Fields(text), "") }
	proptest.Check(t, func(t *rapid.T) {
		e := drawExpr(t, rapid.IntRange(0, 60).Draw(t, "depth"))
		flat := e.String()
		if len(flat) != e.Size() {
			t.Fatalf("the size of %s is %d, not %d", flat, len(flat), e.Size())
		}
		// A chain of OR reads back grouped to the left.
		if back := hql.Format(flat); back.String() != flat || !back.Equal(e) && !e.Uses("or") {
			t.Fatalf("%s reads back as %s", flat, back)
		}
		printed := hql.Print(&hql.Select{Items: []hql.Item{{Value: e, Name: "v"}}})
		if squeezed(printed) != squeezed("select "+flat+" as v") {
			t.Fatalf("%s is printed as\n%s", flat, printed)
		}
		for line := range strings.SplitSeq(printed, "\n") {
			if len(line) > hql.MaxLineWidth {
				t.Fatalf("a line of %d characters in\n%s", len(line), printed)
			}
		}
	})
}

func TestEscapedTextIsReadableAboveItsLine(t *testing.T) {
	inner := &hql.Select{Items: []hql.Item{{Value: hql.Text("拉链;'表"), Name: "v"}}, OrderBy: []hql.Expr{hql.Ref("", "v")}}
	query := hql.Print(&hql.Select{Items: []hql.Item{{Value: hql.Format("hex(q.v)")}}, From: []hql.From{{Relation: inner, Alias: "q"}}})
	if !strings.Contains(query, "\n-- Text below: 拉链,’表\n  select '\\u62C9") {
		t.Fatalf("got\n%s", query)
	}
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		for _, hive.Client = range []hivetest.Client{hivetest.Beeline, hivetest.CLI} {
			if got := hive.MustRun(strings.Replace(query, "order by v", "", 1)+";", nil)[0].Rows[0][0]; got != "E68B89E993BE3B27E8A1A8" {
				t.Errorf("through %s: got %s", hive.Client, got)
			}
		}
	})
}

func BenchmarkPrint(b *testing.B) {
	for _, depth := range []int{1000, 10000} {
		e := hql.Ref("t", "a")
		for range depth {
			e = hql.Format("coalesce({1} + 1, 0)", e)
		}
		b.Run(strconv.Itoa(depth), func(b *testing.B) {
			for b.Loop() {
				hql.Print(&hql.Select{Items: []hql.Item{{Value: e}}})
			}
		})
	}
}
