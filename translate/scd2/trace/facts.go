package trace

import (
	"cmp"
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/term"
)

// cell is a column of an old row.
type cell struct {
	column          string
	closed, earlier bool
}

const rowID = "\x00rowid"

func (m *machine) oldRow(alias string, age term.Reads, otherKey int) Old {
	old := Old{Exists: m.Row(alias, age, otherKey)}
	old.Row = &Row{When: m.Var(old.Exists), id: m.cell(alias, age, otherKey, program.ColumnDef{Name: rowID})}
	for i, column := range m.Table.Columns {
		if age == term.Closed && (slices.Contains(m.Keys, column.Name) || slices.Contains(m.Durables, column.Name)) {
			old.Before = append(old.Before, m.Current.Before[i])
		} else {
			old.Before = append(old.Before, m.cell(alias, age, otherKey, column))
		}
	}
	old.Values = slices.Clone(old.Before)
	return old
}

func (m *machine) cell(alias string, age term.Reads, otherKey int, column program.ColumnDef) *term.Term {
	name := column.Name
	leaf := term.Term{Expr: &program.Column{Table: alias, Name: name, Type: column.Type}, Reads: age, OtherKey: otherKey, NotNull: column.NotNull}
	switch {
	case name == m.To && age == term.Current:
		leaf.Known = m.Literal(m.OpenEnd)
	case name == m.Flag && age == term.Current:
		leaf.Known = m.Literal(m.FlagOn)
	case name == m.Flag:
		leaf.Known = m.Literal(m.FlagOff)
	}
	if name == m.To || name == m.From || name == m.Flag || slices.Contains(m.Keys, name) || m.isNumbering(name) {
		leaf.Reads |= term.Settled
		leaf.NotNull = leaf.Known == nil
	}
	t := m.Leaf(alias+"."+name, leaf)
	m.cells[t] = cell{name, age == term.Closed, alias == earlier}
	return t
}

func (m *machine) isIdentity(column string) bool {
	return column == rowID || slices.Contains(m.Serials, column) || slices.Contains(m.Durables, column)
}

func (m *machine) isNumbering(column string) bool {
	return m.isIdentity(column) || slices.Contains(m.Counters, column)
}

// Consulted implements term.Facts.
func (m *machine) Consulted(column *term.Term) { m.Tested[column.Column()] = true }

// Compare implements term.Facts.
func (m *machine) Compare(x, y *term.Term, ordered bool) (term.Order, bool) {
	for _, fact := range []func(x, y *term.Term, ordered bool) (term.Order, bool){m.compareKeys, m.comparePrimaryKeys, m.compareNumbers, m.compareDates} {
		if order, ok := fact(x, y, ordered); ok {
			return order, true
		}
		if order, ok := fact(y, x, ordered); ok {
			return m.Reversed(order), true
		}
	}
	return term.Order{}, false
}

func (m *machine) unequal(x, y *term.Term, ordered bool) term.Order {
	if !ordered {
		return term.Sign(1)
	}
	return term.Order{Equal: logic.False, Less: m.FreeOrder(x, y, true).Less}
}

// oldKey returns the position of the key column from which t is worked out, or -1.
func (m *machine) oldKey(t *term.Term) int {
	if t.Reads&term.Settled == 0 || t.Reads&(term.Source|term.KeyList) != 0 {
		return -1
	}
	if leaves := t.Leaves(term.Target); len(leaves) == 1 {
		return slices.Index(m.Keys, m.cells[leaves[0]].column)
	}
	return -1
}

