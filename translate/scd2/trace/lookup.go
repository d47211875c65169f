package trace

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

// lookup is a relation from outside that is joined to an input's row.
type lookup struct {
	key      string
	relation program.Relation
	on       program.Expr
	first    bool
	// optional says that some statement keeps the rows for which nothing matches.
	optional bool
	// matched is a column that is NULL exactly when nothing matched.
	matched *program.Column
}

const matchMarker = "matched_row"

// lookUp joins an outside relation to a tuple, and says when a row matched.
func (m *machine) lookUp(t tuple, join member, conditions []program.Expr) (joined tuple, matched logic.Formula) {
	alias := program.Alias(join.relation)
	if alias == "" {
		m.refuse(finding.Unsupported, "an outer join to a group of joined tables in parentheses")
		return m.blank(t, join.relation, t.when), logic.False
	}
	on := m.lookupCondition(t, alias, conditions)
	switch {
	case on == m.No:
		return m.blank(t, join.relation, t.when), logic.False
	case !on.Pure():
		unknown := m.Unknown("a lookup by " + program.Format(program.AllOf(conditions...)) + ", which depends on the target's rows")
		t.in = &scope{alias: alias, outer: t.in, columns: func(*program.Column) *term.Term { return unknown }}
		return t, m.Truth(unknown).True
	}
	found := m.lookup(join, m.Own(on), t)
	found.optional = found.optional || join.outer
	reads := term.Source
	if on.Reads&term.Rows == term.KeyList {
		reads = term.KeyList
	}
	column := func(column *program.Column) *term.Term {
		return m.outsideColumn(program.Alias(found.relation), column, reads, on.OtherKey)
	}
	t.in = &scope{alias: alias, outer: t.in, columns: column}
	return t, m.Not(m.IsNull(column(found.matched)))
}

// self stands for the looked-up row while its condition is built, so that equal lookups get equal conditions.
const self = "\x00self"

func (m *machine) trial(t tuple, alias string) tuple {
	t.in = &scope{alias: alias, outer: t.in, columns: func(column *program.Column) *term.Term {
		return m.outsideColumn(self, column, term.Query, 0)
	}}
	return t
}

func (m *machine) lookupCondition(t tuple, alias string, conditions []program.Expr) *term.Term {
	t = m.trial(t, alias)
	parts := []*term.Term{}
	for _, condition := range conditions {
		part := m.value(condition, t)
		if part.Is(program.Equal) {
			sides := []*term.Term{m.bySource(part.Args[0], t.when), m.bySource(part.Args[1], t.when)}
			if sides[1].Any(isSelf) {
				slices.Reverse(sides)
			}
			part = m.Apply(program.Equal, sides...)
		}
		// Only a constant, or a comparison with NULL, can be decided here.
		decidable := part.Reads == 0 || part.Any(func(t *term.Term) bool { return t == m.Null })
		if decidable && m.Truth(part).True == logic.False {
			return m.No
		}
		if !decidable || m.Truth(part).True != logic.True {
			parts = append(parts, part)
		}
	}
	if len(parts) == 0 {
		return m.Yes
	}
	slices.SortFunc(parts, func(x, y *term.Term) int { return term.ByAge(m.Own(x), m.Own(y)) })
	return m.Apply(program.And, parts...)
}

// bySource settles a value, and gives a key of the target as the source's where our source row is in hand.
func (m *machine) bySource(t *term.Term, when logic.Formula) *term.Term {
	t = m.settle(t, when)
	for _, match := range m.KeyMatches {
		switch {
		case match.Target != t || match.Source.Reads&term.Rows != term.Source || m.Source == nil:
		case m.Implies(when, m.Var(m.Source.Exists)):
			return match.Source
		case m.Implies(when, m.Var(m.SecondRowOf(m.Source))):
			return m.For(match.Source, SecondRow)
		}
	}
	return t
}

// Says words a test for a finding. One that asks whether a lookup missed names the table.
func (t *Trace) Says(atom *term.Atom) string {
	for _, l := range t.lookups {
		if scan, ok := l.relation.(*program.Scan); ok && atom.Kind == term.Null && atom.X.String() == program.Format(l.matched) {
			return scan.Table.String() + " has no row for it"
		}
	}
	return t.Test(atom).String()
}

func isSelf(t *term.Term) bool {
	column, ok := t.Expr.(*program.Column)
	return ok && column.Table == self
}

func (m *machine) lookup(join member, on *term.Term, t tuple) *lookup {
	key := printOf(m.fixed(join.relation, "", t)) + strconv.FormatBool(join.first) + on.String()
	if i := slices.IndexFunc(m.lookups, func(l *lookup) bool { return l.key == key }); i >= 0 {
		return m.lookups[i]
	}
	alias := m.freshAlias(program.Alias(join.relation), "lkp")
	found := &lookup{key: key, relation: m.fixed(join.relation, alias, t), first: join.first}
	found.matched = &program.Column{Table: alias, Name: matchMarker, Type: program.Type{Kind: program.NumberType}}
	for _, part := range slices.Backward(on.Conjuncts()) {
		if part.Is(program.Equal) && isSelf(part.Args[0]) {
			column := part.Args[0].Expr.(*program.Column)
			found.matched = &program.Column{Table: alias, Name: column.Name, Type: column.Type}
		}
	}
	if on != m.Yes {
		found.on = (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
			if column, ok := e.(*program.Column); ok && column.Table == self {
				return &program.Column{Table: alias, Name: column.Name, Type: column.Type}
			}
			return e
		}}).Expr(on.Expr)
	}
	m.lookups = append(m.lookups, found)
	return found
}

func printOf(relation program.Relation) string {
	if derived, ok := relation.(*program.Derived); ok {
		return survey.Print(derived.Query)
	}
	return survey.Print(&program.Select{From: relation})
}
