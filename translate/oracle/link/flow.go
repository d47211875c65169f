package link

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// flagType is the type of the variables that hold 1 or 0.
var flagType = program.Type{Kind: program.NumberType, Precision: 1}

// target is a place that code jumps forward to: the end of a routine, a block, a loop or a pass, or a label.
type target struct {
	jumps int
	// learned is how much had been learned at the first jump. What is learned after it may have been jumped over.
	learned int
}

// jump is a step only until settle has turned it into structure.
type jump struct {
	program.Header
	to *target
}

type label struct {
	name string
	at   *target
}

func (r *run) jump(to *target) {
	if to.jumps++; to.jumps == 1 {
		to.learned = len(r.learned)
	}
	r.jumps++
	r.emit(&jump{to: to})
}

func (r *run) statements(list []syntax.Statement) {
	list = withWalksCounted(withFetchesInLoops(list))
	outer, start, appending := r.labels, len(r.steps), len(r.appending)
	for _, statement := range slices.Backward(list) {
		if l, ok := statement.(*syntax.Label); ok {
			r.labels = append(slices.Clip(r.labels), label{name: l.Name, at: &target{}})
		}
	}
	for _, statement := range list {
		if _, ok := statement.(*syntax.Label); !ok {
			r.statement(r.unguarded(statement))
			continue
		}
		last := len(r.labels) - 1
		r.steps, r.labels = append(r.steps[:start], r.settle(slices.Clone(r.steps[start:]), r.labels[last].at)...), r.labels[:last]
	}
	r.finishElements(appending)
	r.labels = outer
}

func (r *run) goTo(name string) {
	for _, l := range slices.Backward(r.labels) {
		if l.name == name {
			r.jump(l.at)
			return
		}
	}
	r.refuse(finding.RowByRowOnly, "GOTO %s does not lead forward to a plain statement", name)
}

func (r *run) leave(s *syntax.Return) {
	if r.frame == nil && r.blockExit == nil {
		r.refuse(finding.UnparsedStatement, "RETURN stands outside any block")
	}
	if r.frame == nil {
		r.jump(r.blockExit)
		return
	}
	if s.Value != nil && r.frame.result != nil {
		r.assignTo(r.frame.result, s.Value)
	}
	r.jump(&r.frame.exit)
}

func matters(step program.Step) bool {
	_, harmless := step.(*program.Harmless)
	return !harmless
}

// settle removes the jumps to a target that stands just after the steps.
// What follows a jump moves into the other branch if it can, and else goes under a test of a flag.
func (r *run) settle(steps []program.Step, to *target) []program.Step {
	if to.jumps == 0 {
		return steps
	}
	r.grow(len(r.learned) - to.learned)
	for _, validIn := range r.learned[to.learned:] {
		*validIn = &region{closed: true}
	}
	s := &settling{run: r, to: to}
	steps = s.list(steps, false)
	if s.flag == nil {
		return steps
	}
	return append([]program.Step{&program.Assign{Header: s.header, Variable: s.flag.name, Value: program.Int(0)}}, steps...)
}

type settling struct {
	run    *run
	to     *target
	flag   *variable
	header program.Header
}

func (s *settling) jumpsIn(step program.Step) bool {
	found := false
	program.EachStep([]program.Step{step}, func(inner program.Step) {
		s.run.grow(1)
		j, ok := inner.(*jump)
		found = found || ok && j.to == s.to
	})
	return found
}

// list settles steps. If flagged, each jump sets the flag, for steps further out to test.
func (s *settling) list(steps []program.Step, flagged bool) []program.Step {
	at := slices.IndexFunc(steps, s.jumpsIn)
	if at < 0 {
		return steps
	}
	before, rest := steps[:at:at], steps[at+1:]
	switch step := steps[at].(type) {
	case *program.ForEach:
		annotate(steps[at:], finding.RowByRowOnly.At(step.Place, "the loop can end before its last row, so its effect depends on the order of the rows"))
		step.Body = s.list(step.Body, false)
		return append(append(before, step), s.list(rest, flagged)...)
	case *program.If:
		return append(before, s.fork(step, rest, flagged)...)
	}
	if flagged {
		return append(before, &program.Assign{Header: *steps[at].Head(), Variable: s.flag.name, Value: program.Int(1)})
	}
	return before
}

func (s *settling) fork(step *program.If, rest []program.Step, flagged bool) []program.Step {
	switch {
	case len(rest) == 0:
	case leaves(step.Then):
		step.Else = slices.Concat(step.Else, rest)
	case leaves(step.Else):
		step.Then = slices.Concat(step.Then, rest)
	default:
		if s.flag == nil {
			s.flag, s.header = s.run.newVariable("left_early", flagType), program.Header{Place: step.Place, Text: step.Text}
		}
		step.Then, step.Else = s.list(step.Then, true), s.list(step.Else, true)
		stayed := program.Apply(program.Equal, s.run.read(s.flag), program.Int(0))
		return []program.Step{step, &program.If{Header: s.header, Cond: stayed, Then: s.list(rest, flagged)}}
	}
	step.Then, step.Else = s.list(step.Then, flagged), s.list(step.Else, flagged)
	return []program.Step{step}
}

// leaves reports whether no path runs through to the end of the steps.
func leaves(steps []program.Step) bool {
	return slices.ContainsFunc(steps, func(step program.Step) bool {
		switch s := step.(type) {
		case *jump, *program.Abort:
			return true
		case *program.If:
			return leaves(s.Then) && leaves(s.Else)
		}
		return false
	})
}
