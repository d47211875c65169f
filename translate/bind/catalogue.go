package bind

import (
	"slices"

	"scd2hive/translate/program"
)

// catalogue is what is known about the project's tables. It outlives the passes.
type catalogue struct {
	naming
	sameAs map[program.TableName]program.TableName
	views  map[program.TableName]*program.View
	// disputed holds the views that are defined in more than one way.
	disputed map[*program.View]bool
	tables   map[program.TableName]*table
	order    []*table
	demands  map[*program.Select]*demand
	// named holds the columns that were chosen for the values of a positional insert, by the values' item names.
	named map[*program.Header]map[string]string
}

type table struct {
	definition program.Table
	columns    []*column
	byName     map[string]*column
	// listed is the longest list of columns that an insert gives.
	listed []string
	// unordered says that listed came from a star over an undefined table, so its order is no evidence.
	unordered bool
	// created says that a CREATE TABLE AS gave listed.
	created bool
	// added are the columns of partial definitions, which is to say of ALTER TABLE.
	added []string
	// redefined says that the input has definitions with different columns.
	redefined bool
	written   bool
	// undeclared are the columns that statements use, and that the DDL lacks.
	undeclared []string
	revision   revision
}

type column struct {
	program.ColumnDef
	table      *table
	undeclared bool
	// guessed says that only a guess puts the column in this table.
	guessed bool
	evidence
}

func newCatalogue(project *program.Project) *catalogue {
	c := &catalogue{
		views:    map[program.TableName]*program.View{},
		disputed: map[*program.View]bool{},
		tables:   map[program.TableName]*table{},
		demands:  map[*program.Select]*demand{},
		named:    map[*program.Header]map[string]string{},
	}
	c.naming = newNaming(project)
	c.sameAs = sameAs(project, c.name)
	for _, definition := range project.Tables {
		c.table(definition.Name).define(definition)
		for _, other := range c.unrelated[definition.Name.Name] {
			if other != definition.Name {
				c.table(other).define(definition)
			}
		}
	}
	for _, view := range project.Views {
		if t := c.tables[c.name(view.Name)]; t == nil || t.definition.Inferred {
			if earlier := c.views[c.name(view.Name)]; earlier != nil {
				c.disputed[view] = c.disputed[earlier] || !slices.Equal(earlier.Columns, view.Columns) ||
					!program.EqualQuery(earlier.Query, view.Query)
			}
			c.views[c.name(view.Name)] = view
		}
	}
	for _, run := range project.Runs {
		program.EachStep(run.Steps, func(step program.Step) {
			if name, writes := program.Written(step); writes && c.tables[c.name(name)] != nil {
				c.tables[c.name(name)].written = true
			}
		})
	}
	return c
}

func (c *catalogue) name(spelling program.TableName) program.TableName {
	if name, ok := c.canonical[spelling]; ok {
		return name
	}
	return spelling
}

func (c *catalogue) table(spelling program.TableName) *table {
	name := c.name(spelling)
	t := c.tables[name]
	if t == nil {
		t = &table{definition: program.Table{Name: name, Inferred: true}, byName: map[string]*column{}}
		c.tables[name] = t
		c.order = append(c.order, t)
	}
	return t
}

// define takes in a definition. Partial ones add up. Real DDL replaces them, and any DDL that has no more columns.
func (t *table) define(definition *program.Table) {
	if definition.Inferred && !t.definition.Inferred {
		return
	}
	if !t.definition.Inferred {
		if t.redefined = t.redefined || !slices.Equal(t.names(), columnNames(definition)); len(definition.Columns) < len(t.columns) {
			return
		}
	}
	if !definition.Inferred {
		t.columns, t.byName = nil, map[string]*column{}
	}
	if len(t.columns) == 0 {
		name := t.definition.Name
		t.definition = *definition
		t.definition.Name = name
	}
	for _, def := range definition.Columns {
		if definition.Inferred {
			t.added = appendNew(t.added, def.Name)
		}
		if c := t.add(def.Name, false); c.Type.Kind == program.UnknownType {
			c.ColumnDef = def
			if def.Type.Kind != program.UnknownType {
				c.strength = declared
			}
		}
	}
}

// add returns the named column, creating it if need be.
func (t *table) add(name string, guessed bool) *column {
	c := t.byName[name]
	if c == nil {
		c = &column{ColumnDef: program.ColumnDef{Name: name}, table: t, guessed: guessed}
		t.byName[name], t.columns = c, append(t.columns, c)
		t.revision++
	}
	if c.guessed && !guessed {
		c.guessed = false
		t.revision++
	}
	return c
}

// outgrow adds a column that the table's DDL lacks.
func (t *table) outgrow(name string) {
	t.add(name, false).undeclared, t.undeclared = true, append(t.undeclared, name)
}

// list records an insert's columns as evidence of the table's order.
func (t *table) list(names []string, ordered bool) {
	if t.definition.Inferred && (len(names) > len(t.listed) || len(names) == len(t.listed) && ordered && t.unordered) {
		t.listed, t.unordered = names, !ordered
		t.revision++
	}
}

// listsInOrder reports whether an insert has shown the order of so many columns.
func (t *table) listsInOrder(count int) bool { return len(t.listed) == count && !t.unordered }

// names returns the columns in the table's order, as far as it is known.
func (t *table) names() []string {
	var names nameList
	names.add(t.listed...)
	for _, c := range t.columns {
		names.add(c.Name)
	}
	return names.names
}

func (c *catalogue) definitions() []*program.Table {
	var definitions []*program.Table
	for _, t := range c.order {
		definition := t.definition
		definition.Columns, definition.SameAs = nil, c.sameAs[definition.Name]
		names := t.names()
		definition.Columns = slices.Grow(definition.Columns, len(names))
		for _, name := range names {
			definition.Columns = append(definition.Columns, t.byName[name].ColumnDef)
		}
		definitions = append(definitions, &definition)
	}
	return definitions
}
