package slice

import (
	"cmp"
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Request says which steps to start from.
type Request struct {
	Target program.TableName
	// Runs write the target, in this order.
	Runs []*Run
	// Prefer names the runs to take where several could fill a work table.
	Prefer []string
	// SkipFirst leaves the first write on the target out, as an initial load.
	SkipFirst bool
	// SkipEdits leaves out what a script with test data does to the target by hand.
	SkipEdits bool
	// StayInRuns leaves outside the tables that other runs fill without looking at the target.
	StayInRuns bool
	// AssumeNumberTable gives rows to a table that seems only to double the rows of a MERGE.
	AssumeNumberTable bool
	// AssumeFolded has every statement read the one row for each key that one of them picks from the source.
	AssumeFolded bool
	// AssumeTarget reads the target where an insert reads the very table that it fills, which is empty.
	AssumeTarget bool
}

// Slice is the steps of one night.
type Slice struct {
	Steps      []program.Step
	WorkTables []program.TableName
	// Runs names those that Steps come from.
	Runs     []string
	Findings []finding.Finding
	// Emptied is the step that empties the target before its first write, if any.
	Emptied program.Step
	// Rebuilds says that the target is read and then emptied.
	Rebuilds bool
	// Borrowed says that StayInRuns would make a difference, and ReadsEmpty that AssumeTarget would.
	Borrowed, ReadsEmpty bool
	// Marked are the outside tables that the job changes after comparing them with the target.
	Marked []program.TableName
	// Feeders are the steps that write outside tables which the night reads.
	Feeders []Feeder
}

// Feeder is a write that must happen before the night, and is not part of it.
type Feeder struct {
	Table   program.TableName
	Step    program.Step
	SameRun bool
}

type cutter struct {
	*Index
	Request
	firstCallOnly bool
	slice         *Slice
	order         []*Run
	marked        map[*node]bool
	outside       map[program.TableName]bool
	// testData holds the steps that create a table of test data.
	testData map[*node]bool
	// dependent remembers which steps read the target, at any remove.
	dependent map[*node]bool
}

// Cut returns the target's writes in the given runs, with all that they depend on.
func (x *Index) Cut(request Request) *Slice {
	cut := x.cut(request, false)
	if run := request.Runs[0]; len(request.Runs) == 1 && run.Form == program.ScriptJob && callsAgain(cut.Steps, run.Name) {
		once := x.cut(request, true)
		once.noteOtherFeeds(cut.Steps, run.Name)
		return once
	}
	return cut
}

func (x *Index) cut(request Request, firstCallOnly bool) *Slice {
	c := &cutter{
		Index: x, Request: request, firstCallOnly: firstCallOnly, slice: &Slice{}, order: slices.Clone(request.Runs), marked: map[*node]bool{},
		outside: map[program.TableName]bool{}, testData: map[*node]bool{}, dependent: map[*node]bool{},
	}
	for _, run := range request.Runs {
		for _, write := range c.nightlyWrites(run) {
			c.mark(write)
		}
	}
	c.markAborts()
	c.collect()
	c.noteUnread()
	return c.slice
}

func (c *cutter) note(code finding.Code, step program.Step, message string) {
	found := code.At(step.Head().Place, message)
	found.Excerpt = step.Head().Text
	c.slice.Findings = append(c.slice.Findings, found)
}

// nightlyWrites returns a run's writes on the target, without set-up.
func (c *cutter) nightlyWrites(run *Run) (nightly []*node) {
	writes, loadedOnce := run.writes[c.Target], false
	for i, n := range writes {
		truncate, _ := n.step.(*program.Truncate)
		_, isInsert := n.step.(*program.Insert)
		switch {
		case Empties(n.step) && !slices.ContainsFunc(nightly, fills) && c.readBefore(writes[i+1:], n):
			c.slice.Rebuilds, nightly = true, append(nightly, n)[:1]
		case c.reloads(n, writes):
			c.note(finding.OneOffLeftOut, n.step, "this branch empties the table; it is taken for a full reload that is run by hand")
		case Empties(n.step) && len(nightly) == 0:
			c.slice.Emptied = n.step
		case truncate != nil && (truncate.Defines || run.Form == program.ScriptJob && n.step.Head().Place.Job != nightly[0].step.Head().Place.Job):
			c.note(finding.OneOffLeftOut, n.step, "the table is emptied after the load; this is taken for the end of a test")
		case c.firstCallOnly && slices.ContainsFunc(nightly, func(first *node) bool { return first.step.Head().Place == n.step.Head().Place }):
			c.note(finding.SetUpLeftOut, n.step, "the script calls the load again; it is translated once")
		case isInsert && n.literal && run.Form == program.ScriptJob:
			loadedOnce = loadedOnce || c.SkipEdits
			c.note(finding.OneOffLeftOut, n.step, "an insert of literal rows is taken for set-up")
		case run.Form != program.StageJob && run.Form != program.SequenceJob && c.seeds(n):
			c.note(finding.OneOffLeftOut, n.step, "an insert of fixed rows, such as one for \"unknown\", is taken for set-up")
		case c.SkipEdits && run.HasTestData() && n.literal && n.step.Head().Place.Job == run.Name && (Empties(n.step) || picksByHand(n.step)):
			c.note(finding.OneOffLeftOut, n.step, "this is taken for an edit by hand while the load was tried out")
		case c.SkipFirst && AddsRows(n.step) && len(nightly) == 0 && !c.dependsOnTarget(n) && !c.takesDifference(n):
			c.SkipFirst, loadedOnce = false, true
			c.note(finding.OneOffLeftOut, n.step, "the first write is taken for an initial load")
		case loadedOnce && len(nightly) == 0 && backfills(n):
			c.note(finding.OneOffLeftOut, n.step, "this is taken to complete the rows of the initial load")
		default:
			nightly = append(nightly, n)
		}
	}
	return nightly
}

// readBefore reports whether the target's rows are saved in a work table before emptying, to be put back.
func (c *cutter) readBefore(later []*node, emptying *node) bool {
	i := slices.IndexFunc(later, fills)
	return i >= 0 && slices.ContainsFunc(later[i].reads, func(table program.TableName) bool {
		earlier, _ := split(emptying.run.writes[table], emptying.position)
		return table != c.Target && slices.ContainsFunc(fillingOf(earlier).writes, c.dependsOnTarget)
	})
}

func fills(n *node) bool { return !Empties(n.step) }

func (c *cutter) mark(n *node) {
	if n == nil || c.marked[n] {
		return
	}
	c.marked[n] = true
	c.mark(n.parent)
	for _, table := range n.reads {
		if table != c.Target {
			c.need(table, n)
		}
	}
	for _, setter := range setters(n) {
		c.mark(setter)
	}
	if n.counted != nil {
		if table, _ := program.Written(n.counted.step); table != c.Target {
			c.work(table, []*node{n.counted})
		}
	}
}

// setters returns the steps whose assignments n can see.
func setters(n *node) (visible []*node) {
	for _, variable := range n.uses {
		earlier, _ := split(n.run.sets[variable], n.horizon())
		for _, setter := range slices.Backward(earlier) {
			visible = append(visible, setter)
			if _, always := setter.step.(*program.Assign); always && setter.dominates(n) {
				break
			}
		}
	}
	return visible
}

// markAborts takes in the checks that the load's own jobs make before or among its steps.
func (c *cutter) markAborts() {
	type job struct {
		run  *Run
		name string
	}
	last := map[job]int{}
	for n := range c.marked {
		at := job{n.run, n.step.Head().Place.Job}
		last[at] = max(last[at], n.position, n.horizon())
	}
	var aborts []*node
	for at, position := range last {
		earlier, _ := split(at.run.aborts[at.name], position)
		aborts = append(aborts, earlier...)
	}
	slices.SortFunc(aborts, c.compare)
	for _, abort := range aborts {
		c.mark(abort)
	}
}

func (c *cutter) compare(a, b *node) int {
	return cmp.Or(slices.Index(c.order, a.run)-slices.Index(c.order, b.run), a.position-b.position)
}

// collect rebuilds the marked steps as a tree.
func (c *cutter) collect() {
	children := map[*node][]*node{}
	for _, n := range slices.SortedFunc(maps.Keys(c.marked), c.compare) {
		children[n.parent] = append(children[n.parent], n)
		if !slices.Contains(c.slice.Runs, n.run.Name) {
			c.slice.Runs = append(c.slice.Runs, n.run.Name)
		}
	}
	var build func(parent *node, inElse bool) []program.Step
	build = func(parent *node, inElse bool) (steps []program.Step) {
		for _, n := range children[parent] {
			if n.inElse != inElse {
				continue
			}
			switch step := n.step.(type) {
			case *program.ForEach:
				steps = append(steps, &program.ForEach{Header: step.Header, Alias: step.Alias, Query: step.Query, Body: build(n, false)})
			case *program.If:
				steps = append(steps, &program.If{Header: step.Header, Cond: step.Cond, Then: build(n, false), Else: build(n, true)})
			default:
				if c.meansTarget(n) {
					step = c.readingTarget(step)
				}
				if c.AssumeNumberTable {
					step = c.withNumberTable(step)
				}
				steps = append(steps, step)
			}
		}
		return steps
	}
	c.slice.Steps = c.withoutRepeats(build(nil, false))
	if c.settleMarks(); c.AssumeFolded {
		c.slice.Steps = c.withFoldEverywhere(c.slice.Steps)
	}
	program.EachStep(c.slice.Steps, func(step program.Step) {
		c.slice.Findings = append(c.slice.Findings, step.Head().Notes...)
	})
}

// maxUnknownCalls bounds the calls of unseen procedures that one load lists.
const maxUnknownCalls = 10

// noteUnread passes on the findings of the steps that could not be read and may touch the load.
func (c *cutter) noteUnread() {
	own := append([]program.TableName{c.Target}, c.slice.WorkTables...)
	for _, table := range own {
		for _, n := range c.mentions[table.Name] {
			switch {
			case redefines(n):
				c.noteRedefined(n, table)
			case slices.Contains(c.order, n.run):
				c.slice.Findings = append(c.slice.Findings, n.step.Head().Notes...)
			case table == c.Target:
				c.noteMayTouch(n, table)
			}
		}
	}
	for _, table := range slices.SortedFunc(maps.Keys(c.outside), func(a, b program.TableName) int { return cmp.Compare(a.String(), b.String()) }) {
		for _, n := range c.mentions[table.Name] {
			if redefines(n) {
				c.noteRedefined(n, table)
			} else if slices.Contains(c.order, n.run) {
				c.noteMayTouch(n, table)
			}
		}
	}
	for _, run := range c.order {
		for _, n := range c.unknownCalls(run) {
			c.slice.Findings = append(c.slice.Findings, n.step.Head().Notes...)
		}
	}
}

// unknownCalls returns a run's calls of unseen procedures, gravest first. Of a sequence, only the load's jobs count.
func (c *cutter) unknownCalls(run *Run) []*node {
	jobs := map[string]bool{}
	program.EachStep(c.slice.Steps, func(step program.Step) { jobs[step.Head().Place.Job] = true })
	calls := slices.DeleteFunc(slices.Clone(run.unknowns), func(n *node) bool {
		job := n.step.Head().Place.Job
		return run.Form == program.SequenceJob && !jobs[job] && job != run.Name
	})
	slices.SortStableFunc(calls, func(a, b *node) int {
		return cmp.Compare(finding.Gravest(b.step.Head().Notes), finding.Gravest(a.step.Head().Notes))
	})
	return calls[:min(len(calls), maxUnknownCalls)]
}

func (c *cutter) noteMayTouch(n *node, table program.TableName) {
	if finding.Gravest(n.step.Head().Notes) >= finding.NeedsReview {
		c.note(finding.MayBeTouched, n.step, "a statement that could not be read names "+table.String())
	}
}
