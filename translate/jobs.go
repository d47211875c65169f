package translate

import (
	"cmp"
	"fmt"
	"slices"

	"scd2hive/translate/divide"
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
	// Own is the translation of what it writes outside those loads, or nil.
	Own *Load
	// Findings are about the job as a whole, and about its statements that could not be read.
	Findings []finding.Finding
	// Harmless are its steps that change no table that matters, such as commits and logging.
	Harmless []Omission
	Diagram  *program.Diagram
}

// Omission is a step that is in no script.
type Omission struct {
	Place finding.Place
	// Table is the table that the step writes, if that is known.
	Table   string
	Reason  string
	Excerpt string
	// Repeats counts the further statements that set the same table up, and are not listed.
	Repeats int
}

type accountant struct {
	jobs  map[jobKey]*Job
	kinds map[program.TableName]tableKind
	night *divide.Night
	// scripted holds the serial numbers of the steps that some script has.
	scripted map[int]bool
	// listed holds the omissions so far, since a step may be inlined in several runs.
	listed map[stepKey]bool
	// setUp holds the omission for all that a job does to set a table up.
	setUp     map[setUpKey]int
	omissions []Omission
	// understood holds the files of which some statement could be read.
	understood map[string]bool
	drivers    map[jobKey]bool
	// unreadWrite holds why a script's first write that could not be read was not.
	unreadWrite map[*Job]finding.Finding
}

// tableKind is how a written table is loaded, and why that keeps no history, if it does not.
type tableKind struct {
	kind   scd2.Kind
	reason string
}

type setUpKey struct {
	job   *Job
	table program.TableName
}

type stepKey struct {
	place finding.Place
	text  string
	table string
}

