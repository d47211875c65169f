package link

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

const noDataFound, tooManyRows = "no_data_found", "too_many_rows"

// guarded is a block that has handlers.
type guarded struct {
	block *syntax.Block
	// context is that of the handlers.
	context context
	exit    target
	loops   int
	// ends says that a procedure or a script's block is over once a handler has run.
	ends    bool
	inlined map[*syntax.Handler]bool
}

func (r *run) block(block *syntax.Block, outermost bool) {
	r.enter(block.Label)
	if r.frame == nil && r.blockExit == nil {
		r.blockExit = &target{}
		exit, start := r.blockExit, len(r.steps)
		defer func() { r.steps = append(r.steps[:start], r.settle(slices.Clone(r.steps[start:]), exit)...) }()
	}
	for _, declaration := range block.Declarations {
		r.declare(declaration)
	}
	if len(block.Handlers) == 0 {
		r.statements(block.Body)
		return
	}
	g := &guarded{block: block, context: r.context, loops: r.region.loops, inlined: map[*syntax.Handler]bool{}}
	g.ends = outermost && g.loops == 0
	r.handlers = g
	body := r.settle(r.collect(func() { r.statements(block.Body) }), &g.exit)
	r.context = g.context
	// The verdicts come first, since a jump may end the body.
	for _, handler := range block.Handlers {
		if !g.inlined[handler] {
			r.judge(g, handler, body)
			continue
		}
		if !g.ends && !givesUp(handler) && !upserts(block) {
			survive(body, r.failuresOf(handler))
		}
		if slices.Contains(handler.Exceptions, tooManyRows) && r.fetchesFromOutside(body) {
			r.toleratesDuplicates(body)
		}
	}
	r.steps = append(r.steps, body...)
}

// handlerFor returns the handler that would carry on after an exception, or nil if the exception ends the run.
func (r *run) handlerFor(exception string) (*guarded, *syntax.Handler) {
	for g := r.handlers; g != nil; g = g.context.handlers {
		at := slices.IndexFunc(g.block.Handlers, func(h *syntax.Handler) bool {
			return slices.Contains(h.Exceptions, exception) || slices.Contains(h.Exceptions, "others")
		})
		if at < 0 {
			continue
		}
		handler := g.block.Handlers[at]
		if raise, ok := lastOf(handler.Body).(*syntax.Raise); ok && !mayReturn(handler) {
			exception = cmp.Or(raise.Exception, exception)
			continue
		}
		if givesUp(handler) || g.ends && (!slices.Contains(handler.Exceptions, exception) || r.region.loops > 0) {
			return nil, nil
		}
		return g, handler
	}
	return nil, nil
}

func lastOf(statements []syntax.Statement) syntax.Statement {
	if len(statements) == 0 {
		return nil
	}
	return statements[len(statements)-1]
}

// mayReturn reports whether a handler can leave before it gets to an error of its own.
func mayReturn(handler *syntax.Handler) (found bool) {
	syntax.Each(handler.Body, func(statement syntax.Statement) {
		_, returns := statement.(*syntax.Return)
		found = found || returns
	})
	return found
}

func givesUp(handler *syntax.Handler) bool {
	return raisesAgain(handler) || slices.ContainsFunc(handler.Body, func(statement syntax.Statement) bool {
		_, rollsBack := statement.(*syntax.Rollback)
		return rollsBack
	})
}

func raisesAgain(handler *syntax.Handler) bool {
	return slices.ContainsFunc(handler.Body, func(statement syntax.Statement) bool {
		switch s := statement.(type) {
		case *syntax.Raise:
			return !mayReturn(handler)
		case *syntax.Call:
			return s.Call.Name == raiseError && !mayReturn(handler)
		}
		return false
	})
}

// raise puts the handler's steps in the place of the exception.
func (r *run) raise(exception string) {
	exception = cmp.Or(exception, r.handling)
	g, handler := r.handlerFor(exception)
	if handler == nil {
		r.emit(&program.Abort{})
		return
	}
	saved := r.context
	r.context, g.inlined[handler] = g.context, true
	r.depth, r.reserved, r.handling, r.recovers = saved.depth, saved.reserved, exception, !raisesAgain(handler)
	r.statements(handler.Body)
	r.context = saved
	r.jump(&g.exit)
}

