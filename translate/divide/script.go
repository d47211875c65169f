package divide

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// finish makes the scripts of a run's parts, and notes the order that the run states.
func (d *divider) finish(r *run, parts []*part) {
	var scheduled []*part
	for _, p := range parts {
		if p.load != noLoad {
			p.script = d.night.Loads[p.load]
		} else {
			p.script = d.scriptOf(r, p)
		}
		repeated := slices.ContainsFunc(scheduled, func(other *part) bool { return other.script == p.script })
		if !repeated && (p.load != noLoad || d.unscheduled[p.owner] == "") {
			scheduled = append(scheduled, p)
		}
	}
	for i, p := range scheduled {
		for _, earlier := range r.waitsFor(p, scheduled[:i]) {
			if !slices.Contains(p.script.After, earlier.script) {
				p.script.After = append(p.script.After, earlier.script)
			}
		}
	}
}

// waitsFor returns those of the earlier parts that must have ended before a part begins.
func (r *run) waitsFor(p *part, earlier []*part) []*part {
	if r.After == nil {
		return earlier[max(len(earlier)-1, 0):]
	}
	before := map[string]bool{}
	var todo []string
	for _, n := range slices.Concat(p.own, p.all) {
		todo = append(todo, n.job().Job)
	}
	for ; len(todo) > 0; todo = todo[1:] {
		if !before[todo[0]] {
			before[todo[0]], todo = true, append(todo, r.After[todo[0]]...)
		}
	}
	return slices.DeleteFunc(slices.Clone(earlier), func(other *part) bool {
		return !slices.ContainsFunc(other.own, func(n *node) bool { return before[n.job().Job] })
	})
}

type scriptKey struct {
	owner finding.Place
	does  string
}

// scriptOf gives a job one script for what several runs have it do alike.
func (d *divider) scriptOf(r *run, p *part) *Script {
	script := &Script{Steps: treeOf(p.all), Findings: p.findings}
	unread := ""
	for _, n := range slices.Concat(p.own, p.all) {
		if n.scripted, n.owner = true, p.owner; n.guess != nil {
			script.Findings = append(script.Findings, *n.guess)
		}
		if opaque, ok := n.step.(*program.Opaque); ok {
			script.Findings, unread = append(script.Findings, notesOf(opaque)...), unread+opaque.Text
		}
	}
	key := scriptKey{p.owner, describe(script.Steps) + unread}
	if same := d.copies[key]; same != nil && d.origins[same] != r {
		return same
	}
	d.copies[key], d.origins[script] = script, r
	job := d.divided[p.owner]
	if job == nil {
		job = &Job{Place: p.owner, Unscheduled: d.unscheduled[p.owner]}
		d.divided[p.owner], d.night.Jobs = job, append(d.night.Jobs, job)
	}
	job.Scripts = append(job.Scripts, script)
	return script
}

// notesOf makes sure that a write which could not be read blocks its script.
func notesOf(step *program.Opaque) []finding.Finding {
	notes := slices.Clone(step.Notes)
	if step.Writes && finding.Gravest(notes) != finding.Blocks {
		notes = append(notes, finding.Unsupported.At(step.Place, "this writes a table, and could not be read"))
	}
	for i := range notes {
		if notes[i].Excerpt == "" {
			notes[i].Excerpt = step.Text
		}
	}
	return notes
}

// describe spells what steps do. Each inlining of a procedure gives its variables other names, so they are numbered.
func describe(steps []program.Step) string {
	numbers := map[string]string{"": ""}
	number := func(name string) string {
		if _, ok := numbers[name]; !ok {
			numbers[name] = "v" + strconv.Itoa(len(numbers))
		}
		return numbers[name]
	}
	steps = (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if variable, ok := e.(*program.Variable); ok {
			return &program.Variable{Name: number(variable.Name), Type: variable.Type}
		}
		return e
	}}).Steps(steps)
	program.EachStep(steps, func(step program.Step) {
		switch step := step.(type) { // these are the rewriter's copies
		case *program.Assign:
			step.Variable = number(step.Variable)
		case *program.Fetch:
			step.Into = slices.Clone(step.Into)
			for i, name := range step.Into {
				step.Into[i] = number(name)
			}
		}
	})
	return program.Describe(steps...)
}
