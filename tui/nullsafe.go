package tui

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate/report"
	"scd2hive/translate/scd2/mapping"
)

// nullBlind returns the columns whose comparison misses NULL in a mapping, which may be nil.
func nullBlind(m *mapping.Mapping) []string {
	if m == nil {
		return nil
	}
	var columns []string
	for _, comparison := range m.Comparisons {
		if comparison.NullBlind {
			columns = append(columns, comparison.Columns...)
		}
	}
	return columns
}

func (s *session) wasNullBlind(column string) bool {
	return slices.Contains(nullBlind(s.load.Suggested), column)
}

// toggleNullSafe changes the column's comparison, which it may share with other columns.
func (s *session) toggleNullSafe(column string) tea.Cmd {
	blind := nullBlind(s.load.Mapping)
	if slices.Contains(blind, column) {
		d := s.load.Decisions()
		d.NullSafe = append(d.NullSafe, column)
		return s.decide(d, "The comparison of "+column+" now sees changes to and from NULL")
	}
	for _, comparison := range s.load.Suggested.Comparisons {
		if slices.Contains(comparison.Columns, column) {
			blind = append(blind, comparison.Columns...)
		}
	}
	return s.keepBlind(blind, column+" is compared as in the job again")
}

// keepBlind makes every other comparison NULL-safe by name, since a choice for all has no exceptions.
func (s *session) keepBlind(blind []string, what string) tea.Cmd {
	d := s.load.Decisions()
	d.NullSafe = slices.DeleteFunc(nullBlind(s.load.Suggested), func(name string) bool { return slices.Contains(blind, name) })
	if d.AllNullSafe = nil; s.load.Defaults().AllNullSafe != nil {
		d.AllNullSafe = new(false)
	}
	return s.decide(d, what)
}

func (s *session) allNullSafe() action {
	return keyAllNullSafe.starts(func() tea.Cmd {
		blind := nullBlind(s.load.Mapping)
		if len(blind) == 0 {
			return s.keepBlind(nullBlind(s.load.Suggested), "Every column is compared as in the job again")
		}
		d := s.load.Decisions()
		d.NullSafe, d.AllNullSafe = nil, new(true)
		return s.decide(d, "Changes to and from NULL are now seen in "+report.Count(len(blind), "more column"))
	}).onlyIf(!inSteps(s.load), "The steps form compares as the job does.").
		onlyIf(s.load != nil && len(nullBlind(s.load.Suggested)) > 0, "No comparison of this load is blind to NULL.")
}
