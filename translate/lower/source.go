package lower

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// sourceQuery lowers the source's columns that are read. A column of unknown type is taken to have that of the
// target column that it fills.
func (l *loader) sourceQuery() hql.Query {
	if l.m.Source == nil {
		return hql.Query{}
	}
	wanted := slices.Clone(l.options.SourceColumns)
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok && column.Table == mapping.New {
			wanted = append(wanted, column.Name)
		}
	}}
	for _, e := range slots(l.m) {
		visitor.Expr(e)
	}
	fills, expected := l.filledColumns(), hints{}
	for name, column := range fills {
		expected[name] = column.legacy.Kind
	}
	b := l.query(l.m.Source, slices.Compact(slices.Sorted(slices.Values(wanted))), expected)
	names, types := safeNames(b.names), itemTypes(l.m.Source)
	for i, name := range b.names {
		v := b.columns[i]
		if column, ok := fills[name]; ok && (v.isUnknown() || types[name] == column.legacy && column.hive != defaultType(column.legacy)) {
			b.columns[i] = l.settle(l.retype(l.store(v, column.legacy, column.hive), column.hive))
			l.source[name] = l.stored(hql.New, names[i], column)
			continue
		}
		b.columns[i] = l.typed(v)
		l.source[name] = l.readBack([]block{b}, i, hql.New(names[i]))
	}
	return hql.Query{Body: l.finished(b), Columns: names, Types: hiveTypes(b.columns)}
}

func hiveTypes(columns []value) []string {
	types := make([]string, len(columns))
	for i, v := range columns {
		if v.hive.name != anyName {
			types[i] = v.hive.String()
		}
	}
	return types
}

// stopQueries select the rows at which the job would have failed.
func (l *loader) stopQueries() []hql.Query {
	stops := l.m.Stops
	if stop := l.m.ListStop(); stop != nil {
		stops = append(slices.Clip(stops), stop)
	}
	var queries []hql.Query
	for _, stop := range stops {
		if stop.OnDuplicates {
			continue
		}
		rows := &program.Select{From: &program.Derived{Query: stop.Rows, Alias: "r"}}
		var names []string
		for i, t := range program.ColumnTypes(stop.Rows) {
			name := program.Items(stop.Rows)[i].Name
			names, rows.Items = append(names, name), append(rows.Items, program.Item{Name: name, Value: &program.Column{Table: "r", Name: name, Type: t}})
		}
		if block, ok := stop.Rows.(*program.Select); ok {
			rows = block
		}
		b := l.query(rows, names, nil)
		queries = append(queries, hql.Query{
			Name: "stop_" + strconv.Itoa(len(queries)+1), Body: l.finished(b), Columns: safeNames(b.names),
			Checks: []hql.Check{{Problem: strings.TrimSuffix(stop.Problem, ".")}},
		})
	}
	return queries
}

func itemTypes(query *program.Select) map[string]program.Type {
	types := map[string]program.Type{}
	for i, t := range program.ColumnTypes(query) {
		types[query.Items[i].Name] = t
	}
	return types
}

// filledColumns gives, for each source column that is stored as it is, the target column that gets it; if several
// do, they must be of one type.
func (l *loader) filledColumns() map[string]targetColumn {
	fills, torn := map[string]targetColumn{}, map[string]bool{}
	for _, assignment := range assignments(l.m) {
		column, ok := assignment.Value.(*program.Column)
		if !ok || column.Table != mapping.New {
			continue
		}
		target := l.target[assignment.Column]
		if other, seen := fills[column.Name]; seen && other.legacy != target.legacy {
			torn[column.Name] = true
		}
		fills[column.Name] = targetColumn{legacy: target.legacy, hive: target.hive}
	}
	for name := range torn {
		delete(fills, name)
	}
	return fills
}

// keyList converts the listed keys as the source's are, so that they meet the same Target.
func (l *loader) keyList(query *program.Select) *hql.Query {
	if len(query.Items) != len(l.m.Keys) {
		l.refuse("the list of keys has %d columns, and the load %d keys", len(query.Items), len(l.m.Keys))
		return nil
	}
	var names []string
	var stored, matched []value
	for i, key := range l.m.Keys {
		_, target := l.keyPair(key)
		names, matched = append(names, query.Items[i].Name), append(matched, target)
		stored = append(stored, l.expr(key.Target, program.UnknownType))
	}
	l.inSlot = false
	b := l.query(query, names, nil)
	for i := range min(len(b.columns), len(names)) {
		listed, _ := l.comparable(l.assume(b.columns[i], cmp.Or(stored[i].kind, program.TextType)), stored[i], false)
		if listed.hive.isNumber() {
			listed = l.toNumber(listed, program.Type{}, matched[i].hive)
		}
		b.columns[i] = l.retype(listed, matched[i].hive)
	}
	return &hql.Query{Body: l.finished(b), Columns: safeNames(b.names)}
}
