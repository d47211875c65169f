package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// cursor is a declared cursor, or a cursor variable if it has no declaration.
type cursor struct {
	name        string
	declaration *syntax.Cursor
	context     context
	rows        *rowSet
	// found is %FOUND, once something has been fetched. alias is that of the loop which is fetching.
	found program.Expr
	alias string
}

// rowSet is a query's rows as they were when a cursor was opened or a collection filled.
type rowSet struct {
	name    string
	query   program.Query
	columns []string
	refusal *finding.Finding
	fetched bool
	// at is where the rows are copied to a scratch table, if what they come from changes before they are used.
	at      *deferred
	scratch *program.Select
	region  *region
	reads   dependencies
}

// dependencies are what a value was worked out from.
type dependencies struct {
	tables   map[string]bool
	versions map[*variable]int
	written  int
}

func (r *run) dependenciesOf(values ...program.Expr) dependencies {
	d := dependencies{written: len(r.written), tables: map[string]bool{}, versions: map[*variable]int{}}
	visitor := program.Visitor{
		OnScan: func(scan *program.Scan) { d.tables[scan.Table.Name] = true },
		OnExpr: func(e program.Expr) {
			r.grow(1)
			if read, ok := e.(*program.Variable); ok && r.variables[read.Name] != nil {
				d.versions[r.variables[read.Name]] = r.variables[read.Name].version
			}
		},
	}
	for _, value := range values {
		visitor.Expr(value)
	}
	return d
}

func (r *run) changed(d dependencies) bool {
	for v, version := range d.versions {
		if v.version != version {
			return true
		}
	}
	since := r.written[min(d.written, len(r.written)):]
	for table := range d.tables {
		if r.grow(len(since)); slices.Contains(since, table) || r.library.views[table] != nil && len(since) > 0 {
			return true
		}
	}
	return false
}

func (r *run) capture(name string, q program.Query) *rowSet {
	rows := &rowSet{name: name, query: q, columns: r.columns(q), region: r.region, at: r.hold()}
	rows.reads, r.learned = r.dependenciesOf(&program.Subquery{Query: q}), append(r.learned, &rows.region)
	return rows
}

// queryOf returns a query that gives a set's rows at this point of the run.
func (r *run) queryOf(rows *rowSet) program.Query {
	switch {
	case rows == nil:
		r.refuse(finding.RowByRowOnly, "a cursor or collection is used that no query in the input has opened or filled")
	case rows.refusal != nil:
		panic(refusal{finding: *rows.refusal})
	case rows.region.closed:
		r.refuse(finding.RowByRowOnly, "the query of %s depends on which branch or pass has run", rows.name)
	case rows.scratch == nil && (r.changed(rows.reads) || r.region.loops > rows.region.loops):
		r.snapshot(rows)
	}
	if rows.scratch != nil {
		return rows.scratch
	}
	r.addNotes(rows.at.Notes...)
	return rows.query
}

func (r *run) snapshot(rows *rowSet) {
	name := program.TableName{Name: r.unique(hivevar(r.job) + "_" + rows.name + "_rows")}
	r.tables = append(r.tables, &program.Table{Name: name, Temporary: true, Inferred: true, Place: rows.at.Place})
	rows.at.steps = []program.Step{
		&program.Truncate{Header: rows.at.Header, Table: name, Defines: true},
		&program.Insert{Header: rows.at.Header, Table: name, Columns: rows.columns, Query: rows.query},
	}
	rows.scratch = &program.Select{From: &program.Scan{Table: name, Alias: name.Name}}
	for _, column := range rows.columns {
		rows.scratch.Items = append(rows.scratch.Items, program.Item{Name: column, Value: &program.Column{Table: name.Name, Name: column}})
	}
	if rows.columns == nil {
		rows.scratch.Items = []program.Item{{Value: &program.Star{}}}
	}
}

func (r *run) cursorNamed(path []string) (*cursor, bool) {
	found, rest := r.resolve(path)
	c, ok := found.(*cursor)
	return c, ok && len(rest) == 0
}

func (r *run) cursor(path []string) *cursor {
	c, ok := r.cursorNamed(path)
	if v, untyped := r.lookup(path[0]).(*variable); !ok && untyped && v.typ.Kind == program.UnknownType {
		c, ok = &cursor{name: path[0]}, true
		r.redeclare(path[0], c)
	}
	if !ok {
		r.refuse(finding.RowByRowOnly, "the cursor %s is not in the input; add the package specification that declares it", strings.Join(path, "."))
	}
	return c
}

