package syntax

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// otherObject passes a statement about an object that holds no rows of a load.
func (p *parser) otherObject(in *lex.Reader) Statement {
	for in.AcceptAny("unique", "bitmap", "public", "shared", "bigfile", "smallfile", "temporary", "undo") {
		continue
	}
	if !in.Peek().IsAny("index", "sequence", "user", "role", "tablespace", "directory", "database", "type", "materialized", "view",
		"synonym", "procedure", "function", "package", "trigger", "session", "system", "profile", "context", "dimension",
		"cluster", "library", "pluggable") {
		in.Unexpected()
	}
	commits := !in.Peek().IsAny("session", "system")
	harmless := &Harmless{Reason: "it changes no table's rows", Commits: commits}
	switch verb := in.Tokens[0]; {
	case verb.Is("create") && in.Accept("sequence"):
		if in.Accept("if", "not", "exists"); in.Peek().IsName() {
			name := tableName(in).Name
			p.script.Sequences = append(p.script.Sequences, series(name, in.Tokens[in.At:]))
			if hasWord(in.Tokens[in.At:], "cycle") {
				p.script.Cycling = append(p.script.Cycling, name)
			}
		}
	case verb.Is("create") && in.Ahead(-1).Is("unique") && in.Accept("index"):
		ahead := *in
		_ = lex.Catch(func() { harmless.Alters = uniqueIndex(&ahead) })
	case verb.Is("create") && in.Accept("type") && in.Peek().IsName():
		if name := tableName(in).Name; hasWord(in.Tokens, "table") || hasWord(in.Tokens, "varray") {
			harmless.ListType = name
		}
	case verb.Is("drop") && in.Accept("index") && in.Peek().IsName():
		harmless.DropsIndex = tableName(in).Name
	}
	skipRest(in)
	return harmless
}

// series reads where a sequence or an identity starts, and by how much it moves.
func series(name string, options []lex.Token) program.NextValue {
	option := func(otherwise int64, words ...string) int64 {
		for in := lex.NewReader(options); !in.Done(); in.At++ {
			if in.Accept(words...) {
				sign := ""
				if in.Accept("-") {
					sign = "-"
				}
				if n, err := strconv.ParseInt(sign+in.Peek().Text, 10, 64); err == nil {
					return n
				}
			}
		}
		return otherwise
	}
	next := program.NextValue{Sequence: name, Increment: option(1, "increment", "by")}
	if next.Start = option(1, "minvalue"); next.Increment < 0 {
		next.Start = option(-1, "maxvalue")
	}
	next.Start = option(next.Start, "start", "with")
	return next
}

func uniqueIndex(in *lex.Reader) *AlterTable {
	in.Accept("if", "not", "exists")
	key := program.UniqueKey{Name: tableName(in).Name}
	in.Expect("on")
	table := tableName(in)
	for _, tokens := range lex.Split(in.Group()) {
		key.Values = append(key.Values, query.Expr(lex.NewReader(tokens).Until("asc", "desc")))
	}
	return &AlterTable{Name: table, UniqueKeys: []program.UniqueKey{key}}
}

// comment reads COMMENT ON. That of a table or a column is kept.
func comment(in *lex.Reader) Statement {
	harmless := &Harmless{Reason: harmlessVerbs["comment"], Commits: true}
	if ofColumn := in.Accept("on", "column"); (ofColumn || in.Accept("on", "table")) && in.Peek().IsName() {
		path, column := in.Path(), ""
		if last := len(path) - 1; ofColumn && last > 0 {
			path, column = path[:last], path[last]
		}
		if in.Accept("is") && in.Peek().Kind == lex.String {
			harmless.Alters = &AlterTable{Name: query.TableName(path), Comments: map[string]string{column: description(in.Peek().Text)}}
		}
	}
	skipRest(in)
	return harmless
}

// description makes a comment's text fit to show on one line.
func description(text string) string { return strings.Join(strings.Fields(excerpt(text)), " ") }

func (p *parser) truncate(in *lex.Reader) Statement {
	in.Expect("table")
	name := tableName(in)
	p.written(name)
	for in.AcceptAny("drop", "reuse", "all", "storage", "preserve", "purge", "materialized", "view", "log") {
		continue
	}
	return &Write{Step: &program.Truncate{Table: name}}
}

