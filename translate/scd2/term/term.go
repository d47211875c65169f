// Package term is the algebra of symbolic values: expressions over rows whose contents are unknown, and the
// formulas that say when a condition on them holds.
package term

import (
	"encoding/binary"
	"slices"
	"strconv"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
)

// Reads is the set of things that a term depends on.
type Reads uint16

const (
	// Source is the source row and what is looked up for it.
	Source Reads = 1 << iota
	// KeyList is a row of another table that is matched with the target by key.
	KeyList
	// Current and Closed are the key's open row and one of its earlier versions.
	Current
	Closed
	Clock
	Param
	Generated
	// Query is a subquery over tables outside the load.
	Query
	// Unknown is something that could not be followed; the term's Reason says what.
	Unknown
	// Choice is a value that depends on which rows exist.
	Choice
	// Settled is a column that comparisons decide from what is known of it, not by a variable.
	Settled

	// Target is any row of the target.
	Target = Current | Closed
	// Rows is any row at all.
	Rows = Source | KeyList | Target
)

// Term is an expression whose leaves are symbolic. Equal terms are one pointer.
type Term struct {
	Expr program.Expr
	// Args are the terms of Expr's operands.
	Args  []*Term
	Reads Reads
	// OtherKey is not 0 if the term reads a row of another key.
	OtherKey int
	// Known is the constant that a leaf is known to hold.
	Known   *Term
	NotNull bool
	// Reason says why a leaf is Unknown.
	Reason string

	id int
	// size counts the operands at all depths, as they would be written out.
	size  int
	key   string
	text  string
	group int
	cases []Case
	truth *Truth
}

// Case is a value that a term takes, and when. A term's cases exclude each other and cover everything.
type Case struct {
	When  logic.Formula
	Value *Term
}

// Algebra owns the terms and formulas of one trace.
type Algebra struct {
	*logic.Space
	// Facts knows what the caller knows about the rows.
	Facts Facts
	// Step is recorded in the atoms that are made while it is set.
	Step *program.Header

	terms     map[string]*Term
	buffer    []byte
	unused    []Term
	atoms     map[logic.Var]*Atom
	atomByKey map[atomKey]*Atom
	constants map[*Term][]*Atom
	groupSize []int
	spellings map[logic.Formula]*Term
	spelled   []logic.Formula

	Null, Yes, No *Term
}

// usualTerms is about as many as the trace of a small load makes.
const usualTerms = 200

// New returns an empty algebra.
func New(facts Facts, budget *logic.Budget) *Algebra {
	a := &Algebra{
		Space: logic.NewSpace(budget), Facts: facts, terms: make(map[string]*Term, usualTerms), atoms: map[logic.Var]*Atom{},
		atomByKey: map[atomKey]*Atom{}, constants: map[*Term][]*Atom{}, groupSize: []int{0}, spellings: map[logic.Formula]*Term{},
	}
	a.Null, a.Yes, a.No = a.Literal(program.Null()), a.Literal(program.Bool(true)), a.Literal(program.Bool(false))
	return a
}

// Leaf returns the leaf with this name and key, made from the template on first use.
func (a *Algebra) Leaf(name string, template Term) *Term {
	a.buffer = append(append(a.buffer[:0], 'L', byte(template.OtherKey)), name...)
	if t, ok := a.terms[string(a.buffer)]; ok {
		return t
	}
	t := a.newTerm()
	*t = template
	t.key = name
	return a.remember(t)
}

// newTerm cuts terms from blocks, since all of them die together.
func (a *Algebra) newTerm() *Term {
	const blockSize = 32
	if len(a.unused) == 0 {
		a.unused = make([]Term, blockSize)
	}
	t := &a.unused[0]
	a.unused = a.unused[1:]
	return t
}

func (a *Algebra) remember(t *Term) *Term {
	t.id = len(a.terms) + 1
	a.terms[string(a.buffer)] = t
	return t
}

