package interp

import (
	"errors"
	"slices"

	"scd2hive/translate/program"
)

var errUnorderedRows = errors.New("rows of one key differ, and nothing says in which order a link brings them")

// rowByRow applies the rows of a DataStage link one at a time, each to the table as those before it have left it.
func (g *merge) rowByRow() {
	rows, touched := slices.Clone(g.table.Rows), 0
	written := map[int]bool{}
	assigns := g.set
	if g.step.Replaces || len(g.step.Set) == 0 {
		assigns = g.insert
	}
	g.using(func() {
		matched := false
		for i, row := range rows {
			if g.target.Row = row; row == nil || !g.m.proceed() || !g.on() {
				continue
			}
			changed := assigns.Changed(row)
			if written[i] && len(g.step.Arrival) == 0 && !SameRow(changed, row) {
				g.m.fail(errUnorderedRows)
			}
			if matched = !g.step.Replaces; g.step.Replaces {
				rows[i] = nil
			} else if len(g.step.Set) > 0 {
				rows[i], written[i], touched = changed, true, touched+1
			}
		}
		if g.target.Row = nil; !matched && len(g.step.Insert) > 0 {
			written[len(rows)] = true
			rows, touched = append(rows, g.insert.Fresh()), touched+1
		}
	})()
	g.table.Rows, g.m.rowCount = slices.DeleteFunc(rows, func(row Row) bool { return row == nil }), touched
}

// inArrivalOrder returns the rows of a merge in the order in which its link brings them.
func inArrivalOrder(step *program.Merge) program.Relation {
	rows, ok := step.Using.(*program.Derived)
	if !ok || len(step.Arrival) == 0 {
		return step.Using
	}
	sorted := &program.Select{From: rows}
	columns := map[string]program.Expr{}
	types := program.ColumnTypes(rows.Query)
	for i, item := range program.Items(rows.Query) {
		columns[item.Name] = &program.Column{Table: rows.Alias, Name: item.Name, Type: types[i]}
		sorted.Items = append(sorted.Items, program.Item{Name: item.Name, Value: columns[item.Name]})
	}
	for _, key := range step.Arrival {
		sorted.OrderBy = append(sorted.OrderBy, program.Order{Value: columns[key.Column], Descending: key.Descending, NullsFirst: key.NullsFirst})
	}
	return &program.Derived{Query: sorted, Alias: rows.Alias}
}
