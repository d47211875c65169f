package datastage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// route sends the rows that pass a test to the output with this number.
type route struct {
	output int
	test   program.Expr
}

// routed is the outlet of Filter and Switch. A reject link takes the rows that pass no test.
func (n node) routed(in *flow, routes []route, firstOnly bool) outlet {
	s := scopeOf(n.stage.Inputs[0].Name, in)
	numbered := slices.DeleteFunc(slices.Clone(n.stage.Outputs), func(link *graph.Link) bool { return link.Kind == graph.Reject })
	return func(link *graph.Link) *flow {
		var earlier, own []program.Expr
		for _, r := range routes {
			test := r.test
			if firstOnly {
				test = program.AllOf(noneOf(earlier), test)
			}
			if r.output == slices.Index(numbered, link) {
				own = append(own, test)
			}
			earlier = append(earlier, r.test)
		}
		if link.Kind == graph.Reject {
			own = []program.Expr{noneOf(earlier)}
		}
		return n.project(n.tested(in.filtered(anyOf(own)), link), link, s)
	}
}

func (n node) filter() outlet {
	link, in := n.only()
	r := n.reader(scopeOf(link.Name, in))
	var routes []route
	for i, clause := range n.stage.Properties.All("where") {
		output, err := strconv.Atoi(cmp.Or(clause.Options.Value("target"), strconv.Itoa(i)))
		if err != nil || output < 0 || strings.TrimSpace(clause.Value) == "" {
			return n.refuse("clause %d or its output link cannot be read", i+1)
		}
		what := "the clause " + strconv.Quote(clause.Value)
		test := r.condition(transformer.Where, n.parameters.expand(clause.Value), nil, what)
		r.notes = append(r.notes, n.parameters.notesOn(clause.Value)...)
		routes = append(routes, route{output, test})
	}
	return n.routed(in.noted(r.taken()...), routes, n.isSet("first"))
}

// rankingNulls gives a comparison the meaning that it has in a Filter, where null is the lowest value unless the
// stage says highest. The result is true exactly when the stage's test is.
func (r *reader) rankingNulls(test *program.Operation) program.Expr {
	nullTest := func(operand program.Expr) program.Expr {
		if neverNull(operand) || !program.Contains(operand, func(e program.Expr) bool { return slices.Contains(r.nullable, e) }) {
			return nil
		}
		return program.Apply(program.IsNull, operand)
	}
	lower, higher := nullTest(test.Args[0]), nullTest(test.Args[len(test.Args)-1])
	if test.Op == program.Greater || test.Op == program.GreaterOrEqual {
		lower, higher = higher, lower
	}
	passes, other := lower, higher
	if r.option("nulls") == "last" {
		passes, other = higher, lower
	}
	switch both := passes != nil && other != nil; {
	case test.Op == program.Equal && both:
		return program.Apply(program.Same, test.Args...)
	case test.Op == program.NotEqual && both:
		return program.Differs(test.Args[0], test.Args[1])
	case test.Op == program.NotEqual:
		return program.AnyOf(test, passes, other)
	case (test.Op == program.Less || test.Op == program.Greater) && both:
		return program.AnyOf(test, program.AllOf(passes, not(other)))
	case test.Op >= program.Less && test.Op <= program.GreaterOrEqual:
		return program.AnyOf(test, passes)
	}
	return test
}

func neverNull(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return e.Kind != program.NullLiteral
	case *program.Case:
		return neverNull(e.Else) && !slices.ContainsFunc(e.Whens, func(w program.When) bool { return !neverNull(w.Then) })
	}
	return false
}

