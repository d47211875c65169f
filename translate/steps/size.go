package steps

import "scd2hive/translate/program"

// maxNodes bounds a statement with every shared part written out, as the pass and Hive have to.
const maxNodes = 200_000

// sizer counts the nodes of a tree as if no part were shared, in time that is linear all the same.
type sizer struct {
	exprs   map[program.Expr]int
	queries map[program.Query]int
}

func isTooLarge(step program.Step) bool {
	z := sizer{exprs: map[program.Expr]int{}, queries: map[program.Query]int{}}
	size := 0
	switch s := step.(type) {
	case *program.Update:
		size = z.all(append(assigned(s.Set), s.Where))
	case *program.Delete:
		size = z.expr(s.Where)
	case *program.Merge:
		size = z.query(&program.Select{From: s.Using, Where: s.On}) + z.all((&change{Merge: *s}).others())
	case *program.If:
		size = z.expr(s.Cond)
	case *program.Assign:
		size = z.expr(s.Value)
	case *program.ForEach:
		size = z.query(s.Query)
	case *program.Stop:
		size = z.query(s.Rows)
	case *program.Insert, *program.Fetch:
		size = z.query(ownQuery(step))
	}
	return size >= maxNodes
}

func (z sizer) all(exprs []program.Expr) (size int) {
	for _, e := range exprs {
		size = min(size+z.expr(e), maxNodes)
	}
	return size
}

func (z sizer) expr(e program.Expr) int {
	subquery, nests := e.(*program.Subquery)
	if !nests && z.exprs[e] == 0 && len(program.Operands(e)) == 0 {
		return 1
	}
	if z.exprs[e] == 0 {
		size := 1 + z.all(program.Operands(e))
		if nests {
			size += z.query(subquery.Query)
		}
		z.exprs[e] = size
	}
	return z.exprs[e]
}

func (z sizer) query(query program.Query) int {
	if z.queries[query] > 0 {
		return z.queries[query]
	}
	size := 1
	switch q := query.(type) {
	case *program.SetOp:
		size += z.query(q.Left) + z.query(q.Right)
	case *program.Select:
		size += z.all(output(q)) + z.expr(q.Where) + z.all(joinConditions(q.From))
		for _, member := range program.Members(q.From) {
			if derived, ok := member.(*program.Derived); ok {
				size += z.query(derived.Query)
			}
		}
	}
	z.queries[query] = min(size, maxNodes)
	return z.queries[query]
}