// redeclare replaces a variable whose type is not in the input, once its use shows what it is.
func (r *run) redeclare(name string, s symbol) {
	for e := r.env; e != nil; e = e.parent {
		if e.symbols[name] != nil {
			e.set(name, s)
			return
		}
	}
}

func (r *run) open(open *syntax.Open) {
	c := r.cursor(strings.Split(open.Cursor.Name, "."))
	c.found = nil
	why := r.try(func() {
		switch {
		case open.Query != nil:
			c.rows = r.capture(c.name, r.query(open.Query, nil))
		case open.Dynamic != nil:
			c.rows = r.capture(c.name, r.dynamicQuery(r.dynamicText(open.Dynamic), open.Using))
		case c.declaration != nil:
			c.rows = r.capture(c.name, r.declaredQuery(c, open.Cursor.Args))
		default:
			r.refuse(finding.RowByRowOnly, "the cursor %s has no query in the input", c.name)
		}
	})
	if why != nil {
		r.spoil(c, *why)
	}
}

// declaredQuery resolves a cursor's query where it was declared.
func (r *run) declaredQuery(c *cursor, args []program.Expr) program.Query {
	matched, ok := matchArguments(c.declaration.Params, args)
	if !ok || c.declaration.Query == nil {
		r.refuse(finding.Unsupported, "the arguments do not fit the cursor %s", c.name)
	}
	values := r.exprs(matched, nil)
	saved := r.context
	defer func() { r.context = saved }()
	r.env = &env{parent: c.context.env, name: c.name}
	for i, param := range c.declaration.Params {
		v := r.newVariable(param.Name, unsized(r.shapeOf(param.Type).scalar))
		if values[i] == nil {
			values[i] = r.expr(param.Value, nil)
		}
		v.constant = converted(values[i], v.typ)
		r.env.set(param.Name, v)
	}
	r.file, r.source, r.pinned = c.context.file, c.declaration.Origin(), c.context.pinned
	return r.query(c.declaration.Query, nil)
}

// fetch takes all of a cursor's rows into collections, or its first row into variables.
func (r *run) fetch(fetch *syntax.Fetch) {
	c := r.cursor(fetch.Cursor)
	rows := r.queryOf(c.rows)
	if c.rows.fetched || r.region.loops > c.rows.region.loops || fetch.Limited {
		r.refuse(finding.RowByRowOnly, "the cursor %s is fetched from in parts that depend on the order of its rows", c.name)
	}
	if c.rows.fetched = true; fetch.Into.Bulk {
		r.bulkCollect(c.rows, fetch.Into)
		return
	}
	first := &program.Select{Items: []program.Item{{Value: &program.Star{}}}, From: &program.Derived{Query: rows, Alias: r.unique("q")}}
	if block, ok := rows.(*program.Select); ok && block.Limit == nil {
		*first = *block
	}
	if !givesOneRow(first) {
		first.Limit = program.Int(1)
	}
	found := r.newVariable(c.name+"_found", flagType)
	r.fetchInto(first, fetch.Into.Targets, found)
	c.found = program.Apply(program.Greater, r.read(found), program.Int(0))
}

func givesOneRow(q program.Query) bool {
	block, ok := q.(*program.Select)
	return ok && block.Having == nil && block.GroupBy == nil && (block.Aggregates() || isRowOfValues(block))
}

func isRowOfValues(block *program.Select) bool {
	return block.From == nil && block.Where == nil && !block.Aggregates()
}

func (r *run) selectInto(q program.Query, into syntax.Into) {
	if into.Bulk {
		r.bulkCollect(r.capture("bulk", q), into)
		r.lastSQL = otherSQL
		return
	}
	r.lastSQL, q = selectSQL, r.withColumnsJoined(q)
	if len(into.Targets) == 1 && countsObjects(q) {
		v := r.scalarTarget(into.Targets[0])
		r.assign(v, program.Int(1))
		v.countsObjects = true
		return
	}
	if _, handler := r.handlerFor(noDataFound); handler == nil || givesOneRow(q) {
		r.fetchInto(q, into.Targets, nil)
		return
	}
	found := r.newVariable("found", flagType)
	r.fetchInto(q, into.Targets, found)
	r.choose(program.Apply(program.Equal, r.read(found), program.Int(0)), func() { r.raise(noDataFound) }, func() {})
}

