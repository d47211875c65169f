package steps

import (
	"maps"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Column is a column of a real table.
type Column struct {
	Table program.TableName
	Name  string
	Type  program.Type
}

// Passage says how a generated number gets into a column.
type Passage uint8

// The passages. Copied is the stronger claim.
const (
	Computed Passage = iota + 1
	Copied
)

// sources are the sequences behind a value, by name. ROWID counts as one, and so do functions such as SYS_GUID.
type sources map[string]Passage

const randomSource = "(random)"

func (s sources) add(other sources, limit Passage) (grew bool) {
	for name, how := range other {
		if how = min(how, limit); how > s[name] {
			s[name], grew = how, true
		}
	}
	return grew
}

// Flow knows which columns the numbers of each sequence can reach, through variables, queries and other tables.
type Flow struct {
	define    func(program.TableName) *program.Table
	columns   map[Column]sources
	order     []Column
	places    map[Column]finding.Place
	variables map[string]sources
	queries   map[program.Query][]sources
	grew      bool
}

// scope gives the sources of a column, by alias.
type scope map[string]func(column string) sources

// Trace follows the generated numbers of bound steps.
func Trace(steps []program.Step, define func(program.TableName) *program.Table) *Flow {
	f := &Flow{define: define, columns: map[Column]sources{}, places: map[Column]finding.Place{}, variables: map[string]sources{}, grew: true}
	for f.grew {
		f.grew, f.queries = false, map[program.Query][]sources{}
		f.steps(steps, scope{})
	}
	return f
}

// Columns returns the columns that generated numbers reach.
func (f *Flow) Columns() []Column { return f.order }

// Sources returns the sequences whose numbers reach a column.
func (f *Flow) Sources(column Column) map[string]Passage { return f.columns[column] }

// Place is that of a statement that writes generated numbers to the column.
func (f *Flow) Place(column Column) finding.Place { return f.places[column] }

func (f *Flow) column(table program.TableName, name string) Column {
	column := Column{Table: table, Name: name}
	if def := f.define(table); def != nil {
		found, _ := def.Column(name)
		column.Type = found.Type
	}
	return column
}

func (f *Flow) write(step program.Step, name string, from sources) {
	if len(from) == 0 {
		return
	}
	table, _ := program.Written(step)
	column := f.column(table, name)
	if f.columns[column] == nil {
		f.columns[column], f.places[column], f.order = sources{}, step.Head().Place, append(f.order, column)
	}
	f.grew = f.columns[column].add(from, Copied) || f.grew
}

func (f *Flow) set(variable string, from sources) {
	if f.variables[variable] == nil {
		f.variables[variable] = sources{}
	}
	f.grew = f.variables[variable].add(from, Copied) || f.grew
}

func (f *Flow) steps(steps []program.Step, outer scope) {
	for _, step := range steps {
		assign := func(from program.Relation, lists ...[]program.Assignment) {
			name, _ := program.Written(step)
			inner := f.enter(outer, product(&program.Scan{Table: name, Alias: targetAlias(step)}, from))
			for _, list := range lists {
				for _, assignment := range list {
					f.write(step, assignment.Column, f.expr(assignment.Value, inner))
				}
			}
		}
		switch s := step.(type) {
		case *program.Insert:
			for i, from := range f.query(s.Query, outer) {
				if i < len(s.Columns) {
					f.write(step, s.Columns[i], from)
				}
			}
		case *program.Update:
			assign(nil, s.Set)
		case *program.Merge:
			assign(s.Using, s.Set, s.Insert)
		case *program.Assign:
			f.set(s.Variable, f.expr(s.Value, outer))
		case *program.Fetch:
			for i, from := range f.query(s.Query, outer) {
				if i < len(s.Into) {
					f.set(s.Into[i], from)
				}
			}
		case *program.If:
			f.steps(s.Then, outer)
			f.steps(s.Else, outer)
		case *program.ForEach:
			f.steps(s.Body, f.enter(outer, &program.Derived{Query: s.Query, Alias: s.Alias}))
		}
	}
}

func (f *Flow) enter(outer scope, from program.Relation) scope {
	inner := maps.Clone(outer)
	for _, member := range program.Members(from) {
		switch m := member.(type) {
		case *program.Scan:
			inner[m.Alias] = func(name string) sources {
				if len(f.columns) == 0 {
					return nil
				}
				return f.columns[f.column(m.Table, name)]
			}
		case *program.Derived:
			columns, items := f.query(m.Query, outer), program.Items(m.Query)
			inner[m.Alias] = func(name string) sources {
				if i := indexOfItem(items, name); i >= 0 {
					return columns[i]
				}
				return nil
			}
		}
	}
	return inner
}

func (f *Flow) query(query program.Query, outer scope) []sources {
	columns, ok := f.queries[query]
	if ok {
		return columns
	}
	switch q := query.(type) {
	case *program.SetOp:
		right := f.query(q.Right, outer)
		for i, left := range f.query(q.Left, outer) {
			columns = append(columns, sources{})
			if columns[i].add(left, Copied); i < len(right) {
				columns[i].add(right[i], Copied)
			}
		}
	case *program.Select:
		inner := f.enter(outer, q.From)
		for _, item := range q.Items {
			columns = append(columns, f.expr(item.Value, inner))
		}
	}
	f.queries[query] = columns
	return columns
}

func (f *Flow) expr(e program.Expr, in scope) sources {
	operands, how := program.Operands(e), Computed
	switch e := e.(type) {
	case *program.NextValue:
		return sources{SequenceName(e): Copied}
	case *program.RowID:
		return sources{rowIDSequence: Computed}
	case *program.Variable:
		return f.variables[e.Name]
	case *program.Column:
		if in[e.Table] != nil {
			return in[e.Table](e.Name)
		}
	case *program.Subquery:
		if columns := f.query(e.Query, in); e.Kind == program.ScalarSubquery && len(columns) > 0 {
			return columns[0]
		}
		return nil
	case *program.Cast:
		how = Copied
	case *program.Case:
		operands, how = []program.Expr{e.Else}, Copied
		for _, when := range e.Whens {
			operands = append(operands, when.Then)
		}
	case *program.Call:
		if operands = e.Args; e.Name == "count" {
			return nil
		}
		if e.Is(program.Volatile) {
			return sources{randomSource: Copied}
		}
		if alternatives := e.Alternatives(); len(alternatives) > 0 {
			operands, how = alternatives, Copied
		}
	}
	var all sources
	for _, operand := range operands {
		if from := f.expr(operand, in); len(from) > 0 {
			if all == nil {
				all = sources{}
			}
			all.add(from, how)
		}
	}
	return all
}
