package steps

import (
	"maps"
	"slices"

	"scd2hive/translate/program"
)

// A statement that reads one query in several places, which does the same, grows exponentially when it is written out.
// If it has more than longStatement nodes, most of them repeats, each repeated query of more than shortQuery is stored:
//
//	select * from (Q) a union all select * from (Q) b
//	create temporary table repeated_1 as Q; select * from repeated_1 a union all select * from repeated_1 b
//
// Other statements stay whole, so that Hive evaluates no row of a query that its reader filters out.
const (
	longStatement = 5000
	shortQuery    = 100
)

// withCopiesShared makes one query of the copies that a WITH clause leaves in a long statement.
func withCopiesShared(steps []program.Step) []program.Step {
	steps = slices.Clone(steps)
	for i, step := range steps {
		switch s := step.(type) {
		case *program.If:
			steps[i] = &program.If{Header: s.Header, Cond: s.Cond, Then: withCopiesShared(s.Then), Else: withCopiesShared(s.Else)}
		default:
			// A rewriter writes shared values out, so a step with a vast one is left to be refused.
			if z := newSizer(); z.query(asQuery(step)) > longStatement && !z.metVastValue() {
				steps[i] = sharing().Step(step)
			}
		}
	}
	return steps
}

func sharing() *program.Rewriter {
	found, sizes, bySize := &subqueries{known: map[program.Query]*subquery{}}, newSizer(), map[int][]program.Query{}
	return &program.Rewriter{OnDerived: func(derived *program.Derived) program.Relation {
		const mostCompared = 50
		if about := found.visit(derived.Query); len(about.outer) > 0 || about.varies {
			return derived
		}
		size := sizes.query(derived.Query)
		alike := bySize[size][max(len(bySize[size])-mostCompared, 0):]
		if i := slices.IndexFunc(alike, func(other program.Query) bool { return program.EqualQuery(other, derived.Query) }); i >= 0 {
			return &program.Derived{Query: alike[i], Alias: derived.Alias}
		}
		bySize[size] = append(bySize[size], derived.Query)
		return derived
	}}
}

func (v *resolver) storeRepeated(step program.Step) {
	queries, _ := repeatedIn(step)
	if queries == nil {
		return
	}
	v.repeated = map[program.Query]*stored{}
	for _, query := range queries {
		resolved := v.Query(query)
		v.repeated[resolved] = v.r.store("repeated", "rows that the statement reads in several places", v.r.forPasses(v.storeNumbered(resolved)))
	}
}

// repeatedIn returns the queries of a step that are to be stored, inner ones first, and the size of the largest piece
// that the step then falls into.
func repeatedIn(step program.Step) (queries []program.Query, largest int) {
	switch step.(type) {
	case *program.If, *program.Assign: // their values are resolved several times
		return nil, 0
	}
	whole := asQuery(step)
	writtenOut := newSizer().query(whole)
	if writtenOut <= longStatement {
		return nil, 0
	}
	found, pieces, total := &subqueries{known: map[program.Query]*subquery{}}, newSizer(), 0
	found.visit(whole)
	for _, query := range found.innerFirst {
		about := found.known[query]
		if size := pieces.query(query); query == whole {
			largest, total = max(largest, size), total+size
		} else if about.uses > 1 && len(about.outer) == 0 && !about.sorted && size > shortQuery {
			queries, pieces.queries[query] = append(queries, query), 1
			largest, total = max(largest, size), total+size
		}
	}
	if 2*total > writtenOut && writtenOut < maxNodes {
		return nil, 0
	}
	return queries, largest
}

type subqueries struct {
	known      map[program.Query]*subquery
	innerFirst []program.Query
}

type subquery struct {
	// uses counts the FROM clauses that read it, and outer holds the aliases that it reads from around it.
	uses  int
	outer map[string]bool
	// sorted says that its rows may have an order, which a table would lose.
	sorted bool
	// varies says that two copies of it give different values.
	varies bool
}

func (s *subqueries) visit(query program.Query) *subquery {
	if known := s.known[query]; known != nil {
		return known
	}
	about := &subquery{outer: map[string]bool{}}
	switch q := query.(type) {
	case *program.SetOp:
		about.readsRowsOf(s.visit(q.Left))
		about.readsRowsOf(s.visit(q.Right))
	case *program.Select:
		s.visitBlock(q, about)
	}
	s.known[query], s.innerFirst = about, append(s.innerFirst, query)
	return about
}

func (q *subquery) readsRowsOf(inner *subquery) {
	maps.Copy(q.outer, inner.outer)
	q.sorted, q.varies = q.sorted || inner.sorted, q.varies || inner.varies
}

func (s *subqueries) visitBlock(block *program.Select, about *subquery) {
	about.sorted = len(block.OrderBy) > 0
	seen := map[program.Expr]bool{}
	var note func(e program.Expr)
	note = func(e program.Expr) {
		if seen[e] {
			return
		}
		switch seen[e] = true; e := e.(type) {
		case *program.Column:
			about.outer[e.Table] = true
		case *program.RowID:
			about.outer[e.Table] = true
		case *program.Subquery:
			inner := s.visit(e.Query)
			maps.Copy(about.outer, inner.outer)
			about.varies = about.varies || inner.varies
		}
		about.varies = about.varies || isVolatile(e) || isA[*program.NextValue](e)
		for _, operand := range program.Operands(e) {
			note(operand)
		}
	}
	for _, e := range append(append(output(block), block.Where, block.Limit), joinConditions(block.From)...) {
		note(e)
	}
	members := program.Members(block.From)
	for _, member := range members {
		delete(about.outer, program.Alias(member))
	}
	for _, member := range members {
		if derived, ok := member.(*program.Derived); ok {
			inner := s.visit(derived.Query)
			inner.uses++
			about.readsRowsOf(inner)
		}
	}
}
