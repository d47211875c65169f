package derive

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// checkKeepsHistory tells an upsert by its behaviour, before any oddity of it can be taken for a fault.
func (d *deriver) checkKeepsHistory() {
	s := d.when(sourceRow | currentRow)
	if s.inserted() != logic.False {
		return
	}
	// No key ever gets a second row. Only a changed row that is closed as it stands is a sign of history.
	closed := s.ends(d.Current)
	d.NoHistory = s.overwritesAttributes(logic.True) && (!d.compares(closed) || s.overwritesAttributes(closed))
}

// findChange looks at a source row that meets its current row.
func (d *deriver) findChange() {
	d.findWitnesses()
	s := d.matched(0)
	d.widenFilter(s)
	closed := d.And(d.filter, s.ends(d.Current))
	inserted, several := s.inserts()
	inserted = d.And(d.filter, inserted)
	if closed == logic.False {
		d.withoutChange(s, inserted)
		return
	}
	if d.checkBookkeeping(s, closed); d.stopped() || !d.fits(term.Source|term.Current, "whether a row has changed", closed, inserted) {
		return
	}
	d.changed, d.versioned = closed, d.And(closed, inserted)
	switch {
	case d.versioned == logic.False && inserted == logic.False:
		d.withoutReopening(s, closed)
		return
	case closed != inserted:
		d.changed = d.reconcile(closed, inserted)
		d.note(finding.CloseInsertDisagree, s.writer(inserted, d.isInsert), d.disagreement(closed, inserted))
	case d.Overlap(several, d.filter):
		d.note(finding.CloseInsertDisagree, s.writer(several, d.isInsert), "a changed key can be inserted twice")
	}
	if d.versioned == logic.False {
		d.versioned = inserted
	}
	d.newVersion = s.insertedValues(d.versioned)
	d.checkOpens(d.newVersion, s, d.versioned)
	d.checkModel()
}

// findWitnesses looks for the tests by which the job tells that a lookup missed: a column that is NULL, blank or
// zero. A row that really holds such a value gets a second open row, so this is only sound where none can.
func (d *deriver) findWitnesses() {
	unclosed := func() logic.Formula {
		return d.Without(d.And(d.filter, d.matched(0).inserted()), d.matched(0).ends(d.Current))
	}
	for _, atom := range d.Atoms(unclosed()) {
		leaves := d.Test(atom).Leaves(^term.Reads(0))
		if len(leaves) != 1 || leaves[0].Reads&term.Current == 0 || atom.Y != nil && !isBlank(atom.Y.Constant()) {
			continue
		}
		holds, fails := d.Given(unclosed(), logic.Values{atom.Var: true}), d.Given(unclosed(), logic.Values{atom.Var: false})
		if holds == fails || !d.Implies(fails, holds) || d.compares(d.Without(holds, d.matched(0).ends(d.Current))) && d.compares(fails) {
			continue
		}
		d.granted[atom.Var] = false
		column := leaves[0].Column()
		value := d.of(d.newKey, column)
		possible := atom.Kind != term.Null || d.Overlap(d.IsNull(value), d.filter) && !d.DeclaredNotNull(value.Core())
		if slices.Contains(d.Keys, column) {
			possible = atom.Y != nil && atom.X == leaves[0] && atom.Y.Constant().Kind == program.NumberLiteral
		}
		if possible && hashIn(d.expanded(value)) == nil && !slices.Contains(d.unseenHashes, column) {
			d.note(finding.CloseInsertDisagree, atom.Step, "a current row in which "+d.Test(atom).String()+" is taken for no row, so its key gets a second one", column)
		}
	}
}

func isBlank(literal *program.Literal) bool {
	return literal != nil && (strings.TrimSpace(literal.Text) == "" || literal.Text == "0")
}

func (d *deriver) compares(f logic.Formula) bool {
	return slices.ContainsFunc(d.Atoms(f), func(atom *term.Atom) bool { return atom.Reads()&term.Current != 0 && atom.Reads()&term.Source != 0 })
}

