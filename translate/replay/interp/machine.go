// Package interp runs a bound program on rows in memory, with the meaning that Oracle and DataStage give it.
//
// Trees are compiled to closures once and then run many times. The first error is kept on the machine, and from then
// on loops end early, so that closures need not return errors.
package interp

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

// maxWork bounds the rows that one run may visit.
const maxWork = 200_000

// The errors that end a run, besides those of conversions and arithmetic.
var (
	ErrAborted     = errors.New("the job stops with an error")
	ErrRefused     = errors.New("the database refuses the statement")
	ErrTooMuchWork = errors.New("the statements are too large to replay")
)

// Row holds a value for each column. A table's rows have one more at the end, their ROWID. Rows are never changed.
type Row = []value.Value

// Table is a table in memory. Writes replace Rows and never change the slice, so a copy of it is a snapshot.
type Table struct {
	Definition *program.Table
	Rows       []Row
	index      map[string]int
	// numbered are the columns in which an insert replaces NULL by a new number.
	numbered []int
}

// Index returns the position of a column, or -1.
func (t *Table) Index(column string) int {
	if i, ok := t.index[column]; ok {
		return i
	}
	return -1
}

// Machine holds tables, and the state of the run in progress.
type Machine struct {
	// Now is the clock.
	Now time.Time

	define    func(program.TableName) *program.Table
	tables    map[program.TableName]*Table
	params    map[string]*value.Value
	variables map[string]*value.Value
	sequences map[string]*sequence
	queries   map[program.Query]rowSource
	// generators are the functions that give a new number at each call.
	generators []string
	types      program.Typer

	// serial hands out row ids and generated numbers.
	serial int64
	// row changes with each row that is built, and statement with each statement.
	row, statement int
	rowCount       int
	// work is that of the run in progress, which may do so much as limit. left is what all further runs may do.
	work, limit, left int
	err               error

	// strict is nil unless the machine enforces what the database does.
	strict *strictness

	probing bool
	probes  []bool
	wanted  map[program.Expr]value.Value
}

type sequence struct {
	last value.Value
	row  int
}

// New returns a machine whose tables are empty. define returns a table's definition, or nil.
func New(define func(program.TableName) *program.Table) *Machine {
	return &Machine{
		define: define, tables: map[program.TableName]*Table{}, params: map[string]*value.Value{},
		variables: map[string]*value.Value{}, sequences: map[string]*sequence{}, queries: map[program.Query]rowSource{},
		left: math.MaxInt, limit: maxWork,
	}
}

// Table returns the named table.
func (m *Machine) Table(name program.TableName) *Table {
	t := m.tables[name]
	if t == nil {
		t = &Table{Definition: m.define(name), index: map[string]int{}}
		if t.Definition == nil {
			t.Definition = &program.Table{Name: name}
		}
		for i, column := range t.Definition.Columns {
			t.index[column.Name] = i
		}
		m.tables[name] = t
	}
	return t
}

// Empty removes the rows of every table.
func (m *Machine) Empty() {
	for _, t := range m.tables {
		t.Rows = nil
	}
}

// Generate stands in for a generator that the program does not show: an insert fills the column with a new number in
// place of NULL, and calls of the function that are compiled from now on give one.
func (m *Machine) Generate(t *Table, column, function string) {
	if i := t.Index(column); i >= 0 {
		t.numbered = append(t.numbered, i)
	}
	m.generators = append(m.generators, function)
}

// SetParam gives a parameter its value.
func (m *Machine) SetParam(name string, v value.Value) { *cell(m.params, name) = v }

func cell(cells map[string]*value.Value, name string) *value.Value {
	if cells[name] == nil {
		cells[name] = new(value.Value)
	}
	return cells[name]
}

// Run starts afresh, with no variable set, calls body, and returns the first error that the machine met.
func (m *Machine) Run(body func()) error {
	m.left -= m.work
	m.err, m.work, m.rowCount, m.limit = nil, 0, 0, min(maxWork, m.left)
	m.statement++
	for _, variable := range m.variables {
		*variable = value.Null
	}
	m.strict.begin(m)
	body()
	m.strict.rollBack()
	return m.err
}

// Budget bounds the work of all further runs together.
func (m *Machine) Budget(work int) { m.left = work }

