// Package flatten rewrites a bound query into the part of SQL that every version of Hive runs, with or without its
// cost-based planner: joins from left to right, GROUP BY, DISTINCT, windows and UNION ALL.
//
// The result has no subquery expressions, ROWNUM, limits, orders, first-match joins, KEEP or other set operators, and
// no columns that nothing reads. Each LISTAGG is ordered by one column of row numbers.
package flatten

import (
	"fmt"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// OnlyRow names a call of (value, rows) that gives the value, and fails if rows is more than 1.
const OnlyRow = "only row"

// MaxNodes limits a tree with every shared part written out.
const MaxNodes = 200_000

type flattener struct {
	place    finding.Place
	findings []finding.Finding
	nodes    int
	aliases  int
	// positions are the aliases of the relations that number the values of a LISTAGG.
	positions []string
	hasOneRow func(program.TableName) bool
}

// Query rewrites a query, keeping the wanted columns. It returns nil if the query is too large. hasOneRow, which
// may be nil, tells the tables that always have exactly one row.
func Query(query program.Query, wanted []string, place finding.Place, hasOneRow func(program.TableName) bool) (program.Query, []finding.Finding) {
	f := &flattener{place: place, hasOneRow: hasOneRow}
	query = f.query(f.copyQuery(query, nil), wanted)
	if f.nodes > MaxNodes {
		message := fmt.Sprintf("with its views and work tables written out, the query has more than %d parts", MaxNodes)
		return nil, []finding.Finding{finding.LimitExceeded.At(place, message)}
	}
	return query, f.findings
}

func (f *flattener) refuse(what string) program.Expr {
	return &program.Refused{Finding: finding.Unsupported.At(f.place, what+" cannot be translated")}
}

// rewrite returns a block that means the same and is nearer to what Hive takes, or nil if it does not apply.
type rewrite func(*program.Select) *program.Select

func (f *flattener) rewrites() []rewrite {
	return []rewrite{
		f.limitAsRowNumber, f.numberRows, mergeDerived, f.keepFirstMatch, f.encloseRightJoins, f.moveSubqueriesFromOn,
		f.splitAggregation, f.joinSubqueries, f.rankForKeep, f.numberForListAgg, f.splitDistinct, f.keyFullJoins, moveEqualitiesToOn,
	}
}

func (f *flattener) query(query program.Query, wanted []string) program.Query {
	if f.nodes++; f.nodes > MaxNodes {
		return query
	}
	if set, ok := query.(*program.SetOp); ok {
		return f.set(set, wanted)
	}
	block := withItems(query.(*program.Select), wanted)
	if hasTooManySubqueries(block) {
		f.findings = append(f.findings, finding.LimitExceeded.At(f.place, fmt.Sprintf("a query block has more than %d subqueries", maxSubqueries)))
		return &program.Select{Items: mapExprs(block, func(program.Expr) program.Expr { return program.Null() }).Items}
	}
	for rewrites, i := f.rewrites(), 0; i < len(rewrites) && f.nodes <= MaxNodes; i++ {
		if simpler := rewrites[i](block); simpler != nil {
			block, i = simpler, -1
			f.nodes += len(expressions(block)) + len(joinsOf(block.From))
		}
	}
	used := map[string][]string{}
	eachColumn(expressions(block), func(c *program.Column) { used[c.Table] = append(used[c.Table], c.Name) })
	flat := *block
	flat.From = mapLeaves(block.From, func(leaf program.Relation) program.Relation {
		if derived, ok := leaf.(*program.Derived); ok {
			return &program.Derived{Query: f.query(derived.Query, used[derived.Alias]), Alias: derived.Alias}
		}
		return leaf
	})
	return &flat
}

// maxSubqueries bounds those of one block, each of which becomes a join.
const maxSubqueries = 1000

func hasTooManySubqueries(block *program.Select) bool {
	count := 0
	return anyContains(expressions(block), func(e program.Expr) bool {
		if isSubquery(e) {
			count++
		}
		return count > maxSubqueries
	})
}

// withItems drops the columns that nothing reads, and an order that nothing depends on.
func withItems(block *program.Select, wanted []string) *program.Select {
	pruned := *block
	if block.Limit == nil {
		pruned.OrderBy = nil
	}
	if block.Distinct {
		return &pruned
	}
	pruned.Items = slices.DeleteFunc(slices.Clone(block.Items), func(item program.Item) bool { return !slices.Contains(wanted, item.Name) })
	switch {
	case block.Aggregates() && !pruned.Aggregates():
		addItem(&pruned, "row_count", call("count"))
	case len(pruned.Items) == 0:
		addItem(&pruned, "one", program.Int(1))
	}
	return &pruned
}

// set gives every branch of a UNION ALL the same columns, and spells the other operators with it.
func (f *flattener) set(set *program.SetOp, wanted []string) program.Query {
	if set.Kind != program.UnionAll {
		return f.query(f.groupBranches(set), wanted)
	}
	branches := Branches(set)
	names := itemNames(branches[0])
	if wanted = slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !slices.Contains(wanted, name) }); len(wanted) == 0 {
		wanted = names[:1]
	}
	var union program.Query
	for _, branch := range branches {
		block := f.renamed(branch, names)
		flat, ok := f.query(block, wanted).(*program.Select)
		if ok && !slices.Equal(itemNames(flat), wanted) {
			flat = project(f.derive("d", flat), wanted)
		}
		if union == nil {
			union = flat
		} else {
			union = &program.SetOp{Kind: program.UnionAll, Left: union, Right: flat}
		}
	}
	return union
}

