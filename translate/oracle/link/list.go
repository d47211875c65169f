package link

import (
	"strings"

	"scd2hive/translate/finding"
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
