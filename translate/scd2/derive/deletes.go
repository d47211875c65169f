package derive

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

type deletion struct {
	policy  mapping.DeletePolicy
	absence mapping.Absence
	// list is the input that the key list comes from, and inList says which of its rows count.
	list   *trace.Input
	inList logic.Formula
	// marked says which source rows are deletions, and onlyIf which current rows can be deleted.
	marked, onlyIf     logic.Formula
	closing, tombstone values
	steps              []*program.Header
}

func (d deletion) closes() bool { return d.policy == mapping.CloseRow }

func reading(d *deriver, reads term.Reads) func(logic.Var) bool {
	return func(v logic.Var) bool { return d.Atom(v).Reads()&reads != 0 }
}

// findList looks for a second table that says which keys are gone.
func (d *deriver) findList() {
	gone := d.when(currentRow).ends(d.Current)
	for _, list := range d.Lists {
		if !slices.Contains(d.Support(gone), list.Exists) {
			continue
		}
		if d.deletion.list != nil {
			d.note(finding.SeveralSources, list.Step, "deletions depend on more than one table")
			return
		}
		listed := d.Exists(gone, func(v logic.Var) bool { return d.Atom(v).Reads()&term.KeyList == 0 })
		if listed == logic.True || slices.ContainsFunc(d.Atoms(gone), func(atom *term.Atom) bool { return atom.Reads()&term.KeyList != 0 && atom.Reads()&term.Current != 0 }) {
			d.note(finding.SeveralSources, list.Step, "the job closes rows by comparing them with a second table")
			return
		}
		d.deletion.list, d.deletion.absence, d.deletion.inList = list, mapping.GoneIfListed, listed
		if d.Given(listed, logic.Values{list.Exists: false}) == logic.True {
			d.deletion.absence, d.deletion.inList = mapping.GoneIfUnlisted, d.Not(listed)
		}
		d.deletion.inList = d.Given(d.deletion.inList, logic.Values{list.Exists: true})
		d.granted = d.Example(d.Not(listed), func(logic.Var) bool { return false })
	}
}

// listRulesSource reports whether a list of keys has a say in what becomes of a key that the source has.
func (d *deriver) listRulesSource() bool {
	s := d.when(sourceRow|currentRow, d.living)
	return d.deletion.list != d.Source && slices.Contains(d.Support(s.ends(d.Current), s.inserted()), d.deletion.list.Exists)
}

// findDeletes looks at a current row whose key has no source row, or one that is not loaded.
func (d *deriver) findDeletes() {
	absent, unloaded := d.when(currentRow), d.when(sourceRow|currentRow, d.granted)
	unloaded.usual = false
	skipped := d.Not(d.filter)
	byAbsence, byMark := absent.ends(d.Current), d.And(skipped, unloaded.ends(d.Current))
	if !d.fits(term.Current|term.KeyList, "whether a key is deleted", byAbsence) || !d.fits(term.Source|term.Current, "whether a key is deleted", byMark) {
		return
	}
	byMark = d.withoutStrayClosing(d.withoutNullMarks(byMark, unloaded), unloaded)
	switch {
	case d.compares(byMark) || d.Overlap(skipped, d.Given(d.Without(unloaded.inserted(), byMark), d.living)):
		d.note(finding.UnfitPredicate, unloaded.writer(skipped, func(trace.Write) bool { return true }), "the job changes keys whose source rows it would not insert as new: "+d.Spell(skipped).String())
	case byAbsence != logic.False:
		d.deletedByAbsence(absent, byAbsence, byMark)
	case byMark != logic.False:
		d.deletion.marked = d.Exists(byMark, reading(d, term.Current))
		d.findDeletedRows(unloaded, byMark, d.deletion.marked)
	case d.changed == logic.False && d.Deliberate && d.updated() == logic.False && d.closer() != nil:
		d.note(finding.UnfitPredicate, d.closer(), "this statement never finds a current row, so nothing is ever closed; check its test of the flag or the end")
	case d.changed == logic.False:
		d.NoHistory = true
	}
	if !d.stopped() {
		d.checkUntouched(d.when(currentRow|closedRow), logic.True)
		d.checkUntouched(d.when(sourceRow|currentRow|closedRow, d.granted), skipped)
	}
}

