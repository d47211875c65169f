// Package replay checks a translation without a database. It runs the legacy steps and the mapping side by side on a
// few made-up rows, night after night, and compares the two history tables.
//
// The legacy side is interpreted from the program tree alone. The mapping is read only to run our side, and to choose
// rows that put it to the test.
package replay

import (
	"scd2hive/internal/mapping"
	"scd2hive/internal/program"
)

// Input is one load.
type Input struct {
	// Steps are the bound legacy steps of one night, and WorkTables the tables that start it empty.
	Steps      []program.Step
	WorkTables []program.TableName
	// Table returns a definition from the bound project, or nil.
	Table func(program.TableName) *program.Table
	// Recognised is the mapping that was found in the job. Chosen is that mapping after the user's decisions; it is nil,
	// or Recognised itself, if they change nothing.
	Recognised, Chosen *mapping.Mapping
}

// Verdict is the outcome of a replay.
type Verdict uint8

// The verdicts.
const (
	NotRun Verdict = iota
	Agrees
	Differs
)

func (v Verdict) String() string { return [...]string{"not-run", "agrees", "differs"}[v] }

// Result is what a replay found.
type Result struct {
	// Verdict judges the recognised mapping against the job.
	Verdict Verdict
	// Reason says why the replay was not run.
	Reason string
	// Example is the smallest difference, if the verdict is Differs.
	Example *Example
	// Choice shows what the user's decisions change, if anything. It is no fault.
	Choice *Example
}

// Example is a few nights after which the two tables differ. All values are spelled as SQL literals.
type Example struct {
	// Story says what happens, such as "city changes".
	Story string `json:"story"`
	// Before is the target before the first night, if it was not empty.
	Before *Rows `json:"before,omitempty"`
	Days   []Day `json:"days"`
	// Legacy and Ours are the target after the last night. They have the same columns: those that were compared.
	Legacy Rows `json:"legacy"`
	Ours   Rows `json:"ours"`
	Cell   Cell `json:"cell"`
	// Difference puts Cell in a sentence.
	Difference string `json:"difference"`
}

// Day is the input of one night.
type Day struct {
	Clock string `json:"clock"`
	// Params holds "name = value" for each parameter.
	Params  []string `json:"params,omitempty"`
	Sources []Rows   `json:"sources"`
}

// Rows are the contents of a table.
type Rows struct {
	Table   string     `json:"table"`
	Columns []string   `json:"columns"`
	Rows    [][]string `json:"rows"`
}

// Cell points at the first difference between two tables.
type Cell struct {
	// LegacyRow and OurRow index the tables' rows. One is -1 if that table lacks the row, and then Column is empty.
	LegacyRow int    `json:"legacy_row"`
	OurRow    int    `json:"our_row"`
	Column    string `json:"column,omitempty"`
}

// Run replays a load. It is safe for concurrent use, and the same input gives the same result.
func Run(Input) Result {
	return Result{Reason: "replay is not available yet"}
}
