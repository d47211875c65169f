package steps

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// state is what the statements so far have done. A clone is a snapshot.
type state struct {
	tables map[program.TableName]table
	// written lists the tables in the order of their first writes.
	written []program.TableName
	// committed holds the tables as they were before the writes that a ROLLBACK is going to undo.
	committed map[program.TableName]table
	variables map[string]binding
	// rows holds the values of the current row of each enclosing loop, by alias and name.
	rows      map[string]map[string]program.Expr
	sequences map[string]sequence
}

func newState() state {
	return state{
		tables: map[program.TableName]table{}, committed: map[program.TableName]table{}, variables: map[string]binding{},
		rows: map[string]map[string]program.Expr{}, sequences: map[string]sequence{},
	}
}

func (s state) clone() state {
	return state{
		tables: maps.Clone(s.tables), written: slices.Clip(s.written), committed: maps.Clone(s.committed),
		variables: maps.Clone(s.variables), rows: maps.Clone(s.rows), sequences: maps.Clone(s.sequences),
	}
}

// table is a table's rows at one moment: some of the real table's, and all of those in its parts.
// An INSERT thus only adds a part, and a DELETE of one day only widens the slice.
type table struct {
	def *program.Table
	// old says that the real table's rows count, except those of slice, which reads SliceAlias.
	old   bool
	slice program.Expr
	parts []*stored
	// rowID names the column that stands for ROWID, once a statement needs one.
	rowID string
	// writer is the block of the last write, or nil.
	writer *block
	// unchecked holds, for each unique key, the guard that a later one may replace, since no row has gone since.
	unchecked map[int]*Guard
}

// maxParts bounds the branches of the union that reads a table, which keeps the output linear.
const maxParts = 4

func (r *rewriter) table(name program.TableName) table {
	t, ok := r.tables[name]
	if !ok {
		if t.def = r.options.Define(name); t.def == nil {
			t.def = &program.Table{Name: name, Inferred: true}
		}
		t.old = !t.def.Temporary && r.usage.inherited[name]
	}
	return t
}

// prepareWrite reports whether a table can be written, and remembers it for a ROLLBACK.
func (r *rewriter) prepareWrite(name program.TableName) bool {
	t := r.table(name)
	_, undoing := r.committed[name]
	switch {
	case len(t.def.Columns) == 0:
		r.report(finding.Unsupported, "no column of %s is known; add its definition to the input", name)
		return false
	case r.header.Undone && !undoing:
		r.committed[name] = t
	case !r.header.Undone && undoing:
		r.report(finding.Unsupported, "a ROLLBACK undoes an earlier write of %s, but not this one", name)
	}
	return true
}

func (r *rewriter) rollBack() {
	maps.Copy(r.tables, r.committed)
	clear(r.committed)
}

// write records a table's new state.
func (r *rewriter) write(t table) {
	if len(t.parts) > maxParts {
		t.parts = []*stored{r.gather(t, nil, "the rows of "+t.def.Name.String()+" that the statements so far have written")}
	}
	if !slices.Contains(r.written, t.def.Name) {
		r.written = append(r.written, t.def.Name)
	}
	t.writer = r.block
	r.tables[t.def.Name] = t
}

// gather stores the rows of a table's parts that meet a condition on SliceAlias.
func (r *rewriter) gather(t table, where program.Expr, purpose string) *stored {
	t.old = false
	rows := t.rows(SliceAlias)
	rows.Where = where
	return r.storeRows(t.def, "", purpose, rows)
}

func (t table) isEmpty() bool { return !t.old && len(t.parts) == 0 }

// becomes returns the table with just the rows of a work table.
func (t table) becomes(rows *stored) table {
	t.old, t.slice, t.parts = false, nil, []*stored{rows}
	return t
}

func (t table) columns() []program.ColumnDef {
	if t.rowID == "" {
		return t.def.Columns
	}
	return append(slices.Clip(t.def.Columns), program.ColumnDef{Name: t.rowID, Type: rowIDType})
}

func (t table) items(alias string) []program.Item {
	var items []program.Item
	for _, column := range t.columns() {
		items = append(items, program.Item{Name: column.Name, Value: &program.Column{Table: alias, Name: column.Name, Type: column.Type}})
	}
	return items
}

func (t table) rows(alias string) *program.Select {
	return &program.Select{Items: t.items(alias), From: t.relation(alias)}
}

// relation reads the table as it is now.
func (t table) relation(alias string) program.Relation {
	real := &program.Scan{Table: t.def.Name, Alias: alias}
	switch {
	case t.old && t.slice == nil && len(t.parts) == 0:
		return real
	case !t.old && len(t.parts) == 1:
		return t.parts[0].scan(alias)
	case t.isEmpty():
		none := &program.Select{Where: program.Bool(false)}
		for _, column := range t.columns() {
			none.Items = append(none.Items, program.Item{Name: column.Name, Value: typedNull(column.Type)})
		}
		if len(none.Items) == 0 {
			none.Items = one()
		}
		return &program.Derived{Query: none, Alias: alias}
	}
	var union program.Query
	if t.old {
		kept := &program.Select{Items: t.items(alias), From: real}
		if t.slice != nil {
			kept.Where = unless(renamed(t.slice, SliceAlias, alias))
		}
		union = kept
	}
	for _, part := range t.parts {
		union = unionAll(union, &program.Select{Items: t.items(alias), From: part.scan(alias)})
	}
	return &program.Derived{Query: union, Alias: alias}
}

// renamed moves the columns of one alias to another.
func renamed(e program.Expr, from, to string) program.Expr {
	return redirecting([]string{from}, func(c *program.Column) program.Expr {
		return &program.Column{Table: to, Name: c.Name, Type: c.Type}
	}).Expr(e)
}

// result says how a table's last state is published.
func (r *rewriter) result(t table) Result {
	result := Result{Table: t.def, Slice: t.slice}
	switch {
	case t.old && t.slice == nil:
		result.How = Append
	case t.old:
		result.How = ReplaceSlice
	}
	if t.rowID = ""; len(t.parts) == 1 && len(t.parts[0].types) == len(t.def.Columns) {
		result.Rows = t.parts[0].Table.Name
		return result
	}
	r.block, r.header = t.writer, t.writer.header
	result.Rows = r.gather(t, nil, "the new rows of "+t.def.Name.String()).Table.Name
	return result
}
