package datastage

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// passive is the outlet of a file or database stage. One that is also written is read after the last row is in.
func (n node) passive(link *graph.Link) *flow {
	var f *flow
	switch {
	case link.Kind == graph.Reject && link.Read == nil && (len(accessesOf(n.stage)) > 0 || n.stage.Type == graph.SequentialFile):
		return n.failedRows(link)
	case link.Read != nil:
		f = n.readDatabase(link).noted(n.caveats(link.Read)...)
	case link.ReadFile != nil && len(link.ReadFile.Paths) > 0:
		f = n.readFile(link)
	default:
		return n.unknown(link)
	}
	f.origins.Sources = []*program.Header{{Place: n.place(link), Text: title(n.stage) + ", link " + link.Name}}
	for _, input := range n.stage.Inputs {
		f.phase = max(f.phase, n.flow(input).phase+1)
	}
	if other := n.preloadElsewhere(link); other != nil {
		f.phase = max(f.phase, n.flow(other).phase+1)
		f.note(n.finding(finding.StageApproximated, link, "stage %s fills the file at the same time; it was taken to finish first", other.To.Name))
	}
	if len(link.Columns) == 0 && len(f.fields) == 0 {
		f.note(n.finding(finding.UnknownStage, link, "link %s declares no columns, and leaves them to run time", link.Name))
	}
	n.admitRead(link, f)
	return f
}

// preloadElsewhere returns the link that fills a looked-up hashed file straight from a database, in another stage.
func (n node) preloadElsewhere(link *graph.Link) *graph.Link {
	if n.stage.Type != graph.HashedFile || link.Kind != graph.Reference {
		return nil
	}
	for _, other := range n.graph.Links {
		if other.Read != nil && other.WriteFile != nil && other.To != n.stage && slices.Equal(other.WriteFile.Paths, link.ReadFile.Paths) {
			return other
		}
	}
	return nil
}

func (n node) scan(table program.TableName, link *graph.Link, stands string) *flow {
	alias := n.aliases.claim(identifier(link.Name))
	f := &flow{from: &program.Scan{Table: table, Alias: alias}}
	for _, column := range link.Columns {
		c := declaredField(column, nil)
		c.value = &program.Column{Table: alias, Name: c.name, Type: c.dataType}
		f.fields = append(f.fields, c)
	}
	if link.ReadFile != nil {
		f = n.asStored(f, link)
	}
	var used []field
	for _, c := range f.fields {
		if column, ok := c.value.(*program.Column); ok {
			c.name = column.Name
			used = append(used, c)
		}
	}
	n.use(table, read, used, link, stands)
	n.usages[len(n.usages)-1].file = n.textFile(link)
	return f
}

func (n node) readFile(link *graph.Link) *flow {
	var branches []*flow
	for _, path := range link.ReadFile.Paths {
		f := n.scan(n.fileName(path), link, n.fileDescription(path))
		for i, c := range f.fields {
			if column, ok := c.value.(*program.Column); ok && c.dataType.IsText() {
				n.emptiable[column] = true
			}
			if i < len(link.Columns) {
				f.fields[i].value = n.withFileNulls(c, link.Columns[i].Name, link.ReadFile)
			}
		}
		branches = append(branches, f)
	}
	f := n.unite(branches, link)
	f.fromFile = n.stage.Type != graph.HashedFile
	return f.noted(n.fileNotes(link)...)
}

// withFileNulls applies a file's own spelling of null, which its Hive table may hold as it stands. Text that is no
// number or date is null there anyway.
func (n node) withFileNulls(c field, name string, file *graph.File) program.Expr {
	text, ok := file.NullTexts[name]
	if !ok {
		text, ok = file.NullTexts[""]
	}
	if !ok || !c.nullable {
		return c.value
	}
	marker := n.formats().Convert(program.Text(text), c.dataType)
	switch _, fits := marker.(*program.Literal); {
	case text == "" && c.dataType.IsText():
		return program.Apply(program.EmptyAsNull, c.value)
	case !fits || text == "":
		return c.value
	}
	return choose(program.Apply(program.Equal, c.value, marker), program.Null(), c.value)
}

func (n node) fileDescription(path string) string {
	return strings.ToLower(label(n.stage)) + " " + baseName(path)
}

// statement is the query of a database stage.
type statement struct {
	query program.Query
	notes []finding.Finding
	// table is set instead of query when the stage just reads its link's columns.
	table *program.TableName
}

// placeholderPrefix marks, as a variable, the place in a query where the stage puts a value of each row.
const placeholderPrefix = "placeholder "

