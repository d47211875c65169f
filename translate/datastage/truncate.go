package datastage

import (
	"fmt"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

// assumeTruncates reads a call of an unseen routine as emptying the work table that it names, where the job then
// fills that table. A table whose rows any job changes is no work table: such a call may rebuild its indexes.
func assumeTruncates(calls []*call) {
	maintained := map[program.TableName]bool{}
	for _, c := range calls {
		for _, table := range changedBy(c.steps) {
			maintained[table] = true
		}
	}
	for _, c := range calls {
		for i, step := range c.steps {
			opaque, ok := step.(*program.Opaque)
			if !ok || !opaque.WritesUnknown || slices.ContainsFunc(opaque.Notes, isOutsideExport) {
				continue
			}
			mentioned, earlier := append(words(opaque.Text), opaque.Mentions...), writtenBy(c.steps[:i])
			for _, table := range writtenBy(c.steps[i+1:]) {
				if slices.Contains(mentioned, table.Name) && !maintained[table] && !slices.Contains(earlier, table) {
					c.steps[i] = assumedTruncate(opaque.Header, table)
					break
				}
			}
		}
	}
}

func assumedTruncate(header program.Header, table program.TableName) program.Step {
	note := finding.AssumedTruncate.At(header.Place, fmt.Sprintf("a call that names %s before it is written was taken to empty it", table))
	note.Excerpt = header.Text
	if i := slices.IndexFunc(header.Notes, func(f finding.Finding) bool { return f.Subject.Kind == finding.Routine }); i >= 0 {
		note.Subject = finding.Subject{Kind: finding.Routine, Name: header.Notes[i].Subject.Name, Assumed: string(oracle.Truncates)}
	}
	header.Notes = []finding.Finding{note}
	return &program.Truncate{Header: header, Table: table}
}

// isOutsideExport tells the steps for a job's own subroutines, whose text is only their names, from SQL.
func isOutsideExport(f finding.Finding) bool { return f.Code == finding.OutsideExport }
