package program

import (
	"cmp"
	"slices"
)

var (
	number       = Type{Kind: NumberType}
	wholeNumber  = Type{Kind: NumberType, Precision: 18}
	text         = Type{Kind: TextType}
	nationalText = Type{Kind: TextType, Measure: NationalCharacters}
	date         = Type{Kind: DateType}
	boolean      = Type{Kind: BooleanType}
)

// TypeOf returns the type of a bound expression; it is unknown for NULL and for a function that is not known.
// A number has a precision only if a definition or a cast gives one, or if it counts rows.
func TypeOf(e Expr) Type {
	var t Typer
	return t.Of(e)
}

// ColumnTypes returns the types of a bound query's columns.
func ColumnTypes(query Query) []Type {
	var t Typer
	return t.Columns(query)
}

// Typer works out types, and remembers those of large or shared trees.
type Typer struct {
	// Dialect is DataStage within a derivation. There a date has no time of day, arithmetic is on numbers alone, and a
	// choice has the type of its first alternative.
	Dialect Dialect
	visits  int
	exprs   map[Expr]Type
	queries map[Query][]Type
}

// Columns is ColumnTypes.
func (t *Typer) Columns(query Query) []Type {
	types, ok := t.queries[query]
	if ok {
		return types
	}
	switch q := query.(type) {
	case *Select:
		for _, item := range q.Items {
			types = append(types, t.Of(item.Value))
		}
	case *SetOp:
		types = slices.Clone(t.Columns(q.Left))
		for i, right := range t.Columns(q.Right) {
			if i < len(types) {
				types[i] = CommonType(types[i], right)
			}
		}
	}
	if t.queries == nil {
		t.queries = map[Query][]Type{}
	}
	t.queries[query] = types
	return types
}

// Of is TypeOf.
func (t *Typer) Of(e Expr) Type {
	switch e := e.(type) {
	case *Column:
		return e.Type
	case *Param:
		return e.Type
	case *Variable:
		return e.Type
	case *Cast:
		return e.To
	case *Clock:
		return Type{Kind: e.Kind}
	case *Literal:
		if t.Dialect == DataStage && e.Kind == DateLiteral {
			return Type{Kind: DayType}
		}
		return Type{Kind: literalKinds[e.Kind]}
	case *NextValue, *RowNumber, *RowCount:
		return wholeNumber
	case *RowID:
		return text
	case *Interval:
		if e.Unit >= Month {
			return Type{Kind: MonthIntervalType}
		}
		return Type{Kind: DayIntervalType}
	case *Operation, *Call, *Case, *Subquery:
		return t.remembered(e)
	}
	return Type{}
}

var literalKinds = [...]TypeKind{
	NullLiteral: UnknownType, NumberLiteral: NumberType, TextLiteral: TextType,
	DateLiteral: DateType, TimestampLiteral: TimestampType, BooleanLiteral: BooleanType,
}

func (t *Typer) remembered(e Expr) Type {
	found, ok := t.exprs[e]
	if ok {
		return found
	}
	found = t.compound(e)
	if t.visits++; t.visits > plainVisits {
		if t.exprs == nil {
			t.exprs = map[Expr]Type{}
		}
		t.exprs[e] = found
	}
	return found
}

func (t *Typer) compound(e Expr) Type {
	switch e := e.(type) {
	case *Operation:
		return t.operation(e)
	case *Call:
		return t.call(e)
	case *Case:
		var results []Expr
		for _, when := range e.Whens {
			results = append(results, when.Then)
		}
		return t.anyOf(append(results, e.Else))
	case *Subquery:
		if types := t.Columns(e.Query); e.Kind == ScalarSubquery && len(types) > 0 {
			return types[0]
		}
	}
	return boolean
}

func (t *Typer) anyOf(alternatives []Expr) Type {
	var found Type
	for _, e := range alternatives {
		if found = CommonType(found, t.Of(e)); t.Dialect == DataStage && found.Kind != UnknownType {
			break
		}
	}
	return found
}

// CommonType is the type of a value that is of either type. Across families the first wins, as Oracle converts to it.
func CommonType(a, b Type) Type {
	switch {
	case a.Kind == UnknownType:
		return b
	case a.Unmeasured() == b.Unmeasured() || a.Family() != b.Family():
		return a
	case a.IsText():
		return textLike(a)
	case a.Kind == b.Kind:
		return Type{Kind: a.Kind}
	case b.Kind == FloatType || b.Kind == TimestampType || a.Kind == DayType:
		return b
	}
	return a
}