func (r *run) fetchInto(q program.Query, targets []program.Expr, found *variable) {
	fetch := &program.Fetch{Query: q}
	if found != nil {
		fetch.Found = found.name
	}
	if rec := r.soleRecord(targets, len(program.Items(q)) > 1 || query.HasStar(program.Items(q))); rec != nil {
		r.fetchRecord(fetch, rec)
		return
	}
	for _, target := range targets {
		v := r.scalarTarget(target)
		r.touch(v)
		fetch.Into = append(fetch.Into, v.name)
	}
	if block, ok := q.(*program.Select); ok && len(targets) == 1 && len(block.Items) == 1 && isRowOfValues(block) && found == nil {
		r.assign(r.variables[fetch.Into[0]], block.Items[0].Value)
		return
	}
	r.emit(fetch)
}

func (r *run) scalarTarget(target program.Expr) *variable {
	v, ok := r.target(target).(*variable)
	if !ok {
		r.refuse(finding.Unsupported, "INTO names something that is neither a scalar variable nor one record")
	}
	return v
}

// soleRecord returns the record that takes a whole row, if the targets are one.
func (r *run) soleRecord(targets []program.Expr, wide bool) *record {
	if len(targets) != 1 {
		return nil
	}
	found := r.target(targets[0])
	name, named := targets[0].(*query.Name)
	if v, ok := found.(*variable); ok && wide && named && len(name.Path) == 1 && v.typ.Kind == program.UnknownType {
		found = r.newRecord(v.written, &shape{})
		r.redeclare(name.Path[0], found)
	}
	rec, _ := found.(*record)
	return rec
}

// fetchRecord fetches every field if the query's columns are known, and else those that the code goes on to use.
func (r *run) fetchRecord(fetch *program.Fetch, rec *record) {
	if names := r.columns(fetch.Query); names != nil {
		r.adopt(rec, columnsNamed(names))
		for _, column := range rec.columns {
			v := r.field(rec, column.Name)
			r.touch(v)
			fetch.Into = append(fetch.Into, v.name)
		}
		r.emit(fetch)
		return
	}
	block, ok := fetch.Query.(*program.Select)
	if !ok || len(block.Items) > 1 || block.Distinct {
		r.refuse(finding.Unsupported, "a * is fetched into the record %s; give its table's definition with --schema", rec.name)
	}
	star, narrowed := block.Items[0].Value.(*program.Star), *block
	narrowed.Items = []program.Item{{Value: program.Int(1)}}
	fetch.Query, fetch.Into, rec.copied = &narrowed, []string{r.newVariable(rec.name, flagType).name}, true
	r.addFiller(rec, func(field string, v *variable) {
		narrowed.Items = append(narrowed.Items, program.Item{Name: field, Value: &program.Column{Table: star.Table, Name: field}})
		fetch.Into = append(fetch.Into, v.name)
	})
	r.emit(fetch)
}

func columnsNamed(names []string) []program.ColumnDef {
	var columns []program.ColumnDef
	for _, name := range names {
		columns = append(columns, program.ColumnDef{Name: name})
	}
	return columns
}

// currentOf adds the row's ROWID to the query of the loop that is fetching.
func (r *run) currentOf(path []string, target *program.Scan) program.Expr {
	c := r.cursor(path)
	if c.alias != "" && c.rows.scratch == nil {
		block, _ := c.rows.query.(*program.Select)
		var scans []*program.Scan
		if block != nil {
			scans = scansOf(block.From, target.Table)
		}
		if len(scans) == 1 {
			name := r.unique("current_rowid")
			block.Items = append(block.Items, program.Item{Name: name, Value: &program.RowID{Table: scans[0].Alias}})
			return program.Apply(program.Equal, &program.RowID{Table: target.Alias}, &program.Column{Table: c.alias, Name: name})
		}
	}
	r.refuse(finding.Unsupported, "WHERE CURRENT OF %s is not within a loop over a cursor that reads the table once", c.name)
	return nil
}

func scansOf(from program.Relation, table program.TableName) []*program.Scan {
	if join, ok := from.(*program.Join); ok {
		return append(scansOf(join.Left, table), scansOf(join.Right, table)...)
	}
	if scan, ok := from.(*program.Scan); ok && sameTable(scan.Table, table) {
		return []*program.Scan{scan}
	}
	return nil
}
