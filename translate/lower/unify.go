package lower

import (
	"slices"

	"scd2hive/translate/program"
)

// unify converts values that are alternatives for one result. As in Oracle, the first decides the type.
func (l *lowerer) unify(values []value) ([]value, shape) {
	var result shape
	if i := slices.IndexFunc(values, func(v value) bool { return !v.null && !v.isUnknown() }); i >= 0 {
		result = values[i].shape
	} else if i := slices.IndexFunc(values, func(v value) bool { return !v.null || !v.isUnknown() }); i >= 0 {
		result = values[i].shape
	}
	switch {
	case result.isUnknown():
		return l.unifyUnknown(values)
	case result.legacy().IsTemporal():
		return l.unifyTimes(mapped(values, l.asTime))
	case result.isInterval():
		numbers, common := l.unifyNumbers(mapped(values, func(v value) value { return l.asNumber(l.amount(v, result.kind)) }))
		common.kind = result.kind
		return numbers, common
	case result.legacy().IsNumeric():
		return l.unifyNumbers(mapped(values, l.asNumber))
	case result.kind == program.BooleanType:
		if slices.ContainsFunc(values, func(v value) bool { return v.legacy().IsNumeric() }) {
			return l.unifyNumbers(mapped(values, l.asNumber))
		}
		return mapped(values, l.asCondition), truth
	}
	texts, common := l.unifyTexts(mapped(values, l.asText))
	if result.kind == program.BinaryType || result.kind == program.TimeType {
		common.kind = result.kind
	}
	return texts, common
}

func (l *lowerer) unifyUnknown(values []value) ([]value, shape) {
	if slices.ContainsFunc(values, func(v value) bool { return v.hive.name == anyName && !v.null }) {
		return mapped(values, l.clean), shape{}
	}
	if !slices.ContainsFunc(values, func(v value) bool { return !v.null }) {
		return values, shape{}
	}
	texts, common := l.unifyTexts(mapped(values, l.asText))
	common.kind = program.UnknownType
	return texts, common
}

func (l *lowerer) unifyTexts(values []value) ([]value, shape) {
	result := filledText
	bounded := true
	for _, v := range values {
		result.empty, result.width = max(result.empty, v.empty), max(result.width, v.width)
		bounded = bounded && (v.width > 0 || v.null)
	}
	if !bounded {
		result.width = 0
	}
	if result.empty == emptyIsText {
		values = mapped(values, l.clean)
	}
	return values, result
}

// commonKind is the type of a CASE or a set operator: CHAR if every branch is a CHAR or a literal, all of one length.
func commonKind(branches []value, unified program.TypeKind) program.TypeKind {
	i := slices.IndexFunc(branches, func(v value) bool { return v.kind == program.CharType && !v.null })
	if i < 0 || slices.ContainsFunc(branches, func(v value) bool {
		return !v.null && (v.kind != program.CharType && v.text == nil || v.width != branches[i].width)
	}) {
		return unified
	}
	return program.CharType
}

func (l *lowerer) unifyTimes(values []value) ([]value, shape) {
	result := calendarDay
	for _, v := range values {
		if v.null {
			continue
		}
		if v.kind != program.DayType && result.kind != program.TimestampType {
			result.kind = v.kind
		}
		if v.hive == hiveTimestamp && (v.moment == nil || !v.moment.Equal(dayOf(*v.moment))) {
			result.hive = hiveTimestamp
		}
		result.scale = max(result.scale, v.scale)
	}
	if !slices.ContainsFunc(values, func(v value) bool { return v.hive == hiveDate && !v.null }) {
		result.hive = hiveTimestamp
	}
	if result.hive == hiveDate {
		return mapped(values, l.asDay), result
	}
	return mapped(values, l.asTimestamp), result
}

// unifyNumbers casts only where Hive's own common type would drop decimals or overflow.
func (l *lowerer) unifyNumbers(values []value) ([]value, shape) {
	result := smallInt(0)
	room, scale := 0, 0
	integers := true
	for _, v := range values {
		if v.hive.isFloat() {
			return mapped(values, func(v value) value { return l.convert(v, floating) }), floating
		}
		result.whole, result.scale = max(result.whole, v.whole), max(result.scale, v.scale)
		result.rounded = result.rounded || v.rounded
		room, scale = max(room, v.hive.wholeDigits()), max(scale, v.hive.scale)
		integers = integers && v.hive.isInteger()
	}
	switch {
	case integers && room > hiveInt.wholeDigits():
		result.hive = hiveBigint
	case integers:
	case room+scale <= maxDigits:
		result.hive = decimal(room+scale, scale)
	default:
		scale = min(result.scale, max(maxDigits-result.whole, defaultScale))
		result.hive = decimal(maxDigits, scale)
		result.rounded = result.rounded || scale < result.scale
		result.whole, result.scale = min(result.whole, maxDigits-scale), scale
		values = mapped(values, func(v value) value { return l.narrow(v, result.hive) })
	}
	return values, result
}
