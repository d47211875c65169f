// Package view holds what the screens are made of: toned text that is measured in terminal cells, and panes.
//
// Text gets into a Line only through Tone.Of, which takes out control characters, and gets escape sequences only in
// Palette.Render. So nothing from the input can act on the terminal.
package view

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"scd2hive/translate/output"
)

type span struct {
	text     string
	width    int
	tone     Tone
	selected bool
	code     bool
}

// Line is one row of toned text. Its methods leave it unchanged.
type Line []span

// Of returns the text as a line in this tone.
func (t Tone) Of(text string) Line {
	if text == "" {
		return nil
	}
	text = output.PrintableLine(text)
	return Line{{text: text, width: ansi.StringWidth(text), tone: t}}
}

// Format is Of with a format.
func (t Tone) Format(format string, args ...any) Line { return t.Of(fmt.Sprintf(format, args...)) }

// Repeat returns a character of one cell n times.
func (t Tone) Repeat(cell string, n int) Line {
	if n <= 0 {
		return nil
	}
	return Line{{text: strings.Repeat(cell, n), width: n, tone: t}}
}

// Space returns n blank cells.
func Space(n int) Line { return Plain.Repeat(" ", n) }

// Join puts lines end to end.
func Join(parts ...Line) Line { return slices.Concat(parts...) }

// Separated puts a separator between the parts that are not empty.
func Separated(separator Line, parts ...Line) Line {
	var line Line
	for _, part := range parts {
		if len(line) > 0 && len(part) > 0 {
			line = append(line, separator...)
		}
		line = append(line, part...)
	}
	return line
}

// Spread puts left and right at the ends of a line. If both do not fit, left is shortened.
func Spread(left, right Line, width int) Line {
	right = right.Shorten(width)
	room := width - right.Width()
	return Join(left.Shorten(room-min(1, right.Width())).Fit(room), right)
}

// Width counts terminal cells.
func (l Line) Width() int {
	width := 0
	for _, s := range l {
		width += s.width
	}
	return width
}

func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}

// Characters yields what a reader sees as one character, with its width.
func Characters(text string) iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for rest := text; rest != ""; {
			character, width := ansi.FirstGraphemeCluster(rest, ansi.GraphemeWidth)
			if rest = rest[len(character):]; !yield(character, width) {
				return
			}
		}
	}
}

// Cut returns the cells from one column up to another. Half a wide character becomes a blank.
func (l Line) Cut(from, to int) Line {
	var cut Line
	at := 0
	for _, s := range l {
		start, end := max(from-at, 0), min(to-at, s.width)
		if at += s.width; start == 0 && end == s.width {
			cut = append(cut, s)
		} else if start < end {
			cut = append(cut, s.cut(start, end))
		}
	}
	return cut
}

func (s span) cut(from, to int) span {
	var text strings.Builder
	at := 0
	for character, width := range Characters(s.text) {
		if at >= from && at+width <= to {
			text.WriteString(character)
		} else if inside := min(at+width, to) - max(at, from); inside > 0 {
			text.WriteString(strings.Repeat(" ", inside))
		}
		if at += width; at >= to {
			break
		}
	}
	s.text, s.width = text.String(), to-from
	return s
}

// Shorten ends a line that is too wide with an ellipsis.
func (l Line) Shorten(width int) Line {
	if l.Width() <= width {
		return l
	}
	return Join(l.Cut(0, width-1), Muted.Repeat("…", min(width, 1)))
}

// Tail is Shorten from the other end, for paths.
func (l Line) Tail(width int) Line {
	if full := l.Width(); full > width {
		return Join(Muted.Repeat("…", min(width, 1)), l.Cut(full-width+1, full))
	}
	return l
}

// Fit shortens or pads a line to exactly the width.
func (l Line) Fit(width int) Line { return Join(l.Shorten(width), Space(width-l.Width())) }

// In returns the line in one tone.
func (l Line) In(tone Tone) Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].tone = tone
	}
	return l
}

// Selected returns the line as the row under a cursor.
func (l Line) Selected() Line {
	l = slices.Clone(l)
	for i := range l {
		l[i].selected = true
	}
	return l
}

// Toning gives the tone to the cells from one column up to another.
func (l Line) Toning(from, to int, tone Tone) Line {
	return Join(l.Cut(0, from), l.Cut(from, to).In(tone), l.Cut(to, l.Width()))
}

// Marking gives the tone to each place where the line has the query, in any letter case.
func (l Line) Marking(query string, tone Tone) Line {
	if query == "" {
		return l
	}
	query = strings.ToLower(query)
	at, width := 0, ansi.StringWidth(query)
	parts := strings.Split(strings.ToLower(l.String()), query)
	for _, before := range parts[:len(parts)-1] {
		at += ansi.StringWidth(before)
		l = l.Toning(at, at+width, tone)
		at += width
	}
	return l
}

// Wrap breaks a line after spaces and wide characters, and elsewhere only in a word that is wider than the width.
func (l Line) Wrap(width int) Text {
	width = max(width, 2)
	var lines Text
	start, at, lastBreak := 0, 0, 0
	for character, cells := range Characters(l.String()) {
		for at+cells-start > width && character != " " {
			end := at
			if lastBreak > start {
				end = lastBreak
			}
			lines, start = append(lines, l.Cut(start, min(end, start+width))), end
		}
		if at += cells; character == " " || cells > 1 {
			lastBreak = at
		}
	}
	return append(lines, l.Cut(start, min(at, start+width)))
}

func (l Line) isBlank() bool { return strings.TrimSpace(l.String()) == "" }
