package translate

import (
	"slices"
	"strconv"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/scd2/mapping"
)

// Timeline is the rows of a made-up key that is new on one night, changed on a second and deleted on a third. It has
// only the columns that keep the history. A parameter or source column that they read holds the night's date.
type Timeline struct {
	Nights   [3]time.Time
	Columns  []string
	Versions []Version
}

// Version is a row of a Timeline.
type Version struct {
	// Opened and Closed index the nights. Closed is one past the last in a row that is still current.
	Opened, Closed int
	Tombstone      bool
	// Cells hold the expression where its value cannot be worked out.
	Cells []string
}

var historyRoles = []mapping.Role{mapping.ValidFrom, mapping.ValidTo, mapping.CurrentFlag, mapping.Counter, mapping.DeletedMark}

// Timeline works out the rows from the slots of the mapping, which the load must have, with a source.
func (l *Load) Timeline() Timeline {
	m := l.Mapping
	t := timeline{m: m, target: &program.Table{Name: m.Target}}
	for i := range t.Nights {
		t.Nights[i] = time.Date(2025, time.March, 10+5*i, 1, 30, 0, 0, time.UTC)
	}
	for _, column := range m.Columns {
		t.target.Columns = append(t.target.Columns, program.ColumnDef{Name: column.Name, Type: column.Type})
		if column.Name == m.SurrogateKey || slices.Contains(historyRoles, column.Role) {
			t.Columns = append(t.Columns, column.Name)
		}
	}
	t.old = make(interp.Row, len(m.Columns)+1)
	t.open(0, m.NewKey)
	t.close(1, m.Close)
	t.open(1, m.NewVersion)
	if m.Deletes.Policy != mapping.Ignore {
		t.close(2, m.Deletes.Close)
	}
	if m.Deletes.Policy == mapping.Tombstone {
		t.open(2, m.Deletes.Tombstone)
		t.Versions[2].Tombstone = true
	}
	return t.Timeline
}

type timeline struct {
	Timeline
	m      *mapping.Mapping
	target *program.Table
	// old is the last version as it was inserted.
	old interp.Row
}

func (t *timeline) open(night int, list []program.Assignment) {
	version := Version{Opened: night, Closed: len(t.Nights), Cells: make([]string, len(t.Columns))}
	t.old = t.assign(night, list, version.Cells)
	if i := slices.Index(t.Columns, t.m.SurrogateKey); i >= 0 {
		version.Cells[i] = strconv.Itoa(len(t.Versions) + 1)
	}
	t.Versions = append(t.Versions, version)
}

func (t *timeline) close(night int, list []program.Assignment) {
	last := &t.Versions[len(t.Versions)-1]
	last.Closed = night
	t.assign(night, list, last.Cells)
}

// assign writes the list's values into the cells, and returns the row that has them.
func (t *timeline) assign(night int, list []program.Assignment, cells []string) interp.Row {
	row := slices.Clone(t.old)
	for i, column := range t.m.Columns {
		cell, expr := slices.Index(t.Columns, column.Name), mapping.Value(list, column.Name)
		if cell < 0 || expr == nil || column.Name == t.m.SurrogateKey {
			continue
		}
		cells[cell] = Spell(expr)
		if v, ok := t.evaluate(expr, column.Type, t.Nights[night]); ok {
			row[i], cells[cell] = v, v.String()
		}
	}
	return row
}

// evaluate tries each way in which a parameter or a source column can hold a date.
func (t *timeline) evaluate(expr program.Expr, stored program.Type, now time.Time) (value.Value, bool) {
	day := now.Truncate(24 * time.Hour)
	dates := []value.Value{value.At(value.TemporalKind(program.DateType), day)}
	for _, layout := range []string{"20060102", time.DateOnly, time.DateTime} {
		dates = append(dates, value.Text(day.Format(layout)))
	}
	if stored.IsText() || stored.IsNumeric() {
		dates = append(dates[1:], dates[0])
	}
	for _, date := range dates {
		if v, err := t.run(expr, now, date); err == nil {
			if v, err = v.As(stored); err == nil {
				return v, true
			}
		}
	}
	return value.Null, false
}

func (t *timeline) run(expr program.Expr, now time.Time, date value.Value) (value.Value, error) {
	machine := interp.New(func(program.TableName) *program.Table { return t.target })
	machine.Now = now
	program.Contains(expr, func(e program.Expr) bool {
		if param, ok := e.(*program.Param); ok {
			machine.SetParam(param.Name, date)
		}
		return false
	})
	scope := machine.Scope()
	scope.BindQuery(mapping.New, t.m.Source).Row = slices.Repeat(interp.Row{date}, len(t.m.Source.Items))
	scope.BindTable(mapping.Old, machine.Table(t.m.Target)).Row = t.old
	formula := scope.Formula(expr)
	var result value.Value
	err := machine.Run(func() { result = formula() })
	return result, err
}
