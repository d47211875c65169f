package view

import "slices"

// Text is lines, one below the other.
type Text []Line

// Len implements Content.
func (t Text) Len() int { return len(t) }

// Line implements Content.
func (t Text) Line(i int) Line { return t[i] }

// Width is that of the widest line.
func (t Text) Width() int {
	width := 0
	for _, line := range t {
		width = max(width, line.Width())
	}
	return width
}

// Fit cuts or pads the text to exactly the size.
func (t Text) Fit(width, height int) Text {
	fitted := make(Text, max(height, 0))
	for i := range fitted {
		if i < len(t) {
			fitted[i] = t[i]
		}
		fitted[i] = fitted[i].Fit(width)
	}
	return fitted
}

// Beside puts two texts side by side.
func Beside(left, right Text, gap int) Text {
	joined := left.Fit(left.Width()+gap, max(len(left), len(right)))
	for i, line := range right {
		joined[i] = Join(joined[i], line)
	}
	return joined
}

// Under returns the text, dimmed, with another on top of its middle.
func (t Text) Under(top Text) Text {
	width, topWidth := t.Width(), top.Width()
	x, y := max(width-topWidth, 0)/2, max(len(t)-len(top), 0)/2
	covered := make(Text, len(t))
	for i, line := range t {
		covered[i] = Border.Of(line.String())
		if i >= y && i-y < len(top) {
			covered[i] = Join(covered[i].Cut(0, x), top[i-y], covered[i].Cut(x+topWidth, width))
		}
	}
	return covered
}

// Paragraphs puts a blank line between the texts that are not empty.
func Paragraphs(texts ...Text) Text {
	var joined Text
	for _, text := range texts {
		if len(joined) > 0 && len(text) > 0 {
			joined = append(joined, nil)
		}
		joined = append(joined, text...)
	}
	return joined
}

// Hanging wraps a line to the right of a label. An empty line gives no text.
func Hanging(label, line Line, width int) Text {
	if len(line) == 0 {
		return nil
	}
	text := line.Wrap(width - label.Width())
	for i := range text {
		text[i], label = Join(label, text[i]), Space(label.Width())
	}
	return text
}

// Fact is a value with a label.
type Fact struct {
	Label string
	Value Line
}

// Facts aligns the facts that have a value.
func Facts(width int, facts ...Fact) Text {
	facts = slices.DeleteFunc(facts, func(fact Fact) bool { return len(fact.Value) == 0 })
	labelWidth := 0
	for _, fact := range facts {
		labelWidth = max(labelWidth, Muted.Of(fact.Label).Width())
	}
	var text Text
	for _, fact := range facts {
		text = append(text, Hanging(Muted.Of(fact.Label).Fit(labelWidth+columnGap), fact.Value, width)...)
	}
	return text
}

const columnGap = 2

// Row is the cells of one line of a table.
type Row []Line

// Table aligns rows at their natural width.
func Table(rows ...Row) Text {
	widths := Widths(rows...)
	text := make(Text, len(rows))
	for i, row := range rows {
		text[i] = row.align(widths)
	}
	return text
}

// Widths returns the width of the widest cell in each column.
func Widths(rows ...Row) []int {
	var widths []int
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], cell.Width())
		}
	}
	return widths
}

func (r Row) align(widths []int) Line {
	var line Line
	for i, cell := range r {
		if widths[i] == 0 {
			continue
		}
		if line != nil {
			line = append(line, Space(columnGap)...)
		}
		line = append(line, cell.Fit(widths[i])...)
	}
	return line
}

// Box draws a border around text of the inner size, with a title in its top and a note in its bottom edge.
func Box(title, note Line, text Text, width, height int, tone Tone) Text {
	inner := width - 2
	edge := func(label Line) Line {
		if len(label) == 0 {
			return nil
		}
		return Join(Space(1), label.Shorten(inner-4), Space(1))
	}
	title, note = edge(title), edge(note)
	box := Text{Join(tone.Of("╭─"), title, tone.Repeat("─", inner-1-title.Width()), tone.Of("╮"))}
	side := tone.Of("│")
	for _, line := range text.Fit(inner, height-2) {
		box = append(box, Join(side, line, side))
	}
	return append(box, Join(tone.Of("╰"), tone.Repeat("─", inner-1-note.Width()), note, tone.Of("─╯")))
}

// Bar shows how much of a total is done.
func Bar(done, total, width int) Line {
	filled := width * done / max(total, 1)
	return Join(Accent.Repeat("█", filled), Border.Repeat("░", width-filled))
}
