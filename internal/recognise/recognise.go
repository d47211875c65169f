// Package recognise finds the SCD2 loads of a project by what they do to the rows of one key.
package recognise

import (
	"scd2hive/internal/finding"
	"scd2hive/internal/mapping"
	"scd2hive/internal/program"
)

// Kind is what the input does to a table.
type Kind uint8

// The kinds of load, in rising order of interest.
const (
	Other Kind = iota
	Plain
	Upsert
	SCD2
)

// Load is what was recognised for one written table.
type Load struct {
	Target program.TableName
	Kind   Kind
	// Reason says why the load is not SCD2.
	Reason string
	// Jobs are those whose steps make up the load; only File and Job are set.
	Jobs []finding.Place
	// Mapping is complete unless a finding blocks the load. Then it is a best guess that fills Columns, Source,
	// NewKey and what else is known, or nil if not even the source was found.
	Mapping  *mapping.Mapping
	Findings []finding.Finding
	// Steps are the legacy steps of one night, in order: all that the target's rows depend on, without set-up.
	Steps []program.Step
	// WorkTables are the tables that Steps fill for their own use. They start the night empty.
	WorkTables []program.TableName
	// Chosen names the runs that Steps come from, and Alternatives the other sets of runs that do the same load.
	Chosen       []string
	Alternatives [][]string
}

// Recogniser answers for one bound project. It is safe for concurrent use.
type Recogniser struct{ targets []program.TableName }

// New indexes a bound project.
func New(project *program.Project) *Recogniser {
	r := &Recogniser{}
	seen := map[program.TableName]bool{}
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			if table, ok := program.Written(step); ok && !seen[table] {
				seen[table] = true
				r.targets = append(r.targets, table)
			}
		})
	}
	return r
}

// Targets returns the tables that the project writes.
func (r *Recogniser) Targets() []program.TableName { return r.targets }

// Load recognises the load of one table. prefer, if it is one of the load's Alternatives, is chosen.
func (r *Recogniser) Load(target program.TableName, _ []string) *Load {
	return &Load{Target: target}
}
