package bind

import (
	"cmp"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// plainVisits is how many nodes are walked before a walk starts to remember them. Small trees are spared the map, and
// large ones with shared subtrees stay linear.
const plainVisits = 64

func (b *binder) expr(e program.Expr, s *scope) program.Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *program.Column:
		return b.column(e, s)
	case *program.Variable:
		if e.Type.Kind == program.UnknownType {
			return &program.Variable{Name: e.Name, Type: b.variables[e.Name]}
		}
		return e
	case *program.RowID:
		return b.rowID(e, s)
	case *program.Star:
		return b.refuse(finding.Unsupported, "* stands inside an expression")
	case *program.Operation, *program.Call, *program.Case, *program.Cast, *program.Interval, *program.Subquery:
		return b.remembered(e, s)
	}
	return e
}

func (b *binder) remembered(e program.Expr, s *scope) program.Expr {
	if bound, ok := s.done[e]; ok {
		return bound
	}
	bound := b.compound(e, s)
	if s.visits++; s.visits > plainVisits {
		if s.done == nil {
			s.done = map[program.Expr]program.Expr{}
		}
		s.done[e] = bound
	}
	return bound
}

func (b *binder) compound(e program.Expr, s *scope) program.Expr {
	if operation, ok := e.(*program.Operation); ok && isComparison(operation.Op) {
		defer func(against *relation) { s.against = against }(s.against)
		s.against = s.comparedRelation(operation.Args)
	}
	bound := program.MapOperands(e, func(operand program.Expr) program.Expr { return b.expr(operand, s) })
	if subquery, ok := bound.(*program.Subquery); ok {
		b.subquery(subquery, s)
	}
	b.learnFrom(bound)
	return bound
}

func isComparison(op program.Op) bool { return op >= program.Same && op <= program.In }

// comparedRelation returns the relation of the first operand that is a qualified column.
func (s *scope) comparedRelation(operands []program.Expr) *relation {
	for _, operand := range operands {
		if c, ok := operand.(*program.Column); ok && c.Table != "" {
			if r, _ := s.find(func(r *relation) bool { return r.written == c.Table }); r != nil {
				return r
			}
		}
	}
	return nil
}

func (b *binder) subquery(subquery *program.Subquery, s *scope) {
	var want shape
	for i, operand := range subquery.Operands {
		want = shape{fixed: true, names: append(want.names, cmp.Or(ownName(operand), program.MadeUpName(i)))}
	}
	want.whole = subquery.Kind != program.ExistsSubquery
	inner := b.query(subquery.Query, s, want)
	subquery.Query = inner.query
	if count := max(len(subquery.Operands), 1); want.whole && count != len(inner.fields) {
		b.note(finding.ColumnCount, "a subquery has %d columns where %d are needed", len(inner.fields), count)
		return
	}
	for i, operand := range subquery.Operands {
		b.relateFields(b.describe(operand), inner.fields[i])
	}
}

func (b *binder) rowID(id *program.RowID, s *scope) program.Expr {
	var r *relation
	if id.Table != "" {
		r = b.qualifier(s, id.Table)
	} else if !s.loop && len(s.relations) == 1 {
		r = s.relations[0]
	}
	switch {
	case r != nil && r.table != nil:
		return &program.RowID{Table: r.alias}
	case r != nil && r.knows("rowid", false):
		return b.read(r, "rowid", false)
	}
	return b.refuse(finding.UnresolvedName, "%s names no row of a table", program.Format(id))
}
