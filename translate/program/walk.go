package program

import "slices"

// Operands returns the expressions directly below e. It does not enter a subquery's query.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Operation:
		return e.Args
	case *Subquery:
		return e.Operands
	case *Call:
		if e.Over == nil && len(e.Within) == 0 {
			return e.Args
		}
	case *Cast:
		return []Expr{e.Value}
	case *Case:
		operands := make([]Expr, 0, 2*len(e.Whens)+1)
		anyOperand(e, func(operand Expr) bool {
			operands = append(operands, operand)
			return false
		})
		return operands
	case *Interval:
		return []Expr{e.Amount}
	default:
		return nil
	}
	var operands []Expr
	MapOperands(e, func(operand Expr) Expr {
		operands = append(operands, operand)
		return operand
	})
	return operands
}

// MapOperands returns a copy of e with change applied to each of its Operands, in order. A leaf is returned as it is.
func MapOperands(e Expr, change func(Expr) Expr) Expr {
	switch e := e.(type) {
	case *Operation:
		return &Operation{Op: e.Op, Args: mapList(e.Args, change)}
	case *Interval:
		return &Interval{Amount: change(e.Amount), Unit: e.Unit}
	case *Cast:
		return &Cast{Dialect: e.Dialect, Value: change(e.Value), To: e.To}
	case *Subquery:
		return &Subquery{Kind: e.Kind, Operands: mapList(e.Operands, change), Query: e.Query}
	case *Case:
		whens := make([]When, len(e.Whens))
		for i, when := range e.Whens {
			whens[i] = When{Cond: change(when.Cond), Then: change(when.Then)}
		}
		return &Case{Whens: whens, Else: mapOptional(e.Else, change)}
	case *Call:
		call := *e
		call.Args = mapList(e.Args, change)
		call.Within = mapOrders(e.Within, change)
		if e.Over != nil {
			call.Over = &Window{PartitionBy: mapList(e.Over.PartitionBy, change), OrderBy: mapOrders(e.Over.OrderBy, change), Frame: e.Over.Frame}
		}
		return &call
	}
	return e
}

// anyOperand reports whether a test holds for one of e's Operands, without listing them.
func anyOperand(e Expr, test func(Expr) bool) bool {
	switch e := e.(type) {
	case *Case:
		for _, when := range e.Whens {
			if test(when.Cond) || test(when.Then) {
				return true
			}
		}
		return e.Else != nil && test(e.Else)
	case *Cast:
		return test(e.Value)
	}
	return slices.ContainsFunc(Operands(e), test)
}

// Contains reports whether e or anything below it matches. It does not enter a subquery's query.
func Contains(e Expr, matches func(Expr) bool) bool {
	return e != nil && (matches(e) || anyOperand(e, func(operand Expr) bool { return Contains(operand, matches) }))
}

// Visitor walks whole trees, subqueries included. Either function may be nil.
type Visitor struct {
	OnExpr func(Expr)
	OnScan func(*Scan)
	// seen keeps the walk linear where subtrees are shared: each query is visited once.
	seen map[Query]bool
}

// Expr visits e and all below it.
func (v *Visitor) Expr(e Expr) {
	if e == nil {
		return
	}
	if v.OnExpr != nil {
		v.OnExpr(e)
	}
	anyOperand(e, func(operand Expr) bool {
		v.Expr(operand)
		return false
	})
	if subquery, ok := e.(*Subquery); ok {
		v.Query(subquery.Query)
	}
}

// Query visits a query.
func (v *Visitor) Query(query Query) {
	if v.seen[query] {
		return
	}
	if v.seen == nil {
		v.seen = map[Query]bool{}
	}
	v.seen[query] = true
	switch q := query.(type) {
	case *SetOp:
		v.Query(q.Left)
		v.Query(q.Right)
	case *Select:
		v.Relation(q.From)
		for _, item := range q.Items {
			v.Expr(item.Value)
		}
		v.exprs(q.Where, q.Having, q.Limit)
		v.exprs(q.GroupBy...)
		for _, order := range q.OrderBy {
			v.Expr(order.Value)
		}
	}
}

