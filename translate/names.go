package translate

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"sync"

	"scd2hive/hql"
	"scd2hive/translate/lower"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/settings"
)

// hiveNames knows which Hive tables the loads read and write.
type hiveNames struct {
	config settings.Config
	// inUse holds the input's tables and views, by their configured names. mentioned holds the names whose database is
	// not known.
	inUse     map[hql.Table]bool
	mentioned set
	// respelled holds the names that stand in for those with a $ or #, which Oracle allows and Hive does not.
	respelled map[hql.Table]hql.Table

	mutex sync.RWMutex
	// written holds each load's target first.
	written map[program.TableName][]hql.Table
	writers map[hql.Table][]string
	// filled holds the other tables that scripts fill, and that are therefore no sources.
	filled map[program.TableName]bool
	// filledAs holds them by their names in Hive.
	filledAs map[hql.Table][]program.TableName
}

func newHiveNames(c settings.Config, legacy *program.Project) *hiveNames {
	n := &hiveNames{
		config: c, inUse: map[hql.Table]bool{}, mentioned: set{},
		written: map[program.TableName][]hql.Table{}, writers: map[hql.Table][]string{},
	}
	for _, table := range legacy.Tables {
		n.reserve(table.Name)
	}
	for _, view := range legacy.Views {
		n.reserve(view.Name)
	}
	for _, run := range legacy.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			if opaque, ok := step.(*program.Opaque); ok {
				for _, name := range opaque.Mentions {
					n.mentioned[name] = true
				}
			}
		})
	}
	n.respell()
	return n
}

func (n *hiveNames) respell() {
	underscores := strings.NewReplacer("$", "_", "#", "_")
	odd := slices.DeleteFunc(slices.Collect(maps.Keys(n.inUse)), func(table hql.Table) bool {
		return !strings.ContainsAny(table.Database+table.Name, "$#")
	})
	slices.SortFunc(odd, func(a, b hql.Table) int { return cmp.Compare(settings.NameOf(a), settings.NameOf(b)) })
	n.respelled = map[hql.Table]hql.Table{}
	for _, table := range odd {
		plain := hql.Table{Database: underscores.Replace(table.Database), DatabaseVar: table.DatabaseVar, Name: underscores.Replace(table.Name)}
		for n.inUse[plain] {
			plain.Name += "_"
		}
		n.respelled[table], n.inUse[plain] = plain, true
	}
}

// accepted returns the name by which Hive knows a table of the input.
func (n *hiveNames) accepted(table hql.Table) hql.Table { return cmp.Or(n.respelled[table], table) }

func (n *hiveNames) reserve(name program.TableName) {
	for _, table := range []hql.Table{n.config.Source(name).Table, n.config.Target(name)} {
		n.inUse[table] = true
		if table.Database == "" {
			n.mentioned[table.Name] = true
		} else {
			n.inUse[hql.Table{Name: table.Name}] = true
		}
	}
}

// companionSuffixes make the names of the tables that scripts keep beside a tmp table.
var companionSuffixes = []string{"", "_seal", "_undo", "_runs"}

// free returns a name for a table of our own that the input does not use. Sites often have a NAME_tmp themselves.
func (n *hiveNames) free(table hql.Table) hql.Table {
	taken := func(suffix string) bool {
		name := table
		name.Name += suffix
		return n.inUse[name] || n.mentioned[name.Name] || name.Database == "" && n.inUse[hql.Table{Name: name.Name}]
	}
	for slices.ContainsFunc(companionSuffixes, taken) {
		table.Name += "_hive"
	}
	return table
}

// tablesRead returns what a mapping, which may be nil, reads apart from its target.
func tablesRead(m *mapping.Mapping) []program.TableName {
	if m == nil || m.Source == nil {
		return nil
	}
	var tables []program.TableName
	visitor := program.Visitor{OnScan: func(scan *program.Scan) {
		if scan.Table != m.Target {
			tables = append(tables, scan.Table)
		}
	}}
	visitor.Query(m.Source)
	if m.Deletes.KeyList != nil {
		visitor.Query(m.Deletes.KeyList)
	}
	for _, stop := range m.Stops {
		visitor.Query(stop.Rows)
	}
	return distinctNames(tables)
}

// template returns a load's Hive table and the options of its scripts.
func (n *hiveNames) template(target program.TableName, choices settings.Choices) (hql.Table, hql.Options) {
	c := n.configUnder(choices)
	table := n.accepted(c.Target(target))
	if choices.HiveTable != "" {
		table = c.Resolve(choices.HiveTable.Table())
	}
	options := c.Options(table, choices.Policy)
	for _, ours := range []*hql.Table{&options.Tmp, &options.Previous} {
		if *ours != table { // which is a mistake to report
			*ours = n.free(*ours)
		}
	}
	if choices.TmpTable != "" {
		options.Tmp = c.Resolve(choices.TmpTable.Table())
	}
	return table, options
}

