package hql

import (
	"cmp"
	"slices"
	"strings"
)

func (w *writer) ddlScript() string {
	var databases []string
	for _, table := range w.ownTables() {
		if statement := "create database if not exists " + table.database() + ";"; table.database() != "" && !slices.Contains(databases, statement) {
			databases = append(databases, statement)
		}
	}
	var previous string
	if w.KeepPrevious {
		previous = lines(prose("The table as it was before the last load."), w.createLikeTarget(w.Previous))
	}
	return script(
		w.header(DDLFile, "Creates the tables of "+w.Target.plain()+" that are missing, and drops nothing.", w.nameParams()),
		lines(databases...),
		w.CreateTable(w.Target, w.Columns),
		lines(prose("Each load is built here before it is published. After a broken publish this is the only whole copy."), w.createLikeTarget(w.Tmp)),
		lines(prose("One row that describes the last load to pass its guards."), w.CreateTable(w.seal, sealColumns)),
		previous,
	)
}

// create begins a statement that creates a table if it is missing.
func (o Options) create(table Table) string {
	if o.External {
		return "create external table if not exists " + table.String()
	}
	return "create table if not exists " + table.String()
}

func (o Options) tableProperties() string {
	if o.External {
		return "tblproperties ('external.table.purge' = 'true')"
	}
	return "tblproperties ('transactional' = 'false')"
}

// CreateTable writes the statement that creates a table if it is missing. partitions are text columns.
func CreateTable(table Table, columns []Column, format StorageFormat, partitions ...string) string {
	return Options{Format: format}.CreateTable(table, columns, partitions...)
}

// CreateTable is the function of that name, for the kind of table that the options ask for.
func (o Options) CreateTable(table Table, columns []Column, partitions ...string) string {
	var p printer
	p.write(o.create(table) + " ")
	p.definitions(columns)
	var partitioned string
	if len(partitions) > 0 {
		partitioned = "partitioned by (" + strings.Join(mapped(partitions, Identifier), " string, ") + " string)"
	}
	return lines(p.String(), partitioned, "stored as "+string(cmp.Or(o.Format, Parquet)), o.tableProperties()+";")
}

// maxColumnComment is the length of the metastore's column for comments.
const maxColumnComment = 255

func shortened(comment string) string {
	runes := []rune(comment)
	return string(runes[:min(len(runes), maxColumnComment)])
}

// createLikeTarget follows the real table, which may have existed with wider types than the job declares.
func (w *writer) createLikeTarget(table Table) string {
	return w.create(table) + " like " + w.Target.String() + " " + w.tableProperties() + ";"
}
