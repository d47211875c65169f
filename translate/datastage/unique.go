package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// declaredKeys returns the unique keys of the link's table: those of its DDL, or else that of its table definition.
func (t target) declaredKeys() (keys [][]string) {
	for _, table := range t.linker.ddl[t.table.Name] {
		if table.Name == t.table || table.Name.Schema == "" || t.table.Schema == "" || t.table.SchemaIsParam {
			for _, key := range table.UniqueKeys {
				if columns := key.Columns(); columns != nil {
					keys = append(keys, columns)
				}
			}
		}
	}
	if definition := t.linker.definitions.find(t.table, nil); len(keys) == 0 && definition != nil && len(definition.PrimaryKey) > 0 {
		return [][]string{definition.PrimaryKey}
	}
	return keys
}

// byUniqueKey settles the modes that try an insert first, and so go by the table's unique keys and not by the link's.
func (t *target) byUniqueKey(rows *flow) []finding.Finding {
	doubt := func(format string, args ...any) []finding.Finding {
		return []finding.Finding{t.finding(finding.StageApproximated, t.link, format, args...)}
	}
	keys, _ := t.keysAndOthers(rows)
	declared := t.declaredKeys()
	// A key that is generated, by the job or by the database, is never met again.
	breakable := slices.DeleteFunc(slices.Clone(declared), func(key []string) bool {
		given := only(rows.fields, key)
		return len(given) == 0 || slices.ContainsFunc(given, isNewKey)
	})
	isOwn := func(key []string) bool { return len(key) == len(keys) && len(only(keys, key)) == len(key) }
	switch {
	case !t.link.Write.Generated && t.mode == graph.InsertNewOnly:
		return doubt("it skips the rows for which its own statement breaks a unique index; all rows were taken to be new")
	case len(declared) == 0 && t.addsVersions(rows):
		t.mode = graph.Insert
		return doubt("what it does depends on a unique index; that was taken to hold the generated key, so that every row is inserted")
	case slices.ContainsFunc(declared, isOwn) && !slices.ContainsFunc(breakable, func(key []string) bool { return !isOwn(key) }):
		return nil
	case len(declared) > 0 && len(breakable) == 0 && t.link.Write.Generated:
		t.mode = graph.Insert
		return nil
	case t.mode == graph.InsertThenUpdate:
		return doubt("it updates only when an insert breaks a unique index; the keys of the update were taken to be that index")
	case len(breakable) > 0:
		if t.unique = breakable[0]; len(breakable) == 1 && len(only(rows.fields, t.unique)) == len(t.unique) {
			return nil
		}
		return doubt("it skips rows that break any unique key of %s; the HQL goes by what the link has of %s", t.table, strings.Join(t.unique, ", "))
	case len(keys) == 0:
		t.mode = graph.Insert
		return doubt("it skips rows that break a unique index, which the job does not name; all rows were taken to be new")
	}
	return doubt("it skips rows that break a unique index, and %s has no definition; the link's key %s was taken to be that index", t.table, strings.Join(namesOf(rows.with(keys)), ", "))
}

func isNewKey(c field) bool {
	_, chosen := c.value.(*program.Case)
	return !chosen && program.Contains(c.value, isGenerated)
}

// addsVersions reports whether the link's keys cannot be the table's unique index: they leave out a key that is
// generated for every row, while another link changes the rows that the table has.
func (t target) addsVersions(rows *flow) bool {
	keys, others := t.keysAndOthers(rows)
	return t.link.Write.Generated && !slices.ContainsFunc(keys, isNewKey) && slices.ContainsFunc(others, isNewKey) &&
		slices.ContainsFunc(t.bodies, func(b *body) bool { return slices.ContainsFunc(b.graph.Links, t.updatesSameTable) })
}

func (t target) updatesSameTable(other *graph.Link) bool {
	return other != t.link && updatesRows(other) && slices.Contains(words(t.parameters.guess(other.Write.Table+" "+other.Write.Update)), t.table.Name)
}
