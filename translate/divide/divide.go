// Package divide shares out the writes of a project: each is done by a history load, is done by a script of its job, or
// is left out for a stated reason.
package divide

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Load is what a history load has taken.
type Load struct {
	Target program.TableName
	// Steps have the serial numbers of the project's steps. The load fills WorkTables for itself alone.
	Steps      []program.Step
	WorkTables []program.TableName
	// LeftOut are writes of its runs that are set-up or test data.
	LeftOut []program.Step
	// Reads are the tables that its script may read.
	Reads []program.TableName
}

// Options are the user's choices. Either function may be nil.
type Options struct {
	// KeepsLog reports whether a log table is to be written all the same.
	KeepsLog func(program.TableName) bool
	// Scheduled says whether a job runs each night, where a person has decided that.
	Scheduled func(job finding.Place) *bool
}

// Night is a project, divided.
type Night struct {
	// Loads holds the script of each load, in the order in which they were given. Only its order is set.
	Loads []*Script
	// Jobs are those that have writes of their own.
	Jobs []*Job
	// LeftOut says why a write is in no script, by serial number.
	LeftOut map[int]Reason
	// Owners holds the job whose work a write is, by serial number, if that is not the job in which it stands.
	Owners map[int]finding.Place
}

// Job is the writes of one job that are part of no load.
type Job struct {
	// Place has only File and Job.
	Place finding.Place
	// Scripts are several if other scripts run in between.
	Scripts []*Script
	// Unscheduled says why the job is not part of the night, if it is not.
	Unscheduled string
}

// Script is steps that run as a whole.
type Script struct {
	// Steps are the writes, with the variables, conditions and checks that they depend on.
	Steps []program.Step
	// Findings are about the script, and about statements among its steps that could not be read.
	Findings []finding.Finding
	// After are the scripts that a sequence or a calling procedure runs before this one.
	After []*Script
}

// Reason is why a write is left out.
type Reason uint8

// The reasons.
const (
	OutsideItsLoad Reason = iota + 1
	SetUp
	Log
	Unread
)

// Of says the reason in words, for the table that is written.
func (r Reason) Of(table program.TableName) string {
	return map[Reason]string{
		OutsideItsLoad: "writes " + table.String() + " outside its nightly load: set-up, a one-off, or another version of the job",
		SetUp:          "sets " + table.String() + " up, or changes it once by hand",
		Log:            table.String() + " is a log table: the job stamps single rows into it, and no script reads them",
		Unread:         table.String() + " is a work table, and no script reads what this leaves in it",
	}[r]
}

// Number gives each step of a bound project its serial number.
func Number(project *program.Project) {
	serial := 0
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			if head := step.Head(); head.Serial == 0 {
				serial++
				head.Serial = serial
			}
		})
	}
}

// Project divides a numbered project.
func Project(project *program.Project, loads []Load, options Options) *Night {
	d := newDivider(project, loads, options)
	d.findOwners()
	d.takeLoads()
	d.leaveOutSetUp()
	d.leaveOutLogs()
	d.chooseUnscheduled()
	d.reviveWhatIsRead()
	for _, r := range d.runs {
		d.cut(r)
	}
	d.explainTheRest()
	return d.night
}

type divider struct {
	Options
	loads  []Load
	runs   []*run
	tables map[program.TableName]*program.Table
	jobs   map[finding.Place]*program.Job
	// writes holds the writes on each table, in all runs.
	writes      map[program.TableName][]*node
	unscheduled map[finding.Place]string

	night   *Night
	divided map[finding.Place]*Job
	// copies holds the scripts of each job by what they do, and origins the run that each came from.
	copies  map[scriptKey]*Script
	origins map[*Script]*run
}

func newDivider(project *program.Project, loads []Load, options Options) *divider {
	d := &divider{
		Options: options, loads: loads, night: &Night{LeftOut: map[int]Reason{}, Owners: map[int]finding.Place{}},
		tables: map[program.TableName]*program.Table{}, jobs: map[finding.Place]*program.Job{},
		writes: map[program.TableName][]*node{}, unscheduled: map[finding.Place]string{}, divided: map[finding.Place]*Job{},
		copies: map[scriptKey]*Script{}, origins: map[*Script]*run{},
	}
	for _, table := range project.Tables {
		d.tables[table.Name] = table
	}
	for _, job := range project.Jobs {
		d.jobs[finding.Place{File: job.File, Job: job.Name}] = job
	}
	for _, source := range project.Runs {
		r := newRun(source)
		d.runs = append(d.runs, r)
		for _, n := range r.nodes {
			if n.writes {
				d.writes[n.table] = append(d.writes[n.table], n)
			}
		}
	}
	for range loads {
		d.night.Loads = append(d.night.Loads, &Script{})
	}
	return d
}

func (d *divider) isTemporary(table program.TableName) bool {
	return d.tables[table] != nil && d.tables[table].Temporary
}

// explainTheRest gives a reason to each write that no script does.
func (d *divider) explainTheRest() {
	done := map[int]bool{}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			serial := n.step.Head().Serial
			if n.writes && n.owner != n.job() {
				d.night.Owners[serial] = n.owner
			}
			done[serial] = done[serial] || n.scripted || len(n.loads) > 0
			if n.writes && !done[serial] {
				d.night.LeftOut[serial] = n.reason
			} else if done[serial] {
				delete(d.night.LeftOut, serial)
			}
		}
	}
}
