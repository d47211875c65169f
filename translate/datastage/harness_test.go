package datastage_test

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"scd2hive/translate/bind"
	"scd2hive/translate/datastage"
	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
)

// readSketches exports each sketch as a DSX file of its own, and translates and binds them all.
func readSketches(t *testing.T, options datastage.Options, sketches ...string) *program.Project {
	t.Helper()
	var source graph.Project
	for i, sketch := range sketches {
		dsx := exporttest.DSX("UTF-8", exporttest.Sketch(sketch)...)
		if err := export.Read(string(rune('a'+i))+".dsx", bytes.NewReader(dsx), int64(len(dsx)), export.Options{}, source.Add); err != nil {
			t.Fatal(err)
		}
	}
	for _, damage := range source.Damaged {
		t.Fatal(damage)
	}
	return bind.Project(datastage.Read(&source, options))
}

func eachStep(project *program.Project, visit func(program.Step)) {
	for _, run := range project.Runs {
		program.EachStep(run.Steps, visit)
	}
}

func findingsOf(project *program.Project) []finding.Finding {
	var findings []finding.Finding
	eachStep(project, func(step program.Step) {
		findings = append(findings, step.Head().Notes...)
		(&program.Visitor{OnExpr: func(e program.Expr) {
			if refused, ok := e.(*program.Refused); ok {
				findings = append(findings, refused.Finding)
			}
		}}).Step(step)
	})
	return finding.Sorted(findings)
}

// A case is a file with a sketch, then sections that start with "--":
//
//	-- given TABLE     a line of column names, and a line for each row
//	-- want TABLE      the same, after all runs
//	-- param NAME VALUE
//	-- stops TABLE TEXT     with these rows in place of the given ones, the job stops on a problem that holds the text
//	-- finding CODE TEXT    the message must hold the text, and no finding may have a code that is not listed
type section struct {
	kind, name, rest string
	rows             [][]string
}

func readCase(t testing.TB, path string) (sketch string, sections []section) {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	parts := strings.Split(string(content), "\n-- ")
	for _, part := range parts[1:] {
		lines := strings.Split(strings.TrimSpace(part), "\n")
		words := append(strings.SplitN(lines[0], " ", 3), "", "")
		s := section{kind: words[0], name: words[1], rest: words[2]}
		for _, line := range lines[1:] {
			s.rows = append(s.rows, strings.Split(strings.Join(strings.Fields(line), " "), " | "))
		}
		sections = append(sections, s)
	}
	return parts[0], sections
}

func eachCase(t *testing.T, folder string, test func(t *testing.T, sketch string, sections []section)) {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.txt"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases in %s: %v", folder, err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txt"), func(t *testing.T) {
			sketch, sections := readCase(t, path)
			test(t, sketch, sections)
		})
	}
}

func checkFindings(t *testing.T, findings []finding.Finding, sections []section) {
	t.Helper()
	for _, f := range findings {
		if !slices.ContainsFunc(sections, func(s section) bool { return s.kind == "finding" && s.name == string(f.Code) }) {
			t.Errorf("unexpected finding %s: %s", f.Code, f.Message)
		}
	}
	for _, s := range sections {
		if s.kind == "finding" && !slices.ContainsFunc(findings, func(f finding.Finding) bool {
			return string(f.Code) == s.name && strings.Contains(f.Message, s.rest)
		}) {
			t.Errorf("no finding %s that says %q among %v", s.name, s.rest, findings)
		}
	}
}

// TestStages runs each job on a few rows. The expected rows follow from IBM's description of the stages.
func TestStages(t *testing.T) {
	eachCase(t, "stages", func(t *testing.T, sketch string, sections []section) {
		project := readSketches(t, datastage.Options{}, sketch)
		checkFindings(t, findingsOf(project), sections)
		for _, s := range sections {
			if s.kind == "stops" {
				if _, problem := runCase(t, project, sections, s); problem == "" || !strings.Contains(problem, s.rest) {
					t.Errorf("the job should stop on %q, but its problem is %q", s.rest, problem)
				}
			}
		}
		if !slices.ContainsFunc(sections, func(s section) bool { return s.kind == "want" }) {
			return
		}
		db, problem := runCase(t, project, sections, section{})
		if problem != "" {
			t.Fatal(problem)
		}
		for _, s := range sections {
			if s.kind == "want" {
				db.check(s)
			}
		}
	})
}

// runCase runs the jobs on the given rows, with those of one table replaced, and returns why they stop.
func runCase(t *testing.T, project *program.Project, sections []section, instead section) (db database, problem string) {
	t.Helper()
	db = database{t, project, interp.New(func(name program.TableName) *program.Table { return definitionOf(project, name.String()) })}
	db.Now = time.Date(2025, 3, 2, 1, 0, 0, 0, time.UTC)
	for _, s := range sections {
		switch {
		case s.kind == "given" && s.name != instead.name:
			db.fill(s)
		case s.kind == "param":
			db.SetParam(s.name, value.Varchar(s.rest))
		}
	}
	if instead.name != "" {
		db.fill(instead)
	}
	for _, run := range project.Runs {
		for _, step := range run.Steps {
			if err := db.Run(db.Scope().Steps([]program.Step{step})); err != nil {
				if stop, ok := step.(*program.Stop); ok && errors.Is(err, interp.ErrAborted) {
					return db, stop.Problem
				}
				return db, err.Error()
			}
		}
	}
	return db, ""
}

func definitionOf(project *program.Project, name string) *program.Table {
	if i := slices.IndexFunc(project.Tables, func(table *program.Table) bool { return table.Name.String() == name }); i >= 0 {
		return project.Tables[i]
	}
	return nil
}

type database struct {
	t       *testing.T
	project *program.Project
	*interp.Machine
}

func (db database) table(s section) (*interp.Table, []int) {
	db.t.Helper()
	definition := definitionOf(db.project, s.name)
	if definition == nil {
		db.t.Fatalf("the project has no table %s", s.name)
	}
	table := db.Table(definition.Name)
	var positions []int
	for _, name := range s.rows[0] {
		if positions = append(positions, table.Index(name)); table.Index(name) < 0 {
			db.t.Fatalf("%s has no column %s", s.name, name)
		}
	}
	return table, positions
}

func (db database) fill(s section) {
	table, positions := db.table(s)
	for _, cells := range s.rows[1:] {
		row := make(interp.Row, len(table.Definition.Columns))
		for i, cell := range cells {
			if cell == "NULL" {
				continue
			}
			var err error
			if row[positions[i]], err = value.Text(strings.Trim(cell, "'")).As(table.Definition.Columns[positions[i]].Type); err != nil {
				db.t.Fatal(err)
			}
		}
		if err := db.Insert(table, row); err != nil {
			db.t.Fatal(err)
		}
	}
}

func (db database) check(s section) {
	table, positions := db.table(s)
	var got, want []string
	for _, row := range table.Rows {
		var cells []string
		for _, i := range positions {
			switch v := row[i]; {
			case v.IsNull():
				cells = append(cells, "NULL")
			case v.Plain() == "":
				cells = append(cells, "''")
			default:
				cells = append(cells, strings.TrimSuffix(v.Plain(), " 00:00:00"))
			}
		}
		got = append(got, strings.Join(cells, " | "))
	}
	for _, cells := range s.rows[1:] {
		want = append(want, strings.Join(cells, " | "))
	}
	slices.Sort(got)
	if slices.Sort(want); !slices.Equal(got, want) {
		db.t.Errorf("%s holds\n%s\nbut should hold\n%s", s.name, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}
