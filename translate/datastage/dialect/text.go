package dialect

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// keepingEmpty names, for Oracle's functions of one text, the Transformer's that do not turn the empty string into NULL.
var keepingEmpty = map[string]string{
	"trim": "trimleadingtrailing", "ltrim": "trimf", "rtrim": "trimb", "upper": "upcase", "lower": "downcase", "length": "len",
}

// WithStandardText gives a node that was read from respelled SQL its own database's meaning: the empty string is a
// value, NULL wins a concatenation, and SQL Server's + beside text is one.
func WithStandardText(e program.Expr) program.Expr {
	switch e := e.(type) {
	case *program.Operation:
		if e.Op == program.Concat || e.Op == program.Add && slices.ContainsFunc(e.Args, isWords) {
			return program.Apply(program.StrictConcat, e.Args...)
		}
	case *program.Call:
		if name := keepingEmpty[e.Name]; name != "" && e.Dialect == program.Oracle && len(e.Args) == 1 {
			return &program.Call{Dialect: program.DataStage, Name: name, Args: e.Args}
		}
	}
	return e
}

// MayDropFraction spots what most databases other than Oracle cut to a whole number: a quotient of integers,
// and a value that is cast to an integer.
func MayDropFraction(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Operation:
		return e.Op == program.Divide && !program.Contains(e, hasFraction)
	case *program.Cast:
		_, constant := e.Value.(*program.Literal)
		return (!constant || hasFraction(e.Value)) && e.To.Kind == program.NumberType && e.To.Precision > 0 && e.To.Scale == 0
	}
	return false
}

func hasFraction(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return e.Kind == program.NumberLiteral && strings.Contains(e.Text, ".")
	case *program.Cast:
		return e.To.Kind == program.FloatType || e.To.Scale > 0
	}
	return false
}

// isWords reports whether a value is text that no database would take for a number or a date.
func isWords(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return e.Kind == program.TextLiteral && !strings.ContainsAny(e.Text, "0123456789")
	case *program.Operation:
		return e.Op == program.StrictConcat
	case *program.Call:
		return e.Dialect == program.DataStage && e.Name != "len" || e.Name == "substr" ||
			e.Name == "coalesce" && slices.ContainsFunc(e.Args, isWords)
	}
	return false
}