// widenFilter mends a job that finds new keys by comparing their values with the NULLs of an outer join.
func (d *deriver) widenFilter(s situation) {
	outside := d.Without(d.And(s.ends(d.Current), s.inserted()), d.filter)
	if !d.compares(outside) && !slices.ContainsFunc(d.Atoms(outside), func(atom *term.Atom) bool { return atom.Reads()&term.Current != 0 }) {
		return
	}
	compared := map[*term.Term]bool{}
	for _, atom := range d.Atoms(s.ends(d.Current)) {
		if atom.Y != nil && atom.Y.Reads&term.Current != 0 {
			compared[atom.X], compared[atom.X.Core()] = true, true
		}
	}
	wider := d.Exists(d.filter, func(v logic.Var) bool { return compared[d.Atom(v).X] })
	if wider != d.filter && d.Implies(outside, wider) {
		d.filter = wider
		d.note(finding.NewKeySkipped, d.when(sourceRow, d.granted).writer(logic.True, d.isInsert), "a new key whose compared values are all NULL is not inserted")
	}
}

// checkBookkeeping drops an end or a flag from the model if closing a version leaves it alone.
func (d *deriver) checkBookkeeping(s situation, closed logic.Formula) {
	byEnd, byFlag := d.And(d.filter, s.columnDiffers(d.Current, d.To)), d.And(d.filter, s.columnDiffers(d.Current, d.Flag))
	switch {
	case d.To == "" || d.Flag == "" || byEnd == byFlag:
	case byFlag == logic.False || !d.Overlap(byFlag, s.inserted()) && d.Overlap(byEnd, s.inserted()):
		d.refine(func(m *trace.Model) { m.Flag = "" })
	case byEnd == logic.False || !d.Overlap(byEnd, s.inserted()) || d.OpenEnd.Kind == program.NullLiteral && !d.tested[d.To] && d.Implies(byFlag, byEnd):
		d.refine(func(m *trace.Model) { m.To = "" })
	default:
		d.note(finding.UnfitWrite, s.writer(closed, d.isClose), d.To+" and "+d.Flag+" are not always set together", d.To, d.Flag)
	}
}

func (s situation) overwritesAttributes(care logic.Formula) bool {
	for i := range s.Table.Columns {
		if name := s.name(i); name != s.To && name != s.Flag && slices.ContainsFunc(s.cases(s.Current.Values[i], care), func(c term.Case) bool {
			return c.Value.Reads&term.Source != 0 && !s.unchanged(s.Current.Before[i], c.Value)
		}) {
			return true
		}
	}
	return false
}

// withoutChange handles a job that never closes the row of a key which it loads.
func (d *deriver) withoutChange(s situation, inserted logic.Formula) {
	switch {
	case inserted != logic.False && d.Deliberate:
		d.note(finding.HalfLoad, s.writer(inserted, d.isInsert), "a key gets another row, but its current row is never closed")
	case inserted != logic.False || s.overwritesAttributes(d.filter):
		d.NoHistory = true
	}
	d.newVersion = d.newKey
}

func (d *deriver) withoutReopening(s situation, closed logic.Formula) {
	// Where the source says which rows to end, they are deletions, and nothing else ever changes.
	if !d.Deliberate || !d.compares(closed) && closed != d.filter {
		d.NoHistory = true
		return
	}
	d.note(finding.NeverReopens, s.writer(closed, d.isClose), "a changed row is closed, and its new version is never inserted")
	d.versioned, d.newVersion = closed, slices.Clone(d.newKey)
	if start := d.of(d.newVersion, d.From); start != nil && start.Constant() != nil && d.To != "" {
		d.newVersion[d.Index[d.From]] = d.Merge(s.cases(d.of(d.Current.Values, d.To), closed))
	}
}

// reconcile picks what was meant where closing and inserting disagree: the one that compares, or either of them.
func (d *deriver) reconcile(closed, inserted logic.Formula) logic.Formula {
	switch {
	case d.compares(closed) && !d.compares(inserted):
		return closed
	case d.compares(inserted) && !d.compares(closed):
		return inserted
	}
	return d.Or(closed, inserted)
}

func (d *deriver) disagreement(closed, inserted logic.Formula) string {
	message, only := "a new version is inserted while the current row stays open", d.Without(inserted, closed)
	if only == logic.False {
		message, only = "the current row is closed without a new version", d.Without(closed, inserted)
	}
	if example := d.Spell(d.Simplify(only, d.filter)); example != d.Yes && example.Reads&term.Unknown == 0 && len(example.String()) < 200 {
		if example.Is(program.NotTrue) {
			return message + ", unless " + example.Args[0].String()
		}
		return message + ", when " + example.String()
	}
	return message
}

