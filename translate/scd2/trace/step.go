package trace

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

func (m *machine) steps(steps []program.Step, in *scope) {
	for _, step := range steps {
		if m.path == logic.False || m.spent() {
			return
		}
		m.Step = step.Head()
		m.serial++
		m.step(step, tuple{when: logic.True, in: in})
	}
}

func (m *machine) step(step program.Step, t tuple) {
	switch step := step.(type) {
	case *program.Insert:
		m.insertQuery(step, t)
	case *program.Update:
		m.update(step, t)
	case *program.Delete:
		m.delete(step, t)
	case *program.Merge:
		m.merge(step, t)
	case *program.Truncate:
		m.delete(&program.Delete{Table: step.Table}, t)
	case *program.ForEach:
		m.loop(step, t)
	case *program.If:
		m.branchOn(step, t)
	case *program.Assign:
		m.assigning = step.Variable
		m.set(step.Variable, m.value(step.Value, t))
	case *program.Fetch:
		m.fetch(step, t)
	case *program.Abort:
		m.Aborts = append(m.Aborts, Write{Step: m.Step, When: m.path})
	}
	m.assigning = ""
}

func (m *machine) set(variable string, value *term.Term) {
	m.variables[variable] = value
	if _, named := m.Names[value]; !named {
		m.Names[value] = variable
	}
}

func (m *machine) fetch(step *program.Fetch, t tuple) {
	if len(step.Into) > 0 {
		m.assigning = step.Into[0]
	}
	rows := m.fetched(step, t)
	found := logic.False
	for _, row := range rows {
		found = m.Or(found, row.When)
	}
	for i, variable := range step.Into {
		kept := m.value(&program.Variable{Name: variable}, t)
		var cases []term.Case
		for _, row := range rows {
			if i < len(row.Values) {
				cases = append(cases, term.Case{When: row.When, Value: row.Values[i]})
			}
		}
		if step.Found == "" && len(cases) > 0 {
			kept = cases[len(cases)-1].Value
		}
		m.set(variable, m.Choose(kept, cases...))
	}
	if step.Found != "" {
		m.variables[step.Found] = m.count(0, []logic.Formula{found})
	} else if missing := m.Without(m.path, found); missing != logic.False {
		m.Aborts = append(m.Aborts, Write{Step: m.Step, When: missing})
	}
}

// fetched returns the rows that SELECT INTO chooses from. Over outside tables it is a lookup or a scalar.
func (m *machine) fetched(step *program.Fetch, t tuple) []*Row {
	q, isBlock := step.Query.(*program.Select)
	block := m.survey.Of(step.Query)
	if !block.Outside || m.isKeyed(step.Query) || m.isOneRow(step.Query) || isBlock && !block.Folds && m.loops > 0 && m.readsRow(step.Query, t) {
		return m.query(step.Query, t).rows
	}
	if !isBlock {
		return m.branch(step.Query, t)
	}
	row := &Row{When: logic.True}
	if step.Found != "" && (!q.Aggregates() || len(q.GroupBy) > 0) || step.NeedsRow() {
		row.When = m.Truth(m.whole(&program.Subquery{Kind: program.ExistsSubquery, Query: q}, t)).True
	}
	for _, item := range q.Items {
		one := *q
		one.Items = []program.Item{item}
		row.Values = append(row.Values, m.whole(&program.Subquery{Kind: program.ScalarSubquery, Query: &one}, t))
	}
	return []*Row{row}
}

func (m *machine) readsRow(query program.Query, t tuple) (reads bool) {
	m.substituted(query, func(e program.Expr) program.Expr {
		reads = reads || m.value(e, t).Reads&term.Rows != 0
		return e
	})
	return reads
}

func (m *machine) branchOn(step *program.If, t tuple) {
	cond := m.holds(step.Cond, t)
	if taken, ok := m.usualBranch(step, cond); ok {
		cond = logic.Of(taken)
	}
	m.either(cond, step.Then, step.Else, t.in)
}

// either runs two lists of steps, one where cond holds and one where it does not, and joins their variables.
func (m *machine) either(cond logic.Formula, thenSteps, elseSteps []program.Step, in *scope) {
	path, before := m.path, m.variables
	run := func(steps []program.Step, when logic.Formula) map[string]*term.Term {
		m.path, m.variables = m.And(path, when), maps.Clone(before)
		m.steps(steps, in)
		return m.variables
	}
	then, otherwise := run(thenSteps, cond), run(elseSteps, m.Not(cond))
	m.path, m.variables = path, before
	for _, variable := range assigned(slices.Concat(thenSteps, elseSteps)) {
		yes, no := orElse(then[variable], m.Null), orElse(otherwise[variable], m.Null)
		if m.variables[variable] = yes; yes != no {
			value := m.Choose(no, term.Case{When: cond, Value: yes})
			m.set(variable, m.settle(value, path))
		}
	}
}

