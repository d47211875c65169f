package translate

import (
	"cmp"
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"scd2hive/hql"
	"scd2hive/translate/divide"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/replay"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
)

// With returns the project with a load that Decide returned in the place of its former self. It translates again only
// what that bears on. p may be read meanwhile, but the next call is to be made on the result.
func (p *Project) With(load *Load) *Project {
	next := *p
	next.Loads, next.JobLoads, next.Jobs = slices.Clone(p.Loads), slices.Clone(p.JobLoads), slices.Clone(p.Jobs)
	list := next.Loads
	if load.IsJob() {
		list = next.JobLoads
	}
	i, found := indexOf(list, load.ID)
	if !found {
		return p // another decision has given the job's writes to a load
	}
	before := list[i]
	if load.division != p.shared.division.Load() { // an earlier decision has been taken in since it was made
		load = before.origin.evaluate(load.file)
	}
	if list[i] = load; !load.BearsOnOthers(before) {
		next.link()
		return &next
	}
	next.divideAgain(before, load)
	next.account()
	return &next
}

func indexOf(loads []*Load, id string) (int, bool) {
	return slices.BinarySearchFunc(loads, id, func(l *Load, id string) int { return cmp.Compare(l.ID, id) })
}

// BearsOnOthers reports whether the decisions that have made l of its former self may change other loads and jobs.
func (l *Load) BearsOnOthers(before *Load) bool {
	return !l.dividesLike(before) || !slices.Equal(l.hiveTables(), before.hiveTables())
}

// dividesLike reports whether a load under other decisions leaves the same writes to the same jobs.
func (l *Load) dividesLike(other *Load) bool {
	if l.IsJob() {
		return reflect.DeepEqual(l.file.Scheduled, other.file.Scheduled)
	}
	return slices.Equal(l.Chosen, other.Chosen) && l.Form == other.Form &&
		reflect.DeepEqual(l.origin.claim(l.file), other.origin.claim(other.file))
}

func (p *Project) divideAgain(before, after *Load) {
	origins := make([]*origin, len(p.Loads))
	for i, load := range p.Loads {
		origins[i] = load.origin
	}
	former, formerJobs := p.shared.division.Load(), p.JobLoads
	now := p.shared.divide(origins, func(i int) settings.File { return p.Loads[i].file })
	change := p.shared.changeBetween(former, now, before, after)
	p.JobLoads = make([]*Load, len(now.jobs))
	_ = each(context.Background(), len(p.Loads)+len(now.jobs), func(struct{}) {}, func(i int) (done struct{}) {
		if j := i - len(p.Loads); j >= 0 {
			p.JobLoads[j] = change.jobLoad(now.jobs[j], formerJobs)
		} else if load := p.Loads[i]; change.bearsOn(load) {
			p.Loads[i] = load.origin.evaluate(load.file)
		}
		return done
	})
}

// change is what one decision has changed for the rest of the project.
type change struct {
	former, now *division
	// renamed are the tables that are now found in another way, and inHive the names that a load has taken or given up.
	renamed map[program.TableName]bool
	inHive  map[hql.Table]bool
	// refilled holds the names in Hive of the tables that scripts have begun or ceased to fill, as written and as read.
	refilled map[hql.Table]bool
}

func (s *shared) changeBetween(former, now *division, before, after *Load) change {
	c := change{former, now, map[program.TableName]bool{}, map[hql.Table]bool{}, map[hql.Table]bool{}}
	for _, table := range inOnlyOne(former.filled, now.filled) {
		asFilled, asSource := settings.Source{Table: s.Config.Target(table)}, s.Config.Source(table)
		c.refilled[s.names.accepted(asFilled.Table)], c.refilled[s.names.accepted(asSource.Table)] = true, true
		// Saved definitions are held against a source more strictly than against a table of ours.
		c.renamed[table] = !reflect.DeepEqual(asFilled, asSource) || len(s.Hive) > 0
	}
	if !slices.Equal(before.hiveTables(), after.hiveTables()) {
		c.renamed[after.Target] = true
		for _, table := range slices.Concat(before.hiveTables(), after.hiveTables()) {
			c.inHive[table] = true
		}
	}
	return c
}

func inOnlyOne(a, b map[program.TableName]bool) []program.TableName {
	all := slices.AppendSeq(slices.Collect(maps.Keys(a)), maps.Keys(b))
	return slices.DeleteFunc(all, func(table program.TableName) bool { return a[table] == b[table] })
}

func (c change) bearsOn(load *Load) bool {
	steps := load.Steps()
	if !load.IsJob() { // whose form rests on what either would do
		steps = slices.Concat(load.recognised.Steps, load.recognised.Faithful.Steps)
	}
	reads, writes := tablesOf(steps)
	lowering, names := load.lowering(), load.origin.shared.names
	return !reflect.DeepEqual(c.former.doubts[load.ID], c.now.doubts[load.ID]) ||
		!load.IsJob() && slices.ContainsFunc(load.recognised.Jobs, c.writesOtherwise) ||
		slices.ContainsFunc(load.hiveTables(), func(table hql.Table) bool { return c.inHive[table] }) ||
		slices.ContainsFunc(writes, func(table program.TableName) bool { return c.refilled[names.stored(table).Table] }) ||
		slices.ContainsFunc(slices.Concat(reads, writes, load.Reads), func(table program.TableName) bool {
			return c.renamed[table] || c.inHive[lowering.HiveTable(table)]
		})
}

func (c change) writesOtherwise(job finding.Place) bool {
	return !slices.Equal(c.former.writes[job], c.now.writes[job])
}

// jobLoad returns the translation of a job, which is the former one if nothing that it rests on has changed.
func (c change) jobLoad(o *origin, former []*Load) *Load {
	if i, found := indexOf(former, o.id); found && sameScripts(former[i].origin.job, o.job) {
		load := former[i]
		o.replays = load.origin.replays
		if load.Unscheduled == o.job.Unscheduled && load.file.Equal(o.read.Decisions) && load.origin.mistake == nil && o.mistake == nil && !c.bearsOn(load) {
			return load
		}
	}
	return o.evaluate(o.read)
}

func sameScripts(a, b *divide.Job) bool {
	return a.Place == b.Place && slices.EqualFunc(a.Scripts, b.Scripts, func(a, b *divide.Script) bool {
		return reflect.DeepEqual(a.Steps, b.Steps) && reflect.DeepEqual(a.Findings, b.Findings)
	})
}

// replays remembers the replays of one origin that no decision bears on, since they are most of a translation's time.
type replays struct{ results sync.Map }

type replayKey struct {
	recognised *scd2.Load
	form       settings.Form
	script     int
}

// replayed returns the result of run, which is called only the first time for each of the load's scripts and forms.
func (e *evaluation) replayed(script int, run func() replay.Result) replay.Result {
	if e.origin.shared.Deliver != nil {
		return run()
	}
	key := replayKey{e.recognised, e.Form, script}
	result, known := e.origin.replays.results.Load(key)
	if !known {
		result, _ = e.origin.replays.results.LoadOrStore(key, run())
	}
	return result.(replay.Result)
}