// configUnder returns the configuration with a load's own parameter values.
func (n *hiveNames) configUnder(choices settings.Choices) settings.Config {
	c := n.config
	if len(choices.Parameters) > 0 {
		c.Parameters = map[string]string{}
		maps.Copy(c.Parameters, n.config.Parameters)
		maps.Copy(c.Parameters, choices.Parameters)
	}
	return c
}

func (n *hiveNames) set(o *origin, choices settings.Choices) {
	target := o.usual.Target
	tables := writtenTables(n.template(target, choices))
	n.mutex.Lock()
	defer n.mutex.Unlock()
	for _, table := range n.written[target] {
		n.writers[table] = slices.DeleteFunc(n.writers[table], func(id string) bool { return id == o.id })
	}
	n.written[target] = tables
	for _, table := range tables {
		n.writers[table] = append(n.writers[table], o.id)
	}
}

// setFilled takes in the tables that scripts fill. One that a history load reads stays a source if a rule singles it out,
// since the user then lands it.
func (n *hiveNames) setFilled(filled, readByLoads map[program.TableName]bool) {
	maps.DeleteFunc(filled, func(table program.TableName, is bool) bool {
		return !is || readByLoads[table] && n.config.NamesSource(table)
	})
	n.mutex.Lock()
	defer n.mutex.Unlock()
	n.filled, n.filledAs = filled, map[hql.Table][]program.TableName{}
	for _, name := range slices.SortedFunc(maps.Keys(filled), compareNames) {
		if _, isHistory := n.written[name]; !isHistory {
			table := n.accepted(n.config.Target(name))
			n.filledAs[table] = append(n.filledAs[table], name)
		}
	}
}

func (n *hiveNames) isFilled(name program.TableName) bool {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	return n.filled[name]
}

// namesake returns another filled table that has the same name in Hive.
func (n *hiveNames) namesake(name program.TableName) (program.TableName, bool) {
	table := n.stored(name).Table
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	for _, other := range n.filledAs[table] {
		if other != name {
			return other, true
		}
	}
	return program.TableName{}, false
}

// stored says how a table is found in Hive.
func (n *hiveNames) stored(name program.TableName) settings.Source {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	if tables, isHistory := n.written[name]; isHistory {
		return settings.Source{Table: tables[0]}
	}
	if n.filled[name] {
		return settings.Source{Table: n.accepted(n.config.Target(name))}
	}
	source := n.config.Source(name)
	source.Table = n.accepted(source.Table)
	return source
}

// isLanded reports whether Hive has more of a table than the jobs see.
func (n *hiveNames) isLanded(name program.TableName) bool {
	source := n.stored(name)
	return source.Filter != "" || len(source.PartitionedBy) > 0
}

// rival returns another load that writes a Hive table.
func (n *hiveNames) rival(table hql.Table, id string) (string, bool) {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	i := slices.IndexFunc(n.writers[table], func(other string) bool { return other != id })
	if i < 0 {
		return "", false
	}
	return n.writers[table][i], true
}

func writtenTables(target hql.Table, options hql.Options) []hql.Table {
	if options.KeepPrevious {
		return []hql.Table{target, options.Tmp, options.Previous}
	}
	return []hql.Table{target, options.Tmp}
}

func (l *Load) hiveTables() []hql.Table {
	if l.IsJob() {
		return nil
	}
	return writtenTables(l.HiveTable, l.Options)
}

func (l *Load) lowering() lower.Options {
	s := l.origin.shared
	c := s.names.configUnder(l.file.Choices)
	var kept []string
	if l.Options.KeepLatestBy != "" {
		kept = []string{l.Options.KeepLatestBy}
	}
	return lower.Options{
		SourceColumns: kept, Params: c.Parameters, Types: c.Types, Functions: c.Functions,
		Table: func(name program.TableName) hql.Table {
			if name == l.Target {
				return l.HiveTable
			}
			if chosen := l.chosenSource(name); chosen != "" {
				return c.Resolve(chosen.Table())
			}
			return c.Resolve(s.names.stored(name).Table)
		},
		Filter:     func(name program.TableName) string { return s.names.stored(name).Filter },
		MayBeEmpty: func(name program.TableName) bool { return s.names.stored(name).AllowEmpty },
		Oracle:     c.Oracle.Lowering(),
		Holding: func(name program.TableName) lower.Holding {
			source := s.names.stored(name)
			return lower.Holding{
				Definition: s.tables[name], Ours: s.names.isHistory(name), DateFormat: source.DateFormat, DateFormats: source.DateFormats,
				Filled: s.names.isFilled(name) || s.tables[name] == nil, // a sequence's table has no definition
			}
		},
	}
}

func (n *hiveNames) isHistory(name program.TableName) bool {
	n.mutex.RLock()
	defer n.mutex.RUnlock()
	_, written := n.written[name]
	return written
}
