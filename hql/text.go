package hql

import (
	"strings"
	"unicode/utf8"

	eastasian "golang.org/x/text/width"
)

// commentWidth is the length at which comments are wrapped.
const commentWidth = 140

// width counts the cells that text takes in an editor.
func width(text string) int {
	if isASCII(text) {
		return len(text)
	}
	cells := 0
	for _, r := range text {
		cells++
		if r < utf8.RuneSelf {
			continue
		}
		if kind := eastasian.LookupRune(r).Kind(); kind == eastasian.EastAsianWide || kind == eastasian.EastAsianFullwidth {
			cells++
		}
	}
	return cells
}

func isASCII(text string) bool {
	var bits byte
	for i := range len(text) {
		bits |= text[i]
	}
	return bits < utf8.RuneSelf
}

// lines joins the parts that are not empty, and paragraphs puts a blank line between them.
func lines(parts ...string) string      { return joinPresent(parts, "\n") }
func paragraphs(parts ...string) string { return joinPresent(parts, "\n\n") }

func joinPresent(parts []string, separator string) string {
	// A fixed capacity keeps the usual list on the stack.
	kept := make([]string, 0, 16)
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

// packed joins parts into rows of up to about the given width.
func packed(parts []string, separator string, limit int) []string {
	var rows []string
	first, used := 0, 0
	for i, part := range parts {
		cells := width(part)
		if i > 0 && used+cells >= limit {
			rows, first, used = append(rows, strings.Join(parts[first:i], separator)), i, 0
		}
		if used += cells; i > first {
			used += len(separator)
		}
	}
	return append(rows, strings.Join(parts[first:], separator))
}

// prose is a comment of wrapped text.
func prose(text string) string {
	if len(text) < commentWidth && isPlainText(text) && !strings.Contains(text, "  ") {
		return Comment(strings.TrimSpace(text))
	}
	return Comment(strings.Join(packed(strings.Fields(text), " ", commentWidth), "\n"))
}
