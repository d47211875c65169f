package program

// Query is a *Select or a *SetOp. WITH clauses are inlined as Derived relations.
type Query interface{ query() }

// Select is one query block. Joins written with (+) arrive as ANSI joins.
type Select struct {
	Distinct bool
	Items    []Item
	// From is nil for DUAL.
	From    Relation
	Where   Expr
	GroupBy []Expr
	Having  Expr
	OrderBy []Order
	// Limit is the row count of FETCH FIRST.
	Limit Expr
}

// Item is an output column. Once the project is bound, every item has a name that is unique in its query.
type Item struct {
	Name  string
	Value Expr
}

// Order is a sort key. Readers spell out their language's default for NULLs.
type Order struct {
	Value      Expr
	Descending bool
	NullsFirst bool
}

// SetOp combines two queries by position; the left one names the columns.
type SetOp struct {
	Kind        SetKind
	Left, Right Query
}

// SetKind is a set operator.
type SetKind uint8

// The set operators.
const (
	UnionAll SetKind = iota
	Union
	Minus
	Intersect
)

func (*Select) query() {}
func (*SetOp) query()  {}

// Relation is a *Scan, a *Derived or a *Join.
type Relation interface{ relation() }

// Scan reads a table.
type Scan struct {
	Table TableName
	Alias string
}

// Derived reads a query, which cannot see its neighbours in the FROM clause.
type Derived struct {
	Query Query
	Alias string
}

// Join joins two relations. A comma or CROSS JOIN is an inner join with no On.
type Join struct {
	Kind        JoinKind
	Left, Right Relation
	On          Expr
	// Using lists the columns of JOIN ... USING; binding turns it into On.
	Using []string
	// FirstMatch keeps one right row for each left row, as a DataStage Lookup does.
	FirstMatch bool
}

// JoinKind says which unmatched rows a join keeps.
type JoinKind uint8

// The kinds of join.
const (
	InnerJoin JoinKind = iota
	LeftJoin
	RightJoin
	FullJoin
)

func (*Scan) relation()    {}
func (*Derived) relation() {}
func (*Join) relation()    {}

// Items returns the output columns of a query's first block, which name the query's columns.
func Items(query Query) []Item {
	for {
		set, ok := query.(*SetOp)
		if !ok {
			return query.(*Select).Items
		}
		query = set.Left
	}
}
