package translate

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/divide"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/schedule"
	"scd2hive/translate/settings"
)

// jobsFolder holds the jobs' folders in the output folder, and their files in the decisions folder.
const jobsFolder = "jobs"

// division says who writes what under one set of decisions, and in which order. It never changes.
type division struct {
	*divide.Night
	// jobs are those that have scripts, in order of ID.
	jobs []*origin
	// writes holds the tables that the scheduled scripts of each job write.
	writes map[finding.Place][]program.TableName
	// filled holds the tables that are no sources, since a script fills them.
	filled map[program.TableName]bool
	// plan has only the names, tables and order of its tasks.
	plan schedule.Plan
	// doubts holds the plan's findings, by the ID of each load or job that they are about.
	doubts map[string][]finding.Finding
}

// claim returns the steps that are a load's own. Where either form may be taken, those that the template inlines beyond
// them stay with their jobs too.
func (o *origin) claim(file settings.File) divide.Load {
	found := o.recognisedWith(file.Jobs)
	own := divide.Load{Target: found.Target, Steps: found.Faithful.Steps, WorkTables: found.Faithful.WorkTables, LeftOut: found.Faithful.LeftOut}
	form, _ := o.fixedForm(found, file)
	if form == settings.TemplateForm && len(found.State) > 0 {
		own.Steps, own.WorkTables = found.Steps, found.WorkTables
	}
	own.Reads, _ = o.shared.storedTables(own.Steps, own.WorkTables)
	if form != settings.StepsForm {
		own.Reads = append(own.Reads, tablesRead(found.Mapping)...)
	}
	for _, table := range own.Reads {
		own.Reads = append(own.Reads, o.shared.usualName(table))
	}
	own.Reads = distinctNames(own.Reads)
	return own
}

// storedTables is tablesOf without the tables that last only as long as the steps.
func (s *shared) storedTables(steps []program.Step, work []program.TableName) (reads, writes []program.TableName) {
	passing := func(table program.TableName) bool {
		return slices.Contains(work, table) || s.tables[table] != nil && s.tables[table].Temporary
	}
	reads, writes = tablesOf(steps)
	return slices.DeleteFunc(reads, passing), slices.DeleteFunc(writes, passing)
}

// divide shares out the project's writes, given each load's decisions. It settles the names of the tables that jobs fill.
func (s *shared) divide(loads []*origin, fileOf func(i int) settings.File) *division {
	claims := make([]divide.Load, len(loads))
	for i, o := range loads {
		claims[i] = o.claim(fileOf(i))
	}
	jobs := s.jobOrigins(loads)
	d := &division{writes: map[finding.Place][]program.TableName{}, doubts: map[string][]finding.Finding{}}
	d.Night = divide.Project(s.legacy, claims, divide.Options{
		KeepsLog: s.Config.KeepsLog, Scheduled: func(job finding.Place) *bool { return jobs(job).read.Scheduled },
	})
	filled, read := map[program.TableName]bool{}, map[program.TableName]bool{}
	for _, claim := range claims {
		addFilled(filled, claim.Steps, claim.WorkTables)
		for _, table := range claim.Reads {
			read[table] = true
		}
	}
	for _, job := range d.Jobs {
		o := jobs(job.Place)
		o.job, d.jobs = job, append(d.jobs, o)
		for _, script := range job.Scripts {
			if job.Unscheduled == "" {
				_, writes := s.storedTables(script.Steps, nil)
				d.writes[job.Place] = append(d.writes[job.Place], writes...)
				addFilled(filled, script.Steps, nil)
			}
		}
	}
	slices.SortFunc(d.jobs, func(a, b *origin) int { return strings.Compare(a.id, b.id) })
	s.names.setFilled(filled, read)
	d.filled = filled
	s.order(d, loads, claims, filled)
	s.division.Store(d)
	return d
}

// addFilled notes the tables to which steps add rows. One whose rows they only mark or remove is filled from outside.
func addFilled(filled map[program.TableName]bool, steps []program.Step, work []program.TableName) {
	program.EachStep(steps, func(step program.Step) {
		merge, _ := step.(*program.Merge)
		if _, inserts := step.(*program.Insert); inserts || merge != nil && len(merge.Insert) > 0 {
			table, _ := program.Written(step)
			filled[table] = filled[table] || !slices.Contains(work, table)
		}
	})
}

