// Package schedule puts the scripts of a night in order, and writes that plan for a shell, Airflow and DolphinScheduler.
package schedule

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
)

// Task is one nightly script, of a load or of a job.
type Task struct {
	// Name is unique in the plan.
	Name string
	// Script and SetUp are paths within the output folder.
	Script string
	SetUp  []string
	// Manual says why there is no script that can run. Such a task fails.
	Manual string
	// Params are the hivevars that the task's scripts need.
	Params        []string
	Reads, Writes []hql.Table
	// Appends are those of Writes to which the task only adds rows. Such tasks may run in any order.
	Appends []hql.Table
	// After names the tasks that must have ended first. New takes those that a sequence or a driver states, and adds
	// those that the data implies.
	After []string
	Place finding.Place
}

// Doubt is a finding about the order of some tasks.
type Doubt struct {
	finding.Finding
	Tasks []string
}

// Plan is a night.
type Plan struct {
	// Tasks are in an order in which they can run.
	Tasks  []Task
	Doubts []Doubt
}

// New orders the tasks. The stated order holds; where there is none, a table is written before it is read. Two tasks
// that write one table, or of which one reads what the other writes, never run side by side.
func New(tasks []Task) Plan {
	p := planner{tasks: slices.SortedFunc(slices.Values(tasks), func(a, b Task) int { return strings.Compare(a.Name, b.Name) })}
	p.indexTables()
	stated := p.statedOrder()
	order := p.totalOrder(stated)
	p.doubtWriters(order)
	return Plan{Tasks: p.linked(order, stated), Doubts: p.doubts}
}

// planner numbers the tasks by their names.
type planner struct {
	tasks  []Task
	tables []*tableUse
	// known holds the orders that rest on evidence.
	known  graph
	doubts []Doubt
}

// tableUse has the tasks that write a table, and those that only read it.
type tableUse struct {
	table            hql.Table
	writers, readers []int
}

func (p *planner) indexTables() {
	uses := map[hql.Table]*tableUse{}
	use := func(table hql.Table) *tableUse {
		if uses[table] == nil {
			uses[table] = &tableUse{table: table}
			p.tables = append(p.tables, uses[table])
		}
		return uses[table]
	}
	for i, task := range p.tasks {
		for _, table := range task.Writes {
			if u := use(table); !endsWith(u.writers, i) {
				u.writers = append(u.writers, i)
			}
		}
		for _, table := range task.Reads {
			if u := use(table); !endsWith(u.writers, i) && !endsWith(u.readers, i) {
				u.readers = append(u.readers, i)
			}
		}
	}
}

func endsWith(list []int, last int) bool { return len(list) > 0 && list[len(list)-1] == last }

// statedOrder leaves out what sequences say in contradiction of each other.
func (p *planner) statedOrder() graph {
	stated := make(graph, len(p.tasks))
	for i, task := range p.tasks {
		for _, name := range task.After {
			if j, found := slices.BinarySearchFunc(p.tasks, name, func(t Task, name string) int { return strings.Compare(t.Name, name) }); found && j != i {
				stated[i] = append(stated[i], j)
			}
		}
	}
	for _, cycle := range stated.components() {
		if len(cycle) > 1 {
			p.doubt(finding.CircularOrder, cycle, "the input runs %s in orders that contradict each other")
		}
	}
	return stated.keeping(slices.Concat(stated.components()...))
}

// totalOrder adds that writers go before readers, unless the input states the opposite, as it does for a watermark.
func (p *planner) totalOrder(stated graph) []int {
	follows, all := stated.closure(), stated.clone()
	for _, use := range p.tables {
		for _, reader := range use.readers {
			for _, writer := range use.writers {
				if !follows(writer, reader) {
					all[reader] = append(all[reader], writer)
				}
			}
		}
	}
	rank := positions(slices.Concat(stated.components()...))
	var order []int
	for _, cycle := range all.components() {
		slices.SortFunc(cycle, func(a, b int) int { return rank[a] - rank[b] })
		if order = append(order, cycle...); len(cycle) > 1 {
			p.doubt(finding.CircularOrder, cycle, "%s each need what another of them writes, and are run in this order")
		}
	}
	p.known = all.keeping(order)
	return order
}

// doubtWriters notes each table whose writers run in an order that nothing in the input gives.
func (p *planner) doubtWriters(order []int) {
	follows, rank := p.known.closure(), positions(order)
	for _, use := range p.tables {
		if !slices.ContainsFunc(use.writers, func(task int) bool { return !slices.Contains(p.tasks[task].Appends, use.table) }) {
			continue
		}
		slices.SortFunc(use.writers, func(a, b int) int { return rank[a] - rank[b] })
		for i := 1; i < len(use.writers); i++ {
			if !follows(use.writers[i], use.writers[i-1]) {
				p.doubt(finding.WritersUnordered, use.writers, "%s write %s, and are run in this order, though the input gives none", use.table)
				break
			}
		}
	}
}

// maxNamed is how many tasks a message lists.
const maxNamed = 8

// doubt puts the names of the tasks in the message's first place.
func (p *planner) doubt(code finding.Code, tasks []int, format string, args ...any) {
	names := p.names(tasks)
	listed := strings.Join(names[:min(len(names), maxNamed)], ", ")
	if len(names) > maxNamed {
		listed += fmt.Sprintf(" and %d more", len(names)-maxNamed)
	}
	message := fmt.Sprintf(format, append([]any{listed}, args...)...)
	p.doubts = append(p.doubts, Doubt{Finding: code.At(p.tasks[tasks[0]].Place, message), Tasks: names})
}

func (p *planner) names(tasks []int) []string {
	names := make([]string, len(tasks))
	for i, task := range tasks {
		names[i] = p.tasks[task].Name
	}
	return names
}

// linked makes each task wait for the last writer of its tables, and a writer also for the readers since then.
func (p *planner) linked(order []int, stated graph) []Task {
	lastWriter, readersSince := map[hql.Table][]int{}, map[hql.Table][]int{}
	rank, tasks := positions(order), make([]Task, len(order))
	for at, i := range order {
		task, after := p.tasks[i], slices.Clone(stated[i])
		for _, table := range task.Reads {
			after, readersSince[table] = append(after, lastWriter[table]...), append(readersSince[table], i)
		}
		for _, table := range task.Writes {
			after = slices.Concat(after, lastWriter[table], readersSince[table])
			lastWriter[table], readersSince[table] = []int{i}, nil
		}
		after = slices.DeleteFunc(after, func(j int) bool { return j == i })
		slices.SortFunc(after, func(a, b int) int { return rank[a] - rank[b] })
		task.After = p.names(slices.Compact(after))
		tasks[at] = task
	}
	return tasks
}
