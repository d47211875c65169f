package tui

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate"
)

const configuration = "scd2hive.yaml"

// twoLoads gives dw.client and dw.customer the same lines ahead of their statements.
func twoLoads(t *testing.T, ahead string) files {
	job := ahead + fixture(t, "testdata/customer.sql")
	return files{"jobs/customer.sql": job, "jobs/client.sql": strings.ReplaceAll(job, "customer", "client")}
}

func TestAnAnswerIsSavedForAllLoadsAndCanBeUndone(t *testing.T) {
	u := start(t, twoLoads(t, "exec util.tidy\n")).resizes(80, 24).isOn("2 loads What does util.tidy do?").sees("client.sql:1")
	u.presses(keyReply, keyChoose).findsNo(configuration).findsNo("decisions")
	u.presses(keyReply).selects("changes no table").presses(keyChoose).sees("2 more ready").isOn("answered util.tidy: harmless")
	if u.findsNo("decisions"); u.batch("dw.client").Status != translate.Ready || !strings.Contains(u.model.farewell(), configuration) {
		t.Errorf("a batch run does not obey %s, or the farewell is %q", u.reads(configuration), u.model.farewell())
	}
	u.presses(keyUndo).findsNo(configuration).isOn("What does").presses(keyRedo).sees("● 2 ready")

	u.starts("jobs").presses(keyQuestions).isOn("answered").presses(keyTakeBack).sees("▲ 2 review").findsNotIn(configuration, "tidy")
	u.saves(configuration, "version: 1 # mine\n").presses(keyUndo).sees("edited meanwhile").findsIn(configuration, "# mine")
}

func TestATypedAnswerIsCheckedBeforeItIsSaved(t *testing.T) {
	definitions, statements, _ := strings.Cut(fixture(t, "testdata/customer.sql"), "\nupdate")
	u := start(t, files{"jobs/a.sql": "update" + statements, "ddl/a.sql": definitions}).sees("Next: press a").presses(keyQuestions)
	u.selects("Where is dw.customer defined?").presses(keyReply).selects("in a file").presses(keyChoose)
	u.answers("nowhere").sees("nowhere").findsNo(configuration).answers("ddl").sees("1 more ready").findsIn(configuration, "- ddl")
}

func TestManyFindingsAreAcceptedAtOnceWithANote(t *testing.T) {
	all := twoLoads(t, "")
	for path, job := range all {
		_, statements, _ := strings.Cut(job, "\nupdate")
		all[path] = "update" + statements
	}
	u := start(t, all).selects("Where are 2 tables").presses(keyEach).selects("dw.client").presses(keyTickPoint, keyAnswerTicked)
	u.selects("Accept 1 finding").presses(keyChoose).answers("compared with the DBA").selects("Where is dw.client")
	u.findsIn("decisions/dw.customer.yaml", "note: compared with the DBA").findsNo("decisions/dw.client.yaml")
	u.presses(keyUndo).findsNo("decisions/dw.customer.yaml").selects("Where are 2 tables")
	u.presses(keyReply).selects("Accept 2 findings").presses(keyChoose).answers("seen").sees("in 2 of 2 loads")
	u.presses(keyBack).goesTo(findingsPage).selects("✓ accepted columns-assumed").sees("note seen")
}

func TestTickedLoadsAreConfirmedAndWrittenTogether(t *testing.T) {
	u := start(t, twoLoads(t, "").with("jobs/supplier.sql", fixture(t, "testdata/supplier.sql"))).presses(keyConfirm).sees("Tick")
	u.isOn("dw.supplier").presses(keyTickLoad, keyTickLoad).sees("2 ticked").presses(keyConfirm).sees("1 load not ready")
	u.findsIn("decisions/dw.client.yaml", "confirmed: true").findsIn("out/dw.client/load.hql", "insert")
	u.findsNo("out/dw.customer").findsNo("decisions/dw.supplier.yaml").presses(keyBack).seesNo("ticked")
	u.presses(keySort).sees("by name").presses(keyTop).isOn("dw.client")
}

func TestARowSaysWhatSetsItsLoadApart(t *testing.T) {
	all := twoLoads(t, "exec util.tidy\n")
	all["jobs/client.sql"] = strings.Replace(all["jobs/client.sql"], "s.email,", "s.email || sysdate,", 1)
	u := start(t, all).presses(keyBack).selects("dw.customer").isOn("1 finding; key customer_no").selects("dw.client")
	if row := u.cursorRow(); !strings.Contains(row, "2 findings: ") || strings.Contains(row, "tidy") {
		t.Errorf("the row is %q", row)
	}
}

func TestTheEditorGetsTheFileAndTheLine(t *testing.T) {
	file, _ := filepath.Abs("-a b;.sql")
	for editor, want := range map[string][]string{"vim -R": {"vim", "-R", "+7", file}, "code --wait": {"code", "--wait", file}} {
		if got := editorCommand(editor, "-a b;.sql", 7).Args; !slices.Equal(got, want) {
			t.Errorf("%s is run as %q", editor, got)
		}
	}
	t.Setenv("VISUAL", "")
	t.Setenv("EDITOR", "")
	u := start(t, jobs(t, "customer")).presses(keyEditSource).sees("Set $EDITOR")
	t.Setenv("EDITOR", "vi")
	u.presses(keyEditHQL).findsIn(customerHQL, "insert overwrite").findsNo("decisions")
}

func TestASmallWindowOpensThePreviewAtTheQueries(t *testing.T) {
	start(t, jobs(t, "customer")).resizes(80, 24).goesTo(previewPage).sees("from stg.customer").seesNo("set hive.")
}

func TestFilesThatWerePassedOverAreMentioned(t *testing.T) {
	start(t, jobs(t, "customer").with("jobs/night.lst", "SQL> select 1 from dual;")).sees("1 file passed over")
}
