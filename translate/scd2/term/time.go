package term

import (
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
)

// Shift splits t into a base and the constant that is added to it. A plain number counts as days.
func Shift(t *Term) (base *Term, shift time.Duration) {
	for {
		inner, by, ok := unshift(t)
		if !ok {
			return t, shift
		}
		t, shift = inner, shift+by
	}
}

func unshift(t *Term) (*Term, time.Duration, bool) {
	if shifter, ok := constant.Shifters[t.Function()]; ok && len(t.Args) == shifter.Args {
		by, ok := shifter.Shift(program.Operands(t.Expr))
		return t.Args[shifter.Base], by, ok
	}
	if !t.Is(program.Add, program.Subtract) || len(t.Args) != 2 {
		return nil, 0, false
	}
	by, ok := constant.Duration(t.Args[1].Expr)
	if t.Is(program.Subtract) {
		by = -by
	}
	return t.Args[0], by, ok
}

// Moment is a point in time seen through shifts and changes of format.
type Moment struct {
	Origin *Term
	Shift  time.Duration
	// Truncated says that the time of day was dropped on the way, and Formatted that the date became text.
	Truncated, Formatted bool
}

// MomentOf finds where a date comes from.
func MomentOf(t *Term) Moment {
	var moment Moment
	for {
		base, shift := Shift(t)
		moment.Origin, moment.Shift = base, moment.Shift+shift
		cast, isCast := base.Expr.(*program.Cast)
		switch name := base.Function(); {
		case isCast:
			moment.Truncated = moment.Truncated || cast.To.Kind == program.DayType
		case base.Calls(program.Coalesces) && len(base.Args) > 0 && base.Args[0].Reads&Source != 0:
			// Only the first of the alternatives can be the time of a change.
		case name == "trunc" && len(base.Args) > 1 && !isDayUnit(base.Args[1]):
			return moment
		case constant.Converts(base.Expr) && len(base.Args) > 0:
			moment.Truncated = moment.Truncated || base.Calls(program.Truncates)
			moment.Formatted = moment.Formatted || base.Calls(program.PrintsTime)
		default:
			if clock, ok := base.Expr.(*program.Clock); ok && clock.Kind == program.DayType {
				moment.Truncated = true
			}
			return moment
		}
		t = base.Args[0]
	}
}

func isDayUnit(unit *Term) bool {
	return unit.Constant() != nil && (strings.EqualFold(unit.Constant().Text, "dd") || strings.EqualFold(unit.Constant().Text, "ddd"))
}

// OnClock reports whether the moment comes from the time of the run.
func (m Moment) OnClock() bool {
	_, ok := m.Origin.Expr.(*program.Clock)
	return ok
}

// Akin reports whether two moments come from the same place.
func (m Moment) Akin(other Moment) bool {
	return m.Origin == other.Origin || m.OnClock() && other.OnClock()
}
