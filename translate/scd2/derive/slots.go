package derive

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// slotter turns terms into slots, and gathers the source query's items as it goes.
type slotter struct {
	*deriver
	items []program.Item
	// standIns holds the source column or the hivevar that stands for a term.
	standIns map[*term.Term]program.Expr
	taken    map[string]bool
}

func (d *deriver) newSlotter() *slotter {
	s := &slotter{deriver: d, standIns: map[*term.Term]program.Expr{}, taken: map[string]bool{}}
	for _, column := range d.Table.Columns {
		s.taken[column.Name] = true
	}
	return s
}

func needsSource(t *term.Term) bool { return t.Reads&(term.Source|term.Query) != 0 }

// nameItems gives the source a column for each value that is stored as it is, under the name of the target's column.
func (s *slotter) nameItems(rows ...values) {
	for i, column := range s.Table.Columns {
		for _, row := range rows {
			if t := row[i]; t != nil && t.Pure() && t.OtherKey == 0 && t.Reads&term.KeyList == 0 && s.readsSource(t) && s.standIns[t] == nil {
				s.addItem(column.Name, t)
				break
			}
		}
	}
}

// readsSource reports whether t needs the source's row, given the queries that have become hivevars.
func (s *slotter) readsSource(t *term.Term) bool {
	return slices.ContainsFunc(t.Leaves(term.Source|term.Query), func(leaf *term.Term) bool {
		_, isParam := s.standIns[leaf].(*program.Param)
		return !isParam
	})
}

func (s *slotter) addItem(name string, t *term.Term) program.Expr {
	value := s.inSource(t)
	subquery, isSubquery := value.(*program.Subquery)
	isTest := term.IsCondition(value) || isSubquery && subquery.Kind != program.ScalarSubquery
	if isTest {
		value = &program.Case{Whens: []program.When{{Cond: value, Then: program.Int(1)}, {Cond: program.Apply(program.Not, value), Then: program.Int(0)}}}
	}
	s.items = append(s.items, program.Item{Name: name, Value: value})
	s.standIns[t] = &program.Column{Table: mapping.New, Name: name, Type: program.TypeOf(value)}
	if isTest {
		s.standIns[t] = program.Apply(program.Equal, s.standIns[t], program.Int(1))
	}
	return s.standIns[t]
}

// inSource returns a term as the source query spells it.
func (s *slotter) inSource(t *term.Term) program.Expr {
	if param, ok := s.standIns[t].(*program.Param); ok {
		return param
	}
	return rebuilt(t, s.inSource)
}

func rebuilt(t *term.Term, operand func(*term.Term) program.Expr) program.Expr {
	if len(t.Args) == 0 {
		return t.Expr
	}
	next := -1
	return program.MapOperands(t.Expr, func(program.Expr) program.Expr {
		next++
		return operand(t.Args[next])
	})
}

func (s *slotter) freshName(t *term.Term) string {
	base := "value"
	if leaves := t.Leaves(term.Source); len(leaves) == 1 && leaves[0].Column() != "" {
		base = leaves[0].Column()
	}
	name := base
	for n := 1; s.taken[name]; n++ {
		name = "src_" + base
		if n > 1 {
			name += "_" + strconv.Itoa(n)
		}
	}
	s.taken[name] = true
	return name
}

// expressible reports whether t can be written with the source's present columns.
func (s *slotter) expressible(t *term.Term) bool {
	return s.standIns[t] != nil || !needsSource(t) ||
		len(t.Args) > 0 && !slices.ContainsFunc(t.Args, func(arg *term.Term) bool { return !s.expressible(arg) })
}

func (s *slotter) expr(t *term.Term) program.Expr {
	switch {
	case s.standIns[t] != nil:
		return s.standIns[t]
	case t.Pure() && !s.expressible(t) && !term.IsCondition(t.Expr):
		if _, isInterval := t.Expr.(*program.Interval); !isInterval {
			return s.addItem(s.freshName(t), t)
		}
	}
	return rebuilt(t, s.expr)
}

// slot returns a term as a slot that may read the given rows.
func (s *slotter) slot(t *term.Term, allowed term.Reads, what string) program.Expr {
	if t == nil {
		return nil
	}
	if t.OtherKey != 0 || t.Reads&^(allowed|term.Clock|term.Param|term.Query|term.Settled) != 0 {
		s.refuse(t, s.stepOf(what), finding.UnfitWrite, what)
		return program.Null()
	}
	return s.expr(t)
}

// stepOf returns the first step that sets the named column, if what is a column.
func (s *slotter) stepOf(column string) *program.Header {
	for _, write := range s.Writes {
		if slices.Contains(write.Columns, column) {
			return write.Step
		}
	}
	return nil
}

func (s *slotter) assignments(row values, allowed term.Reads) (list []program.Assignment) {
	for i, t := range row {
		if t == nil {
			continue
		}
		assignment := program.Assignment{Column: s.name(i), Value: t.Expr}
		if _, generated := t.Expr.(*program.NextValue); !generated || allowed&term.Generated == 0 {
			assignment.Value = s.slot(t, allowed&^term.Generated, s.name(i))
		}
		list = append(list, assignment)
	}
	return list
}

// asHivevars turns the queries that are needed where there is no source row into hivevars.
func (s *slotter) asHivevars(terms ...*term.Term) {
	for _, t := range terms {
		if t == nil {
			continue
		}
		for _, query := range t.Leaves(term.Query) {
			if s.standIns[query] != nil || query.Reads&term.Rows != 0 {
				continue
			}
			name := "run_value_" + strconv.Itoa(len(s.standIns)+1)
			if variable, ok := s.Names[query]; ok {
				name = trace.Hivevar(variable)
			}
			s.standIns[query] = &program.Param{Name: name, Type: program.TypeOf(query.Expr)}
			s.note(finding.BecomesHivevar, nil, "pass the value of "+query.String()+" as the hivevar "+name)
		}
	}
}
