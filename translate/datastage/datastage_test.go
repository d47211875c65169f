package datastage_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/datastage"
	"scd2hive/translate/datastage/export"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

const copyJob = `
job load
  param pSchema string = DEV
  stage src Oracle
  stage ref PxDataSet
  stage lkp PxLookup
  stage tgt Oracle
  link rows src lkp
    from S
    K int
  link known ref lkp drop
    read /home/someone/keys.ds
    K == rows.K
  link out lkp tgt
    update #pSchema#.T
    K key | N int = rows.K
`

func lastStep(project *program.Project) program.Step {
	return project.Runs[0].Steps[len(project.Runs[0].Steps)-1]
}

func TestAJobExportedTwiceIsOneJob(t *testing.T) {
	project := readSketches(t, datastage.Options{}, copyJob, copyJob, strings.Replace(copyJob, "from S", "from OTHER", 1))
	if len(project.Jobs) != 2 || len(project.Runs) != 2 {
		t.Fatalf("%d jobs and %d runs, not 2 of each", len(project.Jobs), len(project.Runs))
	}
	if other := project.Jobs[1]; other.File != "c.dsx" || len(other.Findings) != 1 || other.Findings[0].Code != finding.DuplicateJob {
		t.Errorf("the job that differs is %+v", other)
	}
}

func TestStepsSayWhereTheyComeFrom(t *testing.T) {
	project := readSketches(t, datastage.Options{}, copyJob)
	header := lastStep(project).Head()
	if p := header.Place; p.File != "a.dsx" || p.Line == 0 || p.Job != "load" || p.Stage != "tgt" || p.Link != "out" {
		t.Errorf("the place is %+v", p)
	}
	if want := "Oracle src -> Lookup lkp, link out -> Oracle tgt (update)"; header.Text != want {
		t.Errorf("the text is %q, not %q", header.Text, want)
	}
	want := &program.Diagram{
		Stages: []program.DiagramStage{
			{Name: "lkp", Kind: "Lookup"}, {Name: "ref", Kind: "Data Set", Detail: "keys.ds"},
			{Name: "src", Kind: "Oracle", Detail: "S"}, {Name: "tgt", Kind: "Oracle", Detail: "T"},
		},
		Links: []program.DiagramLink{
			{Name: "out", From: "lkp", To: "tgt"}, {Name: "known", From: "ref", To: "lkp", Reference: true}, {Name: "rows", From: "src", To: "lkp"},
		},
	}
	if got := project.Jobs[0].Diagram; !reflect.DeepEqual(got, want) {
		t.Errorf("the diagram is %+v", got)
	}
	if file := definitionOf(project, "ods.keys"); file == nil || file.Stands != "data set keys.ds" {
		t.Errorf("the data set is %+v", file)
	}
}

func TestAGrantDoesNotNameItsUser(t *testing.T) {
	project := readSketches(t, datastage.Options{}, copyJob+"after grant select on T to loader")
	if steps := project.Runs[0].Steps; steps[len(steps)-1].Head().Text != "GRANT ..." {
		t.Errorf("the grant is shown as %q", steps[len(steps)-1].Head().Text)
	}
}

func TestASchemaStaysAParameterUnlessItIsConfigured(t *testing.T) {
	for want, values := range map[program.TableName]map[string]string{
		{Schema: "pschema", SchemaIsParam: true, Name: "t"}: nil,
		{Schema: "prod", Name: "t"}:                         {"pschema": "PROD"},
	} {
		project := readSketches(t, datastage.Options{Values: values}, copyJob)
		if got, _ := program.Written(lastStep(project)); got != want {
			t.Errorf("with %v the table is %#v", values, got)
		}
	}
}

func TestGrowthIsLimited(t *testing.T) {
	doubling := "job j\nstage src Oracle\nstage tgt Oracle\nstage xfm Transformer\nvar v0 int = rows.N\n"
	sequences := "job s40\n"
	for i := range 40 {
		doubling += fmt.Sprintf("var v%d int = v%d * v%[2]d\n", i+1, i)
		sequences += fmt.Sprintf("sequence s%d\nstage a CJobActivity\nruns s%d\nstage b CJobActivity\nruns s%[2]d\n", i, i+1)
	}
	doubling += "link rows src xfm\nfrom S\nN int\nlink out xfm tgt\ninsert T\nN = v40"
	if findings := findingsOf(readSketches(t, datastage.Options{}, doubling)); len(findings) > 0 {
		t.Errorf("variables that double are not made columns: %v", findings)
	}
	for name, sketch := range map[string]string{
		"sequences":  sequences,
		"containers": "container c\nstage a CContainerStage\nshared c\njob j\nstage a CContainerStage\nshared c",
	} {
		if findings := findingsOf(readSketches(t, datastage.Options{}, sketch)); len(findings) == 0 || findings[0].Code != finding.LimitExceeded {
			t.Errorf("%s: %v", name, findings)
		}
	}
}

