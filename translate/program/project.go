// Package program is the tree that every reader produces: ordered steps over queries and typed expressions.
//
// Names of tables, columns, aliases, functions and parameters are in lower case. Nodes are never changed once
// built, so subtrees may be shared.
package program

import "scd2hive/translate/finding"

// Project is everything that was read in one call.
type Project struct {
	Jobs   []*Job
	Runs   []*Run
	Tables []*Table
	Views  []*View
}

// Job is a unit that users know by name: a script, a procedure, a package or a DataStage job.
// A step belongs to the job whose File and Name are in the step's Place.
type Job struct {
	Name string
	File string
	Form JobForm
	// Findings are about the job as a whole. One that concerns a load goes on a step instead.
	Findings []finding.Finding
	// Diagram is the stage graph of a DataStage job.
	Diagram *Diagram
	// TwinOf names the job from which DataStage's optimiser made this one. The two are alternatives.
	TwinOf string
	// Skipped says that sequences name the job, and that none runs it on a night when nothing fails.
	Skipped bool
	// Calls are the procedures and scripts that this one runs itself, in order, each once.
	Calls []*Job
}

// JobForm says what kind of thing a job is.
type JobForm uint8

// The forms of a job.
const (
	ScriptJob JobForm = iota
	ProcedureJob
	StageJob
	SequenceJob
	// BrokenJob could not be read; its findings say why.
	BrokenJob
)

// Diagram is a stage graph, for drawing only.
type Diagram struct {
	Stages []DiagramStage
	Links  []DiagramLink
}

// DiagramStage is a box. Kind is a word such as Lookup, and Detail the table or file, if any.
type DiagramStage struct{ Name, Kind, Detail string }

// DiagramLink is an arrow between two stages, by name.
type DiagramLink struct {
	Name, From, To string
	Reference      bool
}

// Run is steps whose order the input states: a script from top to bottom, a procedure that nothing calls, or a
// sequence, each with all that it calls inlined; or a DataStage job that no sequence runs.
type Run struct {
	Name string
	File string
	Form JobForm
	// Steps of a script that only defines things are empty.
	Steps []Step
	// After holds, for each job of a sequence, the jobs that it waits for directly. Nil means the order of the steps.
	After map[string][]string
}

// TableName names a table, view or file.
type TableName struct {
	// Schema is empty for a bare name.
	Schema string
	// SchemaIsParam says that Schema is the name of a parameter whose value is not known.
	SchemaIsParam bool
	Name          string
}

// String is the name as reports show it: bare where the schema is a parameter.
func (n TableName) String() string {
	if n.Schema == "" || n.SchemaIsParam {
		return n.Name
	}
	return n.Schema + "." + n.Name
}

// Table is a table's definition.
type Table struct {
	Name    TableName
	Columns []ColumnDef
	// Inferred says that the input has no DDL: the columns are those that the steps use, and there may be more.
	Inferred   bool
	PrimaryKey []string
	// UniqueKeys and Checks are the constraints that the database enforces. The primary key is among the former.
	UniqueKeys []UniqueKey
	Checks     []Check
	// PartitionedBy lists the partition columns of a table that Hive's own DDL defines. They come last in Columns.
	PartitionedBy []string
	Comment       string
	// Temporary tables start every run empty: global temporary tables and a reader's own scratch tables.
	Temporary bool
	// Stands describes the file or foreign table that this table stands for, if it is one.
	Stands string
	// SameAs is another name that probably means this table, and under which it is written: one of the two has a
	// parameter for its schema. Scripts are ordered as if they were one, and neither is a source.
	SameAs TableName
	// File is the format of the text file that the table stands for, if no job writes it and it has delimited lines.
	File  *TextFile
	Place finding.Place
}

// UniqueKey is a primary key, a unique constraint or a unique index. Two rows break it if their values are the same,
// with NULL the same as NULL, unless all of the values are NULL.
type UniqueKey struct {
	// Name may be empty.
	Name string
	// Values are columns, or the expressions of a function-based index. Their columns have a Type and no Table.
	Values []Expr
}

// Columns returns the key's columns, or nil if it has an expression.
func (k UniqueKey) Columns() []string {
	var names []string
	for _, value := range k.Values {
		column, ok := value.(*Column)
		if !ok {
			return nil
		}
		names = append(names, column.Name)
	}
	return names
}

// Check is a CHECK constraint. A row breaks it if Cond is false; NULL passes. Its columns are as those of a UniqueKey.
type Check struct {
	Name string
	Cond Expr
}

// ColumnDef is a column of a table.
type ColumnDef struct {
	Name    string
	Type    Type
	NotNull bool
	// Zoned is set for a timestamp WITH TIME ZONE or WITH LOCAL TIME ZONE.
	Zoned bool
	// TypeCopied says that CREATE TABLE AS took the type from DDL, so that it is certain even in an inferred table.
	TypeCopied bool
	// Applies says in which further cases Default replaces the inserted value.
	Applies DefaultRule
	// Default fills the column when an insert leaves it out. An identity or a key trigger gives a *NextValue.
	Default Expr
	Comment string
}

// DefaultRule says when a column's default is used.
type DefaultRule uint8

// The rules of DEFAULT, of DEFAULT ON NULL, and of a trigger that always assigns.
const (
	WhenOmitted DefaultRule = iota
	WhenNull
	Always
)

// Column returns the named column's definition.
func (t *Table) Column(name string) (ColumnDef, bool) {
	for _, column := range t.Columns {
		if column.Name == name {
			return column, true
		}
	}
	return ColumnDef{}, false
}

// View is a named query. Columns, if given, rename the query's.
type View struct {
	Name    TableName
	Columns []string
	Query   Query
	Place   finding.Place
}

// Type is a legacy data type. The zero Type is unknown.
type Type struct {
	Kind TypeKind
	// Measure is the unit of a text's length. It does not show in String.
	Measure Measure
	// Precision is the digits of a number, the length of text or the fractional digits of a timestamp; 0 if not stated.
	Precision int
	Scale     int
}

// Measure is what the length of a text type counts.
type Measure uint8

const (
	// Bytes are those of the database's character set.
	Bytes Measure = iota
	Characters
	// NationalCharacters are those of NCHAR and NVARCHAR2, which are held in UTF-16.
	NationalCharacters
)

// Unmeasured returns the type as String shows it.
func (t Type) Unmeasured() Type {
	t.Measure = Bytes
	return t
}

// TypeKind is a family of types.
type TypeKind uint8

// The families of types.
const (
	UnknownType TypeKind = iota
	NumberType
	FloatType
	TextType
	// CharType is blank-padded.
	CharType
	// DateType is Oracle's DATE, which holds a time of day in whole seconds.
	DateType
	TimestampType
	// DayType is DataStage's date, which has no time of day.
	DayType
	TimeType
	DayIntervalType
	MonthIntervalType
	BinaryType
	BooleanType
)

// IsTemporal reports whether values of the type are points in time.
func (t Type) IsTemporal() bool {
	return t.Kind == DateType || t.Kind == TimestampType || t.Kind == DayType
}

// IsNumeric reports whether values of the type are numbers.
func (t Type) IsNumeric() bool { return t.Kind == NumberType || t.Kind == FloatType }

// IsText reports whether values of the type are characters.
func (t Type) IsText() bool { return t.Kind == TextType || t.Kind == CharType }
