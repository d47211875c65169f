package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// maxPasses is how many passes of a loop over constants are spelled out.
const maxPasses = 64

// pass spells out one pass of a loop.
func (r *run) pass(l *loop, body []syntax.Statement) {
	outer := r.unrolling
	r.unrolling, l.next = true, target{}
	r.steps = append(r.steps, r.settle(r.collect(func() { r.statements(body) }), &l.next)...)
	r.unrolling = outer
}

// countingLoop spells out FOR i IN 0..7. A longer loop, or one with other bounds, runs over a series of numbers.
func (r *run) countingLoop(s *syntax.Loop, l *loop) {
	if s.From == nil {
		r.refuse(finding.RowByRowOnly, "the loop runs over a collection that no query has filled")
	}
	from, to := r.value(s.From), r.value(s.To)
	first, knowsFirst := r.integer(from)
	last, knowsLast := r.integer(to)
	counter := func(value program.Expr) {
		v := r.newVariable(s.Index, program.Type{Kind: program.NumberType})
		v.constant = value
		r.env.set(s.Index, v)
	}
	if knowsFirst && knowsLast && last-first < maxPasses {
		r.relyOnConstants()
		for n := first; n <= last; n++ {
			counter(program.Int(either(s.Reverse, first+last-n, n)))
			r.pass(l, s.Body)
		}
		return
	}
	if program.Contains(program.Apply(program.Add, from, to), func(e program.Expr) bool { _, ok := e.(*program.Refused); return ok }) || !writes(&syntax.Block{Body: s.Body}) {
		r.refuse(finding.RowByRowOnly, "the loop counts through numbers, and not through the rows of a query")
	}
	// The bounds are rounded to whole numbers.
	from, to = held(from, program.Type{Kind: program.NumberType, Precision: 10}), held(to, program.Type{Kind: program.NumberType, Precision: 10})
	count := program.Expr(program.Apply(program.Add, program.Apply(program.Subtract, to, from), program.Int(1)))
	if knowsFirst && knowsLast {
		r.relyOnConstants()
		count = program.Int(last - first + 1)
	}
	rows := r.numbers(count, func(n program.Expr) program.Expr { return program.Apply(program.LessOrEqual, n, count) })
	n := rows.Items[0].Value
	rows.Items[0].Value = program.Apply(program.Subtract, program.Apply(program.Add, n, from), program.Int(1))
	rows.OrderBy = []program.Order{{Value: n, Descending: s.Reverse, NullsFirst: s.Reverse}}
	r.forEach(s.Index, r.capture(s.Index, rows), l, s.Body, func(current *row) {
		counter(&program.Column{Table: current.alias, Name: seriesColumn})
	})
}

func (r *run) isConstantWhile(s *syntax.Loop) bool {
	test, ok := s.While.(*program.Operation)
	if !ok {
		return false
	}
	notes := r.notes
	resolved := r.exprs(test.Args, nil)
	if r.notes = notes; steppingOf(s) != nil {
		first, knowsFirst := r.integer(resolved[0])
		last, knowsLast := r.integer(resolved[1])
		return knowsFirst && knowsLast && last-first < maxPasses
	}
	return r.constants(resolved) != nil
}

// constantWhile spells out a WHILE loop for as long as constants decide its condition.
func (r *run) constantWhile(s *syntax.Loop, l *loop) {
	r.relyOnConstants()
	for passes := 0; ; passes++ {
		again, decided := r.decided(r.value(s.While))
		if !decided || passes > maxPasses {
			r.refuse(finding.RowByRowOnly, "the loop does not run once for each row of a cursor")
		}
		if !again {
			return
		}
		r.pass(l, s.Body)
	}
}

// spelledRows returns the rows of a query that only lists constants, or nil.
func (r *run) spelledRows(q program.Query) [][]program.Expr {
	if set, ok := q.(*program.SetOp); ok {
		left, right := r.spelledRows(set.Left), r.spelledRows(set.Right)
		if set.Kind != program.UnionAll || left == nil || right == nil || len(left[0]) != len(right[0]) || len(left)+len(right) > maxPasses {
			return nil
		}
		return append(left, right...)
	}
	block := q.(*program.Select)
	if derived, ok := block.From.(*program.Derived); ok && len(block.Items) == 1 && block.Where == nil && block.OrderBy == nil && !block.Distinct && block.GroupBy == nil {
		_, isColumn := block.Items[0].Value.(*program.Column)
		if rows := r.spelledRows(derived.Query); isColumn && rows != nil && len(rows[0]) == 1 {
			return rows
		}
	}
	var values []program.Expr
	for _, item := range block.Items {
		if !isRowOfValues(block) || r.constant(item.Value) == nil {
			return nil
		}
		values = append(values, r.constant(item.Value))
	}
	return [][]program.Expr{values}
}

// unrollRows spells out a loop over a list of names, from which its body builds statements. It reports whether it did.
func (r *run) unrollRows(s *syntax.Loop, l *loop, rows *rowSet) bool {
	if rows == nil || rows.refusal != nil {
		return false
	}
	var list [][]program.Expr
	if block, ok := rows.query.(*program.Select); ok {
		list = r.listedColumns(block)
	}
	if list == nil && r.runsDynamicSQL(s.Body, 0) {
		list = r.spelledRows(rows.query)
	}
	for _, values := range list {
		rec := r.newRecord(s.Index, &shape{columns: columnsNamed(rows.columns)})
		for i, column := range rows.columns {
			r.field(rec, column).constant = values[i]
		}
		r.env.set(s.Index, rec)
		r.pass(l, s.Body)
	}
	return list != nil
}