// switchCases reads cases written as value or value=output.
func (n node) switchCases() outlet {
	_, in := n.only()
	selector, cases := cmp.Or(n.option("key"), n.option("selector")), n.stage.Properties.Values("case")
	for _, p := range n.stage.Properties {
		cases = append(cases, p.Options.Values("case")...)
	}
	if selector == "" || len(cases) == 0 || slices.Contains([]string{"auto", "hash"}, n.option("selection")) {
		return n.refuse("its selector or its cases are not known")
	}
	value := n.columnsNamed(in, []string{selector})[0].value
	anyCase := n.option(`ci\cs`) == "ci" || slices.ContainsFunc(n.stage.Properties.All("key"), ignoresCase)
	var routes []route
	for i, text := range cases {
		constant, target, _ := strings.Cut(text, "=")
		output, err := strconv.Atoi(cmp.Or(strings.TrimSpace(target), strconv.Itoa(i)))
		if err != nil || output < 0 {
			return n.refuse("the output link of case %s is not known", text)
		}
		wanted := n.parameters.substitute(strings.Trim(constant, ` "'`))
		routes = append(routes, route{output, n.formats().Compare(program.Equal, folded(value, anyCase), folded(wanted, anyCase))})
	}
	doubt := n.finding(finding.UnverifiedEncoding, nil, "the cases of %s were read as %s", selector, strings.Join(cases, ", "))
	if action := n.option("ifNotFound"); !slices.Contains([]string{"ignore", "drop", "allow"}, action) && !slices.ContainsFunc(n.stage.Outputs, takesFailures) {
		var tests []program.Expr
		for _, r := range routes {
			tests = append(tests, r.test)
		}
		if discarded := n.option("discard"); discarded != "" {
			tests = append(tests, n.formats().Compare(program.Equal, value, program.Text(discarded)))
		}
		n.stopOn(unmatchedCase, n.stage.Inputs[0], in, noneOf(tests), n.columnsNamed(in, []string{selector}),
			"a row fits no case of stage %s, which aborts job %s", n.stage.Name, n.job.Name)
	}
	return n.routed(in.noted(doubt), routes, false)
}

func (n node) funnel() outlet {
	return func(link *graph.Link) *flow {
		var branches []*flow
		for _, input := range n.stage.Inputs {
			in := n.input(input)
			branches = append(branches, n.project(in, link, scopeOf(input.Name, in)))
		}
		switch n.option("operator") {
		case "sortfunnel":
			return n.sorted(n.unite(branches, link), sortKeys(n.stage.Properties))
		case "sequence":
			return n.inSequence(branches, link)
		}
		return n.unite(branches, link)
	}
}

// inSequence unites flows one after the other, which is how a job prefers one source to the next.
func (n node) inSequence(branches []*flow, link *graph.Link) *flow {
	name := branches[0].names().claim("input_number")
	var within []graph.SortKey
	for i, branch := range branches {
		keys := branch.sortKeys()
		if len(within) == 0 {
			within = keys
		}
		if len(branch.order) > 0 && (len(keys) < len(branch.order) || !slices.Equal(keys, within)) {
			branch = branch.noted(n.finding(finding.StageApproximated, link, "the HQL does not keep the order of the rows of link %s", n.stage.Inputs[i].Name))
		}
		branches[i] = branch.plus(field{name: name, value: program.Int(i + 1), dataType: numberType})
	}
	united := n.sorted(n.unite(branches, link), append([]graph.SortKey{{Column: name}}, within...))
	return united.with(except(united.fields, []string{name}))
}

// sortKeys is as much of the order of the rows as their own columns tell.
func (f *flow) sortKeys() (keys []graph.SortKey) {
	for _, key := range f.order {
		i := slices.IndexFunc(f.fields, func(c field) bool { return isSame(c.value, key.Value) })
		if i < 0 {
			break
		}
		keys = append(keys, graph.SortKey{Column: f.fields[i].name, Descending: key.Descending, NullsLast: !key.NullsFirst})
	}
	return keys
}

// unite appends flows by column name. The first gives the columns.
func (n node) unite(branches []*flow, link *graph.Link) *flow {
	united := branches[0].with(slices.Clone(branches[0].fields))
	if len(branches) == 1 {
		return united
	}
	var names []string
	for _, c := range united.fields {
		names = append(names, c.name)
	}
	var query program.Query = united.query()
	for _, branch := range branches[1:] {
		aligned := branch.with(n.columnsNamed(branch, names))
		query = &program.SetOp{Kind: program.UnionAll, Left: query, Right: aligned.query()}
		united.trail = united.unitedWith(branch.trail)
		for i, c := range aligned.fields {
			if n.mayBeEmpty(c.value) {
				united.fields[i].value = c.value
			}
		}
	}
	alias := n.aliases.claim(identifier(link.Name))
	return n.over(united, &program.Derived{Query: query, Alias: alias}, alias)
}
