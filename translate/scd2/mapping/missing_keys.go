package mapping

import (
	"slices"

	"scd2hive/translate/program"
)

// MissingKeys says, by key column, what a job is known to do where a key is NULL or empty. The template takes NULL for
// a value, which a job that joins with = does not.
type MissingKeys struct {
	// NullMatches are the columns in which the job takes NULL for a value too.
	NullMatches []string
	// StandIns holds, for some of these, the value that the job takes for the same key as NULL, as NVL(branch, 0) does.
	StandIns map[string]*program.Literal
	// EmptyDiffers are those in which it does not take the empty string for one.
	EmptyDiffers []string
	// NullStays are those in which a NULL keeps a current row from being deleted, as under NOT IN.
	NullStays []string
	// StoredNullDiffers are those in which a current row's NULL has some other effect on the job.
	StoredNullDiffers []string
}

// Heeding returns a copy that does what the job does with missing keys, or stops at them.
func (m *Mapping) Heeding(known MissingKeys) *Mapping {
	c := *m
	c.Keys, c.Stops = slices.Clone(m.Keys), slices.Clip(m.Stops)
	for i, key := range m.Keys {
		c.Keys[i].StopsAtNull, c.Keys[i].StopsAtEmpty = !slices.Contains(known.NullMatches, key.Column), slices.Contains(known.EmptyDiffers, key.Column)
		if standIn := known.StandIns[key.Column]; standIn != nil {
			c.standIn(i, standIn)
		}
		isNull := program.Apply(program.IsNull, &program.Column{Table: Old, Name: key.Column, Type: m.Column(key.Column).Type})
		if slices.Contains(known.NullStays, key.Column) && m.Deletes.Policy != Ignore {
			c.Deletes.OnlyIf = program.AllOf(c.Deletes.OnlyIf, program.Apply(program.Not, isNull))
		}
		if slices.Contains(known.StoredNullDiffers, key.Column) {
			c.Stops = append(c.Stops, &program.Stop{
				Rows:    m.currentKeys(isNull),
				Problem: "a current row of the history has no " + key.Column + ", which changes what the job does. Mend that row, or choose form: steps",
			})
		}
	}
	return &c
}

// standIn matches a key by a value in place of NULL.
func (m *Mapping) standIn(i int, value *program.Literal) {
	filled := func(e program.Expr) program.Expr {
		return &program.Call{Name: "coalesce", Args: []program.Expr{e, value}}
	}
	m.Keys[i].Source, m.Keys[i].Target = filled(m.Keys[i].Source), filled(m.Keys[i].Target)
	if m.Deletes.KeyList != nil && i < len(m.Deletes.KeyList.Items) {
		list := *m.Deletes.KeyList
		list.Items = slices.Clone(list.Items)
		list.Items[i].Value, m.Deletes.KeyList = filled(list.Items[i].Value), &list
	}
}

// currentKeys selects the keys of the current rows for which a slot holds.
func (m *Mapping) currentKeys(slot program.Expr) *program.Select {
	rows := &program.Select{From: &program.Scan{Table: m.Target, Alias: stored}, Where: outOfSlot(program.AllOf(m.Current, slot))}
	for _, key := range m.Keys {
		rows.Items = append(rows.Items, program.Item{Name: key.Column, Value: outOfSlot(key.Target)})
	}
	return rows
}
