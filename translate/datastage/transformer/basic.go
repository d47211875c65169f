package transformer

import (
	"strings"

	"scd2hive/translate/program"
)

// The conversions and built-in transforms of server jobs. These count days, so their dates are DayType here.

func conversionCode(e program.Expr) string {
	code, _ := textOf(e)
	return strings.ToUpper(code)
}

// basicDateFormat is the format of a code such as D4-YMD[4,2,2], or "" if it has no exact counterpart.
func basicDateFormat(code string) string {
	rest, isDate := strings.CutPrefix(code, "D")
	rest = strings.TrimPrefix(rest, "4")
	if !isDate || rest == "" || !strings.Contains("-/.", rest[:1]) {
		return ""
	}
	tags := map[string]string{
		"YMD": "%yyyy %mm %dd", "YMD[4,2,2]": "%yyyy %mm %dd", "MDY[2,2,4]": "%mm %dd %yyyy", "DMY[2,2,4]": "%dd %mm %yyyy",
	}[rest[1:]]
	return strings.ReplaceAll(tags, " ", rest[:1])
}

// outputConversion reads Oconv of a date, a time or letter case.
func outputConversion(value, code program.Expr) program.Expr {
	format, kind := basicDateFormat(conversionCode(code)), TypeOf(value).Kind
	switch {
	case conversionCode(code) == "MCU":
		return call("upcase", value)
	case conversionCode(code) == "MCL":
		return call("downcase", value)
	case kind == program.DayType && format == defaultDateFormat,
		kind == program.TimeType && strings.TrimSuffix(conversionCode(code), ":") == "MTS":
		return cast(value, program.TextType)
	case kind == program.DayType && format != "":
		return call("datetostring", value, program.Text(format))
	}
	return nil
}

func inputConversion(value, code program.Expr) program.Expr {
	format := basicDateFormat(conversionCode(code))
	switch {
	case format == "" && strings.HasPrefix(conversionCode(code), "D"):
		return farDate(value)
	case format == "":
		return nil
	}
	return Scope{}.apply("stringtodate", []program.Expr{value, program.Text(format)})
}

var assumedTransforms = map[string]string{
	"datecurrentdatetime": "DateCurrentDateTime was read as the time of the run",
	"date.tag":            "DATE.TAG was read as a date's text, YYYY-MM-DD",
	"tag.to.date":         "TAG.TO.DATE was read as the date that YYYY-MM-DD spells",
	"timestamp":           "TIMESTAMP was read as a date's midnight",
	"timestamp.to.date":   "TIMESTAMP.TO.DATE was read as a timestamp's day",
}

// assumedMeaning is empty for a function whose meaning is documented. IBM's one example of YMD without widths has no leading zeros.
func assumedMeaning(name string, args []program.Expr) string {
	if name == "oconv" && len(args) == 2 && strings.HasSuffix(conversionCode(args[1]), "YMD") && basicDateFormat(conversionCode(args[1])) != "" {
		return "Oconv with " + conversionCode(args[1]) + " was read as giving two digits for the month and the day"
	}
	return assumedTransforms[name]
}

// basicTransform returns nil for any other function, or for an argument of another type.
func basicTransform(name string, arg program.Expr) program.Expr {
	switch kind := TypeOf(arg); {
	case name == "datecurrentdatetime":
		return clockText(program.TimestampType)
	case name == "date.tag" && kind.Kind == program.DayType:
		return cast(arg, program.TextType)
	case name == "timestamp" && kind.Kind == program.DayType:
		return cast(arg, program.TimestampType)
	case name == "tag.to.date" && kind.IsText():
		return Formats{}.Convert(arg, program.Type{Kind: program.DayType})
	case name == "timestamp.to.date" && (kind.IsText() || kind.Kind == program.TimestampType):
		return Formats{}.Convert(Formats{}.Convert(arg, program.Type{Kind: program.TimestampType}), program.Type{Kind: program.DayType})
	}
	return nil
}
