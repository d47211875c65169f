package replay

import (
	"slices"

	"scd2hive/internal/mapping"
	"scd2hive/internal/program"
	"scd2hive/internal/replay/interp"
	"scd2hive/internal/replay/scenario"
	"scd2hive/internal/replay/value"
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
	// versioned says that a row was closed and another opened; starved, that the rows which keep keys alive are missing;
	// and contradicted, that the list of keys disagrees with the source.
	versioned, starved, contradicted bool
}

// database is a machine and its target table.
type database struct {
	machine *interp.Machine
	target  *interp.Table
}

func newDatabase(target program.TableName, define func(program.TableName) *program.Table) *database {
	machine := interp.New(define)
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
	}
}

// legacy is the job itself.
type legacy struct {
	*database
	steps func()
}

func newLegacy(steps []program.Step, target program.TableName, define func(program.TableName) *program.Table) *legacy {
	d := newDatabase(target, define)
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

// unseenGenerators returns the columns that the mapping numbers, though the steps do not: a trigger or a function
// outside the input does it.
func unseenGenerators(m *mapping.Mapping, steps []program.Step) []string {
	sequences, countsRows := map[string]bool{}, false
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		switch e := e.(type) {
		case *program.NextValue:
			sequences[e.Sequence] = true
		case *program.RowNumber:
			countsRows = true
		}
	}}
	program.EachStep(steps, visitor.Step)
	var columns []string
	for _, assignment := range m.NewKey {
		if next, ok := assignment.Value.(*program.NextValue); ok && !sequences[next.Sequence] && !countsRows {
			columns = append(columns, assignment.Column)
		}
	}
	return columns
}

// generate stands in for the unseen generators, so that the job can find its rows by their numbers. It replaces NULL,
// and a number that another key has or, unless versions share it, another row.
func (l *legacy) generate(m *mapping.Mapping, columns []string) {
	issued := 0
	sameKey := func(a, b interp.Row) bool {
		return !slices.ContainsFunc(m.Keys, func(key mapping.Key) bool {
			i := l.target.Index(key.Column)
			return i >= 0 && !value.Same(a[i], b[i])
		})
	}
	l.target.Trigger = func(row interp.Row, earlier []interp.Row) {
		for _, column := range columns {
			i := l.target.Index(column)
			_, perVersion := mapping.Value(m.NewVersion, column).(*program.NextValue)
			if row[i].IsNull() || slices.ContainsFunc(earlier, func(other interp.Row) bool {
				return other != nil && other[i] == row[i] && (perVersion || !sameKey(other, row))
			}) {
				issued++
				row[i] = value.Int(issued)
			}
		}
	}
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
