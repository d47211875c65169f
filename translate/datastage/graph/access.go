package graph

// Access is what a database stage does for one link, whichever kind of stage it is.
type Access struct {
	Database Database
	// Connection is equal for stages that name the same server and database, and reveals neither.
	// It is empty if the stage names none. Login is the same for the user, who owns bare table names.
	Connection, Login string

	// Generated means that the SQL is made from Table and the link's columns. Otherwise the
	// statements below hold it, and Table may be stale.
	Generated bool
	Table     string
	Where     string // of a generated SELECT, without the keyword
	Clauses   string // GROUP BY, ORDER BY and the like after it
	// User SQL binds the link's columns as ORCHESTRATE.NAME; in server jobs as :1, :2 or ?, by position.
	Select, Insert, Update, Delete string
	Block                          string // PL/SQL or user-defined statements, run for each row
	Sparse                         bool   // a lookup that runs Select once for each row
	Partitioned                    bool   // each node runs the query on its own part of the table

	Mode        WriteMode
	TableAction TableAction
	// SkipsRows says that a parallel job goes on without a row that the database refuses.
	SkipsRows bool
	// KeyColumns and UpdateColumns, where a stage has them, replace the link's keys and its other columns in generated SQL.
	KeyColumns, UpdateColumns []string

	// BeforeSQL and AfterSQL are the stage's scripts in running order. Each may hold several statements.
	// Of a stage with several links, the first has its BeforeSQL and the last its AfterSQL.
	BeforeSQL, AfterSQL []string

	// Unverified says why this reading rests on an encoding that no real export has shown.
	Unverified []string
	// Unreadable says what the stage does that is missing here, such as SQL kept in a file.
	Unreadable []string
}

// Database is the product that a stage connects to, in lower case: one of these, or another such as "netezza".
type Database string

// The databases whose stages are known in detail.
const (
	Oracle Database = "oracle"
	DB2    Database = "db2"
	ODBC   Database = "odbc"
)

// WriteMode is how a database stage applies each row.
type WriteMode int

// The write modes. A read has NoWrite.
const (
	NoWrite WriteMode = iota
	Insert
	Update
	Delete
	InsertThenUpdate
	UpdateThenInsert
	DeleteThenInsert
	InsertNewOnly
	BulkLoad
	RunBlock
	UnknownWrite // Access.Unreadable says more
)

// TableAction is what happens to a table before the first row is written.
type TableAction int

// The table actions.
const (
	Append TableAction = iota
	Create
	Replace
	Truncate
)

// File is a data set, sequential file or hashed file; the stage's type says which.
type File struct {
	Paths  []string // several only on a read
	Append bool     // a write keeps the rows that the file holds
	// Filtered reports that the rows pass through a shell command, which is left out.
	Filtered bool
	// Limited reports that only the first rows are read.
	Limited bool
	// NullTexts holds, by column, the text that a read of a sequential file takes for null. That of all others is under "".
	NullTexts map[string]string
	// Format is that in which a sequential file is read.
	Format TextFormat
	// Selection names the settings of a hashed file that may choose which rows are read.
	Selection []string
}

// TextFormat is how the lines of a file are divided into columns.
type TextFormat struct {
	Delimiter, Quote string
	Header           bool
	// Unusual lists the settings that a delimiter and a quote do not cover, such as a fixed width or a date format.
	Unusual []string
}
