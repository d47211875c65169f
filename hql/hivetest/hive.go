package hivetest

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

// Client is the program whose rules cut a script into statements.
type Client string

// The two clients that users run scripts with.
const (
	Beeline Client = "beeline"
	CLI     Client = "cli"
)

// Vars holds the values of --hivevar options.
type Vars map[string]string

// Hive is one test's exclusive use of a warehouse.
type Hive struct {
	lease
	Version Version
	// Client splits scripts. It starts as Beeline.
	Client Client
	// MapReduce runs each new session on the default engine of Hive 2.3, in place of Tez.
	MapReduce bool
}

// Open returns an empty warehouse, which is the test's own until it ends. Other tests that open the
// same version wait, so a subtest must use its parent's Hive (see For) and not open another.
func Open(tb testing.TB, version Version) *Hive {
	tb.Helper()
	hive := &Hive{lease: hiveEngines[version].acquire(tb), Version: version, Client: Beeline}
	hive.Reset()
	return hive
}

// For returns the same warehouse, reporting its failures to a subtest.
func (h *Hive) For(tb testing.TB) *Hive {
	shared := *h
	shared.tb = tb
	return &shared
}

// Run splits a script and runs it in a new session, as "beeline -f" does. It stops at the first
// statement that fails, and returns the results before it with an *Error.
func (h *Hive) Run(script string, vars Vars) (Results, error) {
	h.tb.Helper()
	return h.RunStatements(h.Split(script), vars)
}

// MustRun is Run for a script that has to succeed.
func (h *Hive) MustRun(script string, vars Vars) Results {
	h.tb.Helper()
	results, err := h.Run(script, vars)
	if err != nil {
		h.tb.Fatalf("Hive %s: %v\nprinted before it:\n%s", h.Version, err, results.Printed())
	}
	return results
}

// RunStatements is Run for a script that is already split, or for a part of one.
func (h *Hive) RunStatements(statements []string, vars Vars) (Results, error) {
	h.tb.Helper()
	h.NewSession(vars)
	var results Results
	for _, statement := range statements {
		result, err := h.Exec(statement)
		if err != nil {
			return results, err
		}
		results = append(results, result)
	}
	return results, nil
}

// Split returns the statements that the real client sends for a script, with variables unreplaced.
func (h *Hive) Split(script string) []string {
	h.tb.Helper()
	return firstColumn(h.mustCall("split", string(h.Client), script).Rows)
}

// NewSession forgets settings, temporary tables and the current database, and sets the variables.
func (h *Hive) NewSession(vars Vars) {
	h.tb.Helper()
	var fields []string
	for _, name := range slices.Sorted(maps.Keys(vars)) {
		fields = append(fields, name, vars[name])
	}
	h.mustCall("session", fields...)
	if h.MapReduce {
		h.Query("set hive.execution.engine=mr")
	}
}

// Explain compiles one statement in the current session without running it, and returns its plan.
func (h *Hive) Explain(statement string) (string, error) {
	h.tb.Helper()
	result, err := h.Exec("explain\n" + statement)
	return strings.Join(firstColumn(result.Rows), "\n"), err
}

// TableDir returns the local folder that holds a table's files.
func (h *Hive) TableDir(table string) string {
	h.tb.Helper()
	return h.mustCall("location", table).Rows[0][0]
}

func firstColumn(rows [][]string) []string {
	values := make([]string, len(rows))
	for i, row := range rows {
		values[i] = row[0]
	}
	return values
}
