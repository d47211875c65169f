package tui

import (
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"scd2hive/translate"
	"scd2hive/translate/scd2/mapping"
)

const (
	customerHQL       = "out/dw.customer/load.hql"
	customerDecisions = "decisions/dw.customer.yaml"
)

func enterToTheEnd() []binding {
	return []binding{keyOpen, keyNext, keyNext, keyNext, keyNext, keyNext, keyWrite}
}

func TestEnterAloneLeadsToWrittenFiles(t *testing.T) {
	u := start(t, jobs(t, "customer")).isOn("● ready dw.customer")
	for _, title := range []string{"[2 Mapping]", "[3 Keys]", "[4 Columns]", "[5 History]", "[6 Findings]", "[7 Preview]"} {
		u.presses(keyNext).sees(title).findsNo("out").findsNo("decisions")
	}
	u.presses(keyWrite).sees("Wrote 5 files").isOn("✓ confirmed dw.customer").findsIn(customerDecisions, "confirmed: true")
	for _, file := range u.batch("dw.customer").Files {
		if u.reads("out/"+file.Path) != file.Text {
			t.Errorf("%s is not what a batch run writes", file.Path)
		}
	}
	if u.presses(keyQuit); !u.quit || !strings.Contains(u.model.farewell(), customerHQL+"\n") {
		t.Errorf("quit is %v, and the farewell:\n%s", u.quit, u.model.farewell())
	}
}

func TestEnterNeverAcceptsAFinding(t *testing.T) {
	u := start(t, jobs(t, "supplier")).presses(enterToTheEnd()...).sees("It stays review").isOn("▲ review")
	u.findsIn("out/dw.supplier/load.hql", "review").findsNo("decisions")

	u.goesTo(findingsPage).sees("to do", "supplier.sql:")
	for range countHolds(u.model.load) {
		u.isOn("▲ review").presses(keyAccept)
	}
	u.sees("The load is now ready").findsIn("decisions/dw.supplier.yaml", "accepted:")
	if status := u.batch("dw.supplier").Status; status != translate.Ready {
		t.Errorf("a batch run calls the load %s", status)
	}
	u.selects("✓ accepted").presses(keyAccept).sees("no longer accepted", "The load is now review")
}

func TestOneFindingIsAcceptedInEveryLoadThatHasIt(t *testing.T) {
	job := "exec staging.refresh_all\n" + fixture(t, "testdata/customer.sql")
	u := start(t, jobs(t, "supplier").with("jobs/customer.sql", job).with("jobs/client.sql", strings.ReplaceAll(job, "customer", "client")))
	u.presses(keyBack).sees("▲ 3 review").selects("dw.client").goesTo(findingsPage).sees("A in 2 loads").presses(keyAcceptEverywhere).sees("dw.client, dw.customer")
	u.presses(keyChoose).findsNo("decisions").presses(keyAcceptEverywhere).selects("Accept in 2").presses(keyChoose).sees("accepted in 2 of 2 loads")
	u.goesTo(projectPage).sees("▲ 1 review ● 2 ready").findsNo("decisions/dw.supplier.yaml")
	u.selects("dw.customer").presses(keyUndo).isOn("▲ review dw.customer")
}

func TestAnUntickedColumnStaysUntickedInABatchRun(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(columnsPage).selects("[x] tier")
	u.sees("customer.sql:7", "13 or s.tier <> d.tier")
	u.presses(keyTick).isOn("[ ] tier varchar(10) carried*").findsIn(customerDecisions, "tier: carried")
	if tracked := u.batch("dw.customer").Mapping.Named(mapping.Tracked); !slices.Equal(tracked, []string{"city"}) {
		t.Errorf("a batch run tracks %v", tracked)
	}
	u.writes().findsIn(customerHQL, "new_city <> ").findsNotIn(customerHQL, "new_tier <> ")
	u.goesTo(columnsPage).selects("tier").presses(keyTick).isOn("[x] tier").findsNotIn(customerDecisions, "roles")
}

