package trace

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

// earlier is the alias of a second closed row, which is older than the first.
const earlier = "earlier"

// checkEarlierVersions proves that one closed row can stand for all, in a job that writes closed rows. It traces the
// night again with a second one: neither may have a say in what becomes of the other.
func (m *machine) checkEarlierVersions(steps []program.Step) (findings []finding.Finding) {
	first := slices.IndexFunc(m.Writes, func(w Write) bool { return w.Row == m.Closed.Row })
	if first < 0 || m.spent() {
		return nil
	}
	two := newMachine(m.survey, m.Model, m.define, m.budget)
	older := two.oldRow(earlier, term.Closed, 0)
	two.run(steps, older)
	note := func(code finding.Code, message string) {
		findings = append(findings, At(code, m.Writes[first].Step, message))
	}
	switch {
	case two.spent():
		note(finding.LimitExceeded, tooManyWays)
	case two.sways(two.Closed, older) || two.sways(older, two.Closed) || two.multiplies(older):
		note(finding.UnfitWrite, "the job drops, repeats or changes closed versions by comparing them with each other")
	case slices.ContainsFunc(two.Atoms(older.When), func(atom *term.Atom) bool {
		return atom.Y != nil && two.cells[term.MomentOf(atom.X).Origin].earlier && two.cells[term.MomentOf(atom.Y).Origin].earlier
	}):
		note(finding.EmptyVersionsKept, "the job drops closed versions by comparing their start with their end")
	}
	return findings
}

// sways reports whether another row's being there decides if a row keeps its values, while the key has a current row.
func (m *machine) sways(other, row Old) bool {
	for i, value := range row.Values {
		kept := m.Given(m.And(row.When, m.takes(value, row.Before[i])), logic.Values{m.Current.Exists: true})
		if m.Given(kept, logic.Values{other.Exists: true}) != m.Given(kept, logic.Values{other.Exists: false}) {
			return true
		}
	}
	return false
}

// multiplies reports whether a copy of either closed row is inserted only when there are both.
func (m *machine) multiplies(older Old) bool {
	both := m.And(m.Var(older.Exists), m.Var(m.Closed.Exists))
	return slices.ContainsFunc(m.Inserted, func(row *Row) bool {
		return m.Implies(row.When, both) && m.Overlap(row.When, m.Or(m.identifies(row, older), m.identifies(row, m.Closed)))
	})
}
