// Package derive reads a mapping off a trace: what happens to a key that is new, unchanged, changed, gone, or back.
// Whatever the trace shows that no slot can hold is a finding.
package derive

import (
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/term"
	"scd2hive/translate/scd2/trace"
)

// Result is what a trace came to.
type Result struct {
	// Mapping is a guess, or nil, if a finding blocks.
	Mapping  *mapping.Mapping
	Findings []finding.Finding
	// NoHistory says that the job keeps no versions.
	NoHistory bool
	// KeyProven says that a new key gets one row, and that a changed one is closed and inserted, by the key alone.
	KeyProven bool
	// Refined is set if the trace contradicts its model, and says which model to try instead.
	Refined *trace.Model
}

// Context is what the derivation needs to know beyond the trace.
type Context struct {
	Steps  []program.Step
	Tables func(program.TableName) *program.Table
	// Absorbed are the steps that became part of the source query.
	Absorbed []*program.Header
	// Deliberate says that the end or the flag is plainly bookkeeping: it has a sentinel, or the job tests it.
	Deliberate bool
	// AlsoOpen is another value of the end that the job takes for open, if any.
	AlsoOpen *program.Literal
	// FromIsSure says that more than its value speaks for the model's From.
	FromIsSure bool
}

// values are terms for the target's columns, in order; nil where a column is left as it is.
type values []*term.Term

type deriver struct {
	*trace.Trace
	Context
	Result
	own []*trace.Row
	// tested is Trace.Tested as the job left it.
	tested map[string]bool
	// required are the source's values that are taken not to be NULL: the key and the dates.
	required []*term.Atom
	// granted fixes what is taken for granted of a key that the source has, such as not being listed as deleted.
	// living fixes the current row's constant columns.
	granted, living logic.Values

	// filter says which source rows are loaded, and changed when a matched one opens a version.
	filter, changed logic.Formula
	// knownOnly says that only keys with a current row are loaded.
	knownOnly bool
	// versioned is where the job itself both closes and inserts.
	versioned          logic.Formula
	newKey, newVersion values
	closing            values
	// unmatched is newKey for a job that treats a returning key otherwise, and counted the columns that count a key's rows.
	unmatched  values
	counted    []int
	keys       []keyPair
	change     change
	overwrites []overwrite
	deletion   deletion
	// scope holds the tests by which the job keeps to its own rows of a shared table.
	scope []*term.Term
	marks []string
	// hashes gives the columns behind each stored hash; for unseenHashes they are not known.
	hashes       map[string][]string
	unseenHashes []string
}

func newDeriver(t *trace.Trace, context Context) *deriver {
	return &deriver{
		Trace: t, Context: context, Result: Result{Findings: slices.Clone(t.Findings)}, tested: maps.Clone(t.Tested),
		hashes: map[string][]string{}, living: logic.Values{}, granted: logic.Values{},
	}
}

// Derive reads the mapping off a trace.
func Derive(t *trace.Trace, context Context) Result {
	d := newDeriver(t, context)
	for _, pass := range []func(){
		d.checkSource, d.assumeRequired, d.checkKeepsHistory, d.checkIndependence, d.findList, d.findNewKey, d.findKeys, d.findChange, d.noteKeyProven, d.checkPurge,
		d.findDeletes, d.findComparisons, d.checkOtherKeys, d.findOverwrites, d.checkClosedRows, d.checkEarlierVersions, d.checkOtherStates, d.checkReturn, d.checkSecondRow,
		d.checkDates, d.checkRest, d.replaceHashes, d.assemble,
	} {
		if d.stopped() {
			break
		}
		pass()
	}
	if d.Exhausted {
		d.note(finding.LimitExceeded, nil, "the load's conditions combine in more ways than can be followed")
	}
	if d.blocked() && !d.NoHistory {
		d.Mapping = d.guess()
	}
	return d.Result
}

func (d *deriver) noteKeyProven() {
	d.KeyProven = d.versioned != logic.False && !slices.ContainsFunc(d.Result.Findings, func(f finding.Finding) bool {
		return f.Code == finding.CloseInsertDisagree || f.Code == finding.NeverReopens
	})
}

func (d *deriver) blocked() bool { return finding.Gravest(d.Result.Findings) == finding.Blocks }

func (d *deriver) stopped() bool {
	return d.blocked() || d.NoHistory || d.Refined != nil || d.Exhausted
}

// note adds a finding. With no step it points at the first write on the target.
func (d *deriver) note(code finding.Code, step *program.Header, message string, columns ...string) {
	if step == nil && len(d.Writes) > 0 {
		step = d.Writes[0].Step
	}
	found := trace.At(code, step, message)
	found.Columns = columns
	d.Result.Findings = append(d.Result.Findings, found)
}

func (d *deriver) refine(change func(model *trace.Model)) {
	model := d.Model
	change(&model)
	d.Refined = &model
}

func (d *deriver) name(i int) string { return d.Table.Columns[i].Name }

func (d *deriver) old(column string) *term.Term { return d.Current.Before[d.Index[column]] }

// of returns a column's term, or nil if the column is unnamed.
func (d *deriver) of(row values, column string) *term.Term {
	if i, ok := d.Index[column]; ok && row != nil {
		return row[i]
	}
	return nil
}

// refuse says why a term cannot go into a slot.
func (d *deriver) refuse(t *term.Term, step *program.Header, code finding.Code, what string) {
	if unknown := t.Leaves(term.Unknown); len(unknown) > 0 {
		leaf := unknown[0]
		refusal, refused := d.Refusals[leaf]
		switch {
		case refused:
			d.Result.Findings = append(d.Result.Findings, refusal)
		case leaf.Reason == trace.Carried:
			d.note(finding.DependentIterations, step, what+" depends on "+leaf.Reason)
		default:
			d.note(code, step, what+" depends on "+leaf.Reason)
		}
		return
	}
	switch {
	case t.OtherKey != 0:
		d.note(finding.NoKey, step, what+" depends on the rows of other keys")
	case t.Reads&term.KeyList != 0:
		d.note(finding.SeveralSources, step, what+" comes from a second source: "+t.String())
	case t.Reads&term.Closed != 0:
		d.note(code, step, what+" depends on the key's closed versions")
	default:
		d.note(code, step, what+" fits no slot of the template: "+t.String())
	}
}

func (d *deriver) refuseAtom(atom *term.Atom, what string) {
	if atom.Kind == term.Exists {
		d.note(finding.SeveralSources, d.firstList(), what+" depends on the rows of a second table")
		return
	}
	d.refuse(d.Test(atom), atom.Step, finding.UnfitPredicate, what)
}

func (d *deriver) firstList() *program.Header {
	if len(d.Lists) == 0 {
		return nil
	}
	return d.Lists[0].Step
}

// fits reports whether the formulas read only what is allowed, and refuses them if not.
func (d *deriver) fits(allowed term.Reads, what string, list ...logic.Formula) bool {
	allowed |= term.Clock | term.Param | term.Query | term.Settled
	atoms := d.Atoms(list...)
	// A test says more about the cause than the existence of a row does.
	for _, atom := range slices.Backward(atoms) {
		if atom.Reads()&^allowed != 0 {
			d.refuseAtom(atom, what)
			return false
		}
	}
	return true
}
