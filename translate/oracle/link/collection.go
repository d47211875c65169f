package link

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// collection is a PL/SQL table. It can be read if BULK COLLECT or a constructor has filled it, or if it only grows at its end.
type collection struct {
	name    string
	element *shape
	rows    *rowSet
	// wholeRows says that its elements are records. Otherwise they are the values of column.
	wholeRows bool
	column    string
	// listed are the elements that a constructor has given it, while listedIn is open.
	listed   []program.Expr
	listedIn *region
	// pile holds what has been appended since it was emptied, which empties counts, within so many loops.
	pile           *pile
	emptied        *deferred
	empties, loops int
	// extended says that EXTEND has made room, and lastPosition is where an element was last appended.
	extended     bool
	lastPosition string
}

// index is the counter of a loop over the rows behind one or more collections.
type index struct {
	rows *rowSet
	row  *row
	// elements holds the current element of each collection of records.
	elements map[*collection]*record
	// changed is the collection whose elements the loop sets fields of. loops counts the loops that its body is in.
	changed *collection
	loops   int
}

func (r *run) bulkCollect(rows *rowSet, into syntax.Into) {
	for i, target := range into.Targets {
		c := r.collectionTarget(target)
		c.rows, c.listed, c.pile, c.emptied = rows, nil, nil, nil
		c.wholeRows = len(into.Targets) == 1 && (c.element.kind == recordShape || c.element.kind == unknownShape && len(rows.columns) != 1)
		if !c.wholeRows && len(rows.columns) != len(into.Targets) {
			r.refuse(finding.Unsupported, "the query's columns are not known, or are not as many as the collections; a * needs its table's definition")
		}
		if !c.wholeRows {
			c.column = rows.columns[i]
		}
	}
}

func (r *run) collectionTarget(target program.Expr) *collection {
	found := r.target(target)
	if v, ok := found.(*variable); ok && v.typ.Kind == program.UnknownType && r.lookup(v.written) == found {
		found = &collection{name: v.written, element: &shape{kind: unknownShape}}
		r.redeclare(v.written, found)
	}
	c, ok := found.(*collection)
	if !ok {
		r.refuse(finding.Unsupported, "BULK COLLECT INTO names something that is not a collection")
	}
	return c
}

func (r *run) changeCollection(c *collection) {
	r.spoil(c, r.finding(finding.RowByRowOnly, "the collection %s is filled or changed element by element, and not by BULK COLLECT alone", c.name))
	r.harmless("it changes only a collection")
}

// element returns the record that holds c(i).
func (r *run) element(c *collection, args []program.Expr) *record {
	if c.rows != nil && c.rows.refusal != nil {
		panic(refusal{finding: *c.rows.refusal})
	}
	counter := r.counterOver(c, args)
	if counter == nil {
		r.refuse(finding.RowByRowOnly, "%s is read at a position other than that of a loop over all of it", c.name)
	}
	if counter.elements[c] == nil {
		rec := &record{name: c.name, columns: columnsNamed(c.rows.columns), row: counter.row, fields: map[string]*variable{}}
		if c.wholeRows && c.element.columns != nil {
			rec.columns, rec.table = c.element.columns, c.element.table
		}
		counter.elements[c] = rec
	}
	return counter.elements[c]
}

// counterOver returns the index in c(i), if it is that of a loop over c.
func (r *run) counterOver(c *collection, args []program.Expr) *index {
	if name, ok := firstArgument(args).(*query.Name); ok && len(args) == 1 && len(name.Path) == 1 {
		if counter, _ := r.lookup(name.Path[0]).(*index); counter != nil && counter.rows != nil && counter.rows == c.rows {
			return counter
		}
	}
	return nil
}

func firstArgument(args []program.Expr) program.Expr {
	if len(args) == 0 {
		return nil
	}
	return args[0]
}

func (r *run) count(c *collection) program.Expr {
	if c.listed != nil {
		return program.Int(len(r.listOf(c)))
	}
	count := program.Expr(nil)
	if why := r.try(func() {
		rows := &program.Derived{Query: r.queryOf(r.rowsOf(c)), Alias: r.unique("q")}
		count = &program.Subquery{Query: &program.Select{Items: []program.Item{{Value: &program.Call{Name: "count"}}}, From: rows}}
	}); why != nil {
		return &program.Refused{Finding: *why}
	}
	return count
}

// method returns the collection of c.name, where name is one of those given.
func (r *run) method(e program.Expr, names ...string) *collection {
	var path []string
	switch e := e.(type) {
	case *query.Name:
		path = e.Path
	case *program.Call:
		if len(e.Args) == 0 {
			path = r.callPath(e.Name)
		} else if e.Name == "nvl" && len(e.Args) == 2 {
			return r.method(e.Args[0], names...)
		}
	}
	if len(path) < 2 || !slices.Contains(names, path[len(path)-1]) {
		return nil
	}
	found, _ := r.resolve(path)
	c, _ := found.(*collection)
	return c
}

func isNumber(e program.Expr, text string) bool {
	literal, ok := e.(*program.Literal)
	return ok && literal.Kind == program.NumberLiteral && literal.Text == text
}

// iterated returns the collection that a loop's counter runs over from end to end, or nil.
func (r *run) iterated(loop *syntax.Loop) *collection {
	if loop.Collection != nil {
		c, _ := r.composite(loop.Collection).(*collection)
		return c
	}
	last, first := r.method(loop.To, "count", "last"), r.method(loop.From, "first")
	if last == nil && isNumber(loop.From, "1") {
		return r.countedBy(loop.To)
	}
	if last != nil && (isNumber(loop.From, "1") || first != nil && first.sharesRows(last)) {
		return last
	}
	return nil
}

func (c *collection) sharesRows(other *collection) bool {
	return c == other || c.pile != nil && c.pile == other.pile || c.rows != nil && c.rows == other.rows
}

// unguarded drops the test from IF c.COUNT > 0 THEN, if all that it guards is loops over c and steps that change nothing.
func (r *run) unguarded(statement syntax.Statement) syntax.Statement {
	guard, ok := statement.(*syntax.If)
	if !ok || !onlyReports(guard.Else) {
		return statement
	}
	test, ok := guard.Cond.(*program.Operation)
	if !ok || len(test.Args) != 2 || r.method(test.Args[0], "count") == nil {
		return statement
	}
	some := (test.Op == program.Greater || test.Op == program.NotEqual) && isNumber(test.Args[1], "0") ||
		test.Op == program.GreaterOrEqual && isNumber(test.Args[1], "1")
	for _, inner := range guard.Then {
		loop, isLoop := inner.(*syntax.Loop)
		overRows := isLoop && r.iterated(loop) != nil && r.iterated(loop).sharesRows(r.method(test.Args[0], "count"))
		some = some && (overRows || onlyReports([]syntax.Statement{inner}))
	}
	if !some {
		return statement
	}
	return &syntax.Block{Source: guard.Source, Body: guard.Then}
}

// onlyReports reports whether statements do no more than commit and print.
func onlyReports(statements []syntax.Statement) bool {
	return !slices.ContainsFunc(statements, func(statement syntax.Statement) bool {
		switch s := statement.(type) {
		case *syntax.Commit, *syntax.Harmless:
			return false
		case *syntax.Call:
			return harmlessCall(s.Call.Name) == ""
		}
		return true
	})
}
