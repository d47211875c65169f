package datastage

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// MaxRunLength is the most activities that a sequence may run, counting those of the sequences in it.
const MaxRunLength = 20_000

// call is one job with one set of arguments.
type call struct {
	job    *graph.Job
	passed map[string]argument
	// notes go on each of its steps.
	notes []finding.Finding

	steps  []program.Step
	usages []*usage
	// defaults tells what each schema parameter and each file's path usually comes to.
	defaults map[string]string
	layouts  []layout
	// outdated tell whether more is now known of a file that it reads, and would change its steps.
	outdated []func() bool
	// remarks are about the job, and not about any load.
	remarks []finding.Finding
	// diagram is set once the job has forgotten its design.
	diagram *program.Diagram
}

type callSignature struct {
	job       *graph.Job
	arguments string
}

func (l *linker) call(job *graph.Job, passed map[string]argument, notes []finding.Finding) *call {
	var spelled strings.Builder
	for _, name := range slices.Sorted(maps.Keys(passed)) {
		spell(&spelled, name, program.FormatForDigest(passed[name].value), passed[name].usual, passed[name].notes)
	}
	spell(&spelled, notes)
	signature := callSignature{job, spelled.String()}
	if l.bySignature[signature] == nil {
		l.bySignature[signature] = &call{job: job, passed: passed, notes: notes}
		l.calls = append(l.calls, l.bySignature[signature])
	}
	return l.bySignature[signature]
}

// plan is a run whose jobs are yet to be translated.
type plan struct {
	linker *linker
	root   *graph.Job
	calls  []*call
	// earlier holds, for each call, those that finish before it starts, and done the same for the next one.
	earlier []callSet
	done    callSet
	// forks says that some calls run side by side.
	forks bool
	// reached holds the jobs and sequences that some run has taken in; open those that are being read.
	reached, open map[*graph.Job]bool
	length        int
	// skipped says that the root is named by a sequence, which does not get to it.
	skipped bool
}

func (p *plan) run() *program.Run {
	place := p.linker.place(p.root)
	run := &program.Run{Name: place.Job, File: place.File, Form: formOf(p.root)}
	if p.root.Kind == graph.Sequence {
		run.After = p.waits()
	}
	for _, c := range p.inMeantOrder() {
		run.Steps = append(run.Steps, c.steps...)
	}
	return run
}

// plan makes a run of each sequence that no other names, and then of whatever those do not reach.
func (l *linker) plan(jobs []*graph.Job) []*plan {
	called := map[*graph.Job]bool{}
	for _, job := range jobs {
		for _, stage := range job.Stages {
			if stage.Type == graph.JobActivity && stage.Activity != nil {
				called[l.jobs.find(stage.Activity.Job, job)] = true
			}
		}
	}
	var plans []*plan
	reached := map[*graph.Job]bool{}
	for round, starts := range []func(*graph.Job) bool{
		func(job *graph.Job) bool { return job.Kind == graph.Sequence && !called[job] },
		func(job *graph.Job) bool { return job.Kind == graph.Sequence },
		func(*graph.Job) bool { return true },
	} {
		for _, job := range jobs {
			if !reached[job] && starts(job) {
				p := &plan{linker: l, root: job, reached: reached, open: map[*graph.Job]bool{}}
				p.skipped = round > 0 && called[job]
				p.include(job, nil, nil)
				plans = append(plans, p)
			}
		}
	}
	return plans
}

func (p *plan) include(job *graph.Job, passed map[string]argument, notes []finding.Finding) {
	p.linker.skipped[job] = p.skipped && (!p.reached[job] || p.linker.skipped[job])
	p.reached[job] = true
	if job.Kind != graph.Sequence {
		p.start(p.linker.call(job, passed, notes))
		return
	}
	s := &sequence{
		plan: p, job: job, circles: circlesOf(job), parameters: &parameters{linker: p.linker, job: job, passed: passed},
		variables: map[string]argument{}, computed: map[string]string{}, hivevars: nameSet{},
	}
	s.reserveHivevars()
	p.open[job] = true
	s.walk(notes)
	delete(p.open, job)
}

func (p *plan) add(step program.Step) { p.start(&call{steps: []program.Step{step}}) }

func (p *plan) start(c *call) {
	position := len(p.calls)
	p.forks = p.forks || position > 0 && !p.done.has(position-1)
	p.calls, p.earlier, p.done = append(p.calls, c), append(p.earlier, p.done), p.done.with(position)
}

// sequence is one sequence within a run.
type sequence struct {
	*plan
	circles
	job        *graph.Job
	parameters *parameters
	// variables are those of User Variables activities, as activity.name in lower case.
	variables map[string]argument
	// computed holds the hivevar that stands for each value that only the sequence can work out.
	computed map[string]string
	hivevars nameSet
}

func (s *sequence) place(stage *graph.Stage) finding.Place {
	place := placeAt(stage.Pos, s.linker.place(s.job).Job)
	place.File, place.Stage = s.job.Pos.File, stage.Name
	return place
}

func (s *sequence) perform(stage *graph.Stage, notes []finding.Finding) {
	header := program.Header{Place: s.place(stage), Text: title(stage)}
	if s.length++; s.length > MaxRunLength {
		if s.length == MaxRunLength+1 {
			s.add(refusal(header.Place, finding.LimitExceeded, fmt.Sprintf("the sequence runs more than %d activities", MaxRunLength)))
		}
		return
	}
	activity := stage.Activity
	if activity == nil {
		activity = &graph.Activity{}
	}
	for _, a := range activity.Arguments {
		for _, routine := range s.linker.routinesIn(a.Value) {
			s.add(s.linker.routineStep(header, routine))
		}
	}
	switch {
	case aborts(stage):
		s.add(&program.Harmless{Header: header, Reason: "ends the sequence"})
	case stage.Type == graph.JobActivity:
		s.runJob(activity, header, notes)
	case stage.Type == graph.VariablesActivity:
		for _, variable := range activity.Arguments {
			s.variables[strings.ToLower(stage.Name+"."+variable.Name)] = s.evaluate(variable.Value)
		}
	case stage.Type == graph.RoutineActivity:
		s.add(s.linker.routineStep(header, activity.Routine))
	case stage.Type == graph.CommandActivity:
		s.add(s.linker.unseenCode(header, strings.ToLower(s.job.Name+"."+stage.Name), "the command of activity "+stage.Name+" is not translated"))
	default:
		s.add(&program.Harmless{Header: header, Reason: "steers the sequence or sends a message"})
	}
}

func (s *sequence) runJob(activity *graph.Activity, header program.Header, notes []finding.Finding) {
	// What follows a dot is the invocation of a job that runs several times at once.
	name, _, _ := strings.Cut(s.parameters.guess(activity.Job), ".")
	job := s.linker.jobs.find(name, s.job)
	switch {
	case job == nil:
		header.Text = "Job " + activity.Job
		s.add(unseenStep(header, fmt.Sprintf("sequence %s runs job %s, which is not in the input", s.job.Name, activity.Job)))
	case s.open[job]:
		s.add(refusal(header.Place, finding.Unsupported, "sequence "+job.Name+" runs itself"))
	default:
		passed, doubts := s.arguments(job, activity, header.Place)
		if activity.MayNotRun {
			doubts = append(doubts, finding.UnverifiedEncoding.At(header.Place, header.Text+": it seems only to validate or reset its job, but was taken to run it"))
		}
		s.include(job, passed, slices.Concat(notes, doubts))
	}
}
