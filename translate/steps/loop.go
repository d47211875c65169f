package steps

import (
	"maps"
	"slices"

	"scd2hive/translate/program"
)

// loop is a cursor loop, of which each statement runs once, for all passes together.
//
// The passes are the rows of a work table. It starts with the cursor's columns, and gains one for each value that the
// body works out. That gives what the loop gives as long as no pass uses what another one wrote, which a guard checks.
type loop struct {
	outer *loop
	stem  string
	// passes is read under alias, which is the same for all loops: an inner one's table has the outer one's columns too.
	passes *stored
	alias  string
	// numberName is the column that numbers the passes, in the cursor's order if ordered says that it has one.
	numberName string
	ordered    bool
	// picksOneRow says that the cursor looks like the lookup of a setting.
	picksOneRow bool
	// inSequence says that each pass has a round to itself, as far as the rounds go.
	inSequence bool
	// cursor holds the cursor's columns, and order those that sort it.
	cursor []program.Expr
	order  []program.Expr
	// watched are the tables that the outermost loop both writes and reads. Alone are those of them that a single
	// statement touches, in a way that needs no guard.
	watched, alone map[program.TableName]bool
	log            *accessLog
	// group and round are set if the rows of a key take turns.
	group, round program.Expr
}

func (l *loop) scan() program.Relation { return l.passes.scan(l.alias) }

func (l *loop) number() *program.Column { return l.passes.column(l.alias, l.numberName) }

func (l *loop) watches(name program.TableName) bool { return l.watched[name] && !l.alone[name] }

// sampleColumns is how many columns a guard shows of a row, beyond those at fault.
const sampleColumns = 3

// sample is a few columns by which a person can find a pass's row.
func (l *loop) sample() []program.Item {
	block := &program.Select{}
	for _, column := range l.cursor[:min(len(l.cursor), sampleColumns)] {
		expose(block, "", "", column)
	}
	if len(block.Items) == 0 {
		return one()
	}
	return block.Items
}

// around returns the number of the outer loop's pass, as a list that is empty if there is no such loop.
func (l *loop) around() []program.Expr {
	if l.outer == nil {
		return nil
	}
	return []program.Expr{l.outer.number()}
}

// widen adds columns to the passes, and returns them. From must give each pass once.
func (r *rewriter) widen(purpose string, from program.Relation, items ...program.Item) []program.Expr {
	l := r.loop
	wider := &program.Select{Items: l.passes.items(l.alias), From: from}
	taken := make(map[string]bool, len(wider.Items))
	for _, item := range wider.Items {
		taken[item.Name] = true
	}
	for _, item := range items {
		item.Name = unused(plainName(item.Name), func(name string) bool { return taken[name] })
		taken[item.Name], wider.Items = true, append(wider.Items, item)
	}
	passes := r.store(l.stem, "each row of the loop, with "+purpose, wider)
	passes.widens, l.passes = l.passes, passes
	columns := make([]program.Expr, len(items))
	for i, item := range wider.Items[len(wider.Items)-len(items):] {
		columns[i] = passes.column(l.alias, item.Name)
		r.noteWhole(columns[i], item.Value)
	}
	return columns
}

func (r *rewriter) forEach(s *program.ForEach) {
	query := r.resolveQuery(s.Query)
	if r.unrolled(s, query) {
		return
	}
	query = r.resolver(&program.Assign{}).storeNumbered(query) // its repeated parts are stored already
	carry := r.carrying(s)
	r.steps(carry.before)
	r.begin(&s.Header)
	outer, path, before := r.loop, r.path, r.variables
	l := r.open(s, query, carry.body)
	r.loop, r.path, l.picksOneRow = l, nil, outer == nil && picksOneRow(s.Query)
	starts, rounds := r.plan(s, carry)
	all, mark := l.passes, l.log.mark()
	var ends []ending
	for round := 1; round <= rounds; round++ {
		if r.begin(&s.Header); rounds > 1 {
			l.passes = r.store(l.stem, "the rows of the loop that come in turn "+program.Int(round).Text+" for their key",
				&program.Select{Items: all.items(l.alias), From: all.scan(l.alias), Where: equal(l.round, program.Int(round))})
		}
		r.variables = maps.Clone(before)
		maps.Copy(r.variables, starts)
		r.steps(carry.body)
		ends = append(ends, r.ending(s, carry))
	}
	r.begin(&s.Header)
	if l.passes = all; outer != nil || !givesAtMostOneRow(query) {
		r.guardIndependence(mark)
	}
	delete(r.rows, s.Alias)
	r.loop, r.path, r.variables = outer, path, before
	r.close(s, carry, ends)
}

