// Package trace follows one key through a night's steps, with symbolic rows: the key's source row, its current
// row and one closed row, each of which may or may not exist. Rows of other keys stand beside them,
// so that a step which is not limited to one key shows up as a dependence on one of them. Where the job filters its
// source, a second source row of our key shows whether rows that the filter drops have any say.
package trace

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
	"slices"
)

// Model is what is taken as given about the target's rows. The trace shows whether the job bears it out.
type Model struct {
	Table *program.Table
	Keys  []string
	// From, To and Flag may be empty.
	From, To, Flag string
	// OpenEnd is To in a current row; FlagOn and FlagOff are Flag in a current and a closed row.
	OpenEnd, FlagOn, FlagOff *program.Literal
	// Swapped says that the other reading of the flag has been tried.
	Swapped bool
	// SetsAside says that the job inserts a closed copy of the current row, and then overwrites that row.
	SetsAside bool
	// Serials are generated for each version, Durables once for each key.
	Serials, Durables []string
	// Counters number the versions of a key.
	Counters []string
	// Defaulted are columns that inserts leave to a default which the input does not show.
	Defaulted map[string]*program.Literal
}

// Past is the alias of the closed row.
const Past = "past"

// SecondRow stands in the place of another key's number for a second row of our own key.
const SecondRow = 255

// Row is a symbolic row.
type Row struct {
	// When says when the row exists.
	When   logic.Formula
	Values []*term.Term
	// Distinct says that duplicates were removed on its way.
	Distinct bool
	// By is the step that inserted it.
	By *program.Header

	id   *term.Term
	sort []sortKey
}

// Old is a row that the target held before the night.
type Old struct {
	*Row
	Exists logic.Var
	Before []*term.Term
}

// Write is a step's effect on one of the target's rows.
type Write struct {
	Step *program.Header
	Row  *Row
	When logic.Formula
	// Columns is empty for an insert, a delete, or a deleted row that is put back.
	Columns []string
}

// Undo is a leading step that changes nothing on a usual night. Set is nil for a delete.
type Undo struct {
	Step  *program.Header
	Where *term.Term
	Set   map[string]*term.Term
}

// KeyMatch is a comparison that was taken as the match on a key column.
type KeyMatch struct {
	Column         string
	Source, Target *term.Term
	Step           *program.Header
}

// Bound is a moment that an old row's date was taken to lie before.
type Bound struct {
	Moment *term.Term
	// OfStart says that the date was the current row's start.
	OfStart bool
	Step    *program.Header
}

// Trace is what a night does to one key.
type Trace struct {
	*term.Algebra
	Model
	// Index gives each column's position in a target row.
	Index           map[string]int
	Current, Closed Old
	// OtherKeys are current rows of other keys, which have no source row.
	OtherKeys []Old
	// MoreClosed says that the key has further closed rows, which only counts can tell.
	MoreClosed logic.Var
	Inserted   []*Row
	Writes     []Write
	Undos      []Undo
	// Aborts say when the job stops with an error.
	Aborts []Write
	// Source is nil if no input has the key. Lists are the other inputs that are matched by key.
	Source *Input
	Lists  []*Input
	// Tested holds those of To and Flag that some condition looked at.
	Tested     map[string]bool
	KeyMatches []KeyMatch
	Bounds     []Bound
	Findings   []finding.Finding
	// OfClosedRows gives the findings that take two closed rows to show. It costs a second trace.
	OfClosedRows func() []finding.Finding
	// Refusals are the findings of the expressions that the readers refused.
	Refusals map[*term.Term]finding.Finding
	// Names are the variables that hold each value, where one does.
	Names map[*term.Term]string
	// Readers are the steps that read the source, and Lookers those that read the target.
	Readers, Lookers []*program.Header

	lookups []*lookup
	define  func(program.TableName) *program.Table
}

// rowCost is the share of the budget that a row takes. Rows can multiply with each join.
const rowCost = 16

type machine struct {
	*Trace
	survey    *survey.Survey
	keyed     map[survey.Input]bool
	source    survey.Input
	tables    map[program.TableName]*table
	variables map[string]*term.Term
	// olds are the rows that the target starts the night with.
	olds []Old
	// path says when the step in hand runs.
	path     logic.Formula
	rowCount *term.Term
	loops    int
	budget   *logic.Budget
	// serial tells one row's generated numbers from another's.
	serial    int
	sequences map[string]*term.Term
	cells     map[*term.Term]cell
	keyTerms  map[*term.Term]int
	// floors gives the number that each inexact count is known to be above.
	floors map[*term.Term]int
	// storedDates holds the values that have been written to From or To.
	storedDates map[*term.Term]bool
	inputs      map[string]*Input
	aliases     map[string]bool
	keyedMemo   map[program.Query]bool
	mentioned   map[program.Expr][]string
	// assigning names the variable that is being set.
	assigning string
}

