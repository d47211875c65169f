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
		{output.SourcesDDL, r.writeSources},
	} {
		var text strings.Builder
		if err := part.write(&text); err != nil {
			return nil, err
		}
		files = append(files, output.File{Path: part.path, Text: text.String()})
	}
	return append(files, r.project.Exports(r.plan)...), nil
}

func (r *Report) writeSources(w io.Writer) error {
	parts := []string{"-- The tables that the loads and jobs read. Create those that Hive lacks, and fill them before each run.\n"}
	for _, source := range r.Sources {
		parts = append(parts, source.DDL)
	}
	_, err := io.WriteString(w, strings.Join(parts, "\n"))
	return err
}
