package query

import (
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// maxPrecision is the digits of INTEGER and of NUMBER(*, s).
const maxPrecision = 38

var builtinTypes = func() map[string]program.Type {
	types := map[string]program.Type{}
	add := func(t program.Type, names ...string) {
		for _, name := range names {
			types[name] = t
		}
	}
	add(program.Type{Kind: program.NumberType}, "number")
	add(program.Type{Kind: program.NumberType, Precision: maxPrecision}, "integer", "int", "smallint", "decimal", "dec", "numeric")
	add(program.Type{Kind: program.NumberType, Precision: 10}, "pls_integer", "binary_integer", "simple_integer", "natural", "positive")
	add(program.Type{Kind: program.NumberType, Precision: 18}, "bigint")
	add(program.Type{Kind: program.NumberType, Precision: 3}, "tinyint")
	add(program.Type{Kind: program.FloatType}, "float", "real", "double", "binary_float", "binary_double")
	add(program.Type{Kind: program.TextType}, "varchar2", "varchar", "string", "clob", "long", "rowid", "urowid")
	add(program.Type{Kind: program.CharType, Precision: 1}, "char", "character")
	add(program.Type{Kind: program.TextType, Measure: program.NationalCharacters}, "nvarchar2", "nclob")
	add(program.Type{Kind: program.CharType, Precision: 1, Measure: program.NationalCharacters}, "nchar")
	add(program.Type{Kind: program.DateType}, "date")
	add(program.Type{Kind: program.TimestampType}, "timestamp")
	add(program.Type{Kind: program.BinaryType}, "raw", "blob")
	add(program.Type{Kind: program.BooleanType}, "boolean")
	return types
}()

// IsBuiltinType reports whether a type that Type knows starts with this token.
func IsBuiltinType(token lex.Token) bool {
	_, known := builtinTypes[token.Text]
	return known || token.Is("interval")
}

// Type reads a data type. One that is not built in is unknown.
func Type(in *lex.Reader) program.Type {
	if in.Accept("interval") {
		return intervalType(in)
	}
	path := in.Path()
	t := builtinTypes[path[len(path)-1]]
	switch {
	case in.Accept("varying"):
		t = program.Type{Kind: program.TextType, Measure: t.Measure}
	case in.Accept("raw"):
		t = program.Type{Kind: program.BinaryType}
	default:
		in.Accept("precision")
	}
	if in.Accept("(") {
		typeSize(in, &t)
	}
	_ = in.Accept("with", "time", "zone") || in.Accept("with", "local", "time", "zone")
	return t
}

func typeSize(in *lex.Reader, t *program.Type) {
	star := in.Accept("*")
	if !star {
		t.Precision = integer(in)
	}
	if in.Accept("byte"); in.Accept("char") {
		t.Measure = max(t.Measure, program.Characters)
	}
	if in.Accept(",") {
		sign := 1
		if in.Accept("-") {
			sign = -1
		}
		if t.Scale = sign * integer(in); star {
			t.Precision = maxPrecision
		}
	}
	in.Expect(")")
	if t.Kind == program.FloatType || t.Kind == program.UnknownType {
		*t = program.Type{Kind: t.Kind}
	}
}

func intervalType(in *lex.Reader) program.Type {
	kind := program.DayIntervalType
	if in.Sees("year") {
		kind = program.MonthIntervalType
	}
	for more := true; more; more = in.Accept("to") {
		if in.Name(); in.Sees("(") {
			in.Group()
		}
	}
	return program.Type{Kind: kind}
}
