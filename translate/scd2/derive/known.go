package derive

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// withKnownKeysOnly reads a job that inserts no new key, and shows no sign of what row one should get.
// Its source is limited to the keys that have a current row, so the row for a new key is never used.
func (d *deriver) withKnownKeysOnly(s situation, versioned logic.Formula, version values) {
	_, owner := d.groupsOf(versioned)
	d.filter = d.Exists(versioned, func(v logic.Var) bool { return owner[v] != nil || reading(d, term.Current)(v) })
	d.knownOnly, d.newKey = true, make(values, len(version))
	for i, value := range version {
		match := slices.IndexFunc(d.KeyMatches, func(k trace.KeyMatch) bool { return k.Target == value && k.Source.Reads&term.KeyList == 0 })
		switch {
		case match >= 0:
			d.newKey[i] = d.KeyMatches[match].Source
		case value.Reads&(term.Target|term.Choice) != 0:
			d.newKey[i] = d.Null
		default:
			d.newKey[i] = value
		}
	}
	if d.fits(term.Source, "whether a row is inserted", d.filter) {
		d.note(finding.KnownKeysOnly, s.writer(versioned, d.isInsert), "a source row whose key has no current row is not loaded")
		d.checkOpens(d.newKey, s, versioned)
	}
}

// hasCurrentRow tests in the source query that a row's key has a current row.
func (d *deriver) hasCurrentRow() program.Expr {
	rows := d.versions()
	rows.Items = []program.Item{{Name: "one", Value: program.Int(1)}}
	rows.Where = program.AllOf(rows.Where, inVersions(d.current().Expr))
	return &program.Subquery{Kind: program.ExistsSubquery, Query: rows}
}
