package hql

import (
	"slices"
	"strings"
)

// Expr is a Hive expression on one line: pieces of text, and references to columns that get their alias only when the
// expression is written. The zero Expr is an absent slot. An Expr needs no outer parentheses.
type Expr struct {
	pieces []piece
}

type piece struct {
	row  row
	text string // the column's name, unless row is noRow
}

type row uint8

const (
	noRow row = iota
	newRow
	oldRow
	// newMark and oldMark are the template's own columns, which travel with the source row and the old row.
	newMark
	oldMark
)

// Text is Hive text that reads no column.
func Text(hive string) Expr { return Expr{[]piece{{noRow, hive}}} }

// New reads a column of the source row.
func New(column string) Expr { return Expr{[]piece{{newRow, column}}} }

// Old reads a column of the target's row.
func Old(column string) Expr { return Expr{[]piece{{oldRow, column}}} }

// Concat writes expressions one after the other.
func Concat(parts ...Expr) Expr { return Join(parts, "") }

// Join writes expressions with a separator between them.
func Join(parts []Expr, separator string) Expr {
	if len(parts) == 1 {
		return parts[0]
	}
	size := len(parts)
	for _, part := range parts {
		size += len(part.pieces)
	}
	joined := Expr{make([]piece, 0, size)}
	for i, part := range parts {
		if i > 0 && separator != "" {
			joined.pieces = append(joined.pieces, piece{noRow, separator})
		}
		joined.pieces = append(joined.pieces, part.pieces...)
	}
	return joined
}

// Format puts the arguments, in order, in place of each %s of a pattern. The pattern must not hold users' text.
func Format(pattern string, arguments ...Expr) Expr {
	size := 1
	for _, argument := range arguments {
		size += len(argument.pieces) + 1
	}
	pieces := make([]piece, 0, size)
	for _, argument := range arguments {
		before, after, _ := strings.Cut(pattern, "%s")
		pieces, pattern = append(append(pieces, piece{noRow, before}), argument.pieces...), after
	}
	return Expr{append(pieces, piece{noRow, pattern})}
}

// IsZero reports whether the expression is absent.
func (e Expr) IsZero() bool { return len(e.pieces) == 0 }

// String writes the expression with the aliases new and old. For one that reads no column, that is its Hive text.
func (e Expr) String() string { return e.write("new", "old", ownNames) }

// naming says what the columns of a relation are called.
type naming uint8

const (
	ownNames naming = iota
	templateNames
)

func (e Expr) write(newAlias, oldAlias string, names naming) string {
	if len(e.pieces) == 1 && e.pieces[0].row == noRow {
		return e.pieces[0].text
	}
	// Most expressions fit, and then the buffer stays on the stack.
	text := make([]byte, 0, 512)
	for _, p := range e.pieces {
		if p.row == noRow {
			text = append(text, p.text...)
			continue
		}
		alias := oldAlias
		if p.row == newRow || p.row == newMark {
			alias = newAlias
		}
		if text = append(append(text, alias...), '.'); names == templateNames {
			text = append(text, p.name()...)
		} else {
			text = append(text, Identifier(p.text)...)
		}
	}
	return string(text)
}

func (e Expr) reads(r row) bool {
	return slices.ContainsFunc(e.pieces, func(p piece) bool { return p.row == r })
}

func (e Expr) readsNoRow() bool {
	return !slices.ContainsFunc(e.pieces, func(p piece) bool { return p.row != noRow })
}

func (e Expr) mentions(text string) bool {
	return slices.ContainsFunc(e.pieces, func(p piece) bool { return p.row == noRow && strings.Contains(p.text, text) })
}

// isSetByRun reports whether the expression is the same for all rows of a run, and depends on the run's hivevars.
func (e Expr) isSetByRun() bool { return e.readsNoRow() && e.mentions("${hivevar:") }

func (e Expr) equal(other Expr) bool {
	if len(e.pieces) == 1 && len(other.pieces) == 1 {
		return e.pieces[0] == other.pieces[0]
	}
	return e.size() == other.size() && e.String() == other.String()
}

func (e Expr) size() int {
	size := 0
	for _, p := range e.pieces {
		size += len(p.text)
	}
	return size
}

// fitsOnLine allows for each column's alias and quotes.
func (e Expr) fitsOnLine() bool {
	cells := 0
	for _, p := range e.pieces {
		if cells += width(p.text); p.row != noRow {
			cells += len("old.``")
		}
		if cells > shortLine || strings.Contains(p.text, "\n") {
			return false
		}
	}
	return true
}

// oldColumns lists the columns of the old row that the expression reads.
func (e Expr) oldColumns() []string {
	var names []string
	for _, p := range e.pieces {
		if p.row == oldRow {
			names = append(names, p.text)
		}
	}
	return names
}

// after gives the expression's value for the old row once the assignments have been made to it.
func (e Expr) after(assignments ...Assignment) Expr {
	if len(assignments) == 0 {
		return e
	}
	pieces := make([]piece, 0, len(e.pieces))
	for _, p := range e.pieces {
		if p.row == oldRow {
			if a, ok := assignmentTo(assignments, p.text); ok && !a.Value.IsZero() {
				pieces = append(pieces, operand(a.Value).pieces...)
				continue
			}
		}
		pieces = append(pieces, p)
	}
	return Expr{pieces}
}

// on writes the expression over a relation whose columns have the user's own names.
func (e Expr) on(alias string) string { return e.write(alias, alias, ownNames) }

// in writes the expression over one of the template's relations. There the user's columns begin with new_ or old_ and
// the template's own never do, so no names collide.
func (e Expr) in(alias string) string { return e.between(alias, alias) }

// between is in for a join, where each row has its own alias.
func (e Expr) between(newAlias, oldAlias string) string {
	return e.write(newAlias, oldAlias, templateNames)
}

// name is a column's name in the template's relations.
func (e Expr) name() string { return e.pieces[0].name() }

func (p piece) name() string {
	name := [...]string{newRow: "new_", oldRow: "old_", newMark: "", oldMark: ""}[p.row] + p.text
	if !isWord(p.text) {
		return Identifier(name)
	}
	return name
}

func mark(r row, name string) Expr { return Expr{[]piece{{r, name}}} }