// Literal returns a constant.
func (a *Algebra) Literal(literal *program.Literal) *Term {
	return a.Leaf(string(rune('0'+literal.Kind))+literal.Text, Term{Expr: literal, NotNull: literal.Kind != program.NullLiteral})
}

// Int returns a whole number.
func (a *Algebra) Int(n int) *Term { return a.Literal(program.Int(n)) }

// Unknown returns a value of which nothing can be said, for the given reason.
func (a *Algebra) Unknown(reason string) *Term {
	return a.Leaf("?"+strconv.Itoa(len(a.terms)), Term{Expr: &program.Variable{Name: "unknown"}, Reads: Unknown, Reason: reason})
}

// Past smallTerm, a term may repeat its parts at most maxRepeats times. Each UPDATE of one column doubles it.
const (
	smallTerm  = 1000
	maxRepeats = 4
)

// Build returns the term for a node like e, with args as its operands.
func (a *Algebra) Build(e program.Expr, args ...*Term) *Term {
	if t := a.find(e, args); t != nil {
		return t
	}
	t := a.newTerm()
	t.Args = slices.Clone(args)
	next := 0
	t.Expr = program.MapOperands(e, func(program.Expr) program.Expr {
		arg := args[next]
		next++
		t.Reads |= arg.Reads
		t.size += 1 + arg.size
		t.OtherKey = max(t.OtherKey, arg.OtherKey)
		return arg.Expr
	})
	if t.size > smallTerm && t.size > maxRepeats*len(a.terms) {
		a.Exhausted = true
		return a.Unknown("an expression that repeats its parts too often")
	}
	return a.remember(t)
}

// find returns the term that Build has made before, or nil. It leaves its key in the buffer.
func (a *Algebra) find(e program.Expr, args []*Term) *Term {
	a.buffer = appendHead(append(a.buffer[:0], 'N'), e)
	for _, arg := range args {
		a.buffer = binary.LittleEndian.AppendUint32(a.buffer, uint32(arg.id))
	}
	return a.terms[string(a.buffer)]
}

func appendHead(key []byte, e program.Expr) []byte {
	switch e := e.(type) {
	case *program.Operation:
		return append(key, 'o', byte(e.Op))
	case *program.Call:
		return append(append(append(key, 'f', byte(e.Dialect)), e.Name...), 0)
	case *program.Cast:
		return append(append(append(key, 'c', byte(e.Dialect)), e.To.String()...), 0)
	case *program.Interval:
		return append(key, 'i', byte(e.Unit))
	}
	return append(key, 'w')
}

// Apply returns the term for an operation.
func (a *Algebra) Apply(op program.Op, args ...*Term) *Term {
	if len(args) == 1 && op <= program.Or {
		return args[0]
	}
	if t := a.find(&program.Operation{Op: op}, args); t != nil {
		return t
	}
	return a.Build(&program.Operation{Op: op, Args: make([]program.Expr, len(args))}, args...)
}

// Differs is the NULL-safe test that two values are not the same.
func (a *Algebra) Differs(x, y *Term) *Term { return a.Apply(program.Not, a.Apply(program.Same, x, y)) }

// Choose returns the value that takes each case when its formula holds, the first winning, and else otherwise.
func (a *Algebra) Choose(otherwise *Term, cases ...Case) *Term {
	var list []Case
	rest := logic.True
	for _, c := range cases {
		list = a.Including(list, Case{a.And(rest, c.When), c.Value})
		rest = a.Without(rest, c.When)
	}
	list = a.Including(list, Case{rest, otherwise})
	if len(list) == 1 {
		return list[0].Value
	}
	reads := Choice
	for _, c := range list {
		reads |= c.Value.Reads
	}
	return a.Leaf("|"+strconv.Itoa(len(a.terms)), Term{Expr: &program.Variable{Name: "choice"}, Reads: reads, cases: a.flatten(list)})
}

// Verdict returns a condition's truth as a value.
func (a *Algebra) Verdict(truth Truth) *Term {
	return a.Choose(a.Null, Case{truth.True, a.Yes}, Case{truth.False, a.No})
}

