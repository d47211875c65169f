package translate

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate/finding"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

func TestAChoiceChangesTheHQLAndALaterRunKeepsIt(t *testing.T) {
	inProject(t, map[string]string{"job.sql": customerJob})
	suggested := openLoad(t)
	wantStatus(t, suggested, Ready)
	if problems := suggested.ProblemsUnder(suggested.WithRole(settings.Carried, "tier")); len(problems) > 0 {
		t.Errorf("problems: %v", problems)
	}
	if _, err := os.Stat("decisions"); err == nil {
		t.Error("trying a choice saved it")
	}
	decided := must(suggested.Decide(suggested.WithRole(settings.Carried, "tier")))

	later := openLoad(t)
	wantStatus(t, later, Ready)
	findingOf(t, later, finding.DepartsFromJob)
	if tracked := later.Mapping.Named(mapping.Tracked); !slices.Equal(tracked, []string{"city"}) {
		t.Errorf("tracked: %v", tracked)
	}
	if later.Script() == suggested.Script() || later.Script() != decided.Script() {
		t.Error("the HQL is not that of the choice")
	}
	undone := must(later.Decide(later.WithRole(settings.Tracked, "tier")))
	if _, err := os.Stat(undone.DecisionsPath()); err == nil || undone.Script() != suggested.Script() {
		t.Errorf("going back to the suggestion left %+v", undone.Decisions())
	}
}

func TestNullSafeComparisonsEndTheWarning(t *testing.T) {
	inProject(t, map[string]string{"job.sql": customerJob})
	findingOf(t, openLoad(t), finding.NullBlindCompare)
	findingOf(t, decide(openLoad(t), func(d *settings.Decisions) { d.NullSafe = []string{"city"} }), finding.NullBlindCompare)
	if hasFinding(open(t, "defaults: {all_null_safe: true}").Loads[0], finding.NullBlindCompare) {
		t.Error("the warning stayed")
	}
}

func TestOnlyAChangeOfMeaningOutdatesAConfirmation(t *testing.T) {
	inProject(t, map[string]string{"job.sql": customerJob})
	decide(openLoad(t), func(d *settings.Decisions) { d.Confirmed = true })
	restyled := "-- Nightly.\n\n" + strings.NewReplacer("\n", " -- note\r\n\n", "select", "SELECT\n", "dw.customer", "DW.Customer").Replace(customerJob)
	put(t, "job.sql", restyled+"commit;\n")
	if load := openLoad(t); !load.Confirmed || load.Status != Ready {
		t.Errorf("a new layout outdated the decisions: %+v", load.Findings)
	}
	put(t, "job.sql", strings.Replace(customerJob, "until = trunc(sysdate)", "until = trunc(sysdate) - 1", 1))
	if load := openLoad(t); load.Confirmed || load.Status != Review {
		t.Errorf("a new end date left the load %s", load.Status)
	}
}

func TestMovedAndCommentedSamplesKeepTheirFingerprints(t *testing.T) {
	samples, moved := "../samples", t.TempDir()
	for _, path := range must(filepath.Glob(samples + "/*/*")) {
		if must(os.Stat(path)).IsDir() {
			continue
		}
		text := string(must(os.ReadFile(path)))
		switch filepath.Ext(path) {
		case ".sql", ".prc", ".pkb", ".pks":
			text = "-- Reviewed.\n\n" + strings.ReplaceAll(text, ",\n", ", /* seen */\n\n")
		case ".dsx":
			text = "\n\n" + text
		}
		put(t, filepath.Join(moved, strings.TrimPrefix(path, samples)), text)
	}
	before := must(Open(t.Context(), Options{Paths: []string{samples}, NoReplay: true}, nil)).Loads
	after := must(Open(t.Context(), Options{Paths: []string{moved}, NoReplay: true}, nil)).Loads
	if len(before) == 0 || len(before) != len(after) {
		t.Fatalf("%d loads became %d", len(before), len(after))
	}
	for i, load := range after {
		if changes := fingerprintOf(load).ChangesSince(fingerprintOf(before[i])); len(changes) > 0 {
			t.Errorf("%s: %v", load.ID, changes)
		}
	}
}

