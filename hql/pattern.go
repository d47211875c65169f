package hql

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Format builds a tree from Hive text in which {1}, {2} and so on stand for the arguments, and {2...} in a list for all
// from the second. The pattern is the program's own, and must not hold users' text: one that is malformed panics.
func Format(pattern string, args ...Expr) Expr {
	parsed, known := patterns.Load(pattern)
	if !known {
		p := patternParser{pattern: pattern, tokens: patternToken.FindAllString(pattern, -1)}
		parsed = p.expr(disjunction)
		p.expect("")
		patterns.Store(pattern, parsed)
	}
	return parsed.(Expr).filled(args)
}

var (
	patterns     sync.Map
	patternToken = regexp.MustCompile(`'(?:[^'\\]|\\.)*'|\{\d+(?:\.\.\.)?\}|\d[\w.]*|\w+(?:\.(?:\w+|\*))?|<=>|<>|<=|>=|\S`)
	// verbatimToken finds the arguments and the hivevars in a user's text.
	verbatimToken = regexp.MustCompile(`\{(\d\d?)\}|\$\{hivevar:([^}]*)\}`)
)

// A hole's alias holds its number, and its text this if it takes the rest of the arguments.
const restOfArgs = "..."

func (e Expr) filled(args []Expr) Expr {
	switch {
	case !e.has(anyHole):
		return e
	case e.kind == holeNode:
		return args[e.holeIndex()]
	}
	changed := *e.node
	changed.args = make([]Expr, 0, len(e.args))
	for _, arg := range e.args {
		if arg.kind == holeNode && arg.text == restOfArgs {
			changed.args = append(changed.args, args[arg.holeIndex():]...)
		} else {
			changed.args = append(changed.args, arg.filled(args))
		}
	}
	return finish(changed)
}

func (e Expr) holeIndex() int {
	number, _ := strconv.Atoi(e.alias)
	return number - 1
}

// Verbatim is Hive text that a user wrote, in which {1}, {2} and so on stand for the arguments that there are.
func Verbatim(text string, args ...Expr) Expr {
	var parts []Expr
	done := 0
	for _, at := range verbatimToken.FindAllStringSubmatchIndex(text, -1) {
		var part Expr
		if at[2] < 0 {
			part = finish(node{kind: hivevarNode, text: text[at[4]:at[5]], alias: unquoted})
		} else if number, _ := strconv.Atoi(text[at[2]:at[3]]); number >= 1 && number <= len(args) {
			part = args[number-1]
		} else {
			continue
		}
		parts, done = append(parts, apply(wordNode, text[done:at[0]]), part), at[1]
	}
	return apply(verbatimNode, VerbatimOp, append(parts, apply(wordNode, text[done:]))...)
}

// unquoted is the alias of a hivevar in a user's text, which has its own quotes.
const unquoted = "unquoted"

// Arity is the number of arguments that a text for Verbatim calls for.
func Arity(text string) int {
	highest := 0
	for _, match := range verbatimToken.FindAllStringSubmatch(text, -1) {
		number, _ := strconv.Atoi(match[1])
		highest = max(highest, number)
	}
	return highest
}

type patternParser struct {
	pattern string
	tokens  []string
}

func (p *patternParser) peek() string {
	if len(p.tokens) == 0 {
		return ""
	}
	return p.tokens[0]
}

func (p *patternParser) next() string {
	token := p.peek()
	p.tokens = p.tokens[min(1, len(p.tokens)):]
	return token
}

func (p *patternParser) accept(token string) bool {
	found := p.peek() == token
	if found {
		p.next()
	}
	return found
}

func (p *patternParser) expect(token string) {
	if !p.accept(token) {
		panic(fmt.Sprintf("the pattern %q has %q in place of %q", p.pattern, p.peek(), token))
	}
}

