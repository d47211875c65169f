package settings

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
	"scd2hive/translate/scd2/mapping"
)

// dateForm is a way of keeping a date in a text or number column.
type dateForm struct {
	layout, oracle string
	hasTime        bool
}

var (
	dashedDay  = dateForm{time.DateOnly, "YYYY-MM-DD", false}
	compactDay = dateForm{"20060102", "YYYYMMDD", false}
	dateForms  = []dateForm{
		dashedDay, compactDay, {"2006/01/02", "YYYY/MM/DD", false},
		{time.DateTime, "YYYY-MM-DD HH24:MI:SS", true}, {"20060102150405", "YYYYMMDDHH24MISS", true},
	}
)

func formOf(text string) (dateForm, bool) {
	i := slices.IndexFunc(dateForms, func(form dateForm) bool {
		_, err := time.Parse(form.layout, text)
		return err == nil
	})
	return dateForms[max(i, 0)], i >= 0
}

func holdsDates(column mapping.Column) bool { return !column.Type.IsText() && !column.Type.IsNumeric() }

// form is how a text or number column spells dates: as the open end does, if there is one.
func (e *editor) form(column mapping.Column) dateForm {
	if end := e.m.Validity.OpenEnd; end != nil && end.Kind != program.DateLiteral {
		if form, ok := formOf(end.Text); ok {
			return form
		}
	}
	if column.Type.IsNumeric() || column.Type.Precision == len(compactDay.layout) {
		return compactDay
	}
	return dashedDay
}

func (e *editor) dateAsStored(date program.Expr, column mapping.Column) program.Expr {
	if holdsDates(column) {
		return date
	}
	text := call("to_char", date, program.Text(e.form(column).oracle))
	if column.Type.IsNumeric() {
		return call("to_number", text)
	}
	return text
}

func (e *editor) storedAsDate(value program.Expr, column mapping.Column) program.Expr {
	if holdsDates(column) {
		return value
	}
	if column.Type.IsNumeric() {
		value = call("to_char", value)
	}
	return call("to_date", value, program.Text(e.form(column).oracle))
}

func historyPath(key string) []string { return []string{"history", key} }

// setHistory rebuilds the slots of the validity columns and the flag, as far as a choice touches them.
func (e *editor) setHistory() {
	m := e.m
	from, to, flag := e.only(mapping.ValidFrom), e.only(mapping.ValidTo), e.only(mapping.CurrentFlag)
	e.requireColumns(from, to, flag)
	m.Validity.From, m.Validity.To = nameOf(from), nameOf(to)
	endChanged := e.setOpenEnd(to)
	flagChanged := e.setFlag(flag)
	startChanged := e.setStart(from)
	endingChanged := e.setEnding(from, to, startChanged)
	if endChanged || flagChanged || m.Current == nil {
		m.Current = e.currentTest(to, flag)
	}
	if e.choices.History.SkipRewind {
		m.Rewind = nil
	}
	if m.Rewind != nil && (endChanged || flagChanged || startChanged || endingChanged) {
		e.refuse([]string{"history"}, "the job's undo step is written for its own dates and flag; to change them, also choose skip_rewind")
	}
}

func nameOf(column *mapping.Column) string {
	if column == nil {
		return ""
	}
	return column.Name
}

func (e *editor) requireColumns(from, to, flag *mapping.Column) {
	h := e.choices.History
	for _, need := range []struct {
		key, chosen string
		role        Role
		column      *mapping.Column
	}{
		{"start", string(h.Start) + h.StartColumn, ValidFrom, cmp.Or(from, to)},
		{"ending", string(h.Ending), ValidTo, to},
		{"open_end", h.OpenEnd, ValidTo, to},
		{"flag_current", h.FlagCurrent, CurrentFlag, flag},
		{"flag_closed", h.FlagClosed, CurrentFlag, flag},
	} {
		if need.chosen != "" && need.column == nil {
			e.refuse(historyPath(need.key), "%s is chosen, but no column is the %s", need.key, need.role)
		}
	}
}