// closer returns an update that sets the end, or nil.
func (d *deriver) closer() (found *program.Header) {
	program.EachStep(d.Steps, func(step program.Step) {
		if update, ok := step.(*program.Update); ok && update.Table == d.Table.Name && mapping.Value(update.Set, d.To) != nil {
			found = step.Head()
		}
	})
	return found
}

// withoutNullMarks mends a job that closes a changed row, and inserts nothing, when the column that it filters by
// is NULL.
func (d *deriver) withoutNullMarks(byMark logic.Formula, s situation) logic.Formula {
	for _, atom := range d.Atoms(d.filter) {
		isNull := d.Var(atom.Var)
		if atom.Kind == term.Null && d.compares(d.And(byMark, isNull)) && !d.compares(d.Without(byMark, isNull)) {
			if !d.DeclaredNotNull(atom.X) {
				d.note(finding.CloseInsertDisagree, s.writer(d.And(byMark, isNull), d.isClose), "a changed row is closed without a new version when "+d.Says(atom))
			}
			return d.Without(byMark, isNull)
		}
	}
	return byMark
}

// withoutStrayClosing mends a job that filters the source when it inserts, and forgets to when it closes changed rows.
func (d *deriver) withoutStrayClosing(byMark logic.Formula, s situation) logic.Formula {
	always := d.Not(d.Exists(d.Not(byMark), reading(d, term.Current)))
	stray := d.Without(byMark, always)
	if !d.compares(stray) || d.changed == logic.False || d.Overlap(stray, s.inserted()) {
		return byMark
	}
	message := "a changed row is closed without a new version unless " + d.Spell(d.filter).String() + "; the HQL leaves it open"
	d.note(finding.CloseInsertDisagree, s.writer(stray, d.isClose), message)
	return always
}

func (d *deriver) deletedByAbsence(absent situation, byAbsence, byMark logic.Formula) {
	x := &d.deletion
	gone := d.Exists(byAbsence, func(v logic.Var) bool { return d.Atom(v).Reads()&term.KeyList == 0 })
	if d.findDeletedRows(absent, byAbsence, gone); d.stopped() {
		return
	}
	// Rows that the source has and does not load may count as gone, or as still there.
	lost := d.Exists(byMark, reading(d, term.Current))
	unloaded := d.when(sourceRow|currentRow, d.granted)
	unloaded.usual = false
	switch {
	case byMark != d.And(lost, x.onlyIf) || x.list != nil && lost != logic.False:
		d.note(finding.UnfitPredicate, unloaded.writer(byMark, d.isClose), "the job has two different rules for deleting a key")
	case lost != logic.False && !slices.Equal(x.closing, unloaded.closingValues(byMark)):
		d.note(finding.UnfitWrite, unloaded.writer(byMark, d.isClose), "a key that is marked as deleted is closed in another way than one that is absent")
	case x.absence == mapping.GoneIfListed:
		if overlap := d.when(sourceRow | currentRow); d.Overlap(d.And(d.filter, gone), d.Without(overlap.ends(d.Current), d.matched(0).ends(d.Current))) {
			d.note(finding.ListedAndLoaded, x.list.Step, "a key that is both in the source and in the list of deleted keys is kept")
		}
	case x.list == nil:
		x.absence, x.marked = mapping.Gone, d.And(lost, d.marking())
		if kept := d.Without(d.Not(lost), d.filter); kept != logic.False {
			x.absence, x.list, x.inList = mapping.GoneIfUnlisted, d.Source, d.Or(d.Not(lost), x.marked)
		}
	}
}

