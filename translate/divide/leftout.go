package divide

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/slice"
)

// leaveOutSetUp finds the writes of scripts that would do the same on any night.
func (d *divider) leaveOutSetUp() {
	for _, r := range d.runs {
		if r.Form != program.ScriptJob {
			continue
		}
		works := slices.ContainsFunc(r.nodes, func(n *node) bool { return n.writes && !isSpelledOut(n) })
		readers := r.readers()
		for _, table := range r.written() {
			writes := r.writes[table]
			first := slices.IndexFunc(writes, func(n *node) bool { return !isSpelledOut(n) })
			seeds := slices.ContainsFunc(writes, func(n *node) bool { return isDefinition(n) || isInsert(n) })
			for i, n := range writes {
				// CREATE, or DROP, and then a procedure that is called each night.
				createsForOthers := isDefinition(n) && first > i && writes[first].job() != n.job()
				if n.duty == byJob && (first < 0 && (seeds || !works) && !keepsState(n, readers[table]) || createsForOthers) {
					n.duty, n.reason = never, SetUp
					// Rows that are seeded would pile up, but a table can be emptied and filled on any night.
					if n.empties() && createsForOthers && len(readers[table]) == 0 && !slices.ContainsFunc(writes[first:], replacesRows) {
						writes[first].doubt(n, table.String()+" is taken to be created once, so that the job adds to it every night")
					} else if !isInsert(n) && !isDefinition(n) {
						doubtAll(after(readers[table], n.position), n)
					}
				}
			}
		}
		r.leaveOutRepeats(readers)
	}
}

// written returns the tables that a run writes, in the order of their first writes.
func (r *run) written() (tables []program.TableName) {
	for _, n := range r.nodes {
		if n.writes && r.writes[n.table][0] == n {
			tables = append(tables, n.table)
		}
	}
	return tables
}

// readers returns the steps of a run that read each table, other than to write that table.
func (r *run) readers() map[program.TableName][]*node {
	readers := map[program.TableName][]*node{}
	for _, n := range r.nodes {
		for _, table := range n.reads {
			if !n.writes || n.table != table {
				readers[table] = append(readers[table], n)
			}
		}
	}
	return readers
}

func after(nodes []*node, position int) []*node { return nodes[len(upTo(nodes, position)):] }

// replacesRows reports whether a write takes the rows of earlier nights into account.
func replacesRows(n *node) bool { return !isInsert(n) || slices.Contains(n.reads, n.table) }

// doubt holds the script of a step for review, since a write that bears on it is left out on a guess.
func (n *node) doubt(leftOut *node, message string) {
	if n.guess == nil {
		guess := finding.OneOffLeftOut.At(leftOut.step.Head().Place, message)
		guess.Excerpt, n.guess = leftOut.step.Head().Text, &guess
	}
}

// doubtAll holds each step that would see an edit, since they may end up in different scripts.
func doubtAll(readers []*node, edit *node) {
	message := "this change to " + edit.table.String() + " is taken for test data"
	for _, reader := range readers {
		reader.doubt(edit, message)
	}
}

// keepsState reports whether a write that follows its table's last read is for the next night: it stamps the run,
// counts on, or marks or removes the rows that were read.
func keepsState(n *node, readers []*node) bool {
	if len(readers) == 0 || len(after(readers, n.position)) > 0 || isDefinition(n) {
		return false
	}
	writes := n.run.writes[n.table]
	if last := len(writes) - 1; writes[last].clocked && slices.IndexFunc(writes, isInsert) == last {
		return true
	}
	var steps []program.Step
	for _, reader := range readers {
		steps = append(steps, reader.step)
	}
	return countsOn(n.step, steps) || !isInsert(n) && !n.empties() && slice.GoesByMarks(n.step, steps)
}

// countsOn holds for an update that builds on the old value, and picks its rows as their readers do:
//
//	UPDATE counters SET n = n + 1 WHERE job = 'sales'
func countsOn(step program.Step, readers []program.Step) bool {
	update, ok := step.(*program.Update)
	return ok && slice.GoesByMarks(&program.Delete{Where: update.Where}, readers) && slices.ContainsFunc(update.Set, func(a program.Assignment) bool {
		return program.Contains(a.Value, func(e program.Expr) bool {
			column, ok := e.(*program.Column)
			return ok && column.Name == a.Column
		})
	})
}

