package hql

import (
	"hash/maphash"
	"iter"
	"slices"
	"strings"
)

// Expr is the tree of a Hive expression. It never changes, so parts may be shared. The zero Expr is an absent one.
type Expr struct{ *node }

type node struct {
	// text is the name, operator, type or value.
	text string
	// A column belongs to the relation with this alias, or else to one of the template's rows.
	alias string
	args  []Expr
	// size is the cells that the node takes on one line, and holds says what is in it, so that neither needs a walk.
	size int
	// digest tells most unequal trees apart at once.
	digest uint32
	holds  features
	kind   kind
	row    row
	// isPlain says that a column needs no quotes, or a text no escapes.
	isPlain bool
	// readsLiteral says that a column of a subquery, or a named value, stands for text literals.
	readsLiteral bool
}

type kind uint8

const (
	// wordNode is a number, or a keyword such as null.
	wordNode kind = iota
	textNode
	hivevarNode
	columnNode
	callNode
	castNode
	// infixNode has two operands, and AND and OR any number.
	infixNode
	prefixNode
	postfixNode
	inNode
	betweenNode
	// caseNode has pairs of a condition and a result, and perhaps the ELSE.
	caseNode
	intervalNode
	indexNode
	// fieldNode reads a field of a struct. Its text begins with the dot.
	fieldNode
	// windowNode has the function, and then a clauseNode for each part of OVER.
	windowNode
	clauseNode
	sortNode
	// verbatimNode is a user's own text: its wordNodes are printed as they are, around any arguments.
	verbatimNode
	// holeNode stands for an argument in a pattern.
	holeNode
)

type row uint8

const (
	noRow row = iota
	newRow
	oldRow
	// newMark and oldMark are the template's own columns, which travel with the source row and the old row.
	newMark
	oldMark
)

// features has a bit for each row, and those below.
type features uint8

const (
	anyRow     features = 1<<newRow | 1<<oldRow | 1<<newMark | 1<<oldMark
	anyHivevar features = 1 << (oldMark + 1)
	anyHole    features = anyHivevar << 1
)

// maxSize keeps the size of a tree that shares its parts from wrapping round.
const maxSize = 1 << 29

// finish works out what a node caches. An absent operand is NULL.
func finish(n node) Expr {
	switch {
	case n.row != noRow:
		n.holds = 1 << n.row
	case n.kind == hivevarNode:
		n.holds = anyHivevar
	case n.kind == holeNode:
		n.holds = anyHole
	default:
		n.holds = 0
	}
	switch n.kind {
	case columnNode:
		n.isPlain = n.row == noRow && isPlainName(n.text) && (n.alias == "" || isPlainName(n.alias))
	case textNode:
		n.isPlain = isPlainText(n.text)
	default:
	}
	n.size, n.digest = n.ownSize(), digestOf(n.text)
	for i, arg := range n.args {
		if arg.IsZero() {
			arg = Number("null")
			n.args[i] = arg
		}
		if n.brackets(i) {
			n.size += len("()")
		}
		n.size, n.holds = min(n.size+arg.size, maxSize), n.holds|arg.holds
		n.digest = 31*n.digest + arg.digest
	}
	if n.mayBePadded() {
		n.size += len("concat()")
	}
	return Expr{&n}
}

var digestSeed = maphash.MakeSeed()

func digestOf(text string) uint32 { return uint32(maphash.String(digestSeed, text)) }

func apply(k kind, text string, args ...Expr) Expr {
	return finish(node{kind: k, text: text, args: slices.Clone(args)})
}

// The constants.
var (
	Null  = Number("null")
	True  = Number("true")
	False = Number("false")
	// RunTime is the job's clock, as a timestamp. A bare date in run_ts means midnight.
	RunTime = Cast(Hivevar(runTimeVar), "timestamp")
)

// Number is a number as Hive spells it, such as -1.5 or 7L.
func Number(spelling string) Expr {
	return Expr{&node{kind: wordNode, text: spelling, size: len(spelling), digest: digestOf(spelling)}}
}

// Text is a string literal.
func Text(value string) Expr { return apply(textNode, value) }

// Hivevar is a variable's value, as a string.
func Hivevar(name string) Expr { return apply(hivevarNode, name) }

// Ref reads a column of the relation with this alias, which may be empty.
func Ref(alias, column string) Expr {
	return finish(node{kind: columnNode, alias: alias, text: column})
}

// New reads a column of the source row.
func New(column string) Expr { return mark(newRow, column) }

// Old reads a column of the target's row.
func Old(column string) Expr { return mark(oldRow, column) }

func mark(r row, name string) Expr { return finish(node{kind: columnNode, row: r, text: name}) }

