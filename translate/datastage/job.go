package datastage

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// translation is the work on one call of one job.
type translation struct {
	*call
	linker   *linker
	jobPlace finding.Place
	bodies   []*body
	stages   int
	aliases  nameSet
	// emptiable holds the columns that can be the empty string.
	emptiable map[*program.Column]bool
	// absences holds the conditions under which a side of a join gave no row, and keyValues what each key of a side was matched with.
	absences  map[program.Expr]bool
	keyValues map[program.Expr]program.Expr
	touched   map[program.TableName][]contact
	// generated holds, for the columns of subqueries, what makes new keys for them.
	generated map[program.Expr][]program.Expr
	textFiles map[*graph.Link]*program.TextFile
	stops     stops
}

func (l *linker) translate(c *call) {
	*c = call{job: c.job, passed: c.passed, notes: c.notes, defaults: map[string]string{}}
	t := &translation{call: c, linker: l, jobPlace: l.place(c.job), aliases: nameSet{}, emptiable: map[*program.Column]bool{}}
	t.absences, t.keyValues = map[program.Expr]bool{}, map[program.Expr]program.Expr{}
	t.generated, t.textFiles = map[program.Expr][]program.Expr{}, map[*graph.Link]*program.TextFile{}
	t.open(&body{graph: c.job, parameters: &parameters{linker: l, job: c.job, passed: c.passed}})
	if t.stages > MaxStages {
		c.steps = []program.Step{refusal(t.jobPlace, finding.LimitExceeded,
			fmt.Sprintf("the job has more than %d stages, or a container that holds itself", MaxStages))}
		return
	}
	header := program.Header{Place: t.jobPlace, Text: "Job " + c.job.Name}
	if c.job.HasControlCode {
		c.steps = append(c.steps, unseenStep(header, "the job's control code is not translated"))
	}
	c.steps = slices.Concat(c.steps, l.subroutine(header, c.job.Before), t.work(), l.subroutine(header, c.job.After))
	annotate(c.steps, slices.Concat(c.notes, t.localeNotes()))
	for _, b := range t.bodies {
		if doubt := b.graph.CharsetDoubt; doubt != "" {
			annotate(c.steps, []finding.Finding{finding.CharacterSetDoubt.At(t.jobPlace, b.graph.Name+": "+doubt)})
		}
	}
}

func (l *linker) subroutine(header program.Header, routine *graph.Subroutine) []program.Step {
	if routine == nil {
		return nil
	}
	header.Text += ", subroutine " + routine.Name
	return []program.Step{l.routineStep(header, routine.Name)}
}

// lastPhase comes after the rows of every link.
const lastPhase = math.MaxInt

// schedule holds what happens in each phase of a job: scripts, then rows, then scripts.
type schedule struct {
	before, after map[int][][]program.Step
	targets       map[int][]target
}

// work orders what the stages do. Those of one phase run at once, so a script comes before or after all their rows.
func (t *translation) work() []program.Step {
	s := schedule{map[int][][]program.Step{}, map[int][][]program.Step{}, map[int][]target{}}
	for _, b := range t.bodies {
		for _, stage := range b.graph.Stages {
			n := node{b, stage}
			n.scripts(s)
			if len(stage.Outputs) == 0 && len(stage.Inputs) == 1 && meaningOf(stage).read != nil {
				// Rows that go nowhere can still abort the job.
				n.flow(stage.Inputs[0])
			}
			for _, link := range stage.Inputs {
				for _, written := range n.targets(link) {
					s.targets[written.rows.phase] = append(s.targets[written.rows.phase], written)
				}
			}
		}
	}
	phases := slices.Concat(slices.Collect(maps.Keys(s.before)), slices.Collect(maps.Keys(s.targets)), slices.Collect(maps.Keys(s.after)))
	phases = slices.AppendSeq(phases, maps.Values(t.stops.phases))
	slices.Sort(phases)
	var steps []program.Step
	for _, phase := range slices.Compact(phases) {
		steps = slices.Concat(steps, slices.Concat(s.before[phase]...), t.stops.in(phase), together(s.targets[phase]), closesFirst(s.after[phase]))
	}
	return steps
}

// scripts schedules a stage's SQL and subroutines. A server job runs the SQL of a link when it opens or closes
// that link, which matters where it reads back what it has written.
func (n node) scripts(s schedule) {
	header := program.Header{Place: n.place(nil), Text: title(n.stage)}
	s.before[0] = append(s.before[0], n.linker.subroutine(header, n.stage.Before))
	var last []program.Step
	for i, link := range slices.Concat(n.stage.Inputs, n.stage.Outputs) {
		access, writes := link.Read, i < len(n.stage.Inputs)
		if writes {
			access = link.Write
		}
		if access == nil || len(access.BeforeSQL)+len(access.AfterSQL) == 0 {
			continue
		}
		phase := 0
		if n.job.Kind == graph.Server {
			phase = n.flow(link).phase
		}
		s.before[phase] = append(s.before[phase], n.script(access.BeforeSQL, access))
		if after := n.script(access.AfterSQL, access); writes && n.job.Kind == graph.Server {
			s.after[phase] = append(s.after[phase], after)
		} else {
			last = append(last, after...)
		}
	}
	s.after[lastPhase] = append(s.after[lastPhase], n.unknownEnd(), append(last, n.linker.subroutine(header, n.stage.After)...))
}

func (n node) script(texts []string, access *graph.Access) (steps []program.Step) {
	for _, sql := range texts {
		steps = append(steps, n.statements(n.embed(sql, access, nil, nil))...)
	}
	annotate(steps, n.caveats(access))
	return steps
}

// unknownEnd accounts for a stage that takes rows and may write them anywhere.
func (n node) unknownEnd() []program.Step {
	takes := slices.ContainsFunc(n.stage.Inputs, func(link *graph.Link) bool { return link.Write == nil && link.WriteFile == nil })
	if n.stage.Container != nil && n.inner[n.stage] == nil {
		header := program.Header{Place: n.place(nil), Text: title(n.stage)}
		return []program.Step{unseenStep(header, "shared container "+n.stage.Container.Shared+" is not in the input")}
	}
	if !takes || len(n.stage.Outputs) > 0 {
		return nil
	}
	header := program.Header{Place: n.place(nil), Text: title(n.stage)}
	if meaningOf(n.stage).read != nil {
		return []program.Step{&program.Harmless{Header: header, Reason: "writes no table"}}
	}
	return []program.Step{unseenStep(header, title(n.stage)+": what this kind of stage writes is not known")}
}
