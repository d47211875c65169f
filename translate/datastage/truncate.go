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
			if truncate, ok := step.(*program.Truncate); ok && truncate.ByCall {
				c.steps[i] = underSpelling(truncate, writtenBy(c.steps[i+1:]), maintained)
			}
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

// underSpelling takes a call that names a table through a schema parameter to empty the work table of that name which
// the job then fills with its schema spelled out, or the other way round, until the parameter has its value.
func underSpelling(truncate *program.Truncate, filled []program.TableName, maintained map[program.TableName]bool) program.Step {
	named := truncate.Table
	i := slices.IndexFunc(filled, func(table program.TableName) bool {
		return table.Name == named.Name && table.SchemaIsParam != named.SchemaIsParam && table.Schema != "" && named.Schema != "" && !maintained[table]
	})
	if i < 0 || slices.Contains(filled, named) {
		return truncate
	}
	parameter, schema := named.Schema, filled[i].Schema
	if !named.SchemaIsParam {
		parameter, schema = schema, parameter
	}
	header := truncate.Header
	note := finding.SchemaInDoubt.At(header.Place, fmt.Sprintf("a call was taken to empty %s, which it names in another way; is %s the schema %s?", filled[i], parameter, schema))
	header.Notes = append(slices.Clip(header.Notes), note.About(finding.Subject{Kind: finding.Schema, Name: parameter, Assumed: schema}))
	return &program.Truncate{Header: header, Table: filled[i]}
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
