package hql

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Steps is a job statement by statement: queries that fill work tables, guards, and what becomes of the real tables.
// Every query reads a real table as it was before the run.
type Steps struct {
	// Params and ParamChecks are as those of a Load.
	Params      []Param
	ParamChecks []Check
	Blocks      []Block
	Results     []Result
	// History is set if one of the Results is a history table. It has Target and Columns and, as far as they are known,
	// the Target of each key, Current, SurrogateKey, Validity and Flag.
	History *Load
}

// Block is what one legacy statement does.
type Block struct {
	// Origin is such as "UPDATE at load.sql:12", and Comment is the statement's own.
	Origin, Comment string
	// Remark says what a statement does that needs no query.
	Remark string
	Fills  []Fill
	// Stops are evaluated after the Fills.
	Stops []Stop
}

// Work is a table that one Fill makes, as later queries read it. Its name is a word.
type Work string

func (w Work) print(p *printer) { p.token(Identifier(string(w))) }

// Fill makes a work table. Each column of the query has a name and a type.
type Fill struct {
	Table   Work
	Purpose string
	Query   Relation
}

// Stop ends the run, before anything is published, if a query has a row.
type Stop struct {
	Guard   Guard
	Problem string
	Rows    Relation
	// Shown are the columns of Rows by which the message gives an example.
	Shown []string
}

// Result is what becomes of a real table.
type Result struct {
	Table   Table
	Columns []Column
	// Rows has the new rows, under the names of Columns.
	Rows Work
	// KeepsOld says that the old rows stay beside them, but for those for which Except, which reads Old, holds.
	KeepsOld bool
	Except   Expr
	// Partitions counts the last Columns by which the table is partitioned. Then Except reads only those, and the table
	// is not read. It is published by overwriting the partitions of the new rows.
	Partitions int
	// Read is nil unless a query reads the table, and then lists the columns that are read.
	Read []string
}

// Script names the script of some Steps, and what belongs to it alone.
type Script struct {
	// File is such as load.hql. The other files share what follows a hyphen: run-2.hql has ddl-2.hql.
	File string
	// Base is the name from which those of the script's own tables are made, by Table.Work.
	Base Table
}

// StepScripts is all that is written for some Steps.
type StepScripts struct {
	Files []File
	// Hivevars are those that the script needs, run_ts first.
	Hivevars []string
	// Blocks holds the text of each block.
	Blocks []string
}

// The guards of the steps form, which are always on.
const (
	AlreadyApplied  Guard = "already-applied"
	ChangedSince    Guard = "changed-since"
	OtherPartitions Guard = "other-partitions"
)

// WriteSteps writes the scripts of a job. Its error says which name or option cannot be written.
func WriteSteps(steps *Steps, script Script, options Options) (*StepScripts, error) {
	return newStepsWriter(steps, script, options).scripts(true)
}

// OutlineSteps is WriteSteps without the text.
func OutlineSteps(steps *Steps, script Script, options Options) (*StepScripts, error) {
	return newStepsWriter(steps, script, options).scripts(false)
}

// DraftSteps writes what there is of steps that cannot be translated, under Header.Findings, in a form that cannot run.
// steps may be nil.
func DraftSteps(steps *Steps, script Script, options Options) File {
	w := newStepsWriter(cmp.Or(steps, &Steps{}), script, options)
	header := lines(prose("DRAFT. Part of the job could not be translated, so this must not run."), w.provenance(), Comment("Status: manual"), w.findings())
	return File{script.File + ".draft", paragraphs(header, "THIS DRAFT CANNOT RUN;", commentedOut(paragraphs(w.blocks()...))) + "\n"}
}

// stepsWriter is some Steps with the names of their tables. Its writer has the hivevars and the options.
type stepsWriter struct {
	*writer
	steps   *Steps
	file    string
	results []result
	// names holds the table behind each Work, and the copy that stands for each real table that is read and written.
	names map[Relation]Table
	// direct holds the work tables that are filled straight into the table that they are meant for.
	direct map[Work]Table
	// legacy is the option as it was given.
	legacy Table
	// alias is that of a relation with the user's own columns.
	alias string
}

