package settings

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// Problem is a choice that cannot be carried out.
type Problem struct {
	// Path is the choice's keys in the file, such as roles and a column's name.
	Path []string
	// Column is the column that the problem is about, if any.
	Column  string
	Message string
}

// Apply returns the mapping that the choices make of the suggested one, which it leaves untouched and returns itself
// if they change nothing. With problems the result shows the chosen roles, but must not be written as HQL.
func Apply(suggested *mapping.Mapping, choices Choices) (*mapping.Mapping, []Problem) {
	if !choices.ChangeMapping() {
		return suggested, nil
	}
	e := &editor{m: clone(suggested), suggested: suggested, choices: choices, assigned: map[string]Role{}}
	e.assignRoles()
	e.fillRoles()
	e.setHistory()
	e.setDeletes()
	e.makeNullSafe()
	e.checkWhole()
	return e.m, e.problems
}

// ChangeMapping reports whether any choice bears on what the load does to rows, and not only on how it is written.
func (c Choices) ChangeMapping() bool {
	return c.ByHand || len(c.Roles) > 0 || len(c.NullSafe) > 0 || c.allNullSafe() || c.Overwrite != "" ||
		c.History != History{} || c.Deletes != ""
}

func (c Choices) allNullSafe() bool { return c.AllNullSafe != nil && *c.AllNullSafe }

// editor changes a mapping in two passes: columns first leave their suggested roles, then take their new ones.
type editor struct {
	m, suggested *mapping.Mapping
	choices      Choices
	// assigned holds the columns whose role is not the suggested one.
	assigned map[string]Role
	problems []Problem
}

func (e *editor) refuse(path []string, format string, args ...any) {
	e.problems = append(e.problems, Problem{Path: path, Message: fmt.Sprintf(format, args...)})
}

func (e *editor) refuseRole(column, format string, args ...any) {
	e.problems = append(e.problems, Problem{Path: []string{"roles", column}, Column: column, Message: fmt.Sprintf(format, args...)})
}

func clone(m *mapping.Mapping) *mapping.Mapping {
	c := *m
	c.Columns, c.Keys, c.Comparisons = slices.Clone(m.Columns), slices.Clone(m.Keys), slices.Clone(m.Comparisons)
	c.NewKey, c.NewVersion, c.Close = slices.Clone(m.NewKey), slices.Clone(m.NewVersion), slices.Clone(m.Close)
	c.Deletes.Close, c.Deletes.Tombstone = slices.Clone(m.Deletes.Close), slices.Clone(m.Deletes.Tombstone)
	c.Overwrites = slices.Clone(m.Overwrites)
	for i := range c.Overwrites {
		c.Overwrites[i].Set = slices.Clone(c.Overwrites[i].Set)
	}
	return &c
}

func (e *editor) columnNames() []string {
	names := make([]string, len(e.m.Columns))
	for i, column := range e.m.Columns {
		names[i] = column.Name
	}
	return names
}

func (e *editor) assignRoles() {
	if e.choices.ByHand {
		e.completeGuess()
	}
	holders := map[Role]string{}
	for _, name := range slices.Sorted(maps.Keys(e.choices.Roles)) {
		role := e.choices.Roles[name]
		switch column := e.suggested.Column(name); {
		case column == nil:
			e.refuseRole(name, "%s has no column %s; %s", e.m.Target, name, finding.Suggest(name, e.columnNames()))
		case holders[role] != "":
			e.refuseRole(name, "%s and %s cannot both be the %s; give one of them another role", holders[role], name, role)
		default:
			if role.Single() {
				holders[role] = name
			}
			if role != RoleOf(e.suggested, *column) {
				e.assigned[name] = role
			}
		}
	}
	for i := range e.m.Columns {
		column := &e.m.Columns[i]
		if _, chosen := e.choices.Roles[column.Name]; !chosen && holders[RoleOf(e.suggested, *column)] != "" {
			e.assigned[column.Name] = Carried
		}
		if role, ok := e.assigned[column.Name]; ok {
			e.leaveRole(*column)
			column.Why = fmt.Sprintf("Chosen by hand; the job suggests %s.", column.Role)
			column.Role = mappingRoles[role]
		}
	}
}

// completeGuess gives a best guess a value for every column, and drops the conditions that could not be read.
func (e *editor) completeGuess() {
	m := e.m
	m.NewKey, m.NewVersion = nil, nil
	for _, column := range m.Columns {
		first := cmp.Or(mapping.Value(e.suggested.NewKey, column.Name), program.Expr(program.Null()))
		next := cmp.Or(mapping.Value(e.suggested.NewVersion, column.Name), first)
		m.NewKey = append(m.NewKey, program.Assignment{Column: column.Name, Value: first})
		m.NewVersion = append(m.NewVersion, program.Assignment{Column: column.Name, Value: next})
	}
	m.Comparisons = slices.DeleteFunc(m.Comparisons, func(c mapping.Comparison) bool { return !usable(c.Test) })
	m.Keys = slices.DeleteFunc(m.Keys, func(k mapping.Key) bool { return !usable(k.Source) || !usable(k.Target) })
	if !usable(m.ChangeOnlyIf) {
		m.ChangeOnlyIf = nil
	}
	if !usable(m.Current) {
		m.Current = nil
	}
}

func (e *editor) checkWhole() {
	roles := []string{"roles"}
	if len(e.problems) > 0 {
		return
	}
	if len(e.m.Keys) == 0 {
		e.refuse(roles, "no column is a key, so a source row cannot be matched to its history")
	}
	if e.m.Current == nil {
		e.refuse(roles, "no column is valid_to or current_flag, so nothing tells the current row from closed ones")
	}
	if len(e.m.Named(mapping.Tracked)) == 0 && !e.m.EveryRow && (e.choices.ByHand || len(e.suggested.Named(mapping.Tracked)) > 0) {
		e.refuse(roles, "no column is tracked, so no change would ever open a version")
	}
}
