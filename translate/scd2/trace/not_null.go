package trace

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/term"
)

// DeclaredNotNull reports whether a value is a NOT NULL column that reaches the source through queries and inner
// joins. The formulas do not know it, so that the source keeps the job's own conditions.
func (t *Trace) DeclaredNotNull(value *term.Term) bool {
	column, ok := value.Expr.(*program.Column)
	if !ok || value.Reads&term.Source == 0 {
		return false
	}
	return t.neverNull(t.Source.Relation, column) ||
		slices.ContainsFunc(t.lookups, func(l *lookup) bool { return !l.optional && t.neverNull(l.relation, column) })
}

func (t *Trace) neverNull(relation program.Relation, column *program.Column) bool {
	switch r := relation.(type) {
	case *program.Scan:
		definition, _ := t.define(r.Table).Column(column.Name)
		return r.Alias == column.Table && definition.NotNull
	case *program.Derived:
		at := slices.IndexFunc(program.Items(r.Query), func(item program.Item) bool { return item.Name == column.Name })
		return r.Alias == column.Table && at >= 0 && t.itemNeverNull(r.Query, at)
	case *program.Join:
		return (r.Kind == program.InnerJoin || r.Kind == program.LeftJoin) && t.neverNull(r.Left, column) ||
			(r.Kind == program.InnerJoin || r.Kind == program.RightJoin) && t.neverNull(r.Right, column)
	}
	return false
}

func (t *Trace) itemNeverNull(query program.Query, at int) bool {
	if set, ok := query.(*program.SetOp); ok {
		return t.itemNeverNull(set.Left, at) && (set.Kind == program.Minus || set.Kind == program.Intersect || t.itemNeverNull(set.Right, at))
	}
	q := query.(*program.Select)
	if at >= len(q.Items) {
		return false
	}
	column, ok := q.Items[at].Value.(*program.Column)
	return ok && t.neverNull(q.From, column)
}
