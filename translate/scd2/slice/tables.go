package slice

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// filling is the writes that make up what a table holds at some point.
type filling struct {
	writes  []*node
	emptied bool
}

func fillingOf(writes []*node) filling {
	for i, n := range slices.Backward(writes) {
		if Empties(n.step) {
			return filling{writes[i:], true}
		}
	}
	return filling{writes, false}
}

// computed reports whether the writes add rows that come from somewhere.
func (f filling) computed() bool {
	return slices.ContainsFunc(f.writes, func(n *node) bool { return AddsRows(n.step) && !n.literal })
}

// need settles whether a table that reader reads is a work table or comes from outside.
func (c *cutter) need(table program.TableName, reader *node) {
	earlier, later := split(reader.run.writes.on(table), reader.horizon())
	own := fillingOf(earlier)
	own.emptied = own.emptied || c.Table(table).Temporary
	switch {
	case !c.Faithful && (!own.emptied || !own.computed()) && c.followMarks(table, own, reader, later):
	case len(own.writes) > 0 && c.testData[own.writes[0]]:
	case c.isTestData(own, later):
		c.testData[own.writes[0]] = true
		c.leaveOutside(table, filling{own.writes[:1], true}, reader, nil)
		c.skip(slices.Concat(own.writes[1:], slices.DeleteFunc(slices.Clone(later), func(n *node) bool { return !n.literal }))...)
	case c.Faithful && own.emptied && !own.computed() && c.isFilledAsItStands(table, own, reader, earlier):
		c.work(table, own.writes)
	case own.emptied && !own.computed() && c.readsItself(table, reader):
		c.slice.ReadsEmpty = true
		message := table.String() + " is read just after it was emptied, so nothing in it can match"
		if c.AssumeTarget {
			message += "; " + c.Target.String() + " is read in its place"
		}
		c.note(finding.ReadsEmptyTable, reader.step, message)
		c.work(table, own.writes)
	case own.emptied && (own.computed() || c.isWork(table)):
		if len(own.writes) > 0 && Empties(own.writes[0].step) && !own.writes[0].dominates(reader) && !c.Table(table).Temporary {
			c.note(finding.WorkTableAssumed, own.writes[0].step, table.String()+" is only emptied on a condition; it is taken to hold only tonight's rows")
			c.assumeEmpty(table)
		}
		c.work(table, own.writes)
	case own.computed() && c.collectsChanges(table, own.writes):
		if !slices.ContainsFunc(later, func(n *node) bool { return Empties(n.step) }) {
			c.note(finding.WorkTableAssumed, own.writes[0].step, table.String()+" is never emptied; it is taken to hold only tonight's rows")
		}
		c.assumeEmpty(table)
		c.work(table, own.writes)
	case own.emptied && len(own.writes) > 0 && c.discardsChanges(table, earlier[:len(earlier)-len(own.writes)]):
		c.note(finding.EmptiedTooEarly, own.writes[0].step, table.String()+" is emptied between its filling and its use")
		c.work(table, fillingOf(earlier[:len(earlier)-len(own.writes)]).writes)
	case own.computed() || !c.borrow(table, reader):
		c.leaveOutside(table, own, reader, later)
	}
}

// isFilledAsItStands reports whether a table that was emptied and given no computed rows is meant to be read so, or
// is read so by a defect of the job, as against one that something outside fills in between.
func (c *cutter) isFilledAsItStands(table program.TableName, own filling, reader *node, earlier []*node) bool {
	spelledOut := reader.run.Form != program.ScriptJob && slices.ContainsFunc(own.writes, func(n *node) bool { return AddsRows(n.step) })
	return spelledOut || c.readsItself(table, reader) || len(own.writes) > 0 && c.discardsChanges(table, earlier[:len(earlier)-len(own.writes)])
}

func (c *cutter) assumeEmpty(table program.TableName) {
	if !slices.Contains(c.assumedEmpty, table) {
		c.assumedEmpty = append(c.assumedEmpty, table)
	}
}

