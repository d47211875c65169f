package link

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// A collection that only grows at its end is a scratch table: c.EXTEND; c(c.LAST) := x is an insert.

// pile is the table behind one collection of records, or behind several of scalars that grow in step.
type pile struct {
	table   *program.Table
	members []*collection
	// sites counts the places in the code that append. counter is the variable that gives them their position, if any.
	sites   int
	counter *variable
	rows    *rowSet
}

// newElement is an element whose fields are still being set. It is inserted at the end of its list of statements.
type newElement struct {
	members  []*collection
	values   []symbol
	position string
	counter  *variable
	region   *region
	jumps    int
	source   *syntax.Source
}

// tally is how a variable has been assigned, as far as it may count the elements of a collection.
type tally struct {
	steps, resets int
	irregular     bool
	steppedIn     *region
	// endOf is the collection whose next position it was last given.
	endOf *collection
}

func (t *tally) note(v *variable, value program.Expr, in *region) {
	sum, _ := value.(*program.Operation)
	if t.endOf = nil; sum != nil && sum.Op == program.Add && isNumber(sum.Args[1], "1") && program.EqualExpr(sum.Args[0], &program.Variable{Name: v.name}) {
		t.steps, t.steppedIn = t.steps+1, in
	} else if isNumber(value, "0") {
		t.resets++
	} else {
		t.irregular = true
	}
}

// empty starts a collection afresh. If elements are appended later, its scratch table is emptied here.
func (r *run) empty(c *collection) {
	r.finishElementOf(c)
	c.listed, c.rows, c.emptied, c.loops = nil, nil, r.hold(), r.region.loops
	if c.empties++; c.pile != nil {
		r.emptyPile(c)
	}
}

func (r *run) emptyPile(c *collection) {
	c.emptied.steps = []program.Step{&program.Truncate{Header: c.emptied.Header, Table: c.pile.table.Name, Defines: true}}
	r.written = append(r.written, c.pile.table.Name.Name)
}

func (r *run) collectionCall(c *collection, method []string, args []program.Expr) {
	switch name := strings.Join(method, "."); {
	case name == "delete" && len(args) == 0 && (c.emptied != nil || c.rows == nil || c.rows.region == r.region):
		r.empty(c)
	case name == "extend" && len(args) == 0 && c.emptied != nil:
		c.extended = true
		r.harmless("it changes only a collection")
	default:
		r.changeCollection(c)
	}
}

// endOf returns the collection of c.COUNT + 1, or of c.LAST after EXTEND.
func (r *run) endOf(position program.Expr) *collection {
	if sum, ok := position.(*program.Operation); ok && sum.Op == program.Add && isNumber(sum.Args[1], "1") {
		return r.method(sum.Args[0], "count", "last")
	}
	if c := r.method(position, "count", "last"); c != nil && c.extended {
		return c
	}
	return nil
}

// positionOf spells a position that differs for each element, such as a counter or a loop's index. Else it is "".
func (r *run) positionOf(c *collection, position program.Expr) (string, *variable) {
	name, ok := position.(*query.Name)
	if !ok || len(name.Path) > 1 {
		return "", nil
	}
	switch found := r.lookup(name.Path[0]).(type) {
	case *index:
		if found.row != nil && c.emptied != nil && found.loops == c.loops+1 {
			return found.row.alias, nil
		}
	case *variable:
		if found.tally.endOf == c {
			return found.name + "@" + strconv.Itoa(found.version), nil
		}
		if !found.tally.irregular && found.tally.steppedIn != nil && !found.tally.steppedIn.closed {
			return found.name + "@" + strconv.Itoa(found.version), found
		}
	}
	return "", nil
}

// openElement returns what holds c(position), if that element is still being set.
func (r *run) openElement(c *collection, args []program.Expr) symbol {
	if len(args) != 1 || r.endOf(args[0]) == c {
		return nil
	}
	position, _ := r.positionOf(c, args[0])
	for _, element := range slices.Backward(r.appending) {
		if at := slices.Index(element.members, c); at >= 0 {
			return either(position != "" && position == element.position || r.method(args[0], "count", "last") == c, element.values[at], nil)
		}
	}
	return nil
}

