package syntax

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

// unit parses an anonymous block, or the definition of a routine, a package or a trigger.
func (p *parser) unit(tokens []lex.Token) Statement {
	if last := tokens[len(tokens)-1]; !last.Is(";") {
		last.Kind, last.Text, last.Start = lex.Symbol, ";", last.Stop
		tokens = append(tokens, last)
	}
	tokens = withDirectivesAsTests(tokens)
	in := lex.NewReader(tokens)
	for in.AcceptAny("create", "or", "replace", "editionable", "noneditionable", "and", "compile", "resolve") {
		continue
	}
	var statement Statement
	err := lex.Catch(func() {
		switch {
		case in.Peek().IsAny("procedure", "function"):
			statement = p.routine(in)
		case in.Accept("package"):
			statement = p.packageUnit(in)
		case in.Accept("trigger"):
			statement = p.trigger(in)
		case in.Peek().IsAny("type", "java"):
			statement = &Harmless{Source: p.source(tokens[:min(in.At+3, len(tokens))]), Reason: "it only defines a type or a class"}
			in.Rest()
		default:
			statement = p.statement(in)
		}
		in.ExpectEnd()
	})
	if p.depth = 0; err != nil {
		return p.unreadBlock(tokens, err)
	}
	return statement
}

// withDirectivesAsTests reads $IF $$debug $THEN ... $END as an IF, whose flag is a parameter if anything depends on it.
func withDirectivesAsTests(tokens []lex.Token) []lex.Token {
	if !slices.ContainsFunc(tokens, func(token lex.Token) bool { return token.Is(lex.Mark("then")) || token.Is(lex.Mark("THEN")) }) {
		return tokens
	}
	var plain []lex.Token
	for _, token := range tokens {
		word := strings.Trim(strings.ToLower(lex.Spell(token.Text)), "#")
		if token.Kind != lex.Word || !lex.HasPlaceholder(token.Text) || !slices.Contains([]string{"if", "then", "elsif", "else", "end"}, word) {
			plain = append(plain, token)
			continue
		}
		token.Text = word
		if plain = append(plain, token); word == "end" {
			plain = append(plain, token, token)
			plain[len(plain)-2].Text, plain[len(plain)-1].Text, plain[len(plain)-1].Kind = "if", ";", lex.Symbol
		}
	}
	return plain
}

func (p *parser) unreadBlock(tokens []lex.Token, err *lex.Error) *Unread {
	if at := slices.IndexFunc(tokens, func(token lex.Token) bool { return token.Text == lex.Conflict }); at >= 0 {
		err = &lex.Error{Line: tokens[at].Line, Stop: tokens[at].Stop, Message: "it holds " + lex.Conflict}
	}
	unread := &Unread{Source: p.unreadSource(tokens, err), Mentions: mentions(tokens), Writes: countWrites(tokens) > 0, Updates: mayUpdate(tokens)}
	unread.Assigns = unread.Mentions
	unread.Notes = []finding.Finding{failure(err, unread.Line)}
	return unread
}

// body parses a routine's or a trigger's block. One that does not parse is a block of one Unread statement,
// so that it is still known by name, and the rest of its package is still read.
func (p *parser) body(in *lex.Reader, start int, parse func() *Block) *Block {
	var block *Block
	depth := p.depth
	err := lex.Catch(func() { block = parse() })
	if p.depth = depth; err == nil {
		return block
	}
	if depth > 1 {
		panic(err) // Only the outermost routine recovers, which keeps the work linear.
	}
	var blocks nesting
	for in.At = start; !in.Done() && !blocks.closedBy(in.Next()); {
		continue
	}
	return &Block{Body: []Statement{p.unreadBlock(in.Tokens[start:in.At], err)}}
}

func (p *parser) routine(in *lex.Reader) *Routine {
	start := in.At
	routine := &Routine{IsFunction: in.Next().Is("function")}
	name := tableName(in)
	routine.Schema, routine.Name = name.Schema, lex.Spell(name.Name)
	routine.Params = p.parameters(in)
	if in.Accept("return") {
		routine.Returns = typeRef(in)
	}
	in.Until("is", "as")
	routine.Source = p.source(in.Tokens[start:in.At])
	if !in.Accept(";") {
		in.Next()
		routine.Body = p.body(in, start, func() *Block { return p.block(in) })
	}
	return routine
}

func (p *parser) parameters(in *lex.Reader) []*Variable {
	if !in.Sees("(") {
		return nil
	}
	var parameters []*Variable
	for _, tokens := range lex.Split(in.Group()) {
		parameters = append(parameters, p.variable(tokens))
	}
	return parameters
}

func (p *parser) variable(tokens []lex.Token) *Variable {
	in := lex.NewReader(tokens)
	variable := &Variable{Source: p.source(tokens), Name: in.Name()}
	variable.Constant = in.Accept("constant")
	variable.In = in.Accept("in")
	variable.Out = in.Accept("out")
	variable.In = variable.In || !variable.Out
	in.Accept("nocopy")
	variable.Type = typeRef(in)
	if _ = in.Accept("not", "null") || in.Accept("null"); in.AcceptAny(":=", "default") {
		variable.Value = p.expr(in.Rest())
	}
	in.ExpectEnd()
	return variable
}

