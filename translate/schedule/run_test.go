package schedule

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// fakeBeeline records its arguments, and does what the script that it is given says.
const fakeBeeline = `#!/usr/bin/env bash
printf '%s\n' "$*" >>"$WORK/calls"
script=${*: -1}
[[ ! -e $script ]] || bash "$script"
`

// TestRunScript runs the stories in testdata. Each has the files of the plan that its "tasks" lists.
func TestRunScript(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("run.sh needs GNU date and flock")
	}
	testscript.Run(t, testscript.Params{Dir: "testdata", Setup: func(env *testscript.Env) error {
		lines, err := os.ReadFile(filepath.Join(env.WorkDir, "tasks"))
		if err != nil {
			return err
		}
		tasks := parseTasks(strings.Split(strings.TrimSpace(string(lines)), "\n")...)
		for i, task := range tasks {
			tasks[i].Params = []string{"run_ts", "dt"}
			if strings.HasPrefix(task.Name, "manual") {
				tasks[i].Manual = "it's a $(touch hacked) trigger"
			}
		}
		writeFiles(t, env.WorkDir, New(tasks))
		env.Setenv("BEELINE", filepath.Join(env.WorkDir, "beeline"))
		return os.WriteFile(env.Getenv("BEELINE"), []byte(fakeBeeline), 0o755)
	}})
}

func writeFiles(t *testing.T, dir string, plan Plan) {
	for _, file := range plan.Files() {
		if err := os.WriteFile(filepath.Join(dir, file.Path), []byte(file.Text), 0o644); err != nil {
			t.Error(err)
		}
	}
}

func TestNamesStayTextInEveryExport(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("run.sh needs GNU date and flock")
	}
	var tasks []Task
	for _, name := range []string{"a b", "a_b", "$(touch x)", "`touch x`", `'"\`, "{{ 1/0 }}", "${x}", "客户", "..", "-n", "a\nb", "@", strings.Repeat("x", 300)} {
		tasks = append(tasks, Task{Name: name, Script: name, SetUp: []string{name}, Manual: name, Writes: parseTasks("x: > t")[0].Writes})
	}
	dir := t.TempDir()
	writeFiles(t, dir, New(tasks))
	run := func(program string, args ...string) string {
		command := exec.Command(program, args...)
		command.Dir = dir
		printed, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", program, err, printed)
		}
		return string(printed)
	}
	listed := run("bash", "run.sh", "list")
	for _, task := range tasks {
		if want := taskID(task.Name) + "\t" + strings.ReplaceAll(task.Name, "\n", " ") + "\n"; strings.Count(listed, want) != 1 {
			t.Errorf("run.sh does not list %q once:\n%s", want, listed)
		}
	}
	const countTasks = `import ast, sys
for file in sys.argv[1:]:
    print(*[len(ast.literal_eval(n.value)) for n in ast.parse(open(file).read()).body if getattr(getattr(n, "targets", [0])[0], "id", "") == "TASKS"])`
	if got := run("python3", "-c", countTasks, "airflow_dag.py", "dolphinscheduler_workflow.py"); got != "13\n13\n" {
		t.Errorf("the Python files hold %q tasks, want 13 each", got)
	}
}
