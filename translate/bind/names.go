package bind

import (
	"fmt"
	"slices"

	"scd2hive/translate/program"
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
	// filled says that rows are inserted, and isView that the input defines a view of this name.
	filled, isView bool
}

type nameIndex map[string]*spellings

// naming says which spellings are one table.
type naming struct {
	// canonical maps each spelling that stands for another to that other.
	canonical map[program.TableName]program.TableName
	// doubts says what was assumed of the bare names that may stand for one table or for two.
	doubts map[string]string
	// unrelated holds, by bare name, spellings that keep their own names and share a definition.
	unrelated map[string][]program.TableName
}

func newNaming(project *program.Project) naming {
	index := nameIndex{}
	for _, definition := range project.Tables {
		index.define(definition)
	}
	for _, view := range project.Views {
		s := index.of(view.Name)
		s.defined, s.isView = appendNew(s.defined, view.Name), true
		index.useTogether(scansOf(view.Query))
		for _, name := range scansOf(view.Query) {
			index.use(name)
			s.distinct = s.distinct || name.Name == view.Name.Name
		}
	}
	for _, run := range project.Runs {
		index.useAll(run.Steps)
	}
	n := naming{map[program.TableName]program.TableName{}, map[string]string{}, map[string][]program.TableName{}}
	rows := &reach{project: project}
	for bare, s := range index {
		n.settle(program.TableName{Name: bare}, s, rows)
	}
	return n
}

func (n naming) settle(bare program.TableName, s *spellings, rows *reach) {
	name, ok := s.oneTable()
	switch apart := s.feedsNamesake(); {
	case !ok:
	case s.together || apart:
		taken := "two tables"
		if ok = !apart && (slices.Contains(s.written, name) || slices.Contains(s.defined, name)); ok {
			taken = "one table"
		}
		n.doubts[bare.Name] = fmt.Sprintf("%s and %s were taken for %s", bare, name, taken)
	case len(s.used) < 2 || s.isView:
	case len(s.written) == 0 && !rows.meet(bare, name):
		n.unrelated[bare.Name], ok = s.used, false
	case len(s.updated) == 0 && slices.Equal(s.written, []program.TableName{name}) && rows.from(bare)[bare.Name]:
		// An archive is filled like this, and so is a table that is asked which rows it has already.
		n.doubts[bare.Name] = fmt.Sprintf("%s and %s were taken for one table", bare, name)
	case s.filled && len(s.updated) > 0 && !slices.Contains(s.written, name) && !slices.Contains(s.defined, name) && !rows.from(name)[bare.Name]:
		// A statement that only reads a table does not say where its load puts it.
		name = bare
	}
	if ok {
		for _, spelling := range slices.Concat(s.used, s.defined) {
			n.canonical[spelling] = name
		}
	}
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
