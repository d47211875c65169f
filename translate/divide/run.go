package divide

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// run is a run whose steps are numbered in the order in which they stand.
type run struct {
	*program.Run
	nodes  []*node
	writes map[program.TableName][]*node
	sets   map[string][]*node
	// loads are the indexes of those that take steps of this run.
	loads []int
	// lastWrite is the latest write, while the run is being read.
	lastWrite *node
}

// duty says who does a write.
type duty uint8

const (
	// byJob writes are done by a script of their owner.
	byJob duty = iota
	byLoad
	// ifRead writes become byJob if a script reads what they leave.
	ifRead
	// withReader writes fill a temporary table, so each script that reads it does them for itself.
	withReader
	never
)

// node is a step and its place in a run.
type node struct {
	step     program.Step
	run      *run
	position int
	// end is the position of the last step nested in this one.
	end    int
	parent *node
	inElse bool
	// loop is the outermost loop around the step.
	loop *node

	reads []program.TableName
	uses  []string
	// counted is the write whose row count the step reads.
	counted *node
	// clocked, passed and numbered say that it reads the clock, a parameter, and a sequence.
	clocked, passed, numbered bool

	writes bool
	table  program.TableName
	// owner is the job whose work the step is.
	owner finding.Place
	duty  duty
	// reason holds if no script does the write.
	reason Reason
	// loads are the indexes of those that have the step, and scripted says that a job's script has it.
	loads    []int
	scripted bool
	// guardsLoad marks a check that stops the run before a load which does not have it, so that it needs a script.
	guardsLoad bool
	// guess is a finding for the script that has the step.
	guess *finding.Finding
}

func newRun(source *program.Run) *run {
	r := &run{Run: source, writes: map[program.TableName][]*node{}, sets: map[string][]*node{}}
	r.add(source.Steps, nil, false)
	return r
}

func (r *run) place() finding.Place { return finding.Place{File: r.File, Job: r.Name} }

func (r *run) add(steps []program.Step, parent *node, inElse bool) {
	for _, step := range steps {
		if _, harmless := step.(*program.Harmless); harmless {
			continue
		}
		n := r.newNode(step, parent, inElse)
		switch step := step.(type) {
		case *program.ForEach:
			r.add(step.Body, n, false)
		case *program.If:
			r.add(step.Then, n, false)
			r.add(step.Else, n, true)
		case *program.Assign:
			r.sets[step.Variable] = append(r.sets[step.Variable], n)
		case *program.Fetch:
			for _, variable := range append(slices.Clone(step.Into), step.Found) {
				r.sets[variable] = append(r.sets[variable], n)
			}
		}
		n.end = len(r.nodes) - 1
		if n.table, n.writes = program.Written(step); n.writes {
			r.writes[n.table], r.lastWrite = append(r.writes[n.table], n), n
		}
	}
}

func (r *run) newNode(step program.Step, parent *node, inElse bool) *node {
	n := &node{step: step, run: r, position: len(r.nodes), parent: parent, inElse: inElse, reason: Unread}
	r.nodes = append(r.nodes, n)
	if parent != nil {
		n.loop = parent.loop
		if _, isLoop := parent.step.(*program.ForEach); isLoop && n.loop == nil {
			n.loop = parent
		}
	}
	(&program.Visitor{
		OnScan: func(scan *program.Scan) {
			if !slices.Contains(n.reads, scan.Table) {
				n.reads = append(n.reads, scan.Table)
			}
		},
		OnExpr: func(e program.Expr) {
			switch e := e.(type) {
			case *program.Variable:
				n.uses = append(n.uses, e.Name)
			case *program.Param:
				n.passed = true
			case *program.Clock:
				n.clocked = true
			case *program.NextValue:
				n.numbered = true
			case *program.RowCount:
				n.counted = r.lastWrite
			}
		},
	}).Step(step)
	return n
}

