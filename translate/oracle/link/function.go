package link

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// function inlines a call: as one expression if it can, and in PL/SQL otherwise as steps ahead of the statement.
func (r *run) function(candidates overloads, call *program.Call, s *scope) program.Expr {
	callee, args := r.choice(candidates, call, true)
	if callee == nil {
		return r.refused(finding.Unsupported, "the arguments fit no function %s in the input", call.Name)
	}
	hoists, firstOwn, waiting := r.hoisting && s == nil, r.serials, r.notes
	var result symbol
	var steps []program.Step
	unqualified := false
	why := r.try(func() {
		r.examples = examples{}
		arguments := r.arguments(callee, args, s)
		for i := range arguments {
			arguments[i].value = r.qualified(arguments[i].value, s)
			unqualified = unqualified || program.Contains(arguments[i].value, isBareColumn)
		}
		if r.reserved = append(s.aliases(), r.reserved...); !hoists {
			r.handlers = nil
		}
		firstOwn, waiting, r.notes = r.serials, r.notes, nil
		steps = r.collect(func() { result = r.invoke(callee, arguments) })
	})
	r.notes = waiting
	v, scalar := result.(*variable)
	switch {
	case why != nil:
		return &program.Refused{Finding: *why}
	case !scalar:
		return r.refused(finding.Unsupported, "the function %s returns a record, a collection or a cursor", call.Name)
	}
	f := &folding{run: r, firstOwn: firstOwn, values: map[string]program.Expr{allFound: program.Int(1)}}
	folded := f.steps(steps)
	switch {
	case hoists && (!folded || f.fetches > 0):
		r.steps = append(r.steps, steps...)
		return r.read(v)
	case !folded:
		return f.refusal(call.Name, steps)
	case f.fetches > 0 && unqualified:
		return r.refused(finding.Unsupported, "put a table's alias before each column that is passed to %s", call.Name)
	}
	r.addNotes(f.notes...)
	if s != nil {
		return held(f.inSQL(f.value(v.name)), v.typ)
	}
	return held(f.value(v.name), v.typ)
}

// allFound stands among a function's variables for whether each SELECT INTO with no handler has found a row.
const allFound = "all found"

// inSQL returns a function's result as a query sees it: NO_DATA_FOUND is no error there, and gives NULL.
func (f *folding) inSQL(result program.Expr) program.Expr {
	fetched := result
	if cast, ok := result.(*program.Cast); ok {
		fetched = cast.Value
	}
	_, nullAlready := fetched.(*program.Subquery)
	if f.required == 0 || f.fetches == 1 && nullAlready {
		return result
	}
	return choice(withoutFlag(program.Apply(program.Greater, f.value(allFound), program.Int(0))), result, nil)
}

// qualified gives the bare columns in an argument their alias, so that the function's own tables cannot claim them.
func (r *run) qualified(e program.Expr, s *scope) program.Expr {
	if e == nil || s == nil {
		return e
	}
	if !isBareColumn(e) {
		return program.MapOperands(e, func(operand program.Expr) program.Expr { return r.qualified(operand, s) })
	}
	name := e.(*program.Column).Name
	owners := slices.DeleteFunc(slices.Clone(s.relations), func(rel relation) bool { return !r.mayOffer(rel.node, name) })
	if len(owners) > 1 {
		owners = slices.DeleteFunc(owners, func(rel relation) bool { return !r.offers(rel.node, name) })
	}
	if len(owners) != 1 {
		return e
	}
	return owners[0].column(name)
}

// folding runs steps on expressions instead of values.
type folding struct {
	run *run
	// firstOwn is the serial of the first variable that belongs to the steps.
	firstOwn int
	values   map[string]program.Expr
	// initial, if set, gives the value of a variable that no step has set.
	initial func(name string) program.Expr
	// fetches counts the queries, and required those of them that fail without a row.
	fetches, required int
	notes             []finding.Finding
}

func (f *folding) owns(name string) bool {
	v := f.run.variables[name]
	return v != nil && v.serial >= f.firstOwn
}

func (f *folding) value(name string) program.Expr {
	if value := f.values[name]; value != nil {
		return value
	}
	if f.initial != nil && f.initial(name) != nil {
		return f.initial(name)
	}
	return program.Null()
}

