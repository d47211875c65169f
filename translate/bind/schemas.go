package bind

import (
	"fmt"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// sameAs finds the tables that one job names through a schema parameter and another spells out. It maps each such
// spelling to the one that is written. They keep their names, so each job reads in Hive what it would have read.
func sameAs(project *program.Project, name func(program.TableName) program.TableName) map[program.TableName]program.TableName {
	type use struct {
		job   finding.Place
		table program.TableName
	}
	spellings, users := map[string][]program.TableName{}, map[program.TableName][]finding.Place{}
	written, foreign := map[program.TableName]bool{}, map[program.TableName]bool{}
	used, writes := map[use]bool{}, map[use]bool{}
	for _, table := range project.Tables {
		foreign[table.Name] = table.Stands != ""
	}
	for _, run := range project.Runs {
		var job finding.Place
		note := func(table program.TableName) {
			if table = name(table); table.Schema != "" && !foreign[table] && !used[use{job, table}] {
				used[use{job, table}], users[table] = true, append(users[table], job)
				spellings[table.Name] = appendNew(spellings[table.Name], table)
			}
		}
		visitor := program.Visitor{OnScan: func(scan *program.Scan) { note(scan.Table) }}
		program.EachStep(run.Steps, func(step program.Step) {
			job = finding.Place{File: step.Head().Place.File, Job: step.Head().Place.Job}
			visitor.Step(step)
			if table, ok := program.Written(step); ok {
				note(table)
				written[name(table)], writes[use{job, name(table)}] = true, true
			}
		})
	}
	same := map[program.TableName]program.TableName{}
	for _, tables := range spellings {
		for _, table := range tables {
			// A job that writes one spelling and uses the other means two tables.
			others := slices.DeleteFunc(slices.Clone(tables), func(other program.TableName) bool {
				return other.SchemaIsParam == table.SchemaIsParam || !written[other] ||
					slices.ContainsFunc(users[table], func(job finding.Place) bool {
						return writes[use{job, other}] || writes[use{job, table}] && used[use{job, other}]
					})
			})
			if len(others) == 1 && (!written[table] || !table.SchemaIsParam) {
				same[table] = others[0]
			}
		}
	}
	return same
}

// askForSchema notes a spelling that is only taken to be another.
func (b *binder) askForSchema(spelling program.TableName) {
	table := b.tables.name(spelling)
	other, ok := b.tables.sameAs[table]
	if !ok {
		return
	}
	if other.SchemaIsParam {
		table, other = other, table
	}
	subject := finding.Subject{Kind: finding.Schema, Name: table.Schema, Assumed: other.Schema}
	b.block.add(note{code: finding.SchemaInDoubt, subject: subject, message: fmt.Sprintf(
		"%s is also named through the parameter %s, and both were ordered as one table; is %[2]s the schema %s?", other, table.Schema, other.Schema)})
}
