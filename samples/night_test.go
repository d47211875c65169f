//go:build linux

package samples

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"scd2hive/hql/hivetest"
	"scd2hive/translate/sampletest"
)

var (
	airflow = flag.String("airflow", "", "the airflow program, to run the last night of the whole-night sample by its DAG")
	dolphin = flag.String("dolphinscheduler", "", "a Python that has apache-dolphinscheduler, to check the exported workflow")
)

// nightRunner runs the translated whole-night sample as a site does.
type nightRunner struct {
	t   *testing.T
	dir string
	env []string
}

func translateWholeNight(t *testing.T) (sampletest.Sample, *nightRunner) {
	sample, err := sampletest.Read(filepath.Join(sampletest.Dir(t), "whole-night"))
	if err != nil {
		t.Fatal(err)
	}
	r := &nightRunner{t: t, dir: t.TempDir()}
	r.mustRun(buildBinary(t), "translate", sample.Dir, "--strict", "-o", r.dir)
	if err := os.WriteFile(filepath.Join(r.dir, "hivevars.conf"), []byte("pday = {%Y-%m-%d}\n"), 0o644); err != nil {
		t.Fatal(err)
	}
	return sample, r
}

func (r *nightRunner) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.Env = r.dir, append(os.Environ(), r.env...)
	return command
}

func (r *nightRunner) mustRun(program string, args ...string) string {
	r.t.Helper()
	printed, err := r.command(program, args...).CombinedOutput()
	if err != nil {
		r.t.Fatalf("%s %q: %v\n%s", program, args, err, printed)
	}
	return string(printed)
}

// killDuring starts a night, and kills it with its Beeline once a task has written its seal, and is about to publish.
func (r *nightRunner) killDuring(task, runTS string) {
	r.t.Helper()
	night := r.command("./run.sh", "night", runTS)
	night.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := night.Start(); err != nil {
		r.t.Fatal(err)
	}
	ended := make(chan error, 1)
	go func() { ended <- night.Wait() }()
	log := filepath.Join(r.dir, ".runs", strings.NewReplacer(" ", "-", ":", "-").Replace(runTS), task+".log")
	for text := []byte{}; !strings.Contains(string(text), "1 row affected"); text, _ = os.ReadFile(log) {
		select {
		case err := <-ended:
			r.t.Fatalf("the night ended before %s wrote: %v\n%s", task, err, text)
		case <-time.After(20 * time.Millisecond):
		}
	}
	if err := syscall.Kill(-night.Process.Pid, syscall.SIGKILL); err != nil {
		r.t.Fatal(err)
	}
	<-ended
	r.mustRun("flock", ".runs/lock", "true")
}

func (r *nightRunner) runByAirflow(runTS string) {
	r.t.Helper()
	home := r.t.TempDir()
	if err := os.Symlink(filepath.Join(r.dir, "airflow_dag.py"), filepath.Join(home, "night.py")); err != nil {
		r.t.Fatal(err)
	}
	r.env = append(r.env, "AIRFLOW_HOME="+r.t.TempDir(), "AIRFLOW__CORE__DAGS_FOLDER="+home, "AIRFLOW__CORE__LOAD_EXAMPLES=False")
	r.mustRun(*airflow, "db", "migrate")
	r.mustRun(*airflow, "dags", "test", "scd2hive_night", runTS)
}

func TestAWholeNightRunsThroughBeelineAndSurvivesAKill(t *testing.T) {
	server := hivetest.OpenServer(t, hivetest.Site{})
	sample, r := translateWholeNight(t)
	r.env = []string{"BEELINE=" + server.Beeline, "HIVE_URL=" + server.URL}
	for name, schema := range sample.Sources {
		createSource(server, name, schema)
	}
	r.mustRun("./run.sh", "setup")
	for i, day := range sample.Days {
		for name, table := range day.Rows {
			// The server lets nobody load a local file.
			server.Query("insert overwrite table " + quoteTable(name) + " " + valuesOf(table))
		}
		switch {
		case i == 0:
			r.mustRun("./run.sh", "night", day.RunTS, "first_load=true")
		case i == 1:
			r.killDuring("load_trips", day.RunTS)
			if resumed := r.mustRun("./run.sh", "night", day.RunTS); strings.Contains(resumed, "stage_trips") || !strings.Contains(resumed, "done    load_trips") {
				t.Errorf("the night did not resume where it was killed:\n%s", resumed)
			}
		case *airflow != "":
			r.runByAirflow(day.RunTS)
		default:
			r.mustRun("./run.sh", "range", day.RunTS, day.RunTS)
		}
		for table, want := range day.Want {
			if diff := want.Diff(selectColumns(server, table, want.Columns)); diff != "" {
				t.Fatalf("night %d, %s:\n%s", i+1, table, diff)
			}
		}
	}
}

// submitToAStandIn lets the SDK build and check the whole workflow. Only the server that numbers the tasks is replaced.
const submitToAStandIn = `
import itertools, runpy
from unittest import mock
mock.patch("py4j.java_gateway.JavaGateway").start().return_value.entry_point.getGatewayVersion.return_value = None
from pydolphinscheduler.core import task, workflow
codes = itertools.count(1)
task.gateway, workflow.gateway = mock.Mock(), mock.Mock()
task.gateway.get_code_and_version.side_effect = lambda *_: {"code": next(codes), "version": 1}
with mock.patch.object(workflow.Workflow, "_ensure_side_model_exists"):
    made = runpy.run_path("dolphinscheduler_workflow.py", run_name="__main__")["workflow"]
workflow.gateway.create_or_update_workflow.assert_called_once()
names = {t["code"]: t["name"] for t in made.task_definition_json}
for edge in made.task_relation_json:
    print(names.get(edge["preTaskCode"]), "->", names[edge["postTaskCode"]])
for t in made.task_definition_json:
    print(t["taskParams"]["rawScript"])
`

func TestDolphinSchedulersSDKAcceptsTheWorkflow(t *testing.T) {
	if *dolphin == "" {
		t.Skip("needs -dolphinscheduler")
	}
	_, r := translateWholeNight(t)
	r.env = []string{"PYDS_HOME=" + t.TempDir()}
	printed := r.mustRun(*dolphin, "-c", submitToAStandIn)
	for _, want := range []string{"night-begins -> stage_trips", "stage_trips -> load_trips", "load_trips -> night-ends", "run.sh task load_trips '$[yyyy-MM-dd HH:mm:ss]'"} {
		if !strings.Contains(printed, want) {
			t.Errorf("the workflow lacks %q:\n%s", want, printed)
		}
	}
}
