package hql_test

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

var (
	text     = hql.Format
	newValue = hql.New
	oldValue = hql.Old

	today     = text("to_date(" + hql.RunTime.String() + ")")
	yesterday = text("date_sub(to_date(" + hql.RunTime.String() + "), 1)")
)

func set(column string, value hql.Expr) hql.Assignment {
	return hql.Assignment{Column: column, Value: value}
}

func differs(column string) hql.Expr {
	return hql.Format("not ({1} <=> {2})", newValue(column), oldValue(column))
}

// customerLoad is a plain load: a version starts on the day of the run, and its predecessor ends the day before.
func customerLoad() *hql.Load {
	inserted := []hql.Assignment{
		{Column: "sk", Sequence: "customer_seq"},
		set("id", newValue("id")),
		set("name", newValue("name")),
		set("city", newValue("city")),
		set("start_dt", today),
		set("end_dt", text("'9999-12-31'")),
		set("flag", text("1")),
		set("changed_at", text("current_timestamp()")),
	}
	return &hql.Load{
		Target: hql.Table{Database: "dw", Name: "customer"},
		Columns: []hql.Column{
			{Name: "sk", Type: "bigint", Role: hql.Generated},
			{Name: "id", Type: "int", Role: hql.BusinessKey, Comment: "the customer's number; never reused"},
			{Name: "name", Type: "string", Role: hql.Tracked},
			{Name: "city", Type: "string", Role: hql.Tracked},
			{Name: "start_dt", Type: "date", Role: hql.ValidFrom},
			{Name: "end_dt", Type: "date", Role: hql.ValidTo},
			{Name: "flag", Type: "int", Role: hql.CurrentFlag},
			{Name: "changed_at", Type: "timestamp", Role: hql.Audit},
		},
		Source:       hql.Query{Body: hql.VerbatimQuery("select s.id, s.name, s.city\nfrom customer_feed s"), Columns: []string{"id", "name", "city"}},
		Keys:         []hql.Key{{Column: "id", Source: newValue("id"), Target: oldValue("id")}},
		Current:      hql.Format("{1} = 1", oldValue("flag")),
		Comparisons:  []hql.Expr{differs("name"), differs("city")},
		NewKey:       inserted,
		NewVersion:   slices.Clone(inserted),
		Close:        []hql.Assignment{set("end_dt", yesterday), set("flag", text("0")), set("changed_at", text("current_timestamp()"))},
		SurrogateKey: "sk",
		Validity:     hql.Validity{From: "start_dt", To: "end_dt", OpenEnd: hql.Format("'9999-12-31'"), Ending: hql.DayBefore},
		Flag:         &hql.Flag{Column: "flag", Current: hql.Format("1"), Closed: hql.Format("0")},
		Origins: map[hql.Stage][]string{
			hql.SourceStage: {"view customer_feed at load.sql:3"},
			hql.UpdateStage: {"UPDATE at load.sql:12: set end_dt = 'x'; -- ${hivevar:run_ts}"},
		},
	}
}

// snapshotLoad also closes the keys that the source lacks.
func snapshotLoad() *hql.Load {
	load := customerLoad()
	load.Deletes = hql.Deletes{Policy: hql.CloseRow, Absence: hql.Gone, Close: load.Close}
	return load
}

func mustWrite(tb testing.TB, load *hql.Load, options hql.Options) *hql.Scripts {
	tb.Helper()
	scripts, err := hql.Write(load, options)
	if err != nil {
		tb.Fatal(err)
	}
	return scripts
}

// warehouse is a Hive with the tables of one of the customer loads.
type warehouse struct {
	*hivetest.Hive
	t       *testing.T
	scripts *hql.Scripts
}

func newWarehouse(t *testing.T, hive *hivetest.Hive, load *hql.Load, options hql.Options) *warehouse {
	t.Helper()
	w := &warehouse{Hive: hive, t: t, scripts: mustWrite(t, load, options)}
	w.MustRun(w.scripts.Text(hql.DDLFile), nil)
	w.feed()
	return w
}

