package slice

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// fold is a query that keeps one row for each key of a table, by grouping or ranking.
type fold struct {
	table program.TableName
	query *program.Select
	// items gives the item that stands for each column of the table, and rank the one that numbers the rows, if any.
	items map[string]program.Item
	rank  string
}

func foldOf(query program.Query) *fold {
	q, ok := query.(*program.Select)
	if !ok {
		return nil
	}
	scan, ok := q.From.(*program.Scan)
	if !ok {
		return nil
	}
	f := &fold{table: scan.Table, query: q, items: map[string]program.Item{}}
	for _, item := range q.Items {
		value := item.Value
		switch call, _ := value.(*program.Call); {
		case call == nil:
		case call.Name == "row_number" && call.Over != nil && len(call.Over.PartitionBy) > 0:
			f.rank = item.Name
		case call.IsAggregate() && (call.Name == "max" || call.Name == "min") && len(call.Args) == 1:
			value = call.Args[0]
		}
		if column, ok := value.(*program.Column); ok && column.Table == scan.Alias {
			f.items[column.Name] = program.Item{Name: column.Name, Value: &program.Column{Table: foldAlias, Name: item.Name, Type: column.Type}}
		}
	}
	if f.rank == "" && len(q.GroupBy) == 0 {
		return nil
	}
	return f
}

const foldAlias = "one_per_key"

// foldsIn returns the folds that a step reads.
func foldsIn(step program.Step) (folds []*fold) {
	(&program.Rewriter{OnDerived: func(derived *program.Derived) program.Relation {
		if f := foldOf(derived.Query); f != nil {
			folds = append(folds, f)
		}
		return derived
	}}).Step(step)
	return folds
}

// withFoldEverywhere mends a job that keeps one source row for each key in one statement, and reads them all in another.
func (c *cutter) withFoldEverywhere(steps []program.Step) []program.Step {
	var folds []*fold
	for _, step := range steps {
		folds = append(folds, foldsIn(step)...)
	}
	if len(folds) != 1 || !c.outside[folds[0].table] {
		return steps
	}
	f, mended := folds[0], slices.Clone(steps)
	for i, step := range steps {
		if len(foldsIn(step)) > 0 {
			continue
		}
		mended[i] = (&program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
			if rows := f.standingFor(scan, step); rows != nil {
				c.note(finding.CloseInsertDisagree, step, "this statement reads every row of "+f.table.String()+", and another only one for each key; the HQL takes only that one")
				return &program.Derived{Query: rows, Alias: scan.Alias}
			}
			return scan
		}}).Step(step)
	}
	return mended
}

// standingFor returns the fold's rows with the columns that a step reads from a scan, or nil if it lacks one.
func (f *fold) standingFor(scan *program.Scan, step program.Step) *program.Select {
	rows := &program.Select{From: &program.Derived{Query: f.query, Alias: foldAlias}}
	if f.rank != "" {
		rows.Where = program.Apply(program.Equal, &program.Column{Table: foldAlias, Name: f.rank, Type: program.Type{Kind: program.NumberType}}, program.Int(1))
	}
	_, writes := program.Written(step)
	complete := scan.Table == f.table && writes
	(&program.Visitor{OnExpr: func(e program.Expr) {
		column, ok := e.(*program.Column)
		if !ok || column.Table != scan.Alias || slices.ContainsFunc(rows.Items, func(item program.Item) bool { return item.Name == column.Name }) {
			return
		}
		item, has := f.items[column.Name]
		complete, rows.Items = complete && has, append(rows.Items, item)
	}}).Step(step)
	if !complete || len(rows.Items) == 0 {
		return nil
	}
	return rows
}
