package datastage

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// usage is what one link or statement tells about a table.
type usage struct {
	program.Table
	role role
	// used stands in for the Columns of a link, which take twice the room, until they are added up.
	used []usedColumn
}

type usedColumn struct {
	name     string
	dataType program.Type
	notNull  bool
}

func (u usage) withColumns() usage {
	for _, c := range u.used {
		u.Columns = append(u.Columns, program.ColumnDef{Name: c.name, Type: c.dataType, NotNull: c.notNull})
	}
	return u
}

// role ranks usages by how much they tell about a table's columns, most first.
type role int

const (
	defined role = iota
	filled
	changed
	read
)

func (n node) use(table program.TableName, role role, fields []field, link *graph.Link, stands string) {
	u := &usage{program.Table{Name: table, Inferred: true, Stands: stands, Place: n.place(link)}, role, make([]usedColumn, len(fields))}
	for i, c := range fields {
		u.used[i] = usedColumn{c.name, c.dataType, !c.nullable}
	}
	n.usages = append(n.usages, u)
}

// defineTables adds up the usages of each table, and completes them from the repository's table definitions.
func defineTables(calls []*call, repository definitions) []*program.Table {
	var order []program.TableName
	usages := map[program.TableName][]*usage{}
	written := map[program.TableName]bool{}
	for _, c := range calls {
		for _, u := range c.usages {
			if usages[u.Name] == nil {
				order = append(order, u.Name)
			}
			usages[u.Name] = append(usages[u.Name], u)
		}
		c.usages = nil
		for _, table := range writtenBy(c.steps) {
			written[table] = true
		}
	}
	var tables []*program.Table
	for _, name := range order {
		var all []usage
		for _, u := range usages[name] {
			all = append(all, u.withColumns())
		}
		delete(usages, name)
		table := addUp(all, written[name])
		if full := repository.find(name, table.Columns); table.Inferred && len(table.Columns) > 0 && full != nil {
			full.Stands, full.File, table = table.Stands, table.File, full
		}
		if len(table.Columns) > 0 || table.Stands != "" {
			tables = append(tables, table)
		}
	}
	return tables
}

func addUp(usages []usage, written bool) *program.Table {
	slices.SortStableFunc(usages, func(a, b usage) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(len(b.Columns), len(a.Columns)))
	})
	table := usages[0].Table
	if usages[0].role == defined {
		return &table
	}
	table.Columns, table.File = nil, nil
	position := map[string]int{}
	for i, u := range usages {
		if !written {
			table.Stands, table.File = cmp.Or(table.Stands, u.Stands), cmp.Or(table.File, u.File)
		}
		for _, column := range u.Columns {
			at, known := position[column.Name]
			if !known {
				// A column that the fullest write leaves out starts as null.
				column.NotNull = column.NotNull && (i == 0 && u.role == filled || !written)
				position[column.Name], table.Columns = len(table.Columns), append(table.Columns, column)
				continue
			}
			own := &table.Columns[at]
			own.Type, own.NotNull = cmp.Or(own.Type, column.Type), own.NotNull && column.NotNull
		}
	}
	if table.Columns = slices.Clone(table.Columns); written && usages[0].role == read {
		table.Stands = ""
	}
	return &table
}

// definitions are the repository's table definitions, by bare name in lower case.
type definitions map[string][]*graph.Table

func definitionsOf(repository []*graph.Table) definitions {
	d := definitions{}
	for _, definition := range repository {
		name := strings.ToLower(unqualified(definition.Name))
		d[name] = append(d[name], definition)
	}
	return d
}

// beyondDefinition explains why the table's definition is passed over.
func (t target) beyondDefinition() []finding.Finding {
	var declared []program.ColumnDef
	for _, column := range t.link.Columns {
		declared = append(declared, program.ColumnDef{Name: strings.ToLower(column.Name)})
	}
	first := t.linker.definitions.find(t.table, nil)
	if first == nil || t.linker.definitions.find(t.table, declared) != nil {
		return nil
	}
	var extra []string
	for _, column := range declared {
		if _, ok := first.Column(column.Name); !ok {
			extra = append(extra, column.Name)
		}
	}
	return []finding.Finding{t.finding(finding.DefinitionNotUsed, t.link,
		"link %s has %s, which the definition of %s lacks", t.link.Name, strings.Join(extra, ", "), t.table)}
}

// find returns the first definition that has all the columns which the jobs use, or nil. Any other is out of date,
// or is that of another table.
func (d definitions) find(table program.TableName, used []program.ColumnDef) *program.Table {
	for _, definition := range d[table.Name] {
		parts := strings.Split(strings.ToLower(definition.Name), ".")
		if len(parts) > 1 && table.Schema != "" && !table.SchemaIsParam && parts[len(parts)-2] != table.Schema {
			continue
		}
		full := &program.Table{Name: table, Place: placeAt(definition.Pos, "")}
		for _, column := range definition.Columns {
			name := strings.ToLower(column.Name)
			full.Columns = append(full.Columns, program.ColumnDef{Name: name, Type: typeOf(column.Type), NotNull: !column.Nullable})
			if column.Key {
				full.PrimaryKey = append(full.PrimaryKey, name)
			}
		}
		if !slices.ContainsFunc(used, func(column program.ColumnDef) bool {
			_, ok := full.Column(column.Name)
			return !ok
		}) {
			return full
		}
	}
	return nil
}
