package trace

import (
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/term"
)

// change is what one step does to one row. All of a step's changes are worked out before any is made.
type change struct {
	row    *Row
	when   logic.Formula
	values []*term.Term
}

func (m *machine) isTarget(into *table) bool { return into == m.tables[m.Table.Name] }

func (m *machine) noteWrite(into *table, row *Row, when logic.Formula, columns []string) {
	if m.isTarget(into) {
		m.Writes = append(m.Writes, Write{Step: m.Step, Row: row, When: when, Columns: columns})
	}
}

func (m *machine) touched(changes []change) {
	m.rowCount = nil
	if m.loops > 0 {
		whens := make([]logic.Formula, len(changes))
		for i, c := range changes {
			whens[i] = c.when
		}
		m.rowCount = m.count(0, whens)
	}
}

func (m *machine) insertQuery(step *program.Insert, t tuple) {
	var changes []change
	for _, row := range m.branch(step.Query, t) {
		changes = append(changes, change{row, row.When, row.Values})
	}
	m.insert(m.tables[step.Table], step.Columns, changes)
	m.touched(changes)
}

func (m *machine) insert(into *table, columns []string, changes []change) {
	for _, c := range changes {
		row := &Row{When: m.And(m.path, c.when), Values: slices.Repeat([]*term.Term{m.Null}, len(into.index)), Distinct: c.row.Distinct, By: m.Step}
		if row.When == logic.False {
			continue
		}
		m.serial++
		row.id = m.generated(rowID)
		for i, column := range columns[:min(len(columns), len(c.values))] {
			if position, ok := into.index[column]; ok {
				row.Values[position] = m.fitted(c.values[i], into.types[column])
			}
		}
		if m.isTarget(into) {
			m.complete(row, columns)
			m.restore(into, row)
			if m.dropKeyless(row); row.When == logic.False {
				continue
			}
		}
		into.rows = append(into.rows, row)
		m.noteWrite(into, row, row.When, nil)
	}
}

// complete does to a row of the target what the database would: defaults, key triggers and conversions.
func (m *machine) complete(row *Row, given []string) {
	for i, column := range m.Table.Columns {
		value := row.Values[i]
		if literal := m.Defaulted[column.Name]; literal != nil && !slices.Contains(given, column.Name) {
			value = m.Literal(literal)
		}
		if key := slices.Index(m.Keys, column.Name); key >= 0 {
			for _, c := range m.Cases(value) {
				if c.Value.Pure() && c.Value.Reads&term.Source != 0 {
					m.keyTerms[m.Own(c.Value).Core()] = key
				}
			}
		}
		row.Values[i] = m.stored(column, value, row.When)
	}
}

// stored returns a value as one of the bookkeeping columns holds it.
func (m *machine) stored(column program.ColumnDef, value *term.Term, when logic.Formula) *term.Term {
	isIdentity := m.isIdentity(column.Name)
	if !isIdentity && column.Name != m.To && column.Name != m.From && column.Name != m.Flag {
		return value
	}
	var cases []term.Case
	for _, c := range m.Cases(value) {
		if !m.Overlap(c.When, when) {
			continue
		}
		if literal := c.Value.Constant(); literal != nil && !isIdentity {
			if converted := constant.As(literal, column.Type); converted != nil {
				c.Value = m.Literal(converted)
			}
		}
		if isIdentity && c.Value.Reads&(term.Generated|term.Rows) == 0 {
			c.Value = m.assumedGenerated(column.Name, c.Value)
		}
		m.storedDates[c.Value] = true
		cases = append(cases, c)
	}
	if len(cases) == 0 {
		return value
	}
	return m.Choose(cases[len(cases)-1].Value, cases...)
}

// assumedGenerated takes a NULL or an unknown function that feeds a surrogate key to generate it.
func (m *machine) assumedGenerated(column string, value *term.Term) *term.Term {
	core := value.Core()
	call, isCall := core.Expr.(*program.Call)
	_, refused := m.Refusals[core]
	sequence, subject := column, finding.Subject{Kind: finding.Key, Name: column}
	var origin string
	switch {
	case core == m.Null:
		origin = "is left NULL, so the database is assumed to fill it"
	case isCall && call.Function() == nil:
		subject = finding.Subject{Kind: finding.NumberFunction, Name: call.Name}
		sequence, origin = call.Name, "comes from "+call.Name+", whose body is not in the input; it is assumed to give the next number"
	case refused:
		origin = "comes from a routine that cannot be read; it is assumed to give the next number"
	default:
		return value
	}
	found := At(finding.KeyAssumedGenerated, m.Step, "the key "+column+" "+origin).About(subject)
	found.Columns = []string{column}
	if !slices.ContainsFunc(m.Findings, func(f finding.Finding) bool { return f.Message == found.Message }) {
		m.Findings = append(m.Findings, found)
	}
	return m.Leaf("+"+column+strconv.Itoa(m.serial), term.Term{Expr: &program.NextValue{Sequence: sequence}, Reads: term.Generated})
}