func orElse(t, otherwise *term.Term) *term.Term {
	if t == nil {
		return otherwise
	}
	return t
}

// usualBranch decides a condition on whole tables, such as "the stage is not empty", in favour of the load.
func (m *machine) usualBranch(step *program.If, cond logic.Formula) (taken, ok bool) {
	atoms := m.Atoms(cond)
	onWholeTables := func(atom *term.Atom) bool {
		return atom.Reads()&(term.Query|term.Unknown) != 0 && atom.Reads()&term.Rows == 0
	}
	if m.loops > 0 || !slices.ContainsFunc(atoms, onWholeTables) {
		return false, false
	}
	then, otherwise := weight(step.Then), weight(step.Else)
	if then == otherwise {
		return false, false
	}
	m.refuse(finding.ConditionAssumed, "the job only loads when a condition on whole tables holds; the HQL always loads")
	return then > otherwise, true
}

// weight ranks steps that change rows above those that only add some, and those above steps that write nothing.
func weight(steps []program.Step) (most int) {
	program.EachStep(steps, func(step program.Step) {
		switch step.(type) {
		case *program.Update, *program.Merge:
			most = 2
		case *program.Insert:
			most = max(most, 1)
		}
	})
	return most
}

func assigned(steps []program.Step) (variables []string) {
	program.EachStep(steps, func(step program.Step) {
		switch step := step.(type) {
		case *program.Assign:
			variables = append(variables, step.Variable)
		case *program.Fetch:
			variables = append(append(variables, step.Into...), step.Found)
		}
	})
	slices.Sort(variables)
	return slices.DeleteFunc(slices.Compact(variables), func(name string) bool { return name == "" })
}

// Carried is the reason of a value that one pass of a loop takes from the pass before.
const Carried = "a value that one pass of the loop leaves for the next"

func (m *machine) loop(step *program.ForEach, t tuple) {
	rows := &table{index: itemIndex(step.Query), rows: m.branch(step.Query, t)}
	path, before, changed := m.path, maps.Clone(m.variables), assigned(step.Body)
	if block := m.survey.Of(step.Query); m.loops > 0 && block.Followed && !block.Outside {
		// All the rows of one key are in hand, so the passes can be followed one by one.
		for _, row := range rows.rows {
			m.either(row.When, step.Body, nil, m.with(t, step.Alias, rows, row).in)
		}
		return
	}
	m.loops++
	for _, row := range rows.rows {
		m.serial++
		for _, variable := range changed {
			m.variables[variable] = m.carried(variable, step.Body, before[variable])
		}
		m.path = m.And(path, row.When)
		written := len(m.tables[m.Table.Name].rows)
		m.steps(step.Body, m.with(t, step.Alias, rows, row).in)
		for _, inserted := range m.tables[m.Table.Name].rows[written:] {
			inserted.Distinct = inserted.Distinct || row.Distinct
		}
	}
	m.loops--
	m.path, m.rowCount = path, nil
	for _, variable := range changed {
		m.variables[variable] = m.carried(variable, step.Body, before[variable])
	}
}

// carried returns what a variable holds when a pass of the loop begins.
func (m *machine) carried(variable string, body []program.Step, initial *term.Term) *term.Term {
	for _, step := range slices.Backward(body) {
		if !slices.Contains(assigned([]program.Step{step}), variable) {
			continue
		}
		// A variable that each pass ends by resetting is the same at the start of all.
		if assign, ok := step.(*program.Assign); ok && constant.Same(constant.Value(assign.Value), orElse(initial, m.Null).Constant()) {
			return orElse(initial, m.Null)
		}
		break
	}
	onlyCounts := true
	program.EachStep(body, func(step program.Step) {
		switch step := step.(type) {
		case *program.Assign:
			onlyCounts = onlyCounts && (step.Variable != variable || survey.Counts(step))
		case *program.Fetch:
			onlyCounts = onlyCounts && step.Found != variable && !slices.Contains(step.Into, variable)
		}
	})
	if onlyCounts {
		return m.generated("")
	}
	return m.Unknown(Carried)
}
