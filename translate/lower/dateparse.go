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
)

// Text is read as a date by rearranging it into the form that Hive casts. unix_timestamp would bring in the server's
// time zone and locale, and before Hive 4 it takes 30 February for March.

var (
	yearFields  = []field{yearField, roundYearField, shortRoundYearField, shortYearField}
	monthFields = []field{monthField, monthAbbreviationField, monthNameField}
	timeFields  = []field{hourField, clockHourField, minuteField, secondField, fractionField}
)

// fieldSyntax holds the full form of each field that can be read and, if it may be shorter, that form.
var fieldSyntax = map[field]struct{ full, short string }{
	yearField: {full: `\d{4}`}, roundYearField: {`\d{4}`, `\d\d`}, shortRoundYearField: {`\d\d`, `\d{4}`}, shortYearField: {`\d\d`, `\d{4}`},
	monthField: {`0[1-9]|1[0-2]`, `[1-9]`}, dayField: {`[0-3]\d`, `[1-9]`},
	hourField: {`[01]\d|2[0-3]`, `\d`}, clockHourField: {`0[1-9]|1[0-2]`, `[1-9]`},
	minuteField: {`[0-5]\d`, `\d`}, secondField: {`[0-5]\d`, `\d`},
	fractionField: {full: `\d{1,9}`}, meridianField: {full: `[AaPp][Mm]`},
	monthAbbreviationField: {full: `[A-Za-z]{3,9}`}, monthNameField: {full: `[A-Za-z]{3,9}`},
}

func (m dateMask) checkReadable() error {
	seen := map[field]bool{}
	for _, e := range m.elements {
		if _, readable := fieldSyntax[e.field]; e.field != literalField && (!readable || seen[e.field]) {
			return fmt.Errorf("reading a date by the element %s", e.text)
		}
		seen[e.field] = true
	}
	if !m.has(yearFields...) {
		return errors.New("reading a date by a format that has no year")
	}
	if m.has(meridianField) && !m.has(clockHourField) || m.has(dayField) && !m.has(monthFields...) {
		return errors.New("reading a date by an incomplete format")
	}
	return nil
}

// omissible counts the time fields at the end, which Oracle lets text leave out.
func (m dateMask) omissible() int {
	count := 0
	for _, e := range slices.Backward(m.elements) {
		switch {
		case m.exact || e.field == clockHourField:
			return count
		case slices.Contains(timeFields, e.field):
			count++
		case e.field != literalField:
			return count
		case strings.ContainsFunc(e.text, isWordLetter):
			return count
		}
	}
	return count
}

func isWordLetter(r rune) bool { return r >= 'A' && r <= 'Z' || r >= 'a' && r <= 'z' }

// regex matches valid text that has " 0" appended for each omissible field, with a group for each field. Oracle takes
// any punctuation, or none, for a separator ("String-to-Date Conversion Rules"). noDigit asserts that none follows.
func (m dateMask) regex(noDigit string) string {
	var regex strings.Builder
	for i, e := range m.elements {
		syntax := fieldSyntax[e.field]
		switch {
		case e.field == literalField && (m.exact || strings.ContainsFunc(e.text, isWordLetter)):
			regex.WriteString(quoteRegex(e.text))
			continue
		case e.field == literalField:
			regex.WriteString(`\W*`)
			continue
		case i > 0 && m.elements[i-1].field != literalField && !m.exact:
			regex.WriteString(" *")
		}
		switch {
		case syntax.short == "" || m.exact && !e.bare:
			regex.WriteString("(" + syntax.full + ")")
		case e.field == shortYearField || e.field == shortRoundYearField:
			if i+1 < len(m.elements) && m.elements[i+1].field != literalField {
				regex.WriteString("(" + syntax.full + ")")
			} else {
				regex.WriteString("(" + syntax.short + noDigit + "|" + syntax.full + ")")
			}
		default:
			regex.WriteString("(" + syntax.full + "|" + syntax.short + noDigit + ")")
		}
	}
	switch {
	case m.isISO():
		return "^" + regex.String() + "$"
	case m.omissible() > 0:
		return "^ *" + regex.String() + " *(?: 0)*$"
	}
	return "^ *" + regex.String() + " *$"
}

// dateRegexes holds compiled patterns: a project uses a few formats many times.
var dateRegexes sync.Map

// readDate reads a constant.
func readDate(text string, mask dateMask) (time.Time, bool) {
	source := mask.regex(`\b`)
	cached, ok := dateRegexes.Load(source)
	if !ok {
		compiled, err := regexp.Compile(source)
		if err != nil {
			return time.Time{}, false
		}
		cached, _ = dateRegexes.LoadOrStore(source, compiled)
	}
	groups := cached.(*regexp.Regexp).FindStringSubmatch(text + strings.Repeat(" 0", mask.omissible()))
	if groups == nil {
		return time.Time{}, false
	}
	groups[0] = ""
	number := func(otherwise int, fields ...field) int {
		if n, err := strconv.Atoi(groups[mask.group(fields...)]); err == nil {
			return n
		}
		return otherwise
	}
	year, month, day, hour := number(0, yearFields...), number(1, monthField), number(1, dayField), number(0, hourField, clockHourField)
	if len(groups[mask.group(yearFields...)]) == 2 {
		if year += 2000; year >= 2050 && !mask.has(shortYearField) {
			year -= 100
		}
	}
	if name := strings.ToUpper(groups[mask.group(monthAbbreviationField, monthNameField)]); name != "" {
		month = 1 + slices.IndexFunc(monthNames, func(full string) bool { return name == full || name == full[:3] })
	}
	if meridian := strings.ToUpper(groups[mask.group(meridianField)]); meridian != "" {
		hour = hour%12 + 12*strings.Count(meridian, "P")
	}
	nanoseconds, _ := strconv.Atoi((groups[mask.group(fractionField)] + "000000000")[:9])
	moment := time.Date(year, time.Month(month), day, hour, number(0, minuteField), number(0, secondField), nanoseconds, time.UTC)
	return moment, year > 0 && month > 0 && moment.Day() == day
}

