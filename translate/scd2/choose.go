package scd2

import (
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/logic"
	"scd2hive/translate/scd2/slice"
	"scd2hive/translate/scd2/trace"
)

// maxWriters bounds the runs that are combined for one table, and maxSets the combinations that are tried.
const (
	maxWriters = 24
	maxSets    = 8
)

// The budget of one table, in steps on decision diagrams. Once it is spent, the load fits no template.
const (
	stepsPerTable  = 1 << 18
	stepsPerColumn = 1 << 10
	// paidColumns bounds the budget, and so the memory of the diagrams.
	paidColumns = 1000
)

// chooser picks, of the runs that write a table, those that make up its load.
type chooser struct {
	*Recogniser
	target program.TableName
	prefer []string
	// runs do more to the table than set it up.
	runs []*slice.Run
	// budget is shared by all the traces of the table.
	budget  *logic.Budget
	renewed bool
}

func newChooser(r *Recogniser, target program.TableName, prefer []string) *chooser {
	c := &chooser{Recogniser: r, target: target, prefer: prefer, budget: budgetFor(r.index.Table(target))}
	for _, run := range r.index.Writers(target) {
		if slices.ContainsFunc(run.Writes(target), func(step program.Step) bool {
			truncate, ok := step.(*program.Truncate)
			return !ok || !truncate.Defines
		}) {
			c.runs = append(c.runs, run)
		}
	}
	return c
}

func (c *chooser) does(run *slice.Run, kind func(program.Step) bool) bool {
	return slices.ContainsFunc(run.Writes(c.target), kind)
}

func (c *chooser) choose() *Load {
	changes := func(run *slice.Run) bool { return c.does(run, slice.ChangesRows) }
	derives := func(run *slice.Run) bool { return c.does(run, slice.AddsRows) && run.MayDerive(c.target) }
	if !slices.ContainsFunc(c.runs, changes) && !slices.ContainsFunc(c.runs, derives) && (len(c.runs) != 1 || !c.index.Mentioned(c.target)) {
		return &Load{Target: c.target, Kind: Plain, Reason: "rows are only inserted or deleted"}
	}
	if len(c.runs) == 1 {
		return c.try(c.runs)
	}
	sets := c.sets()
	if i := slices.IndexFunc(sets, func(set []*slice.Run) bool { return c.isPreferred(set) }); i >= 0 {
		return c.among(c.try(sets[i]), sets[i], sets)
	}
	var best *Load
	var chosen []*slice.Run
	for _, set := range sets {
		if load := c.try(set); best == nil || load.better(best) {
			best, chosen = load, set
		}
		// What a sequence runs is the load, whatever its faults.
		if best.sound() || best.Kind == SCD2 && chosen[0].Form == program.SequenceJob {
			break
		}
	}
	if rest := c.supplements(chosen, best.Fits()); len(rest) > 0 && (best.sound() || best.Kind == SCD2 && !best.Fits()) {
		if whole := c.try(c.inOrder(slices.Concat(chosen, rest))); whole.sound() || !best.Fits() && whole.Kind == SCD2 {
			best, chosen = whole, slices.Concat(chosen, rest)
		}
	}
	return c.among(best, chosen, sets)
}

func (c *chooser) isPreferred(set []*slice.Run) bool {
	count := 0
	for _, run := range c.runs {
		if slices.Contains(c.prefer, run.Name) {
			count++
		}
	}
	return count == len(set) && !slices.ContainsFunc(set, func(run *slice.Run) bool { return !slices.Contains(c.prefer, run.Name) })
}

// supplements returns the uncalled procedures that change the table without being a load, such as one for deletions.
// Where no template fits, no trace can reject one, so one that seems to be another version of the load is passed over.
func (c *chooser) supplements(chosen []*slice.Run, fits bool) []*slice.Run {
	if chosen[0].Form == program.SequenceJob {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(c.runs), func(run *slice.Run) bool {
		switch changes, adds := c.does(run, slice.ChangesRows), c.does(run, slice.AddsRows); {
		case slices.Contains(chosen, run) || run.Form != chosen[0].Form || run.File != chosen[0].File:
			return true
		case fits:
			return !changes
		default:
			return run.Form != program.ProcedureJob || changes == adds || c.does(run, slice.Empties) || adds && !run.PicksNewRows(c.target) ||
				slices.ContainsFunc(chosen, func(other *slice.Run) bool { return c.alike(run, other) })
		}
	})
}

