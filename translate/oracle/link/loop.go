package link

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// loop is where EXIT and CONTINUE lead.
type loop struct {
	label      string
	exit, next target
}

func (r *run) exit(exit *syntax.Exit) {
	for _, l := range slices.Backward(r.loops) {
		if exit.Label != "" && exit.Label != l.label {
			continue
		}
		to := &l.exit
		if exit.Continue {
			to = &l.next
		}
		if exit.When == nil {
			r.jump(to)
		} else {
			r.choose(r.value(exit.When), func() { r.jump(to) }, func() {})
		}
		return
	}
	r.refuse(finding.UnparsedStatement, "EXIT or CONTINUE stands outside its loop")
}

func (r *run) loop(s *syntax.Loop) {
	l := &loop{label: s.Label}
	r.loops = append(slices.Clip(r.loops), l)
	r.enter(s.Label)
	var steps []program.Step
	// Only the loop's heading can be refused here: each statement of its body answers for itself.
	if why := r.try(func() { steps = r.collect(func() { r.recognisedLoop(s, l) }) }); why != nil {
		steps = r.refusedLoop(s, l, *why)
	}
	r.steps = append(r.steps, r.settle(steps, &l.exit)...)
}

func (r *run) recognisedLoop(s *syntax.Loop, l *loop) {
	s = withFetchOutsideBlock(r.withFetchDecided(s))
	fetch, _ := firstOf(s.Body).(*syntax.Fetch)
	always, _ := truth(r.expr(s.While, nil))
	switch {
	case s.Query != nil:
		r.recordLoop(s, l, nil, r.capture(s.Index, r.query(s.Query, nil)))
	case s.Cursor != nil:
		c := r.cursor(strings.Split(s.Cursor.Name, "."))
		r.open(&syntax.Open{Cursor: s.Cursor})
		r.recordLoop(s, l, c, c.rows)
	case s.Index != "" && r.iterated(s) != nil && r.iterated(s).listed != nil:
		counted := *s
		counted.From, counted.To = program.Int(1), program.Int(len(r.iterated(s).listed))
		r.countingLoop(&counted, l)
	case s.Index != "" && r.iterated(s) != nil:
		r.collectionLoop(s, l, r.iterated(s))
	case s.Index != "":
		r.countingLoop(s, l)
	case withoutChunks(s) != nil:
		r.statements(withoutChunks(s))
	case fetch == nil && r.isConstantWhile(s):
		r.constantWhile(s, l)
	case steppingOf(s) != nil:
		r.steppedLoop(steppingOf(s), l)
	case fetch == nil || s.While != nil && !always:
		r.refuse(finding.RowByRowOnly, "the loop does not run once for each row of a cursor")
	case fetch.Into.Bulk:
		r.batchLoop(s, l, fetch)
	default:
		r.fetchLoop(s, l, fetch)
	}
}

func (r *run) collectionLoop(s *syntax.Loop, l *loop, c *collection) {
	counter := &index{rows: r.rowsOf(c), elements: map[*collection]*record{}, loops: r.region.loops + 1}
	notes := r.notes
	r.notes = nil
	before := r.hold()
	r.notes = notes
	r.forEach(c.name, counter.rows, l, s.Body, func(current *row) {
		counter.row = current
		r.env.set(s.Index, counter)
	})
	if counter.changed != nil {
		r.keepChanges(counter, before)
	}
}

// withFetchOutsideBlock moves a fetch and its test out of a block that is a loop's whole body, and only adds handlers.
func withFetchOutsideBlock(s *syntax.Loop) *syntax.Loop {
	block, ok := firstOf(s.Body).(*syntax.Block)
	if !ok || s.Index != "" || len(block.Declarations) > 0 || len(block.Body) < 2 {
		return s
	}
	if fetch, ok := block.Body[0].(*syntax.Fetch); !ok || !exitsAtEnd(block.Body[1], fetch.Cursor) {
		return s
	}
	moved, rest := *s, *block
	rest.Body = block.Body[2:]
	moved.Body = slices.Concat(block.Body[:2], []syntax.Statement{&rest}, s.Body[1:])
	return &moved
}

func firstOf(statements []syntax.Statement) syntax.Statement {
	if len(statements) == 0 {
		return nil
	}
	return statements[0]
}

// forEach emits the loop. bind makes the current row known to the body.
func (r *run) forEach(name string, rows *rowSet, l *loop, body []syntax.Statement, bind func(*row)) {
	each := &program.ForEach{Query: r.queryOf(rows), Alias: r.freeAlias(name, nil)}
	each.Header = r.header()
	r.reserved = append(slices.Clip(r.reserved), each.Alias)
	r.forget(body)
	each.Body = r.branch(true, func() {
		r.steps = r.settle(r.collect(func() {
			bind(&row{alias: each.Alias, columns: rows.columns, start: r.hold()})
			r.statements(body)
		}), &l.next)
	})
	r.steps = append(r.steps, each)
}

