package datastage

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// MaxValueSize is the most nodes that a value may have once the stage variables in it are written out.
const MaxValueSize = 50_000

// flow is the rows of a link: a query block that later stages extend in place for as long as they can.
// Flows are shared, so a stage changes only a copy.
type flow struct {
	from   program.Relation
	where  program.Expr
	fields []field
	// order is how the rows are known to be sorted.
	order []program.Order
	trail
	// parts divides the rows by how they must be written. Only the Slowly Changing Dimension stage knows that.
	parts []part
	// dimension is the table whose history the parts keep, if it is known.
	dimension program.TableName
}

type part struct {
	rows *flow
	mode graph.WriteMode
}

// field is a column of a flow.
type field struct {
	name     string
	value    program.Expr
	dataType program.Type
	nullable bool
	key      bool
	// propagated marks a column that its link does not declare.
	propagated bool
}

func declaredField(column graph.Column, value program.Expr) field {
	return field{name: strings.ToLower(column.Name), value: value, dataType: typeOf(column.Type), nullable: column.Nullable, key: column.Key}
}

// microsecondDigits is the precision of a timestamp that keeps fractions of a second. Others have none.
const microsecondDigits = 6

var (
	numberType = program.Type{Kind: program.NumberType}
	textType   = program.Type{Kind: program.TextType}
	// integerDigits choose the Hive type that holds every value of the integer type.
	integerDigits = map[graph.SQLType]int{graph.Bit: 1, graph.TinyInt: 3, graph.SmallInt: 5, graph.Integer: 10, graph.BigInt: 18}
)

func typeOf(t graph.DataType) program.Type {
	measure := program.Bytes
	if t.Extended || t.SQL == graph.NChar || t.SQL == graph.NVarChar || t.SQL == graph.LongNVarChar {
		measure = program.Characters
	}
	switch t.SQL {
	case graph.Char, graph.NChar:
		return program.Type{Kind: program.CharType, Precision: t.Precision, Measure: measure}
	case graph.VarChar, graph.NVarChar, graph.LongVarChar, graph.LongNVarChar:
		return program.Type{Kind: program.TextType, Precision: t.Precision, Measure: measure}
	case graph.Numeric, graph.Decimal:
		return program.Type{Kind: program.NumberType, Precision: t.Precision, Scale: t.Scale}
	case graph.Bit, graph.TinyInt, graph.SmallInt, graph.Integer, graph.BigInt:
		return program.Type{Kind: program.NumberType, Precision: integerDigits[t.SQL]}
	case graph.Float, graph.Real, graph.Double:
		return program.Type{Kind: program.FloatType}
	case graph.Date:
		return program.Type{Kind: program.DayType}
	case graph.Time:
		return program.Type{Kind: program.TimeType}
	case graph.Timestamp:
		if t.Extended || t.Scale > 0 {
			return program.Type{Kind: program.TimestampType, Precision: microsecondDigits}
		}
		return program.Type{Kind: program.TimestampType}
	case graph.Binary, graph.VarBinary, graph.LongVarBinary:
		return program.Type{Kind: program.BinaryType}
	}
	return program.Type{}
}

func (f *flow) clone() *flow {
	c := *f
	c.parts, c.dimension = nil, program.TableName{}
	return &c
}

func (f *flow) with(fields []field) *flow {
	c := f.clone()
	c.fields = fields
	return c
}

func (f *flow) unordered() *flow {
	c := f.clone()
	c.order = nil
	return c
}

func (f *flow) plus(more ...field) *flow { return f.with(slices.Concat(f.fields, more)) }

func (f *flow) filtered(conditions ...program.Expr) *flow {
	c := f.clone()
	c.where = program.AllOf(append([]program.Expr{f.where}, conditions...)...)
	return c
}

func (f *flow) noted(notes ...finding.Finding) *flow {
	c := f.clone()
	c.note(notes...)
	return c
}

func (f *flow) field(name string) (field, bool) {
	if i := slices.IndexFunc(f.fields, func(c field) bool { return strings.EqualFold(c.name, name) }); i >= 0 {
		return f.fields[i], true
	}
	return field{}, false
}

func (f *flow) names() nameSet {
	names := nameSet{}
	for _, c := range f.fields {
		names[c.name] = true
	}
	return names
}

