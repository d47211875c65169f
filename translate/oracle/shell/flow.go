package shell

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// outcome is whether a command succeeds: for certain, by a test of one variable, or, if zero, in no known way.
type outcome struct {
	certain, negative bool
	of                *variable
	values            []string
}

var succeeds = outcome{certain: true}

func certainly(value bool) outcome { return outcome{certain: true, negative: !value} }

func (o outcome) is(value bool) bool { return o.certain && o.negative != value }

func (o outcome) negated() outcome {
	o.negative = !o.negative
	return o
}

// arm is a branch, which runs if its outcome is the first to be a success.
type arm struct {
	when outcome
	body []*syntax.Stmt
}

func (f *follower) binary(c *syntax.BinaryCmd, in stream) stream {
	f.checksArguments = false
	out := f.statement(c.X, in)
	if c.Op == syntax.Pipe || c.Op == syntax.PipeAll {
		return f.statement(c.Y, out)
	}
	when := f.status
	if c.Op == syntax.OrStmt {
		when = when.negated()
	}
	if out = f.appended(out, f.choose([]arm{{when, []*syntax.Stmt{c.Y}}}, in)); !when.certain {
		f.status = outcome{}
	}
	return out
}

func (f *follower) branches(c *syntax.IfClause, in stream) stream {
	var arms []arm
	f.checksArguments = false
	for clause := c; clause != nil; clause = clause.Else {
		when, sessions := succeeds, f.sessions
		if f.statements(clause.Cond, in); len(clause.Cond) > 0 {
			if when = f.status; f.sessions == sessions && !isTest(clause.Cond[len(clause.Cond)-1]) {
				when = outcome{} // A command is asked here, and not just run.
			}
		}
		arms = append(arms, arm{when, clause.Then})
	}
	return f.choose(arms, in)
}

func isTest(s *syntax.Stmt) bool {
	switch c := s.Cmd.(type) {
	case *syntax.CallExpr:
		return len(c.Args) > 0 && slices.Contains([]string{"[", "test", "true", "false"}, c.Args[0].Lit())
	case *syntax.BinaryCmd:
		return isTest(c.X) && isTest(c.Y)
	case *syntax.TestClause:
		return true
	}
	return false
}

func (f *follower) cases(c *syntax.CaseClause, in stream) stream {
	subject := f.word(c.Word)
	f.checksArguments = false
	var arms []arm
	for i, item := range c.Items {
		body := item.Stmts
		for next := i; c.Items[next].Op != syntax.Break && next+1 < len(c.Items); next++ {
			body = slices.Concat(body, c.Items[next+1].Stmts)
			f.spend(len(body) + 1)
		}
		arms = append(arms, arm{matches(subject, f.fields(item.Patterns)...), body})
	}
	return f.choose(arms, in)
}

// matches is the outcome of comparing a text with patterns.
func matches(subject text, patterns ...text) outcome {
	result := outcome{of: subject.sole()}
	for _, pattern := range patterns {
		matched, _ := path.Match(pattern.String(), subject.String())
		switch {
		case !pattern.isConstant():
			return outcome{}
		case pattern.String() == "*", subject.isConstant() && (matched || pattern.String() == subject.String()):
			return succeeds
		case strings.ContainsAny(pattern.String(), "*?["):
			result.of = nil
		}
		result.values = append(result.values, pattern.String())
	}
	if subject.isConstant() {
		return certainly(false)
	}
	if result.of != nil && (result.of.computed || result.of.queried) {
		return outcome{}
	}
	return result
}

// test works out the arguments of test or [.
func (f *follower) test(args []text) outcome {
	if len(args) > 0 && args[0].String() == "!" {
		return f.test(args[1:]).negated()
	}
	if len(args) == 2 && (args[0].String() == "-z" || args[0].String() == "-n") {
		f.checksArguments = true
		empty := matches(args[1], nil)
		empty.negative = empty.negative != (args[0].String() == "-n")
		return empty
	}
	if len(args) != 3 {
		return outcome{}
	}
	left, notLeft := strconv.Atoi(args[0].String())
	right, notRight := strconv.Atoi(args[2].String())
	switch operator := args[1].String(); {
	case notLeft == nil && notRight == nil && strings.HasPrefix(operator, "-"):
		if value, ok := map[string]bool{
			"-eq": left == right, "-ne": left != right, "-lt": left < right, "-le": left <= right, "-gt": left > right, "-ge": left >= right,
		}[operator]; ok {
			return certainly(value)
		}
	case operator == "=", operator == "==":
		return matches(args[0], args[2])
	case operator == "!=":
		return matches(args[0], args[2]).negated()
	}
	return outcome{}
}

// extendedTest works out [[ ]].
func (f *follower) extendedTest(e syntax.TestExpr) outcome {
	switch t := e.(type) {
	case *syntax.BinaryTest:
		left, isWord := t.X.(*syntax.Word)
		if right, ok := t.Y.(*syntax.Word); ok && isWord {
			return f.test([]text{f.word(left), written(t.Op.String(), 0), f.word(right)})
		}
	case *syntax.UnaryTest:
		if word, ok := t.X.(*syntax.Word); ok {
			return f.test([]text{written(t.Op.String(), 0), f.word(word)})
		}
		if t.Op == syntax.TsNot {
			return f.extendedTest(t.X).negated()
		}
	}
	return outcome{}
}

