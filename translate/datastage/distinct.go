package datastage

import (
	"crypto/sha256"
	"fmt"
	"io"
	"slices"
	"strings"

	"scd2hive/translate/datastage/graph"
)

// distinct keeps the first of the exports of each job.
func distinct(jobs []*graph.Job) []*graph.Job {
	named, seen := byName(jobs), map[string]bool{}
	return slices.DeleteFunc(slices.Clone(jobs), func(job *graph.Job) bool {
		if len(named[job.Name]) == 1 {
			return false
		}
		hash := sha256.New()
		job.Unfolded(func() { spellJob(hash, job) })
		fingerprint := string(hash.Sum(nil))
		repeated := seen[fingerprint]
		seen[fingerprint] = true
		return repeated
	})
}

func spellJob(w io.Writer, job *graph.Job) {
	spell(w, job.Name, job.Kind, job.IsContainer, job.Parameters, job.Before, job.After, job.HasControlCode, job.LegacyNulls, job.Formats)
	for _, s := range job.Stages {
		spell(w, s.Name, s.Type, s.Properties, s.Variables, s.LoopCondition, s.Before, s.After, s.Activity)
		for _, input := range s.Inputs {
			spell(w, input.Name)
		}
		if s.Container != nil {
			spell(w, s.Container.Shared, s.Container.Arguments)
			if s.Container.Body != nil {
				spellJob(w, s.Container.Body)
			}
		}
	}
	for _, l := range job.Links {
		// The formats do not all keep the order of columns.
		columns := slices.SortedFunc(slices.Values(l.Columns), func(a, b graph.Column) int { return strings.Compare(a.Name, b.Name) })
		spell(w, l.Name, l.Kind, columns, l.Propagates, l.Constraint, l.Otherwise, l.RowLimit, l.Read, l.ReadFile, l.Trigger,
			l.OnMiss, l.Condition, l.OnConditionMiss, l.AllMatches, l.Sort, l.SortUnique, l.Write, l.WriteFile)
	}
}

func spell(w io.Writer, values ...any) {
	// A hash never fails to take bytes.
	_, _ = fmt.Fprintln(w, values...)
}
