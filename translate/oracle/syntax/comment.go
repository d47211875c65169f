package syntax

import (
	"slices"
	"strings"

	"scd2hive/translate/oracle/lex"
)

// maxComment is how far above a statement its comment is looked for, in bytes.
const maxComment = 600

// commentAbove returns the comment that ends on the line above a token. Code that was commented out may hold a
// password, so only prose is taken.
func (p *parser) commentAbove(first lex.Token) string {
	if !first.StartsLine {
		return ""
	}
	before, _ := p.lexer.Source(max(0, first.Start-maxComment), first.Start)
	before, ok := strings.CutSuffix(strings.TrimRight(before, " \t"), "\n")
	if before = strings.TrimRight(before, " \t\r"); !ok {
		return ""
	}
	var lines []string
	if open := strings.LastIndex(before, "/*"); open >= 0 && strings.HasSuffix(before[open+2:], "*/") {
		lines = strings.Split(before[open+2:len(before)-2], "\n")
	} else {
		for _, line := range slices.Backward(strings.Split(before, "\n")) {
			text, isComment := strings.CutPrefix(strings.TrimSpace(line), "--")
			if !isComment {
				break
			}
			lines = slices.Insert(lines, 0, text)
		}
	}
	for i, line := range lines {
		lines[i] = strings.Trim(line, "-=*#_~ \t\r")
	}
	text := strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
	if strings.ContainsAny(text, "\"=;@\x00") || strings.Count(text, "'") > 1 || secretAt(strings.ToLower(text)) >= 0 {
		return ""
	}
	return text
}
