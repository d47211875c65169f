package divide

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// findOwners gives each step to the innermost routine around it that has work of its own. A helper has none: it moves no
// rows, as when it empties a table or notes a date, or it writes whichever table it is told to.
func (d *divider) findOwners() {
	works, generic := map[finding.Place]bool{}, map[finding.Place]bool{}
	tableAt := map[finding.Place]program.TableName{}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			place := n.step.Head().Place
			if table, seen := tableAt[place]; n.writes && seen && table != n.table && len(n.step.Head().Callers) > 0 && n.loop == nil {
				generic[n.job()] = generic[n.job()] || !sharesLine(n)
			}
			if n.writes {
				tableAt[place] = n.table
			}
			works[n.job()] = works[n.job()] || n.writes && n.movesRows() || isUnreadWrite(n)
		}
	}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			chain := append(slices.Clone(n.step.Head().Callers), n.job())
			n.owner = jobOf(chain[0])
			for _, job := range chain[1:] {
				if job = jobOf(job); generic[job] {
					break
				} else if works[job] {
					n.owner = job
				}
			}
			if n.loop != nil {
				n.owner = n.loop.owner
			}
		}
	}
}

// sharesLine reports whether the step before stands at the same place, as the parts of one statement do.
func sharesLine(n *node) bool {
	return n.position > 0 && n.run.nodes[n.position-1].step.Head().Place == n.step.Head().Place
}

func isUnreadWrite(n *node) bool {
	opaque, ok := n.step.(*program.Opaque)
	return ok && opaque.Writes
}

func (d *divider) takeLoads() {
	takers, targets, setUp := map[int][]int{}, map[program.TableName]bool{}, map[int]bool{}
	for i, load := range d.loads {
		targets[load.Target] = true
		program.EachStep(load.Steps, func(step program.Step) {
			if serial := step.Head().Serial; !slices.Contains(takers[serial], i) {
				takers[serial] = append(takers[serial], i)
			}
		})
		program.EachStep(load.LeftOut, func(step program.Step) { setUp[step.Head().Serial] = true })
	}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			n.loads = takers[n.step.Head().Serial]
			r.loads = append(r.loads, n.loads...)
		}
		slices.Sort(r.loads)
		r.loads = slices.Compact(r.loads)
		work := map[program.TableName]bool{}
		for _, i := range r.loads {
			for _, table := range d.loads[i].WorkTables {
				work[table] = true
			}
		}
		for _, n := range r.nodes {
			switch {
			case !n.writes:
			case d.isTemporary(n.table):
				n.duty = withReader
			case slices.ContainsFunc(n.loads, func(i int) bool { return d.publishes(i, n) }):
				n.duty = byLoad
			case targets[n.table]:
				n.duty, n.reason = never, OutsideItsLoad
			case setUp[n.step.Head().Serial]:
				n.duty, n.reason = never, SetUp
			case len(n.loads) > 0, work[n.table] && !n.movesRows():
				n.duty = ifRead
			}
		}
	}
}

// publishes reports whether a step that a load has changes a real table.
func (d *divider) publishes(load int, n *node) bool {
	return n.writes && !d.isTemporary(n.table) && !slices.Contains(d.loads[load].WorkTables, n.table)
}

// leaveOutSetUp finds the writes of scripts that would do the same on any night.
func (d *divider) leaveOutSetUp() {
	for _, r := range d.runs {
		if r.Form != program.ScriptJob {
			continue
		}
		works := slices.ContainsFunc(r.nodes, func(n *node) bool { return n.writes && !isSpelledOut(n) })
		for _, writes := range r.writes {
			first := slices.IndexFunc(writes, func(n *node) bool { return !isSpelledOut(n) })
			seeds := slices.ContainsFunc(writes, func(n *node) bool { return isDefinition(n) || isInsert(n) })
			for i, n := range writes {
				// CREATE, or DROP, and then a procedure that is called each night.
				createsForOthers := isDefinition(n) && first > i && writes[first].job() != n.job()
				if n.duty == byJob && (first < 0 && (seeds || !works) || createsForOthers) {
					n.duty, n.reason = never, SetUp
				}
			}
		}
	}
}

func isInsert(n *node) bool {
	_, ok := n.step.(*program.Insert)
	return ok
}

func isDefinition(n *node) bool {
	truncate, ok := n.step.(*program.Truncate)
	return ok && truncate.Defines
}

// isSpelledOut reports whether a write stands in the script itself, and depends on nothing but its text. Seed rows may
// be stamped with the time.
func isSpelledOut(n *node) bool {
	return n.job() == n.run.place() && len(n.uses) == 0 && !n.passed && (n.parent == nil || isDefinition(n)) &&
		(len(n.reads) == 0 || !n.movesRows() && !isInsert(n)) && (!n.clocked || isInsert(n))
}

// leaveOutLogs finds the tables into which jobs stamp single rows beside their work.
func (d *divider) leaveOutLogs() {
	stamped := map[program.TableName]bool{}
	for table, writes := range d.writes {
		stamped[table] = (d.KeepsLog == nil || !d.KeepsLog(table)) && d.isStamped(writes)
	}
	works := map[finding.Place]bool{}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			if n.writes && !stamped[n.table] || isUnreadWrite(n) {
				works[n.owner] = true
				for _, caller := range n.step.Head().Callers {
					works[jobOf(caller)] = true
				}
			}
		}
	}
	for table, writes := range d.writes {
		if !stamped[table] || !slices.ContainsFunc(writes, func(n *node) bool { return works[n.owner] }) {
			continue
		}
		for _, n := range writes {
			if n.duty == byJob {
				n.duty, n.reason = ifRead, Log
			}
		}
	}
}

