package translate

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/settings"
)

// RunOrder is the order in which loads must run, because some read the tables of others.
type RunOrder struct {
	// Waves run one after another. The loads of one wave can run side by side.
	Waves [][]*Load
	// Circular are the loads that read each other, and those that wait for them.
	Circular []*Load
	// After holds the IDs of the loads that each must wait for.
	After map[string][]string
}

// RunOrder orders the loads.
func (p *Project) RunOrder() RunOrder {
	order := RunOrder{After: map[string][]string{}}
	writers := map[program.TableName]*Load{}
	for _, load := range p.Loads {
		writers[load.Target] = load
	}
	readers, waitsFor := map[*Load][]*Load{}, map[*Load]int{}
	for _, load := range p.Loads {
		for _, table := range load.Reads {
			if writer := writers[table]; writer != nil {
				order.After[load.ID] = append(order.After[load.ID], writer.ID)
				readers[writer] = append(readers[writer], load)
				waitsFor[load]++
			}
		}
	}
	wave := slices.DeleteFunc(slices.Clone(p.Loads), func(load *Load) bool { return waitsFor[load] > 0 })
	for len(wave) > 0 {
		order.Waves = append(order.Waves, wave)
		var next []*Load
		for _, load := range wave {
			for _, reader := range readers[load] {
				if waitsFor[reader]--; waitsFor[reader] == 0 {
					next = append(next, reader)
				}
			}
		}
		wave = slices.SortedFunc(slices.Values(next), func(a, b *Load) int { return cmp.Compare(a.ID, b.ID) })
	}
	order.Circular = slices.DeleteFunc(slices.Clone(p.Loads), func(load *Load) bool { return waitsFor[load] == 0 })
	return order
}

// Source is a table that has to be landed in Hive before the loads that read it can run.
type Source struct {
	Name      program.TableName
	HiveTable hql.Table
	// Stands describes the file or foreign table that this one stands for, if any.
	Stands string
	// Inferred says that the input has no DDL, so the columns are only those that the jobs use.
	Inferred bool
	// Loads are the IDs of the loads that read it.
	Loads []string
	DDL   string
}

// Sources returns the tables that loads read and no load writes, in order of their names in Hive.
func (p *Project) Sources() []Source {
	sources := map[string]*Source{}
	for _, load := range p.Loads {
		lowering := load.lowering()
		for _, name := range load.Reads {
			if _, isTarget := p.shared.names.target(name); isTarget {
				continue
			}
			table := lowering.HiveTable(name)
			key := string(settings.NameOf(table))
			if sources[key] == nil {
				sources[key] = p.shared.source(name, table, lowering)
			}
			sources[key].Loads = append(sources[key].Loads, load.ID)
		}
	}
	var sorted []Source
	for _, key := range slices.Sorted(maps.Keys(sources)) {
		sorted = append(sorted, *sources[key])
	}
	return sorted
}

func (s *shared) source(name program.TableName, table hql.Table, lowering lower.Options) *Source {
	definition := cmp.Or(s.tables[name], &program.Table{Inferred: true})
	source := &Source{Name: name, HiveTable: table, Stands: definition.Stands, Inferred: definition.Inferred}
	var ddl strings.Builder
	comment := func(text string) { ddl.WriteString(hql.Comment(text) + "\n") }
	comment(cmp.Or(source.Stands, name.String()))
	if err := checkSource(table, definition); err != nil {
		comment("No DDL: " + err.Error() + ".")
		source.DDL = ddl.String()
		return source
	}
	if source.Inferred {
		comment("The input does not define this table. These are the columns that the jobs use, with assumed types.")
	}
	if database, _, qualified := strings.Cut(table.String(), "."); qualified {
		fmt.Fprintf(&ddl, "create database if not exists %s;\n", database)
	}
	partitions := s.Config.Source(name).PartitionedBy
	var columns []hql.Column
	for _, column := range definition.Columns {
		if !slices.Contains(partitions, column.Name) {
			columns = append(columns, hql.Column{Name: column.Name, Type: lowering.HiveType(column.Type)})
		}
	}
	source.DDL = ddl.String() + hql.CreateTable(table, columns, s.Config.Format(), partitions...) + "\n"
	return source
}

func checkSource(table hql.Table, definition *program.Table) error {
	if len(definition.Columns) == 0 {
		return fmt.Errorf("none of its columns is known")
	}
	for _, column := range definition.Columns {
		if err := hql.CheckColumnName(column.Name); err != nil {
			return err
		}
	}
	return settings.NameOf(table).Validate()
}
