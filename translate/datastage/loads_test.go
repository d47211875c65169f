package datastage_test

import (
	"bytes"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"scd2hive/translate"
	"scd2hive/translate/datastage/exporttest"
	"scd2hive/translate/datastage/graph"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/report"
	"scd2hive/translate/sampletest"
	"scd2hive/translate/settings"
)

var update = flag.Bool("update", false, "rewrite the DataStage exports in samples/")

func open(t *testing.T, name string, export []byte) *translate.Project {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, name), export, 0o600); err != nil {
		t.Fatal(err)
	}
	t.Chdir(dir)
	project, err := translate.Open(t.Context(), translate.Options{Paths: []string{name}, Decisions: "decisions"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return project
}

// TestLoads takes the usual ways of drawing an SCD2 job through the whole pipeline. A case states its load as
// "-- load TARGET STATUS" with a line for each field of the report, or has none. Findings that it names must be there.
func TestLoads(t *testing.T) {
	eachCase(t, "loads", func(t *testing.T, sketch string, sections []section) {
		loads := report.New(open(t, "jobs.dsx", exporttest.DSX("CP1252", exporttest.Sketch(sketch)...))).Loads
		want := sections[0]
		if count := map[bool]int{true: 1}[want.kind == "load"]; len(loads) != count {
			t.Fatalf("found %d loads, not %d", len(loads), count)
		}
		for _, load := range loads {
			checkLoad(t, load, want)
			isMended := slices.ContainsFunc(sections, func(s section) bool { return s.name == string(finding.ReplayDiffers) })
			if load.Status != "manual" && !isMended && load.Replay != "agrees" {
				t.Errorf("replay: %s", load.Replay)
			}
			for _, s := range sections[1:] {
				if !slices.ContainsFunc(load.Findings, func(f report.Finding) bool {
					return (s.name == "*" || f.Code == finding.Code(s.name)) && strings.Contains(strings.ToLower(f.Message), strings.ToLower(s.rest))
				}) {
					t.Errorf("no finding %s says %q", s.name, s.rest)
				}
			}
			for _, f := range load.Findings {
				t.Logf("%s: %s", f.Code, f.Message)
			}
		}
	})
}

func checkLoad(t *testing.T, load report.Load, want section) {
	t.Helper()
	if load.Target != want.name || load.Status != want.rest {
		t.Errorf("%s is %s; want %s %s", load.Target, load.Status, want.name, want.rest)
	}
	if load.Status == "manual" {
		return
	}
	var got, wanted []string
	add := func(name string, values ...string) {
		if len(values) > 0 {
			got = append(got, name+": "+strings.Join(values, " "))
		}
	}
	optional := func(name string, value *string) {
		if value != nil {
			add(name, *value)
		}
	}
	if load.Form == "steps" {
		load = report.Load{}
		add("form", "steps")
	}
	add("keys", load.Keys...)
	add("tracked", load.Tracked...)
	add("overwritten", load.Overwritten...)
	optional("surrogate_key", load.SurrogateKey)
	optional("valid_from", load.ValidFrom)
	optional("valid_to", load.ValidTo)
	optional("current_flag", load.CurrentFlag)
	add("deletes", strings.Fields(load.Deletes)...)
	for _, row := range want.rows {
		wanted = append(wanted, row[0])
	}
	if !slices.Equal(got, wanted) {
		t.Errorf("got  %q\nwant %q", got, wanted)
	}
}

func TestTheTemplateStopsWhereALookupFails(t *testing.T) {
	sketch, _ := readCase(t, filepath.Join("testdata", "loads", "enriched-in-the-same-lookup.txt"))
	load := open(t, "jobs.dsx", exporttest.DSX("CP1252", exporttest.Sketch(strings.Replace(sketch, "regions lkp continue", "regions lkp fail", 1))...)).Loads[0]
	if load.Form != settings.TemplateForm || !strings.Contains(withoutComments(load.Script().Text), "a row has no match on link") {
		t.Errorf("the load has the form %s, and no guard:\n%s", load.Form, load.Script().Text)
	}
}

func TestVersionsThatEndInAFileAreExplained(t *testing.T) {
	sketch, _ := readCase(t, filepath.Join("testdata", "loads", "three-jobs.txt"))
	detect, _, _ := strings.Cut(sketch, "job close_rows")
	for text, want := range map[string]bool{detect: true, sketch: false} {
		jobs := report.New(open(t, "jobs.dsx", exporttest.DSX("CP1252", exporttest.Sketch(text)...))).Jobs
		if got := slices.ContainsFunc(jobs, func(job report.Job) bool {
			return slices.ContainsFunc(job.Findings, func(f report.Finding) bool { return f.Code == finding.VersionsNotApplied })
		}); got != want {
			t.Errorf("among %d jobs, the finding is there: %v", len(jobs), got)
		}
	}
}

func TestACloudPakFlowGivesItsLoad(t *testing.T) {
	flow, err := os.ReadFile(filepath.Join("testdata", "dimension.json"))
	if err != nil {
		t.Fatal(err)
	}
	project := open(t, "flow.json", flow)
	if len(project.Loads) != 1 {
		t.Fatalf("found %d loads", len(project.Loads))
	}
	checkLoad(t, report.New(project).Loads[0], section{name: "dw.dim", rest: "review", rows: [][]string{
		{"keys: code"}, {"tracked: city"}, {"surrogate_key: sk"}, {"current_flag: live"}, {"deletes: ignore"},
	}})
	var script string
	for _, file := range project.Loads[0].Files {
		script += withoutComments(file.Text)
	}
	for _, want := range []string{"'past'", "= 'shop'", "src.codes", "${hivevar:site_names_source}"} {
		if !strings.Contains(script, want) {
			t.Errorf("the HQL lacks %s", want)
		}
	}
}

func inGBK(objects ...graph.Object) []byte { return exporttest.DSX("CP936", objects...) }

var formats = map[string]func(...graph.Object) []byte{".dsx": inGBK, ".xml": exporttest.XML, ".isx": exporttest.ISX}

// sampleFiles names the export that each sketch of testdata/samples becomes.
var sampleFiles = map[string]string{
	"lookup-gbk": "dim_store_scd2.dsx", "change-capture": "carrier_history.xml",
	"server-hashed-file": "LoadAgentDim.dsx", "detect-and-apply": "meter_nightly.isx",
	"capture-funnel": "van_history.dsx", "whole-night": "cycle_night.dsx",
}

func TestSamplesAreCurrent(t *testing.T) {
	eachCase(t, "samples", func(t *testing.T, sketch string, _ []section) {
		name := filepath.Base(t.Name())
		path := filepath.Join(sampletest.Dir(t), name, sampleFiles[name])
		want := formats[filepath.Ext(path)](exporttest.Sketch(sketch)...)
		if *update {
			if err := os.WriteFile(path, want, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if got, err := os.ReadFile(path); err != nil || !bytes.Equal(got, want) {
			t.Errorf("%s is out of date (%v); run: go test ./translate/datastage -run SamplesAreCurrent -update", path, err)
		}
	})
}

// TestFormatsGiveTheSameHQL also looks for the login that every export holds.
func TestFormatsGiveTheSameHQL(t *testing.T) {
	eachCase(t, "samples", func(t *testing.T, sketch string, _ []section) {
		scripts := map[string]string{}
		for extension, write := range formats {
			project := open(t, "jobs"+extension, write(exporttest.Sketch(sketch)...))
			if len(project.Loads) != 1 || project.Loads[0].Status != translate.Ready {
				t.Fatalf("%s does not give one load that is ready: %+v", extension, report.New(project).Loads)
			}
			found := report.New(project)
			reports := found.Scripts()
			for _, document := range found.Documents() {
				var text strings.Builder
				if err := document.Write(&text); err != nil {
					t.Fatal(err)
				}
				reports = append(reports, output.File{Path: document.Path, Text: text.String()})
			}
			for _, file := range slices.Concat(reports, project.Loads[0].Files) {
				for _, secret := range []string{exporttest.Password, exporttest.Host, "SAMPLEDB", "sample_login"} {
					if strings.Contains(strings.ToLower(file.Text), strings.ToLower(secret)) {
						t.Errorf("%s of %s holds %s", file.Path, extension, secret)
					}
				}
			}
			for _, file := range project.Loads[0].Files {
				scripts[extension] += withoutComments(file.Text)
			}
		}
		if scripts[".dsx"] != scripts[".xml"] || scripts[".dsx"] != scripts[".isx"] {
			t.Errorf("the formats give different HQL:\n%s\n%s\n%s", scripts[".dsx"], scripts[".xml"], scripts[".isx"])
		}
	})
}

// withoutComments drops the lines that name the file and the line of the evidence.
func withoutComments(script string) string {
	return strings.Join(slices.DeleteFunc(strings.Split(script, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "--")
	}), "\n")
}
