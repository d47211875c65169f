package scd2

import (
	"slices"
	"strings"

	"scd2hive/translate/finding"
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