// isStamped reports whether the writes on a table add single rows with the time or a row count, and hold no figure
// from other tables but counts and latest values.
func (d *divider) isStamped(writes []*node) bool {
	writes = slices.DeleteFunc(slices.Clone(writes), func(n *node) bool { return n.duty == never })
	if slices.ContainsFunc(writes, (*node).movesRows) || !slices.ContainsFunc(writes, isInsert) {
		return false
	}
	stamps, figures, seen := false, false, map[*node]bool{}
	for todo := writes; len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; !seen[n] {
			seen[n], todo = true, append(todo, n.setters()...)
			stamps, figures = stamps || n.clocked || n.counted != nil, figures || worksOutFigures(n)
		}
	}
	return stamps && !figures
}

func worksOutFigures(n *node) (found bool) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		call, ok := e.(*program.Call)
		found = found || ok && call.IsAggregate() && !slices.Contains([]string{"count", "min", "max"}, call.Name)
	}}).Step(n.step)
	return found
}

// reviveWhatIsRead gives the jobs those writes on work and log tables whose rows another script reads.
func (d *divider) reviveWhatIsRead() {
	var todo []*node
	revive := func(writes []*node) {
		for _, n := range writes {
			if n.duty == ifRead {
				n.duty, todo = byJob, append(todo, n)
			}
		}
	}
	everywhere := map[program.TableName]bool{}
	reviveEverywhere := func(table program.TableName) {
		if !everywhere[table] {
			everywhere[table] = true
			revive(d.writes[table])
		}
	}
	for _, load := range d.loads {
		for _, table := range load.Reads {
			reviveEverywhere(table)
		}
	}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			if _, aborts := n.step.(*program.Abort); n.writes && n.duty == byJob || aborts && len(n.loads) == 0 {
				todo = append(todo, n)
			}
		}
	}
	for supported := map[*node]bool{}; len(todo) > 0; todo = todo[1:] {
		if d.unscheduled[todo[0].owner] != "" {
			continue
		}
		d.support(todo[0], supported, func(n *node) {
			if n.counted != nil {
				revive([]*node{n.counted})
			}
			for _, table := range n.touched() {
				if n.empties() {
					break
				}
				if fillers, whole := n.fillers(table); whole {
					revive(fillers)
				} else {
					reviveEverywhere(table)
				}
			}
		})
	}
}

// chooseUnscheduled finds the jobs that are alternatives to those of the night.
func (d *divider) chooseUnscheduled() {
	nightly := map[finding.Place]bool{}
	nightlyWriter := map[program.TableName]string{}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			nightly[n.owner] = nightly[n.owner] || len(n.loads) > 0 && n.writes
			if n.writes && n.duty != never && n.owner != r.place() && r.Form != program.ScriptJob {
				nightly[n.owner], nightlyWriter[n.table] = true, cmp.Or(nightlyWriter[n.table], n.owner.Job)
			}
		}
	}
	for _, r := range d.runs {
		if reason := d.whyAlternative(r, nightlyWriter); reason != "" {
			for _, n := range r.nodes {
				if !nightly[n.owner] {
					d.unscheduled[n.owner] = reason
				}
			}
		}
	}
	d.unscheduleTwins(nightly)
	for place := range d.jobs {
		if d.Scheduled == nil {
			break
		}
		if scheduled := d.Scheduled(place); scheduled != nil && *scheduled {
			delete(d.unscheduled, place)
		} else if scheduled != nil {
			d.unscheduled[place] = "its decisions say that it does not run each night"
		}
	}
}

func (d *divider) whyAlternative(r *run, nightlyWriter map[program.TableName]string) string {
	if len(r.loads) > 0 {
		return ""
	}
	var others []string
	for _, n := range r.nodes {
		switch {
		case n.reason == OutsideItsLoad && !isSpelledOut(n):
			return "it writes " + n.table.String() + " outside that table's nightly load, so it is taken for a one-off or another version"
		case n.writes && n.duty == byJob:
			others = append(others, nightlyWriter[n.table])
		}
	}
	if slices.Sort(others); len(others) == 0 || others[0] == "" {
		return ""
	}
	others = slices.Compact(others)
	return "nothing calls it, and jobs that are called write all of its tables, such as " + strings.Join(others[:min(len(others), 3)], ", ")
}

// unscheduleTwins keeps, of a job and the optimiser's copy, the one that a sequence or a load has, or else the first.
func (d *divider) unscheduleTwins(nightly map[finding.Place]bool) {
	byName := map[string][]finding.Place{}
	for place := range d.jobs {
		byName[place.Job] = append(byName[place.Job], place)
	}
	for twin, job := range d.jobs {
		for _, original := range byName[job.TwinOf] {
			if nightly[twin] && !nightly[original] {
				d.unscheduled[original] = cmp.Or(d.unscheduled[original], "the optimiser's copy of it runs in its place")
			} else {
				d.unscheduled[twin] = "it is the optimiser's copy of " + original.Job
			}
		}
	}
}
