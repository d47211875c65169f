package datastage

import (
	"strings"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/datastage/transformer"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// scope holds what the columns of an output link can be derived from, under lower-case keys: "link.column",
// "column" for the first link that has it, and "marker(column)" or "marker()" for what the stage itself makes.
type scope map[string]field

// anyLink stands before a column that only one link has, which a derivation finds whatever link it names.
const anyLink = "*."

// made stands before a column that the stage itself makes, which a derivation finds whatever marker it has.
const made = "()."

func scopeOf(link string, f *flow) scope {
	s := scope{}
	s.add(link, f.fields)
	return s
}

func (s scope) add(link string, fields []field) {
	link = strings.ToLower(link)
	for _, c := range fields {
		s[link+"."+c.name] = c
		if _, taken := s[c.name]; taken {
			delete(s, anyLink+c.name)
		} else {
			s[c.name], s[anyLink+c.name] = c, c
		}
	}
}

func unqualified(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

func derivationKey(column graph.Column) string {
	return strings.ToLower(strings.Join(strings.Fields(column.Derivation), ""))
}

// find reads the derivation of a column outside a Transformer.
func (s scope) find(column graph.Column) (field, bool) {
	derivation := derivationKey(column)
	keys := []string{derivation, anyLink + unqualified(derivation)}
	if marker, operand, isMarker := strings.Cut(derivation, "("); isMarker {
		keys = []string{marker + "(" + unqualified(operand), marker + "()", made + strings.ToLower(column.Name)}
	} else if derivation == "" {
		keys = []string{strings.ToLower(column.Name)}
	}
	for _, key := range keys {
		if c, ok := s[key]; ok {
			return c, true
		}
	}
	return field{}, false
}

// project maps rows onto the columns of an output link.
func (n node) project(f *flow, link *graph.Link, s scope) *flow {
	values := make([]entering, len(link.Columns))
	var mapped []field
	for i, column := range link.Columns {
		source, ok := s.find(column)
		if mapped = append(mapped, source); !ok {
			source.value = n.refused(finding.UnknownStage, link, "the value of column %s is not known", column.Name)
		}
		values[i] = entering{column, source.value}
	}
	return n.onto(link, f, values, s).propagating(link, unmapped(link, f.fields, mapped))
}

// onto gives rows the columns of a link.
func (n node) onto(link *graph.Link, f *flow, values []entering, inputs scope) *flow {
	fields := make([]field, len(values))
	for i, v := range values {
		fields[i] = n.assigned(v.column, v.value)
	}
	out := f.with(fields)
	return out.noted(append(n.admit(link, out, values, inputs), n.paddingNotes(link, values, fields)...)...)
}

// withoutRespelling strips from a derivation the calls that may leave text as long as it is.
func withoutRespelling(derivation string) string {
	for {
		function, rest, isCall := strings.Cut(derivation, "(")
		if !isCall || !respells(function) {
			return derivation[:strings.IndexAny(derivation+")", ",)")]
		}
		derivation = rest
	}
}

func (n node) assigned(column graph.Column, value program.Expr) field {
	to := typeOf(column.Type)
	if value = n.formats().Convert(value, to); n.job.Kind == graph.Parallel {
		value = fitted(value, to)
	}
	return declaredField(column, value)
}

// fitted pads text that enters a Char column. It cuts a constant or the text of a date that is too long, and a
// timestamp that enters a column without microseconds.
func fitted(value program.Expr, to program.Type) program.Expr {
	if choice, ok := value.(*program.Case); ok {
		return transformer.MapResults(choice, func(result program.Expr) program.Expr { return fitted(result, to) })
	}
	if literal, ok := value.(*program.Literal); ok && literal.Kind == program.TextLiteral && to.IsText() && to.Precision > 0 {
		if text := []rune(literal.Text); len(text) > to.Precision {
			return program.Text(string(text[:to.Precision]))
		}
	}
	if cut := transformer.CutMoment(value, to); cut != nil {
		return cut
	}
	switch from := transformer.TypeOf(value); {
	case !program.Contains(value, isColumn):
	case to.Kind == program.CharType && to.Precision > 1 && from.Kind == program.TextType:
		return castTo(value, to)
	case to.Kind == program.TimestampType && to.Precision == 0 && from.Kind == to.Kind && from.Precision > 0:
		return castTo(castTo(value, program.Type{Kind: program.DateType}), to)
	}
	return value
}

func castTo(value program.Expr, to program.Type) program.Expr {
	return &program.Cast{Dialect: program.DataStage, Value: value, To: to}
}

func (t *translation) formats() transformer.Formats {
	return transformer.Formats{Date: t.job.Formats.Date, Timestamp: t.job.Formats.Timestamp}
}
