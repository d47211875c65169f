package syntax

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/shell"
)

const plusCommand = "a SQL*Plus command"

func isDisplayCommand(token lex.Token) bool {
	return token.IsAny("prompt", "pro", "rem", "remark", "spool", "spo", "whenever", "show", "sho", "disconnect", "disc",
		"print", "exit", "quit", "describe", "desc", "clear", "pause", "timing", "ttitle", "btitle", "break", "compute",
		"variable", "var")
}

func isHost(token lex.Token) bool {
	return token.IsAny("host", "ho") || token.Kind == lex.Invalid && token.StartsLine && strings.HasSuffix(token.Text, "'!'")
}

func (p *parser) startsCommand() bool {
	return isDisplayCommand(p.token) || isHost(p.token) || p.token.IsAny("exec", "execute", "@", "connect", "conn", "password", "start",
		"set", "define", "def", "undefine", "undef", "accept", "acc", "column", "col")
}

// command reads a SQL*Plus line, and reports whether one came next.
func (p *parser) command() bool {
	first := p.token
	if !p.startsCommand() {
		return false
	}
	if first.IsAny("exec", "execute") {
		p.execute()
		return true
	}
	line := p.lexer.TakeLine(first)
	words := strings.Fields(strings.TrimSuffix(line, ";"))
	source := Source{Line: int(first.Line), Text: excerpt(line)}
	if strings.HasSuffix(line, "-") && !first.IsAny("rem", "remark") {
		p.continued = source.Line + 1
	}
	switch {
	case first.IsAny("@", "start"):
		p.include(source, line[first.Stop-first.Start:])
	case isHost(first):
		source.Text = "HOST"
		p.add(&Command{Source: source, Words: Words(line)})
	default:
		if !first.IsAny("set", "spool", "whenever", "exit") {
			source.Text = strings.ToUpper(first.Text) // The others may hold a password.
		}
		p.exited = p.exited || first.IsAny("exit", "quit")
		p.obey(first, line, words)
		if p.exited && len(words) > 1 && first.IsAny("exit", "quit") && strings.EqualFold(words[len(words)-1], "rollback") {
			p.add(&Rollback{Source: source})
			break
		}
		p.add(&Harmless{Source: source, Reason: plusCommand})
	}
	p.advance()
	return true
}

