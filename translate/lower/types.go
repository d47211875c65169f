package lower

import (
	"fmt"
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

// The sizes of Hive's exact numbers, in decimal digits.
const (
	intDigits    = 9
	bigintDigits = 18
	maxDigits    = 38
	// defaultScale is the scale given to a NUMBER that states none.
	defaultScale = 10
)

// hiveType is a type as Hive spells it. size is a decimal's precision or a varchar's length.
type hiveType struct {
	name        typeName
	size, scale int
}

type typeName string

const (
	// anyName is the type of a column with no definition, and of a bare NULL.
	anyName       typeName = ""
	stringName    typeName = "string"
	varcharName   typeName = "varchar"
	charName      typeName = "char"
	tinyintName   typeName = "tinyint"
	smallintName  typeName = "smallint"
	intName       typeName = "int"
	bigintName    typeName = "bigint"
	decimalName   typeName = "decimal"
	floatName     typeName = "float"
	doubleName    typeName = "double"
	dateName      typeName = "date"
	timestampName typeName = "timestamp"
	booleanName   typeName = "boolean"
)

var (
	hiveString    = hiveType{name: stringName}
	hiveInt       = hiveType{name: intName}
	hiveBigint    = hiveType{name: bigintName}
	hiveDouble    = hiveType{name: doubleName}
	hiveDate      = hiveType{name: dateName}
	hiveTimestamp = hiveType{name: timestampName}
	hiveBoolean   = hiveType{name: booleanName}
	hiveNumber    = decimal(maxDigits, defaultScale)
)

// integerBits gives the width of each integer type.
var integerBits = map[typeName]uint{tinyintName: 8, smallintName: 16, intName: 32, bigintName: 64}

func decimal(precision, scale int) hiveType {
	return hiveType{name: decimalName, size: max(precision, 1), scale: scale}
}

func (t hiveType) String() string {
	switch t.name {
	case decimalName:
		return fmt.Sprintf("decimal(%d,%d)", t.size, t.scale)
	case varcharName, charName:
		return fmt.Sprintf("%s(%d)", t.name, t.size)
	}
	return string(t.name)
}

func (t hiveType) isInteger() bool { return integerBits[t.name] > 0 }

func (t hiveType) isFloat() bool { return t.name == floatName || t.name == doubleName }

func (t hiveType) isNumber() bool { return t.isInteger() || t.isFloat() || t.name == decimalName }

func (t hiveType) isText() bool {
	return t.name == stringName || t.name == varcharName || t.name == charName
}

func (t hiveType) isTemporal() bool { return t.name == dateName || t.name == timestampName }

// wholeDigits is the room that Hive reserves before the point when the type meets a decimal.
func (t hiveType) wholeDigits() int {
	if t.isInteger() {
		return len(strconv.FormatUint(1<<(integerBits[t.name]-1), 10))
	}
	return t.size - t.scale
}

// exactType is the smallest type for numbers with so many digits before and after the point.
func exactType(whole, scale int) hiveType {
	switch {
	case scale == 0 && whole <= intDigits:
		return hiveInt
	case scale == 0 && whole <= bigintDigits:
		return hiveBigint
	}
	return decimal(min(whole+scale, maxDigits), min(scale, maxDigits))
}

// HiveType returns the Hive type that stores a legacy type.
func (o Options) HiveType(t program.Type) string { return o.hiveType(t).String() }

func (o Options) hiveType(t program.Type) hiveType {
	if configured, ok := o.configuredType(t); ok {
		return configured
	}
	return defaultType(t)
}

func defaultType(t program.Type) hiveType {
	switch t.Kind {
	case program.NumberType:
		if t.Precision == 0 && t.Scale == 0 {
			return hiveNumber
		}
		precision := t.Precision
		if precision == 0 {
			precision = maxDigits
		}
		return exactType(max(precision-t.Scale, 0), max(t.Scale, 0))
	case program.FloatType:
		return hiveDouble
	case program.DateType, program.TimestampType:
		return hiveTimestamp
	case program.DayType:
		return hiveDate
	}
	return hiveString
}

// isConfigured reports whether the user has chosen the Hive type, whose room is then the only limit.
func (o Options) isConfigured(t program.Type) bool {
	_, ok := o.configuredType(t)
	return ok
}

func (o Options) configuredType(t program.Type) (hiveType, bool) {
	var best, bestSpelling string
	bestIsExact := false
	for spelling, hive := range o.Types {
		legacy, ok := parseLegacyType(spelling)
		// A bare NUMBER is a type of its own, so it does not stand for numbers that have a size.
		wholeFamily := legacy == program.Type{Kind: t.Kind} && t.Kind != program.NumberType
		exact := legacy == t.Unmeasured()
		if !ok || !exact && !wholeFamily {
			continue
		}
		if best == "" || exact && !bestIsExact || exact == bestIsExact && spelling < bestSpelling {
			best, bestSpelling, bestIsExact = hive, spelling, exact
		}
	}
	return parseHiveType(best)
}

// CheckType says what is wrong with an entry of Options.Types.
func CheckType(legacy, hive string) error {
	if _, ok := parseLegacyType(legacy); !ok {
		return fmt.Errorf("%q is not a legacy type such as date, number(10,2) or varchar2", legacy)
	}
	if _, ok := parseHiveType(hive); !ok {
		return fmt.Errorf("%q is not a Hive type such as date, bigint, decimal(18,2) or varchar(20)", hive)
	}
	return nil
}

var legacyKinds = map[string]program.TypeKind{
	"number": program.NumberType, "numeric": program.NumberType, "decimal": program.NumberType,
	"float": program.FloatType, "binary_float": program.FloatType, "binary_double": program.FloatType,
	"varchar": program.TextType, "varchar2": program.TextType, "nvarchar2": program.TextType,
	"char": program.CharType, "nchar": program.CharType, "raw": program.BinaryType,
	"date": program.DateType, "timestamp": program.TimestampType, "time": program.TimeType,
}

func parseLegacyType(spelling string) (program.Type, bool) {
	name, sizes, ok := splitType(spelling)
	if name == "integer" || name == "int" {
		return program.Type{Kind: program.NumberType, Precision: maxDigits}, ok
	}
	kind, known := legacyKinds[name]
	return program.Type{Kind: kind, Precision: sizes[0], Scale: sizes[1]}, ok && known
}

func parseHiveType(spelling string) (hiveType, bool) {
	name, sizes, ok := splitType(spelling)
	t := hiveType{name: typeName(name), size: sizes[0], scale: sizes[1]}
	switch t.name {
	case decimalName:
		return t, ok && t.size > 0 && t.size <= maxDigits && t.scale >= 0 && t.scale <= t.size
	case varcharName, charName:
		return t, ok && t.size > 0 && t.scale == 0
	}
	return t, ok && sizes == [2]int{} && (t.isNumber() || t.isText() || t.isTemporal())
}

// splitType reads a name and up to two sizes.
func splitType(spelling string) (name string, sizes [2]int, ok bool) {
	name, list, sized := strings.Cut(strings.ToLower(strings.ReplaceAll(spelling, " ", "")), "(")
	if !sized {
		return name, sizes, true
	}
	list, ok = strings.CutSuffix(list, ")")
	for i, text := range strings.SplitN(list, ",", len(sizes)) {
		size, err := strconv.Atoi(text)
		sizes[i], ok = size, ok && err == nil
	}
	return name, sizes, ok
}
