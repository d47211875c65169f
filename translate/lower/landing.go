package lower

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
)

// Holding says how a table that is read is held in Hive.
type Holding struct {
	// Definition is the legacy one, and may be nil.
	Definition *program.Table
	// Ours says that our own DDL made the table. Any other has been landed: its columns may be of any type, text above all.
	Ours bool
	// Filled says that a script of ours adds its rows.
	Filled bool
	// DateFormat is the format of the dates that it holds as text, and DateFormats those of single columns.
	DateFormat  string
	DateFormats map[string]string
}

// CheckDateFormat says what is wrong with a format in which dates are to be read.
func CheckDateFormat(format string) error {
	mask, err := datemask.Parse(program.Oracle, format)
	if err == nil {
		err = checkReadable(mask)
	}
	if err == nil && !mask.Has(yearFields...) {
		err = errors.New("a format with no year")
	}
	if err != nil {
		return fmt.Errorf("%w is not supported; write a format of Oracle's, such as YYYYMMDD or DD.MM.YYYY HH24:MI:SS", err)
	}
	return nil
}

// holding is a Holding with its columns by name.
type holding struct {
	Holding
	columns map[string]program.ColumnDef
}

func (l *lowerer) holding(name program.TableName) *holding {
	if h := l.holdings[name]; h != nil {
		return h
	}
	h := &holding{columns: map[string]program.ColumnDef{}}
	if l.options.Holding != nil {
		h.Holding = l.options.Holding(name)
	}
	h.Definition = cmp.Or(h.Definition, &program.Table{Inferred: true})
	for _, column := range h.Definition.Columns {
		h.columns[column.Name] = column
	}
	if l.holdings == nil {
		l.holdings = map[program.TableName]*holding{}
	}
	l.holdings[name] = h
	return h
}

func (l *lowerer) isFile(name program.TableName) bool { return l.holding(name).Definition.Stands != "" }

// declares reports whether DDL gives a column the type, which is otherwise a guess or a DataStage link's.
func (h *holding) declares(name string, t program.Type) bool {
	column := h.columns[name]
	return (!h.Definition.Inferred || column.TypeCopied) && column.Type.Unmeasured() == t.Unmeasured()
}

// tableColumn reads a column as its legacy type. If the table has been landed, it notes how to tell a bad value.
func (w queryWriter) tableColumn(r *relation, column *program.Column) value {
	if err := hql.CheckColumnName(column.Name); err != nil {
		w.report(finding.HiveName, "%s cannot be read: %v", r.table, err)
	}
	h, t := w.holding(r.table), column.Type
	w.checkZone(r.table, column.Name)
	raw := value{sql: hql.Ref(r.alias, column.Name), readsRow: true, name: column.Name}
	if t.Kind == program.UnknownType && h.DateFormats[column.Name] != "" {
		t.Kind = program.DateType
	}
	if raw.dateFormat = cmp.Or(h.DateFormats[column.Name], h.DateFormat); t.Kind == program.UnknownType {
		if !h.Ours {
			raw.landedIn = r
		}
		return raw
	}
	if h.Ours {
		v := raw
		if v.shape = storedShape(t, w.options.hiveType(t)); v.hive.isTemporal() {
			v = w.convert(raw, v.shape)
		}
		return w.fromStorage(h.asLandedText(v, t), t)
	}
	v, check := w.landed(raw, t, h)
	if !check.Fails.IsZero() {
		r.check(check)
		v.landedIn = r
	}
	return v
}

func (r *relation) check(check hql.ValueCheck) {
	if !slices.ContainsFunc(r.landed.Checks, func(c hql.ValueCheck) bool { return c.Fails.Equal(check.Fails) }) {
		r.landed.Checks = append(r.landed.Checks, check)
	}
}

func (l *lowerer) checkZone(table program.TableName, column string) {
	if l.holding(table).columns[column].Zoned {
		l.report(finding.TimeZoneDropped, "Hive keeps no time zone in %s.%s", table, column)
	}
}

