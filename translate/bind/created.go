package bind

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// layout returns the columns of a table that CREATE TABLE AS made, in order.
func (b *binder) layout(t *table) []string {
	names, ok := b.layouts[t]
	if !ok {
		names = t.listed
	}
	names = slices.Clip(names)
	for _, name := range t.added {
		names = appendNew(names, name)
	}
	return names
}

// recreated returns the columns that CREATE TABLE AS or RENAME fills in a table that also has DDL. Unlike an insert,
// they go by name.
func (b *binder) recreated(t *table, made []string) []string {
	declared := t.names()
	if len(made) != len(declared) {
		return declared
	}
	for i, name := range made {
		if name == declared[i] || name == program.MadeUpName(i) {
			continue
		}
		b.note(finding.ConflictingDefinitions, "%s is made anew with the columns %s, unlike its definition", t.definition.Name, listOrNone(made))
		if !slices.ContainsFunc(made, func(name string) bool { return t.byName[name] == nil }) {
			return made
		}
		break
	}
	return declared
}
