package replay

import (
	"errors"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/scenario"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/scd2/mapping"
)

// The nights on which a guard stops the template.
var (
	errDuplicateKeys = errors.New("the source has two rows for one key")
	errNullKey       = errors.New("a key is NULL or empty, or a start is NULL")
	errUnlisted      = errors.New("a key of the source is not in the list of keys")
	errTwoCurrent    = errors.New("a key has two current rows")
)

// template does to rows what the HQL does with a mapping.
type template struct {
	*database
	mapping         *mapping.Mapping
	source, keyList func() []interp.Row
	// standsStill and unlisted report whether the mapping's stops have any rows.
	standsStill, unlisted func() bool
	fresh, old            *interp.Binding

	sourceKey, targetKey                                []interp.Formula
	current, changed, marked, deletable, drops, reopens func() bool
	newKey, newVersion, closing, reopening              *interp.Setter
	deleting, tombstone                                 *interp.Setter
	overwrites                                          []overwrite
	// from is the position of the start column, or -1; startMoves says that a new version's start can differ by night.
	from       int
	startMoves bool

	// missingKeys, unless it is nil, gathers the key columns that are NULL or empty, and the night goes on.
	missingKeys map[string]bool

	outcome outcome
}

type overwrite struct {
	mapping.Overwrite
	test func() bool
	set  *interp.Setter
}

func newTemplate(m *mapping.Mapping, define func(program.TableName) *program.Table) *template {
	t := &template{database: newDatabase(m.Target, define), mapping: m}
	t.source = t.machine.Scope().Query(m.Source)
	if list := m.Deletes.KeyList; list != nil {
		t.keyList = t.machine.Scope().Query(list)
	}
	t.standsStill, t.unlisted = t.stops(m.AdvanceStop()), t.stops(m.ListStop())
	s := t.machine.Scope()
	t.fresh, t.old = s.BindQuery(mapping.New, m.Source), s.BindTable(mapping.Old, t.target)
	for _, key := range m.Keys {
		t.sourceKey, t.targetKey = append(t.sourceKey, s.Formula(key.Source)), append(t.targetKey, s.Formula(key.Target))
	}
	tests := []program.Expr{program.Bool(m.EveryRow)}
	for _, comparison := range m.Comparisons {
		tests = append(tests, comparison.Test)
	}
	t.current, t.changed = s.Condition(m.Current), s.Condition(program.AllOf(m.ChangeOnlyIf, program.AnyOf(tests...)))
	t.marked, t.deletable = s.Condition(orNever(m.Deletes.Marked)), s.Condition(m.Deletes.OnlyIf)
	t.newKey, t.newVersion, t.closing = s.Setter(t.target, m.NewKey), s.Setter(t.target, m.NewVersion), s.Setter(t.target, m.Close)
	t.deleting, t.tombstone = s.Setter(t.target, m.Deletes.Close), s.Setter(t.target, m.Deletes.Tombstone)
	for _, o := range m.Overwrites {
		t.overwrites = append(t.overwrites, overwrite{o, s.Condition(o.Test), s.Setter(t.target, o.Set)})
	}
	if rewind := m.Rewind; rewind != nil {
		t.drops, t.reopens, t.reopening = s.Condition(orNever(rewind.Drop)), s.Condition(orNever(rewind.Reopen)), s.Setter(t.target, rewind.Set)
	}
	t.from, t.startMoves = t.target.Index(m.Validity.From), readsTheNight(mapping.Value(m.NewVersion, m.Validity.From))
	return t
}

func (t *template) stops(stop *program.Stop) func() bool {
	if stop == nil {
		return func() bool { return false }
	}
	rows := t.machine.Scope().Query(stop.Rows)
	return func() bool { return len(rows()) > 0 }
}

// hasTwoCurrent reports whether any key has two current rows.
func (t *template) hasTwoCurrent(rows []interp.Row) bool {
	t.outcome = outcome{}
	t.histories(rows)
	return t.outcome.departure != nil
}

