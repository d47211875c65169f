package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// joinKey pairs a value with a column of the right side.
type joinKey struct {
	left  program.Expr
	right string
	// nullsMatch is set where both can be null: the parallel engine takes two nulls for equal keys.
	nullsMatch bool
	ignoreCase bool
}

// witness returns a column of the right side that is never null in a matched row, or "".
func witness(keys []joinKey) string {
	if i := slices.IndexFunc(keys, func(key joinKey) bool { return !key.nullsMatch }); i >= 0 {
		return keys[i].right
	}
	return ""
}

// side makes a flow fit to be joined beside another relation. missing holds where it gave no row.
func (t *translation) side(f *flow, link *graph.Link, witness string, beside program.Relation) (side *flow, missing program.Expr) {
	if _, ok := f.field(witness); !ok {
		witness = f.names().claim("matched")
		f = f.plus(field{name: witness, value: program.Int(1), dataType: numberType, propagated: true})
	}
	if !f.isBare() || holds(beside, f.from) || link.Kind == graph.Reference && len(f.order) > 0 {
		order := f.order
		f = t.enclose(f, link.Name)
		if link.Kind == graph.Reference {
			// The subquery's order says which match is the first.
			f.from.(*program.Derived).Query.(*program.Select).OrderBy = order
		}
	}
	c, _ := f.field(witness)
	missing = program.Apply(program.IsNull, c.value)
	t.absences[missing] = true
	return f, missing
}

func holds(from, relation program.Relation) bool {
	if join, ok := from.(*program.Join); ok {
		return holds(join.Left, relation) || holds(join.Right, relation)
	}
	return aliasOf(from) == aliasOf(relation)
}

func aliasOf(relation program.Relation) string {
	switch r := relation.(type) {
	case *program.Scan:
		return r.Alias
	case *program.Derived:
		return r.Alias
	}
	return ""
}

// relation returns the flow's FROM clause, or one row if it has none.
func (t *translation) relation(f *flow) program.Relation {
	if f.from != nil {
		return f.from
	}
	return t.enclose(&flow{}, "one_row").from
}

func (n node) pairs(keys []joinKey, right *flow) program.Expr {
	var tests []program.Expr
	for _, key := range keys {
		op := program.Equal
		if key.nullsMatch {
			op = program.Same
		}
		other := n.columnsNamed(right, []string{key.right})[0].value
		if !key.ignoreCase {
			n.keyValues[other] = key.left
		}
		tests = append(tests, n.formats().Compare(op, folded(key.left, key.ignoreCase), folded(other, key.ignoreCase)))
	}
	return program.AllOf(tests...)
}

func folded(e program.Expr, ignoreCase bool) program.Expr {
	if ignoreCase {
		return &program.Call{Dialect: program.DataStage, Name: "upcase", Args: []program.Expr{e}}
	}
	return e
}

func ignoresCase(p graph.Property) bool {
	return p.Options.Value(`ci\cs`) == "ci" || p.Options.Value("ci-cs") == "ci"
}

// padded gives the columns that cannot be null the zero of their type where their row is missing.
func padded(fields []field, missing program.Expr) []field {
	fields = slices.Clone(fields)
	for i, c := range fields {
		if !c.nullable {
			fields[i].value = choose(missing, zeroOf(c.dataType), c.value)
		}
	}
	return fields
}

func zeroOf(t program.Type) program.Expr {
	switch {
	case t.IsNumeric():
		return program.Int(0)
	case t.Kind == program.DayType:
		return &program.Literal{Kind: program.DateLiteral, Text: "0001-01-01"}
	case t.Kind == program.TimestampType:
		return &program.Literal{Kind: program.TimestampLiteral, Text: "0001-01-01 00:00:00"}
	}
	return program.Text("")
}

// pairing is two flows joined on columns of the same names.
type pairing struct {
	rows *flow
	// left and right are the fields of the sides. Each is null where its side is missing.
	left, right               []field
	leftMissing, rightMissing program.Expr
}