// Charge counts the making of rows with so many cells against the Budget.
func (m *Machine) Charge(cells int) { m.left -= cells / cheapPerRow }

// Work is the number of rows that the last run visited.
func (m *Machine) Work() int { return m.work }

// Probe is a Run in which no condition cuts another short. It counts the conjuncts that held for some row, which tells
// how close the rows came to passing every filter, and notes what each operand of an equality was last compared with.
func (m *Machine) Probe(body func()) (passed int, wanted map[program.Expr]value.Value) {
	clear(m.probes)
	m.probing, m.wanted = true, map[program.Expr]value.Value{}
	_ = m.Run(body) // An error only ends the count early.
	m.probing = false
	for _, held := range m.probes {
		if held {
			passed++
		}
	}
	return passed, m.wanted
}

func (m *Machine) fail(err error) {
	if m.err == nil {
		m.err = err
	}
}

func (m *Machine) check(v value.Value, err error) value.Value {
	if err != nil {
		m.fail(err)
		return value.Null
	}
	return v
}

// failing compiles something that cannot be run, and that matters only if it is reached.
func (m *Machine) failing(format string, args ...any) Formula {
	err := fmt.Errorf(format, args...)
	return func() value.Value { return m.check(value.Null, err) }
}

// proceed counts a unit of work, and reports whether the run goes on.
func (m *Machine) proceed() bool { return m.spend(1) }

func (m *Machine) spend(work int) bool {
	if m.work += work; m.work > m.limit {
		m.fail(ErrTooMuchWork)
	}
	return m.err == nil
}

// cheapPerRow is how many cells or rows can be copied or compared for the work of visiting one row.
const cheapPerRow = 32

// affords counts work that goes through so many rows or pairs of rows, and reports whether the run goes on.
func (m *Machine) affords(items int) bool { return m.spend(items / cheapPerRow) }

func (m *Machine) next() value.Value {
	m.serial++
	return value.Int(m.serial)
}

// Insert adds a row, given a value for each column.
func (m *Machine) Insert(t *Table, values Row) error {
	row := make(Row, len(t.Definition.Columns)+1)
	for i, column := range t.Definition.Columns {
		var err error
		if row[i], err = values[i].As(column.Type); err != nil {
			return err
		}
	}
	row[len(row)-1] = m.next()
	t.Rows = append(slices.Clip(t.Rows), row)
	return nil
}

// Scope is the rows that expressions can read, by alias.
type Scope struct {
	m        *Machine
	outer    *Scope
	bindings []*Binding
	// block is the query block that computes aggregates and analytic functions here, if any.
	block    *block
	formulas map[program.Expr]Formula
	// equated holds the pairs of columns that the block's WHERE equates, by the alias of the first, and prunable the
	// joins that may test them early.
	equated  map[string][][2]*program.Column
	prunable []*program.Join
	// reads counts the columns that were compiled against this scope.
	reads int
}

// Binding is an alias's current row. A nil row reads as all NULL.
type Binding struct {
	Row   Row
	alias string
	index map[string]int
}

// Scope returns an empty scope.
func (m *Machine) Scope() *Scope { return &Scope{m: m} }

func (s *Scope) inner() *Scope { return &Scope{m: s.m, outer: s} }

// BindTable brings a row of a table into view.
func (s *Scope) BindTable(alias string, t *Table) *Binding { return s.bind(alias, t.index) }

// BindQuery brings a row of a query into view.
func (s *Scope) BindQuery(alias string, query program.Query) *Binding {
	items := program.Items(query)
	index := make(map[string]int, len(items))
	for i, item := range items {
		index[item.Name] = i
	}
	return s.bind(alias, index)
}

func (s *Scope) bind(alias string, index map[string]int) *Binding {
	binding := &Binding{alias: alias, index: index}
	s.bindings = append(s.bindings, binding)
	return binding
}

func (s *Scope) find(alias string) *Binding {
	for ; s != nil; s = s.outer {
		for _, binding := range s.bindings {
			if binding.alias == alias {
				s.reads++
				return binding
			}
		}
	}
	return nil
}

func (s *Scope) allReads() int {
	total := 0
	for ; s != nil; s = s.outer {
		total += s.reads
	}
	return total
}

func (m *Machine) clock() time.Time { return m.Now }
