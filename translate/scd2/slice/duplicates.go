package slice

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// duplicatesBy returns the columns by which a delete keeps one row of each group, if it picks that row by ROWID:
// ROWID NOT IN (SELECT MAX(ROWID) ... GROUP BY k), or ROWID <> (SELECT MAX(ROWID) ... WHERE b.k = a.k).
func duplicatesBy(removal *program.Delete) (columns []string) {
	test, ok := removal.Where.(*program.Operation)
	if !ok {
		return nil
	}
	kept, ok := test.Args[len(test.Args)-1].(*program.Subquery)
	if !ok {
		return nil
	}
	q, own := extremeRowID(kept.Query, removal.Table), append(slices.Clone(kept.Operands), test.Args[0])[0]
	if _, isRowID := own.(*program.RowID); !isRowID || q == nil {
		return nil
	}
	beyond := map[string]program.Op{"max": program.Less, "min": program.Greater}[q.Items[0].Value.(*program.Call).Name]
	var named []program.Expr
	switch {
	case test.Op == program.Not && kept.Kind == program.InSubquery && q.Where == nil:
		named = q.GroupBy
	case (test.Op == program.NotEqual || test.Op == beyond) && kept.Kind == program.ScalarSubquery && len(q.GroupBy) == 0:
		for _, conjunct := range program.Conjuncts(q.Where) {
			named = append(named, sameInBoth(conjunct))
		}
	}
	for _, e := range named {
		column, ok := e.(*program.Column)
		if !ok {
			return nil
		}
		columns = append(columns, column.Name)
	}
	return columns
}

// extremeRowID returns a query if it selects the highest or lowest ROWID of a table, and else nil.
func extremeRowID(query program.Query, table program.TableName) *program.Select {
	q, ok := query.(*program.Select)
	if !ok || len(q.Items) != 1 || q.Having != nil || q.Limit != nil {
		return nil
	}
	scan, isScan := q.From.(*program.Scan)
	call, isCall := q.Items[0].Value.(*program.Call)
	if !isScan || scan.Table != table || !isCall || !call.IsAggregate() || call.Name != "max" && call.Name != "min" || call.Keep != program.KeepAll || len(call.Args) != 1 {
		return nil
	}
	if _, isRowID := call.Args[0].(*program.RowID); !isRowID {
		return nil
	}
	return q
}

// sameInBoth returns the column in which a condition equates two rows, or nil.
func sameInBoth(condition program.Expr) program.Expr {
	test, ok := condition.(*program.Operation)
	if !ok || test.Op != program.Equal {
		return nil
	}
	x, xOK := test.Args[0].(*program.Column)
	y, yOK := test.Args[1].(*program.Column)
	if !xOK || !yOK || x.Name != y.Name || x.Table == y.Table {
		return nil
	}
	return x
}

// dropDuplicates keeps one row of each group in an inlined table.
func (in *inliner) dropDuplicates(removal *program.Delete) {
	const rank = "duplicate_rank"
	by, window := duplicatesBy(removal), &program.Window{}
	ranked := in.updated(removal.Table, removal.Alias, nil, nil)
	for _, item := range ranked.Items {
		if slices.Contains(by, item.Name) {
			window.PartitionBy = append(window.PartitionBy, item.Value)
		} else {
			window.OrderBy = append(window.OrderBy, program.Order{Value: item.Value})
		}
	}
	in.Absorbed = append(in.Absorbed, removal.Head())
	if len(window.OrderBy) == 0 {
		ranked.Distinct, in.contents[removal.Table] = true, ranked
		return
	}
	ranked.Items = append(ranked.Items, program.Item{Name: rank, Value: &program.Call{Name: "row_number", Over: window}})
	in.contents[removal.Table] = ranked
	first := in.updated(removal.Table, removal.Alias, nil, nil)
	first.Where = program.Apply(program.Equal, &program.Column{Table: removal.Alias, Name: rank, Type: program.Type{Kind: program.NumberType}}, program.Int(1))
	in.contents[removal.Table] = first
	found := finding.DuplicatesDropped.At(removal.Place, "of the rows of "+removal.Table.String()+" that share "+strings.Join(by, ", ")+", the HQL may keep another than the job")
	found.Excerpt = removal.Text
	in.Findings = append(in.Findings, found)
}
