package samples

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"scd2hive/translate/sampletest"
)

var update = flag.Bool("update", false, "rewrite the HQL that is kept beside each sample")

// The kept HQL shows in a diff what a change does to users. That it is right is for the tests on Hive to say.
func TestGoldenHQL(t *testing.T) {
	out := translateSamples(t, buildBinary(t))
	for _, sample := range sampletest.All(t) {
		for _, task := range out.Plan {
			if slices.ContainsFunc(sample.Jobs, func(job sampletest.Job) bool { return job.Name == task.Name }) {
				for _, file := range []string{out.job(t, task.Name).Files.DDL, task.Script} {
					compareWithGolden(t, filepath.Join(sample.Dir, file), out.read(t, file))
				}
			}
		}
		for _, want := range sample.Loads {
			files := out.load(t, want.Target).Files
			for _, file := range []string{files.DDL, files.Load} {
				// Only a sample of several loads needs a folder for each.
				golden := filepath.Join(sample.Dir, file)
				if len(sample.Loads) == 1 {
					golden = filepath.Join(sample.Dir, filepath.Base(file))
				}
				compareWithGolden(t, golden, out.read(t, file))
			}
		}
	}
}

func compareWithGolden(t *testing.T, path, got string) {
	t.Helper()
	if *update {
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if diff := udiff.Unified("kept", "now", string(want), got); diff != "" {
		t.Errorf("%s is out of date; run: go test ./samples -run Golden -update\n%s", path, diff)
	}
}
