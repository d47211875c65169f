package steps

import (
	"slices"

	"scd2hive/translate/program"
)

// access is one place where a loop's body reads or changes a table that the loop writes.
type access struct {
	table program.TableName
	alias string
	// A row matters to a pass only if it meets the conditions, together with some rows of context.
	conditions []program.Expr
	context    []program.Relation
	// tied says that the conditions read the pass. Without that, every pass meets the same rows.
	tied bool
	// columns are those that it reads, and writes says that it changes the rows that it meets.
	columns []string
	writes  bool
	lateral lateral
	block   *block
}

// isKeyTest reports whether a condition equates a value of the table with one of the pass.
func (a access) isKeyTest(condition program.Expr) bool {
	test, ok := condition.(*program.Operation)
	return ok && (test.Op == program.Equal || test.Op == program.Same) && reads(test, a.alias) && reads(test, a.lateral.alias)
}

// surroundings are relations, and conditions that their rows have passed wherever a query is evaluated.
type surroundings struct {
	members    []program.Relation
	conditions []program.Expr
}

func (s surroundings) with(members []program.Relation, conditions []program.Expr) surroundings {
	return surroundings{slices.Concat(s.members, members), slices.Concat(s.conditions, conditions)}
}

// accessFinder finds the accesses of one statement. It may leave out any condition: that only makes a guard stricter.
type accessFinder struct {
	r       *rewriter
	whole   program.Query
	origins map[program.Relation]program.TableName
	target  program.Relation
}

// noteAccesses records where a statement, given as a resolved query, meets the tables that the loop writes.
func (r *rewriter) noteAccesses(query program.Query, origins map[program.Relation]program.TableName, target program.Relation) {
	if r.loop != nil {
		f := &accessFinder{r: r, whole: query, origins: origins, target: target}
		f.query(query, surroundings{})
	}
}

func (f *accessFinder) isWatched(relation program.Relation) bool {
	name, ok := f.origins[relation]
	return ok && f.r.loop.watches(name)
}

// mayChange reports whether a value reads a table that the loop writes, or otherwise differs between evaluations.
func (f *accessFinder) mayChange(e program.Expr) bool {
	return program.Contains(e, func(e program.Expr) bool {
		subquery, ok := e.(*program.Subquery)
		return ok && f.queryMayChange(subquery.Query) || isVolatile(e) || isA[*program.RowNumber](e) || isA[*program.NextValue](e)
	})
}

func (f *accessFinder) queryMayChange(query program.Query) bool {
	block, ok := query.(*program.Select)
	if !ok {
		set := query.(*program.SetOp)
		return f.queryMayChange(set.Left) || f.queryMayChange(set.Right)
	}
	return block.Limit != nil || slices.ContainsFunc(program.Members(block.From), f.memberMayChange) ||
		slices.ContainsFunc(append(append(output(block), block.Where), joinConditions(block.From)...), f.mayChange)
}

func (f *accessFinder) memberMayChange(member program.Relation) bool {
	if _, isTable := f.origins[member]; isTable {
		return f.isWatched(member)
	}
	derived, ok := member.(*program.Derived)
	return ok && f.queryMayChange(derived.Query)
}

func joinConditions(relation program.Relation) []program.Expr {
	if join, ok := relation.(*program.Join); ok {
		return append(append(joinConditions(join.Left), joinConditions(join.Right)...), join.On)
	}
	return nil
}

func (f *accessFinder) steady(condition program.Expr) []program.Expr {
	return slices.DeleteFunc(program.Conjuncts(condition), f.mayChange)
}

func (f *accessFinder) query(query program.Query, around surroundings) {
	block, ok := query.(*program.Select)
	if !ok {
		set := query.(*program.SetOp)
		f.query(set.Left, around)
		f.query(set.Right, around)
		return
	}
	// Every row of the block has a row of each required member. Whether it has one of another depends on that one's ON.
	var required []program.Relation
	conditions, optional := f.steady(block.Where), map[program.Relation][]program.Expr{}
	var sort func(relation program.Relation)
	sort = func(relation program.Relation) {
		join, ok := relation.(*program.Join)
		switch {
		case relation == nil:
		case !ok:
			required = append(required, relation)
		case join.Kind == program.InnerJoin && !join.FirstMatch:
			conditions = append(conditions, f.steady(join.On)...)
			sort(join.Left)
			sort(join.Right)
		case join.Kind == program.InnerJoin || join.Kind == program.LeftJoin:
			sort(join.Left)
			optional[join.Right] = f.steady(join.On)
		}
	}
	sort(block.From)
	fixed := slices.DeleteFunc(slices.Clone(required), f.memberMayChange)
	for _, member := range program.Members(block.From) {
		own := conditions
		if alias := program.Alias(member); !slices.Contains(required, member) {
			own = append(slices.DeleteFunc(slices.Clone(conditions), func(e program.Expr) bool { return reads(e, alias) }), optional[member]...)
		}
		if _, isTable := f.origins[member]; f.isWatched(member) {
			f.record(member, around.with(fixed, own))
		} else if derived, ok := member.(*program.Derived); ok && !isTable {
			f.query(derived.Query, around.with(nil, f.pushedDown(derived, own)))
		}
	}
	for _, e := range joinConditions(block.From) {
		f.subqueries(e, around)
	}
	for _, e := range append(output(block), block.Where) {
		f.subqueries(e, around.with(required, conditions))
	}
}

