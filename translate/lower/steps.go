package lower

import (
	"cmp"
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower/flatten"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/steps"
)

// Steps lowers a program of overwrites. known is nil for a plain job, and for a load holds what is certain about its
// history table. If a finding blocks, the result is fit only for hql.DraftSteps.
func Steps(p *steps.Program, known *mapping.Mapping, options Options) (*hql.Steps, []finding.Finding) {
	l := stepsLowerer{queryWriter{lowerer: &lowerer{options: options}, own: &ownTables{work: map[program.TableName]*workTable{}}}}
	if len(p.Blocks) > 0 {
		l.place = p.Blocks[0].Place
	}
	l.defineResults(p, known)
	lowered := &hql.Steps{}
	for _, block := range p.Blocks {
		lowered.Blocks = append(lowered.Blocks, l.stepBlock(block))
	}
	for i, r := range p.Results {
		result := l.own.results[i]
		if r.How == steps.ReplaceSlice {
			l.scope = func(column *program.Column) value { return l.resultColumn(result, column.Name, hql.Old(column.Name)) }
			result.Except = l.test(r.Slice).sql
		}
		if result.Partitions > 0 && (result.isClean || result.Read != nil || !replacesPartitions(r)) {
			l.report(finding.Unsupported, "%s is partitioned, and the job does more with it than to reload whole partitions", r.Table.Name)
		}
		if known != nil && known.Target == r.Table.Name {
			lowered.History = l.history(known, result)
		}
		lowered.Results = append(lowered.Results, result.Result)
	}
	lowered.ParamChecks = l.checks
	lowered.Params = slices.SortedFunc(slices.Values(l.params), func(a, b hql.Param) int { return cmp.Compare(a.Name, b.Name) })
	return lowered, l.allFindings()
}

func replacesPartitions(r steps.Result) bool {
	return r.How != steps.Append && !program.Contains(r.Slice, func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		return ok && !slices.Contains(r.Table.PartitionedBy, column.Name)
	})
}

type stepsLowerer struct{ queryWriter }

func (l stepsLowerer) stepBlock(block steps.Block) hql.Block {
	l.enter(&block.Header)
	lowered := hql.Block{Origin: origin(&block.Header), Comment: block.Comment, Remark: block.Remark}
	for _, action := range block.Actions {
		switch a := action.(type) {
		case *steps.Overwrite:
			lowered.Fills = append(lowered.Fills, l.fill(a))
		case *steps.Guard:
			lowered.Stops = append(lowered.Stops, l.stop(a))
		}
	}
	return lowered
}

// convertible returns a query as a block whose columns can be converted without changing which rows it has.
func convertible(query program.Query) *program.Select {
	if block, ok := query.(*program.Select); ok && !block.Distinct {
		return block
	}
	block, types := &program.Select{From: &program.Derived{Query: query, Alias: "q"}}, program.ColumnTypes(query)
	for i, item := range program.Items(query) {
		block.Items = append(block.Items, program.Item{Name: item.Name, Value: &program.Column{Table: "q", Name: item.Name, Type: types[i]}})
	}
	return block
}

// fill converts each branch of a UNION ALL on its own, as an INSERT of each would.
func (l stepsLowerer) fill(o *steps.Overwrite) hql.Fill {
	table := &workTable{of: o.Of, oneRow: o.OneRow}
	if result := l.own.result(func(r *resultTable) bool { return r.Rows == hql.Work(o.Table.Name.Name) }); result != nil {
		// Hive writes by position.
		if table.of = result.name; !slices.EqualFunc(o.Table.Columns, result.Columns, func(a program.ColumnDef, b hql.Column) bool { return a.Name == b.Name }) {
			l.report(finding.Unsupported, "the new rows of %s do not have its columns", result.name)
		}
	}
	var names []string
	for _, column := range o.Table.Columns {
		names, table.columns = append(names, column.Name), append(table.columns, l.workColumn(table.of, column))
	}
	for _, branch := range flatten.Branches(o.Query) {
		query := *convertible(branch)
		if len(query.Items) != len(names) {
			query.Items = slices.Repeat([]program.Item{{Value: &program.Refused{Finding: finding.Unsupported.At(l.place, "a query does not have the columns of its table")}}}, len(names))
		}
		expected := hints{}
		query.Items = slices.Clone(query.Items)
		for i, name := range names {
			query.Items[i].Name, expected[name] = name, table.columns[i].legacy.Kind
		}
		b := l.lowered(&query, names, expected)
		b.columns = b.columns[:len(names)]
		for i, column := range table.columns {
			if column.hive.name != anyName && (b.columns[i].hive != column.hive || b.columns[i].unpadded || !l.isUntouched(&query, i, table.of)) {
				l.columns = names[i : i+1]
				b.columns[i] = l.storeIn(b.columns[i], names[i], column, table.of)
			}
		}
		l.columns, b.names = nil, names
		table.blocks = append(table.blocks, b)
	}
	for i, column := range table.columns {
		if column.hive.name == anyName {
			l.giveOneType(table.blocks, i, program.UnknownType)
		}
	}
	l.own.work[o.Table.Name] = table
	return hql.Fill{Table: hql.Work(o.Table.Name.Name), Purpose: o.Purpose, Query: l.union(table.blocks)}
}

