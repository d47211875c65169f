// Package query parses Oracle queries and expressions with TiDB's parser, and is its only importer.
//
// That parser speaks MySQL and misreads some Oracle text without complaint, so it never sees the user's. Each name,
// literal and piece of Oracle-only syntax becomes a numbered atom, each operator is respelled as one of the same
// rank, and the tree that comes back must use every atom exactly once.
//
// The trees are program trees with the extra nodes declared here, which stand for names that are not yet resolved.
package query

import (
	"sync"

	"github.com/pingcap/tidb/pkg/parser"
	"github.com/pingcap/tidb/pkg/parser/ast"
	_ "github.com/pingcap/tidb/pkg/parser/test_driver" // The parser needs some driver for values.

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// MaxTokens is the longest query or expression that is read.
const MaxTokens = 200_000

// unresolved lets a node stand where a program.Expr does.
type unresolved struct{ program.Expr }

// Name is a column, a variable, a pseudocolumn, a placeholder or a call with no arguments.
type Name struct {
	unresolved
	Path []string
	// Outer is the (+) mark.
	Outer bool
}

// Bind is :name, or :new.field in a trigger.
type Bind struct {
	unresolved
	Name, Field string
	// Position counts the binds before it in its text.
	Position int
}

// Field is a field of a collection's element, as in rows(i).id.
type Field struct {
	unresolved
	Of   *program.Call
	Name string
}

// Attribute is cursor%name.
type Attribute struct {
	unresolved
	Cursor []string
	Name   string
}

// NamedArg is name => value among a call's arguments.
type NamedArg struct {
	unresolved
	Name  string
	Value program.Expr
}

// Select parses a query. Like the functions below, it reports errors through lex.Fail.
func Select(tokens []lex.Token) program.Query {
	return parse("", tokens, (*session).query)
}

// From parses what could follow FROM.
func From(tokens []lex.Token) program.Relation {
	return parse("select * from ", tokens, func(s *session, node ast.Node) program.Relation {
		return s.relation(s.plainSelect(node).From.TableRefs)
	})
}

// List parses expressions that commas separate.
func List(tokens []lex.Token) []program.Expr {
	return parse("do ", tokens, func(s *session, node ast.Node) []program.Expr {
		return s.exprs(node.(*ast.DoStmt).Exprs)
	})
}

// Expr parses one value or condition.
func Expr(tokens []lex.Token) program.Expr {
	list := List(tokens)
	if len(list) != 1 {
		lex.Fail(lex.Malformed, tokens[0], "expected one expression but found a list")
	}
	return list[0]
}

// session holds a parser and its buffers, which are costly to make.
type session struct {
	parser *parser.Parser
	in     lex.Reader
	out    []byte
	// sources holds, for each byte of out that starts a word, the index of the token that it stands for.
	sources []source
	atoms   []atom
	depth   int
	cases   int
	// size counts the nodes converted, each as often as the tree uses it.
	size int
	with []namedQuery
}

var sessions = sync.Pool{New: func() any { return &session{parser: parser.New()} }}

func parse[T any](prefix string, tokens []lex.Token, convert func(*session, ast.Node) T) T {
	if len(tokens) == 0 {
		lex.Fail(lex.Malformed, lex.Token{}, "an expression or a query is missing")
	}
	if len(tokens) > MaxTokens {
		lex.Fail(lex.PastLimit, tokens[0], "the statement has more than %d tokens", MaxTokens)
	}
	// Clauses that are parsed on their own nest without the session's count.
	depth := 0
	for i := range tokens {
		if tokens[i].Is(")") {
			depth--
		} else if tokens[i].Is("(") {
			if depth++; depth > lex.MaxNesting {
				lex.Fail(lex.PastLimit, tokens[i], "the statement nests deeper than %d levels", lex.MaxNesting)
			}
		}
	}
	s := sessions.Get().(*session)
	defer sessions.Put(s)
	*s = session{parser: s.parser, in: lex.Reader{Tokens: withHavingLast(withPivotsAsBlocks(withCountersSpelled(tokens)))}, out: append(s.out[:0], prefix...), sources: s.sources[:0], atoms: s.atoms[:0]}
	s.respell()
	s.in.ExpectEnd()
	result := convert(s, s.tree(prefix))
	s.checkConservation()
	return result
}

func (s *session) tree(prefix string) ast.Node {
	// A lone operand, as most values in SET and VALUES are, has no structure to find.
	if prefix == "do " && len(s.sources) == 1 && len(s.atoms) == 1 {
		return &ast.DoStmt{Exprs: []ast.ExprNode{&ast.ColumnNameExpr{Name: &ast.ColumnName{Name: ast.CIStr{O: "k0"}}}}}
	}
	statements, _, err := s.parser.ParseSQL(string(s.out))
	if err != nil {
		s.failAtParserError(err)
	}
	if len(statements) == 0 { // A clause that is left out, such as FOR UPDATE, was all there was.
		lex.Fail(lex.Malformed, s.in.Tokens[0], "an expression or a query is missing")
	}
	return statements[0]
}

func (s *session) checkConservation() {
	for i := range s.atoms {
		if a := &s.atoms[i]; a.uses != 1 {
			lex.Fail(lex.Unsupported, a.token, "the part at %s could not be read without loss", a.token.Describe())
		}
	}
}
