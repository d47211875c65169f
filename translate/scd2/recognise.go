// Package scd2 finds the SCD2 loads of a project by what they do to the rows of one key.
package scd2

import (
	"cmp"
	"slices"
	"sync"
	"time"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/slice"
	"scd2hive/translate/scd2/survey"
)

// Kind is what the input does to a table.
type Kind uint8

// The kinds of load, in rising order of interest.
const (
	Other Kind = iota
	Plain
	Upsert
	SCD2
)

// Load is what was recognised for one written table.
type Load struct {
	Target program.TableName
	Kind   Kind
	// Reason says why the load is not SCD2.
	Reason string
	// Jobs are those whose steps make up the load; only File and Job are set.
	Jobs []finding.Place
	// Mapping is complete unless a finding blocks the load. Then it is a best guess that fills Columns, Source,
	// NewKey and what else is known, or nil if not even the source was found.
	Mapping  *mapping.Mapping
	Findings []finding.Finding
	// Steps are the legacy steps of one night, in order: all that the target's rows depend on, without set-up.
	Steps []program.Step
	// WorkTables are the tables that Steps fill for their own use. They start the night empty.
	WorkTables []program.TableName
	// Chosen names the runs that Steps come from, and Alternatives the other sets of runs that do the same load.
	Chosen       []string
	Alternatives [][]string

	// Faithful is the load without the template. Steps, WorkTables, Jobs and Findings above are the template's.
	Faithful Faithful
	// State are the tables besides the target whose new rows Faithful must keep: watermarks, control tables, sources
	// that it marks or clears, and deltas that later jobs read. The template writes none of them.
	State []program.TableName

	request slice.Request
	roles   roles
	table   *program.Table
	// date is the date that is written into the job, if any.
	date time.Time
	// keepsRows says that the job expects the rows of earlier nights to be there.
	keepsRows bool

	// borrowed says that a table which another run fills was inlined, and proven that a trace found no history.
	borrowed, proven bool
	// readsEmpty says that a step reads a work table which has just been emptied.
	readsEmpty bool
	// defaults are those that the target's columns were taken to have.
	defaults []program.Assignment
}

// Known returns only what is certain, whether or not the template fits: Columns with the roles of key, tracked, start,
// end, flag and surrogate key (the rest are Carried), Keys without Source, Validity, Flag, SurrogateKey and Current.
// Any may be empty. Unless the job has a defect, a key has at most one Current row.
func (l *Load) Known() *mapping.Mapping {
	if l.table == nil {
		return &mapping.Mapping{}
	}
	return l.roles.mapping(l.table)
}

func (l *Load) blocked() bool { return finding.Gravest(l.Findings) == finding.Blocks }

// defects counts the findings that a better reading of the job might not have.
func (l *Load) defects() (n int) {
	for _, f := range l.Findings {
		switch f.Code {
		case finding.CloseInsertDisagree, finding.NeverReopens, finding.NoOpenRowGuard, finding.NoEffect, finding.NoNewKeys, finding.KnownKeysOnly:
			n++
		}
	}
	return n
}

func (l *Load) sound() bool { return l.Kind == SCD2 && !l.blocked() && l.defects() == 0 }

func (l *Load) better(other *Load) bool {
	rank := func(l *Load) int {
		switch {
		case l.Kind == SCD2 && !l.blocked():
			return l.defects()
		case l.proven:
			return 1000
		case l.Kind == SCD2 && l.Mapping != nil:
			return 2000
		}
		return 3000 - int(l.Kind)
	}
	return rank(l) < rank(other)
}

// Recogniser answers for one bound project. It is safe for concurrent use.
type Recogniser struct {
	index *slice.Index
	// openEnds are the parameters whose values are endless dates.
	openEnds map[string]*program.Literal
	// histories remembers the answers of keepsHistory.
	histories sync.Map
}

// New indexes a bound project. values are those of its parameters that are known, by hivevar.
func New(project *program.Project, values map[string]string) *Recogniser {
	r := &Recogniser{index: slice.NewIndex(project), openEnds: map[string]*program.Literal{}}
	for name, value := range values {
		if constant.IsEndless(program.Text(value)) {
			r.openEnds[name] = program.Text(value)
		}
	}
	return r
}

// withOpenEnds puts in the parameters that stand for an open end, since it has to be a constant.
func (r *Recogniser) withOpenEnds(steps []program.Step) []program.Step {
	return (&program.Rewriter{OnExpr: func(e program.Expr) program.Expr {
		if param, ok := e.(*program.Param); ok && r.openEnds[param.Name] != nil {
			return cmp.Or(constant.As(r.openEnds[param.Name], param.Type), r.openEnds[param.Name])
		}
		return e
	}}).Steps(steps)
}

// Targets returns the tables that the project writes, apart from temporary ones.
func (r *Recogniser) Targets() []program.TableName {
	return slices.DeleteFunc(slices.Clone(r.index.Targets()), func(table program.TableName) bool { return r.index.Table(table).Temporary })
}

// Load recognises the load of one table. prefer, if it is one of the load's Alternatives, is chosen.
func (r *Recogniser) Load(target program.TableName, prefer []string) *Load {
	load := newChooser(r, target, prefer).choose()
	if load.Kind == SCD2 {
		if r.addFaithful(load); load.Fits() {
			load.roles = rolesIn(load.Mapping)
		}
		if load.has(finding.KeyAssumed) {
			load.roles.keys, load.roles.tracked = nil, nil
		}
		load.table = r.index.Table(target)
	}
	// The request would keep the whole index alive.
	load.Findings, load.request = finding.Sorted(load.Findings), slice.Request{}
	return load
}

// keepsHistory reports whether a table looks like a history table, which is then a load of its own.
func (r *Recogniser) keepsHistory(table program.TableName) bool {
	if known, ok := r.histories.Load(table); ok {
		return known.(bool)
	}
	cut := r.index.Cut(slice.Request{Target: table, Runs: r.index.Writers(table)[:1]})
	m := modeller{Survey: survey.Take(cut.Steps, table, cut.WorkTables), table: r.index.Table(table)}
	keeps := len(m.Inserts) > 0 && slices.ContainsFunc(m.ends(), func(to string) bool { return m.deliberate(m.model(to, "")) })
	r.histories.Store(table, keeps)
	return keeps
}
