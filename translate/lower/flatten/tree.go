package flatten

import (
	"slices"
	"strconv"

	"scd2hive/translate/program"
)

func call(name string, args ...program.Expr) *program.Call {
	return &program.Call{Name: name, Args: args}
}

func isNull(e program.Expr) program.Expr { return program.Apply(program.IsNull, e) }

func not(e program.Expr) program.Expr {
	if o, ok := e.(*program.Operation); ok && o.Op == program.Not {
		return o.Args[0]
	}
	return program.Apply(program.Not, e)
}

// onlyIf is NULL unless the condition holds or is nil.
func onlyIf(condition, value program.Expr) program.Expr {
	if condition == nil {
		return value
	}
	return &program.Case{Whens: []program.When{{Cond: condition, Then: value}}}
}

func ranking(name string, partition []program.Expr, order []program.Order) program.Expr {
	return &program.Call{Name: name, Over: &program.Window{PartitionBy: partition, OrderBy: order}}
}

func itemNames(query program.Query) []string {
	var names []string
	for _, item := range program.Items(query) {
		names = append(names, item.Name)
	}
	return names
}

func values(items []program.Item) []program.Expr {
	var list []program.Expr
	for _, item := range items {
		list = append(list, item.Value)
	}
	return list
}

func unusedName(name string, taken []string) string {
	candidate := name
	for n := 2; slices.Contains(taken, candidate); n++ {
		candidate = name + "_" + strconv.Itoa(n)
	}
	return candidate
}

// addItem adds a column to a block that is being built, and returns its name. A column keeps its own if it can.
func addItem(block *program.Select, name string, value program.Expr) string {
	if column, ok := value.(*program.Column); ok {
		name = column.Name
	}
	name = unusedName(name, itemNames(block))
	block.Items = append(slices.Clip(block.Items), program.Item{Name: name, Value: value})
	return name
}

// expose adds a column to the block of a new relation, and returns it as it is read from outside.
func expose(derived *program.Derived, name string, value program.Expr) *program.Column {
	return &program.Column{Table: derived.Alias, Name: addItem(derived.Query.(*program.Select), name, value), Type: program.TypeOf(value)}
}

func (f *flattener) derive(spelling string, query program.Query) *program.Derived {
	return &program.Derived{Query: query, Alias: f.alias(spelling)}
}

func columnOf(derived *program.Derived, name string) *program.Column {
	return &program.Column{Table: derived.Alias, Name: name}
}

// project selects columns of a relation.
func project(derived *program.Derived, names []string) *program.Select {
	block := &program.Select{From: derived}
	all, types := itemNames(derived.Query), program.ColumnTypes(derived.Query)
	for _, name := range names {
		column := columnOf(derived, name)
		if i := slices.Index(all, name); i >= 0 {
			column.Type = types[i]
		}
		block.Items = append(block.Items, program.Item{Name: name, Value: column})
	}
	return block
}

func (f *flattener) asBlock(query program.Query) *program.Select {
	if block, ok := query.(*program.Select); ok {
		return block
	}
	return project(f.derive("u", query), itemNames(query))
}

func aliasOf(leaf program.Relation) string {
	if derived, ok := leaf.(*program.Derived); ok {
		return derived.Alias
	}
	return leaf.(*program.Scan).Alias
}

// mapLeaves copies a FROM clause with its tables and derived queries changed.
func mapLeaves(relation program.Relation, change func(program.Relation) program.Relation) program.Relation {
	switch r := relation.(type) {
	case nil:
		return nil
	case *program.Join:
		join := *r
		join.Left, join.Right = mapLeaves(r.Left, change), mapLeaves(r.Right, change)
		return &join
	}
	return change(relation)
}

func aliasesOf(relation program.Relation) []string {
	var aliases []string
	mapLeaves(relation, func(leaf program.Relation) program.Relation {
		aliases = append(aliases, aliasOf(leaf))
		return leaf
	})
	return aliases
}

// joinsOf lists the joins of a FROM clause, each after those inside it.
func joinsOf(relation program.Relation) []*program.Join {
	join, ok := relation.(*program.Join)
	if !ok {
		return nil
	}
	return append(append(joinsOf(join.Left), joinsOf(join.Right)...), join)
}

// replacing copies a block with one part of its FROM clause replaced.
func replacing(block *program.Select, part, by program.Relation) *program.Select {
	var replace func(program.Relation) program.Relation
	replace = func(relation program.Relation) program.Relation {
		if relation == part {
			return by
		}
		if r, ok := relation.(*program.Join); ok {
			join := *r
			join.Left, join.Right = replace(r.Left), replace(r.Right)
			return &join
		}
		return relation
	}
	changed := *block
	changed.From = replace(block.From)
	return &changed
}

