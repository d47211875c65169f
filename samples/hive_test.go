package samples

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/sampletest"
)

var everySetup = flag.Bool("every-setup", false, "run each sample in every layout and in the steps form, on each Hive, and on MapReduce")

// variant is a layout of the template, or the steps form.
type variant string

const stepsForm variant = "steps"

var variants = []variant{"cte", "single-pass", "partitioned", stepsForm}

type setup struct {
	variant   variant
	client    hivetest.Client
	mapReduce bool
}

func (s setup) String() string {
	return fmt.Sprintf("%s/%s-%s", map[bool]string{false: "tez", true: "mapreduce"}[s.mapReduce], s.variant, s.client)
}

// nthSetup goes through the variants with one client after the other.
func nthSetup(n int) setup {
	return setup{variant: variants[n%len(variants)], client: []hivetest.Client{hivetest.Beeline, hivetest.CLI}[(n+n/len(variants))%2]}
}

// setupsFor gives Hive 4 every sample in one setup, and each older release every third sample, to keep the run short.
func setupsFor(index int, sample sampletest.Sample, version hivetest.Version) []setup {
	const stride = 3
	switch {
	case *everySetup:
		return allSetups(index, sample, version)
	case version == hivetest.Hive4:
		return []setup{nthSetup(index)}
	case index%stride != slices.Index([]hivetest.Version{hivetest.Hive31, hivetest.Hive23}, version):
		return nil
	}
	chosen := nthSetup(index / stride)
	chosen.mapReduce = version == hivetest.Hive23 && chosen == nthSetup(1)
	return []setup{chosen}
}

func allSetups(index int, sample sampletest.Sample, version hivetest.Version) []setup {
	hasLayouts := slices.ContainsFunc(sample.Loads, func(load sampletest.Load) bool { return load.Form != string(stepsForm) })
	var all []setup
	for i := range variants {
		if s := nthSetup(index*len(variants) + i); hasLayouts || s.variant == stepsForm {
			if all = append(all, s); version == hivetest.Hive23 {
				all = append(all, setup{s.variant, s.client, true})
			}
		}
	}
	return all
}

func translateAs(t *testing.T, binary string, v variant) translation {
	t.Helper()
	if v != stepsForm {
		return translateSamples(t, binary, "--layout", string(v))
	}
	decisions := t.TempDir()
	for _, sample := range sampletest.All(t) {
		for _, load := range sample.Loads {
			if err := os.WriteFile(filepath.Join(decisions, load.Target+".yaml"), []byte("version: 1\nform: steps\n"), 0o600); err != nil {
				t.Fatal(err)
			}
		}
	}
	out := translateSamples(t, binary, "--decisions", decisions)
	for _, load := range out.Loads {
		if load.Form != string(stepsForm) || load.Status == "manual" {
			t.Errorf("%s is %s in the form %s: %q", load.Target, load.Status, load.Form, load.Findings)
		}
	}
	return out
}

func TestTranslatedSamplesGiveTheExpectedRowsOnHive(t *testing.T) {
	hivetest.ForEachVersion(t, func(t *testing.T, hive *hivetest.Hive) {
		binary := buildBinary(t)
		translations := map[variant]translation{}
		for _, v := range variants {
			translations[v] = translateAs(t, binary, v)
		}
		for i, sample := range sampletest.All(t) {
			for _, setup := range setupsFor(i, sample, hive.Version) {
				t.Run(sample.Name+"/"+setup.String(), func(t *testing.T) {
					if len(sample.Jobs) > 0 && !*everySetup {
						t.Skip("a whole night takes long, and is run through run.sh")
					}
					hive := hive.For(t)
					hive.Client, hive.MapReduce = setup.client, setup.mapReduce
					hive.Reset()
					runSample(t, hive, sample, translations[setup.variant])
				})
			}
		}
	})
}

func runSample(t *testing.T, hive *hivetest.Hive, sample sampletest.Sample, out translation) {
	for name, schema := range sample.Sources {
		createSource(hive, name, schema)
	}
	keysBefore := map[string]surrogateKeys{}
	for i, day := range sample.Days {
		t.Logf("day %d: %s", i+1, day.About)
		for name, table := range day.Rows {
			fillSource(t, hive, name, sample.Sources[name], table)
		}
		runNight(t, hive, sample, out, day, i == 0)
		for _, table := range sample.Written() {
			if diff := day.Want[table].Diff(selectColumns(hive, table, day.Want[table].Columns)); diff != "" {
				t.Fatalf("%s:\n%s", table, diff)
			}
		}
		for _, load := range sample.Loads {
			if load.SurrogateKey != "" && load.ValidFrom != "" {
				keys := readSurrogateKeys(t, hive, load)
				keys.mustFollow(t, keysBefore[load.Target])
				keysBefore[load.Target] = keys
			}
		}
	}
}

