package derive

import (
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// rows says which of a key's rows exist.
type rows uint8

const (
	sourceRow rows = 1 << iota
	currentRow
	closedRow
)

// situation is the trace with some variables fixed.
type situation struct {
	*deriver
	fixed logic.Values
	// usual takes the current row for a real member that started before tonight.
	usual bool
	// nulls lets the required values be NULL, and otherKeys lets other keys have rows and ours more versions.
	nulls, otherKeys bool
}

func (d *deriver) when(present rows, more ...logic.Values) situation {
	fixed := logic.Values{
		d.Source.Exists: present&sourceRow != 0, d.Current.Exists: present&currentRow != 0, d.Closed.Exists: present&closedRow != 0,
	}
	for _, values := range more {
		maps.Copy(fixed, values)
	}
	return situation{deriver: d, fixed: fixed, usual: present&sourceRow != 0}
}

// matched is the situation in which a source row meets a living current row.
func (d *deriver) matched(also rows) situation {
	return d.when(sourceRow|currentRow|also, d.granted, d.living)
}

func (s situation) given(f logic.Formula) logic.Formula {
	return s.GivenBy(f, func(v logic.Var) (bool, bool) {
		if value, ok := s.fixed[v]; ok {
			return value, true
		}
		atom := s.Atom(v)
		if atom.Kind == term.Exists {
			return false, atom.X.OtherKey == trace.SecondRow || (atom.OfOtherKey() || v == s.MoreClosed) && !s.otherKeys
		}
		return false, !s.nulls && s.isRequired(atom) || s.usual && (s.isLater(atom) || s.testsDummy(atom))
	})
}

func (d *deriver) isRequired(atom *term.Atom) bool {
	return atom.Kind == term.Null && slices.ContainsFunc(d.required, func(r *term.Atom) bool { return r.X == atom.X || atom.X.OtherKey != 0 && r.X == d.Own(atom.X) })
}

// isLater reports whether the atom asks if the source's time of change is at or before the current row's start.
func (d *deriver) isLater(atom *term.Atom) bool {
	if atom.Y == nil || d.From == "" || term.MomentOf(atom.Y).Origin != d.old(d.From) || !atom.X.Pure() {
		return false
	}
	origin := term.MomentOf(atom.X).Origin
	return slices.ContainsFunc(d.own, func(row *trace.Row) bool {
		return slices.ContainsFunc(d.Cases(row.Values[d.Index[d.From]]), func(c term.Case) bool { return term.MomentOf(c.Value).Origin == origin })
	})
}

// testsDummy reports whether the atom asks if a generated key is below 1. Jobs ask that to spot a lookup that missed,
// or the row for "unknown", and neither belongs to a key that the source has.
func (d *deriver) testsDummy(atom *term.Atom) bool {
	if atom.Y == nil || atom.X.Reads&term.Target == 0 || !d.isGenerated(atom.X.Core().Column()) {
		return false
	}
	n, whole := constant.Whole(atom.Y.Constant())
	return whole && (n <= 0 || n == 1 && atom.Kind == term.Less)
}

func (d *deriver) isGenerated(column string) bool {
	return slices.Contains(d.Serials, column) || slices.Contains(d.Durables, column)
}

// cases returns the values that t takes where care holds.
func (s situation) cases(t *term.Term, care logic.Formula) (list []term.Case) {
	for _, c := range s.Cases(t) {
		if c.When = s.And(care, s.given(c.When)); c.When != logic.False {
			list = append(list, c)
		}
	}
	return list
}

// differs says when a column of an old row ends the night with another value.
func (s situation) differs(row trace.Old, i int) logic.Formula {
	changed := logic.False
	for _, c := range s.Cases(row.Values[i]) {
		if !s.unchanged(row.Before[i], c.Value) {
			changed = s.Or(changed, s.given(c.When))
		}
	}
	return changed
}

func (d *deriver) unchanged(before, after *term.Term) bool {
	return after == before || before.Known != nil && constant.Same(before.Known.Constant(), after.Constant()) ||
		slices.ContainsFunc(d.KeyMatches, func(k trace.KeyMatch) bool { return k.Target == before && k.Source.Core() == after.Core() })
}

func (s situation) columnDiffers(row trace.Old, column string) logic.Formula {
	if i, ok := s.Index[column]; ok {
		return s.differs(row, i)
	}
	return logic.False
}

// ends says when an old row's end or flag is changed.
func (s situation) ends(row trace.Old) logic.Formula {
	return s.Or(s.columnDiffers(row, s.To), s.columnDiffers(row, s.Flag))
}

// inserts says when a row is inserted, and when more than one is.
func (s situation) inserts() (some, several logic.Formula) {
	for _, row := range s.own {
		when := s.given(row.When)
		some, several = s.Or(some, when), s.Or(several, s.And(some, when))
	}
	return some, several
}

func (s situation) inserted() logic.Formula {
	some, _ := s.inserts()
	return some
}

// insertedValues returns the row that is inserted where care holds; of several, the first.
func (s situation) insertedValues(care logic.Formula) values {
	columns := make([][]term.Case, len(s.Table.Columns))
	for _, row := range s.own {
		when := s.And(care, s.given(row.When))
		for i := 0; when != logic.False && i < len(columns); i++ {
			for _, c := range s.cases(row.Values[i], when) {
				c.Value = s.canonical(i, c.Value)
				columns[i] = s.Including(columns[i], c)
			}
		}
		care = s.Without(care, when)
	}
	result := make(values, len(columns))
	for i, cases := range columns {
		result[i] = s.Merge(cases)
	}
	return result
}

// canonical gives every generated number of a column one term, since only its being new matters.
func (d *deriver) canonical(i int, value *term.Term) *term.Term {
	if value.Reads&term.Generated == 0 || !d.isGenerated(d.name(i)) || !isArithmetic(value) {
		return value
	}
	sequence := value.Leaves(term.Generated)[0].Expr.(*program.NextValue).Sequence
	if sequence == "" {
		sequence = "max(" + d.name(i) + ")"
	}
	return d.Leaf("next "+d.name(i), term.Term{Expr: &program.NextValue{Sequence: sequence}, Reads: term.Generated})
}

func isArithmetic(t *term.Term) bool {
	if t = t.Core(); len(t.Args) == 0 || t.Reads&term.Generated == 0 {
		return t.Reads&term.Rows == 0 || len(t.Args) == 0 && t.Reads&term.Source != 0
	}
	negative := func(arg *term.Term) bool {
		n, _ := constant.Whole(constant.Value(arg.Expr))
		return n < 0
	}
	if t.Is(program.Subtract) && t.Args[1].Reads&term.Generated != 0 || t.Is(program.Multiply) && slices.ContainsFunc(t.Args, negative) {
		// The numbers fall, and the template's rise.
		return false
	}
	_, isCase := t.Expr.(*program.Case)
	return (isCase || t.Is(program.Add, program.Subtract, program.Multiply)) && !slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return !isArithmetic(arg) })
}