// result is a Result with its copies.
type result struct {
	Result
	// next holds the new rows until they are published, and prev the table as it was before the run.
	next, prev Table
	// appends says that publishing adds next to the table, and does not replace it.
	appends bool
	// copied are the columns that prev holds. It is nil if there is no such copy.
	copied []string
}

// dependsOnOld reports whether a second run would give the table other rows than the first.
func (r result) dependsOnOld() bool { return r.appends || r.copied != nil }

func (r Result) columnNames() []string {
	return mapped(r.Columns, func(c Column) string { return c.Name })
}

// The script's own tables, as arguments of Table.Work. Those that outlive the session begin with lastingWork.
const (
	lastingWork = "steps_"
	stopsWork   = "stops"
	foundWork   = "found"
	stagedWork  = "staged"
	historyWork = "history"
)

func newStepsWriter(steps *Steps, script Script, options Options) *stepsWriter {
	options.Tmp, options.Previous, options.Layout = Table{}, Table{}, CTELayout
	w := &stepsWriter{
		writer: newWriter(&Load{Target: script.Base, Params: steps.Params, ParamChecks: steps.ParamChecks}, options),
		steps:  steps, file: script.File, names: map[Relation]Table{}, direct: map[Work]Table{}, alias: "t", legacy: options.Legacy,
	}
	for _, r := range steps.Results {
		w.results = append(w.results, w.plan(r))
	}
	for slices.ContainsFunc(steps.Results, func(r Result) bool { return slices.Contains(r.columnNames(), w.alias) }) {
		w.alias += "_"
	}
	for _, block := range steps.Blocks {
		for _, fill := range block.Fills {
			name := string(fill.Table)
			if strings.HasPrefix(name, lastingWork) || slices.Contains([]string{stopsWork, foundWork, stagedWork, historyWork}, name) {
				name = "_" + name
			}
			w.names[fill.Table] = script.Base.Work(name)
		}
	}
	w.planDirectFills()
	return w
}

func (w *stepsWriter) plan(r Result) result {
	suffix := "_" + r.Table.Name
	switch {
	case slices.ContainsFunc(w.steps.Results, func(other Result) bool { return other.Table.Name == r.Table.Name && other.Table != r.Table }):
		suffix = "_" + r.Table.Database + r.Table.DatabaseVar + "_" + suffix
	case r.Table.Name == w.Target.Name:
		suffix = ""
	}
	planned := result{Result: r, next: w.Target.Work(lastingWork + "next" + suffix), prev: w.Target.Work(lastingWork + "prev" + suffix)}
	if r.Partitions > 0 {
		planned.KeepsOld = false
		return planned
	}
	planned.appends = r.KeepsOld && r.Except.IsZero() && !w.KeepPrevious && !w.isHistory(r.Table)
	switch {
	case !planned.appends && (r.Read != nil || r.KeepsOld || w.KeepPrevious):
		planned.copied = r.columnNames()
	case r.Read != nil:
		// The first column is always there, so that the rows can be counted.
		planned.copied = slices.DeleteFunc(r.columnNames(), func(name string) bool { return name != r.Columns[0].Name && !slices.Contains(r.Read, name) })
	}
	if planned.copied != nil {
		w.names[r.Table] = planned.prev
	}
	return planned
}

func (w *stepsWriter) isHistory(table Table) bool {
	return w.steps.History != nil && w.steps.History.Target == table
}

// isSealed reports whether the script has to remember its runs. One that only replaces tables which it does not read
// can simply be run again.
func (w *stepsWriter) isSealed() bool {
	return w.steps.History != nil || slices.ContainsFunc(w.results, result.dependsOnOld)
}

