package program

import "scd2hive/translate/finding"

// Step is one thing that a job does. Each sees the writes of those before it.
type Step interface{ Head() *Header }

// Header is what every step has.
type Header struct {
	Place finding.Place
	// Text is the statement as written, or a description of the stages and links. It holds no credentials.
	Text string
	// Notes are the reader's assumptions and refusals. They pass to every load that depends on the step.
	Notes   []finding.Finding
	Origins Origins
	// Serial tells a step of the bound project from all others, also once it is rewritten. Readers leave it 0.
	Serial int
	// Callers are the scripts and procedures through whose calls the step is reached, outermost first. They have no Line.
	Callers []finding.Place
	// Comment is the comment just above the statement, on one line.
	Comment string
	// DateFormat is the NLS_DATE_FORMAT that the job has set for its session, if it has.
	DateFormat string
	// Survives are the failures of the step that a handler catches: the step is undone, and the job goes on working.
	Survives Failures
	// SkipsRows are the failures that cost only the row at fault, as under LOG ERRORS or SAVE EXCEPTIONS.
	SkipsRows Failures
	// Undone says that a later ROLLBACK always undoes the step's write. The steps in between still see it.
	Undone bool
}

// Failures is a set of the ways in which rows can make a step fail.
type Failures uint8

const (
	// DuplicateKey is a broken UniqueKey.
	DuplicateKey Failures = 1 << iota
	// BadValue is a NULL in a NOT NULL column, a broken Check, or a value that cannot be converted or does not fit.
	BadValue
	// TooManyRows is a Fetch that finds several rows.
	TooManyRows
	// OtherFailure is any other, such as a scalar subquery with two rows or a Merge that meets a row twice.
	OtherFailure

	AnyFailure = DuplicateKey | BadValue | TooManyRows | OtherFailure
)

// Origins are the stages behind a DataStage step: where its rows are read, matched and chosen. SQL has none.
type Origins struct{ Sources, Lookups, Tests []*Header }

// Head returns the step's header.
func (h *Header) Head() *Header { return h }

// Insert adds a query's rows. VALUES is a Select with no From.
type Insert struct {
	Header
	Table TableName
	// Columns is empty for a positional insert, until the project is bound.
	Columns []string
	Query   Query
}

// Update changes rows in place.
type Update struct {
	Header
	Table TableName
	Alias string
	Set   []Assignment
	Where Expr
}

// Assignment gives a column a value.
type Assignment struct {
	Column string
	Value  Expr
}

// Delete removes rows.
type Delete struct {
	Header
	Table TableName
	Alias string
	Where Expr
}

// Merge is Oracle's MERGE, and also a DataStage link that updates or upserts by key.
// Rows are matched against the table as it was before the step.
type Merge struct {
	Header
	Table TableName
	Alias string
	Using Relation
	On    Expr
	// Set is empty without WHEN MATCHED. DeleteWhere sees the updated row.
	Set         []Assignment
	UpdateWhere Expr
	DeleteWhere Expr
	// Insert is empty without WHEN NOT MATCHED. Its columns are unnamed if it is positional, until the project is bound.
	Insert      []Assignment
	InsertWhere Expr
	// LastWins says that a row may be updated twice, as by a DataStage link. Oracle's MERGE fails then.
	// The link's rows are then applied one at a time, so a row also meets those that the link has just inserted.
	LastWins bool
	// Arrival is the order of a link's rows, by columns of Using. It is empty if nothing states one.
	Arrival []SortKey
	// Replaces is a link's "delete then insert": all the rows that match give way to one, which Insert fills.
	Replaces bool
}

// Truncate leaves a table empty: TRUNCATE, DROP, an overwritten file, or the first half of CREATE TABLE AS.
type Truncate struct {
	Header
	Table TableName
	// Defines says that the statement was DROP or CREATE, which on a history table is set-up.
	Defines bool
	// ByCall says that the table is the one that a routine's arguments name.
	ByCall bool
}

// ForEach runs its body once for each row of a query, which is evaluated first.
// The body reads the row as columns of Alias.
type ForEach struct {
	Header
	Alias string
	Query Query
	Body  []Step
}

// If runs Then when the condition is true, and Else when it is false or NULL.
type If struct {
	Header
	Cond       Expr
	Then, Else []Step
}

// Assign sets a variable. Variables start as NULL, and their names are unique within a run.
type Assign struct {
	Header
	Variable string
	Value    Expr
}

// Fetch is SELECT INTO. With no row, the variables keep their values; with several, it fails.
type Fetch struct {
	Header
	Into  []string
	Query Query
	// Found, if not empty, is a variable that is set to 1 or 0. Without it, finding no row aborts the run.
	Found string
}

// Abort ends the run with an error.
type Abort struct{ Header }

// Harmless changes no table that matters: a commit, a log line, statistics, a grant.
type Harmless struct {
	Header
	Reason string
}

// Opaque is a step that could not be read or whose body is missing. Its Notes say which.
type Opaque struct {
	Header
	// Mentions are the bare names in it, in lower case, any of which may be a table that it writes.
	Mentions []string
	// WritesUnknown says that it may write tables which it does not name, as an unseen procedure can.
	WritesUnknown bool
	// Writes says that it holds a statement that writes a table.
	Writes bool
	// Updates says that it holds an UPDATE or a MERGE, and so may close versions.
	Updates bool
	// RollsBack says that it is a ROLLBACK, whose whole effect is on the steps that are Undone.
	RollsBack bool
}

// Written returns the table that a step writes itself, not counting nested steps.
func Written(step Step) (TableName, bool) {
	switch s := step.(type) {
	case *Insert:
		return s.Table, true
	case *Update:
		return s.Table, true
	case *Delete:
		return s.Table, true
	case *Merge:
		return s.Table, true
	case *Truncate:
		return s.Table, true
	}
	return TableName{}, false
}

// EachStep calls visit for the steps and those nested in them, in order.
func EachStep(steps []Step, visit func(Step)) {
	for _, step := range steps {
		visit(step)
		switch s := step.(type) {
		case *ForEach:
			EachStep(s.Body, visit)
		case *If:
			EachStep(s.Then, visit)
			EachStep(s.Else, visit)
		}
	}
}
