package slice

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// takeState takes in a faithful slice's writes on a table from outside: those by which the job prepares or marks the
// rows that it reads, and those by which it advances or clears the table afterwards.
//
//	SELECT last_run INTO v FROM ctl; ... the load ...; UPDATE ctl SET last_run = SYSDATE;
//
// A write that another table's load depends on is left to a job of its own. It reports whether any was taken.
func (c *cutter) takeState(table program.TableName) (taken bool) {
	if !slices.ContainsFunc(c.order, func(run *Run) bool { return len(run.writes.on(table)) > 0 }) || c.KeepsHistory(table) {
		return false
	}
	for _, run := range slices.Clone(c.order) {
		first := slices.IndexFunc(run.reads.on(table), func(n *node) bool { return c.marked[n] })
		if first < 0 {
			continue
		}
		from := run.reads.on(table)[first].position
		for _, write := range c.preparations(run, table, from) {
			taken = c.keep(table, write) || taken
		}
		_, later := split(run.writes.on(table), from-1)
		for _, write := range later {
			if !c.marked[write] && !c.leftOut[write] && !c.dependsOnTarget(write) && c.servesOthers(run, table, from, write.position) {
				break
			}
			taken = c.keep(table, write) || taken
		}
	}
	return taken
}

// preparations returns the writes on a table, ahead of the load's first read of it, that are part of the load.
func (c *cutter) preparations(run *Run, table program.TableName, firstRead int) []*node {
	earlier, later := split(run.writes.on(table), firstRead-1)
	writes := slices.DeleteFunc(slices.Clone(fillingOf(earlier).writes), func(n *node) bool { return Empties(n.step) || n.literal && c.byHand(n) })
	isQueue := slices.ContainsFunc(later, func(n *node) bool { return Empties(n.step) && !c.byHand(n) })
	own := len(writes)
	if len(writes) > 0 && !c.servesOthers(run, table, 0, run.count) {
		for own > 0 && (isQueue || !AddsRows(writes[own-1].step)) {
			own--
		}
	}
	if compares := slices.IndexFunc(writes, c.dependsOnTarget); compares >= 0 {
		own = min(own, compares)
	}
	return writes[own:]
}

func (c *cutter) keep(table program.TableName, write *node) bool {
	if c.marked[write] || c.leftOut[write] {
		return false
	}
	if !slices.Contains(c.slice.State, table) {
		c.slice.State = append(c.slice.State, table)
	}
	c.mark(write)
	return true
}

// servesOthers reports whether a write outside the slice depends on a read of a table between two positions of a run.
func (c *cutter) servesOthers(run *Run, table program.TableName, from, to int) bool {
	seen := map[*node]bool{}
	var reaches func(n *node) bool
	reaches = func(n *node) bool {
		if n == nil || seen[n] || n.end < from {
			return false
		}
		seen[n] = true
		if n.position >= from && n.position <= to && slices.Contains(n.reads, table) {
			return true
		}
		return reaches(n.parent) || slices.ContainsFunc(c.setters(n), reaches) || slices.ContainsFunc(c.stagingOf(n), reaches)
	}
	_, writes := split(run.allWrites, from-1)
	return slices.ContainsFunc(writes, func(n *node) bool {
		written, _ := program.Written(n.step)
		return written != table && !c.marked[n] && !c.leftOut[n] && !c.isLog(n) && !c.outside[written] && reaches(n)
	})
}

// stagingOf returns the writes that fill the work tables which a step reads.
func (c *cutter) stagingOf(n *node) (writes []*node) {
	for _, table := range n.reads {
		earlier, _ := split(n.run.writes.on(table), n.position-1)
		if own := fillingOf(earlier); own.emptied || c.Table(table).Temporary {
			writes = append(writes, own.writes...)
		}
	}
	return writes
}

// isLog reports whether a step writes one row, outside any loop, into a table that no other write depends on.
func (x *Index) isLog(n *node) bool {
	table, _ := program.Written(n.step)
	if x.feeds[table] || n.horizon() >= n.position {
		return false
	}
	if insert, ok := n.step.(*program.Insert); ok {
		rows, isBlock := insert.Query.(*program.Select)
		return isBlock && (rows.From == nil || rows.Aggregates() && len(rows.GroupBy) == 0)
	}
	_, updates := n.step.(*program.Update)
	return updates && len(n.reads) == 0
}

