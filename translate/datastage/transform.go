package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// inlineSize is the most nodes that a value may have and still be repeated in the next Transformer's expressions.
const inlineSize = 40

func (n node) transformer() outlet {
	if n.stage.LoopCondition != "" {
		return n.refuse("a loop makes several rows from one")
	}
	if stream, _ := n.streamAndReferences(); stream == nil {
		return n.refuse("it has no stream input")
	}
	g := newGroups()
	flows := n.transform(g)
	if len(g.wanted) > 0 {
		flows = n.transform(g)
	}
	return func(link *graph.Link) *flow { return flows[link] }
}

func (n node) transform(g *groups) map[*graph.Link]*flow {
	rows, r := n.transformerInputs(g)
	if r.variables(func() {}); r.repeatsTooMuch(rows) {
		rows, r = n.transformerInputs(g)
		r.variables(func() { rows = r.withVariablesAsColumns(rows) })
	}
	if len(g.tests) == 0 {
		r.findStarts()
	}
	rows = rows.noted(append(r.taken(), r.groupNotes()...)...)
	flows := map[*graph.Link]*flow{}
	var earlier []program.Expr
	for _, link := range n.stage.Outputs {
		if takesFailures(link) {
			flows[link] = n.failedRows(link)
			continue
		}
		r.scope["rejected"] = flag(noneOf(earlier))
		constraint := r.condition(transformer.Condition, link.Constraint, link, "the constraint of link "+link.Name)
		if link.Otherwise {
			constraint = program.AllOf(noneOf(earlier), constraint)
		}
		if earlier = append(earlier, constraint); constraint != nil {
			r.scope[strings.ToLower(link.Name)+".rejected"] = flag(noneOf([]program.Expr{constraint}))
		}
		// What is in doubt about a constraint also decides which rows are left for later links.
		rows = rows.noted(r.taken()...)
		if flows[link] = r.derive(rows.filtered(constraint), link); constraint != nil {
			flows[link] = n.tested(flows[link], link)
		}
	}
	r.stopOnEqualNumbers(rows)
	return flows
}

func flag(cond program.Expr) field {
	if cond == nil {
		return field{value: program.Int(1)}
	}
	return field{value: choose(cond, program.Int(1), program.Int(0))}
}

// transformerInputs joins a server Transformer's reference links to its stream. A miss leaves every column null.
func (n node) transformerInputs(g *groups) (*flow, *reader) {
	stream, references := n.streamAndReferences()
	rows := n.input(stream)
	if slices.ContainsFunc(rows.fields, func(c field) bool { return exceeds(c.value, inlineSize) }) {
		rows = n.enclose(rows, stream.Name)
	}
	rows = n.ranking(g, rows, stream)
	r := n.reader(scopeOf(stream.Name, rows))
	r.groups = g
	for _, link := range references {
		found := r.lookUp(rows, link, nil)
		rows = found.rows
		for i := range found.fields {
			found.fields[i].nullable = true
		}
		r.scope.add(link.Name, found.fields)
		r.scope[strings.ToLower(link.Name)+".notfound"] = flag(found.missing)
	}
	return rows, r
}

func (r *reader) derive(rows *flow, link *graph.Link) *flow {
	values := make([]entering, len(link.Columns))
	for i, column := range link.Columns {
		values[i] = entering{column, r.keyFromParameter(r.derivation(column, link), column, link)}
	}
	out := r.onto(link, rows, values, r.scope).propagating(link, rows.fields).noted(r.taken()...)
	if link.RowLimit > 0 {
		r.stopAfterRows(link, out)
	}
	return out
}

// keyFromParameter reads a parameter plus the row's number as a generated key: whatever runs the job passes the highest so far.
func (r *reader) keyFromParameter(value program.Expr, column graph.Column, link *graph.Link) program.Expr {
	isParameter := func(e program.Expr) bool {
		_, ok := e.(*program.Param)
		return ok
	}
	sum, ok := value.(*program.Operation)
	if !ok || sum.Op != program.Add && sum.Op != program.Subtract ||
		!program.Contains(sum, isRowNumber) || !program.Contains(sum, isParameter) || program.Contains(sum, isColumn) {
		return value
	}
	r.notes = append(r.notes, r.finding(finding.StageApproximated, link,
		"column %s counts on from a parameter, which was taken to hold the highest key so far", column.Name))
	return &program.NextValue{Sequence: r.sequenceName()}
}

