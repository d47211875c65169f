// Package translate is the pipeline from files to HQL, for batch runs and the screens alike.
//
// Open reads a project and translates its loads under the decisions on disk. A Load never changes: Decide
// returns the load that other decisions make of it.
package translate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/text/encoding"

	"scd2hive/hql"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
)

// Options say what to read and how to translate it.
type Options struct {
	// Paths are files and folders of jobs. Schemas are more, of which only the definitions are used.
	Paths, Schemas []string
	Config         settings.Config
	// Decisions is the folder of the decisions files.
	Decisions string
	// Encoding is that of text with no byte order mark and no rule in Config. Nil means UTF-8, or what an export's header names.
	Encoding encoding.Encoding
	NoReplay bool
	// NoHQL checks that each load can be written, but leaves its scripts without text. It saves time and memory.
	NoHQL bool
}

// Phase is a part of opening a project.
type Phase uint8

// The phases, in order. Progress counts files, written tables and loads.
const (
	Reading Phase = iota
	Recognising
	Translating
)

func (p Phase) String() string { return [...]string{"reading", "recognising", "translating"}[p] }

// Progress says how far a phase has come.
type Progress struct {
	Phase       Phase
	Done, Total int
	// Load is the load that has just been translated, and is ready for use. It is nil in the other phases.
	Load *Load
}

// Project is everything that one call was given.
type Project struct {
	// Loads are in order of ID.
	Loads []*Load
	// Jobs are in order of file and name.
	Jobs []Job
	// Omissions are the steps that belong to no load and are not harmless.
	Omissions []Omission
	// PassedOver lists the files inside folders that are not jobs.
	PassedOver []string

	shared *shared
}

// Open reads and translates a project on all cores. It fails only for a path that does not exist, or when ctx ends.
// progress may be nil; it is called from other goroutines, one at a time.
func Open(ctx context.Context, options Options, progress func(Progress)) (*Project, error) {
	if progress == nil {
		progress = func(Progress) {}
	}
	legacy, err := read(ctx, options, progress)
	if err != nil {
		return nil, err
	}
	s := newShared(options, legacy)
	targets := s.recogniser.Targets()
	recognised := make([]*scd2.Load, len(targets))
	err = each(ctx, len(targets), newCounter(Recognising, len(targets), progress), func(i int) *Load {
		recognised[i] = s.recognise(targets[i], nil)
		return nil
	})
	if err != nil {
		return nil, err
	}
	origins := s.origins(recognised)
	project := &Project{Loads: make([]*Load, len(origins)), PassedOver: legacy.passedOver, shared: s}
	err = each(ctx, len(origins), newCounter(Translating, len(origins), progress), func(i int) *Load {
		project.Loads[i] = origins[i].evaluate(origins[i].read)
		return project.Loads[i]
	})
	if err != nil {
		return nil, err
	}
	project.Jobs, project.Omissions = account(legacy.Project, recognised, project.Loads)
	return project, nil
}

// Update puts a load that Decide returned in the place of its former self. If its Hive table has another name now, the
// loads that read it or share a table with it are translated again.
func (p *Project) Update(load *Load) {
	i, _ := slices.BinarySearchFunc(p.Loads, load.ID, func(l *Load, id string) int { return cmp.Compare(l.ID, id) })
	before := p.Loads[i]
	p.Loads[i] = load
	if slices.Equal(before.hiveTables(), load.hiveTables()) {
		return
	}
	tables := append(before.hiveTables(), load.hiveTables()...)
	for j, other := range p.Loads {
		rival := slices.ContainsFunc(other.hiveTables(), func(t hql.Table) bool { return slices.Contains(tables, t) })
		if j != i && (rival || slices.Contains(other.Reads, load.Target)) {
			p.Loads[j] = other.origin.evaluate(other.file)
		}
	}
}

// Count returns how many loads have the status.
func (p *Project) Count(status Status) int {
	count := 0
	for _, load := range p.Loads {
		if load.Status == status {
			count++
		}
	}
	return count
}

// CountJobs returns how many jobs are of the kind.
func (p *Project) CountJobs(kind JobKind) int {
	count := 0
	for _, job := range p.Jobs {
		if job.Kind == kind {
			count++
		}
	}
	return count
}

// newCounter announces a phase, and returns the function that reports each of its items as done.
func newCounter(phase Phase, total int, progress func(Progress)) func(*Load) {
	progress(Progress{Phase: phase, Total: total})
	var mutex sync.Mutex
	done := 0
	return func(load *Load) {
		mutex.Lock()
		defer mutex.Unlock()
		done++
		progress(Progress{Phase: phase, Done: done, Total: total, Load: load})
	}
}
