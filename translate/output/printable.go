package output

import (
	"strings"
	"unicode"
)

// Printable keeps text from the input from acting on a terminal.
// It replaces control characters, and those that reorder text, with a visible mark. Tabs become spaces and line
// breaks stay.
func Printable(text string) string {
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

// PrintableLine is Printable on one line.
func PrintableLine(text string) string { return strings.ReplaceAll(Printable(text), "\n", " ") }
