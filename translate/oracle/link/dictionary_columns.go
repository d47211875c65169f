package link

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// A generic load asks the dictionary for a table's columns, and builds its statements from them. The DDL has the answer.

// listedColumns returns the rows of a plain query of USER_TAB_COLUMNS or the like, for one table whose DDL is in the
// input, in the order of its columns. It returns nil for any other query.
func (r *run) listedColumns(block *program.Select) (rows [][]program.Expr) {
	scan, _ := block.From.(*program.Scan)
	if scan == nil || !isDictionary(scan.Table, "tab_columns", "tab_cols") || block.Distinct || block.Limit != nil || block.Aggregates() {
		return nil
	}
	if len(block.OrderBy) > 1 || len(block.OrderBy) == 1 && (block.OrderBy[0].Descending || !isColumnNamed(block.OrderBy[0].Value, "column_id")) {
		return nil
	}
	r.relyOnConstants()
	where := r.withNamesPassed(block.Where)
	owner, name := r.askedFor(where, "owner"), r.askedFor(where, "table_name")
	table := r.definition(program.TableName{Schema: strings.ToLower(owner), Name: strings.ToLower(name)})
	if table == nil {
		return nil
	}
	for i, column := range table.Columns {
		known := map[string]program.Expr{
			"table_name": program.Text(strings.ToUpper(name)), "column_name": program.Text(strings.ToUpper(column.Name)), "column_id": program.Int(i + 1),
		}
		if owner != "" {
			known["owner"] = program.Text(strings.ToUpper(owner))
		}
		inRow := &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
			if read, ok := e.(*program.Column); ok && (read.Table == "" || read.Table == scan.Alias) && known[read.Name] != nil {
				return known[read.Name]
			}
			return e
		}}
		if passes, decided := r.decided(inRow.Expr(where)); !decided {
			return nil
		} else if !passes {
			continue
		}
		var row []program.Expr
		for _, item := range block.Items {
			value := r.constant(inRow.Expr(item.Value))
			if value == nil {
				return nil
			}
			row = append(row, value)
		}
		rows = append(rows, row)
	}
	return rows
}

// withNamesPassed puts in what the script's own call passes, as is done where a parameter is pasted in as a name.
func (r *run) withNamesPassed(e program.Expr) program.Expr {
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if param, ok := e.(*program.Param); ok && r.paramTexts[param.Name] != "" {
			return program.Text(r.paramTexts[param.Name])
		}
		return e
	}}).Expr(e)
}

func isColumnNamed(e program.Expr, name string) bool {
	column, ok := e.(*program.Column)
	return ok && column.Name == name
}

// askedFor returns the constant that a condition wants in a column, or nothing.
func (r *run) askedFor(condition program.Expr, column string) string {
	for _, conjunct := range program.Conjuncts(condition) {
		if test, ok := conjunct.(*program.Operation); ok && test.Op == program.Equal {
			if at := slices.IndexFunc(test.Args, func(e program.Expr) bool { return isColumnNamed(e, column) }); at >= 0 {
				if value := r.constant(test.Args[1-at]); value != nil {
					return value.Text
				}
			}
		}
	}
	return ""
}

// withColumnsJoined replaces a query of lists of a table's columns by the lists.
//
//	SELECT LISTAGG(column_name, ',') WITHIN GROUP (ORDER BY column_id) FROM user_tab_columns WHERE table_name = 'T'
//	SELECT 'A,B' FROM dual
func (r *run) withColumnsJoined(q program.Query) program.Query {
	block, ok := q.(*program.Select)
	if !ok || block.GroupBy != nil || block.Having != nil || block.Limit != nil {
		return q
	}
	joined := &program.Select{}
	for _, item := range block.Items {
		call, _ := item.Value.(*program.Call)
		if call == nil || call.Name != "listagg" || len(call.Args) != 2 || call.Distinct || call.Over != nil {
			return q
		}
		rows := r.listedColumns(&program.Select{Items: []program.Item{{Value: call.Args[0]}}, From: block.From, Where: block.Where, OrderBy: call.Within})
		if rows == nil || r.constant(call.Args[1]) == nil {
			return q
		}
		var texts []string
		for _, row := range rows {
			if value := r.constant(row[0]); !isNull(value) {
				texts = append(texts, value.Text)
			}
		}
		joined.Items = append(joined.Items, program.Item{Name: item.Name, Value: textOrNull(strings.Join(texts, r.constant(call.Args[1]).Text))})
	}
	return joined
}

func isDictionary(table program.TableName, views ...string) bool {
	prefix, view, _ := strings.Cut(table.Name, "_")
	return slices.Contains([]string{"user", "all", "dba"}, prefix) && slices.Contains(views, view) && (table.Schema == "" || table.Schema == "sys")
}
