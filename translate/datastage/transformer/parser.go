package transformer

import (
	"strings"

	"scd2hive/translate/program"
)

// parser has one method for each rank of operator, loosest first.
type parser struct {
	cursor
	scope Scope
	// filter selects the SQL-like comparisons of the Filter stage.
	filter     bool
	depth      int
	mixesAndOr bool
	assumed    []string
}

func (p *parser) nested(parse func() program.Expr) program.Expr {
	if p.depth++; p.depth > MaxDepth {
		p.fail("nested more than %d deep", MaxDepth)
		return program.Null()
	}
	e := parse()
	p.depth--
	return e
}

func (p *parser) expression() program.Expr { return p.nested(p.logical) }

func (p *parser) logical() program.Expr {
	left := p.negation()
	for afterOr := false; ; afterOr = true {
		if operands := p.operands(left, p.negation, asCondition, "and", "&"); operands != nil {
			left, p.mixesAndOr = program.AllOf(operands...), p.mixesAndOr || afterOr
		}
		operands := p.operands(left, p.negation, asCondition, "or", "!")
		if operands == nil {
			return left
		}
		left = program.AnyOf(operands...)
	}
}

// operands reads a run of one operator after first. It returns nil if the operator is not next.
func (p *parser) operands(first program.Expr, next func() program.Expr, as func(program.Expr) program.Expr, spellings ...string) []program.Expr {
	var operands []program.Expr
	for p.accept(spellings...) {
		if operands == nil {
			operands = append(operands, as(first))
		}
		operands = append(operands, as(next()))
	}
	return operands
}

// negation reads Not as a prefix. In a Transformer, Not( is a call and so binds tighter.
func (p *parser) negation() program.Expr {
	if p.peek().is("not") && (p.filter || !p.tokens[1].is("(")) {
		p.next()
		return p.not(asCondition(p.nested(p.negation)))
	}
	return p.comparison()
}

// not holds in a Filter for whatever fails the test, since no test is unknown there.
func (p *parser) not(test program.Expr) program.Expr {
	if operation, ok := test.(*program.Operation); p.filter && (!ok || operation.Op != program.IsNull) {
		return program.Apply(program.NotTrue, test)
	}
	return program.Apply(program.Not, test)
}

var comparisons = map[string]program.Op{
	"=": program.Equal, "==": program.Equal, "eq": program.Equal,
	"<>": program.NotEqual, "><": program.NotEqual, "#": program.NotEqual, "!=": program.NotEqual, "ne": program.NotEqual,
	"<": program.Less, "lt": program.Less, ">": program.Greater, "gt": program.Greater,
	"<=": program.LessOrEqual, "=<": program.LessOrEqual, "#>": program.LessOrEqual, "le": program.LessOrEqual,
	">=": program.GreaterOrEqual, "=>": program.GreaterOrEqual, "#<": program.GreaterOrEqual, "ge": program.GreaterOrEqual,
}

func (p *parser) comparison() program.Expr {
	left := p.concatenation()
	if p.filter {
		left = p.predicate(left)
	}
	for {
		if p.accept("matches", "match") {
			left = call("matches", asValue(left), asValue(p.concatenation()))
			continue
		}
		op, ok := comparisons[strings.ToLower(p.peek().text)]
		if !ok || p.peek().kind == stringToken {
			return left
		}
		p.next()
		left = p.compare(op, left, p.concatenation())
	}
}

func (p *parser) compare(op program.Op, left, right program.Expr) program.Expr {
	if tested := blankTested(asValue(left), right); tested != nil && (op == program.Equal || op == program.NotEqual) {
		return p.scope.unary(map[program.Op]string{program.Equal: "isnull", program.NotEqual: "isnotnull"}[op], tested)
	} else if tested != nil && op == program.Greater && isNumber(right, 0) {
		return p.scope.unary("isnotnull", tested)
	}
	return p.scope.test(p.scope.Formats.Compare(op, asValue(left), asValue(right)))
}

