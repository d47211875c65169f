package translate

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"scd2hive/translate/settings"
)

// linkedJobs has loads and jobs that feed each other, and a job that has nothing to do with them.
var linkedJobs = map[string]string{
	"a.sql":     jobFor("dw.a", "crm.a"),
	"b.sql":     jobFor("dw.b", "crm.b") + "update etl.marks set done = sysdate where name = 'b';",
	"feed.sql":  "insert into crm.a (id, city, tier, email) select id, city, tier, email from raw.a;",
	"mart.sql":  "insert into mart.cities (city) select a.city from dw.a a join crm.a s on s.id = a.id;",
	"top.sql":   "insert into mart.top (city) select city from mart.cities;",
	"purge.sql": "delete from mart.cities where city is null;",
	"alone.sql": "insert into mart.shops (id) select id from raw.shops;",
}

func resultsOf(project *Project) (lines []string) {
	for _, load := range project.All() {
		lines = append(lines, fmt.Sprint(load.ID, load.Status, load.Form, load.Reads, load.Replay.Verdict, load.Files))
		for _, f := range load.Findings {
			lines = append(lines, fmt.Sprint(load.ID, f.Code, f.Message))
		}
	}
	return slices.Concat(lines, planOf(project))
}

func TestDecidingStepByStepEqualsOpeningAgain(t *testing.T) {
	for _, configuration := range []string{"", "sources:\n  - {match: \"*.*\", hive: \"ods.{table}\"}\n"} {
		t.Run(configuration, func(t *testing.T) { decideAtRandom(t, configuration) })
	}
}

func decideAtRandom(t *testing.T, configuration string) {
	inProject(t, linkedJobs)
	random, project := rand.New(rand.NewPCG(3, uint64(len(configuration)))), open(t, configuration)
	for step := range 24 {
		load := project.All()[random.IntN(len(project.All()))]
		d := load.Decisions()
		switch {
		case load.IsJob():
			d.Scheduled = new(load.Unscheduled != "")
		case random.IntN(2) == 0:
			d = load.InOtherForm()
		default:
			d.HiveTable = []settings.HiveTable{"", "core.history", "mart.cities", "crm.a"}[random.IntN(4)]
		}
		project = project.With(must(load.Decide(d)))
		if wantLines(t, resultsOf(project), resultsOf(open(t, configuration))...); t.Failed() {
			t.Fatalf("at step %d, after %s got %+v", step, load.ID, d)
		}
	}
}

// The screens take decisions while the project is read, and apply them afterwards.
func TestDecisionsThatAreAppliedLateEqualOpeningAgain(t *testing.T) {
	inProject(t, linkedJobs)
	random := rand.New(rand.NewPCG(5, 1))
	for round := range 8 {
		project := open(t, "")
		var decided []*Load
		for _, i := range random.Perm(len(project.All()))[:4] {
			load := project.All()[i]
			d := load.InOtherForm()
			if load.IsJob() {
				d = load.Decisions()
				if d.Confirmed = !d.Confirmed; random.IntN(2) == 0 {
					d.Scheduled = new(load.Unscheduled != "")
				}
			}
			decided = append(decided, must(load.Decide(d)))
		}
		for _, load := range decided {
			project = project.With(load)
		}
		if wantLines(t, resultsOf(project), resultsOf(open(t, ""))...); t.Failed() {
			t.Fatalf("in round %d", round)
		}
	}
}

func TestADecisionLeavesAloneWhatItDoesNotBearOn(t *testing.T) {
	inProject(t, linkedJobs)
	before := open(t, "")
	was := resultsOf(before)
	after := before.With(decide(before.Loads[0], func(d *settings.Decisions) { d.HiveTable = "core.history" }))
	var again []string
	for i, load := range after.All() {
		if load != before.All()[i] {
			again = append(again, load.ID)
		}
	}
	wantLines(t, again, "dw.a", "mart")
	wantLines(t, resultsOf(before), was...)
}