// asLandedText allows for what landing and importing do to text: NULL may be empty, and a CHAR may have lost its blanks.
func (h *holding) asLandedText(v value, t program.Type) value {
	if !v.hive.isText() {
		return v
	}
	v.empty, v.unpadded = emptyIsNull, t.IsPadded()
	switch {
	case h.Definition.Stands != "":
		v.empty = emptyIsText
	case t.Kind == program.CharType && h.columns[v.name].NotNull && (t.IsPadded() || !h.Ours):
		// It can only have been blanks.
		v.empty, v.unpadded = neverEmpty, true
	}
	return v
}

// imported allows for a history that was imported with its CHAR columns trimmed.
func (l *lowerer) imported(v value, table program.TableName, t program.Type) value {
	if !t.IsPadded() {
		return v
	}
	return l.holding(table).asLandedText(v, t)
}

// respelled gives a CHAR of a history table as it is to be stored again, so that each value has one spelling; or nothing.
func (l *lowerer) respelled(table program.TableName, name string, t program.Type) hql.Expr {
	v := value{sql: hql.Old(name), shape: storedShape(t, l.options.hiveType(t)), readsRow: true, name: name}
	if v = l.imported(v, table, t); !v.unpadded || v.hive != hiveString {
		return hql.Expr{}
	}
	return l.exact(v).sql
}

// landed converts a column of any Hive type. A cast gives NULL for a bad value, or another value, so the check must
// pass before the conversion is used.
func (l *lowerer) landed(raw value, t program.Type, h *holding) (value, hql.ValueCheck) {
	hive, declared := l.options.hiveType(t), h.declares(raw.name, t)
	// Before Hive 4 a cast to string gives NULL for a long decimal.
	text := l.strict(stageText, "trim(concat({1}, ''))", raw)
	check := func(valid hql.Expr, problem string, args ...any) hql.ValueCheck {
		fails := hql.Format("{1} <> '' and not coalesce({2}, false)", text.sql, valid)
		return hql.ValueCheck{Fails: fails, Value: text.sql, Problem: raw.name + " " + fmt.Sprintf(problem, args...)}
	}
	switch {
	case t.IsTemporal():
		if !hive.isTemporal() {
			hive = defaultType(t)
		}
		moment, valid := l.landedTime(raw, text, storedShape(t, hive))
		if declared && t.Kind == program.DateType {
			valid = hql.And(valid, hql.Format("length(cast({1} as string)) <= 19", moment.sql))
		}
		return moment, check(valid, "is not a date in the form %s", cmp.Or(raw.dateFormat, landedTimeForm))
	case t.IsNumeric():
		if !hive.isNumber() {
			hive = defaultType(t)
		}
		number := l.convert(raw, storedShape(t, hive))
		if t.Precision == 0 && number.scale == defaultScale && !l.options.isConfigured(t) {
			// No decimal has room for both the whole digits and the spare decimals.
			finer := decimal(maxDigits, defaultScale+noiseDigits).String()
			valid := hql.Call("coalesce", hql.Infix(hql.Cast(number.sql, finer), "=", hql.Cast(text.sql, finer)), isLandedNumber(number, text, false))
			return number, check(valid, "is not a number of up to %d decimals", defaultScale)
		}
		return number, check(isLandedNumber(number, text, declared && t.Precision > 0), "is not a %s", t)
	}
	v := l.convert(raw, storedShape(t, hiveString))
	v = h.asLandedText(v, t)
	v.column = raw.sql
	if t.Kind == program.TextType && (!declared || l.options.isConfigured(t)) {
		v.width = 0
	}
	if v.width == 0 {
		return v, hql.ValueCheck{}
	}
	tooLong := hql.Format("length(rtrim({1})) > {2}", v.sql, intConstant(v.width).sql)
	return v, hql.ValueCheck{Fails: tooLong, Value: v.sql, Problem: fmt.Sprintf("%s is too long for a %s", raw.name, t)}
}

const landedTimeForm = "YYYY-MM-DD[ HH24:MI:SS]"

