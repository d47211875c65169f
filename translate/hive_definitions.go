package translate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/program"
)

// HiveTable is a table that the project's scripts read or write.
type HiveTable struct {
	Legacy program.TableName
	Table  hql.Table
	// Written says that a script creates and fills it. Any other table has to be landed.
	Written bool
	// Columns are those that the input knows of.
	Columns []string
}

// HiveTables returns the real tables of the load.
func (l *Load) HiveTables() []HiveTable {
	s, lowering := l.origin.shared, l.lowering()
	var tables []HiveTable
	for _, name := range distinctNames(slices.Concat(l.Reads, l.Writes)) {
		table := HiveTable{Legacy: name, Table: lowering.HiveTable(name), Written: s.names.isHistory(name) || s.names.isFilled(name)}
		for _, column := range cmp.Or(s.tables[name], &program.Table{}).Columns {
			table.Columns = append(table.Columns, column.Name)
		}
		if hql.CheckTableName(table.Table.Name) == nil {
			tables = append(tables, table)
		}
	}
	return tables
}

// HiveTables returns the real tables of all loads and jobs, each once, in order of name.
func (p *Project) HiveTables() []HiveTable {
	byKey := map[string]HiveTable{}
	for _, load := range p.All() {
		for _, table := range load.HiveTables() {
			byKey[hivetables.Key(table.Table)+" "+table.Legacy.String()] = table
		}
	}
	var tables []HiveTable
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		tables = append(tables, byKey[key])
	}
	return tables
}

// Outlining returns options under which Open does just enough to name a project's tables.
func (o Options) Outlining() Options {
	o.Hive, o.Deliver, o.NoReplay, o.NoHQL = nil, nil, true, true
	return o
}

// fromHive returns Hive's definitions of the tables that the input does not define. A table's name in Hive depends on
// what the jobs do with it, so that takes a reading of its own.
func (o Options) fromHive(ctx context.Context) ([]*program.Table, error) {
	if len(o.Hive) == 0 {
		return nil, nil
	}
	outline, err := Open(ctx, o.Outlining(), nil)
	if err != nil {
		return nil, err
	}
	var definitions []*program.Table
	defined := map[program.TableName]bool{}
	for _, table := range outline.HiveTables() {
		guessed := outline.shared.tables[table.Legacy]
		if real, ok := o.Hive.Find(table.Table); ok && guessed != nil && guessed.Inferred && guessed.Stands == "" && !defined[table.Legacy] {
			definitions, defined[table.Legacy] = append(definitions, definitionOf(guessed, real, table.Written)), true
		}
	}
	return definitions, nil
}

// layoutColumn begins the name of the column that the partitioned layout adds.
const layoutColumn = "scd_part"

func isLayoutColumn(c hivetables.Column) bool {
	return strings.TrimRight(c.Name(), "_") == layoutColumn
}

// definitionOf leaves out the partitions that landing has added to a source: the job's * does not stand for them.
func definitionOf(guessed *program.Table, real hivetables.Table, written bool) *program.Table {
	table := *guessed
	table.Inferred, table.Columns = false, nil
	for i, c := range real.All() {
		column, isUsed := guessed.Column(c.Name())
		if i >= len(real.Columns) {
			if isLayoutColumn(c) || !written && !isUsed {
				continue
			}
			table.PartitionedBy = append(table.PartitionedBy, c.Name())
		}
		column.Name, column.Type = c.Name(), settledType(column.Type, c.Type())
		table.Columns = append(table.Columns, column)
	}
	return &table
}

// settledType is Hive's, unless the job knows what that does not show: that text holds a number or a date, that it is
// padded, or that a timestamp is Oracle's DATE.
func settledType(guessed program.Type, hiveType string) program.Type {
	real := legacyTypeOf(hiveType)
	switch {
	case real.IsText() && guessed.Kind != program.TextType && guessed.Kind != program.UnknownType,
		real.Kind == program.TimestampType && guessed.IsTemporal():
		return guessed
	}
	return real
}

var legacyTypes = map[string]program.Type{
	"tinyint": {Kind: program.NumberType, Precision: 3}, "smallint": {Kind: program.NumberType, Precision: 5},
	"int": {Kind: program.NumberType, Precision: 10}, "bigint": {Kind: program.NumberType, Precision: 18}, "decimal": {Kind: program.NumberType},
	"float": {Kind: program.FloatType}, "double": {Kind: program.FloatType}, "string": {Kind: program.TextType},
	"varchar": {Kind: program.TextType, Measure: program.Characters}, "char": {Kind: program.CharType, Measure: program.Characters},
	"date": {Kind: program.DayType}, "timestamp": {Kind: program.TimestampType}, "boolean": {Kind: program.BooleanType}, "binary": {Kind: program.BinaryType},
}

func legacyTypeOf(hiveType string) program.Type {
	name, sizes, sized := strings.Cut(strings.TrimSuffix(hiveType, ")"), "(")
	t, known := legacyTypes[name]
	if precision, scale, _ := strings.Cut(sizes, ","); known && sized {
		t.Precision, _ = strconv.Atoi(precision)
		t.Scale, _ = strconv.Atoi(scale)
	}
	return t
}
