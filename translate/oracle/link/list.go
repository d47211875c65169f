package link

import (
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

const elementColumn = "column_value"

// constructed returns the elements of t_names('A', 'B'), and whether a value is such a constructor.
func (r *run) constructed(value program.Expr) ([]program.Expr, bool) {
	call, ok := value.(*program.Call)
	if !ok {
		return nil, false
	}
	path := r.callPath(call.Name)
	found, _ := r.resolve(path)
	declared, _ := found.(*shape)
	if name := path[len(path)-1]; declared != nil && declared.kind == collectionShape || found == nil && (strings.HasPrefix(name, "odci") || r.library.listTypes[name]) {
		return call.Args, true
	}
	return nil, false
}

func (r *run) assignCollection(c *collection, value program.Expr) {
	args, ok := r.constructed(value)
	if ok && len(args) == 0 {
		r.empty(c)
		return
	}
	var listed []program.Expr
	for _, arg := range args {
		constant := r.constant(r.expr(arg, nil))
		ok, listed = ok && constant != nil, append(listed, constant)
	}
	if r.spoil(c, r.finding(finding.RowByRowOnly, "a collection or cursor is set by assignment, and not from a query")); ok && r.region.loops == 0 {
		c.listed, c.listedIn, r.learned = listed, r.region, append(r.learned, &c.listedIn)
	}
}

func (r *run) listOf(c *collection) []program.Expr {
	if c.listedIn.closed {
		r.refuse(finding.RowByRowOnly, "what %s holds depends on which branch has run", c.name)
	}
	return c.listed
}

func (r *run) listedElement(c *collection, args []program.Expr) program.Expr {
	if len(args) == 1 {
		if at, ok := r.integer(r.expr(args[0], nil)); ok && at >= 1 && at <= len(r.listOf(c)) {
			return c.listed[at-1]
		}
	}
	return r.refused(finding.RowByRowOnly, "%s is read at a position that is not a constant", c.name)
}

// elements returns the query for TABLE(...).
func (r *run) elements(of program.Expr, s *scope) (rows program.Query) {
	values, ok := r.constructed(of)
	if c, isCollection := r.composite(of).(*collection); isCollection && c.listed != nil {
		values, ok = r.listOf(c), true
	} else if isCollection {
		set := r.rowsOf(c)
		all := &program.Derived{Query: r.queryOf(set), Alias: r.unique("q")}
		block := &program.Select{From: all, Items: []program.Item{{Name: elementColumn, Value: &program.Column{Table: all.Alias, Name: c.column}}}}
		if c.wholeRows {
			block.Items = []program.Item{{Value: &program.Star{}}}
			for i, name := range r.columns(block) {
				if block.Items[i].Name = name; len(c.element.columns) == len(block.Items) {
					block.Items[i].Name = c.element.columns[i].Name
				}
			}
		}
		return block
	}
	if !ok || len(values) == 0 {
		r.refuse(finding.Unsupported, "TABLE() of anything but a list of values, or a collection that a query has filled, is not supported")
	}
	for _, value := range r.exprs(values, &scope{outer: s}) {
		rows = unionAll(rows, &program.Select{Items: []program.Item{{Name: elementColumn, Value: value}}})
	}
	return rows
}

// empty starts a collection afresh. If elements are appended later, its scratch table is emptied here.
func (r *run) empty(c *collection) {
	c.listed, c.rows, c.emptied = nil, nil, r.hold()
	if c.scratch != nil {
		c.emptied.steps = []program.Step{&program.Truncate{Header: c.emptied.Header, Table: c.scratch.Name, Defines: true}}
		r.written = append(r.written, c.scratch.Name.Name)
	}
}

func (r *run) collectionCall(c *collection, method []string, args []program.Expr) {
	switch name := strings.Join(method, "."); {
	case name == "delete" && len(args) == 0 && (c.emptied != nil || c.rows == nil || c.rows.region == r.region):
		r.empty(c)
	case name == "extend" && len(args) == 0 && c.emptied != nil:
		r.harmless("it changes only a collection")
	default:
		r.changeCollection(c)
	}
}

// appendElement reads c.EXTEND; c(c.LAST) := x and c(c.COUNT + 1) := x as an insert. It reports whether it was one.
func (r *run) appendElement(c *collection, s *syntax.Assign) bool {
	target, ok := s.Target.(*program.Call)
	if !ok || len(target.Args) != 1 || c.emptied == nil {
		return false
	}
	position := target.Args[0]
	sum, isSum := position.(*program.Operation)
	if isSum && sum.Op == program.Add && isNumber(sum.Args[1], "1") {
		position = sum.Args[0]
	} else if previous, ok := r.previous.(*syntax.Call); !ok || previous.Call.Name != target.Name+".extend" {
		return false
	}
	if r.method(position, "count", "last") != c {
		return false
	}
	columns, row := []program.ColumnDef{{Name: elementColumn, Type: c.element.scalar}}, &program.Select{}
	if rec, isRecord := r.composite(s.Value).(*record); isRecord {
		if columns = c.element.columns; columns == nil {
			columns = rec.columns
		}
		for _, field := range rec.columns {
			row.Items = append(row.Items, program.Item{Value: r.readField(rec, field.Name)})
		}
		c.wholeRows = true
	} else {
		c.wholeRows, c.column, row.Items = false, elementColumn, []program.Item{{Value: r.value(s.Value)}}
	}
	if len(columns) == 0 || len(columns) != len(row.Items) {
		return false
	}
	if c.scratch == nil {
		name := program.TableName{Name: r.unique(hivevar(r.job) + "_" + c.name)}
		c.scratch = &program.Table{Name: name, Temporary: true, Inferred: true, Place: r.place()}
		for _, column := range columns {
			c.scratch.Columns = append(c.scratch.Columns, program.ColumnDef{Name: column.Name, Type: column.Type})
		}
		r.tables, c.emptied.steps = append(r.tables, c.scratch), []program.Step{&program.Truncate{Header: c.emptied.Header, Table: name, Defines: true}}
	}
	r.emit(&program.Insert{Table: c.scratch.Name, Columns: columnNames(c.scratch.Columns), Query: row})
	r.written, c.rows = append(r.written, c.scratch.Name.Name), nil
	return true
}

// rowsOf returns a collection's rows, which are nil if nothing has filled it.
func (r *run) rowsOf(c *collection) *rowSet {
	if c.scratch != nil && c.emptied != nil {
		scan := &program.Scan{Table: c.scratch.Name, Alias: c.name}
		all := &program.Select{From: scan}
		for _, column := range c.scratch.Columns {
			all.Items = append(all.Items, program.Item{Name: column.Name, Value: &program.Column{Table: scan.Alias, Name: column.Name}})
		}
		notes := r.notes
		r.notes = nil
		c.rows, r.notes = r.capture(c.name, all), notes
	}
	return c.rows
}
