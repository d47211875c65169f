package steps

import (
	"slices"

	"scd2hive/translate/program"
)

func isA[T program.Expr](e program.Expr) bool {
	_, ok := e.(T)
	return ok
}

func call(name string, args ...program.Expr) *program.Call {
	return &program.Call{Name: name, Args: args}
}

func equal(a, b program.Expr) program.Expr { return program.Apply(program.Equal, a, b) }

func isNull(e program.Expr) program.Expr { return program.Apply(program.IsNull, e) }

func notNull(e program.Expr) program.Expr { return program.Apply(program.Not, isNull(e)) }

func exceeds(e program.Expr, n int) program.Expr {
	return program.Apply(program.Greater, e, program.Int(n))
}

func scalar(value program.Expr, from program.Relation, where program.Expr) program.Expr {
	return &program.Subquery{Query: &program.Select{Items: []program.Item{{Name: "value", Value: value}}, From: from, Where: where}}
}

func exists(from program.Relation, where program.Expr) program.Expr {
	return &program.Subquery{Kind: program.ExistsSubquery, Query: &program.Select{Items: one(), From: from, Where: where}}
}

func one() []program.Item { return []program.Item{{Name: "one", Value: program.Int(1)}} }

func typedNull(t program.Type) program.Expr {
	if t.Kind == program.UnknownType || t.Kind == program.BooleanType {
		return program.Null()
	}
	return &program.Cast{Value: program.Null(), To: t}
}

func over(c *program.Call, partition []program.Expr, order []program.Order) *program.Call {
	c.Over = &program.Window{PartitionBy: partition, OrderBy: order}
	return c
}

// thenBy completes an order with the values that it lacks.
func thenBy(order []program.Order, values ...program.Expr) []program.Order {
	order = slices.Clip(order)
	for _, value := range values {
		if !slices.ContainsFunc(order, func(o program.Order) bool { return program.EqualExpr(o.Value, value) }) {
			order = append(order, program.Order{Value: value})
		}
	}
	return order
}

func product(left, right program.Relation) program.Relation {
	switch {
	case left == nil:
		return right
	case right == nil:
		return left
	}
	return &program.Join{Left: left, Right: right}
}

func unionAll(left, right program.Query) program.Query {
	if left == nil {
		return right
	}
	return &program.SetOp{Kind: program.UnionAll, Left: left, Right: right}
}

func valuesOf(items []program.Item) []program.Expr {
	values := make([]program.Expr, len(items))
	for i, item := range items {
		values[i] = item.Value
	}
	return values
}

func indexOfItem(items []program.Item, name string) int {
	return slices.IndexFunc(items, func(item program.Item) bool { return item.Name == name })
}

// columnsOf returns items that read each column of a query under an alias.
func columnsOf(query program.Query, alias string) []program.Item {
	types := program.ColumnTypes(query)
	var items []program.Item
	for i, item := range program.Items(query) {
		items = append(items, program.Item{Name: item.Name, Value: &program.Column{Table: alias, Name: item.Name, Type: types[i]}})
	}
	return items
}

// selectAll returns a block that reads all of a query.
func selectAll(query program.Query, alias string) *program.Select {
	return &program.Select{Items: columnsOf(query, alias), From: &program.Derived{Query: query, Alias: alias}}
}

// expose makes a value an item of a block, unless it is one, and returns its column under an alias.
func expose(block *program.Select, alias, name string, value program.Expr) *program.Column {
	i := slices.IndexFunc(block.Items, func(item program.Item) bool { return program.EqualExpr(item.Value, value) })
	if i < 0 {
		if column, ok := value.(*program.Column); ok {
			name = column.Name
		}
		name = unused(name, func(name string) bool { return indexOfItem(block.Items, name) >= 0 })
		i, block.Items = len(block.Items), append(slices.Clip(block.Items), program.Item{Name: name, Value: value})
	}
	return &program.Column{Table: alias, Name: block.Items[i].Name, Type: program.TypeOf(value)}
}

// substitute replaces the outermost parts for which change gives a value. It does not enter a subquery's query.
func substitute(e program.Expr, change func(program.Expr) program.Expr) program.Expr {
	if e == nil {
		return nil
	}
	if changed := change(e); changed != nil {
		return changed
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return substitute(operand, change) })
}

// redirecting returns a rewriter that replaces the columns of some aliases, in subqueries too.
func redirecting(aliases []string, to func(*program.Column) program.Expr) *program.Rewriter {
	return &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if column, ok := e.(*program.Column); ok && slices.Contains(aliases, column.Table) {
			return to(column)
		}
		return e
	}}
}

// columnsRead returns the distinct columns of an alias that expressions read, in subqueries too.
func columnsRead(alias string, exprs ...program.Expr) []program.Expr {
	var columns []program.Expr
	seen := map[string]bool{}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok && column.Table == alias && !seen[column.Name] {
			seen[column.Name], columns = true, append(columns, column)
		}
	}}
	for _, e := range exprs {
		visitor.Expr(e)
	}
	return columns
}

func columnNames(columns []program.Expr) []string {
	var names []string
	for _, column := range columns {
		names = append(names, column.(*program.Column).Name)
	}
	return names
}

func reads(e program.Expr, alias string) bool { return len(columnsRead(alias, e)) > 0 }

