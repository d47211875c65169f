package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

const raiseError = "raise_application_error"

// frame is a routine that is being inlined.
type frame struct {
	caller  *frame
	routine *routine
	exit    target
	result  symbol
}

// isAutonomous reports whether the frame, which may be nil, runs in a transaction of its own.
func (f *frame) isAutonomous() bool {
	return f != nil && (f.routine != nil && f.routine.syntax.Body.Autonomous || f.caller.isAutonomous())
}

// argument is what a caller passes: a value, or a record, collection or cursor itself. With neither, the default applies.
type argument struct {
	value     program.Expr
	reference symbol
	// out receives an OUT parameter's last value.
	out *variable
}

// matchArguments puts arguments in the order of the parameters, with nil for a default.
func matchArguments(params []*syntax.Variable, args []program.Expr) ([]program.Expr, bool) {
	matched := make([]program.Expr, len(params))
	for i, arg := range args {
		if named, ok := arg.(*query.NamedArg); ok {
			i, arg = slices.IndexFunc(params, func(p *syntax.Variable) bool { return p.Name == named.Name }), named.Value
		}
		if i < 0 || i >= len(params) || matched[i] != nil {
			return nil, false
		}
		matched[i] = arg
	}
	for i, param := range params {
		if matched[i] == nil && param.Value == nil {
			return nil, false
		}
	}
	return matched, true
}

// choice picks the routine that a call's arguments fit.
func (r *run) choice(candidates overloads, call *program.Call, isFunction bool) (*routine, []program.Expr) {
	var fitting []*routine
	for _, candidate := range candidates {
		if _, ok := matchArguments(candidate.syntax.Params, call.Args); ok && candidate.syntax.IsFunction == isFunction {
			fitting = append(fitting, candidate)
		}
	}
	if len(fitting) == 0 {
		return nil, nil
	}
	chosen := fitting[len(fitting)-1]
	if first := fitting[0]; first != chosen && (first.file != chosen.file || first.inPackage != "" || first.closure != nil) {
		r.note(finding.AssumedCode, "%d routines named %s fit the call; the last in %s was used", len(fitting), call.Name, baseName(chosen.file.path))
	}
	matched, _ := matchArguments(chosen.syntax.Params, call.Args)
	return chosen, matched
}

func (r *run) callStatement(call *program.Call) {
	path := r.callPath(call.Name)
	name := strings.Join(path, ".")
	found, rest := r.resolve(path)
	if candidates, ok := found.(overloads); ok {
		if callee, args := r.choice(candidates, call, false); callee != nil && r.triesOut(callee, args) {
			r.harmless("a call that tries the procedure out on one row")
			return
		} else if callee != nil {
			arguments := r.arguments(callee, args, nil)
			// Notes on the call are for all of its steps, and not only for the first.
			notes := r.header().Notes
			r.invoke(callee, arguments)
			r.addNotes(notes...)
			return
		}
	}
	switch c, changes := found.(*collection); {
	case changes:
		r.collectionCall(c, rest, call.Args)
	case name == raiseError:
		r.raise(name)
	case name == "dbms_session.set_nls" && len(call.Args) == 2:
		r.execute(&syntax.Execute{SQL: program.Apply(program.Concat, program.Text("alter session set "), call.Args[0], program.Text(" = "), call.Args[1])})
	case harmlessCall(name) != "":
		r.discard(call.Args)
		if r.harmless(harmlessCall(name)); strings.Contains(name, "dbms_stats.gather_") {
			r.gatherStatistics(call.Args)
		}
	case name == "dbms_utility.exec_ddl_statement" && len(call.Args) == 1:
		r.execute(&syntax.Execute{SQL: call.Args[0]})
	default:
		r.unseen(name, call.Args)
	}
}

func (r *run) arguments(callee *routine, args []program.Expr, s *scope) []argument {
	arguments := make([]argument, len(args))
	for i, arg := range args {
		param := callee.syntax.Params[i]
		if arg == nil {
			continue
		}
		if arguments[i].reference = r.composite(arg); arguments[i].reference != nil {
			continue
		}
		if param.Out {
			arguments[i].out = r.scalarTarget(arg)
		}
		if param.In {
			arguments[i].value = r.example(param.Name, r.expr(arg, s))
		}
	}
	return arguments
}

