package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/output"
	"scd2hive/translate/program"
	"scd2hive/translate/schedule"
)

// Plan returns every nightly script, of loads and jobs, in an order in which they can run.
func (p *Project) Plan() schedule.Plan {
	order := p.shared.division.Load().plan
	planned := map[string]schedule.Task{}
	for _, task := range order.Tasks {
		planned[task.Name] = task
	}
	var tasks []schedule.Task
	for _, load := range p.All() {
		for i, script := range load.Scripts {
			task, scheduled := planned[taskName(load.ID, i)]
			if !scheduled {
				continue
			}
			// Scripts that draw from one sequence may run in any order, but not side by side.
			task.Script, task.Params, task.Writes = script.Path, script.Params, slices.Concat(task.Writes, script.sequences)
			if load.Status == Manual {
				task.Manual = load.Findings[0].Message
			} else {
				task.SetUp = []string{load.Folder + "/" + hql.DDLFile}
			}
			tasks = append(tasks, task)
		}
	}
	plan := schedule.New(tasks)
	plan.Doubts = order.Doubts
	return plan
}

// Exports returns the files by which a shell or a scheduler runs a plan. A job of which nothing could be read may be part
// of the night too, so it is a last task that fails.
func (p *Project) Exports(plan schedule.Plan) []output.File {
	taken, awaited := set{}, set{}
	for _, task := range plan.Tasks {
		taken[task.Name] = true
		for _, name := range task.After {
			awaited[name] = true
		}
	}
	last := slices.DeleteFunc(taken.sorted(), func(name string) bool { return awaited[name] })
	plan.Tasks = slices.Clip(plan.Tasks)
	for _, job := range p.Jobs {
		if job.Kind != ErrorJob || job.Own != nil {
			continue
		}
		name := job.Name
		for taken[name] {
			name += "_"
		}
		taken[name] = true
		plan.Tasks = append(plan.Tasks, schedule.Task{Name: name, Manual: "it could not be read: " + job.Reason, After: last})
		last = []string{name}
	}
	return plan.Files()
}

// RunOrder is the plan as far as it concerns the history loads.
type RunOrder struct {
	// Waves run one after another. The loads of one wave can run side by side.
	Waves [][]*Load
	// Circular are the loads that need each other's tables, and those that wait for them.
	Circular []*Load
	// After holds the IDs of the loads that each must wait for, directly or through jobs.
	After map[string][]string
}

// RunOrder orders the loads as a plan of the project does.
func (p *Project) RunOrder(plan schedule.Plan) RunOrder {
	order := RunOrder{After: map[string][]string{}}
	loads, circular := map[string]*Load{}, set{}
	for _, load := range p.Loads {
		loads[load.ID] = load
	}
	for _, doubt := range plan.Doubts {
		for _, task := range doubt.Tasks {
			circular[task] = circular[task] || doubt.Code == finding.CircularOrder
		}
	}
	// nearest holds, for a job, the loads that it waits for, and waves how many must have run when a task has.
	nearest, waves := map[string]set{}, map[string]int{}
	for _, task := range plan.Tasks {
		before := set{}
		for _, name := range task.After {
			maps.Copy(before, nearest[name])
			waves[task.Name], circular[task.Name] = max(waves[task.Name], waves[name]), circular[task.Name] || circular[name]
		}
		if nearest[task.Name] = before; loads[task.Name] != nil {
			order.After[task.Name], nearest[task.Name] = before.sorted(), set{task.Name: true}
			waves[task.Name]++
		}
	}
	for _, load := range p.Loads {
		if circular[load.ID] {
			order.Circular = append(order.Circular, load)
			continue
		}
		for len(order.Waves) < waves[load.ID] {
			order.Waves = append(order.Waves, nil)
		}
		order.Waves[waves[load.ID]-1] = append(order.Waves[waves[load.ID]-1], load)
	}
	return order
}

// noteManualFeeders tells each load and job of the tables that it reads from one which has no HQL. Such a finding holds
// nothing up, and is in no script.
func (p *Project) noteManualFeeders() {
	manual := map[program.TableName]*Load{}
	for _, load := range p.All() {
		for _, table := range load.Writes {
			if load.Status == Manual && load.Unscheduled == "" {
				manual[table] = cmp.Or(manual[table], load)
			}
		}
	}
	isNote := func(f Finding) bool { return f.Code == finding.FeederManual }
	for _, list := range [][]*Load{p.Loads, p.JobLoads} {
		for i, load := range list {
			findings := slices.DeleteFunc(slices.Clone(load.Findings), isNote)
			for _, table := range load.Reads {
				if feeder := manual[table]; feeder != nil && feeder.ID != load.ID {
					message := fmt.Sprintf("%s is written by %s, which is manual", table, feeder.ID)
					findings = append(findings, Finding{Finding: finding.FeederManual.At(feeder.Findings[0].Place, message)})
				}
			}
			if slices.ContainsFunc(findings, isNote) || slices.ContainsFunc(load.Findings, isNote) {
				noted := *load
				noted.Findings, list[i] = findings, &noted
			}
		}
	}
}