func (n node) statement(link *graph.Link) statement {
	if s, ok := n.queries[link]; ok {
		return s
	}
	var s statement
	access := link.Read
	sql, plain := access.Select, false
	if access.Generated {
		sql, plain = generatedSelect(link, n.job.Kind == graph.Server)
	}
	if plain {
		if name, notes, ok := n.tableName(access, link); ok {
			s = statement{table: &name, notes: notes}
		}
	}
	if s.table == nil {
		e := n.embed(sql, access, link, func(name string) program.Expr { return &program.Variable{Name: placeholderPrefix + name} })
		s.query, s.notes = e.query()
	}
	n.queries[link] = s
	return s
}

// generatedSelect spells the query that a stage makes. Only in a server job can a derivation be SQL.
func generatedSelect(link *graph.Link, derivesInSQL bool) (sql string, plain bool) {
	access := link.Read
	plain = strings.TrimSpace(access.Where+access.Clauses) == ""
	var items []string
	for _, column := range link.Columns {
		item := column.Name
		if derivesInSQL && column.Derivation != "" {
			item = column.Derivation + " AS " + column.Name
			plain = plain && strings.EqualFold(unqualified(column.Derivation), column.Name)
		}
		items = append(items, item)
	}
	sql = fmt.Sprintf("SELECT %s FROM %s", cmp.Or(strings.Join(items, ", "), "*"), access.Table)
	if strings.TrimSpace(access.Where) != "" {
		sql += "\nWHERE " + access.Where
	}
	return sql + "\n" + access.Clauses, plain
}

func (n node) readDatabase(link *graph.Link) *flow {
	s := n.statement(link)
	var f *flow
	var notes []finding.Finding
	switch {
	case s.table != nil:
		table, doubts := n.locate(*s.table, link)
		f, notes = n.scan(table, link, n.foreignDescription(link, *s.table, table)), doubts
	case s.query != nil:
		relocate := program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
			table, doubts := n.locate(scan.Table, link)
			notes = append(notes, doubts...)
			n.use(table, read, nil, link, n.foreignDescription(link, scan.Table, table))
			return &program.Scan{Table: table, Alias: scan.Alias}
		}}
		f = n.selected(relocate.Query(s.query), link).noted(n.partitionedReadNotes(link, s.query)...)
	default:
		f = n.unreadable(link, s.notes)
	}
	return f.noted(slices.Concat(s.notes, notes)...)
}

// unreadable stands a table in for a query that was refused, so that the load behind it is still seen.
func (n node) unreadable(link *graph.Link, why []finding.Finding) *flow {
	f := n.scan(program.TableName{Name: identifier(n.job.Name + "_" + link.Name)}, link, "")
	if finding.Gravest(why) < finding.Blocks {
		f.note(n.finding(finding.Unsupported, link, "its query cannot be read"))
	}
	return f
}

func (n node) foreignDescription(link *graph.Link, written, located program.TableName) string {
	if link.Read.Database == graph.Oracle && written == located {
		return ""
	}
	return fmt.Sprintf("%s table %s of another database", databaseLabel(link.Read.Database), written.Name)
}

// selected gives the columns of a query to a link: by name where they all have one there, else by position.
func (n node) selected(query program.Query, link *graph.Link) *flow {
	query, names, hasStar := withNamedItems(query)
	unmatched := func(c graph.Column) bool { return !slices.Contains(names, strings.ToLower(c.Name)) }
	byPosition := !hasStar && len(names) >= len(link.Columns) && (n.job.Kind == graph.Server || slices.ContainsFunc(link.Columns, unmatched))
	alias := n.aliases.claim(identifier(link.Name))
	f := &flow{}
	spare := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, declared := twinOn(link, name)
		return declared
	})
	for i, column := range link.Columns {
		c := declaredField(column, nil)
		source := &program.Column{Table: alias, Name: c.name, Type: c.dataType}
		switch c.value = source; {
		case byPosition && n.job.Kind == graph.Server:
			source.Name = names[i]
		case byPosition && unmatched(column) && len(spare) > 0:
			at := max(slices.Index(spare, names[i]), 0)
			source.Name = spare[at]
			if spare = slices.Delete(spare, at, at+1); source.Name != names[i] {
				f.note(n.finding(finding.UnverifiedEncoding, link,
					"its query has no column %s, and another of the link's in its place; it was given item %d", column.Name, slices.Index(names, source.Name)+1))
			}
		case !hasStar && unmatched(column):
			c.value = n.refused(finding.Unsupported, link, "its query has no column %s", column.Name)
		}
		f.fields = append(f.fields, c)
	}
	n.useSelected(query, f.fields, link)
	var undeclared []field
	for _, name := range names {
		if !byPosition {
			undeclared = append(undeclared, field{name: name, value: &program.Column{Table: alias, Name: name}, nullable: true})
		}
	}
	if hasStar && propagates(link) {
		f.unlisted = n.starOf(query, link, f.fields)
	}
	f = f.propagating(link, undeclared)
	if block, ok := query.(*program.Select); ok {
		f.order = orderOf(block, f, alias)
	}
	cutFractions(query, f.fields[:len(link.Columns)])
	query, keys := n.decorrelate(query, link, alias)
	f.from, f.fields = &program.Derived{Query: query, Alias: alias}, slices.Concat(f.fields, keys)
	return f
}

