package lower

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

// Text is read as a date by rearranging it into the form that Hive casts. unix_timestamp would bring in the server's
// time zone and locale, and before Hive 4 it takes 30 February for March.

var (
	yearFields  = []datemask.Field{datemask.Year, datemask.ShortYear}
	monthFields = []datemask.Field{datemask.Month, datemask.MonthAbbreviation, datemask.MonthName}
	timeFields  = []datemask.Field{datemask.Hour, datemask.ClockHour, datemask.Minute, datemask.Second, datemask.Fraction}
)

// fieldSyntax holds the full form of each field that can be read and, if it may be shorter, that form.
var fieldSyntax = map[datemask.Field]struct{ full, short string }{
	datemask.Year: {`\d{4}`, `\d\d`}, datemask.ShortYear: {`\d\d`, `\d{4}`},
	datemask.Month: {`0[1-9]|1[0-2]`, `[1-9]`}, datemask.Day: {`[0-3]\d`, `[1-9]`},
	datemask.Hour: {`[01]\d|2[0-3]`, `\d`}, datemask.ClockHour: {`0[1-9]|1[0-2]`, `[1-9]`},
	datemask.Minute: {`[0-5]\d`, `\d`}, datemask.Second: {`[0-5]\d`, `\d`},
	datemask.Fraction: {full: `\d{1,9}`}, datemask.Meridian: {full: `[AaPp][Mm]`},
	datemask.MonthAbbreviation: {full: `[A-Za-z]{3,9}`}, datemask.MonthName: {full: `[A-Za-z]{3,9}`},
	datemask.DayAbbreviation: {full: `[A-Za-z]{3,9}`}, datemask.DayName: {full: `[A-Za-z]{3,9}`},
	datemask.DayOfYear: {`[0-3]\d\d`, `\d\d?`},
}

func checkReadable(m datemask.Mask) error {
	seen := map[datemask.Field]bool{}
	for _, e := range m.Elements {
		if _, readable := fieldSyntax[e.Field]; e.Field != datemask.Literal && (!readable || seen[e.Field]) {
			return errors.New("reading a date by a format with a repeated element, or one that is only for writing")
		}
		seen[e.Field] = true
	}
	if m.Has(datemask.Meridian) && !m.Has(datemask.ClockHour) || m.Has(datemask.Day) && !m.Has(monthFields...) && m.Has(yearFields...) ||
		m.Has(datemask.DayOfYear) && (m.Has(monthFields...) || m.Has(datemask.Day)) || !hasField(m) {
		return errors.New("reading a date by an incomplete format")
	}
	return nil
}

// omissible counts the time fields at the end, which Oracle lets text leave out.
func omissible(m datemask.Mask) int {
	count := 0
	for _, e := range slices.Backward(m.Elements) {
		switch {
		case m.Exact || e.Field == datemask.ClockHour:
			return count
		case slices.Contains(timeFields, e.Field):
			count++
		case e.Field != datemask.Literal:
			return count
		case strings.ContainsFunc(e.Text, isWordLetter):
			return count
		}
	}
	return count
}

