package link

import (
	"maps"
	"slices"
	"strings"

	"scd2hive/internal/finding"
	"scd2hive/internal/oracle/query"
	"scd2hive/internal/oracle/syntax"
	"scd2hive/internal/program"
)

// variable is a scalar of PL/SQL.
type variable struct {
	name, written string
	typ           program.Type
	// constant, if set, stands wherever the variable is read.
	constant program.Expr
	// serial is the order of creation, and version counts the assignments.
	serial, version int
	// awaited marks a package variable with no first value: if the run reads it before setting it, something else sets it.
	awaited bool
	// text is what the variable holds, with holes, while the region of its assignment is open.
	text   string
	textIn *region
	// readIn is the outermost loop that has relied on text.
	readIn *region
}

func (r *run) newVariable(name string, typ program.Type) *variable {
	v := &variable{name: r.unique(name), written: name, typ: typ, serial: len(r.variables)}
	r.variables[v.name] = v
	return v
}

func (r *run) read(v *variable) program.Expr {
	switch {
	case v.constant != nil:
		return v.constant
	case v.awaited && v.version == 0:
		r.note(finding.AssumedCode, "the package variable %s is read before anything sets it; it became a parameter", v.written)
		return r.param(v.written, v.typ)
	}
	return &program.Variable{Name: v.name, Type: v.typ}
}

// touch records that a step sets a variable.
func (r *run) touch(v *variable) {
	if v.constant != nil {
		r.refuse(finding.Unsupported, "%s is a constant or an IN parameter, and cannot be set", v.written)
	}
	if v.readIn != nil && !v.readIn.closed {
		v.readIn.stale = true
	}
	v.version, v.textIn, v.readIn = v.version+1, nil, nil
}

func (r *run) assign(v *variable, value program.Expr) {
	text, isText := "", v.typ.IsText() || v.typ.Kind == program.UnknownType
	if isText {
		text = r.textOf(value)
	}
	if r.touch(v); isText {
		v.text, v.textIn = text, r.region
	}
	r.emit(&program.Assign{Variable: v.name, Value: converted(value, v.typ)})
}

// maxSubstituted is the size up to which a constant's value is repeated at each use.
const maxSubstituted = 40

// fix gives a constant or an IN parameter its value.
func (r *run) fix(v *variable, value program.Expr) {
	size := 0
	varies := program.Contains(value, func(e program.Expr) bool {
		switch e := e.(type) {
		case *program.Variable, *program.NextValue, *program.Subquery, *program.RowCount:
			return true
		case *program.Call:
			if strings.HasPrefix(e.Name, "dbms_random") || e.Name == "sys_guid" {
				return true
			}
		}
		size++
		return size > maxSubstituted
	})
	if varies || len(r.notes) > 0 {
		r.assign(v, value)
		return
	}
	v.constant = converted(value, v.typ)
}

// converted spells out the conversion that an assignment makes, where the value's type shows that there is one.
func converted(value program.Expr, to program.Type) program.Expr {
	from := evidentType(value)
	rounds := to.Kind == program.NumberType && to.Precision > 0 && program.Contains(value, func(e program.Expr) bool {
		operation, ok := e.(*program.Operation)
		return ok && operation.Op == program.Divide
	})
	differs := from.Kind != program.UnknownType && to.Kind != program.UnknownType && from.Kind != to.Kind &&
		(!from.IsText() || !to.IsText()) && (!from.IsNumeric() || !to.IsNumeric())
	if rounds || differs {
		return &program.Cast{Value: value, To: to}
	}
	return value
}

var resultKinds = map[string]program.TypeKind{
	"to_char": program.TextType, "substr": program.TextType, "to_number": program.NumberType,
	"to_date": program.DateType, "to_timestamp": program.TimestampType,
}

