package link

import (
	"slices"

	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

const duplicateValue = "dup_val_on_index"

// raiseOnDuplicate turns INSERT ...; EXCEPTION WHEN DUP_VAL_ON_INDEX THEN UPDATE ...
// into IF EXISTS (a row with its key) THEN UPDATE ... ELSE INSERT ....
func (r *run) raiseOnDuplicate(insert *program.Insert) {
	row, ok := insert.Query.(*program.Select)
	table := r.definition(insert.Table)
	if !ok || !isRowOfValues(row) || table == nil || r.handlers == nil || !upserts(r.handlers.block) {
		return
	}
	columns := insert.Columns
	if columns == nil {
		columns = columnNames(table.Columns)
	}
	if _, handler := r.handlerFor(duplicateValue); handler == nil || len(columns) != len(row.Items) {
		return
	}
	scan := &program.Scan{Table: insert.Table, Alias: r.freeAlias("existing", nil)}
	var clashes []program.Expr
	for _, key := range table.UniqueKeys {
		var tests []program.Expr
		generated := false
		for _, name := range key.Columns() {
			column, _ := table.Column(name)
			value := column.Default
			if at := slices.Index(columns, name); at >= 0 && column.Applies != program.Always {
				value = row.Items[at].Value
			}
			_, draws := value.(*program.NextValue)
			if generated = generated || draws; value != nil && (len(key.Values) == 1 || column.NotNull || slices.Contains(table.PrimaryKey, name)) {
				tests = append(tests, program.Apply(program.Equal, &program.Column{Table: scan.Alias, Name: name}, held(value, column.Type)))
			}
		}
		if !generated && len(tests) != len(key.Values) {
			return
		} else if !generated {
			clashes = append(clashes, program.AllOf(tests...))
		}
	}
	if clashes == nil {
		return
	}
	found := r.newVariable("duplicate", flagType)
	r.touch(found)
	count := []program.Item{{Value: &program.Call{Name: "count"}}}
	r.emit(&program.Fetch{Into: []string{found.name}, Query: &program.Select{Items: count, From: scan, Where: program.AnyOf(clashes...)}})
	r.choose(program.Apply(program.Greater, r.read(found), program.Int(0)), func() { r.raise(duplicateValue) }, func() {})
}

// upserts reports whether a block's only write is one that its handler for a duplicate makes good with a write of its own.
func upserts(block *syntax.Block) bool {
	count := func(statements []syntax.Statement) (n int) {
		syntax.Each(statements, func(statement syntax.Statement) {
			switch s := statement.(type) {
			case *syntax.Write:
				if table, _ := program.Written(s.Step); !isLogTable(table.Name) {
					n++
				}
			case *syntax.InsertAll, *syntax.Execute:
				n += 2
			}
		})
		return n
	}
	return count(block.Body) == 1 && slices.ContainsFunc(block.Handlers, func(h *syntax.Handler) bool {
		return slices.Contains(h.Exceptions, duplicateValue) && count(h.Body) > 0
	})
}

// withoutSetUp drops each CREATE TABLE whose failure the job survives, unless the run also drops the table:
// from the second night on, it changes nothing.
func (r *run) withoutSetUp(steps []program.Step) {
	for i, step := range steps {
		switch s := step.(type) {
		case *program.Truncate:
			if r.creations[s] && !r.dropped[s.Table.Name] {
				steps[i] = &program.Harmless{Header: s.Header, Reason: "it creates a table that does not exist yet"}
			}
		case *program.If:
			r.withoutSetUp(s.Then)
			r.withoutSetUp(s.Else)
		}
	}
}
