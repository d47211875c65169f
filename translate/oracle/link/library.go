// Package link turns parsed scripts into a program: it resolves variables, inlines calls, and brings PL/SQL's many
// forms of loop and jump down to ForEach and If.
package link

import (
	"cmp"
	"path"
	"slices"
	"sort"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/shell"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// File is one parsed script.
type File struct {
	path, name string
	size       int
	script     *syntax.Script
	// additions holds the statements that add columns, by the table's bare name.
	additions map[string][]*syntax.AlterTable
	namesakes map[*syntax.CreateTable]bool
}

func (f *File) allowance() *int { return new(MaxGrowth + nodesPerByte*f.size) }

// Parse parses a file's text.
func Parse(filePath, text string) *File {
	base := baseName(filePath)
	file := &File{
		path: filePath, name: cmp.Or(strings.TrimSuffix(base, path.Ext(base)), base), size: len(text),
		additions: map[string][]*syntax.AlterTable{},
	}
	if shell.Is(filePath, text) {
		file.script = syntax.ParseShell(text)
	} else {
		file.script = syntax.Parse(text, lex.Options{})
	}
	for _, statement := range file.script.Statements {
		if alter, ok := statement.(*syntax.AlterTable); ok && alter.Add != nil {
			file.additions[alter.Name.Name] = append(file.additions[alter.Name.Name], alter)
		}
	}
	file.namesakes = findNamesakes(file.script)
	return file
}

func baseName(filePath string) string { return path.Base(strings.ReplaceAll(filePath, `\`, "/")) }

// Library is what a set of files defines. Nothing changes it once it is made.
type Library struct {
	files   []*File
	options Options
	// These are by bare name.
	scripts map[string][]*File
	tables  map[string][]*program.Table
	// indexed holds the tables by the names of their unique indexes.
	indexed                map[string][]*program.Table
	views                  map[string]*view
	bodies, specifications map[string][]*unit
	routines               map[string][]*routine
	triggers               map[string][]*trigger
	synonyms               map[string]program.TableName
	// written holds each table that is written, with the columns that its writes name.
	written map[string]map[string]bool
	// fleeting holds the temporary tables that a commit empties.
	fleeting  map[string]bool
	sequences map[string]program.NextValue
	// listTypes holds the types that CREATE TYPE makes as collections.
	listTypes map[string]bool
	// cascades holds the tables that a delete on each table also changes, and cycling the sequences that start again.
	cascades map[string][]string
	cycling  map[string]bool
	// links holds the database links over which each table is reached.
	links         map[string][]string
	partitionings map[*program.Table]*syntax.Partitioning
	// copies holds the tables that CREATE TABLE AS makes, and reshaped those that lose or rename a column.
	copies, reshaped map[string]bool
	// repointed holds the synonyms that are given more than one meaning.
	repointed map[string]bool
	// unreadViews holds the views whose definitions could not be parsed.
	unreadViews map[string]bool

	allTables   []*program.Table
	allViews    []*view
	allRoutines []*routine
	allTriggers []*trigger
}

type view struct {
	file   *File
	syntax *syntax.CreateView
}

// unit is a package's specification or its body.
type unit struct {
	file         *File
	syntax       *syntax.Package
	declarations map[string]syntax.Statement
	routines     map[string][]*routine
	// assigned holds the names that its routines assign to.
	assigned map[string]bool
}

type routine struct {
	file   *File
	syntax *syntax.Routine
	// job is the name that its steps go by.
	job, inPackage string
	// closure is the scope around a routine that is declared within a block.
	closure *env
}

// NewLibrary gathers definitions.
func NewLibrary(files []*File, options Options) *Library {
	l := &Library{
		options: options,
		files:   slices.SortedStableFunc(slices.Values(files), func(a, b *File) int { return cmp.Compare(a.path, b.path) }),
		scripts: map[string][]*File{}, tables: map[string][]*program.Table{}, views: map[string]*view{},
		bodies: map[string][]*unit{}, specifications: map[string][]*unit{},
		routines: map[string][]*routine{}, triggers: map[string][]*trigger{},
		synonyms: map[string]program.TableName{}, written: map[string]map[string]bool{}, fleeting: map[string]bool{},
		sequences: map[string]program.NextValue{}, copies: map[string]bool{}, reshaped: map[string]bool{}, repointed: map[string]bool{},
		unreadViews: map[string]bool{}, indexed: map[string][]*program.Table{}, partitionings: map[*program.Table]*syntax.Partitioning{},
		listTypes: map[string]bool{}, links: map[string][]string{}, cascades: map[string][]string{}, cycling: map[string]bool{},
	}
	for _, file := range l.files {
		l.gather(file)
	}
	l.defineTables()
	for _, t := range l.allTriggers {
		l.analyse(t)
	}
	for _, t := range l.allTriggers {
		l.triggers[t.table.Name] = append(l.triggers[t.table.Name], t)
	}
	return l
}

func (l *Library) gather(file *File) {
	key := strings.ToLower(file.name)
	l.scripts[key] = append(l.scripts[key], file)
	for _, sequence := range file.script.Sequences {
		l.sequences[sequence.Sequence] = sequence
	}
	for _, sequence := range file.script.Cycling {
		l.cycling[sequence] = true
	}
	for _, cascade := range file.script.Cascades {
		l.cascades[cascade[0]] = append(l.cascades[cascade[0]], cascade[1])
	}
	for _, remote := range file.script.Remote {
		if !slices.Contains(l.links[remote[0]], remote[1]) {
			l.links[remote[0]] = append(l.links[remote[0]], remote[1])
		}
	}
	for table, columns := range file.script.Written {
		if l.written[table] == nil {
			l.written[table] = map[string]bool{}
		}
		for column := range columns {
			l.written[table][column] = true
		}
	}
	// unused holds the views that nothing can have read yet, which a new definition simply replaces.
	unused := map[program.TableName]*view{}
	for _, statement := range file.script.Statements {
		switch s := statement.(type) {
		case *syntax.CreateView:
			if unused[s.View.Name] == nil {
				unused[s.View.Name] = &view{file: file}
				l.allViews = append(l.allViews, unused[s.View.Name])
			}
			unused[s.View.Name].syntax, l.views[s.View.Name.Name] = s, unused[s.View.Name]
		case *syntax.Write, *syntax.InsertAll, *syntax.Block, *syntax.Call, *syntax.Include:
			clear(unused)
		case *syntax.CreateTable:
			if l.fleeting[s.Table.Name.Name] = s.EmptiedByCommit; s.Query != nil {
				l.copies[s.Table.Name.Name] = true
				clear(unused)
			}
		case *syntax.Harmless:
			l.listTypes[s.ListType] = true
		case *syntax.Unread:
			l.unreadViews[s.View] = s.View != ""
		case *syntax.AlterTable:
			l.reshaped[s.Name.Name] = l.reshaped[s.Name.Name] || removesColumns(s)
		case *syntax.CreateSynonym:
			if earlier, ok := l.synonyms[s.Name.Name]; ok && !sameTable(earlier, s.For) {
				l.repointed[s.Name.Name] = true
			}
			l.synonyms[s.Name.Name] = s.For
		case *syntax.Trigger:
			l.allTriggers = append(l.allTriggers, &trigger{file: file, syntax: s})
		case *syntax.Routine:
			l.addRoutine(l.routines, &routine{file: file, syntax: s, job: s.Name})
		case *syntax.Package:
			l.addPackage(file, s)
		}
	}
}

func (l *Library) addRoutine(to map[string][]*routine, r *routine) {
	if r.syntax.Body != nil {
		to[r.syntax.Name] = append(to[r.syntax.Name], r)
		l.allRoutines = append(l.allRoutines, r)
	}
}

func (l *Library) addPackage(file *File, p *syntax.Package) {
	u := &unit{file: file, syntax: p, declarations: map[string]syntax.Statement{}, routines: map[string][]*routine{}, assigned: map[string]bool{}}
	for _, declaration := range p.Block.Declarations {
		switch d := declaration.(type) {
		case *syntax.Routine:
			l.addRoutine(u.routines, &routine{file: file, syntax: d, job: p.Name + "." + d.Name, inPackage: p.Name})
			u.noteAssignments(d.Body)
		case *syntax.Variable:
			u.declarations[d.Name] = d
		case *syntax.Type:
			u.declarations[d.Name] = d
		case *syntax.Cursor:
			if d.Query != nil {
				u.declarations[d.Name] = d
			}
		}
	}
	if p.IsBody {
		l.bodies[p.Name] = append(l.bodies[p.Name], u)
	} else {
		l.specifications[p.Name] = append(l.specifications[p.Name], u)
	}
}

func (u *unit) noteAssignments(body *syntax.Block) {
	if body == nil {
		return
	}
	syntax.Each([]syntax.Statement{body}, func(statement syntax.Statement) {
		if _, isCall := statement.(*syntax.Call); !isCall {
			for _, target := range assignedBy(statement) {
				u.assigned[itemName(program.Item{Value: target})] = true
			}
		}
	})
}

// located is something that a file defines.
type located interface{ filePath() string }

func (f *File) filePath() string    { return f.path }
func (u *unit) filePath() string    { return u.file.path }
func (c *routine) filePath() string { return c.file.path }

// nearest returns the candidates in the given file, or else those in the closest folder around it that has any:
// a project may hold several things of one name. The candidates are in the order of their paths.
func nearest[T located](candidates []T, to string) []T { return nearestBy(candidates, to, T.filePath) }

func nearestBy[T any](candidates []T, to string, pathOf func(T) string) []T {
	for prefix := to; len(candidates) > 1 && prefix != ""; prefix = prefix[:strings.LastIndexAny(prefix[:len(prefix)-1], `/\`)+1] {
		rest := candidates[sort.Search(len(candidates), func(i int) bool { return pathOf(candidates[i]) >= prefix }):]
		if count := sort.Search(len(rest), func(i int) bool { return !strings.HasPrefix(pathOf(rest[i]), prefix) }); count > 0 {
			return rest[:count:count]
		}
	}
	return candidates
}

func tablePath(t *program.Table) string { return t.Place.File }

func sameTable(a, b program.TableName) bool {
	return a.Name == b.Name && (a.Schema == b.Schema || a.Schema == "" || b.Schema == "" || a.SchemaIsParam || b.SchemaIsParam)
}

// definitions returns the definitions that a name in a file may mean, the likeliest last.
func (l *Library) definitions(name program.TableName, file string) []*program.Table {
	differs := func(t *program.Table) bool { return !sameTable(t.Name, name) }
	if near := nearestBy(l.tables[name.Name], file, tablePath); len(near) == 0 || !differs(near[0]) && !differs(near[len(near)-1]) {
		return near
	}
	return nearestBy(slices.DeleteFunc(slices.Clone(l.tables[name.Name]), differs), file, tablePath)
}

func (l *Library) addTable(table *program.Table) *program.Table {
	same := l.tables[table.Name.Name]
	if last := len(same) - 1; last >= 0 && same[last].Name == table.Name && same[last].Place.File == table.Place.File {
		*same[last] = *table
		return same[last]
	}
	at := sort.Search(len(same), func(i int) bool { return tablePath(same[i]) > tablePath(table) })
	l.tables[table.Name.Name], l.allTables = slices.Insert(same, at, table), append(l.allTables, table)
	return table
}

// defineTables takes every CREATE TABLE before any ALTER TABLE, since files come in no order.
func (l *Library) defineTables() {
	each := func(define func(*run, syntax.Statement)) {
		for _, file := range l.files {
			r := l.newRun(file, file.name)
			for _, statement := range file.script.Statements {
				r.source = statement.Origin()
				// The script's own run reports what is refused here.
				r.try(func() { define(r, statement) })
			}
		}
	}
	each(func(r *run, statement syntax.Statement) {
		if create, ok := statement.(*syntax.CreateTable); ok && (create.Query == nil || create.Table.Temporary) && !r.file.namesakes[create] {
			l.partitionings[l.addTable(r.table(create))] = create.Partitioning
		}
	})
	each(func(r *run, statement syntax.Statement) {
		switch s := statement.(type) {
		case *syntax.AlterTable:
			r.alterTable(s)
		case *syntax.Harmless:
			if s.Alters != nil {
				r.alterTable(s.Alters)
			}
			for _, table := range l.indexed[s.DropsIndex] {
				lift(table, s.DropsIndex)
			}
		}
	})
	for _, table := range l.allTables {
		typeConstraints(table)
	}
}

// partialTable returns a table's definitions, after adding an incomplete one if it has none.
func (l *Library) partialTable(name program.TableName, place finding.Place) []*program.Table {
	if len(l.definitions(name, place.File)) == 0 {
		l.addTable(&program.Table{Name: name, Inferred: true, Place: place})
	}
	return slices.DeleteFunc(slices.Clone(l.definitions(name, place.File)), func(t *program.Table) bool { return !sameTable(t.Name, name) })
}
