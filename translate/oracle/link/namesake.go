package link

import (
	"cmp"
	"slices"
	"strconv"

	"scd2hive/translate/finding"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// A script that shows several ways to load a table may create it anew for each, with other columns. Those are different
// tables. The one with the most columns keeps the name, and the others, its namesakes, are named after their lines.

func findNamesakes(script *syntax.Script) map[*syntax.CreateTable]bool {
	creations := map[program.TableName][]*syntax.CreateTable{}
	for _, statement := range script.Statements {
		if create, ok := statement.(*syntax.CreateTable); ok && create.Query == nil {
			creations[create.Table.Name] = append(creations[create.Table.Name], create)
		}
	}
	namesakes := map[*syntax.CreateTable]bool{}
	for name, all := range creations {
		if len(all) < 2 || !isLoaded(script, name) {
			continue
		}
		slices.Reverse(all)
		main := slices.MaxFunc(all, func(a, b *syntax.CreateTable) int { return len(a.Table.Columns) - len(b.Table.Columns) })
		for _, create := range all {
			namesakes[create] = !slices.Equal(columnNames(create.Table.Columns), columnNames(main.Table.Columns))
		}
	}
	return namesakes
}

// isLoaded reports whether a script's own statements fill a table from another. A source must keep its name.
func isLoaded(script *syntax.Script, name program.TableName) bool {
	return slices.ContainsFunc(script.Statements, func(statement syntax.Statement) bool {
		write, ok := statement.(*syntax.Write)
		if !ok {
			return false
		}
		switch step := write.Step.(type) {
		case *program.Merge:
			return step.Table == name
		case *program.Insert:
			row, ok := step.Query.(*program.Select)
			return step.Table == name && ok && row.From != nil
		}
		return false
	})
}

// enterCreation makes a name stand for the table that a statement creates.
func (r *run) enterCreation(create *syntax.CreateTable) {
	name := create.Table.Name
	if delete(r.namesakes, name); r.file.namesakes[create] {
		r.namesakes[name] = name.Name + "_line_" + strconv.Itoa(create.Line)
		r.tables = append(r.tables, r.table(create))
	}
}

// currentNamesake returns the table that a name stands for at this point of the run.
func (r *run) currentNamesake(name program.TableName) program.TableName {
	if other, ok := r.namesakes[name]; ok {
		r.note(finding.ConflictingDefinitions, "%s is created several times, with different columns; this one is called %s", name, other)
		name.Name = other
	}
	return name
}

// checkSchema warns of a bare name that the session has used in another schema before.
func (r *run) checkSchema(name program.TableName) {
	if name.Schema != "" || r.schema == "" {
		return
	}
	if r.schemas[name.Name] = cmp.Or(r.schemas[name.Name], r.schema); r.schemas[name.Name] != r.schema {
		r.note(finding.AssumedCode, "%s is also named while the session is in another schema; both were taken for one table", name)
	}
}