// findDeletedRows reads off what a deletion does. gone is the part of the condition that is not about the old row.
func (d *deriver) findDeletedRows(s situation, deleted, gone logic.Formula) {
	x := &d.deletion
	x.onlyIf = d.Exists(deleted, reading(d, term.Source|term.KeyList))
	if d.deletion.marked != logic.False {
		x.onlyIf = d.Exists(deleted, func(v logic.Var) bool { return !reading(d, term.Current)(v) })
	}
	x.steps = s.writers(deleted, func(write trace.Write) bool { return d.isClose(write) || d.isInsert(write) })
	if deleted != d.And(gone, x.onlyIf) {
		d.note(finding.UnfitPredicate, s.writer(deleted, d.isClose), "whether a key is deleted depends on a comparison with its current row")
		return
	}
	x.policy, x.closing = mapping.CloseRow, s.closingValues(deleted)
	for _, column := range []string{d.To, d.Flag} {
		if column != "" && d.And(deleted, s.columnDiffers(d.Current, column)) != deleted {
			d.note(finding.UnfitWrite, s.writer(deleted, d.isClose), "a deletion does not set "+column+", so the row is neither current nor closed", column)
		}
	}
	inserted := s.inserted()
	if d.deletion.marked != logic.False {
		inserted = d.Without(inserted, d.filter)
	}
	if inserted == logic.False {
		return
	}
	if inserted != deleted {
		d.note(finding.CloseInsertDisagree, s.writer(inserted, d.isInsert), "a deleted key's row is not closed on the same condition as its tombstone is inserted")
	}
	x.policy, x.tombstone = mapping.Tombstone, s.insertedValues(d.And(inserted, deleted))
	d.checkOpens(x.tombstone, s, inserted)
	for i, value := range x.tombstone {
		if value.Reads&term.KeyList != 0 && d.unchanged(d.Current.Before[i], value) {
			x.tombstone[i] = d.Current.Before[i]
		}
		if value.Constant() != nil && value != d.Null && d.newKey[i].Constant() != nil && d.Current.Before[i].Reads&term.Settled == 0 &&
			!constant.Same(value.Constant(), d.newKey[i].Constant()) {
			d.marks = append(d.marks, d.name(i))
		}
	}
}

func (s situation) closingValues(care logic.Formula) values {
	closing := make(values, len(s.Table.Columns))
	for i := range closing {
		if s.Overlap(care, s.differs(s.Current, i)) {
			closing[i] = s.Merge(s.cases(s.Current.Values[i], care))
		}
	}
	return closing
}

// checkUntouched refuses any change, other than a deletion, to a key that is not loaded tonight.
func (d *deriver) checkUntouched(s situation, care logic.Formula) {
	if care == logic.False || d.stopped() {
		return
	}
	for _, row := range []trace.Old{d.Current, d.Closed} {
		kept := d.Without(care, s.ends(row))
		for i := range d.Table.Columns {
			if changed := d.And(kept, s.differs(row, i)); changed != logic.False {
				message := "the job changes " + d.name(i) + " for keys that it does not load"
				if row.Row == d.Current.Row && !slices.ContainsFunc(s.changedValues(row, i, changed), func(c term.Case) bool { return c.Value.Constant() == nil || c.Value == d.Null }) {
					message += ", and leaves their rows open; a deletion translates if it also ends the row"
				}
				d.note(finding.UnfitWrite, s.writer(changed, d.sets(row, i)), message, d.name(i))
				return
			}
		}
	}
	if inserted := d.And(care, s.inserted()); d.deletion.tombstone == nil && inserted != logic.False {
		d.note(finding.UnfitWrite, s.writer(inserted, d.isInsert), "the job inserts rows for keys that it does not load")
	}
}