// try recognises one set of runs, and reads it in other ways if the plain one fails.
func (c *chooser) try(runs []*slice.Run) *Load {
	request := slice.Request{Target: c.target, Runs: runs, Prefer: c.prefer}
	load := c.attempt(request)
	if load.readsEmpty && !load.sound() {
		meant := request
		meant.AssumeTarget = true
		if other := c.attempt(meant); other.sound() {
			return other
		}
	}
	if load.Kind == SCD2 && load.blocked() {
		doubled := request
		doubled.AssumeNumberTable = true
		if other := c.attempt(doubled); other.sound() {
			return other
		}
	}
	if slices.ContainsFunc(load.Findings, func(f finding.Finding) bool { return f.Code == finding.SeveralSources }) {
		folded := request
		folded.AssumeFolded = true
		if other := c.attempt(folded); other.Kind == SCD2 && !other.blocked() {
			return other
		}
	}
	if load.Kind == SCD2 && load.blocked() && load.borrowed {
		if request.StayInRuns = true; !c.renewed {
			// The borrowed queries may be what has used the budget up.
			c.renewed, c.budget = true, budgetFor(c.index.Table(c.target))
		}
		if other := c.attempt(request); other.better(load) {
			load = other
		}
	}
	if load.Kind >= Upsert && !load.sound() && runs[0].HasTestData() {
		request.SkipEdits = true
		if other := c.attempt(request); other.Kind == SCD2 && !other.blocked() && other.better(load) {
			load = other
		}
	}
	if writes := runs[0].Writes(c.target); load.Kind >= Upsert && !load.sound() && runs[0].Form == program.ScriptJob && len(writes) > 1 {
		request.SkipFirst = true
		if other := c.attempt(request); other.Kind == SCD2 && !other.blocked() && other.better(load) &&
			!slices.ContainsFunc(other.Findings, func(f finding.Finding) bool {
				return f.Code == finding.NeverReopens || f.Code == finding.NoNewKeys || f.Code == finding.KnownKeysOnly
			}) {
			load = other
		}
	}
	return load
}

func budgetFor(table *program.Table) *logic.Budget {
	return &logic.Budget{Left: stepsPerTable + stepsPerColumn*min(len(table.Columns), paidColumns)}
}

// sets returns the combinations of runs that could be the load, likeliest first.
func (c *chooser) sets() (sets [][]*slice.Run) {
	var parts []*slice.Run
	for _, sequences := range []bool{true, false} {
		for _, run := range c.runs {
			switch {
			case run.Form == program.SequenceJob != sequences:
			case c.does(run, slice.ChangesRows) && c.does(run, slice.AddsRows):
				sets = append(sets, []*slice.Run{run})
				if !sequences && run.Form != program.StageJob {
					parts = append(parts, run)
				}
			default:
				parts = append(parts, run)
			}
		}
	}
	parts = slices.DeleteFunc(parts, func(run *slice.Run) bool { return !c.does(run, slice.ChangesRows) && !c.does(run, slice.AddsRows) })
	parts = parts[:min(len(parts), maxWriters)]
	combined := c.withoutAlike(parts)
	if len(parts) > 0 && parts[0].Form == program.StageJob {
		combined = append(combined, parts)
	} else {
		combined = slices.Insert(combined, 0, parts)
	}
	for _, set := range combined {
		if set = c.inOrder(set); len(set) > 0 && !slices.ContainsFunc(sets, func(other []*slice.Run) bool { return slices.Equal(other, set) }) {
			sets = append(sets, set)
		}
	}
	return sets[:min(len(sets), maxSets)]
}

