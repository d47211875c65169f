package lex

import "fmt"

// MaxNesting is how deep parentheses, CASE expressions and PL/SQL blocks may nest.
const MaxNesting = 200

// Error says why tokens could not be read.
type Error struct {
	Line int32
	// Stop is where the token at fault ends, or 0.
	Stop    int32
	Message string
	Cause   Cause
}

// Cause is a class of Error.
type Cause uint8

// The causes of an error.
const (
	Malformed Cause = iota
	Unsupported
	PastLimit
)

func (e *Error) Error() string { return e.Message }

// Fail abandons parsing as far as the nearest Catch.
func Fail(cause Cause, at Token, format string, args ...any) {
	panic(&Error{Line: at.Line, Stop: at.Stop, Message: fmt.Sprintf(format, args...), Cause: cause})
}

// Catch runs a parser, and returns the error with which it called Fail.
func Catch(parse func()) (err *Error) {
	defer func() {
		if failure := recover(); failure != nil {
			var ours bool
			if err, ours = failure.(*Error); !ours {
				panic(failure)
			}
		}
	}()
	parse()
	return nil
}

// Reader steps through tokens for a recursive-descent parser. Its Expect methods Fail.
type Reader struct {
	Tokens []Token
	At     int
}

// NewReader returns a reader at the first token.
func NewReader(tokens []Token) *Reader { return &Reader{Tokens: tokens} }

// Done reports whether no token is left.
func (r *Reader) Done() bool { return r.At >= len(r.Tokens) }

// Peek returns the next token.
func (r *Reader) Peek() Token { return r.Ahead(0) }

// Ahead returns the token n after the next one. Outside the tokens it is of kind End.
func (r *Reader) Ahead(n int) Token {
	if i := r.At + n; i >= 0 && i < len(r.Tokens) {
		return r.Tokens[i]
	}
	if len(r.Tokens) == 0 {
		return Token{}
	}
	return Token{Line: r.Tokens[len(r.Tokens)-1].Line}
}

// Next returns the next token and passes it.
func (r *Reader) Next() Token {
	if r.Done() {
		r.Unexpected()
	}
	r.At++
	return r.Tokens[r.At-1]
}

// Sees reports whether these keywords or symbols come next.
func (r *Reader) Sees(texts ...string) bool {
	if r.At+len(texts) > len(r.Tokens) {
		return false
	}
	for i, text := range texts {
		if !r.Tokens[r.At+i].Is(text) {
			return false
		}
	}
	return true
}

// Accept passes these keywords or symbols if they come next.
func (r *Reader) Accept(texts ...string) bool {
	seen := r.Sees(texts...)
	if seen {
		r.At += len(texts)
	}
	return seen
}

// AcceptAny passes the next token if it is one of these.
func (r *Reader) AcceptAny(texts ...string) bool {
	seen := r.Peek().IsAny(texts...)
	if seen {
		r.At++
	}
	return seen
}

// Expect passes these keywords or symbols.
func (r *Reader) Expect(texts ...string) {
	for _, text := range texts {
		if !r.Accept(text) {
			Fail(Malformed, r.Peek(), "expected %q but found %s", text, r.Peek().Describe())
		}
	}
}

// ExpectEnd checks that no token is left.
func (r *Reader) ExpectEnd() {
	if !r.Done() {
		r.Unexpected()
	}
}

// Unexpected fails at the next token.
func (r *Reader) Unexpected() { Fail(Malformed, r.Peek(), "did not expect %s", r.Peek().Describe()) }

// Name reads one name that holds no placeholder.
func (r *Reader) Name() string {
	if HasPlaceholder(r.Peek().Text) && r.Peek().IsName() {
		Fail(Unsupported, r.Peek(), "the name %s is known only when the job runs", r.Peek().Describe())
	}
	return r.anyName()
}

func (r *Reader) anyName() string {
	if !r.Peek().IsName() {
		Fail(Malformed, r.Peek(), "expected a name but found %s", r.Peek().Describe())
	}
	return r.Next().Text
}

// Path reads names joined by dots. They may hold placeholders.
func (r *Reader) Path() []string {
	path := []string{r.anyName()}
	for r.Sees(".") && (r.Ahead(1).Kind == Word || r.Ahead(1).Kind == Quoted) {
		path = append(path, r.Ahead(1).Text)
		r.At += 2
	}
	return path
}

// Rest passes and returns all remaining tokens.
func (r *Reader) Rest() []Token {
	rest := r.Tokens[r.At:]
	r.At = len(r.Tokens)
	return rest
}

// Until passes and returns the tokens before the first stop outside parentheses and CASE, or before the end.
// A semicolon and an unmatched closing parenthesis always stop it.
func (r *Reader) Until(stops ...string) []Token {
	start, parentheses, cases := r.At, 0, 0
	for ; r.At < len(r.Tokens); r.At++ {
		token := &r.Tokens[r.At]
		if token.Kind != Word && token.Kind != Symbol || r.At > start && r.Tokens[r.At-1].Is(".") {
			continue
		}
		switch {
		case token.Text == ";", parentheses == 0 && (token.Text == ")" || cases == 0 && token.IsAny(stops...)):
			return r.Tokens[start:r.At]
		case token.Text == "(":
			parentheses++
		case token.Text == ")":
			parentheses--
		case token.Text == "case":
			cases++
		case token.Text == "end" && cases > 0:
			cases--
		}
	}
	return r.Tokens[start:]
}

// Group passes a pair of parentheses and returns what is between them.
func (r *Reader) Group() []Token {
	r.Expect("(")
	inside := r.Until()
	r.Expect(")")
	return inside
}

// Split cuts a list at its own commas.
func Split(tokens []Token) [][]Token {
	var items [][]Token
	for r := NewReader(tokens); len(tokens) > 0; r.Expect(",") {
		if items = append(items, r.Until(",")); r.Done() {
			break
		}
	}
	return items
}