func (n *node) job() finding.Place { return jobOf(n.step.Head().Place) }

func jobOf(place finding.Place) finding.Place { return finding.Place{File: place.File, Job: place.Job} }

// horizon is the position up to which later steps can come before this one, in an earlier pass.
func (n *node) horizon() int {
	if n.loop != nil {
		return n.loop.end
	}
	return n.position - 1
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

func (n *node) empties() bool {
	switch step := n.step.(type) {
	case *program.Truncate:
		return true
	case *program.Delete:
		return step.Where == nil
	}
	return false
}

// movesRows reports whether a write takes its rows from another table, or is repeated for the rows of one.
func (n *node) movesRows() bool {
	return n.loop != nil || slices.ContainsFunc(n.reads, func(table program.TableName) bool { return table != n.table })
}

// touched returns the tables whose rows a step depends on.
func (n *node) touched() []program.TableName {
	if n.writes && !slices.Contains(n.reads, n.table) {
		return append(slices.Clip(n.reads), n.table)
	}
	return n.reads
}

func upTo(nodes []*node, position int) []*node {
	i, _ := slices.BinarySearchFunc(nodes, position+1, func(n *node, position int) int { return n.position - position })
	return nodes[:i]
}

// visible returns those of some steps whose effect a step can see: back to the last that always replaces all before it.
func (n *node) visible(nodes []*node, replaces func(*node) bool) (seen []*node, whole bool) {
	nodes = upTo(nodes, n.horizon())
	for i, earlier := range slices.Backward(nodes) {
		if replaces(earlier) && earlier.dominates(n) {
			return nodes[i:], true
		}
	}
	return nodes, false
}

func (n *node) setters() (setters []*node) {
	for _, variable := range n.uses {
		seen, _ := n.visible(n.run.sets[variable], func(setter *node) bool {
			fetch, isFetch := setter.step.(*program.Fetch)
			return !isFetch || fetch.Found == ""
		})
		setters = append(setters, seen...)
	}
	return setters
}

// fillers returns the writes of the run whose rows the step reads in a table. whole says that there can be no others.
func (n *node) fillers(table program.TableName) (writes []*node, whole bool) {
	return n.visible(n.run.writes[table], (*node).empties)
}

// support adds to a set a step and what its script has to work out for it: the conditions and loops around it, its
// variables, and the temporary tables that it reads. It calls added, unless that is nil, for each new member.
func (d *divider) support(n *node, set map[*node]bool, added func(*node)) {
	for todo := []*node{n}; len(todo) > 0; {
		n, todo = todo[len(todo)-1], todo[:len(todo)-1]
		if n == nil || set[n] {
			continue
		}
		if set[n] = true; added != nil {
			added(n)
		}
		todo = append(append(todo, n.parent), n.setters()...)
		if n.counted != nil && n.counted.duty == withReader {
			todo = append(todo, n.counted)
		}
		for _, table := range n.touched() {
			if d.isTemporary(table) {
				fillers, _ := n.fillers(table)
				todo = append(todo, fillers...)
			}
		}
	}
}

// treeOf rebuilds some steps of one run, which are in order, as a tree.
func treeOf(nodes []*node) []program.Step {
	children := map[*node][]*node{}
	for _, n := range nodes {
		children[n.parent] = append(children[n.parent], n)
	}
	var build func(parent *node, inElse bool) []program.Step
	build = func(parent *node, inElse bool) (steps []program.Step) {
		for _, n := range children[parent] {
			if n.inElse != inElse {
				continue
			}
			step := n.step
			switch nesting := step.(type) {
			case *program.ForEach:
				loop := *nesting
				loop.Body = build(n, false)
				step = &loop
			case *program.If:
				branch := *nesting
				branch.Then, branch.Else = build(n, false), build(n, true)
				step = &branch
			}
			steps = append(steps, step)
		}
		return steps
	}
	return build(nil, false)
}
