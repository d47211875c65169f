package trace

import (
	"maps"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

func (m *machine) testedSoFar() map[string]bool { return maps.Clone(m.Tested) }

// undoes records a step as an undo if it comes before every other write on the target, looks at nothing but the
// row itself, and on a usual night leaves the rows as they are.
func (m *machine) undoes(into *table, alias string, where program.Expr, set []program.Assignment, changes []change) bool {
	if !m.isTarget(into) || len(m.Writes) > 0 || m.loops > 0 || where == nil {
		return false
	}
	for _, c := range changes {
		if c.row == m.Closed.Row || set == nil || !m.staysOpen(set, c.values) {
			return false
		}
	}
	row := m.with(tuple{when: logic.True}, alias, into, m.Current.Row)
	undo := Undo{Step: m.Step, Where: m.value(where, row)}
	reads := undo.Where.Reads
	if set != nil {
		undo.Set = map[string]*term.Term{}
		columns, values := m.assignments(set, row)
		for i, column := range columns {
			undo.Set[column] = values[i]
			reads |= values[i].Reads
		}
		if !m.staysOpen(set, values) {
			return false
		}
	}
	if reads&(term.Source|term.KeyList|term.Choice|term.Unknown|term.Generated) != 0 || m.path != logic.True {
		return false
	}
	m.Undos = append(m.Undos, undo)
	return true
}

// staysOpen reports whether an update sets the open end or the current flag, and only to their open values.
func (m *machine) staysOpen(set []program.Assignment, values []*term.Term) bool {
	open := map[string]*program.Literal{m.To: m.OpenEnd, m.Flag: m.FlagOn}
	for i, assignment := range set {
		if value, ok := open[assignment.Column]; ok && !constant.Same(m.settle(values[i], logic.True).Constant(), value) {
			return false
		}
	}
	return slices.ContainsFunc(set, func(a program.Assignment) bool { return open[a.Column] != nil })
}
