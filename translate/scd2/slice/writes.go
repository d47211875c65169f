package slice

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// skip leaves writes out of the slice, and out of every job.
func (c *cutter) skip(writes ...*node) {
	for _, n := range writes {
		if !c.leftOut[n] {
			c.leftOut[n], c.slice.LeftOut = true, append(c.slice.LeftOut, n.step)
		}
	}
}

func (c *cutter) leaveOut(n *node, code finding.Code, message string) {
	c.skip(n)
	c.note(code, n.step, message)
}

// nightlyWrites returns a run's writes on the target, without set-up.
func (c *cutter) nightlyWrites(run *Run) (nightly []*node) {
	writes, loadedOnce, isScript := run.writes.on(c.Target), false, run.Form == program.ScriptJob
	places := map[finding.Place]bool{}
	for i, n := range writes {
		_, isInsert := n.step.(*program.Insert)
		switch place := n.step.Head().Place; {
		case Empties(n.step) && !slices.ContainsFunc(nightly, fills) && c.readBefore(writes[i+1:], n):
			c.slice.Rebuilds, nightly = true, append(nightly, n)[:1]
		case !c.Faithful && c.reloads(n, writes):
			c.leaveOut(n, finding.OneOffLeftOut, "this branch empties the table; it is taken for a full reload that is run by hand")
		case Empties(n.step) && len(nightly) == 0 && (!c.Faithful || c.setsUp(n, writes[i+1:])):
			c.slice.Emptied = n.step
			c.skip(n)
		case len(nightly) > 0 && c.endsTest(n, nightly[0], writes[i+1:]):
			c.leaveOut(n, finding.OneOffLeftOut, "the table is emptied after the load; this is taken for the end of a test")
		case c.firstCallOnly && places[place]:
			c.slice.Repeated = n.step
			c.skip(n)
		case isInsert && n.literal && isScript:
			loadedOnce = loadedOnce || c.SkipEdits
			c.leaveOut(n, finding.OneOffLeftOut, "an insert of literal rows is taken for set-up")
		case !c.Faithful && run.Form != program.StageJob && run.Form != program.SequenceJob && c.seeds(n):
			c.leaveOut(n, finding.OneOffLeftOut, "an insert of fixed rows, such as one for \"unknown\", is taken for set-up")
		case c.SkipEdits && run.HasTestData() && n.literal && place.Job == run.Name && (Empties(n.step) || picksByHand(n.step)):
			c.leaveOut(n, finding.OneOffLeftOut, "this is taken for an edit by hand while the load was tried out")
		case len(nightly) == 0 && c.loadsFirst(n, writes[i+1:]):
			c.SkipFirst, loadedOnce = false, true
			c.leaveOut(n, finding.OneOffLeftOut, "the first write is taken for an initial load")
		case loadedOnce && len(nightly) == 0 && backfills(n):
			c.leaveOut(n, finding.OneOffLeftOut, "this is taken to complete the rows of the initial load")
		default:
			places[place], nightly = true, append(nightly, n)
		}
	}
	return nightly
}

// Defines reports whether a step drops or creates a table.
func Defines(step program.Step) bool {
	truncate, ok := step.(*program.Truncate)
	return ok && truncate.Defines
}

// setsUp reports whether a step creates a table whose rows the later writes expect to find there on the next night.
func (c *cutter) setsUp(n *node, later []*node) bool {
	return Defines(n.step) && slices.ContainsFunc(later, func(write *node) bool { return ChangesRows(write.step) || c.dependsOnTarget(write) })
}

// endsTest reports whether a step drops or empties the target after the load, other than to put its rows back.
func (c *cutter) endsTest(n, first *node, later []*node) bool {
	_, truncates := n.step.(*program.Truncate)
	isScript := n.run.Form == program.ScriptJob
	if c.Faithful && (!isScript || c.readBefore(later, n) || !fills(first)) {
		return false
	}
	return Defines(n.step) || truncates && isScript && n.step.Head().Place.Job != first.step.Head().Place.Job
}

// loadsFirst reports whether a write is taken for an initial load.
func (c *cutter) loadsFirst(n *node, later []*node) bool {
	justCreated := c.Faithful && n.run.Form == program.ScriptJob && c.slice.Emptied != nil && slices.ContainsFunc(later, func(write *node) bool { return AddsRows(write.step) })
	return (c.SkipFirst || justCreated) && AddsRows(n.step) && !c.dependsOnTarget(n) && !c.takesDifference(n)
}

// readBefore reports whether the target's rows are saved in a work table before emptying, to be put back.
func (c *cutter) readBefore(later []*node, emptying *node) bool {
	i := slices.IndexFunc(later, fills)
	return i >= 0 && slices.ContainsFunc(later[i].reads, func(table program.TableName) bool {
		earlier, _ := split(emptying.run.writes.on(table), emptying.position)
		return table != c.Target && slices.ContainsFunc(fillingOf(earlier).writes, c.dependsOnTarget)
	})
}

func fills(n *node) bool { return !Empties(n.step) }
