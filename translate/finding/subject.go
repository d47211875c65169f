package finding

// Subject is what a finding is about, where that is something outside the job. Findings with one subject have one answer.
type Subject struct {
	Kind SubjectKind
	// Name is as the configuration spells it.
	Name string
	// Argument tells one Call of a function from others.
	Argument string
	// Assumed is the value that the translation takes meanwhile, or that the input suggests.
	Assumed string
	// Concerns names what the subject is applied to here: the value that is converted, or the table that a call names.
	Concerns string
}

// SubjectKind says what a subject is, and so what can be said about it.
type SubjectKind uint8

// The kinds of subject.
const (
	NoSubject SubjectKind = iota
	// Routine is called from SQL or PL/SQL. Command is other code, whose arguments are not read.
	Routine
	Command
	// NumberFunction was taken to give the next value of a sequence, and Call is one way of calling such a function.
	NumberFunction
	Call
	// Function has no translation.
	Function
	// Schema is a parameter that names a schema.
	Schema
	Parameter
	// Setting is one of the legacy database's.
	Setting
	// Table is a table or view whose definition is missing.
	Table
	// Key is a column that the database fills.
	Key
	// Encoding is that of the file that Name names.
	Encoding
)

// The names of the database's settings.
const (
	Charset         = "charset"
	DateFormat      = "date_format"
	TimestampFormat = "timestamp_format"
)

// About returns the finding with a subject.
func (f Finding) About(subject Subject) Finding {
	f.Subject = subject
	return f
}
