package translate

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

// reopen opens the working folder's jobs under the configuration on disk.
func reopen(t *testing.T) *Project {
	t.Helper()
	config, _ := settings.ReadConfig(settings.DefaultFile)
	return must(Open(t.Context(), Options{Paths: []string{"jobs"}, Decisions: "decisions", Config: config}, nil))
}

func asked(p *Project) (texts []string) {
	for _, q := range p.Questions() {
		texts = append(texts, fmt.Sprintf("%s [%s]", q.Text, q.Holds()))
	}
	return texts
}

func wantAsked(t *testing.T, p *Project, want ...string) {
	t.Helper()
	if got := asked(p); !slices.Equal(got, want) {
		t.Fatalf("the questions are %q, want %q", got, want)
	}
}

func answer(t *testing.T, entries ...settings.Entry) *Project {
	t.Helper()
	if err := must(settings.Put(settings.DefaultFile, entries...)).Save(); err != nil {
		t.Fatal(err)
	}
	return reopen(t)
}

func TestOneQuestionSpansLoadsJobsAndSchemas(t *testing.T) {
	inProject(t, map[string]string{
		"jobs/a.sql": "exec util.tidy('crm.a', 'hunter2')\n" + jobFor("dw.a", "crm.a"),
		"jobs/b.sql": "exec tidy\nexec other\n" + jobFor("dw.b", "crm.b"),
		"jobs/c.sql": "exec tidy\ninsert into dw.c (n) select n from crm.c;",
	})
	project := reopen(t)
	wantAsked(t, project, "What does tidy do? [2 loads, 1 job]", "What does other do? [1 load]")
	first := project.Questions()[0]
	if evidence := first.Cases[0].Evidence(); first.Frees != 2 || !strings.HasSuffix(evidence, "its arguments name a") {
		t.Errorf("it frees %d, and the evidence is %q", first.Frees, evidence)
	}
	wantAsked(t, answer(t, first.Answers[0].Entries...), "What does other do? [1 load]")
}

func TestEachKindOfQuestionIsSettledByItsAnswer(t *testing.T) {
	withEmail := func(value string) string { return strings.Replace(customerJob, "s.email, trunc", value+", trunc", 1) }
	_, undefined, _ := strings.Cut(customerJob, "\n\n")
	for _, c := range []struct{ job, question, typed string }{
		{withEmail("s.email || sysdate"), "Which date format does the database use?", ""},
		{withEmail("s.email || cast(sysdate as timestamp)"), "Which timestamp format does the database use?", ""},
		{withEmail("substrb(s.email, 1, 4)"), "Which character set does the database have?", ""},
		{withEmail("util.clean(s.email)"), "What is util.clean in Hive?", "trim({1})"},
		{strings.Replace(customerJob, "dw.keys.nextval", "key_seq_value()", 1), "Does key_seq_value give the next value of a sequence?", ""},
		{strings.Replace(customerJob, "dw.keys.nextval", "new_id()", 1), "Does new_id give the next value of a sequence?", ""},
		{undefined, "Where is dw.customer defined?", "ddl.sql"},
		{"-- \xbf\xcd\xbb\xa7\n" + customerJob, "Which encoding does jobs/a[1].sql have?", ""},
	} {
		t.Run(c.question, func(t *testing.T) {
			inProject(t, map[string]string{"jobs/a[1].sql": c.job, "ddl.sql": strings.TrimSuffix(customerJob, undefined)})
			project := reopen(t)
			if len(project.Questions()) == 0 || project.Questions()[0].Text != c.question {
				t.Fatalf("the questions are %q", asked(project))
			}
			first := project.Questions()[0].Answers[0]
			if starter := settings.Starter(project.Usage()); !strings.Contains(starter, "OPEN: "+c.question) {
				t.Errorf("init would write:\n%s", starter)
			}
			if c.typed != "" {
				first.Entries = first.With(c.typed)
			}
			project = answer(t, first.Entries...)
			wantAsked(t, project)
			wantStatus(t, project.Loads[0], Ready)
		})
	}
}