func TestAnImpossibleChoiceIsExplainedAndNotSaved(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(keysPage).isOn("[x] customer_no")
	u.presses(keyTick).sees("no column is a key").isOn("[x] customer_no")
	u.selects("end_dt").presses(keyTick).sees("end_dt is the valid to, and a column has one role")
	u.goesTo(columnsPage).selects("customer_no").presses(keyTick).sees("cannot be tracked too")
	u.selects("city").presses(keyRole).selects("surrogate key").presses(keyChoose).sees("city cannot be the surrogate_key")
	u.goesTo(historyPage).selects("Deletes").presses(keyChange).selects("tombstone").presses(keyChoose).sees("a tombstone needs a column")
	u.selects("Table").presses(keyChange).answers("dw.no good").sees("Table: dw.no good").presses(keyCancel)
	u.sees("● ready").findsNo("decisions")
}

func TestASecondKeyColumnChangesTheJoin(t *testing.T) {
	u := start(t, jobs(t, "customer")).writes().findsNotIn(customerHQL, "new_region <=>")
	u.goesTo(keysPage).selects("region").presses(keyTick).sees("Business key: 2 ticked")
	u.writes().findsIn(customerHQL, "new_region <=>")
}

func TestOneKeyMakesAComparisonNullSafe(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(findingsPage).selects("null-blind-compare").presses(keySettle)
	u.sees("[4 Columns]").isOn("city varchar(60) tracked NULL-blind")
	u.presses(keyNullSafe).isOn("city varchar(60) tracked src.city").findsIn(customerDecisions, "null_safe:", "city")
	u.presses(keyAllNullSafe).seesNo("NULL-blind").findsIn(customerDecisions, "all_null_safe: true")
	u.presses(keyNullSafe).isOn("NULL-blind").selects("tier").isOn("tracked src.tier")
	u.writes().findsIn(customerHQL, "new_city <> ", "new_tier <=> ")
}

func TestOneColumnCanDepartFromAConfiguredDefault(t *testing.T) {
	u := start(t, jobs(t, "customer").with("scd2hive.yaml", "version: 1\ndefaults:\n  all_null_safe: true\n"))
	u.goesTo(columnsPage).seesNo("NULL-blind").presses(keyNullSafe).isOn("city varchar(60) tracked NULL-blind")
	u.selects("tier").isOn("tracked src.tier")
}

func TestTheReplayShowsWhatADecisionChanges(t *testing.T) {
	u := start(t, jobs(t, "customer")).resizes(160, 48).goesTo(findingsPage).isOn("null-blind").selects("replay agrees").sees("both tables have the same", "The job's rows", "Our rows")
	u.goesTo(columnsPage).selects("tier").presses(keyTick).goesTo(findingsPage).selects("departs-from-job")
	u.sees("tier changes", "The job's rows Our rows", "≠ #2", "The same in every row: customer_no, region, city, email", "Night 2")
}

func TestColumnsThatMatchAFilterAreToggledTogether(t *testing.T) {
	u := start(t, files{"jobs/wide.sql": wideJob(300)}).goesTo(columnsPage).sees("Tracked columns: 300 ticked")
	u.presses(keyFilter).types("余额").presses(keyChoose).sees("1 of 100").presses(keyTickAll).sees("Tracked columns: 200 ticked")
	u.presses(keyBack).sees("[4 Columns]", "[x] addr_002", "[ ] 余额_001").findsIn("decisions/dw.wide.yaml", "余额_298: carried")
}

func TestTheTimelineFollowsTheConventions(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(historyPage).sees("1 2025-03-10 2025-03-14 'N'", "2 2025-03-15 9999-12-31 'Y'")
	u.selects("Closed end").presses(keyChange).selects("exclusive").presses(keyChoose).sees("1 2025-03-10 2025-03-15 'N'")
	u.selects("Start").presses(keyChange).selects("yesterday").presses(keyChoose).sees("1 2025-03-09 2025-03-14 'N'")
	u.selects("Open end").presses(keyChange).answers("null").sees("2 2025-03-14 NULL 'Y'")
	u.selects("Flag if closed").presses(keyChange).answers("X").sees("1 2025-03-09 2025-03-14 'X'")
	u.selects("Deletes").presses(keyChange).selects("close").presses(keyChoose).sees("2 2025-03-14 2025-03-19 'X'")
	u.findsIn(customerDecisions, "ending: exclusive", "start: yesterday", "flag_closed: X", "deletes: close")
	u.isOn("close*").presses(keyDefault).isOn("Deletes ignore").findsNotIn(customerDecisions, "deletes")
}

