package syntax

import (
	"maps"
	"slices"
	"strings"
	"unicode"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/program"
)

func note(code finding.Code, line int, message string) finding.Finding {
	return code.At(finding.Place{Line: line}, message)
}

func (p *parser) source(tokens []lex.Token) Source {
	if len(tokens) == 0 {
		return Source{}
	}
	text, _ := p.lexer.Source(tokens[0].Start, tokens[len(tokens)-1].Stop)
	if p.hasSecrets || p.lexer.Marked || p.lexer.Expanded {
		text = excerpt(text)
	}
	return Source{Line: int(tokens[0].Line), Text: strings.ReplaceAll(text, "\r\n", "\n")}
}

// Words returns the distinct names in a text, in lower case and in order.
func Words(text string) []string {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_$#", r)
	}) {
		words[word] = true
	}
	return slices.Sorted(maps.Keys(words))
}

// mentions returns the names in tokens, also those within text literals.
func mentions(tokens []lex.Token) []string {
	var names []string
	for _, token := range tokens {
		if token.IsName() {
			names = append(names, token.Text)
		} else if token.Kind == lex.String {
			names = append(names, Words(token.Text)...)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func failure(err *lex.Error, fallbackLine int) finding.Finding {
	line := max(int(err.Line), fallbackLine)
	switch err.Cause {
	case lex.Unsupported:
		return note(finding.Unsupported, line, err.Message)
	case lex.PastLimit:
		return note(finding.LimitExceeded, line, err.Message)
	default:
		return note(finding.UnparsedStatement, line, "the statement does not parse: "+err.Message)
	}
}

// attempt parses a statement, or says what the statement may have done.
func (p *parser) attempt(tokens []lex.Token, parse func(*lex.Reader) Statement) Statement {
	var statement Statement
	in, depth := lex.NewReader(tokens), p.depth
	err := lex.Catch(func() {
		statement = parse(in)
		in.ExpectEnd()
	})
	if p.depth = depth; err != nil {
		return p.unread(tokens, err)
	}
	source := statement.Origin()
	notes := source.Notes
	*source = p.source(tokens)
	source.Notes, source.Comment = notes, p.commentAbove(tokens[0])
	switch statement.(type) {
	case *Harmless:
		source.Text = Masking{}.Mask(source.Text)
	case *Execute:
		source.Text = maskQuoted(source.Text)
	}
	return statement
}

func (p *parser) unread(tokens []lex.Token, err *lex.Error) *Unread {
	unread := &Unread{Source: p.unreadSource(tokens, err), Mentions: mentions(tokens), Assigns: assigned(tokens)}
	why := failure(err, unread.Line)
	writes, creates := countWrites(tokens), tokens[0].Is("create")
	has := func(word string) bool { return hasWord(tokens, word) }
	unread.Writes, unread.Updates = writes > 0 || creates && has("table") && has("select"), mayUpdate(tokens)
	switch target := soleTarget(tokens); {
	case writes == 0 && tokens[0].IsAny("select", "with", "(") && !has("into"), writes == 0 && creates && has("view"):
		why.Code, unread.Mentions = finding.StatementSkipped, nil
		if creates {
			unread.View = viewName(tokens)
		}
	case tokens[0].IsAny("select", "fetch") && writes == 0:
		unread.Mentions = nil
	case target != "" && (tokens[0].Is("alter") && err.Cause == lex.Malformed || creates && !has("select")):
		why.Code, unread.Mentions = finding.UnparsedDefinition, []string{target}
	case target != "" && writes <= 1:
		unread.Mentions = []string{target}
	case writes == 0 && !creates && harmlessVerbs[tokens[0].Text] == "" && !tokens[0].IsAny("alter", "drop", "rename", "flashback"):
		unread.WritesUnknown = true
	}
	if tokens[len(tokens)-1].IsEndless() {
		why, unread.WritesUnknown = failure(err, unread.Line), true
	}
	unread.Notes = []finding.Finding{why}
	return unread
}

func hasWord(tokens []lex.Token, word string) bool {
	return slices.ContainsFunc(tokens, func(token lex.Token) bool { return token.Is(word) })
}

// mayUpdate reports whether tokens that do not parse hold an UPDATE, or a MERGE that has one.
func mayUpdate(tokens []lex.Token) bool {
	return hasWord(tokens, "update") && hasWord(tokens, "set") && countWrites(tokens) > 0
}

// viewName returns the bare name that CREATE VIEW gives, if it can be read.
func viewName(tokens []lex.Token) string {
	in, name := lex.NewReader(tokens), ""
	if in.Until("view"); lex.Catch(func() { in.Expect("view"); name = tableName(in).Name }) != nil {
		return ""
	}
	return name
}

// countWrites counts the statements that write, in case a missing semicolon has run two together.
func countWrites(tokens []lex.Token) int {
	count := 0
	for i, token := range tokens {
		continues := i > 0 && (tokens[i-1].IsAny("then", "for", "on") && !tokens[0].IsAny("begin", "declare") ||
			i+1 < len(tokens) && tokens[i+1].Is("where"))
		continues = continues || i > 0 && tokens[i-1].Is(".")
		if token.IsAny(writeVerbs...) && !continues || token.Kind == lex.String && hidesWrite(token.Text) {
			count++
		}
	}
	return count
}

// runsIntoWrite is countWrites for PL/SQL, whose literals may well hold statements.
func runsIntoWrite(tokens []lex.Token) bool {
	return countWrites(slices.DeleteFunc(slices.Clone(tokens), func(token lex.Token) bool { return token.Kind == lex.String })) > 0
}

// soleTarget returns the bare name of the one table that a statement's opening words say it changes.
func soleTarget(tokens []lex.Token) string {
	in := lex.NewReader(tokens)
	if slices.ContainsFunc(tokens, func(token lex.Token) bool { return token.IsAny("exchange", "rename") }) {
		return ""
	}
	opens := in.Accept("insert", "into") || in.Accept("merge", "into") || in.Accept("update") || in.Accept("delete", "from") ||
		in.Accept("delete") || in.Accept("create", "table") || in.Accept("alter", "table") ||
		in.Accept("create", "global", "temporary", "table")
	if !opens || !in.Peek().IsName() {
		return ""
	}
	if path := in.Path(); in.Peek().Kind != lex.Invalid && !in.Sees(".") {
		return path[len(path)-1]
	}
	return ""
}

// assigned returns the names that a statement may set: those after INTO or before :=, or any of a call.
func assigned(tokens []lex.Token) []string {
	var names []string
	collecting := !tokens[0].IsAny("select", "with", "insert", "update", "delete", "merge")
	for i, token := range tokens {
		switch {
		case token.Is("into"):
			collecting = i > 1
		case token.IsAny("from", ":="):
			collecting = false
		case collecting && token.IsName():
			names = append(names, token.Text)
		}
	}
	return names
}

// expr parses an expression of PL/SQL. One that does not parse matters only where its value is needed.
func (p *parser) expr(tokens []lex.Token) program.Expr {
	var e program.Expr
	if err := lex.Catch(func() { e = query.Expr(tokens) }); err != nil {
		return &program.Refused{Finding: failure(err, 0)}
	}
	return e
}

func (p *parser) cursorQuery(tokens []lex.Token) program.Query {
	var q program.Query
	if err := lex.Catch(func() { q = query.Select(tokens) }); err != nil {
		return &UnreadQuery{Finding: p.failureIn(tokens, err)}
	}
	return q
}

func (p *parser) failureIn(tokens []lex.Token, err *lex.Error) finding.Finding {
	source := p.unreadSource(tokens, err)
	why := failure(err, source.Line)
	why.Excerpt = source.Text
	return why
}

// Query parses a text that is one query. It returns an *UnreadQuery if it is not.
func Query(text string, options lex.Options) program.Query {
	p := newParser(text, options, newScript())
	return p.cursorQuery(p.fragment())
}

// Expr parses a text that is one expression. It returns a *program.Refused if it is not.
func Expr(text string, options lex.Options) program.Expr {
	p := newParser(text, options, newScript())
	return p.expr(p.fragment())
}

func (p *parser) fragment() []lex.Token {
	tokens := p.lexer.All()
	for len(tokens) > 0 && (tokens[len(tokens)-1].Is(";") || tokens[len(tokens)-1].Kind == lex.Separator) {
		tokens = tokens[:len(tokens)-1]
	}
	return tokens
}
