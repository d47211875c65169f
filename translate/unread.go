package translate

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/input"
	"scd2hive/translate/program"
	"scd2hive/translate/settings"
)

// unreadFiles holds the verdicts on the files that could not be read, by the names of tables in them.
type unreadFiles map[string][]finding.Finding

// scanUnread looks in each file that could not be read for the input's tables, and for the names that ours would get.
// Programs of other kinds are looked through too.
func (s *shared) scanUnread(verdicts []finding.Finding, passedOver []string) {
	if len(verdicts)+len(passedOver) == 0 {
		return
	}
	wanted := set{}
	for name := range s.tables {
		_, options := s.names.template(name, settings.Choices{})
		wanted[name.Name], wanted[options.Tmp.Name], wanted[options.Previous.Name] = true, true, true
	}
	s.unread, s.foreign = unreadFiles{}, unreadFiles{}
	for _, other := range passedOver {
		if file := (input.File{Path: other}); file.MayWriteTables() {
			for _, name := range file.Names(wanted) {
				s.foreign[name], s.names.mentioned[name] = append(s.foreign[name], finding.Finding{Place: finding.Place{File: other}}), true
			}
		}
	}
	for _, verdict := range verdicts {
		for _, name := range (input.File{Path: verdict.Place.File}).Names(wanted) {
			s.unread[name], s.names.mentioned[name] = append(s.unread[name], verdict), true
		}
	}
}

// naming returns a finding for each file that names any of the tables.
func (u unreadFiles) naming(tables []program.TableName) []finding.Finding {
	named, subjects := map[finding.Place][]string{}, map[finding.Place]finding.Subject{}
	for _, table := range tables {
		for _, verdict := range u[table.Name] {
			named[verdict.Place], subjects[verdict.Place] = append(named[verdict.Place], table.String()), verdict.Subject
		}
	}
	var findings []finding.Finding
	for _, place := range slices.SortedFunc(maps.Keys(named), func(a, b finding.Place) int { return strings.Compare(a.File, b.File) }) {
		list := strings.Join(slices.Compact(slices.Sorted(slices.Values(named[place]))), ", ")
		findings = append(findings, finding.NamedInUnreadFile.At(place, fmt.Sprintf("%s could not be read, and names %s", path.Base(place.File), list)).
			About(subjects[place]))
	}
	return findings
}

// tablesOf returns the tables that steps read and those that they write, each in order of name.
func tablesOf(steps []program.Step) (reads, writes []program.TableName) {
	visitor := program.Visitor{OnScan: func(scan *program.Scan) { reads = append(reads, scan.Table) }}
	program.EachStep(steps, func(step program.Step) {
		visitor.Step(step)
		if table, ok := program.Written(step); ok {
			writes = append(writes, table)
		}
	})
	return distinctNames(reads), distinctNames(writes)
}

func distinctNames(tables []program.TableName) []program.TableName {
	slices.SortFunc(tables, compareNames)
	return slices.Compact(tables)
}
