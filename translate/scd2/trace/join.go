package trace

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

// member is a relation of a FROM clause. The conditions of inner joins are not here: they join the WHERE clause.
type member struct {
	relation     program.Relation
	on           program.Expr
	outer, first bool
}

func (j member) hasOwnCondition() bool { return j.outer || j.first }

func flatten(relation program.Relation) (members []member, conditions []program.Expr) {
	join, ok := relation.(*program.Join)
	switch {
	case relation == nil:
		return nil, nil
	case !ok || join.Kind == program.FullJoin:
		return []member{{relation: relation}}, nil
	case join.Kind == program.RightJoin:
		members, conditions = flatten(join.Right)
		return append(members, member{relation: join.Left, on: join.On, outer: true}), conditions
	}
	members, conditions = flatten(join.Left)
	if join.Kind == program.LeftJoin || join.FirstMatch {
		return append(members, member{relation: join.Right, on: join.On, outer: join.Kind == program.LeftJoin, first: join.FirstMatch}), conditions
	}
	right, more := flatten(join.Right)
	return append(members, right...), slices.Concat(conditions, more, program.Conjuncts(join.On))
}

// joiner places the members of one FROM clause in an order in which lookups follow the rows that they are for.
type joiner struct {
	*machine
	pending    []member
	conditions []program.Expr
}

// pairsPerStep is how many pairs of a member and a condition can be looked at for one step of the budget.
const pairsPerStep = 64

// from returns the tuples of a FROM clause that pass the condition.
func (m *machine) from(relation program.Relation, where program.Expr, outer tuple) []tuple {
	j := &joiner{machine: m}
	j.pending, j.conditions = flatten(relation)
	j.conditions = append(j.conditions, program.Conjuncts(where)...)
	tuples := j.applyReady([]tuple{outer})
	for len(j.pending) > 0 {
		if !m.Spend(len(j.pending) * len(j.conditions) / pairsPerStep) {
			return nil
		}
		i := j.next(len(tuples) > 0 && tuples[0].in != outer.in)
		next := j.pending[i]
		j.pending = slices.Delete(j.pending, i, i+1)
		tuples = j.applyReady(j.place(tuples, next, outer))
	}
	return tuples
}

func (j *joiner) mentions(e program.Expr, relation program.Relation) bool {
	return hasAlias(relation, j.aliasesIn(e))
}

func hasAlias(relation program.Relation, aliases []string) bool {
	if join, ok := relation.(*program.Join); ok {
		return hasAlias(join.Left, aliases) || hasAlias(join.Right, aliases)
	}
	return slices.Contains(aliases, program.Alias(relation))
}

// aliasesIn lists the relations that e reads.
func (m *machine) aliasesIn(e program.Expr) []string {
	aliases, known := m.mentioned[e]
	if known {
		return aliases
	}
	note := func(alias string) {
		if !slices.Contains(aliases, alias) {
			aliases = append(aliases, alias)
		}
	}
	program.Contains(e, func(e program.Expr) bool {
		switch e := e.(type) {
		case *program.Column:
			note(e.Table)
		case *program.RowID:
			note(e.Table)
		case *program.Subquery:
			for _, column := range m.survey.Of(e.Query).Free {
				note(column.Table)
			}
		}
		return false
	})
	m.mentioned[e] = aliases
	return aliases
}

// waits reports whether e reads a pending member other than the given one.
func (j *joiner) waits(e program.Expr, except program.Relation) bool {
	if len(j.pending) == 0 {
		return false
	}
	aliases := j.aliasesIn(e)
	return slices.ContainsFunc(j.pending, func(p member) bool { return p.relation != except && hasAlias(p.relation, aliases) })
}

func (j *joiner) next(started bool) int {
	ready := slices.IndexFunc(j.pending, func(p member) bool {
		switch {
		case p.hasOwnCondition():
			return started && !j.waits(p.on, p.relation)
		case !j.isLookup(p.relation):
			return true
		}
		return started && slices.ContainsFunc(j.conditions, func(e program.Expr) bool {
			return j.links(e, p.relation) && !j.waits(e, p.relation)
		})
	})
	return max(ready, 0)
}

// links reports whether e compares something of the relation with something that is not.
func (j *joiner) links(e program.Expr, relation program.Relation) bool {
	test, ok := e.(*program.Operation)
	if !ok || test.Op < program.Same || test.Op > program.GreaterOrEqual || test.Op == program.NotEqual {
		return false
	}
	readsRow := func(e program.Expr) bool {
		_, isColumn := e.(*program.Column)
		_, isVariable := e.(*program.Variable)
		return isColumn || isVariable
	}
	return j.mentions(test.Args[0], relation) != j.mentions(test.Args[1], relation) &&
		program.Contains(test.Args[0], readsRow) && program.Contains(test.Args[1], readsRow)
}

