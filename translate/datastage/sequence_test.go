package datastage_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/datastage"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
)

// stamping is a job for each name, which copies a table and stamps the rows with its parameter.
func stamping(names ...string) (sketch string) {
	for _, name := range names {
		sketch += fmt.Sprintf("job %s\nparam pRun string\nstage src Oracle\nstage xfm Transformer\nstage tgt Oracle\n"+
			"link rows src xfm\nfrom S\nN int?\nlink out xfm tgt\ninsert T_%[1]s\nN | RUN varchar(20)? = pRun\n", name)
	}
	return sketch
}

func running(names ...string) (sketch string) {
	for _, name := range names {
		sketch += fmt.Sprintf("stage %s CJobActivity\nruns %[1]s\n", name)
	}
	return sketch
}

func jobNamed(project *program.Project, name string) *program.Job {
	return project.Jobs[slices.IndexFunc(project.Jobs, func(job *program.Job) bool { return job.Name == name })]
}

func wantRemarks(t *testing.T, job *program.Job, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !slices.ContainsFunc(job.Findings, func(f finding.Finding) bool {
			return f.Code == finding.SequenceNotKept && strings.Contains(f.Message, text)
		}) {
			t.Errorf("nothing says %q", text)
		}
	}
	if len(job.Findings) != len(texts) {
		t.Errorf("%s has the findings %v", job.Name, job.Findings)
	}
}

func TestASequenceKeepsItsGraph(t *testing.T) {
	project := readSketches(t, datastage.Options{}, stamping("a", "b", "c", "d")+"sequence s\n"+running("a", "b", "c", "d")+
		"stage both CSequencer\nstage halt CTerminatorActivity\n"+
		"link l1 a b ok\nlink l2 a c ok\nlink l3 b both ok\nlink l4 c both ok\nlink l5 both d ok\nlink l6 a halt failed")
	want := map[string][]string{"a": {}, "b": {"a"}, "c": {"a"}, "d": {"c", "b"}}
	if got := project.Runs[0].After; !maps.EqualFunc(got, want, slices.Equal) {
		t.Errorf("the jobs wait for %v", got)
	}
	wantRemarks(t, jobNamed(project, "s"))
}

func TestWhatAPlanLacksIsSaid(t *testing.T) {
	project := readSketches(t, datastage.Options{}, stamping("a", "undo", "b", "c")+"sequence s\n"+running("a", "undo", "b", "c")+
		"stage start CSequencer\nstage again CSequencer\nany\nstage halt CTerminatorActivity\n"+
		"link l0 start again\nlink l1 again a\nlink l2 a undo failed\nlink retry undo again ok\nlink l3 a b ok\n"+
		"link maybe b c\nwhen b.$UserStatus = 1\nlink l4 b halt otherwise")
	wantRemarks(t, jobNamed(project, "s"), "activity undo runs only after a failure", "link retry leads back to activity again",
		"activity c once on every night", "activity halt can end the sequence")
	if got := slices.Sorted(maps.Keys(project.Runs[0].After)); !slices.Equal(got, []string{"a", "b", "c"}) {
		t.Errorf("the night runs %v", got)
	}
	for _, job := range project.Jobs {
		if job.Skipped != (job.Name == "undo") {
			t.Errorf("%s is skipped: %v", job.Name, job.Skipped)
		}
	}
}

func TestAParameterIsOneHivevarUnlessItsValuesDiffer(t *testing.T) {
	for _, c := range []struct{ first, second, shown, hashed string }{
		{`KeyMgtGetNextValue("A")`, `KeyMgtGetNextValue("B")`, "${prun} ${prun} ", "${prun} ${prun_2} "},
		{"cmd.$CommandOutput", "other.$CommandOutput", "${prun} ${prun_2} ", "${prun} ${prun_2} "},
	} {
		project := readSketches(t, datastage.Options{}, stamping("a", "b")+"sequence s\n"+running("a")+"pass pRun = "+c.first+"\n"+running("b")+"pass pRun = "+c.second)
		var shown, hashed string
		eachStep(project, (&program.Visitor{OnExpr: func(e program.Expr) {
			if _, ok := e.(*program.Param); ok {
				shown, hashed = shown+program.Format(e)+" ", hashed+program.FormatForDigest(e)+" "
			}
		}}).Step)
		if shown != c.shown || hashed != c.hashed {
			t.Errorf("%s and %s give %s, and %s for fingerprints", c.first, c.second, shown, hashed)
		}
	}
	project := readSketches(t, datastage.Options{}, stamping("a", "b")+
		"sequence s\n"+running("a")+"pass pRun = cmd.$CommandOutput\nsequence u\n"+running("b")+"pass pRun = other.$CommandOutput")
	wantRemarks(t, jobNamed(project, "u"), "sequence s works out parameter pRun in another way")
}

