// Package slice cuts the steps that one table's nightly load depends on out of a project.
package slice

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// Index knows which steps of a project read and write what.
type Index struct {
	tables  map[program.TableName]*program.Table
	targets []program.TableName
	writers map[program.TableName][]*Run
	// readers counts the runs that read each table.
	readers map[program.TableName]int
	// mentions holds the steps that could not be read, by the names in them.
	mentions map[string][]*node
	// feeds holds the tables that some step reads in order to write another table.
	feeds map[program.TableName]bool
	// inserted holds the tables that some INSERT writes.
	inserted map[program.TableName]bool
}

// Run is an indexed run.
type Run struct {
	*program.Run
	writes byTable
	sets   map[string][]*node
	aborts map[string][]*node
	// gates are the lookups that abort the run if they find no row.
	gates []*node
	// reads holds the steps that read each table, and allWrites the writes on any.
	reads             byTable
	allWrites         []*node
	unknowns          []*node
	count             int
	leads, spellsRows bool
	// lastWrite is the latest write, while the run is being indexed.
	lastWrite *node
}

// node is a step and its place in a run.
type node struct {
	step     program.Step
	run      *Run
	position int
	// end is the position of the last step nested in this one.
	end    int
	parent *node
	inElse bool
	reads  []program.TableName
	uses   []string
	// counted is the write whose row count the step reads.
	counted *node
	// literal says that the step reads no table, variable or parameter.
	literal bool
}

// NewIndex indexes a bound project.
func NewIndex(project *program.Project) *Index {
	x := &Index{
		tables: map[program.TableName]*program.Table{}, writers: map[program.TableName][]*Run{},
		readers: map[program.TableName]int{}, mentions: map[string][]*node{}, feeds: map[program.TableName]bool{},
		inserted: map[program.TableName]bool{},
	}
	for _, table := range project.Tables {
		x.tables[table.Name] = table
	}
	for _, run := range project.Runs {
		indexed := &Run{Run: run, sets: map[string][]*node{}, aborts: map[string][]*node{}}
		x.add(indexed, run.Steps, nil, false)
		for _, read := range indexed.reads {
			table := read.table
			x.readers[table]++
			indexed.spellsRows = indexed.spellsRows || slices.ContainsFunc(indexed.writes.on(table), func(n *node) bool { return spellsRow(n) && !stampsRun(n) })
		}
	}
	return x
}

func (x *Index) add(run *Run, steps []program.Step, parent *node, inElse bool) {
	for _, step := range steps {
		n := newNode(run, step, parent, inElse)
		switch step := step.(type) {
		case *program.ForEach:
			x.add(run, step.Body, n, false)
		case *program.If:
			x.add(run, step.Then, n, false)
			x.add(run, step.Else, n, true)
		case *program.Assign:
			run.sets[step.Variable] = append(run.sets[step.Variable], n)
		case *program.Fetch:
			for _, variable := range append(slices.Clone(step.Into), step.Found) {
				run.sets[variable] = append(run.sets[variable], n)
			}
			if step.NeedsRow() {
				run.gates = append(run.gates, n)
			}
		case *program.Abort:
			run.aborts[step.Place.Job] = append(run.aborts[step.Place.Job], n)
		case *program.Opaque:
			x.addOpaque(step, n)
		}
		n.end = run.count
		if table, ok := program.Written(step); ok {
			x.addWrite(table, n)
		}
	}
}

func newNode(run *Run, step program.Step, parent *node, inElse bool) *node {
	run.count++
	n := &node{step: step, run: run, position: run.count, parent: parent, inElse: inElse, literal: parent == nil}
	(&program.Visitor{
		OnScan: func(scan *program.Scan) {
			if n.literal = false; !slices.Contains(n.reads, scan.Table) {
				n.reads = append(n.reads, scan.Table)
				run.reads.add(scan.Table, n)
			}
		},
		OnExpr: func(e program.Expr) {
			switch e := e.(type) {
			case *program.Variable:
				n.uses, n.literal = append(n.uses, e.Name), false
			case *program.Param:
				n.literal = false
			case *program.Call:
				run.leads = run.leads || e.Name == "lead"
			case *program.RowCount:
				n.counted = run.lastWrite
			}
		},
	}).Step(step)
	return n
}

func (x *Index) addOpaque(step *program.Opaque, n *node) {
	for _, name := range slices.Compact(slices.Sorted(slices.Values(step.Mentions))) {
		x.mentions[name] = append(x.mentions[name], n)
	}
	if step.WritesUnknown {
		n.run.unknowns = append(n.run.unknowns, n)
	}
}