func TestNamesLayoutAndParametersReachTheScript(t *testing.T) {
	job := strings.ReplaceAll(fixture(t, "testdata/customer.sql"), "from stg.customer s", "from (select * from stg.customer where region = '&zone') s")
	u := start(t, files{"jobs/customer.sql": job}).goesTo(historyPage)
	u.selects("Table").presses(keyChange).answers("dwd.customer_zip")
	u.selects("stg.customer").presses(keyChange).answers("ods.customer_df")
	u.selects("zone passed at each run").presses(keyChange).answers("north")
	u.selects("Layout").presses(keyChange).selects("single-pass").presses(keyChoose)
	u.selects("Duplicates").presses(keyChange).selects("by email").presses(keyChoose)
	u.writes().findsIn(customerHQL, "dwd.customer_zip", "ods.customer_df", "'north'").findsNotIn(customerHQL, "tmp_change_ins")
	u.findsIn(customerDecisions, "keep_latest_by: email")
}

func TestThePartitionedLayoutSaysWhatItSaves(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(historyPage)
	u.selects("Layout").presses(keyChange).selects("partitioned").sees("neither reads nor writes old versions").presses(keyChoose)
	u.writes().findsIn(customerHQL, "scd_part").findsIn(customerDecisions, "layout: partitioned")
}

func TestADecisionMadeWhileReadingReachesTheOtherLoads(t *testing.T) {
	u := start(t, jobs(t, "customer").with("jobs/mart.sql", "insert into mart.n (n) select count(*) from dw.customer;"))
	r := u.model.session
	poll := r.read(r.paths)
	<-r.reading.done
	finished := poll().(readingMsg)
	u.model.Update(readingMsg{from: finished.from, loads: finished.loads}) // whose next poll is held back
	u.selects("dw.customer").goesTo(historyPage).selects("Table").presses(keyChange).answers("core.renamed")
	u.goesTo(projectPage).selects("job mart").writes().sees("still being read").findsNo("out/jobs/mart/run.hql")
	u.goesTo(projectPage).selects("dw.customer").goesTo(historyPage).selects("Table")
	finished.loads = nil
	u.sends(finished).isOn("core.renamed").goesTo(projectPage).selects("job mart").writes().findsIn("out/jobs/mart/run.hql", "core.renamed")
}

func TestAKeyThatWritesWaitsForTheDecisionBeforeIt(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(historyPage).selects("Table").presses(keyChange).sends(tea.KeyMsg{Type: tea.KeyCtrlU}).types("core.renamed")
	_, deciding := u.model.Update(keyOf(keyChoose))
	u.sees("out of date").writes().findsNo(customerHQL).await(deciding)
	u.seesNo("out of date").findsIn(customerHQL, "core.renamed")
}

func TestDecisionsAreUndoneAndRedoneWithTheirCommentsKept(t *testing.T) {
	u := start(t, jobs(t, "customer").with(customerDecisions, "version: 1\nroles:\n  email: overwritten # asked for by support\n"))
	u.goesTo(columnsPage).presses(keyUndo).sees("nothing to undo")
	u.selects("tier").presses(keyTick).selects("region").presses(keyTick).findsIn(customerDecisions, "tier: carried", "region: tracked")
	u.presses(keyUndo).sees("Undone: region is now tracked").findsNotIn(customerDecisions, "region: tracked")
	u.presses(keyUndo).sees("[x] tier").presses(keyRedo).sees("[ ] tier")
	u.findsIn(customerDecisions, "tier: carried", "email: overwritten # asked for by support")
}

func TestADecisionsFileWithAMistakeIsShownAndLeftAlone(t *testing.T) {
	const mistaken = "version: 1\nroles:\n  tier: traked\n"
	u := start(t, jobs(t, "customer").with(customerDecisions, mistaken)).isOn("✗ manual")
	u.goesTo(findingsPage).sees(customerDecisions+":3", "traked")
	if u.goesTo(columnsPage).presses(keyTick).sees("Nothing was changed"); u.reads(customerDecisions) != mistaken {
		t.Error("the file was overwritten")
	}
	u.saves(customerDecisions, "version: 1\n").presses(keyReload).isOn("● ready")
}

func TestAChangedJobDropsBackToReview(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(columnsPage).selects("tier").presses(keyTick).writes().isOn("✓ confirmed")
	u.saves("jobs/customer.sql", strings.ReplaceAll(u.reads("jobs/customer.sql"), "email", "phone")).presses(keyReload)
	u.isOn("▲ review").goesTo(columnsPage).sees("[ ] tier")
	u.goesTo(findingsPage).isOn("job-changed").sees("phone", "email").presses(keyAccept).sees("The load is now ready")
}

