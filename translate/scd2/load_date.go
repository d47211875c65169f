package scd2

import (
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

const (
	day = 24 * time.Hour
	// loadDate is the hivevar for a date that the job spells out.
	loadDate = "load_date"
)

// spelledDate returns the fixed date at which a job starts new versions, if it ends the old ones at that date or
// just before. Such a job is edited before each run.
func (m modeller) spelledDate() (time.Time, bool) {
	for _, to := range m.table.Columns {
		ended := m.Updated[to.Name].Constant(isOrdinary)
		if ended == nil || moves(m.Updated[to.Name]) {
			continue
		}
		end, _ := constant.Time(ended)
		for _, from := range m.table.Columns {
			start, ok := constant.Time(m.Inserted[from.Name].Constant(isOrdinary))
			if ok && from.Name != to.Name && !start.Before(end) && start.Sub(end) <= day {
				return start, true
			}
		}
	}
	return time.Time{}, false
}

func isOrdinary(literal *program.Literal) bool {
	_, ok := constant.Ordinary(literal)
	return ok
}

var digitMasks = map[string]string{"20060102": "YYYYMMDD", time.DateOnly: "YYYY-MM-DD", "2006/01/02": "YYYY/MM/DD"}

// withLoadDate puts a parameter in the place of a date, and of those up to a day from it.
func withLoadDate(steps []program.Step, date time.Time) []program.Step {
	// Conversions go first, so that the text within them is not taken for a date of its own.
	for _, spelled := range []bool{false, true} {
		steps = (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
			when, ok := constant.Ordinary(e)
			literal, _ := e.(*program.Literal)
			if !ok || when.Sub(date).Abs() > day || spelled != (literal != nil) {
				return e
			}
			value := shifted(&program.Param{Name: loadDate, Type: program.Type{Kind: program.DateType}}, when.Sub(date))
			if literal == nil || literal.Kind != program.TextLiteral && literal.Kind != program.NumberLiteral {
				return value
			}
			for layout, mask := range digitMasks {
				if when.Format(layout) == literal.Text {
					value = &program.Call{Name: "to_char", Args: []program.Expr{value, program.Text(mask)}}
				}
			}
			if literal.Kind == program.NumberLiteral {
				value = &program.Call{Name: "to_number", Args: []program.Expr{value}}
			}
			return value
		}}).Steps(steps)
	}
	return steps
}

func shifted(date program.Expr, by time.Duration) program.Expr {
	op := program.Add
	if by < 0 {
		op = program.Subtract
	}
	switch by = by.Abs(); by {
	case 0:
		return date
	case day:
		return program.Apply(op, date, program.Int(1))
	}
	return program.Apply(op, date, &program.Interval{Amount: program.Int(int(by / time.Second)), Unit: program.Second})
}
