package lower

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

// numberPattern is the text that both Oracle and Hive read as a number.
const numberPattern = `[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,3})?`

var numberSyntax = regexp.MustCompile(`^` + numberPattern + `$`)

// convert writes Hive's own cast.
func (l *lowerer) convert(v value, result shape) value {
	if v.hive == result.hive && !v.null {
		v.shape = result
		return v
	}
	converted := l.strict(result, castTo(result.hive), v)
	converted.name = v.name
	return converted
}

// clean gives NULL in place of empty text that stands for it.
func (l *lowerer) clean(v value) value {
	if v.empty != emptyIsNull {
		return v
	}
	result := v.shape
	result.empty = neverEmpty
	template := "case when {1} <> '' then {1} end"
	if v.sql.Size() > repeatableText {
		template = "nullif(concat({1}), '')"
	}
	cleaned := l.build(result, template, v)
	if !v.column.IsZero() {
		cleaned.sql = hql.Format("nullif(concat({1}, ''), '')", v.column)
	}
	cleaned.name, cleaned.outlivesNull = v.name, v.outlivesNull
	return cleaned
}

// repeatableText is the longest text that clean writes twice. The NULLIF of Hive 2.3 crashes on a column of a text table
// or a partition, and on the results of some functions, though not on that of CONCAT.
const repeatableText = 48

// toOracle applies Oracle's rule that empty text is NULL.
func (l *lowerer) toOracle(v value) value {
	switch {
	case v.empty != emptyIsText:
		return v
	case v.text != nil:
		return l.nullOf(v.shape)
	}
	v = l.settle(v)
	v.empty, v.notNull, v.inputs = emptyIsNull, false, nil
	return v
}

// exact puts a value in the form in which equal values are the same, for grouping, sorting and storing.
func (l *lowerer) exact(v value) value {
	v = l.settle(l.clean(l.padded(v)))
	v.column, v.spelledNumber = hql.Expr{}, nil // Hive wants a key of GROUP BY repeated to the letter
	return v
}

// asText converts as Oracle does implicitly. A value of unknown type is taken to be text.
func (l *lowerer) asText(v value) value {
	switch {
	case v.null:
		return l.nullOf(filledText)
	case v.isInterval():
		return l.refuse("an interval cannot be turned into text or stored")
	case v.kind == program.BooleanType:
		return l.asText(l.asNumber(v))
	case v.legacy().IsNumeric():
		return l.numberText(v)
	case v.kind == program.DayType:
		return l.convert(v, filledText)
	case v.legacy().IsTemporal():
		return l.sessionText(v)
	case v.hive.name == anyName:
		v = l.convert(v, oracleText)
		v.notNull = false
		return v
	}
	v = l.padded(v)
	result := v.shape
	result.kind, result.hive = program.TextType, hiveString
	return l.convert(v, result)
}

// spelledOtherwise matches Hive's text of the dates, times and numbers that Oracle spells in another way.
const spelledOtherwise = `^([0-9]{4}-[0-9]{2}-[0-9]{2}( [0-9:.]{8,})?|-?(0[.][0-9]+|[0-9]+[.][0-9]*0|[0-9][.][0-9]+E-?[0-9]+))$`

// spelled is asText where any type would do for Oracle, so that taking a value for text is a guess. The guess is checked
// in the landed table, or else by a person.
func (l *lowerer) spelled(v value) value {
	text := l.asText(v)
	if !v.isUnknown() || !v.readsRow || v.name == "" {
		return text
	}
	code := finding.GuessedType
	if v.landedIn != nil && !l.inHash {
		code = finding.AssumedText
		v.landedIn.check(hql.ValueCheck{
			Fails: hql.Format("{1} rlike {2}", text.sql, hql.Text(spelledOtherwise)), Value: text.sql,
			Problem: v.name + " has no known type and is used as text, but seems to be a date or to have decimals (pass the DDL with --schema)",
		})
	}
	l.takenForText = append(l.takenForText, guess{code: code, place: l.place, name: v.name})
	return text
}

// guess is a column of unknown type that was taken for text.
type guess struct {
	code  finding.Code
	place finding.Place
	name  string
}

// allFindings adds one finding for all the guesses of a kind.
func (l *lowerer) allFindings() []finding.Finding {
	findings := l.findings
	for _, code := range []finding.Code{finding.GuessedType, finding.AssumedText} {
		guesses := slices.DeleteFunc(slices.Clone(l.takenForText), func(g guess) bool { return g.code != code })
		var names []string
		for _, g := range guesses {
			names = append(names, g.name)
		}
		if slices.Sort(names); len(names) > 0 {
			message := "these have no known type, and are taken to be text or whole numbers: " + strings.Join(slices.Compact(names), ", ")
			findings = append(findings, code.At(guesses[0].place, message))
		}
	}
	return finding.Sorted(findings)
}

