package program

import "slices"

// EqualExpr reports whether two expressions are the same tree. Either may be nil. The types that binding adds to columns,
// parameters and variables do not count, nor does the place of a refusal.
func EqualExpr(a, b Expr) bool {
	if column, ok := a.(*Column); ok {
		other, ok := b.(*Column)
		return ok && column.Name == other.Name && column.Table == other.Table
	}
	return new(comparison).expr(a, b)
}

// EqualQuery reports whether two queries are the same tree, aliases and names included.
func EqualQuery(a, b Query) bool { return new(comparison).query(a, b) }

// IndexExpr returns the position of the first expression in a list that equals e, or -1.
func IndexExpr(list []Expr, e Expr) int {
	return slices.IndexFunc(list, func(other Expr) bool { return EqualExpr(other, e) })
}

// ExprMap maps trees to values. It is for a few of them, since it compares with each. The zero value is empty.
type ExprMap[V any] struct {
	keys   []Expr
	values []V
}

// Len is the number of trees.
func (m *ExprMap[V]) Len() int { return len(m.keys) }

// Get returns the value of an equal tree, if there is one.
func (m *ExprMap[V]) Get(key Expr) (value V, ok bool) {
	if i := IndexExpr(m.keys, key); i >= 0 {
		return m.values[i], true
	}
	return value, false
}

// Ensure returns the value of an equal tree, or else makes and keeps one.
func (m *ExprMap[V]) Ensure(key Expr, create func() V) V {
	value, ok := m.Get(key)
	if !ok {
		value = create()
		m.keys, m.values = append(m.keys, key), append(m.values, value)
	}
	return value
}

// comparison remembers the pairs that it has found equal, and so stays linear where subtrees are shared.
type comparison struct {
	visits  int
	exprs   map[[2]Expr]bool
	queries map[[2]Query]bool
}

func (c *comparison) remembers() bool {
	if c.visits++; c.visits == plainVisits {
		c.exprs, c.queries = map[[2]Expr]bool{}, map[[2]Query]bool{}
	}
	return c.exprs != nil
}

func (c *comparison) expr(a, b Expr) bool {
	if a == b || c.exprs[[2]Expr{a, b}] {
		return true
	}
	equal := c.node(a, b) && slices.EqualFunc(Operands(a), Operands(b), c.expr)
	if equal && c.remembers() {
		c.exprs[[2]Expr{a, b}] = true
	}
	return equal
}

// node compares all but the operands.
func (c *comparison) node(a, other Expr) bool {
	switch a := a.(type) {
	case *Column:
		b, ok := other.(*Column)
		return ok && a.Table == b.Table && a.Name == b.Name
	case *Param:
		b, ok := other.(*Param)
		return ok && a.Name == b.Name
	case *Variable:
		b, ok := other.(*Variable)
		return ok && a.Name == b.Name
	case *Literal:
		return equalLeaf(a, other)
	case *Star:
		return equalLeaf(a, other)
	case *Clock:
		return equalLeaf(a, other)
	case *NextValue:
		return equalLeaf(a, other)
	case *RowNumber:
		return equalLeaf(a, other)
	case *RowID:
		return equalLeaf(a, other)
	case *RowCount:
		return equalLeaf(a, other)
	case *Operation:
		b, ok := other.(*Operation)
		return ok && a.Op == b.Op
	case *Interval:
		b, ok := other.(*Interval)
		return ok && a.Unit == b.Unit
	case *Case:
		b, ok := other.(*Case)
		return ok && len(a.Whens) == len(b.Whens)
	case *Cast:
		b, ok := other.(*Cast)
		return ok && a.Dialect == b.Dialect && a.To == b.To
	case *Call:
		b, ok := other.(*Call)
		return ok && a.Dialect == b.Dialect && a.Name == b.Name && a.Distinct == b.Distinct && a.IgnoreNulls == b.IgnoreNulls &&
			a.Keep == b.Keep && len(a.Args) == len(b.Args) && equalDirections(a.Within, b.Within) && equalWindows(a.Over, b.Over)
	case *Subquery:
		b, ok := other.(*Subquery)
		return ok && a.Kind == b.Kind && c.query(a.Query, b.Query)
	case *Refused:
		b, ok := other.(*Refused)
		return ok && a.Finding.Message == b.Finding.Message
	}
	return false
}

func equalLeaf[Leaf comparable](a *Leaf, other Expr) bool {
	b, ok := any(other).(*Leaf)
	return ok && *a == *b
}

func equalDirections(a, b []Order) bool {
	return slices.EqualFunc(a, b, func(a, b Order) bool { return a.Descending == b.Descending && a.NullsFirst == b.NullsFirst })
}

func equalWindows(a, b *Window) bool {
	if a == nil || b == nil {
		return a == b
	}
	return equalDirections(a.OrderBy, b.OrderBy) && (a.Frame == b.Frame || a.Frame != nil && b.Frame != nil && *a.Frame == *b.Frame)
}

func (c *comparison) query(a, other Query) bool {
	if a == other || c.queries[[2]Query{a, other}] {
		return true
	}
	equal := false
	switch a := a.(type) {
	case *SetOp:
		b, ok := other.(*SetOp)
		equal = ok && a.Kind == b.Kind && c.query(a.Left, b.Left) && c.query(a.Right, b.Right)
	case *Select:
		b, ok := other.(*Select)
		equal = ok && a.Distinct == b.Distinct && c.relation(a.From, b.From) &&
			slices.EqualFunc(a.Items, b.Items, func(a, b Item) bool { return itemName(a) == itemName(b) && c.expr(a.Value, b.Value) }) &&
			c.expr(a.Where, b.Where) && slices.EqualFunc(a.GroupBy, b.GroupBy, c.expr) && c.expr(a.Having, b.Having) &&
			equalDirections(a.OrderBy, b.OrderBy) && c.expr(a.Limit, b.Limit) &&
			slices.EqualFunc(a.OrderBy, b.OrderBy, func(a, b Order) bool { return c.expr(a.Value, b.Value) })
	}
	if equal && c.remembers() {
		c.queries[[2]Query{a, other}] = true
	}
	return equal
}

func itemName(item Item) string {
	if column, ok := item.Value.(*Column); ok && item.Name == "" {
		return column.Name
	}
	return item.Name
}

func (c *comparison) relation(a, other Relation) bool {
	switch a := a.(type) {
	case *Scan:
		b, ok := other.(*Scan)
		return ok && a.Table == b.Table && a.Alias == b.Alias
	case *Derived:
		b, ok := other.(*Derived)
		return ok && a.Alias == b.Alias && c.query(a.Query, b.Query)
	case *Join:
		b, ok := other.(*Join)
		return ok && a.Kind == b.Kind && a.FirstMatch == b.FirstMatch && slices.Equal(a.Using, b.Using) &&
			c.relation(a.Left, b.Left) && c.relation(a.Right, b.Right) && c.expr(a.On, b.On)
	}
	return a == other
}
