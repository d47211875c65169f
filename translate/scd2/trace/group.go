package trace

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

type sortKey struct {
	value                  *term.Term
	descending, nullsFirst bool
}

func (m *machine) sortKeys(orders []program.Order, t tuple) []sortKey {
	keys := make([]sortKey, len(orders))
	for i, order := range orders {
		keys[i] = sortKey{m.value(order.Value, t), order.Descending, order.NullsFirst}
	}
	return keys
}

// precedes says when one row sorts before another. Where they are level, it is tie.
func (m *machine) precedes(x, y []sortKey, tie bool) logic.Formula {
	if len(x) == 0 || len(y) == 0 {
		return logic.Of(tie)
	}
	op, key, other := program.Less, x[0].value, y[0].value
	if x[0].descending {
		op = program.Greater
	}
	byNull := m.Without(m.IsNull(other), m.IsNull(key))
	if x[0].nullsFirst {
		byNull = m.Without(m.IsNull(key), m.IsNull(other))
	}
	level := m.Truth(m.Apply(program.Same, key, other)).True
	if level != logic.False {
		level = m.And(level, m.precedes(x[1:], y[1:], tie))
	}
	return m.Or(m.Truth(m.Apply(op, key, other)).True, byNull, level)
}

// first keeps each tuple where it is the first in its order.
func (m *machine) first(tuples []tuple) []tuple {
	kept := slices.Clone(tuples)
	for i, t := range tuples {
		for k, other := range tuples {
			if k != i && m.Overlap(t.when, other.when) {
				kept[i].when = m.Without(kept[i].when, m.And(other.when, m.precedes(other.sort, t.sort, m.winsTie(other, t, k < i))))
			}
		}
	}
	return kept
}

// winsTie reports whether x goes before y where no order decides. Another key's row does, so that a limit on the
// rows of all keys shows as a dependence on that row.
func (m *machine) winsTie(x, y tuple, earlier bool) bool {
	strange := func(t tuple) bool {
		return slices.ContainsFunc(m.Atoms(t.when), func(atom *term.Atom) bool {
			return atom.Kind == term.Exists && atom.OfOtherKey() && atom.X.OtherKey != SecondRow && m.Implies(t.when, m.Var(atom.Var))
		})
	}
	if strange(x) != strange(y) {
		return strange(x)
	}
	return earlier
}

// alike returns the tuples, each limited to when it has the same values as t.
func (m *machine) alike(tuples []tuple, t tuple, by []program.Expr) []tuple {
	own := m.values(by, t)
	peers := slices.Clone(tuples)
	for i, other := range peers {
		peers[i].when = logic.False
		if m.Overlap(t.when, other.when) {
			peers[i].when = m.And(other.when, m.same(own, m.values(by, other)))
		}
	}
	return peers
}

// grouped folds tuples into groups if the block aggregates, and gives each tuple its peers.
func (m *machine) grouped(q *program.Select, tuples []tuple, outer tuple) []tuple {
	switch {
	case !q.Aggregates():
		peers := slices.Clone(tuples)
		for i := range tuples {
			tuples[i].peers = peers
		}
		return tuples
	case len(q.GroupBy) == 0:
		all := m.blank(outer, q.From, logic.True)
		all.peers = tuples
		return []tuple{m.filter(all, q.Having)}
	}
	var groups []tuple
	for i, t := range tuples {
		t.peers = m.alike(tuples, t, q.GroupBy)
		// Only a group with no aggregate is sure to mean the same for a source that repeats a key.
		t.distinct = t.distinct || !m.survey.Of(q).Folds
		for _, earlier := range t.peers[:i] {
			t.when = m.Without(t.when, earlier.when)
		}
		if t = m.filter(t, q.Having); t.when != logic.False {
			groups = append(groups, t)
		}
	}
	return groups
}

// noteFolding reports a block that tells a key's source rows apart, of which the trace has only one.
func (m *machine) noteFolding(q *program.Select, tuples []tuple) {
	if len(tuples) == 0 {
		return
	}
	picksBy := func(call *program.Call) (values []program.Expr) {
		if call.IsAggregate() && len(q.GroupBy) > 0 {
			return call.Args
		}
		if call.Over != nil && len(call.Over.PartitionBy) > 0 && len(call.Over.OrderBy) > 0 {
			return []program.Expr{call.Over.OrderBy[0].Value}
		}
		return nil
	}
	ofSource := func(e program.Expr) bool {
		_, isColumn := e.(*program.Column)
		return isColumn && !slices.ContainsFunc(tuples, func(t tuple) bool { return m.value(e, t).Reads&(term.Target|term.Generated) != 0 }) &&
			m.value(e, tuples[0]).Reads&term.Source != 0
	}
	for _, item := range q.Items {
		if program.Contains(item.Value, func(e program.Expr) bool {
			call, ok := e.(*program.Call)
			return ok && slices.ContainsFunc(picksBy(call), func(value program.Expr) bool { return program.Contains(value, ofSource) })
		}) {
			m.refuseOnce(finding.FoldsRows, program.Format(item.Value)+" is worked out as if each key had one source row")
			return
		}
	}
}

