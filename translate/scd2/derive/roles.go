package derive

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// describe adds the roles, the conventions and their evidence.
func (d *deriver) describe(m *mapping.Mapping) {
	m.Stages, m.Columns = d.stages(), slices.Grow(m.Columns, len(d.Table.Columns))
	for i, definition := range d.Table.Columns {
		column := mapping.Column{Name: definition.Name, Type: definition.Type, Hashed: d.hashes[definition.Name]}
		var steps []*program.Header
		column.Role, column.Why, steps = d.role(i, m.Stages)
		if steps = slices.DeleteFunc(slices.Concat(steps, m.Stages[mapping.InsertKeyStage]), func(h *program.Header) bool { return h == nil }); len(steps) > 0 {
			column.Place = steps[0].Place
		}
		m.Columns = append(m.Columns, column)
	}
	if len(d.Serials) > 0 {
		m.SurrogateKey = d.Serials[0]
	}
	m.Validity = mapping.Validity{From: d.From, To: d.To}
	if d.To != "" {
		if m.Validity.OpenEnd = d.of(d.newKey, d.To).Constant(); m.Validity.OpenEnd == nil {
			m.Validity.OpenEnd = d.OpenEnd
		}
		if start, end := d.of(d.newVersion, d.From), d.of(d.closing, d.To); start != nil && end != nil {
			m.Validity.Ending = endingOf(start, end)
		}
	}
	if d.Flag != "" {
		m.Flag = &mapping.Flag{Column: d.Flag, Current: d.FlagOn, Closed: d.FlagOff}
		if closed := d.of(d.closing, d.Flag); closed != nil && closed.Constant() != nil {
			m.Flag.Closed = closed.Constant()
		}
	}
}

func (d *deriver) role(i int, stages map[mapping.Stage][]*program.Header) (mapping.Role, string, []*program.Header) {
	name, value := d.name(i), d.newVersion[i]
	closes, inserts := stages[mapping.UpdateStage], stages[mapping.InsertVersionStage]
	base, step := term.Shift(value.Core())
	_, isHash := d.hashes[name]
	if k := slices.IndexFunc(d.KeyMatches, func(k trace.KeyMatch) bool { return k.Column == name }); k >= 0 {
		return mapping.BusinessKey, "rows are matched by " + d.Apply(program.Equal, d.KeyMatches[k].Source, d.KeyMatches[k].Target).String(), []*program.Header{d.KeyMatches[k].Step}
	}
	switch {
	case slices.Contains(d.Keys, name):
		return mapping.BusinessKey, "a statement matches rows by it", nil
	case name == d.From:
		return mapping.ValidFrom, "a new version starts at " + value.String(), inserts
	case name == d.To:
		return mapping.ValidTo, d.onClosing(i, "is "+program.Format(d.OpenEnd)+" in an open row"), closes
	case name == d.Flag:
		return mapping.CurrentFlag, d.onClosing(i, "is "+program.Format(d.FlagOn)+" in an open row"), closes
	case slices.Contains(d.Serials, name):
		return mapping.Generated, "every version gets a new value", inserts
	case slices.Contains(d.Durables, name):
		return mapping.Generated, "a new key gets a new value, and its versions keep it", inserts
	case slices.Contains(d.marks, name):
		return mapping.DeletedMark, "is " + d.deletion.tombstone[i].String() + " in the row that a deletion inserts", stages[mapping.DeleteStage]
	case isHash:
		return mapping.Hash, "holds a digest that the job compares", stages[mapping.CompareStage]
	case base == d.Current.Before[i] && step > 0:
		return mapping.Counter, "a new version gets " + value.String(), inserts
	}
	return d.attributeRole(i, inserts)
}

func (d *deriver) onClosing(i int, open string) string {
	if d.closing == nil || d.closing[i] == nil {
		return open
	}
	return open + ", and closing sets it to " + d.closing[i].String()
}

func (d *deriver) attributeRole(i int, inserts []*program.Header) (mapping.Role, string, []*program.Header) {
	name, value := d.name(i), d.newVersion[i]
	for _, c := range d.change.comparisons {
		if slices.Contains(c.columns, name) {
			return mapping.Tracked, "a version opens when " + abridged(c.test.String()), []*program.Header{c.step}
		}
	}
	stamped := d.closing != nil && d.closing[i] != nil
	for _, o := range d.overwrites {
		if o.set[i] != nil && o.set[i].Reads&term.Source != 0 {
			return mapping.Overwritten, "is set to " + o.set[i].String() + " in place", o.steps
		}
		stamped = stamped || o.set[i] != nil
	}
	switch {
	case value.Reads&term.Source == 0 && (stamped || d.newKey[i].Reads&(term.Clock|term.Param|term.Query) != 0):
		return mapping.Audit, d.onClosing(i, "a new row gets "+value.String()), inserts
	case d.change.everyRow:
		return mapping.Carried, "the job compares nothing: every source row opens a version, with " + value.String(), inserts
	}
	return mapping.Carried, "is never compared; a new version gets " + value.String(), inserts
}

func (d *deriver) stages() map[mapping.Stage][]*program.Header {
	matched := d.matched(0)
	stages := map[mapping.Stage][]*program.Header{
		mapping.SourceStage:        slices.Concat(d.Absorbed, d.Readers[:min(1, len(d.Readers))]),
		mapping.UpdateStage:        matched.writers(d.changed, d.isClose),
		mapping.InsertKeyStage:     d.when(sourceRow, d.granted).writers(logic.True, d.isInsert),
		mapping.InsertVersionStage: matched.writers(d.changed, d.isInsert),
		mapping.DeleteStage:        d.deletion.steps,
	}
	add := func(stage mapping.Stage, step *program.Header) {
		if step != nil && !slices.Contains(stages[stage], step) {
			stages[stage] = append(stages[stage], step)
		}
	}
	for _, key := range d.keys {
		add(mapping.LookupStage, key.match.Step)
	}
	for _, c := range d.change.comparisons {
		add(mapping.CompareStage, c.step)
	}
	for _, o := range d.overwrites {
		for _, step := range o.steps {
			add(mapping.OverwriteStage, step)
		}
	}
	for _, undo := range d.Undos {
		add(mapping.RewindStage, undo.Step)
	}
	for stage, behind := range origins {
		steps := stages[stage]
		delete(stages, stage)
		for _, step := range steps {
			if len(behind(step.Origins)) == 0 {
				add(stage, step)
			}
			for _, origin := range behind(step.Origins) {
				add(stage, origin)
			}
		}
	}
	return stages
}

// origins are better evidence than a step, for the parts of the template that write nothing.
var origins = map[mapping.Stage]func(program.Origins) []*program.Header{
	mapping.SourceStage:  func(o program.Origins) []*program.Header { return o.Sources },
	mapping.LookupStage:  func(o program.Origins) []*program.Header { return o.Lookups },
	mapping.CompareStage: func(o program.Origins) []*program.Header { return o.Tests },
}

// abridged cuts the test that many columns share, such as a hash of them all, since each of them quotes it.
func abridged(test string) string {
	const longest = 2000
	if len(test) <= longest {
		return test
	}
	return strings.ToValidUTF8(test[:longest], "") + " …"
}
