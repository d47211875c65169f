package hql

import (
	"slices"
	"strconv"
)

// overwriteMark is the column of tmp_main that says whether an overwrite's test holds for the current row.
func overwriteMark(index int) Expr { return mark(newMark, "overwrite_"+strconv.Itoa(index+1)) }

// overwritten is a column after the overwrites, of which the later wins. applies is absent for one that cannot reach
// the row.
func (w *writer) overwritten(c Column, applies func(index int) Expr) Expr {
	var branches []branch
	for i, o := range slices.Backward(w.Overwrites) {
		if _, isSet := assignmentTo(o.Set, c.Name); isSet && !applies(i).IsZero() {
			branches = append(branches, branch{applies(i), w.stored(o.Set, c.Name)})
		}
	}
	return choose(branches, Old(c.Name))
}

// alters holds for a row in which the overwrites change a value.
func (w *writer) alters(applies func(index int) Expr) Expr {
	var tests []Expr
	for i, o := range w.Overwrites {
		differences := mapped(o.Set, func(a Assignment) Expr { return differ(w.stored(o.Set, a.Column), Old(a.Column)) })
		if !applies(i).IsZero() && len(differences) > 0 {
			tests = append(tests, And(applies(i), Or(differences...)))
		}
	}
	if len(tests) == 0 {
		return False
	}
	return Or(tests...)
}

// stayingValue is a column of a current row that stays open.
func (w *writer) stayingValue(c Column) Expr { return w.overwritten(c, overwriteMark) }

func (w *writer) overwritesClosing(index int) Expr {
	if w.Overwrites[index].UnlessVersioned {
		return Expr{}
	}
	return overwriteMark(index)
}

// overwritesPast reads a closed row as Old, beside its key's row of tmp_main.
func (w *writer) overwritesPast(index int) Expr {
	o := w.Overwrites[index]
	var unversioned Expr
	if o.UnlessVersioned {
		unversioned = actionIs(insertKey, keepRow)
	}
	switch {
	case o.Scope == CurrentRow:
		return Expr{}
	case !o.testsClosedRows():
		return And(overwriteMark(index), unversioned)
	}
	return And(inSource, unversioned, o.Test)
}

// testsClosedRows reports whether a closed row is overwritten whatever the test says of the current one.
func (o Overwrite) testsClosedRows() bool {
	return o.Scope == EachVersion || o.Scope == AllVersions && o.Test.IsZero()
}

func (w *writer) overwritesHistory() bool {
	return slices.ContainsFunc(w.Overwrites, func(o Overwrite) bool { return o.Scope != CurrentRow })
}

// reachesPast holds for a row of tmp_main whose key's closed rows may be overwritten. It is absent if none can be.
func (w *writer) reachesPast() Expr {
	if slices.ContainsFunc(w.Overwrites, Overwrite.testsClosedRows) {
		return w.isLive()
	}
	var marks []Expr
	for i, o := range w.Overwrites {
		if o.Scope != CurrentRow {
			marks = append(marks, overwriteMark(i))
		}
	}
	return Or(marks...)
}

// pastCTEs and pastImages give the closed rows that the job overwrites, before and after.
func (w *writer) pastCTEs() []cte {
	if !w.overwritesHistory() {
		return nil
	}
	past := selectFrom(w.oldItems(), w.from(named(baseCTE))).where(notTrue(w.Current).on(w.t))
	carried := slices.Concat(w.newColumns(), w.overwriteMarks(), []Expr{actionOf})
	live := selectFrom(inRelation("m", carried), w.fromChanges()).where(w.reachesPast().in("m"))
	query := selectFrom(append(unnamed(star("o")), inRelation("n", carried)...), from(past, "o"), from(live, "n").joined(InnerJoin, w.keysMatch()))
	query.Where = w.alters(w.overwritesPast).between("n", "o")
	return []cte{w.baseCTE(), w.cte("tmp_his_update", "Overwrite: the closed rows in which the job changes a column.", query, OverwriteStage)}
}

func (w *writer) pastImages() UnionAll {
	if !w.overwritesHistory() {
		return nil
	}
	past := from(named("tmp_his_update"), "m")
	return UnionAll{
		selectFrom(w.image("m", func(c Column) Expr { return w.overwritten(c, w.overwritesPast) }, updatedRow), past),
		selectFrom(w.oldImage(), past),
	}
}

func (w *writer) overwriteMarks() []Expr {
	marks := make([]Expr, len(w.Overwrites))
	for i := range marks {
		marks[i] = overwriteMark(i)
	}
	return marks
}
