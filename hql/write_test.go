package hql_test

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
)

var update = flag.Bool("update", false, "rewrite the scripts in testdata")

// The files show reviewers what a change does to the text. The tests on Hive show that it is right.
func TestScriptsAreStable(t *testing.T) {
	files := mustWrite(t, customerLoad(), hql.Options{KeepPrevious: true, Header: hql.Header{Jobs: []string{"load.sql"}}}).Files
	single := mustWrite(t, snapshotLoad(), hql.Options{Layout: hql.SinglePassLayout})
	partitioned := mustWrite(t, customerLoad(), hql.Options{Layout: hql.PartitionedLayout})
	for _, file := range append(files, hql.File{Name: "single-pass.hql", Text: single.Text(hql.LoadFile)},
		hql.File{Name: "partitioned.hql", Text: partitioned.Text(hql.LoadFile)}, hql.File{Name: hql.ConvertFile, Text: partitioned.Text(hql.ConvertFile)}) {
		path := filepath.Join("testdata", file.Name)
		if *update {
			if err := os.WriteFile(path, []byte(file.Text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if want, err := os.ReadFile(path); err != nil || strings.ReplaceAll(string(want), "\r\n", "\n") != file.Text {
			t.Errorf("%s differs from what is written (%v): run with -update and read the difference", path, err)
		}
	}
}

func TestNineCTEsKeepTheirNames(t *testing.T) {
	load := mustWrite(t, customerLoad(), hql.Options{}).Text(hql.LoadFile)
	for _, name := range []string{
		"tmp_new", "tmp_self1", "tmp_main", "tmp_change", "tmp_exists_no", "tmp_exists_no_ins", "tmp_change_update", "tmp_change_ins", "tmp_his",
	} {
		if n := strings.Count(load, name+" as ("); n != 1 {
			t.Errorf("%s is defined %d times", name, n)
		}
	}
	if n := strings.Count(load, "table dw.customer_tmp\n"); n != 1 {
		t.Errorf("the tmp table is written %d times", n)
	}
	if n := strings.Count(load, "customer_feed s"); n != 1 {
		t.Errorf("the source is evaluated %d times", n)
	}
}

func TestRollbackIsWrittenOnlyWhenTheTableIsKept(t *testing.T) {
	for _, file := range mustWrite(t, customerLoad(), hql.Options{}).Files {
		if file.Name == hql.RollbackFile || strings.Contains(file.Text, "customer_prev") {
			t.Errorf("%s is about a copy that is not kept", file.Name)
		}
	}
}

func TestStagesHoldTheirCTEs(t *testing.T) {
	stages := mustWrite(t, customerLoad(), hql.Options{Layout: hql.SinglePassLayout}).Stages
	want := map[hql.Stage]string{
		hql.SourceStage: "from customer_feed s", hql.LookupStage: "tmp_self1 as (", hql.CompareStage: "tmp_change as (",
		hql.UpdateStage: "Legacy: UPDATE at load.sql:12", hql.InsertKeyStage: "tmp_exists_no_ins as (", hql.InsertVersionStage: "tmp_change_ins as (",
	}
	for stage, part := range want {
		if !strings.Contains(stages[stage], part) {
			t.Errorf("stage %d lacks %q:\n%s", stage, part, stages[stage])
		}
	}
	if len(stages) != len(want) {
		t.Errorf("%d stages have text, and the load has %d", len(stages), len(want))
	}
}

func TestHeaderAndOptionsReachTheScript(t *testing.T) {
	load := customerLoad()
	load.Params = []hql.Param{{Name: "region"}}
	script := mustWrite(t, load, hql.Options{
		Tmp:       hql.Table{Database: "scratch", Name: "cust"},
		Settings:  []hql.Setting{{Name: "tez.queue.name", Value: "etl"}},
		GuardsOff: []hql.Guard{hql.CloseShare},
		Header:    hql.Header{Review: true, Findings: []string{"assumed-key: it's assumed;\ndrop table x"}},
	}).Text(hql.LoadFile)
	for _, want := range []string{
		"-- Status: review.", "assumed-key: it’s assumed, drop table x\n", "--hivevar region=", "-- Guards turned off: close-share.",
		"\nset tez.queue.name=etl;\n", "insert overwrite table scratch.cust\n",
	} {
		if !strings.Contains(script, want) {
			t.Errorf("the script lacks %q", want)
		}
	}
	if strings.Contains(script, "STOP close-share") || strings.Contains(script, "\ndrop table x") {
		t.Errorf("the script has a guard that is off, or a finding outside a comment:\n%s", script)
	}
}

func TestWriteRefuses(t *testing.T) {
	type input struct {
		*hql.Load
		*hql.Options
	}
	cases := map[string]func(input){
		"named for two purposes":     func(in input) { in.Tmp = hql.Table{Database: "DW", Name: "Customer"} },
		"may be the same table":      func(in input) { in.Tmp = hql.Table{Name: "customer"} },
		"one of the template's CTEs": func(in input) { in.Target = hql.Table{Name: "tmp_his"} },
		"ASCII letters":              func(in input) { in.Target.Name = "客户" },
		"which Hive cannot store":    func(in input) { in.Columns[2].Name = "full name" },
		"two columns are named":      func(in input) { in.Columns[2].Name = "CITY" },
		"has no type":                func(in input) { in.Columns[2].Type = "" },
		"has no column since":        func(in input) { in.Validity.From = "since" },
		"no business key":            func(in input) { in.Keys = nil },
		"no test for a current row":  func(in input) { in.Current = hql.Expr{} },
		"a new key reads old.city":   func(in input) { in.NewKey[3].Value = oldValue("city") },
		"reads new.tier":             func(in input) { in.Comparisons[0] = differs("tier") },
		"no value for changed_at":    func(in input) { in.NewVersion = in.NewVersion[:7] },
		"assigns tier":               func(in input) { in.Close[0].Column = "tier" },
		"only an inserted row":       func(in input) { in.Close[0] = in.NewKey[0] },
		"step new is taken":          func(in input) { in.Staging = []hql.Query{{Name: "new", Body: hql.VerbatimQuery("select 1")}} },
		"one column for each key": func(in input) {
			in.Deletes = hql.Deletes{Policy: hql.CloseRow, Absence: hql.GoneIfListed}
		},
		"is not cte, single-pass or": func(in input) { in.Layout = "fast" },
		"neither parquet nor":        func(in input) { in.Format = "csv" },
		"at most 1":                  func(in input) { in.MaxCloseShare = math.NaN() },
		"it has id, name, city":      func(in input) { in.KeepLatestBy = "seen_at" },
		"can be turned off":          func(in input) { in.GuardsOff = []hql.Guard{hql.UnfinishedPublish} },
		"holds a quote":              func(in input) { in.Settings = []hql.Setting{{Name: "a", Value: "1; drop table b"}} },
	}
	for want, spoil := range cases {
		load, options := customerLoad(), hql.Options{}
		spoil(input{load, &options})
		if _, err := hql.Write(load, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
}

func TestDraftHasOneStatementAndItCannotRun(t *testing.T) {
	partial := customerLoad()
	partial.NewVersion[3].Value, partial.Source.Body = hql.Expr{}, hql.VerbatimQuery("select 1\r;drop table x")
	cases := map[string]*hql.Load{
		"-- Status: manual":                 nil,
		"-- select 2":                       {Source: hql.Query{Body: hql.VerbatimQuery("select 2")}},
		"cast(<NOT TRANSLATED> as string)":  partial,
		"-- insert overwrite table dw.cust": customerLoad(),
	}
	for want, load := range cases {
		draft := hql.Draft(load, hql.Options{Header: hql.Header{Findings: []string{"the reason"}}})
		statements := slices.DeleteFunc(strings.FieldsFunc(draft.Text, func(r rune) bool { return r == '\n' || r == '\r' }),
			func(line string) bool { return strings.HasPrefix(line, "--") })
		if !slices.Equal(statements, []string{"THIS DRAFT CANNOT RUN;"}) || !strings.Contains(draft.Text, want) || !strings.Contains(draft.Text, "the reason") {
			t.Errorf("the draft lacks %q or its finding, or has live text:\n%s", want, draft.Text)
		}
	}
}

func TestOutlineNamesFilesAndHivevars(t *testing.T) {
	load := customerLoad()
	load.Target, load.Params = hql.Table{DatabaseVar: "dw_schema", Name: "customer"}, []hql.Param{{Name: "region"}, {Name: "dw_schema"}}
	files, hivevars, err := hql.Outline(load, hql.Options{})
	wantFiles := []string{hql.DDLFile, hql.LoadFile, hql.PublishFile, hql.CheckFile, hql.ReconcileFile}
	if err != nil || !slices.Equal(files, wantFiles) || !slices.Equal(hivevars, []string{"run_ts", "dw_schema", "region"}) {
		t.Errorf("got %v, %v and %v", files, hivevars, err)
	}
	if _, _, err := hql.Outline(load, hql.Options{Layout: "fast"}); err == nil {
		t.Error("a load that cannot be written has an outline")
	}
}

func BenchmarkWrite(b *testing.B) {
	load := snapshotLoad()
	b.ReportAllocs()
	for b.Loop() {
		mustWrite(b, load, hql.Options{})
	}
}
