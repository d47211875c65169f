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
	// qualifying says that bare names are being tied to the target, which cannot be done within a subquery.
	qualifying bool
}

func readInlineView(in *lex.Reader) *inlineView {
	at := in.Peek()
	rows := query.Select(in.Group())
	return newInlineView(at, rows, alias(in))
}

func newInlineView(at lex.Token, rows program.Query, alias string) *inlineView {
	view := &inlineView{at: at}
	block, ok := rows.(*program.Select)
	if !ok || block.From == nil || block.Distinct || block.Aggregates() || block.Limit != nil || numbersRows(block) {
		view.refuse()
	}
	view.alias, view.items = alias, block.Items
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
	case *program.Subquery, *TupleItem:
		if v.keepsNames() && !v.qualifying {
			return e
		}
		v.refuse()
	case *query.NamedArg:
		v.refuse()
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return v.rename(operand, change) })
}

// keepsNames reports whether every name means the same inside the view as outside it.
func (v *inlineView) keepsNames() bool {
	scan, ok := v.relations[0].(*program.Scan)
	return ok && len(v.relations) == 1 && (v.alias == "" || v.alias == cmp.Or(scan.Alias, scan.Table.Name)) &&
		!slices.ContainsFunc(v.items, func(item program.Item) bool { return item.Name != "" })
}

// takeAlias gives a view's only table the view's alias, so that the statement's subqueries can name it.
func (v *inlineView) takeAlias() {
	scan, ok := v.relations[0].(*program.Scan)
	nested := func(e program.Expr) bool { _, ok := e.(*program.Subquery); return ok }
	if !ok || len(v.relations) > 1 || v.alias == "" || program.Contains(v.filter, nested) ||
		slices.ContainsFunc(v.items, func(item program.Item) bool { return item.Name != "" }) {
		return
	}
	requalified := func(name *query.Name) program.Expr {
		if len(name.Path) == 2 && name.Path[0] == cmp.Or(scan.Alias, scan.Table.Name) {
			return &query.Name{Path: []string{v.alias, name.Path[1]}}
		}
		return name
	}
	v.filter, v.items = v.rename(v.filter, requalified), slices.Clone(v.items)
	for i, item := range v.items {
		v.items[i].Value = v.rename(item.Value, requalified)
	}
	v.relations[0] = &program.Scan{Table: scan.Table, Alias: v.alias}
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

func (p *parser) updateOfView(in *lex.Reader) Statement {
	view := readInlineView(in)
	set := p.assignments(in, program.TableName{})
	step := view.update(set, where(in))
	table, _ := program.Written(step)
	for _, assignment := range set {
		p.written(table, assignment.Column)
	}
	return finish(in, &Write{Step: step})
}

// update reads an UPDATE of a join as a MERGE. Oracle demands that each row of the table match at most once.
// It renames the columns of set in place.
func (v *inlineView) update(set []program.Assignment, where program.Expr) program.Step {
	if hasSubquery(set, where) {
		v.takeAlias()
	}
	updated, _ := v.base(set[0].Column)
	scan := v.relations[updated].(*program.Scan)
	for i, assignment := range set {
		index, column := v.base(assignment.Column)
		if index != updated {
			v.refuse()
		}
		set[i] = program.Assignment{Column: column, Value: v.expand(assignment.Value)}
	}
	filter := v.expand(where)
	others := slices.Delete(v.relations, updated, updated+1)
	if len(others) == 0 {
		return &program.Update{Table: scan.Table, Alias: scan.Alias, Set: set, Where: program.AllOf(v.filter, filter)}
	}
	if v.filter == nil {
		v.refuse()
	}
	using := others[0]
	for _, other := range others[1:] {
		using = &program.Join{Left: using, Right: other}
	}
	return &program.Merge{Table: scan.Table, Alias: scan.Alias, Using: using, On: v.filter, Set: set, UpdateWhere: filter}
}

func hasSubquery(set []program.Assignment, where program.Expr) (found bool) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		switch e.(type) {
		case *program.Subquery, *TupleItem:
			found = true
		}
	}}).Step(&program.Update{Set: set, Where: where})
	return found
}

func (p *parser) deleteOfView(in *lex.Reader) Statement {
	view := readInlineView(in)
	step := view.delete(where(in))
	p.written(step.Table)
	return finish(in, &Write{Step: step})
}

func (v *inlineView) delete(where program.Expr) *program.Delete {
	if hasSubquery(nil, where) {
		v.takeAlias()
	}
	scan, ok := v.relations[0].(*program.Scan)
	if !ok || len(v.relations) > 1 {
		v.refuse()
	}
	return &program.Delete{Table: scan.Table, Alias: scan.Alias, Where: program.AllOf(v.filter, v.expand(where))}
}

// ThroughView turns a write on a view that filters, joins or renames into one on its table. It returns nil if it cannot.
func ThroughView(step program.Step, view program.View) (through program.Step) {
	_ = lex.Catch(func() {
		v := newInlineView(lex.Token{}, view.Query, view.Name.Name)
		if view.Columns != nil && (query.HasStar(v.items) || len(view.Columns) != len(v.items)) {
			return
		}
		v.items = slices.Clone(v.items)
		for i, item := range v.items {
			if view.Columns != nil {
				v.items[i].Name = view.Columns[i]
			}
			if name, ok := item.Value.(*query.Name); ok && name.Path[len(name.Path)-1] == v.items[i].Name {
				v.items[i].Name = ""
			}
		}
		if v.filter == nil && !slices.ContainsFunc(v.items, func(item program.Item) bool { return item.Name != "" }) {
			return
		}
		switch s := step.(type) {
		case *program.Update:
			v.alias = cmp.Or(s.Alias, v.alias)
			through = v.update(slices.Clone(s.Set), s.Where)
		case *program.Delete:
			v.alias = cmp.Or(s.Alias, v.alias)
			through = v.delete(s.Where)
		case *program.Insert:
			through = v.insert(s)
		}
	})
	return through
}

func (v *inlineView) insert(step *program.Insert) *program.Insert {
	scan, ok := v.relations[0].(*program.Scan)
	if !ok || len(v.relations) > 1 {
		v.refuse()
	}
	columns := slices.Clone(step.Columns)
	for _, item := range v.items {
		if name, ok := item.Value.(*query.Name); step.Columns == nil && ok {
			columns = append(columns, cmp.Or(item.Name, name.Path[len(name.Path)-1]))
		} else if step.Columns == nil && (len(v.items) > 1 || !query.HasStar(v.items)) {
			v.refuse()
		}
	}
	for i, column := range columns {
		_, columns[i] = v.base(column)
	}
	return &program.Insert{Table: scan.Table, Columns: columns, Query: step.Query}
}

// mergeIntoView reads MERGE INTO (SELECT * FROM t WHERE ...), and returns the filter as a further test for a match.
func (p *parser) mergeIntoView(in *lex.Reader, merge *program.Merge) program.Expr {
	view := readInlineView(in)
	scan, ok := view.relations[0].(*program.Scan)
	renames := slices.ContainsFunc(view.items, func(item program.Item) bool { return item.Name != "" })
	if !ok || len(view.relations) > 1 || renames || view.alias == "" || !query.HasStar(view.items) && insertsByPosition(in) {
		view.refuse()
	}
	merge.Table, merge.Alias, view.qualifying = scan.Table, view.alias, true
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
