// Package hql writes the Hive scripts of one SCD2 load: its DDL, the nightly load with its guards, and the scripts for
// recovery and sign-off. The same text runs on Hive 2.3, 3.1 and 4.x, from Beeline and the Hive CLI.
//
// A Load has the slots of mapping.Mapping, which defines their meaning, with Hive trees in them. Slots hold no
// subqueries, aggregates or windows. A condition holds when it is true, not when it is NULL. Every assigned value is
// cast here to its column's type. Names are plain text, and are quoted here.
package hql

import "slices"

// Load is one load, ready to be written.
type Load struct {
	Target  Table
	Comment string
	// Columns are the target's, in its order. The site has partitioned it by the last PartitionColumns of them.
	Columns          []Column
	PartitionColumns int
	// Params are the hivevars that the load needs, apart from run_ts and first_load.
	Params []Param
	// ParamChecks read no column, and stop the load as a malformed hivevar does.
	ParamChecks []Check

	// Staging is evaluated in order before Source. Later queries read each as Target.Work(its Name).
	Staging []Query
	// Source gives one row per key. Its Name is ignored.
	Source Query
	Keys   []Key
	// Current tells the open row of a key from its closed ones. It reads Old.
	Current Expr

	// A matched row has changed when ChangeOnlyIf holds (or is absent), and EveryRow is set or any comparison holds.
	Comparisons  []Expr
	EveryRow     bool
	ChangeOnlyIf Expr

	// NewKey and NewVersion assign every column; NewKey cannot read Old.
	NewKey, NewVersion []Assignment
	// Close assigns only the columns that change.
	Close      []Assignment
	Overwrites []Overwrite
	Deletes    Deletes
	Rewind     *Rewind

	// SurrogateKey is the column that is different in every version, or empty.
	SurrogateKey string
	Validity     Validity
	Flag         *Flag

	// Origins names the legacy steps behind each stage, one line each, such as "UPDATE at load.sql:12".
	Origins map[Stage][]string
	// Remarks has the comment that stands above a step, by its line in Origins.
	Remarks map[string]string
}

// Column is a column of the target.
type Column struct {
	Name string
	// Type is a Hive type in lower case, such as decimal(10,2).
	Type    string
	Role    Role
	Comment string
	// Respelled, if set, reads the column as Old, and gives the one spelling in which the table is to hold its value.
	Respelled Expr
}

// Param is a hivevar that must be set.
type Param struct {
	Name string
	Kind ParamKind
}

// ParamKind says which values of a hivevar are well formed.
type ParamKind uint8

const (
	// TextParam takes any value.
	TextParam ParamKind = iota
	// NumberParam takes a decimal number, or nothing for NULL.
	NumberParam
	// TimeParam takes what run_ts does: yyyy-MM-dd, with or without HH:mm:ss.
	TimeParam
	// NameParam takes the name of a database or table.
	NameParam
)

// Query is a SELECT that is evaluated once, into a temporary table.
type Query struct {
	// Name is made of lower-case ASCII letters, digits and underscores.
	Name string
	// Body gives each of its columns a name of its own and a type: a NULL must be cast.
	Body Relation
	// Columns names all the query's columns, in order.
	Columns []string
	// Types has the Hive type of each column, where it is certain.
	Types  []string
	Checks []Check
}

// Check stops the load if Fails holds for any row of its query, which it reads as New. An absent one holds for all.
type Check struct {
	Fails Expr
	// Problem says what is wrong with such a row, such as "start_dt is not a date in the form YYYYMMDD".
	Problem string
}

// Key pairs a value of the source row with one of the target's row. Both have the same type.
type Key struct {
	Column         string
	Source, Target Expr
	// StopsAtNull and StopsAtEmpty make such a value in the source or the key list stop the load.
	StopsAtNull, StopsAtEmpty bool
}

// Assignment gives a column a Value or, if Sequence is set, a generated key. Columns that name one sequence share a
// counter and a row's number.
type Assignment struct {
	Column   string
	Value    Expr
	Sequence string
}

// Overwrite changes columns in place for a key that is in the source.
type Overwrite struct {
	// Test is absent if the job overwrites whether or not anything differs.
	Test            Expr
	Set             []Assignment
	Scope           Scope
	UnlessVersioned bool
}

// Deletes says what happens to a key that is gone.
type Deletes struct {
	Policy  DeletePolicy
	Absence Absence
	// KeyList has one column for each of the load's Keys, of the type of its Target. Its Name is ignored.
	KeyList          *Query
	Marked, OnlyIf   Expr
	Close, Tombstone []Assignment
}

// Rewind is the job's own undo step.
type Rewind struct {
	Drop, Reopen Expr
	Set          []Assignment
}

// Validity describes the date columns. A load may lack From, or To if it has a flag.
type Validity struct {
	From, To string
	// FromTime and ToTime turn Old(From) and Old(To) into timestamps, where those hold text or numbers. Without them
	// the columns are compared as they are, which is right for yyyyMMdd, and check.hql cannot measure gaps in such columns.
	FromTime, ToTime Expr
	// OpenEnd is To's value in a current row, and absent for NULL.
	OpenEnd Expr
	Ending  Ending
	// MustAdvance says that the job cannot load a version that does not start after the current one.
	MustAdvance bool
}

// Flag describes the column that marks the current row. An absent value is NULL.
type Flag struct {
	Column          string
	Current, Closed Expr
}

func assignmentTo(list []Assignment, column string) (Assignment, bool) {
	if i := slices.IndexFunc(list, func(a Assignment) bool { return a.Column == column }); i >= 0 {
		return list[i], true
	}
	return Assignment{}, false
}
