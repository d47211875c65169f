package translate

import (
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
	"scd2hive/translate/steps"
)

// beginSteps starts a history load as its job's own statements.
func (o *origin) beginSteps(found *scd2.Load, file settings.File, why string) *evaluation {
	e := o.begin(found, file, settings.StepsForm)
	e.FormReason, e.ofJob, e.Jobs, e.Mapping = why, slices.Clone(found.Faithful.Findings), found.Faithful.Jobs, found.Known()
	e.Scripts, e.work = []Script{{steps: found.Faithful.Steps}}, found.Faithful.WorkTables
	if len(e.Jobs) == 0 {
		e.Jobs = found.Jobs
	}
	return e.withTables()
}

// beginJob starts what a job writes outside the history loads.
func (o *origin) beginJob(file settings.File) *evaluation {
	e := &evaluation{decided: file.Decisions, Load: &Load{
		ID: o.id, Folder: o.folder, Form: settings.StepsForm, Confirmed: file.Confirmed, Unscheduled: o.job.Unscheduled,
		Jobs: []finding.Place{o.job.Place}, origin: o, file: file,
	}}
	e.Options = o.shared.names.configUnder(file.Choices).Options(hql.Table{}, file.Policy)
	if job := o.shared.jobs[jobOf(o.job.Place)]; job != nil {
		e.ofJob = slices.Clone(job.Findings)
	}
	for _, script := range o.job.Scripts {
		e.Scripts, e.ofJob = append(e.Scripts, Script{steps: script.Steps}), append(e.ofJob, script.Findings...)
	}
	if e.Unscheduled != "" {
		e.add(finding.NotScheduled, e.place(), "%s", e.Unscheduled)
	}
	return e.withTables()
}

func (e *evaluation) withTables() *evaluation {
	e.Reads, e.Writes = e.origin.shared.storedTables(e.Steps(), e.work)
	e.Reads = slices.DeleteFunc(e.Reads, func(table program.TableName) bool { return table == e.Target })
	for _, table := range e.Writes { // rows that are only marked or removed have to be there first
		if table != e.Target && !e.origin.shared.names.isFilled(table) {
			e.Reads = append(e.Reads, table)
		}
	}
	if e.Reads = distinctNames(e.Reads); !e.IsJob() {
		e.Writes = distinctNames(append(e.Writes, e.Target))
	}
	e.run(e.checkDecisions, e.checkStepsChoices, e.reportProblems)
	return e
}

func (e *evaluation) checkStepsChoices() {
	problem := func(key, message string) {
		e.Problems = append(e.Problems, settings.Problem{Path: []string{key}, Message: message})
	}
	switch choices := e.decided.Choices; {
	case e.IsJob() && (choices.NeedTemplate() || choices.Form == settings.TemplateForm):
		problem("form", "only a history load can take the template, and have roles, conventions or deletes changed")
	case e.IsJob() && choices.HiveTable != "":
		problem("hive_table", "the tables of a job are named under targets in scd2hive.yaml")
	case choices.NeedTemplate():
		problem("form", "the steps form does as the job does, so it cannot have roles, conventions or deletes changed")
	}
	defaults := e.Defaults()
	isBlind := slices.ContainsFunc(e.ofJob, func(f finding.Finding) bool { return f.Code == finding.NullBlindCompare })
	if isBlind && defaults.AllNullSafe != nil && *defaults.AllNullSafe {
		e.add(finding.DefaultNotApplied, e.place(), "all_null_safe has no effect in the steps form")
	}
	if !e.IsJob() && defaults.KeepLatestBy != "" && slices.Contains(e.SourceColumns(), strings.ToLower(defaults.KeepLatestBy)) {
		e.add(finding.DefaultNotApplied, e.place(), "keep_latest_by has no effect in the steps form")
	}
	e.Options.KeepLatestBy = ""
}

func (s *shared) define(name program.TableName) *program.Table { return s.tables[name] }

