package verify

import (
	"context"
	"maps"
	"slices"

	"scd2hive/hql"
	"scd2hive/hql/server"
	"scd2hive/translate"
	"scd2hive/translate/hivetables"
	"scd2hive/translate/settings"
)

// Definitions is what a server has said of a project's tables.
type Definitions struct {
	Found hivetables.Set
	// Absent are the tables that it lacks, and Unread those about which it could not be asked.
	Absent []translate.HiveTable
	Unread []Unread
	// Landings has an entry for each absent source.
	Landings []Landing
}

// Unread is a table, and why its definition is not known.
type Unread struct {
	Table hql.Table
	Why   string
}

// Landing is a source that Hive lacks, with the tables that may hold its rows, the likeliest first.
type Landing struct {
	Source     translate.HiveTable
	Candidates []Candidate
}

// Candidate is a table with a like name and columns.
type Candidate struct {
	Table hql.Table
	// Shared counts the source's columns that it has.
	Shared int
	// Rules are what choosing it adds to the configuration. They find Covers of the absent sources.
	Rules  []settings.SourceRule
	Covers int
}

// Over returns saved definitions brought up to date. Those of other tables stay, as they may be another call's.
func (d *Definitions) Over(saved hivetables.Set) hivetables.Set {
	all := hivetables.Set{}
	maps.Copy(all, saved)
	for _, table := range d.Absent {
		delete(all, hivetables.Key(table.Table))
	}
	maps.Copy(all, d.Found)
	return all
}

// Definitions reads those of the tables.
func (c Client) Definitions(ctx context.Context, tables []translate.HiveTable, progress Progress) (*Definitions, error) {
	d := &Definitions{Found: hivetables.Set{}}
	return d, c.visit(ctx, nil, func(v *visit) error {
		for i, table := range tables {
			progress.tell(i, len(tables))
			if name := table.Table.DatabaseVar; name != "" && v.hivevars[name] == "" {
				d.Unread = append(d.Unread, Unread{table.Table, "its database is the hivevar " + name + ", which has no value"})
				continue
			}
			switch found, ok, err := v.describe(table.Table); {
			case EndsAll(err), server.CauseOf(err) == server.TimedOut:
				return err
			case err != nil:
				d.Unread = append(d.Unread, Unread{table.Table, err.Error()})
			case ok:
				d.Found[hivetables.Key(table.Table)] = found
			default:
				d.Absent = append(d.Absent, table)
			}
		}
		return v.suggest(d, tables)
	})
}

// maxCandidates bounds the tables that are described for one source.
const maxCandidates = 8

func (v *visit) suggest(d *Definitions, all []translate.HiveTable) error {
	sources := slices.DeleteFunc(slices.Clone(d.Absent), func(t translate.HiveTable) bool { return t.Written })
	if len(sources) == 0 {
		return nil
	}
	listed, err := v.allTables()
	if err != nil {
		return err
	}
	// A table that the project uses under its own name is no landing of another.
	for _, table := range all {
		delete(listed, table.Table)
	}
	names := slices.Collect(maps.Keys(listed))
	for _, source := range sources {
		landing, legacy := Landing{Source: source}, legacyName(source)
		like := hivetables.Namesakes(legacy, names)
		for _, name := range like[:min(len(like), maxCandidates)] {
			found, ok, err := v.describe(name)
			if EndsAll(err) {
				return err
			}
			shared := len(slices.DeleteFunc(slices.Clone(source.Columns), func(column string) bool { return found.TypeOf(column) == "" }))
			if ok && 2*shared >= len(source.Columns) {
				rules, covers := rulesFor(source, name, sources, all, listed)
				landing.Candidates = append(landing.Candidates, Candidate{name, shared, rules, covers})
			}
		}
		slices.SortStableFunc(landing.Candidates, func(a, b Candidate) int { return b.Shared - a.Shared })
		d.Landings = append(d.Landings, landing)
	}
	return nil
}

func legacyName(table translate.HiveTable) hql.Table {
	return hql.Table{Database: table.Legacy.Schema, Name: table.Legacy.Name}
}

// allTables passes over the databases that the user may not list.
func (v *visit) allTables() (map[hql.Table]bool, error) {
	databases, err := v.query("show databases")
	tables := map[hql.Table]bool{}
	for _, database := range databases.rows {
		if EndsAll(err) || hql.CheckTableName(database[0]) != nil {
			continue
		}
		var listed table
		listed, err = v.query("show tables in " + hql.Identifier(database[0]))
		for _, row := range listed.rows {
			if hql.CheckTableName(row[0]) == nil {
				tables[hql.Table{Database: database[0], Name: row[0]}] = true
			}
		}
	}
	if EndsAll(err) {
		return nil, err
	}
	return tables, nil
}

// rulesFor turns one choice into a rule for the source's schema. Where that would also move a table that is fine as it is,
// each table that it finds gets a rule of its own.
func rulesFor(source translate.HiveTable, landing hql.Table, absent, all []translate.HiveTable, listed map[hql.Table]bool) ([]settings.SourceRule, int) {
	schema, template := source.Legacy.Schema, hivetables.TemplateOf(legacyName(source), landing)
	general := settings.SourceRule{Match: settings.Pattern(schema + ".*"), Hive: template}
	var singles []settings.SourceRule
	isSafe := schema != "" && !source.Legacy.SchemaIsParam
	for _, table := range all {
		if table.Legacy.Schema != schema {
			continue
		}
		isAbsent := slices.ContainsFunc(absent, func(t translate.HiveTable) bool { return t.Legacy == table.Legacy })
		isSafe = isSafe && isAbsent
		if moved := template.For(legacyName(table)); isAbsent && listed[moved] {
			singles = append(singles, settings.SourceRule{Match: settings.Pattern(schema + "." + table.Legacy.Name), Hive: settings.Template(hivetables.Key(moved))})
		}
	}
	if isSafe {
		return []settings.SourceRule{general}, len(singles)
	}
	return singles, len(singles)
}
