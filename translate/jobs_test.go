package translate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

// nightJobs stage what has changed since a watermark, keep its history, count the versions, and log.
const nightJobs = `create table crm.shop$raw (id number(9), city varchar2(40), changed date);
create table stg.shop (id number(9), city varchar2(40));
create table dw.shop (id number(9), city varchar2(40), since date, until date);
create table dw.versions (run_day date, total number(9));
create table etl.mark (seen date);
create table etl.log (at date, what varchar2(40));

create procedure stage is
  v date;
begin
  select seen into v from etl.mark;
  delete from stg.shop;
  insert into stg.shop select id, upper(city) from crm.shop$raw where changed > v;
  update etl.mark set seen = (select max(changed) from crm.shop$raw);
  insert into etl.log values (sysdate, 'staged');
end;
/
create procedure keep is
begin
  update dw.shop d set until = trunc(sysdate)
   where until is null and exists (select 1 from stg.shop s where s.id = d.id and decode(s.city, d.city, 0, 1) = 1);
  insert into dw.shop select id, city, trunc(sysdate), null from stg.shop s
   where not exists (select 1 from dw.shop d where d.id = s.id and d.until is null);
  insert into dw.versions select trunc(sysdate), count(*) from dw.shop;
end;
/
`

func planOf(project *Project) (lines []string) {
	for _, task := range project.Plan().Tasks {
		lines = append(lines, fmt.Sprint(task.Script, " ", task.After))
	}
	return lines
}

func sourcesOf(project *Project) (names []string) {
	for _, source := range project.Sources() {
		names = append(names, string(settings.NameOf(source.HiveTable)))
	}
	return names
}

func wantLines(t *testing.T, got []string, want ...string) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestJobsStandAroundTheLoadInThePlan(t *testing.T) {
	inProject(t, map[string]string{"night.sql": nightJobs})
	project := open(t, "")
	wantLines(t, planOf(project), "jobs/stage/run.hql []", "dw.shop/load.hql [stage]", "jobs/keep/run.hql [dw.shop]")
	wantLines(t, sourcesOf(project), "crm.shop_raw", "etl.mark")
	if load := project.Loads[0]; load.Form != settings.StepsForm { // the template would stage again, after the watermark has moved
		t.Errorf("the load takes the template, since %s", load.FormReason)
	}
	if got := project.Omissions; len(got) != 1 || got[0].Table != "etl.log" {
		t.Errorf("left out: %+v", got)
	}
	if stage := open(t, "keep_logs: [etl.*]").JobLoads[1]; len(stage.Writes) != 3 {
		t.Errorf("%s writes %v", stage.ID, stage.Writes)
	}
}

func TestATableIsASourceUnlessAScriptFillsIt(t *testing.T) {
	inProject(t, map[string]string{"night.sql": strings.Replace(nightJobs, "upper(city)", "crm.tidy(city)", 1)})
	project := open(t, "")
	wantLines(t, sourcesOf(project), "crm.shop_raw", "etl.mark", "stg.shop")
	if task := project.Plan().Tasks[0]; task.Name != "stage" || !strings.Contains(task.Manual, "crm.tidy") {
		t.Errorf("the first task is %+v", task)
	}
	findingOf(t, project.Loads[0], finding.FeederManual)

	project = project.With(decide(project.JobLoads[1], func(d *settings.Decisions) { d.Scheduled = new(false) }))
	wantLines(t, planOf(project), "dw.shop/load.hql []", "jobs/keep/run.hql [dw.shop]")
	if hasFinding(project.Loads[0], finding.FeederManual) {
		t.Error("the load still waits for a job that does not run")
	}
}

func TestNoJobOverwritesATableThatIsLandedInPartitions(t *testing.T) {
	inProject(t, map[string]string{"night.sql": nightJobs})
	findingOf(t, open(t, `sources: [{match: "stg.*", filter: "dt = 'x'"}]`).JobLoads[1], finding.WritesLandedTable)
	if project := open(t, `sources: [{match: "crm.*", filter: "dt = 'x'"}]`); project.JobLoads[1].Status == Manual {
		t.Errorf("got %+v", project.JobLoads[1].Findings)
	}
}

func TestAWatermarkIsAdvancedOnceInEitherForm(t *testing.T) {
	job := strings.ReplaceAll(customerJob, "from crm.customer s", "from (select * from crm.customer where id > (select seen from etl.mark)) s")
	inProject(t, map[string]string{"a.sql": "create table etl.mark (seen number(9));\n" + job + "update etl.mark set seen = (select max(id) from crm.customer);"})
	project := open(t, "")
	writers := func() (ids []string) {
		for _, load := range project.All() {
			for _, table := range load.Writes {
				if table.Name == "mark" {
					ids = append(ids, load.ID+" "+string(load.Form))
				}
			}
		}
		return ids
	}
	wantLines(t, writers(), "dw.customer steps")
	project = project.With(must(project.Loads[0].Decide(project.Loads[0].InOtherForm())))
	wantLines(t, writers(), "a steps")
	wantLines(t, planOf(project), "dw.customer/load.hql []", "jobs/a/run.hql [dw.customer]")
	project = project.With(must(project.Loads[0].Decide(project.Loads[0].InOtherForm())))
	wantLines(t, writers(), "dw.customer steps")
}