// cutFractions gives the numbers that a query works out the scale of their link.
func cutFractions(query program.Query, fields []field) {
	fractional := map[string]bool{}
	for pending := []program.Query{query}; len(pending) > 0; pending = pending[1:] {
		if set, ok := pending[0].(*program.SetOp); ok {
			pending = append(pending, set.Left, set.Right)
			continue
		}
		names := program.Items(query)
		for i, item := range program.Items(pending[0]) {
			if i < len(names) && program.Contains(item.Value, makesFraction) {
				fractional[names[i].Name] = true
			}
		}
	}
	for i, c := range fields {
		if column, ok := c.value.(*program.Column); ok && fractional[column.Name] && c.dataType.Kind == program.NumberType && c.dataType.Precision > 0 {
			fields[i].value = castTo(&program.Column{Table: column.Table, Name: column.Name}, c.dataType)
		}
	}
}

func makesFraction(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return e.Kind == program.NumberLiteral && strings.Contains(e.Text, ".")
	case *program.Operation:
		return e.Op == program.Multiply || e.Op == program.Divide
	case *program.Call:
		return e.Name == "avg" || e.Name == "round" || e.Name == "months_between"
	}
	return false
}

// withNamedItems gives each item of a query a name of its own.
func withNamedItems(query program.Query) (named program.Query, names []string, hasStar bool) {
	if set, ok := query.(*program.SetOp); ok {
		left, names, hasStar := withNamedItems(set.Left)
		return &program.SetOp{Kind: set.Kind, Left: left, Right: set.Right}, names, hasStar
	}
	block, taken := *query.(*program.Select), nameSet{}
	block.Items = slices.Clone(block.Items)
	for i, item := range block.Items {
		switch value := item.Value.(type) {
		case *program.Star:
			hasStar = true
			continue
		case *program.Column:
			item.Name = cmp.Or(item.Name, value.Name)
		}
		block.Items[i].Name = taken.claim(cmp.Or(item.Name, "column_"+strconv.Itoa(i+1)))
		names = append(names, block.Items[i].Name)
	}
	return &block, names, hasStar
}

// orderOf returns as much of a query's ORDER BY as its link's columns can tell.
func orderOf(block *program.Select, f *flow, alias string) []program.Order {
	var order []program.Order
	for _, key := range block.OrderBy {
		name := ""
		if column, ok := key.Value.(*program.Column); ok {
			name = column.Name
		}
		for i, item := range block.Items {
			if program.EqualExpr(item.Value, key.Value) || isConstant(key.Value, strconv.Itoa(i+1)) {
				name = item.Name
			}
		}
		i := slices.IndexFunc(f.fields, func(c field) bool { return program.EqualExpr(c.value, &program.Column{Table: alias, Name: name}) })
		if i < 0 {
			break
		}
		if key.Value = f.fields[i].value; f.fields[i].dataType.Kind == program.TimestampType && f.fields[i].dataType.Precision == 0 {
			// The database sorts by the fraction that the link then drops.
			key.Value = &program.Column{Table: alias, Name: name, Type: program.Type{Kind: program.TimestampType, Precision: microsecondDigits}}
		}
		order = append(order, key)
	}
	return order
}

// useSelected notes the types of the table columns that a query passes on unchanged.
func (n node) useSelected(query program.Query, fields []field, link *graph.Link) {
	block, ok := query.(*program.Select)
	if !ok {
		return
	}
	scan, ok := block.From.(*program.Scan)
	if !ok {
		return
	}
	items := map[string]program.Expr{}
	for _, item := range block.Items {
		items[item.Name] = item.Value
	}
	var passed []field
	for _, c := range fields {
		source, ok := c.value.(*program.Column)
		if !ok {
			continue
		}
		if item, listed := items[source.Name]; listed {
			source, ok = item.(*program.Column)
		}
		if ok {
			// The query's own condition may be what keeps nulls out.
			c.name, c.nullable = source.Name, c.nullable || block.Where != nil
			passed = append(passed, c)
		}
	}
	n.use(scan.Table, read, passed, link, "")
}
