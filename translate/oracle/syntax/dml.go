package syntax

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

var harmlessVerbs = map[string]string{
	"grant": "a privilege", "revoke": "a privilege", "audit": "auditing", "noaudit": "auditing", "comment": "a comment",
	"analyze": "statistics", "explain": "a query plan", "lock": "a lock", "savepoint": "a savepoint",
	"purge": "the recycle bin", "set": "a setting of the transaction",
}

var writeVerbs = []string{"insert", "update", "delete", "merge", "truncate"}

func (p *parser) sql(tokens []lex.Token) Statement {
	statement := p.attempt(tokens, p.sqlStatement)
	if _, defines := statement.(*CreateTable); !defines && slices.ContainsFunc(tokens, p.isInBackticks) {
		source := statement.Origin()
		source.Notes = append(source.Notes, note(finding.ForeignSyntax, source.Line, "Oracle has no names in backticks"))
	}
	return statement
}

func (p *parser) isInBackticks(token lex.Token) bool {
	written, _ := p.lexer.Source(token.Start, token.Stop)
	return token.Kind == lex.Quoted && written[0] == '`'
}

func (p *parser) sqlStatement(in *lex.Reader) Statement {
	if in.Peek().IsAny("select", "with", "(") {
		return selectStatement(in)
	}
	switch verb := in.Next(); verb.Text {
	case "insert":
		return p.insert(in)
	case "update":
		return p.update(in)
	case "delete":
		return p.delete(in)
	case "merge":
		return p.merge(in)
	case "truncate":
		return p.truncate(in)
	case "create":
		return p.create(in)
	case "alter":
		return p.alter(in)
	case "drop":
		return p.drop(in)
	case "rename":
		from := tableName(in)
		in.Expect("to")
		return p.rename(from, in)
	case "call":
		return callStatement(in)
	case "comment":
		return comment(in)
	case "commit":
		skipRest(in)
		return &Commit{}
	case "rollback":
		skipRest(in)
		return &Rollback{ToSavepoint: hasWord(in.Tokens, "to")}
	default:
		if harmlessVerbs[verb.Text] == "" {
			lex.Fail(lex.Unsupported, verb, "a statement that starts with %s is not supported", verb.Describe())
		}
		if verb.Is("explain") {
			in.Rest()
		}
		skipRest(in)
		return &Harmless{Reason: harmlessVerbs[verb.Text], Commits: verb.IsAny("grant", "revoke", "audit", "noaudit", "analyze", "purge")}
	}
}

// skipRest passes clauses that do not matter, unless a write has run into them.
func skipRest(in *lex.Reader) {
	for ; !in.Done(); in.At++ {
		if in.Sees("insert", "into") || in.Sees("merge", "into") || in.Sees("truncate", "table") ||
			in.Sees("update") && (in.Ahead(2).Is("set") || in.Ahead(3).Is("set")) ||
			in.Sees("delete", "from") || in.Peek().IsEndless() || in.Peek().Kind == lex.String && hidesWrite(in.Peek().Text) {
			in.Unexpected()
		}
	}
}

// hidesWrite reports whether a stray apostrophe may have turned lines of SQL into a literal.
func hidesWrite(literal string) bool {
	for _, line := range strings.Split(literal, "\n")[1:] {
		if words := strings.Fields(strings.ToLower(line)); len(words) > 0 && slices.Contains(writeVerbs, words[0]) {
			return true
		}
	}
	return false
}

func selectStatement(in *lex.Reader) Statement {
	head := in.Until("into", "bulk")
	if in.Done() {
		query.Select(head)
		return &Harmless{Reason: "a query whose rows are only shown"}
	}
	targets := into(in, "from")
	return &SelectInto{Into: targets, Query: query.Select(slices.Concat(head, in.Rest()))}
}

func into(in *lex.Reader, stops ...string) Into {
	bulk := in.Accept("bulk", "collect")
	in.Expect("into")
	return Into{Bulk: bulk, Targets: query.List(in.Until(stops...))}
}

func tableName(in *lex.Reader) program.TableName { return query.TableName(query.Remote(in)) }

