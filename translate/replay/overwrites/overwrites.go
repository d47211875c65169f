// Package overwrites replays the steps form: it runs a job and its program of overwrites on the same made-up rows,
// night after night, and compares every table that the job writes.
//
// It needs no mapping. Columns that the job compares or copies draw their values from one small pool, so that random
// rows pass its joins, and a short search finds values that pass its filters.
package overwrites

import (
	"errors"
	"math/rand/v2"
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/replay/interp"
	"scd2hive/translate/steps"
)

const (
	// A story is some nights, of which each starts from the tables that the one before left.
	stories        = 16
	nightsPerStory = 4
	// maxRows ends a story whose tables have grown, since more rows cost much and show little.
	maxRows = 16
	// maxWork bounds the rows that one replay visits.
	maxWork = 400_000
)

// Check replays bound steps against the program that steps.Rewrite made of them, with the same options.
// It is safe for concurrent use, and the same input gives the same result.
func Check(job []program.Step, ours *steps.Program, options steps.Options) replay.Result {
	result, _ := Explore(job, ours, options, stories)
	return result
}

// Tally counts the nights of a replay by how they ended.
type Tally struct {
	// Alike ended with equal tables, and BothStopped with an error on both sides.
	Alike, BothStopped int
	// Dependent were stopped by a guard on the order of rows, and Failed by a value that only our side could not work out.
	Dependent, Failed int
	// Skipped say nothing: the job failed on a value, or its own result depends on the order of rows.
	Skipped int
}

// Explore is Check with a chosen number of stories. The budget of work grows with it.
func Explore(job []program.Step, ours *steps.Program, options steps.Options, count int) (replay.Result, Tally) {
	r := newReplay(job, ours, options)
	r.budget = maxWork / stories * count
	r.world.search(r.legacy)
	for story := 0; story < count && r.work() < r.budget; story++ {
		if example := r.tell(story); example != nil {
			return replay.Result{Verdict: replay.Differs, Example: example}, r.tally
		}
	}
	switch {
	case r.agreed != nil:
		return replay.Result{Verdict: replay.Agrees, Agreement: r.example(r.agreed, r.judge(r.agreed))}, r.tally
	case r.obstacle != nil && r.tally.Alike == 0:
		return replay.Result{Reason: "no made-up night ran to its end and wrote a row: " + r.obstacle.Error()}, r.tally
	}
	return replay.Result{Reason: "no made-up row gets through the job's joins and filters"}, r.tally
}

type replayer struct {
	world    *world
	legacy   *legacy
	ours     *translation
	comparer *comparer
	budget   int

	tally Tally
	// agreed is the night, among those that ended alike, in which the most statements wrote a row.
	agreed   *night
	covered  int
	obstacle error
}

func newReplay(job []program.Step, ours *steps.Program, options steps.Options) *replayer {
	w := newWorld(job, options.Define)
	r := &replayer{world: w, legacy: newLegacy(job, options.Define), ours: newTranslation(ours, options.Define)}
	var compared []*program.Table
	for _, t := range w.tables {
		published := slices.ContainsFunc(ours.Results, func(result steps.Result) bool { return result.Table.Name == t.def.Name })
		if t.written && !t.def.Temporary && (published || options.Private == nil || !options.Private(t.def.Name)) {
			compared = append(compared, t.def)
		}
	}
	r.comparer = newComparer(compared, steps.Trace(job, options.Define))
	return r
}

func (r *replayer) work() int { return r.legacy.work + r.ours.work }

// tell runs one story, and returns the first difference. Every other story starts from filled tables.
func (r *replayer) tell(number int) *replay.Example {
	story := r.world.story(rand.New(rand.NewPCG(uint64(number), 1)), number%2 == 1, number)
	state := tables{}
	for day := 0; day < nightsPerStory && r.work() < r.budget && state.largest() <= maxRows; day++ {
		r.ours.spaceSequences(state)
		n := story.night(day, state, r.legacy.machine)
		j := r.judge(n)
		switch j.ending {
		case differs:
			n = r.smallest(n)
			return r.example(n, r.judge(n))
		case alike:
			r.tally.Alike++
			if j.covered > r.covered {
				r.agreed, r.covered = n, j.covered
			}
			// Both go on from our tables, whose generated numbers our sequences know of.
			state = j.ours.tables
			continue
		case bothStopped:
			r.tally.BothStopped++
		case dependent:
			r.tally.Dependent++
		case failed:
			r.tally.Failed++
		case skipped:
			r.tally.Skipped++
		}
		r.obstacle = firstError(r.obstacle, j.legacy.err, j.ours.err)
	}
	return nil
}