func rowRecord(name string, current *row) *record {
	return &record{name: name, columns: columnsNamed(current.columns), row: current, fields: map[string]*variable{}}
}

// fetching marks a cursor as being on a loop's row, and returns the function that ends this.
func (c *cursor) fetching(current *row) func() {
	c.found, c.alias, c.rows.fetched = program.Bool(true), current.alias, true
	return func() { c.found, c.alias = program.Bool(false), "" }
}

func (r *run) recordLoop(s *syntax.Loop, l *loop, c *cursor, rows *rowSet) {
	if r.unrollRows(s, l, rows) {
		return
	}
	done := func() {}
	r.forEach(s.Index, rows, l, s.Body, func(current *row) {
		if r.env.set(s.Index, rowRecord(s.Index, current)); c != nil {
			done = c.fetching(current)
		}
	})
	done()
}

// fetchLoop reads LOOP FETCH ...; EXIT WHEN c%NOTFOUND; .... Within the body %FOUND is true, so the exit falls away.
func (r *run) fetchLoop(s *syntax.Loop, l *loop, fetch *syntax.Fetch) {
	c := r.cursor(fetch.Cursor)
	r.queryOf(c.rows)
	test := slices.IndexFunc(s.Body, func(statement syntax.Statement) bool { return exitsAtEnd(statement, fetch.Cursor) })
	if test < 0 || c.rows.fetched || r.region.loops > c.rows.region.loops {
		r.refuse(finding.RowByRowOnly, "the loop does not take each row of %s once and then stop", c.name)
	}
	if slices.ContainsFunc(s.Body[1:test], func(statement syntax.Statement) bool { return runsPastEnd(statement, fetch.Cursor) }) {
		r.note(finding.AssumedCode, "the loop tests %%NOTFOUND too late, so it handles its last row twice; the HQL handles it once")
	}
	rec := r.soleRecord(fetch.Into.Targets, len(c.rows.columns) != 1)
	if rec == nil && len(c.rows.columns) != len(fetch.Into.Targets) {
		r.refuse(finding.Unsupported, "the columns of %s are not known, or are not as many as the variables; a * needs its table's definition", c.name)
	}
	var done func()
	r.forEach(c.name, c.rows, l, s.Body[1:], func(current *row) {
		done, r.source = c.fetching(current), fetch.Origin()
		if rec != nil {
			r.copyRecord(rec, rowRecord(c.name, current))
			return
		}
		for i, target := range fetch.Into.Targets {
			r.assign(r.scalarTarget(target), &program.Column{Table: current.alias, Name: current.columns[i]})
		}
	})
	done()
}

// runsPastEnd reports whether a statement does anything after a fetch that has found no row.
func runsPastEnd(statement syntax.Statement, cursor []string) bool {
	if guard, ok := statement.(*syntax.If); ok && tests(guard.Cond, cursor, "found") {
		return !onlyReports(guard.Else)
	}
	return !onlyReports([]syntax.Statement{statement})
}

// exitsAtEnd reports whether a statement leaves its loop once the cursor has no more rows.
func exitsAtEnd(statement syntax.Statement, cursor []string) bool {
	exits := func(branch []syntax.Statement) bool {
		exit, ok := lastOf(branch).(*syntax.Exit)
		return ok && !exit.Continue && exit.When == nil && onlyReports(branch[:len(branch)-1])
	}
	switch s := statement.(type) {
	case *syntax.Exit:
		return !s.Continue && tests(s.When, cursor, "notfound")
	case *syntax.If:
		return tests(s.Cond, cursor, "notfound") && exits(s.Then) || tests(s.Cond, cursor, "found") && exits(s.Else)
	}
	return false
}

// tests reports whether a condition is the cursor's %FOUND or %NOTFOUND, however it is spelled.
func tests(condition program.Expr, cursor []string, attribute string) bool {
	switch e := condition.(type) {
	case *query.Attribute:
		return e.Name == attribute && slices.Equal(e.Cursor, cursor)
	case *program.Operation:
		if e.Op == program.Not {
			return tests(e.Args[0], cursor, map[string]string{"found": "notfound", "notfound": "found"}[attribute])
		}
		if e.Op == program.Or && attribute == "notfound" {
			return slices.ContainsFunc(e.Args, func(arg program.Expr) bool { return tests(arg, cursor, attribute) })
		}
	}
	return false
}