func TestAHandEditIsOverwrittenOnlyWhenAsked(t *testing.T) {
	u := start(t, jobs(t, "customer")).writes()
	u.saves(customerHQL, "-- tuned by hand\n"+u.reads(customerHQL))
	u.goesTo(previewPage).sees("edited by hand").presses(keyDiff).sees("--- tuned by hand")
	u.presses(keyWrite).sees("Overwrite hand edits?").presses(keyChoose).sees("Kept 1 file").findsIn(customerHQL, "tuned by hand")
	u.presses(keyWriteReady).sees("Overwrite hand edits?").presses(keyCancel).findsIn(customerHQL, "tuned by hand")
	u.writes().selects("Overwrite").presses(keyChoose).sees("Wrote 1 file").findsNotIn(customerHQL, "tuned by hand")
}

func TestThePreviewIsSearched(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(previewPage).seesNo("tmp_change_ins as")
	u.presses(keySearch).types("TMP_CHANGE_INS").presses(keyChoose).sees("tmp_change_ins as (", ": 1 of 2")
	u.presses(keyNextMatch).sees("from tmp_change_ins", ": 2 of 2").presses(keyNextMatch).sees(": 1 of 2")
	u.presses(keyBack).sees("[7 Preview]").presses(keyNextFile).sees("ddl.hql ─", "create table if not exists")
}

func TestAFolderThatCannotBeWrittenIsReported(t *testing.T) {
	start(t, jobs(t, "customer").with("out/dw.customer", "a file in the way")).writes().sees("Cannot write to out", "[7 Preview]")
}

func TestALoadThatWasNotRecognisedIsMappedByHand(t *testing.T) {
	u := start(t, jobs(t, "tariff")).isOn("✗ manual").presses(enterToTheEnd()...).sees("draft").findsNo("out/dw.tariff/load.hql")
	u.goesTo(findingsPage).presses(keyAccept).sees("cannot be accepted")
	u.presses(keyByHand).sees("[3 Keys]", "No HQL yet: no column is tracked")
	u.goesTo(columnsPage).selects("rate").presses(keyTick).sees("▲ review")
	u.writes().findsIn("out/dw.tariff/load.hql", "review").findsNo("out/dw.tariff/load.hql.draft")
	u.goesTo(findingsPage).selects("replay-differs").sees("The job's rows", "Our rows").presses(keySettle)
	u.selects("Closed end").presses(keyChange).selects("exclusive").presses(keyChoose)
	u.goesTo(findingsPage).selects("unfit-write").presses(keyAccept).sees("replay agrees", "The load is now ready")
}

func TestTheListPutsWhatNeedsAttentionFirst(t *testing.T) {
	u := start(t, jobs(t, "customer", "supplier", "tariff")).sees("✗ 1 manual ▲ 1 review ● 1 ready")
	u.isOn("dw.tariff").presses(keyDown).isOn("dw.supplier").presses(keyDown).isOn("dw.customer").writes().isOn("dw.tariff")
	u.presses(keyUnconfirmed).isOn("dw.supplier").presses(keyUnconfirmed).isOn("dw.tariff")
	u.presses(keyFilter).types("dw.").presses(keyDown).isOn("dw.supplier").presses(keyCancel)
	u.presses(keyFilter).types("review").isOn("dw.supplier").seesNo("dw.tariff").types("q").sees("Nothing matches")
	if u.presses(keyChoose, keyOpen).sees("no load to show").presses(keyBack).sees("dw.tariff"); u.quit {
		t.Error("typing q in the filter quit")
	}
}

func TestAllThatAreReadyAreWrittenAtOnce(t *testing.T) {
	u := start(t, jobs(t, "customer", "supplier", "tariff")).presses(keyWriteReady).sees("Wrote 5 files", "2 loads not ready")
	u.findsIn(customerHQL, "insert overwrite").findsNo("out/dw.supplier").findsNo("out/dw.tariff").findsNo("decisions")
}