func isWordLetter(r rune) bool { return r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z' }

// maskRegex matches valid text that has " 0" appended for each omissible field, with a group for each field. Oracle takes
// any punctuation, or none, for a separator ("String-to-Date Conversion Rules"). noDigit asserts that none follows.
func maskRegex(m datemask.Mask, noDigit string) string {
	var regex strings.Builder
	for i, e := range m.Elements {
		syntax := fieldSyntax[e.Field]
		switch {
		case e.Field == datemask.Literal && (m.Exact || strings.ContainsFunc(e.Text, isWordLetter)):
			regex.WriteString(quoteRegex(e.Text))
			continue
		case e.Field == datemask.Literal:
			regex.WriteString(`\W*`)
			continue
		case i > 0 && m.Elements[i-1].Field != datemask.Literal && !m.Exact:
			regex.WriteString(" *")
		}
		switch {
		case syntax.short == "" || m.Exact && !e.Bare || e.Field == datemask.Year && e.FirstYear == 0:
			regex.WriteString("(" + syntax.full + ")")
		case e.Field == datemask.ShortYear:
			if i+1 < len(m.Elements) && m.Elements[i+1].Field != datemask.Literal {
				regex.WriteString("(" + syntax.full + ")")
			} else {
				regex.WriteString("(" + syntax.short + noDigit + "|" + syntax.full + ")")
			}
		default:
			regex.WriteString("(" + syntax.full + "|" + syntax.short + noDigit + ")")
		}
	}
	switch {
	case isISO(m):
		return "^" + regex.String() + "$"
	case omissible(m) > 0:
		return "^ *" + regex.String() + " *(?: 0)*$"
	}
	return "^ *" + regex.String() + " *$"
}

// dateRegexes holds compiled patterns: a project uses a few formats many times.
var dateRegexes sync.Map

// readDate reads a constant.
func readDate(text string, mask datemask.Mask) (time.Time, bool) {
	source := maskRegex(mask, `\b`)
	cached, ok := dateRegexes.Load(source)
	if !ok {
		compiled, err := regexp.Compile(source)
		if err != nil {
			return time.Time{}, false
		}
		cached, _ = dateRegexes.LoadOrStore(source, compiled)
	}
	groups := cached.(*regexp.Regexp).FindStringSubmatch(text + strings.Repeat(" 0", omissible(mask)))
	if groups == nil {
		return time.Time{}, false
	}
	groups[0] = ""
	number := func(otherwise int, fields ...datemask.Field) int {
		if n, err := strconv.Atoi(groups[groupOf(mask, fields...)]); err == nil {
			return n
		}
		return otherwise
	}
	year, month, day, hour := number(0, yearFields...), number(1, datemask.Month), number(1, datemask.Day), number(0, datemask.Hour, datemask.ClockHour)
	if e, group := mask.Find(yearFields...); len(groups[group]) == 2 {
		year = e.FullYear(year)
	}
	if name := strings.ToUpper(groups[groupOf(mask, datemask.MonthAbbreviation, datemask.MonthName)]); name != "" {
		month = 1 + slices.IndexFunc(monthNames, func(full string) bool { return name == full || name == full[:3] })
	}
	if meridian := strings.ToUpper(groups[groupOf(mask, datemask.Meridian)]); meridian != "" {
		hour = hour%12 + 12*strings.Count(meridian, "P")
	}
	nanoseconds, _ := strconv.Atoi((groups[groupOf(mask, datemask.Fraction)] + "000000000")[:9])
	moment := time.Date(year, time.Month(month), day, hour, number(0, datemask.Minute), number(0, datemask.Second), nanoseconds, time.UTC)
	return moment, year > 0 && month > 0 && moment.Day() == day
}

func (l *lowerer) parseOracleDate(text value, format string, kind program.TypeKind) value {
	mask, err := datemask.Parse(program.Oracle, format)
	if err != nil {
		return l.refuse("%v cannot be translated", err)
	}
	return l.parseDate(l.toOracle(l.asText(text)), mask, format, kind)
}

func (l *lowerer) parseDate(text value, mask datemask.Mask, format string, kind program.TypeKind) value {
	if err := checkReadable(mask); err != nil {
		return l.refuse("%v, as in %q, cannot be translated", err, format)
	}
	result := shape{kind: kind, hive: hiveTimestamp}
	switch {
	case text.null:
		return l.nullOf(result)
	case text.text != nil && mask.Has(monthFields...) && mask.Has(yearFields...):
		if moment, ok := readDate(*text.text, mask); ok {
			return momentConstant(moment, kind)
		}
		return l.fails(result, "%q is not a date in the form %s", *text.text, format)
	}
	text = l.settle(text)
	date, valid := l.readsAs(text, mask, kind)
	inputs := l.clean(text).nullInputs()
	date.inputs, date.notNull = inputs, len(inputs) == 0
	return l.insist(date, nullOr(inputs, valid.sql), text.describe()+" is not a date in the form "+format)
}

// readsAs gives the date in a text, and a condition that is true only if the text is valid.
func (l *lowerer) readsAs(text value, mask datemask.Mask, kind program.TypeKind) (date, valid value) {
	if count := omissible(mask); count > 0 {
		text = l.strictConcat([]value{text, textConstant(strings.Repeat(" 0", count))})
	}
	strict := textConstant(maskRegex(mask, `(?!\d)`))
	part := func(fields ...datemask.Field) value {
		return l.strict(stageText, "regexp_extract({1}, {2}, {3})", text, strict, intConstant(groupOf(mask, fields...)))
	}
	result := shape{kind: kind, hive: hiveDate}
	if mask.Has(timeFields...) {
		result.hive = hiveTimestamp
	}
	if mask.Has(datemask.Fraction) {
		result.scale = len("123456789")
	}
	if date = l.convert(text, result); !isISO(mask) {
		date = l.convert(l.isoText(text, mask, part), result)
	}
	if mask.Has(datemask.DayOfYear) {
		day := l.addDays(date, l.strict(smallInt(3), "cast({1} as int) - 1", part(datemask.DayOfYear)))
		return day, l.build(truth, "{1} rlike {2} and {3} = {4}", text, strict, l.yearOf(day), l.yearOf(date))
	}
	if !mask.Has(datemask.Day) {
		return date, l.build(truth, "{1} rlike {2} and {3} > 0", text, strict, l.yearOf(date))
	}
	return date, l.build(truth, "{1} = cast({2} as int)", l.dayOfMonth(date), part(datemask.Day))
}

// isISO reports whether valid text is already in the form that Hive casts.
func isISO(m datemask.Mask) bool {
	var layout strings.Builder
	for _, e := range m.Elements {
		if e.Field == datemask.Literal {
			layout.WriteString(e.Text)
		} else {
			layout.WriteString("<" + patternLetters[e.Field] + ">")
		}
	}
	return m.Exact && slices.Contains([]string{"<yyyy>-<MM>-<dd>", "<yyyy>-<MM>-<dd> <HH>:<mm>:<ss>"}, layout.String())
}

// isoText rearranges text as year-month-day and, if the mask has a time, hour:minute:second.
func (l *lowerer) isoText(text value, mask datemask.Mask, part func(...datemask.Field) value) value {
	layout := []struct {
		before, otherwise string
		fields            []datemask.Field
	}{
		{"", "", yearFields}, {"-", "01", monthFields}, {"-", "01", []datemask.Field{datemask.Day}},
		{" ", "00", []datemask.Field{datemask.Hour, datemask.ClockHour}}, {":", "00", []datemask.Field{datemask.Minute}}, {":", "00", []datemask.Field{datemask.Second}},
		{".", "", []datemask.Field{datemask.Fraction}},
	}
	switch {
	case !mask.Has(timeFields...):
		layout = layout[:3]
	case !mask.Has(datemask.Fraction):
		layout = layout[:6]
	}
	year, _ := mask.Find(yearFields...)
	plain := year.Field == datemask.Year && year.FirstYear == 0 && !mask.Has(datemask.DayAbbreviation, datemask.DayName) && mask.Has(datemask.Month) && !mask.Has(datemask.Meridian)
	var parts []value
	for _, place := range layout {
		parts = append(parts, textConstant(place.before))
		switch _, group := mask.Find(place.fields...); {
		case group == 0 && place.fields[0] == datemask.Year:
			parts = append(parts, l.digitsOf(l.clock(program.DateType), "yyyy"))
		case group == 0 && place.fields[0] == datemask.Month && !mask.Has(datemask.DayOfYear):
			parts = append(parts, l.digitsOf(l.clock(program.DateType), "MM"))
		case group == 0:
			parts = append(parts, textConstant(place.otherwise))
		case plain:
			parts = append(parts, textConstant("$"+strconv.Itoa(group)))
		default:
			parts = append(parts, l.isoField(mask, place.fields, part))
		}
	}
	if plain {
		return l.strict(stageText, "regexp_replace({1}, {2}, {3})", text, textConstant(looseRegex(mask)), l.strictConcat(parts))
	}
	return l.strictConcat(parts)
}

// looseRegex finds the same groups as regex in valid text, and is short enough to read.
func looseRegex(m datemask.Mask) string {
	var regex strings.Builder
	for _, e := range m.Elements {
		switch e.Field {
		case datemask.Literal:
			if strings.ContainsAny(e.Text, "0123456789") {
				regex.WriteString(quoteRegex(e.Text))
			}
		case datemask.Year:
			regex.WriteString(`\D*(\d{4})`)
		case datemask.Fraction:
			regex.WriteString(`\D*(\d+)`)
		default:
			regex.WriteString(`\D*(\d\d?)`)
		}
	}
	return regex.String() + ".*"
}

func (l *lowerer) isoField(mask datemask.Mask, fields []datemask.Field, part func(...datemask.Field) value) value {
	text := part(fields...)
	switch e, _ := mask.Find(fields...); {
	case e.FirstYear > 0 && e.FirstYear%100 == 0:
		return l.strict(stageText, "substr(concat({2}, {1}), -4)", text, textConstant(strconv.Itoa(e.FirstYear/100)))
	case e.FirstYear > 0:
		first := fmt.Sprintf("%04d", e.FirstYear)
		return l.strict(stageText, "substr(concat(case when {1} < {2} then {3} else {4} end, {1}), -4)",
			text, textConstant(first[2:]), textConstant(strconv.Itoa(e.FirstYear/100+1)), textConstant(first[:2]))
	case fields[0] == datemask.Month && !mask.Has(datemask.Month):
		var names []string
		for _, name := range monthNames {
			names = append(names, name[:3])
		}
		return l.strict(stageText, "cast(nullif(find_in_set(upper(substr({1}, 1, 3)), {2}), 0) as string)", text, textConstant(strings.Join(names, ",")))
	case fields[0] == datemask.Hour && mask.Has(datemask.Meridian):
		return l.strict(stageText, "cast(cast({1} as int) % 12 + case when upper({2}) = 'PM' then 12 else 0 end as string)", text, part(datemask.Meridian))
	}
	return text
}

// groupOf returns the group of a mask's regular expression that holds one of the fields, or 0.
func groupOf(mask datemask.Mask, fields ...datemask.Field) int {
	_, position := mask.Find(fields...)
	return position
}
