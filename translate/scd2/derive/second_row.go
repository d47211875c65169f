package derive

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// withSecondRow returns the situation with a second row of our key in an input.
func (s situation) withSecondRow(input *trace.Input) situation {
	paired := s.when(0, s.fixed, logic.Values{s.SecondRowOf(input): true})
	paired.usual = s.usual
	return paired
}

// marking says which source rows delete their key by being there, even beside a row that is loaded.
func (d *deriver) marking() logic.Formula {
	s := d.matched(0)
	added := d.And(d.filter, d.Without(s.withSecondRow(d.Source).ends(d.Current), s.ends(d.Current)))
	ofSecond := d.Exists(added, func(v logic.Var) bool { return !d.Atom(v).OfOtherKey() && d.Atom(v).Reads()&term.Rows != 0 })
	return s.given(d.FormulaFor(ofSecond, 0))
}

// checkSecondRow looks at a second source row of our key that the source's filter drops. The guard against duplicate
// keys never sees such a row, so the job must ignore it too.
func (d *deriver) checkSecondRow() {
	if slices.ContainsFunc(d.Result.Findings, func(f finding.Finding) bool { return f.Code == finding.CloseInsertDisagree }) {
		// The load departs from the job already, and says so.
		return
	}
	x := d.deletion
	loaded := d.Or(d.filter, x.marked)
	dropped := d.Not(d.FormulaFor(loaded, trace.SecondRow))
	for _, s := range []situation{d.when(sourceRow, d.granted), d.matched(0)} {
		paired := s.withSecondRow(d.Source)
		care := s.given(d.And(loaded, dropped))
		_, several := s.inserts()
		_, severalPaired := paired.inserts()
		same := d.SameWithin(care, s.inserted(), paired.inserted()) && d.SameWithin(care, several, severalPaired)
		for i := range d.Table.Columns {
			same = same && d.SameWithin(care, s.differs(d.Current, i), paired.differs(d.Current, i))
		}
		for _, row := range d.Inserted {
			same = same && (d.of(row.Values, d.Keys[0]).OtherKey != trace.SecondRow || !d.Overlap(care, paired.given(row.When)))
		}
		if !same {
			d.note(finding.SeveralSources, d.Source.Step, "the job reads several rows of one key from its source, under different filters")
			return
		}
	}
	if x.list != nil {
		d.checkListSecondRow()
	}
}

// checkListSecondRow makes sure that one row is enough to put a key in the list.
func (d *deriver) checkListSecondRow() {
	x := d.deletion
	s := d.when(currentRow, logic.Values{x.list.Exists: true})
	care := logic.True
	if x.list == d.Source {
		loaded := d.Or(d.filter, x.marked)
		care = d.Not(d.Or(loaded, d.FormulaFor(loaded, trace.SecondRow)))
	}
	gone := d.Or(x.inList, d.FormulaFor(x.inList, trace.SecondRow))
	if x.absence == mapping.GoneIfUnlisted {
		gone = d.Not(gone)
	}
	if x.inList != logic.True && !d.SameWithin(s.given(care), s.withSecondRow(x.list).ends(d.Current), s.given(d.And(gone, x.onlyIf))) {
		d.note(finding.UnfitPredicate, x.list.Step, "whether a key is deleted depends on which of its rows the list of keys holds")
	}
}