// predicate reads the Filter stage's IS, LIKE and BETWEEN after their first operand.
func (p *parser) predicate(left program.Expr) program.Expr {
	is := p.accept("is")
	negated := p.accept("not")
	var test program.Expr
	switch {
	case is && p.accept("null"):
		test = p.scope.test(program.Apply(program.IsNull, asValue(left)))
	case is && p.accept("true"):
		test = asCondition(left)
	case is && p.accept("false"):
		test = p.not(asCondition(left))
	case !is && p.accept("like"):
		test = p.like(asValue(left))
	case !is && p.accept("between"):
		from := p.compare(program.GreaterOrEqual, left, p.concatenation())
		p.expect("and")
		test = program.AllOf(from, p.compare(program.LessOrEqual, left, p.concatenation()))
	case is || negated:
		p.fail("unexpected %s", p.peek())
		return left
	default:
		return left
	}
	if negated {
		return p.not(test)
	}
	return test
}

func (p *parser) like(value program.Expr) program.Expr {
	pattern := asValue(p.concatenation())
	if literal, ok := pattern.(*program.Literal); ok && strings.ContainsAny(literal.Text, `*?[]^$\`) {
		p.fail("the pattern %q may be a regular expression", literal.Text)
	}
	return program.Apply(program.Like, value, pattern)
}

func (p *parser) concatenation() program.Expr {
	left := p.sum()
	if operands := p.operands(left, p.sum, p.asText, ":", "cat"); operands != nil {
		return concatenate(operands)
	}
	return left
}

func (p *parser) asText(e program.Expr) program.Expr {
	return p.scope.Formats.Convert(asValue(e), program.Type{Kind: program.TextType})
}

func (p *parser) sum() program.Expr {
	return p.arithmetic(p.product, map[string]program.Op{"+": program.Add, "-": program.Subtract})
}

func (p *parser) product() program.Expr {
	return p.arithmetic(p.signed, map[string]program.Op{"*": program.Multiply, "/": program.Divide})
}

func (p *parser) arithmetic(next func() program.Expr, operators map[string]program.Op) program.Expr {
	left := next()
	for {
		op, ok := operators[p.peek().text]
		if !ok || p.peek().kind != symbolToken {
			return left
		}
		p.next()
		left = calculate(op, asValue(left), asValue(next()))
	}
}

func (p *parser) signed() program.Expr {
	switch {
	case p.accept("-"):
		return negate(asValue(p.nested(p.signed)))
	case p.accept("+"):
		return asValue(p.nested(p.signed))
	}
	left := p.substring()
	for p.accept("**", "^") {
		exponent := p.substring
		if p.peek().is("-") {
			exponent = p.signed
		}
		left = call("pwr", asValue(left), asValue(exponent()))
	}
	return left
}

func (p *parser) substring() program.Expr {
	e := p.primary()
	for p.accept("[") {
		args := append([]program.Expr{p.asText(e)}, values(p.list("]"))...)
		// With three operands the brackets take fields: delimiter, first and count.
		name, ok := map[int]string{2: "right", 3: "substring", 4: "field"}[len(args)]
		if !ok {
			p.fail("square brackets take one to three operands")
		}
		e = p.scope.apply(name, args)
	}
	return e
}

func (p *parser) list(closing string) []program.Expr {
	if p.accept(closing) {
		return nil
	}
	list := []program.Expr{p.expression()}
	for p.accept(",") {
		list = append(list, p.expression())
	}
	p.expect(closing)
	return list
}

func (p *parser) primary() program.Expr {
	t := p.next()
	switch {
	case t.kind == numberToken:
		return number(t.text)
	case t.kind == referenceToken || t.kind == stringToken && p.filter:
		return p.scope.Substitute(t.text)
	case t.kind == stringToken:
		return program.Text(t.text)
	case t.is("("):
		e := p.expression()
		p.expect(")")
		return e
	case t.is("if"):
		return p.conditional()
	case t.kind == nameToken && p.accept("("):
		return p.function(strings.ToLower(t.text), p.list(")"))
	case t.kind == nameToken:
		return p.name(t.text)
	}
	p.fail("expected a value but found %s", t)
	return program.Null()
}

func (p *parser) conditional() program.Expr {
	result := &program.Case{}
	for more := true; more; more = p.accept("if") {
		cond := asTest(p.expression())
		p.expect("then")
		result.Whens = append(result.Whens, program.When{Cond: cond, Then: asValue(p.expression())})
		p.expect("else")
	}
	result.Else = asValue(p.expression())
	return result
}

func (p *parser) name(name string) program.Expr {
	if e := p.scope.Resolve(name); e != nil {
		return e
	}
	if e := systemValue(strings.ToLower(name)); e != nil {
		return e
	}
	p.fail("%s is not a known column, variable or parameter", name)
	return program.Null()
}
