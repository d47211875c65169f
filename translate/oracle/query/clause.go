package query

import (
	"slices"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// These clauses have no like in MySQL. Each is parsed here, and stands in the parser's text as one atom.

// Partition is PARTITION (name), or PARTITION FOR (value).
type Partition struct {
	unresolved
	Name string
	For  program.Expr
}

// PartitionScan reads one partition of a table.
type PartitionScan struct {
	*program.Scan
	Partition *Partition
}

// Collection is TABLE(...).
type Collection struct {
	unresolved
	Of program.Expr
}

// CollectionScan reads the elements of a collection.
type CollectionScan struct {
	program.Relation
	Of    program.Expr
	Alias string
}

// Natural is the Using of a NATURAL JOIN.
const Natural = "*"

// ReadPartition reads what follows the word PARTITION.
func ReadPartition(in *lex.Reader) *Partition {
	if in.Accept("for") {
		return &Partition{For: Expr(in.Group())}
	}
	inParentheses := in.Accept("(")
	partition := &Partition{Name: in.Path()[0]}
	if inParentheses {
		in.Expect(")")
	}
	return partition
}

// Generator is the CONNECT BY of a query on DUAL, as a further key of its GROUP BY.
type Generator struct {
	unresolved
	While program.Expr
}

func (s *session) rowGenerator() {
	at := s.in.Ahead(-1)
	s.in.Expect("by")
	s.in.Accept("nocycle")
	while := Expr(s.in.Until("order", "union", "minus", "intersect", "group", "start"))
	if s.in.Peek().IsAny("group", "start") {
		s.unsupported("a hierarchical query (CONNECT BY)")
	}
	s.write("group by")
	s.writeAtom(atom{token: at, expr: &Generator{While: while}})
}

// Grouping is ROLLUP, CUBE or GROUPING SETS, as a key of GROUP BY.
type Grouping struct {
	unresolved
	Sets [][]program.Expr
}

// MaxGroupings is how many ways of grouping one query may have.
const MaxGroupings = 32

func readGrouping(word lex.Token, tokens []lex.Token) *Grouping {
	grouping := &Grouping{Sets: [][]program.Expr{nil}}
	for i, member := range lex.Split(tokens) {
		keys := tuple(member)
		switch last := grouping.Sets[len(grouping.Sets)-1]; {
		case word.Is("rollup"):
			grouping.Sets = append(grouping.Sets, slices.Concat(last, keys))
		case word.Is("cube"):
			for _, set := range grouping.Sets {
				grouping.Sets = append(grouping.Sets, slices.Concat(set, keys))
			}
		default:
			grouping.Sets = append(grouping.Sets[:i], keys)
		}
		if len(grouping.Sets) > MaxGroupings {
			lex.Fail(lex.PastLimit, word, "a query groups its rows in more than %d ways", MaxGroupings)
		}
	}
	return grouping
}

// tuple reads (a, b), (), or one expression.
func tuple(tokens []lex.Token) []program.Expr {
	if in := lex.NewReader(tokens); in.Sees("(") {
		if inside := in.Group(); in.Done() && len(inside) == 0 {
			return nil
		} else if in.Done() {
			return List(inside)
		}
	}
	return []program.Expr{Expr(tokens)}
}

// Pivot is PIVOT or UNPIVOT, as the only item of a query on what it turns.
type Pivot struct {
	unresolved
	// Aggregates are those of PIVOT. Measures name the value columns of UNPIVOT.
	Aggregates   []program.Item
	Measures     []string
	For          []string
	In           []PivotCase
	IncludeNulls bool
}

// PivotCase is one entry of the IN list: values of the For columns, and what holds them.
type PivotCase struct {
	// Values is empty if UNPIVOT is to use the names of the Columns.
	Values  []program.Expr
	Columns []string
	// Alias starts the names of the columns that PIVOT makes.
	Alias string
}

// pivotMark is a word that no input has.
const pivotMark = "pivot clause"

// withPivotsAsBlocks turns t PIVOT (...) into (SELECT mark PIVOT (...) FROM t).
func withPivotsAsBlocks(tokens []lex.Token) []lex.Token {
	const maxPivots = 100
	for at, count := 1, 0; at+1 < len(tokens) && count < maxPivots; at++ {
		if !tokens[at].IsAny("pivot", "unpivot") || !tokens[at+1].IsAny("(", "include", "exclude") {
			continue
		}
		start := sourceBefore(tokens, at)
		if start < 0 {
			continue
		}
		in := &lex.Reader{Tokens: tokens, At: at}
		in.Until("(")
		in.Group()
		made := func(kind lex.Kind, text string) []lex.Token {
			token := tokens[at]
			token.Kind, token.Text = kind, text
			return []lex.Token{token}
		}
		block := slices.Concat(made(lex.Symbol, "("), made(lex.Word, "select"), made(lex.Word, pivotMark), tokens[at:in.At],
			made(lex.Word, "from"), tokens[start:at], made(lex.Symbol, ")"))
		tokens, at, count = slices.Concat(tokens[:start], block, tokens[in.At:]), start+len(block)-1, count+1
	}
	return tokens
}

// sourceBefore returns where the table or subquery starts that ends at a token, or -1 if that is not one.
func sourceBefore(tokens []lex.Token, end int) int {
	depth := 0
	for at := end - 1; at >= 0; at-- {
		switch token := tokens[at]; {
		case token.Is(")"):
			depth++
		case token.Is("(") && depth > 0:
			depth--
		case depth > 0:
		case token.IsAny("from", "join", ","):
			return at + 1
		case !token.IsName() && !token.IsAny(".", "@"):
			return -1
		}
	}
	return 0
}

func readPivot(outer *lex.Reader) *Pivot {
	turnsRows := outer.Next().Is("pivot")
	pivot := &Pivot{IncludeNulls: outer.Accept("include", "nulls")}
	outer.Accept("exclude", "nulls")
	in := lex.NewReader(outer.Group())
	if turnsRows {
		for _, tokens := range lex.Split(in.Until("for")) {
			value, alias := aliased(tokens)
			pivot.Aggregates = append(pivot.Aggregates, program.Item{Name: alias, Value: Expr(value)})
		}
	} else {
		pivot.Measures = names(in)
	}
	in.Expect("for")
	pivot.For = names(in)
	in.Expect("in")
	for _, tokens := range lex.Split(in.Group()) {
		var c PivotCase
		if entry := lex.NewReader(tokens); turnsRows {
			tokens, c.Alias = aliased(tokens)
			c.Values = tuple(tokens)
		} else if c.Columns = names(entry); entry.Accept("as") {
			c.Values = tuple(entry.Rest())
		} else {
			entry.ExpectEnd()
		}
		if len(c.Columns) != len(pivot.Measures) || len(c.Values) != len(pivot.For) && (turnsRows || c.Values != nil) {
			lex.Fail(lex.Malformed, outer.Ahead(-1), "the lists of PIVOT or UNPIVOT differ in length")
		}
		pivot.In = append(pivot.In, c)
	}
	if in.ExpectEnd(); len(pivot.In) == 0 || turnsRows && len(pivot.Aggregates) == 0 {
		lex.Fail(lex.Malformed, outer.Ahead(-1), "a list of PIVOT or UNPIVOT is empty")
	}
	return pivot
}

// aliased cuts the alias off a call, a literal or a tuple.
func aliased(tokens []lex.Token) ([]lex.Token, string) {
	last := len(tokens) - 1
	switch {
	case last < 1 || !tokens[last].IsName() || tokens[last-1].Is("."):
		return tokens, ""
	case tokens[last-1].Is("as"):
		return tokens[:last-1], tokens[last].Text
	}
	return tokens[:last], tokens[last].Text
}

// names reads a column, or several in parentheses.
func names(in *lex.Reader) []string {
	if !in.Accept("(") {
		return []string{in.Name()}
	}
	list := []string{in.Name()}
	for in.Accept(",") {
		list = append(list, in.Name())
	}
	in.Expect(")")
	return list
}

// withHavingLast puts HAVING after GROUP BY. Oracle takes them in either order.
func withHavingLast(tokens []lex.Token) []lex.Token {
	for at := range tokens {
		if !tokens[at].Is("having") {
			continue
		}
		in := &lex.Reader{Tokens: tokens, At: at}
		ends := []string{"order", "union", "minus", "intersect", "except", "fetch", "for"}
		if having := in.Until(append(ends, "group")...); in.Sees("group", "by") {
			group := in.Until(ends...)
			copy(tokens[at:], slices.Concat(group, having))
		}
	}
	return tokens
}
