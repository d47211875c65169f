package replay

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/scenario"
	"scd2hive/translate/scd2/mapping"
)

// side is one of the two things that a replay compares.
type side interface {
	run(night *scenario.Night, before []interp.Row) outcome
}

// outcome is the end of a night on one side.
type outcome struct {
	rows []interp.Row
	err  error
	// departure says why the template would not do what any job does tonight.
	departure error
	// versioned says that a row was closed and another opened; emptySource, that the rows which keep keys alive are missing;
	// and contradicted, that the list of keys disagrees with the source.
	versioned, emptySource, contradicted bool
	// standsStill says that the template stops, since a version does not start after the one before.
	standsStill bool
}

// database is a machine and its target table.
type database struct {
	machine *interp.Machine
	target  *interp.Table
}

// maxWork bounds the rows that one side visits in all the nights of a comparison.
const maxWork = 3_000_000

func newDatabase(target program.TableName, define func(program.TableName) *program.Table) *database {
	machine := interp.New(define)
	machine.Budget(maxWork)
	return &database{machine: machine, target: machine.Table(target)}
}

func (d *database) load(night *scenario.Night, history []interp.Row) {
	d.machine.Empty()
	d.machine.Now, d.target.Rows = night.Clock, history
	for _, param := range night.Params {
		d.machine.SetParam(param.Name, param.Value)
	}
	for _, table := range night.Tables {
		d.machine.Table(table.Definition.Name).Rows = table.Rows
		d.machine.Charge(len(table.Rows) * len(table.Definition.Columns))
	}
}

// legacy is the job itself.
type legacy struct {
	*database
	steps func()
}

func newLegacy(steps []program.Step, m *mapping.Mapping, define func(program.TableName) *program.Table) *legacy {
	d := newDatabase(m.Target, define)
	// The one assumption that the job's side shares with the mapping, which states it in a finding: a key that the job
	// leaves NULL, or takes from a function that is not in the input, is the next number.
	for _, assignment := range m.NewKey {
		if next, ok := assignment.Value.(*program.NextValue); ok {
			d.machine.Generate(d.target, assignment.Column, next.Sequence)
		}
	}
	return &legacy{database: d, steps: d.machine.Scope().Steps(steps)}
}

func (l *legacy) run(night *scenario.Night, before []interp.Row) outcome {
	l.load(night, before)
	err := l.machine.Run(l.steps)
	return outcome{rows: l.target.Rows, err: err}
}

func (l *legacy) trial(night *scenario.Night) scenario.Trial {
	l.load(night, nil)
	passed, wanted := l.machine.Probe(l.steps)
	result := l.run(night, nil)
	return scenario.Trial{Rows: len(result.rows), Passed: passed, Wanted: wanted, Err: result.err}
}

// withoutClearing drops the steps that empty a table which the job then reads without filling it: something else
// loads that table in between.
func withoutClearing(steps []program.Step, target program.TableName, scratch func(program.TableName) bool) []program.Step {
	filled := map[program.TableName]bool{target: true}
	program.EachStep(steps, func(step program.Step) {
		switch s := step.(type) {
		case *program.Insert:
			filled[s.Table] = true
		case *program.Merge:
			filled[s.Table] = true
		}
	})
	return slices.DeleteFunc(slices.Clone(steps), func(step program.Step) bool {
		table, writes := program.Written(step)
		removal, deletes := step.(*program.Delete)
		_, truncates := step.(*program.Truncate)
		return writes && !filled[table] && !scratch(table) && (truncates || deletes && removal.Where == nil)
	})
}