func TestAnArgumentThatMayAskForTheCurrentValueIsNotTakenForASequence(t *testing.T) {
	job := func(first, second string) map[string]string {
		return map[string]string{"jobs/a.sql": `create table src (n number(9));
create table pairs (a number(9), b number(9), n number(9));
insert into pairs select ` + first + `, ` + second + `, n from src;`}
	}
	isSequence := settings.Entry{Section: settings.Routines, Key: "*_nextval", Value: "sequence"}
	body := func(p *Project) string { return p.JobLoads[0].Stages()[0].HQL }

	inProject(t, job("id_nextval.nextval", "id_nextval.currval"))
	want := body(reopen(t))
	for _, modes := range [][2]string{{"'N'", "'C'"}, {"'fresh'", "'again'"}, {"1", "0"}} {
		inProject(t, job("id_nextval("+modes[0]+")", "id_nextval("+modes[1]+")"))
		project := answer(t, isSequence)
		wantAsked(t, project, "Does id_nextval("+strings.ToLower(modes[1])+") draw a number, or repeat the last? [1 job]")
		project = answer(t, project.Questions()[0].Answers[0].Entries...)
		if wantAsked(t, project); body(project) != want {
			t.Errorf("with %v the HQL is\n%s\nand with NEXTVAL and CURRVAL\n%s", modes, body(project), want)
		}
	}
	inProject(t, job("id_nextval('a_seq')", "id_nextval('b_seq')"))
	wantAsked(t, answer(t, isSequence))
}

func TestDecisionsFollowALoadThatGainsASchema(t *testing.T) {
	export := func(sketch string) {
		put(t, "jobs/a.dsx", string(exporttest.DSX("UTF-8", exporttest.Sketch(sketch)...)))
	}
	inProject(t, nil)
	export(schemasAsParameters)
	load := reopen(t).Loads[0]
	d := load.Accepting(findingOf(t, load, finding.ColumnsAssumed))
	d.Confirmed, d.Sources["client"] = true, "ods.client"
	load = must(load.Decide(d))
	wantStatus(t, load, Ready)

	for _, given := range [][2]string{{"pdw", "DW"}, {"psrc", "CRM"}} {
		load = answer(t, settings.Entry{Section: settings.Parameters, Key: given[0], Value: given[1]}).Loads[0]
		if wantStatus(t, load, Ready); load.ID != "dw.customer" || !load.Confirmed || !strings.Contains(load.Script().Text, "ods.client") {
			t.Errorf("%s is confirmed: %v, and reads %v", load.ID, load.Confirmed, load.SourceTable(load.Reads[0]))
		}
	}
	export(strings.ReplaceAll(schemasAsParameters, "'Y'", "'J'"))
	findingOf(t, reopen(t).Loads[0], finding.JobChanged)
	export(schemasAsParameters)

	withdrawn := decide(load, func(d *settings.Decisions) { d.Withdraw(findingOf(t, load, finding.ColumnsAssumed).Acceptance) })
	if wantStatus(t, withdrawn, Review); len(must(os.ReadDir("decisions"))) != 1 {
		t.Error("the load has a second decisions file")
	}
}

func TestSayingThatARoutineTruncatesLosesNoHQL(t *testing.T) {
	inProject(t, map[string]string{"jobs/a.dsx": string(exporttest.DSX("UTF-8", exporttest.Sketch(`
job cities
  param pDW string
  stage one PxRowGenerator
  stage tgt Oracle
  link none one tgt
    sql-block BEGIN NULL; END;
    after CALL #pDW#.CLEAR('#pDW#.CITIES')
    after INSERT INTO DW.CITIES (CITY) SELECT CITY FROM CRM.CLIENT
    N int
`)...))})
	project := reopen(t)
	for _, question := range []string{"What does clear do? [1 job]", "Which schema is pdw? [1 job]"} {
		wantAsked(t, project, question)
		project = answer(t, project.Questions()[0].Answers[0].Entries...)
		if job := project.JobLoads[0]; job.Status == Manual || fmt.Sprint(job.Writes) != "[dw.cities]" || job.Stages()[0].Title != "empty" {
			t.Fatalf("after %q the job is %s, and writes %v", question, job.Status, job.Writes)
		}
	}
	wantAsked(t, project)
}

func TestAFindingQuotesThePartOfAStatementThatItIsAbout(t *testing.T) {
	job := strings.Replace(customerJob, "s.email, trunc", strings.Repeat("s.email ||\n", 30)+"s.seen, trunc", 1)
	inProject(t, map[string]string{"jobs/a.sql": strings.Replace(job, "email varchar2(80)", "email varchar2(80), seen date", 1)})
	if f := findingOf(t, reopen(t).Loads[0], finding.SessionFormat); !strings.Contains(f.Excerpt, "s.seen") {
		t.Errorf("%s quotes %s", f.Message, f.Excerpt)
	}
}

func TestADriverIsNotSaidToWriteNoTable(t *testing.T) {
	inProject(t, map[string]string{"jobs/a.sql": customerJob, "jobs/night.sql": "@a.sql\n"})
	if driver := reopen(t).Jobs[1]; !strings.HasPrefix(driver.Reason, "runs other jobs") {
		t.Errorf("%s: %s", driver.Name, driver.Reason)
	}
}
