package flatten

import (
	"maps"
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

// Every relation gets an alias that no other has, so a rewrite can move it without capturing a name.
const aliasMark = "\x00"

// Spelling returns the name that an alias of a flattened query had, or was made from.
func Spelling(alias string) string {
	spelling, _, _ := strings.Cut(alias, aliasMark)
	return spelling
}

func (f *flattener) alias(spelling string) string {
	f.aliases++
	return Spelling(spelling) + aliasMark + strconv.Itoa(f.aliases)
}

// renames leads from the aliases in scope to their new ones.
type renames map[string]string

// copyQuery gives every relation in a query a new alias. Past MaxNodes it stops, and what it returns is of no use.
func (f *flattener) copyQuery(query program.Query, outer renames) program.Query {
	if f.nodes++; f.nodes > MaxNodes {
		return query
	}
	if set, ok := query.(*program.SetOp); ok {
		return &program.SetOp{Kind: set.Kind, Left: f.copyQuery(set.Left, outer), Right: f.copyQuery(set.Right, outer)}
	}
	block := *query.(*program.Select)
	inner := renames{}
	maps.Copy(inner, outer)
	block.From = mapLeaves(block.From, func(leaf program.Relation) program.Relation {
		alias := f.alias(aliasOf(leaf))
		inner[aliasOf(leaf)] = alias
		if derived, ok := leaf.(*program.Derived); ok {
			return &program.Derived{Query: f.copyQuery(derived.Query, outer), Alias: alias}
		}
		return &program.Scan{Table: leaf.(*program.Scan).Table, Alias: alias}
	})
	copied := mapExprs(&block, func(e program.Expr) program.Expr { return f.copyExpr(e, inner) })
	if f.nodes <= MaxNodes {
		copied.Where = withSame(copied.Where)
		for _, join := range joinsOf(copied.From) {
			join.On = withSame(join.On)
		}
	}
	return copied
}

func (f *flattener) copyExpr(e program.Expr, scope renames) program.Expr {
	if f.nodes++; f.nodes > MaxNodes {
		return e
	}
	switch e := program.MapOperands(e, func(operand program.Expr) program.Expr { return f.copyExpr(operand, scope) }).(type) {
	case *program.Column:
		if alias, ok := scope[e.Table]; ok {
			return &program.Column{Table: alias, Name: e.Name, Type: e.Type}
		}
		return e
	case *program.Subquery:
		e.Query = f.copyQuery(e.Query, scope)
		return e
	default:
		return e
	}
}