var literalKinds = map[program.LiteralKind]program.TypeKind{
	program.NumberLiteral: program.NumberType, program.TextLiteral: program.TextType,
	program.DateLiteral: program.DateType, program.TimestampLiteral: program.TimestampType,
}

// evidentType is the type of a value as far as it shows before columns are bound.
func evidentType(value program.Expr) program.Type {
	switch e := value.(type) {
	case *program.Literal:
		return program.Type{Kind: literalKinds[e.Kind]}
	case *program.Call:
		return program.Type{Kind: resultKinds[e.Name]}
	case *program.Param:
		return e.Type
	case *program.Variable:
		return e.Type
	case *program.Cast:
		return e.To
	case *program.Clock:
		return program.Type{Kind: e.Kind}
	}
	return program.Type{}
}

// record is a PL/SQL record. Its fields become variables as they are used, since they are often not declared anywhere
// in the input.
type record struct {
	name    string
	columns []program.ColumnDef
	table   string
	fields  map[string]*variable
	order   []string
	// fillers stand for the statements that have set the whole record. Each is told of every new field.
	fillers []func(field string, v *variable)
	// copied says that it has been given the fields of a row or of another record.
	copied bool
	// row is set for a loop's record, whose fields are columns until the body sets one.
	row *row
}

// row is the current row of a ForEach.
type row struct {
	alias string
	// columns, if set, gives the column for each of the record's fields.
	columns []string
	start   *deferred
}

func (r *run) newRecord(name string, of *shape) *record {
	rec := &record{name: name, columns: of.columns, table: of.table, fields: map[string]*variable{}}
	if r.region.loops > 0 || slices.ContainsFunc(of.columns, func(c program.ColumnDef) bool { return c.Default != nil }) {
		r.fill(rec, func(field string) program.Expr {
			if i := columnIndex(of.columns, field); i >= 0 && of.columns[i].Default != nil {
				return of.columns[i].Default
			}
			return program.Null()
		})
	}
	return rec
}

func (rec *record) column(field string) program.Expr {
	if i := columnIndex(rec.columns, field); i >= 0 && i < len(rec.row.columns) {
		field = rec.row.columns[i]
	}
	return &program.Column{Table: rec.row.alias, Name: field}
}

func (r *run) readField(rec *record, field string) program.Expr {
	switch {
	case rec.columns != nil && columnIndex(rec.columns, field) < 0:
		return r.refused(finding.UnresolvedName, "the record %s has no field %s", rec.name, field)
	case rec.row != nil && rec.fields[field] == nil:
		return rec.column(field)
	}
	return r.read(r.field(rec, field))
}

func (r *run) field(rec *record, field string) *variable {
	if v := rec.fields[field]; v != nil {
		return v
	}
	v := r.newVariable(rec.name+"_"+field, columnType(rec.columns, field))
	rec.fields[field], rec.order = v, append(rec.order, field)
	if rec.row != nil {
		start := rec.row.start
		start.steps = append(start.steps, &program.Assign{Header: start.Header, Variable: v.name, Value: rec.column(field)})
	}
	for _, fill := range rec.fillers {
		r.grow(1)
		fill(field, v)
	}
	return v
}

// addFiller tells a filler of the fields so far, and keeps it for those to come.
func (r *run) addFiller(rec *record, fill func(field string, v *variable)) {
	if rec.row != nil {
		r.refuse(finding.Unsupported, "setting the whole of the loop's record %s is not supported", rec.name)
	}
	for _, field := range rec.order {
		r.touch(rec.fields[field])
		fill(field, rec.fields[field])
	}
	rec.fillers = append(rec.fillers, fill)
}

// fill sets every field of a record, here.
func (r *run) fill(rec *record, valueOf func(field string) program.Expr) {
	at := r.hold()
	r.addFiller(rec, func(field string, v *variable) {
		value := valueOf(field)
		at.steps = append(at.steps, &program.Assign{Header: at.Header, Variable: v.name, Value: value})
	})
}

