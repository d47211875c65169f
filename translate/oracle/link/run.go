package link

import (
	"fmt"
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

const (
	// MaxGrowth is how many nodes inlining may add to the runs of one file.
	MaxGrowth = 2_000_000
	// nodesPerByte is what a file may come to on top of that, and leastAllowance what a statement always may.
	nodesPerByte, leastAllowance = 10, 5000
	// MaxCallDepth is how deep calls and dynamic SQL may nest.
	MaxCallDepth = 64
	// maxStatementDepth bounds the nesting of statements, which each ELSIF and each call adds to.
	maxStatementDepth = 2000
	// maxRelations is how many tables one query block may join.
	maxRelations = 500
	// maxNotes bounds the notes of one step, unless a further one is graver.
	maxNotes = 20
	// stepWeight is what a statement counts for towards MaxGrowth.
	stepWeight = 40
)

// run is the state of making one program.Run.
type run struct {
	context
	library *Library
	host    *Host
	inlined inlined
	// root is the routine that the run is of, if it is of one.
	root *routine
	// outsideSteps says that a query is being read on its own, with no step ahead of it.
	outsideSteps bool

	// steps is the list being added to. prologue sets up package variables.
	steps, prologue []program.Step
	// tables are those that dynamic SQL creates, and scratch tables.
	tables []*program.Table
	// created holds the columns that CREATE TABLE last gave each table.
	created map[program.TableName][]program.ColumnDef
	// setOutside holds, for each parameter that stands for an OUT argument, the unseen procedure that sets it.
	setOutside map[string]string
	// creations are the steps of CREATE TABLE that a handler guards, and dropped holds the tables that the run drops.
	creations map[*program.Truncate]bool
	dropped   map[string]bool
	// moved holds the tables whose partitions the run has split or merged.
	moved map[string]bool
	// namesakes holds the other name under which a table goes for now.
	namesakes map[program.TableName]string
	// schema is the one that the session has chosen, and schemas holds that in which each bare name was first used.
	schema  string
	schemas map[string]string
	// drawnWith holds the arguments with which each unseen function has drawn numbers.
	drawnWith map[string][]string
	// notes await the next step.
	notes []finding.Finding
	// shown holds the texts of statements without their secrets.
	shown map[*syntax.Source]string

	region *region
	// learned lists, in order, the regions in which the texts of variables and the queries of cursors hold.
	learned   []**region
	variables map[string]*variable
	serials   int
	taken     map[string]int
	packages  map[*unit]*env
	outsiders map[string]*variable
	hivevars  map[string]string
	holes     map[string]hole
	// paramTexts holds the literal that a script passes for a parameter, for use within names.
	paramTexts map[string]string
	dateFormat string

	// written lists the bare names of the tables written so far; those from committed on could be rolled back.
	written   []string
	committed int
	// uncommitted holds the writes that a rollback would undo.
	uncommitted []program.Step
	// fleeting lists the tables written since the last commit that a commit empties.
	fleeting []program.TableName
	lastSQL  sqlKind
	// appending holds the elements of collections that are being set, and jumps counts all jumps so far.
	appending []*newElement
	jumps     int
	// unnamed is a TRUNCATE of a table whose name is not known, until an insert suggests one.
	unnamed *deferred
	// allowance is what is left of the growth that the run's file may come to.
	allowance *int
}

// context is the part of a run's state that follows the nesting of the code. It is saved and restored by value.
type context struct {
	file   *File
	job    string
	source *syntax.Source
	// pinned is the place of all statements within dynamic or embedded SQL.
	pinned *finding.Place
	depth  int
	// callers are the jobs that have called their way to this one.
	callers []finding.Place

	env   *env
	frame *frame
	// blockExit is where RETURN leads outside any routine.
	blockExit *target
	loops     []*loop
	labels    []label
	handlers  *guarded
	// handling is the exception whose handler is being read.
	handling string
	// recovers says that the handler is part of a night that ends well, as that of a lookup which may find nothing is.
	recovers  bool
	including []*File
	// reserved are the aliases that a query must leave alone, since values from around it mention them.
	reserved []string
	examples examples
	// using gives the binds of dynamic SQL, and event is the event of the trigger being read.
	using func(*query.Bind) program.Expr
	event string
	// hoisting says that a function's steps may run ahead of the statement that calls it.
	hoisting bool
	// unrolling says that the passes of a loop are being spelled out.
	unrolling bool
	// evaluating says that PL/SQL is working out a value. Unlike in SQL, a function may then write tables.
	evaluating bool
}

// sqlKind tells apart the statements after which SQL%ROWCOUNT means different things.
type sqlKind uint8

const (
	// otherSQL is also a commit, which resets the count, and a loop, over which a FORALL sums it.
	otherSQL sqlKind = iota
	writeSQL
	selectSQL
)

// region is a branch or a loop's body. What was learned within it holds no longer once it is closed.
type region struct {
	parent *region
	closed bool
	// loops counts the loops that the region is in.
	loops int
	// executes says that a loop runs dynamic SQL, and stale that it changes text which was taken as known.
	executes, stale bool
	// journal holds what was known before a branch of each variable that it has touched.
	journal map[*variable]knowledge
	touched []*variable
}

func (l *Library) newRun(file *File, job string) *run {
	return &run{
		allowance: file.allowance(),
		context:   context{file: file, job: job, source: &syntax.Source{}, env: &env{}},
		library:   l, inlined: newInlined(), region: &region{},
		variables: map[string]*variable{}, taken: map[string]int{}, packages: map[*unit]*env{}, outsiders: map[string]*variable{},
		hivevars: map[string]string{}, holes: map[string]hole{}, paramTexts: map[string]string{}, shown: map[*syntax.Source]string{}, moved: map[string]bool{},
		setOutside: map[string]string{}, creations: map[*program.Truncate]bool{}, dropped: map[string]bool{},
		created: map[program.TableName][]program.ColumnDef{}, namesakes: map[program.TableName]string{}, schemas: map[string]string{},
	}
}

// complete returns the finished steps of a whole run.
func (r *run) complete(body func()) []program.Step {
	steps := r.collect(body)
	steps = flatten(append(r.prologue, steps...))
	r.withoutSetUp(steps)
	r.library.hideUnused(steps)
	return steps
}

// collect returns the steps that body emits.
func (r *run) collect(body func()) []program.Step {
	outer := r.steps
	defer func() { r.steps = outer }()
	r.steps = nil
	body()
	return r.steps
}

// branch collects steps that may not run, or, in a loop, may run many times.
func (r *run) branch(isLoop bool, body func()) []program.Step {
	inner := &region{parent: r.region, loops: r.region.loops}
	if isLoop {
		inner.loops++
	}
	r.region = inner
	defer func() { inner.closed, r.region = true, inner.parent }()
	steps := r.collect(body)
	if isLoop {
		r.lastSQL = otherSQL
	}
	if inner.executes && inner.stale {
		annotate(steps, r.finding(finding.DynamicSQL, "the text of a statement changes from one pass of the loop to the next"))
	}
	return steps
}

func (r *run) place() finding.Place {
	if r.pinned != nil {
		return *r.pinned
	}
	return finding.Place{File: r.file.path, Line: r.source.Line, Job: r.job}
}

// placed completes a finding of the parser, which knows only the line.
func (r *run) placed(f finding.Finding) finding.Finding {
	line := f.Place.Line
	if f.Place = r.place(); r.pinned == nil && line > 0 {
		f.Place.Line = line
	}
	if f.Excerpt == "" {
		f.Excerpt = r.text()
	}
	f.Excerpt = shortened(f.Excerpt)
	return f
}

func shortened(text string) string {
	const maxExcerpt = 400
	count := 0
	for at := range text {
		if count++; count > maxExcerpt {
			return text[:at] + " …"
		}
	}
	return text
}

func (r *run) finding(code finding.Code, format string, args ...any) finding.Finding {
	return r.placed(code.At(finding.Place{}, lex.Spell(fmt.Sprintf(format, args...))))
}

func (r *run) note(code finding.Code, format string, args ...any) {
	r.addNotes(r.finding(code, format, args...))
}

func (r *run) noteAbout(subject finding.Subject, code finding.Code, format string, args ...any) {
	r.addNotes(r.finding(code, format, args...).About(subject))
}

func (r *run) addNotes(notes ...finding.Finding) {
	for _, note := range notes {
		enough := len(r.notes) >= maxNotes && note.Effect() <= finding.Gravest(r.notes)
		if !enough && !slices.ContainsFunc(r.notes, func(f finding.Finding) bool { return f.Message == note.Message }) {
			r.notes = append(r.notes, note)
		}
	}
}

func (r *run) refused(code finding.Code, format string, args ...any) program.Expr {
	return &program.Refused{Finding: r.finding(code, format, args...)}
}

// refusal is the panic that abandons a statement.
type refusal struct {
	finding finding.Finding
	// whole abandons all the statements around it too.
	whole bool
}

func (r *run) refuse(code finding.Code, format string, args ...any) {
	panic(refusal{finding: r.finding(code, format, args...)})
}

// try runs body, restores the context, and returns the finding with which body was refused, if it was.
func (r *run) try(body func()) (why *finding.Finding) {
	saved := r.context
	if r.depth++; saved.depth == 0 {
		*r.allowance = max(*r.allowance, leastAllowance)
	}
	defer func() {
		r.context = saved
		if failure := recover(); failure != nil {
			refused, ours := failure.(refusal)
			if !ours || refused.whole && saved.depth > 0 {
				panic(failure)
			}
			why = &refused.finding
		}
	}()
	if r.depth > maxStatementDepth {
		r.refuse(finding.LimitExceeded, "statements nest deeper than %d levels", maxStatementDepth)
	}
	body()
	return nil
}

func (r *run) grow(nodes int) {
	if *r.allowance -= nodes; *r.allowance < 0 {
		panic(refusal{whole: true, finding: r.finding(finding.LimitExceeded,
			"inlining calls, WITH clauses and variables adds more than %d nodes", MaxGrowth)})
	}
}

// weigh counts an expression as growth. Sharing keeps a tree small, but whoever walks it pays for each use.
func (r *run) weigh(e program.Expr) {
	visitor := program.Visitor{OnExpr: func(program.Expr) { r.grow(1) }}
	visitor.Expr(e)
}

// header returns a header for the current statement, which takes over the waiting notes.
func (r *run) header() program.Header {
	header := program.Header{Place: r.place(), Text: r.text(), Notes: r.notes, Comment: r.source.Comment, Callers: r.callers}
	header.DateFormat, r.notes = r.dateFormat, nil
	return header
}

func (r *run) emit(step program.Step) {
	*step.Head() = r.header()
	r.steps = append(r.steps, step)
}

func (r *run) harmless(reason string) { r.emit(&program.Harmless{Reason: reason}) }

// unique returns a name for a variable or a scratch table that the run has not used.
func (r *run) unique(name string) string {
	name = lex.Spell(name)
	for r.taken[name]++; r.taken[name] > 1; r.taken[name]++ {
		name += "_" + strconv.Itoa(r.taken[name])
	}
	return name
}

// deferred holds a place for steps that later statements turn out to need.
type deferred struct {
	program.Header
	steps []program.Step
}

func (r *run) hold() *deferred {
	held := &deferred{}
	r.emit(held)
	return held
}

func flatten(steps []program.Step) []program.Step {
	flat := make([]program.Step, 0, len(steps))
	for _, step := range steps {
		switch s := step.(type) {
		case *deferred:
			flat = append(flat, s.steps...)
			continue
		case *program.If:
			s.Then, s.Else = flatten(s.Then), flatten(s.Else)
		case *program.ForEach:
			s.Body = flatten(s.Body)
		}
		flat = append(flat, step)
	}
	if len(flat) == 0 {
		return nil
	}
	return flat
}

// annotate gives a note to every step that changes a table or a variable.
func annotate(steps []program.Step, note finding.Finding) {
	program.EachStep(steps, func(step program.Step) {
		switch step.(type) {
		case *program.Harmless, *program.If, *program.ForEach:
		default:
			step.Head().Notes = append(slices.Clip(step.Head().Notes), note)
		}
	})
}

// hasEffects reports whether steps may write a table.
func hasEffects(steps []program.Step) bool {
	found := false
	program.EachStep(steps, func(step program.Step) {
		_, writes := program.Written(step)
		opaque, _ := step.(*program.Opaque)
		found = found || writes || opaque != nil && (opaque.WritesUnknown || len(opaque.Mentions) > 0)
	})
	return found
}
