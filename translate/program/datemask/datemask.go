// Package datemask reads the date formats of Oracle and of DataStage.
package datemask

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"scd2hive/translate/program"
)

// Mask is a date format.
type Mask struct {
	Elements []Element
	// Exact says that text must have every separator and leading zero, as with FX.
	Exact bool
}

// Element is a field of a date, or literal text.
type Element struct {
	Field Field
	// Text is the literal, or else the field as spelled, whose letter case is that of a name in the result.
	Text string
	// Width is the length to which the field is padded. It is 0 for a fraction that keeps its own.
	Width int
	// Bare drops leading zeros and padding, as FM does.
	Bare bool
	// FirstYear starts the hundred years in which a year of two digits lies. It is 0 where one is not accepted.
	FirstYear int
}

// Field is a part of a date.
type Field uint8

// The fields. Those after Meridian can be written but not read.
const (
	Literal Field = iota
	Year
	ShortYear
	Month
	MonthAbbreviation
	MonthName
	Day
	DayOfYear
	DayAbbreviation
	DayName
	Hour
	ClockHour
	Minute
	Second
	Fraction
	Meridian
	DayOfWeek
	Quarter
	ISOWeek
	ISOYear
	WeekOfYear
	WeekOfMonth
	SecondOfDay
	Julian
	// Fields is how many there are.
	Fields
)

// The Transformer's default formats.
const (
	StageDate      = "%yyyy-%mm-%dd"
	StageTime      = "%hh:%nn:%ss"
	StageTimestamp = StageDate + " " + StageTime
)

type spelling struct {
	text             string
	field            Field
	width, firstYear int
}

// oracleSpellings are from the SQL Language Reference, "Datetime Format Models". The longer comes first. YY and RR are
// as in the years 2000 to 2049.
var oracleSpellings = []spelling{
	{"YYYY", Year, 4, 0}, {"RRRR", Year, 4, 1950}, {"IYYY", ISOYear, 4, 0}, {"RR", ShortYear, 2, 1950}, {"YY", ShortYear, 2, 2000},
	{"MONTH", MonthName, 9, 0}, {"MON", MonthAbbreviation, 3, 0}, {"MM", Month, 2, 0}, {"MI", Minute, 2, 0},
	{"DDD", DayOfYear, 3, 0}, {"DD", Day, 2, 0}, {"DAY", DayName, 9, 0}, {"DY", DayAbbreviation, 3, 0}, {"D", DayOfWeek, 1, 0},
	{"HH24", Hour, 2, 0}, {"HH12", ClockHour, 2, 0}, {"HH", ClockHour, 2, 0}, {"SSSSS", SecondOfDay, 5, 0}, {"SS", Second, 2, 0},
	{"FF", Fraction, 0, 0}, {"AM", Meridian, 2, 0}, {"PM", Meridian, 2, 0}, {"Q", Quarter, 1, 0}, {"IW", ISOWeek, 2, 0},
	{"WW", WeekOfYear, 2, 0}, {"W", WeekOfMonth, 1, 0}, {"J", Julian, 7, 0},
}

// stageSpellings are from the Parallel Job Developer's Guide, "Date and time formats".
var stageSpellings = []spelling{
	{"%yyyy", Year, 4, 0}, {"%yy", ShortYear, 2, 1900}, {"%mmmm", MonthName, 9, 0}, {"%mmm", MonthAbbreviation, 3, 0},
	{"%mm", Month, 2, 0}, {"%m", Month, 2, 0}, {"%ddd", DayOfYear, 3, 0}, {"%dd", Day, 2, 0}, {"%d", Day, 2, 0},
	{"%eeee", DayName, 9, 0}, {"%eee", DayAbbreviation, 3, 0}, {"%hh", Hour, 2, 0}, {"%h", Hour, 2, 0}, {"%HH", ClockHour, 2, 0},
	{"%H", ClockHour, 2, 0}, {"%nn", Minute, 2, 0}, {"%n", Minute, 2, 0}, {"%ss", Second, 2, 0}, {"%s", Second, 2, 0},
	{"%aa", Meridian, 2, 0},
}

// maxLength is the longest format, in bytes. Oracle's own limit is lower.
const maxLength = 200

// Parse reads a format. At something that is not known it stops, with an error that names it.
func Parse(dialect program.Dialect, format string) (Mask, error) {
	if len(format) > maxLength {
		return Mask{}, fmt.Errorf("a format of more than %d bytes", maxLength)
	}
	parse := parseOracle
	if dialect == program.DataStage {
		parse = parseStage
	}
	mask, rest := parse(format)
	if rest != "" {
		return mask, fmt.Errorf("%q in the format %q", rest, format)
	}
	return mask, nil
}

// Oracle returns the mask of one of Oracle's formats, which is empty if it cannot be read.
func Oracle(format string) Mask {
	if mask, err := Parse(program.Oracle, format); err == nil {
		return mask
	}
	return Mask{}
}