// account finds a place for every job and step.
func (p *Project) account() {
	legacy := p.shared.legacy
	a := accountant{
		jobs: map[jobKey]*Job{}, kinds: p.shared.kinds, night: p.shared.division.Load().Night,
		scripted: map[int]bool{}, listed: map[stepKey]bool{}, setUp: map[setUpKey]int{},
		understood: map[string]bool{}, drivers: map[jobKey]bool{}, unreadWrite: map[*Job]finding.Finding{},
	}
	jobs := make([]Job, len(legacy.Jobs))
	for i, job := range legacy.Jobs {
		jobs[i] = newJob(job)
		key := jobKey{job.File, job.Name}
		a.jobs[key], a.drivers[key] = &jobs[i], len(job.Calls) > 0
	}
	for _, load := range p.All() {
		a.addLoad(load)
	}
	for _, run := range p.shared.steps {
		for _, step := range run {
			a.addStep(step)
		}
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
	p.Jobs, p.Omissions = jobs, a.omissions
	p.link()
}

// link brings up to date what each load and job shows of the others.
func (p *Project) link() {
	p.noteManualFeeders()
	own := map[jobKey]*Load{}
	for _, load := range p.JobLoads {
		own[jobOf(load.origin.job.Place)] = load
	}
	for i, job := range p.Jobs {
		p.Jobs[i].Own = own[jobKey{job.File, job.Name}]
	}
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
	for _, serial := range load.serials {
		a.scripted[serial] = true
	}
	for _, place := range load.Jobs {
		if job := a.jobs[jobOf(place)]; job != nil && !load.IsJob() {
			job.Loads = append(job.Loads, load.ID)
			job.raise(SCD2Job, "keeps the history of "+load.ID)
		} else if job != nil && len(load.Writes) == 0 && load.Status != Manual {
			job.raise(OtherJob, "checks the data before a load")
		}
	}
}

// conclude takes a job for unread if nothing but errors came of its file, if its only writes are in a loop that could
// not be followed, or if it is part of no load and a write of it could not be read. Each may well keep history.
func (a *accountant) conclude(job *Job) {
	job.Findings = finding.Sorted(job.Findings)
	if job.Reason == "" && a.drivers[jobKey{job.File, job.Name}] {
		job.Reason = "runs other jobs, and has no write of its own"
	}
	job.Reason = cmp.Or(job.Reason, "writes no table")
	i := slices.IndexFunc(job.Findings, func(f finding.Finding) bool {
		unread := f.Code == finding.UnparsedStatement || f.Code == finding.LimitExceeded || f.Code == finding.TextSkipped && len(job.Harmless) == 0
		return unread && !a.understood[job.File] || f.Code == finding.RowByRowOnly
	})
	if i >= 0 && job.Kind == OtherJob {
		job.Kind, job.Reason = ErrorJob, job.Findings[i].Message
	} else if why, ok := a.unreadWrite[job]; ok && job.Kind < SCD2Job {
		job.Kind, job.Reason = ErrorJob, why.Message
	}
}

func (j *Job) raise(kind JobKind, reason string) {
	if kind > j.Kind || j.Reason == "" {
		j.Kind, j.Reason = kind, reason
	}
}

var jobKinds = map[scd2.Kind]JobKind{scd2.Plain: PlainJob, scd2.Upsert: UpsertJob}

func (a *accountant) addStep(listed listedStep) {
	job := cmp.Or(a.jobs[jobOf(listed.place)], &Job{})
	omission, list := Omission{Place: listed.place}, &a.omissions
	switch step := listed.other.(type) {
	case *program.Harmless:
		omission.Reason, list = step.Reason, &job.Harmless
	case *program.Opaque:
		omission.Reason = "it could not be read"
		if len(step.Notes) > 0 {
			omission.Reason = step.Notes[0].Message
			if _, seen := a.unreadWrite[job]; (step.Updates || step.Writes || step.Notes[0].Code == finding.LimitExceeded) && job.Diagram == nil && !seen {
				a.unreadWrite[job] = step.Notes[0]
			}
		}
		job.Findings = append(job.Findings, step.Notes...)
		job.raise(OtherJob, omission.Reason)
	default:
		a.understood[listed.place.File] = true
		if !a.addWrite(listed, job, &omission) {
			return
		}
	}
	if key := (stepKey{listed.place, listed.text, omission.Table}); !a.listed[key] && !a.scripted[listed.serial] {
		a.listed[key] = true
		omission.Excerpt = excerpt(listed.text)
		*list = append(*list, omission)
	}
}

// addWrite gives a job its kind by a write, and reports whether the write is yet to be listed as an omission.
func (a *accountant) addWrite(step listedStep, job *Job, omission *Omission) bool {
	serial, table := step.serial, step.table
	why, isLeftOut := a.night.LeftOut[serial]
	if !isLeftOut {
		if owner, ok := a.night.Owners[serial]; ok && a.jobs[jobOf(owner)] != nil {
			job.raise(OtherJob, "its writes are part of the jobs that call it")
			job = a.jobs[jobOf(owner)]
		}
		job.raise(a.explain(table))
		return false
	}
	omission.Table, omission.Reason = table.String(), why.Of(table)
	job.raise(OtherJob, omission.Reason)
	if why != divide.SetUp {
		return true
	}
	// Seed rows may be many, and are the user's data, so they are counted and not quoted.
	if i, listed := a.setUp[setUpKey{job, table}]; listed {
		a.omissions[i].Repeats++
		a.omissions[i].Excerpt = ""
		return false
	}
	omission.Excerpt = excerpt(step.text)
	a.setUp[setUpKey{job, table}], a.omissions = len(a.omissions), append(a.omissions, *omission)
	return false
}

// explain says what a write that a script does is.
func (a *accountant) explain(table program.TableName) (JobKind, string) {
	load, recognised := a.kinds[table]
	switch {
	case !recognised:
		return PlainJob, fmt.Sprintf("%s is a work table", table)
	case load.kind == scd2.SCD2:
		return OtherJob, "keeps the history of " + table.String()
	}
	return max(jobKinds[load.kind], PlainJob), fmt.Sprintf("%s: %s", table, cmp.Or(load.reason, "no history is kept"))
}
