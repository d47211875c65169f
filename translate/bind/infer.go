package bind

import (
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

var (
	number      = program.Type{Kind: program.NumberType}
	wholeNumber = program.Type{Kind: program.NumberType, Precision: 18}
	text        = program.Type{Kind: program.TextType}
	date        = program.Type{Kind: program.DateType}
)

// strength ranks the evidence for a type. Only stronger evidence changes one, so learning comes to an end.
type strength uint8

const (
	// hinted is a text literal, which Oracle converts to anything, or the argument of a text function.
	hinted strength = iota + 1
	// counted is a number literal or arithmetic.
	counted
	compared
	assigned
	declared
)

// maxClues bounds the partners and constants that are kept for a column.
const maxClues = 8

// evidence is what the steps reveal about a column that has no declared type.
type evidence struct {
	strength strength
	// unsized says that the numbers written to the column do not share one precision.
	unsized bool
	// torn says that two CREATE TABLE AS give the column different types.
	torn    bool
	updated bool
	// partners are the names of the columns that it is compared with, and suppliers those that updates copy into it.
	partners, suppliers []string
	// constants are those that it is compared with.
	constants []program.Expr
}

func (b *binder) origin(e program.Expr) *column {
	if c, ok := e.(*program.Column); ok {
		return b.origins[c]
	}
	return nil
}

// learn takes evidence of a column's kind. The column may be nil.
func (b *binder) learn(c *column, t program.Type, s strength) {
	if c == nil || c.strength == declared || t.Kind == program.UnknownType || t.Kind == program.BooleanType {
		return
	}
	kind := t.Kind
	if kind == program.CharType {
		kind = program.TextType
	}
	wider := s == assigned && c.Type.IsTemporal() && t.IsTemporal() && program.CommonType(c.Type, t).Kind != c.Type.Kind
	if s <= c.strength && !wider {
		return
	}
	if c.strength = s; kind != c.Type.Kind {
		c.Type = program.Type{Kind: kind}
		c.table.revision++
	}
}

// weight says how far the type of a value can be trusted, at most limit.
func (b *binder) weight(e program.Expr, limit strength) strength {
	if origin := b.origin(e); origin != nil {
		return min(origin.strength, limit)
	}
	switch e := e.(type) {
	case *program.Literal:
		if e.Kind == program.TextLiteral {
			return hinted
		}
		if e.Kind == program.NumberLiteral {
			return min(counted, limit)
		}
	case *program.Call:
		if alternatives := e.Alternatives(); len(alternatives) > 0 {
			return max(b.weight(alternatives[0], limit), hinted)
		}
	case *program.Param:
		if e.Type.IsText() {
			return hinted
		}
	}
	return limit
}

// learnWrite takes a written value as evidence, both ways. Sample rows say nothing about the size of real numbers.
func (b *binder) learnWrite(c *column, value program.Expr, real bool) {
	if _, refused := value.(*program.Refused); c == nil || refused || program.IsNullLiteral(value) || b.origin(value) == c {
		return
	}
	b.suggest(value, c.Type, min(c.strength, compared))
	t := b.types.Of(value)
	b.learn(c, t, b.weight(value, assigned))
	if c.strength == declared || c.unsized {
		return
	}
	if real && isWhole(value, func(e program.Expr) bool { return b.origin(e) == c }) {
		t = wholeNumber
	}
	switch {
	case t.Kind != program.NumberType || t.Precision == 0 || c.Type.Precision != 0 && c.Type != t:
		c.unsized, t = true, program.Type{Kind: c.Type.Kind}
	case c.Type.Kind != program.NumberType:
		return
	}
	if c.Type != t {
		c.Type = t
		c.table.revision++
	}
}

// copyTypes gives the columns of CREATE TABLE AS the declared types that they are made from. A table that is created
// twice, with different types, keeps neither.
func (b *binder) copyTypes(t *table, columns []string, query program.Query) {
	block, ok := query.(*program.Select)
	if !ok {
		return
	}
	for i, name := range columns {
		c, from := t.byName[name], b.declaredType(block.Items[i].Value)
		switch {
		case c == nil || c.torn:
		case c.TypeCopied && c.Type.Unmeasured() != from.Unmeasured():
			c.torn, c.TypeCopied, c.strength, c.Type = true, false, assigned, program.Type{Kind: c.Type.Kind}
			t.revision++
		case c.strength != declared && from.Kind != program.UnknownType:
			c.TypeCopied, c.strength, c.Type = true, declared, from
			t.revision++
		}
	}
}

// declaredType is the type of a cast or of a column with DDL, and otherwise unknown.
func (b *binder) declaredType(e program.Expr) program.Type {
	switch e := e.(type) {
	case *program.Cast:
		return e.To
	case *program.Column:
		if origin := b.origin(e); origin == nil && e.Type.Precision > 0 || origin != nil && origin.strength == declared {
			return e.Type
		}
	}
	return program.Type{}
}

// isWhole reports whether e adds up nothing but integers, generated numbers and values that itself accepts.
func isWhole(e program.Expr, itself func(program.Expr) bool) bool {
	return !program.Contains(e, func(e program.Expr) bool {
		switch e := e.(type) {
		case *program.Literal:
			return e.Kind != program.NumberLiteral || strings.ContainsAny(e.Text, ".eE") || len(e.Text) > wholeNumber.Precision
		case *program.Operation:
			return e.Op != program.Add
		case *program.NextValue, *program.RowNumber:
			return false
		}
		return !itself(e)
	})
}

// suggest passes a type to the column that a value reads, through functions that keep the type.
func (b *binder) suggest(e program.Expr, t program.Type, s strength) {
	if call, ok := e.(*program.Call); ok {
		if alternatives := call.Alternatives(); len(alternatives) > 0 {
			b.suggest(alternatives[0], t, s)
		}
	}
	b.learn(b.origin(e), t, s)
}

// relate takes it as evidence that two values are compared.
func (b *binder) relate(x, y program.Expr) {
	b.exchange(x, y)
	for _, pair := range [][2]program.Expr{{x, y}, {y, x}} {
		if c := b.origin(pair[0]); c != nil && len(c.constants) < maxClues && isConstant(pair[1]) && program.IndexExpr(c.constants, pair[1]) < 0 {
			c.constants = append(c.constants, pair[1])
		}
	}
	b.pairUp(x, y, maxPairDepth)
}

// maxPairDepth is how deep the two sides of a comparison are searched for columns that stand at the same place.
const maxPairDepth = 4

// pairUp makes partners of the columns in two expressions of one shape, such as two hashes.
func (b *binder) pairUp(x, y program.Expr, depth int) {
	x, y = firstAlternative(x), firstAlternative(y)
	b.origin(x).meet(ownName(y))
	b.origin(y).meet(ownName(x))
	if left, right := program.Operands(x), program.Operands(y); len(left) == len(right) && depth > 0 {
		for i := range left {
			b.pairUp(left[i], right[i], depth-1)
		}
	}
}

// meet records a partner. The column may be nil, and the name empty.
func (c *column) meet(name string) {
	if c != nil && name != "" && !strings.HasPrefix(name, program.MadeUpPrefix) && len(c.partners) < maxClues {
		c.partners = appendNew(c.partners, name)
	}
}

// firstAlternative looks through functions such as NVL, and through a subquery, to the value that they mostly give.
func firstAlternative(e program.Expr) program.Expr {
	if call, ok := e.(*program.Call); ok && len(call.Alternatives()) > 0 {
		return call.Alternatives()[0]
	}
	if subquery, ok := e.(*program.Subquery); ok && subquery.Kind == program.ScalarSubquery {
		return program.Items(subquery.Query)[0].Value
	}
	return e
}

func (b *binder) describe(e program.Expr) field {
	return field{name: ownName(e), typ: b.types.Of(e), origin: b.origin(e)}
}

func (b *binder) relateFields(x, y field) {
	for _, pair := range [][2]field{{x, y}, {y, x}} {
		s := compared
		if other := pair[1].origin; other != nil {
			s = min(s, other.strength)
		} else if pair[1].typ.IsText() {
			s = hinted
		}
		b.learn(pair[0].origin, pair[1].typ, s)
		pair[0].origin.meet(pair[1].name)
	}
}

// learnFrom takes what a bound expression reveals about its operands.
func (b *binder) learnFrom(e program.Expr) {
	if len(b.origins) == 0 {
		return
	}
	switch e := e.(type) {
	case *program.Operation:
		b.learnFromOperation(e)
	case *program.Call:
		b.learnFromCall(e)
	case *program.Case:
		for _, when := range e.Whens {
			if e.Else != nil {
				b.exchange(when.Then, e.Else)
			}
		}
	}
}

func (b *binder) exchange(x, y program.Expr) {
	b.suggest(x, b.types.Of(y), b.weight(y, compared))
	b.suggest(y, b.types.Of(x), b.weight(x, compared))
}

func (b *binder) learnFromOperation(e *program.Operation) {
	switch {
	case isComparison(e.Op):
		for _, other := range e.Args[1:] {
			b.relate(e.Args[0], other)
		}
	case e.Op == program.IsNull:
		b.relate(e.Args[0], program.Null())
	case e.Op == program.Like:
		b.suggest(e.Args[0], text, hinted)
	case e.Op == program.Multiply, e.Op == program.Divide, e.Op == program.Negate:
		for _, arg := range e.Args {
			b.suggest(arg, number, counted)
		}
	case e.Op == program.Add, e.Op == program.Subtract:
		if _, moves := e.Args[1].(*program.Interval); moves {
			b.suggest(e.Args[0], date, compared)
		}
	}
}

func (b *binder) learnFromCall(call *program.Call) {
	if len(call.Args) == 0 {
		return
	}
	if alternatives := call.Alternatives(); len(alternatives) > 0 {
		for _, other := range alternatives[1:] {
			b.exchange(alternatives[0], other)
		}
	}
	switch first := call.Args[0]; {
	case call.Name == "decode":
		for i := 1; i+1 < len(call.Args); i += 2 {
			b.relate(first, call.Args[i])
		}
	case call.Is(program.ReadsText):
		b.suggest(first, text, hinted)
	case call.Is(program.ReadsNumber):
		b.suggest(first, number, counted)
	case call.Is(program.ReadsTime):
		b.suggest(first, date, compared)
		if last := call.Args[len(call.Args)-1]; b.types.Of(call).IsNumeric() {
			b.suggest(last, date, compared)
		}
	case call.Is(program.PrintsTime|program.Truncates) && call.Dialect == program.Oracle && len(call.Args) == 2:
		if format, ok := call.Args[1].(*program.Literal); ok && isDateMask(format.Text) {
			b.suggest(first, date, compared)
		}
	}
}

func isDateMask(format string) bool {
	mask, _ := datemask.Parse(program.Oracle, format) // Its start says enough.
	return mask.Has(datemask.Year, datemask.ShortYear, datemask.ISOYear, datemask.Month, datemask.Day, datemask.DayOfYear, datemask.Hour, datemask.ClockHour)
}
