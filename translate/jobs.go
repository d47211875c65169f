package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2"
)

// JobKind says what a job does.
type JobKind uint8

// The kinds of job. Of the first four, a job has the last that applies to any table it writes.
const (
	OtherJob JobKind = iota
	PlainJob
	UpsertJob
	SCD2Job
	SequenceJob
	ErrorJob
)

func (k JobKind) String() string {
	return [...]string{"other", "plain", "upsert", "scd2", "sequence", "error"}[k]
}

// Job is a script, a procedure or a DataStage job.
type Job struct {
	Name, File string
	Kind       JobKind
	// Reason says why the job has its kind.
	Reason string
	// Loads are the IDs of the loads that the job is part of.
	Loads []string
	// Findings are about the job as a whole, and about its statements that could not be read.
	Findings []finding.Finding
	// Harmless are its steps that change no table that matters, such as commits and logging.
	Harmless []Omission
	Diagram  *program.Diagram
}

// Omission is a step that no load includes.
type Omission struct {
	Place finding.Place
	// Table is the table that the step writes, if that is known.
	Table   string
	Reason  string
	Excerpt string
}

// accountant finds a place for every job and step.
type accountant struct {
	jobs       map[jobKey]*Job
	recognised map[program.TableName]*scd2.Load
	// settled holds the steps that are in a load or already listed, since a step may be inlined in several runs.
	settled   map[stepKey]bool
	omissions []Omission
	// understood holds the files of which some statement could be read.
	understood map[string]bool
	// unreadUpdate holds why a script's first UPDATE or MERGE that could not be read was not.
	unreadUpdate map[*Job]finding.Finding
}

type stepKey struct {
	place finding.Place
	text  string
}

func keyOf(step program.Step) stepKey { return stepKey{step.Head().Place, step.Head().Text} }

func account(legacy *program.Project, recognised []*scd2.Load, loads []*Load) ([]Job, []Omission) {
	a := accountant{
		jobs: map[jobKey]*Job{}, recognised: map[program.TableName]*scd2.Load{}, settled: map[stepKey]bool{},
		understood: map[string]bool{}, unreadUpdate: map[*Job]finding.Finding{},
	}
	jobs := make([]Job, len(legacy.Jobs))
	for i, job := range legacy.Jobs {
		jobs[i] = newJob(job)
		a.jobs[jobKey{job.File, job.Name}] = &jobs[i]
	}
	for _, load := range recognised {
		a.recognised[load.Target] = load
	}
	for _, load := range loads {
		a.addLoad(load)
	}
	for _, run := range legacy.Runs {
		program.EachStep(run.Steps, a.addStep)
	}
	for _, table := range legacy.Tables {
		a.understood[table.Place.File] = a.understood[table.Place.File] || !table.Inferred
	}
	for i := range jobs {
		a.conclude(&jobs[i])
	}
	slices.SortStableFunc(jobs, func(a, b Job) int { return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Name, b.Name)) })
	slices.SortStableFunc(a.omissions, func(a, b Omission) int {
		return cmp.Or(cmp.Compare(a.Place.File, b.Place.File), cmp.Compare(a.Place.Line, b.Place.Line))
	})
	return jobs, a.omissions
}

func newJob(job *program.Job) Job {
	result := Job{Name: job.Name, File: job.File, Findings: slices.Clone(job.Findings), Diagram: job.Diagram}
	switch job.Form {
	case program.SequenceJob:
		result.Kind, result.Reason = SequenceJob, "runs other jobs"
	case program.BrokenJob:
		result.Kind, result.Reason = ErrorJob, "could not be read"
		if len(job.Findings) > 0 {
			result.Reason = job.Findings[0].Message
		}
	}
	return result
}

func (a *accountant) addLoad(load *Load) {
	program.EachStep(load.Steps(), func(step program.Step) { a.settled[keyOf(step)] = true })
	for _, place := range load.Jobs {
		if job := a.jobs[jobOf(place)]; job != nil {
			job.Loads = append(job.Loads, load.ID)
			job.raise(SCD2Job, "keeps the history of "+load.ID)
		}
	}
}

