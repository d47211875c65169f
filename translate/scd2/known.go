package scd2

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/mapping"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/trace"
)

// roles are the columns whose part in a history is certain. Any may be empty.
type roles struct {
	keys, tracked []string
	validity      mapping.Validity
	flag          *mapping.Flag
	surrogate     string
}

// rolesIn returns those of a complete mapping. In a table that several systems share, the column by which the job
// keeps to its own rows is part of the key.
func rolesIn(m *mapping.Mapping) roles {
	known := roles{keys: m.Named(mapping.BusinessKey), tracked: m.Named(mapping.Tracked), validity: m.Validity, flag: m.Flag, surrogate: m.SurrogateKey}
	(&program.Visitor{OnExpr: func(e program.Expr) {
		if column, ok := e.(*program.Column); ok && column.Name != m.Validity.To && (m.Flag == nil || column.Name != m.Flag.Column) {
			known.keys = append(known.keys, column.Name)
		}
	}}).Expr(m.Current)
	return known
}

// certainRoles returns what is certain of a load that fits no template. keyProven says that the trace bore the key out.
func (a *attempt) certainRoles(model trace.Model, keyProven bool) (known roles) {
	end, flag := a.tests(model.To), a.tests(model.Flag)
	if model.To != "" && len(a.sentinels()) < 2 && (constant.IsEndless(model.OpenEnd) || isNull(model.OpenEnd) && end.ForNull) {
		known.validity.To, known.validity.OpenEnd = model.To, model.OpenEnd
		if starts := a.starts(model.To); len(starts) > 0 && starts[0] == model.From && a.standsOut(starts, model.To) {
			known.validity.From = model.From
		}
	}
	if model.Flag != "" && keyProven && len(flag.Constants) > 0 {
		known.flag = &mapping.Flag{Column: model.Flag, Current: model.FlagOn, Closed: model.FlagOff}
	}
	if known.keys = a.declaredRowKey(model); known.keys == nil && keyProven && !a.sharesTable(model) && a.everyMatchHas(model) {
		known.keys = model.Keys
	}
	if len(model.Serials) == 1 {
		known.surrogate = model.Serials[0]
	}
	return known
}

// everyMatchHas reports whether no statement matches rows without the model's key, as by a row's number in the source.
func (a *attempt) everyMatchHas(model trace.Model) bool {
	return !slices.ContainsFunc(a.keys(model), func(match []string) bool {
		return slices.ContainsFunc(model.Keys, func(key string) bool { return !slices.Contains(match, key) })
	})
}

// sentinels returns the columns in which new rows get an endless date. With two, the table has two time axes.
func (a *attempt) sentinels() []string {
	return a.ranked(func(column program.ColumnDef) int {
		return points(a.Inserted[column.Name].Constant(constant.IsEndless) != nil, 1)
	})
}

// standsOut reports whether the first of the candidates for the start follows on from the end, as no other does.
func (a *attempt) standsOut(starts []string, to string) bool {
	follows := func(column string) bool { return a.Inserted[column].Shares(a.Updated[to]) }
	return follows(starts[0]) && !slices.ContainsFunc(starts[1:], func(other string) bool {
		return follows(other) && (!hinted(starts[0], startHints) || hinted(other, startHints))
	})
}

// declaredRowKey returns the columns that make up a unique key of the target together with its start, end or counter.
func (a *attempt) declaredRowKey(model trace.Model) []string {
	for _, unique := range declaredKeys(a.table) {
		keys := slices.DeleteFunc(slices.Clone(unique), func(column string) bool {
			return column == model.From || column == model.To || slices.Contains(model.Counters, column)
		})
		if len(keys) > 0 && len(keys) < len(unique) && !slices.ContainsFunc(keys, func(column string) bool { return a.Tested[column] == nil || column == model.Flag }) {
			return keys
		}
	}
	return nil
}

// declaredKeys returns the keys that the database enforces.
func declaredKeys(table *program.Table) (keys [][]string) {
	for _, key := range table.UniqueKeys {
		keys = append(keys, key.Columns())
	}
	return keys
}

// sharesTable reports whether the job tests a column that it fills with a fixed value, such as the name of a system.
func (a *attempt) sharesTable(model trace.Model) bool {
	return slices.ContainsFunc(a.table.Columns, func(column program.ColumnDef) bool {
		name, inserted := column.Name, a.Inserted[column.Name]
		fixed := inserted != nil && len(inserted.Inputs) == 0 && a.Updated[name] == nil && !inserted.Has(survey.Generated|survey.Clocked)
		return fixed && a.tests(name).ForOwnValue && name != model.From && !slices.Contains(model.Keys, name)
	})
}

// mapping lays the roles out as a mapping that has no source and no slots.
func (known roles) mapping(table *program.Table) *mapping.Mapping {
	m := &mapping.Mapping{Target: table.Name, Validity: known.validity, Flag: known.flag, SurrogateKey: known.surrogate}
	role := map[string]mapping.Role{known.surrogate: mapping.Generated, known.validity.From: mapping.ValidFrom, known.validity.To: mapping.ValidTo}
	for _, name := range known.tracked {
		role[name] = mapping.Tracked
	}
	for _, name := range known.keys {
		role[name] = mapping.BusinessKey
	}
	holds := func(name string, value *program.Literal) program.Expr {
		column := &program.Column{Table: mapping.Old, Name: name, Type: columnType(table, name)}
		if isNull(value) {
			return program.Apply(program.IsNull, column)
		}
		return program.Apply(program.Equal, column, value)
	}
	if known.validity.To != "" {
		m.Current = holds(known.validity.To, known.validity.OpenEnd)
	}
	if known.flag != nil {
		role[known.flag.Column], m.Current = mapping.CurrentFlag, program.AllOf(holds(known.flag.Column, known.flag.Current), m.Current)
	}
	for _, column := range table.Columns {
		m.Columns = append(m.Columns, mapping.Column{Name: column.Name, Type: column.Type, Role: role[column.Name]})
		if role[column.Name] == mapping.BusinessKey {
			m.Keys = append(m.Keys, mapping.Key{Column: column.Name, Target: &program.Column{Table: mapping.Old, Name: column.Name, Type: column.Type}})
		}
	}
	return m
}
