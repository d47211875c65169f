package datastage

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func sortKeys(properties graph.Properties) []graph.SortKey {
	var keys []graph.SortKey
	for _, key := range properties.All("key") {
		keys = append(keys, graph.SortKey{
			Column: key.Value, Descending: key.Options.Value(`asc\desc`) == "desc",
			CaseInsensitive: ignoresCase(key), NullsLast: key.Options.Value("nulls") == "last",
		})
	}
	return keys
}

func (n node) orderBy(f *flow, keys []graph.SortKey) []program.Order {
	var order []program.Order
	for _, key := range keys {
		value := n.columnsNamed(f, []string{key.Column})[0].value
		order = append(order, program.Order{Value: folded(value, key.CaseInsensitive), Descending: key.Descending, NullsFirst: !key.NullsLast})
	}
	return order
}

// sorted is a stable sort: the earlier order still breaks ties.
func (n node) sorted(f *flow, keys []graph.SortKey) *flow {
	out, order := f.clone(), n.orderBy(f, keys)
	out.order = slices.Concat(order, beyond(f.order, order))
	return out
}

// beyond returns the sort keys that are not among the given ones.
func beyond(order, keys []program.Order) []program.Order {
	return slices.DeleteFunc(slices.Clone(order), func(o program.Order) bool {
		return slices.ContainsFunc(keys, func(key program.Order) bool { return isSame(key.Value, o.Value) })
	})
}

func isSame(a, b program.Expr) bool { return program.EqualExpr(a, b) }

// ranked numbers the rows of each key from 1, in their order or against it.
func (n node) ranked(f *flow, link *graph.Link, keys []program.Order, backwards bool) (*flow, program.Expr) {
	if spreadOf(link).Method != graph.Auto {
		f = f.noted(n.splitGroups(link, f.columnsOf(keys))...)
	}
	window := &program.Window{OrderBy: beyond(f.order, keys)}
	for _, key := range keys {
		window.PartitionBy = append(window.PartitionBy, key.Value)
	}
	for i, key := range window.OrderBy {
		window.OrderBy[i].Descending, window.OrderBy[i].NullsFirst = key.Descending != backwards, key.NullsFirst != backwards
	}
	if len(window.OrderBy) == 0 {
		for _, c := range f.fields {
			if !program.Contains(c.value, isGenerated) && !neverNull(c.value) {
				window.OrderBy = append(window.OrderBy, beyond([]program.Order{{Value: c.value}}, keys)...)
			}
		}
		switch {
		case len(window.OrderBy) == 0:
			window.OrderBy = keys
		case f.fromFile:
			f = f.noted(n.finding(finding.StageApproximated, link,
				"which row of a key comes first depends on the order in a file; the HQL goes by the other columns"))
		default:
			f = f.noted(n.finding(finding.ArbitraryRow, link, "no sort says which row of a key comes first"))
		}
	}
	rank := field{name: f.names().claim("row_rank"), value: &program.Call{Name: "row_number", Over: window}, dataType: numberType}
	outer := n.enclose(f.plus(rank), link.Name)
	last := len(outer.fields) - 1
	return outer.with(outer.fields[:last]), program.Apply(program.Equal, outer.fields[last].value, program.Int(1))
}

func isGenerated(e program.Expr) bool {
	_, ok := e.(*program.NextValue)
	return ok || isRowNumber(e)
}

func (n node) firstOfEach(f *flow, link *graph.Link, keys []program.Order, backwards bool) *flow {
	rows, isFirst := n.ranked(f, link, keys, backwards)
	return rows.filtered(isFirst)
}

func (n node) sort() outlet {
	link, in := n.only()
	keys := sortKeys(n.stage.Properties)
	rows := n.sorted(in, keys)
	switch {
	case len(keys) == 0:
		return n.refuse("its keys are not known")
	case n.isSet("unique"):
		rows = n.firstOfEach(rows, link, n.orderBy(in, keys), false)
	}
	s, width := scope{}, len(rows.fields)
	var markers []string
	for _, change := range []struct {
		option, marker string
		keys           []graph.SortKey
	}{{"flagKey", "keychange", keys}, {"flagCluster", "clusterkeychange", keys[:presorted(n.stage.Properties)]}} {
		if !n.isSet(change.option) || len(change.keys) == 0 {
			continue
		}
		var isFirst program.Expr
		rows, isFirst = n.ranked(rows, link, n.orderBy(rows, change.keys), false)
		rows = rows.plus(field{name: rows.names().claim(change.marker), value: flag(isFirst).value, dataType: numberType})
		markers = append(markers, change.marker)
	}
	s.add(link.Name, rows.fields)
	for i, marker := range markers {
		s[marker+"()"], s[made+marker] = rows.fields[width+i], rows.fields[width+i]
	}
	return n.mapped(rows, s)
}

// serverSort only orders rows, which matters to few stages after it.
func (n node) serverSort() outlet {
	link, in := n.only()
	rows := in.noted(n.finding(finding.UnverifiedEncoding, nil, "its keys are not read, so the HQL does not go by the order that it gives the rows"))
	rows.order = nil
	return n.mapped(rows, scopeOf(link.Name, rows))
}

// presorted counts the leading keys that a Sort is told not to sort, since the rows come that way.
func presorted(properties graph.Properties) (count int) {
	for _, key := range properties.All("key") {
		if mode := key.Options.Value(`sorted\clustered`); mode != "sorted" && mode != "clustered" {
			break
		}
		count++
	}
	return count
}