// planDirectFills saves the copy of a work table that holds all of a result.
func (w *stepsWriter) planDirectFills() {
	for _, r := range w.results {
		isShared := slices.ContainsFunc(w.results, func(other result) bool { return other.Rows == r.Rows && other.Table != r.Table })
		if w.isSealed() && !r.KeepsOld && r.Partitions == 0 && !isShared && !w.checksTimes(r) {
			w.direct[r.Rows], w.names[r.Rows] = r.next, r.next
		}
	}
	if w.isSealed() || len(w.results) != 1 || w.results[0].Partitions > 0 || w.checksTimes(w.results[0]) || len(w.steps.Blocks) == 0 {
		return
	}
	r, last := w.results[0], w.steps.Blocks[len(w.steps.Blocks)-1]
	if len(last.Fills) > 0 && last.Fills[len(last.Fills)-1].Table == r.Rows && !slices.ContainsFunc(last.Stops, func(s Stop) bool { return reads(s.Rows, r.Rows) }) {
		w.direct[r.Rows] = r.Table
	}
}

// companion names another of the script's files.
func (w *stepsWriter) companion(name string) string {
	if _, suffix, numbered := strings.Cut(w.file, "-"); numbered {
		return strings.TrimSuffix(name, ".hql") + "-" + suffix
	}
	return name
}

func (w *stepsWriter) scripts(withText bool) (*StepScripts, error) {
	if err := w.validateSteps(); err != nil {
		return nil, err
	}
	scripts := &StepScripts{Hivevars: mapped(w.params(), func(p Param) string { return p.Name })}
	add := func(wanted bool, name string, write func() string) {
		if file := (File{Name: name}); wanted {
			if withText {
				file.Text = write()
			}
			scripts.Files = append(scripts.Files, file)
		}
	}
	if withText {
		scripts.Blocks = w.blocks()
	}
	history := w.historyWriter()
	add(true, w.companion(DDLFile), w.stepsDDL)
	add(true, w.file, func() string { return w.stepsScript(scripts.Blocks) })
	add(w.isSealed(), w.companion(PublishFile), w.stepsPublishScript)
	add(w.KeepPrevious || slices.ContainsFunc(w.results, func(r result) bool { return r.appends }), w.companion(RollbackFile), w.stepsRollbackScript)
	if history != nil && len(history.Keys) > 0 && !history.Current.IsZero() {
		add(true, CheckFile, history.checkScript)
		add(true, ReconcileFile, history.reconcileScript)
	}
	return scripts, nil
}

// maxTableName is the longest name that the metastore of Hive 2.3 holds.
const maxTableName = 128

func (w *stepsWriter) validateSteps() error {
	errs := []error{w.validateOptions()}
	tables := []Table{w.sealTable()}
	for _, r := range w.results {
		errs, tables = append(errs, validateNames(r.columnNames())), append(tables, r.Table, r.next, r.prev)
	}
	for i, table := range tables {
		errs = append(errs, CheckTableName(table.Name), CheckTableName(cmp.Or(table.DatabaseVar, table.Database, "default")))
		if len(table.Name) > maxTableName {
			errs = append(errs, fmt.Errorf("the name of the table %s is longer than Hive allows", table.plain()))
		}
		if slices.ContainsFunc(tables[:i], table.mayBe) {
			errs = append(errs, fmt.Errorf("%s may be named for two purposes, and one would overwrite the other", table.plain()))
		}
	}
	for _, p := range w.Params {
		errs = append(errs, CheckTableName(p.Name))
	}
	return cmp.Or(errs...)
}

// mayBe reports whether two names can mean one table, as a bare name and one with a database can.
func (t Table) mayBe(other Table) bool {
	return strings.EqualFold(t.Name, other.Name) && (strings.EqualFold(t.database(), other.database()) || t.database() == "" || other.database() == "")
}

func reads(query Relation, table Work) bool {
	found := false
	visit(query, func(part Relation) { found = found || part == Relation(table) })
	return found
}

// resolved gives a query the names of the script's own tables.
func (w *stepsWriter) resolved(query Relation) Relation {
	return rewritten(query, func(part Relation) Relation {
		switch part.(type) {
		case Table, Work:
			if own, ok := w.names[part]; ok {
				return own
			}
		}
		return part
	})
}

// unused lengthens a name until no column has it.
func (r Result) unused(name string) string {
	for slices.Contains(r.columnNames(), name) {
		name += "_"
	}
	return name
}