// jobOrigins returns the function that gives a job its ID and reads its decisions.
func (s *shared) jobOrigins(loads []*origin) func(finding.Place) *origin {
	taken, namesakes := set{}, map[string]int{}
	for _, o := range loads {
		taken[o.id] = true
	}
	for _, job := range s.legacy.Jobs {
		namesakes[strings.ToLower(job.Name)]++
	}
	ids := map[finding.Place]string{}
	name := func(place finding.Place) {
		id, fold := place.Job, strings.ToLower
		if namesakes[fold(id)] > 1 || taken[fold(id)] {
			id += "-" + fold(path.Base(place.File))
		}
		ids[place] = id
		for n := 2; taken[fold(ids[place])]; n++ {
			ids[place] = fmt.Sprintf("%s-%d", id, n)
		}
		taken[fold(ids[place])] = true
	}
	for _, job := range s.legacy.Jobs {
		name(finding.Place{File: job.File, Job: job.Name})
	}
	origins := map[finding.Place]*origin{}
	return func(place finding.Place) *origin {
		if origins[place] == nil {
			if ids[place] == "" {
				name(place)
			}
			o := &origin{shared: s, id: ids[place], folder: folderOfJob(ids[place]), replays: &replays{}}
			o.read, o.mistake = settings.ReadDecisions(filepath.Join(s.Decisions, jobsFolder), strings.ToLower(o.id))
			origins[place] = o
		}
		return origins[place]
	}
}

func folderOfJob(id string) string { return jobsFolder + "/" + output.SafeName(strings.ToLower(id)) }

// taskName names a script in the plan. No ID holds a slash before a digit, since IDs come from names of tables and files.
func taskName(id string, script int) string {
	if script == 0 {
		return id
	}
	return fmt.Sprintf("%s/%d", id, script+1)
}

// order plans the night before anything is translated, so that each doubt about it can hold its loads and jobs.
func (s *shared) order(d *division, loads []*origin, claims []divide.Load, filled map[program.TableName]bool) {
	names, ids := map[*divide.Script]string{}, map[string]string{}
	var scripts []*divide.Script
	var tasks []schedule.Task
	add := func(o *origin, index int, script *divide.Script, place finding.Place, steps []program.Step, reads, writes []program.TableName) {
		task := schedule.Task{Name: taskName(o.id, index), Place: place, Reads: s.asOrdered(reads), Writes: s.asOrdered(writes)}
		task.Appends = s.asOrdered(onlyAppendedTo(steps))
		names[script], ids[task.Name], scripts, tasks = task.Name, o.id, append(scripts, script), append(tasks, task)
	}
	for i, o := range loads {
		_, writes := s.storedTables(claims[i].Steps, claims[i].WorkTables)
		place := cmp.Or(append(slices.Clone(o.usual.Jobs), finding.Place{})...)
		add(o, 0, d.Loads[i], place, claims[i].Steps, claims[i].Reads, distinctNames(append(writes, claims[i].Target)))
	}
	for _, o := range d.jobs {
		for i, script := range o.job.Scripts {
			if o.job.Unscheduled == "" {
				reads, writes := s.storedTables(script.Steps, nil)
				add(o, i, script, o.job.Place, script.Steps, reads, writes)
			}
		}
	}
	for i, script := range scripts {
		for _, earlier := range script.After {
			tasks[i].After = append(tasks[i].After, names[earlier])
		}
	}
	changes := unorderedChanges(tasks[len(loads):], tasks, s.asOrdered(slices.Collect(maps.Keys(filled))))
	d.plan = schedule.New(tasks)
	for _, doubt := range slices.Concat(d.plan.Doubts, changes) {
		for _, task := range doubt.Tasks {
			d.doubts[ids[task]] = append(d.doubts[ids[task]], doubt.Finding)
		}
	}
}

// onlyAppendedTo returns the tables into which steps insert, and which they neither read nor change otherwise.
func onlyAppendedTo(steps []program.Step) []program.TableName {
	others, writes := tablesOf(steps)
	program.EachStep(steps, func(step program.Step) {
		if _, inserts := step.(*program.Insert); !inserts {
			table, _ := program.Written(step)
			others = append(others, table)
		}
	})
	return slices.DeleteFunc(writes, func(table program.TableName) bool { return slices.Contains(others, table) })
}

// usualName gives one name to a table whose schema some jobs spell out, and others have as a parameter.
func (s *shared) usualName(name program.TableName) program.TableName {
	if table := s.tables[name]; table != nil {
		return cmp.Or(table.SameAs, name)
	}
	return name
}

func (s *shared) asOrdered(names []program.TableName) []hql.Table {
	tables := make([]hql.Table, len(names))
	for i, name := range names {
		tables[i] = s.names.stored(s.usualName(name)).Table
	}
	return tables
}