func (n node) removeDuplicates() outlet {
	link, in := n.only()
	keys := n.orderBy(in, sortKeys(n.stage.Properties))
	if len(keys) == 0 {
		return n.refuse("its keys are not known")
	}
	rows := n.firstOfEach(in, link, keys, n.option("keep") == "last")
	return n.mapped(rows, scopeOf(link.Name, rows))
}

var aggregates = map[string]string{"max": "max", "min": "min", "sum": "sum", "mean": "avg", "avg": "avg", "count": "count"}

func (n node) aggregate() outlet {
	link, in := n.only()
	properties := n.stage.Properties
	keys, totals := n.columnsNamed(in, properties.Values("key")), n.totals(in)
	if n.stage.Type == graph.ServerAggregator {
		keys, totals = n.serverTotals(in)
	}
	fields, names := slices.Clone(keys), (&flow{fields: keys}).names()
	for _, t := range totals {
		t.name = names.claim(t.name)
		fields = append(fields, t.field)
	}
	grouped := in.with(fields).noted(n.splitGroups(link, properties.Values("key"))...)
	query, alias := grouped.query(), n.aliases.claim(identifier(link.Name))
	for i, key := range keys {
		// A constant key, the usual way to total all rows, makes no groups.
		if _, constant := key.value.(*program.Literal); constant {
			continue
		}
		ignoreCase := slices.ContainsFunc(properties.All("key"), func(p graph.Property) bool { return strings.EqualFold(p.Value, key.name) && ignoresCase(p) })
		if query.GroupBy = append(query.GroupBy, folded(key.value, ignoreCase)); ignoreCase {
			query.Items[i].Value = &program.Call{Name: "min", Args: []program.Expr{key.value}}
		}
	}
	query.Distinct = len(totals) == 0 && len(query.GroupBy) == 0
	rows := n.over(grouped, &program.Derived{Query: query, Alias: alias}, alias).noted(n.roundingNotes(in)...)
	s := scopeOf(link.Name, rows)
	for i, t := range totals {
		s[t.marker], s[made+t.name] = rows.fields[len(keys)+i], rows.fields[len(keys)+i]
	}
	return n.mapped(rows, s)
}

// total is a column that an Aggregator works out, and the marker by which an output can derive it.
type total struct {
	field
	marker string
}

func newTotal(name, function string, of field) total {
	t := total{field{name: strings.ToLower(name), dataType: numberType, nullable: of.nullable && function != "count"}, function + "(" + of.name + ")"}
	t.value = &program.Call{Name: aggregates[function], Args: []program.Expr{of.value}}
	if function == "max" || function == "min" {
		t.dataType = of.dataType
	}
	return t
}

func (n node) totals(in *flow) []total {
	var totals []total
	if n.option("selection") != "reduce" {
		for _, name := range n.stage.Properties.Values("countField") {
			totals = append(totals, total{field{name: strings.ToLower(name), value: &program.Call{Name: "count"}, dataType: numberType}, "reccount()"})
		}
	}
	for _, reduced := range n.stage.Properties.All("reduce") {
		for _, option := range reduced.Options {
			if function := strings.ToLower(option.Name); aggregates[function] != "" && option.Value != "" {
				totals = append(totals, n.calculation(option.Value, function, n.columnsNamed(in, []string{reduced.Value})[0]))
			}
		}
	}
	return totals
}

// roundingNotes names the results that the stage gives fewer decimals than they can have.
func (n node) roundingNotes(in *flow) (notes []finding.Finding) {
	for _, reduced := range n.stage.Properties.All("reduce") {
		of := n.columnsNamed(in, []string{reduced.Value})[0]
		for _, option := range reduced.Options {
			_, digits, _ := strings.Cut(cmp.Or(option.Options.Value("decimal"), reduced.Options.Value("decimal"), n.option("defaultToDecimal")), ",")
			scale, err := strconv.Atoi(strings.TrimSpace(digits))
			function := aggregates[strings.ToLower(option.Name)]
			finer := function == "avg" || of.dataType.Scale > scale || of.dataType.Kind == program.FloatType
			if err == nil && function != "" && function != "count" && option.Value != "" && finer {
				notes = append(notes, n.finding(finding.StageApproximated, nil, "it gives %s %d decimals; the HQL keeps those of the link", option.Value, scale))
			}
		}
	}
	return notes
}

// calculation gives 0 for a group of nulls, unless the stage allows null output.
func (n node) calculation(name, function string, of field) total {
	t := newTotal(name, function, of)
	if of.nullable && of.dataType.IsNumeric() && function != "count" && !n.isSet("nul_res") {
		t.value = &program.Call{Dialect: program.DataStage, Name: "nulltozero", Args: []program.Expr{t.value}}
	}
	return t
}

// serverTotals reads a server Aggregator, where derivations say everything: a plain column is grouped by.
func (n node) serverTotals(in *flow) (keys []field, totals []total) {
	for _, link := range n.stage.Outputs {
		for _, column := range link.Columns {
			function, operand, isTotal := strings.Cut(derivationKey(column), "(")
			if !isTotal {
				keys = append(keys, n.columnsNamed(in, []string{unqualified(function)})...)
				continue
			}
			t := newTotal(column.Name, function, n.columnsNamed(in, []string{unqualified(strings.TrimSuffix(operand, ")"))})[0])
			if aggregates[function] == "" {
				t.value = n.refused(finding.UnknownStage, link, "the function %s is not translated", function)
			}
			totals = append(totals, t)
		}
	}
	return keys, totals
}