func TestAChangedJobKeepsWhatStillApplies(t *testing.T) {
	inProject(t, map[string]string{"job.sql": customerJob})
	decide(openLoad(t), func(d *settings.Decisions) {
		d.Confirmed, d.Roles = true, map[string]settings.Role{"tier": settings.Carried, "email": settings.Tracked}
	})
	put(t, "job.sql", strings.ReplaceAll(customerJob, "email", "phone"))

	load := decide(openLoad(t), func(d *settings.Decisions) { d.Confirmed = true })
	wantStatus(t, load, Review)
	changed := findingOf(t, load, finding.JobChanged)
	if !strings.Contains(changed.Message, "new columns: phone; columns that are gone: email") {
		t.Error(changed.Message)
	}
	must(load.Decide(load.Accepting(changed)))
	load = openLoad(t)
	wantStatus(t, load, Ready)
	if roles := load.Decisions().Roles; len(roles) != 1 || load.Mapping.Column("tier").Role != mapping.Carried {
		t.Errorf("roles: %v", roles)
	}
}

func TestBadDecisionsBlockOnlyTheirLoad(t *testing.T) {
	for text, code := range map[string]finding.Code{
		"version: 1\nroles:\n  city: trakced\n":   finding.DecisionsMistake,
		"version: 1\nroles:\n  town: carried\n":   finding.ImpossibleChoice,
		"version: 1\nsources:\n  crm.typo: a.b\n": finding.ImpossibleChoice,
		"version: 1\n\njobs: [elsewhere]\n":       finding.ImpossibleChoice,
	} {
		text += "accepted: [{code: " + string(code) + "}]\n"
		inProject(t, map[string]string{"a.sql": customerJob, "b.sql": jobFor("dw.other", "crm.other"), "decisions/dw.customer.yaml": text})
		loads := open(t, "").Loads
		wantStatus(t, loads[0], Manual)
		wantStatus(t, loads[1], Ready)
		if place := findingOf(t, loads[0], code).Place.String(); place != "decisions/dw.customer.yaml:3" {
			t.Errorf("%q: the finding is at %s", text, place)
		}
	}
}

func TestRolesAssignedByHandNeedEachOmissionAccepted(t *testing.T) {
	inProject(t, map[string]string{"job.sql": customerJob + "update dw.customer set city = garbled !! from here;\n"})
	load := openLoad(t)
	wantStatus(t, load, Manual)
	load = must(load.Decide(load.Accepting(load.Findings[0])))
	wantStatus(t, load, Manual)

	load = decide(load, func(d *settings.Decisions) { d.ByHand, d.Confirmed, d.Accepted = true, true, nil })
	wantStatus(t, load, Review)
	for _, f := range load.Findings {
		if f.CanAccept {
			load = must(load.Decide(load.Accepting(f)))
		}
	}
	wantStatus(t, openLoad(t), Ready)
}

func TestAnExpressionThatIsStillUsedCannotBeAccepted(t *testing.T) {
	inProject(t, map[string]string{"job.sql": strings.Replace(customerJob, "s.email", "util.scrub(s.email)", 1)})
	load := openLoad(t)
	blocking := load.Findings[0]
	wantStatus(t, decide(load, func(d *settings.Decisions) { d.ByHand = true; d.Accept(blocking.Acceptance) }), Manual)
	if starter := settings.Starter(open(t, "").Usage()); !strings.Contains(starter, "#  util.scrub: ") {
		t.Errorf("init would write:\n%s", starter)
	}
	mapped := open(t, `functions: {util.scrub: "my_scrub({1})"}`).Loads[0]
	if mapped.Status == Manual || !strings.Contains(mapped.Script().Text, "my_scrub(") {
		t.Errorf("%s: %+v", mapped.Status, mapped.Findings)
	}
}

func TestDuplicatesCanBeSettledByAColumnThatTheJobDoesNotUse(t *testing.T) {
	inProject(t, map[string]string{"job.sql": strings.Replace(customerJob, "(id number(9),", "(id number(9), changed_at date,", 1)})
	load := openLoad(t)
	d := load.Decisions()
	d.KeepLatestBy = "Changed_At"
	if load = must(load.Decide(d)); load.Status != Ready || !strings.Contains(load.Script().Text, "changed_at desc") {
		t.Errorf("%s: %+v", load.Status, load.Findings)
	}
	d.KeepLatestBy = "nothing"
	load = must(load.Decide(d))
	findingOf(t, load, finding.ImpossibleChoice)
	must(load.Decide(settings.Decisions{}))
	wantStatus(t, open(t, "defaults: {keep_latest_by: nothing}").Loads[0], Ready)
}

func TestConfirmingAcceptsNoFinding(t *testing.T) {
	_, undefined, _ := strings.Cut(customerJob, "\n\n")
	inProject(t, map[string]string{"job.sql": undefined})
	load := decide(openLoad(t), func(d *settings.Decisions) { d.Confirmed = true })
	wantStatus(t, load, Review)
	for _, f := range load.Findings {
		load = must(load.Decide(load.Accepting(f)))
	}
	wantStatus(t, load, Ready)
}
