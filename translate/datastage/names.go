package datastage

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// Files and scratch tables get their names once all jobs are read. Until then they stand in schemas that no
// database can have.
const (
	fileSchema    = "/file"
	scratchSchema = "/scratch"
)

// fileName identifies a file by its path, with each parameter spelled as what it was passed.
func (n node) fileName(filePath string) program.TableName {
	spellWith := func(word func(name string, a argument) string) string {
		spelled := path.Clean(strings.ReplaceAll(n.parameters.replace(n.parameters.expand(filePath), word), `\`, "/"))
		if onWindows := strings.Index(spelled, ":/") == 1; onWindows {
			return strings.ToLower(spelled)
		}
		return spelled
	}
	name := spellWith(func(reference string, a argument) string {
		if param, ok := a.value.(*program.Param); ok {
			return "#" + param.Name + "#"
		}
		return reference
	})
	if n.defaults[name] == "" {
		likely := spellWith(func(reference string, a argument) string { return likelyValue(strings.Trim(reference, "#"), a) })
		// A folder's parameter may end in a slash.
		n.defaults[name] = strings.ToLower(strings.ReplaceAll(likely, "#/", "#"))
	}
	return program.TableName{Schema: fileSchema, Name: name}
}

// namer gives each table and file of a project its one name.
type namer struct {
	// same maps a spelling to the first that probably means the same table or file.
	same    map[program.TableName]program.TableName
	written map[program.TableName]bool
	// maintained holds those whose rows are changed in place.
	maintained map[program.TableName]bool
	files      map[program.TableName]program.TableName
	taken      nameSet
}

func settleNames(calls []*call) {
	n := &namer{
		same: map[program.TableName]program.TableName{}, written: map[program.TableName]bool{},
		files: map[program.TableName]program.TableName{}, taken: nameSet{}, maintained: map[program.TableName]bool{},
	}
	tables := make([][]program.TableName, len(calls))
	first := map[program.TableName]program.TableName{}
	for i, c := range calls {
		tables[i] = tablesOf(c.steps)
		for _, table := range tables[i] {
			n.taken[table.Name] = n.taken[table.Name] || table.Schema != fileSchema && table.Schema != scratchSchema
			if _, seen := n.same[table]; seen {
				continue
			}
			likely := c.likely(table, tables[i])
			if _, ok := first[likely]; !ok {
				first[likely] = table
			}
			n.same[table] = first[likely]
		}
		for _, table := range writtenBy(c.steps) {
			n.written[n.same[table]] = true
		}
		for _, table := range changedBy(c.steps) {
			n.maintained[n.same[table]] = true
		}
	}
	for i, c := range calls {
		n.rename(c, tables[i])
	}
}

func tablesOf(steps []program.Step) []program.TableName {
	return append(scansOf(func(v *program.Visitor) { program.EachStep(steps, v.Step) }), writtenBy(steps)...)
}

// likely is what a name usually comes to. Two spellings within one job are meant to differ, whatever their defaults.
func (c *call) likely(table program.TableName, others []program.TableName) program.TableName {
	resolve := func(t program.TableName) program.TableName {
		switch {
		case t.Schema == fileSchema && strings.Contains(t.Name, "#"):
			t.Name = c.defaults[t.Name]
		case t.SchemaIsParam && c.defaults[t.Schema] != "":
			t.Schema, t.SchemaIsParam = c.defaults[t.Schema], false
		}
		return t
	}
	likely := resolve(table)
	if likely != table && slices.ContainsFunc(others, func(other program.TableName) bool { return other != table && resolve(other) == likely }) {
		return table
	}
	return likely
}

func (n *namer) rename(c *call, tables []program.TableName) {
	names := map[program.TableName]program.TableName{}
	var assumed []program.TableName
	for _, table := range tables {
		if _, done := names[table]; done {
			continue
		}
		name := n.final(table)
		if name != table {
			names[table] = name
		}
		if n.isMerged(table) {
			assumed = append(assumed, table)
		}
	}
	if len(names) == 0 {
		return
	}
	for _, table := range assumed {
		program.EachStep(c.steps, func(step program.Step) {
			if slices.Contains(tablesOf([]program.Step{step}), table) {
				message := fmt.Sprintf("jobs name %s through different parameters, which were taken to hold the same", names[table])
				annotate([]program.Step{step}, []finding.Finding{finding.AssumedSameTable.At(step.Head().Place, message)})
			}
		})
	}
	rename := func(table program.TableName) program.TableName {
		if name, ok := names[table]; ok {
			return name
		}
		return table
	}
	for i := range c.usages {
		c.usages[i].name = rename(c.usages[i].name)
	}
	c.steps = renamed(c.steps, rename, &program.Rewriter{OnScan: func(scan *program.Scan) program.Relation {
		return &program.Scan{Table: rename(scan.Table), Alias: scan.Alias}
	}})
}

// isMerged leaves tables that nothing writes under their own spellings: making them one would gain nothing.
func (n *namer) isMerged(table program.TableName) bool {
	return n.same[table] != table && n.written[n.same[table]]
}

func (n *namer) final(table program.TableName) program.TableName {
	if table.Schema == scratchSchema {
		return program.TableName{Name: n.taken.claim(table.Name)}
	}
	if n.isMerged(table) {
		table = n.same[table]
	}
	if table.Schema != fileSchema {
		return table
	}
	if _, named := n.files[table]; !named {
		n.files[table] = n.suggest(table)
	}
	return n.files[table]
}

// suggest names a file after the fixed part of its name. One that no job writes is expected in the ODS schema.
func (n *namer) suggest(file program.TableName) program.TableName {
	base := baseName(file.Name)
	fixed := referencePattern.ReplaceAllString(base, "_")
	if strings.Trim(strings.TrimSuffix(fixed, path.Ext(fixed)), "_") == "" {
		fixed = base
	}
	stem := identifier(strings.TrimSuffix(fixed, path.Ext(fixed)))
	switch {
	case n.maintained[file]:
		return program.TableName{Name: n.taken.claim(stem)}
	case n.written[file]:
		return program.TableName{Name: n.taken.claim(identifier(fixed))}
	}
	return program.TableName{Schema: odsSchema, Name: n.taken.claim(stem)}
}

func renamed(steps []program.Step, rename func(program.TableName) program.TableName, reads *program.Rewriter) []program.Step {
	result := make([]program.Step, len(steps))
	for i, step := range steps {
		result[i] = reads.Step(step)
		switch s := result[i].(type) {
		case *program.Insert:
			s.Table = rename(s.Table)
		case *program.Update:
			s.Table = rename(s.Table)
		case *program.Delete:
			s.Table = rename(s.Table)
		case *program.Merge:
			s.Table = rename(s.Table)
		case *program.Truncate:
			s.Table = rename(s.Table)
		case *program.ForEach:
			s.Body = renamed(s.Body, rename, reads)
		case *program.If:
			s.Then, s.Else = renamed(s.Then, rename, reads), renamed(s.Else, rename, reads)
		}
	}
	return result
}
