package constant

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

const (
	day        = 24 * time.Hour
	dayLayout  = "2006-01-02"
	fullLayout = "2006-01-02 15:04:05.999999999"
	// Dates from this year on stand for "no end", and dates up to firstYear for "since always".
	endlessYear = 2049
	firstYear   = 2000
)

// unambiguousLayouts are the spellings of a date that mean the same under any NLS setting that accepts them.
var unambiguousLayouts = []string{dayLayout, fullLayout, "20060102", "20060102150405", "2006/01/02", "2-Jan-2006", "2006-01-02-15.04.05.999999999"}

// lastDayOf99 is what Oracle's default format, DD-MON-RR, makes of an open end that is written with a short year.
var lastDayOf99 = time.Date(1999, time.December, 31, 0, 0, 0, 0, time.UTC)

func isDate(literal *program.Literal) bool {
	return literal.Kind == program.DateLiteral || literal.Kind == program.TimestampLiteral
}

// Time reads a date, or text or a number that spells one.
func Time(literal *program.Literal) (time.Time, bool) {
	if literal != nil && len(literal.Text) >= len("20060102") {
		for _, layout := range unambiguousLayouts {
			if when, err := time.Parse(layout, literal.Text); err == nil {
				return when, true
			}
		}
		if strings.EqualFold(literal.Text, "31-dec-99") {
			return lastDayOf99, true
		}
		return sentinelInAnyOrder(plainPunctuation.Replace(literal.Text))
	}
	return time.Time{}, false
}

// sentinelInAnyOrder reads an endless date whose day and month can be told apart, or need not be.
func sentinelInAnyOrder(text string) (time.Time, bool) {
	dayFirst, dayFirstErr := time.Parse("2-1-2006", text)
	monthFirst, monthFirstErr := time.Parse("1-2-2006", text)
	if dayFirstErr != nil {
		return monthFirst, monthFirst.Year() >= endlessYear
	}
	return dayFirst, dayFirst.Year() >= endlessYear && (monthFirstErr != nil || dayFirst.Equal(monthFirst))
}

// IsEndless reports whether a literal is a date far enough ahead to stand for "no end".
func IsEndless(literal *program.Literal) bool {
	when, ok := Time(literal)
	return ok && when.Year() >= endlessYear || literal != nil && literal.Text == "99999999"
}

// IsEarly reports whether a literal is a date far enough back to stand for "since always".
func IsEarly(literal *program.Literal) bool {
	when, ok := Time(literal)
	return ok && when.Year() <= firstYear
}

// Ordinary returns the date that a literal or its conversion spells, unless that stands for "no end" or "since always".
func Ordinary(e program.Expr) (time.Time, bool) {
	literal, _ := e.(*program.Literal)
	if call, ok := e.(*program.Call); ok && call.Dialect == program.Oracle && call.Is(program.ParsesTime) {
		literal = Value(call)
	}
	when, ok := Time(literal)
	return when, ok && when.Year() > firstYear && when.Year() < endlessYear
}

func dateLiteral(when time.Time) *program.Literal {
	switch {
	case when.Nanosecond() != 0:
		return &program.Literal{Kind: program.TimestampLiteral, Text: when.Format(fullLayout)}
	case when.Equal(midnight(when)):
		return &program.Literal{Kind: program.DateLiteral, Text: when.Format(dayLayout)}
	}
	return &program.Literal{Kind: program.DateLiteral, Text: when.Format(fullLayout)}
}

// Converts reports whether e gives its first operand, a point in time, in another form.
func Converts(e program.Expr) bool {
	return program.Calls(e, program.ParsesTime|program.PrintsTime|program.Truncates) || program.Calls(e, program.ParsesNumber) && e.(*program.Call).Dialect == program.Oracle
}

// Oracle takes any punctuation for any other.
var plainPunctuation = strings.NewReplacer("/", "-", ".", "-")

// YearOperand returns the position of the date whose year e takes, or -1.
func YearOperand(e program.Expr) int {
	call, ok := e.(*program.Call)
	if !ok || len(call.Args) != 2 {
		return -1
	}
	says := func(i int, word string) bool {
		literal, ok := call.Args[i].(*program.Literal)
		return ok && strings.EqualFold(literal.Text, word)
	}
	return slices.Index([]bool{call.Name == "to_char" && says(1, "yyyy"), call.Name == "extract" && says(0, "year")}, true)
}

func foldDateCall(call *program.Call, args []*program.Literal) *program.Literal {
	value := args[0]
	when, isTime := Time(value)
	mask, err := datemask.Parse(call.Dialect, args[len(args)-1].Text)
	if err != nil {
		mask = datemask.Mask{}
	}
	switch {
	case call.Is(program.ParsesTime):
		if len(args) == 2 && !isDate(value) {
			if when, isTime = parse(value.Text, mask.Layout()); !isTime && call.Dialect == program.Oracle {
				when, isTime = looseSentinel(value.Text, mask)
			}
		}
		if isTime && len(args) <= 2 && (!isDate(value) || when.Equal(midnight(when))) {
			return dateLiteral(when)
		}
	case call.Name == "extract":
		if when, ok := Time(args[len(args)-1]); ok && strings.EqualFold(value.Text, "year") {
			return program.Int(when.Year())
		}
	case call.Is(program.Truncates):
		if isDate(value) && isTime && len(args) == 1 {
			return dateLiteral(midnight(when))
		}
	case call.Is(program.PrintsTime):
		if isDate(value) && isTime && len(args) == 2 && onlyDigitsIn(mask.Layout()) && !mask.Has(datemask.Fraction) {
			return program.Text(when.Format(mask.Layout()))
		}
	}
	return nil
}

