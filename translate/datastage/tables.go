package datastage

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// usage is what one link or statement tells about a table. All are kept until the last job is translated, so it is smaller
// than a program.Table.
type usage struct {
	name    program.TableName
	role    role
	stands  string
	file    *program.TextFile
	place   finding.Place
	columns []usedColumn
	// definition stands in for all but the name, in the role defined.
	definition *program.Table
}

type usedColumn struct {
	name     string
	dataType program.Type
	notNull  bool
}

func (n node) define(table *program.Table) {
	n.usages = append(n.usages, &usage{name: table.Name, role: defined, definition: table})
}

func (u *usage) width() int {
	if u.definition != nil {
		return len(u.definition.Columns)
	}
	return len(u.columns)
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
	u := &usage{name: table, role: role, stands: stands, place: n.place(link), columns: make([]usedColumn, len(fields))}
	for i, c := range fields {
		u.columns[i] = usedColumn{c.name, c.dataType, !c.nullable}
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
			if usages[u.name] == nil {
				order = append(order, u.name)
			}
			usages[u.name] = append(usages[u.name], u)
		}
		c.usages = nil
		for _, table := range writtenBy(c.steps) {
			written[table] = true
		}
	}
	var tables []*program.Table
	for _, name := range order {
		table := addUp(usages[name], written[name])
		delete(usages, name)
		if full := repository.find(name, table.Columns); table.Inferred && len(table.Columns) > 0 && full != nil {
			full.Stands, full.File, table = table.Stands, table.File, full
		}
		if len(table.Columns) > 0 || table.Stands != "" {
			tables = append(tables, table)
		}
	}
	return tables
}

func addUp(usages []*usage, written bool) *program.Table {
	slices.SortStableFunc(usages, func(a, b *usage) int {
		return cmp.Or(cmp.Compare(a.role, b.role), cmp.Compare(b.width(), a.width()))
	})
	first := usages[0]
	if first.role == defined {
		table := *first.definition
		table.Name = first.name
		return &table
	}
	table := program.Table{Name: first.name, Inferred: true, Stands: first.stands, Place: first.place}
	position := map[string]int{}
	for i, u := range usages {
		if !written {
			table.Stands, table.File = cmp.Or(table.Stands, u.stands), cmp.Or(table.File, u.file)
		}
		for _, used := range u.columns {
			column := program.ColumnDef{Name: used.name, Type: used.dataType, NotNull: used.notNull}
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
	if table.Columns = slices.Clone(table.Columns); written && first.role == read {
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
		for _, column := range definition.AllColumns() {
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
