package hql

// Relation is what a query can read: a Table (which may be a CTE), a *Select, a UnionAll, a With, a LateralView or a
// VerbatimQuery.
type Relation interface{ print(*printer) }

// Select is one query block.
type Select struct {
	Distinct bool
	Items    []Item
	From     []From
	Where    Expr
	GroupBy  []Expr
	Having   Expr
	OrderBy  []Expr
	// Limit is zero for all rows.
	Limit int
	// MustMatch marks a filter on one table that stops the script if it leaves no row.
	MustMatch bool
	// Landed holds what must be checked before the block is run. It is not printed.
	Landed []*LandedRead
}

// Item is an entry of a select list. Its name may be empty.
type Item struct {
	Value Expr
	Name  string
}

// From is a relation of a FROM clause, with its join to those before it. An inner join with no On is a cross join.
type From struct {
	Relation Relation
	Alias    string
	Join     Join
	On       Expr
}

// Join says which unmatched rows a join keeps.
type Join uint8

// The kinds of join.
const (
	InnerJoin Join = iota
	LeftJoin
	RightJoin
	FullJoin
)

// UnionAll combines queries by position.
type UnionAll []Relation

// With is a query that reads named ones.
type With struct {
	CTEs []CTE
	Body Relation
}

// CTE is a named query. Its heading is made of comment lines.
type CTE struct {
	Name, Heading string
	Body          Relation
}

// LateralView gives the rows that a function such as explode makes of each row before it.
type LateralView struct {
	Function Expr
	Columns  []string
}

// VerbatimQuery is a query as someone wrote it, with no closing semicolon.
type VerbatimQuery string

func from(relation Relation, alias string) From { return From{Relation: relation, Alias: alias} }

func (f From) joined(join Join, on Expr) From {
	f.Join, f.On = join, on
	return f
}

func selectFrom(items []Item, from ...From) *Select { return &Select{Items: items, From: from} }

func (s *Select) where(condition Expr) *Select {
	s.Where = condition
	return s
}

// unnamed makes a select list of values that keep their own names, or need none.
func unnamed(values ...Expr) []Item {
	return mapped(values, func(e Expr) Item { return Item{Value: e} })
}

func refs(alias string, columns ...string) []Expr {
	return mapped(columns, func(column string) Expr { return Ref(alias, column) })
}

func columnsOf(alias string, columns ...string) []Item { return unnamed(refs(alias, columns...)...) }