// Call applies a function.
func Call(name string, args ...Expr) Expr { return apply(callNode, name, args...) }

// Cast converts a value to a Hive type.
func Cast(value Expr, hiveType string) Expr { return apply(castNode, hiveType, value) }

// Infix applies an operator such as + or rlike.
func Infix(left Expr, operator string, right Expr) Expr {
	return apply(infixNode, operator, left, right)
}

// And joins the conditions that are not absent.
func And(conditions ...Expr) Expr { return chain("and", conditions) }

// Or is like And.
func Or(conditions ...Expr) Expr { return chain("or", conditions) }

func chain(operator string, conditions []Expr) Expr {
	switch conditions = slices.DeleteFunc(slices.Clone(conditions), Expr.IsZero); len(conditions) {
	case 0:
		return Expr{}
	case 1:
		return conditions[0]
	}
	return finish(node{kind: infixNode, text: operator, args: conditions})
}

// Case takes pairs of a condition and a result, and perhaps the ELSE.
func Case(parts ...Expr) Expr { return apply(caseNode, "case", parts...) }

// SortKey is a key of ORDER BY, where direction is such as "desc nulls last", or empty.
func SortKey(value Expr, direction string) Expr {
	if direction = strings.TrimSpace(direction); direction == "" {
		return value
	}
	return apply(sortNode, direction, value)
}

// Over applies a window function. frame is such as "rows between 1 preceding and current row". All three may be empty.
func Over(function Expr, partition, order []Expr, frame string) Expr {
	parts := []Expr{function}
	if len(partition) > 0 {
		parts = append(parts, apply(clauseNode, "partition by", partition...))
	}
	if len(order) > 0 {
		parts = append(parts, apply(clauseNode, "order by", order...))
	}
	if frame != "" {
		parts = append(parts, apply(wordNode, frame))
	}
	return apply(windowNode, "over", parts...)
}

// IsZero reports whether the expression is absent.
func (e Expr) IsZero() bool { return e.node == nil }

// Size is the length of the expression's text.
func (e Expr) Size() int {
	if e.IsZero() {
		return 0
	}
	return e.size
}

// Equal reports whether two trees are the same.
func (e Expr) Equal(other Expr) bool {
	if e == other || e.IsZero() || other.IsZero() {
		return e == other
	}
	return e.digest == other.digest && e.size == other.size && e.kind == other.kind && e.text == other.text && e.alias == other.alias && e.row == other.row &&
		slices.EqualFunc(e.args, other.args, Expr.Equal)
}

// VerbatimOp is the Op of a user's own text, which may do anything.
const VerbatimOp = "verbatim"

// Op names what the expression does last: a function, an operator between operands, "case", "cast" or VerbatimOp.
func (e Expr) Op() string {
	switch {
	case e.IsZero():
	case e.kind == castNode:
		return "cast"
	case e.kind == callNode, e.kind == infixNode, e.kind == caseNode, e.kind == verbatimNode:
		return e.text
	}
	return ""
}

// Uses reports whether any part of the expression has one of these as its Op.
func (e Expr) Uses(ops ...string) bool {
	return !e.IsZero() && (slices.Contains(ops, e.Op()) || slices.ContainsFunc(e.args, func(arg Expr) bool { return arg.Uses(ops...) }))
}

// Hivevars lists the variables that the expression reads, with repeats.
func (e Expr) Hivevars() []string { return e.names(anyHivevar) }

func (e Expr) has(wanted features) bool { return !e.IsZero() && e.holds&wanted != 0 }

// leaves yields the columns or hivevars that have one of the features.
func (e Expr) leaves(wanted features) iter.Seq[Expr] {
	return func(yield func(Expr) bool) { e.walk(wanted, yield) }
}

func (e Expr) walk(wanted features, yield func(Expr) bool) bool {
	if !e.has(wanted) {
		return true
	}
	if len(e.args) == 0 {
		return yield(e)
	}
	return !slices.ContainsFunc(e.args, func(arg Expr) bool { return !arg.walk(wanted, yield) })
}

func (e Expr) names(wanted features) []string {
	var names []string
	for leaf := range e.leaves(wanted) {
		names = append(names, leaf.text)
	}
	return names
}

// replaced puts other expressions in place of the leaves that have one of the features.
func (e Expr) replaced(wanted features, replace func(leaf Expr) Expr) Expr {
	switch {
	case !e.has(wanted):
		return e
	case len(e.args) == 0:
		return replace(e)
	}
	changed := *e.node
	changed.args = mapped(e.args, func(arg Expr) Expr { return arg.replaced(wanted, replace) })
	return finish(changed)
}
