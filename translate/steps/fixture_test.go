package steps_test

import (
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/steps"
)

// job is the bound steps of a script's last run.
type job struct {
	steps   []program.Step
	options steps.Options
}

func read(tb testing.TB, script string) job {
	tb.Helper()
	project := bind.Project(oracle.Read("job.sql", script))
	define := func(name program.TableName) *program.Table {
		if i := slices.IndexFunc(project.Tables, func(t *program.Table) bool { return t.Name == name }); i >= 0 {
			return project.Tables[i]
		}
		return nil
	}
	for _, run := range slices.Backward(project.Runs) {
		if len(run.Steps) > 0 {
			return job{run.Steps, steps.Options{Define: define}}
		}
	}
	tb.Fatalf("no steps in:\n%s", script)
	return job{}
}

func (j job) mustRewrite(tb testing.TB) *steps.Program {
	tb.Helper()
	p, findings := steps.Rewrite(j.steps, j.options)
	if p == nil {
		tb.Fatalf("refused: %+v", findings)
	}
	return p
}

// database runs programs of overwrites on rows in memory.
type database struct {
	tb      testing.TB
	machine *interp.Machine
	program *steps.Program
}

// newDatabase rewrites a job, and fills its tables by the given inserts.
func newDatabase(tb testing.TB, schema, rows, script string) database {
	tb.Helper()
	j := read(tb, schema+script)
	d := database{tb: tb, program: j.mustRewrite(tb)}
	d.machine = interp.New(d.program.Define(j.options.Define))
	if rows != "" {
		d.mustRun(read(tb, schema+rows).steps...)
	}
	return d
}

func (d database) mustRun(job ...program.Step) {
	d.tb.Helper()
	if err := d.machine.Run(d.machine.Scope().Steps(job)); err != nil {
		d.tb.Fatalf("%v\n%s", err, d.program)
	}
}

func (d database) fill(table *program.Table, query program.Query) {
	insert := &program.Insert{Table: table.Name, Query: query}
	for _, column := range table.Columns {
		insert.Columns = append(insert.Columns, column.Name)
	}
	d.mustRun(insert)
}

// night runs the program, and returns the guard that stops it, if any.
func (d database) night() (stop steps.GuardKind) {
	d.program.EachAction(func(_ *steps.Block, action steps.Action) {
		switch a := action.(type) {
		case *steps.Overwrite:
			d.machine.Table(a.Table.Name).Rows = nil
			d.fill(a.Table, a.Query)
		case *steps.Guard:
			if stop == "" && d.machine.Run(d.machine.Scope().Steps([]program.Step{&program.Stop{Rows: a.Rows}})) != nil {
				stop = a.Kind
			}
		}
	})
	for _, result := range d.program.Results {
		if stop != "" {
			break
		}
		if result.How != steps.Append {
			d.mustRun(&program.Delete{Table: result.Table.Name, Alias: steps.SliceAlias, Where: result.Slice})
		}
		table := d.machine.Table(result.Table.Name)
		table.Rows = slices.Concat(table.Rows, d.machine.Table(result.Rows).Rows)
	}
	return stop
}

// rows spells a table as "1 a, 2 -", sorted, with a hyphen for NULL.
func (d database) rows(name string) string {
	var rows []string
	for _, row := range d.machine.Table(program.TableName{Name: name}).Rows {
		var cells []string
		for _, v := range row[:len(row)-1] {
			if cells = append(cells, v.Plain()); v.IsNull() {
				cells[len(cells)-1] = "-"
			}
		}
		rows = append(rows, strings.Join(cells, " "))
	}
	slices.Sort(rows)
	return strings.Join(rows, ", ")
}
