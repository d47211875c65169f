package view

import (
	"cmp"
	"slices"
)

// List is a pane with a cursor on one row of a table. It asks only for the rows in sight, so its length costs nothing.
type List struct {
	Title Line
	// Lead stands above the table.
	Lead Text
	// Header may be nil. Widths are what the columns would like; the last one takes what is left.
	Header Row
	Widths []int
	// LastShare is the part of the width, as 1 in so many, for which the others make way for the last. Zero means 4.
	LastShare int
	Row       func(i int) Row
	// Empty says what to do about a list with no rows.
	Empty string

	count, cursor, top, height int
}

// SetCount says how many rows there are.
func (l *List) SetCount(count int) {
	l.count = count
	l.Select(l.cursor)
}

// Cursor returns the row under the cursor, if there is any.
func (l *List) Cursor() (int, bool) { return l.cursor, l.count > 0 }

// Select puts the cursor on the row, or as near as it can.
func (l *List) Select(i int) { l.cursor = max(min(i, l.count-1), 0) }

// Move implements Pane.
func (l *List) Move(motion Motion) { l.Select(motion.from(l.cursor, l.height, l.count)) }

func (l *List) headerHeight() int { return len(l.Lead) + min(len(l.Header), 1) }

func (l *List) click(y int) {
	if y -= l.headerHeight(); y >= 0 && y < l.height && l.top+y < l.count {
		l.Select(l.top + y)
	}
}

func (l *List) draw(width, height int) (title, note Line, body Text) {
	if l.count == 0 {
		return l.Title, nil, Hanging(Space(1), Muted.Of(l.Empty), width-1)
	}
	isFirst := l.height == 0
	if l.height = max(height-l.headerHeight(), 1); isFirst && l.cursor >= l.height {
		l.top = l.cursor - l.height/2
	}
	l.top = max(min(l.top, l.cursor, l.count-l.height), l.cursor-l.height+1, 0)
	const markWidth = 2
	widths := share(l.Widths, width-markWidth-1, cmp.Or(l.LastShare, 4))
	for _, line := range l.Lead {
		body = append(body, Join(Space(1), line))
	}
	if l.Header != nil {
		body = append(body, Join(Space(markWidth), l.Header.align(widths).In(Muted)))
	}
	for i := l.top; i < min(l.top+l.height, l.count); i++ {
		if row := l.Row(i).align(widths); i == l.cursor {
			body = append(body, Join(Heading.Of("▸ "), row).Fit(width).Selected())
		} else {
			body = append(body, Join(Space(markWidth), row))
		}
	}
	return l.Title, Muted.Format("%d of %d", l.cursor+1, l.count), body
}

// share narrows the widest columns until the last one has some room, and gives that one the rest.
func share(wanted []int, width, lastShare int) []int {
	widths := slices.Clone(wanted)
	last := len(widths) - 1
	others, rest := widths[:last], width
	for _, w := range others {
		if w > 0 {
			rest -= w + columnGap
		}
	}
	for ; rest < min(width/lastShare, wanted[last]) && last > 0 && slices.Max(others) > 1; rest++ {
		others[slices.Index(others, slices.Max(others))]--
	}
	widths[last] = max(rest, 0)
	return widths
}

// Headings makes a header.
func Headings(names ...string) Row {
	row := make(Row, len(names))
	for i, name := range names {
		row[i] = Muted.Of(name)
	}
	return row
}

// Show fills the list with rows that are few enough to be measured.
func (l *List) Show(rows []Row) {
	l.Widths, l.Row = Widths(append(rows, l.Header)...), func(i int) Row { return rows[i] }
	l.SetCount(len(rows))
}