// isTestData reports whether a script creates a table and, once the load has read it, edits its rows by hand.
func (c *cutter) isTestData(own filling, later []*node) bool {
	if len(own.writes) == 0 || len(later) == 0 || slices.ContainsFunc(own.writes, c.dependsOnTarget) {
		return false
	}
	created, ok := own.writes[0].step.(*program.Truncate)
	return ok && created.Defines && later[0].literal && !Empties(later[0].step) && !consumes(later[0])
}

func (c *cutter) isWork(table program.TableName) bool {
	return slices.Contains(c.slice.WorkTables, table)
}

func (c *cutter) readsItself(table program.TableName, reader *node) bool {
	written, _ := program.Written(reader.step)
	_, inserts := reader.step.(*program.Insert)
	return written == table && inserts
}

// meansTarget reports whether an insert reads the table that it fills while that is empty, and the target is assumed.
func (c *cutter) meansTarget(n *node) bool {
	insert, ok := n.step.(*program.Insert)
	if !c.AssumeTarget || !ok || !slices.Contains(n.reads, insert.Table) {
		return false
	}
	earlier, _ := split(n.run.writes.on(insert.Table), n.position-1)
	return len(earlier) > 0 && Empties(earlier[len(earlier)-1].step)
}

func (c *cutter) readingTarget(step program.Step) program.Step {
	filled, _ := program.Written(step)
	return (&program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
		if scan.Table != filled {
			return scan
		}
		return &program.Scan{Table: c.Target, Alias: scan.Alias}
	}}).Step(step)
}

func (c *cutter) work(table program.TableName, writes []*node) {
	if c.Faithful && c.outside[table] {
		// What the night leaves in it is read on the next.
		for _, write := range writes {
			c.keep(table, write)
		}
	} else if !c.isWork(table) {
		c.slice.WorkTables = append(c.slice.WorkTables, table)
		if c.outside[table] && len(writes) > 0 {
			c.note(finding.Unsupported, writes[0].step, table.String()+" is read both before and after the job refills it")
		}
	}
	for _, write := range writes {
		c.mark(write)
	}
}

// discardsChanges reports whether rows that were compared with the target are emptied away before anything used them.
func (c *cutter) discardsChanges(table program.TableName, writes []*node) bool {
	if !slices.ContainsFunc(fillingOf(writes).writes, c.dependsOnTarget) {
		return false
	}
	last := writes[len(writes)-1]
	_, since := split(last.run.writes.on(c.Target), last.position)
	_, emptyings := split(last.run.writes.on(table), last.position)
	return len(since) > 0 && since[0].position > emptyings[0].position
}

// collectsChanges reports whether writes only gather rows that were compared with the target.
func (c *cutter) collectsChanges(table program.TableName, writes []*node) bool {
	return slices.ContainsFunc(writes, c.dependsOnTarget) && !slices.ContainsFunc(writes, func(n *node) bool {
		return ChangesRows(n.step) || slices.Contains(n.reads, table)
	})
}

func (c *cutter) dependsOnTarget(n *node) bool {
	if n == nil {
		return false
	}
	depends, known := c.dependent[n]
	if known {
		return depends
	}
	c.dependent[n] = false
	depends = slices.Contains(n.reads, c.Target) || c.meansTarget(n) || c.countsTarget(n) || c.dependsOnTarget(n.parent) || slices.ContainsFunc(c.setters(n), c.dependsOnTarget)
	depends = depends || slices.ContainsFunc(c.stagingOf(n), c.dependsOnTarget)
	c.dependent[n] = depends
	return depends
}

func (c *cutter) countsTarget(n *node) bool {
	if n.counted == nil {
		return false
	}
	table, _ := program.Written(n.counted.step)
	return table == c.Target
}