func TestRoutinesAreHarmlessOnlyIfTheUserSaysSo(t *testing.T) {
	sketch := strings.Replace(stamping("a"), "= pRun", `= Draw("x") : Decode(rows.N, "hunter2")`, 1) + "sequence s\n" + running("a") +
		"pass pRun = LogStart(1)\nstage note CRoutineActivity\ncalls DSU.LogEnd\nstage tidy CExecCommandActivity"
	for unseen, routines := range map[int]oracle.Routines{3: nil, 0: {"log*": oracle.Harmless, "s.tidy": oracle.Harmless, "draw": oracle.DrawsNumber}} {
		project := readSketches(t, datastage.Options{Library: oracle.NewLibraryWith(oracle.Options{Routines: routines})}, sketch)
		if findings := findingsOf(project); len(findings) != unseen {
			t.Errorf("with %v: %v", routines, findings)
		}
		eachStep(project, func(step program.Step) {
			if insert, ok := step.(*program.Insert); ok {
				if text := program.FormatQuery(insert.Query); strings.Contains(text, "hunter2") || strings.Contains(text, "draw_x.nextval") != (unseen == 0) {
					t.Errorf("with %v the job is shown as %s", routines, text)
				}
			}
		})
	}
}

func TestAnExpressionThatCannotBeReadShowsNoArgument(t *testing.T) {
	findings := findingsOf(readSketches(t, datastage.Options{}, strings.Replace(stamping("a"), "= pRun", `= "A" : Login("scott" "hunter2")`, 1)))
	if len(findings) != 1 || findings[0].Excerpt != `"A" : Login("…" "…")` || strings.Contains(findings[0].Message, "hunter2") {
		t.Errorf("the findings are %+v", findings)
	}
}

func TestFactsAboutJobsAndFiles(t *testing.T) {
	project := readSketches(t, datastage.Options{}, `
job plain
  stage in PxSequentialFile
  stage out PxSequentialFile
  link rows in out
    read /in/prices.csv
    format ; quoted header
    nulls NONE
    write /work/copy.csv
    N int?
server faster
  optimised-from plain
  stage in CSeqFileStage
  stage back CSeqFileStage
  stage tgt Oracle
  link rows in tgt
    read /in/tabs.txt
    format 009
    insert T
    N
  link more back tgt
    read /work/copy.csv
    insert T
    N`)
	for name, want := range map[string]*program.TextFile{
		"ods.prices": {Delimiter: ";", Quote: `"`, Header: true, NullText: "NONE", HasNullText: true}, "ods.tabs": {Delimiter: "\t"}, "copy_csv": nil,
	} {
		if got := definitionOf(project, name).File; fmt.Sprint(got) != fmt.Sprint(want) {
			t.Errorf("the format of %s is %v", name, got)
		}
	}
	if got := jobNamed(project, "faster").TwinOf; got != "plain" {
		t.Errorf("the job is the twin of %q", got)
	}
}

func TestInsertingNewRowsGoesByTheDDL(t *testing.T) {
	source := graph.Project{}
	source.Add(exporttest.Sketch("job j\nstage src Oracle\nstage tgt Oracle\nlink rows src tgt\nfrom S\ninsert-new DW.T\nA int? key | B int?")[0])
	ddl := oracle.Read("t.sql", "create table dw.t (a number, b number unique);")
	step := lastStep(datastage.Read(&source, datastage.Options{Tables: ddl.Tables}))
	if got := program.Format(step.(*program.Merge).On); got != "target.b = rows.b" || len(step.Head().Notes) > 0 {
		t.Errorf("rows are matched by %s, with %v", got, step.Head().Notes)
	}
}

func TestASchemaThatIsAlsoAParameterIsAskedFor(t *testing.T) {
	writer := "job w\nparam pDW string\nstage src Oracle\nstage tgt Oracle\nlink rows src tgt\nfrom S\ninsert #pDW#.T\nN int?\n"
	reader := "job r\nparam pDW string\nstage src Oracle\nstage tgt Oracle\nlink rows src tgt\nselect a.N FROM MART.T a JOIN #pDW#.T b ON a.N = b.N\ninsert U\nN\n"
	project := readSketches(t, datastage.Options{}, writer+reader)
	if got := definitionOf(project, "mart.t").SameAs; got != (program.TableName{Schema: "pdw", SchemaIsParam: true, Name: "t"}) {
		t.Errorf("mart.t is the same as %#v", got)
	}
	if findings := findingsOf(project); len(findings) != 1 || !strings.HasSuffix(findings[0].Message, "is pdw the schema mart?") {
		t.Errorf("the findings are %v", findings)
	}
	for name, project := range map[string]*program.Project{
		"answered": readSketches(t, datastage.Options{Values: map[string]string{"pdw": "MART"}}, writer+reader),
		"copied":   readSketches(t, datastage.Options{}, strings.Replace(writer, "from S", "from MART.T", 1)+reader),
	} {
		if findings := findingsOf(project); len(findings) > 0 || definitionOf(project, "mart.t").SameAs.Name != "" {
			t.Errorf("%s: %v", name, findings)
		}
	}
}
