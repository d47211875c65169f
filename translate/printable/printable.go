// Package printable keeps text from the input from acting on a terminal.
package printable

import (
	"strings"
	"unicode"
)

// Text replaces control characters, and those that reorder text, with a visible mark. Tabs become spaces and line
// breaks stay.
func Text(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\n':
			return r
		case r == '\r':
			return -1
		case r == '\t':
			return ' '
		case unicode.IsControl(r), unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line is Text on one line.
func Line(text string) string { return strings.ReplaceAll(Text(text), "\n", " ") }