// target reads the table that a statement writes, and its alias.
func (p *parser) target(in *lex.Reader, write *Write) (program.TableName, string) {
	name := tableName(in)
	write.Partition = targetPartition(in)
	p.written(name)
	return name, alias(in)
}

func alias(in *lex.Reader) string {
	if in.Accept("as") || in.Peek().IsName() && !in.Peek().IsAny("using", "returning", "return") && !in.Sees("log", "errors") {
		return in.Name()
	}
	return ""
}

func (p *parser) written(table program.TableName, columns ...string) {
	known := p.script.Written[table.Name]
	if known == nil {
		known = map[string]bool{}
		p.script.Written[table.Name] = known
	}
	for _, column := range columns {
		known[column] = true
	}
}

func columnName(in *lex.Reader) string {
	path := in.Path()
	return path[len(path)-1]
}

func columnList(in *lex.Reader) []string {
	in.Expect("(")
	columns := []string{columnName(in)}
	for in.Accept(",") {
		columns = append(columns, columnName(in))
	}
	in.Expect(")")
	return columns
}

// clause returns the tokens up to a stop, or to the clauses that can end any write.
func clause(in *lex.Reader, stops ...string) []lex.Token {
	start := in.At
	stops = append(stops, "returning", "return", "log")
	for in.Until(stops...); in.Sees("log") && !in.Ahead(1).Is("errors"); in.Until(stops...) {
		in.At++
	}
	if in.At == start {
		in.Unexpected()
	}
	return in.Tokens[start:in.At]
}

func finish(in *lex.Reader, write *Write) Statement {
	if in.AcceptAny("returning", "return") {
		write.Returning = query.List(in.Until("into", "bulk"))
		write.Into = into(in, "log")
	}
	write.SkipsRows |= logErrors(in, &write.Source)
	return write
}

// logErrors reads LOG ERRORS. With no REJECT LIMIT, the first error still fails the statement.
func logErrors(in *lex.Reader, source *Source) program.Failures {
	at := in.Peek()
	if !in.Accept("log", "errors") {
		return 0
	}
	if in.Accept("into") {
		tableName(in)
	}
	if in.Sees("(") && !in.Ahead(1).IsAny("select", "with") {
		in.Group()
	}
	if !in.Accept("reject", "limit") || in.Next().Text == "0" {
		return 0
	}
	source.Notes = append(source.Notes, note(finding.ErrorHandling, int(at.Line),
		"LOG ERRORS sets rows aside that break a constraint; the HQL loads such a row, or stops"))
	return program.DuplicateKey | program.BadValue
}

func (p *parser) insertInto(in *lex.Reader) *program.Insert {
	in.Expect("into")
	insert := &program.Insert{}
	insert.Table, _ = p.target(in, &Write{}) // A partition only makes it fail on other rows.
	if in.Sees("(") && !in.Ahead(1).IsAny("select", "with", "(") {
		insert.Columns = columnList(in)
	}
	if p.written(insert.Table, insert.Columns...); len(insert.Columns) > len(p.script.Listed[insert.Table.Name]) {
		p.script.Listed[insert.Table.Name] = insert.Columns
	}
	return insert
}

// Default is the keyword DEFAULT as a value.
type Default struct{ program.Expr }

func value(tokens []lex.Token) program.Expr {
	if len(tokens) == 1 && tokens[0].Is("default") {
		return &Default{}
	}
	return query.Expr(tokens)
}

func values(in *lex.Reader) *program.Select {
	row := &program.Select{}
	for _, tokens := range lex.Split(in.Group()) {
		row.Items = append(row.Items, program.Item{Value: value(tokens)})
	}
	if len(row.Items) == 0 {
		lex.Fail(lex.Malformed, in.Ahead(-1), "VALUES is empty")
	}
	return row
}