type table struct {
	index map[string]int
	// types are those that a work table is defined with.
	types map[string]program.Type
	rows  []*Row
}

// Run traces the steps that s surveyed. tables defines the tables that they use.
func Run(steps []program.Step, s *survey.Survey, model Model, tables func(program.TableName) *program.Table, budget *logic.Budget) *Trace {
	m := newMachine(s, model, tables, budget)
	if m.run(steps); m.Exhausted {
		m.refuse(finding.LimitExceeded, tooManyWays)
	}
	m.OfClosedRows = func() []finding.Finding { return m.checkEarlierVersions(steps) }
	return m.Trace
}

const tooManyWays = "the load's conditions combine in more ways than can be followed"

func newMachine(s *survey.Survey, model Model, tables func(program.TableName) *program.Table, budget *logic.Budget) *machine {
	m := &machine{
		budget: budget, survey: s, tables: map[program.TableName]*table{}, variables: map[string]*term.Term{}, path: logic.True,
		sequences: map[string]*term.Term{}, cells: map[*term.Term]cell{}, keyTerms: map[*term.Term]int{},
		inputs: map[string]*Input{}, keyedMemo: map[program.Query]bool{}, mentioned: map[program.Expr][]string{},
		storedDates: map[*term.Term]bool{}, floors: map[*term.Term]int{},
	}
	m.Trace = &Trace{
		Algebra: term.New(m, budget), Model: model, define: tables, Tested: map[string]bool{},
		Refusals: map[*term.Term]finding.Finding{}, Names: map[*term.Term]string{},
	}
	m.keyed, m.source = s.Keyed(model.Keys)
	for name := range s.Followed {
		m.tables[name] = &table{index: indexOf(tables(name)), types: map[string]program.Type{}}
		if definition := tables(name); name != model.Table.Name {
			for _, column := range definition.Columns {
				if !definition.Inferred || column.TypeCopied {
					m.tables[name].types[column.Name] = column.Type
				}
			}
		}
	}
	m.Index = m.tables[model.Table.Name].index
	m.Current = m.oldRow(mapping.Old, term.Current, 0)
	m.Closed = m.oldRow(Past, term.Closed, 0)
	m.MoreClosed = m.Row("more", term.Closed, 0)
	return m
}

// run follows the steps. more are old rows of our key besides the usual two.
func (m *machine) run(steps []program.Step, more ...Old) {
	target := m.tables[m.Table.Name]
	for i := range m.Keys {
		m.OtherKeys = append(m.OtherKeys, m.oldRow(mapping.Old, term.Current, 2*i+2))
	}
	m.aliases, m.olds = aliasesInSubqueries(steps), slices.Concat(more, []Old{m.Closed, m.Current}, m.OtherKeys)
	for _, old := range m.olds {
		target.rows = append(target.rows, old.Row)
	}
	m.steps(steps, nil)
	m.Inserted = target.rows[len(m.olds):]
	if m.SetsAside {
		m.exchange()
	}
}

func indexOf(definition *program.Table) map[string]int {
	index := make(map[string]int, len(definition.Columns))
	for i, column := range definition.Columns {
		index[column.Name] = i
	}
	return index
}

func (m *machine) refuse(code finding.Code, message string) {
	m.Findings = append(m.Findings, At(code, m.Step, message))
}

// refuseOnce is refuse for what many rows may show.
func (m *machine) refuseOnce(code finding.Code, message string) {
	if !slices.ContainsFunc(m.Findings, func(f finding.Finding) bool { return f.Message == message }) {
		m.refuse(code, message)
	}
}

// At makes a finding about a step, which may be nil.
func At(code finding.Code, step *program.Header, message string) finding.Finding {
	if step == nil {
		return code.At(finding.Place{}, message)
	}
	found := code.At(step.Place, message)
	found.Excerpt = step.Text
	return found
}

func (m *machine) spent() bool { return !m.Spend(rowCost) }

// settle picks t's value where it has only one when the given rows exist.
func (m *machine) settle(t *term.Term, when logic.Formula) *term.Term {
	var possible []term.Case
	for _, c := range m.Cases(t) {
		if c.When == logic.True || m.Overlap(c.When, when) {
			possible = append(possible, c)
		}
	}
	if len(possible) == 1 {
		return possible[0].Value
	}
	return m.collapse(t, possible)
}

// collapse writes a choice between values of the source, made by the source, as one expression.
func (m *machine) collapse(t *term.Term, cases []term.Case) *term.Term {
	for _, c := range cases {
		if !c.Value.Pure() {
			return t
		}
		for _, atom := range m.Atoms(c.When) {
			if atom.Kind == term.Exists || atom.Reads()&(term.Target|term.Unknown|term.Generated) != 0 {
				return t
			}
		}
	}
	return m.Merge(cases)
}