// Relation visits a FROM clause.
func (v *Visitor) Relation(relation Relation) {
	switch r := relation.(type) {
	case *Scan:
		if v.OnScan != nil {
			v.OnScan(r)
		}
	case *Derived:
		v.Query(r.Query)
	case *Join:
		v.Relation(r.Left)
		v.Relation(r.Right)
		v.Expr(r.On)
	}
}

// Step visits what a step itself reads, not the steps nested in it.
func (v *Visitor) Step(step Step) {
	switch s := step.(type) {
	case *Insert:
		v.Query(s.Query)
	case *Update:
		v.assignments(s.Set)
		v.Expr(s.Where)
	case *Delete:
		v.Expr(s.Where)
	case *Merge:
		v.Relation(s.Using)
		v.exprs(s.On, s.UpdateWhere, s.DeleteWhere, s.InsertWhere)
		v.assignments(s.Set)
		v.assignments(s.Insert)
	case *ForEach:
		v.Query(s.Query)
	case *If:
		v.Expr(s.Cond)
	case *Assign:
		v.Expr(s.Value)
	case *Fetch:
		v.Query(s.Query)
	case *Stop:
		v.Query(s.Rows)
	}
}

func (v *Visitor) exprs(list ...Expr) {
	for _, e := range list {
		v.Expr(e)
	}
}

func (v *Visitor) assignments(list []Assignment) {
	for _, assignment := range list {
		v.Expr(assignment.Value)
	}
}

// Rewriter copies whole trees from the leaves up, subqueries included. Any function may be nil.
type Rewriter struct {
	// OnExpr gets each expression after its operands have been rewritten.
	OnExpr func(Expr) Expr
	OnScan func(*Scan) Relation
	// OnDerived gets each derived relation after its query has been rewritten.
	OnDerived func(*Derived) Relation
	done      map[Query]Query
}

// Expr rewrites an expression.
func (r *Rewriter) Expr(e Expr) Expr {
	if e == nil {
		return nil
	}
	e = MapOperands(e, r.Expr)
	if subquery, ok := e.(*Subquery); ok {
		subquery.Query = r.Query(subquery.Query)
	}
	if r.OnExpr != nil {
		return r.OnExpr(e)
	}
	return e
}

// Query rewrites a query. Shared queries stay shared.
func (r *Rewriter) Query(query Query) Query {
	if result, ok := r.done[query]; ok {
		return result
	}
	var result Query
	switch q := query.(type) {
	case *SetOp:
		result = &SetOp{Kind: q.Kind, Left: r.Query(q.Left), Right: r.Query(q.Right)}
	case *Select:
		items := make([]Item, len(q.Items))
		for i, item := range q.Items {
			items[i] = Item{Name: item.Name, Value: r.Expr(item.Value)}
		}
		result = &Select{
			Distinct: q.Distinct, Items: items, From: r.Relation(q.From), Where: r.Expr(q.Where),
			GroupBy: mapList(q.GroupBy, r.Expr), Having: r.Expr(q.Having),
			OrderBy: mapOrders(q.OrderBy, r.Expr), Limit: r.Expr(q.Limit),
		}
	}
	if r.done == nil {
		r.done = map[Query]Query{}
	}
	r.done[query] = result
	return result
}

// Relation rewrites a FROM clause.
func (r *Rewriter) Relation(relation Relation) Relation {
	switch rel := relation.(type) {
	case *Scan:
		if r.OnScan != nil {
			return r.OnScan(rel)
		}
	case *Derived:
		derived := &Derived{Query: r.Query(rel.Query), Alias: rel.Alias}
		if r.OnDerived != nil {
			return r.OnDerived(derived)
		}
		return derived
	case *Join:
		join := *rel
		join.Left, join.Right, join.On = r.Relation(rel.Left), r.Relation(rel.Right), r.Expr(rel.On)
		return &join
	}
	return relation
}

