package settings

import (
	"cmp"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

var mappingPolicies = map[Deletes]mapping.DeletePolicy{
	IgnoreDeletes: mapping.Ignore, CloseDeleted: mapping.CloseRow, Tombstone: mapping.Tombstone,
}

// setDeletes carries out the delete policy, and makes a deletion follow any other change to how rows close and open.
func (e *editor) setDeletes() {
	deletes := &e.m.Deletes
	before := deletes.Policy
	if e.choices.Deletes != "" {
		deletes.Policy = mappingPolicies[e.choices.Deletes]
	}
	if deletes.Policy == mapping.Ignore {
		if before != mapping.Ignore {
			e.ignoreDeletes()
		}
		return
	}
	if before == mapping.Ignore && deletes.Marked == nil {
		deletes.Absence = mapping.Gone
	}
	for _, column := range e.m.Columns {
		closing := mapping.Value(e.m.Close, column.Name)
		if closing == nil || before != mapping.Ignore && closing == mapping.Value(e.suggested.Close, column.Name) {
			continue
		}
		if value := e.withoutSourceRow(closing, column); value != nil {
			deletes.Close = with(deletes.Close, column.Name, value)
		}
	}
	if deletes.Policy == mapping.Tombstone {
		e.setTombstone(before == mapping.Tombstone)
	} else {
		deletes.Tombstone = nil
	}
}

// ignoreDeletes also keeps source rows that mark a deletion from being loaded as if they were data.
func (e *editor) ignoreDeletes() {
	if marked := e.m.Deletes.Marked; marked != nil {
		e.m.Source = selectAll(e.m.Source, mapping.New)
		e.m.Source.Where = program.Apply(program.NotTrue, marked)
	}
	e.m.Deletes = mapping.Deletes{}
}

// withoutSourceRow returns a value for a key that may have no source row: the run's time stands in for a date from
// the data. It is nil if nothing can stand in.
func (e *editor) withoutSourceRow(value program.Expr, column mapping.Column) program.Expr {
	switch {
	case !readsSource(value) || e.m.Deletes.Absence == mapping.Stays:
		return value
	case column.Role == mapping.ValidTo:
		return e.endBefore(RunTime.date(), column)
	case column.Role == mapping.ValidFrom:
		return e.dateAsStored(RunTime.date(), column)
	}
	return nil
}

func (e *editor) setTombstone(hadTombstones bool) {
	mark, deletes := e.only(mapping.DeletedMark), &e.m.Deletes
	if mark == nil && (!hadTombstones || len(e.suggested.Named(mapping.DeletedMark)) > 0) {
		e.refuse([]string{"deletes"}, "a tombstone needs a column that tells it from a living version; give one the role %s", DeletedMark)
		return
	}
	for _, column := range e.m.Columns {
		opening := mapping.Value(e.m.NewVersion, column.Name)
		if hadTombstones && opening == mapping.Value(e.suggested.NewVersion, column.Name) {
			continue
		}
		value := old(column)
		switch column.Role {
		case mapping.Generated, mapping.ValidFrom, mapping.ValidTo, mapping.CurrentFlag, mapping.Counter, mapping.Audit:
			value = cmp.Or(e.withoutSourceRow(opening, column), value)
		default:
		}
		deletes.Tombstone = with(deletes.Tombstone, column.Name, value)
	}
	if mark != nil && (!hadTombstones || e.isNew(mark)) {
		e.setDeletedMark(*mark)
	}
}

func (e *editor) setDeletedMark(mark mapping.Column) {
	living, deleted := program.Int(0), program.Int(1)
	switch {
	case mark.Type.IsText():
		living, deleted = program.Text("N"), program.Text("Y")
	case mark.Type.IsTemporal():
		e.refuseRole(mark.Name, "%s cannot be the %s: it holds %s", mark.Name, DeletedMark, mark.Type)
	}
	isTombstone := program.Apply(program.Same, old(mark), deleted)
	e.onInsert(mark.Name, living)
	e.m.Deletes.Tombstone = with(e.m.Deletes.Tombstone, mark.Name, deleted)
	e.m.Deletes.OnlyIf = program.AllOf(e.m.Deletes.OnlyIf, program.Apply(program.Not, isTombstone))
	e.m.Comparisons = append(e.m.Comparisons, mapping.Comparison{Test: isTombstone})
}
