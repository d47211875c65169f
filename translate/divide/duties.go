package divide

import (
	"slices"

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
				if definition := d.tables[table]; definition != nil {
					reviveEverywhere(definition.SameAs)
				}
			}
		})
	}
}
