package divide

import (
	"cmp"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// findOwners gives each step to the innermost routine around it that has work of its own. A helper has none: it moves no
// rows, as when it empties a table or notes a date, or it writes whichever table it is told to. Writes that could not
// be read count as work, unless several routines call for them.
func (d *divider) findOwners() {
	unread, generic := map[finding.Place]bool{}, map[finding.Place]bool{}
	moves, shared, callerOf := map[finding.Place]bool{}, map[finding.Place]bool{}, map[finding.Place]finding.Place{}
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
			unread[n.job()] = unread[n.job()] || isUnreadWrite(n)
			if callers := n.step.Head().Callers; isUnreadWrite(n) && len(callers) > 0 {
				caller := callers[len(callers)-1]
				callerOf[n.job()] = cmp.Or(callerOf[n.job()], caller)
				shared[n.job()] = shared[n.job()] || callerOf[n.job()] != caller
			}
			moves[n.job()] = moves[n.job()] || n.writes && n.movesRows()
		}
	}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			chain := append(slices.Clone(n.step.Head().Callers), n.job())
			n.owner = jobOf(chain[0])
			for _, job := range chain[1:] {
				if job = jobOf(job); generic[job] {
					break
				} else if moves[job] || unread[job] && !shared[job] {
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
			case len(r.loads) == 0 && isUnreadWrite(n) && slices.ContainsFunc(d.loads, n.restates):
				n.duty, n.reason = never, OutsideItsLoad
			case !n.writes:
			case d.isTemporary(n.table):
				n.duty = withReader
			case slices.ContainsFunc(n.loads, func(i int) bool { return d.publishes(i, n) }):
				n.duty = byLoad
			case targets[n.table]:
				n.duty, n.reason = never, OutsideItsLoad
			case setUp[n.step.Head().Serial]:
				n.duty, n.reason = never, SetUp
			case len(n.loads) > 0, work[n.table]:
				n.duty = ifRead
			}
		}
	}
}

// restates reports whether a step that could not be read is one of a load's own, as another run calls it.
func (n *node) restates(load Load) (found bool) {
	if opaque, ok := n.step.(*program.Opaque); !ok || !slices.Contains(opaque.Mentions, load.Target.Name) {
		return false
	}
	program.EachStep(load.Steps, func(step program.Step) { found = found || jobOf(step.Head().Place) == n.job() })
	return found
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
