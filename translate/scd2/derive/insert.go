package derive

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

type keyPair struct {
	source, target *term.Term
	match          trace.KeyMatch
}

// findNewKey looks at a key that the target has never had.
func (d *deriver) findNewKey() {
	s := d.when(sourceRow, d.granted)
	some, several := s.inserts()
	if some == logic.False {
		d.withoutNewKeys()
		return
	}
	if !d.fits(term.Source, "whether a new key is inserted", some) {
		return
	}
	d.filter, d.newKey = some, s.insertedValues(some)
	if several != logic.False {
		d.note(finding.CloseInsertDisagree, s.writer(several, d.isInsert), "a new key can be inserted twice")
	}
	d.checkOpens(d.newKey, s, some)
	d.findLiving()
}

// withoutNewKeys mends a job that only versions the keys that it has, if its new versions owe nothing to the old ones.
func (d *deriver) withoutNewKeys() {
	s := d.when(sourceRow|currentRow, d.granted)
	versioned := d.And(s.inserted(), s.ends(d.Current))
	row := s.insertedValues(versioned)
	copies := slices.ContainsFunc(row, func(t *term.Term) bool { return t.Reads&(term.Target|term.Choice) != 0 })
	switch {
	case d.compares(versioned) && !copies:
	case versioned != logic.False && len(d.Undos) == 0:
		d.withKnownKeysOnly(s, versioned, row)
		return
	default:
		d.note(finding.HalfLoad, nil, "nothing here inserts a key that is new")
		return
	}
	_, owner := d.groupsOf(versioned)
	d.filter, d.newKey = d.Exists(versioned, func(v logic.Var) bool { return owner[v] != nil }), row
	if d.fits(term.Source, "whether a row is inserted", d.filter) {
		d.note(finding.NoNewKeys, s.writer(versioned, d.isInsert), "only keys that the table already has are inserted")
		d.checkOpens(d.newKey, s, versioned)
		d.findLiving()
	}
}

// checkOpens makes sure that an inserted row ends the night open.
func (d *deriver) checkOpens(row values, s situation, when logic.Formula) {
	if flag := d.of(row, d.Flag); flag != nil && !constant.Same(flag.Constant(), d.FlagOn) {
		if constant.Same(flag.Constant(), d.FlagOff) && d.changed == logic.False && !d.Swapped && d.laterSetter(d.Flag, s, when) == nil {
			d.refine(func(m *trace.Model) { m.FlagOn, m.FlagOff, m.Swapped = m.FlagOff, m.FlagOn, true })
			return
		}
		if on := flag.Constant(); on != nil && flag != d.Null && !constant.Same(on, d.FlagOff) && d.changed == logic.False && !d.Swapped {
			// Rows are inserted as pending, and made current afterwards.
			d.refine(func(m *trace.Model) { m.FlagOn, m.Swapped = on, true })
			return
		}
		d.mendOpen(row, d.Flag, d.Literal(d.FlagOn), s, when)
	}
	if end := d.of(row, d.To); end != nil && !constant.Same(end.Constant(), d.OpenEnd) {
		if constant.IsEndless(end.Constant()) && d.changed == logic.False {
			d.refine(func(m *trace.Model) { m.OpenEnd = end.Constant() })
			return
		}
		d.mendOpen(row, d.To, d.Literal(d.OpenEnd), s, when)
	}
}

// laterSetter returns the step that sets a column of a row which was inserted tonight.
func (d *deriver) laterSetter(column string, s situation, when logic.Formula) *program.Header {
	return s.writer(when, func(write trace.Write) bool {
		return slices.Contains(d.own, write.Row) && slices.Contains(write.Columns, column)
	})
}

func (d *deriver) mendOpen(row values, column string, open *term.Term, s situation, when logic.Formula) {
	step := d.laterSetter(column, s, when)
	if step == nil && d.of(row, column).Constant() == nil {
		// With no second row for any key, the column is the business's own.
		d.NoHistory = d.matched(0).inserted() == logic.False
		d.note(finding.UnfitWrite, s.writer(when, d.isInsert), "an inserted row is not always open: "+column+" is "+d.of(row, column).String(), column)
		return
	}
	if step == nil {
		step = s.writer(when, d.isInsert)
	}
	d.note(finding.CloseInsertDisagree, step, "a row that the job has just inserted does not end the night with "+column+" = "+open.String(), column)
	row[d.Index[column]] = open
}

// findLiving takes a current row to hold the constants that the job inserts.
func (d *deriver) findLiving() {
	for i, value := range d.newKey {
		if value.Constant() != nil && value != d.Null && d.Current.Before[i].Reads&term.Settled == 0 {
			for v, holds := range d.holding(i, value) {
				d.living[v] = holds
			}
		}
	}
}

// holding returns the answers to the job's tests of a column against constants, where the column holds a constant.
func (d *deriver) holding(i int, value *term.Term) logic.Values {
	answers := logic.Values{}
	for _, atom := range d.About(d.Current.Before[i]) {
		if truth := d.Truth(d.Substitute(d.Test(atom), d.Current.Before[i], value)).True; truth <= logic.True {
			answers[atom.Var] = truth == logic.True
		}
	}
	return answers
}

// findKeys checks that every statement matches rows by the very value that the key column is given.
func (d *deriver) findKeys() {
	for _, column := range d.Keys {
		stored := d.of(d.newKey, column)
		if !stored.Pure() || stored.Reads&term.Source == 0 || stored.Reads&term.KeyList != 0 {
			d.refuse(stored, nil, finding.NoKey, "the key "+column)
			return
		}
		var pair *keyPair
		for _, match := range d.KeyMatches {
			if match.Column != column || match.Source.Reads&term.KeyList != 0 {
				continue
			}
			next := d.pairFor(match, stored)
			if pair != nil && next.source != pair.source {
				d.note(finding.CloseInsertDisagree, match.Step, "the statements match "+column+" in different ways: "+pair.source.String()+" and "+next.source.String(), column)
			} else if pair == nil {
				pair = &next
			}
		}
		if pair == nil {
			d.note(finding.NoKey, nil, "no statement matches the source with the target by "+column, column)
			return
		}
		d.keys = append(d.keys, *pair)
	}
}

func (d *deriver) pairFor(match trace.KeyMatch, stored *term.Term) keyPair {
	old := d.old(match.Column)
	plain := keyPair{stored, old, match}
	switch {
	case match.Target.Core() == old && match.Source.Core() == stored.Core():
		return plain
	case match.Target.Core() != old && (match.Source == stored || d.Substitute(match.Target, old, stored.Core()) == match.Source):
		return keyPair{match.Source, match.Target, match}
	}
	code := finding.NoKey
	if slices.Equal(match.Source.Leaves(term.Source), stored.Leaves(term.Source)) {
		code = finding.CloseInsertDisagree
	}
	d.note(code, match.Step, match.Column+" is matched with "+match.Source.String()+", but is given "+stored.String(), match.Column)
	return plain
}
