// Package dmltest writes random Oracle programs for tests: each seed gives a few small tables with rows, and
// statements that write two of them.
package dmltest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// Program is a generated job.
type Program struct {
	Tables []Table
	// Statements are plain SQL, or the body of a PL/SQL block. They have no final semicolon.
	Statements []string
	// Portable are the plain statements in standard SQL, where Oracle's own syntax differs.
	Portable   []string
	procedural bool
}

// Table is a table and its rows before the job. A value is as Hive prints it.
type Table struct {
	Name    string
	Columns []Column
	// Constraints follow the columns in the definition.
	Constraints []string
	Rows        [][]string
	Written     bool
}

// Column is a column, with its type and options in Oracle.
type Column struct {
	Name, Definition string
	kind             kind
}

// Generated is the column that only the sequence fills.
const Generated = "sk"

// Null stands for NULL in a row.
const Null = `\N`

type kind uint8

const (
	number kind = iota
	text
)

// DDL defines the tables and the sequence.
func (p Program) DDL() string {
	var ddl strings.Builder
	for _, t := range p.Tables {
		var parts []string
		for _, column := range t.Columns {
			parts = append(parts, column.Name+" "+column.Definition)
		}
		fmt.Fprintf(&ddl, "create table %s (%s);\n", t.Name, strings.Join(append(parts, t.Constraints...), ", "))
	}
	return ddl.String() + "create sequence seq start with 100;\n"
}

// Script is the whole job, as a file for SQL*Plus.
func (p Program) Script() string {
	body := strings.Join(p.Statements, ";\n") + ";\n"
	if p.procedural {
		body = "declare\n  n1 number := 0; n2 number(5); s1 varchar2(40); cnt number := 0; top number := 2; prev number;\nbegin\n" + body + "end;\n/\n"
	}
	return p.DDL() + body
}

// SQL returns a program of plain statements, whose result does not depend on the order of rows.
func SQL(seed uint64, statements int) Program {
	g := newGenerator(seed)
	for range statements {
		statement := g.write(nil)
		g.Statements, g.Portable = append(g.Statements, statement.oracle), append(g.Portable, statement.portable)
	}
	return g.Program
}

// PLSQL returns a block with variables, conditions and loops. It may depend on the order of rows, or have no set-based form.
func PLSQL(seed uint64, statements int) Program {
	g := newGenerator(seed)
	g.procedural = true
	for range statements {
		g.Statements = append(g.Statements, g.statement(variables, 0))
	}
	g.Statements = append(g.Statements, g.pick(g.write(variables).oracle, "insert into t2 (k, a, b) values (9, nvl(n1, 7) + cnt + nvl(top, 0), s1)"))
	return g.Program
}

type generator struct {
	Program
	random  *rand.Rand
	aliases int
	// key is the value by which the statements of a loop find their rows, or empty outside one.
	key string
}

func newGenerator(seed uint64) *generator {
	g := &generator{random: rand.New(rand.NewPCG(seed, 7))}
	k, a, b := Column{"k", "number(5)", number}, Column{"a", "number(5)", number}, Column{"b", "varchar2(40)", text}
	g.Tables = []Table{
		{Name: "src", Columns: []Column{k, a, b}},
		{Name: "lk", Columns: []Column{k, a, b}, Constraints: []string{"primary key (k)"}},
		{Name: "t1", Written: true, Columns: []Column{k, a, b, {Generated, "number(9)", number}}},
		{Name: "t2", Written: true, Columns: []Column{k, {"a", "number(9,1)", number}, {"b", "varchar2(40) default 'd'", text}}},
	}
	if g.chance(15) {
		g.Tables[2].Columns[0].Definition += " not null"
	}
	if g.chance(15) {
		g.Tables[3].Constraints = []string{g.pick("unique (k)", "unique (k, b)", "check (a < 9)")}
	}
	for i := range g.Tables {
		g.fill(&g.Tables[i])
	}
	return g
}

func (g *generator) fill(t *Table) {
	repeats := t.Constraints == nil && t.Columns[0].Definition == "number(5)" && g.chance(40)
	for k := 1; k <= 5; k++ {
		for copies := 0; copies == 0 && g.chance(75) || copies == 1 && repeats && g.chance(40); copies++ {
			row := []string{strconv.Itoa(k), g.pick("1", "2", "2", "3", Null), g.pick("x", "y", "y", "z", Null)}
			if repeats && g.chance(10) {
				row[0] = Null
			}
			if len(t.Columns) > len(row) {
				row = append(row, strconv.Itoa(len(t.Rows)+1))
			}
			t.Rows = append(t.Rows, row)
		}
	}
}

func (g *generator) chance(percent int) bool { return g.random.IntN(100) < percent }

func (g *generator) pick(options ...string) string { return options[g.random.IntN(len(options))] }

// oneOf builds only the chosen option.
func (g *generator) oneOf(options ...func() string) string {
	return options[g.random.IntN(len(options))]()
}

func (g *generator) alias() string {
	g.aliases++
	return "x" + strconv.Itoa(g.aliases)
}

// scope is the values that an expression can read.
type scope []Column

func (s scope) with(alias string) scope {
	return append(slices.Clip(s), Column{Name: alias + ".k"}, Column{Name: alias + ".a"}, Column{Name: alias + ".b", kind: text})
}

var variables = scope{{Name: "n1"}, {Name: "n2"}, {Name: "s1", kind: text}}
