package hql

// The template's slots read two rows, whose columns get their alias only where a slot is used.

func (e Expr) readsNoRow() bool { return !e.has(anyRow) }

// isSetByRun reports whether the expression is the same for all rows of a run, and depends on the run's hivevars.
func (e Expr) isSetByRun() bool { return e.readsNoRow() && e.has(anyHivevar) }

// oldColumns lists the columns of the old row that the expression reads.
func (e Expr) oldColumns() []string { return e.names(1 << oldRow) }

// after gives the expression's value for the old row once the assignments have been made to it.
func (e Expr) after(assignments ...Assignment) Expr {
	if len(assignments) == 0 {
		return e
	}
	return e.replaced(1<<oldRow, func(column Expr) Expr {
		if a, ok := assignmentTo(assignments, column.text); ok && !a.Value.IsZero() {
			return a.Value
		}
		return column
	})
}

// on puts the expression over a relation whose columns have the user's own names.
func (e Expr) on(alias string) Expr {
	return e.replaced(anyRow, func(column Expr) Expr { return Ref(alias, column.text) })
}

// in puts the expression over one of the template's relations. There the user's columns begin with new_ or old_ and
// the template's own never do, so no names collide.
func (e Expr) in(alias string) Expr { return e.between(alias, alias) }

// between is in for a join, where each row has its own alias.
func (e Expr) between(newAlias, oldAlias string) Expr {
	return e.replaced(anyRow, func(column Expr) Expr {
		if column.row == newRow || column.row == newMark {
			return Ref(newAlias, column.name())
		}
		return Ref(oldAlias, column.name())
	})
}

// name is a column's name in the template's relations.
func (e Expr) name() string {
	return [...]string{newRow: "new_", oldRow: "old_", newMark: "", oldMark: ""}[e.row] + e.text
}
