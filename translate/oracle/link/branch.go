package link

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// knowledge is what a variable is known to hold, for as long as the region of its assignment is open.
type knowledge struct {
	// text has holes for what is not known. value is set if all of it is.
	text    string
	hasText bool
	value   *program.Literal
	textIn  *region
}

func (k knowledge) holds() bool { return k.textIn != nil && !k.textIn.closed }

func (r *run) learn(v *variable, k knowledge) {
	v.knowledge, r.learned = k, append(r.learned, &v.textIn)
	v.textIn = r.region
}

// relyOn marks the loops that would be wrong if a later pass changed what a variable is known to hold.
func (r *run) relyOn(v *variable) {
	for in := r.region; in != nil && in.loops > v.textIn.loops; in = in.parent {
		v.readIn = in
	}
}

// relyOnConstants makes it an error for the loops around to change the constants that have been read.
func (r *run) relyOnConstants() {
	for in := r.region; in != nil; in = in.parent {
		in.executes = true
	}
}

// change is what was known of a variable before a branch, and at its end.
type change struct {
	v             *variable
	before, after knowledge
}

// arm collects a branch's steps, and then undoes what it has taught about variables.
func (r *run) arm(body func()) (steps []program.Step, changes []change) {
	var inner *region
	steps = r.branch(false, func() {
		inner = r.region
		inner.journal = map[*variable]knowledge{}
		body()
		for _, v := range inner.touched {
			after := v.knowledge
			if !after.holds() {
				after = knowledge{}
			}
			// In a loop, an earlier pass may have taken this branch.
			before := inner.journal[v]
			if !before.holds() || before.textIn.loops < inner.loops {
				before = knowledge{}
			}
			changes = append(changes, change{v: v, before: before, after: after})
		}
	})
	r.grow(len(changes))
	for _, c := range changes {
		c.v.knowledge = c.before
	}
	return steps, changes
}

// remember keeps what is known of a variable, for the innermost branch to restore.
func (r *run) remember(v *variable) {
	for in := r.region; in != nil; in = in.parent {
		if in.journal == nil {
			continue
		}
		if _, kept := in.journal[v]; !kept {
			in.journal[v], in.touched = v.knowledge, append(in.touched, v)
		}
		return
	}
}

// fork is an IF whose branches have given a variable different texts.
type fork struct {
	cond  program.Expr
	reads dependencies
}

// choose emits an If, or only the branch that a condition of literals takes.
func (r *run) choose(condition program.Expr, then, otherwise func()) {
	taken, decided := truth(condition)
	drops := decided
	if !decided {
		taken, decided = r.decided(condition)
		drops = decided && r.unrolling
	}
	if drops && len(r.notes) == 0 {
		either(taken, then, otherwise)()
		return
	}
	step := &program.If{Header: r.header(), Cond: condition}
	at := &fork{cond: condition, reads: r.dependenciesOf(condition)}
	var changes [2][]change
	step.Then, changes[0] = r.arm(then)
	step.Else, changes[1] = r.arm(otherwise)
	if !decided && leaves(step.Then) != leaves(step.Else) {
		taken, decided = leaves(step.Else), true
	}
	r.join(at, changes, taken, decided)
	if both := slices.Concat(step.Then, step.Else); !slices.ContainsFunc(both, matters) {
		r.steps = append(r.steps, both...)
		return
	}
	r.steps = append(r.steps, step)
}

func either[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// join works out what is known after an IF. If decided, only one branch leads on.
func (r *run) join(at *fork, changes [2][]change, taken, decided bool) {
	ends := map[*variable]*[2]knowledge{}
	var order []*variable
	for side, list := range changes {
		for _, c := range list {
			if ends[c.v] == nil {
				ends[c.v], order = &[2]knowledge{c.before, c.before}, append(order, c.v)
			}
			ends[c.v][side] = c.after
		}
	}
	for _, v := range order {
		then, otherwise := ends[v][0], ends[v][1]
		var known knowledge
		if decided {
			known.value = either(taken, then, otherwise).value
		}
		if then.hasText && otherwise.hasText {
			value := &program.Variable{Name: v.name, Type: v.typ}
			known.text, known.hasText = r.newHole(hole{value: value, constant: known.value, fork: at, texts: [2]string{then.text, otherwise.text}}), true
		} else if known.value != nil && v.typ.IsText() {
			known.text, known.hasText = r.newHole(hole{value: &program.Variable{Name: v.name, Type: v.typ}, constant: known.value}), true
		}
		r.remember(v)
		r.learn(v, known)
	}
}

func (r *run) ifStatement(s *syntax.If) {
	condition := r.condition(s.Cond)
	if taken, decided := r.decided(condition); decided && len(r.notes) == 0 && (r.readsDictionary(condition) || needsDeciding(s)) {
		r.relyOnConstants()
		r.defineWithin(either(taken, s.Else, s.Then), condition)
		r.statements(either(taken, s.Then, s.Else))
		return
	}
	r.choose(condition, func() { r.statements(s.Then) }, func() { r.statements(s.Else) })
}

// needsDeciding reports whether a branch that is never taken could keep the others from being read.
func needsDeciding(s *syntax.If) (found bool) {
	syntax.Each(slices.Concat(s.Then, s.Else), func(statement syntax.Statement) {
		switch inner := statement.(type) {
		case *syntax.Execute:
			_, fixed := inner.SQL.(*program.Literal)
			found = found || !fixed
		case *syntax.Open:
			found = true
		}
	})
	return found
}

// eachVariant runs body for each text that the branches before it may have given a statement, under their conditions.
func (r *run) eachVariant(text string, forks int, body func(text string)) {
	const maxForks = 5
	var at hole
	for _, token := range lex.New(text, lex.Options{Marked: true}).All() {
		for _, piece := range lex.Pieces(token.Text) {
			if h := r.holes[piece.Text]; token.Kind != lex.String && piece.Placeholder && h.fork != nil && h.constant == nil && at.fork == nil {
				at = h
			}
		}
	}
	if at.fork == nil {
		body(text)
		return
	}
	if forks >= maxForks || r.changed(at.fork.reads) {
		r.refuse(finding.DynamicSQL, "the statement's text depends on more than %d conditions, or on one that has changed since", maxForks)
	}
	variant := func(side int) func() {
		return func() {
			saved := r.context
			r.eachVariant(r.onSide(text, at.fork, side), forks+1, body)
			r.context = saved
		}
	}
	r.choose(at.fork.cond, variant(0), variant(1))
}

// onSide fills in the holes that one fork has left.
func (r *run) onSide(text string, at *fork, side int) string {
	var filled strings.Builder
	for _, piece := range lex.Pieces(text) {
		switch h := r.holes[piece.Text]; {
		case !piece.Placeholder:
			filled.WriteString(piece.Text)
		case h.fork == at:
			filled.WriteString(h.texts[side])
		default:
			filled.WriteString(lex.Mark(piece.Text))
		}
	}
	r.grow(filled.Len() / 64)
	return filled.String()
}
