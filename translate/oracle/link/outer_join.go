package link

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

func hasOuterMark(e program.Expr) bool {
	return program.Contains(e, func(inner program.Expr) bool {
		name, ok := inner.(*query.Name)
		return ok && name.Outer
	})
}

// optional is a table that conditions with (+) join.
type optional struct {
	on []program.Expr
	// needs holds the tables that those conditions read.
	needs []int
}

// outerJoins rebuilds a FROM clause of commas as inner joins, followed by a LEFT JOIN for each table marked with (+).
// A condition without (+) stays a filter, and so still removes the rows that were padded with NULL.
func (r *run) outerJoins(block *program.Select, where program.Expr, s *scope) {
	if !onlyCommas(block.From) {
		r.refuse(finding.Unsupported, "(+) cannot be mixed with JOIN")
	}
	optionals := make([]optional, len(s.relations))
	var filters []program.Expr
	for _, condition := range program.Conjuncts(where) {
		if !hasOuterMark(condition) {
			filters = append(filters, r.filter(condition, s))
			continue
		}
		marked, needs := r.sides(condition, s)
		s.joining = true
		on := r.expr(withOwner(condition, s.relations[marked].written), s)
		s.joining = false
		optionals[marked].on, optionals[marked].needs = append(optionals[marked].on, on), append(optionals[marked].needs, needs...)
	}
	block.From, block.Where = r.joinInOrder(s.relations, optionals), program.AllOf(filters...)
	// The tables have changed places, and * must keep its order.
	if star, ok := block.Items[0].Value.(*program.Star); ok && star.Table == "" {
		var stars []program.Item
		for _, rel := range s.relations {
			stars = append(stars, program.Item{Value: &program.Star{Table: rel.alias}})
		}
		block.Items = append(stars, block.Items[1:]...)
	}
}

func onlyCommas(from program.Relation) bool {
	join, ok := from.(*program.Join)
	return !ok && from != nil || ok && join.On == nil && join.Using == nil && onlyCommas(join.Left) && onlyCommas(join.Right)
}

func withOwner(e program.Expr, owner string) program.Expr {
	if name, ok := e.(*query.Name); ok && name.Outer && len(name.Path) == 1 {
		return &query.Name{Path: []string{owner, name.Path[0]}}
	}
	return program.MapOperands(e, func(operand program.Expr) program.Expr { return withOwner(operand, owner) })
}

// sides returns the table that a condition marks, and the other tables that it reads.
func (r *run) sides(condition program.Expr, s *scope) (marked int, others []int) {
	marked = -1
	program.Contains(condition, func(e program.Expr) bool {
		name, ok := e.(*query.Name)
		if !ok {
			return false
		}
		owner := slices.IndexFunc(s.relations, func(rel relation) bool {
			if len(name.Path) > 1 {
				return rel.written == name.Path[len(name.Path)-2]
			}
			return r.offers(rel.node, name.Path[0])
		})
		switch {
		case !name.Outer && owner >= 0:
			others = append(others, owner)
		case !name.Outer:
		case owner < 0:
			r.refuse(finding.Unsupported, "the table of %s(+) is not known; put its alias before it", name.Path[len(name.Path)-1])
		case marked >= 0 && marked != owner:
			r.refuse(finding.Unsupported, "one condition has (+) on two tables")
		default:
			marked = owner
		}
		return false
	})
	return marked, others
}

func (r *run) joinInOrder(relations []relation, optionals []optional) program.Relation {
	var from program.Relation
	joined := make([]bool, len(relations))
	for i, rel := range relations {
		switch joined[i] = optionals[i].on == nil; {
		case joined[i] && from == nil:
			from = rel.node
		case joined[i]:
			from = &program.Join{Left: from, Right: rel.node}
		}
	}
	for slices.Contains(joined, false) {
		r.grow(len(relations))
		next := -1
		for i, o := range slices.Backward(optionals) {
			if !joined[i] && !slices.ContainsFunc(o.needs, func(need int) bool { return !joined[need] }) {
				next = i
			}
		}
		if next < 0 || from == nil {
			r.refuse(finding.Unsupported, "the (+) marks make tables outer to each other, or to themselves")
		}
		on := program.AllOf(optionals[next].on...)
		if len(optionals[next].needs) == 0 && !program.Contains(on, isBareColumn) {
			r.refuse(finding.Unsupported, "(+) marks %s, but no marked condition joins it to another table", relations[next].written)
		}
		from, joined[next] = &program.Join{Kind: program.LeftJoin, Left: from, Right: relations[next].node, On: on}, true
	}
	return from
}

func isBareColumn(e program.Expr) bool {
	column, ok := e.(*program.Column)
	return ok && column.Table == ""
}
