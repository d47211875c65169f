package steps_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/replay/value"
	"scd2hive/translate/steps"
	"scd2hive/translate/steps/dmltest"
)

var (
	sqlPrograms   = flag.Uint64("sql", 5, "how many random programs of plain DML to run on H2 and on Hive")
	plsqlPrograms = flag.Uint64("plsql", 2, "how many random PL/SQL blocks to run in the interpreter and on Hive")
	firstSeed     = flag.Uint64("first-seed", 0, "the seed of the first one")
	wholeScripts  = flag.Bool("whole-scripts", false, "run each program's whole script, and not only its blocks")
)

// ending is the written tables as sorted lines, or stops.
type ending string

const (
	stops ending = "stops"
	// H2 refuses a MERGE that meets a row twice even if it does not update it twice, which Oracle allows.
	meetsTwice ending = "meets a row twice"
)

// endingOf spells tables. Which row gets which new number is free, so only how many there are counts.
func endingOf(p dmltest.Program, rowsOf func(dmltest.Table) [][]string) ending {
	var lines []string
	drawn := map[string]bool{}
	for _, t := range p.Tables {
		if !t.Written {
			continue
		}
		for _, row := range rowsOf(t) {
			row = slices.Clone(row)
			for i, column := range t.Columns {
				if n, _ := strconv.Atoi(row[i]); column.Name == dmltest.Generated && n > len(t.Rows) {
					drawn[row[i]], row[i] = true, "new"
				}
			}
			lines = append(lines, t.Name+": "+strings.Join(row, " "))
		}
	}
	slices.Sort(lines)
	return ending(fmt.Sprintf("%s\n%d new numbers", strings.Join(lines, "\n"), len(drawn)))
}

func rowsIn(p dmltest.Program) (text string) {
	for _, t := range p.Tables {
		text += fmt.Sprintln(t.Name, t.Constraints, t.Rows)
	}
	return text
}

func onH2(h2 *hivetest.H2, p dmltest.Program) ending {
	h2.Reset()
	h2.Query(p.DDL())
	for _, t := range p.Tables {
		for _, row := range t.Rows {
			h2.Query("insert into " + t.Name + " values (" + strings.ReplaceAll("'"+strings.Join(row, "', '")+"'", "'"+dmltest.Null+"'", "null") + ")")
		}
	}
	for _, statement := range p.Portable {
		if _, err := h2.Exec(statement); err != nil && strings.Contains(err.Error(), "already processed") {
			return meetsTwice
		} else if err != nil {
			return stops
		}
	}
	return endingOf(p, func(t dmltest.Table) [][]string { return h2.Query("select * from " + t.Name) })
}

// interpreted runs the job itself, on rows in an order that the seed chooses.
func interpreted(j job, p dmltest.Program, seed uint64) ending {
	m, random := interp.NewStrict(j.options.Define), rand.New(rand.NewPCG(seed, 1))
	m.Shuffle(random)
	for _, t := range p.Tables {
		for _, i := range random.Perm(len(t.Rows)) {
			row := make(interp.Row, len(t.Columns))
			for at, text := range t.Rows[i] {
				if text != dmltest.Null {
					row[at] = value.Text(text)
				}
			}
			_ = m.Insert(m.Table(program.TableName{Name: t.Name}), row) // The generator's values all convert.
		}
	}
	if m.Run(m.Scope().Steps(j.steps)) != nil {
		return stops
	}
	return endingOf(p, func(t dmltest.Table) (rows [][]string) {
		for _, row := range m.Table(program.TableName{Name: t.Name}).Rows {
			texts := make([]string, len(t.Columns))
			for i := range texts {
				if texts[i] = row[i].Plain(); row[i].IsNull() {
					texts[i] = dmltest.Null
				}
			}
			rows = append(rows, texts)
		}
		return rows
	})
}

// warehouse is a Hive with the tables of the random programs.
type warehouse struct {
	*hivetest.Hive
	t *testing.T
}

var jobScript = hql.Script{File: hql.LoadFile, Base: hql.Table{Name: "job"}}

func newWarehouse(t *testing.T, hive *hivetest.Hive) warehouse {
	for _, definition := range []string{
		"src (k int, a int, b string)", "lk (k int, a int, b string)", "t1 (k int, a int, b string, sk int)",
		"t2 (k int, a decimal(9,1), b string)", "seq_last (last_number decimal(28,0))",
	} {
		hive.Query("create table " + definition + " stored as textfile")
	}
	return warehouse{hive, t}
}

