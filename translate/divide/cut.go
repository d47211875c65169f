package divide

import (
	"fmt"
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// part is a script while a run is being cut: a job's, or the place at which a load runs as a whole.
type part struct {
	// load is the index of the load, or noLoad.
	load  int
	owner finding.Place
	// own are the writes, checks and unread statements that are the part's alone. all adds their support, in order.
	own, all []*node
	findings []finding.Finding
	script   *Script
}

const noLoad = -1

func (n *node) isJobsWork(d *divider) bool {
	if opaque, ok := n.step.(*program.Opaque); ok && opaque.Writes {
		// A load of this run answers for the statements that name its target.
		return n.duty != never && !slices.ContainsFunc(n.run.loads, func(i int) bool { return slices.Contains(opaque.Mentions, d.loads[i].Target.Name) })
	}
	return n.writes && n.duty == byJob || n.guardsLoad
}

// cut makes scripts of a run.
func (d *divider) cut(r *run) {
	parts := d.partsOf(r)
	d.shareOutChecks(r, parts)
	for _, p := range parts {
		d.gather(p)
	}
	for joined := true; joined; {
		parts, joined = d.joinTorn(parts)
	}
	d.finish(r, parts)
}

// partsOf starts a part wherever the owner changes or a load runs.
func (d *divider) partsOf(r *run) (parts []*part) {
	work := slices.DeleteFunc(slices.Clone(r.nodes), func(n *node) bool { return !n.isJobsWork(d) })
	loadsAt := map[int][]*part{}
	for _, i := range r.loads {
		if p, position := d.placeLoad(r, i, work); p != nil {
			loadsAt[position] = append(loadsAt[position], p)
		}
	}
	loadIsNext := false
	for _, n := range slices.Backward(r.nodes) {
		_, aborts := n.step.(*program.Abort)
		loadIsNext = loadIsNext || len(loadsAt[n.position+1]) > 0
		n.guardsLoad = loadIsNext && aborts && len(n.loads) == 0
		loadIsNext = loadIsNext && (n.guardsLoad || !n.isJobsWork(d))
	}
	for _, n := range r.nodes {
		parts = append(parts, loadsAt[n.position]...)
		if !n.isJobsWork(d) {
			continue
		}
		if len(parts) == 0 || parts[len(parts)-1].load != noLoad || parts[len(parts)-1].owner != n.owner {
			parts = append(parts, &part{load: noLoad, owner: n.owner})
		}
		parts[len(parts)-1].own = append(parts[len(parts)-1].own, n)
	}
	return append(parts, loadsAt[len(r.nodes)]...)
}

// placeLoad returns the position before which a load runs: after its last write, unless a job's write among its steps
// has to follow them. The part is nil if the load only takes a work table's filling from this run.
func (d *divider) placeLoad(r *run, load int, work []*node) (*part, int) {
	p, position := &part{load: load}, 0
	read, written := map[program.TableName]int{}, map[program.TableName]int{}
	for _, n := range slices.Backward(r.nodes) {
		if !slices.Contains(n.loads, load) {
			continue
		}
		p.all = append(p.all, n)
		for _, table := range d.realReads(p, n) {
			read[table] = n.position
		}
		if d.publishes(load, n) {
			p.own, written[n.table], position = append(p.own, n), n.position, max(position, n.position+1)
		}
	}
	if len(p.own) == 0 {
		return nil, 0
	}
	slices.Reverse(p.all)
	slices.Reverse(p.own)
	before := func(first map[program.TableName]int, table program.TableName, n *node) bool {
		at, ok := first[table]
		return ok && at < n.position
	}
	work = upTo(work, position)
	for i, n := range work {
		follows := n.writes && before(read, n.table, n)
		d.support(n, map[*node]bool{}, func(m *node) {
			follows = follows || slices.ContainsFunc(m.touched(), func(table program.TableName) bool { return before(written, table, m) })
		})
		if !follows {
			continue
		}
		// A table's emptying stays with its filling.
		if _, isRead := read[n.table]; i > 0 && !isRead && work[i-1].empties() && work[i-1].table == n.table {
			return p, work[i-1].position
		}
		return p, n.position
	}
	return p, position
}

// realReads returns the stored tables on whose rows a step of a part depends.
func (d *divider) realReads(p *part, n *node) []program.TableName {
	return slices.DeleteFunc(slices.Clone(n.touched()), func(table program.TableName) bool {
		return d.isTemporary(table) || p.load != noLoad && slices.Contains(d.loads[p.load].WorkTables, table)
	})
}

// shareOutChecks gives the steps that can stop a run, and those that could not be read, to the scripts beside them.
func (d *divider) shareOutChecks(r *run, parts []*part) {
	next := 0
	starts := make([]int, len(parts))
	for i, p := range parts {
		starts[i] = p.own[0].position
	}
	for _, n := range r.nodes {
		for next < len(parts) && starts[next] < n.position {
			next++
		}
		if p := partFor(n, parts[:next], parts[next:]); p != nil && !n.isJobsWork(d) {
			p.own = append(p.own, n)
		}
	}
}

func partFor(n *node, earlier, later []*part) *part {
	var last, next *part
	if len(earlier) > 0 && earlier[len(earlier)-1].load == noLoad {
		last = earlier[len(earlier)-1]
	}
	if i := slices.IndexFunc(later, func(p *part) bool { return p.load == noLoad || slices.Contains(n.loads, p.load) }); i >= 0 && later[i].load == noLoad {
		next = later[i]
	}
	owns := func(p *part) bool { return p != nil && p.owner == n.owner }
	switch step := n.step.(type) {
	case *program.Stop:
		return firstOf(owns, next, last)
	case *program.Abort:
		if p := firstOf(owns, last, next); p != nil || len(n.loads) > 0 {
			return p
		}
		return firstOf(func(p *part) bool { return p != nil }, next, last)
	case *program.Opaque:
		// A script's statements share nothing but tables.
		if n.job() == n.run.place() && n.run.Form == program.ScriptJob && !step.WritesUnknown && !step.RollsBack {
			return firstOf(func(p *part) bool { return p != nil && p.names(step.Mentions) }, last, next)
		}
		if p := firstOf(owns, last, next); p != nil || n.job() != n.run.place() {
			return p
		}
		return firstOf(func(p *part) bool { return p != nil }, next, last)
	}
	return nil
}

func firstOf(fits func(*part) bool, parts ...*part) *part {
	if i := slices.IndexFunc(parts, fits); i >= 0 {
		return parts[i]
	}
	return nil
}

func (p *part) names(names []string) bool {
	return slices.ContainsFunc(p.own, func(n *node) bool {
		return slices.ContainsFunc(n.touched(), func(table program.TableName) bool { return slices.Contains(names, table.Name) })
	})
}

func (d *divider) gather(p *part) {
	if p.load != noLoad {
		return
	}
	set := map[*node]bool{}
	for _, n := range p.own {
		if _, unread := n.step.(*program.Opaque); !unread {
			d.support(n, set, nil)
		}
	}
	p.all = slices.SortedFunc(maps.Keys(set), func(a, b *node) int { return a.position - b.position })
}

// tear is a step that would not see what it sees in the job, because another script runs on the wrong side of it.
type tear struct {
	// parts index the two scripts, in order.
	parts [2]int
	step  *node
	what  string
}

// joinTorn makes one script of those that cannot be apart. Where a load stands between them, it blocks the job's.
func (d *divider) joinTorn(parts []*part) (_ []*part, joined bool) {
	tears := d.tears(parts)
	joinsNext := make([]bool, len(parts))
	for _, t := range tears {
		if from, to := t.parts[0], t.parts[1]; !slices.ContainsFunc(parts[from:to+1], func(p *part) bool { return p.load != noLoad }) {
			for i := from; i < to; i++ {
				joinsNext[i], joined = true, true
			}
		}
	}
	if !joined {
		for _, t := range tears {
			if p := firstOf(func(p *part) bool { return p.load == noLoad }, parts[t.parts[1]], parts[t.parts[0]]); p != nil {
				f := finding.TiedToLoad.At(t.step.step.Head().Place, t.what)
				f.Excerpt = t.step.step.Head().Text
				p.findings = append(p.findings, f)
			}
		}
		return parts, false
	}
	var whole []*part
	for i, p := range parts {
		if i == 0 || !joinsNext[i-1] {
			whole = append(whole, p)
			continue
		}
		into := whole[len(whole)-1]
		into.own, into.owner = append(into.own, p.own...), commonOwner(into.own[0], into.owner, p.own[0], p.owner)
		if !joinsNext[i] {
			d.gather(into)
		}
	}
	return whole, true
}

// commonOwner returns the innermost routine that both owners run under.
func commonOwner(a *node, ownerA finding.Place, b *node, ownerB finding.Place) finding.Place {
	chain := func(n *node, owner finding.Place) (jobs []finding.Place) {
		for _, job := range append(slices.Clone(n.step.Head().Callers), n.job()) {
			if jobs = append(jobs, jobOf(job)); jobOf(job) == owner {
				break
			}
		}
		return jobs
	}
	common, others := a.run.place(), chain(b, ownerB)
	for i, job := range chain(a, ownerA) {
		if i < len(others) && others[i] == job {
			common = job
		}
	}
	return common
}

func (d *divider) tears(parts []*part) (tears []tear) {
	doneBy := map[*node]int{}
	for i, p := range parts {
		for _, n := range p.own {
			doneBy[n] = i
		}
	}
	add := func(i, j int, n *node, format string, args ...any) {
		tears = append(tears, tear{[2]int{min(i, j), max(i, j)}, n, fmt.Sprintf(format, args...)})
	}
	drawnBy := map[*node]int{}
	for i, p := range parts {
		for _, n := range p.all {
			for _, table := range d.realReads(p, n) {
				if len(parts) == 1 {
					break // No other script can change it.
				}
				for _, write := range n.run.writes[table] {
					inOneLoop := n.loop != nil && n.loop == write.loop
					if j, done := doneBy[write]; done && j != i && write != n && (inOneLoop || write.position < n.position != (j < i)) {
						add(i, j, n, "this needs %s as it is at this point of the job, but another script changes it", table)
					}
				}
			}
			if j, done := doneBy[n.counted]; n.counted != nil && !slices.Contains(p.all, n.counted) {
				if !done {
					j = i
				}
				add(i, j, n, "this needs the number of rows that another script writes to %s", n.counted.table)
			}
			if j, drawn := drawnBy[n]; drawn && !n.writes {
				add(i, j, n, "another script needs the number that this draws from a sequence")
			} else if n.numbered {
				drawnBy[n] = i
			}
		}
	}
	return tears
}
