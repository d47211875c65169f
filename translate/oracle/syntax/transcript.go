package syntax

import (
	"strconv"
	"strings"
)

const prompt = "SQL>"

// withoutPrompts blanks the prompts and the line numbers of a pasted SQL*Plus session. Every place stays where it is.
func withoutPrompts(text string) string {
	if !strings.Contains(text, prompt) {
		return text
	}
	var plain strings.Builder
	next := 0
	for line := range strings.Lines(text) {
		rest := strings.TrimLeft(line, " \t")
		typed, prompted := strings.CutPrefix(rest, prompt)
		numbered, continues := strings.CutPrefix(rest, strconv.Itoa(next))
		switch {
		case prompted:
			next = 2
		case next > 0 && continues && (strings.HasPrefix(numbered, " ") || strings.TrimSpace(numbered) == ""):
			typed, next = numbered, next+1
		default:
			typed, next = line, 0
		}
		plain.WriteString(strings.Repeat(" ", len(line)-len(typed)) + typed)
	}
	return plain.String()
}
