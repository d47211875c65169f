package tui

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/internal/replay"
	"scd2hive/internal/tui/view"
)

func drawReplay(result replay.Result, width int) view.Text {
	text := view.Hanging(view.Plain.Of("Replay "), replayVerdict(result), width)
	if result.Example != nil {
		text = view.Paragraphs(text, drawExample(result.Example, width))
	}
	if result.Choice != nil {
		text = view.Paragraphs(text, prose(view.Plain, "Under your decisions, "+result.Choice.Summary()+".", width), drawExample(result.Choice, width))
	}
	return view.Paragraphs(text, prose(view.Muted, "The replay runs the job's own steps and our mapping on a few made-up rows, night after "+
		"night, and compares the two history tables. It needs no database, and does not run the HQL.", width))
}

// drawExample has the two tables first, side by side if they fit, and then the nights that led to them.
func drawExample(e *replay.Example, width int) view.Text {
	const gap = 4
	legacy := drawRows("The job's rows", e.Legacy, e.Cell.LegacyRow, e.Cell.Column)
	ours := drawRows("Our rows", e.Ours, e.Cell.OurRow, e.Cell.Column)
	text := view.Beside(legacy, ours, gap)
	if text.Width() > width {
		text = append(legacy, ours...)
	}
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
