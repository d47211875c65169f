package settings

import (
	"slices"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// leaveRole takes a column out of every slot but the inserts, which go on giving it its value.
func (e *editor) leaveRole(column mapping.Column) {
	m, name := e.m, column.Name
	e.leaveKeys(name)
	// The other columns of a shared test are compared one by one when the roles are filled.
	m.Comparisons = slices.DeleteFunc(m.Comparisons, func(c mapping.Comparison) bool {
		return slices.Contains(c.Columns, name) || column.Role == mapping.DeletedMark && len(c.Columns) == 0
	})
	for i := range m.Overwrites {
		overwrite := &m.Overwrites[i]
		if mapping.Value(overwrite.Set, name) != nil {
			overwrite.Set = without(overwrite.Set, name)
			overwrite.Test = e.differences(overwrite.Set)
		}
	}
	m.Overwrites = slices.DeleteFunc(m.Overwrites, func(o mapping.Overwrite) bool { return e.differences(o.Set) == nil && !e.suggestsAsIs(o) })
	m.Close, m.Deletes.Close = without(m.Close, name), without(m.Deletes.Close, name)
	if column.Role == mapping.Tracked {
		m.EveryRow = false
	}
	if m.SurrogateKey == name {
		m.SurrogateKey = ""
	}
}

func (e *editor) suggestsAsIs(overwrite mapping.Overwrite) bool {
	return slices.ContainsFunc(e.suggested.Overwrites, func(o mapping.Overwrite) bool { return slices.Equal(o.Set, overwrite.Set) })
}

// differences tests whether an overwrite would change any of its overwritten columns; nil if it has none.
func (e *editor) differences(set []program.Assignment) program.Expr {
	var tests []program.Expr
	for _, assignment := range set {
		if column := e.m.Column(assignment.Column); column != nil && column.Role == mapping.Overwritten {
			tests = append(tests, program.Differs(asStored(assignment.Value, *column), old(*column)))
		}
	}
	return program.AnyOf(tests...)
}

func (e *editor) leaveKeys(name string) {
	i := slices.IndexFunc(e.m.Keys, func(key mapping.Key) bool { return key.Column == name })
	if i < 0 {
		return
	}
	e.m.Keys = slices.Delete(e.m.Keys, i, i+1)
	if list := e.m.Deletes.KeyList; list != nil && i < len(list.Items) {
		narrowed := selectAll(list, "listed")
		narrowed.Items = slices.Delete(narrowed.Items, i, i+1)
		e.m.Deletes.KeyList = narrowed
	}
}

func selectAll(query *program.Select, alias string) *program.Select {
	outer := &program.Select{From: &program.Derived{Query: query, Alias: alias}}
	for _, item := range query.Items {
		outer.Items = append(outer.Items, program.Item{Name: item.Name, Value: readItem(item, alias)})
	}
	return outer
}

func readItem(item program.Item, alias string) *program.Column {
	column := &program.Column{Table: alias, Name: item.Name}
	switch value := item.Value.(type) {
	case *program.Column:
		column.Type = value.Type
	case *program.Cast:
		column.Type = value.To
	}
	return column
}

// fillRoles puts each column into the slots of its role, where it is not there yet.
func (e *editor) fillRoles() {
	if slices.ContainsFunc(e.m.Columns, func(c mapping.Column) bool { return e.assigned[c.Name] == Tracked }) {
		e.m.EveryRow = false
	}
	var overwritten []program.Assignment
	for _, column := range e.m.Columns {
		switch column.Role {
		case mapping.BusinessKey:
			e.fillKey(column)
		case mapping.Tracked:
			e.fillComparison(column)
		case mapping.Overwritten:
			overwritten = append(overwritten, e.missingOverwrite(column)...)
		default:
			e.fillHousekeeping(column)
		}
	}
	e.setOverwrites(overwritten)
}

// fromSource returns the value that the source gives a column, and makes new versions take it.
func (e *editor) fromSource(column mapping.Column) (program.Expr, bool) {
	value := mapping.Value(e.m.NewVersion, column.Name)
	if !readsSource(value) || column.Role == mapping.BusinessKey {
		value = mapping.Value(e.m.NewKey, column.Name)
	}
	switch {
	case !readsSource(value):
		e.refuseRole(column.Name, "%s cannot be %s: its value, %s, does not come from the source", column.Name, column.Role, program.Format(value))
	case has[*program.Clock](value) || has[*program.NextValue](value):
		e.refuseRole(column.Name, "%s cannot be %s: its value, %s, is different in every run", column.Name, column.Role, program.Format(value))
	default:
		e.m.NewVersion = with(e.m.NewVersion, column.Name, value)
		return value, true
	}
	return nil, false
}

// needsFilling reports whether a column may be missing from the slots of its role.
func (e *editor) needsFilling(column mapping.Column) bool {
	return e.choices.ByHand || e.isNew(&column)
}

func (e *editor) fillKey(column mapping.Column) {
	if !e.needsFilling(column) || slices.ContainsFunc(e.m.Keys, func(key mapping.Key) bool { return key.Column == column.Name }) {
		return
	}
	if e.m.Deletes.KeyList != nil && e.choices.Deletes != IgnoreDeletes {
		e.refuseRole(column.Name, "%s cannot be a key: the query that finds deleted keys does not list it; ignore deletes first", column.Name)
	} else if value, ok := e.fromSource(column); ok {
		e.m.Keys = append(e.m.Keys, mapping.Key{Column: column.Name, Source: asStored(value, column), Target: old(column)})
	}
}

func isCompared(m *mapping.Mapping, column string) bool {
	return m.EveryRow || slices.ContainsFunc(m.Comparisons, func(c mapping.Comparison) bool { return slices.Contains(c.Columns, column) })
}

func (e *editor) fillComparison(column mapping.Column) {
	if isCompared(e.m, column.Name) || !e.needsFilling(column) && !isCompared(e.suggested, column.Name) {
		return
	}
	if value, ok := e.fromSource(column); ok {
		test := program.Differs(asStored(value, column), old(column))
		e.m.Comparisons = append(e.m.Comparisons, mapping.Comparison{Columns: []string{column.Name}, Test: test})
	}
}

func (e *editor) missingOverwrite(column mapping.Column) []program.Assignment {
	present := slices.ContainsFunc(e.m.Overwrites, func(o mapping.Overwrite) bool { return mapping.Value(o.Set, column.Name) != nil })
	if present || !e.needsFilling(column) {
		return nil
	}
	if value, ok := e.fromSource(column); ok {
		return []program.Assignment{{Column: column.Name, Value: value}}
	}
	return nil
}

func (e *editor) setOverwrites(added []program.Assignment) {
	if len(added) > 0 {
		overwrite := mapping.Overwrite{Test: e.differences(added), Set: added, UnlessVersioned: true}
		if len(e.m.Overwrites) > 0 {
			overwrite.Scope, overwrite.UnlessVersioned = e.m.Overwrites[0].Scope, e.m.Overwrites[0].UnlessVersioned
		}
		for _, stamp := range e.m.Close {
			if column := e.m.Column(stamp.Column); column != nil && column.Role == mapping.Audit {
				overwrite.Set = append(overwrite.Set, stamp)
			}
		}
		e.m.Overwrites = append(e.m.Overwrites, overwrite)
	}
	for i := range e.m.Overwrites {
		switch overwrite := &e.m.Overwrites[i]; {
		case e.choices.Overwrite == CurrentRow && overwrite.Scope != mapping.CurrentRow:
			overwrite.Scope, overwrite.UnlessVersioned = mapping.CurrentRow, true
		case e.choices.Overwrite == AllVersions && overwrite.Scope == mapping.CurrentRow:
			overwrite.Scope, overwrite.UnlessVersioned = mapping.AllVersions, false
		}
	}
}

func (e *editor) fillHousekeeping(column mapping.Column) {
	m, name := e.m, column.Name
	role := e.assigned[name]
	if role == "" && e.choices.ByHand && !isKnown(mapping.Value(m.NewKey, name)) {
		role = RoleOf(m, column)
	}
	isNumber := column.Type.IsNumeric() || column.Type.Kind == program.UnknownType
	now := &program.Clock{Kind: program.TimestampType}
	switch {
	case (role == SurrogateKey || role == VersionCounter) && !isNumber:
		e.refuseRole(name, "%s cannot be the %s: it holds %s, not numbers", name, role, column.Type)
	case (role == LoadedAt || role == ChangedAt) && column.Type.IsNumeric():
		e.refuseRole(name, "%s cannot be %s: it holds numbers, not times", name, role)
	case role == SurrogateKey:
		m.SurrogateKey = name
		e.onInsert(name, &program.NextValue{Sequence: name})
	case role == VersionCounter:
		m.NewKey = with(m.NewKey, name, program.Int(1))
		m.NewVersion = with(m.NewVersion, name, program.Apply(program.Add, old(column), program.Int(1)))
	case role == LoadedAt:
		e.onInsert(name, now)
	case role == ChangedAt:
		e.onInsert(name, now)
		m.Close = with(m.Close, name, now)
	case role == Carried && has[*program.NextValue](mapping.Value(m.NewKey, name)):
		e.onInsert(name, program.Null())
	}
}

func isKnown(value program.Expr) bool { return usable(value) && !program.IsNullLiteral(value) }

func (e *editor) makeNullSafe() {
	for _, name := range e.choices.NullSafe {
		if e.m.Column(name) == nil {
			e.refuse([]string{"null_safe"}, "%s has no column %s; %s", e.m.Target, name, finding.Suggest(name, e.columnNames()))
		}
	}
	chosen := func(name string) bool { return e.choices.allNullSafe() || slices.Contains(e.choices.NullSafe, name) }
	var comparisons []mapping.Comparison
	for _, comparison := range e.m.Comparisons {
		if !comparison.NullBlind || !slices.ContainsFunc(comparison.Columns, chosen) {
			comparisons = append(comparisons, comparison)
			continue
		}
		if test, ok := comparison.Test.(*program.Operation); ok && test.Op == program.NotEqual && len(comparison.Columns) == 1 {
			comparisons = append(comparisons, mapping.Comparison{Columns: comparison.Columns, Test: program.Differs(test.Args[0], test.Args[1])})
			continue
		}
		comparisons = append(comparisons, e.alsoSeeingNulls(comparison))
	}
	e.m.Comparisons = comparisons
}

// alsoSeeingNulls keeps whatever a test does with values, and adds the changes to and from NULL.
func (e *editor) alsoSeeingNulls(comparison mapping.Comparison) mapping.Comparison {
	var differs []program.Expr
	for _, name := range comparison.Columns {
		column := *e.m.Column(name)
		if value, ok := e.fromSource(column); ok {
			differs = append(differs, program.Differs(asStored(value, column), old(column)))
		}
	}
	// Where the job's test gives no answer, the values decide.
	undecided := program.AllOf(program.Apply(program.NotTrue, program.Apply(program.Not, comparison.Test)), program.AnyOf(differs...))
	return mapping.Comparison{Columns: comparison.Columns, Test: program.AnyOf(comparison.Test, undecided)}
}
