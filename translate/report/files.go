package report

import (
	"strings"

	"scd2hive/translate/output"
)

// Documents returns the reports, which stand at the top of the output folder.
func (r *Report) Documents() []output.Stream {
	return []output.Stream{
		{Path: output.ReportJSON, Write: r.WriteJSON}, {Path: output.ReportCSV, Write: r.WriteCSV}, {Path: output.ReportHTML, Write: r.WriteHTML},
	}
}

// Scripts returns those that are about the project as a whole, and stand beside the reports.
func (r *Report) Scripts() []output.File {
	parts := []string{"-- The tables that the loads and jobs read. Create those that Hive lacks, and fill them before each run.\n"}
	for _, source := range r.Sources {
		parts = append(parts, source.DDL)
	}
	return append([]output.File{{Path: output.SourcesDDL, Text: strings.Join(parts, "\n")}}, r.project.Exports(r.plan)...)
}
