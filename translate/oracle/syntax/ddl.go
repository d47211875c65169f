package syntax

import (
	"slices"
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
	if in.Accept("sequence") {
		if in.Accept("if", "not", "exists"); in.Peek().IsName() {
			if name := tableName(in); falls(in.Tokens[in.At:]) {
				p.script.Falling = append(p.script.Falling, name.Name)
			}
		}
	}
	skipRest(in)
	return &Harmless{Reason: "it changes no table's rows", Commits: commits}
}

// falls reports whether a sequence's options make it count down.
func falls(options []lex.Token) bool {
	in := lex.NewReader(options)
	in.Until("increment")
	return in.Accept("increment", "by", "-")
}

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
	for in.AcceptAny("or", "replace", "no", "force", "noforce", "editionable", "noneditionable", "editioning", "public") {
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
	p.script.Created[table.Name.Name] = int(in.Tokens[0].Line)
	if in.Sees("(") {
		table.Columns, table.PrimaryKey = elements(table.Name, in.Group())
	}
	storage := lex.NewReader(in.Until("as"))
	for in.Ahead(-1).Is("store") && in.Accept("as") {
		in.Until("as")
	}
	create.EmptiedByCommit = temporary && !slices.ContainsFunc(storage.Tokens, func(token lex.Token) bool { return token.Is("preserve") })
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

// elements reads a list of columns and constraints.
func elements(table program.TableName, tokens []lex.Token) (columns []program.ColumnDef, key []string) {
	for _, element := range lex.Split(tokens) {
		in := lex.NewReader(element)
		if !startsConstraint(in) {
			column, isKey := columnDefinition(table, in)
			if slices.ContainsFunc(columns, func(other program.ColumnDef) bool { return other.Name == column.Name }) {
				lex.Fail(lex.Unsupported, element[0], "two columns are called %s, and Hive does not tell names apart by case", column.Name)
			}
			if columns = append(columns, column); isKey {
				key = []string{column.Name}
			}
		} else if in.Until("primary"); in.Accept("primary", "key") && in.Sees("(") {
			key = columnList(in)
		}
	}
	return columns, key
}

func startsConstraint(in *lex.Reader) bool {
	return in.Peek().IsAny("constraint", "unique", "check") || in.Sees("primary", "key") || in.Sees("foreign", "key") ||
		in.Sees("supplemental", "log") || in.Sees("period", "for")
}

var columnClauses = []string{"not", "constraint", "primary", "unique", "check", "references", "enable", "disable", "encrypt"}

func columnDefinition(table program.TableName, in *lex.Reader) (column program.ColumnDef, isKey bool) {
	column.Name = in.Name()
	refuseOddColumn(in.Tokens[in.At:])
	if in.Peek().IsName() && !in.Peek().IsAny(columnClauses...) && !in.Sees("generated") {
		column.Type = query.Type(in)
		column.Zoned = in.Ahead(-1).Is("zone")
	}
	for !in.Done() {
		switch {
		case in.Accept("not", "null"):
			column.NotNull = true
		case in.Accept("primary", "key"):
			column.NotNull, isKey = true, true
		case in.Accept("default"):
			columnDefault(in, &column)
		case in.Sees("generated"), in.Sees("as"):
			generated(table, in, &column)
		case in.Sees("("):
			in.Group()
		case in.Peek().Kind == lex.Invalid, query.IsBuiltinType(in.Peek()) && !in.Ahead(-1).IsAny("references", "constraint"):
			in.Unexpected() // A comma is missing, and a column would be lost.
		default:
			in.At++
		}
	}
	return column, isKey
}

// refuseOddColumn refuses the clauses that change what * stands for, or which values are equal.
func refuseOddColumn(clauses []lex.Token) {
	refuseCollation(clauses)
	if at := slices.IndexFunc(clauses, func(token lex.Token) bool { return token.Is("invisible") }); at >= 0 {
		lex.Fail(lex.Unsupported, clauses[at], "an invisible column is not supported")
	}
}

func refuseCollation(clauses []lex.Token) {
	for i := 1; i < len(clauses); i++ {
		if clauses[i-1].IsAny("collate", "collation") && !slices.Contains([]string{"binary", "using_nls_comp"}, strings.ToLower(clauses[i].Text)) {
			lex.Fail(lex.Unsupported, clauses[i], "the collation %s is not supported; Hive compares text byte by byte", clauses[i].Text)
		}
	}
}

func columnDefault(in *lex.Reader, column *program.ColumnDef) {
	if in.Accept("on", "null") {
		column.Applies = program.WhenNull
	}
	tokens := in.Until(columnClauses...)
	if last := len(tokens) - 1; last > 0 && tokens[last].Is("null") {
		tokens = tokens[:last]
	}
	column.Default = query.Expr(tokens)
}

func generated(table program.TableName, in *lex.Reader, column *program.ColumnDef) {
	column.Applies = program.Always
	if in.Accept("generated") && in.Accept("by", "default") {
		if column.Applies = program.WhenOmitted; in.Accept("on", "null") {
			column.Applies = program.WhenNull
		}
	}
	in.Accept("always")
	if in.Expect("as"); in.Accept("identity") {
		column.Default, column.NotNull = &program.NextValue{Sequence: lex.Spell(table.Name) + "_" + column.Name + "_identity"}, true
		return
	}
	column.Default = &program.Refused{Finding: note(finding.Unsupported, int(in.Peek().Line), "the virtual column "+column.Name+" is not supported")}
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
	if in.Accept("disable", "all", "triggers") {
		return &DisableTrigger{Table: alter.Name.Name}
	}
	if in.Accept("rename", "to") {
		return p.rename(alter.Name, in)
	}
	for alterClause(in, alter) {
		continue
	}
	if at := slices.IndexFunc(in.Tokens[in.At:], movesRows); at >= 0 && (in.Ahead(at+1).IsAny("partition", "subpartition", "partitions")) {
		lex.Fail(lex.Unsupported, in.Peek(), "ALTER TABLE that empties or exchanges a partition is not supported")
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
		columns, key := elements(alter.Name, list())
		if key != nil {
			alter.PrimaryKey = key
		}
		if adds {
			alter.Add = append(alter.Add, columns...)
		} else {
			alter.Modify = append(alter.Modify, columns...)
		}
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
