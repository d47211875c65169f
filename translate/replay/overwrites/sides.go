package overwrites

import (
	"maps"
	"slices"
	"time"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/steps"
)

// tables holds rows, without their ids.
type tables map[program.TableName][]interp.Row

func (t tables) largest() (count int) {
	for _, rows := range t {
		count = max(count, len(rows))
	}
	return count
}

// night is all that one run starts from.
type night struct {
	clock  time.Time
	params map[string]value.Value
	tables tables
}

func (n *night) with(change func(program.TableName, []interp.Row) []interp.Row) *night {
	changed := &night{clock: n.clock, params: n.params, tables: tables{}}
	for _, name := range slices.SortedFunc(maps.Keys(n.tables), compareNames) {
		changed.tables[name] = change(name, n.tables[name])
	}
	return changed
}

// load puts a night into a machine. A row's id is its place, below those that the machine gives new rows.
func (n *night) load(m *interp.Machine) {
	m.Empty()
	m.Now = n.clock
	for name, v := range n.params {
		m.SetParam(name, v)
	}
	for name, rows := range n.tables {
		t := m.Table(name)
		for i, row := range rows {
			t.Rows = append(t.Rows, append(slices.Clip(row), value.Int(i-len(rows))))
		}
	}
}

func withoutIDs(rows []interp.Row) []interp.Row {
	plain := make([]interp.Row, len(rows))
	for i, row := range rows {
		plain[i] = row[:len(row)-1]
	}
	return plain
}

// outcome is the end of a night on one side.
type outcome struct {
	tables tables
	err    error
}

// legacy is the job itself.
type legacy struct {
	machine *interp.Machine
	steps   func()
	writes  []program.Step
	// passesOverRows says that a statement skips rows at fault, where we may stop.
	passesOverRows bool
	work           int
}

func newLegacy(job []program.Step, define func(program.TableName) *program.Table) *legacy {
	l := &legacy{machine: interp.NewStrict(define)}
	l.steps = l.machine.Scope().Steps(job)
	program.EachStep(job, func(step program.Step) {
		if _, writes := program.Written(step); writes {
			l.writes, l.passesOverRows = append(l.writes, step), l.passesOverRows || step.Head().SkipsRows != 0
		}
	})
	return l
}

func (l *legacy) run(n *night) outcome {
	n.load(l.machine)
	result := outcome{tables: maps.Clone(n.tables), err: l.machine.Run(l.steps)}
	l.work += l.machine.Work() + len(l.writes)
	var last program.TableName
	for _, step := range l.writes {
		if name, _ := program.Written(step); name != last {
			result.tables[name], last = withoutIDs(l.machine.Table(name).Rows), name
		}
	}
	return result
}

// covered counts the statements that wrote a row in the last run. Deletes count only in a job that does nothing else,
// since one that empties a table and finds no row to put in it shows little.
func (l *legacy) covered() int {
	others, touched, removed := false, 0, 0
	for _, step := range l.writes {
		switch step.(type) {
		case *program.Truncate:
			removed++
		case *program.Delete:
			if l.machine.Touched(step) {
				removed++
			}
		default:
			if others = true; l.machine.Touched(step) {
				touched++
			}
		}
	}
	if others && touched == 0 {
		return 0
	}
	return touched + removed
}

// translation is the program of overwrites.
type translation struct {
	program *steps.Program
	machine *interp.Machine
	actions []func()
	// kept are the queries of the old rows that each result leaves.
	kept []func() []interp.Row
	stop *guardError
	work int
}

type guardError struct{ *steps.Guard }

func (e *guardError) Error() string { return e.Problem }

func newTranslation(p *steps.Program, define func(program.TableName) *program.Table) *translation {
	t := &translation{program: p, machine: interp.New(p.Define(define))}
	scope := t.machine.Scope()
	p.EachAction(func(_ *steps.Block, action steps.Action) {
		switch a := action.(type) {
		case *steps.Overwrite:
			fill := &program.Insert{Table: a.Table.Name, Query: a.Query}
			for _, column := range a.Table.Columns {
				fill.Columns = append(fill.Columns, column.Name)
			}
			t.actions = append(t.actions, scope.Steps([]program.Step{fill}))
		case *steps.Guard:
			rows := scope.Query(a.Rows)
			t.actions = append(t.actions, func() {
				// Rows that depend on one another may trip another guard first, so the rest still runs.
				if (t.stop == nil || a.Kind == steps.DependentPasses) && len(rows()) > 0 {
					t.stop = &guardError{a}
				}
			})
		}
	})
	for _, result := range p.Results {
		old := &program.Select{From: &program.Scan{Table: result.Table.Name, Alias: steps.SliceAlias}}
		for _, column := range result.Table.Columns {
			old.Items = append(old.Items, program.Item{Name: column.Name, Value: &program.Column{Table: steps.SliceAlias, Name: column.Name}})
		}
		switch result.How {
		case steps.Replace:
			old.Where = program.Bool(false)
		case steps.ReplaceSlice:
			old.Where = program.Apply(program.NotTrue, result.Slice)
		case steps.Append:
		}
		t.kept = append(t.kept, scope.Query(old))
	}
	return t
}

const (
	// firstNumber is where our sequences start, above the numbers that are made up and below those of the job's.
	firstNumber = 300
	// sequenceSpacing is more than one sequence gives in a night.
	sequenceSpacing = 60
)

// spaceSequences gives each of our sequences a range of its own for a night, so that equal numbers are the same number.
// The first goes on from the highest so far, as it would by itself.
func (t *translation) spaceSequences(state tables) {
	highest := firstNumber
	for _, sequence := range t.program.Sequences {
		for _, row := range state[sequence.Table.Name] {
			last, _ := row[0].AsInt() // NULL counts as 0.
			highest = max(highest, last)
		}
	}
	for i, sequence := range t.program.Sequences {
		if len(t.program.Sequences) > 1 || state[sequence.Table.Name] == nil {
			state[sequence.Table.Name] = []interp.Row{{value.Int(highest + i*sequenceSpacing)}}
		}
	}
}

func (t *translation) run(n *night) outcome {
	n.load(t.machine)
	result := outcome{tables: maps.Clone(n.tables)}
	t.stop = nil
	result.err = t.machine.Run(func() {
		for _, action := range t.actions {
			action()
		}
		for i, published := range t.program.Results {
			result.tables[published.Table.Name] = slices.Concat(t.kept[i](), withoutIDs(t.machine.Table(published.Rows).Rows))
		}
	})
	if t.work += t.machine.Work() + len(t.actions); t.stop != nil && (result.err == nil || t.stop.Kind == steps.DependentPasses) {
		result.err = t.stop
	}
	return result
}

// fills reports whether a statement's block stores rows of a table.
func (t *translation) fills(step program.Step, name program.TableName) (found bool) {
	t.program.EachAction(func(block *steps.Block, action steps.Action) {
		overwrite, ok := action.(*steps.Overwrite)
		found = found || ok && overwrite.Of == name && block.Serial == step.Head().Serial && block.Place == step.Head().Place
	})
	return found
}
