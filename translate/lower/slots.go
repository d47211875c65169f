package lower

import (
	"scd2hive/hql"
	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
	"scd2hive/translate/scd2/mapping"
)

func (l *loader) slotColumn(column *program.Column) value {
	if v, ok := l.source[column.Name]; ok && column.Table == mapping.New {
		return v
	}
	if target, ok := l.target[column.Name]; ok && column.Table == mapping.Old {
		return l.imported(l.stored(hql.Old, column.Name, target), l.m.Target, target.legacy)
	}
	return l.refuse("%s is a column of neither the source nor the target", program.Format(column))
}

// stored reads a value that store has converted.
func (l *lowerer) stored(row func(string) hql.Expr, name string, column targetColumn) value {
	v := value{sql: row(name), shape: storedShape(column.legacy, column.hive), readsRow: true, name: name}
	if column.role == mapping.Counter && v.kind == program.NumberType {
		v.whole, v.scale = min(v.whole, intDigits)-1, 0
	}
	return l.fromStorage(v, column.legacy)
}

func (l *loader) slotTest(condition program.Expr) hql.Expr {
	if condition == nil {
		return hql.Expr{}
	}
	return l.test(condition).sql
}

func (l *loader) assign(stage mapping.Stage, list []program.Assignment) []hql.Assignment {
	l.at(stage)
	defer func() { l.columns = nil }()
	var lowered []hql.Assignment
	for _, a := range list {
		l.columns = []string{a.Column}
		if next, generated := a.Value.(*program.NextValue); generated {
			lowered = append(lowered, hql.Assignment{Column: a.Column, Sequence: "sequence " + next.Sequence})
		} else {
			lowered = append(lowered, hql.Assignment{Column: a.Column, Value: l.valueFor(a.Column, a.Value).sql})
		}
	}
	return lowered
}

func (l *loader) valueFor(name string, e program.Expr) value {
	column := l.target[name]
	l.conversion = program.Cast{Value: e, To: column.legacy}
	v := l.expr(e, column.legacy.Kind)
	if v.name == "" {
		v.name = "the value for " + name
	}
	if v.null {
		return value{sql: hql.Null}
	}
	return l.store(v, l.roomIn(l.m.Target, name, column.legacy), column.hive)
}

// constantIn spells a flag or an open end as its column holds it, and NULL as nothing.
func (l *loader) constantIn(column string, literal *program.Literal) hql.Expr {
	if literal == nil || literal.Kind == program.NullLiteral {
		return hql.Expr{}
	}
	return l.valueFor(column, literal).sql
}

func (l *loader) keys() []hql.Key {
	defer func() { l.columns = nil }()
	var keys []hql.Key
	for _, key := range l.m.Keys {
		l.columns = []string{key.Column}
		source, target := l.keyPair(key)
		keys = append(keys, hql.Key{
			Column: key.Column, Source: source.sql, Target: target.sql,
			StopsAtNull: key.StopsAtNull && !source.notNull, StopsAtEmpty: key.StopsAtEmpty && !source.hive.isNumber() && !source.hive.isTemporal(),
		})
	}
	return keys
}

// keyPair gives both sides of a key one Hive type.
func (l *loader) keyPair(key mapping.Key) (source, target value) {
	pair := l.compared([]program.Expr{key.Source, key.Target})
	if pair[0].hive.name == anyName {
		if pair[0] = l.assume(pair[0], pair[1].kind); pair[0].isUnknown() {
			pair[0] = l.asText(pair[0])
		}
	}
	source, target = l.comparable(pair[0], pair[1], false)
	common := target.hive
	if source.hive.isNumber() && target.hive.isNumber() {
		_, both := l.unifyNumbers([]value{source, target})
		common = both.hive
	}
	return l.nullSafeOperand(l.retype(source, common)), l.nullSafeOperand(l.retype(target, common))
}

func (l *loader) validity() hql.Validity {
	v := l.m.Validity
	validity := hql.Validity{From: v.From, To: v.To, Ending: v.Ending, MustAdvance: v.MustAdvance}
	if v.To != "" {
		validity.OpenEnd = l.constantIn(v.To, v.OpenEnd)
	}
	validity.FromTime, validity.ToTime = l.asMoment(v.From), l.asMoment(v.To)
	return validity
}

// asMoment reads a validity column that holds text or numbers, if the job shows in which format.
func (l *loader) asMoment(name string) hql.Expr {
	column, ok := l.target[name]
	if !ok || column.hive.isTemporal() || column.legacy.IsTemporal() {
		return hql.Expr{}
	}
	mask, err := datemask.Parse(program.Oracle, l.dateFormatOf(name))
	if err != nil || checkReadable(mask) != nil || !mask.Has(datemask.Day) || !mask.Has(yearFields...) {
		return hql.Expr{}
	}
	date, _ := l.readsAs(l.asText(l.stored(hql.Old, name, column)), mask, program.DateType)
	return l.settle(l.asTimestamp(date)).sql
}

// dateFormatOf returns the format of a TO_CHAR that the column is given, or else that of the open end.
func (l *loader) dateFormatOf(name string) string {
	for _, assignment := range assignments(l.m) {
		if format, ok := formatIn(assignment.Value); ok && assignment.Column == name {
			return format
		}
	}
	if v := l.m.Validity; name == v.To && v.OpenEnd != nil {
		for _, format := range []string{"FXYYYYMMDD", "FXYYYY-MM-DD", "FXYYYYMMDDHH24MISS", "FXYYYY-MM-DD HH24:MI:SS"} {
			if _, ok := readDate(v.OpenEnd.Text, datemask.Oracle(format)); ok {
				return format
			}
		}
	}
	return ""
}

func formatIn(e program.Expr) (string, bool) {
	c, ok := e.(*program.Call)
	switch {
	case ok && c.Name == "to_number" && len(c.Args) == 1:
		return formatIn(c.Args[0])
	case ok && c.Name == "to_char" && len(c.Args) > 1:
		if literal, ok := c.Args[1].(*program.Literal); ok {
			return literal.Text, true
		}
	}
	return "", false
}