func TestCirclesAreRefused(t *testing.T) {
	isUnsupported := func(f finding.Finding) bool { return f.Code == finding.Unsupported }
	for name, sketch := range map[string]string{
		"links":    "job j\nstage a PxCopy\nstage b PxCopy\nstage tgt Oracle\nlink ab a b\nlink ba b a\nlink out b tgt\ninsert T\nN int",
		"sequence": "sequence s\nstage a CJobActivity\nruns s",
	} {
		if findings := findingsOf(readSketches(t, datastage.Options{}, sketch)); !slices.ContainsFunc(findings, isUnsupported) {
			t.Errorf("%s: %v", name, findings)
		}
	}
}

func FuzzRead(f *testing.F) {
	paths, _ := filepath.Glob("testdata/stages/*.txt")
	for _, path := range paths {
		sketch, _ := readCase(f, path)
		f.Add(exporttest.DSX("UTF-8", exporttest.Sketch(sketch)...))
	}
	f.Fuzz(func(t *testing.T, dsx []byte) {
		var source graph.Project
		if export.Read("a.dsx", bytes.NewReader(dsx), int64(len(dsx)), export.Options{}, source.Add) != nil {
			return
		}
		for _, found := range findingsOf(datastage.Read(&source, datastage.Options{})) {
			if found.Code == finding.InternalError {
				t.Fatal(found.Message)
			}
		}
	})
}

func BenchmarkReadThousandJobs(b *testing.B) {
	sketch, err := os.ReadFile("testdata/samples/lookup-gbk.txt")
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		b.StopTimer()
		var source graph.Project
		for i := range 1000 {
			numbered := strings.NewReplacer("dim_store_scd2", fmt.Sprint("job_", i), "DIM_STORE", fmt.Sprint("DIM_", i)).Replace(string(sketch))
			for _, object := range exporttest.Sketch(numbered) {
				source.Add(object)
			}
		}
		b.StartTimer()
		datastage.Read(&source, datastage.Options{})
	}
}

func TestLegacyNullsAreNotedWhereANullIsNotHandled(t *testing.T) {
	for derivation, want := range map[string]int{
		"rows.N + 1": 1, "NullToZero(rows.N) + 1": 0, "If IsNull(rows.N) Then 0 Else rows.N + 1": 0, "rows.N": 0,
	} {
		var source graph.Project
		source.Add(exporttest.Sketch("job j\nstage src Oracle\nstage xfm Transformer\nstage tgt Oracle\n" +
			"link rows src xfm\nfrom S\nN int?\nlink out xfm tgt\ninsert T\nN = " + derivation)[0])
		source.Jobs[0].LegacyNulls = true
		if findings := findingsOf(datastage.Read(&source, datastage.Options{})); len(findings) != want {
			t.Errorf("%s: %v", derivation, findings)
		}
	}
}

func TestSettingsOfALocaleAreNoted(t *testing.T) {
	for want, set := range map[string]func(*graph.Job){
		"":                func(*graph.Job) {},
		"the job's comma": func(job *graph.Job) { job.Formats.DecimalComma = true },
		"text by a locale": func(job *graph.Job) {
			for _, link := range job.Links {
				link.SortByLocale = link.Name == "rows"
			}
		},
	} {
		var source graph.Project
		source.Add(exporttest.Sketch("job j\nstage src Oracle\nstage xfm Transformer\nstage tgt Oracle\n" +
			"link rows src xfm\nfrom S\nT varchar(9)\nlink out xfm tgt\ninsert T\nN decimal(9,2) = StringToDecimal(rows.T)")[0])
		set(source.Jobs[0])
		findings := findingsOf(datastage.Read(&source, datastage.Options{}))
		if len(findings) != min(len(want), 1) || want != "" && !strings.Contains(findings[0].Message, want) {
			t.Errorf("want %q: %v", want, findings)
		}
	}
}

func TestSubroutinesAreAccountedFor(t *testing.T) {
	source := graph.Project{Jobs: []*graph.Job{{Name: "j", Before: &graph.Subroutine{Name: "ExecSH"}, After: &graph.Subroutine{Name: "DSSendMail"}}}}
	steps := datastage.Read(&source, datastage.Options{}).Runs[0].Steps
	if got := fmt.Sprintf("%T %T", steps[0], steps[1]); got != "*program.Opaque *program.Harmless" {
		t.Errorf("the steps are %s", got)
	}
}
