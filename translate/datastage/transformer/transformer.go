// Package transformer parses DataStage's expression languages: that of the Transformer stage, which sequences
// share, and the small ones of the Filter and Modify stages.
//
// Functions become calls of the DataStage dialect with lower-case names, whether or not they are built in.
// Clocks, counters, key generators and null tests become the program's own nodes.
package transformer

import "scd2hive/translate/program"

// MaxDepth is how deeply parentheses, calls and Then branches may nest. A chain of Else If does not nest.
const MaxDepth = 200

// Scope gives meaning to the names in an expression.
type Scope struct {
	// Resolve returns the value of a column, variable or parameter as written, or nil if there is none.
	Resolve func(name string) program.Expr
	// Substitute returns the value of text that may hold #Parameter# references. Only Filter and Modify use it.
	Substitute func(text string) program.Expr
	// Test, if set, is given each comparison and null test, and returns the condition to use for it.
	Test func(*program.Operation) program.Expr
	// LastInGroup, if set, returns the condition that LastRowInGroup of a column stands for, or nil.
	LastInGroup func(column program.Expr) program.Expr
	// UserFunction, if set, is given each call of a function that is not built in, and returns what to use for it.
	UserFunction func(*program.Call) program.Expr
	// Sequence names the generator behind NextSurrogateKey.
	Sequence string
	Formats  Formats
}

// Formats are the job's defaults for conversions that name no format. An empty one is DataStage's own.
type Formats struct{ Date, Timestamp string }

// Parsed is an expression, and what is uncertain about its reading.
type Parsed struct {
	Expr program.Expr
	// MixesAndOr says that And follows Or without parentheses. They were given equal rank, from left to right.
	MixesAndOr bool
	// Assumed states each meaning that was given to a function though no documentation at hand confirms it.
	Assumed []string
}

// Value parses a derivation. A condition gives 1 or 0.
func Value(text string, scope Scope) (Parsed, error) {
	return parse(text, &parser{scope: scope}, asValue)
}

// Condition parses a constraint. A value holds when it is not 0.
func Condition(text string, scope Scope) (Parsed, error) {
	return parse(text, &parser{scope: scope}, asTest)
}

// Where parses a clause of the Filter stage.
func Where(text string, scope Scope) (Parsed, error) {
	return parse(text, &parser{scope: scope, filter: true}, asTest)
}

func parse(text string, p *parser, finish func(program.Expr) program.Expr) (Parsed, error) {
	tokens, err := tokenise(text, p.filter)
	if err != nil {
		return Parsed{}, err
	}
	p.tokens = tokens
	e := p.expression()
	p.expectEnd()
	if p.err != nil {
		return Parsed{}, p.err
	}
	return Parsed{Expr: finish(e), MixesAndOr: p.mixesAndOr, Assumed: p.assumed}, nil
}
