package term

import (
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
)

// Atom is what a variable of a formula stands for.
type Atom struct {
	Var  logic.Var
	Kind AtomKind
	X, Y *Term
	// Step is where the job first asked.
	Step *program.Header
}

// AtomKind is a question about one or two values.
type AtomKind uint8

const (
	// Exists asks whether the row that X stands for is there.
	Exists AtomKind = iota
	// Null asks whether X is NULL.
	Null
	// Equal and Less compare X with Y, and matter only where neither is NULL.
	Equal
	Less
	// Holds asks whether the test X is true.
	Holds
)

type atomKey struct {
	kind AtomKind
	x, y *Term
}

// A group holds the variables about one column, so that they stand together in the order.
const (
	groupBits = 12
	maxGroups = 1 << (31 - groupBits)
)

// Row returns a variable that says whether a row exists.
func (a *Algebra) Row(name string, reads Reads, otherKey int) logic.Var {
	row := a.Leaf("#"+name, Term{Expr: &program.RowID{Table: name}, Reads: reads, OtherKey: otherKey})
	return a.atom(Exists, row, nil).Var
}

func (a *Algebra) atom(kind AtomKind, x, y *Term) *Atom {
	key := atomKey{kind, x, y}
	if atom, ok := a.atomByKey[key]; ok {
		return atom
	}
	group := 0
	if kind != Exists {
		group = a.groupOf(x)
	}
	if a.groupSize[group] >= 1<<groupBits || group >= maxGroups-1 {
		a.Exhausted = true
		group, a.groupSize[0] = 0, 0
	}
	atom := &Atom{Var: logic.Var(group<<groupBits | a.groupSize[group]), Kind: kind, X: x, Y: y, Step: a.Step}
	a.groupSize[group]++
	a.atomByKey[key], a.atoms[atom.Var] = atom, atom
	return atom
}

// anchor is the term whose group t belongs to. One column has one anchor, whichever row it is read from.
func (a *Algebra) anchor(t *Term) *Term {
	for len(t.Args) > 0 && t.Args[0].Reads&Rows != 0 {
		t = t.Args[0]
	}
	if t.Reads&Target != 0 && t.Column() != "" {
		return a.Leaf("target."+t.Column(), Term{})
	}
	return a.Own(t)
}

func (a *Algebra) groupOf(t *Term) int {
	if t = a.anchor(t); t.group == 0 {
		t.group = len(a.groupSize)
		a.groupSize = append(a.groupSize, 0)
	}
	return t.group
}

// relate puts two values that are compared into one group, unless both have one already.
func (a *Algebra) relate(x, y *Term) {
	if x.Reads&Rows == 0 || y.Reads&Rows == 0 {
		return
	}
	if xAnchor, yAnchor := a.anchor(x), a.anchor(y); yAnchor.group == 0 {
		yAnchor.group = a.groupOf(x)
	} else if xAnchor.group == 0 {
		xAnchor.group = yAnchor.group
	}
}

// Asked reports whether some condition has had to ask if x equals y.
func (a *Algebra) Asked(x, y *Term) bool { return a.atomByKey[atomKey{Equal, x, y}] != nil }

// Atom returns what a variable stands for.
func (a *Algebra) Atom(v logic.Var) *Atom { return a.atoms[v] }

// Atoms returns the atoms that the formulas depend on.
func (a *Algebra) Atoms(list ...logic.Formula) []*Atom {
	var atoms []*Atom
	for _, v := range a.Support(list...) {
		atoms = append(atoms, a.atoms[v])
	}
	return atoms
}

// Reads is what the atom's values depend on.
func (atom *Atom) Reads() Reads {
	if atom.Y == nil {
		return atom.X.Reads
	}
	return atom.X.Reads | atom.Y.Reads
}

// OfOtherKey reports whether the atom is about a row of another key.
func (atom *Atom) OfOtherKey() bool {
	return atom.X.OtherKey != 0 || atom.Y != nil && atom.Y.OtherKey != 0
}

// Test returns the condition that the atom stands for.
func (a *Algebra) Test(atom *Atom) *Term {
	switch atom.Kind {
	case Null:
		return a.Apply(program.IsNull, atom.X)
	case Equal:
		return a.Apply(program.Equal, atom.X, atom.Y)
	case Less:
		return a.Apply(program.Less, atom.X, atom.Y)
	}
	return atom.X
}

// About returns the atoms that ask about one column alone, in order.
func (a *Algebra) About(column *Term) (atoms []*Atom) {
	group := a.anchor(column).group
	for i := 0; group != 0 && i < a.groupSize[group]; i++ {
		atom := a.atoms[logic.Var(group<<groupBits|i)]
		if leaves := a.Test(atom).Leaves(^Reads(0)); len(leaves) == 1 && leaves[0] == column {
			atoms = append(atoms, atom)
		}
	}
	return atoms
}