func orNever(condition program.Expr) program.Expr {
	if condition == nil {
		return program.Bool(false)
	}
	return condition
}

// readsTheNight reports whether an expression reads the clock, a parameter or the source.
func readsTheNight(e program.Expr) bool {
	return readsSource(e) || program.Contains(e, func(e program.Expr) bool {
		switch e.(type) {
		case *program.Clock, *program.Param:
			return true
		}
		return false
	})
}

func readsSource(e program.Expr) bool {
	return program.Contains(e, func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		return ok && column.Table == mapping.New
	})
}

// arrival is a source row.
type arrival struct {
	row, key interp.Row
	marked   bool
}

func (t *template) depart(reason error) {
	if t.outcome.departure == nil {
		t.outcome.departure = reason
	}
}

func (t *template) run(night *scenario.Night, before []interp.Row) outcome {
	t.load(night, before)
	t.outcome = outcome{}
	t.outcome.err = t.machine.Run(func() {
		if t.outcome.standsStill = t.standsStill(); t.unlisted() {
			t.depart(errUnlisted)
		}
		arrivals, listed := t.read()
		t.outcome.rows = t.rebuild(t.rewound(before), arrivals, listed)
	})
	return t.outcome
}

// trial reads the source only, for the search for rows.
func (t *template) trial(night *scenario.Night) scenario.Trial {
	t.load(night, nil)
	t.outcome = outcome{}
	var trial scenario.Trial
	trial.Passed, trial.Wanted = t.machine.Probe(func() { t.read() })
	trial.Err = t.machine.Run(func() {
		arrivals, _ := t.read()
		for _, a := range arrivals {
			if t.fresh.Row, t.old.Row = a.row, nil; !a.marked && !slices.ContainsFunc(a.key, isMissing) {
				t.newKey.Fresh()
				trial.Rows++
			}
		}
	})
	trial.Contradictory = t.outcome.contradicted
	return trial
}

// read evaluates the source and the list of keys.
func (t *template) read() (arrivals []arrival, listed []interp.Row) {
	absence := t.mapping.Deletes.Absence
	if t.keyList != nil {
		listed = t.keyList()
	}
	for _, t.fresh.Row = range t.source() {
		a := arrival{row: t.fresh.Row, key: interp.Evaluate(t.sourceKey), marked: t.marked()}
		t.checkKey(a.key)
		if find(arrivals, a.key) != nil {
			t.depart(errDuplicateKeys)
		}
		if onList := interp.HasRow(listed, a.key); absence == mapping.GoneIfListed && onList || absence == mapping.GoneIfUnlisted && !onList {
			t.outcome.contradicted = true
		}
		arrivals = append(arrivals, a)
	}
	for _, key := range listed {
		t.checkKey(key)
	}
	t.outcome.emptySource = absence == mapping.Gone && len(arrivals) == 0 || absence == mapping.GoneIfUnlisted && len(listed) == 0
	return arrivals, listed
}

func (t *template) checkKey(key interp.Row) {
	for i, part := range key[:min(len(key), len(t.mapping.Keys))] {
		switch {
		case !isMissing(part):
		case t.missingKeys == nil:
			t.depart(errNullKey)
		default:
			t.missingKeys[t.mapping.Keys[i].Column] = true
		}
	}
}

// isMissing includes the empty key, which Oracle stores as NULL, and by which DataStage jobs tell a failed lookup.
func isMissing(key value.Value) bool { return key.IsNull() || key.IsText() && key.Text() == "" }

func find(arrivals []arrival, key interp.Row) *arrival {
	for i := range arrivals {
		if interp.SameRow(arrivals[i].key, key) {
			return &arrivals[i]
		}
	}
	return nil
}

func (t *template) rewound(rows []interp.Row) []interp.Row {
	if t.mapping.Rewind == nil {
		return rows
	}
	var kept []interp.Row
	for _, row := range rows {
		if t.old.Row = row; t.drops() {
			continue
		}
		if t.reopens() {
			row = t.reopening.Changed(row)
		}
		kept = append(kept, row)
	}
	return kept
}