// compareKeys decides the key's match. Other keys 2i+1 and 2i+2 differ from us in key column i alone.
func (m *machine) compareKeys(x, y *term.Term, ordered bool) (term.Order, bool) {
	key := m.oldKey(x)
	fromInput := y.Pure() && y.Reads&(term.Source|term.KeyList) != 0
	switch {
	case key >= 0 && fromInput && !ordered:
		match := KeyMatch{Column: m.Keys[key], Source: m.Own(y), Target: m.Own(x), Step: m.Step}
		if !slices.ContainsFunc(m.KeyMatches, func(k KeyMatch) bool { return k.Source == match.Source && k.Target == match.Target }) {
			m.KeyMatches = append(m.KeyMatches, match)
			m.keyTerms[match.Source.Core()] = key
		}
	case key >= 0 && m.oldKey(y) == key && m.Own(x).Core() == m.Own(y).Core():
	case key < 0 && fromInput && x.Pure():
		var known bool
		if key, known = m.keyTerms[m.Own(x).Core()]; !known || ordered || !m.sameKey(x, y, key) {
			return term.Order{}, false
		}
	default:
		return term.Order{}, false
	}
	value := func(t *term.Term) int {
		if t.OtherKey != 0 && (t.OtherKey-1)/2 == key {
			return t.OtherKey
		}
		return 0
	}
	if value(x) == value(y) {
		return term.Sign(0), true
	}
	return m.unequal(x, y, ordered), true
}

// comparePrimaryKeys knows that two rows differ in the table's primary key, also where the job works it out.
func (m *machine) comparePrimaryKeys(x, y *term.Term, ordered bool) (term.Order, bool) {
	column := m.cells[x].column
	if ordered || x == y || column != m.cells[y].column || !slices.Equal(m.Table.PrimaryKey, []string{column}) {
		return term.Order{}, false
	}
	return term.Sign(1), true
}

// sameKey reports whether y is the key that x is, though it may come from another row or input.
func (m *machine) sameKey(x, y *term.Term, key int) bool {
	if theirs, known := m.keyTerms[m.Own(y).Core()]; known {
		return theirs == key
	}
	if x.Reads&term.Rows == y.Reads&term.Rows {
		return false
	}
	// A row that was inserted tonight is being matched, before any old row was.
	m.KeyMatches = append(m.KeyMatches, KeyMatch{Column: m.Keys[key], Source: m.Own(y), Target: m.Current.Before[m.Index[m.Keys[key]]], Step: m.Step})
	m.keyTerms[m.Own(y).Core()] = key
	return true
}

// compareNumbers knows that generated keys and counters rise from one version to the next.
func (m *machine) compareNumbers(x, y *term.Term, ordered bool) (term.Order, bool) {
	if x.Reads&y.Reads&term.Generated != 0 {
		return term.Sign(term.ByAge(x, y)), true
	}
	if n, whole := constant.Whole(y.Constant()); whole && n <= 0 && x.Reads == term.Generated && len(x.Args) == 0 {
		return term.Sign(1), true
	}
	xBase, xShift := term.Shift(x.Core())
	yBase, yShift := term.Shift(y.Core())
	if floor, counted := m.floors[xBase]; counted && xShift >= 0 {
		n, whole := constant.Whole(y.Constant())
		return term.Sign(1), whole && n <= floor+int(xShift/(24*time.Hour))
	}
	own, theirs := m.cells[xBase], m.cells[yBase]
	switch {
	case !m.isNumbering(own.column):
	case y.Reads&term.Generated != 0:
		return term.Sign(-1), true
	case own.column != theirs.column:
	case xBase == yBase:
		return term.Sign(cmp.Compare(xShift, yShift)), true
	case x.OtherKey != y.OtherKey && m.isIdentity(own.column):
		return m.unequal(x, y, ordered), true
	case x.OtherKey == y.OtherKey && own.closed && !theirs.earlier && xShift <= yShift:
		return term.Sign(-1), true
	}
	return term.Order{}, false
}

