package model

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"scd2hive/hql"
	"scd2hive/hql/hivetest"
)

var (
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first random load")
	loads     = flag.Uint64("loads", 1, "the number of random loads for each version of Hive")
)

// chosenDesigns make sure that every run covers each slot, and the reruns that are hardest to tell from the rows.
var chosenDesigns = map[hivetest.Version][]design{
	hivetest.Hive4: {
		{SurrogateKey: true, DurableKey: true, Counter: true, From: true, To: true, Dates: asTimestamp, Start: firstIn1900, EveryRow: true, Policy: hql.CloseRow, Absence: hql.Gone},
		{Counter: true, Flag: true, EveryRow: true, Overwrites: true, Scope: hql.AllVersions, Policy: hql.Tombstone, Absence: hql.GoneIfListed},
	},
	hivetest.Hive31: {
		{SurrogateKey: true, From: true, To: true, Flag: true, Dates: asNumber, Rewinds: true, NullBlind: true, Policy: hql.CloseRow, Absence: hql.GoneIfUnlisted},
	},
	hivetest.Hive23: {
		{SurrogateKey: true, From: true, To: true, NullOpenEnd: true, Dates: asDayFirstText, Overwrites: true, OverwriteIsTested: true, Scope: hql.EachVersion, Policy: hql.Tombstone, Marks: true},
	},
}

func TestBothLayoutsAgreeWithTheModel(t *testing.T) {
	seed := *firstSeed
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		for i, d := range chosenDesigns[hive.Version] {
			t.Run("chosen"+strconv.Itoa(i), func(t *testing.T) { compare(t, hive.For(t), d, rand.New(rand.NewPCG(0, 0))) })
		}
		for range *loads {
			r := rand.New(rand.NewPCG(seed, 0))
			t.Run(fmt.Sprint("seed", seed), func(t *testing.T) { compare(t, hive.For(t), randomDesign(r), r) })
			seed++
		}
	})
}

// randomNights gives a first load, a second night, its correction, and a third night.
func randomNights(r *rand.Rand) []night {
	pick := func(values ...string) string { return values[r.IntN(len(values))] }
	var rows []sourceRow
	for one := range 40 {
		for _, two := range []string{null, "", "X"} {
			rows = append(rows, sourceRow{key: key{strconv.Itoa(one), two}, a: null, b: null, o: null, effective: r.IntN(9) - 6})
			if one == 0 {
				rows[len(rows)-1].key.one = null
			}
		}
	}
	var nights []night
	for _, day := range []int{0, 1, 1, 2} {
		rows = slices.Clone(rows)
		for i := range rows {
			s := &rows[i]
			if !s.present || s.marked || r.IntN(2) == 0 {
				s.effective += 1 + r.IntN(2)
			}
			if r.IntN(2) == 0 {
				s.a, s.b = pick(null, "", "p", s.a), pick(null, "1.5", s.b, s.b)
			}
			s.o, s.c = pick(null, "u", "v", s.o, s.o), pick(null, "w", "z")
			s.present, s.listed, s.active, s.marked = r.IntN(4) > 0, r.IntN(2) == 0, r.IntN(5) > 0, r.IntN(6) == 0
		}
		nights = append(nights, night{day, rows})
	}
	return nights
}

// createFeed writes the rows of all nights as a text file, whose NULL is the harness's.
func createFeed(t *testing.T, hive *hivetest.Hive, nights []night) {
	t.Helper()
	var file strings.Builder
	for i, n := range nights {
		for _, s := range n.rows {
			two := strings.ReplaceAll(s.key.two, "X", "x")
			fmt.Fprintf(&file, "%d|%s|%s|%s|%s|%s|%s|%t|%t|%t|%t|%s\n", i, s.key.one, two, s.a, s.b, s.o, s.c,
				s.present, s.listed, s.active, s.marked, calendar(s.effective).Format(time.DateOnly))
		}
	}
	hive.Query("create table feed (night int, k1 int, k2 string, a string, b decimal(10,2), o string, c string, present boolean, " +
		"listed boolean, active boolean, marked boolean, effective date) row format delimited fields terminated by '|' stored as textfile")
	if err := os.WriteFile(filepath.Join(hive.TableDir("feed"), "rows"), []byte(file.String()), 0o600); err != nil {
		t.Fatal(err)
	}
}