func onlyDigitsIn(layout string) bool {
	return layout != "" && strings.Trim(layout, "0123456789-/.: ") == ""
}

func parse(text, layout string) (time.Time, bool) {
	if strings.Contains(layout, "03") || !strings.Contains(layout, "2006") || !strings.Contains(layout, "02") || !onlyDigitsIn(strings.Replace(layout, "Jan", "", 1)) {
		return time.Time{}, false
	}
	dayPart, _, _ := strings.Cut(layout, " 15")
	loose := strings.NewReplacer("01", "1", "02", "2").Replace(plainPunctuation.Replace(dayPart))
	for _, attempt := range [][2]string{{layout, text}, {dayPart, text}, {loose, plainPunctuation.Replace(text)}} {
		if when, err := time.Parse(attempt[0], attempt[1]); err == nil {
			return when, true
		}
	}
	return time.Time{}, false
}

// looseSentinel reads an endless date that Oracle takes although it does not follow its mask to the letter: with no
// punctuation, with the month's name for its number, or with a year of two digits, which YY puts in this century. It
// also reads a twelve-hour clock.
func looseSentinel(text string, mask datemask.Mask) (time.Time, bool) {
	layout := mask.Layout()
	if when, err := time.Parse(strings.Replace(layout, "03", "3", 1), strings.ToUpper(text)); err == nil && mask.Has(datemask.Meridian) {
		return when, when.Year() >= endlessYear
	}
	dayPart, _, _ := strings.Cut(plainPunctuation.Replace(layout), " 15")
	dayPart, _, _ = strings.Cut(dayPart, " 03")
	if start, short := strings.CutSuffix(dayPart, "-06"); short && len(text) > len("-06") {
		year, _ := mask.Find(datemask.ShortYear)
		digits, _ := strconv.Atoi(text[len(text)-2:])
		dayPart, text = start+"-2006", text[:len(text)-2]+strconv.Itoa(year.FullYear(digits))
		if when, _ := parse(text, dayPart); when.Equal(lastDayOf99) {
			return when, true
		}
	}
	for _, loose := range []string{dayPart, strings.ReplaceAll(dayPart, "-", ""), strings.Replace(dayPart, "01", "Jan", 1)} {
		if when, ok := parse(text, loose); ok {
			return when, when.Year() >= endlessYear
		}
	}
	return time.Time{}, false
}

// Duration returns the length of a constant that is added to a date: a number of days, or an interval.
func Duration(e program.Expr) (time.Duration, bool) {
	amount, unit := e, day
	switch e := e.(type) {
	case *program.Interval:
		amount, unit = e.Amount, units[e.Unit.String()]
	case *program.Call:
		if e.Name == "numtodsinterval" && len(e.Args) == 2 && Value(e.Args[1]) != nil {
			amount, unit = e.Args[0], units[strings.ToLower(Value(e.Args[1]).Text)]
		}
	}
	return scaled(amount, unit)
}

var units = map[string]time.Duration{"second": time.Second, "minute": time.Minute, "hour": time.Hour, "day": day}

func scaled(amount program.Expr, unit time.Duration) (time.Duration, bool) {
	n, ok := approximately(amount)
	if n *= float64(unit); !ok || unit == 0 || math.Abs(n) >= math.MaxInt64/2 || math.IsNaN(n) {
		return 0, false
	}
	return time.Duration(n).Round(time.Microsecond), true
}

func approximately(e program.Expr) (float64, bool) {
	switch e := e.(type) {
	case *program.Literal:
		n, err := strconv.ParseFloat(e.Text, 64)
		return n, err == nil
	case *program.Operation:
		x, xOK := approximately(e.Args[0])
		if len(e.Args) != 2 {
			return -x, xOK && e.Op == program.Negate
		}
		y, yOK := approximately(e.Args[1])
		if e.Op == program.Divide {
			return x / y, xOK && yOK
		}
		return x * y, xOK && yOK && e.Op == program.Multiply
	}
	return 0, false
}

// Shifter describes a Transformer function that moves a date.
type Shifter struct {
	// Args is the number of operands, and Base the position of the date among them.
	Args, Base int
	amount     int
	unit       time.Duration
}

// Shifters are by function name.
var Shifters = map[string]Shifter{
	"datefromdayssince":        {Args: 2, Base: 1, amount: 0, unit: day},
	"dateoffsetbydays":         {Args: 2, Base: 0, amount: 1, unit: day},
	"dateoffsetbycomponents":   {Args: 4, Base: 0, amount: 3, unit: day},
	"timestampoffsetbyseconds": {Args: 2, Base: 0, amount: 1, unit: time.Second},
}

// Shift returns how far a call with these operands moves its date, if that is a constant.
func (s Shifter) Shift(args []program.Expr) (time.Duration, bool) {
	for i, arg := range args {
		if n, ok := approximately(arg); i != s.Base && i != s.amount && (!ok || n != 0) {
			return 0, false
		}
	}
	return scaled(args[s.amount], s.unit)
}
