package translate

import (
	"maps"
	"slices"

	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/settings"
)

// Usage returns what the loads use that the configuration can change.
func (p *Project) Usage() settings.Usage {
	targets, sources, parameters := set{}, set{}, set{}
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
			if param, ok := e.(*program.Param); ok {
				parameters[param.Name] = true
			}
		}}
		program.EachStep(load.Steps(), visitor.Step)
		load.addTypes(types)
	}
	return settings.Usage{
		TargetSchemas: targets.sorted(), SourceSchemas: sources.sorted(), Parameters: parameters.sorted(),
		Types: types, Questions: p.openEntries(),
	}
}

type set map[string]bool

func (s set) sorted() []string { return slices.Sorted(maps.Keys(s)) }

// openEntries returns the likeliest answer to each question that the configuration can settle.
func (p *Project) openEntries() (open []settings.OpenEntry) {
	for _, q := range p.Questions() {
		if len(q.Answers) == 0 {
			continue
		}
		var others []string
		for _, other := range q.Answers[1:] {
			if entry := other.Entries[0]; other.Asks == "" && entry.Section == q.Answers[0].Entries[0].Section {
				others = append(others, entry.Value)
			}
		}
		open = append(open, settings.OpenEntry{Question: q.Text, Holds: q.Holds(), Entries: q.Answers[0].Entries, Others: others})
	}
	return open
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
