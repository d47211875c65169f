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
	// Faithful asks for the job as it is: nothing is mended, and the writes on its State are part of it.
	// KeepsHistory then says which tables are loads of their own.
	Faithful     bool
	KeepsHistory func(program.TableName) bool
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
	// State are the other tables that a faithful slice writes, and whose rows outlast the night.
	State []program.TableName
	// LeftOut are the writes that are taken for set-up or test data.
	LeftOut []program.Step
	// Repeated is a step of an exact repeat of the load, which is left out.
	Repeated program.Step
	// LateAbort is a check of a faithful slice that comes after its last write on the target, if any.
	LateAbort program.Step
	// Gate is a lookup that a faithful slice has only because the job stops unless it finds a row, if any.
	Gate program.Step
	// Stops are those of the jobs, ready for the template. A faithful slice has them among its Steps instead.
	Stops []*program.Stop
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
	// feeding are the last writes on outside tables before the slice reads them.
	feeding []*node
	*Index
	Request
	firstCallOnly   bool
	slice           *Slice
	order           []*Run
	marked, leftOut map[*node]bool
	// walked holds a stretch of each variable's setters that are all marked.
	walked map[variableOf]stretch
	// assumedEmpty are the work tables that nothing empties before they are filled.
	assumedEmpty []program.TableName
	outside      map[program.TableName]bool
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
		outside: map[program.TableName]bool{}, testData: map[*node]bool{}, dependent: map[*node]bool{}, leftOut: map[*node]bool{},
		walked: map[variableOf]stretch{},
	}
	for _, run := range request.Runs {
		for _, write := range c.nightlyWrites(run) {
			c.mark(write)
		}
	}
	if c.markAborts(); c.Faithful {
		c.markLateAborts()
		c.markGates()
		c.takeAllState()
		c.skipCleanUp()
	}
	c.noteFeeders()
	c.noteLaterWrites()
	c.takeStops()
	c.collect()
	c.noteUnread()
	return c.slice
}

func (c *cutter) note(code finding.Code, step program.Step, message string) {
	found := code.At(step.Head().Place, message)
	found.Excerpt = step.Head().Text
	c.slice.Findings = append(c.slice.Findings, found)
}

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
	c.markSetters(n)
	if n.counted != nil {
		switch table, _ := program.Written(n.counted.step); {
		case table == c.Target:
		case c.Faithful && !c.isWork(table) && !c.Table(table).Temporary:
			c.keep(table, n.counted)
		default:
			c.work(table, []*node{n.counted})
		}
	}
}

// setters returns the steps whose assignments n can see.
func (c *cutter) setters(n *node) (visible []*node) {
	for _, variable := range n.uses {
		earlier := c.earlierSetters(n, variable)
		for _, setter := range slices.Backward(earlier) {
			if visible = append(visible, setter); c.hidesEarlier(setter, n) {
				break
			}
		}
	}
	return visible
}

// hidesEarlier reports whether a step always sets its variables before another reads them. The template's slice looks
// past a SELECT INTO all the same, since stored fingerprints hash its steps.
func (c *cutter) hidesEarlier(setter, reader *node) bool {
	fetch, fetches := setter.step.(*program.Fetch)
	return (!fetches || c.Faithful && fetch.Found == "") && setter.dominates(reader)
}

// earlierSetters returns those that can run before n. A pass that has just set the variable sees nothing of the last pass.
func (c *cutter) earlierSetters(n *node, variable string) []*node {
	earlier, _ := split(n.run.sets[variable], n.position-1)
	if last := len(earlier) - 1; !c.Faithful || last < 0 || !c.hidesEarlier(earlier[last], n) || earlier[last].loop() != n.loop() {
		earlier, _ = split(n.run.sets[variable], n.horizon())
	}
	return earlier
}

// markSetters marks the setters of n. It leaves off where it would only repeat the last walk through a variable's
// setters, so that many conditional assignments stay linear.
func (c *cutter) markSetters(n *node) {
	for _, variable := range n.uses {
		earlier := c.earlierSetters(n, variable)
		key, first := variableOf{n.run, variable}, 0
		for i, setter := range slices.Backward(earlier) {
			if last := c.walked[key]; last.first <= i && i < last.end && (last.first == 0 || c.hidesEarlier(earlier[last.first], n)) {
				first = last.first
				break
			}
			if c.mark(setter); c.hidesEarlier(setter, n) {
				first = i
				break
			}
		}
		c.walked[key] = stretch{first, len(earlier)}
	}
}

type stretch struct{ first, end int }

type variableOf struct {
	run  *Run
	name string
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
		if c.Faithful && followsUnseenCall(abort) {
			c.note(finding.RaiseLeftOut, abort.step, "this error is taken to be raised only when the unseen code before it raises none")
		} else {
			c.mark(abort)
		}
	}
}

// followsUnseenCall reports whether a step runs on no condition, after a call of unseen code in its job.
func followsUnseenCall(n *node) bool {
	earlier, _ := split(n.run.unknowns, n.position)
	return n.parent == nil && len(earlier) > 0 && earlier[len(earlier)-1].step.Head().Place.Job == n.step.Head().Place.Job
}

// markLateAborts takes in the checks that the load's own jobs make of its result, which undo it if they fail.
func (c *cutter) markLateAborts() {
	for _, run := range c.Runs {
		jobs := map[string]bool{}
		for _, write := range run.writes.on(c.Target) {
			job := write.step.Head().Place.Job
			if !c.marked[write] || jobs[job] {
				continue
			}
			jobs[job] = true
			for _, abort := range run.aborts[job] {
				if !c.marked[abort] && c.dependsOnTarget(abort) {
					c.mark(abort)
					c.slice.LateAbort = abort.step
				}
			}
		}
	}
}

func (c *cutter) outsideTables() []program.TableName {
	return slices.SortedFunc(maps.Keys(c.outside), func(a, b program.TableName) int {
		return cmp.Or(cmp.Compare(a.String(), b.String()), cmp.Compare(a.Schema, b.Schema))
	})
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
	if c.slice.Steps = build(nil, false); !c.Faithful || c.Runs[0].Form == program.ScriptJob {
		c.slice.Steps = c.withoutRepeats(c.slice.Steps)
	}
	if c.Faithful {
		c.slice.Steps = c.withEmptyStart(c.slice.Steps)
	}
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
	own := slices.Concat([]program.TableName{c.Target}, c.slice.WorkTables)
	for i, table := range slices.Concat(own, c.outsideTables()) {
		for _, n := range c.mentions[table.Name] {
			switch inRuns := slices.Contains(c.order, n.run); {
			case redefines(n):
				c.noteRedefined(n, table)
			case inRuns && i < len(own):
				c.slice.Findings = append(c.slice.Findings, n.step.Head().Notes...)
			case !inRuns && len(n.run.writes.on(c.Target)) > 0 && !n.step.(*program.Opaque).Writes:
				// That run is listed as another writer, or is the same load.
			case inRuns || table == c.Target || n.step.(*program.Opaque).Writes:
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
		notes := n.step.Head().Notes
		c.note(finding.MayBeTouched, n.step, "a statement that could not be read names "+table.String()+": "+notes[0].Message)
		if notes[0].Code == finding.UnseenCode {
			c.slice.Findings[len(c.slice.Findings)-1].Subject = notes[0].Subject
		}
	}
}
