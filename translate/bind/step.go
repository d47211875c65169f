package bind

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func (b *binder) steps(steps []program.Step, outer *scope) []program.Step {
	var bound []program.Step
	var stops []int
	for i, step := range steps {
		if _, ok := step.(*program.Stop); ok {
			stops, bound = append(stops, len(bound)), append(bound, step)
			continue
		}
		b.step, b.block, b.target = step.Head(), &result{}, nil
		w := write{creates: i > 0 && createsTable(steps[i-1], step)}
		var view *program.View
		if name, ok := program.Written(step); ok {
			w.table, w.viewColumns, view = b.written(name)
			b.target = w.table
			b.checkTarget(w.table, view)
			b.askForSchema(name)
		}
		bound = append(bound, b.oneStep(step, w, outer))
		if view != nil {
			// The loads of the tables under the view must learn that something writes them.
			bound = append(bound, &program.Opaque{Header: *bound[len(bound)-1].Head(), Mentions: b.beneath(view, nil)})
		}
	}
	// Stops come last, so that the order in which they name columns is no evidence.
	for _, at := range stops {
		b.step, b.block, b.target = bound[at].Head(), &result{}, nil
		bound[at] = b.oneStep(bound[at], write{}, outer)
	}
	return bound
}

// write is the destination of a step.
type write struct {
	table *table
	// viewColumns are those of the view through which the step writes, if it names any.
	viewColumns []string
	// creates says that the step is the second half of CREATE TABLE AS.
	creates bool
}

func createsTable(previous, step program.Step) bool {
	first, defines := previous.(*program.Truncate)
	second, inserts := step.(*program.Insert)
	return defines && inserts && first.Defines && first.Table == second.Table && first.Place == second.Place && first.Text == second.Text
}

func (b *binder) checkTarget(t *table, view *program.View) {
	if view != nil {
		b.note(finding.Unsupported, "the statement writes through the view %s, which filters, joins or renames", view.Name)
	}
	for _, name := range t.undeclared {
		b.checkDeclared(t.byName[name])
	}
	if t.redefined {
		b.note(finding.ConflictingDefinitions, "%s is defined more than once, with different columns", t.definition.Name)
	}
}

// header returns the current step's header, with the notes that binding it has raised.
func (b *binder) header() program.Header {
	header := *b.step
	header.Notes = slices.Clip(header.Notes)
	told := map[string]int{}
	for _, n := range b.block.notes {
		if at, ok := told[n.message]; ok {
			header.Notes[at].Message += ", " + n.column
			continue
		}
		told[n.message] = len(header.Notes)
		header.Notes = append(header.Notes, n.code.At(header.Place, n.message+n.column).About(n.subject))
	}
	return header
}

func (b *binder) oneStep(step program.Step, w write, outer *scope) program.Step {
	s := &scope{outer: outer}
	switch step := step.(type) {
	case *program.Insert:
		return b.insert(step, w, outer)
	case *program.Update:
		alias := b.enterTarget(s, w.table, step.Alias, step.Table).alias
		set, where := b.assignments(step.Set, w.table, s), b.expr(step.Where, s)
		return &program.Update{Header: b.header(), Table: w.table.definition.Name, Alias: alias, Set: set, Where: where}
	case *program.Delete:
		alias := b.enterTarget(s, w.table, step.Alias, step.Table).alias
		where := b.expr(step.Where, s)
		return &program.Delete{Header: b.header(), Table: w.table.definition.Name, Alias: alias, Where: where}
	case *program.Merge:
		return b.merge(step, w, s)
	case *program.Truncate:
		return &program.Truncate{Header: b.header(), Table: w.table.definition.Name, Defines: step.Defines}
	case *program.ForEach:
		rows := b.query(step.Query, outer, shape{})
		s.loop = true
		alias := b.enter(s, &relation{written: step.Alias, query: rows}, "r").alias
		return &program.ForEach{Header: b.header(), Alias: alias, Query: rows.query, Body: b.steps(step.Body, s)}
	case *program.If:
		cond := b.expr(step.Cond, s)
		return &program.If{Header: b.header(), Cond: cond, Then: b.steps(step.Then, outer), Else: b.steps(step.Else, outer)}
	case *program.Assign:
		value := b.expr(step.Value, s)
		b.assign(step.Variable, b.types.Of(value))
		return &program.Assign{Header: b.header(), Variable: step.Variable, Value: value}
	case *program.Stop:
		rows := b.query(step.Rows, outer, shape{})
		return &program.Stop{Header: b.header(), Rows: rows.query, Problem: step.Problem, OnDuplicates: step.OnDuplicates}
	case *program.Fetch:
		return b.fetch(step, outer)
	}
	return step
}

