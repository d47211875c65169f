package builtin

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Mask is a date format. It is nil if it has an element that is not modelled.
type Mask []element

type element struct {
	field field
	// text is a literal, or the element as written, whose letter case a name follows.
	text    string
	width   int
	compact bool
}

type field uint8

const (
	literal field = iota
	year
	shortYear
	nearYear
	month
	monthName
	dayOfMonth
	dayOfYear
	dayName
	hour
	hour12
	minute
	second
	fraction
	meridian
	// The rest can only be written.
	quarter
	isoWeek
	isoYear
	weekOfYear
	weekOfMonth
	dayOfWeek
	julian
	secondOfDay
	fieldCount
)

// julianEpoch is the Julian day of 1970-01-01.
const julianEpoch = 2440588

type spelling struct {
	text  string
	field field
	width int
}

// The spellings of each language, longest first.
var (
	oracleSpellings = []spelling{
		{"MONTH", monthName, 9}, {"SSSSS", secondOfDay, 5}, {"YYYY", year, 4}, {"RRRR", nearYear, 4}, {"IYYY", isoYear, 4},
		{"HH24", hour, 2}, {"HH12", hour12, 2}, {"MON", monthName, 3}, {"DAY", dayName, 9}, {"DDD", dayOfYear, 3},
		{"FF1", fraction, 1}, {"FF2", fraction, 2}, {"FF3", fraction, 3}, {"FF4", fraction, 4}, {"FF5", fraction, 5},
		{"FF6", fraction, 6}, {"FF7", fraction, 7}, {"FF8", fraction, 8}, {"FF9", fraction, 9}, {"FF", fraction, 6},
		{"YY", shortYear, 2}, {"RR", nearYear, 2}, {"MM", month, 2}, {"DD", dayOfMonth, 2}, {"DY", dayName, 3}, {"HH", hour12, 2},
		{"MI", minute, 2}, {"SS", second, 2}, {"AM", meridian, 2}, {"PM", meridian, 2}, {"IW", isoWeek, 2}, {"WW", weekOfYear, 2},
		{"Q", quarter, 1}, {"W", weekOfMonth, 1}, {"D", dayOfWeek, 1}, {"J", julian, 7},
	}
	transformerSpellings = []spelling{
		{"%YYYY", year, 4}, {"%MMMM", monthName, 9}, {"%MMM", monthName, 3}, {"%DDD", dayOfYear, 3}, {"%YY", nearYear, 2},
		{"%MM", month, 2}, {"%DD", dayOfMonth, 2}, {"%HH", hour, 2}, {"%NN", minute, 2}, {"%SS", second, 2}, {"%AA", meridian, 2},
		{"%M", month, 1}, {"%D", dayOfMonth, 1}, {"%H", hour, 1}, {"%N", minute, 1}, {"%S", second, 1},
	}
)

func spelledAt(text string, spellings []spelling) (element, bool) {
	for _, s := range spellings {
		if len(text) >= len(s.text) && strings.EqualFold(text[:len(s.text)], s.text) {
			return element{field: s.field, text: text[:len(s.text)], width: s.width}, true
		}
	}
	return element{}, false
}

// OracleMask reads the mask of TO_DATE or TO_CHAR.
func OracleMask(text string) Mask {
	var mask Mask
	for compact := false; text != ""; {
		next, known := spelledAt(text, oracleSpellings)
		switch switchName := strings.ToUpper(text[:min(2, len(text))]); {
		case switchName == "FM" || switchName == "FX":
			compact, text = compact != (switchName == "FM"), text[2:]
			continue
		case known:
			next.compact, text = compact, text[len(next.text):]
		case text[0] == 'X' || text[0] == 'x':
			next.text, text = ".", text[1:]
		case text[0] == '"':
			next.text, text, _ = strings.Cut(text[1:], `"`)
		case text[0] < unicode.MaxASCII && unicode.IsLetter(rune(text[0])):
			return nil
		default:
			next.text, text = text[:1], text[1:]
		}
		mask = append(mask, next)
	}
	return mask
}

// TransformerMask reads a DataStage format such as %yyyy-%mm-%dd.
func TransformerMask(text string) Mask {
	var mask Mask
	for text != "" {
		next, known := spelledAt(text, transformerSpellings)
		if !known && text[0] == '%' {
			return nil
		}
		if !known {
			next.text = text[:1]
		}
		text = text[len(next.text):]
		if next.field == monthName {
			next.text, next.compact = "Mon", true
		} else if known && next.width == 1 {
			next.width, next.compact = 2, true
		}
		mask = append(mask, next)
		if next.field == second && len(text) > 1 && text[0] == '.' && text[1] >= '1' && text[1] <= '9' {
			mask, text = append(mask, element{text: "."}, element{field: fraction, width: int(text[1] - '0')}), text[2:]
		}
	}
	return mask
}

// Format spells a time.
func (m Mask) Format(t time.Time) string {
	var out strings.Builder
	for _, e := range m {
		switch e.field {
		case literal:
			out.WriteString(e.text)
		case monthName:
			out.WriteString(e.name(t.Month().String()))
		case dayName:
			out.WriteString(e.name(t.Weekday().String()))
		case meridian:
			out.WriteString(e.name(t.Format("PM")))
		case fraction:
			out.WriteString(fmt.Sprintf("%09d", t.Nanosecond())[:e.width])
		default:
			digits := strconv.Itoa(e.number(t))
			if !e.compact {
				out.WriteString(strings.Repeat("0", max(0, e.width-len(digits))))
			}
			out.WriteString(digits)
		}
	}
	return out.String()
}

