package scd2

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/survey"
)

// recognise tries the rarer ways of keeping history where the usual ones do not explain the job.
func (a *attempt) recognise() *Load {
	load := a.asUsual()
	if load.sound() {
		return load
	}
	if other := a.withNullFlag(); other != nil {
		return other
	}
	if load.Kind == SCD2 && !load.blocked() {
		return load
	}
	if other := a.settingAside(); other != nil && (load.Kind != SCD2 || !other.blocked()) {
		return other
	}
	if load.Kind == Upsert && a.leads() {
		return a.manual(finding.DerivedHistory, "each version's end is the next row's start, by LEAD")
	}
	if end := a.extendedEnd(); load.Kind == Upsert && end != "" {
		return a.manual(finding.UnreadHistory, "no row is ever open: each run moves "+end+" on in the rows that have not changed, and the others get a new row")
	}
	if end := a.unreadEnd(); load.Kind == Upsert && !load.proven && end != "" {
		return a.manual(finding.UnreadHistory, "rows get a date in "+end+" and keep their attributes, but what marks the current row is not a known constant")
	}
	if load.Kind == Upsert && a.endsRowsThatItIsTold() {
		return a.appliedDelta()
	}
	return load
}

// endsRowsThatItIsTold reports whether the job gives an end to the rows that another table lists, changes nothing else
// in them, and inserts versions. A table of events that start and finish has no flag, and is merged in one statement.
func (a *attempt) endsRowsThatItIsTold() bool {
	has := func(test func(column string) bool) bool {
		return slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool { return test(c.Name) })
	}
	return !a.LooksUp && a.missingDelta() != "" &&
		has(func(c string) bool { return hinted(c, endHints) && moves(a.Updated[c]) }) &&
		has(func(c string) bool { return hinted(c, startHints) && moves(a.Inserted[c]) }) &&
		!has(func(c string) bool {
			return a.Updated[c] != nil && !hinted(c, endHints) && !hinted(c, flagHints) && !hinted(c, auditHints)
		}) &&
		(has(func(c string) bool { return hinted(c, flagHints) && !hinted(c, endHints) && a.Updated[c] != nil }) || !slices.Contains(a.Updates, a.Inserts[0]))
}

// withNullFlag returns the load if it is sound with a flag that is NULL in the current row, and else nil.
func (a *attempt) withNullFlag() *Load {
	flags := a.ranked(func(column program.ColumnDef) int {
		inserted, updated := a.Inserted[column.Name], a.Updated[column.Name]
		return points(a.tests(column.Name).ForNull && updated.Constant(isValue) != nil && !updated.Has(survey.Computed) &&
			!inserted.Has(survey.Computed) && inserted.Constant(isValue) == nil, 1)
	})
	for _, flag := range flags[:min(len(flags), maxCandidates)] {
		model := a.model(append(a.ends(), "")[0], "")
		model.Flag, model.FlagOn, model.FlagOff = flag, program.Null(), a.Updated[flag].Constant(isValue)
		if load := a.withModel(model); load.sound() {
			return load
		}
	}
	return nil
}

func isValue(literal *program.Literal) bool { return !isNull(literal) }

// settingAside reads a job that inserts a closed copy of the current row, and then overwrites that row. It returns
// nil for any other job.
func (a *attempt) settingAside() *Load {
	aside := *a
	if aside.Survey = a.SettingAside(); aside.Survey == nil || len(aside.ends())+len(aside.flags()) == 0 {
		return nil
	}
	aside.setsAside = true
	load := aside.withBookkeeping(aside.ends(), aside.flags())
	if load.Kind != SCD2 {
		return nil
	}
	if load.blocked() {
		load.Findings = append(load.Findings, a.at(finding.UnreadHistory,
			"the job inserts a closed copy of the current row and overwrites that row; that translates only if both happen together, and the copy gets no new surrogate key"))
	}
	return load
}

// extendedEnd returns the column in which the job dates the rows that it sees again, if it finds the current row by that
// date and by more than one value of the source. An upsert that stamps the rows it sees finds them by their key alone.
func (a *attempt) extendedEnd() string {
	compared := a.ranked(func(column program.ColumnDef) int {
		inserted := a.Inserted[column.Name]
		return points(inserted != nil && len(inserted.Inputs) > 0 && a.Tested[column.Name] != nil, 1)
	})
	if len(compared) < 2 || !a.LooksUp || len(a.slice.Runs) > 1 {
		return ""
	}
	return append(a.ranked(func(column program.ColumnDef) int {
		name, tests := column.Name, a.tests(column.Name)
		finds := tests.ForOwnValue || tests.WithItself || tests.Ordered && hinted(name, endHints)
		return points(finds && moves(a.Inserted[name]) && moves(a.Updated[name]) && len(a.starts(name)) > 0 && !a.overwritesBesides(name), 1)
	}), "")[0]
}

// overwritesBesides reports whether the job updates another column than this with a value of the source.
func (a *attempt) overwritesBesides(column string) bool {
	return slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool {
		return c.Name != column && a.Updated[c.Name] != nil && len(a.Updated[c.Name].Inputs) > 0
	})
}

// unreadEnd returns the column in which the job dates old rows, if it inserts rows and overwrites no attribute.
func (a *attempt) unreadEnd() string {
	starts := len(a.starts("")) > 0 || slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool {
		return hinted(c.Name, startHints) && a.Inserted[c.Name].Has(survey.Computed)
	})
	if a.overwritesBesides("") || len(a.Matches) == 0 || !starts {
		return ""
	}
	return append(a.ranked(func(column program.ColumnDef) int {
		inserted := a.Inserted[column.Name]
		open := inserted.Has(survey.Supplied|survey.Opaque) || inserted.Constant(constant.IsEndless) != nil || inserted.Constant(constant.IsEarly) != nil ||
			(inserted == nil || len(inserted.Inputs) == 0) && a.findsRowsByWhatItSets()
		return points(open && hinted(column.Name, endHints) && (moves(a.Updated[column.Name]) || a.Updated[column.Name].Has(survey.Computed)), 1)
	}), "")[0]
}

// findsRowsByWhatItSets reports whether the job inserts in a step of its own, and picks rows by a column that it updates.
// One that only renews an expiry date or finishes a log entry does not do both.
func (a *attempt) findsRowsByWhatItSets() bool {
	insertsApart := slices.ContainsFunc(a.Inserts, func(step *program.Header) bool { return !slices.Contains(a.Updates, step) })
	return insertsApart && slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool {
		tests := a.tests(c.Name)
		return a.Updated[c.Name] != nil && (tests.ForOwnValue || tests.Ordered)
	})
}
