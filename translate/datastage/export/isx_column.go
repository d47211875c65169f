package export

import (
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// sqlTypes maps the ODBC type names of ISX and Cloud Pak and then their own type codes, in lower case.
var sqlTypes = map[string]graph.SQLType{
	"char": graph.Char, "varchar": graph.VarChar, "longvarchar": graph.LongVarChar,
	"wchar": graph.NChar, "wvarchar": graph.NVarChar, "wlongvarchar": graph.LongNVarChar,
	"nchar": graph.NChar, "nvarchar": graph.NVarChar, "longnvarchar": graph.LongNVarChar,
	"numeric": graph.Numeric, "decimal": graph.Decimal, "float": graph.Float, "real": graph.Real, "double": graph.Double,
	"tinyint": graph.TinyInt, "smallint": graph.SmallInt, "integer": graph.Integer, "bigint": graph.BigInt, "bit": graph.Bit,
	"date": graph.Date, "time": graph.Time, "timestamp": graph.Timestamp,
	"binary": graph.Binary, "varbinary": graph.VarBinary, "longvarbinary": graph.LongVarBinary,

	// The ODBC name is left out where it is the default, Char.
	"string": graph.Char,
	"int8":   graph.TinyInt, "int16": graph.SmallInt, "int32": graph.Integer, "int64": graph.BigInt, "boolean": graph.Bit,
	"sfloat": graph.Float, "dfloat": graph.Double, "datetime": graph.Timestamp,
}

// namedType is a type as ISX and Cloud Pak give it.
type namedType struct {
	name, length, scale string
	unicode, unsigned   bool
}

func (t namedType) apply(r *record) {
	code := sqlTypes[strings.ToLower(t.name)]
	r.set("SqlType", strconv.Itoa(int(code)))
	r.set("Precision", t.length)
	r.set("Scale", t.scale)
	extended := t.unicode
	switch code {
	case graph.TinyInt, graph.SmallInt, graph.Integer, graph.BigInt:
		extended = t.unsigned
	case graph.Time, graph.Timestamp:
		extended = isOn(t.scale)
	default:
	}
	r.set("ExtendedPrecision", strconv.FormatBool(extended))
}

func isxColumnType(e *element) namedType {
	return namedType{
		name: firstOf(e.attr("oDBCType"), e.attr("typeCode")), length: e.attr("maximumLength"), scale: e.attr("fractionDigits"),
		unicode: e.attr("isUString") == "true", unsigned: e.attr("isSigned") == "false",
	}
}

// isxDerivation knows that a plain copy has no derivation, only a source.
func isxDerivation(e *element) string {
	return firstOf(isxText(e.child("hasValue_Derivation"), "expression"), isxText(e, "sourceColumnID"))
}

func isxColumn(e *element) *record {
	column := isxRecord(e, "Nullable", "isNullable", "KeyPosition", "isKey")
	isxColumnType(e).apply(column)
	column.set("Derivation", isxDerivation(e))
	column.set("KeyExpression", isxText(e.child("hasLookup_Derivation"), "expression"))
	for _, attr := range slices.Concat(e.attrs, e.child("hasLookup_Derivation").attrs) {
		if strings.HasSuffix(strings.ToLower(attr.Name.Local), "caseless") {
			column.set("PKeyIsCaseless", attr.Value)
		}
	}
	column.set("SCDPurpose", e.child("has_DSDataItemProps").attr("sCDPurpose"))
	for _, child := range e.children {
		if namesExpire([]byte(child.name)) {
			column.set(expireField, isxText(child, "expression"))
		}
	}
	return column
}

// addPackedColumns reads the columns that a link holds in three parallel lists instead of elements.
func addPackedColumns(pin *record, link *element) {
	const columnMark, propertyMark = "\x1d", "\x1e"
	list := func(attr string) []string {
		return strings.Split(strings.TrimPrefix(isxText(link, attr), columnMark), columnMark)
	}
	names, sources, properties := list("dSFlowVarNames"), list("dSFlowVarSourceColumnIDs"), list("dSFlowVarProps")
	for i, name := range names {
		if name == "" {
			continue
		}
		values := map[string]string{}
		if i < len(properties) {
			for pair := range strings.SplitSeq(properties[i], propertyMark) {
				key, value, _ := strings.Cut(pair, "=")
				values[key] = strings.Clone(value)
			}
		}
		source := ""
		if i < len(sources) {
			source = strings.Trim(sources[i], ";"+propertyMark)
		}
		column := newRecord(link.line, "Name", name, "Nullable", values["i"], "KeyPosition", values["K"],
			"Derivation", firstOf(values[">e"], source), "KeyExpression", values["<e"], "SCDPurpose", values[".C"])
		namedType{firstOf(values["o"], values["y"]), values["x"], values["f"], values["U"] == "true", values["s"] == "false"}.apply(column)
		pin.add("Columns", column)
	}
}
