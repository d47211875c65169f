// Package graph is a DataStage job as stages and links, whichever file format it came from.
//
// It holds what a job does and nothing that opens a database: no host, user, password or data
// source name, and no value of a parameter that stands for one. Text is decoded and unescaped,
// with LF line ends; #Parameter# references are left as written.
package graph

import "fmt"

// Position is where an object starts in an export.
type Position struct {
	File   string
	Member string // path inside an archive; Line then counts within the member
	Line   int
}

func (p Position) String() string {
	where := p.File
	if p.Member != "" {
		where += "!" + p.Member
	}
	if p.Line == 0 {
		return where
	}
	return fmt.Sprintf("%s:%d", where, p.Line)
}

// Object is one top-level item of an export: *Job, *ParameterSet, *Table, *Routine or *Damage.
type Object interface{ object() }

func (*Job) object()          {}
func (*ParameterSet) object() {}
func (*Table) object()        {}
func (*Routine) object()      {}
func (*Damage) object()       {}

// JobKind is the engine that runs a job.
type JobKind int

// The kinds of job.
const (
	Parallel JobKind = iota
	Server
	Sequence
)

// Job is a job, or the body of a container.
type Job struct {
	Name     string
	Kind     JobKind
	Pos      Position
	Category string // repository folder
	// IsContainer marks a shared container or the body of a local one: it runs only as a stage of a job.
	IsContainer bool

	Parameters []Parameter
	// ConnectionParameters names, in sorted order, the parameters that connection properties
	// refer to, as written between the # signs: "User", "Set.Member".
	ConnectionParameters []string
	Before, After        *Subroutine
	// HasControlCode reports hand-written BASIC that runs when the job starts. The code generated for a sequence does not count.
	HasControlCode bool
	// CharsetDoubt says why the job's text may be garbled. It is empty if nothing suggests so.
	CharsetDoubt string
	// LegacyNulls is the rule of versions before 8.5: a Transformer drops or rejects a row when an expression meets a null.
	LegacyNulls bool
	// Formats are the job's own default formats; an empty one is the project's.
	Formats Formats
	// Locale lists the job's own conventions for text, numbers and dates. It is empty if all are the project's.
	Locale string
	// OptimisedFrom names the job that Balanced Optimization rewrote as this one.
	OptimisedFrom string

	Stages []*Stage // sorted by name
	Links  []*Link  // each link once: those entering a container, then the outputs of each stage in turn

	folded *folded
}

// Formats are default formats for conversions that name none, such as "%yyyy-%mm-%dd".
type Formats struct {
	Date, Time, Timestamp string
	DecimalComma          bool
}

// Subroutine is a routine run before or after a job or stage. Its argument is left out, since
// shell commands carry logins.
type Subroutine struct{ Name string }

// Routine is a user routine. Only its name is kept.
type Routine struct {
	Name string
	Pos  Position
}

// Table is a table definition of the repository.
type Table struct {
	Name    string // the last part of its identifier, such as "DW.CUSTOMER"
	Pos     Position
	Columns []Column

	folded []byte
}

// Damage stands in for a job or other object that could not be read.
type Damage struct {
	Name   string // of the object; empty if that too is unreadable
	Pos    Position
	Reason string
}

func (d *Damage) Error() string { return d.Pos.String() + ": " + d.Reason }