func (f *accessFinder) subqueries(e program.Expr, around surroundings) {
	program.Contains(e, func(e program.Expr) bool {
		subquery, ok := e.(*program.Subquery)
		if !ok {
			return false
		}
		for _, matters := range f.waysToMatter(subquery) {
			f.query(subquery.Query, around.with(nil, matters))
		}
		return false
	})
}

// waysToMatter returns sets of conditions, of which a row of a subquery must meet one to have a say in its result.
// Only IN has any: the row equals the operands, or a NULL on either side leaves that open. Apart, the first is a join.
func (f *accessFinder) waysToMatter(subquery *program.Subquery) [][]program.Expr {
	block, ok := subquery.Query.(*program.Select)
	if !ok || subquery.Kind != program.InSubquery || len(program.Members(block.From)) != 1 || !f.isWatched(block.From) || !isSimple(block) ||
		slices.ContainsFunc(slices.Concat(subquery.Operands, valuesOf(block.Items)), f.mayChange) {
		return [][]program.Expr{nil}
	}
	var same, undecided, nullItems, nullOperands []program.Expr
	for i, operand := range subquery.Operands {
		item := block.Items[i].Value
		same, undecided = append(same, equal(item, operand)), append(undecided, program.AnyOf(equal(item, operand), isNull(item), isNull(operand)))
		nullItems, nullOperands = append(nullItems, isNull(item)), append(nullOperands, isNull(operand))
	}
	return [][]program.Expr{same, append(slices.Clip(undecided), program.AnyOf(nullItems...)), append(undecided, program.AnyOf(nullOperands...))}
}

// pushedDown returns the conditions on a view's columns as conditions on what it reads.
func (f *accessFinder) pushedDown(derived *program.Derived, conditions []program.Expr) []program.Expr {
	block, ok := derived.Query.(*program.Select)
	if !ok || !isSimple(block) {
		return nil
	}
	inner := redirecting([]string{derived.Alias}, func(column *program.Column) program.Expr {
		return block.Items[indexOfItem(block.Items, column.Name)].Value
	})
	var pushed []program.Expr
	for _, condition := range conditions {
		if slices.Equal(f.freeAliases(condition), []string{derived.Alias}) && !program.Contains(condition, f.r.readsTable) {
			pushed = append(pushed, f.steady(inner.Expr(condition))...)
		}
	}
	return pushed
}

// freeAliases returns the aliases that an expression reads and does not define, but for that of the pass.
func (f *accessFinder) freeAliases(e program.Expr) []string {
	var read []string
	own := []string{f.r.loop.alias}
	(&program.Rewriter{
		OnExpr: func(e program.Expr) program.Expr {
			if column, ok := e.(*program.Column); ok && !slices.Contains(read, column.Table) {
				read = append(read, column.Table)
			}
			return e
		},
		OnScan: func(scan *program.Scan) program.Relation {
			own = append(own, scan.Alias)
			return scan
		},
		OnDerived: func(derived *program.Derived) program.Relation {
			own = append(own, derived.Alias)
			return derived
		},
	}).Expr(e)
	return slices.DeleteFunc(read, func(alias string) bool { return slices.Contains(own, alias) })
}

// record keeps the relations and conditions that lead from the table to the pass.
func (f *accessFinder) record(member program.Relation, around surroundings) {
	r := f.r
	a := access{table: f.origins[member], alias: program.Alias(member), writes: member == f.target, lateral: r.lateral(), block: r.block}
	a.columns = columnNames(columnsRead(a.alias, &program.Subquery{Query: f.whole}))
	known, reached := []string{a.alias}, []string{a.alias}
	members := slices.DeleteFunc(slices.Clone(around.members), func(m program.Relation) bool {
		return program.Alias(m) == a.alias || len(f.freeAliases(exists(m, nil))) > 0
	})
	for _, m := range members {
		known = append(known, program.Alias(m))
	}
	open := slices.DeleteFunc(slices.Clone(around.conditions), func(e program.Expr) bool {
		return slices.ContainsFunc(f.freeAliases(e), func(alias string) bool { return !slices.Contains(known, alias) })
	})
	for grew := true; grew; {
		count := len(open)
		open = slices.DeleteFunc(open, func(e program.Expr) bool {
			aliases := f.freeAliases(e)
			if !overlap(aliases, reached) {
				return false
			}
			a.conditions, a.tied, reached = append(a.conditions, e), a.tied || reads(e, r.loop.alias), append(reached, aliases...)
			return true
		})
		grew = len(open) < count
	}
	for _, m := range members {
		if slices.Contains(reached, program.Alias(m)) {
			a.context, a.tied = append(a.context, m), a.tied || relationReads(m, r.loop.alias)
		}
	}
	r.loop.log.accesses = append(r.loop.log.accesses, a)
}