func (m *machine) assignments(set []program.Assignment, t tuple) (columns []string, values []*term.Term) {
	m.serial++
	for _, assignment := range set {
		columns, values = append(columns, assignment.Column), append(values, m.value(assignment.Value, t))
	}
	return columns, values
}

func columnsOf(set []program.Assignment) []string {
	columns := make([]string, len(set))
	for i, assignment := range set {
		columns[i] = assignment.Column
	}
	return columns
}

// matching returns the rows of a table that a condition picks, with the values that set gives each.
func (m *machine) matching(into *table, alias string, where program.Expr, set []program.Assignment, t tuple) []change {
	var changes []change
	for _, row := range into.rows {
		if picked := m.filter(m.with(t, alias, into, row), where); picked.when != logic.False {
			_, values := m.assignments(set, picked)
			changes = append(changes, change{row, picked.when, values})
		}
	}
	return changes
}

func (m *machine) update(step *program.Update, t tuple) {
	into := m.tables[step.Table]
	tested := m.testedSoFar()
	changes := m.matching(into, step.Alias, step.Where, step.Set, t)
	if m.undoes(into, step.Alias, step.Where, step.Set, changes) {
		m.Tested = tested
		return
	}
	m.apply(into, columnsOf(step.Set), changes)
	m.touched(changes)
}

func (m *machine) apply(into *table, columns []string, changes []change) {
	for _, c := range changes {
		when := m.And(m.path, c.when)
		if when == logic.False {
			continue
		}
		c.row.Values = slices.Clone(c.row.Values)
		for i, column := range columns {
			position, ok := into.index[column]
			if !ok {
				continue
			}
			value := m.fitted(c.values[i], into.types[column])
			if m.isTarget(into) && !m.isIdentity(column) {
				value = m.stored(m.Table.Columns[position], value, when)
			}
			// Outside the row's own existence its values do not matter.
			c.row.Values[position] = m.Choose(c.row.Values[position], term.Case{When: m.Simplify(when, c.row.When), Value: value})
		}
		m.noteWrite(into, c.row, when, columns)
	}
}

func (m *machine) delete(step *program.Delete, t tuple) {
	into := m.tables[step.Table]
	tested := m.testedSoFar()
	changes := m.matching(into, step.Alias, step.Where, nil, t)
	if m.undoes(into, step.Alias, step.Where, nil, changes) {
		m.Tested = tested
		return
	}
	m.remove(into, changes)
	m.touched(changes)
}

func (m *machine) remove(into *table, changes []change) {
	for _, c := range changes {
		if when := m.And(m.path, c.when); when != logic.False {
			c.row.When = m.Without(c.row.When, when)
			m.noteWrite(into, c.row, when, nil)
		}
	}
}

func (m *machine) merge(step *program.Merge, outer tuple) {
	into := m.tables[step.Table]
	if m.isTarget(into) && !slices.Contains(m.Lookers, m.Step) {
		m.Lookers = append(m.Lookers, m.Step)
	}
	var updates, inserts []change
	var updated []tuple
	for _, source := range m.using(step.Using, outer) {
		matched := logic.False
		for _, row := range into.rows {
			both := m.filter(m.with(source, step.Alias, into, row), step.On)
			matched = m.Or(matched, both.when)
			if both = m.filter(both, step.UpdateWhere); both.when != logic.False && len(step.Set) > 0 {
				_, values := m.assignments(step.Set, both)
				updates, updated = append(updates, change{row, both.when, values}), append(updated, source)
			}
		}
		source.when = m.Without(source.when, matched)
		if source = m.filter(source, step.InsertWhere); source.when != logic.False && len(step.Insert) > 0 {
			_, values := m.assignments(step.Insert, source)
			inserts = append(inserts, change{&Row{Distinct: source.distinct}, source.when, values})
		}
	}
	m.apply(into, columnsOf(step.Set), updates)
	for i := 0; step.DeleteWhere != nil && i < len(updates); i++ {
		gone := m.holds(step.DeleteWhere, m.with(updated[i], step.Alias, into, updates[i].row))
		m.remove(into, []change{{row: updates[i].row, when: m.And(updates[i].when, gone)}})
	}
	m.insert(into, columnsOf(step.Insert), inserts)
	m.touched(append(updates, inserts...))
}

func (m *machine) using(relation program.Relation, outer tuple) []tuple {
	if !m.isLookup(relation) {
		return m.from(relation, nil, outer)
	}
	unknown := m.Unknown("rows that are not matched with the target by its key")
	outer.when = m.Truth(unknown).True
	outer.in = &scope{alias: program.Alias(relation), outer: outer.in, columns: func(*program.Column) *term.Term { return unknown }}
	return []tuple{outer}
}
