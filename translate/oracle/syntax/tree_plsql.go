package syntax

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Routine is a procedure or a function.
type Routine struct {
	Source
	Name       string
	Schema     string
	Params     []*Variable
	IsFunction bool
	Returns    TypeRef
	// Body is nil for a declaration alone.
	Body *Block
}

// Package is a package's specification or its body. The block's statements are its initialisation.
type Package struct {
	Source
	Name   string
	IsBody bool
	Block  *Block
}

// Trigger is a trigger on a table.
type Trigger struct {
	Source
	Name                         string
	Table                        program.TableName
	Before, EachRow              bool
	OnInsert, OnUpdate, OnDelete bool
	// OfColumns says that only updates of certain columns fire it.
	OfColumns bool
	// New and Old are the names of the two rows.
	New, Old string
	When     program.Expr
	Body     *Block
}

// Variable declares a variable, a constant, a parameter or a record's field.
type Variable struct {
	Source
	Name     string
	Type     TypeRef
	Value    program.Expr
	Constant bool
	// In and Out give a parameter's mode.
	In, Out bool
}

// TypeRef is a built-in type if Path is empty, and else a declared or an anchored one.
type TypeRef struct {
	Builtin program.Type
	Path    []string
	Anchor  Anchor
}

// Anchor is the attribute that follows a path in a type.
type Anchor uint8

// The anchors: none, %TYPE and %ROWTYPE.
const (
	Unanchored Anchor = iota
	OfValue
	OfRow
)

// Type declares a record if it has fields, and else a collection, a REF CURSOR or a subtype.
type Type struct {
	Source
	Name         string
	Fields       []*Variable
	IsCollection bool
	Base         TypeRef
}

// Cursor declares a cursor. Query is nil if the package's body gives it.
type Cursor struct {
	Source
	Name   string
	Params []*Variable
	Query  program.Query
}

// UnreadQuery stands for a cursor's query that does not parse.
type UnreadQuery struct {
	program.Query
	Finding finding.Finding
}

// Block is DECLARE ... BEGIN ... EXCEPTION ... END.
type Block struct {
	Source
	Label        string
	Autonomous   bool
	Declarations []Statement
	Body         []Statement
	Handlers     []*Handler
}

// Handler is one WHEN of an exception section.
type Handler struct {
	Source
	Exceptions []string
	Body       []Statement
}

// Assign is target := value.
type Assign struct {
	Source
	Target, Value program.Expr
}

// Call runs a procedure.
type Call struct {
	Source
	Call *program.Call
}

// If is an IF or CASE statement; further arms nest in Else.
type If struct {
	Source
	Cond       program.Expr
	Then, Else []Statement
}

// Loop is any loop, or a FORALL. A basic loop has none of While, Index and Cursor.
type Loop struct {
	Source
	// SavesExceptions says that a FORALL goes on after a row that fails.
	SavesExceptions bool
	Label           string
	While           program.Expr
	// Index is the variable of FOR. It runs over Query, Cursor, From .. To, or the indices of Collection.
	Index      string
	Query      program.Query
	Cursor     *program.Call
	From, To   program.Expr
	Reverse    bool
	Collection program.Expr
	Body       []Statement
}

// Exit is EXIT or CONTINUE.
type Exit struct {
	Source
	Continue bool
	Label    string
	When     program.Expr
}

// Return leaves a routine.
type Return struct {
	Source
	Value program.Expr
}

// Raise raises an exception: the one being handled if it has no name.
type Raise struct {
	Source
	Exception string
}

// Goto jumps to a label.
type Goto struct {
	Source
	Label string
}

// Label marks a place that a Goto can name.
type Label struct {
	Source
	Name string
}

// Open opens a declared cursor, or a cursor variable for a query or for the text of one.
type Open struct {
	Source
	Cursor  *program.Call
	Query   program.Query
	Dynamic program.Expr
	Using   []program.Expr
}

// Fetch takes the next rows of a cursor.
type Fetch struct {
	Source
	Cursor  []string
	Into    Into
	Limited bool
}

// Execute is EXECUTE IMMEDIATE.
type Execute struct {
	Source
	SQL   program.Expr
	Into  Into
	Using []program.Expr
}

// Each calls visit for the statements and those nested in them, but not for declarations.
func Each(statements []Statement, visit func(Statement)) {
	for _, statement := range statements {
		visit(statement)
		switch s := statement.(type) {
		case *Block:
			Each(s.Body, visit)
			for _, handler := range s.Handlers {
				Each(handler.Body, visit)
			}
		case *If:
			Each(s.Then, visit)
			Each(s.Else, visit)
		case *Loop:
			Each(s.Body, visit)
		}
	}
}
