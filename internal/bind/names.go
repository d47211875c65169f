package bind

import (
	"fmt"
	"slices"

	"scd2hive/internal/program"
)

// spellings are the ways in which the input writes one bare name.
type spellings struct {
	used, defined []program.TableName
	// distinct says that the input treats two spellings as two tables.
	distinct bool
	// together says that one statement reads two of them, and written lists those that are written.
	together bool
	written  []program.TableName
	// updated are the columns that are set in place, and feeds the queries whose rows go into another spelling.
	updated []string
	feeds   []*program.Select
	columns []string
}

type nameIndex map[string]*spellings

// canonicalNames maps each spelling that stands for another to that other. Where that may be wrong either way, doubts
// says what was assumed, by bare name.
func canonicalNames(project *program.Project) (canonical map[program.TableName]program.TableName, doubts map[string]string) {
	index := nameIndex{}
	for _, definition := range project.Tables {
		index.define(definition)
	}
	for _, view := range project.Views {
		s := index.of(view.Name)
		s.defined = appendNew(s.defined, view.Name)
		index.useTogether(scansOf(view.Query))
		for _, name := range scansOf(view.Query) {
			index.use(name)
			s.distinct = s.distinct || name.Name == view.Name.Name
		}
	}
	for _, run := range project.Runs {
		index.useAll(run.Steps)
	}
	canonical, doubts = map[program.TableName]program.TableName{}, map[string]string{}
	for bare, s := range index {
		name, ok := s.oneTable()
		if apart := s.feedsNamesake(); ok && (s.together || apart) {
			taken := "two tables"
			if ok = !apart && (slices.Contains(s.written, name) || slices.Contains(s.defined, name)); ok {
				taken = "one table"
			}
			doubts[bare] = fmt.Sprintf("%s and %s were taken for %s", bare, name, taken)
		}
		if ok {
			for _, spelling := range slices.Concat(s.used, s.defined) {
				canonical[spelling] = name
			}
		}
	}
	return canonical, doubts
}

func (index nameIndex) useTogether(read []program.TableName) {
	for _, name := range read {
		if name.Schema != "" && slices.Contains(read, program.TableName{Name: name.Name}) {
			index.of(name).together = true
		}
	}
}

func (index nameIndex) of(name program.TableName) *spellings {
	if index[name.Name] == nil {
		index[name.Name] = &spellings{}
	}
	return index[name.Name]
}

func (index nameIndex) use(name program.TableName) {
	s := index.of(name)
	s.used = appendNew(s.used, name)
}

func (index nameIndex) define(definition *program.Table) {
	if definition.Inferred {
		return
	}
	s, columns := index.of(definition.Name), columnNames(definition)
	if len(s.defined) > 0 && !slices.Contains(s.defined, definition.Name) && !slices.Equal(s.columns, columns) {
		s.distinct = true
	}
	s.defined, s.columns = appendNew(s.defined, definition.Name), columns
}

func (index nameIndex) useAll(steps []program.Step) {
	var read []program.TableName
	visitor := program.Visitor{OnScan: func(scan *program.Scan) { read = append(read, scan.Table) }}
	program.EachStep(steps, func(step program.Step) {
		read = read[:0]
		visitor.Step(step)
		for _, name := range read {
			index.use(name)
		}
		index.useTogether(read)
		index.useFeeds(step)
		if target, ok := program.Written(step); ok {
			index.use(target)
			index.of(target).written = appendNew(index.of(target).written, target)
			if copiesNamesake(step, target, read) {
				index.of(target).distinct = true
			}
		}
	})
}

// copiesNamesake reports whether a step fills a table from nothing but another spelling of its name.
func copiesNamesake(step program.Step, target program.TableName, read []program.TableName) bool {
	switch step.(type) {
	case *program.Insert, *program.Merge:
		return slices.ContainsFunc(read, func(name program.TableName) bool { return name != target }) &&
			!slices.ContainsFunc(read, func(name program.TableName) bool { return name.Name != target.Name })
	}
	return false
}

// oneTable returns the name to use if all the spellings are one table.
func (s *spellings) oneTable() (program.TableName, bool) {
	used, defined := owned(s.used), owned(s.defined)
	switch {
	case s.distinct || len(s.used) == 0 || len(used) > 1 || len(defined) > 1:
		return program.TableName{}, false
	case len(used) == 0:
		return s.used[0], true
	}
	return used[0], len(defined) == 0 || defined[0] == used[0] || used[0].SchemaIsParam || defined[0].SchemaIsParam
}

func owned(names []program.TableName) []program.TableName {
	return slices.DeleteFunc(slices.Clone(names), func(name program.TableName) bool { return name.Schema == "" })
}

func scansOf(query program.Query) []program.TableName {
	var names []program.TableName
	visitor := program.Visitor{OnScan: func(scan *program.Scan) { names = append(names, scan.Table) }}
	visitor.Query(query)
	return names
}

func columnNames(definition *program.Table) []string {
	names := make([]string, len(definition.Columns))
	for i, def := range definition.Columns {
		names[i] = def.Name
	}
	return names
}

func appendNew[T comparable](list []T, value T) []T {
	if slices.Contains(list, value) {
		return list
	}
	return append(list, value)
}