func firstError(errs ...error) error {
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

type ending uint8

const (
	alike ending = iota
	differs
	bothStopped
	dependent
	failed
	skipped
)

// judgement is one night on both sides.
type judgement struct {
	ending       ending
	legacy, ours outcome
	// table is the first that differs, if the sides both ran to their ends.
	table *program.Table
	// covered counts the statements that wrote a row.
	covered int
}

func (r *replayer) judge(n *night) judgement {
	j := judgement{legacy: r.legacy.run(n), covered: r.legacy.covered()}
	if j.legacy.err != nil && !r.mustStop(j.legacy.err) {
		j.ending = skipped
		return j
	}
	var stop *guardError
	switch j.ours = r.ours.run(n); {
	case j.legacy.err != nil && j.ours.err != nil:
		j.ending = bothStopped
	case errors.Is(j.ours.err, interp.ErrTooMuchWork):
		j.ending = skipped
	case j.ours.err != nil && !errors.As(j.ours.err, &stop):
		j.ending = failed
	case stop != nil && (stop.Kind == steps.DependentPasses || r.legacy.passesOverRows):
		j.ending = dependent
	case j.legacy.err != nil || stop != nil:
		j.ending = differs
	default:
		if j.table = r.comparer.firstDifference(n, j.legacy.tables, j.ours.tables); j.table != nil {
			j.ending = differs
		}
	}
	if j.ending == differs && r.dependsOnOrder(n, j.legacy) {
		j.ending = skipped
	}
	return j
}

// mustStop reports whether the job has failed in a way for which we have a guard.
func (r *replayer) mustStop(err error) bool {
	step := r.legacy.machine.Failed()
	if step == nil || step.Head().Survives != 0 || !errors.Is(err, interp.ErrAborted) && !errors.Is(err, interp.ErrRefused) {
		return false
	}
	// A write that nothing uses is left out, with its errors.
	name, writes := program.Written(step)
	return !writes || r.ours.fills(step, name)
}

// orders is how many other orders of the rows are tried before a difference is taken for ours.
const orders = 40

// dependsOnOrder reports whether the job itself ends otherwise when the rows of its tables lie in another order.
func (r *replayer) dependsOnOrder(n *night, first outcome) bool {
	random := rand.New(rand.NewPCG(1, 1))
	r.legacy.machine.Shuffle(random)
	defer r.legacy.machine.Shuffle(nil)
	for i := range orders {
		shuffled := n.with(func(_ program.TableName, rows []interp.Row) []interp.Row {
			if rows = slices.Clone(rows); i == 0 {
				slices.Reverse(rows)
			} else {
				random.Shuffle(len(rows), func(a, b int) { rows[a], rows[b] = rows[b], rows[a] })
			}
			return rows
		})
		again := r.legacy.run(shuffled)
		if (again.err == nil) != (first.err == nil) || again.err == nil && r.comparer.firstDifference(n, first.tables, again.tables) != nil {
			return true
		}
	}
	return false
}

// smallest takes rows out of a night for as long as the sides still differ.
func (r *replayer) smallest(n *night) *night {
	limit := r.work() + r.budget
	for _, t := range r.world.tables {
		for i := len(n.tables[t.def.Name]) - 1; i >= 0 && r.work() < limit; i-- {
			smaller := n.with(func(name program.TableName, rows []interp.Row) []interp.Row {
				if name != t.def.Name {
					return rows
				}
				return slices.Delete(slices.Clone(rows), i, i+1)
			})
			if r.judge(smaller).ending == differs {
				n = smaller
			}
		}
	}
	return n
}
