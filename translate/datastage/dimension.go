package datastage

import (
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// dimension expands the Slowly Changing Dimension stage into its lookup, and the rows that it closes, overwrites
// and adds. A change of type 2 wins over one of type 1, which touches only the current row.
func (n node) dimension() outlet {
	stream, references := n.streamAndReferences()
	if stream == nil {
		return n.refuse("it has no stream input")
	}
	in, updates := n.input(stream), n.dimensionUpdateLink(references[0])
	if updates == nil {
		return n.refuse("its dimension update link is not known")
	}
	main := n.lookUpDimension(in, updates)
	members := n.members(in, main)
	return func(link *graph.Link) *flow {
		if link == updates {
			d := n.lookUpDimension(members, updates)
			if keys := d.columns.with(businessKey).newRow(); len(keys) > 0 {
				n.stopOnRepeats(stream, members, keys, "rows of one member differ on link %s, and the result depends on their order", stream.Name)
			}
			return d.changes(updates)
		}
		// The main link shows the dimension as it is once it has been updated.
		onward := main.derive(main.rows, link)
		onward.phase++
		return onward
	}
}

// dimensionLookup is a stream joined to the current rows of a dimension.
type dimensionLookup struct {
	*reader
	match
	columns dimensionColumns
}

func (n node) lookUpDimension(in *flow, updates *graph.Link) dimensionLookup {
	stream, references := n.streamAndReferences()
	r := n.reader(scopeOf(stream.Name, in))
	found := r.lookUp(in, references[0], nil)
	r.scope.add(references[0].Name, found.fields)
	columns := r.dimensionColumns(updates, references[0])
	n.chainKeys(columns, found.missing)
	if isConstant(found.join.On, "true") {
		found.join.On = n.byBusinessKey(columns)
	}
	found.join.On = program.AllOf(found.join.On, n.currentTest(columns))
	return dimensionLookup{r, found, columns}
}

// byBusinessKey is the lookup of a stage whose key expressions were not found.
func (n node) byBusinessKey(columns dimensionColumns) program.Expr {
	var tests []program.Expr
	for _, c := range columns.with(businessKey) {
		if c.old != nil {
			tests = append(tests, n.formats().Compare(program.Equal, c.value, c.old))
		}
	}
	if len(tests) == 0 {
		return n.refused(finding.UnknownStage, nil, "its business key is not known")
	}
	return program.AllOf(tests...)
}

// members reduces a stream to what the dimension takes from it, once each. The stream is often one of facts, and the
// stage remembers what it has added, so a member that comes again changes nothing.
func (n node) members(in *flow, d dimensionLookup) *flow {
	var own, constant []field
	for _, c := range in.fields {
		switch {
		case !d.resolved[c.value]:
		case program.Contains(c.value, isGenerated):
			return in
		case program.Contains(c.value, isColumn):
			own = append(own, c)
		default:
			constant = append(constant, c)
		}
	}
	used := in.with(own)
	used.order = nil
	rows := n.enclose(used, "members")
	rows.from.(*program.Derived).Query.(*program.Select).Distinct = true
	return rows.plus(constant...)
}

func (d dimensionLookup) changes(updates *graph.Link) *flow {
	n, found, columns := d.node, d.match, d.columns
	versioned, overwritten := n.changeTest(columns.with(typeTwo)), n.changeTest(columns.with(typeOne))
	adds := program.AnyOf(found.missing, versioned)
	rows := n.tested(found.rows, updates).noted(append(d.taken(), n.finding(finding.UnverifiedEncoding, nil, "%s", columns.summary()))...)

	var parts []part
	if versioned != nil {
		parts = append(parts, part{columns.change(rows.filtered(not(found.missing), versioned), columns.expired), graph.Update})
	}
	if overwritten != nil {
		unversioned := rows.filtered(not(found.missing), noneOf(program.Conjuncts(program.AnyOf(versioned))), overwritten)
		parts = append(parts, part{columns.change(unversioned, overwrite), graph.Update})
	}
	parts = append(parts, part{rows.filtered(adds).with(columns.newRow()), graph.Insert})
	changes := n.dimensionUpdates(parts, columns, updates)
	if tables := slices.Compact(scansOf(func(v *program.Visitor) { v.Relation(found.join.Right) })); len(tables) == 1 && versioned != nil {
		changes.dimension = tables[0]
	}
	return changes
}

// chainKeys points a new version at the one before it.
func (n node) chainKeys(columns dimensionColumns, missing program.Expr) {
	keys := columns.with(surrogateKey)
	for i, c := range columns {
		switch call := chainFunction(c.value); {
		case c.purpose != keyChain:
		case call != nil && call.Name == "prevskchain" && len(keys) == 1 && keys[0].old != nil:
			columns[i].value = choose(missing, n.formats().Convert(call.Args[0], c.dataType), keys[0].old)
		default:
			columns[i].value = n.refused(finding.UnknownStage, nil, "the SK Chain in %s is not translated, since it is not PrevSKChain", c.name)
		}
	}
}

// currentTest goes by the indicator's derivation, or else by the expiration date's. It is nil where the reference
// link has neither.
func (n node) currentTest(columns dimensionColumns) program.Expr {
	for _, c := range slices.Concat(columns.with(currentIndicator), columns.with(expirationDate)) {
		switch {
		case c.old == nil:
		case program.IsNullLiteral(c.value):
			return program.Apply(program.IsNull, c.old)
		default:
			return n.formats().Compare(program.Equal, c.old, c.value)
		}
	}
	return nil
}

// changeTest leaves out a stamp of the time, which is there to be written with a change and not to cause one.
func (n node) changeTest(columns dimensionColumns) program.Expr {
	var tests []program.Expr
	for _, c := range columns {
		if program.Contains(c.value, isClock) && !program.Contains(c.value, isColumn) {
			continue
		}
		if c.old == nil {
			c.old = n.refused(finding.UnknownStage, nil, "column %s is not on the reference link", c.name)
		}
		tests = append(tests, program.Differs(c.value, c.old))
	}
	return program.AnyOf(tests...)
}

// expired gives the values of a closed row. Where the export does not show them, they are the usual ones.
func (columns dimensionColumns) expired(c dimensionColumn) program.Expr {
	switch literal, constant := c.value.(*program.Literal); {
	case c.purpose != currentIndicator && c.purpose != expirationDate:
		return nil
	case c.expire != nil:
		return c.expire
	case c.purpose == currentIndicator && constant && oppositeFlags[literal.Text] != "":
		return &program.Literal{Kind: literal.Kind, Text: oppositeFlags[literal.Text]}
	case c.purpose == currentIndicator:
		return program.Null()
	}
	var end program.Expr = &program.Clock{Kind: program.TimestampType}
	if starts := columns.with(effectiveDate); len(starts) > 0 {
		end = starts[0].value
	}
	return transformer.Formats{}.Convert(end, c.dataType)
}

func overwrite(c dimensionColumn) program.Expr {
	if c.purpose == typeOne {
		return c.value
	}
	return nil
}

// change returns the keys of the current row, with the columns that get a value.
func (columns dimensionColumns) change(rows *flow, value func(dimensionColumn) program.Expr) *flow {
	var fields []field
	bySurrogate := slices.ContainsFunc(columns.with(surrogateKey), func(c dimensionColumn) bool { return c.old != nil })
	for _, c := range columns {
		if bySurrogate {
			c.key = c.purpose == surrogateKey
		}
		if c.value = value(c); c.key && c.old != nil {
			c.value = c.old
		}
		if c.value != nil {
			fields = append(fields, c.field)
		}
	}
	return rows.with(fields)
}

func (columns dimensionColumns) newRow() []field {
	var fields []field
	for _, c := range columns {
		fields = append(fields, c.field)
	}
	return fields
}

// dimensionUpdates are whole rows, for whatever stage comes next. A database stage writes the parts instead.
func (n node) dimensionUpdates(parts []part, columns dimensionColumns, link *graph.Link) *flow {
	var branches []*flow
	for _, p := range parts {
		fields := columns.newRow()
		for i, c := range columns {
			if given, ok := p.rows.field(c.name); ok {
				fields[i].value = given.value
			} else if c.old != nil {
				fields[i].value = c.old
			}
		}
		branches = append(branches, p.rows.with(fields))
	}
	rows := n.unite(branches, link)
	rows.parts = parts
	return rows
}

// inheritParts keeps the parts of a dimension update link through a stage that only copies columns or adds stamps.
func (f *flow) inheritParts(in *flow) {
	if len(in.parts) == 0 || f.from != in.from || f.where != in.where {
		return
	}
	var parts []part
	for _, p := range in.parts {
		var fields []field
		for _, c := range f.fields {
			i := slices.IndexFunc(in.fields, func(source field) bool { return source.value == c.value })
			given, ok := field{value: c.value}, true
			if i >= 0 {
				given, ok = p.rows.field(in.fields[i].name)
			} else if program.Contains(c.value, isColumn) || program.Contains(c.value, isGenerated) {
				return
			}
			if c.value, c.key = given.value, given.key; ok {
				fields = append(fields, c)
			}
		}
		if countKeys(fields) != countKeys(p.rows.fields) {
			return
		}
		parts = append(parts, part{p.rows.with(fields), p.mode})
	}
	f.parts, f.dimension = parts, in.dimension
}

func countKeys(fields []field) (count int) {
	for _, c := range fields {
		if c.key {
			count++
		}
	}
	return count
}

// dimensionDefects says how a target fails to apply the rows of a dimension update link as the stage means them.
func (t target) dimensionDefects(rows *flow) []finding.Finding {
	keys, _ := t.keysAndOthers(rows)
	tellsVersionsApart := func(c field) bool {
		first, _ := rows.parts[0].rows.field(c.name)
		last, _ := rows.parts[len(rows.parts)-1].rows.field(c.name)
		return program.Contains(last.value, isGenerated) || first.key && !program.Contains(last.value, isColumn)
	}
	var defect string
	switch {
	case len(rows.parts) == 1:
		return nil
	case t.mode != graph.UpdateThenInsert && t.mode != graph.InsertThenUpdate && t.mode != graph.DeleteThenInsert:
		defect = "its write mode is only " + modeLabels[t.mode]
	case len(keys) == 0:
		defect = "link " + t.link.Name + " has no key"
	case !slices.ContainsFunc(keys, tellsVersionsApart):
		defect = "its key " + strings.Join(namesOf(rows.with(keys)), ", ") + " may not tell an expired row from the new one"
	default:
		return nil
	}
	return []finding.Finding{t.finding(finding.StageMended, t.link,
		"%s, but a dimension update link needs an update, else insert, by surrogate key; the HQL does that", defect)}
}

// unappliedChanges takes a dimension update link that ends in a file to the dimension itself, unless a job reads
// the changes from there. It returns nil for any other link.
func (t target) unappliedChanges() []target {
	rows, path := t.input(t.link), t.link.WriteFile.Paths[0]
	if rows.dimension.Name == "" || t.linker.survey.filesRead[looseName(path)] && t.fileName(path) != rows.dimension {
		return nil
	}
	t.table = rows.dimension
	return t.inParts(rows, rows.parts, []finding.Finding{t.finding(finding.StageMended, t.link,
		"the dimension's changes end in %s, and no job in the input applies them; the HQL applies them to what the stage looks up", baseName(path))})
}