func (r *run) runsDynamicSQL(body []syntax.Statement, depth int) (found bool) {
	syntax.Each(body, func(statement syntax.Statement) {
		r.grow(1)
		switch s := statement.(type) {
		case *syntax.Execute:
			_, fixed := s.SQL.(*program.Literal)
			found = found || !fixed
		case *syntax.Call:
			found = found || r.library.options.Routines.effectOf(s.Call.Name) == Truncates
			for _, callee := range r.routinesNamed(s.Call.Name) {
				found = found || depth < 2 && r.runsDynamicSQL([]syntax.Statement{callee.syntax.Body}, depth+1)
			}
		}
	})
	return found
}

// withFetchDecided replaces IF ... THEN FETCH at the top of a loop by the branch that constants choose.
func (r *run) withFetchDecided(s *syntax.Loop) *syntax.Loop {
	for {
		test, ok := firstOf(s.Body).(*syntax.If)
		fetches := false
		syntax.Each(s.Body[:min(1, len(s.Body))], func(statement syntax.Statement) {
			_, isFetch := statement.(*syntax.Fetch)
			fetches = fetches || isFetch
		})
		if !ok || !fetches {
			return s
		}
		r.forget(s.Body)
		taken, decided := r.decided(r.value(test.Cond))
		if !decided {
			return s
		}
		chosen := *s
		chosen.Body = slices.Concat(either(taken, test.Then, test.Else), s.Body[1:])
		s = &chosen
	}
}

// withoutChunks returns the body of LOOP DELETE ... AND ROWNUM <= n; EXIT WHEN SQL%ROWCOUNT = 0; END LOOP
// as one DELETE of all the rows. It returns nil for any other loop.
func withoutChunks(s *syntax.Loop) []syntax.Statement {
	write, ok := firstOf(s.Body).(*syntax.Write)
	if !ok || s.While != nil || write.Returning != nil {
		return nil
	}
	whole, chunked := *write, false
	unlimited := func(where program.Expr) program.Expr {
		return program.AllOf(slices.DeleteFunc(program.Conjuncts(where), func(e program.Expr) bool {
			test, ok := e.(*program.Operation)
			limits := ok && (test.Op == program.Less || test.Op == program.LessOrEqual) && isLevel(test.Args[0])
			chunked = chunked || limits
			return limits
		})...)
	}
	switch step := write.Step.(type) {
	case *program.Delete:
		whole.Step = &program.Delete{Table: step.Table, Alias: step.Alias, Where: unlimited(step.Where)}
	case *program.Update:
		whole.Step = &program.Update{Table: step.Table, Alias: step.Alias, Set: step.Set, Where: unlimited(step.Where)}
	}
	table, _ := program.Written(write.Step)
	(&program.Visitor{OnScan: func(scan *program.Scan) { chunked = chunked && scan.Table.Name != table.Name }}).Step(write.Step)
	body, counts, ends := []syntax.Statement{&whole}, []string{"sql%rowcount"}, false
	for _, statement := range s.Body[1:] {
		switch inner := statement.(type) {
		case *syntax.Exit:
			if ends = endsOnFewRows(inner.When, counts) && !inner.Continue && inner.Label == ""; !ends {
				return nil
			}
			continue
		case *syntax.Assign:
			if spelled(inner.Value) == counts[0] {
				counts = append(counts, spelled(inner.Target))
			} else if sum, ok := inner.Value.(*program.Operation); !ok || sum.Op != program.Add || !slices.Contains(counts, spelled(sum.Args[1])) {
				return nil
			}
		default:
			chunked = chunked && onlyReports([]syntax.Statement{statement})
		}
		body = append(body, statement)
	}
	if !chunked || !ends {
		return nil
	}
	return body
}

func spelled(e program.Expr) string {
	switch e := e.(type) {
	case *query.Name:
		return strings.Join(e.Path, ".")
	case *query.Attribute:
		return strings.Join(e.Cursor, ".") + "%" + e.Name
	case *program.Call:
		return e.Name
	}
	return ""
}

func endsOnFewRows(condition program.Expr, counts []string) bool {
	test, ok := condition.(*program.Operation)
	return spelled(condition) == "sql%notfound" ||
		ok && slices.Contains(counts, spelled(test.Args[0])) && (test.Op == program.Less || test.Op == program.Equal && isNumber(test.Args[1], "0"))
}

// withWalksCounted turns i := c.FIRST; WHILE i IS NOT NULL LOOP ...; i := c.NEXT(i); END LOOP
// into FOR i IN INDICES OF c LOOP ... END LOOP.
func withWalksCounted(list []syntax.Statement) []syntax.Statement {
	for i := 0; i+1 < len(list); i++ {
		first, _ := list[i].(*syntax.Assign)
		loop, _ := list[i+1].(*syntax.Loop)
		if first == nil || loop == nil {
			continue
		}
		counter := spelled(first.Target)
		name, walks := strings.CutSuffix(spelled(first.Value), ".first")
		next, _ := lastOf(loop.Body).(*syntax.Assign)
		test, _ := loop.While.(*program.Operation)
		if !walks || next == nil || test == nil || test.Op != program.Not || spelled(next.Target) != counter || spelled(next.Value) != name+".next" {
			continue
		}
		if ended, ok := test.Args[0].(*program.Operation); ok && ended.Op == program.IsNull && spelled(ended.Args[0]) == counter {
			counted := &syntax.Loop{Source: loop.Source, Label: loop.Label, Index: counter, Body: loop.Body[:len(loop.Body)-1]}
			counted.Collection = &query.Name{Path: strings.Split(name, ".")}
			list = slices.Concat(list[:i], []syntax.Statement{counted}, list[i+2:])
		}
	}
	return list
}