// conclude takes a job for unread if nothing but errors came of its file, if its only writes are in a loop that could
// not be followed, or if it is part of no load and an update of it could not be read. Each may well keep history.
func (a *accountant) conclude(job *Job) {
	job.Findings = finding.Sorted(job.Findings)
	job.Reason = cmp.Or(job.Reason, "writes no table")
	i := slices.IndexFunc(job.Findings, func(f finding.Finding) bool {
		unread := f.Code == finding.UnparsedStatement || f.Code == finding.LimitExceeded || f.Code == finding.TextSkipped && len(job.Harmless) == 0
		return unread && !a.understood[job.File] || f.Code == finding.RowByRowOnly
	})
	if i >= 0 && job.Kind == OtherJob {
		job.Kind, job.Reason = ErrorJob, job.Findings[i].Message
	} else if why, ok := a.unreadUpdate[job]; ok && job.Kind < SCD2Job {
		job.Kind, job.Reason = ErrorJob, why.Message
	}
}

func (j *Job) raise(kind JobKind, reason string) {
	if kind > j.Kind || j.Reason == "" {
		j.Kind, j.Reason = kind, reason
	}
}

var jobKinds = map[scd2.Kind]JobKind{scd2.Plain: PlainJob, scd2.Upsert: UpsertJob}

func (a *accountant) addStep(step program.Step) {
	head := step.Head()
	job := cmp.Or(a.jobs[jobOf(head.Place)], &Job{})
	omission, list := Omission{Place: head.Place}, &a.omissions
	switch step := step.(type) {
	case *program.Harmless:
		omission.Reason, list = step.Reason, &job.Harmless
	case *program.Opaque:
		omission.Reason = "it could not be read"
		if len(head.Notes) > 0 {
			omission.Reason = head.Notes[0].Message
			if _, seen := a.unreadUpdate[job]; step.Updates && job.Diagram == nil && !seen {
				a.unreadUpdate[job] = head.Notes[0]
			}
		}
		job.Findings = append(job.Findings, head.Notes...)
		job.raise(OtherJob, omission.Reason)
	default:
		table, writes := program.Written(step)
		if !writes {
			return
		}
		a.understood[head.Place.File] = true
		kind, reason := a.explain(table)
		omission.Table, omission.Reason = table.String(), reason
		job.raise(kind, reason)
	}
	if !a.settled[keyOf(step)] {
		a.settled[keyOf(step)] = true
		omission.Excerpt = excerpt(head.Text)
		*list = append(*list, omission)
	}
}

// explain says what a write on a table is, where it is not part of a load.
func (a *accountant) explain(table program.TableName) (JobKind, string) {
	load := a.recognised[table]
	switch {
	case load == nil:
		return PlainJob, fmt.Sprintf("%s is a work table", table)
	case load.Kind == scd2.SCD2:
		return OtherJob, fmt.Sprintf("writes %s outside its nightly load: set-up, a one-off, or another version of the job", table)
	}
	return jobKinds[load.Kind], fmt.Sprintf("%s: %s", table, cmp.Or(load.Reason, "no history is kept"))
}

// The size of an excerpt.
const (
	excerptLines = 12
	excerptRunes = 800
)

func excerpt(text string) string {
	text = strings.TrimSpace(text)
	lines, runes := 1, 0
	for offset, r := range text {
		if runes++; r == '\n' {
			lines++
		}
		if lines > excerptLines || runes > excerptRunes {
			return strings.TrimSpace(text[:offset]) + " …"
		}
	}
	return text
}

// stepAt returns the step at a place, or nil.
func stepAt(steps []program.Step, place finding.Place) (found program.Step) {
	program.EachStep(steps, func(step program.Step) {
		if found == nil && step.Head().Place == place && (place.Line > 0 || place.Stage != "") {
			found = step
		}
	})
	return found
}