// withFetchesInLoops turns FETCH; WHILE c%FOUND LOOP ...; FETCH; END LOOP into the form that fetches once, at the top.
func withFetchesInLoops(list []syntax.Statement) []syntax.Statement {
	for i := 0; i+1 < len(list); i++ {
		first, _ := list[i].(*syntax.Fetch)
		loop, _ := list[i+1].(*syntax.Loop)
		if first == nil || loop == nil || loop.Index != "" {
			continue
		}
		if again, ok := lastOf(loop.Body).(*syntax.Fetch); ok && slices.Equal(again.Cursor, first.Cursor) && sameText(again, first) {
			turned := &syntax.Loop{Source: loop.Source, Label: loop.Label, Body: []syntax.Statement{first}}
			if loop.While != nil {
				turned.Body = append(turned.Body, &syntax.Exit{Source: loop.Source, When: program.Apply(program.Not, loop.While)})
			}
			turned.Body = append(turned.Body, loop.Body[:len(loop.Body)-1]...)
			list = slices.Concat(list[:i], []syntax.Statement{turned}, list[i+2:])
		}
	}
	return list
}

func sameText(a, b syntax.Statement) bool {
	squeezed := func(s syntax.Statement) string { return strings.Join(strings.Fields(s.Origin().Text), "") }
	return strings.EqualFold(squeezed(a), squeezed(b))
}

// batchLoop reads a loop around FETCH ... BULK COLLECT ... LIMIT as one batch of all the rows.
func (r *run) batchLoop(s *syntax.Loop, l *loop, fetch *syntax.Fetch) {
	var body []syntax.Statement
	ends, losesRows := false, false
	for i, statement := range s.Body[1:] {
		if !r.endsBatches(statement, fetch) {
			body = append(body, statement)
			continue
		}
		ends = true
		losesRows = losesRows || exitsAtEnd(statement, fetch.Cursor) && !onlyReports(s.Body[i+2:]) && fetch.Limited
	}
	if !ends {
		r.refuse(finding.RowByRowOnly, "the loop does not plainly stop after the cursor's last batch")
	}
	whole := *fetch
	whole.Limited = false
	r.fetch(&whole)
	steps := r.settle(r.collect(func() { r.statements(body) }), &l.next)
	if losesRows {
		annotate(steps, r.finding(finding.AssumedCode, "the loop leaves on %%NOTFOUND before it handles the last batch, and so loses rows; the HQL handles all"))
	}
	if l.exit.jumps > 0 {
		annotate(steps, r.finding(finding.RowByRowOnly, "the loop can end before its last batch"))
	}
	r.steps = append(r.steps, steps...)
}

// endsBatches reports whether a statement only leaves the loop on an empty or short batch.
func (r *run) endsBatches(statement syntax.Statement, fetch *syntax.Fetch) bool {
	var condition program.Expr
	switch s := statement.(type) {
	case *syntax.Exit:
		condition = s.When
	case *syntax.If:
		if exit, ok := lastOf(s.Then).(*syntax.Exit); !ok || exit.When != nil || !onlyReports(s.Then[:len(s.Then)-1]) || s.Else != nil {
			return false
		}
		condition = s.Cond
	}
	return isBatchEnd(condition, fetch, false)
}

func isBatchEnd(condition program.Expr, fetch *syntax.Fetch, negated bool) bool {
	test, ok := condition.(*program.Operation)
	switch {
	case !ok:
		return tests(condition, fetch.Cursor, map[bool]string{false: "notfound", true: "found"}[negated])
	case test.Op == program.Not:
		return isBatchEnd(test.Args[0], fetch, !negated)
	case test.Op == program.Or || test.Op == program.And:
		return !slices.ContainsFunc(test.Args, func(arg program.Expr) bool { return !isBatchEnd(arg, fetch, negated) })
	}
	var counted []string
	if call, isCall := test.Args[0].(*program.Call); isCall {
		counted = strings.Split(call.Name, ".")
	} else if name, isName := test.Args[0].(*query.Name); isName {
		counted = name.Path
	}
	few := test.Op == program.Equal && isNumber(test.Args[1], "0") || test.Op == program.Less
	return len(counted) > 1 && counted[len(counted)-1] == "count" && few != negated
}

// refusedLoop keeps the steps of a loop that cannot be translated, so that the tables it writes are reported.
func (r *run) refusedLoop(s *syntax.Loop, l *loop, why finding.Finding) []program.Step {
	if s.Query != nil || s.Cursor != nil {
		rec := &record{name: s.Index, fields: map[string]*variable{}}
		r.env.set(s.Index, rec)
		r.spoil(rec, why)
	} else {
		r.env.set(cmp.Or(s.Index, ":counter"), &index{})
	}
	r.forget(s.Body)
	l.next = target{}
	step := &program.If{Header: r.header(), Cond: &program.Refused{Finding: why}}
	step.Then = r.branch(true, func() { r.steps = r.settle(r.collect(func() { r.statements(s.Body) }), &l.next) })
	annotate(step.Then, why)
	if hasEffects(step.Then) {
		step.Notes = append(step.Notes, why)
	}
	return []program.Step{step}
}
