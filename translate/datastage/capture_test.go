package datastage_test

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	"scd2hive/translate/datastage"
	"scd2hive/translate/program"
	"scd2hive/translate/replay/interp"
)

// TestChangeCaptureAgreesWithAModel tries every choice of the changes to keep, on keys and values that may be null.
func TestChangeCaptureAgreesWithAModel(t *testing.T) {
	cell := rapid.SampledFrom([]string{"1", "2", "3", "NULL"})
	tables := rapid.MapOf(cell, cell)
	kinds := []string{"Copy", "Insert", "Delete", "Edit"}
	for kept := range 1 << len(kinds) {
		sketch := "job j\nstage old Oracle\nstage new Oracle\nstage tgt Oracle\nstage cdc PxChangeCapture\noption key = K\noption value = V\n"
		for code, kind := range kinds {
			sketch += fmt.Sprintf("option keep%s\\drop%[1]s = %s%[1]s\n", kind, []string{"drop", "keep"}[kept>>code&1])
		}
		project := readSketches(t, datastage.Options{}, sketch+"link before old cdc\nfrom B\nK int? | V int?\n"+
			"link after new cdc\nfrom A\nK | V\nlink out cdc tgt\ninsert T\nK | V | CODE int = ChangeCode()")
		for seed := range 20 {
			before, after := tables.Example(2*seed), tables.Example(2*seed+1)
			db := database{t, project, interp.New(func(name program.TableName) *program.Table { return definitionOf(project, name.String()) })}
			db.fill(pairs("b", before))
			db.fill(pairs("a", after))
			if err := db.Run(db.Scope().Steps(project.Runs[0].Steps)); err != nil {
				t.Fatal(err)
			}
			db.check(changesBetween(before, after, kept))
		}
	}
}

func pairs(table string, values map[string]string) section {
	s := section{name: table, rows: [][]string{{"k", "v"}}}
	for _, key := range slices.Sorted(maps.Keys(values)) {
		s.rows = append(s.rows, []string{key, values[key]})
	}
	return s
}

func changesBetween(before, after map[string]string, kept int) section {
	s := section{name: "t", rows: [][]string{{"k", "v", "code"}}}
	add := func(key, value string, code int) {
		if kept>>code&1 == 1 {
			s.rows = append(s.rows, []string{key, value, strconv.Itoa(code)})
		}
	}
	for key, value := range after {
		switch old, known := before[key]; {
		case !known:
			add(key, value, 1)
		case old != value:
			add(key, value, 3)
		default:
			add(key, value, 0)
		}
	}
	for key, old := range before {
		if _, stays := after[key]; !stays {
			add(key, old, 2)
		}
	}
	return s
}
