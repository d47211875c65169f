package interp

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

// scanner builds a loop that sets the bindings of a FROM clause to each of its rows in turn, and calls visit.
type scanner func(visit func()) (loop func())

func (s *Scope) relation(relation program.Relation) scanner {
	switch r := relation.(type) {
	case *program.Scan:
		t := s.m.Table(r.Table)
		return s.m.scan(s.BindTable(r.Alias, t), func() []Row { return t.Rows })
	case *program.Derived:
		rows := s.outer.Query(r.Query)
		return s.m.scan(s.BindQuery(r.Alias, r.Query), rows)
	case *program.Join:
		return s.join(r)
	}
	return func(visit func()) func() { return visit }
}

// fewTables is the most that are joined in full before WHERE sees a row.
const fewTables = 3

// filtered is relation, but among many tables it drops a row as soon as two columns differ that WHERE equates. The rows
// of "from a, b, c, ..." would otherwise be exponentially many.
func (s *Scope) filtered(relation program.Relation, where program.Expr) scanner {
	if len(program.Members(relation)) > fewTables {
		s.equated = map[string][][2]*program.Column{}
		for _, conjunct := range program.Conjuncts(where) {
			if test, ok := conjunct.(*program.Operation); ok && test.Op == program.Equal {
				a, _ := test.Args[0].(*program.Column)
				if b, _ := test.Args[1].(*program.Column); a != nil && b != nil {
					s.equated[a.Table] = append(s.equated[a.Table], [2]*program.Column{a, b})
					s.equated[b.Table] = append(s.equated[b.Table], [2]*program.Column{b, a})
				}
			}
		}
		// Only on the left of inner and left joins does a missing row make no other appear.
		for join, ok := relation.(*program.Join); ok && join.Kind <= program.LeftJoin; join, ok = join.Left.(*program.Join) {
			if join.Kind == program.InnerJoin && !join.FirstMatch {
				s.prunable = append(s.prunable, join)
			}
		}
	}
	return s.relation(relation)
}

// pruned adds to a join's condition the equalities of WHERE between its right side and the rows before it.
func (s *Scope) pruned(j *program.Join, on func() bool) func() bool {
	if !slices.Contains(s.prunable, j) {
		return on
	}
	var pairs [][2]Formula
	for _, columns := range s.equated[program.Alias(j.Right)] {
		if slices.ContainsFunc(s.bindings, func(b *Binding) bool { return b.alias == columns[1].Table }) {
			pairs = append(pairs, [2]Formula{s.column(columns[0]), s.column(columns[1])})
		}
	}
	differ := func(pair [2]Formula) bool {
		a, b := pair[0](), pair[1]()
		if a.IsNull() || b.IsNull() {
			return true
		}
		order, err := value.Compare(a, b)
		return order != 0 && err == nil
	}
	return func() bool { return on() && (s.m.probing || !slices.ContainsFunc(pairs, differ)) }
}

func (m *Machine) scan(binding *Binding, rows rowSource) scanner {
	return func(visit func()) func() {
		return func() {
			for _, binding.Row = range rows() {
				if !m.proceed() {
					return
				}
				visit()
			}
		}
	}
}

// side is one input of a join.
type side struct {
	scan     scanner
	bindings []*Binding
}

func (s *Scope) side(relation program.Relation) side {
	first := len(s.bindings)
	scan := s.relation(relation)
	return side{scan, s.bindings[first:]}
}

func (s *Scope) join(j *program.Join) scanner {
	left, right := s.side(j.Left), s.side(j.Right)
	on, skip := s.pruned(j, s.Condition(j.On)), func() {}
	return func(visit func()) func() {
		unmatched := skip
		if j.Kind == program.LeftJoin || j.Kind == program.FullJoin {
			unmatched = visit
		}
		fromLeft := nestedLoop(left, right, on, j.FirstMatch, visit, unmatched)
		if j.Kind == program.InnerJoin || j.Kind == program.LeftJoin {
			return fromLeft
		}
		// The second loop is built only when it runs: in a chain of full joins, each one doubles the loops.
		return func() {
			fromLeft()
			nestedLoop(right, left, on, true, skip, visit)()
		}
	}
}

// nestedLoop calls pair for each match, and single for each outer row that has none.
func nestedLoop(outer, inner side, on func() bool, firstOnly bool, pair, single func()) func() {
	matched := false
	search := inner.scan(func() {
		if (!matched || !firstOnly) && on() {
			matched = true
			pair()
		}
	})
	return outer.scan(func() {
		matched = false
		if search(); !matched {
			for _, binding := range inner.bindings {
				binding.Row = nil
			}
			single()
		}
	})
}
