// Package mapping describes one SCD2 load as the slots of the template.
//
// Slots are program expressions over two rows: the source row, whose columns have Table == New, and the
// target's row, whose columns have Table == Old. They hold no subqueries. A condition holds when it is true,
// not when it is NULL.
//
// One night goes like this. Rewind, if any, is applied first. Each source row is matched to the current row of its
// key, NULL-safely. With no match it is inserted with NewKey. With a match that has changed, the current row gets
// Close and a row is inserted with NewVersion, whether its start is later, equal or earlier. Overwrites and Deletes do
// the rest. A rerun takes the last run back first, and is then a night like any other.
package mapping

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// The aliases by which slots name the two rows.
const (
	New = "new"
	Old = "old"
)

// Mapping is one load.
type Mapping struct {
	Target program.TableName
	// Columns are the target's, in its order.
	Columns []Column
	// Source gives one row per key. It is bound, has no variables, and is evaluated before anything is written.
	Source *program.Select
	Keys   []Key
	// Current tells the open row of a key from its closed ones. It reads Old.
	Current program.Expr

	// A matched row has changed when ChangeOnlyIf holds (or is nil), and EveryRow is set or any comparison holds.
	Comparisons  []Comparison
	EveryRow     bool
	ChangeOnlyIf program.Expr

	// NewKey and NewVersion assign every column, in order; NewKey cannot read Old. A value that is a
	// *program.NextValue is a generated key. Columns that name one sequence share a counter and a row's number.
	NewKey, NewVersion []program.Assignment
	// Close assigns only the columns that change.
	Close      []program.Assignment
	Overwrites []Overwrite
	Deletes    Deletes
	Rewind     *Rewind
	// Stops end the load before it writes. Their queries are like Source, and may read the target as it was.
	Stops []*program.Stop

	// SurrogateKey is the column that is different in every version, or empty.
	SurrogateKey string
	Validity     Validity
	Flag         *Flag
	// Stages holds the legacy steps behind each part of the template.
	Stages map[Stage][]*program.Header
}

// Column is a column of the target.
type Column struct {
	Name string
	Type program.Type
	Role Role
	// Why is the evidence for the role, as a sentence, and Place is where it stands.
	Why   string
	Place finding.Place
	// Hashed are the columns whose values feed this one, if it stores a hash that the job compares.
	Hashed []string
}

// Key pairs a value of the source row with one of the target's row. Target is usually just Old's Column.
type Key struct {
	Column         string
	Source, Target program.Expr
	// StopsAtNull and StopsAtEmpty end the load if the source has such a value. See Heeding.
	StopsAtNull, StopsAtEmpty bool
}

// Comparison is a test that opens a version.
type Comparison struct {
	// Columns are the tracked columns that the test stands for: one, several for a hash or a concatenation, and
	// none for a test that revives a tombstone.
	Columns []string
	Test    program.Expr
	// NullBlind says that the test misses a change to or from NULL.
	NullBlind bool
}

// Overwrite changes columns in place for a key that is in the source. Overwrites assign different columns, apart
// from audit stamps, where the later one wins; Close wins over all.
type Overwrite struct {
	// Test is nil if the job overwrites whether or not anything differs.
	Test program.Expr
	// Set reads Old as the row that is being changed.
	Set   []program.Assignment
	Scope Scope
	// UnlessVersioned skips the overwrite for a key that gets a new version tonight. Without it, the row that is
	// being closed is overwritten too.
	UnlessVersioned bool
}

// Deletes says what happens to a key that is gone.
//
// A current row is gone when OnlyIf holds (or is nil), and either its source row is Marked, or it has no source
// row and Absence says so. A marked source row does nothing else: it is never inserted, compared or overwritten.
type Deletes struct {
	Policy  DeletePolicy
	Absence Absence
	// KeyList has one column for each of the mapping's Keys, to be matched with their Target.
	KeyList *program.Select
	// ListsLoaded says that the job also deletes a key of the source if KeyList, the keys that still exist, lacks it.
	ListsLoaded bool
	// Marked reads New, and is nil if the source marks no deletions.
	Marked program.Expr
	// OnlyIf reads Old. It keeps a tombstone from being deleted again.
	OnlyIf program.Expr
	// Close assigns the columns that change, and Tombstone every column. They read New only if Absence is Stays.
	Close, Tombstone []program.Assignment
}

// Rewind is the job's own undo step. Rows for which Drop holds are removed; of the others, those for which Reopen
// holds get Set. All read Old, and either condition may be nil.
type Rewind struct {
	Drop, Reopen program.Expr
	Set          []program.Assignment
}

// Validity describes the date columns. A load may lack From, or To if it has a flag.
type Validity struct {
	From, To string
	// OpenEnd is To's value in a current row: NULL, or a date, text or number literal.
	OpenEnd *program.Literal
	Ending  Ending
	// MustAdvance says that the job fails, or leaves two rows open, if a new version does not start after the current one.
	MustAdvance bool
}

// Flag describes the column that marks the current row.
type Flag struct {
	Column          string
	Current, Closed *program.Literal
}

// Named returns the names of the columns that have the role, in the table's order.
func (m *Mapping) Named(role Role) []string {
	var names []string
	for _, column := range m.Columns {
		if column.Role == role {
			names = append(names, column.Name)
		}
	}
	return names
}

// Column returns the named column, or nil.
func (m *Mapping) Column(name string) *Column {
	if i := slices.IndexFunc(m.Columns, func(c Column) bool { return c.Name == name }); i >= 0 {
		return &m.Columns[i]
	}
	return nil
}

// Value returns what a list assigns to a column, or nil.
func Value(list []program.Assignment, column string) program.Expr {
	if i := slices.IndexFunc(list, func(a program.Assignment) bool { return a.Column == column }); i >= 0 {
		return list[i].Value
	}
	return nil
}
