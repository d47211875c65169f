// Package lower turns the meaning that Oracle and DataStage give to a mapping into a Hive tree that runs the same on
// Hive 2.3, 3.1 and 4.x. What cannot keep its meaning is a finding, and where the legacy job would raise an error
// and Hive would give NULL, the tree stops the load.
package lower

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/lower/flatten"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// loader lowers one mapping.
type loader struct {
	*lowerer
	m *mapping.Mapping
	// target and source hold the two rows' columns.
	target map[string]targetColumn
	source map[string]value
}

type targetColumn struct {
	legacy program.Type
	hive   hiveType
	role   mapping.Role
}

// Load lowers a mapping. If a finding blocks, the load is fit only for hql.Draft.
func Load(m *mapping.Mapping, options Options) (*hql.Load, []finding.Finding) {
	l := &loader{lowerer: &lowerer{options: options}, m: m, target: map[string]targetColumn{}, source: map[string]value{}}
	l.at(mapping.InsertKeyStage)
	load := &hql.Load{Target: l.hiveTable(m.Target), SurrogateKey: m.SurrogateKey, EveryRow: m.EveryRow, Origins: origins(m), Remarks: remarks(m)}
	if !withinLimit(slots(m)) {
		l.report(finding.LimitExceeded, "with its variables written out, the load's expressions have more than %d parts", flatten.MaxNodes)
		return load, l.findings
	}
	load.Columns = l.targetColumns()
	l.describe(load)
	l.at(mapping.SourceStage)
	load.Staging, load.Source = l.stopQueries(), l.sourceQuery()
	l.inSlot, l.scope = true, l.slotColumn
	l.lowerSlots(load)
	load.ParamChecks = l.checks
	load.Params = slices.SortedFunc(slices.Values(l.params), func(a, b hql.Param) int { return cmp.Compare(a.Name, b.Name) })
	return load, l.allFindings()
}

// at makes findings point to the legacy step behind a stage, or else to the first there is.
func (l *loader) at(stage mapping.Stage) {
	for _, candidate := range []mapping.Stage{stage, mapping.InsertVersionStage, mapping.InsertKeyStage, mapping.UpdateStage, mapping.SourceStage} {
		if steps := l.m.Stages[candidate]; len(steps) > 0 {
			l.enter(steps[0])
			return
		}
	}
}

func origins(m *mapping.Mapping) map[hql.Stage][]string {
	lines := map[hql.Stage][]string{}
	for stage, steps := range m.Stages {
		for _, step := range steps {
			if line := origin(step); !slices.Contains(lines[stage], line) {
				lines[stage] = append(lines[stage], line)
			}
		}
	}
	return lines
}

func remarks(m *mapping.Mapping) map[string]string {
	comments := map[string]string{}
	for _, stage := range slices.Sorted(maps.Keys(m.Stages)) {
		for _, step := range m.Stages[stage] {
			comments[origin(step)] = step.Comment
		}
	}
	return comments
}

func origin(step *program.Header) string {
	place := step.Place
	if place.File != "" {
		place.File = filepath.Base(place.File)
	}
	if words := strings.Fields(step.Text); place.Stage == "" && len(words) > 0 {
		return fmt.Sprintf("%s at %s", strings.ToUpper(words[0]), place)
	}
	return place.String()
}

func assignments(m *mapping.Mapping) []program.Assignment {
	all := slices.Concat(m.NewKey, m.NewVersion, m.Close, m.Deletes.Close, m.Deletes.Tombstone)
	for _, overwrite := range m.Overwrites {
		all = append(all, overwrite.Set...)
	}
	if m.Rewind != nil {
		all = append(all, m.Rewind.Set...)
	}
	return all
}

// slots lists every expression of a mapping outside its queries. Some may be nil.
func slots(m *mapping.Mapping) []program.Expr {
	all := []program.Expr{m.Current, m.ChangeOnlyIf, m.Deletes.Marked, m.Deletes.OnlyIf}
	for _, key := range m.Keys {
		all = append(all, key.Source, key.Target)
	}
	for _, comparison := range m.Comparisons {
		all = append(all, comparison.Test)
	}
	for _, overwrite := range m.Overwrites {
		all = append(all, overwrite.Test)
	}
	if m.Rewind != nil {
		all = append(all, m.Rewind.Drop, m.Rewind.Reopen)
	}
	for _, assignment := range assignments(m) {
		all = append(all, assignment.Value)
	}
	return all
}

func withinLimit(list []program.Expr) bool {
	nodes := 0
	return !slices.ContainsFunc(list, func(e program.Expr) bool {
		return program.Contains(e, func(program.Expr) bool {
			nodes++
			return nodes > flatten.MaxNodes
		})
	})
}

