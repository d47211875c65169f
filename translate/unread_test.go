package translate

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"scd2hive/translate/finding"
)

func inGBK(text string) string { return must(simplifiedchinese.GBK.NewEncoder().String(text)) }

func TestAnUnreadFileHoldsTheLoadsThatItNames(t *testing.T) {
	const deletes = "-- 删除\nUPDATE DW.Customer SET live = 'N' WHERE id < 0;"
	for name, text := range map[string]string{
		"gbk": inGBK(deletes), "utf-16": must(unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(deletes)),
	} {
		t.Run(name, func(t *testing.T) {
			inProject(t, map[string]string{"a.sql": customerJob, "b.sql": jobFor("dw.customers", "crm.customers"), "deletes.sql": text})
			loads := open(t, "").Loads
			wantStatus(t, loads[0], Review)
			if f := findingOf(t, loads[0], finding.NamedInUnreadFile); f.Place.File != "deletes.sql" {
				t.Errorf("got %+v", f)
			}
			wantStatus(t, loads[1], Ready)
		})
	}
}

func TestAProgramOfAnotherKindHoldsTheHistoryThatItMayWrite(t *testing.T) {
	for _, c := range []struct {
		file, text string
		want       Status
	}{
		{"fix.pl", `$dbh->do("delete from dw.history where id = 0");`, Review},
		{"more.ctl", "load data append into table dw.history (id, city)", Review},
		{"land.ctl", "load data truncate into table crm.customer (id, city)", Ready},
		{"count.py", `run("select count(*) from dw.history")`, Ready},
		{"notes.md", "We update dw.history each night.", Ready},
	} {
		inProject(t, map[string]string{"a.sql": jobFor("dw.history", "crm.customer"), c.file: c.text})
		if load := openLoad(t); load.Status != c.want {
			t.Errorf("with %s the load is %s: %+v", c.file, load.Status, load.Findings)
		}
	}
}

func TestUnseenCodeInAHandlerHoldsTheLoadIfTheNightGoesOn(t *testing.T) {
	definitions, statements, _ := strings.Cut(strings.ReplaceAll(customerJob, "trunc(sysdate)", "v"), "\n\n")
	for ending, want := range map[string]Status{"v := trunc(sysdate);": Review, "raise;": Ready} {
		inProject(t, map[string]string{"a.sql": definitions + `
create procedure keep is v date; begin
  begin select day into v from control; exception when no_data_found then mend(sqlerrm); ` + ending + " end;\n" + statements + "end;\n/\n"})
		if load := openLoad(t); hasFinding(load, finding.UnseenCode) != (want == Review) {
			t.Errorf("after %s the load is %s: %+v", ending, load.Status, load.Findings)
		}
	}
}

func TestRulesGiveEachFileItsEncoding(t *testing.T) {
	inProject(t, map[string]string{"new/a.sql": "-- 客户表\n" + customerJob, "Legacy/old/b.sql": inGBK("-- 客户表\n" + jobFor("dw.client", "crm.client"))})
	if jobs := open(t, "").Jobs; jobs[0].Kind != ErrorJob || !strings.Contains(jobs[0].Reason, "encodings") {
		t.Errorf("got %+v", jobs[0])
	}
	for _, rules := range []string{
		`[{match: "old/*.sql", name: gbk}]`, `[{match: "legacy/**", name: GBK}]`, `[{match: a.sql, name: utf-8}, {match: "*", name: gbk}]`,
	} {
		if project := open(t, "encodings: "+rules); project.Count(Ready) != 2 {
			t.Errorf("%s: %+v", rules, project.Jobs)
		}
	}
}

func TestOurTablesAvoidEveryNameInTheInput(t *testing.T) {
	for other, want := range map[string]string{
		"create table dw.customer_tmp (id number);":                                                 "customer_tmp_hive",
		"insert into customer_tmp (id) select id from crm.customer;":                                "customer_tmp_hive",
		"create view dw.customer_tmp as select id from crm.customer;":                               "customer_tmp_hive",
		"insert into dw.customer_tmp select from where;":                                            "customer_tmp_hive",
		inGBK("-- 删除\ndelete from dw.customer_tmp;"):                                                "customer_tmp_hive",
		"create table dw.customer_tmp (id number);\ncreate table dw.customer_tmp_hive (id number);": "customer_tmp_hive_hive",
		"create table crm.customer_tmp (id number);":                                                "customer_tmp",
	} {
		inProject(t, map[string]string{"a.sql": customerJob, "other.sql": other})
		if got := openLoad(t).Options.Tmp.Name; got != want {
			t.Errorf("beside %q the tmp table is %s", other, got)
		}
	}
}

func TestAnAcceptanceCoversOnlyItsStatement(t *testing.T) {
	const first, later = "update dw.customer set set city = 'a';\n", "update dw.customer set set live = 'N';\n"
	inProject(t, map[string]string{"a.sql": customerJob, "other.sql": first})
	load := openLoad(t)
	wantStatus(t, load, Review)
	wantStatus(t, must(load.Decide(load.Accepting(load.Findings...))), Ready)
	put(t, "other.sql", "\n\n"+strings.ToUpper(strings.ReplaceAll(first, " ", " \t ")))
	wantStatus(t, openLoad(t), Ready)
	put(t, "other.sql", first+later)
	wantStatus(t, openLoad(t), Review)
}
