package derive

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// checkReturn looks at a key that was closed by a deletion and is back.
func (d *deriver) checkReturn() {
	if !d.deletion.closes() {
		return
	}
	if d.knownOnly {
		d.note(finding.HalfLoad, nil, "nothing here inserts a key that is new")
		return
	}
	s := d.when(sourceRow|closedRow, d.granted)
	inserted := s.inserted()
	if !d.SameWithin(d.filter, inserted, logic.True) {
		if d.change.none() {
			d.NoHistory = true
		}
		d.note(finding.NeverReopens, d.when(sourceRow, d.granted).writer(d.filter, d.isInsert), "a key that was deleted and comes back does not always get a new row")
		return
	}
	d.unmatched = slices.Clone(d.newKey)
	for i, value := range s.insertedValues(d.filter) {
		if value == d.newKey[i] {
			continue
		}
		// The source is read before an undo step, and knows nothing of a shared table's other rows.
		if value = d.afterReturn(i, value); value == nil || len(d.Undos)+len(d.scope) > 0 || !d.newKey[i].Pure() {
			d.note(finding.UnfitWrite, s.writer(d.filter, d.isInsert), "a key that comes back after a deletion gets another "+d.name(i)+" than a new key does", d.name(i))
			return
		}
		known := d.Apply(program.Greater, d.overVersions(&program.Call{Name: "count"}), d.Int(0))
		d.unmatched[i] = d.Build(&program.Case{Whens: make([]program.When, 1), Else: d.newKey[i].Expr}, known, value, d.newKey[i])
	}
}

// afterReturn returns a returning key's value in terms that the source query can work out, or nil.
func (d *deriver) afterReturn(i int, value *term.Term) *term.Term {
	highest := d.overVersions(&program.Call{Name: "max", Args: []program.Expr{d.Closed.Before[i].Expr}})
	following := d.Substitute(d.newVersion[i], d.Current.Before[i], highest)
	switch {
	case slices.Contains(d.counted, i):
		return following
	case value.Pure() && value.Reads&term.KeyList == 0:
		return value
	case slices.Contains(d.Counters, d.name(i)) && following.Pure() && following == d.Substitute(value, d.Closed.Before[i], highest):
		return following
	}
	return nil
}

// inVersions turns an expression over the old row into one over the rows of versions.
func inVersions(old program.Expr) program.Expr {
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if column, ok := e.(*program.Column); ok && column.Table == mapping.Old {
			return &program.Column{Table: trace.Past, Name: column.Name, Type: column.Type}
		}
		return e
	}}).Expr(old)
}

// versions returns a query, as yet without items, over the target's rows of the source row's key.
func (d *deriver) versions() *program.Select {
	query := &program.Select{From: &program.Scan{Table: d.Table.Name, Alias: trace.Past}}
	for _, key := range d.keys {
		query.Where = program.AllOf(query.Where, program.Apply(program.Equal, inVersions(key.target.Expr), key.source.Expr))
	}
	return query
}

// overVersions returns an aggregate over those rows.
func (d *deriver) overVersions(aggregate *program.Call) *term.Term {
	query := d.versions()
	query.Items = []program.Item{{Name: aggregate.Name + "_version", Value: aggregate}}
	return d.Leaf("versions "+program.Format(aggregate), term.Term{Expr: &program.Subquery{Kind: program.ScalarSubquery, Query: query}, Reads: term.Source | term.Query})
}
