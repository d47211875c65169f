package translate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"scd2hive/translate/divide"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2"
	"scd2hive/translate/settings"
)

// shared is what all loads of a project draw on.
type shared struct {
	Options
	legacy          *program.Project
	recogniser      *scd2.Recogniser
	tables          map[program.TableName]*program.Table
	jobs            map[jobKey]*program.Job
	names           *hiveNames
	unread, foreign unreadFiles
	division        atomic.Pointer[division]
	// steps and kinds are what is left of the runs and of recognition for accounting.
	steps [][]listedStep
	kinds map[program.TableName]tableKind
	// beforeSchemas read the project, once and only if need be, as it was before schema parameters got their values.
	beforeSchemas []func() []*origin
}

type jobKey struct{ file, name string }

func jobOf(place finding.Place) jobKey { return jobKey{place.File, place.Job} }

func newShared(options Options, legacy *reading) *shared {
	divide.Number(legacy.Project)
	s := &shared{
		Options: options, legacy: legacy.Project, recogniser: scd2.New(legacy.Project, options.Config.Parameters),
		tables: map[program.TableName]*program.Table{}, jobs: map[jobKey]*program.Job{},
		names: newHiveNames(options.Config, legacy.Project),
	}
	for _, table := range legacy.Tables {
		s.tables[table.Name] = table
	}
	for _, job := range legacy.Jobs {
		s.jobs[jobKey{job.File, job.Name}] = job
	}
	for _, values := range withoutSchemas(options.Config.Parameters, legacy.Tables) {
		s.beforeSchemas = append(s.beforeSchemas, sync.OnceValue(func() []*origin { return s.originsWith(values) }))
	}
	s.scanUnread(legacy.verdicts, legacy.passedOver)
	return s
}

// recognise takes a table that it fails on for a history table, since that is the answer which gets looked at.
func (s *shared) recognise(target program.TableName, prefer []string) *scd2.Load {
	var load *scd2.Load
	if fault := contain(finding.Place{}, func() { load = s.recogniser.Load(target, prefer) }); fault != nil {
		faults := []finding.Finding{*fault}
		return &scd2.Load{Target: target, Kind: scd2.SCD2, Findings: faults, Faithful: scd2.Faithful{Findings: faults}}
	}
	return load
}

// origin is the part of a load that no decision changes.
type origin struct {
	shared     *shared
	id, folder string
	// job is set in place of usual for a job's own writes.
	job *divide.Job
	// usual is the load from the set of jobs that the recogniser chose.
	usual *scd2.Load
	// others are the loads from other sets of jobs, as far as they have been asked for.
	others  map[string]*scd2.Load
	mutex   sync.Mutex
	replays *replays
	// read is the decisions file as the project found it, and mistake what is wrong with it.
	read    settings.File
	mistake error
}

// origins returns the SCD2 loads in order of ID, and settles their names in Hive.
func (s *shared) origins(recognised []*scd2.Load) []*origin {
	s.kinds = make(map[program.TableName]tableKind, len(recognised))
	for _, load := range recognised {
		s.kinds[load.Target] = tableKind{load.Kind, load.Reason}
	}
	loads := slices.DeleteFunc(slices.Clone(recognised), func(load *scd2.Load) bool { return load.Kind != scd2.SCD2 })
	slices.SortFunc(loads, func(a, b *scd2.Load) int { return compareNames(a.Target, b.Target) })
	origins, namesakes := make([]*origin, len(loads)), map[string]int{}
	for _, load := range loads {
		namesakes[load.Target.Name]++
	}
	for i, load := range loads {
		o := &origin{shared: s, id: load.Target.String(), usual: load, replays: &replays{}}
		if i > 0 && loads[i-1].Target.String() == o.id {
			o.id = fmt.Sprintf("$%s.%s", load.Target.Schema, load.Target.Name)
		}
		o.folder = output.SafeName(o.id)
		o.readDecisions(namesakes[load.Target.Name])
		s.names.set(o, o.read.Choices)
		origins[i] = o
	}
	slices.SortStableFunc(origins, func(a, b *origin) int { return strings.Compare(a.id, b.id) })
	return origins
}

func compareNames(a, b program.TableName) int {
	return cmp.Or(strings.Compare(a.String(), b.String()), strings.Compare(a.Schema, b.Schema))
}

func (o *origin) recognisedWith(jobs []string) *scd2.Load {
	if o.usual == nil || len(jobs) == 0 || slices.Equal(jobs, o.usual.Chosen) {
		return o.usual
	}
	o.mutex.Lock()
	defer o.mutex.Unlock()
	key := fmt.Sprintf("%q", jobs)
	if o.others == nil {
		o.others = map[string]*scd2.Load{}
	}
	if o.others[key] == nil {
		o.others[key] = o.shared.recognise(o.usual.Target, jobs)
	}
	return o.others[key]
}