// feed makes the source give these rows of id, name and city.
func (w *warehouse) feed(rows ...string) {
	w.t.Helper()
	filter := ""
	if len(rows) == 0 {
		rows, filter = []string{"0, '', ''"}, " where id > 0"
	}
	w.Query("drop view if exists customer_feed")
	w.Query("create view customer_feed as select id, name, city from (" + stack(rows) + " as (id, name, city)) v" + filter)
}

func stack(rows []string) string {
	return "select inline(array(struct(" + strings.Join(rows, "), struct(") + ")))"
}

// fill replaces a table's rows by these of sk, id, name, city, start_dt, end_dt and flag.
func (w *warehouse) fill(table string, rows ...string) {
	w.t.Helper()
	if _, isPartitioned := w.partitions(table); isPartitioned {
		table += " partition (scd_part = 'recent')"
	}
	w.Query("insert overwrite table " + table + " select sk, id, name, city, start_dt, end_dt, flag, null from (" +
		stack(rows) + " as (sk, id, name, city, start_dt, end_dt, flag)) v")
}

func (w *warehouse) partitions(table string) ([]string, bool) {
	w.t.Helper()
	result, err := w.Exec("show partitions " + table)
	return sortedRows(result.Rows), err == nil
}

// archiveEachNight lowers the size at which the partitioned layout archives closed rows.
func (w *warehouse) archiveEachNight() {
	for i, file := range w.scripts.Files {
		w.scripts.Files[i].Text = strings.Replace(file.Text, "greatest(10000, tbl.current_rows div 4)", "1", 1)
	}
}

func runOn(day string) hivetest.Vars { return hivetest.Vars{"run_ts": day} }

func (w *warehouse) mustRun(file string, vars hivetest.Vars) {
	w.t.Helper()
	if results, err := w.Run(w.scripts.Text(file), vars); err != nil {
		w.t.Fatalf("%s printed %q and failed: %v", file, results.Printed(), err)
	}
}

// mustStop requires that a script fails, with the guard's verdict as the last that it printed.
func (w *warehouse) mustStop(file string, vars hivetest.Vars, guard hql.Guard, details ...string) {
	w.t.Helper()
	results, err := w.Run(w.scripts.Text(file), vars)
	var refusal *hivetest.Error
	if !errors.As(err, &refusal) {
		w.t.Fatalf("%s did not stop for %s: it printed %q", file, guard, results.Printed())
	}
	results = slices.DeleteFunc(results, func(r hivetest.Result) bool { return len(r.Rows) == 0 })
	last := results[max(0, len(results)-1):].Printed()
	for _, want := range append(details, "STOP "+string(guard)+": ") {
		if !strings.Contains(last, want) {
			w.t.Fatalf("%s printed %q, without %q, and failed: %v", file, last, want, err)
		}
	}
}

func sortedRows(rows [][]string) []string {
	joined := make([]string, len(rows))
	for i, row := range rows {
		joined[i] = strings.Join(row, " ")
	}
	slices.Sort(joined)
	return joined
}

// rows returns a table without its audit stamp.
func (w *warehouse) rows(table string) []string {
	w.t.Helper()
	return sortedRows(w.Query("select sk, id, name, city, start_dt, end_dt, flag from " + table))
}

func (w *warehouse) wantRows(table string, want ...string) {
	w.t.Helper()
	wantLines(w.t, table, w.rows(table), want)
}

func wantLines(tb testing.TB, what string, got, want []string) {
	tb.Helper()
	if slices.Equal(got, slices.Sorted(slices.Values(want))) {
		return
	}
	only := func(these, others []string) string {
		rest := slices.Clone(these)
		for _, other := range others {
			if i := slices.Index(rest, other); i >= 0 {
				rest = slices.Delete(rest, i, i+1)
			}
		}
		return strings.Join(rest, "\n")
	}
	tb.Fatalf("%s lacks\n%s\nand should not have\n%s", what, only(want, got), only(got, want))
}
