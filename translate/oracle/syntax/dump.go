package syntax

import (
	"slices"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// maxSpelledRows is how many inserts of fixed rows a script may have. With more it is a dump of data, and no job.
const maxSpelledRows = 1000

// Dump stands for all of a script's inserts of fixed rows into one table.
type Dump struct {
	Source
	Table program.TableName
	Rows  int
}

// dumping is what a parser knows of a script's fixed rows.
type dumping struct {
	// rows holds the tables of the inserts that have been read as statements so far.
	rows  map[Statement]program.TableName
	dumps map[program.TableName]*Dump
}

// fixedRow returns the table of INSERT INTO t VALUES (...), if the values are literals or their conversions.
func fixedRow(tokens []lex.Token) (table program.TableName, ok bool) {
	in := lex.Reader{Tokens: tokens}
	if !in.Accept("insert", "into") || !in.Peek().IsName() || in.Ahead(1).Is(".") && !in.Ahead(2).IsName() {
		return table, false
	}
	if table.Name = in.Next().Text; in.Accept(".") {
		table.Schema, table.Name = table.Name, in.Next().Text
	}
	if in.Until("values"); !in.Accept("values", "(") {
		return table, false
	}
	for ; !in.Done(); in.At++ {
		switch token := in.Peek(); {
		case token.Kind == lex.String, token.Kind == lex.Number, token.Kind == lex.Symbol, in.Ahead(1).Is("."), in.Ahead(1).Is("("):
		case !token.IsAny("null", "date", "timestamp", "sysdate", "systimestamp", "nextval", "default"):
			return table, false
		}
	}
	return table, true
}

// sqlOrRow parses a statement, unless it is one more row of a dump. Then it is counted, and the result is nil.
func (p *parser) sqlOrRow(tokens []lex.Token) Statement {
	table, isRow := fixedRow(tokens)
	switch {
	case isRow && p.dumps != nil:
		p.tokens -= len(tokens)
		p.script.Statements = p.count(p.script.Statements, table, int(tokens[0].Line))
		return nil
	case !isRow:
		return p.sql(tokens)
	}
	statement := p.sql(tokens)
	if p.rows == nil {
		p.rows = map[Statement]program.TableName{}
	}
	if p.rows[statement] = table; len(p.rows) <= maxSpelledRows {
		return statement
	}
	var kept []Statement
	p.dumps = map[program.TableName]*Dump{}
	for _, earlier := range append(p.script.Statements, statement) {
		if table, isRow := p.rows[earlier]; isRow {
			kept = p.count(kept, table, earlier.Origin().Line)
		} else if !p.repeatsInDump(kept, earlier) {
			kept = append(kept, earlier)
		}
	}
	p.script.Statements, p.rows = kept, nil
	return nil
}

func (p *parser) count(statements []Statement, table program.TableName, line int) []Statement {
	if p.dumps[table] == nil {
		p.dumps[table] = &Dump{Source: Source{Line: line, Text: "INSERT INTO " + lex.Spell(table.String()) + " VALUES …"}, Table: table}
		statements = append(statements, p.dumps[table])
		delete(p.script.Written, table.Name)
	}
	p.dumps[table].Rows++
	return statements
}

// repeatsInDump tells the commits and prompts that a tool puts between the batches of a dump.
func (p *parser) repeatsInDump(before []Statement, statement Statement) bool {
	harmless, _ := statement.(*Harmless)
	if _, commits := statement.(*Commit); p.dumps == nil || !commits && (harmless == nil || harmless.Reason != plusCommand) {
		return false
	}
	return slices.ContainsFunc(before[max(len(before)-1, 0):], func(last Statement) bool { _, ok := last.(*Dump); return ok })
}
