package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// A job asks Oracle's dictionary whether a table or a partition exists, so as to drop or create it. On an ordinary
// night it does; and where it would not, emptying it changes nothing.

// namingColumns holds, for each view of the dictionary, the column that names its objects.
var namingColumns = map[string]string{
	"tables": "table_name", "objects": "object_name", "tab_partitions": "partition_name", "indexes": "index_name",
	"sequences": "sequence_name", "views": "view_name", "constraints": "constraint_name",
}

// narrowingColumns say no more than where an object is.
var narrowingColumns = strings.Fields("owner table_owner sequence_owner table_name object_type")

// countsObjects reports whether a query counts the objects of some name.
func countsObjects(q program.Query) bool {
	block, ok := q.(*program.Select)
	if !ok || len(block.Items) != 1 || block.Where == nil || !givesOneRow(block) {
		return false
	}
	count, _ := block.Items[0].Value.(*program.Call)
	scan, _ := block.From.(*program.Scan)
	if count == nil || count.Name != "count" || scan == nil {
		return false
	}
	_, view, _ := strings.Cut(scan.Table.Name, "_")
	named := false
	asksMore := program.Contains(block.Where, func(e program.Expr) bool {
		if column, ok := e.(*program.Column); ok {
			named = named || column.Name == namingColumns[view]
			return column.Name != namingColumns[view] && !slices.Contains(narrowingColumns, column.Name)
		}
		operation, ok := e.(*program.Operation)
		return ok && operation.Op != program.And && operation.Op != program.Equal && operation.Op != program.Concat
	})
	return named && !asksMore && isDictionary(scan.Table, view)
}

func (r *run) readsDictionary(condition program.Expr) bool {
	return program.Contains(condition, func(e program.Expr) bool {
		read, ok := e.(*program.Variable)
		return ok && r.variables[read.Name] != nil && r.variables[read.Name].countsObjects
	})
}

// defineWithin takes in the tables that a first run would create, and none of that run's steps.
func (r *run) defineWithin(skipped []syntax.Statement, condition program.Expr) {
	if !r.readsDictionary(condition) || len(skipped) == 0 {
		return
	}
	written, committed, fleeting, uncommitted := len(r.written), r.committed, r.fleeting, r.uncommitted
	onlyDefines := !slices.ContainsFunc(skipped, func(statement syntax.Statement) bool {
		switch statement.(type) {
		case *syntax.Execute, *syntax.Assign:
			return false
		}
		return !onlyReports([]syntax.Statement{statement})
	})
	if onlyDefines {
		steps, _ := r.arm(func() { r.statements(skipped) })
		program.EachStep(steps, func(step program.Step) {
			_, inserts := step.(*program.Insert)
			onlyDefines = onlyDefines && !inserts
		})
		r.written, r.committed, r.fleeting, r.uncommitted = r.written[:written], committed, fleeting, uncommitted
	}
	if onlyDefines {
		r.harmless("it sets up what does not exist yet")
		return
	}
	r.note(finding.AssumedCode, "the job asks whether a table exists; what it does if there is none was left out")
	r.emit(&program.Opaque{WritesUnknown: true})
}