// writer returns the first step that does something to a row where care holds.
func (s situation) writer(care logic.Formula, matches func(trace.Write) bool) *program.Header {
	if steps := s.writers(care, matches); len(steps) > 0 {
		return steps[0]
	}
	return nil
}

func (s situation) writers(care logic.Formula, matches func(trace.Write) bool) (steps []*program.Header) {
	for _, write := range s.Writes {
		if matches(write) && !slices.Contains(steps, write.Step) && s.Overlap(care, s.given(write.When)) {
			steps = append(steps, write.Step)
		}
	}
	return steps
}

func (d *deriver) isInsert(write trace.Write) bool {
	return write.Step == write.Row.By && len(write.Columns) == 0 && slices.Contains(d.own, write.Row)
}

func (d *deriver) isClose(write trace.Write) bool {
	return write.Row == d.Current.Row && (slices.Contains(write.Columns, d.To) || slices.Contains(write.Columns, d.Flag))
}

func (d *deriver) checkSource() {
	for _, row := range d.Inserted {
		if !slices.ContainsFunc(d.Keys, func(key string) bool {
			return !slices.ContainsFunc(d.Cases(row.Values[d.Index[key]]), func(c term.Case) bool { return c.Value.OtherKey == 0 })
		}) {
			d.own = append(d.own, row)
		}
	}
	for _, row := range d.own {
		if d.Source != nil && !slices.ContainsFunc(d.Keys, func(key string) bool { return d.of(row.Values, key).Reads&^(term.Param|term.Clock) != 0 }) {
			d.note(finding.NoKey, row.By, "this statement inserts a row for one fixed key, beside those of the source")
		}
	}
	if d.Source == nil {
		d.note(finding.NoKey, nil, "the key "+strings.Join(d.Keys, ", ")+" does not come from a source table")
	}
}