// runNight runs the sample's part of the plan.
func runNight(t *testing.T, hive *hivetest.Hive, sample sampletest.Sample, out translation, day sampletest.Day, first bool) {
	t.Helper()
	definitions := map[string]string{}
	for _, load := range sample.Loads {
		definitions[load.Target] = out.load(t, load.Target).Files.DDL
	}
	for _, job := range sample.Jobs {
		definitions[job.Name] = out.job(t, job.Name).Files.DDL
	}
	vars := hivetest.Vars{"run_ts": day.RunTS}
	maps.Copy(vars, day.Params)
	if first {
		for _, name := range slices.Sorted(maps.Keys(definitions)) {
			hive.MustRun(out.read(t, definitions[name]), day.Params)
		}
		vars["first_load"] = "true"
	}
	for _, task := range out.Plan {
		if _, own := definitions[task.Name]; own {
			hive.MustRun(out.read(t, task.Script), vars)
		}
	}
}

// querier is a Hive in the test's own JVM, or a HiveServer2.
type querier interface {
	Query(statement string) [][]string
}

func createSource(hive querier, name string, schema sampletest.Schema) {
	if database, _, ok := strings.Cut(name, "."); ok {
		hive.Query("create database if not exists " + quoteTable(database))
	}
	columns := make([]string, len(schema))
	for i, column := range schema {
		columns[i] = "`" + column.Name + "` " + column.Type
	}
	hive.Query(fmt.Sprintf("create table %s (%s) stored as textfile", quoteTable(name), strings.Join(columns, ", ")))
}

// fillSource loads a file in Hive's default text format, which costs no job.
func fillSource(t *testing.T, hive querier, name string, schema sampletest.Schema, table sampletest.Table) {
	t.Helper()
	var text strings.Builder
	for _, row := range table.Rows {
		values := slices.Clone(row)
		for i, column := range schema {
			if column.Type == "timestamp" && len(values[i]) == len("2006-01-02") {
				values[i] += " 00:00:00"
			}
		}
		text.WriteString(strings.Join(values, "\x01") + "\n")
	}
	file := filepath.Join(t.TempDir(), "rows")
	if err := os.WriteFile(file, []byte(text.String()), 0o644); err != nil {
		t.Fatal(err)
	}
	hive.Query(fmt.Sprintf("load data local inpath '%s' overwrite into table %s", filepath.ToSlash(file), quoteTable(name)))
}

func selectColumns(hive querier, table string, columns []string) [][]string {
	return hive.Query(fmt.Sprintf("select `%s` from %s", strings.Join(columns, "`, `"), quoteTable(table)))
}

func quoteTable(name string) string {
	return "`" + strings.ReplaceAll(name, ".", "`.`") + "`"
}

// surrogateKeys holds the key of each version, which goes by its business key and start.
// The legacy jobs draw theirs in no fixed order, so the samples cannot list them.
type surrogateKeys map[string]int64

func readSurrogateKeys(t *testing.T, hive querier, load sampletest.Load) surrogateKeys {
	t.Helper()
	keys, taken := surrogateKeys{}, map[int64]bool{}
	for _, row := range selectColumns(hive, load.Target, append([]string{load.SurrogateKey, load.ValidFrom}, load.Keys...)) {
		key, err := strconv.ParseInt(row[0], 10, 64)
		if err != nil || taken[key] {
			t.Fatalf("%s: the surrogate key of %q is missing or used twice", load.Target, row)
		}
		keys[strings.Join(row[1:], " | ")], taken[key] = key, true
	}
	return keys
}

// mustFollow checks that versions keep their keys, and that new ones continue from the highest.
func (keys surrogateKeys) mustFollow(t *testing.T, before surrogateKeys) {
	t.Helper()
	var highest int64
	for version, key := range before {
		if now, kept := keys[version]; kept && now != key {
			t.Errorf("the surrogate key of %s went from %d to %d", version, key, now)
		} else if kept {
			highest = max(highest, key)
		}
	}
	for version, key := range keys {
		if _, known := before[version]; !known && key <= highest {
			t.Errorf("the new version %s has the surrogate key %d, though %d was taken", version, key, highest)
		}
	}
}
