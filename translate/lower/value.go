package lower

import (
	"math/big"
	"strings"
	"time"

	"scd2hive/hql"
	"scd2hive/translate/program"
)

// value is a lowered expression: a Hive tree, and what is known about its result. Knowing more gives plainer text.
type value struct {
	sql hql.Expr
	shape

	// At most one of these is set, and only for a constant.
	null   bool
	number *big.Rat
	text   *string
	moment *time.Time

	notNull  bool
	readsRow bool
	// outlivesNull says that the value may be there although a column in it is NULL.
	outlivesNull bool
	// name is the column or parameter that the value is, for messages.
	name string
	// column is the landed column of which the value is the text, and spelledNumber the number of which it is.
	column        hql.Expr
	spelledNumber *value
	// landedIn is the table of column.
	landedIn *relation

	// inputs are the expressions whose being NULL explains a NULL result; nil means the value itself.
	inputs []hql.Expr
	// failure is not empty if Hive may give NULL where the legacy job would stop. settle adds the check.
	failure string
}

// shape is the type of a value, in both worlds.
type shape struct {
	// kind is the legacy type. Intervals are held as seconds or months, RAW as hexadecimal text, and times as text.
	kind program.TypeKind
	hive hiveType
	// whole and scale bound the digits before and after the point. A timestamp's scale is that of its seconds.
	whole, scale int
	// rounded says that the legacy job keeps more decimals.
	rounded bool
	// width is the greatest length of text, or 0 if not known. unpadded says that a CHAR may lack its blanks.
	width    int
	unpadded bool
	measure  program.Measure
	empty    emptiness
	// ascii says that text is the same in every character set.
	ascii bool
	// dateFormat is that in which a landed column of unknown type holds dates, if it does.
	dateFormat string
}

// emptiness says what it means if the Hive text gives an empty string.
type emptiness uint8

const (
	neverEmpty emptiness = iota
	// emptyIsNull puts off turning it into NULL until something could tell the difference.
	emptyIsNull
	emptyIsText
)

var (
	oracleText  = shape{kind: program.TextType, hive: hiveString, empty: emptyIsNull}
	filledText  = shape{kind: program.TextType, hive: hiveString}
	stageText   = shape{kind: program.TextType, hive: hiveString, empty: emptyIsText}
	rawBytes    = shape{kind: program.BinaryType, hive: hiveString}
	timeOfDay   = shape{kind: program.TimeType, hive: hiveString}
	truth       = shape{kind: program.BooleanType, hive: hiveBoolean}
	floating    = shape{kind: program.FloatType, hive: hiveDouble}
	oracleDate  = shape{kind: program.DateType, hive: hiveTimestamp}
	midnight    = shape{kind: program.DateType, hive: hiveDate}
	calendarDay = shape{kind: program.DayType, hive: hiveDate}
	anyNumber   = exactNumber(hiveNumber)
)

// smallInt is a Hive int of at most so many digits.
func smallInt(digits int) shape { return shape{kind: program.NumberType, hive: hiveInt, whole: digits} }

func exactNumber(t hiveType) shape {
	return shape{kind: program.NumberType, hive: t, whole: t.wholeDigits(), scale: t.scale}
}

func timestamp(scale int) shape {
	return shape{kind: program.TimestampType, hive: hiveTimestamp, scale: scale}
}

// defaultFraction is the scale of a TIMESTAMP that states none.
const defaultFraction = 6

// storedShape describes a legacy type that is held in the given Hive type.
func storedShape(t program.Type, hive hiveType) shape {
	s := shape{kind: t.Kind, hive: hive}
	switch {
	case hive.isFloat():
		s.kind = program.FloatType
	case hive.isNumber():
		s = exactNumber(hive)
		if t.Kind == program.NumberType && t.Precision > 0 {
			s.whole = min(s.whole, max(t.Precision-t.Scale, 0))
		}
	case t.Kind == program.TimestampType && hive == hiveTimestamp:
		s.scale = defaultFraction
		if t.Precision > 0 {
			s.scale = t.Precision
		}
	case t.IsText():
		s.width, s.measure = t.Precision, t.Measure
	}
	return s
}

func (s shape) legacy() program.Type { return program.Type{Kind: s.kind} }

func (s shape) isUnknown() bool { return s.kind == program.UnknownType }

func (s shape) isInterval() bool {
	return s.kind == program.DayIntervalType || s.kind == program.MonthIntervalType
}

func (v value) isConstant() bool {
	return v.null || v.number != nil || v.text != nil || v.moment != nil
}

// as relabels a value whose text is already right for another legacy type.
func (v value) as(kind program.TypeKind) value {
	v.kind = kind
	return v
}

// integer returns the value of a constant that is a small whole number.
func (v value) integer() (int, bool) {
	if v.number == nil || !v.number.IsInt() || v.whole > intDigits {
		return 0, false
	}
	return int(v.number.Num().Int64()), true
}

func (v value) is(n int) bool {
	got, ok := v.integer()
	return ok && got == n
}

func textConstant(text string) value {
	v := value{sql: hql.Text(text), shape: filledText, text: &text, notNull: true}
	v.ascii = isASCII(text)
	if v.width = len([]rune(text)); text == "" {
		v.empty = emptyIsText
	}
	return v
}

func intConstant(n int) value { return numberConstant(big.NewRat(int64(n), 1)) }

// quotientScale is the decimals written for a constant that has no end, such as 1/3.
const quotientScale = 20

func numberConstant(number *big.Rat) value {
	whole := len(new(big.Int).Quo(new(big.Int).Abs(number.Num()), number.Denom()).String())
	scale, exact := number.FloatPrec()
	if !exact || whole+scale > maxDigits {
		scale, exact = max(min(quotientScale, maxDigits-whole), 0), false
	}
	v := value{number: number, notNull: true}
	v.shape = shape{kind: program.NumberType, hive: exactType(whole, scale), whole: whole, scale: scale, rounded: !exact}
	spelling := number.FloatString(scale)
	switch {
	case v.hive == hiveBigint:
		spelling += "L"
	case whole > bigintDigits:
		spelling += "BD"
	}
	v.sql = hql.Number(spelling)
	return v
}

const timestampLayout = "2006-01-02 15:04:05.999999999"

// momentConstant writes a cast and not a DATE literal, which Hive 2.3 refuses in a join condition.
func momentConstant(moment time.Time, kind program.TypeKind) value {
	v := value{shape: shape{kind: kind, hive: hiveTimestamp}, moment: &moment, notNull: true}
	text := moment.Format(timestampLayout)
	if _, fraction, ok := strings.Cut(text, "."); ok {
		v.scale = len(fraction)
	}
	if kind == program.DayType {
		v.hive, text = hiveDate, moment.Format(time.DateOnly)
	}
	v.sql = hql.Cast(hql.Text(text), v.hive.String())
	return v
}

func truthConstant(holds bool) value {
	if holds {
		return value{sql: hql.True, shape: truth, notNull: true}
	}
	return value{sql: hql.False, shape: truth, notNull: true}
}