func (e *editor) setOpenEnd(to *mapping.Column) (changed bool) {
	validity, chosen := &e.m.Validity, e.choices.History.OpenEnd
	if to == nil {
		validity.OpenEnd, validity.Ending = nil, mapping.UnrelatedEnd
		return e.suggested.Validity.To != ""
	}
	if chosen == "" {
		if !e.isNew(to) && (validity.OpenEnd != nil || !e.choices.ByHand) {
			return false
		}
		validity.OpenEnd = nil
		chosen = time.Date(9999, time.December, 31, 0, 0, 0, 0, time.UTC).Format(e.form(*to).layout)
	}
	end, ok := openEnd(chosen, *to)
	if !ok {
		e.refuse(historyPath("open_end"), "%s holds %s, so its open end cannot be %q; write a date such as 9999-12-31 or 99991231, or null", to.Name, to.Type, chosen)
		return false
	}
	if !e.isNew(to) && validity.OpenEnd != nil && *validity.OpenEnd == *end {
		return false
	}
	validity.OpenEnd = end
	e.onInsert(to.Name, end)
	return true
}

func openEnd(text string, column mapping.Column) (*program.Literal, bool) {
	if strings.EqualFold(text, NullOpenEnd) {
		return program.Null(), true
	}
	form, ok := formOf(text)
	if !ok || !holdsDates(column) {
		literal, fits := constant(text, column)
		return literal, ok && fits
	}
	date, _ := time.Parse(form.layout, text)
	return &program.Literal{Kind: program.DateLiteral, Text: strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00")}, true
}

// constant reads text as a value of a text or number column.
func constant(text string, column mapping.Column) (*program.Literal, bool) {
	_, err := strconv.ParseInt(text, 10, 64)
	if column.Type.IsNumeric() || column.Type.Kind == program.UnknownType && err == nil {
		return &program.Literal{Kind: program.NumberLiteral, Text: text}, err == nil
	}
	return program.Text(text), !column.Type.IsTemporal()
}

func (e *editor) setFlag(column *mapping.Column) (changed bool) {
	before, h := e.m.Flag, e.choices.History
	if column == nil {
		e.m.Flag = nil
		return before != nil
	}
	flag := mapping.Flag{Column: column.Name}
	known := !e.isNew(column) && before != nil && before.Current != nil && before.Closed != nil
	if known {
		flag = *before
	} else {
		h.FlagCurrent, h.FlagClosed = cmp.Or(h.FlagCurrent, "1"), cmp.Or(h.FlagClosed, "0")
	}
	flag.Current = e.flagValue("flag_current", h.FlagCurrent, flag.Current, *column)
	flag.Closed = e.flagValue("flag_closed", h.FlagClosed, flag.Closed, *column)
	if *flag.Current == *flag.Closed {
		e.refuse([]string{"history"}, "%s would be %s in current and closed rows alike", column.Name, program.Format(flag.Current))
	}
	unchanged := known && *flag.Current == *before.Current && *flag.Closed == *before.Closed
	if unchanged && !e.choices.ByHand {
		return false
	}
	e.m.Flag = &flag
	e.onInsert(column.Name, flag.Current)
	e.m.Close = with(e.m.Close, column.Name, flag.Closed)
	return !unchanged
}

func (e *editor) flagValue(key, chosen string, suggested *program.Literal, column mapping.Column) *program.Literal {
	if chosen == "" {
		return suggested
	}
	value, ok := constant(chosen, column)
	if !ok {
		e.refuse(historyPath(key), "%s holds %s, so it cannot be a flag with the value %q", column.Name, column.Type, chosen)
	}
	return value
}

func (e *editor) currentTest(to, flag *mapping.Column) program.Expr {
	switch end := e.m.Validity.OpenEnd; {
	case flag != nil && e.m.Flag.Current.Kind == program.NullLiteral:
		return program.Apply(program.IsNull, old(*flag))
	case flag != nil:
		return program.Apply(program.Equal, old(*flag), e.m.Flag.Current)
	case to == nil || end == nil:
		return nil
	case end.Kind == program.NullLiteral:
		return program.Apply(program.IsNull, old(*to))
	default:
		return program.Apply(program.Equal, old(*to), end)
	}
}

func (s Start) date() program.Expr {
	now := &program.Clock{Kind: program.DateType}
	switch s {
	case RunTime:
		return now
	case RunDay:
		return call("trunc", now)
	default:
		return program.Apply(program.Subtract, call("trunc", now), program.Int(1))
	}
}

// chosenStart returns the start of a version as a date, or nil if none is chosen.
func (e *editor) chosenStart() program.Expr {
	h := e.choices.History
	if h.Start != "" {
		return h.Start.date()
	}
	if h.StartColumn == "" {
		return nil
	}
	var names []string
	for _, item := range e.m.Source.Items {
		if item.Name == h.StartColumn {
			column := readItem(item, mapping.New)
			return e.storedAsDate(column, mapping.Column{Type: column.Type})
		}
		names = append(names, item.Name)
	}
	e.refuse(historyPath("start_column"), "the source has no column %s; %s", h.StartColumn, finding.Suggest(h.StartColumn, names))
	return nil
}

func (e *editor) setStart(from *mapping.Column) (changed bool) {
	start := e.chosenStart()
	if from == nil {
		return start != nil
	}
	if start == nil {
		value := mapping.Value(e.m.NewVersion, from.Name)
		moves := readsSource(value) || has[*program.Clock](value) || has[*program.Param](value)
		if !e.needsFilling(*from) || moves && usable(value) {
			return e.isNew(from)
		}
		start = Yesterday.date()
	}
	// A first version that starts on a fixed day, such as in 1900, goes on doing so.
	first, fixed := mapping.Value(e.m.NewKey, from.Name).(*program.Literal)
	e.onInsert(from.Name, e.dateAsStored(start, *from))
	if fixed && first.Kind != program.NullLiteral && !e.isNew(from) {
		e.m.NewKey = with(e.m.NewKey, from.Name, first)
	}
	return true
}

func (e *editor) setEnding(from, to *mapping.Column, startChanged bool) (changed bool) {
	if to == nil {
		return false
	}
	validity := &e.m.Validity
	ending := cmp.Or(mappingEndings[e.choices.History.Ending], validity.Ending)
	closes := usable(mapping.Value(e.m.Close, to.Name))
	if closes && ending == validity.Ending && !startChanged {
		return false
	}
	validity.Ending = cmp.Or(ending, mapping.DayBefore)
	if validity.Ending == mapping.SecondBefore && (to.Type.Kind == program.DayType || !holdsDates(*to) && !e.form(*to).hasTime) {
		e.refuse(historyPath("ending"), "%s holds whole days, so a version cannot end a second before the next", to.Name)
	}
	var start program.Expr
	if from != nil {
		start = e.storedAsDate(mapping.Value(e.m.NewVersion, from.Name), *from)
	} else {
		start = cmp.Or(e.chosenStart(), Yesterday.date())
	}
	e.m.Close = with(e.m.Close, to.Name, e.endBefore(start, *to))
	return true
}

// endBefore is the end of a version whose successor begins at start.
func (e *editor) endBefore(start program.Expr, to mapping.Column) program.Expr {
	switch e.m.Validity.Ending {
	case mapping.DayBefore:
		start = program.Apply(program.Subtract, start, program.Int(1))
	case mapping.SecondBefore:
		start = program.Apply(program.Subtract, start, &program.Interval{Amount: program.Int(1), Unit: program.Second})
	default:
	}
	return e.dateAsStored(start, to)
}