// fill loads files in Hive's default text format, which costs no job.
func (w warehouse) fill(p dmltest.Program) {
	for _, t := range p.Tables {
		if !slices.ContainsFunc(p.Statements, func(statement string) bool { return strings.Contains(statement, t.Name) }) && !t.Written {
			continue
		}
		var text strings.Builder
		for _, row := range t.Rows {
			text.WriteString(strings.Join(row, "\x01") + "\n")
		}
		file := filepath.Join(w.t.TempDir(), "rows")
		if err := os.WriteFile(file, []byte(text.String()), 0o644); err != nil {
			w.t.Fatal(err)
		}
		w.Query(fmt.Sprintf("load data local inpath '%s' overwrite into table %s", filepath.ToSlash(file), t.Name))
	}
}

func (w warehouse) scripts(p *steps.Program, publishes bool) *hql.StepScripts {
	w.t.Helper()
	lowered, findings := lower.Steps(p, nil, lower.Options{})
	if finding.Gravest(findings) == finding.Blocks {
		w.t.Fatalf("not lowered: %+v", findings)
	}
	if !publishes {
		lowered.Results = nil
	}
	scripts, err := hql.WriteSteps(lowered, jobScript, hql.Options{})
	if err != nil {
		w.t.Fatal(err)
	}
	return scripts
}

// run gives the tables after the translated job, or stops, with what Hive said.
func (w warehouse) run(p dmltest.Program, ours *steps.Program) (ending, string) {
	w.t.Helper()
	if *wholeScripts {
		w.Reset()
		newWarehouse(w.t, w.Hive).fill(p)
		files := w.scripts(ours, true).Files
		w.MustRun(files[0].Text, nil)
		if results, err := w.Run(files[1].Text, hivetest.Vars{"run_ts": "2025-03-01"}); err != nil {
			return stops, results.Printed() + err.Error()
		}
		return endingOf(p, func(t dmltest.Table) [][]string { return w.Query("select * from " + t.Name) }), ""
	}
	w.fill(p)
	kept := storeOldRows(ours)
	scripts := w.scripts(ours, false)
	statements := slices.DeleteFunc(w.Split(scripts.Files[1].Text), func(statement string) bool {
		return !strings.Contains("\n"+statement, "\nset ") && !strings.Contains(statement, "(verdict string)")
	})
	if results, err := w.RunStatements(append(statements, w.Split(strings.Join(scripts.Blocks, "\n"))...), nil); err != nil {
		return stops, results.Printed() + err.Error()
	}
	return endingOf(p, func(t dmltest.Table) [][]string {
		i := slices.IndexFunc(ours.Results, func(r steps.Result) bool { return r.Table.Name.Name == t.Name })
		if i < 0 {
			return t.Rows
		}
		rows := w.Query("select * from " + jobScript.Base.Work(ours.Results[i].Rows.Name).String())
		switch ours.Results[i].How {
		case steps.Append:
			rows = append(rows, t.Rows...)
		case steps.ReplaceSlice:
			rows = append(rows, w.Query("select * from "+jobScript.Base.Work(kept[t.Name]).String())...)
		case steps.Replace:
		}
		return rows
	}), ""
}

// storeOldRows adds to a program a work table with the rows that each slice leaves, and returns their names.
func storeOldRows(p *steps.Program) map[string]string {
	names := map[string]string{}
	for _, result := range p.Results {
		if result.How != steps.ReplaceSlice {
			continue
		}
		old := &program.Select{From: &program.Scan{Table: result.Table.Name, Alias: steps.SliceAlias}, Where: program.Apply(program.NotTrue, result.Slice)}
		for _, column := range result.Table.Columns {
			old.Items = append(old.Items, program.Item{Name: column.Name, Value: &program.Column{Table: steps.SliceAlias, Name: column.Name, Type: column.Type}})
		}
		table := &program.Table{Name: program.TableName{Schema: steps.WorkSchema, Name: result.Table.Name.Name + "_old"}, Columns: result.Table.Columns}
		p.Blocks = append(p.Blocks, steps.Block{Actions: []steps.Action{&steps.Overwrite{Table: table, Query: old, Of: result.Table.Name}}})
		names[result.Table.Name.Name] = table.Name.Name
	}
	return names
}

