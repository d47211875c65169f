package syntax

import (
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
)

// The limits of one script, apart from the rows of a dump. A token takes up to 350 bytes once it is parsed and linked.
const (
	maxWrites = 50_000
	maxTokens = 3_000_000
)

// checkLimits counts the next token.
func (p *parser) checkLimits() {
	switch p.tokens++; {
	case p.writes > maxWrites:
		lex.Fail(lex.PastLimit, p.token, "the script has more than %d statements that write", maxWrites)
	case p.tokens > maxTokens:
		lex.Fail(lex.PastLimit, p.token, "the script has more than %d tokens; split it", maxTokens)
	}
}

// pastLimit stands for the statement that begins at a token, and all that follows it.
func (p *parser) pastLimit(start lex.Token, err *lex.Error) Statement {
	text, _ := p.lexer.Source(start.Start, p.size)
	unread := &Unread{Source: Source{Line: int(start.Line), Text: "(the rest of the file)"}, Mentions: Words(text), Writes: true}
	unread.Notes = []finding.Finding{note(finding.LimitExceeded, unread.Line, err.Message)}
	return unread
}