// mapExprs copies a block with each of its own expressions changed, join conditions included.
func mapExprs(block *program.Select, change func(program.Expr) program.Expr) *program.Select {
	optional := func(e program.Expr) program.Expr {
		if e == nil {
			return nil
		}
		return change(e)
	}
	changed := &program.Select{Distinct: block.Distinct, From: mapLeaves(block.From, func(leaf program.Relation) program.Relation { return leaf })}
	for _, item := range block.Items {
		changed.Items = append(changed.Items, program.Item{Name: item.Name, Value: change(item.Value)})
	}
	for _, join := range joinsOf(changed.From) {
		join.On = optional(join.On)
	}
	changed.Where = optional(block.Where)
	for _, key := range block.GroupBy {
		changed.GroupBy = append(changed.GroupBy, change(key))
	}
	changed.Having = optional(block.Having)
	for _, order := range block.OrderBy {
		order.Value = change(order.Value)
		changed.OrderBy = append(changed.OrderBy, order)
	}
	changed.Limit = optional(block.Limit)
	return changed
}

func expressions(block *program.Select) []program.Expr {
	var list []program.Expr
	mapExprs(block, func(e program.Expr) program.Expr {
		list = append(list, e)
		return e
	})
	return list
}

// substitute replaces the outermost parts of e for which replace returns something. It does not enter subqueries.
func substitute(e program.Expr, replace func(program.Expr) program.Expr) program.Expr {
	if e == nil {
		return nil
	}
	if replacement := replace(e); replacement != nil {
		return replacement
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return substitute(operand, replace) })
}

// redirect replaces the columns of some relations throughout a block's expressions, subqueries included.
func redirect(block *program.Select, aliases []string, replace func(*program.Column) program.Expr) *program.Select {
	return mapExprs(block, redirector(aliases, replace))
}

func redirector(aliases []string, replace func(*program.Column) program.Expr) func(program.Expr) program.Expr {
	done := map[[2]string]program.Expr{}
	rewriter := &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		column, ok := e.(*program.Column)
		if !ok || !slices.Contains(aliases, column.Table) {
			return e
		}
		key := [2]string{column.Table, column.Name}
		if done[key] == nil {
			done[key] = replace(column)
		}
		return done[key]
	}}
	return rewriter.Expr
}

func eachColumn(list []program.Expr, visit func(*program.Column)) {
	visitor := &program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok {
			visit(column)
		}
	}}
	for _, e := range list {
		visitor.Expr(e)
	}
}

// reads reports whether an expression or a subquery in it reads any of the relations.
func reads(e program.Expr, aliases []string) bool {
	found := false
	eachColumn([]program.Expr{e}, func(column *program.Column) { found = found || slices.Contains(aliases, column.Table) })
	return found
}

func anyContains(list []program.Expr, matches func(program.Expr) bool) bool {
	return slices.ContainsFunc(list, func(e program.Expr) bool { return program.Contains(e, matches) })
}

func isSubquery(e program.Expr) bool {
	_, ok := e.(*program.Subquery)
	return ok
}

func isRowNumber(e program.Expr) bool {
	_, ok := e.(*program.RowNumber)
	return ok
}

func isWindow(e program.Expr) bool {
	c, ok := e.(*program.Call)
	return ok && c.Over != nil
}

func isAggregate(e program.Expr) bool {
	c, ok := e.(*program.Call)
	return ok && c.IsAggregate()
}

// isSimple reports whether a block only joins, filters and calculates, row by row.
func isSimple(block *program.Select) bool {
	return !block.Distinct && !block.Aggregates() && block.Limit == nil &&
		!anyContains(expressions(block), func(e program.Expr) bool { return isWindow(e) || isRowNumber(e) })
}

// enclose moves a part of a block's FROM clause into a derived query, which gives the columns that the block reads.
// The caller may add a filter and more columns to that query, in terms of the part's own relations.
func enclose(block *program.Select, part program.Relation, derived *program.Derived) *program.Select {
	derived.Query.(*program.Select).From = part
	return redirect(replacing(block, part, derived), aliasesOf(part), func(column *program.Column) program.Expr { return expose(derived, "", column) })
}

// encloseRows is enclose for all that comes before grouping: FROM and WHERE.
func encloseRows(block *program.Select, derived *program.Derived) *program.Select {
	outer := *block
	derived.Query.(*program.Select).Where, outer.Where = block.Where, nil
	return enclose(&outer, block.From, derived)
}