// checkModel compares the new version with what the model says of its flag, its generated keys and its start.
func (d *deriver) checkModel() {
	if d.Flag != "" {
		// A row may pass through a mark of its own on the way to being closed.
		off := d.Merge(d.matched(0).cases(d.of(d.Current.Values, d.Flag), d.versioned)).Constant()
		if off != nil && off.Kind != program.NullLiteral && !constant.Same(off, d.FlagOff) && !constant.Same(off, d.FlagOn) && !d.stopped() {
			d.refine(func(m *trace.Model) { m.FlagOff = off })
			return
		}
	}
	for _, column := range d.Serials {
		if d.of(d.newVersion, column) == d.old(column) {
			d.refine(func(m *trace.Model) {
				m.Serials = slices.DeleteFunc(slices.Clone(m.Serials), func(serial string) bool { return serial == column })
				m.Durables = append(slices.Clone(m.Durables), column)
			})
			return
		}
	}
	if best := d.bestStart(); best != d.From && !d.stopped() {
		d.refine(func(m *trace.Model) { m.From = best })
	}
}

// bestStart returns the column whose value in a new version best follows on from the closed row's end.
func (d *deriver) bestStart() string {
	var end *term.Term
	if d.To != "" {
		end = d.Merge(d.matched(0).cases(d.of(d.Current.Values, d.To), d.versioned))
	}
	fit := func(column string) int {
		start := d.of(d.newVersion, column)
		switch {
		case start == nil || start.Reads&(term.Source|term.Clock|term.Param|term.Query) == 0:
			return -1
		case end == nil || !term.MomentOf(start).Akin(term.MomentOf(end)):
			return 0
		case endingOf(start, end) == unrelated && (column != d.From || !d.FromIsSure):
			return 1
		}
		return 2
	}
	best := d.From
	if fit(best) < 0 {
		best = ""
	}
	for i := range d.Table.Columns {
		if name := d.name(i); name != d.To && !slices.Contains(d.Keys, name) && fit(name) > max(fit(best), 0) && (fit(best) != 0 || !d.FromIsSure) {
			best = name
		}
	}
	return best
}

// checkClosedRows makes sure that earlier versions neither decide anything nor are ended again.
func (d *deriver) checkClosedRows() {
	const message = "the job does not limit itself to the current row: "
	for _, present := range []rows{sourceRow | currentRow, currentRow} {
		alone, beside := d.when(present, d.living), d.when(present|closedRow, d.living)
		if present&sourceRow != 0 {
			alone, beside = d.matched(0), d.matched(closedRow)
		}
		inserted, several := beside.inserts()
		_, severalAlone := alone.inserts()
		readsClosed := func(write trace.Write) bool {
			return write.Row == d.Closed.Row || alone.given(write.When) != beside.given(write.When)
		}
		switch {
		case beside.ends(d.Closed) != logic.False:
			d.note(finding.NoOpenRowGuard, beside.writer(logic.True, func(w trace.Write) bool { return w.Row == d.Closed.Row }), message+"closed versions get a new end")
			return
		case beside.ends(d.Current) != alone.ends(d.Current) || inserted != alone.inserted() || several != severalAlone:
			d.note(finding.NoOpenRowGuard, beside.writer(logic.True, readsClosed), message+"closed versions are compared as well")
			return
		}
	}
	if d.versioned == logic.False || d.matched(0).inserted() == logic.False {
		return
	}
	alone := d.matched(0).insertedValues(d.versioned)
	for i, value := range d.matched(closedRow).insertedValues(d.versioned) {
		first, _ := constant.Whole(d.newKey[i].Constant())
		second, _ := constant.Whole(alone[i].Constant())
		third, counts := constant.Whole(value.Constant())
		switch {
		case value == alone[i]:
		case counts && second == first+1 && third == first+2:
			// Counting a key's rows numbers its versions.
			d.newVersion[i], d.counted = d.Apply(program.Add, d.Current.Before[i], d.Int(1)), append(d.counted, i)
		default:
			d.note(finding.UnfitWrite, d.matched(0).writer(d.versioned, d.isInsert), "a new version's "+d.name(i)+" depends on the key's closed versions", d.name(i))
			return
		}
	}
}

// checkEarlierVersions adds what only a second closed row shows, unless a missing guard accounts for it.
func (d *deriver) checkEarlierVersions() {
	if !slices.ContainsFunc(d.Result.Findings, func(f finding.Finding) bool { return f.Code == finding.NoOpenRowGuard }) {
		d.Result.Findings = append(d.Result.Findings, d.OfClosedRows()...)
	}
}
