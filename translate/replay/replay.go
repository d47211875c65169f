// Package replay checks a translation without a database. It runs the legacy steps and the mapping side by side on a
// few made-up rows, night after night, and compares the two history tables.
//
// The legacy side is interpreted from the program tree alone. The mapping is read only to run our side, and to choose
// rows that put it to the test.
package replay

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/scenario"
	"scd2hive/translate/scd2/mapping"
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
	// Agreement is one of the stories that ended alike, if the verdict is Agrees.
	Agreement *Example
	// Choice shows what the user's decisions change, if anything. It is no fault.
	Choice *Example
	// MissingKeys is what the job was seen to do with NULL and empty keys.
	MissingKeys mapping.MissingKeys
}

// Example is a few nights, and the two tables after them. All values are spelled as SQL literals.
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

// noCell stands in an example whose tables are equal.
var noCell = Cell{LegacyRow: -1, OurRow: -1}

// Run replays a load. It is safe for concurrent use, and the same input gives the same result.
func Run(in Input) Result {
	m := in.Recognised
	if m == nil || m.Source == nil || len(in.Steps) == 0 {
		return Result{Reason: "there is no mapping from the job to compare with"}
	}
	mappings := []*mapping.Mapping{m}
	if in.Chosen != nil && in.Chosen != m {
		mappings = append(mappings, in.Chosen)
	}
	r := newReplay(in, mappings)
	result := r.verdict()
	if len(mappings) > 1 {
		result.Choice = r.choice(result.Verdict)
	}
	return result
}

type replay struct {
	job    scenario.Job
	target *program.Table
	legacy *legacy
	ours   *template
}

func newReplay(in Input, mappings []*mapping.Mapping) *replay {
	m := mappings[0]
	r := &replay{target: targetOf(in.Table(m.Target), mappings)}
	define := func(name program.TableName) *program.Table {
		if name == m.Target {
			return r.target
		}
		return in.Table(name)
	}
	scratch := func(name program.TableName) bool {
		definition := define(name)
		return slices.Contains(in.WorkTables, name) || definition != nil && definition.Temporary
	}
	r.job = scenario.Job{Steps: withoutClearing(in.Steps, m.Target, scratch), Scratch: scratch, Table: define, Mappings: mappings}
	r.legacy, r.ours = newLegacy(r.job.Steps, m, define), newTemplate(m, define)
	return r
}

// targetOf returns the target's definition, completed with the columns and types that only a mapping has.
func targetOf(definition *program.Table, mappings []*mapping.Mapping) *program.Table {
	target := &program.Table{Name: mappings[0].Target}
	if definition != nil {
		target.Columns = slices.Clone(definition.Columns)
	}
	for _, m := range mappings {
		for _, column := range m.Columns {
			i := slices.IndexFunc(target.Columns, func(def program.ColumnDef) bool { return def.Name == column.Name })
			if i < 0 {
				target.Columns = append(target.Columns, program.ColumnDef{Name: column.Name, Type: column.Type})
			} else if target.Columns[i].Type.Kind == program.UnknownType {
				target.Columns[i].Type = column.Type
			}
		}
	}
	return target
}

// compare makes stories for the mappings and tells them to the diff's sides.
func (r *replay) compare(d *diff, mappings []*mapping.Mapping) (*Example, error) {
	job := r.job
	job.Mappings = mappings
	r.legacy.machine.Budget(maxWork) // so that the verdict's work does not hide what a choice changes
	r.ours.machine.Budget(maxWork)
	d.plan, d.comparer = scenario.NewPlan(job), newComparer(r.target, mappings)
	stories, err := d.plan.Stories(scenario.Judge{Source: r.ours.trial, Legacy: r.legacy.trial})
	if err != nil {
		return nil, err
	}
	return d.first(stories)
}

func (r *replay) verdict() Result {
	d := &diff{legacy: r.legacy, ours: r.ours}
	switch example, err := r.compare(d, r.job.Mappings[:1]); {
	case err != nil:
		return Result{Reason: err.Error()}
	case example != nil:
		return Result{Verdict: Differs, Example: example, MissingKeys: r.missingKeys(d)}
	case d.versioned != nil:
		return Result{Verdict: Agrees, Agreement: d.example(d.versioned), MissingKeys: r.missingKeys(d)}
	case d.obstacle != nil:
		return Result{Reason: "no night closed a row and opened another: " + d.obstacle.Error()}
	}
	return Result{Reason: "no made-up change closed a row and opened another"}
}

// choice compares the chosen mapping with the job or, where a fault would hide the choice, with the recognised one.
func (r *replay) choice(verdict Verdict) *Example {
	d := &diff{legacy: r.legacy, ours: newTemplate(r.job.Mappings[1], r.job.Table)}
	if verdict == Differs {
		d.legacy = r.ours
	}
	// What keeps the verdict from being reached is in its reason already.
	example, _ := r.compare(d, r.job.Mappings)
	return example
}