// leaveOutRepeats keeps one call of a job that a script tries out again after editing its test data.
func (r *run) leaveOutRepeats(readers map[program.TableName][]*node) {
	type write struct {
		place finding.Place
		table program.TableName
	}
	edits, firstAfter, firsts := 0, map[write]int{}, map[write]*node{}
	for _, n := range r.nodes {
		if n.reason == SetUp && n.job() == r.place() {
			if len(after(readers[n.table], n.position)) > 0 {
				edits++
			}
		} else if key := (write{n.step.Head().Place, n.table}); n.writes && n.duty == byJob {
			if first, seen := firstAfter[key]; !seen {
				firstAfter[key], firsts[key] = edits, n
			} else if first < edits {
				n.duty, n.reason = never, SetUp
				firsts[key].doubt(n, "the script prepares other rows and does this again; only the first time is translated")
			}
		}
	}
}

func isInsert(n *node) bool {
	_, ok := n.step.(*program.Insert)
	return ok
}

func isDefinition(n *node) bool {
	truncate, ok := n.step.(*program.Truncate)
	return ok && truncate.Defines
}

// isSpelledOut reports whether a write stands in the script itself, and depends on nothing but its text. Seed rows may
// be stamped with the time.
func isSpelledOut(n *node) bool {
	return n.job() == n.run.place() && len(n.uses) == 0 && !n.passed && (n.parent == nil || isDefinition(n)) &&
		(len(n.reads) == 0 || !n.movesRows() && !isInsert(n)) && (!n.clocked || isInsert(n))
}

// leaveOutLogs finds the tables into which jobs stamp single rows beside their work.
func (d *divider) leaveOutLogs() {
	stamped := map[program.TableName]bool{}
	for table, writes := range d.writes {
		stamped[table] = (d.KeepsLog == nil || !d.KeepsLog(table)) && d.isStamped(writes)
	}
	works := map[finding.Place]bool{}
	for _, r := range d.runs {
		for _, n := range r.nodes {
			if n.writes && !stamped[n.table] || isUnreadWrite(n) {
				works[n.owner] = true
				for _, caller := range n.step.Head().Callers {
					works[jobOf(caller)] = true
				}
			}
		}
	}
	for table, writes := range d.writes {
		if !stamped[table] || !slices.ContainsFunc(writes, func(n *node) bool { return works[n.owner] }) {
			continue
		}
		for _, n := range writes {
			if n.duty == byJob {
				n.duty, n.reason = ifRead, Log
			}
		}
	}
}

// isStamped reports whether the writes on a table add single rows with the time or a row count, and hold no figure
// from other tables but counts and latest values.
func (d *divider) isStamped(writes []*node) bool {
	writes = slices.DeleteFunc(slices.Clone(writes), func(n *node) bool { return n.duty == never })
	if slices.ContainsFunc(writes, func(n *node) bool { return n.movesRows() && !n.logsPassOfLoad() }) || !slices.ContainsFunc(writes, isInsert) {
		return false
	}
	stamps, figures, seen := false, false, map[*node]bool{}
	for todo := writes; len(todo) > 0; todo = todo[1:] {
		if n := todo[0]; !seen[n] {
			seen[n], todo = true, append(todo, n.setters()...)
			stamps, figures = stamps || n.clocked || n.counted != nil && n.counted.table != writes[0].table, figures || worksOutFigures(n)
		}
	}
	return stamps && !figures
}

func (n *node) logsPassOfLoad() bool {
	return n.loop != nil && len(n.loop.loads) > 0 && slice.IsLogLine(n.step)
}

func worksOutFigures(n *node) bool {
	return hasCall(n.step, func(call *program.Call) bool {
		return call.IsAggregate() && !slices.Contains([]string{"count", "min", "max"}, call.Name)
	})
}
