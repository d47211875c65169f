package program

import "scd2hive/translate/finding"

// Expr is a value or a condition. An absent one is nil.
type Expr interface{ expr() }

// Column reads a column. Binding fills in Table (an alias in scope) and Type.
type Column struct {
	Table, Name string
	Type        Type
}

// Star is * or alias.* as an item. Binding expands it. COUNT(*) is a Call with no arguments.
type Star struct{ Table string }

// Literal is a constant.
type Literal struct {
	Kind LiteralKind
	Text string
	// Secret marks text that is passed to code which we cannot see. It may be a password, so Format hides it.
	Secret bool
}

// LiteralKind says how to read a literal's text.
type LiteralKind uint8

const (
	// NullLiteral is also Oracle's empty string.
	NullLiteral LiteralKind = iota
	// NumberLiteral is a decimal as written.
	NumberLiteral
	// TextLiteral is the characters themselves, with no quotes or escapes.
	TextLiteral
	// DateLiteral is "2006-01-02" or "2006-01-02 15:04:05", of DateType.
	DateLiteral
	// TimestampLiteral is "2006-01-02 15:04:05", with any fraction.
	TimestampLiteral
	// BooleanLiteral is "true" or "false".
	BooleanLiteral
)

// Param is a value that the caller supplies. Name is the hivevar's.
type Param struct {
	Name string
	Type Type
	// Former is the name that an earlier release gave it, if another. Fingerprints keep to that.
	Former string
}

// Variable reads what an Assign or a Fetch has set.
type Variable struct {
	Name string
	Type Type
}

// Clock is the time of the run, as the given type: SYSDATE, SYSTIMESTAMP or CurrentDate().
type Clock struct{ Kind TypeKind }

// NextValue is a generated number: NEXTVAL, an identity or a key generator stage.
// Within one row of one statement, every use of a sequence gives the same number.
type NextValue struct {
	Sequence string
	// Current is CURRVAL: the number last given.
	Current bool
	// Start and Increment are as the sequence is declared. Increment is 0 if the input does not declare it.
	Start, Increment int64
}

// RowNumber is ROWNUM or a stage's row counter: from 1, in no promised order.
type RowNumber struct{}

// RowID identifies a row of the table with this alias.
type RowID struct{ Table string }

// RowCount is SQL%ROWCOUNT: the rows that the last write touched.
type RowCount struct{}

// Operation applies an operator. BETWEEN, NOT IN, IS NOT NULL and the like are spelled with And and Not.
type Operation struct {
	Op   Op
	Args []Expr
}

// Op is an operator. Unless its comment says otherwise, a NULL operand gives NULL.
type Op uint8

const (
	// And and Or take two or more operands, in three-valued logic.
	And Op = iota
	Or
	Not
	// NotTrue is true for false and for NULL, as LNNVL is.
	NotTrue
	IsNull
	// Same is equality in which NULL equals NULL; it is never NULL.
	Same
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	// In tests the first operand against the others.
	In
	// Like takes a value, a pattern and perhaps an escape character.
	Like
	// Add and Subtract also move a date by days or by an interval; a date less a date is days.
	Add
	Subtract
	Multiply
	Divide
	Negate
	// Concat is Oracle's ||, over two or more operands: it skips NULLs, and an empty result is NULL.
	Concat
	// StrictConcat is the Transformer's colon, over two or more operands.
	StrictConcat
	// EmptyAsNull is what Oracle does to text that DataStage sends it.
	EmptyAsNull
)

// Interval is an amount of one unit of time. The amount may be a fraction of a day, hour, minute or second.
type Interval struct {
	Amount Expr
	Unit   Unit
}

// Unit is a unit of time.
type Unit uint8

// The units of time.
const (
	Second Unit = iota
	Minute
	Hour
	Day
	Month
	Year
)

// Dialect is the language whose meaning a function has.
type Dialect uint8

// The dialects.
const (
	Oracle Dialect = iota
	DataStage
)

// Call applies a scalar, aggregate or analytic function.
//
// Oracle's special syntax is spelled as plain calls: EXTRACT(YEAR FROM d) is extract('year', d), and TRIM with FROM
// is ltrim, rtrim or trim of (text, character). A Transformer's s[a,b] is substring(s, a, b), and s[n] is right(s, n).
// Transformer conditions are conditions here too: a reader wraps one in a Case where 1 or 0 is wanted.
type Call struct {
	Dialect Dialect
	// Name includes the package, as in dbms_random.value.
	Name        string
	Args        []Expr
	Distinct    bool
	IgnoreNulls bool
	// Within is the order of WITHIN GROUP, or of KEEP if Keep is set.
	Within []Order
	Keep   Keep
	Over   *Window
}

// Keep is KEEP (DENSE_RANK FIRST or LAST).
type Keep uint8

// The forms of KEEP.
const (
	KeepAll Keep = iota
	KeepFirst
	KeepLast
)

// Window is an OVER clause.
type Window struct {
	PartitionBy []Expr
	OrderBy     []Order
	// Frame is nil for the default frame.
	Frame *Frame
}

// Frame is ROWS or RANGE between two bounds.
type Frame struct {
	Range    bool
	From, To Bound
}

// Bound is an offset from the current row, negative for PRECEDING. Unbounded stands for the partition's edge.
type Bound struct {
	Unbounded bool
	Offset    int
}

// Case is a searched CASE; readers spell a simple one with Equal. Else may be nil.
type Case struct {
	Whens []When
	Else  Expr
}

// When is an arm of a Case.
type When struct{ Cond, Then Expr }

// Cast converts a value as the dialect does.
type Cast struct {
	Dialect Dialect
	Value   Expr
	To      Type
}

// Subquery is a query inside an expression. It may read the columns of the queries around it.
type Subquery struct {
	Kind SubqueryKind
	// Operands are the left side of IN.
	Operands []Expr
	Query    Query
}

// SubqueryKind says how a subquery is used.
type SubqueryKind uint8

// The uses of a subquery.
const (
	ScalarSubquery SubqueryKind = iota
	ExistsSubquery
	InSubquery
)

// Refused stands for an expression that could not be read. Its finding passes to any load that needs the value.
type Refused struct{ Finding finding.Finding }

func (*Column) expr()    {}
func (*Star) expr()      {}
func (*Literal) expr()   {}
func (*Param) expr()     {}
func (*Variable) expr()  {}
func (*Clock) expr()     {}
func (*NextValue) expr() {}
func (*RowNumber) expr() {}
func (*RowID) expr()     {}
func (*RowCount) expr()  {}
func (*Operation) expr() {}
func (*Interval) expr()  {}
func (*Call) expr()      {}
func (*Case) expr()      {}
func (*Cast) expr()      {}
func (*Subquery) expr()  {}
func (*Refused) expr()   {}