func TestWritingManyLoadsCanBeStopped(t *testing.T) {
	u := start(t, jobs(t, "customer")).multiplies(loadsPerStep + 20)
	_, firstStep := u.model.Update(keyOf(keyWriteReady))
	u.sees("writing 0 of 120; esc stops").presses(keyCancel).await(firstStep)
	u.sees("Wrote 100 files", "Stopped after 100 of 120 loads").presses(keyWriteReady).sees("Wrote 20 files")
	if farewell := u.model.farewell(); !strings.Contains(farewell, "Wrote 120 files") || !strings.Contains(farewell, "dw.customer_00119") {
		t.Errorf("the farewell is:\n%s", farewell)
	}
}

func TestOtherJobsAreOneKeyAwayWithTheirReasons(t *testing.T) {
	u := start(t, jobs(t, "customer").with("jobs/cut.dsx", "BEGIN HEADER\n").with("jobs/seeds.sql", "insert into stg.city (name) values ('Bern');"))
	u.sees("could not be read").presses(keyOtherJobs).isOn("error cut").selects("other seeds").sees("sets stg.city up", "'Bern'")
	u.presses(keyBack).isOn("dw.customer")
}

func TestAJobIsShownDecidedAndWrittenAsALoadIs(t *testing.T) {
	u := start(t, jobs(t, "customer", "upsert")).isOn("dw.customer").selects("job upsert").sees("writes dw.country")
	u.presses(keyOpen).isOn("merge").sees("merge into dw.country d", "MERGE at").presses(keyForm).sees("only the steps form")
	u.presses(keyNext).isOn("Scheduled yes").presses(keyChange).selects("no").presses(keyChoose).isOn("Scheduled no")
	u.findsIn("decisions/jobs/upsert.yaml", "scheduled: false").presses(keyNext).sees("not-scheduled")
	u.writes().findsIn("out/jobs/upsert/run.hql", "insert overwrite")
}

func TestOneKeyGoesFromAMendedLoadToWhatItsJobDoes(t *testing.T) {
	job := strings.Replace(jobs(t, "tariff")["jobs/tariff.sql"], "archive.cutoff(code)", "sysdate - 3650", 1)
	u := start(t, files{"jobs/tariff.sql": job}).isOn("● ready dw.tariff in steps").presses(keyOpen)
	u.selects("delete").sees("sysdate - 3650", "DELETE at").presses(keyForm).sees("does not fit the template")
	u.presses(keyNext).selects("valid_to").sees("valid to").presses(keyTick).sees("cannot be changed")

	job, _, _ = strings.Cut(job, "\ndelete from")
	u.saves("jobs/tariff.sql", strings.Replace(job, "where d.valid_to is null\n   and", "where", 1)).presses(keyReload).isOn("▲ review")
	u.goesTo(findingsPage).selects("no-open-row-guard").presses(keyForm).sees("does as the job does", "defect-kept", "● ready")
	u.findsIn("decisions/dw.tariff.yaml", "form: steps").presses(keyUndo).sees("no-open-row-guard", "▲ review")
}

func TestWithNoPathAFileIsPicked(t *testing.T) {
	u := newUser(t, jobs(t, "customer", "supplier")).starts().selects("jobs/").presses(keyPick).selects("supplier.sql").presses(keyPick)
	u.sees("1 load in 1 job").presses(keyBack, keyParent).isOn("jobs/").presses(keyPickFolder).sees("2 loads in 2 jobs")
}

func TestAMistakeInTheConfigurationIsShownOnReading(t *testing.T) {
	u := start(t, jobs(t, "customer")).saves("scd2hive.yaml", "version: 1\ntarget: []\n").presses(keyReload).sees("scd2hive.yaml:2")
	u.saves("scd2hive.yaml", "version: 1\n").presses(keyReload).isOn("dw.customer")
}

func TestMovingThroughTheStagesMovesBothSides(t *testing.T) {
	u := start(t, jobs(t, "customer")).resizes(160, 30).presses(keyOpen)
	u.selects("update").sees("7 update dw.customer d", "tmp_change_update as").seesNo("insert into dw.customer")
	u.selects("insert new versions").sees("15 insert into dw.customer", "tmp_change_ins as").seesNo("tmp_change_update as")
}

func TestADataStageJobIsDrawnWithItsStageLit(t *testing.T) {
	u := newUser(t, nil).starts(packageDir+"/../samples/change-capture").resizes(160, 48).presses(keyOpen)
	u.selects("compare").sees("┃ cdc_carrier ┃", "▼ changes").selects("source").sees("┃ carriers ┃", "│ cdc_carrier │")
	u.selects("compare").presses(keyNextPane, keyBottom).sees("rating: a version opens when")
}

