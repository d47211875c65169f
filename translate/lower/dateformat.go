package lower

import (
	"strings"
	"time"
	"unicode"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

// patternLetters spell the fields that stand in the text of a Hive timestamp.
var patternLetters = map[datemask.Field]string{
	datemask.Year: "yyyy", datemask.ShortYear: "yy", datemask.Month: "MM", datemask.Day: "dd",
	datemask.Hour: "HH", datemask.Minute: "mm", datemask.Second: "ss",
}

var monthNames = func() []string {
	var names []string
	for month := time.January; month <= time.December; month++ {
		names = append(names, strings.ToUpper(month.String()))
	}
	return names
}()

func (l *lowerer) formatOracleDate(date value, format string) value {
	mask, err := datemask.Parse(program.Oracle, format)
	if err != nil {
		return l.refuse("%v cannot be translated", err)
	}
	return l.formatDate(date, mask)
}

func (l *lowerer) formatDate(date value, mask datemask.Mask) value {
	var parts []value
	pattern := ""
	flush := func() {
		if strings.ContainsFunc(pattern, unicode.IsLetter) {
			parts = append(parts, l.digitsOf(date, pattern))
		} else if pattern != "" {
			parts = append(parts, textConstant(pattern))
		}
		pattern = ""
	}
	for _, e := range mask.Elements {
		letters, plain := patternLetters[e.Field]
		switch {
		case e.Field == datemask.Literal && strings.Trim(e.Text, " -/:.,_") == "":
			pattern += e.Text
		case plain && !e.Bare && !strings.HasSuffix(pattern, letters[:1]):
			pattern += letters
		default:
			flush()
			parts = append(parts, l.formatElement(date, e))
		}
	}
	flush()
	if len(parts) == 0 || !hasField(mask) {
		parts = append(parts, l.strict(stageText, "substr(cast({1} as string), 1, 0)", date))
	}
	text := l.strictConcat(parts)
	text.empty = neverEmpty
	return text
}

func hasField(m datemask.Mask) bool {
	return len(m.Elements) > 1 || len(m.Elements) == 1 && m.Elements[0].Field != datemask.Literal
}

var groupOfLetters = strings.NewReplacer("yyyy", "$1$2", "yy", "$2", "MM", "$3", "dd", "$4", "HH", "$5", "mm", "$6", "ss", "$7")

// digitsOf writes a pattern of patternLetters by rearranging the date's own text. date_format would be days out for
// the year 1 on Hive 3.1, and 0001-01-01 is a common first day.
func (l *lowerer) digitsOf(date value, pattern string) value {
	result := filledText
	result.width = len(pattern)
	switch {
	case pattern == "yyyy-MM-dd":
		return l.convert(l.asDay(date), result)
	case pattern == "yyyyMMdd":
		return l.strict(result, "replace(cast({1} as string), '-', '')", l.asDay(date))
	case strings.HasPrefix("yyyy-MM-dd HH:mm:ss", pattern) && len(pattern) >= len("yyyy"):
		return l.strict(result, "substr(cast({1} as string), 1, {2})", l.asTimestamp(date), intConstant(len(pattern)))
	}
	return l.strict(result, "regexp_replace(cast({1} as string), '(..)(..)-(..)-(..) (..):(..):(..).*', {2})",
		l.asTimestamp(date), textConstant(groupOfLetters.Replace(pattern)))
}

func (l *lowerer) formatElement(date value, e datemask.Element) value {
	if letters, plain := patternLetters[e.Field]; plain && e.Bare {
		return l.strict(filledText, "cast(cast({1} as int) as string)", l.digitsOf(date, letters))
	} else if plain {
		return l.digitsOf(date, letters)
	}
	switch e.Field {
	case datemask.Literal:
		return textConstant(e.Text)
	case datemask.MonthAbbreviation, datemask.MonthName:
		return l.nameOf(l.strict(smallInt(2), "month({1})", date), monthNames, e, e.Field == datemask.MonthAbbreviation)
	case datemask.DayAbbreviation, datemask.DayName:
		return l.nameOf(l.add(program.Add, l.weekday(date, 0), intConstant(1)), weekdays, e, e.Field == datemask.DayAbbreviation)
	case datemask.Meridian:
		am, pm := "AM", "PM"
		if unicode.IsLower(rune(e.Text[0])) {
			am, pm = "am", "pm"
		}
		return l.strict(filledText, "case when hour({1}) < 12 then {2} when hour({1}) >= 12 then {3} end", l.asTimestamp(date), textConstant(am), textConstant(pm))
	case datemask.Fraction:
		digits := e.Width
		if digits == 0 {
			digits = max(date.scale, defaultFraction)
		}
		return l.strict(filledText, "rpad(substr(cast({1} as string), 21), {2}, '0')", l.asTimestamp(date), intConstant(digits))
	}
	number := l.countedField(date, e.Field)
	if e.Bare || e.Width == 1 {
		return l.asText(number)
	}
	return l.strict(filledText, "lpad({1}, {2}, '0')", l.asText(number), intConstant(e.Width))
}

// julianOf2001 is the Julian day of 1 January 2001.
const julianOf2001 = 2451911

// countedField gives a field that is a number.
func (l *lowerer) countedField(date value, f datemask.Field) value {
	number := func(template string, args ...value) value {
		return l.strict(smallInt(dayDigits), template, append([]value{date}, args...)...)
	}
	switch f {
	case datemask.ClockHour:
		return number("(hour({2}) + 11) % 12 + 1", l.asTimestamp(date))
	case datemask.DayOfYear:
		return number("datediff({1}, trunc({1}, 'YYYY')) + 1")
	case datemask.DayOfWeek:
		l.report(finding.SessionFormat, "the number of a weekday depends on NLS_TERRITORY; Sunday is assumed to be 1")
		return number("{2} + 1", l.weekday(date, weekdayNamed("SUN")))
	case datemask.Quarter:
		return number("quarter({1})")
	case datemask.ISOWeek:
		return number("weekofyear({1})")
	case datemask.ISOYear:
		return number("year(date_add({1}, 3 - {2}))", l.weekday(date, 0))
	case datemask.WeekOfYear:
		return number("cast(datediff({1}, trunc({1}, 'YYYY')) div 7 as int) + 1")
	case datemask.WeekOfMonth:
		return number("cast((day({1}) + 6) div 7 as int)")
	case datemask.SecondOfDay:
		return number("hour({2}) * 3600 + minute({2}) * 60 + second({2})", l.asTimestamp(date))
	}
	return number("datediff({1}, '2001-01-01') + {2}", intConstant(julianOf2001))
}

// nameOf picks an English name by its number from 1. Hive's own names follow the server's locale.
func (l *lowerer) nameOf(number value, names []string, e datemask.Element, abbreviated bool) value {
	const longest = len("SEPTEMBER")
	args := []value{number}
	for _, name := range names {
		switch {
		case abbreviated:
			name = name[:3]
		case !e.Bare:
			name += strings.Repeat(" ", longest-len(name))
		}
		switch {
		case unicode.IsLower(rune(e.Text[0])):
			name = strings.ToLower(name)
		case unicode.IsLower(rune(e.Text[1])):
			name = name[:1] + strings.ToLower(name[1:])
		}
		args = append(args, textConstant(name))
	}
	return l.strict(filledText, callOf("elt"), args...)
}
