package scd2

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/derive"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/slice"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/trace"
)

// Bounds on the search for a model that the trace bears out.
const (
	maxCandidates  = 3
	maxRefinements = 6
	maxKeyColumns  = 32
)

// attempt recognises one night.
type attempt struct {
	*chooser
	modeller
	slice   *slice.Slice
	inlined slice.Inlined
}

func (c *chooser) newAttempt(cut *slice.Slice, target program.TableName) *attempt {
	a := &attempt{chooser: c, slice: cut, inlined: c.index.Inline(cut, target)}
	a.modeller = modeller{Survey: survey.Take(a.inlined.Steps, target, a.inlined.Followed), table: c.index.Table(target)}
	return a
}

func (c *chooser) attempt(request slice.Request) *Load {
	cut := c.index.Cut(request)
	if len(c.openEnds) > 0 {
		cut.Steps = c.withOpenEnds(cut.Steps)
	}
	a := c.newAttempt(cut, request.Target)
	date, spelled := a.spelledDate()
	if spelled {
		cut.Steps = withLoadDate(cut.Steps, date)
		cut.Findings = append(cut.Findings, a.at(finding.DateSpelledOut, date.Format(time.DateOnly)+" is taken for one night's date; pass each night's as the hivevar "+loadDate))
		a = c.newAttempt(cut, request.Target)
	}
	load := a.recognise()
	load.Target, load.Steps, load.WorkTables, load.Chosen, load.borrowed = request.Target, cut.Steps, cut.WorkTables, cut.Runs, cut.Borrowed
	load.readsEmpty, load.request, load.date, load.keepsRows = cut.ReadsEmpty, request, date, len(a.Updates) > 0 && !a.leads()
	load.Steps, load.Jobs = withValues(cut.Steps, request.Target, load.defaults), jobsOf(cut.Steps)
	if load.Mapping != nil {
		load.Mapping.Stops = append(load.Mapping.Stops, cut.Stops...)
	}
	if load.Kind == SCD2 {
		a.checkEmptied(load)
	}
	if load.Kind != SCD2 {
		load.Mapping, load.Findings = nil, nil
		return load
	}
	load.Findings = slices.Concat(load.Findings, cut.Findings, a.inlined.Findings, a.aboutTables(cut, request.Target), a.orderedLoops())
	if load.Fits() && !load.Mends() && !load.Mapping.EveryRow {
		excuseRepeat(load)
	}
	return load
}

func (a *attempt) asUsual() *Load {
	ends, flags := a.ends(), a.flags()
	if len(ends)+len(flags) == 0 {
		return a.withoutBookkeeping()
	}
	load := a.withBookkeeping(ends, flags)
	if load.Fits() && load.has(finding.NoOpenRowGuard, finding.CloseInsertDisagree) && a.rechains() {
		// To end closed versions anew is what such a job is for, and no defect to mend.
		return a.manual(finding.DerivedHistory, "the ends of a key's versions are worked out again from their starts, by LEAD")
	}
	if a.slice.Rebuilds && !load.proven && (load.Kind != SCD2 || load.blocked() && a.leads()) {
		return a.withoutBookkeeping()
	}
	return load
}

// withBookkeeping tries the candidates for the end and the flag.
func (a *attempt) withBookkeeping(ends, flags []string) (best *Load) {
	for _, to := range append(ends[:min(len(ends), maxCandidates)], "") {
		for _, flag := range append(slices.Clone(flags[:min(len(flags), maxCandidates)]), "") {
			if to+flag == "" {
				continue
			}
			load := a.withModel(a.model(to, flag))
			// A less likely model must explain the job fully: its defects are more probably its own.
			if load.sound() {
				return load
			}
			// A mark that is set as a row is overwritten, such as "inferred", is no flag, and says nothing about the end.
			if flag != "" && load.Kind != SCD2 && hasWord(to, endHints) && a.stampsOverwrites(flag) && !a.stampsOverwrites(to) {
				continue
			}
			if best == nil {
				best = load
			}
			if load.proven {
				break
			}
		}
		// Another end is only tried if this one led nowhere, and a sentinel is never given up for a mere stamp.
		if best.Kind == SCD2 && (!best.blocked() || to != "" && !isNull(a.openEnd(to))) {
			break
		}
	}
	return best
}

