package lower

import (
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower/flatten"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/steps"
)

// ownTables are those that a program of overwrites writes, and of which it thus knows more than of a source.
type ownTables struct {
	work    map[program.TableName]*workTable
	results []*resultTable
}

type workTable struct {
	of      program.TableName
	oneRow  bool
	columns []targetColumn
	// blocks are the branches of the query that fills it.
	blocks []block
}

type resultTable struct {
	hql.Result
	name    program.TableName
	columns map[string]targetColumn
	// isClean says that only these scripts write the table, so that it holds no empty text for NULL.
	isClean bool
}

func (o *ownTables) hasOneRow(name program.TableName) bool {
	return o != nil && o.work[name] != nil && o.work[name].oneRow
}

func (o *ownTables) named(name program.TableName) *resultTable {
	return o.result(func(r *resultTable) bool { return r.name == name })
}

func (o *ownTables) result(matches func(*resultTable) bool) *resultTable {
	if o == nil {
		return nil
	}
	if i := slices.IndexFunc(o.results, matches); i >= 0 {
		return o.results[i]
	}
	return nil
}

func (l stepsLowerer) defineResults(p *steps.Program, known *mapping.Mapping) {
	for _, r := range p.Results {
		isHistory := known != nil && known.Target == r.Table.Name
		result := &resultTable{Result: hql.Result{Table: l.hiveTable(r.Table.Name)}, name: r.Table.Name, columns: map[string]targetColumn{}, isClean: isHistory}
		result.Rows, result.KeepsOld, result.Partitions = hql.Work(r.Rows.Name), r.How != steps.Replace, len(r.Table.PartitionedBy)
		guesses := writtenTypes(p, r.Table.Name)
		var untyped []string
		for _, column := range r.Table.Columns {
			if err := hql.CheckColumnName(column.Name); err != nil {
				l.report(finding.HiveName, "%s cannot be created: %v", r.Table.Name, err)
			}
			l.checkZone(r.Table.Name, column.Name)
			t := column.Type
			if t.Kind == program.UnknownType {
				t = guesses[column.Name]
			}
			if t.Kind == program.UnknownType {
				untyped = append(untyped, column.Name)
			}
			result.columns[column.Name] = targetColumn{legacy: t, hive: l.options.hiveType(t)}
			result.Columns = append(result.Columns, hql.Column{Name: column.Name, Type: l.options.HiveType(t), Comment: column.Comment})
		}
		if len(untyped) > 0 {
			l.report(finding.AssumedText, "these columns of %s have no known type, and are stored as text: %s", r.Table.Name, strings.Join(untyped, ", "))
		}
		l.own.results = append(l.own.results, result)
	}
}

// writtenTypes gives each column of a table a type that holds all that the program is known to write there.
func writtenTypes(p *steps.Program, table program.TableName) map[string]program.Type {
	types := map[string]program.Type{}
	p.EachAction(func(_ *steps.Block, action steps.Action) {
		o, ok := action.(*steps.Overwrite)
		if !ok || o.Of != table {
			return
		}
		for _, branch := range flatten.Branches(o.Query) {
			for i, t := range program.ColumnTypes(branch) {
				if name := o.Table.Columns[min(i, len(o.Table.Columns)-1)].Name; t.Kind != program.UnknownType {
					types[name] = wider(types[name], t)
				}
			}
		}
	})
	return types
}

func wider(a, b program.Type) program.Type {
	switch {
	case b.IsText(), a.IsText():
		return program.Type{Kind: program.TextType}
	case a == b, a.Kind == program.UnknownType:
		return b
	case a.IsNumeric() && b.IsNumeric():
		return program.Type{Kind: max(a.Kind, b.Kind)}
	case a.IsTemporal() && b.IsTemporal():
		return program.Type{Kind: program.TimestampType}
	}
	return program.Type{Kind: program.TextType}
}

// scanned is a real table or a work table in a FROM clause.
func (w queryWriter) scanned(name program.TableName, alias string) *relation {
	if steps.IsWork(name) && w.own != nil && w.own.work[name] != nil {
		return w.workRelation(name, alias)
	}
	r := &relation{alias: alias, body: w.table(name), table: name}
	table := w.options.HiveTable(name)
	if r.result = w.own.result(func(r *resultTable) bool { return r.Table == table }); r.result == nil {
		return r
	}
	if r.result.Read == nil {
		r.result.Read = []string{}
	}
	if r.body != hql.Relation(table) {
		w.report(finding.Unsupported, "%s has a filter in the configuration, and the job both reads and writes it", name)
	}
	return r
}

func (w queryWriter) workRelation(name program.TableName, alias string) *relation {
	table := w.own.work[name]
	r := &relation{alias: alias, body: hql.Work(name.Name), columns: map[string]value{}}
	names, result := table.blocks[0].names, w.own.named(table.of)
	for i, safe := range safeNames(names) {
		v, column := w.readBack(table.blocks, i, hql.Ref(alias, safe)), table.columns[i]
		if column.hive.name != anyName && !v.null {
			v.shape = storedShape(column.legacy, column.hive)
			for _, b := range table.blocks {
				v.empty, v.unpadded = max(v.empty, b.columns[i].empty), v.unpadded || b.columns[i].unpadded
			}
			v = w.asHeld(v, column, result != nil && !result.isClean)
		}
		r.columns[names[i]] = v
	}
	return r
}

// resultColumn reads a real table that the program writes. The script checks that each column is of the right family.
func (w queryWriter) resultColumn(r *resultTable, name string, sql hql.Expr) value {
	column, ok := r.columns[name]
	if !ok {
		return w.refuse("%s is read and written, and its column %s is known only to the read", r.name, name)
	}
	v := value{sql: sql, shape: storedShape(column.legacy, column.hive), readsRow: true, name: name}
	if !r.isClean || column.legacy.IsPadded() {
		v = w.holding(r.name).asLandedText(v, column.legacy)
	}
	return w.asHeld(v, column, !r.isClean)
}

// checkResultColumn notes how to tell a bad value in a table that the program writes, and that others fill.
func (w queryWriter) checkResultColumn(r *relation, column *program.Column) {
	h, name := w.holding(r.table), column.Name
	if t := column.Type; !r.result.isClean && !h.Filled && t.Kind != program.UnknownType {
		if _, check := w.landed(value{sql: hql.Ref(r.alias, name), readsRow: true, name: name}, t, h); !check.Fails.IsZero() {
			r.check(check)
		}
	}
}

// asHeld reads a stored value. A table that the site has made may hold a date where a timestamp is expected.
func (w queryWriter) asHeld(v value, column targetColumn, mayDiffer bool) value {
	if mayDiffer && column.hive.isTemporal() {
		v.sql = hql.Cast(v.sql, column.hive.String())
	}
	return w.fromStorage(v, column.legacy)
}
