package scd2

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/slice"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/trace"
)

// surelyHistory reports whether a table keeps history although no trace has borne that out. Logs, queues and reports
// have stamps and statuses too, so without an endless date it takes several signs.
func (a *attempt) surelyHistory(model trace.Model, keyProven bool) bool {
	switch {
	case !a.deliberate(model):
		return false
	case keyProven || model.To != "" && (constant.IsEndless(model.OpenEnd) || constant.IsEarly(model.OpenEnd) || isOrdinary(model.OpenEnd)):
		return true
	case a.slice.Emptied != nil && !slice.Defines(a.slice.Emptied):
		return false
	}
	if len(a.tests(model.Flag).Constants) > 0 && hasWord(model.Flag, flagHints) {
		return true
	}
	// Runs that were only put together on a guess show any sign by chance.
	compared := a.ranked(func(column program.ColumnDef) int { return points(a.tests(column.Name).WithSource, 1) })
	oneRun, compares := len(a.slice.Runs) == 1, len(compared) > 1 || len(compared) == 1 && a.tests(compared[0]).WithItself
	follows := a.Inserted[model.From].Shares(a.Updated[model.To]) && (hasWord(model.From, startHints) || oneRun && slices.ContainsFunc(compared, a.isTied))
	named := a.tests(model.To).ForNull && hasWord(model.To, endHints)
	ends := named || follows && (a.tests(model.To).ForNull || model.Flag != "")
	// A log inserts its row and then finishes it.
	return ends && (oneRun && len(a.Updates) > 0 && !a.insertsFirst() || compares && (oneRun || named))
}

// hasWord is stricter than hinted: a word of the name must begin with the hint, so that send_mail is no end.
func hasWord(name string, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains("_"+name, "_"+hint) })
}

func (a *attempt) isTied(column string) bool { return len(a.Tied(column)) > 0 }

// stampsOverwrites reports whether a statement sets a column as it overwrites attributes, which keeps no version.
func (a *attempt) stampsOverwrites(stamp string) (found bool) {
	program.EachStep(a.slice.Steps, func(step program.Step) {
		set := slice.Assignments(step)
		if table, _ := program.Written(step); table == a.table.Name && mapping.Value(set, stamp) != nil {
			found = found || slices.ContainsFunc(set, func(other program.Assignment) bool {
				flow := a.Updated[other.Column]
				return other.Column != stamp && flow != nil && len(flow.Inputs) > 0
			})
		}
	})
	return found
}

func (a *attempt) overwriting() *Load {
	switch {
	case len(a.Updates) == 0:
		return &Load{Kind: Plain, Reason: "rows are only inserted or deleted"}
	case len(a.Inserts) == 0:
		return &Load{Kind: Other, Reason: "rows are only updated"}
	}
	return &Load{Kind: Upsert, Reason: "a changed row is overwritten, and no version of it is kept"}
}

// withoutKey explains a job that closes rows, but not by anything that the source has.
func (a *attempt) withoutKey(model trace.Model) *Load {
	sentinel := model.To != "" && !isNull(model.OpenEnd)
	switch {
	case !a.surelyHistory(model, false) || len(a.Inserts) == 0 && !sentinel && (model.To == "" || model.Flag == ""):
		return a.overwriting()
	case len(a.Inserts) == 0 && !sentinel && (len(a.Matches) == 0 || !a.tests(model.To).ForNull && a.index.Feeds(a.table.Name)):
		// Rows that are read and then marked are staged ones.
		return a.overwriting()
	case len(a.Matches) == 0 && !sentinel && a.insertsFirst():
		// Rows that are inserted and then marked are a queue.
		return a.overwriting()
	case len(a.Inserts) == 0:
		return a.manual(finding.HalfLoad, "rows of "+a.table.Name.String()+" are closed here, but nothing in the input inserts any")
	}
	if emptied := a.emptiedMidway(); emptied != nil {
		return a.manual(finding.HalfLoad, fmt.Sprintf("rows are closed, and then line %d commits or truncates, which leaves %s with nothing to insert", emptied.Place.Line, emptied.Table))
	}
	if a.missingDelta() != "" {
		return a.appliedDelta()
	}
	return a.manual(finding.NoKey, "rows are closed and inserted, but never matched with a source table")
}

