package view

import (
	"slices"
	"strings"
)

// foldIndent sets the rest of a folded line in from its first row.
const foldIndent = 2

// asCode marks a line as one that a pager may fold. Drawings and tables are not, and scroll sideways instead.
func (l Line) asCode() Line {
	for i := range l {
		l[i].code = true
	}
	return l
}

// fold breaks a line of code that is too wide into rows. What stands before the code, such as its number, stays a
// margin. A line that needs more than maxRows stays as it is.
func (l Line) fold(width, maxRows int) Text {
	first := slices.IndexFunc(l, func(s span) bool { return s.code })
	if first < 0 || l.Width() <= width || isRule(l.Cut(width-1, l.Width())) {
		return Text{l}
	}
	margin, code := l[:first], l[first:]
	room, depth := width-margin.Width(), code.indentation()
	code = code.Cut(depth, code.Width()).squeezed()
	depth = min(depth, room/3)
	var rows Text
	for lead := Join(margin, Space(depth)); ; lead = Join(margin.continued(), Space(depth+foldIndent)) {
		fits := width - lead.Width()
		if code.Width() <= fits {
			return append(rows, Join(lead, code))
		}
		if code.Width() > fits*(maxRows-len(rows)) {
			return Text{l}
		}
		// One row needs only the start of a line that may be thousands of cells long.
		row := code.Cut(0, fits+foldIndent).Wrap(fits)[0]
		rows, code = append(rows, Join(lead, row)), code.Cut(row.Width(), code.Width())
		if code = code.Cut(code.indentation(), code.Width()); code.Width() == 0 {
			return rows
		}
	}
}

func isRule(l Line) bool { return strings.Trim(l.String(), "=-") == "" }

func (l Line) indentation() int {
	blanks := 0
	for _, s := range l {
		rest := strings.TrimLeft(s.text, " ")
		if blanks += len(s.text) - len(rest); rest != "" {
			break
		}
	}
	return blanks
}

// squeezed drops the blanks that align code with its neighbours, which a folded line no longer does.
func (l Line) squeezed() Line {
	l = slices.Clone(l)
	for i, s := range l {
		if s.tone == Plain && strings.TrimLeft(s.text, " ") == "" {
			l[i].text, l[i].width = " ", 1
		}
	}
	return l
}

// continued is a margin as the later rows of its line have it: a bar goes on, and a line number does not.
func (l Line) continued() Line {
	if strings.ContainsAny(l.String(), "0123456789") {
		return Space(l.Width())
	}
	return l
}
