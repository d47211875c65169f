package survey

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

// Print is the same for two inputs that give the same rows, whatever their aliases and their choice of columns.
func (b *Blocks) Print(input Input) string {
	if input.Scan != nil {
		return input.Scan.Table.Schema + "." + input.Scan.Table.Name
	}
	if _, ok := b.prints[input]; !ok {
		b.prints[input] = PrintRows(input.Query)
	}
	return b.prints[input]
}

// Print spells a query with its aliases numbered.
func Print(query program.Query) string {
	return program.FormatQuery(new(Aliases).numbered().Query(query))
}

// PrintRows is Print without the columns, where those have no say in which rows there are.
func PrintRows(query program.Query) string {
	branches := Branches(query)
	if branches == nil {
		return Print(query)
	}
	var text strings.Builder
	for _, branch := range branches {
		_, rows := AliasesOf(branch)
		text.WriteString(rows + ";")
	}
	return text.String()
}

// Branches returns the blocks of a UNION ALL, or nil if the query's columns have a say in which rows there are.
func Branches(query program.Query) []*program.Select {
	switch q := query.(type) {
	case *program.Select:
		if !q.Distinct && (len(q.GroupBy) > 0 || !q.Aggregates()) {
			return []*program.Select{q}
		}
	case *program.SetOp:
		if left, right := Branches(q.Left), Branches(q.Right); q.Kind == program.UnionAll && left != nil && right != nil {
			return append(left, right...)
		}
	}
	return nil
}

// Aliases are a query's aliases, in the order in which they are met.
type Aliases []string

// AliasesOf returns the aliases of a block apart from its items, and that much of it spelled with them numbered.
func AliasesOf(q *program.Select) (aliases Aliases, rows string) {
	bare := *q
	bare.Items = nil
	rows = program.FormatQuery(aliases.numbered().Query(&bare))
	return aliases, rows
}

// Print spells an expression of the block with its aliases numbered.
func (a Aliases) Print(e program.Expr) string {
	a = slices.Clone(a)
	return program.Format(a.numbered().Expr(e))
}

// Translate moves an expression into another block that has the same rows.
func (a Aliases) Translate(e program.Expr, into Aliases) program.Expr {
	return renaming(func(alias string) string {
		if i := slices.Index(a, alias); i >= 0 && i < len(into) {
			return into[i]
		}
		return alias
	}).Expr(e)
}

func (a *Aliases) numbered() *program.Rewriter {
	return renaming(func(alias string) string {
		*a = union(*a, alias)
		return strconv.Itoa(slices.Index(*a, alias))
	})
}

func renaming(rename func(alias string) string) *program.Rewriter {
	return &program.Rewriter{
		OnExpr: func(e program.Expr) program.Expr {
			if column, ok := e.(*program.Column); ok {
				return &program.Column{Table: rename(column.Table), Name: column.Name, Type: column.Type}
			}
			return e
		},
		OnScan: func(s *program.Scan) program.Relation { return &program.Scan{Table: s.Table, Alias: rename(s.Alias)} },
		OnDerived: func(d *program.Derived) program.Relation {
			return &program.Derived{Query: d.Query, Alias: rename(d.Alias)}
		},
	}
}
