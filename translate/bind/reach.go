package bind

import (
	"maps"
	"slices"

	"scd2hive/translate/program"
)

// reach follows where the rows of a table go. It is only worked out for a project that spells a name in two ways.
type reach struct {
	project *program.Project
	// into holds, by bare name and spelling, the bare names of the tables and views that are made from it.
	into map[string]map[program.TableName][]string
}

func (r *reach) index() {
	r.into = map[string]map[program.TableName][]string{}
	for _, view := range r.project.Views {
		for _, name := range scansOf(view.Query) {
			r.add(name, []string{view.Name.Name})
		}
	}
	for _, run := range r.project.Runs {
		var written, targets []string
		program.EachStep(run.Steps, func(step program.Step) {
			if target, ok := program.Written(step); ok {
				written = appendNew(written, target.Name)
			}
		})
		visitor := program.Visitor{OnScan: func(scan *program.Scan) { r.add(scan.Table, targets) }}
		program.EachStep(run.Steps, func(step program.Step) {
			// What a cursor or a variable holds may end up in any table of the run.
			targets = written
			if target, ok := program.Written(step); ok {
				targets = []string{target.Name}
			}
			visitor.Step(step)
		})
	}
}

func (r *reach) add(name program.TableName, targets []string) {
	if r.into[name.Name] == nil {
		r.into[name.Name] = map[program.TableName][]string{}
	}
	r.into[name.Name][name] = append(r.into[name.Name][name], targets...)
}

// from returns the bare names of all that depends on one spelling.
func (r *reach) from(name program.TableName) map[string]bool {
	if r.into == nil {
		r.index()
	}
	reached := map[string]bool{}
	for next := slices.Clone(r.into[name.Name][name]); len(next) > 0; next = next[1:] {
		if !reached[next[0]] {
			reached[next[0]] = true
			next = append(next, slices.Concat(slices.Collect(maps.Values(r.into[next[0]]))...)...)
		}
	}
	return reached
}

// meet reports whether something depends on both spellings.
func (r *reach) meet(a, b program.TableName) bool {
	reached := r.from(a)
	for name := range r.from(b) {
		if reached[name] {
			return true
		}
	}
	return false
}
