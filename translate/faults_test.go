package translate

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"scd2hive/translate/finding"
)

var update = flag.Bool("update", false, "write testdata/outcomes.txt again")

// outcomeOf has a line for each load and job, with the codes of all findings that do more than inform.
func outcomeOf(project *Project) (lines []string) {
	for _, load := range project.All() {
		var codes []string
		for _, f := range load.Findings {
			if f.Effect() > finding.Informs {
				codes = append(codes, string(f.Code))
			}
		}
		form := string(load.Form)
		if load.IsJob() {
			form = "job"
		}
		slices.Sort(codes)
		lines = append(lines, strings.TrimSpace(fmt.Sprintln(load.ID, form, load.Status, load.Replay.Verdict, strings.Join(slices.Compact(codes), " "))))
	}
	for _, job := range project.Jobs {
		if job.Kind == ErrorJob {
			lines = append(lines, job.Name+" error")
		}
	}
	return lines
}

// The inputs under wrong once gave wrong rows as ready, and those under refused no HQL. Their rows are checked on Hive
// by the packages that mend them; this holds the whole pipeline to their forms, statuses and findings.
func TestInputsThatOnceFailedKeepTheirOutcomes(t *testing.T) {
	const golden = "testdata/outcomes.txt"
	var got []string
	for _, path := range slices.Concat(must(filepath.Glob("testdata/refused/*")), must(filepath.Glob("testdata/wrong/*"))) {
		for _, line := range outcomeOf(must(Open(t.Context(), Options{Paths: []string{path}, NoHQL: true}, nil))) {
			got = append(got, strings.TrimPrefix(filepath.ToSlash(path), "testdata/")+": "+line)
		}
	}
	if *update {
		put(t, golden, strings.Join(got, "\n")+"\n")
	}
	want := strings.Split(strings.TrimSpace(strings.ReplaceAll(string(must(os.ReadFile(golden))), "\r", "")), "\n")
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("if this is meant, run go test ./translate -run OnceFailed -update:\n%s", diff)
	}
}

func TestATemplateThatWasNotReplayedIsNotReady(t *testing.T) {
	// Replay takes this load from the template, whose rows would differ from the job's.
	load := must(Open(t.Context(), Options{Paths: []string{"testdata/wrong/late-row.sql"}, NoReplay: true, NoHQL: true}, nil)).Loads[0]
	if load.Status != Review || load.Findings[0].Code != finding.TemplateUnproven {
		t.Errorf("it is %s with %+v", load.Status, load.Findings)
	}
}