func (p *parser) insert(in *lex.Reader) Statement {
	if in.Peek().IsAny("all", "first", "when") {
		return p.insertAll(in)
	}
	verb, start := in.Ahead(-1), in.At
	insert := p.insertInto(in)
	write := &Write{Step: insert}
	if _, hints := p.lexer.Source(verb.Stop, max(verb.Stop, in.Tokens[start].Start)); strings.Contains(hints, "ignore_row_on_dupkey_index") {
		write.SkipsRows = program.DuplicateKey
		write.Notes = append(write.Notes, note(finding.ErrorHandling, int(verb.Line),
			"a hint passes over rows that break a unique index; Hive has none, so it will load them"))
	}
	switch {
	case !in.Accept("values"):
		insert.Query = query.Select(clause(in))
	case in.Sees("("):
		for insert.Query = values(in); in.Accept(","); {
			insert.Query = &program.SetOp{Kind: program.UnionAll, Left: insert.Query, Right: values(in)}
		}
	default:
		write.Record = query.Expr(clause(in))
	}
	return finish(in, write)
}

func (p *parser) insertAll(in *lex.Reader) Statement {
	all := &InsertAll{First: !in.Accept("all") && in.Accept("first")}
	inserts := func() (list []*program.Insert) {
		for len(list) == 0 || in.Sees("into") {
			insert := p.insertInto(in)
			if in.Accept("values") {
				insert.Query = values(in)
			}
			all.SkipsRows |= logErrors(in, &all.Source)
			list = append(list, insert)
		}
		return list
	}
	if !in.Sees("when") {
		all.Arms = []InsertArm{{Inserts: inserts()}}
	}
	for in.Accept("when") {
		condition := query.Expr(in.Until("then"))
		in.Expect("then")
		all.Arms = append(all.Arms, InsertArm{Cond: condition, Inserts: inserts()})
	}
	if in.Accept("else") {
		all.Else = inserts()
	}
	all.Query = query.Select(clause(in))
	all.SkipsRows |= logErrors(in, &all.Source)
	return all
}

func (p *parser) update(in *lex.Reader) Statement {
	if in.Sees("(") {
		return p.updateOfView(in)
	}
	update := &program.Update{}
	write := &Write{Step: update}
	update.Table, update.Alias = p.target(in, write)
	if in.Accept("set", "row", "=") {
		write.Record = query.Expr(clause(in, "where"))
	} else {
		update.Set = p.assignments(in, update.Table)
	}
	if in.Accept("from") {
		// Since Oracle 23ai, an update can join other tables as a merge does.
		using := query.From(clause(in, "where"))
		in.Expect("where")
		write.Step = &program.Merge{Table: update.Table, Alias: update.Alias, Set: update.Set, Using: using, On: query.Expr(clause(in))}
		return finish(in, write)
	}
	update.Where = rowFilter(in, write)
	return finish(in, write)
}

func rowFilter(in *lex.Reader, write *Write) program.Expr {
	if in.Accept("where", "current", "of") {
		write.CurrentOf = in.Path()
		return nil
	}
	return where(in)
}

func where(in *lex.Reader) program.Expr {
	if !in.Accept("where") {
		return nil
	}
	return query.Expr(clause(in, "when", "delete"))
}

// TupleItem is one column of the subquery in SET (a, b) = (SELECT ...).
type TupleItem struct {
	program.Expr
	Query     program.Query
	Index, Of int
}

func (p *parser) assignments(in *lex.Reader, table program.TableName) []program.Assignment {
	in.Expect("set")
	var set []program.Assignment
	for more := true; more; more = in.Accept(",") {
		var columns []string
		if in.Sees("(") {
			columns = columnList(in)
		} else {
			columns = []string{columnName(in)}
		}
		p.written(table, columns...)
		in.Expect("=")
		tokens := clause(in, ",", "from", "where", "when", "delete")
		if len(columns) == 1 {
			set = append(set, program.Assignment{Column: columns[0], Value: value(tokens)})
			continue
		}
		row := query.Select(tokens)
		for i, column := range columns {
			set = append(set, program.Assignment{Column: column, Value: &TupleItem{Query: row, Index: i, Of: len(columns)}})
		}
	}
	return set
}

func (p *parser) delete(in *lex.Reader) Statement {
	if in.Accept("from"); in.Sees("(") {
		return p.deleteOfView(in)
	}
	step := &program.Delete{}
	write := &Write{Step: step}
	step.Table, step.Alias = p.target(in, write)
	step.Where = rowFilter(in, write)
	return finish(in, write)
}
