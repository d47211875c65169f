package hivetest

import (
	"errors"
	"os"
	"testing"
	"time"
)

const defaultTimeout = 3 * time.Minute

// lease is one test's hold on an engine.
type lease struct {
	// Timeout limits each statement. Past it the test fails, and the next one gets a new JVM.
	Timeout time.Duration

	tb      testing.TB
	process *process
}

// acquire waits until no other test uses the engine, and starts its JVM if none is running.
func (e *engine) acquire(tb testing.TB) lease {
	tb.Helper()
	if testing.Short() {
		tb.Skipf("-short leaves out %s", e.name)
	}
	e.inUse.Lock()
	tb.Cleanup(e.inUse.Unlock)
	if e.startErr == nil && (e.process == nil || e.process.stopped) {
		e.process, e.startErr = e.start()
	}
	mustHaveStarted(tb, e.name, e.startErr)
	return lease{Timeout: defaultTimeout, tb: tb, process: e.process}
}

func mustHaveStarted(tb testing.TB, name string, err error) {
	tb.Helper()
	if errors.Is(err, errMissingTool) && os.Getenv("CI") != "true" {
		tb.Skipf("cannot run %s: %v", name, err)
	}
	if err != nil {
		tb.Fatalf("cannot run %s: %v", name, err)
	}
}

// Reset drops every database and table.
func (l *lease) Reset() {
	l.tb.Helper()
	l.mustCall("reset")
}

// Exec runs one statement, with no semicolon, in the current session. Its error is an *Error.
func (l *lease) Exec(statement string) (Result, error) {
	l.tb.Helper()
	result, err := l.process.call(l.Timeout, "exec", statement)
	result.Statement = statement
	if refusal, ok := errors.AsType[*Error](err); ok {
		refusal.Statement = statement
	} else if err != nil {
		l.tb.Fatalf("%v\nin statement:\n%s", err, statement)
	}
	return result, err
}

// Query is Exec for a statement that has to succeed. It returns the rows.
func (l *lease) Query(statement string) [][]string {
	l.tb.Helper()
	result, err := l.Exec(statement)
	if err != nil {
		l.tb.Fatal(err)
	}
	return result.Rows
}

func (l *lease) mustCall(request string, fields ...string) Result {
	l.tb.Helper()
	result, err := l.process.call(l.Timeout, request, fields...)
	if refusal, ok := errors.AsType[*Error](err); ok {
		l.tb.Fatalf("%s: %s", request, refusal.Trace)
	} else if err != nil {
		l.tb.Fatalf("%s: %v", request, err)
	}
	return result
}