// expr reads operators that bind no more loosely than limit.
func (p *patternParser) expr(limit binding) Expr {
	left := p.operand()
	for {
		operator := p.peek()
		if binds := bindingOf(operator); binds == atom || binds > limit {
			return left
		}
		switch p.next(); operator {
		case "is":
			if operator = "is null"; p.accept("not") {
				operator = "is not null"
			}
			p.expect("null")
			left = apply(postfixNode, operator, left)
		case "in":
			p.expect("(")
			left = apply(inNode, operator, append([]Expr{left}, p.list()...)...)
		case "between":
			low := p.expr(sum)
			p.expect("and")
			left = apply(betweenNode, operator, left, low, p.expr(sum))
		default:
			left = Infix(left, operator, p.expr(bindingOf(operator)-1))
		}
	}
}

// list reads up to and including the closing bracket.
func (p *patternParser) list() []Expr {
	var list []Expr
	for !p.accept(")") {
		if len(list) > 0 {
			p.expect(",")
		}
		list = append(list, p.expr(disjunction))
	}
	return list
}

func (p *patternParser) operand() Expr {
	e := p.primary()
	if p.accept("[") {
		e = apply(indexNode, "", e, p.expr(disjunction))
		p.expect("]")
	}
	return e
}

func (p *patternParser) primary() Expr {
	switch token := p.next(); {
	case token == "(":
		defer p.expect(")")
		return p.expr(disjunction)
	case token == "not":
		return apply(prefixNode, "not ", p.expr(negation))
	case token == "distinct":
		return apply(clauseNode, token, p.expr(disjunction))
	case token == "-" && isDigit(p.peek()):
		return Number(token + p.next())
	case token == "-":
		return apply(prefixNode, token, p.operand())
	case token == "interval":
		amount := p.primary()
		return apply(intervalNode, p.next(), amount)
	case token == "case":
		return p.searchedCase()
	case token == "cast":
		return p.cast()
	case strings.HasPrefix(token, "'"):
		return patternText(token[1 : len(token)-1])
	case strings.HasPrefix(token, "{"):
		number := strings.Trim(token, "{.}")
		return finish(node{kind: holeNode, alias: number, text: token[1+len(number) : len(token)-1]})
	case isDigit(token), strings.HasSuffix(token, "*"), slices.Contains([]string{"null", "true", "false"}, token):
		return Number(token)
	case !isWord(strings.Replace(token, ".", "", 1)):
		panic(fmt.Sprintf("the pattern %q has %q in place of an operand", p.pattern, token))
	case p.accept("("):
		return Call(token, p.list()...)
	default:
		if alias, column, qualified := strings.Cut(token, "."); qualified {
			return Ref(alias, column)
		}
		return Ref("", token)
	}
}

func (p *patternParser) searchedCase() Expr {
	var parts []Expr
	for p.accept("when") {
		parts = append(parts, p.expr(disjunction))
		p.expect("then")
		parts = append(parts, p.expr(disjunction))
	}
	if p.accept("else") {
		parts = append(parts, p.expr(disjunction))
	}
	p.expect("end")
	return Case(parts...)
}

func (p *patternParser) cast() Expr {
	p.expect("(")
	value := p.expr(disjunction)
	p.expect("as")
	hiveType := p.next()
	for sized := p.peek() == "("; sized && !strings.HasSuffix(hiveType, ")") && p.peek() != ""; {
		hiveType += p.next()
	}
	p.expect(")")
	return Cast(value, hiveType)
}

func isDigit(token string) bool { return token != "" && '0' <= token[0] && token[0] <= '9' }

func patternText(spelling string) Expr {
	if name, isHivevar := strings.CutPrefix(spelling, "${hivevar:"); isHivevar {
		return Hivevar(strings.TrimSuffix(name, "}"))
	}
	value, err := strconv.Unquote(`"` + spelling + `"`)
	if err != nil {
		panic(fmt.Sprintf("the literal '%s' of a pattern: %v", spelling, err))
	}
	return Text(value)
}
