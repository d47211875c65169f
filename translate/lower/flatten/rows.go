package flatten

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// limitAsRowNumber spells FETCH FIRST with ROWNUM.
func (f *flattener) limitAsRowNumber(block *program.Select) *program.Select {
	if block.Limit == nil {
		return nil
	}
	ordered := *block
	ordered.Limit = nil
	limited := project(f.derive("o", &ordered), itemNames(block))
	limited.Where = program.Apply(program.LessOrEqual, &program.RowNumber{}, block.Limit)
	return limited
}

// numberRows spells ROWNUM with a window over the rows that pass the other conditions.
func (f *flattener) numberRows(block *program.Select) *program.Select {
	if !anyContains(expressions(block), isRowNumber) {
		return nil
	}
	if join := firstJoin(block, func(j *program.Join) bool { return program.Contains(j.On, isRowNumber) }); join != nil {
		refused := *join
		refused.On = f.refuse("ROWNUM in the condition of a join")
		return replacing(block, join, &refused)
	}
	limit, others := f.rowLimit(block.Where)
	unlimited := *block
	unlimited.Where = others
	var order []program.Order
	unlimited.From, order = sortKeys(block.From)
	numbered := f.derive("r", &program.Select{})
	number := expose(numbered, "row_no", ranking("row_number", nil, order))
	outer := mapExprs(encloseRows(&unlimited, numbered), func(e program.Expr) program.Expr {
		return substitute(e, func(e program.Expr) program.Expr {
			if isRowNumber(e) {
				return number
			}
			return nil
		})
	})
	if limit != nil {
		outer.Where = program.Apply(program.LessOrEqual, number, limit)
		f.noteOrder(order, "ROWNUM or FETCH FIRST")
	}
	return outer
}

func (f *flattener) noteOrder(order []program.Order, what string) {
	if len(order) == 0 {
		f.findings = append(f.findings, finding.ArbitraryRow.At(f.place, what+" keeps the first rows in no stated order"))
	}
}

// rowLimit takes the conditions on ROWNUM out of a WHERE clause. Oracle counts a row only once it has passed, so
// anything but an upper bound means something else than it would for a column.
func (f *flattener) rowLimit(where program.Expr) (limit, others program.Expr) {
	var rest []program.Expr
	for _, condition := range program.Conjuncts(where) {
		if !program.Contains(condition, isRowNumber) {
			rest = append(rest, condition)
			continue
		}
		switch bound, ok := upperBound(condition); {
		case !ok:
			rest = append(rest, f.refuse("a condition on ROWNUM that is not an upper bound"))
		case bound != nil && limit != nil:
			limit = call("least", limit, bound)
		case bound != nil:
			limit = bound
		}
	}
	return limit, program.AllOf(rest...)
}

var mirrored = map[program.Op]program.Op{
	program.Equal: program.Equal, program.Less: program.Greater, program.LessOrEqual: program.GreaterOrEqual,
	program.Greater: program.Less, program.GreaterOrEqual: program.LessOrEqual,
}

// upperBound returns the last row that a condition lets through, or nil if it lets all.
func upperBound(condition program.Expr) (program.Expr, bool) {
	o, ok := condition.(*program.Operation)
	if !ok || len(o.Args) != 2 {
		return nil, false
	}
	op, bound := o.Op, o.Args[1]
	if isRowNumber(bound) {
		op, bound = mirrored[op], o.Args[0]
	} else if !isRowNumber(o.Args[0]) {
		return nil, false
	}
	varies := program.Contains(bound, func(e program.Expr) bool {
		_, isColumn := e.(*program.Column)
		return isColumn || isRowNumber(e) || isSubquery(e)
	})
	switch {
	case varies:
		return nil, false
	case op == program.LessOrEqual, op == program.Equal && program.EqualExpr(bound, program.Int(1)):
		return bound, true
	case op == program.Less:
		return program.Apply(program.Subtract, call("ceil", bound), program.Int(1)), true
	default:
		return nil, op == program.GreaterOrEqual && program.EqualExpr(bound, program.Int(1)) || op == program.Greater && program.EqualExpr(bound, program.Int(0))
	}
}

// sortKeys returns the order of a derived query as its columns, adding them to it. A block that only filters and
// calculates keeps the order of what it reads.
func sortKeys(relation program.Relation) (program.Relation, []program.Order) {
	derived, ok := relation.(*program.Derived)
	if !ok {
		return relation, nil
	}
	block, ok := derived.Query.(*program.Select)
	if !ok {
		return relation, nil
	}
	wider := *block
	sorted := &program.Derived{Query: &wider, Alias: derived.Alias}
	order := slices.Clone(block.OrderBy)
	if len(order) == 0 && isSimple(block) {
		wider.From, order = sortKeys(block.From)
	}
	for i := range order {
		order[i].Value = expose(sorted, "sort_key", order[i].Value)
	}
	return sorted, order
}

// mergeDerived saves a level where a block only filters and renames, or is only read for its columns.
func mergeDerived(block *program.Select) *program.Select {
	derived, ok := block.From.(*program.Derived)
	if !ok {
		return nil
	}
	inner, ok := derived.Query.(*program.Select)
	if !ok || !isSimple(inner) || inner.From == nil && block.Aggregates() {
		return nil
	}
	uses, copiesWork := map[string]int{}, false
	eachColumn(expressions(block), func(column *program.Column) {
		if column.Table != derived.Alias {
			return
		}
		if _, plain := valueIn(inner, column).(*program.Column); !plain {
			uses[column.Name]++
			copiesWork = copiesWork || uses[column.Name] > 1 || !slices.Contains(values(block.Items), program.Expr(column))
		}
	})
	if copiesWork || block.Aggregates() && len(uses) > 0 {
		return nil
	}
	return inline(block, derived)
}

// inline merges a block with the simple one that is all of its FROM clause.
func inline(block *program.Select, derived *program.Derived) *program.Select {
	inner := derived.Query.(*program.Select)
	merged := redirect(block, []string{derived.Alias}, func(column *program.Column) program.Expr { return valueIn(inner, column) })
	merged.From, merged.Where = inner.From, program.AllOf(inner.Where, merged.Where)
	return merged
}

// valueIn returns what a block gives as a column, with the column's type if only that is known.
func valueIn(block *program.Select, outer *program.Column) program.Expr {
	i := slices.IndexFunc(block.Items, func(item program.Item) bool { return item.Name == outer.Name })
	if i < 0 {
		return outer
	}
	if column, ok := block.Items[i].Value.(*program.Column); ok && column.Type.Kind == program.UnknownType {
		return &program.Column{Table: column.Table, Name: column.Name, Type: outer.Type}
	}
	return block.Items[i].Value
}