func (e element) name(full string) string {
	name := full[:min(len(full), e.width)]
	if !e.compact {
		name += strings.Repeat(" ", e.width-len(name))
	}
	switch {
	case unicode.IsLower(rune(e.text[0])):
		return strings.ToLower(name)
	case unicode.IsUpper(rune(e.text[1])):
		return strings.ToUpper(name)
	}
	return name
}

func (e element) number(t time.Time) int {
	const secondsPerDay = 86400
	if e.width == 2 && (e.field == shortYear || e.field == nearYear) {
		return t.Year() % 100
	}
	weekYear, week := t.ISOWeek()
	return [fieldCount]int{
		year: t.Year(), nearYear: t.Year(), month: int(t.Month()), dayOfMonth: t.Day(), dayOfYear: t.YearDay(),
		hour: t.Hour(), hour12: (t.Hour()+11)%12 + 1, minute: t.Minute(), second: t.Second(),
		quarter: (int(t.Month()) + 2) / 3, isoWeek: week, isoYear: weekYear, weekOfYear: (t.YearDay() + 6) / 7,
		weekOfMonth: (t.Day() + 6) / 7, dayOfWeek: int(t.Weekday()) + 1,
		julian: int(t.Truncate(day).Unix()/secondsPerDay) + julianEpoch, secondOfDay: int(t.Sub(t.Truncate(day)).Seconds()),
	}[e.field]
}

// parse reads a time as leniently as Oracle: separators are interchangeable, and the time of day may be missing.
func (m Mask) parse(text string, now time.Time) (time.Time, error) {
	if m == nil || slices.ContainsFunc(m, func(e element) bool { return e.field > meridian }) {
		return time.Time{}, errUnknown
	}
	parts := [fieldCount]int{year: now.Year(), month: int(now.Month()), dayOfMonth: 1, hour12: -1}
	rest, ok := strings.TrimSpace(text), true
	for _, e := range m {
		if rest == "" && (e.field == literal || e.field >= hour) {
			continue
		}
		if rest, ok = e.read(rest, &parts); !ok {
			break
		}
	}
	if parts[hour12] >= 0 {
		parts[hour], ok = parts[hour12]%12+parts[meridian], ok && parts[hour12] >= 1 && parts[hour12] <= 12
		if parts[hour12] == 12 && !slices.ContainsFunc(m, func(e element) bool { return e.field == meridian }) {
			parts[hour] = 12
		}
	}
	t := time.Date(parts[year], time.Month(parts[month]), parts[dayOfMonth], parts[hour], parts[minute], parts[second], parts[fraction], time.UTC)
	read := [...]int{parts[month], parts[dayOfMonth], parts[hour], parts[minute], parts[second]}
	if !ok || rest != "" || parts[year] == 0 || read != [...]int{int(t.Month()), t.Day(), t.Hour(), t.Minute(), t.Second()} {
		return t, fmt.Errorf("'%s' does not fit its date format", text)
	}
	if parts[dayOfYear] > 0 {
		t = t.AddDate(0, 0, parts[dayOfYear]-t.YearDay())
	}
	return t, nil
}

// read takes one element off the front of the text.
func (e element) read(text string, parts *[fieldCount]int) (rest string, ok bool) {
	if e.field == literal {
		if after, found := strings.CutPrefix(text, e.text); found {
			return after, true
		}
		return strings.TrimLeft(text, " -/.,:;"), true
	}
	text = strings.TrimLeft(text, " ")
	afterWord := strings.TrimLeftFunc(text, unicode.IsLetter)
	switch word := text[:len(text)-len(afterWord)]; {
	case e.field == dayName:
		return afterWord, word != ""
	case e.field == meridian:
		if strings.EqualFold(word, "PM") {
			parts[meridian] = 12
		}
		return afterWord, word != ""
	case e.field == monthName, e.field == month && word != "":
		named, err := time.Parse("Jan", word[:min(3, len(word))])
		parts[month] = int(named.Month())
		return afterWord, err == nil
	}
	return e.readDigits(text, parts)
}

func (e element) readDigits(text string, parts *[fieldCount]int) (rest string, ok bool) {
	const yearDigits, nanoDigits = 4, 9
	count := len(text) - len(strings.TrimLeft(text, "0123456789"))
	wholeYear := (e.field == shortYear || e.field == nearYear) && count == yearDigits && count == len(text)
	if e.field == fraction {
		count = min(count, nanoDigits)
	} else if !wholeYear {
		count = min(count, e.width)
	}
	n, err := strconv.Atoi(text[:count])
	switch century := parts[year] / 100 * 100; {
	case e.field == fraction:
		parts[fraction], err = strconv.Atoi(text[:count] + strings.Repeat("0", nanoDigits-count))
	case e.field != shortYear && e.field != nearYear:
		parts[e.field] = n
	case count > 2:
		parts[year] = n
	case e.field == nearYear && n >= 50:
		parts[year] = century - 100 + n
	default:
		parts[year] = century + n
	}
	return text[count:], err == nil
}
