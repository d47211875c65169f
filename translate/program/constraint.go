package program

import "slices"

// RejectsNull reports whether the database keeps NULL out of a column: by NOT NULL, or by a primary key that it enforces.
func (t *Table) RejectsNull(column ColumnDef) bool {
	if t.Inferred || t.Stands != "" {
		return false
	}
	return column.NotNull || slices.Contains(t.PrimaryKey, column.Name) &&
		slices.ContainsFunc(t.UniqueKeys, func(key UniqueKey) bool { return slices.Equal(key.Columns(), t.PrimaryKey) })
}
