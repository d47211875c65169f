package slice

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// stopsOfJobs returns the stops of the slice's jobs that look only at what those jobs read for the slice.
func (c *cutter) stopsOfJobs() (stops []*node) {
	type job struct {
		run  *Run
		name string
	}
	reads := map[job]map[program.TableName]bool{}
	for n := range c.marked {
		at := job{n.run, n.step.Head().Place.Job}
		if reads[at] == nil {
			reads[at] = map[program.TableName]bool{}
		}
		for _, table := range n.reads {
			reads[at][table] = true
		}
	}
	for at, tables := range reads {
		for table := range tables {
			for _, n := range at.run.reads.on(table) {
				if _, ok := n.step.(*program.Stop); ok && n.reads[0] == table && n.step.Head().Place.Job == at.name &&
					!slices.ContainsFunc(n.reads, func(other program.TableName) bool { return !tables[other] }) {
					stops = append(stops, n)
				}
			}
		}
	}
	return stops
}

// takeStops puts the stops among the steps of a faithful slice. For the template, which makes its checks before it
// writes, it turns each into a query over the tables as they are at the start.
func (c *cutter) takeStops() {
	stops := c.stopsOfJobs()
	if c.Faithful || len(stops) == 0 {
		for _, stop := range stops {
			c.marked[stop] = true
		}
		return
	}
	in := &inliner{Index: c.Index, contents: map[program.TableName]program.Query{}}
	for _, table := range c.slice.WorkTables {
		in.contents[table] = nil
	}
	// changed holds the tables whose rows no query can give at this point.
	changed := map[program.TableName]bool{}
	for _, n := range slices.SortedFunc(slices.Values(slices.AppendSeq(stops, maps.Keys(c.marked))), c.compare) {
		unknown := len(n.uses) > 0 || slices.ContainsFunc(n.reads, func(table program.TableName) bool { return changed[table] })
		stop, stops := n.step.(*program.Stop)
		table, writes := program.Written(n.step)
		_, merges := n.step.(*program.Merge)
		switch {
		case stops && (stop.OnDuplicates || slices.Equal(n.reads, []program.TableName{c.Target})):
		case stops && unknown:
			c.note(finding.JobStops, stop, "the template cannot make this check before it writes: "+stop.Problem)
		case stops:
			inlined := (&program.Rewriter{OnScan: in.read}).Step(stop)
			c.slice.Stops = append(c.slice.Stops, (&program.Rewriter{OnExpr: withoutKeys}).Step(inlined).(*program.Stop))
		case !writes:
		case unknown || merges || n.parent != nil || !in.inlines(n.step):
			changed[table] = true
		default:
			in.absorb(n.step)
			changed[table] = changed[table] && !Empties(n.step)
		}
	}
}

// withoutKeys draws no numbers for a check, to which it only matters that a generated key is not NULL.
func withoutKeys(e program.Expr) program.Expr {
	if _, draws := e.(*program.NextValue); draws {
		return program.Int(1)
	}
	return e
}
