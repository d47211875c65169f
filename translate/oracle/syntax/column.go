package syntax

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// elements reads a list of columns and constraints, as a table that has no others.
func elements(name program.TableName, tokens []lex.Token) program.Table {
	table, seen := program.Table{Name: name}, map[string]bool{}
	listed := lex.Split(withoutTypeArguments(tokens))
	table.Columns = slices.Grow(table.Columns, len(listed))
	for _, element := range listed {
		in := lex.NewReader(element)
		if startsConstraint(in) {
			tableConstraint(in, &table)
			continue
		}
		column := columnDefinition(in, &table)
		if seen[column.Name] {
			lex.Fail(lex.Unsupported, element[0], "two columns are called %s, and Hive does not tell names apart by case", column.Name)
		}
		table.Columns, seen[column.Name] = append(table.Columns, column), true
	}
	return table
}

// withoutTypeArguments cuts Hive's MAP<STRING, INT> down to MAP, so that its comma ends no column.
func withoutTypeArguments(tokens []lex.Token) []lex.Token {
	kept, depth := make([]lex.Token, 0, len(tokens)), 0
	for i, token := range tokens {
		switch {
		case token.Is("<") && i > 1 && tokens[i-1].IsAny("array", "map", "struct", "uniontype"):
			depth++
		case depth > 0 && token.IsAny(">", ">>"):
			depth -= len(token.Text)
		case depth <= 0:
			kept = append(kept, token)
		}
	}
	return kept
}

func startsConstraint(in *lex.Reader) bool {
	return in.Peek().IsAny("constraint", "unique", "check") || in.Sees("primary", "key") || in.Sees("foreign", "key") ||
		in.Sees("supplemental", "log") || in.Sees("period", "for")
}

func tableConstraint(in *lex.Reader, table *program.Table) {
	name := constraintName(in)
	switch primary := in.Accept("primary", "key"); {
	case (primary || in.Accept("unique")) && in.Sees("("):
		columns := columnList(in)
		if primary {
			table.PrimaryKey = columns
		}
		if isEnforced(*in) {
			table.UniqueKeys = append(table.UniqueKeys, uniqueKey(name, columns...))
		}
	case in.Accept("check"):
		check(in, name, table)
	}
}

func constraintName(in *lex.Reader) string {
	if in.Accept("constraint") && in.Peek().IsName() && !in.Sees("primary", "key") {
		return in.Next().Text
	}
	return ""
}

// isEnforced looks ahead through the state of the constraint that has just been read.
func isEnforced(in lex.Reader) bool {
	in.Until("disable", "not", "constraint", "primary", "unique", "check", "references")
	return !in.Sees("disable")
}

func uniqueKey(name string, columns ...string) program.UniqueKey {
	key := program.UniqueKey{Name: name}
	for _, column := range columns {
		key.Values = append(key.Values, &query.Name{Path: []string{column}})
	}
	return key
}

// check leaves out a condition that cannot be read, such as IS JSON: it only ever makes a job fail.
func check(in *lex.Reader, name string, table *program.Table) {
	if tokens := in.Group(); isEnforced(*in) {
		_ = lex.Catch(func() { table.Checks = append(table.Checks, program.Check{Name: name, Cond: query.Expr(tokens)}) })
	}
}

var columnClauses = []string{"not", "constraint", "primary", "unique", "check", "references", "enable", "disable", "encrypt", "comment"}

// columnDefinition reads a column, and gives its constraints to the table.
func columnDefinition(in *lex.Reader, table *program.Table) program.ColumnDef {
	column := program.ColumnDef{Name: in.Name()}
	refuseOddColumn(in.Tokens[in.At:])
	if in.Peek().IsName() && !in.Peek().IsAny(columnClauses...) && !in.Sees("generated") {
		column.Type = query.Type(in)
		column.Zoned = in.Ahead(-1).Is("zone")
	}
	for !in.Done() {
		switch name := constraintName(in); {
		case in.Done():
		case in.Accept("not", "null"):
			column.NotNull = column.NotNull || isEnforced(*in)
		case in.Accept("primary", "key"):
			column.NotNull, table.PrimaryKey = true, []string{column.Name}
			fallthrough
		case in.Accept("unique"):
			if isEnforced(*in) {
				table.UniqueKeys = append(table.UniqueKeys, uniqueKey(name, column.Name))
			}
		case in.Accept("check"):
			check(in, name, table)
		case in.Accept("comment"):
			column.Comment = description(in.Next().Text)
		case in.Accept("default"):
			columnDefault(in, &column)
		case in.Sees("generated"), in.Sees("as"):
			generated(table.Name, in, &column)
		case in.Sees("("):
			in.Group()
		case in.Peek().Kind == lex.Invalid, query.IsBuiltinType(in.Peek()) && !in.Ahead(-1).Is("references"):
			in.Unexpected() // A comma is missing, and a column would be lost.
		default:
			in.At++
		}
	}
	return column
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
		next := series(lex.Spell(table.Name)+"_"+column.Name+"_identity", in.Tokens[in.At:])
		column.Default, column.NotNull = &next, true
		return
	}
	column.Default = &program.Refused{Finding: note(finding.Unsupported, int(in.Peek().Line), "the virtual column "+column.Name+" is not supported")}
}
