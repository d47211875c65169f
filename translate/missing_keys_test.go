package translate

import (
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/finding"
)

// matchingBy is a load that matches rows by a condition on s and h, and closes the current rows for which gone holds.
func matchingBy(match, gone string) map[string]string {
	return map[string]string{"job.sql": strings.NewReplacer("MATCH", match, "GONE", gone).Replace(`
create table src (id number(9), part varchar2(5), a varchar2(9));
create table hist (id number(9), part varchar2(5), a varchar2(9), since date, until date);
update hist h set until = trunc(sysdate) where until is null and exists (select 1 from src s where MATCH and decode(s.a, h.a, 0, 1) = 1);
update hist h set until = trunc(sysdate) where until is null and GONE;
insert into hist select id, part, a, trunc(sysdate), null from src s where not exists (select 1 from hist h where until is null and MATCH);`)}
}

func TestANullKeyStopsTheLoadUnlessTheJobMatchesIt(t *testing.T) {
	for match, stops := range map[string]bool{
		"s.id = h.id":                                         true,
		"decode(s.id, h.id, 1, 0) = 1":                        false,
		"(s.id = h.id or s.id is null and h.id is null)":      false,
		"nvl(s.id, -1) = nvl(h.id, -1)":                       false,
		"s.id = h.id and nvl(s.part, '~') = nvl(h.part, '~')": true,
		"decode(s.id, h.id, 1, 0) = 1 and s.part = h.part":    true,
	} {
		_, nightly, load := deployable(t, matchingBy(match, "not exists (select 1 from src s where "+match+")"), "")
		if wantStatus(t, load, Ready); strings.Contains(nightly, "STOP null-key") != stops {
			t.Errorf("%s: want a guard: %t, in\n%s", match, stops, nightly)
		}
	}
}

func TestAStoredNullKeyThatSilencesTheJobStopsTheLoad(t *testing.T) {
	const stop = "a current row of the history has no id"
	files := matchingBy("s.id = h.id", "id not in (select id from src)")
	if _, nightly, _ := deployable(t, files, ""); strings.Contains(nightly, stop) {
		t.Error("NOT EXISTS is not silenced")
	}
	files["job.sql"] = strings.Replace(files["job.sql"], "not exists (select 1 from hist h where until is null and s.id = h.id)", "id not in (select id from hist where until is null)", 1)
	if _, nightly, _ := deployable(t, files, ""); !strings.Contains(nightly, stop) {
		t.Error("NOT IN inserts nothing once a current key is NULL")
	}
}

func TestMissingKeysGiveTheJobsRowsOnHive(t *testing.T) {
	on := hivetest.Vars{"run_ts": "2025-03-02"}
	t.Run("NOT IN spares the row for unknown", func(t *testing.T) {
		hive := hivetest.Open(t, hivetest.Hive4)
		ddl, nightly, _ := deployable(t, matchingBy("s.id = h.id", "id not in (select id from src)"), "")
		hive.MustRun(ddl+"insert into hist values (null, null, 'none', '2025-03-01', null), (1, null, 'a', '2025-03-01', null);\n"+
			"insert into src values (2, null, 'b');\n"+nightly, on)
		wantHiveRows(t, hive.Query("select id, a, since, until from hist"), "- none 03-01 -", "1 a 03-01 03-02", "2 b 03-02 -")
	})
	t.Run("NVL makes one key of NULL and its stand-in, and = none", func(t *testing.T) {
		hive := hivetest.Open(t, hivetest.Hive4)
		const match = "s.id = h.id and nvl(s.part, '~') = nvl(h.part, '~')"
		ddl, nightly, _ := deployable(t, matchingBy(match, "not exists (select 1 from src s where "+match+")"), "")
		hive.MustRun(ddl+"insert into hist values (1, '~', 'a', '2025-03-01', null), (2, null, 'a', '2025-03-01', null);\n"+
			"insert into src values (1, null, 'a'), (2, null, 'b');\n"+nightly, on)
		wantHiveRows(t, hive.Query("select * from hist"), "1 ~ a 03-01 -", "2 - a 03-01 03-02", "2 - b 03-02 -")
		printed, err := hive.Run("insert into src values (null, 'x', 'c');\n"+nightly, hivetest.Vars{"run_ts": "2025-03-03"})
		if err == nil || !strings.Contains(printed.Printed(), "STOP null-key: 1 rows of the source") {
			t.Errorf("got %v, %q", err, printed.Printed())
		}
	})
}

func TestAJobThatEmptiesALandedTableHoldsItsReaders(t *testing.T) {
	const procedures = "create procedure wipe is begin delete from crm.customer; end;\n/\ncreate procedure keep is begin\n"
	definitions, statements, _ := strings.Cut(customerJob, "\n\n")
	alone := definitions + "\n" + procedures + statements + "end;\n/\n"
	for text, want := range map[string]bool{alone: true, alone + "create procedure night is begin keep; wipe; end;\n/\n": false} {
		inProject(t, map[string]string{"job.sql": text})
		if load := openLoad(t); hasFinding(load, finding.ChangesSource) != want || (load.Status == Review) != want {
			t.Errorf("%s, with %+v, for\n%s", load.Status, load.Findings, text)
		}
	}
}

func TestTheJobsCheckOfAHivevarThatTheLoadHasIsKept(t *testing.T) {
	definitions, statements, _ := strings.Cut(strings.ReplaceAll(customerJob, "trunc(sysdate)", "p_day"), "\n\n")
	_, nightly, load := deployable(t, map[string]string{"job.sql": definitions + `
create procedure keep(p_day date, p_user varchar2) is begin
  if p_day < date '2020-01-01' or p_user is null then raise_application_error(-20001, 'no'); end if;
` + statements + "end;\n/\n"}, "")
	if !strings.Contains(nightly, "2020-01-01") || strings.Contains(nightly, "${hivevar:p_user}") {
		t.Errorf("%+v\n%s", load.Findings, nightly)
	}
}