// checkOtherStates looks at a current row that does not hold the constants which the job inserts: a tombstone, or a
// row that another system put into a shared table.
func (d *deriver) checkOtherStates() {
	living := d.matched(0)
	for i := 0; i < len(d.Table.Columns) && !d.stopped(); i++ {
		about := d.About(d.Current.Before[i])
		if !slices.ContainsFunc(about, func(atom *term.Atom) bool { _, fixed := d.living[atom.Var]; return fixed }) {
			continue
		}
		other := logic.Values{}
		for _, atom := range about {
			other[atom.Var] = false
		}
		if slices.Contains(d.marks, d.name(i)) {
			other = d.holding(i, d.deletion.tombstone[i])
		}
		s := d.when(sourceRow|currentRow, d.granted, d.living, other)
		free := d.when(sourceRow|currentRow, d.granted, d.living)
		maps.DeleteFunc(free.fixed, func(v logic.Var, _ bool) bool { _, freed := other[v]; return freed })
		switch {
		case slices.Contains(d.marks, d.name(i)):
			d.checkRevival(s, i)
		case free.sameAs(living):
		case !s.touches(d.filter) && d.SameWithin(d.filter, s.inserted(), logic.True) && d.keepsToOwnRows(i):
			d.scope = append(d.scope, d.Apply(program.Equal, d.Current.Before[i], d.newKey[i]))
		default:
			d.refuseAtom(about[len(about)-1], "what happens to a row")
		}
	}
	for _, column := range d.marks {
		if len(d.About(d.old(column))) == 0 && !d.change.everyRow {
			d.note(finding.StaysDeleted, nil, "a deleted key that comes back unchanged stays deleted", column)
		}
	}
}

func (s situation) sameAs(other situation) bool {
	for i := range s.Table.Columns {
		if s.differs(s.Current, i) != other.differs(s.Current, i) {
			return false
		}
	}
	return s.inserted() == other.inserted()
}

func (s situation) touches(care logic.Formula) bool {
	return slices.ContainsFunc(s.closingValues(care), func(t *term.Term) bool { return t != nil })
}

// keepsToOwnRows reports whether every row that the job writes has the same constant in a column.
func (d *deriver) keepsToOwnRows(i int) bool {
	same := func(row values) bool { return row == nil || row[i] == d.newKey[i] || row[i] == d.Current.Before[i] }
	return same(d.newVersion) && same(d.deletion.tombstone) &&
		!slices.ContainsFunc(d.overwrites, func(o overwrite) bool { return o.scope != mapping.CurrentRow || o.set[i] != nil }) &&
		!d.Overlap(d.deletion.onlyIf, d.Truth(d.Apply(program.NotEqual, d.Current.Before[i], d.newKey[i])).True)
}

// checkRevival looks at a source row that meets a tombstone.
func (d *deriver) checkRevival(s situation, i int) {
	dead := d.Apply(program.Equal, d.Current.Before[i], d.deletion.tombstone[i])
	closed, inserted := d.And(d.filter, s.ends(d.Current)), d.And(d.filter, s.inserted())
	revive := func() { d.change.comparisons = append(d.change.comparisons, comparison{test: dead}) }
	switch {
	case closed == d.filter && inserted == d.filter && len(d.change.onlyIf) == 0:
		if !d.change.everyRow {
			revive()
		}
		d.checkRevived(s)
	case closed == inserted && closed == d.changed:
		d.note(finding.StaysDeleted, s.writer(logic.True, d.isClose), "a deleted key that comes back unchanged stays deleted", d.name(i))
		d.checkRevived(s)
	case closed == logic.False && inserted == logic.False:
		d.change.onlyIf = append(d.change.onlyIf, d.Apply(program.NotTrue, dead))
		d.note(finding.StaysDeleted, nil, "a deleted key that comes back stays deleted", d.name(i))
	default:
		revive()
		d.note(finding.CloseInsertDisagree, s.writer(logic.True, d.isInsert), "when a deleted key comes back, its tombstone is not closed as a new version is inserted", d.name(i))
	}
}

// checkRevived makes sure that the version after a tombstone is like any other.
func (d *deriver) checkRevived(s situation) {
	if d.versioned != logic.False && (!slices.Equal(s.insertedValues(d.versioned), d.matched(0).insertedValues(d.versioned)) ||
		!slices.Equal(s.closingValues(d.versioned), d.matched(0).closingValues(d.versioned))) {
		d.note(finding.UnfitWrite, s.writer(d.versioned, d.isInsert), "a key that comes back after a deletion is written in another way than a changed key")
	}
}