// takeAllState takes state until no more is found, since its writes may read further tables.
func (c *cutter) takeAllState() {
	for _, run := range c.Runs {
		c.takeLoopWrites(run)
		c.takeTiedWrites(run)
	}
	for taken := true; taken; {
		taken = false
		for _, table := range c.outsideTables() {
			taken = c.takeState(table) || taken
		}
	}
	// Rows that were compared with the target cannot be worked out again by a later job.
	for _, table := range slices.Clone(c.slice.WorkTables) {
		if !c.Table(table).Temporary && slices.ContainsFunc(c.order, func(run *Run) bool { return c.handsOn(run, table) }) {
			c.slice.WorkTables = slices.DeleteFunc(c.slice.WorkTables, func(other program.TableName) bool { return other == table })
			c.slice.State = append(c.slice.State, table)
		}
	}
}

// takeLoopWrites takes in the other writes of a loop that writes the target, if no job of their own could repeat them:
// one depends on the target's rows, or changes a table that the load reads. Log lines and other histories stay out.
func (c *cutter) takeLoopWrites(run *Run) {
	done := map[*node]bool{}
	for _, own := range run.writes.on(c.Target) {
		var loop *node
		for at := own.parent; at != nil; at = at.parent {
			if _, ok := at.step.(*program.ForEach); ok {
				loop = at
			}
		}
		if loop == nil || !c.marked[own] || done[loop] {
			continue
		}
		done[loop] = true
		_, writes := split(run.allWrites, loop.position)
		writes, _ = split(writes, loop.end)
		writes = slices.DeleteFunc(slices.Clone(writes), func(n *node) bool {
			table := tableOf(n)
			return table == c.Target || c.isWork(table) || c.Table(table).Temporary || !c.feeds[table] && IsLogLine(n.step) || c.KeepsHistory(table)
		})
		if slices.ContainsFunc(writes, func(n *node) bool { return c.outside[tableOf(n)] || c.dependsOnTarget(n) }) {
			for _, write := range writes {
				c.keep(tableOf(write), write)
			}
		}
	}
}

// takeTiedWrites takes in the writes that no script before or after the load could repeat: they need the number of rows
// that it writes, or the target as it is before the load is done. Logs and other histories stay out.
//
//	UPDATE dim ...; n := SQL%ROWCOUNT; INSERT INTO dim ...; UPDATE job_status SET closed = n;
func (c *cutter) takeTiedWrites(run *Run) {
	own := slices.DeleteFunc(slices.Clone(run.writes.on(c.Target)), func(n *node) bool { return !c.marked[n] })
	if len(own) == 0 {
		return
	}
	isTied := map[*node]bool{}
	var tied func(n *node) bool
	tied = func(n *node) bool {
		if is, known := isTied[n]; known || n == nil {
			return is
		}
		isTied[n] = false
		isTied[n] = slices.Contains(own, n.counted) || n.position < own[len(own)-1].position && slices.Contains(n.reads, c.Target) ||
			tied(n.parent) || slices.ContainsFunc(c.setters(n), tied)
		return isTied[n]
	}
	_, writes := split(run.allWrites, own[0].position)
	for _, n := range writes {
		table := tableOf(n)
		if table != c.Target && !c.isWork(table) && !c.Table(table).Temporary && tied(n) && !c.logsRun(n) && !c.KeepsHistory(table) {
			c.keep(table, n)
		}
	}
}

// logsRun reports whether a write is on a table that gains a row for each run or message, and that feeds no other.
func (x *Index) logsRun(n *node) bool {
	table := tableOf(n)
	return !x.feeds[table] && IsLogLine(n.step) || x.isLog(n) && x.inserted[table]
}

func tableOf(write *node) program.TableName {
	table, _ := program.Written(write.step)
	return table
}

// IsLogLine reports whether a step inserts one row with the time and a message. An audit row holds data as it is.
func IsLogLine(step program.Step) bool {
	insert, ok := step.(*program.Insert)
	if !ok {
		return false
	}
	row, ok := insert.Query.(*program.Select)
	return ok && row.From == nil && readsClock(step) && !slices.ContainsFunc(row.Items, func(item program.Item) bool {
		_, isColumn := item.Value.(*program.Column)
		_, isVariable := item.Value.(*program.Variable)
		return isColumn || isVariable
	})
}

