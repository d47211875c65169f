package link

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// record is a PL/SQL record. Its fields become variables as they are used, since they are often not declared anywhere
// in the input.
type record struct {
	name    string
	columns []program.ColumnDef
	table   string
	serial  int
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
	rec := &record{name: name, columns: of.columns, table: of.table, serial: r.nextSerial(), fields: map[string]*variable{}}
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
	v.serial, v.version = rec.serial, len(rec.fillers)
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

// adopt gives a record whose fields are not known those of the row that fills it.
// If it is the row of a table that some insert lists just as many columns for, it takes those.
func (r *run) adopt(rec *record, columns []program.ColumnDef) {
	if rec.copied = true; rec.columns != nil {
		return
	}
	rec.columns = columns
	listed, names := r.file.script.Listed[rec.table], columnNames(columns)
	if len(listed) != len(names) || slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(names))) {
		return
	}
	r.note(finding.AssumedCode, "the columns of %s were taken to be in the order in which an insert lists them", rec.table)
	rec.columns = columnsNamed(listed)
}

// copyRecord assigns by position if both records' fields are known, and else by name.
func (r *run) copyRecord(to, from *record) {
	if from.row != nil {
		now := *from
		now.fields, from = maps.Clone(from.fields), &now
	}
	r.adopt(to, from.columns)
	r.fill(to, func(field string) program.Expr {
		if i := columnIndex(to.columns, field); i >= 0 && len(to.columns) == len(from.columns) {
			field = from.columns[i].Name
		}
		return r.readField(from, field)
	})
}
