package steps

import (
	"slices"

	"scd2hive/translate/program"
)

// maxNodes bounds a statement with every shared part written out, as the pass and Hive have to.
const maxNodes = 200_000

// sizer counts the nodes of a tree as if no part were shared, in time that is linear all the same.
type sizer struct {
	exprs   map[program.Expr]int
	queries map[program.Query]int
}

func newSizer() sizer { return sizer{exprs: map[program.Expr]int{}, queries: map[program.Query]int{}} }

// tooLarge returns the steps that are past maxNodes, also with their repeated queries stored where that can be done.
func tooLarge(steps []program.Step, inLoop bool) (found []program.Step) {
	for _, step := range steps {
		if newSizer().query(asQuery(step)) >= maxNodes {
			if stored, largest := repeatedIn(step); inLoop || stored == nil || largest >= maxNodes {
				found = append(found, step)
			}
		}
		switch s := step.(type) {
		case *program.ForEach:
			found = append(found, tooLarge(s.Body, true)...)
		case *program.If:
			found = slices.Concat(found, tooLarge(s.Then, inLoop), tooLarge(s.Else, inLoop))
		}
	}
	return found
}

// asQuery gathers all that a step reads in one query, which is only fit to be walked.
func asQuery(step program.Step) program.Query {
	switch s := step.(type) {
	case *program.Update:
		return &program.Select{GroupBy: assigned(s.Set), Where: s.Where}
	case *program.Delete:
		return &program.Select{Where: s.Where}
	case *program.Merge:
		return &program.Select{From: s.Using, Where: s.On, GroupBy: (&change{Merge: *s}).others()}
	case *program.If:
		return &program.Select{Where: s.Cond}
	case *program.Assign:
		return &program.Select{Where: s.Value}
	case *program.ForEach:
		return s.Query
	case *program.Stop:
		return s.Rows
	case *program.Insert, *program.Fetch:
		return ownQuery(step)
	}
	return &program.Select{}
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

func (z sizer) metVastValue() bool {
	for _, size := range z.exprs {
		if size >= maxNodes {
			return true
		}
	}
	return false
}