func readsClock(step program.Step) (reads bool) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		_, clock := e.(*program.Clock)
		reads = reads || clock
	}}).Step(step)
	return reads
}

// skipCleanUp leaves out the later writes on work tables that nothing reads before the next night empties them.
func (c *cutter) skipCleanUp() {
	for _, table := range c.slice.WorkTables {
		for _, run := range c.order {
			reads := run.reads.on(table)
			last := len(reads) - 1
			for last >= 0 && !c.marked[reads[last]] {
				last--
			}
			if last < 0 || c.readers[table] > 1 {
				continue
			}
			_, later := split(run.writes.on(table), reads[last].position)
			if len(later) > 0 && !c.servesOthers(run, table, later[0].position, run.count) {
				c.skip(slices.DeleteFunc(slices.Clone(later), func(n *node) bool { return c.marked[n] })...)
			}
		}
	}
}

// handsOn reports whether a write outside the slice reads what the slice has worked out from the target in a table.
func (c *cutter) handsOn(run *Run, table program.TableName) bool {
	writes := run.writes.on(table)
	first := slices.IndexFunc(writes, func(n *node) bool { return c.marked[n] && c.dependsOnTarget(n) })
	if first < 0 {
		return false
	}
	until := run.count
	if next := slices.IndexFunc(writes[first:], func(n *node) bool { return Empties(n.step) }); next >= 0 {
		until = writes[first+next].position
	}
	return c.servesOthers(run, table, writes[first].position, until)
}

// byHand reports whether a script's write looks like an edit made while the load was tried out.
func (c *cutter) byHand(n *node) bool {
	if n.run.Form != program.ScriptJob || !n.literal || n.step.Head().Place.Job != n.run.Name || stampsRun(n) {
		return false
	}
	return AddsRows(n.step) || Defines(n.step) || !readsClock(n.step) && (n.run.spellsRows || picksByHand(n.step)) && !consumes(n)
}

// leaveOutEdits leaves out what a script does by hand to a table once the load has read it, and later calls' writes.
func (c *cutter) leaveOutEdits(table program.TableName, later []*node) {
	noted, places := false, map[finding.Place]bool{}
	for _, n := range later {
		place := n.step.Head().Place
		switch {
		case c.byHand(n) && !noted:
			noted = true
			c.leaveOut(n, finding.OneOffLeftOut, "this change to "+table.String()+" is taken for test data")
		case c.byHand(n) || c.firstCallOnly && places[place]:
			c.skip(n)
		}
		places[place] = true
	}
}

// noteLaterWrites finds the writes outside the slice that change a table after the load has read it. The load runs as
// a whole, so it cannot see one that comes before it is done.
func (c *cutter) noteLaterWrites() {
	for _, run := range c.order {
		last := 0
		for _, n := range run.writes.on(c.Target) {
			if c.marked[n] {
				last = n.position
			}
		}
		for _, table := range c.outsideTables() {
			first := slices.IndexFunc(run.reads.on(table), func(n *node) bool { return c.marked[n] })
			if first < 0 {
				continue
			}
			_, later := split(run.writes.on(table), run.reads.on(table)[first].position)
			switch i := slices.IndexFunc(later, func(n *node) bool { return !c.marked[n] && !c.leftOut[n] }); {
			case i < 0:
			case later[i].position < last:
				c.note(finding.Interleaved, later[i].step, table.String()+" is written here, after the load has read it and before the load is done")
			default:
				c.note(finding.RunsAfter, later[i].step, table.String()+" is written here after the load has read it")
			}
		}
	}
}

// withEmptyStart empties, at the start of a faithful slice, the work tables that are only taken to be empty.
func (c *cutter) withEmptyStart(steps []program.Step) []program.Step {
	var emptyings []program.Step
	for _, table := range c.assumedEmpty {
		if slices.Contains(c.slice.WorkTables, table) && len(steps) > 0 {
			head := program.Header{Place: steps[0].Head().Place, Text: table.String() + " starts the night empty"}
			emptyings = append(emptyings, &program.Truncate{Header: head, Table: table})
		}
	}
	return append(emptyings, steps...)
}
