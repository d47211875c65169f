package settings

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// TrackingTest is the comparison that a column gets when a person makes it tracked. It is nil if none can.
func TrackingTest(m *mapping.Mapping, column mapping.Column) program.Expr {
	scratch := *m
	scratch.NewVersion, column.Role = slices.Clone(m.NewVersion), mapping.Tracked
	value, ok := (&editor{m: &scratch, suggested: m}).fromSource(column)
	if !ok {
		return nil
	}
	return program.Differs(asStored(value, column), old(column))
}
