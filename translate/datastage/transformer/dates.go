package transformer

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

const defaultDateFormat = datemask.StageDate

func (f Formats) of(kind program.TypeKind) string {
	if kind == program.DayType {
		return cmp.Or(f.Date, defaultDateFormat)
	}
	return cmp.Or(f.Timestamp, datemask.StageTimestamp)
}

func conversionName(kind program.TypeKind) string {
	if kind == program.DayType {
		return "date"
	}
	return "timestamp"
}

var formattedKinds = map[string]program.TypeKind{
	"stringtodate": program.DayType, "datetostring": program.DayType,
	"stringtotimestamp": program.TimestampType, "timestamptostring": program.TimestampType,
}

// withDefault builds a call, spelling out the job's own format where the call relies on it.
func (f Formats) withDefault(name string, args []program.Expr) program.Expr {
	if kind, ok := formattedKinds[name]; ok && len(args) == 1 && f.of(kind) != (Formats{}).of(kind) {
		args = append(args, program.Text(f.of(kind)))
	}
	return call(name, args...)
}

func (f Formats) parseImplicitly(text program.Expr, kind program.TypeKind) program.Expr {
	args := []program.Expr{text}
	if e := parseTime(args, kind, f); e != nil {
		return e
	}
	// Jobs give a date to a timestamp column and the other way round, and both work.
	for _, other := range []program.TypeKind{program.DayType, program.TimestampType} {
		if e := parseTime(args, other, f); e != nil {
			return f.Convert(e, program.Type{Kind: kind})
		}
	}
	if e := farDate(text); e != nil {
		return f.Convert(e, program.Type{Kind: kind})
	}
	return f.withDefault("stringto"+conversionName(kind), args)
}

// farDate reads an open end in a project's own date format, which the export does not hold. The last day of a year
// can be read in only one way.
func farDate(e program.Expr) program.Expr {
	text, _ := textOf(e)
	text = strings.NewReplacer("/", "-", ".", "-").Replace(text)
	for _, layout := range []string{"2006-01-02", "02-01-2006", "01-02-2006", "02-Jan-2006", "20060102"} {
		if day, err := time.Parse(layout, text); err == nil && day.Month() == time.December && day.Day() == 31 && day.Year() >= 2099 {
			return &program.Literal{Kind: program.DateLiteral, Text: day.Format(time.DateOnly)}
		}
	}
	return nil
}

func constantDate(components []program.Expr) program.Expr {
	var numbers []any
	for _, component := range components {
		n, ok := wholeNumber(component)
		if !ok {
			return nil
		}
		numbers = append(numbers, n)
	}
	return timeLiteral(fmt.Sprintf("%04d-%02d-%02d", numbers...), defaultDateFormat, program.DayType)
}

// offsetInSeconds adds up constant days, hours, minutes and seconds, so that the distance from the clock can be seen.
func offsetInSeconds(moment program.Expr, components []program.Expr) program.Expr {
	total := 0
	for i, seconds := range []int{0, 0, 24 * 60 * 60, 60 * 60, 60, 1} {
		n, ok := wholeNumber(components[i])
		if !ok || seconds == 0 && n != 0 || n > maxOffset || n < -maxOffset {
			return nil
		}
		total += n * seconds
	}
	return call("timestampoffsetbyseconds", moment, program.Int(total))
}

// maxOffset keeps the sum within a 32-bit integer.
const maxOffset = 20_000

// timeOfDigits works out DecimalToDate or DecimalToTimestamp of a constant.
func timeOfDigits(name string, args []program.Expr) program.Expr {
	kind, format := program.DayType, "%yyyy%mm%dd"
	if name == "decimaltotimestamp" {
		kind, format = program.TimestampType, "%yyyy%mm%dd%hh%nn%ss"
	}
	if len(args) > 1 {
		format, _ = textOf(args[1])
	}
	if digits, ok := args[0].(*program.Literal); ok && digits.Kind == program.NumberLiteral {
		return timeLiteral(digits.Text, format, kind)
	}
	return nil
}

// dayOfClock reads the first ten characters of the job's start as its date.
func dayOfClock(name string, args []program.Expr) program.Expr {
	fromStart := name == "left" && len(args) == 2 || name == "substring" && len(args) == 3 && isNumber(args[1], 1)
	moment, ok := printed(args[0], program.TimestampType)
	if fromStart && ok && isClock(moment, program.TimestampType) && isNumber(args[len(args)-1], len(time.DateOnly)) {
		return clockText(program.DayType)
	}
	return nil
}

