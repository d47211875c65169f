package lower

import (
	"math/big"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func oracleDates() []function {
	return []function{
		{"ADD_MONTHS", takes(dateArg, intArg), addMonths, "Keeps the time. The last day of a month gives the last day."},
		{"LAST_DAY", takes(dateArg), lastDay, "Keeps the time."},
		{"NEXT_DAY", takes(dateArg, constantArg), nextDay, "With an English name of a day."},
		{"MONTHS_BETWEEN", takes(dateArg), monthsBetween, "Whole for the same day or two last days; otherwise in 31sts."},
		{"EXTRACT", takes(constantArg, lazyArg), extract, "YEAR to SECOND, from a date, timestamp or day interval."},
		{"NUMTODSINTERVAL", takes(numberArg, constantArg), numberToInterval, "An interval can be used in arithmetic, but not stored."},
		{"NUMTOYMINTERVAL", takes(numberArg, constantArg), numberToInterval, "Moving to a month that lacks the day stops the load."},
	}
}

func addMonths(c *call) value {
	date := c.wholeSeconds(c.args[0])
	return c.onDay(date, c.strict(filledText, "add_months({1}, {2})", c.asDay(date), c.args[1]))
}

func lastDay(c *call) value {
	date := c.wholeSeconds(c.args[0])
	return c.onDay(date, c.strict(filledText, "last_day({1})", c.asDay(date)))
}

// weekdays starts on Monday, as weekday counts.
var weekdays = []string{"MONDAY", "TUESDAY", "WEDNESDAY", "THURSDAY", "FRIDAY", "SATURDAY", "SUNDAY"}

// weekday gives the days since the last such day, which is an index of weekdays. 2001 began on a Monday.
func (l *lowerer) weekday(date value, first int) value {
	return l.strict(smallInt(1), "pmod(datediff({1}, {2}), 7)", date, textConstant("2001-01-0"+strconv.Itoa(first+1)))
}

func weekdayNamed(name string) int {
	name = strings.ToUpper(strings.TrimSpace(name))
	return slices.IndexFunc(weekdays, func(day string) bool { return strings.HasPrefix(name, day[:3]) })
}

func nextDay(c *call) value {
	day := weekdayNamed(c.option(1, ""))
	if day < 0 {
		return c.unsupported("a day that is not named in English")
	}
	date := c.wholeSeconds(c.args[0])
	return c.addDays(date, c.add(program.Subtract, intConstant(len(weekdays)), c.weekday(date, day)))
}

// monthsBetween is worked out in decimals: Hive's own is a double with eight places.
func monthsBetween(c *call) value {
	a, b := c.settle(c.wholeSeconds(c.args[0])), c.settle(c.wholeSeconds(c.args[1]))
	months := c.strict(smallInt(6), "(year({1}) - year({2})) * 12 + month({1}) - month({2})", a, b)
	days := c.strict(smallInt(7), "(day({1}) - day({2})) * 86400", a, b)
	seconds := c.add(program.Subtract, c.add(program.Add, days, c.secondOfDay(a)), c.secondOfDay(b))
	isWhole := c.build(truth, "day({1}) = day({2}) or day(date_add({1}, 1)) = 1 and day(date_add({2}, 1)) = 1", a, b)
	fraction := c.divide(seconds, intConstant(31*secondsInDay))
	return c.add(program.Add, months, c.choose([]value{isWhole}, []value{intConstant(0), fraction}))
}

var unitsByName = map[string]program.Unit{
	"second": program.Second, "minute": program.Minute, "hour": program.Hour, "day": program.Day,
	"month": program.Month, "year": program.Year,
}

func extract(c *call) value {
	unit, known := unitsByName[strings.ToLower(c.option(0, ""))]
	from := c.expr(c.node.Args[1], program.UnknownType)
	switch {
	case !known, from.kind == program.MonthIntervalType, from.isInterval() && unit > program.Day:
		return c.unsupported("this field")
	case from.isInterval():
		return c.intervalPart(from.as(program.NumberType), unit)
	case unit == program.Second:
		return c.secondOfMinute(c.asTimestamp(from))
	case unit == program.Year:
		return c.yearOf(c.asTime(from))
	case unit == program.Day:
		return c.dayOfMonth(c.asTime(from))
	case unit < program.Day:
		return c.strict(smallInt(2), unit.String()+"({1})", c.asTimestamp(from))
	}
	return c.strict(smallInt(2), "month({1})", c.asTime(from))
}

func (l *lowerer) intervalPart(seconds value, unit program.Unit) value {
	if unit == program.Day {
		return l.wholeDays(seconds)
	}
	rest := l.remainder(seconds, intConstant(secondsIn[unit+1]))
	if unit == program.Second {
		return rest
	}
	return l.strict(smallInt(2), "cast(cast({1} as int) div {2} as int)", rest, intConstant(secondsIn[unit]))
}

func numberToInterval(c *call) value {
	unit, known := unitsByName[strings.ToLower(strings.TrimSpace(c.option(1, "")))]
	if !known {
		return c.unsupported("this unit")
	}
	return c.interval(c.args[0], unit)
}

// dateUnits are those of the SQL Language Reference, "ROUND and TRUNC Date Functions", by their other spellings.
var dateUnits = map[string]string{
	"SYYYY": "YYYY", "YYYY": "YYYY", "YEAR": "YYYY", "SYEAR": "YYYY", "YYY": "YYYY", "YY": "YYYY", "Y": "YYYY", "RR": "YYYY", "RRRR": "YYYY",
	"Q": "Q", "MONTH": "MM", "MON": "MM", "MM": "MM", "RM": "MM", "WW": "WW", "IW": "IW", "W": "W",
	"DDD": "DD", "DD": "DD", "J": "DD", "DAY": "D", "DY": "D", "D": "D", "HH": "HH", "HH12": "HH", "HH24": "HH", "MI": "MI",
}

// dateUnit is TRUNC or ROUND of a date.
func (c *call) dateUnit(date value, spelling string) value {
	unit, known := dateUnits[strings.ToUpper(strings.TrimSpace(spelling))]
	if !known {
		return c.unsupported("the unit " + spelling)
	}
	if date = c.wholeSeconds(date).as(program.DateType); c.node.Name == "round" {
		date = c.halfUnitLater(date, unit)
	}
	switch unit {
	case "MI":
		return c.strict(oracleDate, "cast(concat(substr(cast({1} as string), 1, 16), ':00') as timestamp)", c.asTimestamp(date))
	case "HH":
		return c.strict(oracleDate, "cast(concat(substr(cast({1} as string), 1, 13), ':00:00') as timestamp)", c.asTimestamp(date))
	case "DD":
		return c.asDay(date)
	case "IW":
		return c.strict(midnight, "date_sub({1}, {2})", date, c.weekday(date, 0))
	case "D":
		c.report(finding.SessionFormat, "the first day of the week depends on NLS_TERRITORY; Sunday is assumed")
		return c.strict(midnight, "date_sub({1}, {2})", date, c.weekday(date, weekdayNamed("SUN")))
	case "WW":
		return c.strict(midnight, "date_sub({1}, datediff({1}, trunc({1}, 'YYYY')) % 7)", date)
	case "W":
		return c.strict(midnight, "date_sub({1}, (day({1}) - 1) % 7)", date)
	}
	return c.strict(midnight, "cast(trunc({1}, {2}) as date)", c.asDay(date), textConstant(unit))
}

// halfUnitLater moves a date so that truncating it rounds the original.
func (c *call) halfUnitLater(date value, unit string) value {
	later := func(seconds int64) value { return c.addSeconds(date, numberConstant(big.NewRat(seconds, 1))) }
	// A month rounds up on its 16th, a quarter on the 16th of its second month, and a year on the first of July.
	months := func(n, daysBack int) value {
		return c.strict(midnight, "cast(add_months({1}, {2}) as date)", c.addDays(c.asDay(date), intConstant(-daysBack)), intConstant(n))
	}
	switch unit {
	case "MI":
		return later(30)
	case "HH":
		return later(30 * 60)
	case "DD":
		return later(secondsInDay / 2)
	case "IW", "D":
		return later(7 * secondsInDay / 2)
	case "MM":
		return months(1, 15)
	case "Q":
		return months(2, 15)
	case "YYYY":
		return months(6, 0)
	}
	return c.unsupported("the unit " + unit)
}