// count returns how many of the formulas hold.
func (m *machine) count(start int, formulas []logic.Formula) *term.Term {
	exactly := []logic.Formula{logic.True}
	for _, f := range formulas {
		if f == logic.False {
			continue
		}
		exactly = append(exactly, logic.False)
		for n := len(exactly) - 1; n > 0; n-- {
			exactly[n] = m.If(f, exactly[n-1], exactly[n])
		}
		exactly[0] = m.Without(exactly[0], f)
	}
	cases := make([]term.Case, len(exactly))
	for n, when := range exactly {
		cases[n] = term.Case{When: when, Value: m.Int(start + n)}
	}
	return m.Choose(m.Null, cases...)
}

// countRows is count for rows of a query. The closed row stands for any number of them, so if it is counted, or is
// the row that is being ranked, the count may be higher.
func (m *machine) countRows(start int, rows []logic.Formula, ranked logic.Formula) *term.Term {
	exact, more := m.count(start, rows), logic.False
	for _, when := range append(rows, ranked) {
		if m.Implies(when, m.Var(m.Closed.Exists)) {
			more = m.Or(more, m.And(when, m.Var(m.MoreClosed)))
		}
	}
	var cases []term.Case
	for _, c := range m.Cases(exact) {
		above := m.Leaf("above "+c.Value.String(), term.Term{
			Expr: &program.Variable{Name: "versions"}, Reads: term.Unknown, NotNull: true, Reason: "how many versions the key has",
		})
		m.floors[above], _ = constant.Whole(c.Value.Constant())
		cases = append(cases, term.Case{When: m.And(more, c.When), Value: above})
	}
	return m.Choose(exact, cases...)
}

func (m *machine) aggregate(call *program.Call, peers []tuple) *term.Term {
	var rows []tuple
	for _, peer := range peers {
		if peer.when == logic.False {
			continue
		}
		peer.sort = nil
		if len(call.Args) > 0 {
			value := m.value(call.Args[0], peer)
			peer.sort = append(m.sortKeys(keepOrder(call), peer), sortKey{value: value, descending: call.Name == "max"})
			if call.Keep == program.KeepAll {
				peer.when = m.Without(peer.when, m.IsNull(value))
			}
		}
		rows = append(rows, peer)
	}
	switch {
	case call.Name == "count" && !call.Distinct && call.Keep == program.KeepAll:
		present := make([]logic.Formula, len(rows))
		for i, row := range rows {
			present[i] = row.when
		}
		return m.countRows(0, present, logic.False)
	case (call.Name == "max" || call.Name == "min") && len(call.Args) == 1:
		var cases []term.Case
		for _, row := range m.first(rows) {
			cases = append(cases, term.Case{When: row.when, Value: row.sort[len(row.sort)-1].value})
		}
		return m.Choose(m.Null, cases...)
	}
	return m.Unknown(call.Name + " over rows that depend on the target")
}

func keepOrder(call *program.Call) []program.Order {
	if call.Keep == program.KeepLast {
		return reversed(call.Within)
	}
	return call.Within
}

func reversed(orders []program.Order) []program.Order {
	orders = slices.Clone(orders)
	for i := range orders {
		orders[i].Descending, orders[i].NullsFirst = !orders[i].Descending, !orders[i].NullsFirst
	}
	return orders
}

func (m *machine) window(call *program.Call, t tuple) *term.Term {
	peers := m.alike(t.peers, t, call.Over.PartitionBy)
	orders, offset := call.Over.OrderBy, 1
	if len(call.Args) > 1 {
		offset, _ = constant.Whole(constant.Value(call.Args[1]))
	}
	switch name := call.Name; {
	case name == "row_number" || name == "rank" || name == "dense_rank":
		var ahead []logic.Formula
		for _, peer := range m.following(t, peers, reversed(orders), name == "row_number") {
			ahead = append(ahead, peer.when)
		}
		return m.countRows(1, ahead, t.when)
	case (name == "lead" || name == "lag") && len(call.Args) > 0 && offset == 1 && !call.IgnoreNulls:
		if name == "lag" {
			orders = reversed(orders)
		}
		var cases []term.Case
		for _, next := range m.first(m.following(t, peers, orders, name == "lag")) {
			cases = append(cases, term.Case{When: next.when, Value: m.value(call.Args[0], next)})
		}
		otherwise := m.Null
		if len(call.Args) > 2 {
			otherwise = m.value(call.Args[2], t)
		}
		return m.Choose(otherwise, cases...)
	case len(orders) == 0 && call.Over.Frame == nil:
		return m.aggregate(call, peers)
	}
	return m.Unknown(call.Name + " over rows that depend on the target")
}

// following returns t's peers, each limited to when it sorts after t. tiesToEarlier counts those that are level with t
// and stand before it.
func (m *machine) following(t tuple, peers []tuple, orders []program.Order, tiesToEarlier bool) (after []tuple) {
	own := m.sortKeys(orders, t)
	position := slices.IndexFunc(t.peers, func(peer tuple) bool { return peer.in == t.in })
	for k, peer := range peers {
		if k != position && peer.when != logic.False {
			peer.sort = m.sortKeys(orders, peer)
			peer.when = m.And(peer.when, m.precedes(own, peer.sort, tiesToEarlier && k < position))
			after = append(after, peer)
		}
	}
	return after
}
