package tui

import (
	"scd2hive/translate"
	"scd2hive/tui/view"
)

// nightWidth is the cells between two nights of the timeline.
const nightWidth = 9

var nightEvents = [...]string{"new", "changed", "deleted"}

// drawTimeline draws each version as a bar under the nights, beside the values that its row ends up with.
func drawTimeline(t translate.Timeline) view.Text {
	var dates, events view.Line
	for i, night := range t.Nights {
		dates = view.Join(dates.Fit(i*nightWidth), view.Muted.Of(night.Format("Jan 2")))
		events = view.Join(events.Fit(i*nightWidth), view.Plain.Of(nightEvents[i]))
	}
	rows := []view.Row{{dates}, append(view.Row{events}, view.Headings(t.Columns...)...)}
	for _, version := range t.Versions {
		tone, start, stroke, end := view.Muted, "●", "━", "○"
		if version.Closed == len(t.Nights) {
			tone, end = view.Good, "▶"
		}
		if version.Tombstone {
			tone, start, stroke = view.Bad, "✗", "╌"
		}
		length := min((version.Closed-version.Opened)*nightWidth, (len(t.Nights)-version.Opened)*nightWidth-3)
		row := view.Row{view.Join(view.Space(version.Opened*nightWidth), tone.Of(start), tone.Repeat(stroke, length-1), tone.Of(end))}
		for _, cell := range version.Cells {
			row = append(row, view.Plain.Of(cell))
		}
		rows = append(rows, row)
	}
	return view.Table(rows...)
}
