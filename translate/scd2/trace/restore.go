package trace

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

// restore takes an inserted row that has the start or the surrogate key of a removed one for that row, put back. So a
// job that rebuilds its table reads as one that updates it. The inserted row is left with its other cases.
func (m *machine) restore(into *table, row *Row) {
	for _, old := range m.olds {
		back := m.And(row.When, m.Without(m.Var(old.Exists), old.When))
		if back != logic.False {
			back = m.And(back, m.identifies(row, old))
		}
		if back == logic.False {
			continue
		}
		row.When, old.When, old.Values = m.Without(row.When, back), m.Or(old.When, back), slices.Clone(old.Values)
		m.noteWrite(into, old.Row, back, nil)
		var columns []string
		changes := logic.False
		for i, value := range m.withoutStamps(row, old, back) {
			var cases []term.Case
			for _, c := range m.Cases(value) {
				if c.When = m.And(c.When, back); c.When != logic.False {
					cases = append(cases, c)
					if c.Value != old.Before[i] {
						changes, columns = m.Or(changes, c.When), append(columns, m.Table.Columns[i].Name)
					}
				}
			}
			old.Values[i] = m.Choose(old.Values[i], cases...)
		}
		if changes != logic.False {
			m.noteWrite(into, old.Row, changes, slices.Compact(columns))
		}
	}
}

// withoutStamps returns a restored row's values, but keeps its old stamps of the run where it gets no new end.
// The template leaves such a row as it is.
func (m *machine) withoutStamps(row *Row, old Old, back logic.Formula) []*term.Term {
	values, unchanged := slices.Clone(row.Values), back
	var stamps []int
	for i, value := range values {
		name := m.Table.Columns[i].Name
		if value.Reads != 0 && value.Reads&^(term.Clock|term.Param) == 0 && name != m.From && name != m.To && name != m.Flag {
			stamps = append(stamps, i)
		} else if old.Before[i].Known != nil {
			unchanged = m.And(unchanged, m.Or(m.takes(value, old.Before[i]), m.takes(value, old.Before[i].Known)))
		} else if name == m.To {
			unchanged = m.And(unchanged, m.takes(value, old.Before[i]))
		}
	}
	if unchanged == logic.False {
		return values
	}
	for _, i := range stamps {
		values[i] = m.Choose(values[i], term.Case{When: unchanged, Value: old.Before[i]})
		m.refuseOnce(finding.StampNotRenewed, "the job gives "+m.Table.Columns[i].Name+" the run's value in rows that do not change")
	}
	return values
}

func (m *machine) identifies(row *Row, old Old) (when logic.Formula) {
	for _, column := range append([]string{m.From}, m.Serials...) {
		if i, ok := m.Index[column]; ok {
			when = m.Or(when, m.takes(row.Values[i], old.Before[i]))
		}
	}
	return when
}

// takes says when t is the very term value.
func (m *machine) takes(t, value *term.Term) logic.Formula {
	for _, c := range m.Cases(t) {
		if c.Value == value {
			return c.When
		}
	}
	return logic.False
}

// dropKeyless leaves out a row that takes its whole key from the side of an outer join that found nothing.
func (m *machine) dropKeyless(row *Row) {
	keyless := row.When
	for _, key := range m.Keys {
		keyless = m.And(keyless, m.takes(row.Values[m.Index[key]], m.Null))
	}
	// A source row whose own key is NULL is another matter.
	if m.GivenBy(keyless, func(v logic.Var) (bool, bool) { return false, m.Atom(v).Kind == term.Null }) == logic.False {
		return
	}
	row.When = m.Without(row.When, keyless)
	m.refuseOnce(finding.RowWithoutKey, "the job also inserts rows in which "+strings.Join(m.Keys, ", ")+" is NULL")
}

// exchange takes a closed copy of the current row for that row, and the row that was overwritten for the new version.
func (m *machine) exchange() {
	start, ok := m.Index[m.From]
	if !ok {
		return
	}
	current := m.Current
	for _, row := range m.Inserted {
		aside := m.And(row.When, m.takes(row.Values[start], current.Before[start]))
		if aside = m.Without(aside, m.takes(current.Values[start], current.Before[start])); aside == logic.False {
			continue
		}
		copied, overwritten := row.Values, current.Values
		row.Values, current.Values = slices.Clone(copied), slices.Clone(overwritten)
		for i := range copied {
			opened := m.settle(overwritten[i], aside)
			row.Values[i] = m.Choose(copied[i], term.Case{When: aside, Value: cmp.Or(opened.Known, opened)})
			current.Values[i] = m.Choose(overwritten[i], term.Case{When: aside, Value: copied[i]})
		}
		m.Writes = append(m.Writes, Write{Step: row.By, Row: current.Row, When: aside, Columns: []string{m.To, m.Flag}})
	}
}
