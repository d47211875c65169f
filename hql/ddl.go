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
		w.createTarget(w.Target, w.create),
		lines(prose("Each load is built here before it is published. After a broken publish this is the only whole copy."), w.createLikeTarget(w.Tmp)),
		lines(prose("One row that describes the last load to pass its guards."), w.CreateTable(w.seal, sealColumns)),
		w.laterTables(),
		previous,
	)
}

// laterTables creates the tables that the first release did not have. load.hql does so too, and so needs no ddl.hql first.
func (w *writer) laterTables() string {
	return lines(
		Comment("The rows that the last run changed, for a rerun, and a record of every run."),
		w.createCopy(w.undo, w.Columns, w.undoColumns()),
		w.createCompactly(w.runs, runsColumns()),
	)
}

// create begins a statement that creates a table if it is missing, and createNew one that fails if it is not.
func (o Options) create(table Table) string {
	if table.isStandIn() {
		return createTemporary + "if not exists " + table.String()
	}
	return o.createKind() + "if not exists " + table.String()
}

func (o Options) createNew(table Table) string { return o.createKind() + table.String() }

func (o Options) createKind() string {
	if o.External {
		return "create external table "
	}
	return "create table "
}

func (o Options) tableProperties() string {
	if o.External {
		return "tblproperties ('external.table.purge' = 'true')"
	}
	return "tblproperties ('transactional' = 'false')"
}

func (o Options) storage() string {
	return "stored as " + string(cmp.Or(o.Format, Parquet)) + " " + o.tableProperties()
}

// CreateTable writes the statement that creates a table if it is missing. partitions are text columns.
func CreateTable(table Table, columns []Column, format StorageFormat, partitions ...string) string {
	return Options{Format: format}.CreateTable(table, columns, partitions...)
}

// CreateTable is the function of that name, for the kind of table that the options ask for.
func (o Options) CreateTable(table Table, columns []Column, partitions ...string) string {
	return o.define(o.create(table), columns, "", mapped(partitions, func(name string) Column { return Column{Name: name, Type: "string"} }))
}

func (o Options) define(head string, columns []Column, comment string, partitions []Column) string {
	var p printer
	for word := range strings.FieldsSeq(head) {
		p.token(word + " ")
	}
	p.definitions(columns)
	if comment != "" {
		p.newline()
		p.write("comment ")
		p.expr(Text(shortened(comment)))
	}
	if len(partitions) > 0 {
		p.newline()
		p.write("partitioned by (" + strings.Join(mapped(partitions, Column.definition), ", ") + ")")
	}
	return lines(p.String(), o.storage()+";")
}

func (c Column) definition() string { return Identifier(c.Name) + " " + c.Type }

func (w *writer) createTarget(table Table, create func(Table) string) string {
	partitions := w.sitePartitions()
	if w.Layout == PartitionedLayout {
		partitions = []Column{w.partColumn()}
	}
	return w.define(create(table), w.Columns[:len(w.Columns)-w.PartitionColumns], w.Comment, partitions)
}

func (o Options) createCompactly(table Table, columns []Column) string {
	words := mapped(columns, func(c Column) string { return c.definition() + "," })
	words[0], words[len(words)-1] = o.create(table)+" ("+words[0], strings.TrimSuffix(words[len(words)-1], ",")+")"
	return strings.Join(packed(append(words, o.storage()+";"), " ", lineWidth+compactSlack), "\n  ")
}

// maxColumnComment is the length of the metastore's column for comments.
const maxColumnComment = 255

func shortened(comment string) string {
	runes := []rune(comment)
	return string(runes[:min(len(runes), maxColumnComment)])
}

// createLikeTarget follows the real table, which may have existed with wider types than the job declares.
func (w *writer) createLikeTarget(table Table) string {
	if w.Layout == PartitionedLayout || w.PartitionColumns > 0 {
		return w.createCopy(table, w.storedColumns(), nil)
	}
	return w.createLike(table, w.Target)
}

func (o Options) createLike(table, model Table) string {
	return wrapped(o.create(table), "like "+model.String(), o.tableProperties()+";")
}

// wrapped writes the clauses of a statement on as few lines as fit.
func wrapped(clauses ...string) string { return lines(packed(clauses, " ", MaxLineWidth)...) }

// createCopy makes a table with no partitions, of some of the real table's columns and more. Hive 3.1 cannot make an
// external one from a query, so that has the declared types.
func (w *writer) createCopy(table Table, columns, more []Column) string {
	if w.External {
		return w.createCompactly(table, slices.Concat(columns, more))
	}
	items := mapped(columns, func(c Column) Item { return Item{Value: Ref(w.t, c.Name)} })
	items = append(items, mapped(more, func(c Column) Item { return Item{Cast(Null, c.Type), c.Name} })...)
	return statement(wrapped(w.create(table), w.storage()+" as"), compact{selectFrom(items, w.from(w.Target)).where(False)})
}
