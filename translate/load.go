package translate

import (
	"path"
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// Status says whether a load's HQL can be used.
type Status uint8

// The statuses, from best to worst.
const (
	Ready Status = iota
	Review
	Manual
)

func (s Status) String() string { return [...]string{"ready", "review", "manual"}[s] }

// Finding is a finding as it stands under the load's decisions.
type Finding struct {
	finding.Finding
	// Holds is the status that the finding keeps the load at: Ready if it is accepted or only informs.
	Holds Status
	// Accepted and CanAccept are false for a finding that has to be mended, and for one that holds nothing up.
	Accepted, CanAccept bool
	// Acceptance covers this finding, and none about another statement. It has the note of one that is accepted.
	Acceptance settings.Acceptance
}

// Load is the nightly load of a history table, or all that one job writes outside such loads, under one set of
// decisions. It is never changed, and is safe to share between goroutines.
type Load struct {
	// ID is the target's or the job's name, made unique within the project.
	ID string
	// Target is the history table. A job has none.
	Target program.TableName
	Form   settings.Form
	// FormReason says why a history load has its form.
	FormReason string
	// Unscheduled says why a job is not in the plan, if it is not.
	Unscheduled string
	Status      Status
	// Confirmed says that a person has confirmed the load, and its job has not changed since.
	Confirmed bool
	// Findings are gravest first.
	Findings []Finding
	// Jobs are those that make up the load; only File and Job are set.
	Jobs []finding.Place
	// Chosen names the runs that the load comes from. Decisions.Jobs can pick one of the Alternatives.
	Chosen       []string
	Alternatives [][]string

	// Suggested is what was recognised, and Mapping what the decisions make of it. Both are nil if not even the source
	// was found, and may have empty slots in a manual load. In the steps form Mapping has no source, and only the roles
	// that are certain.
	Suggested, Mapping *mapping.Mapping
	// GaveUp says that the job does not fit the template. With a Suggested mapping, Decisions.ByHand can still give HQL.
	GaveUp bool
	// Problems are the choices that cannot be carried out. Each is also among the Findings.
	Problems []settings.Problem
	// Replay compares the job with Suggested, and shows what Mapping does differently.
	Replay replay.Result

	// HiveTable is the target's name in Hive, and Options are the template's, with every default filled in.
	HiveTable hql.Table
	Options   hql.Options
	// Reads are the tables that the HQL reads, apart from the target, and Writes those that it changes.
	Reads, Writes []program.TableName
	// Scripts run each night: one, or several for a job that has other scripts in between. Params are their hivevars.
	Scripts []Script
	Params  []string
	// Files have paths within the output folder: Folder, a slash, and one of hql's file names.
	Files  []output.File
	Folder string

	origin     *origin
	recognised *scd2.Load
	file       settings.File
	stages     []Stage
	// division is the one under which it was translated.
	division *division
	// serials number its steps, and fills are the tables to which those add rows.
	serials []int
	fills   []program.TableName
}

// Script is a file that runs each night, or the draft that stands in for it.
type Script struct {
	Path   string
	Params []string

	steps     []program.Step
	sequences []hql.Table
}

// IsJob reports whether the load is a job's own writes, and not a history table's.
func (l *Load) IsJob() bool { return l.origin.job != nil }

// File returns the file with one of hql's file names.
func (l *Load) File(name string) (output.File, bool) {
	i := slices.IndexFunc(l.Files, func(file output.File) bool { return file.Path == l.Folder+"/"+name })
	if i < 0 {
		return output.File{}, false
	}
	return l.Files[i], true
}

// Script returns load.hql or a job's first script, or its draft.
func (l *Load) Script() output.File {
	file, _ := l.File(path.Base(l.Scripts[0].Path))
	return file
}

// Steps returns the legacy steps of one night, in order.
func (l *Load) Steps() []program.Step {
	if len(l.Scripts) == 1 {
		return l.Scripts[0].steps
	}
	var all []program.Step
	for _, script := range l.Scripts {
		all = append(all, script.steps...)
	}
	return all
}

// SourceTable returns the name in Hive of one of the tables in Reads.
func (l *Load) SourceTable(name program.TableName) hql.Table { return l.lowering().HiveTable(name) }

// Parameters returns the values that are written in place of hivevars, from the configuration and the decisions.
func (l *Load) Parameters() map[string]string { return l.lowering().Params }

// Stage is one part of the template, or one statement of the steps form, beside the part of the job that it stands for.
type Stage struct {
	// Stage is set in the template, and Summary in the steps form.
	Stage          mapping.Stage
	Title, Summary string
	// Legacy are the job's steps. In a DataStage job their places name boxes and links of the load's Diagrams.
	Legacy []*program.Header
	// HQL is the stage's CTEs or statements. It is empty in a manual load.
	HQL string
}

// IsStatement reports whether the stage is a statement of the job, and no part of the template.
func (s Stage) IsStatement() bool { return s.Summary != "" }

var stageTitles = [...]string{
	mapping.RewindStage: "rewind", mapping.SourceStage: "source", mapping.LookupStage: "lookup",
	mapping.CompareStage: "compare", mapping.UpdateStage: "update", mapping.InsertKeyStage: "insert new keys",
	mapping.InsertVersionStage: "insert new versions", mapping.OverwriteStage: "overwrite", mapping.DeleteStage: "delete",
}

// Stages returns the stages that the load has, in the order in which rows pass them.
func (l *Load) Stages() []Stage { return l.stages }

// stagesOf returns the stages of a template, given their HQL. Without a mapping they are the job's statements.
func (l *Load) stagesOf(ctes map[hql.Stage]string) []Stage {
	if l.Mapping == nil {
		return statementsOf(l.Steps(), nil)
	}
	var stages []Stage
	for i, title := range stageTitles {
		stage := Stage{Stage: mapping.Stage(i), Title: title, Legacy: l.Mapping.Stages[mapping.Stage(i)], HQL: ctes[hql.Stage(i)]}
		if len(stage.Legacy) > 0 || stage.HQL != "" {
			stages = append(stages, stage)
		}
	}
	return stages
}

// Diagram is the stage graph of one job.
type Diagram struct {
	Job string
	*program.Diagram
}

// Diagrams returns the stage graphs of the load's DataStage jobs.
func (l *Load) Diagrams() []Diagram {
	var diagrams []Diagram
	for _, place := range l.Jobs {
		if job := l.origin.shared.jobs[jobOf(place)]; job != nil && job.Diagram != nil {
			diagrams = append(diagrams, Diagram{Job: job.Name, Diagram: job.Diagram})
		}
	}
	return diagrams
}
