// Package steps rewrites any bound program as a program of overwrites: each statement becomes queries that fill work
// tables, and no real table changes until all of them, and every guard, have passed.
//
// The queries are ordinary ones of package program. They hold no Variable, NextValue, RowID or RowCount, and read only
// real tables, as they were before the run, and work tables that were filled earlier.
package steps

import "scd2hive/translate/program"

// WorkSchema is the schema of every work table. No legacy schema can have this name.
const WorkSchema = "(work)"

// IsWork reports whether a name is that of a work table.
func IsWork(name program.TableName) bool { return name.Schema == WorkSchema }

// Program is a job as overwrites.
type Program struct {
	Blocks []Block
	// Results are the real tables that change, in the order in which the job first writes them.
	Results []Result
	// Sequences are those that the program draws numbers from. The table of each is among the Results.
	Sequences []Sequence
}

// Block is what one legacy statement does. A statement whose effect nothing uses has no block.
type Block struct {
	program.Header
	// Remark tells what a statement that needs no action does, such as a TRUNCATE.
	Remark  string
	Actions []Action
}

// Action is an *Overwrite or a *Guard.
type Action interface{ action() }

// Overwrite fills a work table, which no other action fills. It must be stored, not inlined, if it is read twice: its
// row numbers and its choices among equal rows may differ from one evaluation to the next.
type Overwrite struct {
	// Table has a name of letters, digits and underscores that starts with a letter, unique in the program. Each value
	// is converted to its column's type as by an INSERT; a column of unknown type takes what the query gives.
	Table *program.Table
	// Query has an item for each column, in order and under its name.
	Query program.Query
	// Of is the real table whose rows these are, if any. Columns that have its names have its types; there may be others.
	Of program.TableName
	// OneRow says that the table always has exactly one row. It is read as (select max(v.x) from table v).
	OneRow bool
	// Purpose tells the reader what the table holds, as in "dim_customer after the update".
	Purpose string
}

// Guard stops the run if a query has any row.
type Guard struct {
	Rows program.Query
	// Kind is the short name that the script stops with.
	Kind GuardKind
	// Problem says what is wrong if there is a row. It may hold the user's text.
	Problem string
}

// GuardKind is a reason to stop.
type GuardKind string

// The reasons to stop. All but the last, where the result would depend on the order of rows, are errors in the legacy job too.
const (
	JobRaises       GuardKind = "job-raises"
	NoRow           GuardKind = "no-data-found"
	ManyRows        GuardKind = "too-many-rows"
	UnstableMerge   GuardKind = "merge-meets-row-twice"
	KeyBroken       GuardKind = "unique-key"
	NullValue       GuardKind = "not-null"
	CheckBroken     GuardKind = "check-constraint"
	DependentPasses GuardKind = "dependent-rows"
)

func (*Overwrite) action() {}
func (*Guard) action()     {}

// Result is what becomes of a real table.
type Result struct {
	Table *program.Table
	How   Publication
	// Rows is the work table that holds the new rows, with the columns of Table.
	Rows program.TableName
	// Slice is true of the old rows that ReplaceSlice removes. It reads only parameters, the clock, and columns of the
	// alias SliceAlias. The new rows need not meet it.
	Slice program.Expr
	// ReadsOld says that some action reads the real table.
	ReadsOld bool
}

// SliceAlias is the alias by which a Result's Slice reads the table.
const SliceAlias = "t"

// Publication is how new rows take their place in a real table.
type Publication uint8

// The ways to publish.
const (
	// Replace leaves the new rows alone in the table.
	Replace Publication = iota
	// Append adds them.
	Append
	// ReplaceSlice removes the rows of the slice, and adds them.
	ReplaceSlice
)

// Sequence is a legacy sequence or identity. Its last number is kept from night to night in a real table of one column
// and at most one row, which the script has to create, empty, if it is missing. Jobs that share a sequence share its table.
type Sequence struct {
	Name  string
	Table *program.Table
}

// Options say what lies around the steps.
type Options struct {
	// Define returns a real table's definition, or nil.
	Define func(program.TableName) *program.Table
	// Private reports whether nothing after the steps reads a table, so that it need not be published. Such a table
	// is published all the same if the steps read what the last run left in it. It may be nil.
	Private func(program.TableName) bool
}

// EachAction calls visit for every action, in order.
func (p *Program) EachAction(visit func(*Block, Action)) {
	for i := range p.Blocks {
		for _, action := range p.Blocks[i].Actions {
			visit(&p.Blocks[i], action)
		}
	}
}

// Define extends the definitions of the real tables by the program's work tables and the tables of its sequences.
func (p *Program) Define(real func(program.TableName) *program.Table) func(program.TableName) *program.Table {
	own := map[program.TableName]*program.Table{}
	for _, sequence := range p.Sequences {
		own[sequence.Table.Name] = sequence.Table
	}
	p.EachAction(func(_ *Block, action Action) {
		if overwrite, ok := action.(*Overwrite); ok {
			own[overwrite.Table.Name] = overwrite.Table
		}
	})
	return func(name program.TableName) *program.Table {
		if table := own[name]; table != nil {
			return table
		}
		return real(name)
	}
}
