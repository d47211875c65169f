// Package syntax cuts Oracle scripts into statements and parses all of them but their queries and expressions.
//
// Names are as written. A finding's place holds only its line.
package syntax

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// Script is the statements of one text.
type Script struct {
	Statements []Statement
	// Sessions divide up the statements of a shell script.
	Sessions []Session
	// Settings holds the text of the shell variables that stay parameters, for use as names.
	Settings map[string]string
	// Written holds each table that a statement writes, by bare name, with the columns that the statements name.
	Written map[string]map[string]bool
	// Listed holds the longest list of columns that an insert gives for each table.
	Listed map[string][]string
	// Created and Dropped hold the line of the last CREATE TABLE and DROP TABLE of each bare name.
	Created, Dropped map[string]int
	// Remote holds each table that is reached over a database link, with the link.
	Remote [][2]string
	// Cascades holds each table whose deleted rows a foreign key follows, with the table of that key.
	Cascades [][2]string
	// Cycling are the sequences that start again.
	Cycling []string
	// Sequences are those that the script creates.
	Sequences []program.NextValue
	// Examples holds the text of SQL*Plus variables that stay parameters, for use within names.
	Examples map[string]string
	// Computed holds the variables of SQL*Plus or the shell that a query sets.
	Computed map[string]bool
	// Redefined holds those of Examples that get several values in turn.
	Redefined map[string]bool
	// Numbered holds the exceptions that PRAGMA EXCEPTION_INIT ties to an error of the database.
	Numbered map[string]bool
}

// Session is the statements that one command of a shell script runs. Its notes are for each of them.
type Session struct {
	Source
	From, To int
	// When is nil if it always runs.
	When program.Expr
}

// Command is a command of the operating system.
type Command struct {
	Source
	// Words are its names, which are never shown.
	Words []string
}

// Statement is one statement of a script or of a PL/SQL block.
type Statement interface{ Origin() *Source }

// Source says where a statement stands and how it was written.
type Source struct {
	Line int
	// Text holds no credentials. For a statement that contains others, it is only the heading.
	Text string
	// Comment is the comment just above it, if that is plain prose.
	Comment string
	Notes   []finding.Finding
}

// Origin returns the statement's source.
func (s *Source) Origin() *Source { return s }

// Harmless is a statement that changes no rows.
type Harmless struct {
	Source
	Reason string
	// Commits says that it is DDL.
	Commits bool
	// Alters is what a unique index or a comment adds to a table's definition.
	Alters     *AlterTable
	DropsIndex string
	// ListType is the name of the collection type that it creates.
	ListType string
}

// Unread is a statement that was not understood. Its notes say why.
type Unread struct {
	Source
	Mentions        []string
	WritesUnknown   bool
	Writes, Updates bool
	// Assigns are the names of variables that it may set.
	Assigns []string
	// View is the bare name of the view that it would define.
	View string
}

// Write is an INSERT, UPDATE, DELETE, MERGE, TRUNCATE or DROP TABLE.
type Write struct {
	Source
	Step program.Step
	// Record is the record of VALUES record or SET ROW = record.
	Record program.Expr
	// Partition is the one partition that it writes, or nil.
	Partition *query.Partition
	// CurrentOf is the cursor of WHERE CURRENT OF.
	CurrentOf []string
	// SkipsRows are the failures for which a row is set aside.
	SkipsRows program.Failures
	Returning []program.Expr
	Into      Into
}

// Into lists the variables that receive a statement's values.
type Into struct {
	Targets []program.Expr
	Bulk    bool
}

// InsertAll is a multi-table insert. An insert with no query takes the whole row.
type InsertAll struct {
	Source
	First bool
	Arms  []InsertArm
	Else  []*program.Insert
	// SkipsRows is as for a Write, and taken to hold for each insert.
	SkipsRows program.Failures
	Query     program.Query
}

// InsertArm is a WHEN of InsertAll, or all its inserts if there is no condition.
type InsertArm struct {
	Cond    program.Expr
	Inserts []*program.Insert
}

// SelectInto is SELECT INTO, with or without BULK COLLECT.
type SelectInto struct {
	Source
	Query program.Query
	Into  Into
}

// Commit ends a transaction.
type Commit struct{ Source }

// Rollback undoes a transaction, or part of one.
type Rollback struct {
	Source
	ToSavepoint bool
}

// SetDateFormat is ALTER SESSION SET NLS_DATE_FORMAT.
type SetDateFormat struct {
	Source
	Mask string
}

// SetSchema is ALTER SESSION SET CURRENT_SCHEMA.
type SetSchema struct {
	Source
	Name string
}

// DisableTrigger switches off the named trigger, or all those of a table.
type DisableTrigger struct {
	Source
	Name, Table string
}

// Include runs another script.
type Include struct {
	Source
	Path string
	// HasArguments says that values for &1, &2 and so on follow the path.
	HasArguments bool
	// IsProfile says that a shell reads the file in, as it does its settings.
	IsProfile bool
}

// CreateTable defines a table by its columns or by a query.
type CreateTable struct {
	Source
	// Replaces is the table that gets this name by RENAME, if any.
	Replaces        program.TableName
	Table           program.Table
	EmptiedByCommit bool
	Partitioning    *Partitioning
	Query           program.Query
}

// AlterTable changes a table's definition.
type AlterTable struct {
	Source
	Name        program.TableName
	Add, Modify []program.ColumnDef
	Drop        []string
	// Rename holds a column's old and new names.
	Rename     [2]string
	PrimaryKey []string
	UniqueKeys []program.UniqueKey
	Checks     []program.Check
	// Lifts names the constraints that are dropped or disabled.
	Lifts           []string
	LiftsPrimaryKey bool
	// Partitions are added. MovesBounds says that the others no longer hold what they did.
	Partitions  []Partition
	MovesBounds bool
	// Comments are by column. The table's own is under "".
	Comments map[string]string
}

// CreateView defines a view.
type CreateView struct {
	Source
	View program.View
}

// CreateSynonym gives an object a second name.
type CreateSynonym struct {
	Source
	Name, For program.TableName
}