// judge accounts for a handler that only errors of the database reach.
func (r *run) judge(g *guarded, handler *syntax.Handler, body []program.Step) {
	written, committed, lastSQL, fleeting := len(r.written), r.committed, r.lastSQL, r.fleeting
	r.source, r.handling, r.recovers = handler.Origin(), handler.Exceptions[0], false
	steps := r.branch(false, func() { r.statements(handler.Body) })
	r.written, r.committed, r.lastSQL, r.fleeting = r.written[:written], committed, lastSQL, fleeting
	carriesOn := !g.ends && !givesUp(handler)
	duplicates := slices.Contains(handler.Exceptions, duplicateValue) && !givesUp(handler)
	tables, calls, variables := effects(steps)
	if carriesOn || duplicates {
		survive(body, r.failuresOf(handler))
		r.doubt(body, variables, duplicates)
	}
	// After a rollback, a loop still goes on with its next row.
	switch caught := r.databaseError(handler, body); {
	case caught == "":
	case !g.ends && !raisesAgain(handler) && len(tables) == 0 && r.region.loops > 0:
		r.swallows(body, "WHEN "+strings.ToUpper(caught))
	case !givesUp(handler) && savesExceptions(g.block):
		r.swallows(body, "SAVE EXCEPTIONS")
		skipRows(body, program.AnyFailure)
	}
	switch {
	case len(tables) > 0 && carriesOn && !duplicates && !insertsInto(body, tables):
		r.note(finding.ErrorHandling, "after an error, a handler writes %s and the job carries on; the HQL stops at an error", tables[0])
		r.emit(&program.Opaque{Mentions: tables})
	case len(tables) > 0 && (carriesOn || duplicates):
		r.note(finding.Unsupported, "an exception handler writes %s and carries on; test for the case with a query instead", tables[0])
		r.emit(&program.Opaque{Mentions: tables})
	case len(tables) > 0 || calls && carriesOn:
		r.note(finding.ErrorHandling, "an exception handler does more than log; the HQL stops at an error and does nothing else")
		r.emit(&program.Opaque{Mentions: tables, WritesUnknown: calls && carriesOn})
	case calls:
		r.harmless("an exception handler that ends the job after an error, at which the HQL stops")
	default:
		r.harmless("an exception handler that only logs, rolls back or raises again")
	}
}

var failures = map[string]program.Failures{
	"others": program.AnyFailure, duplicateValue: program.DuplicateKey, tooManyRows: program.TooManyRows,
	"value_error": program.BadValue, "invalid_number": program.BadValue, "zero_divide": program.BadValue,
}

// failuresOf returns what a handler catches. An exception that is tied to an error number may be any.
func (r *run) failuresOf(handler *syntax.Handler) (caught program.Failures) {
	for _, name := range handler.Exceptions {
		if caught |= failures[name]; r.file.script.Numbered[name] {
			return program.AnyFailure
		}
	}
	return caught
}

func survive(body []program.Step, caught program.Failures) {
	program.EachStep(body, func(step program.Step) { step.Head().Survives |= caught })
}

// effects returns the tables other than logs that steps write, whether they run unseen code, and the variables they set.
func effects(steps []program.Step) (tables []string, calls bool, variables []string) {
	program.EachStep(steps, func(step program.Step) {
		if table, ok := program.Written(step); ok && !isLogTable(table.Name) && !recordsError(step) {
			tables = append(tables, table.Name)
		}
		if opaque, ok := step.(*program.Opaque); ok {
			tables, calls = append(tables, opaque.Mentions...), calls || opaque.WritesUnknown
		}
		variables = append(variables, variablesSetBy(step)...)
	})
	return tables, calls, variables
}

// insertsInto reports whether steps insert into one of the tables, so that a handler may be the other half of an upsert.
func insertsInto(steps []program.Step, tables []string) (found bool) {
	program.EachStep(steps, func(step program.Step) {
		insert, ok := step.(*program.Insert)
		found = found || ok && slices.Contains(tables, insert.Table.Name)
	})
	return found
}