// landedTime reads a date, a timestamp or text. It also gives the condition that the text is a date.
func (l *lowerer) landedTime(raw, text value, result shape) (moment value, valid hql.Expr) {
	if raw.dateFormat != "" {
		date, valid := l.readsAs(text, datemask.Oracle(raw.dateFormat), result.kind)
		moment = l.convert(date, result)
		moment.name = raw.name
		return moment, valid.sql
	}
	return l.convert(raw, result), isISOTime(text.sql, hql.Cast(raw.sql, "timestamp"))
}

// isISOTime holds if a text spells just the timestamp that Hive made of it. Hive takes a number for seconds, and before
// version 4 it takes 30 February for March.
func isISOTime(text, moment hql.Expr) hql.Expr {
	return hql.Format("{1} rlike '^.{10}(.{9}([.][0-9]*)?)?$' and instr(cast({2} as string), replace(substr({1}, 1, 19), 'T', ' ')) = 1", text, moment)
}

// noiseDigits is how many spare decimals of a declared number must be zero. Beyond lies the noise of a double.
const noiseDigits = 6

func isLandedNumber(number, text value, hasScale bool) hql.Expr {
	if number.hive.isFloat() {
		return hql.Format("abs(cast({1} as double)) >= 0", text.sql)
	}
	scale := number.scale
	if hasScale {
		scale = max(min(scale+noiseDigits, maxDigits-max(number.whole, number.hive.wholeDigits())), scale)
	}
	return hql.Infix(number.sql, "=", hql.Cast(text.sql, decimal(number.whole+scale, scale).String()))
}

// landedReads gathers the checks of a block's tables. Each is kept to the rows that the block's own conditions on the table
// may let through, so that partitions which the job does not read are not checked either.
func (w queryWriter) landedReads(s *program.Select, relations map[string]*relation) []*hql.LandedRead {
	var reads []*hql.LandedRead
	for _, member := range program.Members(s.From) {
		alias := program.Alias(member)
		r := relations[alias]
		if len(r.landed.Checks) == 0 {
			continue
		}
		var filters []hql.Expr
		for _, conjunct := range program.Conjuncts(s.Where) {
			filters = append(filters, w.filterOn(alias, conjunct))
		}
		r.landed.Table, r.landed.From, r.landed.Where = w.options.HiveTable(r.table), hql.From{Relation: r.body, Alias: r.alias}, hql.And(filters...)
		reads = append(reads, &r.landed)
	}
	return reads
}

// filterOn lowers a condition that reads one table alone, and is NULL for a bad value. Otherwise it gives none.
func (w queryWriter) filterOn(alias string, condition program.Expr) hql.Expr {
	converts := false
	if program.Contains(condition, func(e program.Expr) bool {
		column, ok := e.(*program.Column)
		converts = converts || ok && (column.Type.IsNumeric() || column.Type.IsTemporal())
		return ok && column.Table != alias || program.Calls(e, program.Volatile)
	}) {
		return hql.Expr{}
	}
	defer func(findings []finding.Finding) { w.findings = findings }(w.findings)
	switch test := w.test(condition); {
	case !test.readsRow || test.outlivesNull || test.sql.Uses("assert_true"):
		return hql.Expr{}
	case converts:
		return hql.Format("coalesce({1}, true)", test.sql)
	default:
		return test.sql
	}
}

// fromStorage undoes a configured type that is of another family than the legacy one.
func (l *lowerer) fromStorage(v value, t program.Type) value {
	switch {
	case t.IsTemporal() && !v.hive.isTemporal():
		v.empty = neverEmpty
		return l.convert(v, storedShape(t, defaultType(t)))
	case t.IsNumeric() && !v.hive.isNumber():
		return l.convert(v, storedShape(t, defaultType(t)))
	case v.hive.isTemporal() && !t.IsTemporal():
		return v.as(program.DateType)
	case v.hive.isText() && v.hive != hiveString:
		return l.retype(v, hiveString)
	}
	return v
}
