package syntax

import (
	"slices"
	"strings"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

func (p *parser) nest(at lex.Token) {
	if p.depth++; p.depth > lex.MaxNesting {
		lex.Fail(lex.PastLimit, at, "PL/SQL nests deeper than %d levels", lex.MaxNesting)
	}
}

// block reads from the declarations to the semicolon after END.
func (p *parser) block(in *lex.Reader) *Block {
	p.nest(in.Peek())
	block := &Block{Source: Source{Line: int(in.Peek().Line)}}
	p.declarations(in, block)
	if in.Accept("begin") {
		block.Body = p.statements(in)
	}
	if in.Accept("exception") {
		for in.Sees("when") {
			block.Handlers = append(block.Handlers, p.handler(in))
		}
	}
	p.end(in)
	return block
}

// end reads END, the given words, perhaps a name, and the semicolon.
func (p *parser) end(in *lex.Reader, words ...string) {
	in.Expect("end")
	if in.Expect(words...); in.Peek().IsName() && !in.Peek().IsAny("if", "loop") {
		in.Path()
	}
	in.Expect(";")
	p.depth--
}

func (p *parser) handler(in *lex.Reader) *Handler {
	start, handler := in.At, &Handler{}
	for in.AcceptAny("when", "or") {
		handler.Exceptions = append(handler.Exceptions, columnName(in))
	}
	in.Expect("then")
	handler.Body = p.statements(in)
	handler.Source = p.source(in.Tokens[start:in.At])
	handler.Text = Masking{}.Mask(handler.Text)
	return handler
}

func (p *parser) statements(in *lex.Reader) []Statement {
	var statements []Statement
	for !in.Peek().IsAny("end", "exception", "when", "else", "elsif") {
		if !in.Accept(";") {
			statements = append(statements, p.statement(in))
		}
	}
	return statements
}

func (p *parser) statement(in *lex.Reader) Statement {
	label := ""
	if in.Accept("<<") {
		label = in.Name()
		in.Expect(">>")
	}
	switch {
	case in.Accept("declare"), in.Sees("begin"):
		block := p.block(in)
		block.Label = label
		return block
	case in.Peek().IsAny("loop", "while", "for", "forall"):
		loop := p.loop(in)
		loop.Label = label
		return loop
	case label != "":
		return &Label{Name: label}
	case in.Sees("if"):
		return p.branches(in, nil, "if")
	case in.Accept("case"):
		var subject program.Expr
		if !in.Sees("when") {
			subject = p.expr(in.Until("when"))
		}
		return p.branches(in, subject, "case")
	}
	tokens := in.Until()
	in.Expect(";")
	if len(tokens) == 0 {
		in.Unexpected()
	}
	return p.simple(tokens)
}

// branches reads the arms of IF or CASE.
func (p *parser) branches(in *lex.Reader, subject program.Expr, closer string) Statement {
	p.nest(in.Peek())
	var first []Statement
	otherwise := &first
	for first == nil || in.Sees("elsif") || closer == "case" && in.Sees("when") {
		start := in.At
		in.Next()
		arm := &If{Cond: p.expr(in.Until("then"))}
		if in.Expect("then"); subject != nil {
			arm.Cond = program.Apply(program.Equal, subject, arm.Cond)
		}
		arm.Source = p.source(in.Tokens[start:in.At])
		arm.Then = p.statements(in)
		*otherwise, otherwise = []Statement{arm}, &arm.Else
	}
	if in.Accept("else") {
		*otherwise = p.statements(in)
	} else if closer == "case" {
		*otherwise = []Statement{&Raise{Source: *first[0].Origin(), Exception: "case_not_found"}}
	}
	p.end(in, closer)
	return first[0]
}

func (p *parser) loop(in *lex.Reader) *Loop {
	p.nest(in.Peek())
	start, loop := in.At, &Loop{}
	switch {
	case in.Accept("forall"):
		p.iteration(loop, in, "insert", "update", "delete", "merge", "execute", "save")
		loop.SavesExceptions = in.Accept("save", "exceptions")
		loop.Source = p.source(in.Tokens[start:in.At])
		loop.Body = []Statement{p.statement(in)}
		p.depth--
		return loop
	case in.Accept("for"):
		p.iteration(loop, in, "loop")
	case in.Accept("while"):
		loop.While = p.expr(in.Until("loop"))
	}
	in.Expect("loop")
	loop.Source = p.source(in.Tokens[start:in.At])
	loop.Body = p.statements(in)
	p.end(in, "loop")
	return loop
}

func (p *parser) iteration(loop *Loop, outer *lex.Reader, stops ...string) {
	loop.Index = outer.Name()
	outer.Expect("in")
	in := lex.NewReader(outer.Until(stops...))
	if in.Accept("indices", "of") {
		loop.Collection = p.expr(in.Rest())
		return
	}
	loop.Reverse = in.Accept("reverse")
	first := in.Until("..")
	switch {
	case in.Accept(".."):
		loop.From, loop.To = p.expr(first), p.expr(in.Rest())
	case len(first) > 0 && first[0].Is("("):
		loop.Query = p.cursorQuery(first)
	default:
		loop.Cursor = call(first)
	}
}

// call parses a name with or without arguments.
func call(tokens []lex.Token) *program.Call {
	switch e := query.Expr(tokens).(type) {
	case *program.Call:
		return e
	case *query.Name:
		return &program.Call{Name: strings.Join(e.Path, ".")}
	}
	lex.Fail(lex.Malformed, tokens[0], "no statement starts with %s", tokens[0].Describe())
	return nil
}

func callStatement(in *lex.Reader) Statement { return &Call{Call: call(in.Rest())} }

// simple parses a statement that holds no others.
func (p *parser) simple(tokens []lex.Token) Statement {
	return p.attempt(tokens, func(in *lex.Reader) Statement {
		if at := slices.IndexFunc(tokens, func(token lex.Token) bool { return token.Is(":=") }); at > 0 {
			in.Rest()
			if runsIntoWrite(tokens) {
				lex.Fail(lex.Malformed, tokens[at], "a semicolon is missing")
			}
			return &Assign{Target: query.Expr(tokens[:at]), Value: p.expr(tokens[at+1:])}
		}
		if in.Peek().IsAny("select", "with", "insert", "update", "delete", "merge", "commit", "rollback", "savepoint",
			"lock", "set", "truncate", "call") && !in.Ahead(1).Is(".") {
			return p.sqlStatement(in)
		}
		return p.procedural(in)
	})
}

func (p *parser) procedural(in *lex.Reader) Statement {
	switch {
	case in.Accept("null"):
		return &Block{}
	case in.Peek().IsAny("exit", "continue"):
		return p.exit(in)
	case in.Accept("return"):
		if in.Done() {
			return &Return{}
		}
		return &Return{Value: p.expr(in.Rest())}
	case in.Accept("raise"):
		if in.Done() {
			return &Raise{}
		}
		return &Raise{Exception: columnName(in)}
	case in.Accept("goto"):
		return &Goto{Label: in.Name()}
	case in.Accept("open"):
		return p.open(in)
	case in.Accept("fetch"):
		fetch := &Fetch{Cursor: in.Path(), Into: into(in, "limit"), Limited: in.Sees("limit")}
		in.Rest()
		return fetch
	case in.Accept("close"):
		in.Path()
		return &Harmless{Reason: "it closes a cursor"}
	case in.Accept("execute", "immediate"):
		return p.executeImmediate(in)
	}
	return callStatement(in)
}

func (p *parser) exit(in *lex.Reader) Statement {
	exit := &Exit{Continue: in.Next().Is("continue")}
	if in.Peek().IsName() {
		exit.Label = in.Name()
	}
	if in.Accept("when") {
		exit.When = p.expr(in.Rest())
	}
	return exit
}

func (p *parser) open(in *lex.Reader) Statement {
	open := &Open{Cursor: call(in.Until("for"))}
	switch {
	case !in.Accept("for"):
	case in.Peek().IsAny("select", "with") || in.Sees("(", "select"):
		open.Query = p.cursorQuery(in.Rest())
	default:
		open.Dynamic = p.expr(in.Until("using"))
		open.Using = p.using(in)
	}
	return open
}

func (p *parser) executeImmediate(in *lex.Reader) Statement {
	execute := &Execute{SQL: p.expr(in.Until("into", "bulk", "using", "returning"))}
	if in.Peek().IsAny("into", "bulk") {
		execute.Into = into(in, "using")
	}
	execute.Using = p.using(in)
	return execute
}

func (p *parser) using(in *lex.Reader) []program.Expr {
	var arguments []program.Expr
	for more := in.Accept("using"); more; more = in.Accept(",") {
		if in.Accept("in"); in.Sees("out") {
			lex.Fail(lex.Unsupported, in.Peek(), "an OUT argument of dynamic SQL is not supported")
		}
		arguments = append(arguments, p.expr(in.Until(",", "returning")))
	}
	return arguments
}
