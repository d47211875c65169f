package translate

import (
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/settings"
)

// Usage returns what the loads use that the configuration can change.
func (p *Project) Usage() settings.Usage {
	targets, sources, parameters, functions := set{}, set{}, set{}, set{}
	types := map[string]string{}
	for _, source := range p.Sources() {
		sources[source.Name.Schema] = true
	}
	for _, load := range p.All() {
		for _, table := range load.Writes {
			targets[table.Schema] = true
		}
		for _, table := range slices.Concat(load.Writes, load.Reads) {
			if table.SchemaIsParam {
				parameters[table.Schema] = true
			}
		}
		visitor := program.Visitor{OnExpr: func(e program.Expr) {
			switch e := e.(type) {
			case *program.Param:
				parameters[e.Name] = true
			case *program.Call:
				if load.isBlockedOver(e.Name) {
					functions[e.Name] = true
				}
			}
		}}
		program.EachStep(load.Steps(), visitor.Step)
		load.addTypes(types)
	}
	return settings.Usage{
		TargetSchemas: targets.sorted(), SourceSchemas: sources.sorted(), Parameters: parameters.sorted(),
		Functions: functions.sorted(), Types: types,
	}
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// isBlockedOver reports whether the load lacks a translation of the function.
func (l *Load) isBlockedOver(function string) bool {
	return slices.ContainsFunc(l.Findings, func(f Finding) bool {
		return f.Code == finding.UnknownFunction && slices.Contains(strings.Fields(f.Message), function)
	})
}

func (l *Load) addTypes(types map[string]string) {
	if l.Mapping == nil {
		return
	}
	for _, column := range l.Mapping.Columns {
		legacy := column.Type
		if !legacy.IsNumeric() {
			legacy = program.Type{Kind: legacy.Kind}
		}
		if hive := (lower.Options{}).HiveType(legacy); lower.CheckType(legacy.String(), hive) == nil {
			types[legacy.String()] = hive
		}
	}
}
