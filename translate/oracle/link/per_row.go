package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// versionsOneRow reports whether a procedure inserts its parameters into a table that it also updates, without
// overwriting them there. Such a procedure is called once for each changed row.
func versionsOneRow(routine *syntax.Routine) bool {
	inserted, overwritten := map[string][]string{}, map[string][][]string{}
	// asked are the parameters that rows are found by. The new version may take its key from the row that was found.
	var asked []string
	inBulk := false
	syntax.Each([]syntax.Statement{routine.Body}, func(statement syntax.Statement) {
		inBulk = inBulk || mayWorkInBulk(statement)
		if lookup, ok := statement.(*syntax.SelectInto); ok {
			asked = append(asked, parametersIn(routine, &program.Fetch{Query: lookup.Query})...)
		}
		write, ok := statement.(*syntax.Write)
		if !ok {
			return
		}
		switch step := write.Step.(type) {
		case *program.Insert:
			if row, ok := step.Query.(*program.Select); ok && !isLogTable(step.Table.Name) {
				inserted[step.Table.Name] = parametersIn(routine, &program.Insert{Query: &program.Select{Items: row.Items}})
			}
		case *program.Update:
			asked = append(asked, parametersIn(routine, &program.Update{Where: step.Where})...)
			overwritten[step.Table.Name] = append(overwritten[step.Table.Name], parametersIn(routine, &program.Update{Set: step.Set}))
		case *program.Merge:
			overwritten[step.Table.Name] = append(overwritten[step.Table.Name], parametersIn(routine, &program.Update{Set: step.Set}))
		}
	})
	for table, params := range inserted {
		if len(params) > 0 {
			params = slices.Compact(slices.Sorted(slices.Values(slices.Concat(params, asked))))
		}
		for _, set := range overwritten[table] {
			// A key and an attribute at least must stay as they are.
			if kept := slices.DeleteFunc(slices.Clone(params), func(name string) bool { return slices.Contains(set, name) }); len(kept) > 1 && len(set) < 2 {
				return !inBulk && !routine.IsFunction
			}
		}
	}
	return false
}

// mayWorkInBulk tells a job that only keeps a record of its run from a procedure for one row.
func mayWorkInBulk(statement syntax.Statement) (bulk bool) {
	switch s := statement.(type) {
	case *syntax.Loop, *syntax.Execute, *syntax.InsertAll:
		return true
	case *syntax.Call:
		return s.Call.Name != raiseError && harmlessCall(s.Call.Name) == ""
	case *syntax.Write:
		table, _ := program.Written(s.Step)
		(&program.Visitor{OnScan: func(scan *program.Scan) { bulk = bulk || scan.Table.Name != table.Name }}).Step(s.Step)
	}
	return bulk
}

func parametersIn(routine *syntax.Routine, step program.Step) (names []string) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		name, ok := e.(*query.Name)
		if !ok {
			return
		}
		last := name.Path[len(name.Path)-1]
		if !slices.Contains(names, last) && slices.ContainsFunc(routine.Params, func(p *syntax.Variable) bool { return p.In && p.Name == last }) {
			names = append(names, last)
		}
	}}).Step(step)
	return names
}

// triesOut reports whether a script calls such a procedure with made-up values.
func (r *run) triesOut(callee *routine, args []program.Expr) bool {
	if r.frame != nil || r.region.loops > 0 || r.host != nil || !versionsOneRow(callee.syntax) || r.library.isDriven(callee) {
		return false
	}
	return !slices.ContainsFunc(args, func(arg program.Expr) bool {
		return program.Contains(r.expr(arg, nil), func(e program.Expr) bool {
			switch e.(type) {
			case *program.Subquery, *program.Column:
				return true
			}
			return false
		})
	})
}

// isDriven reports whether a routine or a loop of the input may call a procedure.
func (l *Library) isDriven(callee *routine) (driven bool) {
	calls := func(statement syntax.Statement) {
		call, ok := statement.(*syntax.Call)
		driven = driven || ok && strings.HasSuffix("."+call.Call.Name, "."+callee.syntax.Name)
	}
	for _, caller := range l.allRoutines {
		syntax.Each([]syntax.Statement{caller.syntax.Body}, calls)
	}
	for _, file := range l.files {
		syntax.Each(file.script.Statements, func(statement syntax.Statement) {
			if loop, ok := statement.(*syntax.Loop); ok {
				syntax.Each(loop.Body, calls)
			}
		})
	}
	return driven
}

// callForEachRow runs a procedure over a table that holds the arguments of its calls.
func (r *run) callForEachRow(callee *routine) {
	table := program.TableName{Name: callee.syntax.Name + "_calls"}
	calls := &program.Select{From: &program.Scan{Table: table, Alias: table.Name}}
	definition := &program.Table{Name: table, Place: r.place()}
	for _, param := range callee.syntax.Params {
		if param.In {
			calls.Items = append(calls.Items, program.Item{Name: param.Name, Value: &program.Column{Table: table.Name, Name: param.Name}})
			definition.Columns = append(definition.Columns, program.ColumnDef{Name: param.Name, Type: unsized(r.shapeOf(param.Type).scalar)})
		}
	}
	r.tables = append(r.tables, definition)
	rows := r.capture("call", calls)
	r.note(finding.CalledPerRow, "%s takes one row as its parameters; the rows are taken to come from a table %s", callee.job, table)
	r.forEach("call", rows, &loop{}, nil, func(current *row) {
		arguments := make([]argument, len(callee.syntax.Params))
		for i, param := range callee.syntax.Params {
			arguments[i].value = &program.Column{Table: current.alias, Name: param.Name}
		}
		next := &target{}
		steps := r.passOver(r.collect(func() { r.invoke(callee, arguments) }), next)
		r.steps = append(r.steps, r.settle(steps, next)...)
	})
}

// passOver turns the errors that a call raises before it has written anything into jumps to the next call.
func (r *run) passOver(steps []program.Step, next *target) (passed []program.Step) {
	leave := func(header program.Header) program.Step {
		next.jumps, next.learned = next.jumps+1, len(r.learned)
		return &jump{Header: header, to: next}
	}
	for i, step := range steps {
		passed = append(passed, step)
		switch step := step.(type) {
		case *program.Abort:
			passed[len(passed)-1] = leave(step.Header)
		case *program.If:
			step.Then, step.Else = r.passOver(step.Then, next), r.passOver(step.Else, next)
		case *program.Fetch:
			if step.Found == "" && !givesOneRow(step.Query) {
				found, header := r.newVariable("found", flagType), program.Header{Place: step.Place, Text: step.Text}
				step.Found = found.name
				r.touch(found)
				passed = append(passed, &program.If{Header: header, Cond: program.Apply(program.Equal, r.read(found), program.Int(0)), Then: []program.Step{leave(header)}})
			}
		}
		if hasEffects(steps[i : i+1]) {
			return append(passed, steps[i+1:]...)
		}
	}
	return passed
}