func (s *shared) rewriting(work []program.TableName) steps.Options {
	return steps.Options{Define: s.define, Private: func(table program.TableName) bool { return slices.Contains(work, table) }}
}

func (e *evaluation) finishSteps() *Load {
	e.made = make([]stepsScript, len(e.Scripts))
	e.run(e.checkProject, e.checkWritten, e.rewrite, e.lowerSteps, e.checkHive, e.replaySteps, e.writeSteps)
	if e.settle(); e.Status == Manual {
		e.writeStepsDraft()
	}
	return e.Load
}

// checkWritten makes sure that each table which the steps overwrite is, in Hive, that table and no more.
func (e *evaluation) checkWritten() {
	if !e.IsJob() {
		e.checkNames()
	}
	names, lowering := e.origin.shared.names, e.lowering()
	legacyOf := map[hql.Table][]program.TableName{}
	for _, table := range distinctNames(slices.Concat(e.Reads, e.Writes)) {
		legacyOf[lowering.HiveTable(table)] = append(legacyOf[lowering.HiveTable(table)], table)
	}
	for _, table := range e.Writes {
		if table == e.Target {
			continue
		}
		inHive := lowering.HiveTable(table)
		switch rival, isHistory := names.rival(inHive, ""); {
		case names.isLanded(table):
			e.add(finding.WritesLandedTable, e.place(), "%s is written here, and read through a filter or partitions by a rule under sources", table)
		case isHistory:
			e.add(finding.SameHiveTable, e.place(), "%s is also written by the load of %s", settings.NameOf(inHive), rival)
		case len(legacyOf[inHive]) > 1:
			e.add(finding.SameHiveTable, e.place(), "%s stands for both %s and %s", settings.NameOf(inHive), legacyOf[inHive][0], legacyOf[inHive][1])
		default:
			if other, shared := names.namesake(table); shared {
				e.add(finding.SameHiveTable, e.place(), "%s stands for both %s and %s", settings.NameOf(inHive), table, other)
			}
		}
	}
}

// statementsOf lists the statements of a script, each with the HQL that it has, by serial number.
func statementsOf(script []program.Step, hqlOf map[int]string) (stages []Stage) {
	var walk func(steps []program.Step)
	walk = func(steps []program.Step) {
		for _, step := range steps {
			head := step.Head()
			verb, summary := describe(step)
			if verb != "" {
				stages = append(stages, Stage{Title: verb, Summary: summary, Legacy: []*program.Header{head}, HQL: hqlOf[head.Serial]})
			}
			switch step := step.(type) {
			case *program.ForEach:
				walk(step.Body)
			case *program.If:
				walk(step.Then)
				walk(step.Else)
			}
		}
	}
	walk(script)
	return stages
}

// describe says in a word what a step does, and in a phrase to what.
func describe(step program.Step) (verb, summary string) {
	var reads []string
	table, _ := program.Written(step)
	(&program.Visitor{OnScan: func(scan *program.Scan) {
		if scan.Table != table && !slices.Contains(reads, scan.Table.String()) {
			reads = append(reads, scan.Table.String())
		}
	}}).Step(step)
	from := ""
	if len(reads) > 0 {
		from = " from " + strings.Join(reads, ", ")
	}
	switch step := step.(type) {
	case *program.Insert:
		return "insert", table.String() + from
	case *program.Update:
		return "update", table.String() + from
	case *program.Merge:
		return "merge", table.String() + from
	case *program.Delete:
		return "delete", "rows of " + table.String()
	case *program.Truncate:
		return "empty", table.String()
	case *program.ForEach:
		return "loop", "for each row" + from
	case *program.If:
		return "if", Spell(step.Cond)
	case *program.Assign:
		return "set", step.Variable + from
	case *program.Fetch:
		return "fetch", strings.Join(step.Into, ", ") + from
	case *program.Abort:
		return "raise", "stops the run"
	case *program.Stop:
		return "check", step.Problem
	case *program.Opaque:
		return "unread", "could not be read"
	}
	return "", ""
}
