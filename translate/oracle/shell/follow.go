package shell

import (
	"errors"
	"maps"
	"slices"

	"mvdan.cc/sh/v3/syntax"

	"scd2hive/translate/finding"
)

const (
	// baseBudget and budgetPerByte bound the work of following a script, counted in bytes and commands.
	baseBudget, budgetPerByte = 20_000_000, 20
	commandCost               = 100
	// maxDepth is how deep functions and loops may nest.
	maxDepth = 64
)

// follower walks a script as the shell would on a night when nothing fails.
type follower struct {
	script *Script
	source string
	budget int

	variables, environment map[string]*variable
	// expressions holds the computed values. assignments counts the changes that could give them another result.
	expressions map[string]*variable
	assignments int
	taken       map[string]int
	// arguments are those of the function being followed. The script's own are not known, and nil.
	arguments []text
	depth     int

	functions map[string]*function
	declared  []*function
	files     map[string]*file
	created   []*file

	// sessions counts the runs of SQL*Plus, and status is how the last command ended.
	sessions int
	status   outcome
	// leaving is set from an exit, a return or a break until the end of what it leaves.
	leaving departure
	// mayHaveLeft is the widest departure that an earlier branch may have taken, with no failure.
	mayHaveLeft departure
	// checksArguments says that the latest condition looks at whether the script was given its arguments.
	checksArguments bool
}

type function struct {
	body   *syntax.Stmt
	called bool
}

// file is one that the script writes itself.
type file struct {
	stream
	line int
	used bool
}

// stream is what a command reads or prints.
type stream struct {
	text text
	// altered says that a command which is not followed has changed the text or added to it.
	altered bool
}

func follow(parsed *syntax.File, source string) (script *Script, err error) {
	f := &follower{
		script: &Script{Settings: map[string]string{}, Queried: map[string]bool{}}, source: source, budget: baseBudget + budgetPerByte*len(source),
		variables: map[string]*variable{}, environment: map[string]*variable{}, expressions: map[string]*variable{},
		taken: map[string]int{}, functions: map[string]*function{}, files: map[string]*file{}, status: succeeds,
	}
	defer func() {
		if failure := recover(); failure != nil {
			if err, _ = failure.(error); !errors.Is(err, errTooLarge) {
				panic(failure)
			}
		}
	}()
	f.statements(parsed.Stmts, stream{})
	f.leftovers()
	for _, action := range f.script.Actions {
		if action.Kind == Session {
			f.spell(action)
		}
	}
	return f.script, nil
}

// leftovers reads the SQL that the script holds but does not plainly run: another script may.
func (f *follower) leftovers() {
	for i := len(f.declared) - 1; i >= 0; i-- {
		if declared := f.declared[i]; !declared.called {
			f.leaving, f.mayHaveLeft = stays, stays
			actions := f.collect(func() { f.call(declared, nil, stream{}) })
			f.add(doubted(actions, "nothing in the script calls the shell function that holds this SQL; it was read as running last")...)
		}
	}
	for _, created := range f.created {
		if !created.used && HoldsSQL(created.text.String()) {
			actions := f.collect(func() { f.session(created.stream, created.line) })
			f.add(doubted(actions, "the script writes this SQL to a file, and does not plainly run it; it was read as running last")...)
		}
	}
}

func (f *follower) spend(work int) {
	if f.budget -= work; f.budget < 0 || f.depth > maxDepth {
		panic(errTooLarge)
	}
}

func (f *follower) add(actions ...*Action) {
	f.spend(len(actions))
	f.script.Actions = append(f.script.Actions, actions...)
}

// collect returns the actions of body, in place of adding them.
func (f *follower) collect(body func()) []*Action {
	outer := f.script.Actions
	f.script.Actions = nil
	body()
	inner := f.script.Actions
	f.script.Actions = outer
	return inner
}

func doubted(actions []*Action, message string) []*Action {
	for _, action := range actions {
		if !slices.ContainsFunc(action.Notes, func(note finding.Finding) bool { return note.Message == message }) {
			action.Notes = append(action.Notes, finding.ShellAssumed.At(finding.Place{Line: action.Line}, message))
		}
	}
	return actions
}

func (f *follower) saved() map[string]*variable {
	f.spend(len(f.variables))
	return maps.Clone(f.variables)
}

func (f *follower) subshell(body func()) {
	variables, mayHaveLeft := f.saved(), f.mayHaveLeft
	body()
	f.variables, f.leaving, f.mayHaveLeft = variables, stays, mayHaveLeft
}