// setElement reads an assignment to an element or to its field. It reports whether it could.
func (r *run) setElement(c *collection, s *syntax.Assign) bool {
	call, _ := s.Target.(*program.Call)
	field, _ := s.Target.(*query.Field)
	if field != nil {
		call = field.Of
	}
	if len(call.Args) != 1 {
		return false
	}
	target := r.openElement(c, call.Args)
	if counter := r.counterOver(c, call.Args); counter != nil && c.wholeRows && field != nil {
		if counter.changed != nil && counter.changed != c {
			return false
		}
		target, counter.changed = r.element(c, call.Args), c
	} else if target == nil {
		target = r.appendElement(c, call.Args[0], field != nil || r.composite(s.Value) != nil)
	}
	rec, isRecord := target.(*record)
	switch {
	case target == nil, field != nil && !isRecord:
		return false
	case field != nil:
		target = r.field(rec, field.Name)
	}
	r.assignTo(target, s.Value)
	return true
}

func (r *run) appendElement(c *collection, at program.Expr, isRecord bool) symbol {
	position, counter := r.positionOf(c, at)
	if c.emptied == nil || position == "" && r.endOf(at) != c || position != "" && position == c.lastPosition || !r.finishElementOf(c) {
		return nil
	}
	c.extended, c.lastPosition, c.wholeRows, c.column = false, position, isRecord, c.name
	value := symbol(r.newVariable(c.name+"_element", c.element.scalar))
	if isRecord {
		value = r.newRecord(c.name+"_element", c.element)
	}
	if last := len(r.appending) - 1; last >= 0 && !isRecord {
		if open := r.appending[last]; open.members != nil && open.region == r.region && open.position == position && !open.members[0].wholeRows {
			open.members, open.values = append(open.members, c), append(open.values, value)
			return value
		}
	}
	r.appending = append(r.appending, &newElement{
		members: []*collection{c}, values: []symbol{value}, position: position, counter: counter, region: r.region, jumps: r.jumps, source: r.source,
	})
	return value
}

// finishElementOf inserts a collection's open element, and reports whether none is left open.
func (r *run) finishElementOf(c *collection) bool {
	at := slices.IndexFunc(r.appending, func(element *newElement) bool { return slices.Contains(element.members, c) })
	if at < 0 || r.appending[at].region != r.region {
		return at < 0
	}
	r.finishElement(r.appending[at])
	return true
}

// finishElements inserts the elements that a list of statements has begun.
func (r *run) finishElements(from int) {
	for _, element := range r.appending[min(from, len(r.appending)):] {
		r.finishElement(element)
	}
	r.appending = r.appending[:min(from, len(r.appending))]
}

func (r *run) finishElement(element *newElement) {
	members := element.members
	if element.members = nil; members == nil {
		return
	}
	var columns []program.ColumnDef
	var values []program.Expr
	for i, value := range element.values {
		if rec, ok := value.(*record); ok {
			if columns = rec.columns; columns == nil {
				columns = columnsNamed(rec.order)
			}
			for _, column := range columns {
				values = append(values, r.readField(rec, column.Name))
			}
		} else {
			columns, values = append(columns, program.ColumnDef{Name: members[i].name, Type: members[i].element.scalar}), append(values, r.read(value.(*variable)))
		}
	}
	first := members[0]
	if !slices.ContainsFunc(members, func(c *collection) bool { return c.pile != nil || c.emptied == nil }) && len(columns) > 0 {
		heap := &pile{table: r.scratchTable(first.name, columns), members: members, counter: element.counter}
		for _, c := range members {
			c.pile = heap
		}
		r.emptyPile(first)
	}
	heap := first.pile
	if heap == nil || len(heap.members) != len(members) || heap.counter != element.counter || element.jumps != r.jumps ||
		element.counter != nil && element.counter.tally.steppedIn != element.region ||
		!slices.Equal(slices.Sorted(slices.Values(columnNames(columns))), slices.Sorted(slices.Values(columnNames(heap.table.Columns)))) {
		for _, c := range members {
			r.changeCollection(c)
		}
		return
	}
	outer := r.source
	r.source, heap.sites = element.source, heap.sites+1
	r.insertScratch(heap.table, columnNames(columns), values)
	r.source = outer
}