// compareDates knows that old rows lie before tonight, and tonight before the open end.
func (m *machine) compareDates(x, y *term.Term, ordered bool) (term.Order, bool) {
	if at := constant.YearOperand(y.Expr); at >= 0 && x.Constant() != nil {
		if newYear := program.Text(x.Constant().Text + "-01-01"); constant.IsEndless(newYear) {
			x, y = m.Literal(newYear), y.Args[at]
		}
	}
	xMoment, yMoment := term.MomentOf(x), term.MomentOf(y)
	own, theirs := m.cells[xMoment.Origin], m.cells[yMoment.Origin]
	past := func(c cell) bool { return c.column != "" && (c.column == m.From || c.column == m.To && c.closed) }
	switch {
	case m.isEndless(x) && (past(theirs) || m.isTonight(y) && m.cannotBeEndless(x, y)):
		return term.Sign(1), true
	case !ordered && m.isOpenEnd(x) && (past(theirs) || m.storedDates[y] && m.isTonight(y) && y.Reads&term.Source == 0):
		// An open end such as 0 lies in no known direction, but no row starts or is closed at it.
		return term.Sign(1), true
	case xMoment.OnClock() && yMoment.OnClock(), m.storedDates[x] && xMoment.Origin == yMoment.Origin && m.isTonight(y):
		return compareReadings(xMoment, yMoment)
	case !past(own):
	case theirs.earlier:
		// The earlier row may be an empty version, and its end may be the next one's start.
	case past(theirs) && x.OtherKey == y.OtherKey && own.closed && own.column == m.From && xMoment.Origin != yMoment.Origin:
		return term.Sign(-1), true
	case own.earlier && theirs.column == m.To && theirs.closed:
		return term.Sign(-1), true
	case m.isTonight(y) && (own.closed || y.Reads&term.Source == 0):
		if moved := xMoment.Shift; x.OtherKey == 0 && y.OtherKey == 0 {
			m.Bounds = append(m.Bounds, Bound{Moment: m.shifted(y, -moved), OfStart: !own.closed && ordered, Step: m.Step})
		}
		return term.Sign(-1), true
	}
	return term.Order{}, false
}

func (m *machine) shifted(t *term.Term, by time.Duration) *term.Term {
	if by == 0 {
		return t
	}
	seconds := m.Int(int(by / time.Second))
	return m.Apply(program.Add, t, m.Build(&program.Interval{Amount: seconds.Expr, Unit: program.Second}, seconds))
}

func (m *machine) isEndless(t *term.Term) bool {
	if t.Known != nil {
		t = t.Known
	}
	_, near := constant.Ordinary(t.Expr)
	return constant.IsEndless(t.Constant()) || near && constant.Same(t.Constant(), m.OpenEnd)
}

func (m *machine) isOpenEnd(t *term.Term) bool {
	end := cmp.Or(t.Known, t).Constant()
	return end != nil && end.Kind != program.NullLiteral && constant.Same(end, m.OpenEnd)
}

// cannotBeEndless tells a test of a row's end from a filter on a date of the source, which may well be endless.
func (m *machine) cannotBeEndless(endless, moment *term.Term) bool {
	if moment.Reads&(term.Source|term.Query) == 0 || term.MomentOf(moment).Shift != 0 || endless.Known != nil {
		return true
	}
	return m.storedDates[moment] && !m.Asked(moment, endless)
}

// isTonight reports whether t is worked out from the clock, a parameter, or the source's time of change.
func (m *machine) isTonight(t *term.Term) bool {
	if !t.Pure() || t.Reads == 0 || t.Reads&term.KeyList != 0 {
		return false
	}
	var changeTimes []survey.InputColumn
	for _, flow := range []*survey.Flow{m.survey.Updated[m.To], m.survey.Inserted[m.From]} {
		if flow != nil {
			changeTimes = append(changeTimes, flow.Inputs...)
		}
	}
	return !slices.ContainsFunc(t.Leaves(term.Source), func(leaf *term.Term) bool {
		return !slices.ContainsFunc(changeTimes, func(in survey.InputColumn) bool { return in.Column == leaf.Column() })
	})
}

// compareReadings orders two moments of one origin, where the time of day cannot matter.
func compareReadings(x, y term.Moment) (term.Order, bool) {
	const day = 24 * time.Hour
	apart := x.Shift - y.Shift
	switch {
	case x.Formatted || y.Formatted:
		return term.Order{}, false
	case x.Truncated == y.Truncated:
		return term.Sign(cmp.Compare(apart, 0)), true
	case x.Truncated && (apart <= 0 || apart >= day):
		return term.Sign(cmp.Compare(apart, day/2)), true
	}
	return term.Order{}, false
}
