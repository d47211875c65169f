package link

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// insertAll is a loop over the query's rows, so that no insert sees the rows of another.
func (r *run) insertAll(all *syntax.InsertAll) {
	rows, start := r.query(all.Query, nil), len(r.steps)
	defer func() { skipRows(r.steps[start:], all.SkipsRows) }()
	alias := r.freeAlias("src", nil)
	s := &scope{relations: []relation{{written: alias, alias: alias, node: &program.Derived{Query: rows, Alias: alias}}}, qualifies: true}
	if onlyListsRows(all) {
		for _, step := range all.Arms[0].Inserts {
			r.write(r.insert(step, &scope{}))
		}
		return
	}
	each := &program.ForEach{Header: r.header(), Alias: alias, Query: rows}
	r.reserved = append(slices.Clip(r.reserved), alias)
	each.Body = r.branch(true, func() { r.insertArms(all, all.Arms, nil, s) })
	r.shareSequences(each)
	r.steps = append(r.steps, each)
}

// onlyListsRows reports whether the statement is the idiom for several VALUES lists, which share nothing.
func onlyListsRows(all *syntax.InsertAll) bool {
	block, ok := all.Query.(*program.Select)
	if !ok || block.Where != nil || len(block.Items) > 1 || block.Items[0].Name != "" || all.Arms[0].Cond != nil {
		return false
	}
	scan, ok := block.From.(*program.Scan)
	return ok && isDual(scan) && !slices.ContainsFunc(all.Arms[0].Inserts, func(insert *program.Insert) bool {
		return insert.Query == nil || slices.ContainsFunc(program.Items(insert.Query), drawsNumber)
	})
}

func drawsNumber(item program.Item) bool {
	name, ok := item.Value.(*query.Name)
	return ok && name.Path[len(name.Path)-1] == "nextval"
}

func (r *run) insertArms(all *syntax.InsertAll, arms []syntax.InsertArm, earlier []program.Expr, s *scope) {
	inserts := func(list []*program.Insert) func() {
		return func() {
			for _, step := range list {
				r.write(r.insertOfRow(step, s))
			}
		}
	}
	for i, arm := range arms {
		condition := r.expr(arm.Cond, s)
		switch {
		case condition == nil:
			inserts(arm.Inserts)()
			return
		case all.First:
			r.choose(condition, inserts(arm.Inserts), func() { r.insertArms(all, arms[i+1:], nil, s) })
			return
		}
		r.choose(condition, inserts(arm.Inserts), func() {})
		earlier = append(earlier, condition)
	}
	if earlier == nil {
		inserts(all.Else)()
	} else if all.Else != nil {
		r.choose(program.Apply(program.NotTrue, program.AnyOf(earlier...)), inserts(all.Else), func() {})
	}
}

func (r *run) insertOfRow(step *program.Insert, s *scope) *program.Insert {
	if step.Query != nil {
		return r.insert(step, s)
	}
	source := s.relations[0]
	names := r.columns(source.node.(*program.Derived).Query)
	if names == nil {
		r.refuse(finding.Unsupported, "INSERT ALL without VALUES needs a select list with no *, or the source's definition")
	}
	row := &program.Select{}
	for _, name := range names {
		row.Items = append(row.Items, program.Item{Name: name, Value: source.column(name)})
	}
	return &program.Insert{Table: r.tableName(step.Table), Columns: r.identifiers(step.Columns), Query: row}
}

// shareSequences draws from each sequence once for each row, as a multi-table insert does.
func (r *run) shareSequences(each *program.ForEach) {
	drawn := map[string]*variable{}
	var draws []program.Step
	share := program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		next, ok := e.(*program.NextValue)
		if !ok {
			return e
		}
		if drawn[next.Sequence] == nil {
			drawn[next.Sequence] = r.newVariable(next.Sequence+"_value", program.Type{Kind: program.NumberType})
			draws = append(draws, &program.Assign{Header: each.Header, Variable: drawn[next.Sequence].name, Value: next})
		}
		return r.read(drawn[next.Sequence])
	}}
	program.EachStep(each.Body, func(step program.Step) {
		if insert, ok := step.(*program.Insert); ok {
			insert.Query = share.Query(insert.Query)
		}
	})
	each.Body = append(draws, each.Body...)
}