func (r *run) scratchTable(name string, columns []program.ColumnDef) *program.Table {
	table := &program.Table{Name: program.TableName{Name: r.unique(hivevar(r.job) + "_" + name)}, Temporary: true, Inferred: true, Place: r.place()}
	for _, column := range columns {
		table.Columns = append(table.Columns, program.ColumnDef{Name: column.Name, Type: column.Type})
	}
	r.tables = append(r.tables, table)
	return table
}

func (r *run) insertScratch(table *program.Table, columns []string, values []program.Expr) {
	row := &program.Select{}
	for _, value := range values {
		row.Items = append(row.Items, program.Item{Value: value})
	}
	r.emit(&program.Insert{Table: table.Name, Columns: columns, Query: row})
	r.written = append(r.written, table.Name.Name)
}

func (r *run) captureScratch(name string, table *program.Table) *rowSet {
	scan := &program.Scan{Table: table.Name, Alias: name}
	all := &program.Select{From: scan}
	for _, column := range table.Columns {
		all.Items = append(all.Items, program.Item{Name: column.Name, Value: &program.Column{Table: scan.Alias, Name: column.Name}})
	}
	notes := r.notes
	r.notes = nil
	rows := r.capture(name, all)
	r.notes = notes
	return rows
}

// rowsOf returns a collection's rows, which are nil if nothing has filled it.
func (r *run) rowsOf(c *collection) *rowSet {
	if !r.finishElementOf(c) {
		return nil
	}
	if c.pile == nil || c.emptied == nil {
		return c.rows
	}
	for _, member := range c.pile.members {
		if counter := c.pile.counter; member.emptied == nil || member.empties != c.empties || counter != nil && counter.tally.resets > c.empties {
			return &rowSet{refusal: new(r.finding(finding.RowByRowOnly, "%s, and what is counted or filled with it, are not emptied together", c.name))}
		}
	}
	if heap := c.pile; heap.rows == nil || heap.rows.region.closed || r.changed(heap.rows.reads) {
		heap.rows = r.captureScratch(c.name, heap.table)
	}
	for _, member := range c.pile.members {
		member.rows = c.pile.rows
	}
	return c.rows
}

// countedBy returns the collection whose elements a variable has counted.
func (r *run) countedBy(e program.Expr) *collection {
	name, ok := e.(*query.Name)
	if !ok || len(name.Path) > 1 {
		return nil
	}
	v, _ := r.lookup(name.Path[0]).(*variable)
	for scope := r.env; v != nil && scope != nil; scope = scope.parent {
		for _, other := range slices.Sorted(maps.Keys(scope.symbols)) {
			c, _ := scope.symbols[other].(*collection)
			if c != nil && c.pile != nil && c.pile.counter == v && v.tally.steps == c.pile.sites && v.tally.resets == c.empties && !v.tally.irregular {
				return c
			}
		}
	}
	return nil
}

// keepChanges makes a loop that has set fields of its collection's elements write them to a scratch table.
func (r *run) keepChanges(counter *index, before *deferred) {
	c, each := counter.changed, r.steps[len(r.steps)-1].(*program.ForEach)
	rec := counter.elements[c]
	if rec.columns == nil {
		r.changeCollection(c)
		return
	}
	table := r.scratchTable(c.name, rec.columns)
	var values []program.Expr
	for _, column := range rec.columns {
		values = append(values, r.readField(rec, column.Name))
	}
	before.steps = []program.Step{&program.Truncate{Header: before.Header, Table: table.Name, Defines: true}}
	each.Body = append(each.Body, r.collect(func() { r.insertScratch(table, columnNames(rec.columns), values) })...)
	c.rows, c.pile, c.emptied = r.captureScratch(c.name, table), nil, nil
}
