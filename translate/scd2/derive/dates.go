package derive

import (
	"slices"
	"time"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

const (
	day       = 24 * time.Hour
	unrelated = mapping.UnrelatedEnd
)

func endingOf(start, end *term.Term) mapping.Ending {
	from, to := term.MomentOf(start), term.MomentOf(end)
	if !from.Akin(to) || from.Truncated != to.Truncated {
		return unrelated
	}
	return map[time.Duration]mapping.Ending{0: mapping.Exclusive, time.Second: mapping.SecondBefore, day: mapping.DayBefore}[from.Shift-to.Shift]
}

func (d *deriver) checkDates() {
	start, end := d.of(d.newVersion, d.From), d.of(d.closing, d.To)
	d.checkBounds(start, end)
	if start == nil || d.changed == logic.False {
		return
	}
	d.checkNewer()
	step := d.matched(0).writer(d.changed, d.isClose)
	moment := term.MomentOf(start)
	switch {
	case start.Reads&term.Source != 0 && (end == nil || end.Reads&term.Source == 0):
		d.note(finding.StartFromSource, d.matched(0).writer(d.changed, d.isInsert), d.From+" is "+start.String(), d.From)
	case end != nil && moment.Akin(term.MomentOf(end)) && d.Overlap(d.IsNull(end), d.Not(d.IsNull(start))):
		d.note(finding.CloseInsertDisagree, step, "the closed row's end, "+end.String()+", can be NULL where the new row's start is not", d.To)
	case end == nil || start.Reads&term.Target != 0 || end.Reads&term.Target != 0:
	case endingOf(start, end) == unrelated && (!moment.Akin(term.MomentOf(end)) || (moment.Shift-term.MomentOf(end).Shift).Abs() > time.Second || moment.Truncated != term.MomentOf(end).Truncated):
		d.note(finding.VersionGap, step, "a version ends at "+end.String()+" and the next starts at "+start.String(), d.From, d.To)
	case endingOf(start, end) == mapping.DayBefore && moment.OnClock() && !moment.Truncated && !moment.Formatted && d.column(d.From).Type.Kind != program.DayType:
		d.note(finding.VersionGap, step, "a version ends 24 hours before the next one starts", d.From, d.To)
	case endingOf(start, end) == mapping.DayBefore && end.Is(program.Subtract) && !d.column(d.To).Type.IsTemporal() && d.column(d.To).Type.Kind != program.UnknownType:
		d.note(finding.VersionGap, step, d.To+" is not a date, so subtracting 1 goes wrong on the first of a month", d.To)
	}
}

func (d *deriver) column(name string) program.ColumnDef { return d.Table.Columns[d.Index[name]] }

// checkBounds proves what the trace assumed: that old rows' dates lie before the moments they are compared with.
func (d *deriver) checkBounds(start, end *term.Term) {
	var tonight []*term.Term
	for _, t := range []*term.Term{start, end, d.of(d.deletion.closing, d.To), d.of(d.deletion.tombstone, d.From)} {
		if t != nil {
			tonight = append(tonight, t)
		}
	}
	for _, bound := range d.Bounds {
		moment := term.MomentOf(bound.Moment)
		notEarlier := func(t *term.Term) bool {
			own := term.MomentOf(t)
			return t == bound.Moment || own.Akin(moment) && moment.Shift >= own.Shift
		}
		undoes := slices.ContainsFunc(d.Undos, func(undo trace.Undo) bool { return undo.Step == bound.Step })
		nowOrLater := !undoes && moment.OnClock() && moment.Shift >= 0
		if !nowOrLater && !slices.ContainsFunc(tonight, notEarlier) {
			d.note(finding.UnfitPredicate, bound.Step, "the job compares the dates of old versions with "+bound.Moment.String()+", which is not the date of the load")
			return
		}
	}
}

// checkNewer keeps a job's rule that only a source row newer than the current row counts.
func (d *deriver) checkNewer() {
	s := d.matched(0)
	s.usual = false
	closed, inserted := d.And(d.filter, s.ends(d.Current)), d.And(d.filter, s.inserted())
	for _, atom := range d.Atoms(closed) {
		if !d.isLater(atom) {
			continue
		}
		for _, op := range []program.Op{program.Greater, program.GreaterOrEqual, program.NotEqual} {
			if newer := d.Apply(op, atom.X, atom.Y); d.Implies(d.Or(closed, inserted), s.given(d.Truth(newer).True)) {
				d.change.onlyIf = append(d.change.onlyIf, newer)
				return
			}
		}
	}
}

// mustAdvance reports whether the job relies on each version starting later than the one before.
func (d *deriver) mustAdvance() bool {
	start := d.of(d.newVersion, d.From)
	if start == nil || d.versioned == logic.False || len(d.Undos) > 0 {
		return false
	}
	moment := term.MomentOf(start)
	return (!moment.OnClock() || moment.Truncated || moment.Formatted) && (d.namesVersionsByStart() || d.closesEarlierRows())
}

// namesVersionsByStart reports whether a unique key, or the match of a MERGE, tells a key's versions apart by their start.
func (d *deriver) namesVersionsByStart() bool {
	found := slices.ContainsFunc(d.Table.UniqueKeys, func(key program.UniqueKey) bool {
		others := slices.DeleteFunc(key.Columns(), func(column string) bool { return slices.Contains(d.Keys, column) })
		return slices.Equal(others, []string{d.From})
	})
	program.EachStep(d.Steps, func(step program.Step) {
		if merge, ok := step.(*program.Merge); ok && merge.Table == d.Table.Name && len(merge.Insert) > 0 {
			found = found || program.Contains(merge.On, func(e program.Expr) bool {
				column, ok := e.(*program.Column)
				return ok && column.Table == merge.Alias && column.Name == d.From
			})
		}
	})
	return found
}

// closesEarlierRows reports whether the job inserts a changed row whatever its start, and closes only what starts earlier.
//
//	INSERT INTO h ...; UPDATE h SET to = ... WHERE from < (SELECT MAX(from) FROM h n WHERE n.k = h.k)
func (d *deriver) closesEarlierRows() bool {
	s := d.matched(0)
	s.usual = false
	if !d.SameWithin(d.filter, s.inserted(), d.matched(0).inserted()) {
		return false
	}
	if slices.ContainsFunc(d.Atoms(s.ends(d.Current)), d.isLater) {
		return true
	}
	closes := slices.IndexFunc(d.Writes, d.isClose)
	return closes > slices.IndexFunc(d.Writes, d.isInsert) &&
		slices.ContainsFunc(d.Bounds, func(bound trace.Bound) bool { return bound.OfStart && bound.Step == d.Writes[closes].Step })
}

// checkRest accounts for the steps that left no mark on the rows.
func (d *deriver) checkRest() {
	program.EachStep(d.Steps, func(step program.Step) {
		head := step.Head()
		if table, _ := program.Written(step); table != d.Table.Name ||
			slices.ContainsFunc(d.Writes, func(w trace.Write) bool { return w.Step == head }) ||
			slices.ContainsFunc(d.Undos, func(u trace.Undo) bool { return u.Step == head }) {
			return
		}
		if slices.ContainsFunc(d.Bounds, func(b trace.Bound) bool { return b.Step == head }) {
			d.note(finding.RerunStep, head, "this statement only acts on a second run for one date")
		} else if !slices.ContainsFunc(d.Result.Findings, func(f finding.Finding) bool { return f.Code == finding.ConditionAssumed }) {
			d.note(finding.NoEffect, head, "this statement changes no row, and is left out")
		}
	})
}
