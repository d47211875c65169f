package lower

import (
	"math/big"
	"time"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

const (
	secondsInDay = 24 * 60 * 60
	lastYear     = 9999
	// dayDigits is enough for the days between any two dates.
	dayDigits = 7
)

var secondsIn = map[program.Unit]int{program.Second: 1, program.Minute: 60, program.Hour: 3600, program.Day: secondsInDay}

func (l *lowerer) interval(amount value, unit program.Unit) value {
	amount = l.asNumber(amount)
	switch unit {
	case program.Year:
		return l.round(l.multiply(amount, intConstant(12)), 0).as(program.MonthIntervalType)
	case program.Month:
		return l.round(amount, 0).as(program.MonthIntervalType)
	}
	return l.multiply(amount, intConstant(secondsIn[unit])).as(program.DayIntervalType)
}

// amount returns the seconds or months of an interval of the given kind.
func (l *lowerer) amount(v value, kind program.TypeKind) value {
	if v.kind != kind && !v.null {
		return l.refuse("%s is a %s where an interval is needed", v.describe(), v.legacy())
	}
	return v.as(program.NumberType)
}

// dateArithmetic follows the SQL Language Reference, "Datetime/Interval Arithmetic".
func (l *lowerer) dateArithmetic(op program.Op, date, other value, hint program.TypeKind) value {
	if op == program.Subtract && other.isUnknown() && !other.null && !(program.Type{Kind: hint}).IsTemporal() {
		if hint != program.NumberType {
			l.report(finding.GuessedType, "the type of %s is not known; taken from a date, it is assumed to be a date too", other.describe())
		}
		other = l.asTime(other)
	}
	switch {
	case other.legacy().IsTemporal() && op == program.Add:
		return l.refuse("two dates are added")
	case other.kind == program.TimestampType, other.legacy().IsTemporal() && date.kind == program.TimestampType:
		return l.secondsBetween(date, other).as(program.DayIntervalType)
	case other.legacy().IsTemporal():
		return l.daysBetween(date, other)
	case op == program.Subtract:
		other = l.negate(other)
	}
	switch {
	case other.kind == program.MonthIntervalType:
		return l.addCalendarMonths(date, l.asInt(other.as(program.NumberType)))
	case other.kind == program.DayIntervalType && date.kind == program.TimestampType:
		return l.addSeconds(date, l.round(other.as(program.NumberType), 9))
	case other.kind == program.DayIntervalType:
		return l.wholeSeconds(l.addSeconds(date, l.round(other.as(program.NumberType), 9)))
	}
	days := l.asNumber(other)
	if date = l.wholeSeconds(date); days.scale == 0 && !days.hive.isFloat() {
		return l.addDays(date, l.asInt(days))
	}
	return l.addSeconds(date, l.round(l.multiply(days, intConstant(secondsInDay)), 0))
}

func dayOf(moment time.Time) time.Time { return moment.Truncate(secondsInDay * time.Second) }

// asDay drops the time of day.
func (l *lowerer) asDay(v value) value {
	if v = l.asTime(v); v.moment != nil {
		return momentConstant(dayOf(*v.moment), program.DayType).as(dateKind(v))
	}
	return l.convert(v, shape{kind: dateKind(v), hive: hiveDate})
}

// yearOf avoids YEAR, a test of which Hive 4 turns into a range of dates, and gets wrong at the ends of the calendar.
func (l *lowerer) yearOf(date value) value {
	return l.strict(smallInt(4), "cast(substr(cast({1} as string), 1, 4) as int)", date)
}

// dayOfMonth reads the date's text, since the DAY of Hive 3.1 takes 0001-01-01 for the third.
func (l *lowerer) dayOfMonth(date value) value {
	return l.strict(smallInt(2), "cast(substr(cast({1} as string), 9, 2) as int)", date)
}

// dateKind is the type of a date that is derived from v.
func dateKind(v value) program.TypeKind {
	if v.kind == program.DayType {
		return program.DayType
	}
	return program.DateType
}

// wholeSeconds converts to an Oracle DATE.
func (l *lowerer) wholeSeconds(v value) value {
	switch {
	case v.scale == 0:
		return v.as(dateKind(v))
	case v.moment != nil:
		return momentConstant(v.moment.Truncate(time.Second), program.DateType)
	}
	return l.strict(oracleDate, "cast(substr(cast({1} as string), 1, 19) as timestamp)", v)
}

func (l *lowerer) movedConstant(moment time.Time, like value) value {
	if moment.Year() < 1 || moment.Year() > lastYear {
		return l.fails(like.shape, "a date is moved out of the years 1 to 9999")
	}
	return momentConstant(moment, like.kind)
}

// onDay moves a date to another day, given as a Hive date or text, and keeps its time. Adding an interval instead
// would be an hour out across a change to summer time on Hive 2.3.
func (l *lowerer) onDay(date, day value) value {
	if date.hive == hiveDate {
		return l.convert(day, date.shape)
	}
	return l.strict(date.shape, "cast(concat({1}, substr(cast({2} as string), 11)) as timestamp)", day, date)
}

func (l *lowerer) addDays(date, days value) value {
	n, constant := days.integer()
	switch {
	case constant && n == 0:
		return date
	case constant && date.moment != nil:
		return l.movedConstant(date.moment.AddDate(0, 0, n), date)
	case constant && n < 0:
		return l.onDay(date, l.strict(midnight, "date_sub({1}, {2})", date, intConstant(-n)))
	}
	return l.onDay(date, l.strict(midnight, "date_add({1}, {2})", date, days))
}

func (l *lowerer) addSeconds(date, seconds value) value {
	if seconds.hive.isFloat() {
		seconds = l.narrow(seconds, decimal(bigintDigits, 0))
	}
	days := l.wholeDays(seconds)
	rest := l.remainder(seconds, intConstant(secondsInDay))
	if date = l.addDays(date, days); rest.is(0) {
		return date
	}
	date = l.asTimestamp(date)
	result := date.shape
	if result.scale = max(date.scale, seconds.scale); result.kind == program.DayType {
		result.kind = program.DateType
	}
	switch {
	case rest.number == nil:
		// Hive fails on INTERVAL (n) SECOND in a filter.
		return l.strict(result, "{1} + interval_day_time(concat(if({2} < 0, '-0 ', '0 '), abs(cast({2} as int)) div 3600, ':', "+
			"abs(cast({2} as int)) div 60 % 60, ':', replace(cast({2} % 60 as string), '-', '')))", date, rest)
	case date.moment != nil:
		return l.movedConstant(date.moment.Add(duration(rest)), date)
	case l.mayJoin:
		return l.strict(result, "{1} + interval_day_time({2})", date, textConstant(intervalText(rest)))
	case rest.number.Sign() < 0:
		return l.strict(result, "{1} - interval {2} second", date, textConstant(l.negate(rest).sql.String()))
	}
	return l.strict(result, "{1} + interval {2} second", date, textConstant(rest.sql.String()))
}

func duration(seconds value) time.Duration {
	nanoseconds, _ := new(big.Rat).Mul(seconds.number, powerOfTen(9)).Float64()
	return time.Duration(nanoseconds)
}

// intervalText spells less than a day for INTERVAL_DAY_TIME. Hive 3.1 fails on the word INTERVAL in a join.
func intervalText(seconds value) string {
	text := time.Time{}.Add(duration(seconds).Abs()).Format("15:04:05.999999999")
	if seconds.number.Sign() < 0 {
		return "-0 " + text
	}
	return "0 " + text
}

func (l *lowerer) wholeDays(seconds value) value {
	if seconds.number != nil {
		return l.asInt(l.divide(seconds, intConstant(secondsInDay)))
	}
	return l.strict(smallInt(dayDigits), "cast(cast({1} as bigint) div 86400 as int)", seconds)
}

// addCalendarMonths keeps the day of the month, and fails if the new month lacks it.
func (l *lowerer) addCalendarMonths(date, months value) value {
	date, months = l.settle(date), l.settle(months)
	day := l.strict(midnight, "date_add(add_months(trunc({1}, 'MM'), {2}), day({1}) - 1)", date, months)
	if day.null {
		return l.nullOf(date.shape)
	}
	same := l.build(truth, "day({1}) = day({2})", day, date)
	return l.insist(l.onDay(date, day), nullOr(day.nullInputs(), same.sql), "a date is moved to a month that lacks its day")
}

func (l *lowerer) secondOfDay(v value) value {
	switch {
	case v.hive == hiveDate:
		return intConstant(0)
	case v.moment != nil:
		return numberConstant(big.NewRat(v.moment.Sub(dayOf(*v.moment)).Nanoseconds(), int64(time.Second)))
	}
	minutes := l.strict(smallInt(5), "hour({1}) * 3600 + minute({1}) * 60", v)
	return l.add(program.Add, minutes, l.secondOfMinute(v))
}

func (l *lowerer) secondOfMinute(v value) value {
	if v.scale == 0 {
		return l.strict(smallInt(2), "second({1})", v)
	}
	result := exactNumber(decimal(2+v.scale, v.scale))
	return l.strict(result, "cast(substr(cast({1} as string), 18) as "+result.hive.String()+")", v)
}

func (l *lowerer) calendarDaysBetween(a, b value) value {
	return l.strict(smallInt(dayDigits), "datediff({1}, {2})", a, b)
}

// secondsBetween avoids unix_timestamp, which counts in the server's time zone.
func (l *lowerer) secondsBetween(a, b value) value {
	days := l.multiply(l.calendarDaysBetween(a, b), intConstant(secondsInDay))
	return l.add(program.Subtract, l.add(program.Add, days, l.secondOfDay(a)), l.secondOfDay(b))
}

func (l *lowerer) daysBetween(a, b value) value {
	if l.secondOfDay(a).is(0) && l.secondOfDay(b).is(0) {
		return l.calendarDaysBetween(a, b)
	}
	return l.divide(l.secondsBetween(a, b), intConstant(secondsInDay))
}
