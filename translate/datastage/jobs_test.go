package datastage_test

import (
	"flag"
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
	"scd2hive/translate"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/replay"
	"scd2hive/translate/report"
	"scd2hive/translate/sampletest"
)

var stagesOnHive = flag.Bool("stages-on-hive", false, "run the HQL of each case of testdata/stages on Hive")

// eachRunnable translates the cases that say which rows they give.
func eachRunnable(t *testing.T, test func(t *testing.T, project *translate.Project, sections []section)) {
	t.Helper()
	eachCase(t, "stages", func(t *testing.T, sketch string, sections []section) {
		if slices.ContainsFunc(sections, func(s section) bool { return s.kind == "want" }) {
			test(t, open(t, "jobs.dsx", exporttest.DSX("UTF-8", exporttest.Sketch(sketch)...)), sections)
		}
	})
}

func TestEveryStageAndWriteModeGetsHQL(t *testing.T) {
	eachRunnable(t, func(t *testing.T, project *translate.Project, _ []section) {
		if len(project.All()) == 0 {
			t.Error("nothing was translated")
		}
		for _, job := range project.All() {
			if job.Status == translate.Manual || job.Replay.Verdict == replay.Differs {
				t.Errorf("%s is %s: %s", job.ID, job.Status, job.Findings[0].Message)
			}
		}
	})
}

func TestStagesOnHive(t *testing.T) {
	if !*stagesOnHive {
		t.Skip("takes some twenty seconds for each case; pass -stages-on-hive")
	}
	shared := hivetest.Open(t, hivetest.Hive4)
	eachRunnable(t, func(t *testing.T, project *translate.Project, sections []section) {
		n := night{hive: shared.For(t), vars: hivetest.Vars{"run_ts": "2025-03-02 01:00:00", "first_load": "true"}, files: map[string]string{}}
		n.hive.Reset()
		for _, s := range sections {
			if s.kind == "param" {
				n.vars[s.name] = s.rest
			}
		}
		n.setUp(project)
		for _, s := range sections {
			if s.kind == "given" {
				n.fill(s)
			}
		}
		for _, task := range report.New(project).Plan {
			n.hive.MustRun(n.files[task.Script], n.vars)
		}
		for _, s := range sections {
			if s.kind == "want" {
				got := n.hive.Query(fmt.Sprintf("select `%s` from %s", strings.Join(s.rows[0], "`, `"), s.name))
				if diff := (sampletest.Table{Columns: s.rows[0], Rows: cellsOf(s)}).Diff(got); diff != "" {
					t.Errorf("%s:\n%s", s.name, diff)
				}
			}
		}
	})
}

type night struct {
	hive  *hivetest.Hive
	vars  hivetest.Vars
	files map[string]string
}

func (n night) setUp(project *translate.Project) {
	for _, source := range project.Sources() {
		n.hive.MustRun(source.DDL, n.vars)
	}
	for _, job := range project.All() {
		for _, file := range job.Files {
			if n.files[file.Path] = file.Text; strings.HasPrefix(path.Base(file.Path), "ddl") {
				n.hive.MustRun(file.Text, n.vars)
			}
		}
	}
}

func (n night) fill(s section) {
	var rows []string
	for _, cells := range cellsOf(s) {
		rows = append(rows, strings.ReplaceAll("('"+strings.Join(cells, "', '")+"')", "'"+sampletest.Null+"'", "null"))
	}
	if len(rows) > 0 {
		n.hive.Query(fmt.Sprintf("insert into %s (`%s`) values %s", s.name, strings.Join(s.rows[0], "`, `"), strings.Join(rows, ", ")))
	}
}

func cellsOf(s section) (rows [][]string) {
	for _, cells := range s.rows[1:] {
		row := make([]string, len(cells))
		for i, cell := range cells {
			if row[i] = strings.Trim(cell, "'"); cell == "NULL" {
				row[i] = sampletest.Null
			}
		}
		rows = append(rows, row)
	}
	return rows
}