// picksOneRow reports whether a query reads one table, in no order, and only where columns equal given values.
func picksOneRow(query program.Query) bool {
	block, ok := query.(*program.Select)
	if !ok || block.Where == nil || len(block.OrderBy) > 0 || !isSimple(block) {
		return false
	}
	scan, ok := block.From.(*program.Scan)
	return ok && !slices.ContainsFunc(program.Conjuncts(block.Where), func(condition program.Expr) bool {
		test, ok := condition.(*program.Operation)
		return !ok || test.Op != program.Equal || reads(test.Args[0], scan.Alias) == reads(test.Args[1], scan.Alias)
	})
}

// maxUnrolled bounds the constant rows for each of which a loop's body is written out.
const maxUnrolled = 32

// unrolled runs the body once for each row, if the rows are constants. Its passes may then depend on one another.
func (r *rewriter) unrolled(s *program.ForEach, query program.Query) bool {
	var rows []*program.Select
	for pending := []program.Query{query}; len(pending) > 0; {
		next := pending[0]
		if set, ok := next.(*program.SetOp); ok && set.Kind == program.UnionAll {
			pending = append([]program.Query{set.Left, set.Right}, pending[1:]...)
			continue
		}
		row, ok := rowOfValues(next)
		if !ok || len(rows) == maxUnrolled {
			return false
		}
		rows, pending = append(rows, row), pending[1:]
	}
	types := program.ColumnTypes(query)
	for _, row := range rows {
		r.begin(&s.Header)
		values := map[string]program.Expr{}
		for i, value := range r.drawOnce(valuesOf(row.Items)) {
			name := program.Items(query)[i].Name
			values[name] = r.keep(name, convertible(value, types[i]))
		}
		r.rows[s.Alias] = values
		r.steps(s.Body)
	}
	delete(r.rows, s.Alias)
	return true
}

// open stores the passes, with the columns of the cursor that the body reads.
func (r *rewriter) open(s *program.ForEach, query program.Query, body []program.Step) *loop {
	l := &loop{outer: r.loop, stem: s.Alias + "_rows", alias: r.names.alias("pass"), numberName: r.names.column("pass_no"), log: &accessLog{}}
	alias := r.names.alias("q")
	query, order := withSortKeys(query, alias)
	rows := selectAll(r.forPasses(query), alias)
	passes := &program.Select{From: rows.From}
	if l.ordered = len(order) > 0; l.outer != nil {
		passes.Items = l.outer.passes.items(l.alias)
		passes.From = &program.Join{Left: l.outer.scan(), Right: rows.From, On: equal(r.lateral().numberIn(alias), l.outer.number())}
		l.numberName = unused(r.names.column(plainName(s.Alias)+"_no"), func(name string) bool { return indexOfItem(passes.Items, name) >= 0 })
		l.log, l.watched, l.alone = l.outer.log, l.outer.watched, l.outer.alone
	} else {
		l.watched, l.alone = r.watchedTables(body, l.ordered)
	}
	used := map[string]bool{}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok && column.Table == s.Alias {
			used[column.Name] = true
		}
	}}
	program.EachStep(body, func(step program.Step) { visitor.Step(plainStep(step)) })
	r.rows[s.Alias] = map[string]program.Expr{}
	for _, key := range order {
		l.order = append(l.order, expose(passes, l.alias, "", key.Value))
	}
	for _, item := range rows.Items {
		if used[item.Name] {
			column := expose(passes, l.alias, "", item.Value)
			r.rows[s.Alias][item.Name], l.cursor, order = column, append(l.cursor, column), thenBy(order, item.Value)
		}
	}
	order = slices.Concat(thenBy(nil, l.around()...), order)
	if len(order) == 0 {
		order = thenBy(nil, rows.Items[0].Value)
	}
	passes.Items = append(passes.Items, program.Item{Name: l.numberName, Value: over(call("row_number"), nil, order)})
	l.passes = r.store(l.stem, "the rows of the loop", passes)
	return l
}
