package datastage

import (
	"maps"
	"slices"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// edge is the first or last row of each group that the leading sort keys make.
type edge struct {
	keys int
	last bool
}

// groups finds the expressions of a Transformer that only ask whether a sorted row starts or ends its group.
// A first reading of the stage gathers them, and a second has the rows ranked.
type groups struct {
	// order is that of the rows, and tests what holds at each edge. Only the second reading has tests.
	order []program.Order
	tests map[edge]program.Expr
	// earlier maps what a variable holds from the row before to its name.
	earlier map[program.Expr]string
	// compared holds what each variable's earlier value is compared with, and starts the edge that this finds.
	compared map[string][]program.Expr
	starts   map[string]edge
	wanted   map[edge]bool
}

func newGroups() *groups {
	return &groups{earlier: map[program.Expr]string{}, compared: map[string][]program.Expr{}, starts: map[string]edge{}, wanted: map[edge]bool{}}
}

// ranking returns the rows with a test for each edge that the first reading found.
func (n node) ranking(g *groups, rows *flow, link *graph.Link) *flow {
	edges, width := slices.SortedFunc(maps.Keys(g.wanted), compareEdges), len(rows.fields)
	for _, e := range edges {
		var reached program.Expr
		rows, reached = n.ranked(rows, link, rows.order[:e.keys], e.last)
		rows = rows.plus(field{name: rows.names().claim("group_rank"), value: program.Operands(reached)[0], dataType: numberType})
	}
	g.order, g.tests = rows.order, map[edge]program.Expr{}
	for i, e := range edges {
		g.tests[e] = program.Apply(program.Equal, rows.fields[width+i].value, program.Int(1))
	}
	return rows.with(rows.fields[:width])
}

func compareEdges(a, b edge) int {
	if a.keys != b.keys || a.last == b.last {
		return a.keys - b.keys
	}
	return map[bool]int{false: -1, true: 1}[a.last]
}

// lastInGroup is LastRowInGroup, or nil if the rows are not known to be sorted by the column.
func (g *groups) lastInGroup(column program.Expr) program.Expr {
	position := g.position(column)
	if position < 0 {
		return nil
	}
	e := edge{keys: position + 1, last: true}
	g.wanted[e] = true
	return g.tests[e]
}

func (g *groups) position(value program.Expr) int {
	return slices.IndexFunc(g.order, func(key program.Order) bool { return isSame(key.Value, value) })
}

// comparison is the meaning of = or <> between a sort key and its value in the row before, or else nil.
func (g *groups) comparison(test *program.Operation) program.Expr {
	for i, operand := range test.Args {
		name, ok := g.earlier[operand]
		if !ok {
			continue
		}
		g.compared[name] = append(g.compared[name], test.Args[1-i])
		if start := g.tests[g.starts[name]]; start != nil && test.Op == program.Equal {
			return not(start)
		} else if start != nil {
			return start
		}
	}
	return nil
}

// findStarts takes the variables that only remember sort keys, if together they remember the leading ones.
func (r *reader) findStarts() {
	g := r.groups
	remembered, starts := map[int]bool{}, map[string]edge{}
	for name, others := range g.compared {
		positions := g.keysIn(r.scope[name].value)
		if len(positions) == 0 || slices.ContainsFunc(others, func(other program.Expr) bool { return !slices.Equal(g.keysIn(other), positions) }) {
			continue
		}
		for _, position := range positions {
			remembered[position] = true
		}
		starts[name] = edge{keys: slices.Max(positions) + 1}
	}
	for position := range remembered {
		if position >= len(remembered) {
			return
		}
	}
	for name, e := range starts {
		g.starts[name], g.wanted[e] = e, true
	}
}

// keysIn returns the positions of the sort keys that a value is made of, or nil if it reads anything else.
func (g *groups) keysIn(value program.Expr) (positions []int) {
	if position := g.position(value); position >= 0 {
		return []int{position}
	}
	if !keepsApart(value) {
		return nil
	}
	for _, operand := range program.Operands(value) {
		if _, constant := operand.(*program.Literal); constant {
			continue
		}
		more := g.keysIn(operand)
		if more == nil {
			return nil
		}
		positions = append(positions, more...)
	}
	return positions
}

// keepsApart reports whether an operation only respells keys, so that different ones stay different.
func keepsApart(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Cast:
		return e.To.IsText()
	case *program.Operation:
		return e.Op == program.StrictConcat
	case *program.Call:
		return e.Is(program.Coalesces | program.Trims)
	}
	return false
}

func (r *reader) groupNotes() []finding.Finding {
	var notes []finding.Finding
	for name := range r.groups.starts {
		notes = append(notes, r.finding(finding.StageApproximated, nil,
			"stage variable %s holds a sort key of the row before; comparing with it was read as a test for the first row of a group", name))
	}
	return notes
}