// sessionFormat is the format by which Oracle converts a date or timestamp where the job gives none, if it is known.
func (l *lowerer) sessionFormat(kind program.TypeKind) string {
	if kind == program.TimestampType {
		return l.options.Oracle.TimestampFormat
	}
	return cmp.Or(l.alteredFormat, l.options.Oracle.DateFormat)
}

// formatOf is the setting that says how a value is converted to or from a date or timestamp.
func formatOf(v value, kind program.TypeKind) finding.Subject {
	if kind == program.TimestampType {
		return finding.Subject{Kind: finding.Setting, Name: finding.TimestampFormat, Concerns: v.name}
	}
	return finding.Subject{Kind: finding.Setting, Name: finding.DateFormat, Concerns: v.name}
}

func (l *lowerer) sessionText(v value) value {
	mask := l.sessionFormat(v.kind)
	if mask == "" {
		if mask = "DD-MON-RR"; v.kind == program.TimestampType {
			mask = "DD-MON-RR HH.MI.SS.FF AM"
		}
		l.reportAbout(formatOf(v, v.kind), finding.SessionFormat, "%s is turned into text with no format; Oracle's default, %s, is assumed", v.describe(), mask)
	}
	return l.formatOracleDate(v, mask)
}

// Oracle writes no zero before the point and none at the end; Hive pads to the scale in some versions.
const spareZeros = `^(-?)0(?=\.0*[1-9])|\.0+$|(\.\d*[1-9])0+$`

func (l *lowerer) numberText(v value) value {
	if v.hive.isFloat() {
		v = l.narrow(v, hiveNumber)
	}
	if v.rounded {
		l.report(finding.LostDigits, "a calculated number is turned into text with at most %d decimals", v.scale)
	}
	if v.number != nil {
		text := v.number.FloatString(v.scale)
		if sign, digits, ok := strings.Cut(text, "0."); ok && len(strings.TrimPrefix(sign, "-")) == 0 {
			text = sign + "." + digits
		}
		return textConstant(text)
	}
	text := l.digitText(v)
	if v.hive.scale > 0 {
		text = l.strict(filledText, "regexp_replace({1}, {2}, '$1$2')", text, textConstant(spareZeros))
	}
	return text
}

// digitText spells an exact number as Hive does. Before Hive 4 a cast to string goes through decimal(38,18), and so
// gives NULL for more whole digits than that holds.
func (l *lowerer) digitText(v value) value {
	if v.whole <= maxDigits-bigintDigits {
		return l.convert(v, filledText)
	}
	text := l.strict(filledText, "cast(cast({1} as varchar(41)) as string)", v)
	text.name = v.name
	return text
}

// asNumber converts as Oracle does implicitly.
func (l *lowerer) asNumber(v value) value { return l.asNumberOf(v, hiveNumber) }

// asNumberOf is asNumber that reads text as the given type.
func (l *lowerer) asNumberOf(v value, t hiveType) value {
	switch {
	case v.null:
		return l.nullOf(smallInt(1))
	case v.legacy().IsNumeric():
		return v
	case v.spelledNumber != nil:
		return *v.spelledNumber
	case v.kind == program.BooleanType:
		return l.strict(smallInt(1), "cast({1} as int)", v)
	case v.legacy().IsTemporal() || v.isInterval():
		return l.refuse("%s is a %s where a number is needed", v.describe(), v.legacy())
	case v.text != nil:
		return l.numberFromText(strings.Trim(*v.text, " "))
	}
	// A column of unknown type goes through text, since Hive would turn a timestamp into seconds.
	text := l.asText(v)
	return mayFail(l.parsed(text, exactNumber(t), castTo(t)), v.describe()+" is not a number that fits "+t.String())
}

// parsed is strict for a conversion that turns empty text into NULL by itself.
func (l *lowerer) parsed(text value, result shape, template string) value {
	text = l.settle(text)
	v := l.strict(result, template, text)
	if text.empty == emptyIsNull && !v.null {
		v.inputs, v.notNull = l.clean(text).nullInputs(), false
	}
	return v
}

// asTime converts to a date or timestamp, as Oracle does implicitly.
func (l *lowerer) asTime(v value) value { return l.asTimeOf(v, program.DateType) }