func parseOracle(format string) (mask Mask, rest string) {
	bare := false
	for rest = format; rest != ""; {
		e, after, isField := cutSpelling(rest, oracleSpellings, strings.EqualFold)
		first, size := utf8.DecodeRuneInString(rest)
		switch upper := strings.ToUpper(rest); {
		case isField:
			if e.Bare, rest = bare, after; e.Field == Fraction {
				e.Width, rest = cutDigit(rest)
			}
			mask.Elements = append(mask.Elements, e)
		case strings.HasPrefix(upper, "FM"):
			bare, rest = !bare, rest[2:]
		case strings.HasPrefix(upper, "FX"):
			mask.Exact, rest = true, rest[2:]
		case first == '"':
			var quoted string
			quoted, rest, _ = strings.Cut(rest[1:], `"`)
			mask.addLiteral(quoted)
		case upper[0] == 'X':
			mask.addLiteral(".")
			rest = rest[1:]
		case unicode.IsLetter(first) || unicode.IsDigit(first):
			return mask, rest
		default:
			mask.addLiteral(rest[:size])
			rest = rest[size:]
		}
	}
	return mask, ""
}

func parseStage(format string) (mask Mask, rest string) {
	mask.Exact = true
	for rest = format; rest != ""; {
		e, after, isField := cutSpelling(rest, stageSpellings, func(a, b string) bool { return a == b })
		if cutoff, tail, found := strings.Cut(rest, "yy"); !isField && found && len(cutoff) == len("%1900") && cutoff[0] == '%' {
			year, err := strconv.Atoi(cutoff[1:])
			e, after, isField = Element{Field: ShortYear, Width: 2, FirstYear: year}, tail, err == nil && year > 0
		}
		switch {
		case isField:
			// Names are never padded, and are capitalised.
			e.Bare, e.Text, rest = len(e.Text) == 2 || e.Field == MonthName || e.Field == DayName, "Aa", after
			if e.Field == Meridian {
				e.Text = "AM"
			}
			mask.Elements = append(mask.Elements, e)
			if digits, afterDigits := cutDigit(strings.TrimPrefix(rest, ".")); e.Field == Second && digits > 0 && rest[0] == '.' {
				mask.Elements, rest = append(mask.Elements, Element{Text: "."}, Element{Field: Fraction, Width: digits}), afterDigits
			}
		case rest[0] == '%':
			return mask, rest
		default:
			mask.addLiteral(rest[:1])
			rest = rest[1:]
		}
	}
	return mask, ""
}

func cutSpelling(text string, spellings []spelling, same func(a, b string) bool) (Element, string, bool) {
	for _, s := range spellings {
		if len(text) >= len(s.text) && same(text[:len(s.text)], s.text) {
			return Element{Field: s.field, Text: text[:len(s.text)], Width: s.width, FirstYear: s.firstYear}, text[len(s.text):], true
		}
	}
	return Element{}, text, false
}

func cutDigit(text string) (int, string) {
	if text != "" && text[0] >= '1' && text[0] <= '9' {
		return int(text[0] - '0'), text[1:]
	}
	return 0, text
}

func (m *Mask) addLiteral(text string) {
	if last := len(m.Elements) - 1; last >= 0 && m.Elements[last].Field == Literal {
		m.Elements[last].Text += text
	} else if text != "" {
		m.Elements = append(m.Elements, Element{Text: text})
	}
}

// Has reports whether the mask has any of the fields.
func (m Mask) Has(fields ...Field) bool {
	_, position := m.Find(fields...)
	return position > 0
}

// Find returns the first element with one of the fields, and its position from 1 among those that are not literals; or 0.
func (m Mask) Find(fields ...Field) (e Element, position int) {
	for _, e := range m.Elements {
		if e.Field == Literal {
			continue
		}
		if position++; slices.Contains(fields, e.Field) {
			return e, position
		}
	}
	return Element{}, 0
}

// FullYear returns the year that two digits stand for.
func (e Element) FullYear(digits int) int { return e.FirstYear + (digits+100-e.FirstYear%100)%100 }

// layouts holds the padded and the bare spelling of the fields that package time knows.
var layouts = map[Field][2]string{
	Year: {"2006", "2006"}, ShortYear: {"06", "06"}, Month: {"01", "1"}, MonthAbbreviation: {"Jan", "Jan"}, MonthName: {"", "January"},
	Day: {"02", "2"}, DayOfYear: {"002", ""}, Hour: {"15", ""}, ClockHour: {"03", "3"}, Minute: {"04", "4"}, Second: {"05", "5"},
	Meridian: {"PM", "PM"},
}

// Layout spells the mask for package time, or returns "" if it cannot. A fraction is left out: time.Parse takes one anyway.
func (m Mask) Layout() string {
	var layout string
	for _, e := range m.Elements {
		spelled := layouts[e.Field][0]
		switch {
		case e.Field == Fraction && strings.HasSuffix(layout, "05."):
			layout = strings.TrimSuffix(layout, ".")
			continue
		case e.Field == Literal && strings.Trim(e.Text, " -/.,:;T") == "":
			spelled = e.Text
		case e.Bare:
			spelled = layouts[e.Field][1]
		}
		if spelled == "" {
			return ""
		}
		layout += spelled
	}
	return layout
}