// workColumn gives a column's types. Its Hive type is anyName if that is left to the query.
func (l stepsLowerer) workColumn(of program.TableName, column program.ColumnDef) targetColumn {
	if result := l.own.named(of); result != nil {
		if typed, ok := result.columns[column.Name]; ok {
			return typed
		}
	}
	if column.Type.Kind == program.UnknownType {
		return targetColumn{}
	}
	return targetColumn{legacy: column.Type, hive: l.options.hiveType(column.Type)}
}

// isUntouched reports whether an item is the same column of the same table, which then keeps its very bytes.
func (l stepsLowerer) isUntouched(query *program.Select, index int, of program.TableName) bool {
	column, ok := query.Items[index].Value.(*program.Column)
	if !ok || column.Name != query.Items[index].Name {
		return false
	}
	var isFrom func(program.Relation) bool
	isFrom = func(from program.Relation) bool {
		switch r := from.(type) {
		case *program.Join:
			return isFrom(r.Left) || isFrom(r.Right)
		case *program.Scan:
			work := l.own.work[r.Table]
			return r.Alias == column.Table && (r.Table == of || work != nil && work.of == of)
		case *program.Derived:
			return r.Alias == column.Table && !slices.ContainsFunc(flatten.Branches(r.Query), func(branch program.Query) bool {
				block, ok := branch.(*program.Select)
				i := slices.IndexFunc(program.Items(r.Query), func(item program.Item) bool { return item.Name == column.Name })
				return !ok || i < 0 || i >= len(block.Items) || !l.isUntouched(block, i, of)
			})
		}
		return false
	}
	return of != program.TableName{} && isFrom(query.From)
}

// storeIn converts a value as an INSERT does. A file keeps empty text, which is not NULL there.
func (l stepsLowerer) storeIn(v value, name string, column targetColumn, of program.TableName) value {
	v.name = cmp.Or(v.name, "the value for "+name)
	if l.isFile(of) && column.hive == hiveString && column.legacy.Kind == program.TextType && v.legacy().IsText() {
		return l.exact(l.asText(v))
	}
	return l.settle(l.retype(l.store(v, l.roomIn(of, name, column.legacy), column.hive), column.hive))
}

// maxShown is the most columns by which a guard gives an example.
const maxShown = 4

func (l stepsLowerer) stop(g *steps.Guard) hql.Stop {
	query := convertible(g.Rows)
	var shown []string
	for _, item := range query.Items {
		if _, plain := item.Value.(*program.Column); plain && len(shown) < maxShown && hql.CheckColumnName(item.Name) == nil {
			shown = append(shown, item.Name)
		}
	}
	return hql.Stop{Guard: hql.Guard(g.Kind), Problem: g.Problem, Rows: l.finished(l.lowered(query, shown, nil)), Shown: shown}
}

// history lowers what is known of a history table as the template's slots.
func (l stepsLowerer) history(known *mapping.Mapping, result *resultTable) *hql.Load {
	slots := &loader{lowerer: l.lowerer, m: known, target: result.columns}
	l.inSlot, l.scope = true, slots.slotColumn
	defer func() { l.inSlot = false }()
	load := &hql.Load{
		Target: result.Table, Columns: slices.Clone(result.Columns), SurrogateKey: known.SurrogateKey,
		Current: slots.slotTest(known.Current), Validity: slots.validity(),
	}
	for i, column := range load.Columns {
		if role := known.Column(column.Name); role != nil {
			load.Columns[i].Role = role.Role
		}
	}
	for _, key := range known.Keys {
		target := l.expr(cmp.Or(key.Target, program.Expr(&program.Column{Table: mapping.Old, Name: key.Column})), program.UnknownType)
		load.Keys = append(load.Keys, hql.Key{Column: key.Column, Target: l.nullSafeOperand(l.exact(target)).sql})
	}
	if f := known.Flag; f != nil && f.Current != nil && f.Closed != nil {
		load.Flag = &hql.Flag{Column: f.Column, Current: slots.constantIn(f.Column, f.Current), Closed: slots.constantIn(f.Column, f.Closed)}
	}
	return load
}
