package replay_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"scd2hive/translate/bind"
	"scd2hive/translate/datastage"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/input"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/sampletest"
	"scd2hive/translate/scd2"
)

// inputsOf returns what the pipeline would replay for each SCD2 load of a project, by target.
func inputsOf(legacy *program.Project) map[string]replay.Input {
	project := bind.Project(legacy)
	inputs := map[string]replay.Input{}
	recogniser := scd2.New(project, nil)
	for _, target := range recogniser.Targets() {
		if load := recogniser.Load(target, nil); load.Kind == scd2.SCD2 && finding.Gravest(load.Findings) < finding.Blocks {
			inputs[target.String()] = replay.Input{Steps: load.Steps, WorkTables: load.WorkTables, Recognised: load.Mapping, Table: definitionsOf(project)}
		}
	}
	return inputs
}

func definitionsOf(project *program.Project) func(program.TableName) *program.Table {
	tables := map[program.TableName]*program.Table{}
	for _, table := range project.Tables {
		tables[table.Name] = table
	}
	return func(name program.TableName) *program.Table { return tables[name] }
}

func readFolder(tb testing.TB, dir string) *program.Project {
	tb.Helper()
	entries, err := os.ReadDir(dir)
	if err != nil {
		tb.Fatal(err)
	}
	var scripts []*oracle.Script
	var exports graph.Project
	for _, entry := range entries {
		content := input.File{Path: filepath.Join(dir, entry.Name())}.Read(nil)
		if content.Kind == input.Script {
			scripts = append(scripts, oracle.Parse(entry.Name(), content.Text))
		}
		for _, object := range content.Objects {
			exports.Add(object)
		}
	}
	a, b := oracle.Link(scripts...), datastage.Read(&exports, datastage.Options{Library: oracle.NewLibrary(scripts...)})
	return &program.Project{Runs: slices.Concat(a.Runs, b.Runs), Tables: slices.Concat(a.Tables, b.Tables), Views: slices.Concat(a.Views, b.Views)}
}

// eachSampleLoad runs a subtest for every sample load that takes the template.
func eachSampleLoad(t *testing.T, test func(*testing.T, sampletest.Sample, replay.Input)) {
	t.Helper()
	for _, sample := range sampletest.All(t) {
		inputs := inputsOf(readFolder(t, sample.Dir))
		for _, load := range sample.Loads {
			if load.Form == "steps" {
				continue
			}
			t.Run(sample.Name+"/"+load.Target, func(t *testing.T) {
				in, ok := inputs[load.Target]
				if !ok || in.Recognised == nil {
					t.Fatal("the load is not recognised")
				}
				test(t, sample, in)
			})
		}
	}
}

func TestEverySampleAgrees(t *testing.T) {
	eachSampleLoad(t, func(t *testing.T, _ sampletest.Sample, in replay.Input) {
		if result := replay.Run(in); result.Verdict != replay.Agrees {
			t.Errorf("%s %s\n%v", result.Verdict, result.Reason, result.Example)
		}
	})
}

// The samples' expected rows are confirmed by Hive and, where it can run the job, by H2.
func TestInterpreterGivesTheRowsOfEverySample(t *testing.T) {
	eachSampleLoad(t, func(t *testing.T, sample sampletest.Sample, in replay.Input) {
		machine := interp.New(in.Table)
		steps, target := machine.Scope().Steps(in.Steps), machine.Table(in.Recognised.Target)
		for _, day := range sample.Days {
			history := target.Rows
			machine.Empty()
			target.Rows = history
			loadDay(t, machine, in, day)
			if err := machine.Run(steps); err != nil {
				t.Fatalf("%s: %v", day.About, err)
			}
			want := day.Want[in.Recognised.Target.String()]
			if diff := want.Diff(cells(target, want.Columns)); diff != "" {
				t.Fatalf("%s:\n%s", day.About, diff)
			}
		}
	})
}

func loadDay(t *testing.T, machine *interp.Machine, in replay.Input, day sampletest.Day) {
	t.Helper()
	var err error
	if machine.Now, err = time.Parse(time.DateTime, day.RunTS); err != nil {
		t.Fatal(err)
	}
	for name, text := range day.Params {
		machine.SetParam(name, value.Text(text))
	}
	for _, tables := range []map[string]sampletest.Table{day.Rows, day.Want} {
		for name, rows := range tables {
			table := program.TableName{Name: name}
			if schema, bare, owned := strings.Cut(name, "."); owned {
				table = program.TableName{Schema: schema, Name: bare}
			}
			if table != in.Recognised.Target && in.Table(table) != nil {
				fill(t, machine, machine.Table(table), rows)
			}
		}
	}
}

func fill(t *testing.T, machine *interp.Machine, table *interp.Table, rows sampletest.Table) {
	t.Helper()
	for _, row := range rows.Rows {
		values := make(interp.Row, len(table.Definition.Columns))
		for i, column := range rows.Columns {
			if at := table.Index(column); at >= 0 && row[i] != sampletest.Null {
				values[at] = value.Varchar(row[i])
			}
		}
		if err := machine.Insert(table, values); err != nil {
			t.Fatal(err)
		}
	}
}

func cells(table *interp.Table, columns []string) [][]string {
	rows := make([][]string, len(table.Rows))
	for i, row := range table.Rows {
		for _, column := range columns {
			if v := row[table.Index(column)]; v.IsNull() {
				rows[i] = append(rows[i], sampletest.Null)
			} else {
				rows[i] = append(rows[i], v.Plain())
			}
		}
	}
	return rows
}

func BenchmarkSamples(b *testing.B) {
	for _, sample := range sampletest.All(b) {
		in := inputsOf(readFolder(b, sample.Dir))[sample.Loads[0].Target]
		b.Run(sample.Name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if replay.Run(in).Verdict != replay.Agrees {
					b.Fatal("the replay did not run to its end")
				}
			}
		})
	}
}