// asTimeOf is asTime that reads text as the given kind.
func (l *lowerer) asTimeOf(v value, kind program.TypeKind) value {
	switch format := l.sessionFormat(kind); {
	case v.null:
		return l.nullOf(oracleDate)
	case v.legacy().IsTemporal():
		return v
	case v.text != nil:
		return l.constantTime(*v.text, format)
	case v.isUnknown() && v.dateFormat != "":
		return l.parseOracleDate(v, v.dateFormat, kind)
	case v.legacy().IsText() && v.readsRow && format != "":
		return l.parseOracleDate(v, format, kind)
	case v.legacy().IsText() && v.readsRow:
		l.reportAbout(formatOf(v, kind), finding.SessionFormat, "%s is read as a date with no format; YYYY-MM-DD HH24:MI:SS is assumed", v.describe())
		return l.parseOracleDate(v, "YYYY-MM-DD HH24:MI:SS", program.DateType)
	case v.legacy().IsText(), v.isUnknown() && !v.readsRow:
		return l.parseOracleDate(v, "YYYY-MM-DD HH24:MI:SS", program.DateType)
	case !v.isUnknown():
		return l.refuse("%s is a %s where a date is needed", v.describe(), v.legacy())
	}
	// Through text again, since Hive would read a number as seconds.
	text := l.settle(l.asText(v))
	moment := l.parsed(text, oracleDate, "cast({1} as timestamp)")
	moment.name = v.name
	return l.insist(moment, nullOr(moment.nullInputs(), isISOTime(text.sql, moment.sql)), v.describe()+" is not a date")
}

// constantTime reads a date with no format. One with a four-digit year and no doubt about the month needs no session.
func (l *lowerer) constantTime(text, sessionFormat string) value {
	if moment, ok := readDate(text, datemask.Oracle(sessionFormat)); ok && moment.Nanosecond() == 0 {
		return momentConstant(moment, program.DateType)
	}
	for _, mask := range []string{"YYYY-MM-DD HH24:MI:SS", "YYYY-MM-DD HH24:MI:SS.FF", "DD-MON-YYYY HH24:MI:SS"} {
		if moment, ok := readDate(text, datemask.Oracle(mask)); ok && moment.Nanosecond() > 0 {
			return momentConstant(moment, program.TimestampType)
		} else if ok {
			return momentConstant(moment, program.DateType)
		}
	}
	for _, mask := range []string{"DD-MON-RR", "DD.MM.YYYY HH24:MI:SS", "MM/DD/YYYY HH24:MI:SS"} {
		if moment, ok := readDate(text, datemask.Oracle(mask)); ok {
			var subject finding.Subject
			if sessionFormat == "" {
				subject = formatOf(value{}, program.DateType)
			}
			l.reportAbout(subject, finding.SessionFormat, "%q is read as a date with no format; %s is assumed", text, mask)
			return momentConstant(moment, program.DateType)
		}
	}
	return l.fails(oracleDate, "%q is not a date in any usual format", text)
}

func (l *lowerer) asTimestamp(v value) value {
	v = l.asTime(v)
	if v.moment != nil && v.hive == hiveDate {
		return momentConstant(*v.moment, program.DateType)
	}
	result := v.shape
	result.hive = hiveTimestamp
	return l.convert(v, result)
}

// asCondition reads a number as the Transformer does: all but 0 is true.
func (l *lowerer) asCondition(v value) value {
	switch {
	case v.null:
		return l.nullOf(truth)
	case v.kind == program.BooleanType, v.isUntranslated():
		return v.as(program.BooleanType)
	}
	return l.infix(truth, l.settle(l.asNumber(v)), "<>", intConstant(0))
}

// narrow casts a number to a decimal type, which rounds half away from zero as Oracle does.
func (l *lowerer) narrow(v value, to hiveType) value {
	result := exactNumber(to)
	fits := false
	if !v.hive.isFloat() {
		whole := v.whole
		if v.scale > to.scale {
			whole++
		}
		fits = whole <= to.wholeDigits() || v.hive == to
		result.whole, result.scale = min(whole, result.whole), min(v.scale, to.scale)
	}
	result.rounded = v.rounded || v.hive.isFloat() || v.scale > to.scale
	narrowed := l.convert(v, result)
	if fits {
		return narrowed
	}
	return mayFail(narrowed, v.describe()+" is too large for "+to.String())
}

func mapped(values []value, change func(value) value) []value {
	changed := make([]value, len(values))
	for i, v := range values {
		changed[i] = change(v)
	}
	return changed
}
