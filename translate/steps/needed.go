package steps

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// usage is what a backward pass over the steps learns.
type usage struct {
	// published are the tables whose last state is kept, and inherited those whose first state matters.
	published, inherited map[program.TableName]bool
	// afterLoop holds the variables that are read after each loop.
	afterLoop map[loopName]needs
	// currentValues are the variables that stand for a CURRVAL which is read.
	currentValues map[string]bool
	notes         []finding.Finding
}

// loopName finds a loop again once its body has been rewritten.
type loopName struct {
	place finding.Place
	alias string
}

func nameOf(loop *program.ForEach) loopName { return loopName{loop.Place, loop.Alias} }

// needs are the tables and variables whose present contents a later step uses.
type needs map[need]bool

type need struct {
	table    program.TableName
	variable string
}

// rowCountVariable holds SQL%ROWCOUNT.
const rowCountVariable = "sql%rowcount"

// variableOf returns the variable that an expression reads, counting row counts and CURRVAL.
func variableOf(e program.Expr) (string, bool) {
	switch e := e.(type) {
	case *program.Variable:
		return e.Name, true
	case *program.RowCount:
		return rowCountVariable, true
	case *program.NextValue:
		return currentValue(e), e.Current
	}
	return "", false
}

// variablesSet returns the variables that a step itself may set.
func variablesSet(step program.Step) []string {
	var names []string
	switch s := step.(type) {
	case *program.Assign:
		names = []string{s.Variable}
	case *program.Fetch:
		if names = append(slices.Clone(s.Into), rowCountVariable); s.Found != "" {
			names = append(names, s.Found)
		}
	case *program.Insert, *program.Update, *program.Delete, *program.Merge, *program.Truncate:
		names = []string{rowCountVariable}
	}
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if next, ok := e.(*program.NextValue); ok && !next.Current {
			names = append(names, currentValue(next))
		}
	}}).Step(step)
	return names
}

// variablesRead returns the variables that a step itself reads. A CURRVAL beside its NEXTVAL is not among them.
func variablesRead(step program.Step) []string {
	var names []string
	set := variablesSet(step)
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if name, ok := variableOf(e); ok && (!isA[*program.NextValue](e) || !slices.Contains(set, name)) {
			names = append(names, name)
		}
	}}).Step(plainStep(step))
	return names
}

// needed drops the steps whose results nothing uses.
func needed(steps []program.Step, options Options) ([]program.Step, usage) {
	u := usage{published: map[program.TableName]bool{}, afterLoop: map[loopName]needs{}, currentValues: map[string]bool{}}
	written := map[program.TableName]bool{}
	program.EachStep(steps, func(step program.Step) {
		if harmless, ok := step.(*program.Harmless); ok {
			u.notes = append(u.notes, harmless.Notes...)
		}
		if name, writes := program.Written(step); writes {
			if def := options.Define(name); def == nil || !def.Temporary {
				written[name], u.published[name] = true, options.Private == nil || !options.Private(name)
			}
		}
	})
	// What the steps find in a private table, their last run has to leave there.
	for {
		live := needs{}
		for name, published := range u.published {
			if published {
				live[need{table: name}] = true
			}
		}
		kept, settled := u.slice(steps, live), true
		u.inherited = map[program.TableName]bool{}
		for n := range live {
			if u.inherited[n.table] = true; written[n.table] && !u.published[n.table] {
				u.published[n.table], settled = true, false
			}
		}
		if settled {
			return kept, u
		}
	}
}

// slice returns the steps that matter, and turns what is needed after them into what is needed before.
func (u *usage) slice(steps []program.Step, live needs) []program.Step {
	var kept []program.Step
	for _, step := range slices.Backward(steps) {
		if _, aborts := step.(*program.Abort); aborts {
			clear(live)
			kept = nil
		}
		if step = u.mattering(step, live); step == nil {
			continue
		}
		(&program.Visitor{OnScan: func(scan *program.Scan) { live[need{table: scan.Table}] = true }}).Step(step)
		for _, name := range variablesRead(step) {
			live[need{variable: name}], u.currentValues[name] = true, true
		}
		kept = append(kept, step)
	}
	slices.Reverse(kept)
	return kept
}

// mattering returns what is needed of a step, or nil, and forgets the needs that it meets in full.
func (u *usage) mattering(step program.Step, live needs) program.Step {
	matters := slices.ContainsFunc(variablesSet(step), func(name string) bool { return live[need{variable: name}] })
	switch s := step.(type) {
	case *program.Harmless:
	case *program.If:
		return u.matteringIf(s, live)
	case *program.ForEach:
		return u.matteringLoop(s, live)
	case *program.Assign:
		delete(live, need{variable: s.Variable})
	case *program.Fetch:
		// Even if its values are not used, the job stops unless it finds one row.
		matters = matters || !givesOneRow(s.Query) && (s.Found == "" || !givesAtMostOneRow(s.Query) && s.Survives&program.TooManyRows == 0)
		delete(live, need{variable: rowCountVariable})
		delete(live, need{variable: s.Found})
		for _, name := range s.Into {
			if s.Found == "" {
				delete(live, need{variable: name})
			}
		}
	default:
		name, writes := program.Written(step)
		if !writes {
			return step
		}
		counted := matters
		if matters = matters || live[need{table: name}]; empties(step) && !counted && !step.Head().Undone {
			delete(live, need{table: name})
		} else if matters {
			live[need{table: name}] = true
		}
		delete(live, need{variable: rowCountVariable})
	}
	if !matters {
		return nil
	}
	return step
}

func empties(step program.Step) bool {
	removal, deletes := step.(*program.Delete)
	_, truncates := step.(*program.Truncate)
	return truncates || deletes && removal.Where == nil
}

func (u *usage) matteringIf(s *program.If, live needs) program.Step {
	kept, other := *s, maps.Clone(live)
	kept.Then, kept.Else = u.slice(s.Then, live), u.slice(s.Else, other)
	maps.Copy(live, other)
	if len(kept.Then)+len(kept.Else) == 0 {
		return nil
	}
	return &kept
}

func (u *usage) matteringLoop(s *program.ForEach, live needs) program.Step {
	if u.afterLoop[nameOf(s)] == nil {
		u.afterLoop[nameOf(s)] = needs{}
	}
	maps.Copy(u.afterLoop[nameOf(s)], live)
	kept := *s
	for size := -1; size != len(live); {
		size = len(live)
		before := maps.Clone(live)
		kept.Body = u.slice(s.Body, before)
		maps.Copy(live, before)
	}
	if len(kept.Body) == 0 {
		return nil
	}
	return &kept
}
