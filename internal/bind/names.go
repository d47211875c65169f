package bind

import (
	"slices"

	"scd2hive/internal/program"
)

// spellings are the ways in which the input writes one bare name.
type spellings struct {
	used, defined []program.TableName
	// distinct says that the input treats two spellings as two tables.
	distinct bool
	columns  []string
}

type nameIndex map[string]*spellings

// canonicalNames maps each spelling that stands for another to that other.
func canonicalNames(project *program.Project) map[program.TableName]program.TableName {
	index := nameIndex{}
	for _, definition := range project.Tables {
		index.define(definition)
	}
	for _, view := range project.Views {
		s := index.of(view.Name)
		s.defined = appendNew(s.defined, view.Name)
		for _, name := range scansOf(view.Query) {
			index.use(name)
			s.distinct = s.distinct || name.Name == view.Name.Name
		}
	}
	for _, run := range project.Runs {
		index.useAll(run.Steps)
	}
	canonical := map[program.TableName]program.TableName{}
	for _, s := range index {
		if name, ok := s.oneTable(); ok {
			for _, spelling := range slices.Concat(s.used, s.defined) {
				canonical[spelling] = name
			}
		}
	}
	return canonical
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
		if target, ok := program.Written(step); ok {
			index.use(target)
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