func (l *loader) targetColumns() []hql.Column {
	guesses := map[string]program.Type{}
	for _, assignment := range assignments(l.m) {
		if l.m.Column(assignment.Column) != nil && guesses[assignment.Column].Kind == program.UnknownType {
			guesses[assignment.Column] = program.TypeOf(assignment.Value)
		}
	}
	l.guessDates(guesses)
	var columns []hql.Column
	var untyped []string
	for _, column := range l.m.Columns {
		if err := hql.CheckColumnName(column.Name); err != nil {
			l.report(finding.HiveName, "the target cannot be created: %v", err)
		}
		t := cmp.Or(column.Type, guesses[column.Name])
		if t.Kind == program.UnknownType {
			untyped = append(untyped, column.Name)
		}
		l.target[column.Name] = targetColumn{legacy: t, hive: l.options.hiveType(t), role: column.Role}
		l.checkZone(l.m.Target, column.Name)
		columns = append(columns, hql.Column{Name: column.Name, Type: l.options.HiveType(t), Role: column.Role, Respelled: l.respelled(l.m.Target, column.Name, t)})
	}
	if l.columns = untyped; len(untyped) > 0 {
		l.report(finding.AssumedText, "these columns have no known type, and are stored as text: %s", strings.Join(untyped, ", "))
	}
	l.columns = nil
	return columns
}

// describe adds what only the table's definition says.
func (l *loader) describe(load *hql.Load) {
	held := l.holding(l.m.Target)
	load.Comment, load.PartitionColumns = held.Definition.Comment, len(held.Definition.PartitionedBy)
	for i, column := range load.Columns {
		load.Columns[i].Comment = held.columns[column.Name].Comment
	}
}

// guessDates takes a start or an end of no known type for a date, if the other is one or days are counted off from it.
func (l *loader) guessDates(guesses map[string]program.Type) {
	from, to := l.m.Column(l.m.Validity.From), l.m.Column(l.m.Validity.To)
	if from == nil || to == nil {
		return
	}
	start, end := cmp.Or(from.Type, guesses[from.Name]), cmp.Or(to.Type, guesses[to.Name])
	if start.Kind != program.UnknownType {
		return
	}
	if ending, ok := mapping.Value(l.m.Close, to.Name).(*program.Operation); ok && ending.Op == program.Subtract && end.Kind == program.UnknownType {
		end = program.Type{Kind: program.DateType}
		guesses[to.Name] = end
		l.report(finding.GuessedType, "the types of %s and %s are not known; they are taken to be dates", from.Name, to.Name)
	}
	if end.IsTemporal() {
		guesses[from.Name] = end
	}
}

func (l *loader) lowerSlots(load *hql.Load) {
	m := l.m
	l.at(mapping.LookupStage)
	load.Keys, load.Current = l.keys(), l.slotTest(m.Current)
	l.at(mapping.CompareStage)
	for _, comparison := range m.Comparisons {
		l.columns = comparison.Columns
		load.Comparisons = append(load.Comparisons, l.slotTest(comparison.Test))
	}
	l.columns = nil
	load.ChangeOnlyIf = l.slotTest(m.ChangeOnlyIf)
	load.NewKey = l.assign(mapping.InsertKeyStage, m.NewKey)
	load.NewVersion = l.assign(mapping.InsertVersionStage, m.NewVersion)
	load.Close = l.assign(mapping.UpdateStage, m.Close)
	for _, o := range m.Overwrites {
		set := l.assign(mapping.OverwriteStage, o.Set)
		load.Overwrites = append(load.Overwrites, hql.Overwrite{Test: l.slotTest(o.Test), Set: set, Scope: o.Scope, UnlessVersioned: o.UnlessVersioned})
	}
	if r := m.Rewind; r != nil {
		set := l.assign(mapping.RewindStage, r.Set)
		load.Rewind = &hql.Rewind{Drop: l.slotTest(r.Drop), Reopen: l.slotTest(r.Reopen), Set: set}
	}
	load.Validity = l.validity()
	if f := m.Flag; f != nil {
		load.Flag = &hql.Flag{Column: f.Column, Current: l.constantIn(f.Column, f.Current), Closed: l.constantIn(f.Column, f.Closed)}
	}
	load.Deletes = l.deletes()
}

func (l *loader) deletes() hql.Deletes {
	d := l.m.Deletes
	deletes := hql.Deletes{
		Policy: d.Policy, Absence: d.Absence,
		Close: l.assign(mapping.DeleteStage, d.Close), Tombstone: l.assign(mapping.DeleteStage, d.Tombstone),
		Marked: l.slotTest(d.Marked), OnlyIf: l.slotTest(d.OnlyIf),
	}
	if d.KeyList != nil {
		deletes.KeyList = l.keyList(d.KeyList)
	}
	return deletes
}
