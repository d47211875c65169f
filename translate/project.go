// Package translate is the pipeline from files to HQL, for batch runs and the screens alike.
//
// Open reads a project and translates its loads under the decisions on disk. A Load never changes: Decide
// returns the load that other decisions make of it.
package translate

import (
	"context"
	"slices"
	"sync"

	"golang.org/x/text/encoding"

	"scd2hive/translate/hivetables"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
)

// Options say what to read and how to translate it.
type Options struct {
	// Paths are files and folders of jobs. Schemas are more, of which only the definitions are used.
	Paths, Schemas []string
	Config         settings.Config
	// Hive settles the tables that the input does not define, and is compared with the others.
	Hive hivetables.Set
	// Decisions is the folder of the decisions files.
	Decisions string
	// Encoding is that of text with no byte order mark and no rule in Config. Nil means UTF-8, or what an export's header names.
	Encoding encoding.Encoding
	NoReplay bool
	// NoHQL checks that each load can be written, but leaves its scripts without text. It saves time and memory.
	NoHQL bool
	// Deliver, unless it is nil, gets each load as soon as it is translated, on several goroutines at once. The project
	// then keeps only what the plan and the reports need of it, and can no longer be decided on. An error ends Open.
	Deliver func(*Load) error

	// settled are the definitions that Open has taken from Hive.
	settled []*program.Table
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
	// JobLoads hold what jobs write outside the history loads, one for each such job, in order of ID.
	JobLoads []*Load
	// Jobs are in order of file and name.
	Jobs []Job
	// Omissions are the steps that are in no script and are not harmless.
	Omissions []Omission
	// PassedOver lists the files inside folders that are not jobs.
	PassedOver []string

	shared *shared
}

// Open reads and translates a project on all cores. It fails only for a path that does not exist, when ctx ends, or if Deliver does.
// progress may be nil; it is called from other goroutines, one at a time.
func Open(ctx context.Context, options Options, progress func(Progress)) (*Project, error) {
	if progress == nil {
		progress = func(Progress) {}
	}
	var err error
	if options.settled, err = options.fromHive(ctx); err != nil {
		return nil, err
	}
	legacy, err := read(ctx, options, progress)
	if err != nil {
		return nil, err
	}
	s := newShared(options, legacy)
	targets := s.recogniser.Targets()
	recognised := make([]*scd2.Load, len(targets))
	err = each(ctx, len(targets), newCounter(Recognising, len(targets), progress), func(i int) *Load {
		if recognised[i] = s.recognise(targets[i], nil); recognised[i].Kind != scd2.SCD2 {
			recognised[i] = &scd2.Load{Target: recognised[i].Target, Kind: recognised[i].Kind, Reason: recognised[i].Reason} // and not its steps
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	origins := s.origins(recognised)
	if options.Deliver != nil {
		s.endRecognition(origins)
	}
	divided := s.divide(origins, func(i int) settings.File { return origins[i].read })
	if s.steps = listSteps(s.legacy.Runs); options.Deliver != nil {
		s.leaveStepsToOrigins()
	}
	all := slices.Concat(origins, divided.jobs)
	loads := make([]*Load, len(all))
	done := newCounter(Translating, len(all), progress)
	err = eachUntilError(ctx, len(all), func(i int) error {
		if loads[i] = all[i].evaluate(all[i].read); options.Deliver != nil {
			if err := options.Deliver(loads[i]); err != nil {
				return err
			}
			loads[i] = loads[i].delivered()
		}
		done(loads[i])
		return nil
	})
	if err != nil {
		return nil, err
	}
	project := &Project{
		Loads: slices.Clip(loads[:len(origins)]), JobLoads: loads[len(origins):], PassedOver: legacy.passedOver,
		shared: s,
	}
	project.account()
	return project, nil
}

// All returns the history loads and then the jobs'.
func (p *Project) All() []*Load { return slices.Concat(p.Loads, p.JobLoads) }

// Count returns how many history loads have the status.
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