// Branches lists the queries under a tree of UNION ALL.
func Branches(query program.Query) []program.Query { return appendBranches(nil, query) }

func appendBranches(branches []program.Query, query program.Query) []program.Query {
	if set, ok := query.(*program.SetOp); ok && set.Kind == program.UnionAll {
		return appendBranches(appendBranches(branches, set.Left), set.Right)
	}
	return append(branches, query)
}

// renamed returns a query as one block with the given column names.
func (f *flattener) renamed(query program.Query, names []string) *program.Select {
	block := *f.asBlock(query)
	block.Items = slices.Clone(block.Items)
	if len(block.Items) != len(names) {
		block.Items = slices.Repeat([]program.Item{{Value: f.refuse("a set operator over different numbers of columns")}}, len(names))
	}
	for i, name := range names {
		block.Items[i].Name = name
	}
	return &block
}

// groupBranches uses DISTINCT and GROUP BY, which take NULLs for equal as the set operators do.
func (f *flattener) groupBranches(set *program.SetOp) *program.Select {
	names := itemNames(set)
	if set.Kind == program.Union {
		distinct := project(f.derive("u", withDuplicates(set)), names)
		distinct.Distinct = true
		return distinct
	}
	side := unusedName("side", names)
	marked := func(query program.Query, number int) program.Query {
		block := f.renamed(project(f.derive("b", query), itemNames(query)), names)
		block.Items = append(block.Items, program.Item{Name: side, Value: program.Int(number)})
		return block
	}
	both := f.derive("u", &program.SetOp{Kind: program.UnionAll, Left: marked(set.Left, 1), Right: marked(set.Right, 2)})
	grouped := project(both, names)
	grouped.GroupBy = values(grouped.Items)
	reaches := func(extreme string, number int) program.Expr {
		return program.Apply(program.Equal, call(extreme, columnOf(both, side)), program.Int(number))
	}
	if grouped.Having = reaches("max", 1); set.Kind == program.Intersect {
		grouped.Having = program.AllOf(reaches("min", 1), reaches("max", 2))
	}
	return grouped
}

// withDuplicates turns a chain of UNIONs into UNION ALLs, so that one DISTINCT serves them all.
func withDuplicates(query program.Query) program.Query {
	if set, ok := query.(*program.SetOp); ok && (set.Kind == program.Union || set.Kind == program.UnionAll) {
		return &program.SetOp{Kind: program.UnionAll, Left: withDuplicates(set.Left), Right: withDuplicates(set.Right)}
	}
	return query
}
