package slice

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// withNumberTable gives rows to a table that is only there to double the rows of a MERGE: one whose single number is
// joined by "at most", as in JOIN two ON two.n <= CASE WHEN changed THEN 2 ELSE 1 END.
func (c *cutter) withNumberTable(step program.Step) program.Step {
	merge, ok := step.(*program.Merge)
	if !ok || merge.Table != c.Target {
		return step
	}
	scans, columns, bounded := map[string]*program.Scan{}, map[string]map[string]bool{}, map[string]*program.Column{}
	(&program.Visitor{
		OnScan: func(scan *program.Scan) { scans[scan.Alias] = scan },
		OnExpr: func(e program.Expr) {
			if column, ok := e.(*program.Column); ok {
				if columns[column.Table] == nil {
					columns[column.Table] = map[string]bool{}
				}
				columns[column.Table][column.Name] = true
			}
			if column := boundedColumn(e); column != nil {
				bounded[column.Table] = column
			}
		},
	}).Relation(merge.Using)
	return (&program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
		column := bounded[scan.Alias]
		if column == nil || scans[scan.Alias] != scan || len(columns[scan.Alias]) != 1 || !c.outside[scan.Table] || column.Type.IsTemporal() {
			return scan
		}
		c.note(finding.RowsAssumed, step, scan.Table.String()+" is taken to hold the two rows "+column.Name+" = 1 and 2")
		row := func(n int) program.Query {
			return &program.Select{Items: []program.Item{{Name: column.Name, Value: program.Int(n)}}}
		}
		return &program.Derived{Alias: scan.Alias, Query: &program.SetOp{Kind: program.UnionAll, Left: row(1), Right: row(2)}}
	}}).Step(step)
}

// boundedColumn returns the column that e tests to be at most something.
func boundedColumn(e program.Expr) *program.Column {
	test, ok := e.(*program.Operation)
	if !ok || test.Op != program.LessOrEqual && test.Op != program.GreaterOrEqual {
		return nil
	}
	lesser := test.Args[0]
	if test.Op == program.GreaterOrEqual {
		lesser = test.Args[1]
	}
	column, _ := lesser.(*program.Column)
	return column
}
