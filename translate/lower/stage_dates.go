package lower

import (
	"errors"
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

var stageFormats = map[program.TypeKind]string{
	program.DayType: datemask.StageDate, program.TimestampType: datemask.StageTimestamp, program.TimeType: datemask.StageTime,
}

var decimalFormats = map[program.TypeKind]string{program.DayType: "%yyyy%mm%dd", program.TimestampType: "%yyyy%mm%dd%hh%nn%ss"}

var (
	epoch = momentConstant(time.Unix(0, 0).UTC(), program.TimestampType)
	// anyDay makes a timestamp of a time of day.
	anyDay = textConstant("2001-01-01")
)

func stageDates() []function {
	const invalid = "Text that does not fit the format stops the load; DataStage would carry on with an invalid value."
	return []function{
		{"StringToDate", takes(textArg, constantArg), stringToTime(program.DayType), invalid},
		{"StringToTimestamp", takes(textArg, constantArg), stringToTime(program.TimestampType), invalid},
		{"StringToTime", takes(textArg), func(c *call) value { return c.args[0].as(program.TimeType) }, "In the default format."},
		{"DateToString", takes(dateArg, constantArg), timeToString(program.DayType), ""},
		{"TimestampToString", takes(dateArg, constantArg), timeToString(program.TimestampType), "`%nn` is minutes."},
		{"TimeToString", takes(anyArg, constantArg), timeToString(program.TimeType), ""},
		{"DateToDecimal", takes(dateArg, constantArg), timeToDecimal(program.DayType), "Not for a column with decimals."},
		{"TimestampToDecimal", takes(dateArg, constantArg), timeToDecimal(program.TimestampType), "Not for a column with decimals."},
		{"DecimalToDate", takes(numberArg, constantArg), decimalToTime(program.DayType), "Of a whole number."},
		{"DecimalToTimestamp", takes(numberArg, constantArg), decimalToTime(program.TimestampType), "Of a whole number."},
		{"TimestampToTime", takes(dateArg), func(c *call) value { return c.cast(c.args[0], timeOfDay.legacy(), program.DataStage) }, ""},
		{"TimestampFromDateTime", takes(dateArg, anyArg), func(c *call) value { return c.atTime(c.day(0), c.args[1]) }, ""},
		{"YearFromDate", takes(dateArg), func(c *call) value { return c.yearOf(c.args[0]) }, ""},
		{"MonthFromDate", takes(dateArg), direct(smallInt(2), "month({1})"), ""},
		{"MonthDayFromDate", takes(dateArg), func(c *call) value { return c.dayOfMonth(c.args[0]) }, ""},
		{"YeardayFromDate", takes(dateArg), counted(datemask.DayOfYear), ""},
		{"JulianDayFromDate", takes(dateArg), counted(datemask.Julian), ""},
		{"WeekdayFromDate", takes(dateArg, constantArg), weekdayFromDate, "From 0, which is Sunday unless another day is named."},
		{"DaysInMonth", takes(dateArg), direct(smallInt(2), "day(last_day({1}))"), ""},
		{"DaysInYear", takes(dateArg), direct(smallInt(3), "datediff(last_day(add_months(trunc({1}, 'YYYY'), 11)), date_sub(trunc({1}, 'YYYY'), 1))"), ""},
		{"MidnightSecondsFromTime", takes(anyArg), func(c *call) value { return c.secondOfDay(c.wholeSeconds(c.atTime(anyDay, c.args[0]))) }, ""},
		{"HoursFromTime", takes(textArg), direct(smallInt(2), "cast(substr({1}, 1, 2) as int)"), ""},
		{"MinutesFromTime", takes(textArg), direct(smallInt(2), "cast(substr({1}, 4, 2) as int)"), ""},
		{"SecondsFromTime", takes(textArg), direct(smallInt(2), "cast(substr({1}, 7, 2) as int)"), ""},
		{"DateFromDaysSince", takes(intArg, dateArg), dateFromDaysSince, "From 1970-01-01 if no date is given."},
		{"DateFromJulianDay", takes(intArg), func(c *call) value { return c.julianDay(c.args[0]) }, ""},
		{"DateFromComponents", takes(intArg), dateFromComponents, ""},
		{"DateOffsetByDays", takes(dateArg, intArg), func(c *call) value { return c.addDays(c.day(0), c.args[1]) }, ""},
		{"DateOffsetByComponents", takes(dateArg, intArg), func(c *call) value { return c.offset(c.day(0)) }, "Moving to a month that lacks the day stops the load."},
		{"TimestampOffsetByComponents", takes(dateArg, intArg, intArg, intArg, numberArg), timestampOffset, ""},
		{"TimestampOffsetBySeconds", takes(dateArg, numberArg), func(c *call) value { return c.addSeconds(c.moment(0), c.args[1]) }, ""},
		{"TimestampFromSecondsSince", takes(numberArg, dateArg), func(c *call) value { return c.addSeconds(c.moment(1), c.args[0]) }, ""},
		{"TimestampFromTimet", takes(numberArg), func(c *call) value { return c.addSeconds(epoch, c.truncate(c.args[0], 0)) }, "In UTC."},
		{"TimetFromTimestamp", takes(dateArg), func(c *call) value { return c.secondsBetween(c.wholeSeconds(c.args[0]), epoch) }, "In UTC."},
		{"DaysSinceFromDate", takes(dateArg), func(c *call) value { return c.calendarDaysBetween(c.args[0], c.args[1]) }, "The first less the second."},
		{"SecondsSinceFromTimestamp", takes(dateArg), func(c *call) value { return c.secondsBetween(c.args[0], c.args[1]) }, "The first less the second."},
	}
}

func (c *call) day(index int) value { return c.asDay(c.args[index]).as(program.DayType) }

func (c *call) moment(index int) value { return c.asTimestamp(c.args[index]).as(program.TimestampType) }

func stringToTime(kind program.TypeKind) func(*call) value {
	return func(c *call) value { return c.readTime(c.args[0], c.option(1, stageFormats[kind]), kind) }
}

func (c *call) readTime(text value, format string, kind program.TypeKind) value {
	mask, err := datemask.Parse(program.DataStage, format)
	if err == nil {
		err = checkStageReadable(mask)
	}
	switch {
	case err != nil:
		return c.unsupported(err.Error())
	case strings.Contains(strings.ReplaceAll(format, "%yyyy", ""), "%yy"):
		return c.unsupported("a two-digit year, whose century is a setting of the job,")
	}
	return c.toTime(c.parseDate(text, mask, format, kind), program.Type{Kind: kind})
}

// checkStageReadable wants a year: Oracle takes a missing one from the clock, and DataStage does not say what it takes.
func checkStageReadable(mask datemask.Mask) error {
	if !mask.Has(yearFields...) {
		return errors.New("a format that has no year")
	}
	return checkReadable(mask)
}

// decimalToTime gives the number back the zeros that its first field may begin with.
func decimalToTime(kind program.TypeKind) func(*call) value {
	return func(c *call) value {
		format := c.option(1, decimalFormats[kind])
		if c.args[0].scale > 0 && c.args[0].hive != hiveNumber {
			return c.unsupported("a number that has decimals")
		}
		width := intConstant(len(strings.ReplaceAll(format, "%", "")))
		digits := c.strict(filledText, "concat(repeat('0', {2} - length({1})), {1})", c.shortDecimal(c.args[0]), width)
		digits.name = c.args[0].name
		return c.readTime(digits, format, kind)
	}
}

func timeToString(kind program.TypeKind) func(*call) value {
	return func(c *call) value {
		mask, err := datemask.Parse(program.DataStage, c.option(1, stageFormats[kind]))
		if err != nil {
			return c.unsupported(err.Error())
		}
		if kind == program.TimeType {
			return c.formatDate(c.atTime(anyDay, c.args[0]), mask)
		}
		return c.formatDate(c.args[0], mask)
	}
}

func timeToDecimal(kind program.TypeKind) func(*call) value {
	return func(c *call) value {
		mask, err := datemask.Parse(program.DataStage, c.option(1, decimalFormats[kind]))
		switch {
		case err != nil:
			return c.unsupported(err.Error())
		case c.conversion.Value == c.node && c.conversion.To.Scale > 0:
			return c.unsupported("a column that has decimals, among which DataStage would put the last digits,")
		}
		return c.asNumberOf(c.formatDate(c.args[0], mask), decimal(bigintDigits, 0))
	}
}

func (l *lowerer) atTime(day, clock value) value {
	clock = l.cast(clock, timeOfDay.legacy(), program.DataStage)
	moment := l.strict(timestamp(defaultFraction), "cast(concat({1}, ' ', {2}) as timestamp)", l.convert(day, filledText), l.clean(clock))
	return mayFail(moment, "a time of day is not in the form hh:nn:ss")
}

func counted(f datemask.Field) func(*call) value {
	return func(c *call) value { return c.countedField(c.args[0], f) }
}

func weekdayFromDate(c *call) value {
	first := weekdayNamed(c.option(1, "Sunday"))
	if first < 0 {
		return c.unsupported("a day that is not named in English")
	}
	return c.weekday(c.args[0], first)
}

func dayConstant(text string) value {
	moment, _ := parseISO(text)
	return momentConstant(moment, program.DayType)
}

func dateFromDaysSince(c *call) value {
	return c.addDays(c.asDay(c.arg(1, dayConstant("1970-01-01"))).as(program.DayType), c.args[0])
}

func (l *lowerer) julianDay(number value) value {
	return l.addDays(dayConstant("2001-01-01"), l.asInt(l.add(program.Subtract, number, intConstant(julianOf2001))))
}

func dateFromComponents(c *call) value {
	const format = "%yyyy-%m-%d"
	mask, _ := datemask.Parse(program.DataStage, format)
	dash := textConstant("-")
	text := c.strictConcat([]value{c.asText(c.args[0]), dash, c.asText(c.args[1]), dash, c.asText(c.args[2])})
	return c.parseDate(text, mask, format, program.DayType)
}

// offset moves a date by the years, months and days in the arguments after it.
func (c *call) offset(date value) value {
	if months := c.add(program.Add, c.multiply(c.args[1], intConstant(12)), c.args[2]); !months.is(0) {
		date = c.addCalendarMonths(date, c.asInt(months))
	}
	return c.addDays(date, c.args[3])
}

func timestampOffset(c *call) value {
	minutes := c.add(program.Add, c.multiply(c.args[4], intConstant(60)), c.args[5])
	return c.addSeconds(c.offset(c.moment(0)), c.add(program.Add, c.multiply(minutes, intConstant(60)), c.args[6]))
}