// borrow takes a work table's filling from other runs, and puts them first.
func (c *cutter) borrow(table program.TableName, reader *node) bool {
	var chosen []filling
	for _, run := range c.fillers(table, reader.run) {
		fill := lastFilling(run.writes.on(table))
		switch {
		case !fill.computed() && (len(fill.writes) == 0 || !ChangesRows(fill.writes[0].step)):
		case !fill.emptied:
			chosen = append(chosen, fill)
		case len(chosen) == 0 || !chosen[0].emptied:
			chosen = slices.Insert(chosen, 0, fill)
		case !c.isWork(table):
			c.note(finding.OtherWriters, fill.writes[0].step, run.Name+" also fills "+table.String()+"; "+chosen[0].writes[0].run.Name+" is the one that is used")
		}
	}
	if len(chosen) == 0 {
		return false
	}
	collects := c.collectsChanges(table, chosen[0].writes)
	switch dependent := slices.ContainsFunc(chosen[0].writes, c.dependsOnTarget); {
	case !chosen[0].emptied && !collects, !dependent && c.StayInRuns && (!c.Faithful || !c.Table(table).Temporary):
		return false
	case !chosen[0].emptied:
		c.note(finding.WorkTableAssumed, chosen[0].writes[0].step, table.String()+" is never emptied; it is taken to hold only tonight's rows")
		c.assumeEmpty(table)
	case !dependent:
		c.slice.Borrowed = true
	}
	for _, fill := range slices.Backward(chosen) {
		c.putBefore(fill.writes[0].run, reader.run)
	}
	for _, fill := range chosen {
		c.work(table, fill.writes)
	}
	return true
}

// lastFilling is fillingOf, less a clean-up at the end.
func lastFilling(writes []*node) filling {
	for len(writes) > 0 && Empties(writes[len(writes)-1].step) {
		writes = writes[:len(writes)-1]
	}
	return fillingOf(writes)
}

// maxFillers bounds the other runs that are considered for one table. One that more write is shared scratch space.
const maxFillers = 16

// fillers returns the other runs that write a table: the preferred ones, those in use, then the rest.
func (c *cutter) fillers(table program.TableName, except *Run) []*Run {
	if len(c.writers[table]) > maxFillers {
		return nil
	}
	runs := slices.DeleteFunc(slices.Clone(c.writers[table]), func(run *Run) bool { return run == except })
	rank := func(run *Run) int {
		return slices.Index([]bool{slices.Contains(c.Prefer, run.Name), slices.Contains(c.order, run), run.File == except.File, true}, true)
	}
	slices.SortStableFunc(runs, func(a, b *Run) int { return rank(a) - rank(b) })
	return runs
}

func (c *cutter) putBefore(run, reader *Run) {
	if i := slices.Index(c.order, run); i < 0 || i > slices.Index(c.order, reader) {
		c.order = slices.Insert(slices.DeleteFunc(c.order, func(other *Run) bool { return other == run }), 0, run)
	}
}

func (c *cutter) leaveOutside(table program.TableName, own filling, reader *node, later []*node) {
	if c.outside[table] {
		return
	}
	c.outside[table] = true
	name := table.String()
	switch {
	case c.isWork(table) && len(later) > 0 && c.Faithful:
		c.slice.WorkTables = slices.DeleteFunc(c.slice.WorkTables, func(other program.TableName) bool { return other == table })
		c.slice.State = append(c.slice.State, table)
	case c.isWork(table) && len(later) > 0:
		c.note(finding.Unsupported, later[0].step, name+" is read both before and after the job refills it")
	case own.computed() || slices.ContainsFunc(own.writes, func(n *node) bool { return !n.literal || !own.emptied && !AddsRows(n.step) }):
		c.feeding = append(c.feeding, own.writes...)
	case len(own.writes) > 0:
		c.skip(own.writes...)
		c.note(finding.OutsideSource, own.writes[0].step, name+" is only set up or emptied here; it is taken to be filled from outside")
	case own.emptied:
		c.note(finding.OutsideSource, reader.step, name+" is a temporary table that nothing in the input fills; it is taken to be filled from outside")
	default:
		if i := slices.IndexFunc(c.writers[table], func(run *Run) bool { return !slices.Contains(c.order, run) }); i >= 0 {
			c.slice.Feeders = append(c.slice.Feeders, Feeder{table, c.writers[table][i].writes.on(table)[0].step, false})
		}
	}
	c.leaveOutEdits(table, later)
}

// noteFeeders lists, for each outside table, the last write of the load's own runs that is not part of the slice.
func (c *cutter) noteFeeders() {
	listed := map[program.TableName]bool{}
	for _, n := range slices.Backward(c.feeding) {
		if table, _ := program.Written(n.step); !c.marked[n] && !listed[table] && fills(n) {
			listed[table], c.slice.Feeders = true, append(c.slice.Feeders, Feeder{table, n.step, true})
		}
	}
}
