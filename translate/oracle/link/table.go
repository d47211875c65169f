package link

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// tableName resolves the placeholders, the synonym and the database link in a name.
func (r *run) tableName(name program.TableName) program.TableName {
	if target, ok := r.library.synonyms[name.Name]; ok && name.Schema == "" {
		if r.library.repointed[name.Name] {
			r.note(finding.ConflictingDefinitions, "the synonym %s stands for several tables in turn; %s was used throughout", name, target)
		}
		name = target
	}
	name.Name = r.identifier(name.Name)
	if pieces := lex.Pieces(name.Schema); len(pieces) == 1 && pieces[0].Placeholder {
		if _, known := r.placeholderText(pieces[0].Text); !known {
			param, ok := r.placeholder(pieces[0].Text).(*program.Param)
			if !ok {
				r.refuseName(name.Schema)
			}
			name.Schema, name.SchemaIsParam = param.Name, true
		}
	}
	name.Schema = r.identifier(name.Schema)
	if schema, bare, ok := strings.Cut(name.Name, "."); ok && name.Schema == "" {
		name.Schema, name.Name = schema, bare
	}
	if bare, link, remote := strings.Cut(name.Name, "@"); remote {
		if name.Name = bare; r.library.written[bare] != nil || r.library.tables[bare] != nil || len(r.library.links[bare]) > 1 {
			name.Name += "_" + link
		}
		r.note(finding.AssumedCode, "%s is reached over the database link %s; it is expected in Hive as %s", bare, link, name)
	}
	r.checkSchema(name)
	return r.currentNamesake(name)
}

// identifier fills in the placeholders of a name, whose values have to be known now.
func (r *run) identifier(name string) string {
	if !lex.HasPlaceholder(name) {
		return name
	}
	var filled strings.Builder
	for _, piece := range lex.Pieces(name) {
		text, known := piece.Text, true
		if piece.Placeholder {
			if text, known = r.placeholderText(piece.Text); !known {
				text, known = r.file.script.Settings[piece.Text]
			}
		}
		if !known || strings.ContainsAny(text, " ,()'") {
			r.refuseName(name)
		}
		filled.WriteString(strings.ToLower(strings.ReplaceAll(text, `"`, "")))
	}
	return filled.String()
}

func (r *run) identifiers(names []string) []string {
	var filled []string
	for _, name := range names {
		filled = append(filled, r.identifier(name))
	}
	return filled
}

func (r *run) refuseName(name string) {
	r.refuse(finding.DynamicSQL, "the name %s is known only when the job runs", name)
}

// definition returns a table's complete definition, or nil.
func (r *run) definition(name program.TableName) *program.Table {
	candidates := r.library.definitions(name, r.file.path)
	for _, table := range r.tables {
		if sameTable(table.Name, name) {
			candidates = []*program.Table{table}
		}
	}
	if len(candidates) == 0 || candidates[len(candidates)-1].Inferred {
		return nil
	}
	return candidates[len(candidates)-1]
}

func (r *run) table(create *syntax.CreateTable) *program.Table {
	table := create.Table
	table.Name, table.Place, table.Inferred = r.tableName(table.Name), r.place(), create.Query != nil
	table.Columns, table.PrimaryKey = r.columnDefs(table.Columns), r.identifiers(table.PrimaryKey)
	table.UniqueKeys, table.Checks = nil, nil
	r.constrain(&table, create.Table.UniqueKeys, create.Table.Checks)
	typeConstraints(&table)
	return &table
}

func (r *run) columnDefs(columns []program.ColumnDef) []program.ColumnDef {
	columns = slices.Clone(columns)
	for i := range columns {
		if columns[i].Default = r.expr(columns[i].Default, nil); program.IsNullLiteral(columns[i].Default) {
			columns[i].Default = nil
		}
	}
	return columns
}

func (r *run) alterTable(alter *syntax.AlterTable) {
	r.alterColumns(alter)
	name := r.tableName(alter.Name)
	for _, table := range r.library.definitions(name, r.file.path) {
		if sameTable(table.Name, name) {
			r.alterConstraints(table, alter)
			describe(table, alter.Comments)
			r.library.repartition(table, alter)
		}
	}
}

func describe(table *program.Table, comments map[string]string) {
	for column, text := range comments {
		if column == "" {
			table.Comment = text
		} else if i := columnIndex(table.Columns, column); i >= 0 {
			table.Columns[i].Comment = text
		}
	}
}

func (r *run) alterColumns(alter *syntax.AlterTable) {
	if alter.Add == nil && alter.Modify == nil && alter.Drop == nil && alter.PrimaryKey == nil && alter.Rename[0] == "" {
		return
	}
	for _, table := range r.library.partialTable(r.tableName(alter.Name), r.place()) {
		for _, column := range r.columnDefs(slices.Concat(alter.Add, alter.Modify)) {
			modifyColumn(table, column)
		}
		table.Columns = slices.DeleteFunc(table.Columns, func(c program.ColumnDef) bool { return slices.Contains(alter.Drop, c.Name) })
		if i := columnIndex(table.Columns, alter.Rename[0]); i >= 0 {
			table.Columns[i].Name = alter.Rename[1]
		}
		if alter.PrimaryKey != nil {
			table.PrimaryKey = r.identifiers(alter.PrimaryKey)
		}
	}
}

func columnIndex(columns []program.ColumnDef, name string) int {
	return slices.IndexFunc(columns, func(c program.ColumnDef) bool { return c.Name == name })
}

// modifyColumn adds a column, or changes what the new definition states.
func modifyColumn(table *program.Table, change program.ColumnDef) {
	i := columnIndex(table.Columns, change.Name)
	if i < 0 {
		table.Columns = append(table.Columns, change)
		return
	}
	column := &table.Columns[i]
	column.Type, column.NotNull = cmp.Or(change.Type, column.Type), change.NotNull || column.NotNull
	if change.Default != nil {
		column.Default, column.Applies = change.Default, change.Applies
	}
}

// createTable is the statement's part in a run. The library has the definitions of scripts already.
func (r *run) createTable(create *syntax.CreateTable) {
	r.enterCreation(create)
	table := r.table(create)
	if create.Query == nil {
		r.noteRecreation(create, table)
	}
	if r.pinned != nil && (create.Query == nil || table.Temporary) {
		r.tables = append(r.tables, table)
	}
	if create.Query == nil && r.pinned == nil && !r.file.recreates(create) {
		return
	}
	if create.Query == nil {
		step := &program.Truncate{Table: table.Name, Defines: true}
		r.creations[step] = r.handlers != nil && r.pinned != nil && !table.Temporary && !slices.ContainsFunc(r.handlers.block.Handlers, raisesAgain)
		r.write(step)
		return
	}
	insert := &program.Insert{Table: table.Name, Columns: columnNames(table.Columns), Query: r.query(create.Query, nil)}
	r.write(&program.Truncate{Table: table.Name, Defines: true})
	// No trigger fires here.
	r.record(insert)
	if create.Replaces.Name != "" {
		r.dropped[r.tableName(create.Replaces).Name] = true
		r.write(&program.Truncate{Table: r.tableName(create.Replaces), Defines: true})
	}
}

// recreates reports whether a script makes a table in order to fill it, and drops it afterwards.
func (f *File) recreates(create *syntax.CreateTable) bool {
	name := create.Table.Name.Name
	return f.script.Written[name] != nil && f.script.Dropped[name] > create.Line
}

func columnNames(columns []program.ColumnDef) []string {
	var names []string
	for _, column := range columns {
		names = append(names, column.Name)
	}
	return names
}