func (f *flow) query() *program.Select {
	query := &program.Select{From: f.from, Where: f.where}
	for _, c := range f.fields {
		query.Items = append(query.Items, program.Item{Name: c.name, Value: c.value})
	}
	if len(query.Items) == 0 {
		query.Items = []program.Item{{Name: "one", Value: program.Int(1)}}
	}
	return query
}

// isBare reports whether the flow only picks columns from one relation.
func (f *flow) isBare() bool {
	_, joins := f.from.(*program.Join)
	return f.from != nil && !joins && f.where == nil && !slices.ContainsFunc(f.fields, func(c field) bool {
		_, plain := c.value.(*program.Column)
		return !plain
	})
}

// enclose turns the flow into a subquery, and returns a flow that reads it.
func (t *translation) enclose(f *flow, link string) *flow {
	query, alias := f.query(), t.aliases.claim(identifier(link))
	outer := t.over(f, &program.Derived{Query: query, Alias: alias}, alias)
	names := f.names()
	for _, key := range f.order {
		if i := slices.IndexFunc(f.fields, func(c field) bool { return c.value == key.Value }); i >= 0 {
			key.Value = outer.fields[i].value
		} else {
			name := names.claim("sort_key")
			query.Items = append(query.Items, program.Item{Name: name, Value: key.Value})
			key.Value = &program.Column{Table: alias, Name: name}
		}
		outer.order = append(outer.order, key)
	}
	return outer
}

// over returns a flow that reads the fields of f, by name, from a relation that holds them.
func (t *translation) over(f *flow, relation program.Relation, alias string) *flow {
	outer := &flow{from: relation, fields: slices.Clone(f.fields), trail: f.trail}
	for i, c := range f.fields {
		column := &program.Column{Table: alias, Name: c.name, Type: c.dataType}
		if t.mayBeEmpty(c.value) {
			t.emptiable[column] = true
		}
		if generators := t.generatorsOf(c.value); generators != nil {
			t.generated[column] = generators
		}
		outer.fields[i].value = column
	}
	return outer
}

// mayBeEmpty reports whether a value can be the empty string, which nothing read from Oracle is.
func (t *translation) mayBeEmpty(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Column:
		return t.emptiable[e]
	case *program.Literal:
		return e.Kind == program.TextLiteral && e.Text == ""
	case *program.Case:
		return t.mayBeEmpty(e.Else) || slices.ContainsFunc(e.Whens, func(w program.When) bool { return t.mayBeEmpty(w.Then) })
	case *program.Operation:
		return e.Op == program.StrictConcat && !slices.ContainsFunc(e.Args, func(arg program.Expr) bool { return !t.mayBeEmpty(arg) })
	case *program.Call:
		switch e.Name {
		case "upcase", "downcase", "nulltovalue", "min", "max":
			return slices.ContainsFunc(e.Args, t.mayBeEmpty)
		case "checksum", "datetostring", "timestamptostring", "decimaltostring":
			return false
		}
		return e.Dialect == program.DataStage
	}
	return false
}

// exceeds counts no further than it must, since shared values can stand for a huge tree.
func exceeds(e program.Expr, limit int) bool {
	return program.Contains(e, func(program.Expr) bool {
		limit--
		return limit < 0
	})
}

func choose(cond, then, otherwise program.Expr) program.Expr {
	return &program.Case{Whens: []program.When{{Cond: cond, Then: then}}, Else: otherwise}
}

func not(cond program.Expr) program.Expr {
	if operation, ok := cond.(*program.Operation); ok && operation.Op == program.Not {
		return operation.Args[0]
	}
	return program.Apply(program.Not, cond)
}

// noneOf holds when no condition does. A nil condition always holds.
func noneOf(conditions []program.Expr) program.Expr {
	var tests []program.Expr
	for _, cond := range conditions {
		if cond == nil {
			return program.Bool(false)
		}
		tests = append(tests, program.Apply(program.NotTrue, cond))
	}
	return program.AllOf(tests...)
}

// nameSet hands out names that differ.
type nameSet map[string]bool

func (s nameSet) claim(wanted string) string {
	name := wanted
	for n := 2; s[name]; n++ {
		name = fmt.Sprintf("%s_%d", wanted, n)
	}
	s[name] = true
	return name
}

func words(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// identifier makes a name that Hive takes for a table or alias.
func identifier(text string) string {
	name := strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "_")
	if name == "" || name[0] <= '9' {
		return strings.TrimSuffix("t_"+name, "_")
	}
	return name
}
