package translate

import (
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// Nights returns the tree of each of the load's Scripts. A manual load has none.
func (l *Load) Nights() []hql.Night {
	if l.Status == Manual {
		return nil
	}
	e := &evaluation{Load: new(*l)}
	e.Scripts = slices.Clone(l.Scripts)
	if l.Form == settings.TemplateForm {
		e.lowered, _ = lower.Load(l.Mapping, l.lowering())
		return e.nights()
	}
	if e.made = make([]stepsScript, len(l.Scripts)); !l.IsJob() {
		e.work = l.recognised.Faithful.WorkTables
	}
	for i := range e.Scripts {
		e.Scripts[i].sequences = nil
	}
	e.rewrite()
	e.lowerSteps()
	return e.nights()
}

func (e *evaluation) nights() []hql.Night {
	if e.lowered != nil {
		return []hql.Night{{Load: e.lowered, Options: e.Options, Sources: e.inHive(e.Reads)}}
	}
	var nights []hql.Night
	for i, made := range e.made {
		if made.lowered != nil {
			reads, _ := e.origin.shared.storedTables(e.Scripts[i].steps, e.work)
			nights = append(nights, hql.Night{Steps: made.lowered, Script: e.scriptName(i), Options: e.Options, Sources: e.inHive(reads)})
		}
	}
	return nights
}

func (l *Load) inHive(names []program.TableName) []hql.Table {
	lowering, tables := l.lowering(), make([]hql.Table, len(names))
	for i, name := range names {
		tables[i] = lowering.HiveTable(name)
	}
	return tables
}

// EveryComparison returns the night of a load in the template form with all the comparisons that ticking and unticking
// columns can give it, and those in their order.
func (l *Load) EveryComparison() (hql.Night, []mapping.Comparison) {
	m := *l.Mapping
	m.Comparisons = nil
	seen := set{}
	add := func(comparisons ...mapping.Comparison) {
		for _, c := range comparisons {
			if text := program.Format(c.Test); !seen[text] {
				m.Comparisons, seen[text] = append(m.Comparisons, c), true
			}
		}
	}
	add(l.Mapping.Comparisons...)
	if !l.GaveUp {
		add(l.Suggested.Comparisons...)
	}
	for _, column := range m.Columns {
		if slices.Contains([]mapping.Role{mapping.Tracked, mapping.Overwritten, mapping.Carried}, column.Role) {
			if test := settings.TrackingTest(l.Mapping, column); test != nil {
				add(mapping.Comparison{Columns: []string{column.Name}, Test: test})
			}
		}
	}
	lowered, _ := lower.Load(&m, l.lowering())
	return hql.Night{Load: lowered, Options: l.Options, Sources: l.inHive(l.Reads)}, m.Comparisons
}
