package derive

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

type overwrite struct {
	when            logic.Formula
	test            *term.Term
	set             values
	scope           mapping.Scope
	unlessVersioned bool
	steps           []*program.Header
}

func (d *deriver) tracked(column string) bool {
	return slices.ContainsFunc(d.change.comparisons, func(c comparison) bool { return slices.Contains(c.columns, column) })
}

// changedValues returns the cases in which a column of an old row gets another value.
func (s situation) changedValues(row trace.Old, i int, care logic.Formula) []term.Case {
	return slices.DeleteFunc(s.cases(row.Values[i], care), func(c term.Case) bool { return s.unchanged(row.Before[i], c.Value) })
}

// findOverwrites sorts every change to the current row into those of closing it and those made in place.
func (d *deriver) findOverwrites() {
	s := d.matched(0)
	closed := d.And(d.filter, s.ends(d.Current))
	d.closing = make(values, len(d.Table.Columns))
	var erased []string
	for i := 0; i < len(d.Table.Columns) && !d.stopped(); i++ {
		changed := d.And(d.filter, s.differs(d.Current, i))
		inPlace, whileClosing := d.Without(changed, closed), d.And(changed, closed)
		covered := inPlace != logic.False && d.addOverwrite(s, i, inPlace, closed)
		if inPlace == logic.False {
			d.checkHistoryKept(i)
		}
		if whileClosing == logic.False || covered {
			continue
		}
		value := d.Merge(s.cases(d.Current.Values[i], closed))
		if d.tracked(d.name(i)) && value.Reads&term.Source != 0 {
			erased = append(erased, d.name(i))
			continue
		}
		d.closing[i] = value
	}
	if len(erased) > 0 {
		d.note(finding.ClosedRowChanged, s.writer(closed, d.isClose), "the closed row gets the new value of "+strings.Join(erased, ", "), erased...)
	}
}

// checkHistoryKept refuses a change to closed versions alone. One that comes with a new end is a missing guard.
func (d *deriver) checkHistoryKept(i int) {
	s := d.matched(closedRow)
	if changed := d.Without(s.differs(d.Closed, i), s.ends(d.Closed)); changed != logic.False {
		d.note(finding.UnfitWrite, s.writer(changed, d.sets(d.Closed, i)), "the job changes "+d.name(i)+" in closed versions", d.name(i))
	}
}

func (d *deriver) sets(row trace.Old, i int) func(trace.Write) bool {
	return func(write trace.Write) bool { return write.Row == row.Row && slices.Contains(write.Columns, d.name(i)) }
}

// addOverwrite records a column that is changed in place, and reports whether that accounts for closed rows too.
func (d *deriver) addOverwrite(s situation, i int, inPlace, closed logic.Formula) (coversClosing bool) {
	name, steps := d.name(i), s.writers(inPlace, d.sets(d.Current, i))
	if !d.fits(term.Source|term.Current, "whether "+name+" is overwritten", inPlace) {
		return false
	}
	if d.Current.Before[i].Reads&term.Settled != 0 || len(steps) == 0 {
		d.note(finding.UnfitWrite, s.writer(inPlace, d.sets(d.Current, i)), "the job changes "+name+" in a row that stays current", name)
		return false
	}
	staying := d.Without(d.filter, closed)
	when := d.Simplify(d.Given(inPlace, d.change.quiet), d.filter)
	if whole := d.Simplify(s.differs(d.Current, i), d.filter); len(d.Support(whole)) <= len(d.Support(when)) {
		when = whole
	}
	if !d.SameWithin(staying, when, inPlace) {
		when = d.Simplify(inPlace, staying)
	}
	value := d.Merge(s.changedValues(d.Current, i, inPlace))
	if value.Reads&term.Source == 0 && slices.Contains(value.Leaves(term.Current), d.Current.Before[i]) || d.testsOnlyOldRow(when) {
		d.note(finding.UnfitWrite, steps[0], "the job changes "+name+" whatever the source holds", name)
		return false
	}
	alsoClosing := d.SameWithin(closed, when, s.differs(d.Current, i))
	next := overwrite{when: when, unlessVersioned: !alsoClosing && !d.Implies(d.And(closed, when), s.differs(d.Current, i))}
	next.scope = d.scopeOf(i, next, value, closed)
	at := slices.IndexFunc(d.overwrites, func(o overwrite) bool {
		return o.when == when && o.scope == next.scope && o.unlessVersioned == next.unlessVersioned
	})
	if at < 0 {
		next.set, next.steps, at = make(values, len(d.Table.Columns)), steps, len(d.overwrites)
		if when != logic.True {
			next.test = d.spellTests(when)
		}
		d.overwrites = append(d.overwrites, next)
	}
	d.overwrites[at].set[i] = value
	return alsoClosing && !slices.ContainsFunc(s.changedValues(d.Current, i, closed), func(c term.Case) bool { return c.Value != value })
}

// testsOnlyOldRow reports whether a formula asks about a column of the current row that it compares with nothing.
func (d *deriver) testsOnlyOldRow(f logic.Formula) bool {
	groups, _ := d.groupsOf(f)
	return slices.ContainsFunc(groups, func(g *group) bool { return g.mixed() == nil })
}

// spellTests writes an OR of comparisons with each in its plainest form.
func (d *deriver) spellTests(f logic.Formula) *term.Term {
	groups, _ := d.groupsOf(f)
	var tests []*term.Term
	for i, test := range d.alone(f, groups, d.quietly) {
		tests = append(tests, d.spellTest(groups[i], test))
	}
	if len(tests) > 0 && d.SameWithin(d.filter, d.Truth(d.Apply(program.Or, tests...)).True, f) {
		return d.Apply(program.Or, tests...)
	}
	return d.Spell(f)
}

// scopeOf works out which versions an overwrite reaches, from what it does to the closed row.
func (d *deriver) scopeOf(i int, o overwrite, value *term.Term, closed logic.Formula) mapping.Scope {
	s := d.matched(closedRow)
	changed := d.And(d.filter, s.differs(d.Closed, i))
	if changed == logic.False {
		return mapping.CurrentRow
	}
	asClosed := func(t *term.Term) *term.Term {
		return d.Replace(t, func(t *term.Term) *term.Term {
			if t.Reads&term.Current != 0 && t.Column() != "" {
				return d.Closed.Before[d.Index[t.Column()]]
			}
			return nil
		})
	}
	reach := d.filter
	if o.unlessVersioned {
		reach = d.Without(reach, closed)
	}
	sameValue := d.Merge(s.changedValues(d.Closed, i, changed)) == asClosed(value)
	switch {
	case sameValue && changed == d.And(reach, o.when):
		return mapping.AllVersions
	case sameValue && changed == d.And(reach, d.Truth(asClosed(d.Spell(o.when))).True):
		return mapping.EachVersion
	case !d.Implies(changed, s.ends(d.Closed)):
		d.note(finding.UnfitWrite, s.writer(changed, d.sets(d.Closed, i)), "the job changes "+d.name(i)+" in closed versions by a rule of its own", d.name(i))
	}
	return mapping.CurrentRow
}
