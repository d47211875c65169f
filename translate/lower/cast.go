package lower

import (
	"cmp"
	"math/big"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// castHint is what a conversion tells about its operand: little, if it gives text.
func castHint(to program.Type) program.TypeKind {
	if to.IsText() {
		return program.UnknownType
	}
	return to.Kind
}

// cast converts explicitly. Oracle rounds and DataStage truncates.
func (l *lowerer) cast(v value, to program.Type, dialect program.Dialect) value {
	switch {
	case to.Kind == program.NumberType && to.Precision > 0 && dialect == program.DataStage:
		return l.toNumber(l.truncate(l.asNumber(v), to.Scale), to, defaultType(to))
	case to.Kind == program.NumberType && to.Precision == 0 && to.Scale == 0:
		return l.asNumber(v)
	case to.IsNumeric():
		return l.toNumber(v, to, defaultType(to))
	case to.IsTemporal():
		return l.toTime(v, to)
	case to.Kind == program.CharType && v.kind == program.CharType && v.width == to.Precision:
		return v
	case to.IsText() && dialect == program.DataStage:
		return l.toWidth(l.stageText(v), to)
	case to.IsText():
		return l.toWidth(l.cuttable(l.toOracle(l.spelled(v)), to), to)
	case to.Kind == program.TimeType && v.legacy().IsTemporal():
		return l.strict(timeOfDay, "substr(cast({1} as string), 12, 8)", l.asTimestamp(v))
	case to.Kind == program.TimeType, to.Kind == program.BinaryType:
		return l.asText(v).as(to.Kind)
	case to.Kind == program.UnknownType, to.Kind == v.kind:
		return v
	}
	return l.refuse("a conversion to %s cannot be translated", to)
}

// store converts a value for a column of the given types. A last cast that cannot change it is left to the template.
func (l *lowerer) store(v value, to program.Type, hive hiveType) value {
	switch {
	case v.null:
		return l.nullOf(shape{kind: to.Kind, hive: hive})
	case to.Kind == program.DayIntervalType, to.Kind == program.MonthIntervalType:
		return l.refuse("a column of an interval type cannot be stored in Hive")
	case hive.isNumber():
		return l.settle(l.toNumber(v, to, hive))
	case hive == hiveDate:
		return l.settle(l.asDay(v))
	case hive == hiveTimestamp:
		return l.settle(l.toTime(v, to))
	case to.IsTemporal():
		return l.settle(l.convert(l.asTimestamp(l.toTime(v, to)), filledText))
	case to.IsNumeric():
		v = l.toNumber(v, to, defaultType(to))
	case to.Kind == program.UnknownType && v.legacy().IsTemporal():
		v = l.convert(l.asTimestamp(v), filledText)
	}
	return l.storeText(v, to, hive)
}

// roomIn gives the type to store a table's column as. Only DDL says how long its text may be: a DataStage link need not
// agree with the table.
func (l *lowerer) roomIn(table program.TableName, column string, t program.Type) program.Type {
	if t.Kind == program.TextType && (!l.holding(table).declares(column, t) || l.options.isConfigured(t)) {
		t.Precision = 0
	}
	return t
}

func (l *lowerer) storeText(v value, to program.Type, hive hiveType) value {
	if v.kind == program.CharType && to.IsPadded() && v.width > 0 && v.width <= to.Precision {
		if v.width == to.Precision && v.measure == to.Measure {
			return l.exact(l.toOracle(v))
		}
		v.unpadded = false // it is padded below
		return l.settle(l.pad(l.toOracle(v), to))
	}
	text := l.exact(l.toOracle(l.asText(v)))
	limit := hive.size
	if to.IsText() && to.Precision > 0 {
		limit = min(to.Precision, cmp.Or(limit, to.Precision))
	}
	if limit == 0 || text.null {
		return text
	}
	if text.width == 0 || text.width > limit {
		in, counted := l.databaseCharset(), text
		if in.java == "" || to.Measure != program.Bytes || limit != to.Precision || text.isASCII() {
			in = charset{width: 1}
		}
		if to.Kind == program.CharType {
			counted = l.strict(stageText, "rtrim({1})", text)
		}
		fits := l.infix(truth, l.byteLength(counted, in), "<=", intConstant(limit))
		text = l.insist(text, nullOr(text.nullInputs(), fits.sql), v.describe()+" is too long for its column")
	}
	if to.IsPadded() {
		return l.pad(text, to)
	}
	return text
}

// toWidth cuts or pads text, as a cast does.
func (l *lowerer) toWidth(text value, to program.Type) value {
	switch {
	case to.Kind == program.CharType:
		to.Precision = max(to.Precision, 1)
		return l.pad(l.toWidth(text, program.Type{Kind: program.TextType, Precision: to.Precision}), to)
	case to.Precision == 0 || text.width > 0 && text.width <= to.Precision:
		return text
	}
	result := text.shape
	result.width = to.Precision
	return l.characters(result, text, intConstant(1), intConstant(to.Precision))
}

// toNumber rounds a value to a legacy type, and checks that the Hive type can hold it.
func (l *lowerer) toNumber(v value, to program.Type, hive hiveType) value {
	if hive.isFloat() {
		return l.convert(l.asNumber(v), floating)
	}
	room := hive
	if hive.isInteger() {
		room = decimal(min(storedShape(to, hive).whole, hive.wholeDigits()), 0)
	}
	v = l.asNumberOf(v, room)
	if to.Scale < 0 {
		v = l.round(v, to.Scale)
	}
	if v.rounded && v.scale < hive.scale {
		l.report(finding.LostDigits, "a calculated number has %d decimals, and its column holds %d", v.scale, hive.scale)
	}
	switch {
	case v.number != nil:
		if v = l.round(v, room.scale); !holds(hive, v.number) {
			return l.fails(exactNumber(hive), "%s is too large for %s", v.sql, hive)
		}
		return v
	case v.hive.isFloat() || v.scale > room.scale || v.whole > room.wholeDigits():
		v = l.narrow(v, room)
	}
	v.rounded = false
	if hive.isInteger() && v.whole >= hive.wholeDigits() && v.hive != hive {
		v = l.settle(v)
		integer := l.convert(v, exactNumber(hive))
		return l.insist(integer, nullOr(v.nullInputs(), hql.Infix(integer.sql, "=", v.sql)), v.describe()+" is too large for "+hive.String())
	}
	return v
}

func holds(t hiveType, number *big.Rat) bool {
	limit := powerOfTen(t.wholeDigits())
	if t.isInteger() {
		limit.SetInt(new(big.Int).Lsh(big.NewInt(1), integerBits[t.name]-1))
	}
	return new(big.Rat).Abs(number).Cmp(limit) < 0
}

// toTime converts to a date, which drops fractions of a second, or to a timestamp, which rounds them.
func (l *lowerer) toTime(v value, to program.Type) value {
	if to.Kind == program.DayType {
		return l.asDay(v).as(program.DayType)
	}
	if to.Kind == program.DateType {
		return l.wholeSeconds(l.asTime(v))
	}
	v = l.asTimestamp(l.asTimeOf(v, program.TimestampType)).as(program.TimestampType)
	scale := storedShape(program.Type{Kind: program.TimestampType, Precision: to.Precision}, hiveTimestamp).scale
	if v.scale <= scale {
		return v
	}
	half := numberConstant(new(big.Rat).Mul(big.NewRat(5, 1), powerOfTen(-scale-1)))
	return l.strict(timestamp(scale), "cast(substr(cast({1} as string), 1, {2}) as timestamp)",
		l.addSeconds(v, half), intConstant(len("2006-01-02 15:04:05.")+scale))
}
