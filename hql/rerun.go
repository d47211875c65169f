package hql

import (
	"slices"
)

// A rerun is mostly told from the rows: a version that starts when tonight's would is this run's own. Where the rows
// cannot tell, the seal does, through these two columns of the before table.
var (
	isRerun = mark(newMark, "is_rerun")
	// highestBeforeRun is the highest surrogate key before the first attempt at this run.
	highestBeforeRun = mark(oldMark, "highest_before_run")
)

// openedByThisRun holds for a current row that the list's row replaces. It is absent if there is no telling.
func (w *writer) openedByThisRun(list []Assignment) Expr {
	start := w.start(list)
	// A start that never moves would make every change look like a correction, and no history would be kept.
	if !start.reads(newRow) && !start.has(anyHivevar) {
		return Expr{}
	}
	sameStart := Infix(start, "=", Old(w.Validity.From))
	if w.tellsFirstVersionsByKey() {
		return Or(sameStart, Infix(cast(Old(w.SurrogateKey), keyType), ">", highestBeforeRun))
	}
	return sameStart
}

// startTellsRun reports whether every row that a run inserts has the start that a rerun would give its successor.
func (w *writer) startTellsRun() bool {
	start := w.start(w.NewVersion)
	return !start.reads(oldRow) && (start.reads(newRow) || start.isSetByRun()) && start.Equal(w.start(w.NewKey))
}

// tellsFirstVersionsByKey reports whether a first version with a start of its own, such as 1900, is known as this run's
// by its surrogate key.
func (w *writer) tellsFirstVersionsByKey() bool {
	return w.Rewind == nil && !w.startTellsRun() && w.start(w.NewVersion).isSetByRun() && w.surrogateSequence() != ""
}

// versionsTwice reports whether only the seal can keep a rerun from opening each version again.
func (w *writer) versionsTwice() bool {
	return w.EveryRow && w.Rewind == nil && !w.startTellsRun() && !w.tellsFirstVersionsByKey()
}

// overwritesTwice reports whether an overwrite would fire again in a rerun, and change a stamp or a count.
func (w *writer) overwritesTwice(o Overwrite) bool {
	if o.UnlessVersioned && o.testsClosedRows() {
		return true
	}
	settlesItsTest := slices.ContainsFunc(o.Set, func(a Assignment) bool {
		return w.column(a.Column).Role != Audit && slices.Contains(o.Test.oldColumns(), a.Column)
	})
	return !settlesItsTest && slices.ContainsFunc(o.Set, func(a Assignment) bool {
		return a.Value.reads(oldRow) || !a.Value.reads(newRow)
	})
}

func (w *writer) asksSealForRerun() bool {
	return w.versionsTwice() || slices.ContainsFunc(w.Overwrites, w.overwritesTwice)
}

func (w *writer) remembersRun() bool { return w.asksSealForRerun() || w.tellsFirstVersionsByKey() }

// unlessRepeated holds in a first attempt, and in a rerun only if the source row has been corrected.
func (w *writer) unlessRepeated(list []Assignment) Expr {
	fromSource := slices.DeleteFunc(slices.Clone(list), func(a Assignment) bool {
		return !a.Value.reads(newRow) && w.column(a.Column).Role != DeletedMark
	})
	return Or(Format("not {1}", isRerun), w.corrects(fromSource))
}

// corrects holds when replacing the old row by the list's would change more than its stamps.
func (w *writer) corrects(list []Assignment) Expr {
	var tests []Expr
	for _, c := range w.Columns {
		value := w.corrected(list, c)
		isStamp := c.Role == Audit || value.Uses("current_timestamp") || value.Uses(VerbatimOp) && value.readsNoRow()
		if !isStamp && !value.Equal(Old(c.Name)) {
			tests = append(tests, differ(value, Old(c.Name)))
		}
	}
	if len(tests) == 0 {
		return False
	}
	return Or(tests...)
}

// corrected is a column's value when the list's row replaces the old row in place. The old row is then not the
// predecessor that the list expects, so nothing may advance from it a second time.
func (w *writer) corrected(list []Assignment, c Column) Expr {
	old, value := Old(c.Name), w.stored(list, c.Name)
	switch {
	case c.Name == w.Validity.From, c.Name == w.SurrogateKey, c.Role == Generated, c.Role == Counter:
		return old
	case slices.ContainsFunc(w.targetKeys(), old.Equal), (c.Role == ValidTo || c.Role == CurrentFlag) && w.isSameInEveryRow(c.Name):
		return old
	case value.readsNoRow():
		return w.keepingFirstVersionMark(list, c.Name)
	case !value.reads(oldRow):
		return value
	}
	readsOthers := slices.ContainsFunc(value.oldColumns(), func(name string) bool { return name != c.Name })
	if !value.reads(newRow) || readsOthers && c.Role != Tracked && c.Role != Hash {
		return old
	}
	// A value that settles, such as nvl(new, old), can be taken again. One that accumulates cannot.
	return ifElse(Infix(value.after(w.applied(list)...), "<=>", value), value, old)
}

// isSameInEveryRow reports whether all inserted rows get one constant in a column.
func (w *writer) isSameInEveryRow(column string) bool {
	first := w.stored(w.NewKey, column)
	return first.readsNoRow() && !slices.ContainsFunc(w.insertions(), func(list []Assignment) bool { return !w.stored(list, column).Equal(first) })
}

// keepingFirstVersionMark keeps a constant that only first versions get, such as a change type of I.
func (w *writer) keepingFirstVersionMark(list []Assignment, column string) Expr {
	value, first := w.stored(list, column), w.stored(w.NewKey, column)
	if !first.readsNoRow() || first.Equal(value) || !value.Equal(w.stored(w.NewVersion, column)) {
		return value
	}
	return ifElse(Infix(Old(column), "<=>", first), Old(column), value)
}

// closedByThisRun holds for a row with the end that this run gives to a key that is gone. It is absent unless the load
// has to reopen such a row when a corrected rerun brings its key back.
func (w *writer) closedByThisRun() Expr {
	to := w.Validity.To
	reopensByItself := w.Rewind != nil && !w.Rewind.Reopen.IsZero()
	if w.Deletes.Policy != CloseRow || to == "" || reopensByItself || !w.stored(w.Deletes.Close, to).isSetByRun() {
		return Expr{}
	}
	return Infix(Old(to), "=", w.closed(w.Deletes.Close, to))
}

func (w *writer) reopens() bool { return !w.closedByThisRun().IsZero() }

// reopened undoes the closing of a deleted key, on the joined rows.
func (w *writer) reopened() []Assignment {
	if !w.reopens() {
		return nil
	}
	var undone []Assignment
	for _, a := range w.Deletes.Close {
		open := w.stored(w.NewVersion, a.Column)
		if a.Column == w.Validity.To {
			open = w.openEnd()
		}
		if open.readsNoRow() {
			undone = append(undone, Assignment{Column: a.Column, Value: ifElse(And(wasClosed, w.isLive()), open, Old(a.Column))})
		}
	}
	return undone
}
