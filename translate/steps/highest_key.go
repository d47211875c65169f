package steps

import (
	"slices"

	"scd2hive/translate/program"
)

// countHighestKeys finds "select max(id) from t" in a loop that inserts into t one row at a time, and counts the
// inserts instead. The run stops unless each of them takes the next number.
func (r *rewriter) countHighestKeys(s *program.ForEach, c *carrying) {
	var found []*program.Select
	note := func(query program.Query) {
		if block, ok := query.(*program.Select); ok && highestKey(block) != (Column{}) {
			found = append(found, block)
		}
	}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if subquery, ok := e.(*program.Subquery); ok {
			note(subquery.Query)
		}
	}}
	program.EachStep(c.body, func(step program.Step) {
		visitor.Step(step)
		note(ownQuery(step))
	})
	done := map[Column]bool{}
	for _, block := range found {
		if key := highestKey(block); !done[key] && isNumberedByInserts(c.body, key) {
			done[key] = true
			r.countHighestKey(s, c, key)
		}
	}
}

func ownQuery(step program.Step) program.Query {
	switch s := step.(type) {
	case *program.Fetch:
		return s.Query
	case *program.Insert:
		return s.Query
	}
	return nil
}

// highestKey returns the column of a block whose only aggregate is the max of that column over a whole table.
func highestKey(block *program.Select) Column {
	scan, ok := block.From.(*program.Scan)
	if !ok || block.Where != nil || !givesOneRow(block) {
		return Column{}
	}
	var key Column
	other := anyContains(valuesOf(block.Items), func(e program.Expr) bool {
		if !isAggregate(e) {
			return isWindow(e)
		}
		c := e.(*program.Call)
		if c.Name != "max" || c.Keep != program.KeepAll || !isA[*program.Column](c.Args[0]) {
			return true
		}
		column, earlier := c.Args[0].(*program.Column), key
		key = Column{Table: scan.Table, Name: column.Name, Type: column.Type}
		return column.Table != scan.Alias || !column.Type.IsNumeric() || earlier != Column{} && earlier != key
	})
	if other {
		return Column{}
	}
	return key
}

func isNumberedByInserts(body []program.Step, key Column) bool {
	inserts, others := false, false
	program.EachStep(body, func(step program.Step) {
		if name, _ := program.Written(step); name != key.Table {
			return
		}
		switch s := step.(type) {
		case *program.Insert:
			block, ok := s.Query.(*program.Select)
			_, single := rowOfValues(s.Query)
			i := slices.Index(s.Columns, key.Name)
			inserts = true
			others = others || !ok || !single && highestKey(block) != key || i < 0 || i >= len(block.Items) || s.SkipsRows != 0 ||
				program.Contains(block.Items[i].Value, isA[*program.NextValue])
		case *program.Update:
			others = others || valueFor(s.Set, key.Name) != nil
		default:
			others = true
		}
	})
	return inserts && !others
}

func (r *rewriter) countHighestKey(s *program.ForEach, c *carrying, key Column) {
	number, alias := program.Type{Kind: program.NumberType}, r.names.alias("t")
	first, inserted := r.helper("highest_"+key.Name, key.Type), r.helper("inserted", number)
	c.before = append(c.before,
		&program.Fetch{Header: s.Header, Into: []string{first.Name}, Query: &program.Select{
			Items: []program.Item{{Name: "highest", Value: call("max", &program.Column{Table: alias, Name: key.Name, Type: key.Type})}},
			From:  &program.Scan{Table: key.Table, Alias: alias},
		}},
		&program.Assign{Header: s.Header, Variable: inserted.Name, Value: program.Int(0)})
	last := program.Apply(program.Add, call("nvl", first, program.Int(0)), inserted)
	counted := func(query program.Query) program.Query {
		block, ok := query.(*program.Select)
		if !ok || highestKey(block) != key {
			return query
		}
		return mapOutput(&program.Select{Items: block.Items}, func(e program.Expr) program.Expr {
			return substitute(e, func(e program.Expr) program.Expr {
				if isAggregate(e) {
					return choose(exceeds(inserted, 0), last, first)
				}
				return nil
			})
		})
	}
	inSubqueries := &program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if subquery, ok := e.(*program.Subquery); ok {
			subquery.Query = counted(subquery.Query)
		}
		return e
	}}
	c.body = mapSteps(c.body, inSubqueries, func(step program.Step) []program.Step {
		switch own := inSubqueries.Step(step).(type) {
		case *program.Fetch:
			own.Query = counted(own.Query)
			return []program.Step{own}
		case *program.Insert:
			if own.Query = counted(own.Query); own.Table != key.Table {
				return []program.Step{own}
			}
			value := program.Items(own.Query)[slices.Index(own.Columns, key.Name)].Value
			next := &expectation{Header: own.Header, fails: program.Differs(value, program.Apply(program.Add, last, program.Int(1)))}
			next.problem = "a new row's " + key.Name + " is not one more than the highest so far"
			return []program.Step{next, own, &program.Assign{Header: own.Header, Variable: inserted.Name, Value: program.Apply(program.Add, inserted, program.Int(1))}}
		}
		return nil
	})
}