func (r *reader) derivation(column graph.Column, link *graph.Link) program.Expr {
	if strings.TrimSpace(column.Derivation) != "" {
		return r.read(transformer.Value, column.Derivation, link, "the derivation of "+column.Name)
	}
	same, ok := r.scope.find(column)
	unfinished := r.stage.Type == graph.Transformer && !link.Propagates
	// A date may as well have been meant to get the time of the run.
	if !ok || unfinished && same.dataType.IsTemporal() {
		return r.refused(finding.Unsupported, link, "column %s of link %s has no derivation", column.Name, link.Name)
	}
	if r.resolved[same.value] = true; unfinished {
		r.notes = append(r.notes, r.finding(finding.StageMended, link,
			"column %s of link %s has no derivation; it was given the input column of that name", column.Name, link.Name))
	}
	return same.value
}

// variables evaluates the stage variables from the top down. Until its turn, each holds the last row's value.
func (r *reader) variables(afterLongOne func()) {
	previous := make([]program.Expr, len(r.stage.Variables))
	for i, v := range r.stage.Variables {
		previous[i] = r.refused(finding.StatefulVariable, nil, "stage variable %s carries a value from one row to the next", v.Name)
		if strings.TrimSpace(v.Derivation) == "" {
			previous[i] = r.initial(v)
		} else {
			r.groups.earlier[previous[i]] = strings.ToLower(v.Name)
		}
		r.scope[strings.ToLower(v.Name)] = field{value: previous[i]}
	}
	for i, v := range r.stage.Variables {
		if strings.TrimSpace(v.Derivation) == "" {
			continue
		}
		value := r.read(transformer.Value, v.Derivation, nil, "stage variable "+v.Name)
		if count := r.counter(v, value, previous[i]); count != nil {
			value = count
		}
		r.scope[strings.ToLower(v.Name)] = field{value: r.formats().Convert(value, r.variableType(v))}
		if exceeds(value, shortVariable) {
			afterLongOne()
		}
	}
}

// variableType is unknown in a server job, whose variables take any value.
func (r *reader) variableType(v graph.Variable) program.Type {
	if r.job.Kind == graph.Server {
		return program.Type{}
	}
	return typeOf(v.Type)
}

func (r *reader) initial(v graph.Variable) program.Expr {
	if strings.TrimSpace(v.Initial) == "" {
		return zeroOf(typeOf(v.Type))
	}
	return r.formats().Convert(r.read(transformer.Value, v.Initial, nil, "the initial value of "+v.Name), r.variableType(v))
}

// counter returns the value of a variable that only counts rows, or nil.
func (r *reader) counter(v graph.Variable, value, previous program.Expr) program.Expr {
	fromInitial := func() program.Expr {
		if initial := r.initial(v); !isConstant(initial, "0") && !isConstant(initial, "") {
			return program.Apply(program.Add, r.formats().Convert(initial, numberType), &program.RowNumber{})
		}
		return &program.RowNumber{}
	}
	if increments(value, previous) {
		return fromInitial()
	}
	choice, ok := value.(*program.Case)
	if !ok || len(choice.Whens) != 1 {
		return nil
	}
	when := choice.Whens[0]
	switch {
	case isFirstRow(when.Cond) && increments(choice.Else, previous):
		return countFrom(when.Then)
	case increments(when.Then, previous) && choice.Else == previous, when.Then == previous && increments(choice.Else, previous):
		r.notes = append(r.notes, r.finding(finding.StageApproximated, nil,
			"stage variable %s counts only some rows; it was read as a number that differs in every row", v.Name))
		return fromInitial()
	}
	return nil
}

func increments(e, previous program.Expr) bool {
	sum, ok := e.(*program.Operation)
	return ok && sum.Op == program.Add &&
		(sum.Args[0] == previous && isConstant(sum.Args[1], "1") || sum.Args[1] == previous && isConstant(sum.Args[0], "1"))
}

func isFirstRow(cond program.Expr) bool {
	test, ok := cond.(*program.Operation)
	return ok && test.Op == program.Equal && isRowNumber(test.Args[0]) && isConstant(test.Args[1], "1")
}
