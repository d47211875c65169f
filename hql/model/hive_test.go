package model

import (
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

// chosenDesigns make sure that every run covers each slot and each layout.
var chosenDesigns = map[hivetest.Version][]design{
	hivetest.Hive4: {
		{SurrogateKey: true, DurableKey: true, Counter: true, From: true, To: true, Dates: asTimestamp, Start: firstIn1900, EveryRow: true, Policy: hql.CloseRow, Absence: hql.Gone, Partitioned: true},
		{Counter: true, Flag: true, EveryRow: true, Overwrites: true, Scope: hql.AllVersions, Policy: hql.Tombstone, Absence: hql.GoneIfListed},
	},
	hivetest.Hive31: {
		{SurrogateKey: true, From: true, To: true, Flag: true, Dates: asNumber, Rewinds: true, NullBlind: true, Policy: hql.CloseRow, Absence: hql.GoneIfUnlisted},
	},
	hivetest.Hive23: {
		{SurrogateKey: true, From: true, To: true, NullOpenEnd: true, Dates: asDayFirstText, Overwrites: true, OverwriteIsTested: true, Scope: hql.EachVersion, Policy: hql.Tombstone, Marks: true},
	},
}

func TestLayoutsAgreeWithTheModel(t *testing.T) {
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

// randomNights gives a first load, two more nights, and a correction of the last.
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
	for _, day := range []int{0, 1, 2, 2} {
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

const selectTarget = "select * from dw.history"

func compare(t *testing.T, hive *hivetest.Hive, d design, r *rand.Rand) {
	t.Helper()
	t.Logf("%+v", d)
	hive.Reset()
	nights := randomNights(r)
	createFeed(t, hive, nights)
	layouts := []hql.Layout{hql.CTELayout, hql.SinglePassLayout}
	if r.Shuffle(len(layouts), reflect.Swapper(layouts)); d.Partitioned {
		layouts = []hql.Layout{hql.PartitionedLayout}
	}
	var settings []hql.Setting
	if r.IntN(2) == 0 {
		// Tables of real size are joined by a shuffle to several reducers, and these would not be.
		settings = []hql.Setting{{Name: "hive.auto.convert.join", Value: "false"}, {Name: "mapreduce.job.reduces", Value: "2"}}
	}

	model := &table{design: d}
	for i, n := range nights {
		options := hql.Options{Layout: layouts[i%len(layouts)], Settings: settings}
		written, err := hql.Write(d.load(), options)
		if err != nil {
			t.Fatal(err)
		}
		vars := hivetest.Vars{"dw_schema": "dw", "night": strconv.Itoa(i), "run_ts": calendar(n.day).Format(time.DateOnly) + " 01:30:00"}
		if i == 0 {
			vars["first_load"] = "true"
			hive.MustRun(written.Text(hql.DDLFile), vars)
		}
		model.run(n)
		// A table of this size would never be archived.
		results := hive.MustRun(strings.Replace(written.Text(hql.LoadFile), "greatest(10000, tbl.current_rows div 4)", "1", 1)+selectTarget+";", vars)
		wantLines(t, fmt.Sprintf("night %d, %s", i, options.Layout), lines(results[len(results)-1].Rows, len(d.columns())-1), model.lines())
	}
	audit(t, hive, d)
}

// audit runs the sign-off scripts on a table that is known to be right. Keys that come back can leave gaps, and
// where starts are not the day of the run, rows can overlap or be deleted before they start.
func audit(t *testing.T, hive *hivetest.Hive, d design) {
	t.Helper()
	written, err := hql.Write(d.load(), hql.Options{Legacy: hql.Table{Database: "dw", Name: "copy"}})
	if err != nil {
		t.Fatal(err)
	}
	vars := hivetest.Vars{"dw_schema": "dw"}
	hive.MustRun("create view dw.copy as "+selectTarget+";\n"+written.Text(hql.ReconcileFile), vars)
	statements := hive.Split(written.Text(hql.CheckFile))
	assertion := slices.IndexFunc(statements, func(statement string) bool { return strings.Contains(statement, "assert_true(count") })
	results, err := hive.RunStatements(statements[:assertion], vars)
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range results[len(results)-1].Rows {
		if row[0] != "gap" && (row[0] != "overlap" && row[0] != "ends-before-start" || d.Start == onRunDay) {
			t.Fatalf("the audit found %v", row)
		}
	}
}

// lines shows the first columns, which leaves out the wall clock and the partition.
func lines(rows [][]string, columns int) []string {
	var joined []string
	for _, row := range rows {
		joined = append(joined, strings.Join(row[:columns], " "))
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