func (p *parser) drop(in *lex.Reader) Statement {
	if !in.Accept("table") {
		return p.otherObject(in)
	}
	in.Accept("if", "exists")
	name := tableName(in)
	p.script.Dropped[name.Name] = int(in.Tokens[0].Line)
	for in.AcceptAny("cascade", "constraints", "constraint", "purge") {
		continue
	}
	return &Write{Step: &program.Truncate{Table: name, Defines: true}}
}

func (p *parser) create(in *lex.Reader) Statement {
	for in.AcceptAny("or", "replace", "no", "force", "noforce", "editionable", "noneditionable", "editioning", "public", "external", "transactional") {
		continue
	}
	temporary := in.Accept("global", "temporary") || in.Accept("private", "temporary")
	switch {
	case in.Accept("table"):
		return p.createTable(in, temporary)
	case in.Accept("view"):
		return createView(in)
	case in.Accept("synonym"):
		name := tableName(in)
		in.Expect("for")
		return &CreateSynonym{Name: name, For: tableName(in)}
	}
	return p.otherObject(in)
}

func createView(in *lex.Reader) Statement {
	view := program.View{Name: tableName(in)}
	if in.Sees("(") {
		view.Columns = columnList(in)
	}
	in.Until("as")
	in.Expect("as")
	view.Query = query.Select(in.Rest())
	return &CreateView{View: view}
}

func (p *parser) createTable(in *lex.Reader, temporary bool) Statement {
	in.Accept("if", "not", "exists")
	create := &CreateTable{Table: program.Table{Name: tableName(in), Temporary: temporary}}
	table := &create.Table
	p.noteCascades(table.Name, *in)
	p.script.Created[table.Name.Name] = int(in.Tokens[0].Line)
	if in.Sees("(") {
		*table = elements(table.Name, in.Group())
		table.Temporary = temporary
	}
	hiveClauses(in, table)
	start := in.At
	for in.Until("as"); in.Ahead(-1).IsAny("store", "stored", "defined") && in.Accept("as"); {
		in.Until("as")
	}
	storage := lex.NewReader(in.Tokens[start:in.At])
	create.EmptiedByCommit = temporary && !slices.ContainsFunc(storage.Tokens, func(token lex.Token) bool { return token.Is("preserve") })
	create.Partitioning = partitioning(storage.Tokens)
	refuseCollation(storage.Tokens)
	skipRest(storage)
	if in.Accept("as") {
		create.Query = query.Select(in.Rest())
		p.written(table.Name)
	} else if len(table.Columns) == 0 {
		in.Expect("(")
	}
	return create
}

// noteCascades looks ahead for REFERENCES parent ... ON DELETE, which is always CASCADE or SET NULL.
func (p *parser) noteCascades(child program.TableName, in lex.Reader) {
	for parent := ""; !in.Done(); {
		switch {
		case in.Accept("references") && in.Peek().IsName():
			parent = tableName(&in).Name
		case parent != "" && in.Accept("on", "delete"):
			p.script.Cascades = append(p.script.Cascades, [2]string{parent, child.Name})
		default:
			in.At++
		}
	}
}

// hiveClauses reads what only Hive's own DDL has. A partition's columns follow the others, as they do for *.
func hiveClauses(in *lex.Reader, table *program.Table) {
	if in.Accept("comment") {
		table.Comment = description(in.Next().Text)
	}
	if in.Accept("partitioned", "by") {
		for _, column := range elements(table.Name, in.Group()).Columns {
			table.Columns, table.PartitionedBy = append(table.Columns, column), append(table.PartitionedBy, column.Name)
		}
	}
}

// sessionEffects says what the settings change that the HQL does not follow.
var sessionEffects = map[string]string{
	"nls_comp": "how text is compared", "nls_sort": "how text is sorted", "nls_numeric_characters": "how numbers are read and written as text",
	"nls_territory": "the first day of the week and the formats of dates and numbers", "time_zone": "CURRENT_DATE and CURRENT_TIMESTAMP",
	"nls_date_language": "the names of months and days",
}

// usualSettings are the values under which the HQL agrees with Oracle.
var usualSettings = []string{"binary", ".,", "america", "american", "english"}