// appliedDelta explains a job that ends the rows which another table names. No part is missing if the job looks the
// history up itself, or chains the source's changes by LEAD.
func (a *attempt) appliedDelta() *Load {
	chains := false
	program.EachStep(a.slice.Steps, (&program.Visitor{OnExpr: func(e program.Expr) {
		call, ok := e.(*program.Call)
		chains = chains || ok && call.Name == "lead"
	}}).Step)
	if a.LooksUp || chains {
		return a.manual(finding.NoKey, "rows are closed and inserted, but not by one key of the source")
	}
	return a.manual(finding.HalfLoad, a.missingDelta())
}

func (a *attempt) insertsFirst() bool {
	first := firstWrite(a.slice.Steps, a.table.Name)
	return slice.AddsRows(first) && !slice.ChangesRows(first)
}

// emptiedMidway returns the step that empties a work table for good after the target has been updated, if there is one.
func (a *attempt) emptiedMidway() (emptied *program.Truncate) {
	updated := false
	program.EachStep(a.slice.Steps, func(step program.Step) {
		table, writes := program.Written(step)
		switch truncate, empties := step.(*program.Truncate); {
		case table == a.table.Name:
			updated = updated || slice.ChangesRows(step)
		case empties && updated:
			emptied = truncate
		case writes && emptied != nil && table == emptied.Table:
			emptied = nil
		}
	})
	return emptied
}

// missingDelta names the table from which the job takes the target's own row identifiers, if it does.
func (a *attempt) missingDelta() string {
	for _, column := range a.table.Columns {
		if ties := a.Tied(column.Name); len(ties) > 0 {
			table := ties[0].Input.Tables()[0]
			message := "the changes come from " + table.String()
			var writers []string
			for _, run := range a.index.Writers(table) {
				writers = append(writers, run.Name)
			}
			if len(writers) == 0 {
				return message + ", and the job that writes it is not in the input"
			}
			return message + ", which " + strings.Join(writers, ", ") + " writes without comparing it with the target"
		}
	}
	return ""
}

// withoutBookkeeping tells a table with no history from one whose history is kept in a way that has no template.
func (a *attempt) withoutBookkeeping() *Load {
	opensRows := slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool { return a.Inserted[c.Name].Constant(constant.IsEndless) != nil })
	emptiedFeed := a.slice.Emptied != nil && a.index.Feeds(a.table.Name)
	switch {
	case emptiedFeed:
	case a.slice.Rebuilds && slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool {
		return a.Inserted[c.Name].Constant(constant.IsEndless) != nil && moves(a.Inserted[c.Name])
	}):
		return a.manual(finding.DerivedHistory, "the job rebuilds "+a.table.Name.String()+" from its own rows")
	case a.leads():
		return a.manual(finding.DerivedHistory, "each version's end is the next row's start, by LEAD")
	case (opensRows || a.leavesEndNull()) && finding.Gravest(a.slice.Findings) == finding.Blocks && a.index.Mentioned(a.table.Name):
		return a.manual(finding.HalfLoad, "open rows are inserted, and what closes them could not be read")
	case a.variableEnd() != "":
		return a.manual(finding.VariableOpenEnd, a.variableEnd()+" is tested for the value that new rows get, and that value is not a known constant")
	case a.appliesDelta() && opensRows:
		return a.manual(finding.HalfLoad, "versions are matched by their start, but the changes are never found by reading "+a.table.Name.String())
	case a.appliesDelta():
		return a.appliedDelta()
	}
	return cmp.Or(a.insertOnly(), a.overwriting())
}

// leavesEndNull reports whether rows get a start, and NULL in a column that is named like an end.
func (a *attempt) leavesEndNull() bool {
	return len(a.starts("")) > 0 && slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool {
		return hinted(c.Name, endHints) && (a.Inserted[c.Name] == nil || a.Inserted[c.Name].Constant(isNull) != nil)
	})
}

