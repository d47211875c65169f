package translate

import (
	"fmt"
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/schedule"
)

// unorderedChanges finds each job that removes or changes rows of a landed table, and the scripts that read the table
// in no stated order with it. The job may be a filter that runs first, a clean-up that runs last, or a repair that is
// run by hand; the plan would run it first.
func unorderedChanges(jobs, all []schedule.Task, filled []hql.Table) (doubts []schedule.Doubt) {
	after, readers := map[string][]string{}, map[hql.Table][]schedule.Task{}
	for _, task := range all {
		after[task.Name] = task.After
		for _, table := range task.Reads {
			if !slices.Contains(task.Writes, table) {
				readers[table] = append(readers[table], task)
			}
		}
	}
	for _, table := range filled {
		delete(readers, table)
	}
	for _, job := range jobs {
		for _, table := range job.Writes {
			doubt := schedule.Doubt{Tasks: []string{job.Name}}
			for _, reader := range readers[table] {
				if !follows(after, reader.Name, job.Name, set{}) && !follows(after, job.Name, reader.Name, set{}) {
					doubt.Tasks = append(doubt.Tasks, reader.Name)
				}
			}
			if len(doubt.Tasks) > 1 {
				doubt.Finding = finding.ChangesSource.At(job.Place, fmt.Sprintf("%s removes or changes rows of %s, and nothing says whether it runs before its readers", job.Name, table))
				doubts = append(doubts, doubt)
			}
		}
	}
	return doubts
}

// follows reports whether a task is stated to wait for another, directly or not.
func follows(after map[string][]string, task, earlier string, seen set) bool {
	if seen[task] {
		return false
	}
	seen[task] = true
	return slices.ContainsFunc(after[task], func(next string) bool { return next == earlier || follows(after, next, earlier, seen) })
}
