package program

import (
	"math"
	"strings"
)

// Function is what is known of a built-in function, apart from how to compute it. The rows are in catalogue.go.
type Function struct {
	Dialect Dialect
	// Name is as the vendor's manual spells it. A Call has it in lower case.
	Name string
	// Synonyms are other names, which readers replace with Name.
	Synonyms []string
	Arity
	Traits
	result result
}

// Arity is how many arguments a function takes.
type Arity struct{ MinArgs, MaxArgs int }

// many is the MaxArgs of a function that takes any number.
const many = math.MaxInt

// Accepts reports whether a call may have so many arguments.
func (a Arity) Accepts(count int) bool { return count >= a.MinArgs && count <= a.MaxArgs }

// Traits is a set of a function's properties.
type Traits uint32

const (
	// Aggregate folds a group of rows, or with OVER a window. Analytic needs OVER.
	Aggregate Traits = 1 << iota
	Analytic
	// Strict gives NULL if any argument is NULL.
	Strict
	// NullIfArgIs gives NULL only if an argument is NULL. With no argument, it never does.
	NullIfArgIs
	NeverNull
	// Volatile gives another value each time.
	Volatile
	// Coalesces gives the first argument that is not NULL, or else the empty value of its type.
	Coalesces
	// Chooses evaluates only the arguments that it needs.
	Chooses
	// Digest is a hash of its arguments.
	Digest
	// StandIn has a translation that serves the same purpose, but gives other values.
	StandIn
	// ParsesTime and PrintsTime convert between text and time, by a format in the second argument.
	ParsesTime
	PrintsTime
	ParsesNumber
	// Truncates drops the time of day from a point in time, if it is given one.
	Truncates
	// Trims and Recases give their text with characters taken off its ends, or in another letter case.
	Trims
	Recases
	// Rounds gives a date for a date, and a number for a number.
	Rounds
	// ReadsText, ReadsNumber and ReadsTime say what the first argument most likely is, where no definition does.
	ReadsText
	ReadsNumber
	ReadsTime

	// total is NULL exactly when an argument is.
	total = Strict | NullIfArgIs
)

// Is reports whether the set has any of the given traits.
func (t Traits) Is(some Traits) bool { return t&some != 0 }

// result says how to find the type of a call: it is that of the alternatives, if there are any, or else of the type.
type result struct {
	Type
	alternatives func(args []Expr) []Expr
}

// row describes one or more functions, whose names are separated by blanks. A synonym follows its name after "=".
type row struct {
	names  string
	arity  Arity
	result result
	traits Traits
}

var catalogue = [...]map[string]*Function{Oracle: index(Oracle, oracleFunctions), DataStage: index(DataStage, transformerFunctions)}

func index(dialect Dialect, rows []row) map[string]*Function {
	functions := map[string]*Function{}
	for _, row := range rows {
		for spellings := range strings.FieldsSeq(row.names) {
			names := strings.Split(spellings, "=")
			function := &Function{Dialect: dialect, Name: names[0], Synonyms: names[1:], Arity: row.arity, Traits: row.traits, result: row.result}
			for _, name := range names {
				functions[strings.ToLower(name)] = function
			}
		}
	}
	return functions
}

// LookUp finds a function by its name or a synonym, in lower case. It returns nil for one that is not built in.
func LookUp(dialect Dialect, name string) *Function { return catalogue[dialect][name] }

// MainName replaces a synonym with the name by which a Call knows its function.
func MainName(dialect Dialect, name string) string {
	if function := LookUp(dialect, name); function != nil {
		return strings.ToLower(function.Name)
	}
	return name
}

// Function returns the function that is called, or nil if it is not built in.
func (c *Call) Function() *Function { return LookUp(c.Dialect, c.Name) }

// Is reports whether the function has any of the given traits.
func (c *Call) Is(some Traits) bool { return Calls(c, some) }

// Calls reports whether e is a call of a function with any of the given traits.
func Calls(e Expr, some Traits) bool {
	call, ok := e.(*Call)
	if !ok {
		return false
	}
	function := call.Function()
	return function != nil && function.Is(some)
}

// IsAggregate reports whether the call folds a group of rows into one value.
func (c *Call) IsAggregate() bool { return c.Over == nil && c.Is(Aggregate) }

// Alternatives returns the arguments of which the function returns one, if it is such a function.
func (c *Call) Alternatives() []Expr {
	if function := c.Function(); function != nil && function.result.alternatives != nil && len(c.Args) > 0 {
		return function.result.alternatives(c.Args)
	}
	return nil
}

// YieldsText reports whether the call is a DECODE whose first result is NULL, which makes Oracle turn the others into
// text. TypeOf gives the type that this text stands for, since that is what tells about the column which gets it.
func (c *Call) YieldsText() bool {
	return c.Name == "decode" && len(c.Args) > 2 && IsNullLiteral(c.Args[2])
}

func allArgs(args []Expr) []Expr { return args }

func decodeResults(args []Expr) []Expr {
	var results []Expr
	for i := 2; i < len(args); i += 2 {
		results = append(results, args[i])
	}
	if len(args)%2 == 0 {
		results = append(results, args[len(args)-1])
	}
	return results
}

// The results of the catalogue's rows.
var (
	aText          = result{Type: text}
	aNumber        = result{Type: number}
	aCount         = result{Type: wholeNumber}
	aFloat         = result{Type: Type{Kind: FloatType}}
	aDate          = result{Type: date}
	aDay           = result{Type: Type{Kind: DayType}}
	aTime          = result{Type: Type{Kind: TimeType}}
	aTimestamp     = result{Type: Type{Kind: TimestampType}}
	aDayInterval   = result{Type: Type{Kind: DayIntervalType}}
	aMonthInterval = result{Type: Type{Kind: MonthIntervalType}}
	aRaw           = result{Type: Type{Kind: BinaryType}}
	aCondition     = result{Type: boolean}
	anyArg         = result{alternatives: allArgs}
	firstArg       = result{alternatives: func(args []Expr) []Expr { return args[:1] }}
	laterArg       = result{alternatives: func(args []Expr) []Expr { return args[1:] }}
	argOrDefault   = result{alternatives: func(args []Expr) []Expr { return append(args[:1:1], args[min(2, len(args)):]...) }}
)
