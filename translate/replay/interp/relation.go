package interp

import "scd2hive/translate/program"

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
	on, skip := s.Condition(j.On), func() {}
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