func variablesSetBy(step program.Step) []string {
	switch s := step.(type) {
	case *program.Assign:
		return []string{s.Variable}
	case *program.Fetch:
		return s.Into
	}
	return nil
}

func recordsError(step program.Step) bool {
	found := false
	visitor := program.Visitor{OnExpr: func(e program.Expr) { found = found || isErrorText(e) }}
	if _, inserts := step.(*program.Insert); inserts {
		visitor.Step(step)
	}
	return found
}

func isErrorText(e program.Expr) bool {
	call, ok := e.(*program.Call)
	return ok && (call.Name == "sqlerrm" || call.Name == "sqlcode" || strings.HasPrefix(call.Name, "dbms_utility.format_"))
}

// doubt marks the steps whose failure a handler makes good.
func (r *run) doubt(body []program.Step, variables []string, duplicates bool) {
	program.EachStep(body, func(step program.Step) {
		_, inserts := step.(*program.Insert)
		if merge, ok := step.(*program.Merge); ok {
			inserts = merge.Insert != nil
		}
		head := step.Head()
		if inserts && duplicates {
			head.Notes = append(slices.Clip(head.Notes), r.finding(finding.ErrorHandling,
				"the job passes over rows that break a unique constraint; Hive has none, so it will load them"))
		}
		if slices.ContainsFunc(variablesSetBy(step), func(name string) bool { return slices.Contains(variables, name) }) {
			head.Notes = append(slices.Clip(head.Notes), r.finding(finding.ErrorHandling,
				"after an error, a handler supplies another value and carries on; the HQL does not"))
		}
	})
}

// databaseError returns an exception of the handler that the values of one row can raise, or "".
func (r *run) databaseError(handler *syntax.Handler, body []program.Step) string {
	for _, name := range handler.Exceptions {
		if slices.Contains([]string{"others", "value_error", "invalid_number", "zero_divide"}, name) || r.file.script.Numbered[name] ||
			name == tooManyRows && r.fetchesFromOutside(body) {
			return name
		}
	}
	return ""
}

// fetchesFromOutside reports whether steps look a row up in a table that the input does not keep. A history has one
// current row for each key, but nothing says so of another table.
func (r *run) fetchesFromOutside(steps []program.Step) (found bool) {
	visitor := program.Visitor{OnScan: func(scan *program.Scan) { found = found || r.library.written[scan.Table.Name] == nil }}
	program.EachStep(steps, func(step program.Step) {
		if fetch, ok := step.(*program.Fetch); ok && !givesOneRow(fetch.Query) {
			visitor.Query(fetch.Query)
		}
	})
	return found
}

func savesExceptions(block *syntax.Block) (found bool) {
	syntax.Each(block.Body, func(statement syntax.Statement) {
		loop, ok := statement.(*syntax.Loop)
		found = found || ok && loop.SavesExceptions
	})
	return found
}

// swallows marks the writes after whose failure the job goes on as if nothing had happened.
func (r *run) swallows(body []program.Step, clause string) {
	program.EachStep(body, func(step program.Step) {
		_, empties := step.(*program.Truncate)
		if _, writes := program.Written(step); writes && !empties {
			step.Head().Notes = append(slices.Clip(step.Head().Notes), r.finding(finding.ErrorHandling,
				"%s passes over a row that fails and goes on with the next; the HQL loads such a row, or stops", clause))
		}
	})
}

// toleratesDuplicates marks the lookups whose handler for a missing row also takes one that comes twice.
func (r *run) toleratesDuplicates(body []program.Step) {
	program.EachStep(body, func(step program.Step) {
		if _, fetches := step.(*program.Fetch); fetches {
			step.Head().Notes = append(slices.Clip(step.Head().Notes), r.finding(finding.ErrorHandling,
				"WHEN TOO_MANY_ROWS goes on if a lookup finds several rows; the HQL stops, as for a duplicate key"))
		}
	})
}
