package datastage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// passage says whether control takes a link, or reaches an activity, on a night when nothing fails.
type passage struct {
	taken bool
	// doubts are the conditions that it rests on.
	doubts []finding.Finding
}

// walk performs the activities of such a night, each after those that trigger it.
func (s *sequence) walk(notes []finding.Finding) {
	passages := map[*graph.Link]passage{}
	start, finished := s.done, map[*graph.Stage]callSet{}
	all := start
	for _, stage := range s.inTriggerOrder() {
		arrival := s.arrive(stage, passages)
		doubts := arrival.doubts
		if s.repeated[stage] {
			doubts = append(slices.Clip(doubts), finding.ConditionalJob.At(s.place(stage), loopMessage))
		}
		if s.remarkOnArrival(stage, passage{arrival.taken, doubts}); !arrival.taken {
			continue
		}
		s.done = start.or(s.awaited(stage, passages, finished))
		s.perform(stage, finding.Sorted(slices.Concat(notes, doubts)))
		finished[stage], all = s.done, all.or(s.done)
		if stage.Type == graph.EndLoop {
			arrival.doubts = slices.DeleteFunc(arrival.doubts, func(f finding.Finding) bool { return f.Message == loopMessage })
		}
		for i, p := range s.leave(stage) {
			passages[stage.Outputs[i]] = passage{p.taken, slices.Concat(arrival.doubts, p.doubts)}
		}
	}
	s.done = all
}

// awaited returns the calls that are sure to have finished when an activity starts. A sequencer that goes on after
// any input waits only for what they all do, unless conditions choose among them.
func (s *sequence) awaited(stage *graph.Stage, passages map[*graph.Link]passage, finished map[*graph.Stage]callSet) (calls callSet) {
	links := slices.DeleteFunc(s.triggers(stage), func(link *graph.Link) bool { return !passages[link].taken })
	takesFirst := stage.Activity != nil && stage.Activity.AnyInput &&
		!slices.ContainsFunc(links, func(link *graph.Link) bool { return len(passages[link].doubts) > 0 })
	for i, link := range links {
		if takesFirst && i > 0 {
			calls = calls.and(finished[link.From])
		} else {
			calls = calls.or(finished[link.From])
		}
	}
	return calls
}

func (s *sequence) triggers(stage *graph.Stage) []*graph.Link {
	return slices.DeleteFunc(slices.Clone(stage.Inputs), func(link *graph.Link) bool {
		return link.From == nil || s.back[link]
	})
}

// inTriggerOrder follows each branch as far as it can before it starts the next.
func (s *sequence) inTriggerOrder() []*graph.Stage {
	waiting := map[*graph.Stage]int{}
	var order []*graph.Stage
	var visit func(*graph.Stage)
	visit = func(stage *graph.Stage) {
		order = append(order, stage)
		for _, link := range stage.Outputs {
			if link.To != nil && !s.back[link] {
				if waiting[link.To]--; waiting[link.To] == 0 {
					visit(link.To)
				}
			}
		}
	}
	for _, stage := range s.job.Stages {
		waiting[stage] = len(s.triggers(stage))
	}
	for _, stage := range s.job.Stages {
		if len(s.triggers(stage)) == 0 {
			visit(stage)
		}
	}
	return order
}

func (s *sequence) arrive(stage *graph.Stage, passages map[*graph.Link]passage) passage {
	links := s.triggers(stage)
	if len(links) == 0 {
		return passage{taken: stage.Type != graph.ExceptionHandler}
	}
	needsAll := stage.Type == graph.Sequencer && (stage.Activity == nil || !stage.Activity.AnyInput)
	var arrival passage
	for _, link := range links {
		p := passages[link]
		switch {
		case !p.taken && needsAll:
			return passage{}
		case p.taken && !needsAll && len(p.doubts) == 0:
			return p
		case p.taken:
			arrival = passage{true, finding.Sorted(slices.Concat(arrival.doubts, p.doubts))}
		}
	}
	return arrival
}

const loopMessage = "the sequence runs the job in a loop"

// leave decides each output of an activity that succeeded.
func (s *sequence) leave(stage *graph.Stage) []passage {
	passages := make([]passage, len(stage.Outputs))
	otherwise := passage{taken: true}
	for i, link := range stage.Outputs {
		trigger := cmp.Or(link.Trigger, &graph.Trigger{})
		if trigger.Kind == graph.OnOtherwise {
			continue
		}
		p, certain := s.decide(stage, link, trigger)
		passages[i] = p
		if trigger.Kind != graph.Unconditional {
			otherwise = passage{otherwise.taken && (!p.taken || !certain), slices.Concat(otherwise.doubts, p.doubts)}
		}
	}
	for i, link := range stage.Outputs {
		if link.Trigger != nil && link.Trigger.Kind == graph.OnOtherwise {
			passages[i] = otherwise
		}
	}
	return passages
}

