package builtin

import (
	"slices"
	"strings"
	"time"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/value"
)

const day = 24 * time.Hour

var oracleDates = map[string]definition{
	"to_date":        toTime(value.DateKind),
	"to_timestamp":   toTime(value.TimestampKind),
	"to_char":        toChar,
	"trunc":          rounding(apd.RoundDown),
	"round":          rounding(apd.RoundHalfUp),
	"add_months":     func(c *call) value.Value { return c.at(value.DateKind, addMonths(c.time(0), c.int(1))) },
	"last_day":       func(c *call) value.Value { return c.at(value.DateKind, lastDay(c.time(0))) },
	"months_between": monthsBetween,
	"next_day":       nextDay,
	"extract":        extract,

	"numtodsinterval": interval,
	"numtoyminterval": interval,
}

func toTime(kind value.Kind) definition {
	return func(c *call) value.Value {
		switch {
		case c.args[0].Kind() == value.DateKind || c.args[0].IsTemporal() && kind == value.DateKind:
			// The date goes through the session's format, which by default has no time of day.
			return value.At(kind, value.At(value.DayKind, c.time(0)).Time())
		case strings.EqualFold(c.textOr(1, ""), "J"):
			return c.at(kind, time.Unix(0, 0).UTC().AddDate(0, 0, c.int(0)-julianEpoch))
		case len(c.args) == 1 || c.args[0].IsTemporal() || c.args[0].Kind() == value.OpaqueKind:
			return value.At(kind, c.time(0))
		}
		t, err := c.maskOf(c.text(1), program.Oracle).parse(c.text(0), c.now())
		return c.check(value.At(kind, t), err)
	}
}

func toChar(c *call) value.Value {
	switch {
	case len(c.args) == 1:
		return value.Varchar(c.text(0))
	case c.args[0].IsTemporal() || c.args[0].Kind() == value.OpaqueKind:
		return c.formatted(c.maskOf(c.text(1), program.Oracle))
	}
	return formatNumber(c, c.number(0), c.text(1))
}

func (c *call) formatted(mask Mask) value.Value {
	if mask == nil {
		return c.fail(errUnknown)
	}
	return value.Text(mask.Format(c.time(0)))
}

func rounding(mode apd.Rounder) definition {
	return func(c *call) value.Value {
		if !c.args[0].IsTemporal() && (len(c.args) == 1 || !c.args[1].IsText()) {
			return c.check(value.Round(c.args[0], c.intOr(1, 0), mode))
		}
		t := c.time(0)
		start, middle, end := period(t, strings.ToUpper(c.textOr(1, "DD")))
		switch {
		case end.IsZero():
			return c.fail(errUnknown)
		case mode == apd.RoundHalfUp && !t.Before(middle):
			return c.at(value.DateKind, end)
		}
		return c.at(value.DateKind, start)
	}
}

// period returns the bounds of the unit around a time, and the point from which ROUND goes up.
func period(t time.Time, unit string) (start, middle, end time.Time) {
	fixed := func(start time.Time, length time.Duration) (_, _, _ time.Time) {
		return start, start.Add(length / 2), start.Add(length)
	}
	months := func(count, halfMonths, halfDays int) (_, _, _ time.Time) {
		start := time.Date(t.Year(), t.Month()-(t.Month()-1)%time.Month(count), 1, 0, 0, 0, 0, time.UTC)
		return start, start.AddDate(0, halfMonths, halfDays), start.AddDate(0, count, 0)
	}
	week := func(daysIn int) (_, _, _ time.Time) { return fixed(t.Truncate(day).AddDate(0, 0, -(daysIn%7)), 7*day) }
	switch unit {
	case "MI":
		return fixed(t.Truncate(time.Minute), time.Minute)
	case "HH", "HH12", "HH24":
		return fixed(t.Truncate(time.Hour), time.Hour)
	case "DD", "DDD", "J":
		return fixed(t.Truncate(day), day)
	case "IW":
		return week(int(t.Weekday()) + 6)
	case "D", "DY", "DAY":
		return week(int(t.Weekday()))
	case "WW":
		return week(t.YearDay() - 1)
	case "W":
		return week(t.Day() - 1)
	case "MM", "MON", "MONTH", "RM":
		return months(1, 0, 15)
	case "Q":
		return months(3, 1, 15)
	case "Y", "YY", "YYY", "YYYY", "SYYYY", "YEAR", "SYEAR":
		return months(12, 6, 0)
	}
	return start, middle, end
}

func lastDay(t time.Time) time.Time { return t.AddDate(0, 1, 1-t.Day()).AddDate(0, 0, -1) }

// addMonths keeps the last day of a month last.
func addMonths(t time.Time, months int) time.Time {
	first := t.AddDate(0, months, 1-t.Day())
	if last := lastDay(first); t.Equal(lastDay(t)) || t.Day() > last.Day() {
		return last
	}
	return first.AddDate(0, 0, t.Day()-1)
}

func monthsBetween(c *call) value.Value {
	a, b := c.time(0), c.time(1)
	months := value.Int(12*(a.Year()-b.Year()) + int(a.Month()-b.Month()))
	if a.Day() == b.Day() || a.Equal(lastDay(a)) && b.Equal(lastDay(b)) {
		return months
	}
	intoMonth := func(t time.Time) time.Duration { return time.Duration(t.Day())*day + t.Sub(t.Truncate(day)) }
	fraction := c.check(value.Divide(value.Int(int64(intoMonth(a)-intoMonth(b))), value.Int(int64(31*day))))
	return c.check(value.Add(months, fraction))
}

func nextDay(c *call) value.Value {
	wanted := strings.ToLower(c.text(1))
	for days := 1; days <= 7; days++ {
		if t := c.time(0).AddDate(0, 0, days); strings.HasPrefix(wanted, strings.ToLower(t.Format("Mon"))) {
			return c.at(value.DateKind, t)
		}
	}
	return c.fail(errUnknown)
}

// unitNames are in the order of program.Unit.
var unitNames = []string{"second", "minute", "hour", "day", "month", "year"}

func interval(c *call) value.Value {
	unit := slices.Index(unitNames, strings.ToLower(strings.TrimSpace(c.text(1))))
	if unit < 0 {
		return c.fail(errUnknown)
	}
	return c.check(value.Interval(c.args[0], program.Unit(unit)))
}

func extract(c *call) value.Value {
	const second, minute, hour = 1e6, 60e6, 3600e6
	unit, from := slices.Index(unitNames, strings.ToLower(c.text(0))), c.args[1]
	var parts [6]int64
	switch n := from.Duration(); from.Kind() {
	case value.DayIntervalKind:
		parts = [6]int64{n % minute, n / minute % 60, n / hour % 24, n / hour / 24}
	case value.MonthIntervalKind:
		parts[program.Month], parts[program.Year] = n%12, n/12
	default:
		t := c.time(1)
		parts = [6]int64{t.Sub(t.Truncate(time.Minute)).Microseconds(), int64(t.Minute()), int64(t.Hour()), int64(t.Day()), int64(t.Month()), int64(t.Year())}
	}
	switch {
	case unit < 0:
		return c.fail(errUnknown)
	case program.Unit(unit) == program.Second:
		return c.check(value.Divide(value.Int(parts[unit]), value.Int[int64](second)))
	}
	return value.Int(parts[unit])
}