func typeRef(in *lex.Reader) TypeRef {
	if query.IsBuiltinType(in.Peek()) && !in.Ahead(1).IsAny(".", "%") {
		return TypeRef{Builtin: query.Type(in)}
	}
	ref := TypeRef{Path: query.Remote(in)}
	if in.Accept("%", "type") {
		ref.Anchor = OfValue
	} else if in.Accept("%", "rowtype") {
		ref.Anchor = OfRow
	}
	return ref
}

func (p *parser) packageUnit(in *lex.Reader) Statement {
	unit := &Package{IsBody: in.Accept("body"), Name: lex.Spell(tableName(in).Name)}
	in.Until("is", "as")
	unit.Source = p.source(in.Tokens[:in.At])
	in.Next()
	unit.Block = p.block(in)
	return unit
}

func (p *parser) declarations(in *lex.Reader, block *Block) {
	for !in.Peek().IsAny("begin", "end") {
		if in.Peek().IsAny("procedure", "function") {
			block.Declarations = append(block.Declarations, p.routine(in))
			continue
		}
		block.Autonomous = block.Autonomous || in.Sees("pragma", "autonomous_transaction")
		if in.Sees("pragma", "exception_init", "(") {
			p.script.Numbered[in.Ahead(3).Text] = true
		}
		tokens := in.Until()
		if in.Expect(";"); len(tokens) > 0 && !tokens[0].Is("pragma") {
			block.Declarations = append(block.Declarations, p.declaration(tokens))
		}
	}
}

// declaration gives a name whose declaration does not parse a value that cannot be used.
func (p *parser) declaration(tokens []lex.Token) (declaration Statement) {
	in := lex.NewReader(tokens)
	err := lex.Catch(func() {
		switch {
		case in.Accept("cursor"):
			declaration = p.cursor(in)
		case in.Ahead(2).Is("is") && in.AcceptAny("type", "subtype"):
			declaration = p.typeDeclaration(in)
		default:
			declaration = p.variable(tokens)
		}
	})
	if err == nil {
		return declaration
	}
	if slices.ContainsFunc(tokens, func(token lex.Token) bool { return token.Is("begin") }) || runsIntoWrite(tokens) {
		panic(err) // A missing semicolon has run the declaration into the statements.
	}
	return &Variable{Source: p.unreadSource(tokens, err), Name: tokens[0].Text, Value: &program.Refused{Finding: p.failureIn(tokens, err)}}
}

func (p *parser) cursor(in *lex.Reader) *Cursor {
	cursor := &Cursor{Source: p.source(in.Tokens), Name: in.Name(), Params: p.parameters(in)}
	if in.Until("is"); in.Accept("is") {
		cursor.Query = p.cursorQuery(in.Rest())
	}
	return cursor
}

func (p *parser) typeDeclaration(in *lex.Reader) *Type {
	declared := &Type{Name: in.Name()}
	switch in.Expect("is"); {
	case in.Accept("record"):
		declared.Fields = p.parameters(in)
	case in.Accept("ref", "cursor"):
	case in.Peek().IsAny("table", "varray", "varying"):
		in.Until("of")
		in.Expect("of")
		declared.IsCollection, declared.Base = true, typeRef(in)
	default:
		declared.Base = typeRef(in)
	}
	return declared
}

func (p *parser) trigger(in *lex.Reader) Statement {
	trigger := &Trigger{Name: lex.Spell(tableName(in).Name), Before: in.Sees("before"), New: "new", Old: "old"}
	for _, event := range in.Until("on") {
		trigger.OnInsert = trigger.OnInsert || event.Is("insert")
		trigger.OnUpdate = trigger.OnUpdate || event.Is("update")
		trigger.OnDelete = trigger.OnDelete || event.Is("delete")
		trigger.OfColumns = trigger.OfColumns || event.Is("of")
	}
	in.Expect("on")
	trigger.Table = tableName(in)
	for !in.Peek().IsAny("declare", "begin", "compound", "call") {
		switch {
		case in.Accept("for", "each", "row"):
			trigger.EachRow = true
		case in.Accept("new"):
			trigger.New = alias(in)
		case in.Accept("old"):
			trigger.Old = alias(in)
		case in.Accept("when"):
			trigger.When = p.expr(in.Group())
		default:
			in.Next()
		}
	}
	trigger.Source = p.source(in.Tokens[:in.At])
	trigger.Body = p.body(in, 0, func() *Block {
		if in.Peek().IsAny("compound", "call") {
			lex.Fail(lex.Unsupported, in.Peek(), "a compound or CALL trigger is not supported")
		}
		in.Accept("declare")
		return p.block(in)
	})
	return trigger
}