func (s *sequence) decide(stage *graph.Stage, link *graph.Link, trigger *graph.Trigger) (p passage, certain bool) {
	doubt := func(message string) []finding.Finding {
		return []finding.Finding{finding.ConditionalJob.At(s.place(stage), message)}
	}
	switch {
	case stage.Type == graph.StartLoop:
		return passage{true, doubt(loopMessage)}, true
	case trigger.Kind == graph.Unconditional || trigger.Kind == graph.OnOK:
		return passage{taken: true}, true
	case trigger.Kind == graph.OnFailed || trigger.Kind == graph.OnWarning:
		return passage{}, true
	}
	condition := trigger.Expression
	if trigger.Kind == graph.OnReturnValue && strings.IndexAny(strings.TrimSpace(condition), "=<>#") == 0 {
		condition = stage.Name + ".$ReturnValue " + condition
	}
	message := fmt.Sprintf("whether the job runs depends on trigger %s of %s", link.Name, stage.Name)
	if holds, known := s.holds(stage, condition, false); known && trigger.Kind != graph.OnUserStatus {
		return passage{taken: holds}, true
	}
	if holds, known := s.holds(stage, condition, true); known && trigger.Kind != graph.OnUserStatus {
		return passage{holds, doubt(message + ", which was decided by the parameters' defaults")}, true
	}
	return passage{true, doubt(message)}, false
}

var jobStatuses = map[string]int{
	"dsjs.running": 0, "dsjs.runok": 1, "dsjs.runwarn": 2, "dsjs.runfailed": 3, "dsjs.crashed": 96, "dsjs.stopped": 97,
}

func (s *sequence) holds(stage *graph.Stage, condition string, byDefaults bool) (holds, known bool) {
	parsed, err := transformer.Condition(condition, transformer.Scope{Resolve: func(name string) program.Expr {
		lower := strings.ToLower(name)
		if status, ok := jobStatuses[lower]; ok {
			return program.Int(status)
		}
		switch a := s.resolve(name); {
		case strings.HasSuffix(lower, ".$jobstatus"):
			return program.Int(jobStatuses["dsjs.runok"])
		case strings.HasSuffix(lower, ".$returnvalue") && stage.Type == graph.CommandActivity:
			return program.Int(0)
		case byDefaults && a.usual != "":
			return program.Text(a.usual)
		default:
			return a.value
		}
	}})
	if err != nil {
		return false, false
	}
	return truthOf(parsed.Expr)
}

// truthOf works out a condition that compares constants.
func truthOf(e program.Expr) (holds, known bool) {
	if literal, ok := e.(*program.Literal); ok {
		return literal.Text == "true", literal.Kind == program.BooleanLiteral
	}
	operation, ok := e.(*program.Operation)
	if !ok {
		return false, false
	}
	switch operation.Op {
	case program.Not, program.NotTrue:
		holds, known = truthOf(operation.Args[0])
		return !holds, known
	case program.And, program.Or:
		decisive, known := operation.Op == program.Or, true
		for _, arg := range operation.Args {
			holds, ok := truthOf(arg)
			if ok && holds == decisive {
				return decisive, true
			}
			known = known && ok
		}
		return !decisive, known
	}
	order, known := compareConstants(operation.Args)
	holds, isComparison := map[program.Op]bool{
		program.Equal: order == 0, program.NotEqual: order != 0, program.Less: order < 0, program.LessOrEqual: order <= 0,
		program.Greater: order > 0, program.GreaterOrEqual: order >= 0,
	}[operation.Op]
	return holds, known && isComparison
}

func compareConstants(operands []program.Expr) (order int, known bool) {
	left, leftKnown := argument{value: operands[0]}.constant()
	right, rightKnown := argument{value: operands[len(operands)-1]}.constant()
	x, leftErr := strconv.ParseFloat(left, 64)
	y, rightErr := strconv.ParseFloat(right, 64)
	if leftErr == nil && rightErr == nil {
		return cmp.Compare(x, y), true
	}
	return strings.Compare(left, right), leftKnown && rightKnown
}