func (p *parser) alter(in *lex.Reader) Statement {
	for i := 0; in.Sees("session", "set") && i+2 < len(in.Tokens); i++ {
		name, value := in.Tokens[i], strings.ToLower(in.Tokens[i+2].Text)
		if effect := sessionEffects[name.Text]; effect != "" && !slices.Contains(usualSettings, value) {
			skipRest(in)
			return &Unread{WritesUnknown: true, Source: Source{Notes: []finding.Finding{note(finding.SessionSetting, int(name.Line),
				strings.ToUpper(name.Text)+" changes "+effect+"; the HQL does not follow it")}}}
		}
	}
	for i := 0; in.Sees("session", "set") && i+2 < len(in.Tokens); i++ {
		if mask := in.Tokens[i+2]; in.Tokens[i].Is("nls_date_format") && mask.Kind == lex.String {
			skipRest(in)
			return &SetDateFormat{Mask: mask.Text}
		}
	}
	if in.Accept("session", "set", "current_schema", "=") {
		schema := &SetSchema{Name: in.Peek().Text}
		skipRest(in)
		return schema
	}
	if in.Sees("trigger") && in.Tokens[len(in.Tokens)-1].Is("disable") {
		in.At++
		disable := &DisableTrigger{Name: tableName(in).Name}
		in.Expect("disable")
		return disable
	}
	if !in.Accept("table") {
		return p.otherObject(in)
	}
	alter := &AlterTable{Name: tableName(in)}
	p.noteCascades(alter.Name, *in)
	if in.Accept("disable", "all", "triggers") {
		return &DisableTrigger{Table: alter.Name.Name}
	}
	if in.Accept("rename", "to") {
		return p.rename(alter.Name, in)
	}
	for alterClause(in, alter) {
		continue
	}
	if statement := p.partitionClause(in, alter); statement != nil {
		return statement
	}
	if at := slices.IndexFunc(in.Tokens[in.At:], movesRows); at >= 0 && in.Ahead(at+1).IsAny("partition", "subpartition", "partitions") {
		in.Unexpected()
	}
	skipRest(in)
	return alter
}

// rename reads a table's new name. What happens to the rows is a copy and a drop.
func (p *parser) rename(from program.TableName, in *lex.Reader) Statement {
	to := tableName(in)
	to.Schema = from.Schema
	p.written(to)
	rows := &program.Select{Items: []program.Item{{Value: &program.Star{}}}, From: &program.Scan{Table: from, Alias: from.Name}}
	return &CreateTable{Table: program.Table{Name: to}, Query: rows, Replaces: from}
}

func movesRows(token lex.Token) bool { return token.IsAny("truncate", "drop", "exchange", "rename") }

func alterClause(in *lex.Reader, alter *AlterTable) bool {
	if in.Ahead(1).IsAny("partition", "subpartition", "default", "lob") {
		return false
	}
	list := func() []lex.Token {
		if in.Accept("column"); in.Sees("(") {
			return in.Group()
		}
		return in.Until("add", "modify")
	}
	switch adds := in.Sees("add"); {
	case in.AcceptAny("add", "modify"):
		if ahead := *in; !adds && ahead.Accept("constraint") && ahead.Peek().IsName() && !isEnforced(ahead) {
			alter.Lifts = append(alter.Lifts, ahead.Name())
		}
		changes := elements(alter.Name, list())
		if changes.PrimaryKey != nil {
			alter.PrimaryKey = changes.PrimaryKey
		}
		alter.UniqueKeys, alter.Checks = append(alter.UniqueKeys, changes.UniqueKeys...), append(alter.Checks, changes.Checks...)
		if adds {
			alter.Add = append(alter.Add, changes.Columns...)
		} else {
			alter.Modify = append(alter.Modify, changes.Columns...)
		}
	case in.Accept("drop", "constraint"), in.Accept("disable", "constraint"):
		alter.Lifts = append(alter.Lifts, in.Next().Text)
	case in.Accept("drop", "primary", "key"), in.Accept("disable", "primary", "key"):
		alter.LiftsPrimaryKey = true
	case in.Accept("drop", "column"), in.Accept("set", "unused", "column"):
		alter.Drop = append(alter.Drop, in.Name())
	case in.Sees("drop", "(") && in.Accept("drop"), in.Accept("set", "unused"):
		alter.Drop = append(alter.Drop, columnList(in)...)
	case in.Accept("rename", "column"):
		alter.Rename[0] = in.Name()
		in.Expect("to")
		alter.Rename[1] = in.Name()
	default:
		return false
	}
	return true
}