// history is the rows of one key, as positions in the table.
type history struct {
	key      interp.Row
	versions []int
	// current is -1 if every version is closed.
	current int
}

func (t *template) histories(rows []interp.Row) []history {
	var histories []history
	for i, row := range rows {
		t.old.Row = row
		key := interp.Evaluate(t.targetKey)
		at := slices.IndexFunc(histories, func(h history) bool { return interp.SameRow(h.key, key) })
		if at < 0 {
			at, histories = len(histories), append(histories, history{key: key, current: -1})
		}
		h := &histories[at]
		if h.versions = append(h.versions, i); t.current() {
			if h.current >= 0 {
				t.depart(errTwoCurrent)
			}
			h.current = i
		}
	}
	return histories
}

func (t *template) rebuild(before []interp.Row, arrivals []arrival, listed []interp.Row) []interp.Row {
	after, histories := slices.Clone(before), t.histories(before)
	for _, h := range histories {
		a := find(arrivals, h.key)
		if t.fresh.Row = nil; a != nil {
			t.fresh.Row = a.row
		}
		if a != nil && !a.marked {
			after = t.update(before, after, h)
		} else if h.current >= 0 && (a != nil || t.isGone(interp.HasRow(listed, h.key))) {
			after = t.remove(after, h.current)
		}
	}
	for _, a := range arrivals {
		known := slices.ContainsFunc(histories, func(h history) bool { return h.current >= 0 && interp.SameRow(h.key, a.key) })
		if t.fresh.Row, t.old.Row = a.row, nil; !known && !a.marked {
			after = append(after, t.started(t.newKey.Fresh()))
		}
	}
	return after
}

func (t *template) isGone(listed bool) bool {
	absence := t.mapping.Deletes.Absence
	return absence == mapping.Gone || absence == mapping.GoneIfListed && listed || absence == mapping.GoneIfUnlisted && !listed
}

// started checks that a new row has a start.
func (t *template) started(row interp.Row) interp.Row {
	if t.from >= 0 && row[t.from].IsNull() && t.startMoves {
		t.depart(errNullKey)
	}
	return row
}

// update deals with a key that is in the source.
func (t *template) update(before, after []interp.Row, h history) []interp.Row {
	versioned := false
	if h.current >= 0 {
		t.old.Row = before[h.current]
		versioned = t.changed()
	}
	for _, o := range t.overwrites {
		if !versioned || !o.UnlessVersioned {
			t.overwrite(o, before, after, h)
		}
	}
	if !versioned {
		return after
	}
	t.old.Row = before[h.current]
	return t.succeed(after, h.current, t.closing, t.newVersion)
}

func (t *template) overwrite(o overwrite, before, after []interp.Row, h history) {
	for _, i := range h.versions {
		tested := h.current
		// With no test, the closed rows of a key that comes back are reached too.
		if o.Scope == mapping.EachVersion || o.Scope == mapping.AllVersions && o.Test == nil {
			tested = i
		}
		if tested < 0 || o.Scope == mapping.CurrentRow && i != h.current {
			continue
		}
		if t.old.Row = before[tested]; o.test() {
			t.old.Row = before[i]
			after[i] = o.set.Changed(after[i])
		}
	}
}

func (t *template) remove(after []interp.Row, current int) []interp.Row {
	t.old.Row = after[current]
	switch policy := t.mapping.Deletes.Policy; {
	case policy == mapping.Ignore || !t.deletable():
	case policy == mapping.Tombstone:
		return t.succeed(after, current, t.deleting, t.tombstone)
	default:
		after[current] = t.deleting.Changed(after[current])
	}
	return after
}

// succeed closes the current row and adds the next.
func (t *template) succeed(after []interp.Row, current int, closing, opening *interp.Setter) []interp.Row {
	next := t.started(opening.Fresh())
	t.outcome.versioned = t.outcome.versioned || opening == t.newVersion
	after[current] = closing.Changed(after[current])
	return append(after, next)
}
