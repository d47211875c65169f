package survey

import (
	"slices"

	"scd2hive/translate/program"
)

// Blocks answers questions about queries, once for each.
type Blocks struct {
	// Followed are the tables whose rows are followed: the target and the work tables that depend on it.
	Followed map[program.TableName]bool
	known    map[program.Query]*Block
	prints   map[Input]string
}

// Block is what can be told from a query's text.
type Block struct {
	// Followed and Outside say which kinds of table it reads, at any depth.
	Followed, Outside bool
	// Free are the columns that it reads from the queries and loops around it.
	Free []*program.Column
	// Folds says that its rows are not simply those of its FROM clause, filtered.
	Folds bool
}

// Input is one place where rows come in from outside: a table, or a query over such tables that must stay whole.
type Input struct {
	Scan  *program.Scan
	Query program.Query
}

// Of describes a query.
func (b *Blocks) Of(query program.Query) *Block {
	if block, ok := b.known[query]; ok {
		return block
	}
	block := &Block{}
	switch q := query.(type) {
	case *program.SetOp:
		block.include(b.Of(q.Left))
		block.include(b.Of(q.Right))
		block.Folds = true
	case *program.Select:
		b.describe(q, block)
	}
	b.known[query] = block
	return block
}

func (block *Block) include(inner *Block) {
	block.Followed, block.Outside = block.Followed || inner.Followed, block.Outside || inner.Outside
	block.Free = append(block.Free, inner.Free...)
}

func (b *Blocks) describe(q *program.Select, block *Block) {
	block.Folds = q.Limit != nil
	for _, e := range ownExpressions(q) {
		program.Contains(e, func(e program.Expr) bool {
			switch e := e.(type) {
			case *program.Column:
				block.Free = append(block.Free, e)
			case *program.Subquery:
				block.include(b.Of(e.Query))
			case *program.Call:
				block.Folds = block.Folds || e.IsAggregate() || e.Over != nil && !IsRowCounter(e)
			}
			return false
		})
	}
	block.Folds = block.Folds || hasFullJoin(q.From) || program.Contains(q.Where, func(e program.Expr) bool {
		_, counts := e.(*program.RowNumber)
		return counts
	})
	var aliases []string
	var outer []*program.Column
	for _, member := range program.Members(q.From) {
		aliases = append(aliases, program.Alias(member))
		switch member := member.(type) {
		case *program.Scan:
			block.include(&Block{Followed: b.Followed[member.Table], Outside: !b.Followed[member.Table]})
		case *program.Derived:
			inner := b.Of(member.Query)
			block.include(&Block{Followed: inner.Followed, Outside: inner.Outside})
			outer = append(outer, inner.Free...)
		}
	}
	block.Free = append(slices.DeleteFunc(block.Free, func(c *program.Column) bool { return slices.Contains(aliases, c.Table) }), outer...)
}

// IsRowCounter reports whether a call numbers all the rows of its query.
func IsRowCounter(call *program.Call) bool {
	return call.Name == "row_number" && call.Over != nil && len(call.Over.PartitionBy) == 0
}

func hasFullJoin(relation program.Relation) bool {
	join, ok := relation.(*program.Join)
	return ok && (join.Kind == program.FullJoin || hasFullJoin(join.Left) || hasFullJoin(join.Right))
}

func ownExpressions(q *program.Select) []program.Expr {
	list := append(joinConditions(q.From), q.Where, q.Having)
	for _, item := range q.Items {
		list = append(list, item.Value)
	}
	for _, order := range q.OrderBy {
		list = append(list, order.Value)
	}
	return append(list, q.GroupBy...)
}

func joinConditions(relation program.Relation) []program.Expr {
	join, ok := relation.(*program.Join)
	if !ok {
		return nil
	}
	return append(append(joinConditions(join.Left), joinConditions(join.Right)...), join.On)
}

// IsInput reports whether a query stays whole, as one input.
func (b *Blocks) IsInput(query program.Query) bool {
	block := b.Of(query)
	return block.Outside && !block.Followed && block.Folds && len(block.Free) == 0 && !b.IsScalar(query)
}

// IsScalar reports whether a query folds whole tables into one row, which is the same for every key.
func (b *Blocks) IsScalar(query program.Query) bool {
	q, ok := query.(*program.Select)
	return ok && b.Of(q).Folds && len(b.Of(q).Free) == 0 && q.Having == nil && q.Aggregates() &&
		!slices.ContainsFunc(q.GroupBy, func(e program.Expr) bool { return Rowless(q, e) == nil })
}

// Rowless returns what e, an expression of q, comes to if it reads no row, and else nil.
func Rowless(q *program.Select, e program.Expr) program.Expr { return new(unfolding).rowless(q, e) }

// unfolding counts the nodes of a value that is written out through the queries under it. Each may double it.
type unfolding struct{ nodes int }

const maxUnfolded = 2000

func (u *unfolding) rowless(q *program.Select, e program.Expr) program.Expr {
	rowless := true
	var resolve func(e program.Expr) program.Expr
	resolve = func(e program.Expr) program.Expr {
		switch e := e.(type) {
		case *program.Column:
			if derived := preserved(q.From, e.Table); derived != nil && rowless {
				if value := u.column(derived.Query, e.Name); value != nil {
					return value
				}
			}
			rowless = false
		case *program.Call:
			rowless = rowless && !e.IsAggregate() && e.Over == nil && len(e.Args) > 0 && !e.Is(program.Volatile)
		case *program.Subquery, *program.RowNumber, *program.RowID, *program.Refused:
			rowless = false
		}
		u.nodes++
		if rowless = rowless && u.nodes <= maxUnfolded; !rowless {
			return e
		}
		return program.MapOperands(e, resolve)
	}
	if e = resolve(e); !rowless {
		return nil
	}
	return e
}

// RowlessColumn is Rowless for a column of a query. A constant or the clock stays visible through a whole input.
func RowlessColumn(query program.Query, name string) program.Expr {
	return new(unfolding).column(query, name)
}

func (u *unfolding) column(query program.Query, name string) program.Expr {
	return u.at(query, slices.IndexFunc(program.Items(query), func(item program.Item) bool { return item.Name == name }))
}

func (u *unfolding) at(query program.Query, position int) program.Expr {
	switch q := query.(type) {
	case *program.SetOp:
		left := u.at(q.Left, position)
		if left == nil || q.Kind == program.Minus || q.Kind == program.Intersect {
			return left
		}
		if right := u.at(q.Right, position); right != nil && program.EqualExpr(left, right) {
			return left
		}
	case *program.Select:
		if position >= 0 && position < len(q.Items) {
			return u.rowless(q, q.Items[position].Value)
		}
	}
	return nil
}

// preserved returns the derived relation with this alias, unless an outer join can blank it.
func preserved(relation program.Relation, alias string) *program.Derived {
	switch r := relation.(type) {
	case *program.Derived:
		if r.Alias == alias {
			return r
		}
	case *program.Join:
		if found := preserved(r.Left, alias); found != nil && (r.Kind == program.InnerJoin || r.Kind == program.LeftJoin) {
			return found
		}
		if r.Kind == program.InnerJoin || r.Kind == program.RightJoin {
			return preserved(r.Right, alias)
		}
	}
	return nil
}

// Tables returns the tables that an input reads.
func (input Input) Tables() []program.TableName {
	if input.Scan != nil {
		return []program.TableName{input.Scan.Table}
	}
	var tables []program.TableName
	(&program.Visitor{OnScan: func(scan *program.Scan) { tables = union(tables, scan.Table) }}).Query(input.Query)
	return tables
}
