package syntax

import (
	"cmp"
	"slices"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// inlineView is a query that a statement writes through: inner joins of tables, with a filter.
type inlineView struct {
	at        lex.Token
	alias     string
	items     []program.Item
	relations []program.Relation
	filter    program.Expr
}

func readInlineView(in *lex.Reader) *inlineView {
	view := &inlineView{at: in.Peek()}
	block, ok := query.Select(in.Group()).(*program.Select)
	if !ok || block.From == nil || block.Distinct || block.Aggregates() || block.Limit != nil || numbersRows(block) {
		view.refuse()
	}
	view.alias, view.items = alias(in), block.Items
	view.flatten(block.From)
	view.filter = program.AllOf(view.filter, block.Where)
	return view
}

// numbersRows reports whether a query's values depend on its other rows, so that a filter cannot be moved into it.
func numbersRows(block *program.Select) bool {
	depends := func(e program.Expr) bool {
		call, _ := e.(*program.Call)
		name, _ := e.(*query.Name)
		return call != nil && call.Over != nil || name != nil && name.Path[0] == "rownum"
	}
	return program.Contains(block.Where, depends) ||
		slices.ContainsFunc(block.Items, func(item program.Item) bool { return program.Contains(item.Value, depends) })
}

func (v *inlineView) refuse() {
	lex.Fail(lex.Unsupported, v.at, "writing through this inline view is not supported; write to the table itself, with MERGE or EXISTS")
}

func (v *inlineView) flatten(relation program.Relation) {
	join, ok := relation.(*program.Join)
	if !ok {
		v.relations = append(v.relations, relation)
		return
	}
	if join.Kind != program.InnerJoin || join.Using != nil {
		v.refuse()
	}
	v.flatten(join.Left)
	v.flatten(join.Right)
	v.filter = program.AllOf(v.filter, join.On)
}

// column returns what one of the view's columns stands for, or nil if it has none of that name.
func (v *inlineView) column(name string) program.Expr {
	for _, item := range v.items {
		if source, ok := item.Value.(*query.Name); item.Name == name || ok && item.Name == "" && source.Path[len(source.Path)-1] == name {
			return item.Value
		}
	}
	if query.HasStar(v.items) && len(v.relations) == 1 {
		return &query.Name{Path: []string{name}}
	}
	return nil
}

// rename rewrites the names in an expression. A subquery is refused, since its names may be its own.
func (v *inlineView) rename(e program.Expr, change func(*query.Name) program.Expr) program.Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *query.Name:
		return change(e)
	case *program.Subquery, *TupleItem, *query.NamedArg:
		v.refuse()
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return v.rename(operand, change) })
}

func (v *inlineView) expand(e program.Expr) program.Expr {
	return v.rename(e, func(name *query.Name) program.Expr {
		if len(name.Path) == 1 || name.Path[0] == v.alias {
			return cmp.Or(v.column(name.Path[len(name.Path)-1]), program.Expr(name))
		}
		return name
	})
}

// base returns which table a column of the view belongs to, and its name there.
func (v *inlineView) base(column string) (int, string) {
	name, ok := v.column(column).(*query.Name)
	index := slices.IndexFunc(v.relations, func(relation program.Relation) bool {
		scan, isTable := relation.(*program.Scan)
		return ok && isTable && (len(v.relations) == 1 || len(name.Path) == 2 && name.Path[0] == cmp.Or(scan.Alias, scan.Table.Name))
	})
	if index < 0 {
		v.refuse()
	}
	return index, name.Path[len(name.Path)-1]
}

// updateOfView reads UPDATE (SELECT ...) as a MERGE. Oracle demands that each row of the table match at most once.
func (p *parser) updateOfView(in *lex.Reader) Statement {
	view := readInlineView(in)
	set := p.assignments(in, program.TableName{})
	updated, _ := view.base(set[0].Column)
	scan := view.relations[updated].(*program.Scan)
	for i, assignment := range set {
		index, column := view.base(assignment.Column)
		if index != updated {
			view.refuse()
		}
		set[i] = program.Assignment{Column: column, Value: view.expand(assignment.Value)}
		p.written(scan.Table, column)
	}
	filter := view.expand(where(in))
	others := slices.Delete(view.relations, updated, updated+1)
	switch {
	case len(others) == 0:
		return &Write{Step: &program.Update{Table: scan.Table, Alias: scan.Alias, Set: set, Where: program.AllOf(view.filter, filter)}}
	case len(others) > 1 || view.filter == nil:
		view.refuse()
	}
	return &Write{Step: &program.Merge{Table: scan.Table, Alias: scan.Alias, Using: others[0], On: view.filter, Set: set, UpdateWhere: filter}}
}

func (p *parser) deleteOfView(in *lex.Reader) Statement {
	view := readInlineView(in)
	scan, ok := view.relations[0].(*program.Scan)
	if !ok || len(view.relations) > 1 {
		view.refuse()
	}
	p.written(scan.Table)
	return &Write{Step: &program.Delete{Table: scan.Table, Alias: scan.Alias, Where: program.AllOf(view.filter, view.expand(where(in)))}}
}

// mergeIntoView reads MERGE INTO (SELECT * FROM t WHERE ...), and returns the filter as a further test for a match.
func (p *parser) mergeIntoView(in *lex.Reader, merge *program.Merge) program.Expr {
	view := readInlineView(in)
	scan, ok := view.relations[0].(*program.Scan)
	renames := slices.ContainsFunc(view.items, func(item program.Item) bool { return item.Name != "" })
	if !ok || len(view.relations) > 1 || renames || view.alias == "" || !query.HasStar(view.items) && insertsByPosition(in) {
		view.refuse()
	}
	merge.Table, merge.Alias = scan.Table, view.alias
	p.written(scan.Table)
	return view.rename(view.filter, func(name *query.Name) program.Expr {
		if len(name.Path) == 2 && name.Path[0] == cmp.Or(scan.Alias, scan.Table.Name) {
			return &query.Name{Path: []string{view.alias, name.Path[1]}}
		}
		return &OfTarget{Name: name}
	})
}

// OfTarget is a name that, if it is a column, is one of a MERGE's target.
type OfTarget struct {
	program.Expr
	Name *query.Name
}

func insertsByPosition(in *lex.Reader) bool {
	for ahead := *in; !ahead.Done(); ahead.At++ {
		if ahead.Sees("insert", "values") {
			return true
		}
	}
	return false
}
