package scd2

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/trace"
)

// narrowed serves a job that only ever matches whole rows, as MINUS does in both directions. What it does cannot tell
// the key from the attributes, so a primary key has to, or else the names.
func (a *attempt) narrowed(load *Load, model trace.Model) *Load {
	if m := load.Mapping; load.Kind != SCD2 || load.blocked() || len(model.Keys) < 2 || len(m.Comparisons) > 0 || m.EveryRow {
		return load
	}
	whole := model.Keys
	declared := a.declaredKey(model)
	if model.Keys = declared; declared == nil {
		model.Keys = namedKey(whole)
	}
	if len(model.Keys) == len(whole) {
		return load
	}
	if other := a.trace(model); other.Kind == SCD2 && !other.blocked() {
		load, whole = other, model.Keys
	} else {
		declared = nil
	}
	if declared == nil {
		load.Findings = append(load.Findings, a.at(finding.KeyAssumed, "the job only matches whole rows; the key is taken to be "+strings.Join(whole, ", ")))
	}
	return load
}

// declaredKey returns those of the model's keys that make up the target's primary key, with a date or a version
// number, or the source's. It returns nil if there is no such key.
func (a *attempt) declaredKey(model trace.Model) []string {
	among := func(test func(column string) bool) []string {
		return slices.DeleteFunc(slices.Clone(model.Keys), func(column string) bool { return !test(column) })
	}
	if keys := among(func(column string) bool { return slices.Contains(a.table.PrimaryKey, column) }); len(keys) > 0 && len(keys) == len(a.table.PrimaryKey)-1 {
		return keys
	}
	input := a.Inserted[model.Keys[0]].Inputs[0].Input
	if input.Scan == nil {
		return nil
	}
	primary := a.index.Table(input.Scan.Table).PrimaryKey
	keys := among(func(column string) bool {
		inputs := a.Inserted[column].Inputs
		return len(inputs) == 1 && a.Print(inputs[0].Input) == a.Print(input) && slices.Contains(primary, inputs[0].Column)
	})
	if len(keys) == 0 || len(keys) != len(primary) {
		return nil
	}
	return keys
}

var businessKeyHints = []string{"id", "no", "key", "num", "nbr", "code", "cd"}

// namedKey returns the first column, and those after it for as long as they are named like keys.
func namedKey(columns []string) []string {
	for i, column := range columns {
		if i > 0 && !hinted(column, businessKeyHints) {
			return columns[:i]
		}
	}
	return columns
}

// isPartOfKey reports whether a mapping's key is only a part of the true one. The trace takes one source row for each
// key for granted, so it cannot tell another column of the key from an attribute.
//
//	UPDATE h SET ... WHERE branch IN (SELECT branch FROM s) AND NOT EXISTS (... s.branch = h.branch AND s.id = h.id)
func (a *attempt) isPartOfKey(m *mapping.Mapping, candidates [][]string) bool {
	keys, tracked := m.Named(mapping.BusinessKey), m.Named(mapping.Tracked)
	// more counts the tracked columns that a set has besides the whole key.
	more := func(set []string) (n int) {
		if slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(set, key) }) {
			return 0
		}
		for _, column := range set {
			n += points(slices.Contains(tracked, column), 1)
		}
		return n
	}
	declared := declaredKeys(a.table)
	if inputs := a.Inserted[keys[0]].Inputs; len(inputs) > 0 && inputs[0].Input.Scan != nil {
		for _, unique := range declaredKeys(a.index.Table(inputs[0].Input.Scan.Table)) {
			declared = append(declared, a.ranked(func(column program.ColumnDef) int {
				flow := a.Inserted[column.Name]
				return points(flow != nil && len(flow.Inputs) == 1 && slices.Contains(unique, flow.Inputs[0].Column), 1)
			}))
		}
	}
	if slices.ContainsFunc(declared, func(set []string) bool {
		return len(set) == len(keys) && more(append(slices.Clone(set), tracked...)) > 0
	}) {
		return false
	}
	return slices.ContainsFunc(candidates, func(set []string) bool {
		n := more(set)
		return n > 0 && (n < len(tracked) && !comparedApart(set, candidates, len(keys)) || slices.ContainsFunc(declared, func(unique []string) bool { return more(unique) == n }))
	})
}

// comparedApart reports whether a match is one of several that each compare other attributes, and so is no key.
func comparedApart(set []string, candidates [][]string, keyWidth int) bool {
	return slices.ContainsFunc(candidates, func(other []string) bool {
		return len(other) > keyWidth && slices.ContainsFunc(set, func(column string) bool { return !slices.Contains(other, column) })
	})
}