// compare requires that Hive ends as the reference does, and that only a guard ever stops it.
func (w warehouse) compare(p dmltest.Program, ours *steps.Program, want ending) {
	w.t.Helper()
	got, said := w.run(p, ours)
	w.t.Logf("%d statements; stops: %t", len(p.Statements), got == stops)
	switch guarded := strings.Contains(said, "STOP ") || strings.Contains(said, "ASSERT_TRUE") || strings.Contains(said, "more than one row"); {
	case got == stops && want != stops && strings.Contains(said, "STOP "+string(steps.DependentPasses)):
		w.t.Skip("the rows of a loop depend on one another")
	case got != want || got == stops && !guarded:
		w.t.Errorf("%s\n%v\nHive:\n%s\n%.6000s\nwant:\n%s", strings.Join(p.Statements, ";\n"), rowsIn(p), got, said, want)
	}
}

// seeds gives each release other programs.
func seeds(version hivetest.Version, count uint64) (first, end uint64) {
	first = *firstSeed + count*uint64(slices.Index([]hivetest.Version{hivetest.Hive4, hivetest.Hive31, hivetest.Hive23}, version))
	return first, first + count
}

// isIdle reports whether a program changes no row, or fails in a statement whose work a later one throws away.
func isIdle(p dmltest.Program, ours *steps.Program, want ending) bool {
	return want == endingOf(p, func(t dmltest.Table) [][]string { return t.Rows }) ||
		want == stops && slices.ContainsFunc(ours.Blocks, func(b steps.Block) bool { return strings.Contains(b.Remark, "starts empty") })
}

// nextSQL returns the first program of a seed's own series that does something.
func nextSQL(t *testing.T, h2 *hivetest.H2, seed uint64) (dmltest.Program, *steps.Program, ending) {
	for series := seed << 16; ; series++ {
		p := dmltest.SQL(series, 1+int(seed%3))
		j := read(t, p.Script())
		ours, want := j.mustRewrite(t), onH2(h2, p)
		own := interpreted(j, p, 0)
		// Nor does H2 notice a second match of a row that the first has deleted.
		if want == meetsTwice && own != stops || own == stops && want != own && strings.Contains(p.Script(), " delete where ") {
			continue
		} else if want == meetsTwice {
			want = stops
		}
		if own != want {
			t.Fatalf("%s\n%v\nH2:\n%s\nthe interpreter:\n%s", strings.Join(p.Portable, ";\n"), rowsIn(p), want, own)
		}
		if !isIdle(p, ours, want) {
			return p, ours, want
		}
	}
}

func TestInterpreterAgreesWithH2(t *testing.T) {
	h2 := hivetest.OpenH2(t)
	for seed := range 20 * *sqlPrograms {
		t.Run(fmt.Sprint(*firstSeed+seed), func(t *testing.T) { nextSQL(t, h2, *firstSeed+seed) })
	}
}

func TestRandomDMLGivesOnHiveWhatItDoesOnH2(t *testing.T) {
	h2 := hivetest.OpenH2(t)
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		newWarehouse(t, hive)
		for seed, end := seeds(hive.Version, *sqlPrograms); seed < end; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { warehouse{hive.For(t), t}.compare(nextSQL(t, h2, seed)) })
		}
	})
}

// maxActions keeps a block's time on Hive short.
const maxActions = 12

// nextPLSQL returns the first block of a seed's own series that is short, does something, and has one result.
func nextPLSQL(t *testing.T, seed uint64) (dmltest.Program, *steps.Program, ending) {
	for series := seed << 16; ; series++ {
		p := dmltest.PLSQL(series, 1)
		j := read(t, p.Script())
		ours, _ := steps.Rewrite(j.steps, j.options)
		if ours == nil {
			continue
		}
		actions, want := 0, interpreted(j, p, 0)
		ours.EachAction(func(*steps.Block, steps.Action) { actions++ })
		settled := actions >= 3 && actions <= maxActions && !isIdle(p, ours, want) && (want != stops || seed%8 == 7)
		for order := uint64(1); order < 30 && settled; order++ {
			settled = interpreted(j, p, order) == want
		}
		if settled {
			return p, ours, want
		}
	}
}

// H2 has no PL/SQL, so here the interpreter stands for Oracle.
func TestRandomPLSQLGivesOnHiveWhatItDoesInTheInterpreter(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		newWarehouse(t, hive)
		for seed, end := seeds(hive.Version, *plsqlPrograms); seed < end; seed++ {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { warehouse{hive.For(t), t}.compare(nextPLSQL(t, seed)) })
		}
	})
}
