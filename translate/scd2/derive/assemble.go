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

const bothRows = term.Source | term.Current

// assemble writes the conclusions into the slots.
func (d *deriver) assemble() {
	s := d.newSlotter()
	s.asHivevars(d.rowlessTerms()...)
	if d.unmatched == nil {
		d.unmatched = d.newKey
	}
	s.nameItems(d.newVersion, d.unmatched)
	m := &mapping.Mapping{
		Target: d.Table.Name, Current: s.slot(d.current(), term.Current, "the test for a current row"), EveryRow: d.change.everyRow,
		NewKey:     s.assignments(d.unmatched, term.Source|term.Generated),
		NewVersion: s.assignments(d.newVersion, bothRows|term.Generated),
		Close:      s.assignments(d.closing, bothRows),
		Rewind:     s.rewind(),
	}
	for _, key := range d.keys {
		m.Keys = append(m.Keys, mapping.Key{Column: key.match.Column, Source: s.expr(key.source), Target: key.target.Expr})
	}
	s.fillChange(m)
	for _, o := range d.overwrites {
		m.Overwrites = append(m.Overwrites, mapping.Overwrite{
			Test: s.slot(o.test, bothRows, "the test for an overwrite"), Set: s.assignments(o.set, bothRows), Scope: o.scope, UnlessVersioned: o.unlessVersioned,
		})
	}
	m.Deletes = s.deletes()
	if d.changed == logic.False {
		m.Close = m.Deletes.Close
	}
	m.Source = s.source()
	d.addStops(m)
	d.describe(m)
	m.Validity.MustAdvance = d.mustAdvance()
	d.Mapping = m
}

// rowlessTerms are those that are worked out where there is no source row.
func (d *deriver) rowlessTerms() (terms []*term.Term) {
	if d.deletion.absence != mapping.Stays {
		terms = slices.Concat(d.deletion.closing, d.deletion.tombstone, []*term.Term{d.Spell(d.deletion.onlyIf)})
	}
	for _, undo := range d.Undos {
		terms = append(terms, undo.Where)
		for _, column := range d.Table.Columns {
			terms = append(terms, undo.Set[column.Name])
		}
	}
	return terms
}

// current tests what the job tests, so that both agree on imported history too.
func (d *deriver) current() *term.Term {
	var tests []*term.Term
	if d.Flag != "" && (d.tested[d.Flag] || d.To == "") {
		tests = append(tests, d.holds(d.Flag, d.Literal(d.FlagOn)))
	}
	if d.To != "" && (d.tested[d.To] || len(tests) == 0) {
		open := []*term.Term{d.holds(d.To, d.of(d.newKey, d.To))}
		if d.AlsoOpen != nil {
			open = append(open, d.holds(d.To, d.Literal(d.AlsoOpen)))
		}
		tests = append(tests, d.Apply(program.Or, open...))
	}
	return d.Apply(program.And, append(tests, d.scope...)...)
}

func (d *deriver) holds(column string, value *term.Term) *term.Term {
	if value == d.Null {
		return d.Apply(program.IsNull, d.old(column))
	}
	return d.Apply(program.Equal, d.old(column), value)
}

func (s *slotter) fillChange(m *mapping.Mapping) {
	var blind []string
	var blindAt *program.Header
	for _, c := range s.change.comparisons {
		comparison := mapping.Comparison{Columns: c.columns, Test: s.slot(c.test, bothRows, "the test for a change"), NullBlind: s.nullBlind(c.test)}
		if m.Comparisons = append(m.Comparisons, comparison); comparison.NullBlind {
			blind, blindAt = append(blind, c.columns...), c.step
		}
	}
	if len(blind) > 0 {
		s.note(finding.NullBlindCompare, blindAt, "a change to or from NULL in "+strings.Join(blind, ", ")+" opens no version", blind...)
	}
	for _, test := range s.change.onlyIf {
		m.ChangeOnlyIf = program.AllOf(m.ChangeOnlyIf, s.slot(test, bothRows, "the test for a change"))
	}
}

func (s *slotter) deletes() mapping.Deletes {
	x := s.deletion
	if x.policy == mapping.Ignore {
		return mapping.Deletes{}
	}
	deletes := mapping.Deletes{Policy: x.policy, Absence: x.absence}
	allowed := term.Current
	if x.absence == mapping.Stays {
		allowed = bothRows
	}
	if x.marked != logic.False {
		deletes.Marked = s.slot(s.Spell(s.Simplify(x.marked, s.Or(s.filter, x.marked))), term.Source, "the test for a deletion")
	}
	if x.onlyIf != logic.True {
		deletes.OnlyIf = s.slot(s.Spell(x.onlyIf), term.Current, "the test for a deletion")
	}
	deletes.Close, deletes.Tombstone = s.assignments(x.closing, allowed), s.assignments(x.tombstone, allowed|term.Generated)
	if x.list != nil {
		deletes.KeyList, deletes.ListsLoaded = s.keyList(), x.absence == mapping.GoneIfUnlisted && s.listRulesSource()
	}
	return deletes
}

