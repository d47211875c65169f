package query

import (
	"fmt"
	"strconv"
	"strings"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// atom is an operand or a name, which the parser sees as k and its index.
type atom struct {
	token lex.Token
	// expr is the operand. If it has slots, it is spelled as a call, and its nil operands await the arguments.
	expr  program.Expr
	slots bool
	// swap says that the two arguments were written in the other order.
	swap bool
	role role
	uses int
}

// role is the part of an atom that is no operand.
type role uint8

const (
	operand role = iota
	// concatenation makes a + k + b of a || b: in Oracle the bars rank with plus and minus, in MySQL above times.
	concatenation
	// nullsFirst and nullsLast follow a sort key as a further key.
	nullsFirst
	nullsLast
)

type source struct{ offset, token int }

// write adds a word that stands for the token last read.
func (s *session) write(word string) {
	s.sources = append(s.sources, source{offset: len(s.out), token: s.in.At - 1})
	s.out = append(append(s.out, word...), ' ')
}

func (s *session) writeAtom(a atom) int {
	s.sources = append(s.sources, source{offset: len(s.out), token: s.in.At - 1})
	s.out = append(strconv.AppendInt(append(s.out, 'k'), int64(len(s.atoms)), 10), ' ')
	s.atoms = append(s.atoms, a)
	return len(s.atoms) - 1
}

// failAtParserError turns the parser's column in our text back into the user's token.
func (s *session) failAtParserError(err error) {
	var line, column int
	var near rune
	s.in.At = len(s.in.Tokens)
	if n, _ := fmt.Sscanf(err.Error(), "line %d column %d near \"%c", &line, &column, &near); n == 3 && near != '"' {
		for _, source := range s.sources {
			if source.offset < column-1 || source.offset == column-1 && s.out[source.offset] == byte(near) {
				s.in.At = source.token
			}
		}
	}
	s.in.Unexpected()
}

func (s *session) unsupported(what string) {
	lex.Fail(lex.Unsupported, s.in.Ahead(-1), "%s is not supported", what)
}

// respell writes tokens up to a closing parenthesis or a stop.
func (s *session) respell(stops ...string) {
	if s.depth++; s.depth+s.cases > lex.MaxNesting {
		lex.Fail(lex.PastLimit, s.in.Peek(), "the statement nests deeper than %d levels", lex.MaxNesting)
	}
	for !s.in.Done() {
		token := s.in.Peek()
		if token.Is(")") || token.IsAny(stops...) {
			break
		}
		s.in.At++
		switch {
		case token.Kind == lex.Symbol:
			s.symbol(token)
		case token.Kind == lex.Word && (s.reserved(token.Text) || !s.in.Ahead(-2).Is("as") && s.contextual(token)):
		default:
			s.in.At--
			s.operand()
		}
	}
	s.depth--
}

func (s *session) symbol(token lex.Token) {
	switch token.Text {
	case "(":
		s.write("(")
		s.respell()
		s.in.Expect(")")
		s.write(")")
	case "||":
		s.write("+")
		s.writeAtom(atom{token: token, role: concatenation})
		s.write("+")
	case "<", ">":
		// Oracle allows a blank within these operators.
		if s.in.Sees("=") || token.Text == "<" && s.in.Sees(">") {
			token.Text += s.in.Next().Text
		}
		s.write(token.Text)
	case "=", "<>":
		s.equality(token.Text)
	case ",", "+", "-", "*", "/", "<=", ">=":
		s.write(token.Text)
	default:
		s.in.At--
		s.in.Unexpected()
	}
}

// equality writes = ANY (1, 2) as IN, and <> ALL (1, 2) as NOT IN.
func (s *session) equality(operator string) {
	isList := s.in.Ahead(1).Is("(") && !s.in.Ahead(2).IsAny("select", "with")
	switch {
	case isList && operator == "=" && s.in.AcceptAny("any", "some"):
		s.write("in")
	case isList && operator == "<>" && s.in.Accept("all"):
		s.write("not in")
	default:
		s.write(operator)
	}
}

// reserved writes a reserved word, and reports whether the word was one.
func (s *session) reserved(word string) bool {
	switch word {
	case "select", "distinct", "from", "where", "having", "and", "or", "between", "exists", "when", "then", "else",
		"on", "union", "intersect", "all", "any", "asc", "desc", "by", "group", "order":
		s.write(word)
	case "default":
		s.unsupported("DEFAULT ... ON CONVERSION ERROR")
	case "case":
		s.cases++
		s.write(word)
	case "unique":
		s.write("distinct")
	case "minus":
		s.write("except")
	case "not", "in", "like", "is":
		s.in.At--
		s.predicate()
	case "as":
		if s.in.Sees("of") {
			s.unsupported("a flashback query (AS OF)")
		}
		s.write(word)
	case "with":
		if len(s.atoms) == 0 || !s.in.Accept("read", "only") && !s.in.Accept("check", "option") {
			s.write(word)
		} else if s.in.Accept("constraint") {
			s.in.Name()
		}
	case "for":
		s.rowLock()
	case "connect":
		s.rowGenerator()
	case "prior":
		s.unsupported("a hierarchical query (CONNECT BY)")
	case "table":
		s.writeAtom(atom{token: s.in.Ahead(-1), expr: &Collection{Of: Expr(s.in.Group())}})
	default:
		return false
	}
	return true
}

// rowLock drops FOR UPDATE: in Hive, no other session holds a row.
func (s *session) rowLock() {
	s.in.Expect("update")
	if s.in.Accept("of") {
		for s.in.Path(); s.in.Accept(","); {
			s.in.Path()
		}
	}
	if !s.in.Accept("nowait") && s.in.Accept("wait") {
		s.in.Next()
	}
	s.in.Accept("skip", "locked")
}

// predicate writes LIKE as a shift and ESCAPE as a bar: MySQL's own LIKE takes no sum or concatenation as a pattern.
func (s *session) predicate() {
	switch {
	case s.in.Accept("like"):
		s.write("<<")
	case s.in.Accept("not", "like"):
		s.write(">>")
	case s.in.Accept("is", "not", "distinct", "from"), s.in.Accept("is", "distinct", "from"):
		s.unsupported("IS DISTINCT FROM, which Oracle spells with DECODE,")
	case s.in.Accept("is", "null"):
		s.write("is null")
	case s.in.Accept("is", "not", "null"):
		s.write("is not null")
	case s.in.Sees("in") && !s.in.Ahead(1).Is("("):
		s.in.At++
		s.write("=")
	case s.in.Sees("not", "in") && !s.in.Ahead(2).Is("("):
		s.in.At += 2
		s.write("<>")
	default:
		s.write(s.in.Next().Text)
	}
}

// contextual writes a word that is a keyword only in certain company, and reports whether it was one here.
func (s *session) contextual(token lex.Token) bool {
	next := s.in.Peek()
	switch word := token.Text; {
	case word == "end" && s.cases > 0:
		s.cases--
		s.write(word)
	case word == "join" && (next.IsName() || next.IsAny("(", "table")), word == "using" && next.Is("("),
		word == "natural" && next.IsAny("join", "inner", "left", "right"):
		s.write(word)
	case word == "except" && next.IsAny("select", "(", "all"), word == "some" && s.in.Sees("(", "select"):
		s.write(word)
	case word == "escape" && next.Kind == lex.String:
		s.write("|")
	case word == "nulls" && s.in.AcceptAny("first", "last"):
		s.write(",")
		s.writeAtom(atom{token: token, role: nullsRole(next)})
	case word == "fetch" && s.in.AcceptAny("first", "next"):
		s.fetchFirst()
	case next.IsAny("join", "outer") && s.join(word):
	case word == "partition" && (next.Is("(") || s.in.Sees("for", "(")):
		s.write("partition (")
		s.writeAtom(atom{token: token, expr: ReadPartition(&s.in)})
		s.write(")")
	case word == "offset" && next.Text == "0" && s.in.Ahead(1).IsAny("row", "rows"):
		s.in.At += 2
	case word == pivotMark:
		s.writeAtom(atom{token: token, expr: readPivot(&s.in)})
	case (word == "rollup" || word == "cube") && next.Is("("), word == "grouping" && s.in.Accept("sets"):
		s.writeAtom(atom{token: token, expr: readGrouping(token, s.in.Group())})
	default:
		if what := refusedClause(word, next); what != "" {
			s.unsupported(what)
		}
		return false
	}
	return true
}

func nullsRole(word lex.Token) role {
	if word.Is("first") {
		return nullsFirst
	}
	return nullsLast
}

// join writes FULL JOIN, which MySQL lacks, as STRAIGHT_JOIN, which Oracle lacks.
func (s *session) join(word string) bool {
	switch word {
	case "full":
		s.in.Accept("outer")
		s.in.Expect("join")
		s.write("straight_join")
	case "left", "right":
		s.in.Accept("outer")
		s.write(word)
	case "inner", "cross":
		s.write(word)
	default:
		return false
	}
	return true
}

func refusedClause(word string, next lex.Token) string {
	switch {
	case word == "natural" && next.Is("full"):
		return "NATURAL FULL JOIN"
	case word == "start" && next.Is("with"):
		return "a hierarchical query (CONNECT BY)"
	case (word == "pivot" || word == "unpivot") && next.IsAny("(", "include", "exclude", "xml"):
		return "PIVOT or UNPIVOT of a join, or into XML,"
	case (word == "partition" || word == "subpartition") && next.IsAny("(", "for", "by"):
		return "a subpartition, or a partitioned outer join,"
	case (word == "xmltable" || word == "json_table" || word == "match_recognize") && next.Is("("), word == "model" && next.IsAny("dimension", "partition", "return"):
		return strings.ToUpper(word)
	case word == "lateral" && next.Is("("), (word == "cross" || word == "outer") && next.Is("apply"):
		return "a lateral join"
	case word == "at" && next.IsAny("time", "local"):
		return "AT TIME ZONE"
	case word == "offset" && next.Kind == lex.Number:
		return "OFFSET"
	}
	return ""
}

// fetchFirst writes the index of the row count's atom as a LIMIT.
func (s *session) fetchFirst() {
	count := atom{token: s.in.Peek(), expr: program.Int(1)}
	if count.token.Kind == lex.Number {
		count.expr = number(s.in.Next())
	} else if tokens := s.in.Until("row", "rows"); len(tokens) > 0 {
		count.expr = Expr(tokens)
	}
	if !s.in.AcceptAny("row", "rows") || !s.in.Accept("only") {
		s.unsupported("this form of FETCH FIRST")
	}
	s.write("limit " + strconv.Itoa(len(s.atoms)))
	s.atoms = append(s.atoms, count)
}
