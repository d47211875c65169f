package report

import (
	"io"
	"strings"

	"scd2hive/translate/output"
)

// Files returns the files that stand at the top of the output folder.
func (r *Report) Files() ([]output.File, error) {
	var files []output.File
	for _, part := range []struct {
		path  string
		write func(io.Writer) error
	}{
		{output.ReportJSON, r.WriteJSON}, {output.ReportCSV, r.WriteCSV}, {output.ReportHTML, r.WriteHTML},
	} {
		var text strings.Builder
		if err := part.write(&text); err != nil {
			return nil, err
		}
		files = append(files, output.File{Path: part.path, Text: text.String()})
	}
	return append(files, r.scripts()...), nil
}

// scripts returns those that are about the project as a whole.
func (r *Report) scripts() []output.File {
	parts := []string{"-- The tables that the loads and jobs read. Create those that Hive lacks, and fill them before each run.\n"}
	for _, source := range r.Sources {
		parts = append(parts, source.DDL)
	}
	return append([]output.File{{Path: output.SourcesDDL, Text: strings.Join(parts, "\n")}}, r.project.Exports(r.plan)...)
}
