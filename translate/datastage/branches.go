package datastage

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
)

// circles are the ways in which a sequence comes back to an activity.
type circles struct {
	// back holds the links that close one.
	back map[*graph.Link]bool
	// repeated holds the activities on a circle that no failure is needed to go round, apart from loop activities.
	repeated map[*graph.Stage]bool
}

func circlesOf(job *graph.Job) circles {
	c := circles{map[*graph.Link]bool{}, map[*graph.Stage]bool{}}
	// entered holds the length of the path at which each open activity was reached, and -1 once it is left.
	entered := map[*graph.Stage]int{}
	var visit func(stage *graph.Stage, path []*graph.Link)
	visit = func(stage *graph.Stage, path []*graph.Link) {
		entered[stage] = len(path)
		for _, link := range stage.Outputs {
			switch start, seen := entered[link.To]; {
			case link.To == nil:
			case !seen:
				visit(link.To, append(path, link))
			case start >= 0:
				c.close(append(path[start:], link))
			}
		}
		entered[stage] = -1
	}
	for _, starts := range []func(*graph.Stage) bool{
		func(stage *graph.Stage) bool { return len(stage.Inputs) == 0 },
		func(stage *graph.Stage) bool { return stage.Type == graph.StartLoop && len(stage.Inputs) == 1 },
		func(*graph.Stage) bool { return true },
	} {
		for _, stage := range job.Stages {
			if _, seen := entered[stage]; !seen && starts(stage) {
				visit(stage, nil)
			}
		}
	}
	return c
}

func (c circles) close(circle []*graph.Link) {
	last := circle[len(circle)-1]
	if c.back[last] = true; last.From.Type != graph.EndLoop && !slices.ContainsFunc(circle, needsFailure) {
		for _, link := range circle {
			c.repeated[link.To] = true
		}
	}
}

func needsFailure(link *graph.Link) bool {
	return link.Trigger != nil && (link.Trigger.Kind == graph.OnFailed || link.Trigger.Kind == graph.OnWarning)
}

// remark says what the plan does not carry over from the sequence.
func (s *sequence) remark(stage *graph.Stage, format string, args ...any) {
	s.linker.remarks[s.job] = append(s.linker.remarks[s.job], finding.SequenceNotKept.At(s.place(stage), fmt.Sprintf(format, args...)))
}

func aborts(stage *graph.Stage) bool {
	return stage.Type == graph.Terminator || stage.Type == graph.RoutineActivity && stage.Activity != nil && routineName(stage.Activity.Routine) == abortingRoutine
}

func doesWork(stage *graph.Stage) bool {
	return !aborts(stage) && slices.Contains([]graph.StageType{graph.JobActivity, graph.RoutineActivity, graph.CommandActivity}, stage.Type)
}

// remarkOnArrival accounts for an activity that a night without failures skips, or reaches only on a condition.
func (s *sequence) remarkOnArrival(stage *graph.Stage, arrival passage) {
	var causes []string
	for _, doubt := range arrival.doubts {
		causes = append(causes, doubt.Message)
	}
	switch {
	case !arrival.taken && doesWork(stage):
		s.remark(stage, "activity %s runs only after a failure, or on a condition that was taken not to hold; the plan leaves it out", stage.Name)
	case arrival.taken && aborts(stage):
		s.remark(stage, "activity %s can end the sequence though no job has failed; the plan goes on", stage.Name)
	case arrival.taken && doesWork(stage) && len(causes) > 0:
		s.remark(stage, "the plan has activity %s once on every night, but %s", stage.Name, strings.Join(causes, ", and "))
	}
	for _, link := range stage.Outputs {
		if s.back[link] && stage.Type != graph.EndLoop {
			s.remark(stage, "link %s leads back to activity %s; the plan goes round once", link.Name, link.To.Name)
		}
	}
}

// waits returns the jobs that each job of the run waits for directly. A job that runs several times counts where it first does.
func (p *plan) waits() map[string][]string {
	after := map[string][]string{}
	var firsts []int
	name := func(position int) string { return p.linker.place(p.calls[position].job).Job }
	for i, c := range p.calls {
		if c.job == nil || after[name(i)] != nil {
			continue
		}
		direct, implied := []string{}, callSet{}
		for _, j := range slices.Backward(firsts) {
			if p.earlier[i].has(j) && !implied.has(j) {
				direct, implied = append(direct, name(j)), implied.or(p.earlier[j])
			}
		}
		after[name(i)], firsts = direct, append(firsts, i)
	}
	return after
}
