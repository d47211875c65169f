package hivetest

import (
	"fmt"
	"slices"
	"strings"
	"time"
)

// Null stands for SQL's NULL in a row.
const Null = `\N`

// Result is what one statement returned.
//
// Values are text, in one form on every engine: decimals have no trailing zeros, and timestamps
// read "2025-03-01 00:00:00", with a fraction only where there is one.
type Result struct {
	Statement string
	Columns   []string
	Rows      [][]string
	Counters  Counters
	Elapsed   time.Duration
	// CPU is the time that all the JVM's threads ran for, which other load on the machine disturbs less.
	CPU time.Duration
}

// Counters measure the work of a statement. They are zero where it ran no job, or failed.
type Counters struct {
	RowsScanned   int64
	BytesShuffled int64
}

func (c *Counters) add(group, name string, value int64) {
	switch {
	case group == "HIVE" && strings.HasPrefix(name, "RECORDS_IN_"):
		c.RowsScanned += value
	case group == "org.apache.tez.common.counters.TaskCounter" && name == "SHUFFLE_BYTES":
		c.BytesShuffled += value
	}
}

// Results holds the result of each statement of a script, in order.
type Results []Result

// Printed returns all the rows as a client shows them: a line each, with tabs between the values.
func (results Results) Printed() string {
	var text strings.Builder
	for _, result := range results {
		for _, row := range result.Rows {
			text.WriteString(strings.ReplaceAll(strings.Join(row, "\t"), Null, "NULL") + "\n")
		}
	}
	return text.String()
}

// Counters returns the sum over all the statements.
func (results Results) Counters() Counters {
	var sum Counters
	for _, result := range results {
		sum.RowsScanned += result.Counters.RowsScanned
		sum.BytesShuffled += result.Counters.BytesShuffled
	}
	return sum
}

// CPU returns the sum over all the statements.
func (results Results) CPU() time.Duration {
	var sum time.Duration
	for _, result := range results {
		sum += result.CPU
	}
	return sum
}

// Error is an engine's refusal of a statement, at compile time or while running it.
// A fault of the harness, such as a timeout, is never an Error: it ends the test.
type Error struct {
	Statement string
	Message   string
	// Trace is the Java stack trace, with its causes.
	Trace string
}

const maxMessageShown = 3000

// Error shows only the first frame of each stack trace that Tez packs into its messages, so that the causes fit.
func (e *Error) Error() string {
	lines := slices.CompactFunc(strings.Split(e.Message, "\n"), func(a, b string) bool { return isFrame(a) && isFrame(b) })
	return fmt.Sprintf("%.*s\nin statement:\n%s", maxMessageShown, strings.Join(lines, "\n"), strings.TrimSpace(e.Statement))
}

func isFrame(line string) bool { return strings.HasPrefix(line, "\t") }