// textLike is text of no known length, in the character set of t.
func textLike(t Type) Type {
	if t.Measure == NationalCharacters {
		return nationalText
	}
	return text
}

// Family is the kind that stands for all those between which values compare with no conversion.
func (t Type) Family() TypeKind {
	switch {
	case t.IsText():
		return TextType
	case t.IsNumeric():
		return NumberType
	case t.IsTemporal():
		return DateType
	}
	return t.Kind
}

func (t *Typer) operation(e *Operation) Type {
	if t.Dialect == DataStage && e.Op >= Add && e.Op <= Negate {
		return number
	}
	switch e.Op {
	case Concat:
		if slices.ContainsFunc(e.Args, func(arg Expr) bool { return t.Of(arg).Measure == NationalCharacters }) {
			return nationalText
		}
		return text
	case StrictConcat:
		return text
	case EmptyAsNull, Negate:
		return t.Of(e.Args[0])
	case Add, Subtract:
		return sum(e.Op, t.Of(e.Args[0]), t.Of(e.Args[1]), e.Args[1])
	case Multiply, Divide:
		return product(t.Of(e.Args[0]), t.Of(e.Args[1]))
	}
	return boolean
}

func isInterval(t Type) bool {
	return t.Kind == DayIntervalType || t.Kind == MonthIntervalType
}

func sum(op Op, a, b Type, right Expr) Type {
	switch {
	case b.IsTemporal() && op == Add:
		return sum(op, b, number, nil)
	case b.IsTemporal() && (a.Kind == TimestampType || b.Kind == TimestampType):
		return Type{Kind: DayIntervalType}
	case b.IsTemporal():
		return number
	case a.IsTemporal() && op == Subtract && b.Kind == UnknownType && !IsNullLiteral(right):
		return Type{}
	case a.Kind == TimestampType && !isInterval(b):
		// Oracle converts a timestamp to a date in order to add a number.
		return date
	case a.IsTemporal(), a.Kind == UnknownType:
		return a
	}
	return product(a, b)
}

func product(a, b Type) Type {
	for _, t := range []Type{a, b} {
		if isInterval(t) || t.Kind == FloatType {
			return Type{Kind: t.Kind}
		}
	}
	return number
}

func (t *Typer) call(call *Call) Type {
	switch function := call.Function(); {
	case function == nil:
		return Type{}
	case function.Is(Rounds) && len(call.Args) > 0:
		return t.rounded(call)
	case t.Dialect == DataStage && function.result.IsText():
		return text
	case t.Dialect == DataStage:
		return cmp.Or(t.anyOf(call.Alternatives()), function.result.Type)
	case call.Name == "to_nchar":
		return nationalText
	case call.Name == "concat" && len(call.Args) > 0:
		return t.operation(Apply(Concat, call.Args...))
	case function.result.Type == text && len(call.Args) > 0 && !function.Is(PrintsTime|Coalesces) && call.Name != "rawtohex":
		return textLike(t.Of(call.Args[0]))
	default:
		return CommonType(t.anyOf(call.Alternatives()), function.result.Type)
	}
}

func (t *Typer) rounded(call *Call) Type {
	switch operand := t.Of(call.Args[0]); {
	case operand.IsTemporal(), len(call.Args) > 1 && t.Of(call.Args[1]).IsText():
		return date
	case operand.Kind == UnknownType && len(call.Args) == 1 && call.Is(Truncates):
		return operand
	}
	return number
}

// Converts reports whether storing a value in a column can change it.
func Converts(from, to Type) bool {
	switch {
	case from.Kind == UnknownType || to.Kind == UnknownType:
		return false
	case from.IsNumeric() && to.IsNumeric():
		return to.Precision > 0 && (from.Precision == 0 || from.Scale > to.Scale)
	case from.IsText() && to.IsText():
		// A CHAR is padded, and compares otherwise than a VARCHAR2 that holds the same blanks.
		return from.Unmeasured() != to.Unmeasured() && (to.IsPadded() || from.IsPadded())
	}
	return from.Kind != to.Kind && (!from.IsTemporal() || to.Kind != TimestampType)
}

// IsPadded reports whether values of the type may get trailing blanks.
func (t Type) IsPadded() bool { return t.Kind == CharType && t.Precision > 1 }

// plainVisits is how many nodes are walked before a walk starts to remember them. Small trees are spared the map, and
// large ones with shared subtrees stay linear.
const plainVisits = 64
