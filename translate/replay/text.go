package replay

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Summary tells the example in one sentence.
func (e *Example) Summary() string { return "when " + e.Story + ", " + e.Difference }

// String lays the example out as plain text.
func (e *Example) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "When %s, %s.\n", e.Story, e.Difference)
	if e.Before != nil {
		e.Before.write(&text, "Before", -1)
	}
	for i, day := range e.Days {
		fmt.Fprintf(&text, "\nNight %d: %s\n", i+1, strings.Join(append([]string{day.Clock}, day.Params...), ", "))
		for _, source := range day.Sources {
			source.write(&text, "  "+source.Table, -1)
		}
	}
	text.WriteString("\n")
	e.Legacy.write(&text, "The job's table", e.Cell.LegacyRow)
	e.Ours.write(&text, "Our table", e.Cell.OurRow)
	return text.String()
}

func (r Rows) write(text *strings.Builder, title string, marked int) {
	if len(r.Rows) == 0 {
		fmt.Fprintf(text, "%s: no rows\n", title)
		return
	}
	fmt.Fprintf(text, "%s:\n", title)
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintf(table, "    %s\n", strings.Join(r.Columns, "\t"))
	for i, row := range r.Rows {
		mark := " "
		if i == marked {
			mark = ">"
		}
		_, _ = fmt.Fprintf(table, "  %s %s\n", mark, strings.Join(row, "\t"))
	}
	_ = table.Flush() // A strings.Builder does not fail.
}