func (x *Index) addWrite(table program.TableName, n *node) {
	if len(x.writers[table]) == 0 {
		x.targets = append(x.targets, table)
	}
	if len(n.run.writes.on(table)) == 0 {
		x.writers[table] = append(x.writers[table], n.run)
	}
	n.run.writes.add(table, n)
	n.run.lastWrite = n
	n.run.allWrites = append(n.run.allWrites, n)
	if _, inserts := n.step.(*program.Insert); inserts {
		x.inserted[table] = true
	}
	for at := n; at != nil; at = at.parent {
		for _, read := range at.reads {
			x.feeds[read] = x.feeds[read] || read != table
		}
	}
}

// Targets returns the tables that the project writes.
func (x *Index) Targets() []program.TableName { return x.targets }

// Table returns a table's definition, or an empty one.
func (x *Index) Table(name program.TableName) *program.Table {
	name.Name = strings.TrimSuffix(name.Name, copySuffix)
	if table := x.tables[name]; table != nil {
		return table
	}
	return &program.Table{Name: name, Inferred: true}
}

// Writers returns the runs that write a table.
func (x *Index) Writers(table program.TableName) []*Run { return x.writers[table] }

// Feeds reports whether the project reads a table in order to write another.
func (x *Index) Feeds(table program.TableName) bool { return x.feeds[table] }

// Mentioned reports whether a step that could not be read names a table.
func (x *Index) Mentioned(table program.TableName) bool { return len(x.mentions[table.Name]) > 0 }

// Writes returns a run's writes on a table.
func (r *Run) Writes(table program.TableName) []program.Step {
	steps := make([]program.Step, len(r.writes.on(table)))
	for i, n := range r.writes.on(table) {
		steps[i] = n.step
	}
	return steps
}

// PicksNewRows reports whether a run looks for the rows that are missing before it writes a table, as an initial load
// does not.
func (r *Run) PicksNewRows(table program.TableName) bool {
	return len(r.reads.on(table)) > 0 || slices.ContainsFunc(r.writes.on(table), func(n *node) bool { return subtracts(n.step) })
}

// MayDerive reports whether a run could work a table's history out without changing any row in place.
func (r *Run) MayDerive(table program.TableName) bool {
	writes, reads := r.writes.on(table), r.reads.on(table)
	return r.leads || len(reads) > 0 && reads[0].position <= writes[len(writes)-1].position
}

// Empties reports whether a step removes all of a table's rows.
func Empties(step program.Step) bool {
	switch step := step.(type) {
	case *program.Truncate:
		return true
	case *program.Delete:
		return step.Where == nil && !step.Undone
	}
	return false
}

// Assignments returns what a step sets in the rows that it changes in place.
func Assignments(step program.Step) []program.Assignment {
	switch step := step.(type) {
	case *program.Update:
		return step.Set
	case *program.Merge:
		return step.Set
	}
	return nil
}

// ChangesRows reports whether a step can change rows in place.
func ChangesRows(step program.Step) bool {
	merge, isMerge := step.(*program.Merge)
	_, isUpdate := step.(*program.Update)
	return isUpdate || isMerge && len(merge.Set) > 0
}

// AddsRows reports whether a step can insert.
func AddsRows(step program.Step) bool {
	merge, isMerge := step.(*program.Merge)
	_, isInsert := step.(*program.Insert)
	return isInsert || isMerge && len(merge.Insert) > 0
}

// horizon returns the position up to which later steps can come before this one, in an earlier pass.
func (n *node) horizon() int {
	horizon := n.position - 1
	for at := n.parent; at != nil; at = at.parent {
		if _, loop := at.step.(*program.ForEach); loop {
			horizon = at.end
		}
	}
	return horizon
}

// loop returns the innermost loop around a step, if any.
func (n *node) loop() *node {
	for at := n.parent; at != nil; at = at.parent {
		if _, loops := at.step.(*program.ForEach); loops {
			return at
		}
	}
	return nil
}

// dominates reports whether n always runs before later does.
func (n *node) dominates(later *node) bool {
	for at := later; at != nil; at = at.parent {
		if at.parent == n.parent && at.inElse == n.inElse {
			return n.position < at.position
		}
	}
	return false
}

// split divides nodes, which are in order, at a position; the node there goes first.
func split(nodes []*node, position int) (upTo, after []*node) {
	i, _ := slices.BinarySearchFunc(nodes, position+1, func(n *node, position int) int { return n.position - position })
	return nodes[:i], nodes[i:]
}
