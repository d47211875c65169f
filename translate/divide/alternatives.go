package divide

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// chooseUnscheduled finds the jobs that are alternatives to those of the night.
func (d *divider) chooseUnscheduled() {
	nightly := map[finding.Place]bool{}
	nightlyWriter := map[program.TableName]string{}
	reasons, read := map[*run]string{}, map[program.TableName]bool{}
	for _, r := range d.runs {
		if reasons[r] = r.whyOtherVersion(); reasons[r] != "" {
			continue
		}
		for _, n := range r.nodes {
			for _, table := range n.reads {
				read[table] = read[table] || table != n.table
			}
			nightly[n.owner] = nightly[n.owner] || len(n.loads) > 0 && n.writes
			if n.writes && n.duty != never && n.owner != r.place() && r.Form != program.ScriptJob {
				nightly[n.owner], nightly[r.place()], nightlyWriter[n.table] = true, true, cmp.Or(nightlyWriter[n.table], n.owner.Job)
			}
		}
	}
	for _, r := range d.runs {
		reason := cmp.Or(reasons[r], r.whyRedundant(nightlyWriter), d.whyBackup(r, read))
		for _, n := range r.nodes {
			if reason != "" && !nightly[n.owner] {
				d.unscheduled[n.owner] = reason
			}
		}
	}
	d.unscheduleTwins(nightly)
	for place, job := range d.jobs {
		if job.Skipped {
			d.unscheduled[place] = "its sequence runs it only after a failure, or on a condition that was taken not to hold"
		}
		if d.Scheduled == nil {
			continue
		}
		if scheduled := d.Scheduled(place); scheduled != nil && *scheduled {
			delete(d.unscheduled, place)
		} else if scheduled != nil {
			d.unscheduled[place] = "its decisions say that it does not run each night"
		}
	}
}

func (r *run) whyOtherVersion() string {
	i := slices.IndexFunc(r.nodes, func(n *node) bool { return n.reason == OutsideItsLoad && (!n.writes || !isSpelledOut(n)) })
	if i < 0 || len(r.loads) > 0 {
		return ""
	}
	return r.Name + " writes " + cmp.Or(r.nodes[i].table.String(), "a history table") + " outside that table's nightly load, so it is taken for a one-off or another version"
}

func (r *run) whyRedundant(nightlyWriter map[program.TableName]string) string {
	if len(r.loads) > 0 || r.Form == program.ScriptJob {
		return ""
	}
	var others []string
	for _, n := range r.nodes {
		if n.writes && n.duty == byJob {
			others = append(others, nightlyWriter[n.table])
		}
	}
	if slices.Sort(others); len(others) == 0 || others[0] == "" {
		return ""
	}
	others = slices.Compact(others)
	return "nothing calls it, and jobs that are called write all of its tables, such as " + strings.Join(others[:min(len(others), 3)], ", ")
}

// backupWords tell a backup from a nightly copy for other systems, which does the very same. "bk" is as often a bank.
var backupWords = []string{"bak", "bkp", "bkup", "bck", "backup"}

// whyBackup finds a run that only copies tables which others write into backups which no job reads.
func (d *divider) whyBackup(r *run, read map[program.TableName]bool) string {
	isNamed := func(name string) bool {
		words := strings.FieldsFunc(strings.ToLower(name), func(c rune) bool { return !unicode.IsLetter(c) })
		return slices.ContainsFunc(words, func(word string) bool { return slices.Contains(backupWords, word) })
	}
	copied := ""
	for _, n := range r.nodes {
		switch {
		case !n.writes || n.duty != byJob && len(n.loads) == 0:
		case len(n.loads) > 0 || read[n.table] || !isNamed(n.table.Name) && !isNamed(r.Name) || r.Form == program.SequenceJob:
			return ""
		case isInsert(n) && len(n.reads) == 1 && len(d.writes[n.reads[0]]) > 0 && !summarises(n.step):
			copied = n.reads[0].String()
		case n.movesRows():
			return ""
		}
	}
	if copied == "" {
		return ""
	}
	return "nothing calls it, and it only makes a backup of " + copied
}

func summarises(step program.Step) bool {
	return hasCall(step, func(call *program.Call) bool { return call.IsAggregate() || call.Over != nil })
}

func hasCall(step program.Step, test func(*program.Call) bool) (found bool) {
	(&program.Visitor{OnExpr: func(e program.Expr) {
		call, ok := e.(*program.Call)
		found = found || ok && test(call)
	}}).Step(step)
	return found
}

// unscheduleTwins keeps, of a job and the optimiser's copy, the one that a sequence or a load has, or else the first.
func (d *divider) unscheduleTwins(nightly map[finding.Place]bool) {
	byName := map[string][]finding.Place{}
	for place := range d.jobs {
		byName[place.Job] = append(byName[place.Job], place)
	}
	for twin, job := range d.jobs {
		for _, original := range byName[job.TwinOf] {
			if nightly[twin] && !nightly[original] {
				d.unscheduled[original] = cmp.Or(d.unscheduled[original], "the optimiser's copy of it runs in its place")
			} else {
				d.unscheduled[twin] = "it is the optimiser's copy of " + original.Job
			}
		}
	}
}
