package overwrites

import (
	"slices"
	"testing"

	"scd2hive/translate/bind"
	"scd2hive/translate/oracle"
	"scd2hive/translate/program"
	"scd2hive/translate/steps"
)

// read binds a script, and returns the steps of its last run.
func read(tb testing.TB, script string) ([]program.Step, steps.Options) {
	tb.Helper()
	project := bind.Project(oracle.Read("job.sql", script))
	define := func(name program.TableName) *program.Table {
		if i := slices.IndexFunc(project.Tables, func(t *program.Table) bool { return t.Name == name }); i >= 0 {
			return project.Tables[i]
		}
		return nil
	}
	for _, run := range slices.Backward(project.Runs) {
		if len(run.Steps) > 0 {
			return run.Steps, steps.Options{Define: define}
		}
	}
	tb.Fatalf("no steps in:\n%s", script)
	return nil, steps.Options{}
}