func TestKeysTypedWhileSavingActInOrder(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(columnsPage).selects("tier")
	_, saving := u.model.Update(keyOf(keyTick))
	u.presses(keyDown, keyTick, keyQuit).sees("saving")
	if u.quit {
		t.Fatal("quit before the decision was saved")
	}
	if u.await(saving); !u.quit {
		t.Error("did not quit")
	}
	u.findsIn(customerDecisions, "tier: carried", "email: tracked")
}

func TestALoadCanBeDecidedWhileTheListStillFills(t *testing.T) {
	u := start(t, jobs(t, "customer", "supplier"))
	u.model.read([]string{"jobs"})
	r := u.model.reading
	<-r.done
	u.model.Update(readingMsg{from: r, loads: r.project.Loads[:1], progress: translate.Progress{Phase: translate.Translating, Done: 1, Total: 2}})
	u.sees("translating 1 of 2").isOn("dw.customer").presses(keyWriteReady).sees("Wait until")
	u.goesTo(columnsPage).selects("tier").presses(keyTick)
	u.sends(readingMsg{from: r, finished: true}).isOn("[ ] tier").goesTo(projectPage).sees("dw.supplier").isOn("dw.customer")
}

func TestTheWheelMovesThePaneUnderThePointer(t *testing.T) {
	wheel := func(x, y int) tea.MouseMsg { return tea.MouseMsg{X: x, Y: y, Button: tea.MouseButtonWheelDown} }
	u := start(t, jobs(t, "customer", "supplier")).sends(wheel(10, 4)).isOn("dw.customer")
	u.presses(keyOpen).sees("-- The source").sends(wheel(90, 20)).isOn("source").seesNo("-- The source")
	u.sends(tea.MouseMsg{X: 10, Y: 5, Button: tea.MouseButtonLeft}).isOn("compare")
}

func TestAClickOnATabGoesToItsScreen(t *testing.T) {
	u := start(t, jobs(t, "customer"))
	x := strings.Index(strings.Split(u.screen(), "\n")[1], "History")
	u.sends(tea.MouseMsg{X: x, Y: 1, Button: tea.MouseButtonLeft}).sees("[5 History]")
}

func TestThePreviewIsWalkedPartByPart(t *testing.T) {
	u := start(t, jobs(t, "customer")).goesTo(previewPage)
	for range 20 {
		if u.presses(keyNextPart); !strings.Contains(u.screen(), "tmp_self1 as") && strings.Contains(u.screen(), "tmp_main as") {
			break
		}
	}
	u.sees("tmp_main as").seesNo("tmp_self1 as").presses(keyPrevPart).sees("tmp_self1 as")
}

func TestDecisionsUnderAnotherNameArePointedOut(t *testing.T) {
	start(t, jobs(t, "customer").with("decisions/customer.yaml", "version: 1\n")).sees("customer.yaml is not read")
}

func TestAFindingShowsItsWholeStatement(t *testing.T) {
	u := start(t, files{"jobs/wide.sql": wideJob(30)}).resizes(160, 70).goesTo(findingsPage).isOn("null-blind-compare")
	u.sees("or s.addr_029 <> d.addr_029")
}

func TestASmallWindowShowsTheComparisonOnBothSides(t *testing.T) {
	u := start(t, jobs(t, "customer")).resizes(80, 24).presses(keyOpen).selects("compare")
	u.sees("s.city <>", "n.new_city <>")
}

func TestATableThatHiveCannotNameIsRenamedFromItsFinding(t *testing.T) {
	u := start(t, files{"jobs/a.sql": strings.ReplaceAll(fixture(t, "testdata/customer.sql"), "dw.customer", "dw.客户")})
	u.isOn("✗ manual").goesTo(findingsPage).isOn("hive-name").presses(keySettle).isOn("Table dw.客户")
	u.presses(keyChange).answers("dw.client").sees("The load is now ready").writes().findsIn("out/dw.客户/load.hql", "dw.client")
}

// If this fails, fingerprints have changed, and an upgrade would drop every confirmed load back to review.
func TestAConfirmationSavedByVersion1StillHolds(t *testing.T) {
	u := start(t, jobs(t, "customer").with(customerDecisions, fixture(t, "testdata/confirmed-version1.yaml")))
	u.isOn("✓ confirmed").goesTo(columnsPage).sees("[ ] tier")
}
