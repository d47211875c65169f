package builtin

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

// Mask is a date format. It is nil if it has an element that is not modelled.
type Mask []datemask.Element

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2440588

// OracleMask reads the mask of TO_DATE or TO_CHAR.
func OracleMask(format string) Mask { return maskOf(program.Oracle, format) }

// TransformerMask reads a DataStage format such as %yyyy-%mm-%dd.
func TransformerMask(format string) Mask { return maskOf(program.DataStage, format) }

func maskOf(dialect program.Dialect, format string) Mask {
	if mask, err := datemask.Parse(dialect, format); err == nil {
		return mask.Elements
	}
	return nil
}

// Format spells a time.
func (m Mask) Format(t time.Time) string {
	var out strings.Builder
	for _, e := range m {
		switch e.Field {
		case datemask.Literal:
			out.WriteString(e.Text)
		case datemask.MonthName, datemask.MonthAbbreviation:
			out.WriteString(name(e, t.Month().String()))
		case datemask.DayName, datemask.DayAbbreviation:
			out.WriteString(name(e, t.Weekday().String()))
		case datemask.Meridian:
			out.WriteString(name(e, t.Format("PM")))
		case datemask.Fraction:
			out.WriteString(fmt.Sprintf("%09d", t.Nanosecond())[:cmp.Or(e.Width, 6)])
		default:
			digits := strconv.Itoa(number(e.Field, t))
			if !e.Bare {
				out.WriteString(strings.Repeat("0", max(0, e.Width-len(digits))))
			}
			out.WriteString(digits)
		}
	}
	return out.String()
}

func name(e datemask.Element, full string) string {
	name := full[:min(len(full), e.Width)]
	if !e.Bare {
		name += strings.Repeat(" ", e.Width-len(name))
	}
	switch {
	case unicode.IsLower(rune(e.Text[0])):
		return strings.ToLower(name)
	case unicode.IsUpper(rune(e.Text[1])):
		return strings.ToUpper(name)
	}
	return name
}

func number(field datemask.Field, t time.Time) int {
	const secondsPerDay = 86400
	weekYear, week := t.ISOWeek()
	return [datemask.Fields]int{
		datemask.Year: t.Year(), datemask.ShortYear: t.Year() % 100, datemask.Month: int(t.Month()), datemask.Day: t.Day(), datemask.DayOfYear: t.YearDay(),
		datemask.Hour: t.Hour(), datemask.ClockHour: (t.Hour()+11)%12 + 1, datemask.Minute: t.Minute(), datemask.Second: t.Second(),
		datemask.Quarter: (int(t.Month()) + 2) / 3, datemask.ISOWeek: week, datemask.ISOYear: weekYear, datemask.WeekOfYear: (t.YearDay() + 6) / 7,
		datemask.WeekOfMonth: (t.Day() + 6) / 7, datemask.DayOfWeek: int(t.Weekday()) + 1,
		datemask.Julian: int(t.Truncate(day).Unix()/secondsPerDay) + julianEpoch, datemask.SecondOfDay: int(t.Sub(t.Truncate(day)).Seconds()),
	}[field]
}

// parse reads a time as leniently as Oracle: separators are interchangeable, and the time of day may be missing.
func (m Mask) parse(text string, now time.Time) (time.Time, error) {
	if m == nil || slices.ContainsFunc(m, func(e datemask.Element) bool { return e.Field > datemask.Meridian }) {
		return time.Time{}, errUnknown
	}
	parts := [datemask.Fields]int{datemask.Year: now.Year(), datemask.Month: int(now.Month()), datemask.Day: 1, datemask.ClockHour: -1}
	rest, ok := strings.TrimSpace(text), true
	for _, e := range m {
		if rest == "" && (e.Field == datemask.Literal || e.Field >= datemask.Hour) {
			continue
		}
		if rest, ok = read(e, rest, &parts); !ok {
			break
		}
	}
	if parts[datemask.ClockHour] >= 0 {
		parts[datemask.Hour], ok = parts[datemask.ClockHour]%12+parts[datemask.Meridian], ok && parts[datemask.ClockHour] >= 1 && parts[datemask.ClockHour] <= 12
		if parts[datemask.ClockHour] == 12 && !slices.ContainsFunc(m, func(e datemask.Element) bool { return e.Field == datemask.Meridian }) {
			parts[datemask.Hour] = 12
		}
	}
	t := time.Date(parts[datemask.Year], time.Month(parts[datemask.Month]), parts[datemask.Day], parts[datemask.Hour], parts[datemask.Minute], parts[datemask.Second], parts[datemask.Fraction], time.UTC)
	given := [...]int{parts[datemask.Month], parts[datemask.Day], parts[datemask.Hour], parts[datemask.Minute], parts[datemask.Second]}
	if !ok || rest != "" || parts[datemask.Year] == 0 || given != [...]int{int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} {
		return t, fmt.Errorf("'%s' does not fit its date format", text)
	}
	if slices.ContainsFunc(m, func(e datemask.Element) bool { return e.Field == datemask.DayOfYear }) {
		if t = t.AddDate(0, 0, parts[datemask.DayOfYear]-t.YearDay()); t.Year() != parts[datemask.Year] {
			return t, fmt.Errorf("'%s' is no day of its year", text)
		}
	}
	return t, nil
}

// read takes one element off the front of the text.
func read(e datemask.Element, text string, parts *[datemask.Fields]int) (rest string, ok bool) {
	if e.Field == datemask.Literal {
		if after, found := strings.CutPrefix(text, e.Text); found {
			return after, true
		}
		return strings.TrimLeft(text, " -/.,:;"), true
	}
	text = strings.TrimLeft(text, " ")
	afterWord := strings.TrimLeftFunc(text, unicode.IsLetter)
	switch word := text[:len(text)-len(afterWord)]; {
	case e.Field == datemask.DayName, e.Field == datemask.DayAbbreviation:
		return afterWord, word != ""
	case e.Field == datemask.Meridian:
		if strings.EqualFold(word, "PM") {
			parts[datemask.Meridian] = 12
		}
		return afterWord, word != ""
	case e.Field == datemask.MonthName, e.Field == datemask.MonthAbbreviation, e.Field == datemask.Month && word != "":
		named, err := time.Parse("Jan", word[:min(3, len(word))])
		parts[datemask.Month] = int(named.Month())
		return afterWord, err == nil
	}
	return readDigits(e, text, parts)
}

func readDigits(e datemask.Element, text string, parts *[datemask.Fields]int) (rest string, ok bool) {
	const yearDigits, nanoDigits = 4, 9
	count := len(text) - len(strings.TrimLeft(text, "0123456789"))
	wholeYear := e.Field == datemask.ShortYear && count == yearDigits && count == len(text)
	if e.Field == datemask.Fraction {
		count = min(count, nanoDigits)
	} else if !wholeYear {
		count = min(count, e.Width)
	}
	n, err := strconv.Atoi(text[:count])
	switch {
	case e.Field == datemask.Fraction:
		parts[datemask.Fraction], err = strconv.Atoi(text[:count] + strings.Repeat("0", nanoDigits-count))
	case e.FirstYear == 0:
		parts[e.Field] = n
	case count > 2:
		parts[datemask.Year] = n
	default:
		parts[datemask.Year] = e.FullYear(n)
	}
	return text[count:], err == nil
}