func (f *folding) rewriter() *program.Rewriter {
	return &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if read, ok := e.(*program.Variable); ok && f.owns(read.Name) {
			e = held(f.value(read.Name), read.Type)
			f.run.weigh(e)
		}
		return withoutFlag(e)
	}}
}

// withoutFlag turns CASE WHEN c THEN 1 ELSE 0 END = 0 back into a test of c.
func withoutFlag(e program.Expr) program.Expr {
	test, ok := e.(*program.Operation)
	if !ok || test.Op != program.Equal && test.Op != program.Greater || !isNumber(test.Args[1], "0") {
		return e
	}
	flag, ok := test.Args[0].(*program.Case)
	if !ok || len(flag.Whens) != 1 || !isNumber(flag.Whens[0].Then, "1") || !isNumber(flag.Else, "0") {
		return e
	}
	if test.Op == program.Greater {
		return flag.Whens[0].Cond
	}
	if _, exists := flag.Whens[0].Cond.(*program.Subquery); exists {
		return program.Apply(program.Not, flag.Whens[0].Cond)
	}
	return e
}

func choice(condition, then, otherwise program.Expr) program.Expr {
	return &program.Case{Whens: []program.When{{Cond: condition, Then: then}}, Else: otherwise}
}

// steps reports whether the steps only work out values of their own.
func (f *folding) steps(steps []program.Step) bool {
	for _, step := range steps {
		f.notes = append(f.notes, step.Head().Notes...)
		if slices.ContainsFunc(variablesSetBy(step), func(name string) bool { return !f.owns(name) }) || !f.step(step) {
			return false
		}
	}
	return true
}

func (f *folding) step(step program.Step) bool {
	switch s := step.(type) {
	case *program.Harmless:
	case *deferred:
		return f.steps(s.steps)
	case *program.Opaque:
		return finding.Gravest(s.Notes) < finding.Blocks && !s.Writes
	case *program.Assign:
		f.values[s.Variable] = f.rewriter().Expr(s.Value)
	case *program.Fetch:
		return f.run.try(func() { f.fetch(s) }) == nil
	case *program.If:
		return f.fork(s)
	default:
		return false
	}
	return true
}

func (f *folding) fetch(fetch *program.Fetch) {
	f.fetches++
	q := f.rewriter().Query(fetch.Query)
	exists := &program.Subquery{Kind: program.ExistsSubquery, Query: q}
	for i, name := range fetch.Into {
		value := f.run.columnOf(q, i, len(fetch.Into))
		if before := f.value(name); fetch.Found != "" && !program.IsNullLiteral(before) {
			value = choice(exists, value, before)
		}
		f.values[name] = value
	}
	if fetch.Found != "" {
		f.values[fetch.Found] = choice(exists, program.Int(1), program.Int(0))
	} else if !givesOneRow(q) {
		f.values[allFound], f.required = choice(exists, f.value(allFound), program.Int(0)), f.required+1
	}
}

func (f *folding) fork(step *program.If) bool {
	condition, before := f.rewriter().Expr(step.Cond), f.values
	f.run.grow(len(before))
	if f.values = maps.Clone(before); !f.steps(step.Then) {
		return false
	}
	then := f.values
	if f.values = before; !f.steps(step.Else) {
		return false
	}
	otherwise := *f
	taken := otherwise
	taken.values, f.values = then, map[string]program.Expr{}
	for _, values := range []map[string]program.Expr{then, otherwise.values} {
		for name := range values {
			if f.values[name] = then[name]; then[name] != otherwise.values[name] {
				f.values[name] = choice(condition, taken.value(name), otherwise.value(name))
			}
		}
	}
	return true
}

// refusal says why a function is no expression. What it writes is still reported.
func (f *folding) refusal(name string, steps []program.Step) program.Expr {
	why := f.run.finding(finding.Unsupported, "the function %s loops, raises an error, or changes tables or package variables, so it is not one expression", name)
	if at := slices.IndexFunc(f.notes, func(note finding.Finding) bool { return note.Effect() == finding.Blocks }); at >= 0 {
		why = f.notes[at]
	}
	if tables, calls, _ := effects(steps); len(tables) > 0 || calls {
		header := program.Header{Place: why.Place, Text: f.run.text(), Notes: []finding.Finding{why}}
		f.run.steps = append(f.run.steps, &program.Opaque{Header: header, Mentions: tables, WritesUnknown: calls})
	}
	return &program.Refused{Finding: why}
}