// assumeRequired takes the key, the dates and hashes not to be NULL. The template matches NULL keys, and stops at a NULL date.
func (d *deriver) assumeRequired() {
	terms := d.findHashes()
	for _, match := range d.KeyMatches {
		terms = append(terms, match.Source, match.Source.Core())
	}
	for _, row := range append([]*trace.Row{d.Current.Row}, d.own...) {
		for _, column := range append([]string{d.From, d.To}, d.Keys...) {
			if t := d.of(row.Values, column); t != nil {
				for _, c := range d.Cases(t) {
					terms = append(terms, c.Value)
				}
			}
		}
	}
	for _, t := range terms {
		if !t.Pure() || t.Reads == 0 || d.IsNull(t) == logic.True {
			continue
		}
		example := d.Example(d.Not(d.IsNull(t)), func(logic.Var) bool { return false })
		for _, v := range slices.Sorted(maps.Keys(example)) {
			if atom := d.Atom(v); atom.Kind == term.Null && !example[v] && !slices.Contains(d.required, atom) {
				d.required = append(d.required, atom)
			}
		}
	}
}

// checkIndependence proves that what happens to our key owes nothing to other keys, nor to anything unknown.
func (d *deriver) checkIndependence() {
	everything := situation{deriver: d, usual: true, otherKeys: true}
	for _, row := range append([]*trace.Row{d.Current.Row, d.Closed.Row}, d.own...) {
		exists := everything.given(row.When)
		formulas := []logic.Formula{exists}
		for i, value := range row.Values {
			var cases []term.Case
			for _, c := range d.Cases(value) {
				c.Value = d.canonical(i, c.Value)
				cases = d.Including(cases, c)
			}
			for _, c := range cases {
				if c.When != logic.True {
					formulas = append(formulas, d.And(exists, everything.given(c.When)))
				}
			}
		}
		atoms := d.Atoms(formulas...)
		if i := slices.IndexFunc(atoms, func(atom *term.Atom) bool { return atom.Reads()&term.Unknown != 0 }); i >= 0 {
			d.refuseAtom(atoms[i], "what happens to a row")
			return
		}
		if slices.ContainsFunc(atoms, (*term.Atom).OfOtherKey) {
			step := everything.writer(logic.True, func(write trace.Write) bool {
				return write.Row == row && slices.ContainsFunc(d.Atoms(everything.given(write.When)), (*term.Atom).OfOtherKey)
			})
			d.note(finding.NoKey, step, "this statement does not match rows by "+strings.Join(d.Keys, ", ")+", so one key's rows depend on another's")
			return
		}
	}
	d.checkKept(d.Current)
}

// checkPurge comes late, since the key is still proven in a job that only drops closed versions.
func (d *deriver) checkPurge() { d.checkKept(d.Closed) }

func (d *deriver) checkKept(old trace.Old) {
	everything := situation{deriver: d, usual: true, otherKeys: true}
	if lost := everything.given(d.Without(d.Var(old.Exists), old.When)); lost != logic.False {
		d.note(finding.UnfitWrite, everything.writer(lost, func(write trace.Write) bool { return write.Row == old.Row && len(write.Columns) == 0 }),
			"the job deletes rows of the history")
	}
}
