package syntax

import (
	"strings"
	"sync"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// parser holds what the statements of one text share.
type parser struct {
	lexer  *lex.Lexer
	script *Script
	// token is the next one that no statement has taken.
	token lex.Token
	// buffer holds the tokens of the statement being read.
	buffer []lex.Token
	size   int32
	depth  int
	// writes counts the statements so far that may write a table, and tokens those of all statements.
	writes, tokens int
	exited         bool
	// exitsOnError follows WHENEVER SQLERROR, and check is the line of the last query that may be meant to fail under it.
	exitsOnError bool
	check        int
	// continued is the line after the last command that ends with a hyphen.
	continued int
	// buffered is the statement that a slash would run, and ran says that it has run already.
	buffered Statement
	ran      bool
	dumping
	// hasSecrets says that some statement may have to be cut short.
	hasSecrets bool
}

func newScript() *Script {
	return &Script{
		Written: map[string]map[string]bool{}, Examples: map[string]string{}, Computed: map[string]bool{},
		Listed: map[string][]string{}, Created: map[string]int{}, Dropped: map[string]int{},
		Redefined: map[string]bool{}, Numbered: map[string]bool{},
	}
}

func newParser(text string, options lex.Options, script *Script) *parser {
	p := &parser{lexer: lex.New(text, options), size: int32(len(text)), script: script}
	_, lower := p.lexer.Source(0, p.size)
	p.hasSecrets = secretAt(lower) >= 0
	return p
}

// buffers spares each file the growing of a token buffer. No statement keeps its tokens.
var buffers = sync.Pool{New: func() any { return new([]lex.Token) }}

// Parse reads a script. It never fails: what it cannot read becomes an Unread statement.
func Parse(text string, options lex.Options) *Script {
	script := newScript()
	script.read(text, options)
	return script
}

// read adds the statements of one session.
func (script *Script) read(text string, options lex.Options) {
	if !strings.Contains(text, "\n") {
		text = strings.ReplaceAll(text, "\r", "\n")
	}
	p, buffer := newParser(plain(text), options, script), buffers.Get().(*[]lex.Token)
	p.buffer = *buffer
	defer func() {
		*buffer = p.buffer
		buffers.Put(buffer)
	}()
	for p.advance(); p.token.Kind != lex.End; {
		start := p.token
		if err := lex.Catch(p.topStatement); err != nil {
			p.add(p.pastLimit(start, err))
			return
		}
	}
}

// topStatement fails only past a limit of the script.
func (p *parser) topStatement() {
	switch {
	case p.token.Kind == lex.Separator:
		p.runBuffer()
	case p.token.Is(";"):
		p.advance()
	case p.token.IsEndless():
		p.add(p.endless())
	case p.command():
	case p.startsUnit():
		p.buffered, p.ran = p.unit(p.collectUnit()), false
		p.add(p.buffered)
	case p.startsSQL():
		p.buffered = p.terminatedSQL()
		p.ran = p.token.Is(";")
		p.noteCheck(p.buffered)
		p.add(p.buffered)
	default:
		p.add(p.prose())
	}
}

// runBuffer passes a separator. A slash has SQL*Plus run its last statement, even if a semicolon already has.
func (p *parser) runBuffer() {
	writes := false
	switch s := p.buffered.(type) {
	case *Write:
		_, empties := s.Step.(*program.Truncate)
		writes = !empties
	case *InsertAll, *Block, *Call:
		writes = true
	}
	if line, _ := p.lexer.Source(p.token.Start, p.token.Stop); writes && p.ran && p.token.Text == "/" && !strings.HasPrefix(line, "//") {
		source := p.buffered.Origin()
		source.Notes, p.buffered = append(source.Notes, note(finding.RunsTwice, int(p.token.Line),
			"the statement has run when the / is reached, so SQL*Plus runs it a second time; the HQL runs it once")), nil
	}
	p.ran = true
	p.advance()
}

func (p *parser) add(statement Statement) {
	if statement == nil || p.repeatsInDump(p.script.Statements, statement) {
		return
	}
	source := statement.Origin()
	switch statement.(type) {
	case *Write, *InsertAll, *Block, *Call:
		if p.writes++; p.exited {
			source.Notes = append(source.Notes, note(finding.AssumedCode, source.Line, "the statement follows an EXIT; it was read as if it ran"))
		}
		source.Notes = append(source.Notes, p.doubtsWhetherRun(source.Line)...)
	}
	p.script.Statements = append(p.script.Statements, statement)
}

func (p *parser) advance() { p.token = p.lexer.Next() }

func (p *parser) take() {
	p.checkLimits()
	if n := len(p.buffer); n > 1 && p.buffer[n-1].Is("@") {
		p.script.Remote = append(p.script.Remote, [2]string{p.buffer[n-2].Text, p.token.Text})
	}
	p.buffer = append(p.buffer, p.token)
	p.advance()
}

// peek returns the token after the next one.
func (p *parser) peek() lex.Token {
	ahead := *p.lexer
	return ahead.Next()
}

func (p *parser) startsSQL() bool {
	if p.token.Is("(") {
		return p.peek().IsAny("select", "with")
	}
	return p.token.IsAny("insert", "update", "delete", "merge", "select", "with", "create", "alter", "drop", "truncate",
		"commit", "rollback", "savepoint", "grant", "revoke", "comment", "analyze", "lock", "call", "rename", "purge",
		"flashback", "explain", "audit", "noaudit")
}

func (p *parser) startsUnit() bool {
	if p.token.IsAny("begin", "declare", "<<") {
		return true
	}
	if !p.token.IsAny("create", "procedure", "function", "package", "trigger") {
		return false
	}
	ahead, word := *p.lexer, p.token
	for word.IsAny("create", "or", "replace", "editionable", "noneditionable", "and", "compile", "resolve") {
		word = ahead.Next()
	}
	return word.IsAny("procedure", "function", "package", "trigger", "java") || word.Is("type") && ahead.Next().Is("body")
}

// collectUnit takes the tokens of a PL/SQL unit, whether or not a slash follows it.
func (p *parser) collectUnit() []lex.Token {
	p.buffer = p.buffer[:0]
	var blocks nesting
	for p.token.Kind != lex.End && p.token.Kind != lex.Separator {
		if len(p.buffer) > 0 && p.token.StartsLine && p.token.Is("create") {
			break
		}
		if p.token.IsAny("insert", "update", "delete", "merge") {
			p.writes++
		}
		closed := blocks.closedBy(p.token)
		if p.take(); closed {
			break
		}
	}
	return p.buffer
}

// nesting follows the blocks of a PL/SQL unit without parsing it.
type nesting struct {
	// awaitsBegin has an entry for each open block: true while its declarations last.
	awaitsBegin []bool
	inHeading   bool
	// endless is set where only a separator shows the end.
	endless  bool
	previous lex.Token
}

// closedBy takes the next token, and reports whether it is the unit's last.
func (n *nesting) closedBy(token lex.Token) bool {
	previous, last := n.previous, len(n.awaitsBegin)-1
	if n.previous = token; token.Is(";") {
		n.inHeading = false
		return last < 0 && !n.endless
	}
	if token.Kind != lex.Word || previous.Is(".") {
		return false
	}
	switch word := token.Text; {
	case word == "procedure", word == "function", word == "package":
		n.inHeading = n.inHeading || last < 0 || previous.IsAny(";", "is", "as", "declare")
	case word == "trigger" && previous.Is("compound"), word == "body" && previous.Is("type"), word == "java" && last < 0:
		n.endless = true
	case word == "declare", n.inHeading && (word == "is" || word == "as"):
		n.awaitsBegin, n.inHeading = append(n.awaitsBegin, true), false
	case word == "begin" && last >= 0 && n.awaitsBegin[last]:
		n.awaitsBegin[last] = false
	case word == "begin", word == "case" && !previous.Is("end"), (word == "if" || word == "loop") && previous.Is("end"):
		n.awaitsBegin = append(n.awaitsBegin, false)
	case word == "end" && last >= 0:
		n.awaitsBegin = n.awaitsBegin[:last]
	}
	return false
}

// terminatedSQL reads a SQL statement up to its terminator, or to where the next statement plainly begins.
func (p *parser) terminatedSQL() Statement {
	p.buffer = p.buffer[:0]
	shape := sqlShape{first: p.token}
	for p.token.Kind != lex.End && p.token.Kind != lex.Separator && !p.token.Is(";") {
		if len(p.buffer) > 0 && p.token.StartsLine && p.token.Kind == lex.Word && p.interrupts(&shape) {
			return p.unterminatedSQL()
		}
		shape.add(p.token)
		p.take()
	}
	if p.lexer.Expanded {
		return p.sql(p.buffer) // The sessions of a shell script count their statements.
	}
	return p.sqlOrRow(p.buffer)
}

func (p *parser) unterminatedSQL() Statement {
	statement := p.sql(p.buffer)
	source := statement.Origin()
	if unread, ok := statement.(*Unread); !ok {
		source.Notes = append(source.Notes, note(finding.MissingTerminator, source.Line,
			"the statement has no semicolon, and was read as ending where the next one begins"))
	} else if source.Notes[0].Code == finding.UnparsedStatement && soleTarget(p.buffer) == "" {
		unread.Notes, unread.WritesUnknown = []finding.Finding{skipped(source.Line)}, false
	}
	return statement
}

// sqlShape is what must be known of a statement so far to tell whether a word can continue it.
type sqlShape struct {
	first, last lex.Token
	depth       int
	// hasRows says that the statement has had its SELECT, VALUES or SET.
	hasRows    bool
	multiTable bool
}

func (s *sqlShape) add(token lex.Token) {
	s.multiTable = s.multiTable || s.last.Is("insert") && token.IsAny("all", "first", "when")
	switch s.last = token; {
	case token.Is("("):
		s.depth++
	case token.Is(")"):
		s.depth--
	case s.depth == 0 && token.IsAny("select", "values", "set"):
		s.hasRows = true
	}
}

func (p *parser) interrupts(s *sqlShape) bool {
	if s.last.IsAny(",", "grant", "revoke", "audit", "for", "then", "on") {
		return false
	}
	switch word := p.token.Text; word {
	case "create", "alter", "grant":
		return !s.last.Is("with")
	case "insert", "merge":
		return p.peek().IsAny("into", "all", "first")
	case "update":
		return !s.first.Is("alter")
	case "delete":
		return !p.peek().IsAny("where", "rows")
	case "drop", "truncate":
		return !s.first.Is("alter") && !s.first.Is("truncate") || p.peek().Is("table")
	case "commit", "rollback", "begin", "declare", "exec", "execute", "call", "prompt", "exit", "spool":
		// These are not reserved, so they start a statement only where no operand is due.
		return s.depth == 0 && (s.last.IsAny(")", "..") || s.last.Kind != lex.Symbol && (s.last.Kind != lex.Word || s.last.IsName() || s.last.Is("null")))
	case "select":
		return s.depth == 0 && s.endsBeforeSelect()
	}
	return false
}

func (s *sqlShape) endsBeforeSelect() bool {
	if s.last.IsAny("union", "all", "minus", "intersect", "except", "as") {
		return false
	}
	if s.first.Is("create") {
		return s.hasRows
	}
	return s.hasRows && !s.multiTable || !s.first.IsAny("insert", "with")
}
