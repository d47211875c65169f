package hql

import (
	"slices"
	"strconv"
)

// overwriteMark is the column of tmp_main that says whether an overwrite's test holds for the current row.
func overwriteMark(index int) Expr { return mark(newMark, "overwrite_"+strconv.Itoa(index+1)) }

func (w *writer) overwriteTest(o Overwrite) Expr {
	if w.overwritesTwice(o) {
		return And(o.Test, w.unlessRepeated(o.Set))
	}
	return o.Test
}

// overwriteBranches lists what the overwrites store in a column, the later first. applies is absent for one that
// cannot reach the row.
func (w *writer) overwriteBranches(column string, applies func(index int) Expr) []branch {
	var branches []branch
	for i, o := range slices.Backward(w.Overwrites) {
		if _, isSet := assignmentTo(o.Set, column); isSet && !applies(i).IsZero() {
			branches = append(branches, branch{applies(i), w.stored(o.Set, column)})
		}
	}
	return branches
}

func (w *writer) overwritesCurrent(index int) Expr {
	if w.Overwrites[index].UnlessVersioned {
		return And(overwriteMark(index), actionIs(keepRow))
	}
	return overwriteMark(index)
}

func (w *writer) overwritesClosing(index int) Expr {
	if w.Overwrites[index].UnlessVersioned {
		return Expr{}
	}
	return overwriteMark(index)
}

// overwritesPast reads a closed row as Old, beside its key's row of tmp_main.
func (w *writer) overwritesPast(index int) Expr {
	o := w.Overwrites[index]
	switch {
	case o.Scope == CurrentRow:
		return Expr{}
	case !o.testsClosedRows():
		return w.overwritesCurrent(index)
	case o.UnlessVersioned:
		// In a rerun, a key that the first attempt versioned looks like one that stayed, unless it has been corrected.
		stayed := And(actionIs(keepRow), Or(Format("not {1}", isRerun), overwriteMark(index)))
		return And(Or(actionIs(insertKey), stayed), w.overwriteTest(o))
	}
	return And(isNotNull(inSource), w.overwriteTest(o))
}

// testsClosedRows reports whether a closed row is overwritten whatever the test says of the current one.
func (o Overwrite) testsClosedRows() bool {
	return o.Scope == EachVersion || o.Scope == AllVersions && o.Test.IsZero()
}

func (w *writer) overwritesHistory() bool {
	return slices.ContainsFunc(w.Overwrites, func(o Overwrite) bool { return o.Scope != CurrentRow })
}

// historyCTEs and history give the rows that take no part in the lookup. Unless the job overwrites them, they pass
// through without a shuffle.
func (w *writer) historyCTEs() []cte {
	if !w.overwritesHistory() {
		return nil
	}
	past := selectFrom(w.oldItems(), w.from(w.pastRows()))
	live := ofMain(slices.Concat(w.newColumns(), w.overwriteMarks(), []Expr{actionOf}), w.isLive())
	values := mapped(w.Columns, func(c Column) Item {
		value := choose(w.overwriteBranches(c.Name, w.overwritesPast), Old(c.Name))
		return Item{value.between("n", "o"), c.Name}
	})
	query := selectFrom(values, from(past, "o"), from(live, "n").joined(LeftJoin, w.keysMatch()))
	return []cte{w.cte("tmp_his_update", "The closed rows, with the columns that the job overwrites in every version.", query, OverwriteStage)}
}

func (w *writer) history() Relation {
	if w.overwritesHistory() {
		return w.rowsOf(named("tmp_his_update"))
	}
	return w.pastRows()
}

func (w *writer) overwriteMarks() []Expr {
	marks := make([]Expr, len(w.Overwrites))
	for i := range marks {
		marks[i] = overwriteMark(i)
	}
	return marks
}
