package interp

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

var errNoCurrentValue = errors.New("CURRVAL is read before NEXTVAL")

// FirstGenerated is where the sequences of a strict machine start in each run, above any number that is made up.
const FirstGenerated = 5001

// strictness is the state of a machine that enforces constraints and ROLLBACK, and records what its steps did.
type strictness struct {
	rules     map[*Table]*rules
	committed map[*Table][]Row
	generated int
	touched   map[program.Step]bool
	failed    program.Step
	shuffler  *rand.Rand
}

// NewStrict is New for a machine that also fails where the database would: on a broken constraint, and on a second row
// for SELECT INTO. Its tables must meet their constraints to begin with.
func NewStrict(define func(program.TableName) *program.Table) *Machine {
	m := New(define)
	m.strict = &strictness{rules: map[*Table]*rules{}, committed: map[*Table][]Row{}, touched: map[program.Step]bool{}}
	return m
}

// Touched reports whether a step of a strict machine wrote a row in the last run.
func (m *Machine) Touched(step program.Step) bool { return m.strict.touched[step] }

// Failed returns the step at which the last run of a strict machine failed, or nil.
func (m *Machine) Failed() program.Step { return m.strict.failed }

// Shuffle has a strict machine give the rows of set operators in a random order, as SQL allows. Nil ends that.
func (m *Machine) Shuffle(random *rand.Rand) { m.strict.shuffler = random }

// shuffled mixes the rows of a set operator, unless they are constants, which a job lists in the order that it means.
func (m *Machine) shuffled(set *program.SetOp, compute rowSource) rowSource {
	if block, ok := set.Right.(*program.Select); m.strict == nil || ok && block.From == nil {
		return compute
	}
	return func() []Row {
		rows := compute()
		if m.strict.shuffler != nil {
			m.strict.shuffler.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
		}
		return rows
	}
}

func (s *strictness) begin(m *Machine) {
	if s == nil {
		return
	}
	s.generated, s.failed = FirstGenerated, nil
	clear(s.touched)
	for _, state := range m.sequences {
		state.last = value.Null
	}
}

func (s *strictness) rollBack() {
	if s == nil {
		return
	}
	for t, rows := range s.committed {
		t.Rows = rows
	}
	clear(s.committed)
}

func (m *Machine) generated() value.Value {
	if m.strict == nil {
		return m.next()
	}
	m.strict.generated++
	return value.Int(m.strict.generated - 1)
}

// enforced adds to a step what the database does around it.
func (s *Scope) enforced(step program.Step, action func()) func() {
	m, strict := s.m, s.m.strict
	if strict == nil {
		return action
	}
	if opaque, ok := step.(*program.Opaque); ok && opaque.RollsBack {
		return strict.rollBack
	}
	if name, writes := program.Written(step); writes {
		action = m.enforcedWrite(step, m.Table(name), action)
	}
	return func() {
		if action(); m.err != nil && strict.failed == nil {
			strict.failed = step
		}
	}
}

func (m *Machine) enforcedWrite(step program.Step, t *Table, write func()) func() {
	strict, rules, head := m.strict, m.rulesOf(t), step.Head()
	_, inserts := step.(*program.Insert)
	_, truncates := step.(*program.Truncate)
	return func() {
		before := t.Rows
		if _, saved := strict.committed[t]; head.Undone && !saved {
			strict.committed[t] = before
		}
		if write(); m.err != nil || truncates || m.rowCount == 0 {
			return
		}
		if !m.affords(len(t.Rows) * (len(rules.checks) + len(rules.notNull) + len(t.Rows)*len(rules.keys))) {
			return
		}
		kept, failures := rules.accept(t.Rows)
		switch {
		case failures == 0:
		case inserts && failures&^head.SkipsRows == 0:
			t.Rows, m.rowCount = kept, len(kept)-len(before)
		default:
			m.fail(fmt.Errorf("%w: it breaks a constraint of %s", ErrRefused, t.Definition.Name))
		}
		strict.touched[step] = true
	}
}

// Acceptable returns the rows that a table's constraints let in, one after the other. The machine must be strict.
func (m *Machine) Acceptable(t *Table, rows []Row) []Row {
	kept, _ := m.rulesOf(t).accept(rows)
	return kept
}

// rules are a table's constraints, compiled.
type rules struct {
	row     *Binding
	notNull []int
	checks  []Formula
	keys    [][]Formula
}

func (m *Machine) rulesOf(t *Table) *rules {
	if m.strict.rules[t] != nil {
		return m.strict.rules[t]
	}
	def, scope := t.Definition, m.Scope()
	r := &rules{row: scope.BindTable("", t)}
	for i, column := range def.Columns {
		if def.RejectsNull(column) {
			r.notNull = append(r.notNull, i)
		}
	}
	for _, check := range def.Checks {
		r.checks = append(r.checks, scope.Formula(check.Cond))
	}
	for _, key := range def.UniqueKeys {
		r.keys = append(r.keys, scope.formulaList(key.Values))
	}
	m.strict.rules[t] = r
	return r
}

func (r *rules) accept(rows []Row) (kept []Row, failures program.Failures) {
	if len(r.notNull)+len(r.checks)+len(r.keys) == 0 {
		return rows, 0
	}
	taken := make([][]Row, len(r.keys))
	for _, row := range rows {
		r.row.Row = row
		if slices.ContainsFunc(r.notNull, func(i int) bool { return row[i].IsNull() }) || slices.Contains(Evaluate(r.checks), value.False) {
			failures |= program.BadValue
			continue
		}
		keys, repeats := make([]Row, len(r.keys)), false
		for i, key := range r.keys {
			keys[i] = Evaluate(key)
			repeats = repeats || HasRow(taken[i], keys[i]) && slices.ContainsFunc(keys[i], func(v value.Value) bool { return !v.IsNull() })
		}
		if repeats {
			failures |= program.DuplicateKey
			continue
		}
		for i := range keys {
			taken[i] = append(taken[i], keys[i])
		}
		kept = append(kept, row)
	}
	return kept, failures
}
