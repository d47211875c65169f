package samples

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	_ "scd2hive/translate" // So that a change to the product voids the cached result of these tests.
	"scd2hive/translate/sampletest"
)

// translation is the folder that "scd2hive translate samples" wrote.
type translation struct {
	dir      string
	exitCode int
	printed  string
	Loads    []reportedLoad `json:"loads"`
	Jobs     []reportedJob  `json:"jobs"`
	Plan     []struct{ Name, Script string }
}

type reportedJob struct {
	sampletest.Job
	Status, Replay string
	Findings       []struct{ Code, Message string }
	Files          struct{ DDL string }
}

type reportedLoad struct {
	sampletest.Load
	Status   string `json:"status"`
	Replay   string `json:"replay"`
	Findings []struct{ Code, Message string }
	Files    struct{ DDL, Load string }
}

func buildBinary(t *testing.T) string {
	t.Helper()
	binary := filepath.Join(t.TempDir(), "scd2hive.exe")
	if output, err := exec.Command("go", "build", "-o", binary, "../cmd/scd2hive").CombinedOutput(); err != nil {
		t.Fatalf("go build: %v\n%s", err, output)
	}
	return binary
}

// translateSamples runs the binary as a user does, on all the samples as one project.
func translateSamples(t *testing.T, binary string, flags ...string) translation {
	t.Helper()
	return translatePath(t, binary, sampletest.Dir(t), flags...)
}

func translatePath(t *testing.T, binary, path string, flags ...string) translation {
	t.Helper()
	command := exec.Command(binary, append([]string{"translate", path}, flags...)...)
	command.Dir = t.TempDir()
	printed, err := command.CombinedOutput()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatal(err)
	}
	out := translation{dir: filepath.Join(command.Dir, "out"), exitCode: command.ProcessState.ExitCode(), printed: string(printed)}
	if err := json.Unmarshal([]byte(out.read(t, "report.json")), &out); err != nil {
		t.Fatal(err)
	}
	return out
}

func (out translation) read(t *testing.T, file string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(out.dir, file))
	if err != nil {
		t.Fatalf("%v\nscd2hive printed:\n%s", err, out.printed)
	}
	return string(content)
}

func (out translation) load(t *testing.T, target string) reportedLoad {
	t.Helper()
	for _, load := range out.Loads {
		if load.Target == target {
			return load
		}
	}
	t.Fatalf("no load of %s was recognised", target)
	return reportedLoad{}
}

func (out translation) job(t *testing.T, name string) reportedJob {
	t.Helper()
	for _, job := range out.Jobs {
		if job.Name == name {
			return job
		}
	}
	t.Fatalf("there is no job %s", name)
	return reportedJob{}
}

func TestEverySampleIsRecognisedAndReady(t *testing.T) {
	out := translateSamples(t, buildBinary(t), "--strict")
	inAnyOrder := cmpopts.SortSlices(func(a, b string) bool { return a < b })
	loads := 0
	for _, sample := range sampletest.All(t) {
		loads += len(sample.Loads)
		t.Run(sample.Name, func(t *testing.T) {
			for _, want := range sample.Jobs {
				if got := out.job(t, want.Name); got.Status != "ready" || got.Replay != "agrees" || !cmp.Equal(want.Writes, got.Writes) {
					t.Errorf("%s writes %v and is %s, replay %s: %q", want.Name, got.Writes, got.Status, got.Replay, got.Findings)
				}
			}
			for _, want := range sample.Loads {
				got := out.load(t, want.Target)
				if got.Status != "ready" || got.Replay != "agrees" {
					t.Errorf("%s is %s, replay %s: %q", want.Target, got.Status, got.Replay, got.Findings)
				}
				if want.Form == "" {
					want.Form = "template"
				}
				if diff := cmp.Diff(want, got.Load, inAnyOrder, cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("%s (-want +got):\n%s", want.Target, diff)
				}
			}
		})
	}
	if out.exitCode != 0 || len(out.Loads) != loads {
		t.Errorf("exit code %d and %d loads, want 0 and %d:\n%s", out.exitCode, len(out.Loads), loads, out.printed)
	}
}
