// Package datastage gives the job graphs of DataStage exports their meaning, as a program.
//
// Each link becomes a query and each link into a table or file a step. Nothing here looks for SCD2.
package datastage

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

// Options are what is known from outside the exports.
type Options struct {
	// Values fixes job parameters, by hivevar name. The others stay parameters.
	Values map[string]string
	// Library holds the procedures that the jobs' SQL may call. It may be nil.
	Library *oracle.Library
	// Tables are those that scripts define.
	Tables []*program.Table
}

// Read translates the jobs of a project. Damaged objects are left to the caller. It uses the project up: a job's
// design is let go as soon as it is translated, so that designs and steps are never all in memory at once.
func Read(source *graph.Project, options Options) *program.Project {
	source.WithholdLogins()
	jobs, containers := distinct(source.Jobs), distinct(source.Containers)
	l := &linker{
		options: options, jobs: byName(jobs), containers: byName(containers), preloads: countPreloads(jobs),
		survey: takeSurvey(slices.Concat(jobs, containers)), ddl: map[string][]*program.Table{}, layouts: map[string][]field{}, definitions: definitionsOf(source.Tables),
		sets: map[string]*graph.ParameterSet{}, bySignature: map[callSignature]*call{}, uses: map[*graph.Job]int{},
		remarks: map[*graph.Job][]finding.Finding{}, skipped: map[*graph.Job]bool{}, computed: map[string]computation{},
	}
	for _, set := range slices.Backward(source.ParameterSets) {
		l.sets[strings.ToLower(set.Name)] = set
	}
	for _, table := range options.Tables {
		l.ddl[table.Name.Name] = append(l.ddl[table.Name.Name], table)
	}
	plans := l.plan(jobs)
	for _, c := range l.calls {
		l.uses[c.job]++
	}
	for pending := l.calls; len(pending) > 0; pending = l.learnLayouts() {
		l.translateCalls(pending)
	}
	settleNames(l.calls)
	assumeTruncates(l.calls)
	project := &program.Project{Tables: defineTables(l.calls, l.definitions)}
	diagrams := map[*graph.Job]*program.Diagram{}
	for _, c := range l.calls {
		l.remarks[c.job], diagrams[c.job] = append(l.remarks[c.job], c.remarks...), c.diagram
	}
	for _, job := range slices.Concat(jobs, containers) {
		if diagrams[job] == nil {
			diagrams[job] = draw(job)
		}
		project.Jobs = append(project.Jobs, l.describe(job, diagrams[job]))
	}
	for _, plan := range plans {
		project.Runs = append(project.Runs, plan.run())
	}
	return project
}

// linker resolves what jobs say about each other.
type linker struct {
	options          Options
	jobs, containers namesakes
	sets             map[string]*graph.ParameterSet
	preloads         map[string]int
	survey           survey
	ddl              map[string][]*program.Table
	layouts          map[string][]field
	definitions      definitions
	// calls are the jobs to translate: each once for every set of arguments that it is run with.
	calls       []*call
	bySignature map[callSignature]*call
	// uses counts the calls of each job.
	uses map[*graph.Job]int
	// remarks are about a job as a whole, and skipped holds the jobs that their sequences do not get to.
	remarks map[*graph.Job][]finding.Finding
	skipped map[*graph.Job]bool
	// computed holds the first way in which a sequence works out each hivevar.
	computed map[string]computation
}

// namesakes holds the different jobs of each name. Letter case tells names apart.
type namesakes map[string][]*graph.Job

func byName(jobs []*graph.Job) namesakes {
	n := namesakes{}
	for _, job := range jobs {
		n[job.Name] = append(n[job.Name], job)
	}
	return n
}

// find prefers the job in the caller's file. It returns nil if there is none.
func (n namesakes) find(name string, caller *graph.Job) *graph.Job {
	jobs := n[name]
	if len(jobs) == 0 {
		return nil
	}
	return jobs[max(0, slices.IndexFunc(jobs, func(job *graph.Job) bool { return job.Pos.File == caller.Pos.File }))]
}

// place numbers the later jobs of one name in one file, since a file and a name identify a job.
func (l *linker) place(job *graph.Job) finding.Place {
	place := placeAt(job.Pos, job.Name)
	number := 1
	for _, other := range l.namesakes(job) {
		if other == job {
			break
		}
		if other.Pos.File == job.Pos.File {
			number++
			place.Job = fmt.Sprintf("%s (%d)", job.Name, number)
		}
	}
	return place
}

// placeAt leaves out a line inside an archive, which would point nowhere in the file.
func placeAt(position graph.Position, job string) finding.Place {
	place := finding.Place{File: position.File, Job: job}
	if position.Member == "" {
		place.Line = position.Line
	}
	return place
}

func formOf(job *graph.Job) program.JobForm {
	if job.Kind == graph.Sequence {
		return program.SequenceJob
	}
	return program.StageJob
}

func (l *linker) namesakes(job *graph.Job) []*graph.Job {
	if job.IsContainer {
		return l.containers[job.Name]
	}
	return l.jobs[job.Name]
}

func (l *linker) describe(job *graph.Job, diagram *program.Diagram) *program.Job {
	place := l.place(job)
	described := &program.Job{
		Name: place.Job, File: place.File, Form: formOf(job), Diagram: diagram, Findings: finding.Sorted(l.remarks[job]),
		TwinOf: job.OptimisedFrom, Skipped: l.skipped[job],
	}
	if first := l.namesakes(job)[0]; first != job {
		described.Findings = append(described.Findings,
			finding.DuplicateJob.At(place, fmt.Sprintf("a different job named %s is in %s", job.Name, first.Pos.File)))
	}
	return described
}

// translateCalls works on all processors. A fault in one job must not take the others down, and cannot be
// caught by the caller, since it happens on another goroutine.
func (l *linker) translateCalls(calls []*call) {
	pending := make(chan *call)
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for c := range pending {
				if l.translateSafely(c); l.uses[c.job] == 1 && len(c.outdated) == 0 && !c.job.IsContainer {
					c.diagram = draw(c.job)
					c.job.Forget()
				}
			}
		})
	}
	for _, c := range calls {
		pending <- c
	}
	close(pending)
	workers.Wait()
}

func (l *linker) translateSafely(c *call) {
	defer func() {
		if fault := recover(); fault != nil {
			c.steps, c.usages, c.outdated = []program.Step{refusal(l.place(c.job), finding.InternalError, fmt.Sprint(fault))}, nil, nil
		}
	}()
	c.job.Unfolded(func() { l.translate(c) })
}

// refusal stands for a job, or the rest of a sequence, that may write anything.
func refusal(place finding.Place, code finding.Code, message string) program.Step {
	header := program.Header{Place: place, Text: "Job " + place.Job, Notes: []finding.Finding{code.At(place, message)}}
	return &program.Opaque{Header: header, WritesUnknown: true}
}
