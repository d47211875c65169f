package report

import (
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"html"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate"
	"scd2hive/translate/output"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// job is an SCD2 load of dw.NAME, whose comparison is blind to NULL.
func job(name string) string {
	return strings.ReplaceAll(`create table crm.NAME (id number(9), city varchar2(40));
create table dw.NAME (sk number(12), id number(9), city varchar2(40), start_dt date, end_dt date);
update dw.NAME d set end_dt = sysdate
 where end_dt = date '9999-12-31' and exists (select 1 from crm.NAME s where s.id = d.id and s.city <> d.city);
insert into dw.NAME select dw.keys.nextval, s.id, s.city, sysdate, date '9999-12-31' from crm.NAME s
 where not exists (select 1 from dw.NAME d where d.id = s.id and d.end_dt = date '9999-12-31');
`, "NAME", name)
}

const (
	markup = `</script><img src=x onerror=alert(1)>`
	escape = "\x1b[2J"
)

// hostile has a table that Hive cannot name, and a job that a spreadsheet would take for a formula.
var hostile = map[string]string{"=1+1.sql": job(`"` + markup + escape + `"`), "@plain.sql": "insert into t (a) select a from s;"}

// reportOf works in a new folder that holds the files and so many more loads, named t000 and up.
func reportOf(t *testing.T, files map[string]string, loads int) *Report {
	t.Helper()
	t.Chdir(t.TempDir())
	put := func(path, text string) {
		if err := output.WriteFile(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	for path, text := range files {
		put(path, text)
	}
	for i := range loads {
		name := fmt.Sprintf("t%03d", i)
		put(name+".sql", job(name))
	}
	report := New(must(translate.Open(t.Context(), translate.Options{Paths: []string{"."}}, nil)))
	for _, document := range report.Documents() {
		var text strings.Builder
		if err := document.Write(&text); err != nil {
			t.Fatal(err)
		}
		put(document.Path, text.String())
	}
	for _, file := range report.Scripts() {
		put(file.Path, file.Text)
	}
	return report
}

// promised is what scripts rely on. The report may hold more.
const promised = `{"version": 1,
 "loads": [{"target": "dw.t000", "status": "ready", "confirmed": false, "jobs": ["t000"],
            "keys": ["id"], "tracked": ["city"], "overwritten": [],
            "surrogate_key": "sk", "valid_from": "start_dt", "valid_to": "end_dt", "open_end": "9999-12-31",
            "current_flag": null, "deletes": "ignore", "params": ["run_ts"], "replay": "agrees",
            "files": {"ddl": "dw.t000/ddl.hql", "load": "dw.t000/load.hql"},
            "findings": [{"code": "null-blind-compare", "severity": "warning", "file": "t000.sql", "line": 3}]}],
 "jobs": [{"name": "t000", "file": "t000.sql", "kind": "scd2", "findings": []}]}`

func holds(got, want any) bool {
	switch want := want.(type) {
	case map[string]any:
		fields, _ := got.(map[string]any)
		for key := range want {
			if value, present := fields[key]; !present || !holds(value, want[key]) {
				return false
			}
		}
		return true
	case []any:
		items, isList := got.([]any)
		return isList && slices.EqualFunc(items, want, holds)
	}
	return reflect.DeepEqual(got, want)
}

func TestJSONKeepsItsPromise(t *testing.T) {
	reportOf(t, nil, 1)
	text := must(os.ReadFile(output.ReportJSON))
	var got, want any
	if json.Unmarshal(text, &got) != nil || json.Unmarshal([]byte(promised), &want) != nil || !holds(got, want) {
		t.Errorf("got %s", text)
	}
}

func TestNamesNeverBecomeFormulas(t *testing.T) {
	reportOf(t, hostile, 0)
	rows := must(csv.NewReader(strings.NewReader(string(must(os.ReadFile(output.ReportCSV))))).ReadAll())
	if len(rows) != 3 || rows[1][slices.Index(csvHeader, "jobs")] != "'=1+1" || rows[2][1] != "'@plain" {
		t.Errorf("got %q", rows)
	}
	for text, want := range map[string]string{"a-b": "a-b", "\t=a": "' =a", "a;+b": "a;'+b", "a\n=b": "a =b", "-1": "'-1"} {
		if got := inertCell(text); got != want {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestControlCharactersNeverReachTheTerminal(t *testing.T) {
	report := reportOf(t, hostile, 0)
	var text strings.Builder
	if report.WriteText(&text) != nil || report.WriteSummary(&text) != nil {
		t.Fatal("cannot write")
	}
	if !strings.Contains(text.String(), markup) || strings.Contains(text.String(), "\x1b") {
		t.Errorf("got %q", text.String())
	}
}

func TestFindingsAreRankedByTheLoadsTheyHoldUp(t *testing.T) {
	warning, a, b := Finding{Code: "warning"}, Finding{Code: "a", Holds: "review"}, Finding{Code: "b", Holds: "manual"}
	report := Report{all: []Load{
		{Findings: []Finding{warning, a, a, a, b}}, {Findings: []Finding{warning, b}}, {Findings: []Finding{warning, {Code: "a", Accepted: true}}},
	}}
	want := []Obstacle{{Code: "b", Holds: 2, Alone: 1, Loads: 2}, {Code: "a", Holds: 1, Loads: 2}, {Code: "warning", Loads: 3}}
	if got := report.obstacles(); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
}

func TestJSONHasTheQuestions(t *testing.T) {
	reportOf(t, map[string]string{"a.sql": "exec etl.tidy\n" + job("a"), "b.sql": "exec etl.tidy\ninsert into t (a) select a from s;"}, 0)
	var got, want any
	text := must(os.ReadFile(output.ReportJSON))
	const questions = `{"questions": [{"code": "unseen-code", "subject": "etl.tidy", "loads": ["dw.a"], "jobs": ["b"], "frees": 2}]}`
	if json.Unmarshal(text, &got) != nil || json.Unmarshal([]byte(questions), &want) != nil || !holds(got, want) {
		t.Errorf("got %s", text)
	}
}

func TestInspectSaysAFolderOnceAndNamesListings(t *testing.T) {
	var text strings.Builder
	if err := reportOf(t, map[string]string{"deep/a.sql": job("a"), "night.lst": "SQL> commit;"}, 0).WriteText(&text); err != nil {
		t.Fatal(err)
	}
	head, findings, _ := strings.Cut(text.String(), "null-blind-compare")
	if strings.Count(head, "deep/") != 1 || !strings.Contains(head, "(a.sql:3)") || !strings.Contains(findings, "night.lst") {
		t.Errorf("got %s", text.String())
	}
}

func TestNamesStayTextInTheOverview(t *testing.T) {
	const name = `<img src=x onerror=alert(1)>`
	call := `exec "` + name + `"` + "\n"
	reportOf(t, map[string]string{"a.sql": call + job("a"), "b.sql": call + job("b")}, 0)
	page := string(must(os.ReadFile(output.ReportHTML)))
	if strings.Contains(page, "<img") || !strings.Contains(page, html.EscapeString(name)) || !strings.Contains(page, `href="#load?id=dw.a"`) {
		t.Errorf("got %s", page[strings.Index(page, "<main"):strings.Index(page, "</main>")])
	}
}

func TestTheJSONIsWhatAnEncoderWrites(t *testing.T) {
	report := reportOf(t, hostile, 2)
	var want strings.Builder
	encoder := json.NewEncoder(&want)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(report); err != nil {
		t.Fatal(err)
	}
	if got := string(must(os.ReadFile(output.ReportJSON))); got != want.String() {
		t.Errorf("got %s\nwant %s", got, &want)
	}
}

func TestDeliveringTheLoadsChangesNoReport(t *testing.T) {
	options := translate.Options{Paths: []string{"../../samples"}, Decisions: t.TempDir(), NoReplay: true}
	whole := New(must(translate.Open(t.Context(), options, nil)))
	var pages Pages
	options.Deliver = pages.Add
	delivered := New(must(translate.Open(t.Context(), options, nil)))
	delivered.Pages = &pages
	for i, document := range whole.Documents() {
		var got, want strings.Builder
		if err := errors.Join(delivered.Documents()[i].Write(&got), document.Write(&want)); err != nil || got.String() != want.String() {
			t.Errorf("%s differs: %v", document.Path, err)
		}
	}
	if !slices.Equal(delivered.Scripts(), whole.Scripts()) {
		t.Error("the project's scripts differ")
	}
}
