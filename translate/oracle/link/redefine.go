package link

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// A table has one definition for the whole project: the last, with every ALTER TABLE applied. The steps made here
// mark where it changes, so that a load which saw an earlier one is not taken on trust.

func removesColumns(alter *syntax.AlterTable) bool { return alter.Drop != nil || alter.Rename[0] != "" }

func changesValues(alter *syntax.AlterTable) bool {
	return slices.ContainsFunc(alter.Modify, func(c program.ColumnDef) bool { return c.Type.Kind != program.UnknownType || c.Default != nil })
}

func (r *run) alterStatement(alter *syntax.AlterTable) {
	dynamic := r.pinned != nil
	if !dynamic && len(r.written) == 0 {
		return
	}
	switch {
	case dynamic && alter.MovesBounds:
		r.moved[alter.Name.Name] = true
		fallthrough
	case dynamic && alter.Partitions != nil:
		r.harmless("it changes a table's partitions, and no rows")
		return
	case removesColumns(alter):
		r.redefine(alter.Name, finding.ColumnsRemoved, "a column of %s is dropped or renamed")
	case changesValues(alter):
		r.redefine(alter.Name, finding.TableRedefined, "a column of %s gets another type or default")
	case dynamic && alter.Add == nil:
		r.harmless("it changes a table's storage or constraints")
		return
	}
	if dynamic {
		r.leaveOutDefinition()
	}
}

func (r *run) redefine(name program.TableName, code finding.Code, format string) {
	table := r.tableName(name)
	r.note(code, format, table)
	r.emit(&program.Opaque{Mentions: []string{table.Name}})
}

func (r *run) leaveOutDefinition() {
	r.note(finding.AssumedCode, "the job defines or alters an object while it runs; that was left out")
	r.emit(&program.Opaque{Mentions: syntax.Words(r.source.Text)})
}

// noteRecreation marks a CREATE TABLE whose columns differ from those that the script gave the table before.
func (r *run) noteRecreation(create *syntax.CreateTable, table *program.Table) {
	same := func(a, b program.ColumnDef) bool {
		return a.Name == b.Name && a.Type == b.Type && program.EqualExpr(a.Default, b.Default)
	}
	if earlier, ok := r.created[table.Name]; ok && !slices.EqualFunc(earlier, table.Columns, same) {
		r.redefine(create.Table.Name, finding.TableRedefined, "%s is created again, with other columns")
	}
	r.created[table.Name] = table.Columns
}

// noteReshaped warns at a write on a table whose columns CREATE TABLE AS gave, and ALTER TABLE then took away.
func (r *run) noteReshaped(table program.TableName) {
	if r.library.copies[table.Name] && r.library.reshaped[table.Name] && r.definition(table) == nil {
		r.note(finding.GuessedLayout, "%s is made by CREATE TABLE AS and then loses or renames a column; that change was not followed", table)
	}
}

// columnsSoFar returns a table's columns without those that the script adds further down, or nil if it adds none.
func (r *run) columnsSoFar(name program.TableName) []string {
	additions := r.file.additions[name.Name]
	if len(additions) == 0 || r.frame != nil || r.definition(name) == nil {
		return nil
	}
	all := columnNames(r.definition(name).Columns)
	columns := slices.DeleteFunc(slices.Clone(all), func(column string) bool {
		return slices.ContainsFunc(additions, func(alter *syntax.AlterTable) bool {
			return alter.Line > r.place().Line && sameTable(alter.Name, name) && columnIndex(alter.Add, column) >= 0
		})
	})
	if len(columns) == len(all) {
		return nil
	}
	return columns
}
