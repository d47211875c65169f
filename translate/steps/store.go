package steps

import (
	"slices"
	"strconv"

	"scd2hive/translate/program"
)

// block is a Block while actions are still added to it.
type block struct {
	header  *program.Header
	remark  string
	actions []Action
}

// stored is a work table.
type stored struct {
	*Overwrite
	// types are those of the values, also where the definition leaves a column's type to the query.
	types []program.Type
	// widens is the work table to whose rows this one only adds columns, if any.
	widens *stored
}

// begin starts the block of a statement.
func (r *rewriter) begin(header *program.Header) {
	r.header, r.block = header, &block{header: header}
	r.blocks = append(r.blocks, r.block)
}

func (r *rewriter) remark(text string) {
	if !r.trying {
		r.block.remark = text
	}
}

// store fills a new work table with a query's rows. Its columns have the types that the query gives.
func (r *rewriter) store(stem, purpose string, query program.Query) *stored {
	def := &program.Table{Name: program.TableName{Schema: WorkSchema, Name: plainName(stem)}, Temporary: true, Place: r.header.Place}
	// The serial number goes when the tables that are left are numbered.
	def.Name.Name += serialMark + strconv.Itoa(len(r.stored))
	def.Columns = make([]program.ColumnDef, 0, len(program.Items(query)))
	r.columns += len(program.Items(query))
	for _, item := range program.Items(query) {
		def.Columns = append(def.Columns, program.ColumnDef{Name: item.Name})
	}
	s := &stored{Overwrite: &Overwrite{Table: def, Query: query, Purpose: purpose}, types: program.ColumnTypes(query)}
	r.stored[def.Name], r.block.actions = s, append(r.block.actions, s.Overwrite)
	return s
}

const serialMark = "#"

// storeRows is store for rows of a real table: columns of its names get its types.
func (r *rewriter) storeRows(def *program.Table, suffix, purpose string, query program.Query) *stored {
	s := r.store(def.Name.Name+suffix, purpose, query)
	s.Of = def.Name
	for i, own := range s.Table.Columns {
		if column, ok := def.Column(own.Name); ok {
			s.Table.Columns[i], s.types[i] = program.ColumnDef{Name: column.Name, Type: column.Type, Zoned: column.Zoned}, column.Type
		}
	}
	return s
}

// storeOne is store for a query that gives exactly one row.
func (r *rewriter) storeOne(stem, purpose string, query program.Query) *stored {
	s := r.store(stem, purpose, query)
	s.OneRow = true
	return s
}

func (s *stored) scan(alias string) program.Relation {
	return &program.Scan{Table: s.Table.Name, Alias: alias}
}

func (s *stored) index(name string) int {
	return slices.IndexFunc(s.Table.Columns, func(column program.ColumnDef) bool { return column.Name == name })
}

func (s *stored) column(alias, name string) *program.Column {
	return &program.Column{Table: alias, Name: name, Type: s.types[s.index(name)]}
}

// items read every column.
func (s *stored) items(alias string) []program.Item {
	items := make([]program.Item, len(s.types))
	for i, column := range s.Table.Columns {
		items[i] = program.Item{Name: column.Name, Value: &program.Column{Table: alias, Name: column.Name, Type: s.types[i]}}
	}
	return items
}

// cell reads a column of a table that has one row.
func (r *rewriter) cell(s *stored, name string) program.Expr {
	alias := r.names.alias("v")
	return scalar(call("max", s.column(alias, name)), s.scan(alias), nil)
}

// isCell reports whether an expression reads a stored variable.
func (r *rewriter) isCell(e program.Expr) bool {
	subquery, ok := e.(*program.Subquery)
	if !ok {
		return false
	}
	block, ok := subquery.Query.(*program.Select)
	if !ok {
		return false
	}
	scan, ok := block.From.(*program.Scan)
	return ok && r.stored[scan.Table] != nil && r.stored[scan.Table].OneRow
}

// readsTable reports whether an expression is a subquery other than a stored variable.
func (r *rewriter) readsTable(e program.Expr) bool { return isA[*program.Subquery](e) && !r.isCell(e) }

func (r *rewriter) guard(kind GuardKind, rows program.Query, problem string) *Guard {
	g := &Guard{Rows: rows, Kind: kind, Problem: problem}
	if !r.trying {
		r.block.actions = append(r.block.actions, g)
	}
	return g
}

// guardWhen stops the run if the current statement is reached while a condition holds.
func (r *rewriter) guardWhen(kind GuardKind, condition program.Expr, problem string) {
	condition = both(r.path, condition)
	switch {
	case !possible(condition):
	case r.loop == nil:
		r.guard(kind, &program.Select{Items: one(), Where: filter(condition)}, problem)
	default:
		r.guard(kind, &program.Select{Items: r.loop.sample(), From: r.loop.scan(), Where: filter(condition)}, problem)
	}
}