// variableEnd returns a column that would be the end, if what open rows hold in it were known.
func (a *attempt) variableEnd() string {
	return append(a.ranked(func(column program.ColumnDef) int {
		inserted := a.Inserted[column.Name]
		fixed := inserted.Has(survey.Computed) && !inserted.Has(survey.Clocked|survey.Generated) && len(inserted.Inputs)+len(inserted.Reads) == 0
		tests := a.tests(column.Name)
		// A watermark is compared by order too, but its rows hold nothing from the source.
		holdsData := slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool {
			return a.Inserted[c.Name] != nil && len(a.Inserted[c.Name].Inputs) > 0
		})
		findsRows := tests.ForOwnValue && (a.LooksUp || len(a.Matches) > 0) || tests.Ordered && a.LooksUp && holdsData
		// Unknown functions may as well give the values of a flag.
		dated := !a.Updated[column.Name].Has(survey.Opaque) || column.Type.IsTemporal() || hinted(column.Name, endHints)
		return points(fixed && findsRows && dated && moves(a.Updated[column.Name]), 1)
	}), "")[0]
}

// leads reports whether the night takes the next value of a date within a partition, to store it.
func (a *attempt) leads() bool { return a.leadsIn(a.slice.Steps) }

// rechains reports whether it does so in a statement that reads the history itself.
func (a *attempt) rechains() (found bool) {
	program.EachStep(a.slice.Steps, func(step program.Step) {
		readsHistory := false
		(&program.Visitor{OnScan: func(scan *program.Scan) { readsHistory = readsHistory || scan.Table == a.table.Name }}).Step(step)
		found = found || readsHistory && a.leadsIn([]program.Step{step})
	})
	return found
}

func (a *attempt) leadsIn(steps []program.Step) (found bool) {
	visitor := &program.Visitor{OnExpr: func(e program.Expr) {
		if call, ok := e.(*program.Call); ok && call.Name == "lead" && call.Over != nil && len(call.Over.PartitionBy) > 0 && len(call.Over.OrderBy) > 0 {
			found = found || len(call.Args) > 0 && strings.Contains(program.Format(call.Args[0]), program.Format(call.Over.OrderBy[0].Value))
		}
	}}
	program.EachStep(steps, visitor.Step)
	return found && slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool { return hinted(c.Name, endHints) })
}

// appliesDelta reports whether the job sets an end that comes from outside, either matching versions by their start
// or changing nothing else while it inserts from another table.
func (a *attempt) appliesDelta() bool {
	has := func(test func(column string) bool) bool {
		return slices.ContainsFunc(a.table.Columns, func(c program.ColumnDef) bool { return test(c.Name) })
	}
	matchesStart := has(func(c string) bool { return hinted(c, startHints) && len(a.Tied(c)) > 0 })
	overwrites := has(func(c string) bool {
		return a.Updated[c] != nil && !hinted(c, endHints) && !hinted(c, flagHints) && !hinted(c, auditHints)
	})
	return len(a.Inserts) > 0 && has(func(c string) bool {
		if !hinted(c, endHints) || !moves(a.Updated[c]) {
			return false
		}
		ends, inserted := a.Updated[c].Inputs, a.Inserted[c]
		apart := len(ends) > 0 && inserted != nil && len(inserted.Inputs) > 0 && a.Print(ends[0].Input) != a.Print(inserted.Inputs[0].Input)
		return matchesStart || apart && !overwrites
	})
}

// checkEmptied deals with a table that is emptied or created before it is loaded.
func (a *attempt) checkEmptied(load *Load) {
	step := a.slice.Emptied
	truncate, _ := step.(*program.Truncate)
	switch {
	case step == nil:
	case load.blocked() && a.index.Feeds(load.Target) && !a.slice.Rebuilds:
		load.Kind, load.Reason = Plain, "it is emptied and filled again"
	case truncate != nil && truncate.Defines:
		load.Findings = append(load.Findings, trace.At(finding.SetUpLeftOut, step.Head(), "the table is created here"))
	case load.has(finding.DerivedHistory):
	default:
		load.Findings = append(load.Findings, trace.At(finding.UnfitWrite, step.Head(), "the job empties the table before it loads it, so no history survives"))
	}
}
