package graph

// LinkKind is the part that a link plays for the stage it enters.
type LinkKind int

// The kinds of link.
const (
	Stream LinkKind = iota
	Reference
	Reject // rows on which the stage before it failed, or that a Lookup did not match
)

// Failure is what a Lookup does with a row that finds no match.
type Failure string

// The failure modes. A link that is not a reference into a Lookup has none.
const (
	Continue  Failure = "continue"
	Drop      Failure = "drop"
	RejectRow Failure = "reject"
	Fail      Failure = "fail"
)

// Link carries rows from one stage to another, or control from one step of a sequence to the next.
type Link struct {
	Name string
	Kind LinkKind
	Pos  Position
	// From is nil on a link that enters a container's body, and To on one that leaves it.
	From, To *Stage
	Columns  []Column
	// Propagates is runtime column propagation: columns that are not declared flow as well.
	Propagates bool

	// Set by the stage that the link leaves.
	SourceProperties Properties
	Constraint       string
	Otherwise        bool // takes the rows that no earlier output of the Transformer took
	RowLimit         int  // the job aborts after this many rows; 0 is no limit
	Read             *Access
	ReadFile         *File
	InnerSource      string   // the link of a container's body that this one continues
	Trigger          *Trigger // in a sequence

	// Set by the stage that the link enters.
	TargetProperties Properties
	OnMiss           Failure
	Condition        string // the lookup is tried only for rows that meet it
	OnConditionMiss  Failure
	AllMatches       bool // a lookup returns every match, not only the first
	Partitioning     Partitioning
	Sort             []SortKey
	SortByLocale     bool // the link sort goes by a collation or by EBCDIC
	SortUnique       bool // the link sort keeps one row per key
	Write            *Access
	WriteFile        *File
	InnerTarget      string // the link of a container's body that this one continues as
}

// Partitioning is how the rows of a link are divided among the nodes of a parallel job.
type Partitioning struct {
	Method PartitionMethod
	Keys   []string // of a hash, modulus or range
}

// PartitionMethod is DataStage's own word for a method. Others than these go by keys.
type PartitionMethod string

// The methods that have no keys.
const (
	Auto       PartitionMethod = ""
	Same       PartitionMethod = "same"
	Entire     PartitionMethod = "entire"
	Random     PartitionMethod = "random"
	RoundRobin PartitionMethod = "roundrobin"
)

// SortKey is one key of a sort on a link.
type SortKey struct {
	Column          string
	Descending      bool
	CaseInsensitive bool
	NullsLast       bool
}

// Column is a column of a link or table definition.
type Column struct {
	Name     string
	Type     DataType
	Nullable bool
	Key      bool
	// Caseless says that a lookup matches KeyExpression in any letter case.
	Caseless bool
	// Derivation is an expression, "link.COLUMN", a marker such as "ChangeCode()", or empty for the input column of the same name.
	Derivation    string
	KeyExpression string // on a reference link, the value that this column must equal
	Expire        string // on the update link of a Slowly Changing Dimension stage, the value of an expired row
	SCDPurpose    int    // 0 is none; what the other numbers mean is unverified
}

// DataType is the declared type of a column or variable.
type DataType struct {
	SQL       SQLType
	Precision int
	Scale     int
	Extended  bool // Unicode, microseconds or unsigned, by type
}

// SQLType is an ODBC type code.
type SQLType int

// The ODBC types that DataStage offers.
const (
	UnknownType   SQLType = 0
	Char          SQLType = 1
	Numeric       SQLType = 2
	Decimal       SQLType = 3
	Integer       SQLType = 4
	SmallInt      SQLType = 5
	Float         SQLType = 6
	Real          SQLType = 7
	Double        SQLType = 8
	Date          SQLType = 9
	Time          SQLType = 10
	Timestamp     SQLType = 11
	VarChar       SQLType = 12
	LongVarChar   SQLType = -1
	Binary        SQLType = -2
	VarBinary     SQLType = -3
	LongVarBinary SQLType = -4
	BigInt        SQLType = -5
	TinyInt       SQLType = -6
	Bit           SQLType = -7
	NChar         SQLType = -8
	NVarChar      SQLType = -9
	LongNVarChar  SQLType = -10
)

// TriggerKind says when a sequence follows a link.
type TriggerKind int

// The kinds of trigger, with DataStage's own numbers.
const (
	Unconditional TriggerKind = iota
	OnOtherwise
	OnOK
	OnFailed
	OnWarning
	OnUserStatus
	OnCustom
	OnReturnValue
)

// Trigger is the condition on a link of a sequence.
type Trigger struct {
	Kind       TriggerKind
	Expression string
}