// choose follows every arm, and says of their actions when they run.
func (f *follower) choose(arms []arm, in stream) (out stream) {
	var open []arm
	for _, a := range arms {
		if a.when.is(false) || len(open) > 0 && open[len(open)-1].when.is(true) {
			f.unreached(a.body)
		} else {
			open = append(open, a)
		}
	}
	if len(open) == 0 {
		return stream{}
	}
	if open[0].when.is(true) {
		return f.statements(open[0].body, in)
	}
	before, checksArguments := f.variables, f.checksArguments
	after, actions, mayHaveLeft := f.saved(), make([][]*Action, len(open)), f.mayHaveLeft
	for i, a := range open {
		f.variables = before
		f.variables, f.status = f.saved(), succeeds
		actions[i] = f.collect(func() { out = f.appended(out, f.statements(a.body, in)) })
		if f.leaving != stays && f.leaving != fails && (!checksArguments || len(actions[i]) > 0) {
			mayHaveLeft = max(mayHaveLeft, f.leaving)
		}
		for name, v := range f.variables {
			if v != before[name] && v != nil && f.leaving < leavesScript {
				after[name] = &variable{name: name, queried: v.queried}
			}
		}
		f.leaving = stays
	}
	f.variables, f.mayHaveLeft, f.status = after, max(f.mayHaveLeft, mayHaveLeft), succeeds
	f.addArms(open, actions)
	out.altered = out.altered || len(out.text) > 0
	return out
}

// addArms puts actions under tests. Where the shell's own cannot be carried over, a placeholder picks among several arms.
func (f *follower) addArms(arms []arm, actions [][]*Action) {
	working := slices.DeleteFunc(slices.Clone(actions), func(list []*Action) bool {
		return !slices.ContainsFunc(list, func(a *Action) bool { return a.Kind == Session })
	})
	known := !slices.ContainsFunc(arms, func(a arm) bool { return !a.when.certain && a.when.of == nil })
	var earlier []Test
	picker := &variable{name: "shell_branch"}
	for i, a := range arms {
		tests := earlier
		switch {
		case len(working) == 0:
		case known && !a.when.certain:
			test := Test{Placeholder: f.placeholder(a.when.of), Values: a.when.values, Negated: a.when.negative}
			tests = append(slices.Clip(earlier), test)
			test.Negated = !test.Negated
			earlier = append(slices.Clip(earlier), test)
		case known:
		case len(working) > 1:
			tests = []Test{{Placeholder: f.placeholder(picker), Values: []string{strconv.Itoa(i + 1)}}}
			doubted(actions[i], "the shell chooses between this SQL and other; pass the number of the branch, from 1, as "+picker.placeholder)
		default:
			doubted(actions[i], "the shell runs this SQL only on a condition; it was read as always running")
		}
		for _, action := range actions[i] {
			f.spend(len(tests) + len(action.When))
			action.When = slices.Concat(tests, action.When)
		}
		f.add(actions[i]...)
	}
	f.spend(len(arms) * len(earlier))
}

// unreached accounts for the sessions in a branch that is not taken.
func (f *follower) unreached(body []*syntax.Stmt) {
	status, files, created, sessions := f.status, f.files, f.created, f.sessions
	f.files = map[string]*file{}
	f.subshell(func() {
		for _, action := range f.collect(func() { f.statements(body, stream{}) }) {
			if action.Kind == Session {
				f.add(&Action{Kind: Unreached, Line: action.Line})
			}
		}
	})
	f.status, f.files, f.created, f.sessions = status, files, created, sessions
}

// forLoop spells out a loop over a list that the script states.
func (f *follower) forLoop(c *syntax.ForClause, in stream) (out stream) {
	list, ok := c.Loop.(*syntax.WordIter)
	if !ok || c.Select || list.Name == nil {
		return f.repeated(c, c.Do, in)
	}
	items := f.fields(list.Items)
	if len(items) == 0 || slices.ContainsFunc(items, func(item text) bool { return !item.isConstant() || strings.ContainsAny(item.String(), "*?{") }) {
		return f.repeated(c, c.Do, in)
	}
	mayHaveLeft := f.mayHaveLeft
	f.depth++
	for _, item := range items {
		f.set(list.Name.Value, item)
		out = f.appended(out, f.statements(c.Do, in))
		f.arrive(leavesPass, mayHaveLeft)
	}
	f.depth--
	f.arrive(leavesLoop, mayHaveLeft)
	return out
}

// repeated follows one pass of a loop whose passes are not known.
func (f *follower) repeated(loop syntax.Node, body []*syntax.Stmt, in stream) (out stream) {
	mayHaveLeft := f.mayHaveLeft
	f.forget(loop)
	actions := f.collect(func() { out = f.statements(body, in) })
	f.add(doubted(actions, "the shell runs this SQL in a loop; the HQL does one pass, so run it once for each")...)
	f.forget(loop)
	if f.leaving == fails {
		f.leaving = stays
	}
	f.arrive(leavesLoop, mayHaveLeft)
	return stream{text: out.text, altered: true}
}

// forget drops the values of the variables that a loop or a sum may set.
func (f *follower) forget(node syntax.Node) {
	drop := func(name string) {
		if syntax.ValidName(name) {
			f.bind(&variable{name: name})
		}
	}
	syntax.Walk(node, func(inner syntax.Node) bool {
		f.spend(1)
		var operand syntax.ArithmExpr
		switch n := inner.(type) {
		case *syntax.Assign:
			if n.Name != nil {
				drop(n.Name.Value)
			}
		case *syntax.WordIter:
			if n.Name != nil {
				drop(n.Name.Value)
			}
		case *syntax.BinaryArithm:
			if strings.HasSuffix(n.Op.String(), "=") {
				operand = n.X
			}
		case *syntax.UnaryArithm:
			operand = n.X
		}
		if word, ok := operand.(*syntax.Word); ok {
			drop(word.Lit())
		}
		return true
	})
}