// Replace returns t with every term for which with has an answer replaced.
func (a *Algebra) Replace(t *Term, with func(*Term) *Term) *Term {
	if replacement := with(t); replacement != nil {
		return replacement
	}
	if len(t.Args) == 0 {
		return t
	}
	args := make([]*Term, 0, 4)
	for _, arg := range t.Args {
		args = append(args, a.Replace(arg, with))
	}
	return a.Build(t.Expr, args...)
}

// Substitute returns t with one term in the place of another.
func (a *Algebra) Substitute(t, from, to *Term) *Term {
	return a.Replace(t, func(t *Term) *Term {
		if t == from {
			return to
		}
		return nil
	})
}

// Own returns what another key's term would be for our key.
func (a *Algebra) Own(t *Term) *Term { return a.For(t, 0) }

// For returns what a term would be for another key's rows.
func (a *Algebra) For(t *Term, otherKey int) *Term {
	return a.Replace(t, func(t *Term) *Term {
		switch {
		case t.Reads&Rows == 0 || otherKey == 0 && t.OtherKey == 0:
			return t
		case len(t.Args) == 0:
			return a.Leaf(t.key, Term{Expr: t.Expr, Reads: t.Reads, Known: t.Known, NotNull: t.NotNull, OtherKey: otherKey})
		}
		return nil
	})
}

// FormulaFor is For for a formula that asks only about values.
func (a *Algebra) FormulaFor(f logic.Formula, otherKey int) logic.Formula {
	return a.Compose(f, func(v logic.Var) logic.Formula { return a.Truth(a.For(a.Test(a.atoms[v]), otherKey)).True })
}

// Leaves returns the distinct leaves of t that read any of the given things.
func (t *Term) Leaves(reads Reads) []*Term {
	var leaves []*Term
	t.Any(func(t *Term) bool {
		if len(t.Args) == 0 && t.Reads&reads != 0 && !slices.Contains(leaves, t) {
			leaves = append(leaves, t)
		}
		return false
	})
	return leaves
}

// Any reports whether t or a term below it matches.
func (t *Term) Any(matches func(*Term) bool) bool {
	return matches(t) || slices.ContainsFunc(t.Args, func(arg *Term) bool { return arg.Any(matches) })
}

// Pure reports whether the term can be worked out without looking at the target.
func (t *Term) Pure() bool { return t.Reads&(Target|Choice|Unknown|Generated) == 0 }

// Constant returns the term's literal, or nil.
func (t *Term) Constant() *program.Literal {
	literal, _ := t.Expr.(*program.Literal)
	return literal
}

// Column returns the name of the column that the term is, or "".
func (t *Term) Column() string {
	if column, ok := t.Expr.(*program.Column); ok {
		return column.Name
	}
	return ""
}

// Function returns the name of the function that the term calls, or "".
func (t *Term) Function() string {
	if call, ok := t.Expr.(*program.Call); ok {
		return call.Name
	}
	return ""
}

// Is reports whether the term applies one of the operators.
func (t *Term) Is(ops ...program.Op) bool {
	operation, ok := t.Expr.(*program.Operation)
	return ok && slices.Contains(ops, operation.Op)
}

// Core strips what only fits a value to its column: casts, and stand-ins for NULL.
func (t *Term) Core() *Term {
	for {
		_, cast := t.Expr.(*program.Cast)
		if !cast && !t.Is(program.EmptyAsNull) && (!t.Calls(program.Coalesces) || len(t.Args) > 2 || t.Args[len(t.Args)-1].Reads != 0 && len(t.Args) > 1) {
			return t
		}
		t = t.Args[0]
	}
}

// ByAge orders terms by when they were made, which is the same in every run.
func ByAge(x, y *Term) int { return x.id - y.id }

func (t *Term) String() string {
	if t.text == "" {
		t.text = program.Format(t.Expr)
	}
	return t.text
}
