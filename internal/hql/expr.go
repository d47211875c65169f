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
	var joined Expr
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
	var parts []Expr
	for _, argument := range arguments {
		before, after, _ := strings.Cut(pattern, "%s")
		parts, pattern = append(parts, Text(before), argument), after
	}
	return Concat(append(parts, Text(pattern))...)
}

// IsZero reports whether the expression is absent.
func (e Expr) IsZero() bool { return len(e.pieces) == 0 }

// String writes the expression with the aliases new and old. For one that reads no column, that is its Hive text.
func (e Expr) String() string {
	return e.write(func(p piece) string {
		return [...]string{newRow: "new.", oldRow: "old."}[p.row] + Identifier(p.text)
	})
}

func (e Expr) write(column func(piece) string) string {
	var text strings.Builder
	for _, p := range e.pieces {
		if p.row == noRow {
			text.WriteString(p.text)
		} else {
			text.WriteString(column(p))
		}
	}
	return text.String()
}

func (e Expr) reads(r row) bool {
	return slices.ContainsFunc(e.pieces, func(p piece) bool { return p.row == r })
}
