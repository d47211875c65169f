package scd2

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/slice"
	"scd2hive/translate/scd2/trace"
)

// Faithful is a load as the job does it: its own statements in order, with nothing mended or inlined.
type Faithful struct {
	// Steps are the writes on the target and on the load's State, with all that they depend on.
	Steps []program.Step
	// WorkTables start the night empty, and no other job needs this load to fill them. One that other steps read
	// owes nothing to the target, so they can fill it again.
	WorkTables []program.TableName
	// LeftOut are the writes of the load's runs that are taken for set-up or test data. They belong in no job.
	LeftOut []program.Step
	// Jobs are those whose steps these are; only File and Job are set.
	Jobs []finding.Place
	// Findings are those that hold for the steps. None is about the template.
	Findings []finding.Finding
}

var (
	// mended are the defects of a job that the template mends.
	mended = []finding.Code{
		finding.NeverReopens, finding.NoOpenRowGuard, finding.CloseInsertDisagree, finding.AndForOr, finding.ClosedRowChanged,
		finding.ReadsEmptyTable, finding.EmptiedTooEarly, finding.RowWithoutKey, finding.NoNewKeys, finding.NewKeySkipped,
	}
	// departures say that the template leaves out something that the job does, which is no defect, or rests on a guess.
	departures = []finding.Code{
		finding.BecomesHivevar, finding.ConditionAssumed, finding.JobStops, finding.NoEffect, finding.ListedAndLoaded, finding.OneChangePerNight,
		finding.FoldsRows, finding.StampNotRenewed, finding.EmptyVersionsKept, finding.MarksAssumed, finding.Interleaved, finding.RerunStep, finding.KeyAssumed,
	}
	// inEitherForm are the findings of a trace that hold for the job's own statements too.
	inEitherForm = []finding.Code{finding.NullBlindCompare, finding.VersionGap, finding.StaysDeleted, finding.NearOpenEnd, finding.KnownKeysOnly}
	// assumptions are those under which the statements are read, whether or not the template fits.
	assumptions = []finding.Code{finding.DefaultAssumed, finding.DateSpelledOut, finding.KeyAssumedGenerated, finding.OtherWriters, finding.UnsequencedJobs}
)

func (l *Load) has(codes ...finding.Code) bool {
	return slices.ContainsFunc(l.Findings, func(f finding.Finding) bool { return slices.Contains(codes, f.Code) })
}

// Fits reports whether Mapping is complete, so that the load can take the template.
func (l *Load) Fits() bool { return l.Kind == SCD2 && l.Mapping != nil && !l.blocked() }

// Mends reports whether the template mends a defect of the job, which a finding names. The job's own statements may
// then leave a key with two current rows.
func (l *Load) Mends() bool { return l.Fits() && l.has(mended...) }

// Departs reports whether the template is known to leave out something that the job does, and that is no defect.
func (l *Load) Departs() bool { return l.Fits() && (len(l.State) > 0 || l.has(departures...)) }

// addFaithful cuts the load again, as it stands.
func (r *Recogniser) addFaithful(load *Load) {
	request := slice.Request{
		Target: load.Target, Runs: load.request.Runs, Prefer: load.request.Prefer, Faithful: true, StayInRuns: true, KeepsHistory: r.keepsHistory,
		SkipFirst: load.request.SkipFirst, SkipEdits: load.request.SkipEdits || !load.Fits(),
	}
	cut := r.index.Cut(request)
	if !load.date.IsZero() {
		cut.Steps = withLoadDate(cut.Steps, load.date)
	}
	faithful := Faithful{
		Steps:      withValues(cut.Steps, load.Target, slices.Concat(load.defaults, assumedKeys(load))),
		WorkTables: cut.WorkTables, LeftOut: cut.LeftOut, Jobs: jobsOf(cut.Steps),
		Findings: slices.Concat(cut.Findings, r.aboutTables(cut, load.Target), keptFindings(load)),
	}
	if first := firstWrite(cut.Steps, load.Target); slice.Empties(first) && !cut.Rebuilds && load.keepsRows {
		faithful.Findings = append(faithful.Findings, trace.At(finding.HistoryEmptied, first.Head(), "the job empties "+load.Target.String()+" before it loads it"))
	}
	faithful.Findings = finding.Sorted(faithful.Findings)
	load.Faithful, load.State = faithful, cut.State
	if load.Fits() && cut.LateAbort != nil {
		load.Findings = append(load.Findings, trace.At(finding.JobStops, cut.LateAbort.Head(), "the job checks its result here and can stop with an error; the template does not"))
	}
	if load.Fits() && cut.Gate != nil {
		load.Findings = append(load.Findings, trace.At(finding.JobStops, cut.Gate.Head(), "the job stops here unless it finds one row; the template does not"))
	}
}

// keptFindings are those of the template's reading that hold for the job's own statements too.
func keptFindings(load *Load) (kept []finding.Finding) {
	for _, f := range load.Findings {
		switch {
		case slices.Contains(assumptions, f.Code), load.Fits() && slices.Contains(inEitherForm, f.Code):
		case f.Code == finding.HalfLoad:
			f.Code = finding.PartOfALoad
		case slices.Contains(mended, f.Code) && (load.Fits() || f.Code == finding.ReadsEmptyTable || f.Code == finding.EmptiedTooEarly):
			f.Code, f.Message = finding.DefectKept, "the HQL does as the job does, although it has the defect "+string(f.Code)
		default:
			continue
		}
		kept = append(kept, f)
	}
	return kept
}

// assumedKeys returns the generated keys that something outside the input is taken to fill.
func assumedKeys(load *Load) (keys []program.Assignment) {
	for _, f := range load.Findings {
		if f.Code != finding.KeyAssumedGenerated || load.Mapping == nil {
			continue
		}
		for _, column := range f.Columns {
			if next, ok := mapping.Value(load.Mapping.NewKey, column).(*program.NextValue); ok && mapping.Value(keys, column) == nil {
				keys = append(keys, program.Assignment{Column: column, Value: &program.NextValue{Sequence: load.Target.Name + "_" + column, Start: next.Start}})
			}
		}
	}
	return keys
}

func firstWrite(steps []program.Step, target program.TableName) (first program.Step) {
	program.EachStep(steps, func(step program.Step) {
		if table, _ := program.Written(step); table == target && first == nil {
			first = step
		}
	})
	return first
}

func jobsOf(steps []program.Step) (jobs []finding.Place) {
	program.EachStep(steps, func(step program.Step) {
		if job := (finding.Place{File: step.Head().Place.File, Job: step.Head().Place.Job}); !slices.Contains(jobs, job) {
			jobs = append(jobs, job)
		}
	})
	return jobs
}
