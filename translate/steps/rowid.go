package steps

import "scd2hive/translate/program"

var rowIDType = program.Type{Kind: program.TextType}

// rowIDDigits makes the ids of later rows sort after those of earlier ones.
const rowIDDigits = 15

// nextRowID is the id of a new row. It comes from a sequence that starts afresh with each run.
func nextRowID() program.Expr {
	return call("lpad", call("to_char", &program.NextValue{Sequence: rowIDSequence}), program.Int(rowIDDigits), program.Text("0"))
}

// identifyRows gives a column of ids to the tables whose ROWID a statement, or a loop's body, reads. Writes keep it.
func (r *rewriter) identifyRows(step program.Step) {
	steps := []program.Step{step}
	if branch, ok := step.(*program.If); ok {
		steps[0] = &program.If{Cond: branch.Cond}
	}
	program.EachStep(steps, func(step program.Step) {
		for _, name := range tablesWithRowID(step) {
			t := r.table(name)
			if t.rowID != "" {
				continue
			}
			rows := t.rows(r.names.alias("t"))
			t.rowID = r.names.column("row_id")
			rows.Items = append(rows.Items, program.Item{Name: t.rowID, Value: nextRowID()})
			numbers := r.numbering(rows)
			identified := r.storeRows(t.def, "", name.String()+", with an id for each row in place of ROWID", numbers.over(numbers.rows, nil))
			numbers.drawn(r.count(identified))
			r.tables[name] = t.becomes(identified)
		}
	})
}

// tablesWithRowID returns the tables whose ROWID a step itself may read.
func tablesWithRowID(step program.Step) []program.TableName {
	var scans []*program.Scan
	if name, writes := program.Written(step); writes {
		scans = append(scans, &program.Scan{Table: name, Alias: targetAlias(step)})
	}
	aliases := map[string]bool{}
	(&program.Visitor{
		OnScan: func(scan *program.Scan) { scans = append(scans, scan) },
		OnExpr: func(e program.Expr) {
			if id, ok := e.(*program.RowID); ok {
				aliases[id.Table] = true
			}
		},
	}).Step(step)
	var tables []program.TableName
	for _, scan := range scans {
		if aliases[scan.Alias] {
			tables = append(tables, scan.Table)
		}
	}
	return tables
}
