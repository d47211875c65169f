package tui

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/replay"
	"scd2hive/tui/view"
)

func drawReplay(result replay.Result, width int) view.Text {
	text := view.Hanging(view.Plain.Of("Replay "), replayVerdict(result), width)
	if result.Example != nil {
		text = view.Paragraphs(text, drawExample(result.Example, width))
	}
	if result.Agreement != nil && result.Choice == nil {
		text = view.Paragraphs(text, prose(view.Plain, "For example, "+result.Agreement.Summary()+".", width), drawExample(result.Agreement, width))
	}
	if result.Choice != nil {
		text = view.Paragraphs(text, prose(view.Plain, "Under your decisions, "+result.Choice.Summary()+".", width), drawExample(result.Choice, width))
	}
	return view.Paragraphs(text, prose(view.Muted, "The replay runs the job's own steps and our translation on a few made-up rows, night after "+
		"night, and compares the tables. It needs no database, and does not run the HQL.", width))
}

// drawExample has the two tables first, and then the nights that led to them.
func drawExample(e *replay.Example, width int) view.Text {
	text := drawOutcome(e, width)
	if e.Before != nil {
		text = view.Paragraphs(text, drawRows("The table before", *e.Before, -1, ""))
	}
	for i, day := range e.Days {
		night := view.Text{view.Join(view.Strong.Format("Night %d  ", i+1), view.Muted.Of(strings.Join(append([]string{day.Clock}, day.Params...), ", ")))}
		for _, source := range day.Sources {
			night = append(night, drawRows(source.Table, source, -1, "")...)
		}
		text = view.Paragraphs(text, night)
	}
	return text
}

// drawRows marks one row. The column that differs comes first, so that it is in sight in a wide table.
func drawRows(title string, table replay.Rows, marked int, column string) view.Text {
	if len(table.Rows) == 0 {
		return view.Text{view.Join(view.Accent.Of(title), view.Muted.Of(": none"))}
	}
	differing := slices.Index(table.Columns, column)
	arrange := func(mark string, cells []string, tone, differingTone view.Tone) view.Row {
		row := view.Row{view.Caution.Of(fmt.Sprintf("%1s", mark))}
		for i, cell := range cells {
			if i == differing {
				row = slices.Insert(row, 1, differingTone.Of(cell))
			} else {
				row = append(row, tone.Of(cell))
			}
		}
		return row
	}
	rows := []view.Row{arrange("", table.Columns, view.Muted, view.Muted)}
	for i, cells := range table.Rows {
		if i == marked {
			rows = append(rows, arrange("≠", cells, view.Plain, view.Match))
		} else {
			rows = append(rows, arrange("", cells, view.Plain, view.Plain))
		}
	}
	return append(view.Text{view.Accent.Of(title)}, view.Table(rows...)...)
}

// drawOutcome puts the tables side by side. If they are too wide, it leaves out the columns that have one value
// throughout, and failing that puts one below the other.
func drawOutcome(e *replay.Example, width int) view.Text {
	const gap = 4
	draw := func(legacy, ours replay.Rows) (view.Text, view.Text) {
		return drawRows("The job's rows", legacy, e.Cell.LegacyRow, e.Cell.Column), drawRows("Our rows", ours, e.Cell.OurRow, e.Cell.Column)
	}
	if legacy, ours := draw(e.Legacy, e.Ours); legacy.Width()+gap+ours.Width() <= width {
		return view.Beside(legacy, ours, gap)
	}
	var varying []int
	var constant []string
	rows := slices.Concat(e.Legacy.Rows, e.Ours.Rows)
	for i, name := range e.Legacy.Columns {
		if len(rows) < 2 || slices.ContainsFunc(rows, func(row []string) bool { return row[i] != rows[0][i] }) {
			varying = append(varying, i)
		} else {
			constant = append(constant, name)
		}
	}
	legacy, ours := draw(narrowed(e.Legacy, varying), narrowed(e.Ours, varying))
	text := view.Beside(legacy, ours, gap)
	if text.Width() > width {
		text = append(legacy, ours...)
	}
	return append(text, view.Hanging(view.Muted.Of("The same in every row: "), view.Muted.Of(names(constant)), width)...)
}

func narrowed(table replay.Rows, columns []int) replay.Rows {
	pick := func(cells []string) []string {
		picked := make([]string, len(columns))
		for i, column := range columns {
			picked[i] = cells[column]
		}
		return picked
	}
	result := replay.Rows{Table: table.Table, Columns: pick(table.Columns)}
	for _, row := range table.Rows {
		result.Rows = append(result.Rows, pick(row))
	}
	return result
}