func TestADeliveredLoadIsKeptWithoutItsTexts(t *testing.T) {
	inProject(t, map[string]string{"night.sql": nightJobs})
	var delivered sync.Map
	kept := must(Open(t.Context(), Options{Paths: []string{"."}, Deliver: func(load *Load) error {
		delivered.Store(load.ID, load.Script())
		return nil
	}}, nil)).All()
	for i, whole := range open(t, "").All() {
		if script, _ := delivered.Load(whole.ID); script != whole.Script() {
			t.Errorf("%s is delivered as %+v", whole.ID, script)
		}
		if script := kept[i].Script(); script.Path != whole.Script().Path || script.Text != "" || kept[i].Stages() != nil {
			t.Errorf("%s is kept as %+v", whole.ID, script)
		}
	}
}

func TestThePlanRunsTwoNightsOnHive(t *testing.T) {
	hive := hivetest.Open(t, hivetest.Hive4)
	inProject(t, map[string]string{"night.sql": nightJobs + `create procedure checked is n number; begin
		select count(*) into n from stg.shop; if n = 0 then raise_application_error(-20001, 'nothing is staged'); end if; keep; end;`})
	project := open(t, "")
	wantLines(t, planOf(project), "jobs/stage/run.hql []", "jobs/checked/run.hql [stage]", "dw.shop/load.hql [stage checked]", "jobs/keep/run.hql [dw.shop]")
	texts := map[string]string{}
	for _, load := range project.All() {
		for _, file := range load.Files {
			texts[file.Path] = file.Text
		}
	}
	for _, source := range project.Sources() {
		hive.MustRun(source.DDL, nil)
	}
	for _, script := range project.Plan().SetUp() {
		hive.MustRun(texts[script], nil)
	}
	hive.MustRun("insert into etl.mark values ('2025-01-01 00:00:00');", nil)
	for _, night := range []struct{ day, rows string }{
		{"2025-03-10", "(1, 'Arth', '2025-03-09 12:00:00'), (2, 'Bern', '2025-03-09 12:00:00')"},
		// The change of shop 2 is older than the watermark.
		{"2025-03-11", "(1, 'Chur', '2025-03-10 12:00:00'), (2, 'Olten', '2025-03-08 12:00:00')"},
	} {
		hive.MustRun("insert overwrite table crm.shop_raw values "+night.rows+";", nil)
		for _, task := range project.Plan().Tasks {
			hive.MustRun(texts[task.Script], hivetest.Vars{"run_ts": night.day + " 01:00:00", "first_load": "true"})
		}
	}
	wantLines(t, rowsOf(hive.Query(`select concat_ws(' ', cast(id as string), city, substr(since, 9, 2), substr(`+"`until`"+`, 9, 2)) from dw.shop
		union all select concat('total ', substr(run_day, 9, 2), ' ', total) from dw.versions
		union all select concat('mark ', substr(seen, 9, 2)) from etl.mark`)),
		"1 ARTH 10 11", "1 CHUR 11", "2 BERN 10", "mark 10", "total 10 2", "total 11 3")
}

func rowsOf[Row ~[]string](rows []Row) (lines []string) {
	for _, row := range rows {
		lines = append(lines, strings.Join(row, "|"))
	}
	slices.Sort(lines)
	return lines
}

func TestAFlatFileIsReadAsItsJobReadsIt(t *testing.T) {
	hive := hivetest.Open(t, hivetest.Hive4)
	for name, c := range map[string]struct {
		format hql.TextFile
		text   string
		want   []string
	}{
		"quoted": {hql.TextFile{Delimiter: ";", Quote: `"`, Header: true}, "id;path\n1;\"a;b\"\n2;\"C:\\new\"\n", []string{"1|a;b", `2|C:\new`}},
		"plain":  {hql.TextFile{Delimiter: "\t"}, "1\t\"a,b\n2x\tC:\\new\n", []string{`1|"a,b`, `2x|C:\new`}},
	} {
		file := filepath.Join(t.TempDir(), name+".txt")
		if err := os.WriteFile(file, []byte(c.text), 0o600); err != nil {
			t.Fatal(err)
		}
		hive.MustRun(c.format.CreateTable(hql.Table{Name: name}, []string{"id", "path"})+
			"\nload data local inpath "+hql.String(file)+" overwrite into table "+name+";", nil)
		wantLines(t, rowsOf(hive.Query("select * from "+name)), c.want...)
	}
}