// withoutAlike splits runs into sets in which no two make the same kind of write.
func (c *chooser) withoutAlike(runs []*slice.Run) (sets [][]*slice.Run) {
	var kinds [][]*slice.Run
	for _, run := range runs {
		i := slices.IndexFunc(kinds, func(kind []*slice.Run) bool { return c.alike(kind[0], run) })
		if i < 0 {
			i, kinds = len(kinds), append(kinds, nil)
		}
		kinds[i] = append(kinds[i], run)
	}
	for n := 0; slices.ContainsFunc(kinds, func(kind []*slice.Run) bool { return n < len(kind) }); n++ {
		var set []*slice.Run
		for _, kind := range kinds {
			set = append(set, kind[min(n, len(kind)-1)])
		}
		sets = append(sets, set)
	}
	return sets
}

func (c *chooser) alike(a, b *slice.Run) bool {
	updated := func(run *slice.Run) (columns []string) {
		for _, step := range run.Writes(c.target) {
			for _, assignment := range slice.Assignments(step) {
				columns = append(columns, assignment.Column)
			}
		}
		return slices.Compact(slices.Sorted(slices.Values(columns)))
	}
	return c.does(a, slice.AddsRows) == c.does(b, slice.AddsRows) && slices.Equal(updated(a), updated(b))
}

// inOrder keeps procedures of one file as they are written. Otherwise rows are closed before others are inserted.
func (c *chooser) inOrder(runs []*slice.Run) []*slice.Run {
	ordered := slices.DeleteFunc(slices.Clone(c.runs), func(run *slice.Run) bool { return !slices.Contains(runs, run) })
	if slices.ContainsFunc(runs, func(run *slice.Run) bool { return run.File != runs[0].File || run.Form != program.ProcedureJob }) {
		slices.SortStableFunc(ordered, func(a, b *slice.Run) int {
			return points(!c.does(a, slice.ChangesRows), 1) - points(!c.does(b, slice.ChangesRows), 1)
		})
	}
	return ordered
}

// among lists what else writes the table.
func (c *chooser) among(load *Load, chosen []*slice.Run, sets [][]*slice.Run) *Load {
	if load.Kind != SCD2 {
		return load
	}
	own := slice.Print(load.Steps)
	var others []*slice.Run
	for _, run := range c.runs {
		if !slices.Contains(chosen, run) && (len(chosen) > 1 || len(others) >= maxWriters || slice.Print(c.index.Cut(slice.Request{Target: c.target, Runs: []*slice.Run{run}}).Steps) != own) {
			others = append(others, run)
		}
	}
	if len(others) == 0 {
		return load
	}
	code := finding.OtherWriters
	if chosen[0].Form == program.SequenceJob && !slices.ContainsFunc(others, func(run *slice.Run) bool { return run.Form != program.StageJob || !c.repeats(run, load) }) {
		code = finding.UnsequencedJobs
	}
	load.Findings = append(load.Findings, trace.At(code, others[0].Writes(c.target)[0].Head(),
		c.target.String()+" is also written by "+strings.Join(names(others[:min(len(others), maxWriters)]), ", ")))
	for _, set := range sets {
		if !slices.ContainsFunc(set, func(run *slice.Run) bool { return slices.Contains(chosen, run) }) {
			load.Alternatives = append(load.Alternatives, names(set))
		}
	}
	return load
}

// repeats reports whether a run is another version of a load or of a part of it: it applies the same delta, or it
// closes and inserts from the same tables.
func (c *chooser) repeats(run *slice.Run, load *Load) bool {
	other := c.index.Cut(slice.Request{Target: c.target, Runs: []*slice.Run{run}})
	if slices.ContainsFunc(other.WorkTables, func(table program.TableName) bool { return slices.Contains(load.WorkTables, table) }) {
		return true
	}
	reads := func(steps []program.Step) map[program.TableName]bool {
		tables := map[program.TableName]bool{}
		program.EachStep(steps, (&program.Visitor{OnScan: func(scan *program.Scan) {
			if !c.index.Table(scan.Table).Temporary {
				tables[scan.Table] = true
			}
		}}).Step)
		return tables
	}
	return c.does(run, slice.ChangesRows) && c.does(run, slice.AddsRows) && maps.Equal(reads(other.Steps), reads(load.Steps))
}

func names(runs []*slice.Run) []string {
	list := make([]string, len(runs))
	for i, run := range runs {
		list[i] = run.Name
	}
	return list
}