func (s *slotter) keyList() *program.Select {
	x := s.deletion
	var items []program.Item
	for _, key := range s.keys {
		value := key.source
		if x.list != s.Source {
			i := slices.IndexFunc(s.KeyMatches, func(k trace.KeyMatch) bool { return k.Column == key.match.Column && k.Source.Reads&term.KeyList != 0 })
			if i < 0 || s.KeyMatches[i].Target.Core() != key.target.Core() {
				s.note(finding.NoKey, x.list.Step, "the list of keys is not matched by "+key.match.Column+" as the source is")
				return nil
			}
			if value = s.KeyMatches[i].Source; key.source.Core() != key.match.Source.Core() || key.source != key.match.Source {
				value = value.Core()
			}
		}
		items = append(items, program.Item{Name: key.match.Column, Value: s.inSource(value)})
	}
	return s.Select(x.list, items, s.condition(x.inList))
}

func (s *slotter) condition(f logic.Formula) program.Expr {
	if f == logic.True {
		return nil
	}
	t := s.Spell(f)
	if !t.Pure() {
		s.refuse(t, nil, finding.UnfitPredicate, "the filter on the source")
		return nil
	}
	return s.inSource(t)
}

// loaded says which source rows the load needs. The trace took some values not to be NULL; where they are, the job's
// own conditions still decide.
func (d *deriver) loaded() logic.Formula {
	fresh, matched := d.when(sourceRow, d.granted), d.when(sourceRow|currentRow, d.granted)
	mended := d.Without(d.filter, fresh.inserted())
	fresh.nulls, matched.nulls = true, true
	ofKey := func(v logic.Var) bool {
		return slices.ContainsFunc(d.keys, func(key keyPair) bool {
			return key.match.Source.Any(func(t *term.Term) bool { return t == d.Atom(v).X })
		})
	}
	closes := d.Exists(matched.ends(d.Current), func(v logic.Var) bool {
		return d.Atom(v).Reads()&term.Current != 0 || d.Atom(v).Kind == term.Null && ofKey(v)
	})
	return d.Or(fresh.inserted(), mended, d.And(d.deletion.marked, closes))
}

func (s *slotter) source() *program.Select {
	where := s.condition(s.loaded())
	if s.knownOnly {
		where = program.AllOf(where, s.hasCurrentRow())
	}
	query := s.Select(s.Source, s.items, where)
	query.Distinct = slices.ContainsFunc(s.own, func(row *trace.Row) bool {
		return row.Distinct && s.when(sourceRow, s.granted).given(row.When) != logic.False
	})
	return query
}

func (s *slotter) rewind() *mapping.Rewind {
	if len(s.Undos) == 0 {
		return nil
	}
	rewind := &mapping.Rewind{}
	for _, undo := range s.Undos {
		where := s.slot(undo.Where, term.Current, "the undo step")
		readsReopened := slices.ContainsFunc(undo.Where.Leaves(term.Current), func(t *term.Term) bool { return mapping.Value(rewind.Set, t.Column()) != nil })
		switch {
		case undo.Set == nil && !readsReopened:
			rewind.Drop = program.AnyOf(rewind.Drop, where)
		case undo.Set != nil && rewind.Reopen == nil:
			set := make(values, len(s.Table.Columns))
			for i := range set {
				set[i] = undo.Set[s.name(i)]
			}
			rewind.Reopen, rewind.Set = where, s.assignments(set, term.Current)
		default:
			s.note(finding.UnfitWrite, undo.Step, "the undo steps depend on each other")
		}
	}
	return rewind
}

// Guess returns what a trace shows of the inserts alone, for a load whose other half is missing.
func Guess(t *trace.Trace) *mapping.Mapping {
	d := newDeriver(t, Context{})
	d.checkSource()
	return d.guess()
}

// guess fills what is known of a load that could not be recognised, for a person to finish.
func (d *deriver) guess() *mapping.Mapping {
	if d.Source == nil || len(d.own) == 0 {
		return nil
	}
	findings := d.Result.Findings
	defer func() { d.Result.Findings = findings }()
	d.newKey = make(values, len(d.Table.Columns))
	for i := range d.newKey {
		d.newKey[i] = d.likelyValue(i)
	}
	d.newVersion, d.closing = d.newKey, nil
	s := d.newSlotter()
	s.nameItems(d.newKey)
	m := &mapping.Mapping{Target: d.Table.Name, NewKey: s.assignments(d.newKey, term.Source|term.Generated)}
	if len(s.items) == 0 {
		return nil
	}
	if d.filter == logic.False {
		d.filter = logic.True
	}
	m.NewVersion, m.Source = m.NewKey, d.Select(d.Source, s.items, s.condition(d.filter))
	d.describe(m)
	return m
}

func (d *deriver) likelyValue(i int) *term.Term {
	s := d.when(sourceRow, d.granted)
	for _, row := range d.own {
		for _, c := range s.cases(row.Values[i], s.given(row.When)) {
			value := d.canonical(i, c.Value)
			if _, generated := value.Expr.(*program.NextValue); generated || value.Pure() && value.OtherKey == 0 && value.Reads&term.KeyList == 0 {
				return value
			}
		}
	}
	return d.Null
}