func (n node) pair(kind program.JoinKind, left, right *flow, links [2]*graph.Link, names graph.Properties) pairing {
	p := pairing{}
	width := len(left.fields)
	if kind == program.FullJoin {
		left, p.leftMissing = n.side(left, links[0], "", nil)
	}
	var keys []joinKey
	for _, name := range names {
		l, r := n.columnsNamed(left, []string{name.Value})[0], n.columnsNamed(right, []string{name.Value})[0]
		keys = append(keys, joinKey{left: l.value, right: r.name, nullsMatch: l.nullable && r.nullable, ignoreCase: ignoresCase(name)})
	}
	present := witness(keys)
	if kind == program.FullJoin {
		present = ""
	}
	side, missing := n.side(right, links[1], present, left.from)
	p.left, p.right, p.rightMissing = left.fields[:width], side.fields[:len(right.fields)], missing
	p.rows = left.with(slices.Concat(p.left, p.right))
	p.rows.from = &program.Join{Kind: kind, Left: n.relation(left), Right: side.from, On: n.pairs(keys, side)}
	p.rows.trail = n.joined(left.trail, right.trail, links[1])
	p.rows.note(n.splitPairs(links, valuesOf(names))...)
	// The stage sorts the rows again unless they come by its keys.
	if kind == program.FullJoin || !startsWith(left.order, keys) {
		p.rows.order = nil
	}
	return p
}

func startsWith(order []program.Order, keys []joinKey) bool {
	return len(order) > len(keys) && !slices.ContainsFunc(keys, func(key joinKey) bool {
		return !slices.ContainsFunc(order[:len(keys)], func(o program.Order) bool { return isSame(o.Value, folded(key.left, key.ignoreCase)) })
	})
}

var joinKinds = map[string]program.JoinKind{
	"": program.InnerJoin, "innerjoin": program.InnerJoin, "leftouterjoin": program.LeftJoin,
	"rightouterjoin": program.RightJoin, "fullouterjoin": program.FullJoin,
}

func (n node) join() outlet {
	kind, known := joinKinds[strings.ToLower(n.option("operator"))]
	links := slices.Clone(n.stage.Inputs)
	switch {
	case !known || len(n.stage.Properties.All("key")) == 0:
		return n.refuse("its join type or its keys are not known")
	case kind == program.FullJoin:
		return n.fullJoin()
	case kind == program.RightJoin:
		slices.Reverse(links)
		kind = program.LeftJoin
	}
	return n.mapped(n.chain(kind, links))
}

// chain joins each further link to the first. Keys come out once, with the first link's values.
func (n node) chain(kind program.JoinKind, links []*graph.Link) (*flow, scope) {
	rows, keys := n.input(links[0]), n.stage.Properties.All("key")
	s := scopeOf(links[0].Name, rows)
	for _, link := range links[1:] {
		p := n.pair(kind, rows, n.input(link), [2]*graph.Link{links[0], link}, keys)
		fields := except(p.right, n.stage.Properties.Values("key"))
		if kind == program.LeftJoin {
			fields = padded(fields, p.rightMissing)
		}
		s.add(link.Name, fields)
		rows = p.rows.with(slices.Concat(p.left, fields))
	}
	return rows, s
}

// fullJoin keeps the keys of both sides, under the prefixes that the stage gives them.
func (n node) fullJoin() outlet {
	links := n.stage.Inputs
	if len(links) != 2 {
		return n.refuse("a full join of %d links is not translated", len(links))
	}
	p := n.pair(program.FullJoin, n.input(links[0]), n.input(links[1]), [2]*graph.Link(links), n.stage.Properties.All("key"))
	s := scope{}
	for i, fields := range [][]field{padded(p.left, p.leftMissing), padded(p.right, p.rightMissing)} {
		s.add(links[i].Name, fields)
		for _, c := range fields {
			c.name = []string{"leftrec_", "rightrec_"}[i] + c.name
			s.add("", []field{c})
		}
	}
	return n.mapped(p.rows, s)
}

// merge sends the rows of each update link that no master takes to that link's reject link.
func (n node) merge() outlet {
	keys := n.stage.Properties.All("key")
	if len(keys) == 0 {
		return n.refuse("its keys are not known")
	}
	kind := program.LeftJoin
	if n.option(`dropBadMasters\keepBadMasters`) == "dropBadMasters" {
		kind = program.InnerJoin
	}
	merged := n.mapped(n.chain(kind, n.stage.Inputs))
	rejects := slices.DeleteFunc(slices.Clone(n.stage.Outputs), func(link *graph.Link) bool { return link.Kind != graph.Reject })
	return func(link *graph.Link) *flow {
		i := slices.Index(rejects, link)
		switch {
		case i < 0:
			return merged(link)
		case i+1 >= len(n.stage.Inputs):
			return n.blind(link, n.finding(finding.UnknownStage, link, "it has more reject links than update links"))
		}
		master, update := n.stage.Inputs[0], n.stage.Inputs[i+1]
		p := n.pair(program.LeftJoin, n.input(update), n.input(master), [2]*graph.Link{update, master}, keys)
		unused := p.rows.with(p.left).filtered(p.rightMissing)
		return n.project(unused, link, scopeOf(update.Name, unused))
	}
}
