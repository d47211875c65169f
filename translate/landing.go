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

// Source is a table that has to be landed in Hive before the loads and jobs that read it can run.
type Source struct {
	Name      program.TableName
	HiveTable hql.Table
	// Stands describes the file or foreign table that this one stands for, if any.
	Stands string
	// Inferred says that the input has no DDL, so the columns are only those that the jobs use.
	Inferred bool
	// Loads and Jobs are the IDs of those that read it.
	Loads, Jobs []string
	DDL         string
}

// Sources returns the tables that the night reads and no script of it fills, in order of their names in Hive.
func (p *Project) Sources() []Source {
	filled := map[program.TableName]bool{}
	nightly := slices.DeleteFunc(p.All(), func(load *Load) bool { return load.Unscheduled != "" })
	for _, load := range nightly {
		if !load.IsJob() {
			filled[load.Target] = true
		}
		if load.Status != Manual && load.Form == settings.StepsForm {
			for _, table := range load.fills {
				filled[table] = true
			}
		}
	}
	sources := map[string]*Source{}
	for _, load := range nightly {
		lowering := load.lowering()
		for _, name := range load.Reads {
			if filled[name] || filled[p.shared.usualName(name)] {
				continue
			}
			table := lowering.HiveTable(name)
			key := string(settings.NameOf(table))
			if sources[key] == nil {
				sources[key] = p.shared.source(name, table, lowering)
			}
			if load.IsJob() {
				sources[key].Jobs = append(sources[key].Jobs, load.ID)
			} else {
				sources[key].Loads = append(sources[key].Loads, load.ID)
			}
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
	partitions := s.names.stored(name).PartitionedBy
	if file := definition.File; file != nil && len(partitions) == 0 {
		var names []string
		for _, column := range definition.Columns {
			names = append(names, column.Name)
		}
		comment("Put each night's file in the table's folder, in place of the last, as UTF-8.")
		source.DDL = ddl.String() + hql.TextFile{Delimiter: file.Delimiter, Quote: file.Quote, Header: file.Header}.CreateTable(table, names) + "\n"
		return source
	}
	var columns []hql.Column
	for _, column := range definition.Columns {
		if !slices.Contains(partitions, column.Name) {
			columns = append(columns, hql.Column{Name: column.Name, Type: lowering.HiveType(column.Type)})
		}
	}
	source.DDL = ddl.String() + hql.Options{Format: s.Config.Format(), External: s.Config.ExternalTables}.CreateTable(table, columns, partitions...) + "\n"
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
