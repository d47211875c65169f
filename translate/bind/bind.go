// Package bind resolves the names of a program: tables, views, aliases, columns and stars, and gives them types.
//
// Most scripts come without table definitions, so a run is bound again for as long as binding teaches something about
// the tables it uses: first from what is certain, then from guesses, each of which leaves a note on its step.
package bind

import (
	"fmt"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// maxPasses bounds the passes of one phase, and so how far a fact travels against the order of the steps.
const maxPasses = 12

// phase says how bold a pass is. Better evidence gets its turn first.
type phase uint8

const (
	certainties phase = iota
	guesses
	// wildGuesses also names the columns of inserts that hold nothing but constants.
	wildGuesses
)

// Project returns a bound copy of a project. In it:
//
//   - a table has one name and one definition, and views are Derived relations;
//   - every relation has an alias, which differs from all those that its query can see;
//   - every Column has its Table, and its Type if that is known; there is no Star and no Using;
//   - every Item has a unique name, and ORDER BY holds values, not aliases or positions;
//   - inserts name their columns, including those that a default fills. One that copies * between two tables of
//     which no column is known names none, and selects a constant.
//
// What cannot be resolved becomes a Refused expression or a blocking note. Shared queries stay shared.
func Project(project *program.Project) *program.Project {
	tables := newCatalogue(project)
	bound, unbound := &program.Project{Jobs: project.Jobs}, slices.Clone(project.Runs)
	runs := make([]boundRun, len(unbound))
	for current := certainties; current <= wildGuesses; current++ {
		for pass, busy := 0, true; busy && pass < maxPasses; pass++ {
			busy = false
			for i, run := range unbound {
				if !runs[i].stale(current) {
					continue
				}
				if runs[i], busy = bindRun(tables, run, current), true; runs[i].infers {
					runs[i].run = nil
				}
			}
		}
	}
	// A run that infers was bound only for what it teaches, so that the project is never in memory twice.
	for i, run := range runs {
		if run.infers {
			run = bindRun(tables, unbound[i], run.phase)
		}
		bound.Runs, unbound[i], runs[i] = append(bound.Runs, run.run), nil, boundRun{}
	}
	bound.Tables = tables.definitions()
	return bound
}

// revision counts the changes to something that is still being learned.
type revision int

type boundRun struct {
	run   *program.Run
	phase phase
	// postponed says that a bolder phase has something to settle.
	postponed bool
	// infers says that the run uses a table which has no DDL.
	infers bool
	saw    map[*revision]revision
}

func (r boundRun) stale(current phase) bool {
	if r.saw == nil || r.postponed && r.phase < current {
		return true
	}
	for watched, seen := range r.saw {
		if *watched != seen {
			return true
		}
	}
	return false
}

// binder makes one pass over one run.
type binder struct {
	boundRun
	tables    *catalogue
	types     program.Typer
	variables map[string]program.Type
	// origins leads from a bound column to its table column, if that is a time or its type is still being learned.
	origins map[*program.Column]*column
	// columns lets equal reads share a node, since they are most of a project's memory.
	columns map[columnRead]*program.Column
	shared  map[program.Query][]*result
	// layouts holds the columns that the latest CREATE TABLE AS of the run gave a table.
	layouts map[*table][]string
	// inlining holds the views that are being inlined, outermost first.
	inlining []*program.View
	step     *program.Header
	target   *table
	// block collects what the innermost query, or the step, has met.
	block *result
}

func bindRun(tables *catalogue, run *program.Run, current phase) boundRun {
	b := &binder{
		boundRun:  boundRun{phase: current, saw: map[*revision]revision{}},
		tables:    tables,
		variables: map[string]program.Type{},
		origins:   map[*program.Column]*column{},
		columns:   map[columnRead]*program.Column{},
		layouts:   map[*table][]string{},
		shared:    map[program.Query][]*result{},
	}
	b.run = &program.Run{Name: run.Name, File: run.File, Form: run.Form, After: run.After, Steps: b.steps(run.Steps, nil)}
	return b.boundRun
}

// watch has the run bound again if the revision moves on.
func (b *binder) watch(r *revision) {
	if _, ok := b.saw[r]; !ok {
		b.saw[r] = *r
	}
}

// postpones reports whether a decision has to wait for a bolder phase.
func (b *binder) postpones(until phase) bool {
	b.postponed = b.postponed || b.phase < until
	return b.phase < until
}

// note is a finding that has no place yet: a shared query passes its notes to every step that reads it.
type note struct {
	code    finding.Code
	message string
	// column is what the message is about, if it is one of several that may be told together.
	column  string
	subject finding.Subject
}

func (b *binder) note(code finding.Code, format string, args ...any) {
	b.block.add(note{code: code, message: fmt.Sprintf(format, args...)})
}

func (b *binder) noteGuess(column string, chosen *relation) {
	b.block.add(note{code: finding.GuessedColumn, column: column, message: fmt.Sprintf("of several tables that might, %s was taken to have ", chosen)})
}

func (r *result) add(n note) {
	if !slices.Contains(r.notes, n) && (len(r.notes) < maxNotes || n.code.At(finding.Place{}, "").Effect() == finding.Blocks) {
		r.notes = append(r.notes, n)
	}
}

// maxNotes bounds the guesses that are listed for one step.
const maxNotes = 100

func (b *binder) refuse(code finding.Code, format string, args ...any) program.Expr {
	return &program.Refused{Finding: code.At(b.step.Place, fmt.Sprintf(format, args...))}
}

// unique returns name, numbered if it is taken.
func unique(name string, taken func(string) bool) string {
	candidate := name
	for n := 2; taken(candidate); n++ {
		candidate = fmt.Sprintf("%s_%d", name, n)
	}
	return candidate
}
