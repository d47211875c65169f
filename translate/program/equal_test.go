package program_test

import (
	"slices"
	"testing"

	"scd2hive/translate/exprtest"
	"scd2hive/translate/program"
)

func TestTreesAreEqualExactlyIfTheyReadAlike(t *testing.T) {
	cases := slices.Concat(exprtest.Expressions(t), exprtest.Queries(t))
	texts := make([]string, len(cases))
	for i, c := range cases {
		texts[i] = program.FormatQueryForDigest(c.Query)
	}
	for i, c := range cases {
		copied := new(program.Rewriter).Query(c.Query)
		for j, other := range cases {
			if got := program.EqualQuery(copied, other.Query); got != (texts[i] == texts[j]) {
				t.Errorf("%s and %s: equal is %t", c.Place, other.Place, got)
			}
		}
	}
}

func TestSharedPartsAreComparedOnce(t *testing.T) {
	doubled := func(leaf int) program.Expr {
		var e program.Expr = program.Int(leaf)
		for range 200 {
			e = program.Apply(program.Add, e, e)
		}
		return e
	}
	if !program.EqualExpr(doubled(1), doubled(1)) || program.EqualExpr(doubled(1), doubled(2)) {
		t.Error("the leaves do not decide")
	}
}

func TestSharedPartsOfALongTextAreSpelledOnce(t *testing.T) {
	spelled := func(last int) string {
		var e program.Expr = program.Int(1)
		for range 200 {
			e = program.Apply(program.Add, e, e)
		}
		return program.Format(program.Apply(program.Add, e, program.Int(last)))
	}
	if one, two := spelled(1), spelled(2); len(one) > 2<<20 || one == two {
		t.Errorf("the texts have %d and %d bytes; equal is %t", len(one), len(two), one == two)
	}
}