func (b *binder) enterTarget(s *scope, t *table, alias string, written program.TableName) *relation {
	if alias == "" {
		alias = written.Name
	}
	return b.enterTable(s, t, alias)
}

func (b *binder) assign(variable string, t program.Type) {
	b.variables[variable] = program.CommonType(b.variables[variable], t)
}

func (b *binder) fetch(step *program.Fetch, outer *scope) program.Step {
	rows := b.query(step.Query, outer, shape{fixed: true, whole: true, names: step.Into})
	if len(step.Into) > 0 && len(rows.fields) != len(step.Into) {
		b.note(finding.ColumnCount, "a query of %d columns is fetched into %d variables", len(rows.fields), len(step.Into))
	}
	for i := range min(len(rows.fields), len(step.Into)) {
		b.assign(step.Into[i], rows.fields[i].typ)
	}
	if step.Found != "" {
		b.assign(step.Found, number)
	}
	return &program.Fetch{Header: b.header(), Into: step.Into, Query: rows.query, Found: step.Found}
}

func (b *binder) merge(step *program.Merge, w write, s *scope) program.Step {
	bound := &program.Merge{Table: w.table.definition.Name, Alias: b.enterTarget(s, w.table, step.Alias, step.Table).alias, LastWins: step.LastWins}
	bound.Arrival, bound.Replaces = step.Arrival, step.Replaces
	bound.Using = b.relation(step.Using, s)
	bound.On = b.expr(step.On, s)
	bound.Set = b.assignments(step.Set, w.table, s)
	bound.UpdateWhere, bound.DeleteWhere = b.expr(step.UpdateWhere, s), b.expr(step.DeleteWhere, s)
	if len(step.Insert) > 0 {
		// The insert cannot see the target's row, whose alias stays taken.
		hidden := &scope{outer: s.outer, loop: true, relations: []*relation{{alias: bound.Alias, query: &result{}}}}
		source := &scope{outer: hidden, relations: s.relations[1:], common: s.common}
		bound.Insert, bound.InsertWhere = b.mergeInsert(step.Insert, w, source), b.expr(step.InsertWhere, source)
	}
	bound.Header = b.header()
	return bound
}

func (b *binder) assignments(list []program.Assignment, t *table, s *scope) []program.Assignment {
	var bound []program.Assignment
	for _, assignment := range list {
		name, value := b.targetColumn(t, assignment.Column), b.expr(assignment.Value, s)
		if c := t.byName[name]; c != nil {
			c.updated, c.suppliers = true, appendNew(c.suppliers, ownName(firstAlternative(value)))
			b.learnWrite(c, value, true)
		}
		bound = append(bound, program.Assignment{Column: name, Value: value})
	}
	return bound
}

// targetColumn checks a column that a step writes, and returns the name that was meant.
func (b *binder) targetColumn(t *table, name string) string {
	if t.definition.Inferred || t.byName[name] != nil {
		return t.add(name, false).Name
	}
	if meant, ok := misspelling(name, t.names()); ok {
		b.note(finding.MendedName, "%s has no column %s; %s was used", t.definition.Name, name, meant)
		return meant
	}
	t.outgrow(name)
	b.checkDeclared(t.byName[name])
	return name
}

func (b *binder) checkDeclared(c *column) {
	if c.undeclared {
		b.block.add(note{code: finding.OutdatedDefinition, column: c.Name, message: "the definition of " + c.table.definition.Name.String() + " lacks "})
	}
}