func (j *joiner) applyReady(tuples []tuple) []tuple {
	j.conditions = slices.DeleteFunc(j.conditions, func(e program.Expr) bool {
		if j.waits(e, nil) {
			return false
		}
		for i := range tuples {
			tuples[i] = j.filter(tuples[i], e)
		}
		return true
	})
	return slices.DeleteFunc(tuples, func(t tuple) bool { return t.when == logic.False })
}

func (j *joiner) place(tuples []tuple, next member, outer tuple) []tuple {
	if j.isLookup(next.relation) {
		return j.placeLookup(tuples, next)
	}
	rows := j.relation(next.relation, tuple{when: logic.True, in: outer.in})
	var joined []tuple
	for _, left := range tuples {
		if j.Exhausted {
			return nil
		}
		matched := logic.False
		for _, right := range rows {
			both := j.filter(j.combine(left, right, outer), next.on)
			if next.first {
				both.when = j.Without(both.when, matched)
			}
			if both.when != logic.False && !j.spent() {
				joined = append(joined, both)
				if next.hasOwnCondition() {
					matched = j.Or(matched, both.when)
				}
			}
		}
		if next.outer {
			joined = append(joined, j.blank(left, next.relation, j.Without(left.when, matched)))
		}
	}
	return joined
}

// combine adds to left the rows that right binds beyond outer.
func (m *machine) combine(left, right, outer tuple) tuple {
	for in := right.in; in != outer.in; in = in.outer {
		row := *in
		row.outer, left.in = left.in, &row
	}
	left.when, left.distinct, left.sort = m.And(left.when, right.when), left.distinct || right.distinct, right.sort
	left.full = left.full || right.full
	return left
}

func (j *joiner) placeLookup(tuples []tuple, next member) []tuple {
	alias := program.Alias(next.relation)
	conditions := program.Conjuncts(next.on)
	if !next.hasOwnCondition() {
		j.conditions = slices.DeleteFunc(j.conditions, func(e program.Expr) bool {
			if !j.mentions(e, next.relation) || j.waits(e, nil) || !j.links(e, next.relation) && !onlyReads(e, alias) {
				return false
			}
			// A comparison with the target is a test for a change, not part of the lookup.
			if slices.ContainsFunc(tuples, func(t tuple) bool {
				return j.value(e, j.trial(t, alias)).Reads&term.Target != 0 && !j.settlesPure(e, t, alias)
			}) {
				return false
			}
			conditions = append(conditions, e)
			return true
		})
	}
	for i, t := range tuples {
		joined, matched := j.lookUp(t, next, conditions)
		if !next.outer {
			joined.when = j.And(joined.when, matched)
		}
		tuples[i] = joined
	}
	return tuples
}

func (j *joiner) settlesPure(e program.Expr, t tuple, alias string) bool {
	return j.lookupCondition(t, alias, []program.Expr{e}).Pure()
}

func onlyReads(e program.Expr, alias string) bool {
	return !program.Contains(e, func(e program.Expr) bool {
		column, isColumn := e.(*program.Column)
		_, isSubquery := e.(*program.Subquery)
		return isSubquery || isColumn && column.Table != alias
	})
}

// relation returns the tuples of one member that is not a lookup.
func (m *machine) relation(relation program.Relation, outer tuple) []tuple {
	var from *table
	switch r := relation.(type) {
	case *program.Join:
		if r.Kind == program.FullJoin {
			tuples := m.fullJoin(r, outer)
			for i := range tuples {
				tuples[i].full = true
			}
			return tuples
		}
		return m.from(r, nil, outer)
	case *program.Scan:
		if from = m.tables[r.Table]; from == nil {
			return m.inputRows(outer, r.Alias, survey.Input{Scan: r})
		}
		if r.Table == m.Table.Name && !slices.Contains(m.Lookers, m.Step) {
			m.Lookers = append(m.Lookers, m.Step)
		}
	case *program.Derived:
		from = m.query(r.Query, outer)
	}
	tuples := make([]tuple, 0, len(from.rows))
	for _, row := range from.rows {
		if row.When != logic.False {
			tuples = append(tuples, m.with(outer, program.Alias(relation), from, row))
		}
	}
	return tuples
}

func (m *machine) fullJoin(join *program.Join, outer tuple) []tuple {
	lefts, rights := m.from(join.Left, nil, outer), m.from(join.Right, nil, outer)
	rightMatched := make([]logic.Formula, len(rights))
	var joined []tuple
	for _, left := range lefts {
		if m.Exhausted {
			return nil
		}
		matched := logic.False
		for i, right := range rights {
			both := m.filter(m.combine(left, right, outer), join.On)
			joined = append(joined, both)
			matched, rightMatched[i] = m.Or(matched, both.when), m.Or(rightMatched[i], both.when)
		}
		joined = append(joined, m.blank(left, join.Right, m.Without(left.when, matched)))
	}
	for i, right := range rights {
		joined = append(joined, m.blank(right, join.Left, m.Without(right.when, rightMatched[i])))
	}
	return slices.DeleteFunc(joined, func(t tuple) bool { return t.when == logic.False })
}