// invoke emits a routine's steps, and returns a function's result.
func (r *run) invoke(callee *routine, arguments []argument) symbol {
	calls := 0
	for f := r.frame; f != nil; f = f.caller {
		if calls++; f.routine == callee {
			r.refuse(finding.LimitExceeded, "%s calls itself, so it cannot be inlined", callee.job)
		}
	}
	if calls >= MaxCallDepth {
		r.refuse(finding.LimitExceeded, "calls nest deeper than %d", MaxCallDepth)
	}
	if r.root != callee {
		r.inlined.routines[callee] = true
	}
	caller := r.context
	r.context = context{
		callers: r.calling(callee.file, callee.job),
		file:    callee.file, job: callee.job, source: callee.syntax.Origin(), depth: caller.depth, env: callee.closure,
		frame: &frame{caller: caller.frame, routine: callee}, handlers: caller.handlers, handling: caller.handling, recovers: caller.recovers,
		reserved: caller.reserved,
	}
	if callee.inPackage != "" {
		r.env = r.packageEnv(callee.inPackage)
	} else if callee.closure != nil {
		r.pinned, r.using, r.event = caller.pinned, caller.using, caller.event
	}
	r.enter(callee.syntax.Name)
	params := r.bindParameters(callee.syntax.Params, arguments)
	if callee.syntax.IsFunction {
		r.frame.result = r.instance(callee.syntax.Name, r.formalShape(callee.syntax.Returns))
	}
	f := r.frame
	endsRun := !callee.syntax.IsFunction && (f.caller == nil || writes(callee.syntax.Body))
	body := r.collect(func() { r.block(callee.syntax.Body, endsRun) })
	r.steps = append(r.steps, r.settle(body, &f.exit)...)
	r.context = caller
	for i, arg := range arguments {
		if arg.out != nil {
			r.assign(arg.out, r.read(params[i]))
		}
	}
	return f.result
}

// calling records that the current job runs another, and returns the callers of that one.
func (r *run) calling(file *File, job string) []finding.Place {
	from, to := finding.Place{File: r.file.path, Job: r.job}, finding.Place{File: file.path, Job: job}
	if from == to {
		return r.callers
	}
	if !slices.Contains(r.inlined.calls[from], to) {
		r.inlined.calls[from] = append(r.inlined.calls[from], to)
	}
	return append(slices.Clip(r.callers), from)
}

func writes(block *syntax.Block) bool {
	found := false
	syntax.Each(block.Body, func(statement syntax.Statement) {
		switch statement.(type) {
		case *syntax.Write, *syntax.InsertAll, *syntax.Call:
			found = true
		}
	})
	return found
}

// unsized is the type of a parameter, which takes its size from the argument.
func unsized(t program.Type) program.Type {
	if t.Kind == program.CharType {
		return program.Type{Kind: program.TextType}
	}
	return program.Type{Kind: t.Kind}
}

// formalShape is the type of a parameter or a result. Of the sized types only PLS_INTEGER and its kin round there.
func (r *run) formalShape(ref syntax.TypeRef) *shape {
	plsInteger := program.Type{Kind: program.NumberType, Precision: 10}
	of := r.shapeOf(ref)
	if of.kind != scalarShape || ref.Builtin == plsInteger {
		return of
	}
	return &shape{scalar: unsized(of.scalar)}
}

func (r *run) bindParameters(params []*syntax.Variable, arguments []argument) []*variable {
	variables := make([]*variable, len(params))
	for i, param := range params {
		arg, of := arguments[i], r.formalShape(param.Type)
		if arg.reference != nil {
			r.env.set(param.Name, arg.reference)
			continue
		}
		if arg.value == nil && param.In {
			arg.value = r.expr(param.Value, nil)
		}
		if passed, ok := arg.value.(*program.Param); ok && passed.Name == hivevar(param.Name) && passed.Type.Kind == program.UnknownType {
			arg.value = &program.Param{Name: passed.Name, Type: of.scalar}
		}
		declared := r.instance(param.Name, of)
		v, scalar := declared.(*variable)
		switch {
		case !scalar && arg.out != nil:
			r.refuse(finding.Unsupported, "the variable passed for %s has a type that is not in the input", param.Name)
		case !scalar && param.In:
			r.spoil(declared, r.finding(finding.Unsupported, "the record, collection or cursor %s comes from outside the input", param.Name))
		case !scalar:
		case !param.Out:
			r.fix(v, arg.value)
		case param.In:
			r.assign(v, arg.value)
		case r.region.loops > 0:
			r.assign(v, program.Null())
		}
		variables[i] = v
		r.env.set(param.Name, declared)
	}
	return variables
}

// uncalled runs a routine that nothing in the input calls, with hivevars for its parameters.
func (r *run) uncalled(callee *routine) {
	r.root, r.source = callee, callee.syntax.Origin()
	why := r.try(func() {
		if versionsOneRow(callee.syntax) {
			r.callForEachRow(callee)
			return
		}
		arguments := make([]argument, len(callee.syntax.Params))
		for i, param := range callee.syntax.Params {
			arguments[i].value = r.param(param.Name, program.Type{})
			if literal, ok := param.Value.(*program.Literal); ok && literal.Kind == program.TextLiteral {
				r.paramTexts[hivevar(param.Name)] = literal.Text
			}
		}
		r.invoke(callee, arguments)
	})
	if why != nil {
		r.steps = nil
		r.abandon(callee.syntax.Body, *why)
	}
}