func (p *parser) include(source Source, rest string) {
	rest = strings.TrimSpace(strings.TrimLeft(rest, "@"))
	path, arguments, _ := strings.Cut(rest, " ")
	if quoted, ok := strings.CutPrefix(rest, `"`); ok {
		path, arguments, _ = strings.Cut(quoted, `"`)
	}
	// The arguments are left out: install scripts pass passwords there.
	path = strings.Trim(path, "';")
	source.Text = "@" + lex.Spell(path)
	arguments, _, _ = strings.Cut(arguments, "--")
	hasArguments := strings.Trim(arguments, " \t;") != ""
	p.add(&Include{Source: source, Path: strings.ReplaceAll(path, `\`, "/"), HasArguments: hasArguments})
}

// obey follows the commands that change how later text is read.
func (p *parser) obey(command lex.Token, line string, words []string) {
	for i := 1; i < len(words); i++ {
		word, next := strings.ToLower(words[i]), strings.ToLower(words[min(i+1, len(words)-1)])
		switch {
		case command.Is("set") && (word == "define" || word == "def" || word == "scan"):
			p.lexer.IgnoreAmpersand = next != "on" && !strings.Contains(next, "&")
			p.checkMark(command, strings.Trim(next, `'"`))
		case command.Is("whenever") && word == "sqlerror":
			p.exitsOnError = next == "exit"
		case command.IsAny("column", "col") && strings.HasPrefix(word, "new_v"):
			p.script.Computed[next] = true
			delete(p.lexer.Defined, next)
		case command.IsAny("undefine", "undef"), command.IsAny("accept", "acc") && i == 1:
			delete(p.lexer.Defined, word)
		}
	}
	if name, value, ok := strings.Cut(line[command.Stop-command.Start:], "="); ok && command.IsAny("define", "def") {
		p.define(strings.ToLower(strings.TrimSpace(name)), value)
	}
}

// checkMark warns if variables are marked by another character than &, and the rest of the script has one.
func (p *parser) checkMark(command lex.Token, mark string) {
	if len(mark) != 1 || mark == "&" {
		return
	}
	rest, _ := p.lexer.Source(command.Stop, p.size)
	for _, after := range strings.Split(rest, mark)[1:] {
		if after != "" && (unicode.IsLetter(rune(after[0])) || unicode.IsDigit(rune(after[0]))) {
			line := int(command.Line)
			p.add(&Unread{WritesUnknown: true, Source: Source{Line: line, Text: "SET DEFINE " + mark, Notes: []finding.Finding{
				note(finding.AssumedCode, line, "variables that start with "+mark+" were read as plain text; write them with &"),
			}}})
			return
		}
	}
}

// define pastes a name, a flag or an open end in, as SQL*Plus does.
// A date or a number is taken for one night's value, and its variable stays a parameter.
func (p *parser) define(name, value string) {
	value = strings.TrimSpace(value)
	if value != "" && (value[0] == '\'' || value[0] == '"') {
		value, _, _ = strings.Cut(value[1:], value[:1])
	} else {
		value, _, _ = strings.Cut(strings.TrimSuffix(value, ";"), " ")
	}
	delete(p.lexer.Defined, name)
	_, notNumber := strconv.Atoi(value)
	switch {
	case strings.ContainsAny(value, "&\x00") || strings.Contains(value, "${") || len(value) > maxDefined:
	case IsOrdinaryDate(value) || notNumber == nil && len(value) < len("99991231"):
		if earlier, ok := p.script.Examples[name]; ok && earlier != value {
			p.script.Redefined[name] = true
		}
		p.script.Examples[name] = value
	default:
		if p.lexer.Defined == nil {
			p.lexer.Defined = map[string]string{}
		}
		p.lexer.Defined[name] = value
	}
}

// maxDefined is SQL*Plus's own limit on a variable's text.
const maxDefined = 240

// IsOrdinaryDate reports whether text looks like a day in living memory, and not like 1900-01-01 or an open end.
func IsOrdinaryDate(text string) bool {
	const firstYear, lastYear = "1980", "2045"
	isYear := func(digits string) bool { return firstYear <= digits && digits <= lastYear }
	parts := strings.FieldsFunc(text, func(r rune) bool { return r < '0' || r > '9' })
	if len(parts) == 0 || len(text) > len("2006-01-02 15:04:05.000000") || !unicode.IsDigit(rune(text[0])) {
		return false
	}
	if digits := parts[0]; len(parts) == 1 && len(digits) >= len("200601") {
		return isYear(digits[:4]) || len(digits) == len("02012006") && isYear(digits[4:])
	}
	for _, part := range parts {
		if len(part) == len(firstYear) {
			return len(parts) > 1 && isYear(part)
		}
	}
	return false
}

// execute reads EXEC, which runs the rest of its line as PL/SQL.
func (p *parser) execute() {
	if p.buffer = p.buffer[:0]; !p.peek().Is("immediate") {
		p.advance()
	}
	for depth := 0; p.token.Kind != lex.End && p.token.Kind != lex.Separator && !p.token.Is(";"); p.take() {
		if last := len(p.buffer) - 1; p.token.StartsLine && last >= 0 {
			if p.buffer[last].Is("-") {
				p.buffer = p.buffer[:last]
			} else if depth <= 0 && !p.buffer[0].Is("execute") {
				break
			}
		}
		if p.token.Is("(") {
			depth++
		} else if p.token.Is(")") {
			depth--
		}
	}
	if len(p.buffer) > 0 {
		p.add(p.simple(p.buffer))
	}
}

// prose takes lines that start no statement. It may be a mistyped statement, so what it names is kept in view.
func (p *parser) prose() Statement {
	unread := &Unread{Source: Source{Line: int(p.token.Line)}}
	var text strings.Builder
	var terminated bool
	for {
		line := p.lexer.TakeLine(p.token)
		// A comment that opens on this line goes on below it.
		if open := strings.LastIndex(line, "/*"); open > 0 && !strings.Contains(line[open:], "*/") && !strings.Contains(line[:open], "--") {
			p.lexer.Rewind(lex.Token{Start: p.token.Start + int32(open), Line: p.token.Line})
		}
		text.WriteString(line + "\n")
		lower := strings.ToLower(line)
		unread.WritesUnknown = unread.WritesUnknown || strings.HasSuffix(lower, " then") || strings.HasSuffix(lower, " loop") ||
			lex.HasPlaceholder(line[:min(1, len(line))])
		terminated = strings.HasSuffix(line, ";")
		if p.advance(); terminated || !p.continuesProse() {
			break
		}
	}
	unread.Text, unread.Mentions = "(text that is not SQL)", Words(text.String())
	unread.Writes = shell.HoldsSQL(text.String())
	unread.Updates = unread.Writes && slices.Contains(unread.Mentions, "update")
	if unread.Notes = []finding.Finding{skipped(unread.Line)}; terminated {
		unread.Notes[0] = note(finding.UnparsedStatement, unread.Line, "the text ends like a statement, but starts like none")
	}
	return unread
}

func skipped(line int) finding.Finding {
	return note(finding.TextSkipped, line, "text that is neither SQL nor a comment was skipped")
}

// endless takes the rest of the file, which an unclosed comment or literal has swallowed.
func (p *parser) endless() Statement {
	text, _ := p.lexer.Source(p.token.Start, p.token.Stop)
	unread := &Unread{Source: Source{Line: int(p.token.Line), Text: "(the rest of the file)"}, Mentions: Words(text), Writes: shell.HoldsSQL(text)}
	unread.Notes = []finding.Finding{note(finding.UnparsedStatement, unread.Line, "did not expect "+p.token.Text)}
	p.advance()
	return unread
}

func (p *parser) continuesProse() bool {
	if p.token.Kind == lex.End || p.token.Kind == lex.Separator || p.token.IsEndless() {
		return false
	}
	return p.token.Is("set") && !p.peek().IsAny("define", "scan") || !p.startsCommand() && !p.startsUnit() && !p.startsSQL()
}