func (l *lowerer) parseOracleDate(text value, format string, kind program.TypeKind) value {
	mask, err := oracleMask(format)
	if err != nil {
		return l.refuse("%v cannot be translated", err)
	}
	return l.parseDate(l.toOracle(l.asText(text)), mask, format, kind)
}

func (l *lowerer) parseDate(text value, mask dateMask, format string, kind program.TypeKind) value {
	if err := mask.checkReadable(); err != nil {
		return l.refuse("%v, as in %q, cannot be translated", err, format)
	}
	result := shape{kind: kind, hive: hiveTimestamp}
	switch {
	case text.null:
		return l.nullOf(result)
	case text.text != nil && mask.has(monthFields...):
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
func (l *lowerer) readsAs(text value, mask dateMask, kind program.TypeKind) (date, valid value) {
	if count := mask.omissible(); count > 0 {
		text = l.strictConcat([]value{text, textConstant(strings.Repeat(" 0", count))})
	}
	strict := textConstant(mask.regex(`(?!\d)`))
	part := func(fields ...field) value {
		return l.strict(stageText, "regexp_extract({1}, {2}, {3})", text, strict, intConstant(mask.group(fields...)))
	}
	result := shape{kind: kind, hive: hiveDate}
	if mask.has(timeFields...) {
		result.hive = hiveTimestamp
	}
	if mask.has(fractionField) {
		result.scale = len("123456789")
	}
	if date = l.convert(text, result); !mask.isISO() {
		date = l.convert(l.isoText(text, mask, part), result)
	}
	if !mask.has(dayField) {
		return date, l.build(truth, "{1} rlike {2} and {3} > 0", text, strict, l.yearOf(date))
	}
	return date, l.build(truth, "{1} = cast({2} as int)", l.dayOfMonth(date), part(dayField))
}

// isISO reports whether valid text is already in the form that Hive casts.
func (m dateMask) isISO() bool {
	var layout strings.Builder
	for _, e := range m.elements {
		if e.field == literalField {
			layout.WriteString(e.text)
		} else {
			layout.WriteString("<" + patternLetters[e.field] + ">")
		}
	}
	return m.exact && slices.Contains([]string{"<yyyy>-<MM>-<dd>", "<yyyy>-<MM>-<dd> <HH>:<mm>:<ss>"}, layout.String())
}

// isoText rearranges text as year-month-day and, if the mask has a time, hour:minute:second.
func (l *lowerer) isoText(text value, mask dateMask, part func(...field) value) value {
	layout := []struct {
		before, otherwise string
		fields            []field
	}{
		{"", "", yearFields}, {"-", "01", monthFields}, {"-", "01", []field{dayField}},
		{" ", "00", []field{hourField, clockHourField}}, {":", "00", []field{minuteField}}, {":", "00", []field{secondField}},
		{".", "", []field{fractionField}},
	}
	switch {
	case !mask.has(timeFields...):
		layout = layout[:3]
	case !mask.has(fractionField):
		layout = layout[:6]
	}
	plain := mask.has(yearField) && mask.has(monthField) && !mask.has(meridianField)
	var parts []value
	for _, place := range layout {
		parts = append(parts, textConstant(place.before))
		switch group := mask.group(place.fields...); {
		case group == 0 && place.fields[0] == monthField:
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
		return l.strict(stageText, "regexp_replace({1}, {2}, {3})", text, textConstant(mask.looseRegex()), l.strictConcat(parts))
	}
	return l.strictConcat(parts)
}

// looseRegex finds the same groups as regex in valid text, and is short enough to read.
func (m dateMask) looseRegex() string {
	var regex strings.Builder
	for _, e := range m.elements {
		switch e.field {
		case literalField:
			if strings.ContainsAny(e.text, "0123456789") {
				regex.WriteString(quoteRegex(e.text))
			}
		case yearField:
			regex.WriteString(`\D*(\d{4})`)
		case fractionField:
			regex.WriteString(`\D*(\d+)`)
		default:
			regex.WriteString(`\D*(\d\d?)`)
		}
	}
	return regex.String() + ".*"
}

func (l *lowerer) isoField(mask dateMask, fields []field, part func(...field) value) value {
	text := part(fields...)
	switch {
	case fields[0] == yearField && mask.has(shortYearField):
		return l.strict(stageText, "substr(concat('20', {1}), -4)", text)
	case fields[0] == yearField && !mask.has(yearField):
		return l.strict(stageText, "substr(concat(case when {1} < '50' then '20' else '19' end, {1}), -4)", text)
	case fields[0] == monthField && !mask.has(monthField):
		var names []string
		for _, name := range monthNames {
			names = append(names, name[:3])
		}
		return l.strict(stageText, "cast(nullif(find_in_set(upper(substr({1}, 1, 3)), {2}), 0) as string)", text, textConstant(strings.Join(names, ",")))
	case fields[0] == hourField && mask.has(meridianField):
		return l.strict(stageText, "cast(cast({1} as int) % 12 + case when upper({2}) = 'PM' then 12 else 0 end as string)", text, part(meridianField))
	}
	return text
}
