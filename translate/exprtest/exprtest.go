// Package exprtest holds expressions and queries with the results that Oracle's and IBM's manuals give them. Whatever
// gives meaning to a program tree is tested against these tables. They are model-labelled.
//
// A case is a line of the form "input => result [marks]". The result is NULL, 'text', a number, a date, "raises" or
// "refused CODE". A number after ~ need agree only in the digits shown. A query's result is its rows in any order,
// with ; between them and , between their values. The mark h2 says that H2 in Oracle mode gives the same; any other
// mark is the code of a finding that the translation must raise. A line that starts with blanks continues the last.
// A line "with CHARSET[, DATE FORMAT[, TIMESTAMP FORMAT]]" gives the database's settings for the cases after it.
package exprtest

import (
	"embed"
	"fmt"
	"math/big"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

//go:embed *.txt
var files embed.FS

// Null stands for NULL in a row.
const Null = `\N`

// Now is the time of the run.
const Now = "2025-03-02 01:30:00"

// Outcome says how a case ends.
type Outcome uint8

const (
	// Gives has rows.
	Gives Outcome = iota
	// Raises is an error of the legacy system.
	Raises
	// Refused cannot be translated.
	Refused
)

// Case is one line of a table.
type Case struct {
	// Place is the file and line, and Input the expression or query as written.
	Place, Input string
	// SQL is the case as an Oracle query, and empty for the Transformer.
	SQL string
	// Query is bound to Tables. For an expression it has one column and one row.
	Query   *program.Select
	Outcome Outcome
	// Want holds the rows as written.
	Want string
	// Findings are the codes that translating must raise.
	Findings []finding.Code
	OnH2     bool
	Database Database
}

// Database holds the settings that a case is given. Each may be empty.
type Database struct{ Charset, DateFormat, TimestampFormat string }

// Expressions returns the Oracle expressions, which read the table r.
func Expressions(tb testing.TB) []Case {
	tb.Helper()
	return read(tb, "oracle.txt", func(c *Case) { c.parseSQL(tb, "select "+c.Input+" as result from r") })
}

// Queries returns the Oracle queries.
func Queries(tb testing.TB) []Case {
	tb.Helper()
	return read(tb, "queries.txt", func(c *Case) { c.parseSQL(tb, c.Input) })
}

// Derivations returns the Transformer expressions, which read the file f as the link in.
func Derivations(tb testing.TB) []Case {
	tb.Helper()
	link := tableNamed("f").Definition()
	scope := transformer.Scope{Resolve: func(name string) program.Expr {
		if column, ok := link.Column(strings.TrimPrefix(name, "in.")); ok {
			return &program.Column{Table: "f", Name: column.Name, Type: column.Type}
		}
		return nil
	}}
	return read(tb, "transformer.txt", func(c *Case) {
		parsed, err := transformer.Value(c.Input, scope)
		if err != nil {
			tb.Fatalf("%s: %v", c.Place, err)
		}
		c.Query = &program.Select{Items: []program.Item{{Name: "result", Value: parsed.Expr}}, From: &program.Scan{Table: link.Name, Alias: "f"}}
	})
}

func read(tb testing.TB, file string, parse func(*Case)) []Case {
	tb.Helper()
	text, err := files.ReadFile(file)
	if err != nil {
		tb.Fatal(err)
	}
	var cases []Case
	var database Database
	for i, line := range strings.Split(string(text), "\n") {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || line[0] == '#':
		case strings.HasPrefix(line, "with ") && file != "queries.txt":
			settings := append(strings.Split(strings.TrimPrefix(trimmed, "with "), ", "), "", "")
			database = Database{settings[0], settings[1], settings[2]}
		case line[0] == ' ':
			cases[len(cases)-1].Input += " " + trimmed
		default:
			cases = append(cases, Case{Place: fmt.Sprintf("%s:%d", file, i+1), Input: trimmed, Database: database})
		}
	}
	for i := range cases {
		if !cases[i].cutResult() {
			tb.Fatalf("%s: the case has no result", cases[i].Place)
		}
		parse(&cases[i])
	}
	return cases
}

func (c *Case) cutResult() bool {
	at := strings.LastIndex(c.Input, " => ")
	if at < 0 {
		return false
	}
	c.Input, c.Want = strings.TrimSpace(c.Input[:at]), c.Input[at+len(" => "):]
	if at := strings.LastIndex(c.Want, " ["); at >= 0 && strings.HasSuffix(c.Want, "]") {
		for mark := range strings.FieldsSeq(strings.Trim(c.Want[at:], " []")) {
			if mark == "h2" {
				c.OnH2 = true
			} else {
				c.Findings = append(c.Findings, finding.Code(mark))
			}
		}
		c.Want = strings.TrimSpace(c.Want[:at])
	}
	if code, refused := strings.CutPrefix(c.Want, "refused "); refused {
		c.Outcome, c.Findings = Refused, append(c.Findings, finding.Code(code))
	} else if c.Want == "raises" {
		c.Outcome = Raises
	}
	return true
}

func (c *Case) parseSQL(tb testing.TB, sql string) {
	tb.Helper()
	c.SQL, c.Query = sql, Bound(tb, sql)
}

// Bound reads an Oracle query over Tables.
func Bound(tb testing.TB, sql string) *program.Select {
	tb.Helper()
	query, findings := oracle.Host{}.Query(sql)
	if query == nil {
		tb.Fatalf("%s: %v", sql, findings)
	}
	project := &program.Project{Runs: []*program.Run{{Steps: []program.Step{&program.ForEach{Alias: "each", Query: query}}}}}
	for _, table := range Tables() {
		if !table.Undefined {
			project.Tables = append(project.Tables, table.Definition())
		}
	}
	query = bind.Project(project).Runs[0].Steps[0].(*program.ForEach).Query
	block, ok := query.(*program.Select)
	if !ok {
		block = &program.Select{From: &program.Derived{Query: query, Alias: "all_rows"}}
		for i, t := range program.ColumnTypes(query) {
			name := program.Items(query)[i].Name
			block.Items = append(block.Items, program.Item{Name: name, Value: &program.Column{Table: "all_rows", Name: name, Type: t}})
		}
	}
	return block
}

// Matches reports whether rows are those that the case wants. Numbers have no spare zeros in them, dates read
// "2025-03-01 00:00:00" or "2025-03-01", and conditions 1 and 0.
func (c Case) Matches(rows [][]string) bool {
	if c.Want == "no rows" {
		return len(rows) == 0
	}
	left := slices.Clone(rows)
	for _, want := range splitOutsideQuotes(c.Want, ';') {
		i := slices.IndexFunc(left, func(row []string) bool { return slices.EqualFunc(splitOutsideQuotes(want, ','), row, sameValue) })
		if i < 0 {
			return false
		}
		left = slices.Delete(left, i, i+1)
	}
	return len(left) == 0
}

func splitOutsideQuotes(text string, separator rune) []string {
	quoted := false
	parts := strings.FieldsFunc(text, func(r rune) bool {
		quoted = quoted != (r == '\'')
		return r == separator && !quoted
	})
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts
}

func sameValue(want, got string) bool {
	switch {
	case want == "NULL":
		return got == Null
	case want[0] == '\'':
		return strings.ReplaceAll(want[1:len(want)-1], "''", "'") == got
	case want[0] == '~':
		_, decimals, _ := strings.Cut(want, ".")
		number, ok := new(big.Rat).SetString(got)
		return ok && number.FloatString(len(decimals)) == want[1:]
	}
	return strings.TrimSuffix(want, " 00:00:00") == strings.TrimSuffix(got, " 00:00:00")
}
