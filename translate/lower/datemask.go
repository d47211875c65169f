package lower

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// dateMask is a date format of either dialect.
type dateMask struct {
	elements []element
	// exact says that text must have every separator and leading zero, as with FX.
	exact bool
}

// element is a field of a date, or literal text.
type element struct {
	field field
	// text is the literal, or else the field as spelled, whose letter case is that of a name in the result.
	text string
	// digits is the length of a fraction, or 0 for its own.
	digits int
	// bare drops leading zeros and padding, as FM does.
	bare bool
}

type field uint8

const (
	literalField field = iota
	yearField
	// roundYearField is RRRR; shortRoundYearField is RR, where 50 to 99 are in the last century.
	roundYearField
	shortRoundYearField
	shortYearField
	monthField
	monthAbbreviationField
	monthNameField
	dayField
	hourField
	clockHourField
	minuteField
	secondField
	fractionField
	meridianField
	// The fields from here on can be written but not read.
	dayOfYearField
	dayAbbreviationField
	dayNameField
	dayOfWeekField
	quarterField
	isoWeekField
	isoYearField
	weekOfYearField
	weekOfMonthField
	secondOfDayField
	julianField
)

type spelling struct {
	text  string
	field field
}

// oracleSpellings are from the SQL Language Reference, "Datetime Format Models". The longer comes first.
var oracleSpellings = []spelling{
	{"YYYY", yearField}, {"RRRR", roundYearField}, {"IYYY", isoYearField}, {"RR", shortRoundYearField}, {"YY", shortYearField},
	{"MONTH", monthNameField}, {"MON", monthAbbreviationField}, {"MM", monthField}, {"MI", minuteField},
	{"DDD", dayOfYearField}, {"DD", dayField}, {"DAY", dayNameField}, {"DY", dayAbbreviationField}, {"D", dayOfWeekField},
	{"HH24", hourField}, {"HH12", clockHourField}, {"HH", clockHourField}, {"SSSSS", secondOfDayField}, {"SS", secondField},
	{"FF", fractionField}, {"AM", meridianField}, {"PM", meridianField}, {"Q", quarterField}, {"IW", isoWeekField},
	{"WW", weekOfYearField}, {"W", weekOfMonthField}, {"J", julianField},
}

// stageSpellings are from the Parallel Job Developer's Guide, "Date and time formats".
var stageSpellings = []spelling{
	{"%yyyy", yearField}, {"%yy", shortYearField}, {"%mmmm", monthNameField}, {"%mmm", monthAbbreviationField}, {"%mm", monthField},
	{"%m", monthField}, {"%ddd", dayOfYearField}, {"%dd", dayField}, {"%d", dayField}, {"%eeee", dayNameField},
	{"%eee", dayAbbreviationField}, {"%hh", hourField}, {"%h", hourField}, {"%HH", clockHourField}, {"%H", clockHourField},
	{"%nn", minuteField}, {"%n", minuteField}, {"%ss", secondField}, {"%s", secondField}, {"%aa", meridianField},
}

func cutSpelling(text string, spellings []spelling, same func(a, b string) bool) (element, string, bool) {
	for _, s := range spellings {
		if len(text) >= len(s.text) && same(text[:len(s.text)], s.text) {
			return element{field: s.field, text: text[:len(s.text)]}, text[len(s.text):], true
		}
	}
	return element{}, text, false
}

func (m *dateMask) addLiteral(text string) {
	if last := len(m.elements) - 1; last >= 0 && m.elements[last].field == literalField {
		m.elements[last].text += text
	} else if text != "" {
		m.elements = append(m.elements, element{text: text})
	}
}

func cutDigit(text string) (int, string) {
	if text != "" && text[0] >= '1' && text[0] <= '9' {
		return int(text[0] - '0'), text[1:]
	}
	return 0, text
}

// maxMask is the longest format, in bytes. Oracle's own limit is lower.
const maxMask = 200

func oracleMask(text string) (dateMask, error) {
	var mask dateMask
	if len(text) > maxMask {
		return mask, fmt.Errorf("a format of more than %d bytes", maxMask)
	}
	for rest, bare := text, false; rest != ""; {
		e, after, isField := cutSpelling(rest, oracleSpellings, strings.EqualFold)
		first, size := utf8.DecodeRuneInString(rest)
		switch upper := strings.ToUpper(rest); {
		case isField:
			if e.bare, rest = bare, after; e.field == fractionField {
				e.digits, rest = cutDigit(rest)
			}
			mask.elements = append(mask.elements, e)
		case strings.HasPrefix(upper, "FM"):
			bare, rest = !bare, rest[2:]
		case strings.HasPrefix(upper, "FX"):
			mask.exact, rest = true, rest[2:]
		case first == '"':
			var quoted string
			quoted, rest, _ = strings.Cut(rest[1:], `"`)
			mask.addLiteral(quoted)
		case upper[0] == 'X':
			mask.addLiteral(".")
			rest = rest[1:]
		case unicode.IsLetter(first) || unicode.IsDigit(first):
			return mask, fmt.Errorf("%q in the format %q", rest, text)
		default:
			mask.addLiteral(rest[:size])
			rest = rest[size:]
		}
	}
	return mask, nil
}

// mustOracleMask is for formats that are written in this package.
func mustOracleMask(text string) dateMask {
	mask, err := oracleMask(text)
	if err != nil {
		panic(err)
	}
	return mask
}

func stageMask(text string) (dateMask, error) {
	mask := dateMask{exact: true}
	if len(text) > maxMask {
		return mask, fmt.Errorf("a format of more than %d bytes", maxMask)
	}
	for rest := text; rest != ""; {
		e, after, isField := cutSpelling(rest, stageSpellings, func(a, b string) bool { return a == b })
		switch {
		case isField:
			// Names are never padded, and are capitalised.
			e.bare, e.text, rest = len(e.text) == 2 || e.field == monthNameField || e.field == dayNameField, "Aa", after
			mask.elements = append(mask.elements, e)
			if digits, afterDigits := cutDigit(strings.TrimPrefix(rest, ".")); e.field == secondField && digits > 0 && rest[0] == '.' {
				mask.elements, rest = append(mask.elements, element{text: "."}, element{field: fractionField, digits: digits}), afterDigits
			}
		case rest[0] == '%':
			return mask, fmt.Errorf("%q in the format %q", rest, text)
		default:
			mask.addLiteral(rest[:1])
			rest = rest[1:]
		}
	}
	return mask, nil
}

func (m dateMask) has(fields ...field) bool { return m.group(fields...) > 0 }

// group returns the position, from 1, of the first such field among the fields; or 0.
func (m dateMask) group(fields ...field) int {
	position := 0
	for _, e := range m.elements {
		if e.field == literalField {
			continue
		}
		position++
		for _, f := range fields {
			if e.field == f {
				return position
			}
		}
	}
	return 0
}
