package link

import (
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

const (
	// A series is the product of tables of ten digits: seriesDigits of them if its length is not a constant.
	seriesDigits, maxSeriesDigits = 4, 6
	seriesColumn                  = "n"
)

// series returns a query of the numbers from 1 to a power of ten, and that power. count may be nil.
func (r *run) series(count program.Expr) (*program.Select, int) {
	digits := seriesDigits
	if n, ok := r.integer(count); ok {
		if digits = len(strconv.Itoa(max(n-1, 1))); digits > maxSeriesDigits {
			r.refuse(finding.LimitExceeded, "a series has more than a million numbers")
		}
	}
	var ten program.Query
	for digit := range 10 {
		ten = unionAll(ten, &program.Select{Items: []program.Item{{Name: "digit", Value: program.Int(digit)}}})
	}
	var from program.Relation
	sum, power := program.Expr(program.Int(1)), 1
	for ; digits > 0; digits, power = digits-1, power*10 {
		place := &program.Derived{Query: ten, Alias: "times_" + strconv.Itoa(power)}
		sum = program.Apply(program.Add, sum, program.Apply(program.Multiply, &program.Column{Table: place.Alias, Name: "digit"}, program.Int(power)))
		if from == nil {
			from = place
		} else {
			from = &program.Join{Left: from, Right: place}
		}
	}
	return &program.Select{Items: []program.Item{{Name: seriesColumn, Value: sum}}, From: from}, power
}

// numbers returns a query of the numbers from 1 for which a condition holds. If more may pass, the run stops first.
func (r *run) numbers(count program.Expr, holds func(n program.Expr) program.Expr) *program.Select {
	all, most := r.series(count)
	n := &program.Column{Table: r.unique("series"), Name: seriesColumn}
	if _, known := r.integer(count); !known {
		beyond := holds(program.Int(most + 1))
		if r.outsideSteps || program.Contains(beyond, func(e program.Expr) bool { _, ok := e.(*program.Column); return ok }) {
			r.refuse(finding.Unsupported, "a series whose length depends on a row, or is not a constant in a view, is not supported")
		}
		header := program.Header{Place: r.place(), Text: "a series is longer than the " + strconv.Itoa(most) + " numbers that the HQL makes", Callers: r.callers}
		r.steps = append(r.steps, &program.If{Header: header, Cond: beyond, Then: []program.Step{&program.Abort{Header: header}}})
	}
	return &program.Select{Items: []program.Item{{Name: seriesColumn, Value: n}}, From: &program.Derived{Query: all, Alias: n.Table}, Where: holds(n)}
}

// stepping is a loop that adds a constant to a variable at the end of each pass, until that reaches a bound.
type stepping struct {
	body     []syntax.Statement
	variable program.Expr
	step     *program.Literal
	// goesOn compares the variable with the bound. With testsLast, the first pass is not asked.
	goesOn    *program.Operation
	testsLast bool
}

// steppingOf reads WHILE d <= last LOOP ...; d := d + 1; END LOOP, also with EXIT WHEN at either end. Else it is nil.
func steppingOf(s *syntax.Loop) *stepping {
	found := &stepping{body: s.Body}
	for len(found.body) > 0 && onlyReports(found.body[len(found.body)-1:]) {
		found.body = found.body[:len(found.body)-1]
	}
	continues := func(statement syntax.Statement) *program.Operation {
		if exit, ok := statement.(*syntax.Exit); ok && !exit.Continue && exit.Label == "" {
			if test, ok := exit.When.(*program.Operation); ok && (test.Op == program.Greater || test.Op == program.GreaterOrEqual) {
				return program.Apply(either(test.Op == program.Greater, program.LessOrEqual, program.Less), test.Args...)
			}
		}
		return nil
	}
	switch first, last := continues(firstOf(found.body)), continues(lastOf(found.body)); {
	case s.While != nil:
		found.goesOn, _ = s.While.(*program.Operation)
	case first != nil:
		found.goesOn, found.body = first, found.body[1:]
	case last != nil:
		found.goesOn, found.body, found.testsLast = last, found.body[:len(found.body)-1], true
	}
	advance, _ := lastOf(found.body).(*syntax.Assign)
	if advance == nil || found.goesOn == nil || found.goesOn.Op != program.Less && found.goesOn.Op != program.LessOrEqual {
		return nil
	}
	name := spelled(advance.Target)
	sum, _ := advance.Value.(*program.Operation)
	if sum == nil || sum.Op != program.Add || name == "" || spelled(sum.Args[0]) != name || spelled(found.goesOn.Args[0]) != name {
		return nil
	}
	found.step, _ = sum.Args[1].(*program.Literal)
	if step, ok := wholeNumber(found.step); !ok || step < 1 {
		return nil
	}
	found.variable, found.body = advance.Target, found.body[:len(found.body)-1]
	return found
}

func (r *run) steppedLoop(s *stepping, l *loop) {
	v, bound := r.scalarTarget(s.variable), r.expr(s.goesOn.Args[1], nil)
	if !v.typ.IsNumeric() && v.typ.Kind != program.DateType {
		r.refuse(finding.RowByRowOnly, "the loop counts with %s, which is neither a number nor a date", v.written)
	}
	start := r.newVariable(v.written+"_first", v.typ)
	r.assign(start, r.read(v))
	valueAt := func(n program.Expr) program.Expr {
		return program.Apply(program.Add, r.read(start), program.Apply(program.Multiply, program.Apply(program.Subtract, n, program.Int(1)), s.step))
	}
	rows := r.numbers(nil, func(n program.Expr) program.Expr {
		holds := program.Expr(program.Apply(s.goesOn.Op, valueAt(n), bound))
		if s.testsLast {
			holds = program.AnyOf(program.Apply(program.Equal, n, program.Int(1)), holds)
		}
		return holds
	})
	n := rows.Items[0].Value
	rows.Items[0].Value, rows.OrderBy = valueAt(n), []program.Order{{Value: n}}
	reads, version := r.dependenciesOf(bound), 0
	v.value = nil
	r.forEach(v.written, r.capture(v.written, rows), l, s.body, func(current *row) {
		r.assign(v, &program.Column{Table: current.alias, Name: seriesColumn})
		version = v.version
	})
	if v.version != version || r.changed(reads) || l.next.jumps+l.exit.jumps > 0 {
		r.refuse(finding.RowByRowOnly, "the loop's own statements change how often it runs")
	}
	passes := &program.Select{Items: []program.Item{{Value: &program.Call{Name: "count"}}}, From: rows.From, Where: rows.Where}
	r.assign(v, valueAt(program.Apply(program.Add, &program.Subquery{Query: passes}, program.Int(1))))
}

// generated reads SELECT ... FROM dual CONNECT BY LEVEL <= n, which always gives its first row.
func (r *run) generated(q *program.Select, while program.Expr, outer *scope) program.Query {
	test, _ := while.(*program.Operation)
	if scan, ok := q.From.(*program.Scan); !ok || !isDual(scan) || test == nil || test.Op != program.Less && test.Op != program.LessOrEqual ||
		!risesWithLevel(test.Args[0]) || program.Contains(test.Args[1], isLevel) || query.HasStar(q.Items) ||
		q.Where != nil && usesRowNumber(q) {
		r.refuse(finding.Unsupported, "a hierarchical query (CONNECT BY) is not supported, unless it counts LEVEL up to a bound over DUAL")
	}
	var count program.Expr
	if isLevel(test.Args[0]) {
		count = r.expr(test.Args[1], &scope{outer: outer})
	}
	levels := r.numbers(count, func(n program.Expr) program.Expr {
		holds := r.expr(while, &scope{outer: outer, level: n})
		if _, isColumn := n.(*program.Column); !isColumn {
			return holds
		}
		return program.AnyOf(program.Apply(program.Equal, n, program.Int(1)), holds)
	})
	s := &scope{outer: outer, level: levels.Items[0].Value}
	plain := *q
	plain.From, plain.GroupBy = nil, nil
	block := r.blockIn(&plain, s)
	block.From, block.Where = levels.From, program.AllOf(levels.Where, block.Where)
	return block
}

func isLevel(e program.Expr) bool {
	name, ok := e.(*query.Name)
	return ok && len(name.Path) == 1 && (name.Path[0] == "level" || name.Path[0] == "rownum")
}

// usesRowNumber reports whether a block reads ROWNUM, which differs from LEVEL once rows are filtered.
func usesRowNumber(q *program.Select) (found bool) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		found = found || isLevel(e) && e.(*query.Name).Path[0] == "rownum"
	}}).Query(q)
	return found
}

// risesWithLevel reports whether a value is LEVEL, moved by something that does not depend on it.
func risesWithLevel(e program.Expr) bool {
	var args []program.Expr
	commutes := true
	switch e := e.(type) {
	case *program.Operation:
		if commutes = e.Op == program.Add; commutes || e.Op == program.Subtract {
			args = e.Args
		}
	case *program.Call:
		if e.Name == "add_months" {
			args = e.Args
		}
	}
	if len(args) != 2 {
		return isLevel(e)
	}
	return risesWithLevel(args[0]) && !program.Contains(args[1], isLevel) || commutes && risesWithLevel(args[1]) && !program.Contains(args[0], isLevel)
}
