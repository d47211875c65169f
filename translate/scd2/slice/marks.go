package slice

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// followMarks takes in the updates and deletes by which a job notes, in a table from outside, how its rows compare
// with the target's, or what their hashes are. It reports whether there are any.
func (c *cutter) followMarks(table program.TableName, own filling, reader *node, later []*node) bool {
	filled := len(own.writes)
	for filled > 0 && fills(own.writes[filled-1]) && !AddsRows(own.writes[filled-1].step) {
		filled--
	}
	first := slices.IndexFunc(own.writes[filled:], func(n *node) bool { return c.dependsOnTarget(n) || derivesColumns(n.step) })
	if first < 0 || c.isWork(table) || slices.ContainsFunc(own.writes[:filled], c.dependsOnTarget) {
		return false
	}
	// Edits by hand before the first mark are test data; a reset of all rows belongs to the marks.
	marks := slices.DeleteFunc(slices.Clone(own.writes[filled:]), func(n *node) bool {
		update, ok := n.step.(*program.Update)
		return n.literal && n.position < own.writes[filled+first].position && (!ok || update.Where != nil)
	})
	if !slices.Contains(c.slice.Marked, table) {
		c.slice.Marked = append(c.slice.Marked, table)
	}
	c.leaveOutside(table, filling{own.writes[:filled], own.emptied}, reader, later)
	for _, mark := range marks {
		c.mark(mark)
	}
	return true
}

// derivesColumns reports whether an update works columns of every row out from the row's other columns.
func derivesColumns(step program.Step) bool {
	update, ok := step.(*program.Update)
	if !ok || update.Where != nil {
		return false
	}
	var read []string
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok && column.Table == update.Alias {
			read = append(read, column.Name)
		}
	}}).Step(update)
	return len(read) > 0 && !slices.ContainsFunc(update.Set, func(a program.Assignment) bool { return slices.Contains(read, a.Column) })
}

// settleMarks starts the night by clearing the marks that the job only sets on some rows.
func (c *cutter) settleMarks() {
	for _, table := range c.slice.Marked {
		var first program.Step
		reset := &program.Update{Table: table, Alias: table.Name}
		seen := map[string]bool{}
		reads := &program.Visitor{OnExpr: func(e program.Expr) {
			if column, ok := e.(*program.Column); ok {
				seen[column.Name] = true
			}
		}}
		program.EachStep(c.slice.Steps, func(step program.Step) {
			reads.Step(step)
			if written, _ := program.Written(step); written != table {
				return
			}
			if first == nil {
				first = step
			}
			reset.Set = append(reset.Set, c.unsetMarks(step, seen)...)
		})
		message := "the job's changes to " + table.String() + " are followed, and not made"
		if len(reset.Set) > 0 {
			var columns []string
			for _, assignment := range reset.Set {
				columns = append(columns, assignment.Column+" = "+program.Format(assignment.Value))
			}
			message += "; its rows are taken to arrive with " + strings.Join(columns, ", ")
			reset.Header = program.Header{Place: first.Head().Place, Text: first.Head().Text}
			c.slice.Steps = slices.Insert(c.slice.Steps, 0, program.Step(reset))
		}
		c.note(finding.MarksAssumed, first, message)
	}
}

// unsetMarks returns the first values of the columns that a step sets in some rows only. A column that was read or
// set before, or that the target has too, is data, and no mark.
func (c *cutter) unsetMarks(step program.Step, seen map[string]bool) (unset []program.Assignment) {
	var set []program.Assignment
	allRows := false
	switch step := step.(type) {
	case *program.Update:
		set, allRows = step.Set, step.Where == nil
	case *program.Merge:
		set = step.Set
	}
	table, _ := program.Written(step)
	for _, assignment := range set {
		_, stored := c.Table(c.Target).Column(assignment.Column)
		if !seen[assignment.Column] && !allRows && !stored {
			var value program.Expr = program.Null()
			if column, _ := c.Table(table).Column(assignment.Column); column.Default != nil {
				value = column.Default
			}
			unset = append(unset, program.Assignment{Column: assignment.Column, Value: value})
		}
		seen[assignment.Column] = true
	}
	return unset
}

// copySuffix names the work table that stands for a marked one.
const copySuffix = " (marked)"

// withCopies makes a night mark copies of the outside tables, which can be followed as any work table is.
func (x *Index) withCopies(cut *Slice) *Slice {
	copied := *cut
	for _, table := range cut.Marked {
		work := table
		work.Name += copySuffix
		steps := (&program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
			if scan.Table != table {
				return scan
			}
			return &program.Scan{Table: work, Alias: scan.Alias}
		}}).Steps(copied.Steps)
		rows := &program.Select{From: &program.Scan{Table: table, Alias: table.Name}}
		fill := &program.Insert{Table: work, Query: rows}
		program.EachStep(steps, func(step program.Step) {
			if name := writtenName(step); name != nil && *name == table {
				if *name = work; fill.Text == "" {
					fill.Place, fill.Text = step.Head().Place, step.Head().Text
				}
			}
		})
		for _, column := range x.Table(table).Columns {
			fill.Columns = append(fill.Columns, column.Name)
			rows.Items = append(rows.Items, program.Item{Name: column.Name, Value: &program.Column{Table: table.Name, Name: column.Name, Type: column.Type}})
		}
		copied.Steps, copied.WorkTables = append([]program.Step{fill}, steps...), append(slices.Clip(copied.WorkTables), work)
	}
	return &copied
}

func writtenName(step program.Step) *program.TableName {
	switch step := step.(type) {
	case *program.Update:
		return &step.Table
	case *program.Delete:
		return &step.Table
	case *program.Merge:
		return &step.Table
	}
	return nil
}
