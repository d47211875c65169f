package datastage

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// outlet gives the rows of each output link of one stage.
type outlet func(*graph.Link) *flow

// meaning says how many inputs a kind of stage takes, and what it does with them.
type meaning struct {
	minInputs, maxInputs int
	read                 func(node) outlet
}

func meaningOf(stage *graph.Stage) meaning {
	const many = MaxStages
	switch stage.Type {
	case graph.Transformer:
		return meaning{0, many, node.transformer}
	case graph.Lookup:
		return meaning{1, many, node.lookup}
	case graph.Join:
		return meaning{2, many, node.join}
	case graph.Merge:
		return meaning{2, many, node.merge}
	case graph.ChangeCapture, graph.Difference:
		return meaning{2, 2, node.changeCapture}
	case graph.SCD:
		return meaning{2, 2, node.dimension}
	case graph.Funnel, graph.LinkCollector:
		return meaning{1, many, node.funnel}
	case graph.RowGenerator:
		return meaning{0, 0, node.rowGenerator}
	case graph.ContainerStage:
		return meaning{0, many, func(n node) outlet { return n.container }}
	}
	return meaning{1, 1, map[graph.StageType]func(node) outlet{
		graph.Copy: node.copy, graph.Peek: node.copy, graph.InterProcess: node.copy, graph.ColumnGenerator: node.columnGenerator,
		graph.Filter: node.filter, graph.Switch: node.switchCases, graph.Modify: node.modify, graph.Sort: node.sort,
		graph.ServerSort:       node.serverSort,
		graph.RemoveDuplicates: node.removeDuplicates, graph.Aggregator: node.aggregate, graph.ServerAggregator: node.aggregate,
		graph.Checksum: node.checksum, graph.KeyGenerator: node.keyGenerator, graph.OldKeyGenerator: node.keyGenerator,
	}[stage.Type]}
}

func (n node) outputs() map[*graph.Link]*flow {
	out, notes := n.outlet(), n.stageNotes()
	flows := map[*graph.Link]*flow{}
	for _, link := range n.stage.Outputs {
		f := *out(link)
		f.trail = f.through(n.stage)
		f.note(notes...)
		if len(n.stage.Inputs) == 1 && len(accessesOf(n.stage)) == 0 {
			f.inheritParts(n.flow(n.stage.Inputs[0]))
		}
		flows[link] = &f
	}
	return flows
}

func (n node) unverified(matters []string) []finding.Finding {
	var notes []finding.Finding
	for _, matter := range matters {
		notes = append(notes, n.finding(finding.UnverifiedEncoding, nil, "please check: %s", matter))
	}
	return notes
}

func (n node) outlet() outlet {
	m, inputs := meaningOf(n.stage), len(n.stage.Inputs)
	switch {
	case m.read == nil:
		return n.passive
	case inputs < m.minInputs || inputs > m.maxInputs:
		return n.refuse("it has %d input links", inputs)
	}
	return m.read(n)
}

func (n node) refuse(format string, args ...any) outlet {
	why := n.finding(finding.UnknownStage, nil, format, args...)
	return func(link *graph.Link) *flow { return n.blocked(link, why) }
}

// mapped is the outlet of a stage that sends the same rows to every output.
func (n node) mapped(f *flow, s scope) outlet {
	return func(link *graph.Link) *flow { return n.project(f, link, s) }
}

func (n node) only() (*graph.Link, *flow) { return n.stage.Inputs[0], n.input(n.stage.Inputs[0]) }

func (n node) copy() outlet {
	link, in := n.only()
	return n.mapped(in, scopeOf(link.Name, in))
}

// extended is the outlet of a stage that adds one column, which outputs derive by its name or by a marker.
func (n node) extended(in *flow, added field, markers ...string) outlet {
	s := scopeOf(n.stage.Inputs[0].Name, in)
	s[added.name], s[anyLink+added.name], s[made+added.name] = added, added, added
	for _, marker := range markers {
		s[marker+"()"] = added
	}
	if _, taken := in.field(added.name); !taken && added.name != "" {
		in = in.plus(added)
	}
	return n.mapped(in, s)
}

// option returns a property with the known parameters substituted.
func (n node) option(name string) string {
	return strings.TrimSpace(n.parameters.expand(n.stage.Properties.Value(name)))
}

// isSet reports whether a switch is on. A Cloud Pak flow may spell out that it is not.
func (n node) isSet(name string) bool {
	value := n.option(name)
	return value != "" && !strings.EqualFold(value, "false")
}

// columnsNamed resolves a list of the stage's properties in a flow.
func (n node) columnsNamed(f *flow, names []string) []field {
	fields := make([]field, len(names))
	for i, name := range names {
		name = n.parameters.expand(name)
		var ok bool
		if fields[i], ok = f.field(name); !ok {
			fields[i] = field{name: strings.ToLower(name), value: n.refused(finding.UnknownStage, nil, "an input has no column %s", name)}
		}
	}
	return fields
}

func isAmong(c field, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, c.name) })
}

func except(fields []field, names []string) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(c field) bool { return isAmong(c, names) })
}