// withModel tries each candidate key.
func (a *attempt) withModel(model trace.Model) *Load {
	candidates := slices.DeleteFunc(a.keys(model), func(keys []string) bool { return len(keys) > maxKeyColumns })
	if len(candidates) == 0 || len(a.Inserts) == 0 {
		return a.withoutKey(model)
	}
	var best *Load
	for _, keys := range candidates[:min(len(candidates), maxCandidates)] {
		model.Keys = keys
		load := a.narrowed(a.trace(model), model)
		if load.Fits() && a.isPartOfKey(load.Mapping, candidates) {
			load.Findings = append(load.Findings, a.at(finding.NoKey, "the job matches rows by "+strings.Join(keys, ", ")+", and also tells rows apart that share it"))
			load.roles = a.certainRoles(model, false)
		}
		if best == nil || load.better(best) {
			best = load
		}
		if best.sound() || best.Kind != SCD2 && best.proven {
			break
		}
	}
	return best
}

func (a *attempt) trace(model trace.Model) *Load {
	var result derive.Result
	for range maxRefinements {
		tests := a.tests(model.From)
		result = derive.Derive(trace.Run(a.inlined.Steps, a.Survey, model, a.index.Table, a.budget), derive.Context{
			Steps: a.inlined.Steps, Tables: a.index.Table, Absorbed: a.inlined.Absorbed, Deliberate: a.deliberate(model), AlsoOpen: a.alsoOpen(model),
			FromIsSure: hinted(model.From, startHints) || tests.Ordered || tests.WithItself,
		})
		if a.budget.Recycle(); result.Refined == nil {
			break
		}
		model = *result.Refined
	}
	load := &Load{Kind: SCD2, Mapping: result.Mapping, Findings: result.Findings, roles: a.certainRoles(model, result.KeyProven)}
	if result.Refined != nil {
		load.Findings = append(load.Findings, a.at(finding.UnfitWrite, "no reading of the end date and the flag fits every statement"))
	}
	overwrites := a.stampsOverwrites(cmp.Or(model.To, model.Flag))
	if result.NoHistory || load.blocked() && !a.surelyHistory(model, result.KeyProven) || overwrites && (!a.deliberate(model) || load.has(finding.LimitExceeded)) {
		load = a.overwriting()
		load.proven = result.NoHistory
		return load
	}
	if model.To != "" && !isNull(model.OpenEnd) && !constant.IsEndless(model.OpenEnd) {
		load.Findings = append(load.Findings, a.at(finding.NearOpenEnd, model.To+" is "+program.Format(model.OpenEnd)+" in an open row"))
	}
	if end := a.endTakenForStamp(model, load.Mapping); end != "" {
		load.Findings = append(load.Findings, a.at(finding.EndTakenForStamp, end+" seems to be the end of a version, but what it holds in an open row is not a known constant"))
	}
	for _, column := range a.table.Columns {
		if value := model.Defaulted[column.Name]; value != nil && (column.Name == model.To || column.Name == model.Flag) {
			load.Findings = append(load.Findings, a.at(finding.DefaultAssumed, column.Name+" is taken to default to "+program.Format(value)))
			load.defaults = append(load.defaults, program.Assignment{Column: column.Name, Value: value})
		}
	}
	return load
}

func (a *attempt) at(code finding.Code, message string) finding.Finding {
	return trace.At(code, append(slices.Concat(a.Updates, a.Inserts), nil)[0], message)
}

func (a *attempt) manual(code finding.Code, message string) *Load {
	model := a.model(append(a.ends(), "")[0], "")
	return &Load{Kind: SCD2, Findings: []finding.Finding{a.at(code, message)}, Mapping: a.guess(), roles: a.certainRoles(model, false)}
}

// guess reads the inserts of a load that is manual whatever they show, as a start for assigning roles by hand.
func (a *attempt) guess() *mapping.Mapping {
	model := a.model(append(a.ends(), "")[0], append(a.flags(), "")[0])
	fed := a.ranked(func(column program.ColumnDef) int {
		inserted := a.Inserted[column.Name]
		if end := inserted.Constant(constant.IsEndless); end != nil && model.To == "" {
			model.To, model.OpenEnd = column.Name, end
		}
		return points(inserted != nil && len(inserted.Inputs) > 0, 1+points(len(a.Tied(column.Name)) > 0, 1))
	})
	if len(fed) == 0 {
		return nil
	}
	model.Keys = append(a.keys(model), fed[:1])[0]
	if len(model.Keys) > maxKeyColumns {
		return nil
	}
	return derive.Guess(trace.Run(a.inlined.Steps, a.Survey, model, a.index.Table, a.budget))
}
