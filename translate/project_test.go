package translate

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/settings"
)

func TestEveryJobAndStepIsAccountedFor(t *testing.T) {
	inProject(t, map[string]string{
		"a.sql": customerJob, "copy.sql": customerJob, "binary.sql": "\x00", "notes.md": "insert into x",
		"loop.sql": `declare type t is table of s%rowtype index by pls_integer; l t;
			begin for r in (select * from s) loop l(r.id) := r; end loop; forall i in 1..l.count update h set d = 1 where id = l(i).id; end;`,
		"plain.sql":  "truncate table t;\ninsert into t (a) select a from s;\ncommit;",
		"upsert.sql": "merge into u using s on (u.id = s.id) when matched then update set u.a = s.a when not matched then insert (id, a) values (s.id, s.a);",
	})
	project := open(t, "")
	var got []string
	for _, job := range project.Jobs {
		got = append(got, job.File+" "+job.Kind.String())
		for _, step := range job.Harmless {
			got = append(got, "harmless "+step.Place.String())
		}
	}
	for _, omission := range project.Omissions {
		got = append(got, omission.Place.String())
	}
	want := []string{
		"a.sql scd2", "binary.sql error", "loop.sql error", "harmless loop.sql:2", "plain.sql plain", "harmless plain.sql:3", "upsert.sql upsert",
		"loop.sql:2", "notes.md",
	}
	if got = append(got, project.PassedOver...); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if findings := project.Jobs[0].Findings; len(findings) != 1 || findings[0].Message != "copy.sql has the same text" {
		t.Errorf("got %+v", findings)
	}
}

// A second link is how a fault is traced to its file, after the first has let go of the contents.
func TestFilesCanBeLinkedAgain(t *testing.T) {
	inProject(t, map[string]string{"job.sql": customerJob})
	options := Options{Paths: []string{"."}}
	files := must(findFiles(options))
	files[0].parse(options)
	first, second := link(files, options), link(files, options)
	if len(first.Runs) != 1 || len(second.Runs) != 1 || len(second.Runs[0].Steps) != len(first.Runs[0].Steps) {
		t.Errorf("got %+v, and then %+v", first, second)
	}
}

func TestSchemaFilesGiveOnlyDefinitions(t *testing.T) {
	tables, steps, _ := strings.Cut(customerJob, "\n\n")
	inProject(t, map[string]string{"job.sql": steps, "ddl/all.sql": tables + "\ndelete from dw.customer where id = 1;"})
	project := must(Open(t.Context(), Options{Paths: []string{"job.sql"}, Schemas: []string{"ddl"}}, nil))
	wantStatus(t, project.Loads[0], Ready)
	if len(project.Jobs) != 1 {
		t.Errorf("jobs: %+v", project.Jobs)
	}
}

const odsConfiguration = `
targets: [{match: "dw.*", hive: "dwd.{table}"}]
sources: [{match: "*", hive: "ods.{schema}_{table}", filter: "dt = '${hivevar:dt}'", partitioned_by: [dt]}]`

func TestALoadRunsAfterTheOneItReads(t *testing.T) {
	inProject(t, map[string]string{
		"a.sql": jobFor("dw.a", "dw.b"), "b.sql": jobFor("dw.b", "crm.b"), "x.sql": jobFor("dw.x", "dw.y"), "y.sql": jobFor("dw.y", "dw.x"),
	})
	project := open(t, odsConfiguration)
	a, b := project.Loads[0], project.Loads[1]
	order := project.RunOrder(project.Plan())
	if len(order.Waves) != 2 || order.Waves[0][0] != b || order.Waves[1][0] != a || len(order.Circular) != 2 {
		t.Errorf("order: %+v", order)
	}
	if !slices.Equal(a.Params, []string{"run_ts"}) || !slices.Equal(b.Params, []string{"run_ts", "dt"}) {
		t.Errorf("only a source is filtered, but the hivevars are %v and %v", a.Params, b.Params)
	}
	sources := project.Sources()
	if len(sources) != 1 || !strings.Contains(sources[0].DDL, "ods.crm_b (") || !strings.Contains(sources[0].DDL, "partitioned by (dt string)") {
		t.Errorf("sources: %+v", sources)
	}
	project = project.With(decide(b, func(d *settings.Decisions) { d.HiveTable = "core.renamed" }))
	if !strings.Contains(project.Loads[0].Script().Text, "core.renamed") {
		t.Error("the reader does not follow the new name")
	}
}

func TestNoHiveTableServesTwoPurposes(t *testing.T) {
	inProject(t, map[string]string{"a.sql": jobFor("dw.a", "dw.a_tmp"), "b.sql": jobFor("dw.b", "crm.b")})
	if a := open(t, "").Loads[0]; a.Status != Ready || a.Options.Tmp.Name != "a_tmp_hive" {
		t.Errorf("%s, and built in %s", a.Status, a.Options.Tmp)
	}
	for _, configuration := range []string{
		`targets: [{match: "*", hive: dw.one}]`, `tmp_table: scratch.one`, `tmp_table: "{table}"`, `sources: [{match: crm.b, hive: dw.b}]`,
	} {
		b := open(t, configuration).Loads[1]
		wantStatus(t, b, Manual)
		findingOf(t, b, finding.SameHiveTable)
	}
}

func TestProgressDeliversEachLoad(t *testing.T) {
	inProject(t, map[string]string{"a.sql": jobFor("dw.a", "crm.a"), "b.sql": jobFor("dw.b", "crm.b")})
	var got []string
	must(Open(t.Context(), Options{Paths: []string{"."}}, func(p Progress) {
		if p.Done == p.Total || p.Load != nil {
			got = append(got, fmt.Sprint(p.Phase, " ", p.Done, " ", p.Load != nil))
		}
	}))
	if want := []string{"reading 2 false", "recognising 2 false", "translating 1 true", "translating 2 true"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Open(ctx, Options{Paths: []string{"."}}, func(Progress) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled Open gave %v", err)
	}
}

func TestAPanicBecomesAFindingThatNamesItsPlace(t *testing.T) {
	var missing *Load
	fault := contain(finding.Place{File: "a.sql"}, func() { missing.Steps() })
	if fault == nil || fault.Effect() != finding.Blocks || !strings.Contains(fault.Message, "(*Load).Steps") {
		t.Errorf("got %+v", fault)
	}
}