// Assignments rewrites the values of a list.
func (r *Rewriter) Assignments(list []Assignment) []Assignment {
	var result []Assignment
	for _, assignment := range list {
		result = append(result, Assignment{Column: assignment.Column, Value: r.Expr(assignment.Value)})
	}
	return result
}

// Step rewrites what a step itself reads. Steps nested in it stay as they are.
func (r *Rewriter) Step(step Step) Step {
	switch s := step.(type) {
	case *Insert:
		return &Insert{Header: s.Header, Table: s.Table, Columns: s.Columns, Query: r.Query(s.Query)}
	case *Update:
		return &Update{Header: s.Header, Table: s.Table, Alias: s.Alias, Set: r.Assignments(s.Set), Where: r.Expr(s.Where)}
	case *Delete:
		return &Delete{Header: s.Header, Table: s.Table, Alias: s.Alias, Where: r.Expr(s.Where)}
	case *Merge:
		return &Merge{
			Header: s.Header, Table: s.Table, Alias: s.Alias, Using: r.Relation(s.Using), On: r.Expr(s.On),
			Set: r.Assignments(s.Set), UpdateWhere: r.Expr(s.UpdateWhere), DeleteWhere: r.Expr(s.DeleteWhere),
			Insert: r.Assignments(s.Insert), InsertWhere: r.Expr(s.InsertWhere), LastWins: s.LastWins,
			Arrival: s.Arrival, Replaces: s.Replaces,
		}
	case *ForEach:
		return &ForEach{Header: s.Header, Alias: s.Alias, Query: r.Query(s.Query), Body: s.Body}
	case *If:
		return &If{Header: s.Header, Cond: r.Expr(s.Cond), Then: s.Then, Else: s.Else}
	case *Assign:
		return &Assign{Header: s.Header, Variable: s.Variable, Value: r.Expr(s.Value)}
	case *Stop:
		return &Stop{Header: s.Header, Rows: r.Query(s.Rows), Problem: s.Problem, OnDuplicates: s.OnDuplicates}
	case *Fetch:
		return &Fetch{Header: s.Header, Into: s.Into, Query: r.Query(s.Query), Found: s.Found}
	}
	return step
}

// Steps rewrites steps and those nested in them.
func (r *Rewriter) Steps(steps []Step) []Step {
	var result []Step
	for _, step := range steps {
		step = r.Step(step)
		switch s := step.(type) {
		case *ForEach:
			s.Body = r.Steps(s.Body)
		case *If:
			s.Then, s.Else = r.Steps(s.Then), r.Steps(s.Else)
		}
		result = append(result, step)
	}
	return result
}

func mapOptional(e Expr, change func(Expr) Expr) Expr {
	if e == nil {
		return nil
	}
	return change(e)
}

func mapList(list []Expr, change func(Expr) Expr) []Expr {
	if len(list) == 0 {
		return nil
	}
	result := make([]Expr, len(list))
	for i, e := range list {
		result[i] = change(e)
	}
	return result
}

func mapOrders(orders []Order, change func(Expr) Expr) []Order {
	var result []Order
	for _, order := range orders {
		order.Value = change(order.Value)
		result = append(result, order)
	}
	return result
}

// Members returns the scans and derived relations of a FROM clause, from left to right.
func Members(relation Relation) []Relation { return appendMembers(nil, relation) }

func appendMembers(list []Relation, relation Relation) []Relation {
	switch r := relation.(type) {
	case nil:
		return list
	case *Join:
		return appendMembers(appendMembers(list, r.Left), r.Right)
	}
	return append(list, relation)
}

// Alias returns the alias of a scan or a derived relation.
func Alias(relation Relation) string {
	switch r := relation.(type) {
	case *Scan:
		return r.Alias
	case *Derived:
		return r.Alias
	}
	return ""
}
