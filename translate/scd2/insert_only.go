package scd2

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/survey"
)

// insertOnly reads a job that adds a row when the source differs from the key's latest one, and ends none.
// It returns nil for any other job.
//
//	INSERT INTO h SELECT ... FROM s WHERE NOT EXISTS (SELECT 1 FROM h WHERE h.k = s.k AND h.a = s.a
//	  AND h.seen = (SELECT MAX(seen) FROM h n WHERE n.k = s.k))
func (a *attempt) insertOnly() *Load {
	fed := func(column string) bool { return a.Inserted[column] != nil && len(a.Inserted[column].Inputs) > 0 }
	latestBy := a.ranked(func(column program.ColumnDef) int {
		tests := a.tests(column.Name)
		return points(a.Ranks(column.Name) || tests.Ordered && tests.WithItself, 1+points(moves(a.Inserted[column.Name]), 1))
	})
	if len(a.Updates) > 0 || len(latestBy) == 0 {
		return nil
	}
	model := a.model("", "")
	model.From = latestBy[0]
	candidates := a.keys(model)
	if len(candidates) == 0 {
		return nil
	}
	known := roles{keys: candidates[0]}
	compared := a.ranked(func(column program.ColumnDef) int {
		name := column.Name
		return points(fed(name) && a.tests(name).WithSource && !slices.Contains(known.keys, name) && !slices.Contains(latestBy, name), 1)
	})
	if len(compared) == 0 {
		return nil
	}
	if !slices.ContainsFunc(compared, func(column string) bool { return len(a.Inserted[column].Inputs) > 1 }) {
		known.tracked = compared
	}
	if start := a.Inserted[model.From]; start.Has(survey.Clocked) || columnType(a.table, model.From).IsTemporal() {
		known.validity.From = model.From
	}
	load := a.manual(finding.DerivedHistory, "this is an insert-only history: a change adds a row, and no version gets an end")
	load.roles = known
	return load
}
