package logic_test

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/hql/proptest"
	"scd2hive/translate/scd2/logic"
)

const variables = 6

// table is a truth table: bit i is the value where variable v is bit v of i.
type table uint64

func (tt table) at(row int) bool { return tt>>row&1 == 1 }

func build(s *logic.Space, tt table) logic.Formula {
	f := logic.False
	for row := range 1 << variables {
		all := logic.Of(tt.at(row))
		for v := range logic.Var(variables) {
			all = s.And(all, s.If(s.Var(v), logic.Of(row>>v&1 == 1), logic.Of(row>>v&1 == 0)))
		}
		f = s.Or(f, all)
	}
	return f
}

func tabulate(value func(row int) bool) (tt table) {
	for row := range 1 << variables {
		if value(row) {
			tt |= 1 << row
		}
	}
	return tt
}

func TestOperationsAgreeWithTruthTables(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		s := logic.NewSpace(&logic.Budget{Left: 1 << 20})
		x, y := table(rapid.Uint64().Draw(t, "x")), table(rapid.Uint64().Draw(t, "y"))
		set, usual := rapid.IntRange(1, 1<<variables-1).Draw(t, "set"), rapid.IntRange(0, 1<<variables-1).Draw(t, "usual")
		f, g := build(s, x), build(s, y)
		inSet := func(v logic.Var) bool { return set>>v&1 == 1 }
		isUsual := func(v logic.Var) bool { return usual>>v&1 == 1 }
		var members []logic.Var
		for v := range logic.Var(variables) {
			if inSet(v) {
				members = append(members, v)
			}
		}
		others := tabulate(func(row int) bool { return x.at(row&set | usual&^set) })
		some := tabulate(func(row int) bool {
			return tabulate(func(other int) bool { return x.at(row&^set | other&set) }) != 0
		})
		for _, c := range []struct {
			name string
			got  logic.Formula
			want table
		}{
			{"And", s.And(f, g), x & y},
			{"Or", s.Or(f, g), x | y},
			{"Without", s.Without(f, g), x &^ y},
			{"Not", s.Not(f), ^x},
			{"Exists", s.Exists(f, inSet), some},
			{"GivenBy", s.GivenBy(f, func(v logic.Var) (bool, bool) { return isUsual(v), !inSet(v) }), others},
			{"Alone", s.Alone(f, [][]logic.Var{members}, isUsual)[0], others},
			{"Compose", s.Compose(f, func(v logic.Var) logic.Formula { return s.Not(s.Var(v)) }), tabulate(func(row int) bool { return x.at(row ^ (1<<variables - 1)) })},
			{"Simplify", s.And(g, s.Simplify(f, g)), x & y},
		} {
			if c.got != build(s, c.want) {
				t.Errorf("%s is wrong", c.name)
			}
		}
		if !slices.Equal(s.Support(f, s.Simplify(f, g)), s.Support(f)) {
			t.Error("Simplify added a variable")
		}
		if f != logic.False && s.Given(f, s.Example(f, isUsual)) != logic.True {
			t.Error("the example does not make the formula true")
		}
	})
}

func TestWorkIsBounded(t *testing.T) {
	// In this order of variables, the formula doubles with each pair.
	const pairs = 40
	s, f := logic.NewSpace(&logic.Budget{Left: 1 << 16}), logic.False
	for v := range logic.Var(pairs) {
		f = s.Or(f, s.And(s.Var(v), s.Var(pairs+v)))
	}
	if !s.Exhausted {
		t.Error("the space was not exhausted")
	}
}