func (f *follower) statements(list []*syntax.Stmt, in stream) (out stream) {
	for _, statement := range list {
		if f.leaving == stays {
			out = f.appended(out, f.statement(statement, in))
		}
	}
	return out
}

func (f *follower) appended(s, more stream) stream {
	f.spend(len(more.text))
	return stream{text: append(s.text, more.text...), altered: s.altered || more.altered}
}

func (f *follower) statement(s *syntax.Stmt, in stream) stream {
	f.spend(commandCost)
	var output *syntax.Redirect
	for _, redirect := range s.Redirs {
		switch redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			in = stream{text: f.document(redirect)}
		case syntax.WordHdoc:
			in = stream{text: f.word(redirect.Word)}
		case syntax.RdrIn:
			in = f.contents(f.word(redirect.Word), lineOf(redirect))
		case syntax.RdrOut, syntax.AppOut, syntax.RdrClob:
			if redirect.N == nil || redirect.N.Value == "1" {
				output = redirect
			}
		}
	}
	out := f.command(s.Cmd, in)
	if s.Negated {
		f.status = f.status.negated()
	}
	if output == nil {
		return out
	}
	f.writeFile(f.word(output.Word).String(), output.Op == syntax.AppOut, out, lineOf(s))
	return stream{}
}

func (f *follower) writeFile(name string, appends bool, out stream, line int) {
	if name == "/dev/null" {
		return
	}
	if f.files[name] == nil || !appends {
		f.files[name] = &file{line: line}
		f.created = append(f.created, f.files[name])
	}
	f.files[name].stream = f.appended(f.files[name].stream, out)
}

func (f *follower) command(command syntax.Command, in stream) (out stream) {
	switch c := command.(type) {
	case *syntax.CallExpr:
		return f.simple(c, in)
	case *syntax.Block:
		return f.statements(c.Stmts, in)
	case *syntax.Subshell:
		f.subshell(func() { out = f.statements(c.Stmts, in) })
	case *syntax.BinaryCmd:
		return f.binary(c, in)
	case *syntax.IfClause:
		return f.branches(c, in)
	case *syntax.CaseClause:
		return f.cases(c, in)
	case *syntax.ForClause:
		return f.forLoop(c, in)
	case *syntax.WhileClause:
		return f.repeated(c, slices.Concat(c.Cond, c.Do), in)
	case *syntax.TimeClause:
		if c.Stmt != nil {
			return f.statement(c.Stmt, in)
		}
	case *syntax.CoprocClause:
		return f.statement(c.Stmt, in)
	case *syntax.FuncDecl:
		if c.Name != nil {
			f.functions[c.Name.Value] = &function{body: c.Body}
			f.declared = append(f.declared, f.functions[c.Name.Value])
		}
	case *syntax.DeclClause:
		for _, assignment := range c.Args {
			f.assign(assignment)
		}
	case *syntax.TestClause:
		f.status = f.extendedTest(c.X)
	case *syntax.ArithmCmd, *syntax.LetClause:
		f.forget(c)
		f.status = outcome{}
	}
	return out
}

// call follows a function. Its outcome is known only if it runs SQL, which is taken to succeed.
func (f *follower) call(callee *function, arguments []text, in stream) stream {
	outer, sessions, before, mayHaveLeft := f.arguments, f.sessions, f.saved(), f.mayHaveLeft
	callee.called, f.arguments = true, arguments
	f.depth++
	f.assignments++
	out := f.statement(callee.body, in)
	f.depth--
	f.assignments++
	syntax.Walk(callee.body, func(node syntax.Node) bool {
		f.spend(1)
		if declaration, ok := node.(*syntax.DeclClause); ok && declaration.Variant.Value != "export" {
			for _, local := range declaration.Args {
				if local.Name != nil {
					f.variables[local.Name.Value] = before[local.Name.Value]
				}
			}
		}
		return true
	})
	if f.arguments, f.status = outer, (outcome{}); f.sessions > sessions {
		f.status = succeeds
	}
	f.arrive(leavesFunction, mayHaveLeft)
	return out
}

// departure is how much an exit, a return or a break leaves.
type departure uint8

const (
	stays departure = iota
	leavesPass
	leavesLoop
	leavesFunction
	leavesScript
	// fails is an exit or a return with an error.
	fails
)

// arrive ends the departures that lead no further than the end of what has just been followed.
func (f *follower) arrive(at, mayHaveLeftBefore departure) {
	if f.leaving <= at {
		f.leaving = stays
	}
	if f.mayHaveLeft <= at {
		f.mayHaveLeft = mayHaveLeftBefore
	}
}