// CutMoment returns what a column keeps of the text of a date or timestamp, or nil if e is none or fits.
func CutMoment(e program.Expr, to program.Type) program.Expr {
	_, isDay := printed(e, program.DayType)
	_, isTimestamp := printed(e, program.TimestampType)
	tooLong := isDay && to.Precision < len(time.DateOnly) || isTimestamp && to.Precision < len(time.DateTime)
	if !to.IsText() || to.Precision == 0 || !tooLong {
		return nil
	}
	return Scope{}.apply("left", []program.Expr{e, program.Int(to.Precision)})
}

// constantTimestamp also lays bare the clock, where that is what it is given.
func (f Formats) constantTimestamp(day, timeOfDay program.Expr) program.Expr {
	if isClock(day, program.DayType) && isClock(timeOfDay, program.TimeType) {
		return clock(program.TimestampType)
	}
	if args, ok := callOf(timeOfDay, "stringtotime"); ok && len(args) == 1 {
		timeOfDay = args[0]
	}
	date, isDate := f.Convert(day, program.Type{Kind: program.DayType}).(*program.Literal)
	switch text, _ := textOf(timeOfDay); {
	case isDate:
		return timeLiteral(date.Text+" "+text, datemask.StageTimestamp, program.TimestampType)
	case TypeOf(day).Kind == program.DayType:
		return atTimeOfDay(day, text)
	}
	return nil
}

// atTimeOfDay spells a constant time of a day as an offset, by which its distance from the next day can be seen.
func atTimeOfDay(day program.Expr, timeOfDay string) program.Expr {
	moment, err := time.Parse(time.TimeOnly, timeOfDay)
	if err != nil || moment.Nanosecond() != 0 {
		return nil
	}
	midnight := cast(day, program.TimestampType)
	if seconds := (moment.Hour()*60+moment.Minute())*60 + moment.Second(); seconds > 0 {
		return call("timestampoffsetbyseconds", midnight, program.Int(seconds))
	}
	return midnight
}

// parseTime works out StringToDate or StringToTimestamp of a constant, or of a date that was just turned into
// text. That lays bare the open end and the clock, by which a load is recognised. Otherwise it returns nil.
func parseTime(args []program.Expr, kind program.TypeKind, defaults Formats) program.Expr {
	format, known := defaults.of(kind), len(args) == 1
	if len(args) == 2 {
		format, known = textOf(args[1])
	}
	if !known {
		return nil
	}
	if text, ok := textOf(args[0]); ok {
		return timeLiteral(text, format, kind)
	}
	if format != (Formats{}).of(kind) {
		return nil
	}
	if value, ok := printed(args[0], kind); ok {
		return value
	}
	if kind == program.TimestampType {
		return joinedDateAndTime(args[0])
	}
	return nil
}

// printed returns the value of the given kind that e spells in the default format.
func printed(e program.Expr, kind program.TypeKind) (program.Expr, bool) {
	if conversion, ok := e.(*program.Cast); ok && conversion.To.IsText() {
		return conversion.Value, TypeOf(conversion.Value).Kind == kind
	}
	args, ok := callOf(e, "datetostring")
	if !ok || kind != program.DayType || len(args) == 0 {
		return nil, false
	}
	format := defaultDateFormat
	if len(args) > 1 {
		format, _ = textOf(args[1])
	}
	return args[0], format == defaultDateFormat && TypeOf(args[0]).Kind == kind
}

// joinedDateAndTime reads date : ' 23:59:59' and today : ' ' : now.
func joinedDateAndTime(e program.Expr) program.Expr {
	joined, ok := e.(*program.Operation)
	if !ok || joined.Op != program.StrictConcat {
		return nil
	}
	day, isDay := printed(joined.Args[0], program.DayType)
	between, _ := textOf(joined.Args[1])
	last, isTime := printed(joined.Args[len(joined.Args)-1], program.TimeType)
	switch {
	case isDay && len(joined.Args) == 2 && strings.HasPrefix(between, " "):
		return atTimeOfDay(day, between[1:])
	case isDay && isTime && len(joined.Args) == 3 && between == " " && isClock(day, program.DayType) && isClock(last, program.TimeType):
		return clock(program.TimestampType)
	}
	return nil
}

func timeLiteral(text, format string, kind program.TypeKind) program.Expr {
	mask, err := datemask.Parse(program.DataStage, format)
	if err != nil || !mask.Has(datemask.Year) {
		return nil
	}
	moment, err := time.Parse(mask.Layout(), text)
	switch {
	case err != nil || text == "":
		return nil
	case kind == program.DayType:
		return &program.Literal{Kind: program.DateLiteral, Text: moment.Format(time.DateOnly)}
	}
	return &program.Literal{Kind: program.TimestampLiteral, Text: moment.Format("2006-01-02 15:04:05.999999")}
}