func queryReads(query program.Query, alias string) bool {
	return reads(&program.Subquery{Query: query}, alias)
}

func relationReads(relation program.Relation, alias string) bool {
	return queryReads(&program.Select{From: relation}, alias)
}

func aliasesOf(relation program.Relation) []string {
	var aliases []string
	for _, member := range program.Members(relation) {
		aliases = append(aliases, program.Alias(member))
	}
	return aliases
}

func overlap(a, b []string) bool {
	return slices.ContainsFunc(a, func(name string) bool { return slices.Contains(b, name) })
}

// mapOutput copies a block, with a change to the expressions that are evaluated after its WHERE clause.
func mapOutput(block *program.Select, change func(program.Expr) program.Expr) *program.Select {
	mapped := *block
	mapped.Items, mapped.GroupBy, mapped.OrderBy = slices.Clone(block.Items), slices.Clone(block.GroupBy), slices.Clone(block.OrderBy)
	for i := range mapped.Items {
		mapped.Items[i].Value = change(mapped.Items[i].Value)
	}
	for i := range mapped.GroupBy {
		mapped.GroupBy[i] = change(mapped.GroupBy[i])
	}
	for i := range mapped.OrderBy {
		mapped.OrderBy[i].Value = change(mapped.OrderBy[i].Value)
	}
	if block.Having != nil {
		mapped.Having = change(block.Having)
	}
	return &mapped
}

func output(block *program.Select) []program.Expr {
	var exprs []program.Expr
	mapOutput(block, func(e program.Expr) program.Expr {
		exprs = append(exprs, e)
		return e
	})
	return exprs
}

func anyContains(exprs []program.Expr, matches func(program.Expr) bool) bool {
	return slices.ContainsFunc(exprs, func(e program.Expr) bool { return program.Contains(e, matches) })
}

func isAggregate(e program.Expr) bool {
	c, ok := e.(*program.Call)
	return ok && c.IsAggregate()
}

func isWindow(e program.Expr) bool {
	c, ok := e.(*program.Call)
	return ok && c.Over != nil
}

// isVolatile reports whether a call may give another value each time. Nothing says that an unknown function does not.
func isVolatile(e program.Expr) bool {
	c, ok := e.(*program.Call)
	return ok && (c.Function() == nil || c.Function().Is(program.Volatile))
}

func countsRows(block *program.Select) bool {
	return anyContains(append(output(block), block.Where), isA[*program.RowNumber])
}

// isSimple reports whether a block gives a row for each one that passes its filter, whatever the other rows are.
func isSimple(block *program.Select) bool {
	return !block.Distinct && block.Limit == nil && !block.Aggregates() && !anyContains(output(block), isWindow) && !countsRows(block)
}

func foldsAllRows(block *program.Select) bool { return block.Aggregates() && len(block.GroupBy) == 0 }

// rowOfValues returns the block of a query that is one row, from no table.
func rowOfValues(query program.Query) (*program.Select, bool) {
	block, ok := query.(*program.Select)
	return block, ok && block.From == nil && block.Where == nil && isSimple(block)
}

func givesOneRow(query program.Query) bool {
	block, ok := query.(*program.Select)
	_, values := rowOfValues(query)
	return values || ok && foldsAllRows(block) && block.Having == nil && (block.Limit == nil || isInt(block.Limit, 1))
}

func givesAtMostOneRow(query program.Query) bool {
	block, ok := query.(*program.Select)
	if !ok {
		return false
	}
	bound, _, _ := rowBound(block.Where)
	return block.From == nil || foldsAllRows(block) || isInt(block.Limit, 1) || isInt(bound, 1)
}

// rowBound takes an upper bound on ROWNUM out of a condition. It fails on any other use of ROWNUM.
func rowBound(where program.Expr) (bound, rest program.Expr, ok bool) {
	for _, condition := range program.Conjuncts(where) {
		if !program.Contains(condition, isA[*program.RowNumber]) {
			rest = program.AllOf(rest, condition)
			continue
		}
		test, isTest := condition.(*program.Operation)
		if !isTest || len(test.Args) != 2 || !isA[*program.RowNumber](test.Args[0]) || bound != nil {
			return nil, where, false
		}
		switch n, whole := intOf(test.Args[1]); {
		case whole && (test.Op == program.LessOrEqual || test.Op == program.Equal && n == 1):
			bound = program.Int(n)
		case whole && test.Op == program.Less:
			bound = program.Int(n - 1)
		default:
			return nil, where, false
		}
	}
	return bound, rest, true
}

// withSortKeys adds to a query the values by which its rows are sorted, and returns their order under an alias.
// A block that only filters and calculates keeps the order of what it reads.
func withSortKeys(query program.Query, alias string) (program.Query, []program.Order) {
	block, ok := query.(*program.Select)
	if !ok {
		return query, nil
	}
	wider, order := *block, slices.Clone(block.OrderBy)
	if derived, ok := block.From.(*program.Derived); ok && len(order) == 0 && !block.Distinct && !block.Aggregates() {
		inner := *derived
		inner.Query, order = withSortKeys(derived.Query, derived.Alias)
		wider.From = &inner
	}
	for i := range order {
		order[i].Value = expose(&wider, alias, "sort_key", order[i].Value)
	}
	return &wider, order
}