func only(fields []field, names []string) []field {
	return slices.DeleteFunc(slices.Clone(fields), func(c field) bool { return !isAmong(c, names) })
}

func (n node) checksum() outlet {
	_, in := n.only()
	properties := n.stage.Properties
	// The stage keeps the lists of its earlier modes.
	hashed := in.fields
	switch n.option("comp_mode") {
	case "dropcol":
		hashed = except(in.fields, properties.Values("dropcol"))
	case "keepcol":
		hashed = n.columnsNamed(in, properties.Values("keepcol"))
	}
	if n.option("comp_mode") != "keepcol" {
		in = in.noted(n.unlistedNotes(in)...)
	}
	digest := &program.Call{Dialect: program.DataStage, Name: "checksum"}
	for _, c := range hashed {
		digest.Args = append(digest.Args, c.value)
	}
	// The result is the output column that is neither an input nor the hashed text.
	result := field{name: strings.ToLower(cmp.Or(n.option("checksum_name"), "checksum")), value: digest, dataType: textType}
	inputs := scopeOf(n.stage.Inputs[0].Name, in)
	for _, link := range n.stage.Outputs {
		for _, column := range link.Columns {
			if _, ok := inputs.find(column); !ok && !strings.EqualFold(column.Name, n.option("export_name")) {
				result.name = strings.ToLower(column.Name)
			}
		}
	}
	return n.extended(in, result, "checksum")
}

// sequenceName names a stage's source of keys. Stages that share a state file or database sequence share it.
func (n node) sequenceName() string {
	for _, property := range []string{"sk_id", "keyfile"} {
		if source := n.option(property); source != "" {
			return identifier(baseName(source))
		}
	}
	return identifier(n.job.Name + "_" + n.stage.Name)
}

func (n node) keyGenerator() outlet {
	_, in := n.only()
	key := field{name: strings.ToLower(n.option("output_key")), value: &program.NextValue{Sequence: n.sequenceName()}, dataType: numberType}
	if keys := n.stage.Properties.All("key"); n.stage.Type == graph.OldKeyGenerator && len(keys) > 0 {
		var first program.Expr = program.Int(0)
		if initial := keys[0].Options.Value("initial"); initial != "" {
			first = n.formats().Convert(n.parameters.substitute(initial), numberType)
		}
		key.name, key.value = strings.ToLower(keys[0].Value), countFrom(first)
	}
	return n.extended(in, key, "surrogatekeygen", "generatekey")
}

// countFrom numbers the rows, giving the first this value.
func countFrom(first program.Expr) program.Expr {
	if isConstant(first, "1") {
		return &program.RowNumber{}
	}
	if sum, ok := first.(*program.Operation); ok && sum.Op == program.Add && isConstant(sum.Args[1], "1") {
		return program.Apply(program.Add, sum.Args[0], &program.RowNumber{})
	}
	return program.Apply(program.Add, program.Apply(program.Subtract, first, program.Int(1)), &program.RowNumber{})
}

func isConstant(e program.Expr, text string) bool {
	literal, ok := e.(*program.Literal)
	return ok && literal.Text == text
}

// rowGenerator is understood as the source of one row, whose generated values nothing needs.
func (n node) rowGenerator() outlet {
	return func(link *graph.Link) *flow {
		f := n.blind(link, n.finding(finding.UnknownStage, link, "generated rows are not translated"))
		if cmp.Or(n.option("records"), n.parameters.expand(link.SourceProperties.Value("records"))) == "1" {
			f.notes = nil
		}
		return f
	}
}

// columnGenerator is understood where it adds constants, which the export reader spells as derivations.
func (n node) columnGenerator() outlet {
	input, in := n.only()
	s := scopeOf(input.Name, in)
	return func(link *graph.Link) *flow {
		out := n.project(in, link, s)
		for i, column := range link.Columns {
			parsed, err := transformer.Value(column.Derivation, transformer.Scope{Resolve: func(string) program.Expr { return nil }})
			if err == nil && neverNull(parsed.Expr) {
				out.fields[i] = n.assigned(column, parsed.Expr)
			}
		}
		return out
	}
}

func (n node) modify() outlet {
	link, in := n.only()
	r := n.reader(scopeOf(link.Name, in))
	var specifications []string
	for _, text := range n.stage.Properties.Values("modifyspec") {
		specifications = append(specifications, n.parameters.expand(text))
	}
	m, err := transformer.Modify(specifications, r.language())
	if err != nil {
		return n.refuse("%v", err)
	}
	r.noteAssumed(m.Assumed, nil, "a specification")
	kept := except(in.fields, m.Drop)
	if len(m.Keep) > 0 {
		kept = only(kept, m.Keep)
	}
	var changed []field
	for _, change := range m.Changes {
		kept = except(kept, []string{change.Name, change.Source})
		changed = append(changed, field{name: strings.ToLower(change.Name), value: change.Value, dataType: transformer.TypeOf(change.Value), nullable: true})
	}
	out := in.with(slices.Concat(kept, changed)).noted(r.notes...)
	return n.mapped(out, scopeOf(link.Name, out))
}