// inBothLayouts is the load with the one statement in which the layouts differ written both ways. It selects the rows
// of each layout.
func inBothLayouts(t *testing.T, hive *hivetest.Hive, d design, layouts []hql.Layout) []string {
	t.Helper()
	var scripts [][]string
	for _, layout := range layouts {
		written, err := hql.Write(d.load(), hql.Options{Layout: layout})
		if err != nil {
			t.Fatal(err)
		}
		hive.MustRun(written.Text(hql.DDLFile), hivetest.Vars{"dw_schema": "dw"})
		scripts = append(scripts, hive.Split(written.Text(hql.LoadFile)))
	}
	build := slices.IndexFunc(scripts[0], func(statement string) bool { return !slices.Contains(scripts[1], statement) })
	return append(slices.Insert(scripts[1], build, scripts[0][build], selectTmp), selectTarget)
}

const (
	selectTmp    = "select * from dw.history_tmp"
	selectTarget = "select * from dw.history"
)

func compare(t *testing.T, hive *hivetest.Hive, d design, r *rand.Rand) {
	t.Helper()
	t.Logf("%+v", d)
	hive.Reset()
	nights := randomNights(r)
	createFeed(t, hive, nights)
	layouts := []hql.Layout{hql.CTELayout, hql.SinglePassLayout}
	r.Shuffle(len(layouts), reflect.Swapper(layouts))
	statements := inBothLayouts(t, hive, d, layouts)
	if r.IntN(2) == 0 {
		// Tables of real size are joined by a shuffle, and these would not be.
		statements = slices.Insert(statements, 0, "set hive.auto.convert.join=false")
	}

	model, repeated := &table{design: d}, r.IntN(3)
	for i, n := range nights {
		vars := hivetest.Vars{"dw_schema": "dw", "night": strconv.Itoa(i), "run_ts": calendar(n.day).Format(time.DateOnly) + " 01:30:00"}
		if i == 0 {
			vars["first_load"] = "true"
		}
		model.run(n)
		got := run(t, hive, statements, vars)
		for j, layout := range layouts {
			wantLines(t, fmt.Sprintf("night %d, %s", i, layout), lines(got[j], withoutWallClock), model.lines())
		}
		if i == repeated && !d.Rewinds {
			for j, rows := range run(t, hive, statements, vars) {
				wantLines(t, fmt.Sprintf("night %d again, %s", i, layouts[j]), lines(rows, slices.Clone), lines(got[1], slices.Clone))
			}
		}
	}
	audit(t, hive, d)
}

// audit runs the sign-off scripts on a table that is known to be right. Keys that come back can leave gaps, and
// overlaps where their starts are not the day of the run.
func audit(t *testing.T, hive *hivetest.Hive, d design) {
	t.Helper()
	written, err := hql.Write(d.load(), hql.Options{Legacy: hql.Table{Database: "dw", Name: "copy"}})
	if err != nil {
		t.Fatal(err)
	}
	vars := hivetest.Vars{"dw_schema": "dw"}
	hive.MustRun("create view dw.copy as "+selectTmp+";\n"+written.Text(hql.ReconcileFile), vars)
	statements := hive.Split(written.Text(hql.CheckFile))
	results, err := hive.RunStatements(statements[:len(statements)-1], vars)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range results[len(results)-1].Rows {
		if row[0] != "gap" && (row[0] != "overlap" || d.Start == onRunDay) {
			t.Fatalf("the audit found %v", row)
		}
	}
}

func run(t *testing.T, hive *hivetest.Hive, statements []string, vars hivetest.Vars) (tables [][][]string) {
	t.Helper()
	results, err := hive.RunStatements(statements, vars)
	if refusal, ok := errors.AsType[*hivetest.Error](err); ok {
		t.Fatalf("night %s printed %q and failed: %v\n%s", vars["night"], results[max(0, len(results)-1):].Printed(), err, refusal.Trace)
	}
	for _, result := range results {
		if result.Statement == selectTmp || result.Statement == selectTarget {
			tables = append(tables, result.Rows)
		}
	}
	return tables
}

func withoutWallClock(row []string) []string { return row[:len(row)-1] }

func lines(rows [][]string, fields func([]string) []string) []string {
	var joined []string
	for _, row := range rows {
		joined = append(joined, strings.Join(fields(row), " "))
	}
	slices.Sort(joined)
	return joined
}

func wantLines(t *testing.T, what string, got, want []string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s has %d rows for %d. It lacks\n%s\nand should not have\n%s", what, len(got), len(want), only(want, got), only(got, want))
	}
}

func only(these, others []string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(these), func(line string) bool { return slices.Contains(others, line) }), "\n")
}