// copyRecord assigns by position if both records' fields are known, and else by name.
func (r *run) copyRecord(to, from *record) {
	if from.row != nil {
		now := *from
		now.fields, from = maps.Clone(from.fields), &now
	}
	if to.copied = true; to.columns == nil {
		to.columns = from.columns
	}
	r.fill(to, func(field string) program.Expr {
		if i := columnIndex(to.columns, field); i >= 0 && len(to.columns) == len(from.columns) {
			field = from.columns[i].Name
		}
		return r.readField(from, field)
	})
}

// spoil makes every later use of a symbol a refusal, until it is set again.
func (r *run) spoil(s symbol, why finding.Finding) {
	switch s := s.(type) {
	case *variable:
		if s.constant == nil {
			r.assign(s, &program.Refused{Finding: why})
		}
	case *record:
		if s.row == nil {
			r.fill(s, func(string) program.Expr { return &program.Refused{Finding: why} })
		}
	case *collection:
		s.rows = &rowSet{refusal: &why}
	case *cursor:
		s.rows = &rowSet{refusal: &why}
	}
}

// target returns what an assignment, an INTO or an OUT argument names.
func (r *run) target(e program.Expr) symbol {
	switch e := e.(type) {
	case *query.Bind:
		return r.bindTarget(e)
	case *query.Field:
		return r.target(e.Of)
	case *program.Call:
		if found, _ := r.resolve(strings.Split(e.Name, ".")); isCollection(found) {
			return found
		}
	case *query.Name:
		found, rest := r.resolve(e.Path)
		if rec, ok := found.(*record); ok && len(rest) > 0 {
			return r.field(rec, strings.Join(rest, "."))
		}
		if found != nil && len(rest) == 0 {
			return found
		}
		if found == nil {
			return r.outsider(strings.Join(e.Path, "."))
		}
	}
	r.refuse(finding.Unsupported, "the statement sets something that is not a variable of the input")
	return nil
}

func isCollection(s symbol) bool {
	_, ok := s.(*collection)
	return ok
}

// outsider returns the variable for a host variable, or for one of a package that is not in the input, which the run sets.
func (r *run) outsider(name string) *variable {
	if r.binds[name] == nil {
		r.binds[name] = r.newVariable(hivevar(name), program.Type{})
	}
	return r.binds[name]
}

func (r *run) assignStatement(s *syntax.Assign) {
	target := r.target(s.Target)
	if c, ok := target.(*collection); ok {
		r.changeCollection(c)
		return
	}
	r.assignTo(target, s.Value)
}

func (r *run) assignTo(target symbol, value program.Expr) {
	switch t := target.(type) {
	case *variable:
		r.unseenFunction(value)
		r.assign(t, r.value(value))
	case *record:
		if literal, ok := value.(*program.Literal); ok {
			r.fill(t, func(string) program.Expr { return literal })
		} else {
			r.copyRecord(t, r.recordOf(value))
		}
	default:
		r.spoil(t, r.finding(finding.RowByRowOnly, "a collection or cursor is set by assignment, and not from a query"))
	}
}

// composite returns the record, collection or cursor that an expression names, or nil.
func (r *run) composite(e program.Expr) symbol {
	switch e := e.(type) {
	case *query.Name:
		if found, rest := r.resolve(e.Path); len(rest) == 0 {
			switch found.(type) {
			case *record, *collection, *cursor:
				return found
			}
		}
	case *program.Call:
		if found, _ := r.resolve(strings.Split(e.Name, ".")); isCollection(found) && found.(*collection).wholeRows {
			return r.element(found.(*collection), e.Args)
		}
	}
	return nil
}

func (r *run) recordOf(e program.Expr) *record {
	rec, ok := r.composite(e).(*record)
	if !ok {
		r.refuse(finding.Unsupported, "a record is needed here, and only a variable or an element of a fetched collection can be one")
	}
	return rec
}
