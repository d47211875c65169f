package scd2

import (
	"cmp"
	"slices"
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/scd2/constant"
	"scd2hive/translate/scd2/survey"
	"scd2hive/translate/scd2/trace"
)

// modeller proposes which columns do the bookkeeping. Names only break ties: the trace has the last word.
type modeller struct {
	*survey.Survey
	table     *program.Table
	setsAside bool
}

var (
	endHints   = []string{"end", "to", "exp", "until", "thru", "close", "失效", "结束"}
	startHints = []string{"start", "from", "begin", "eff", "since", "strt", "open", "生效", "开始"}
	auditHints = []string{"load", "upd", "modif", "creat", "insert", "isrt", "etl", "audit", "加载", "时间戳"}
	flagHints  = []string{"cur", "act", "latest", "valid", "live", "有效"}
	keyHints   = []string{"sk", "key", "id", "sur", "seq", "wid"}
)

func hinted(name string, hints []string) bool {
	return slices.ContainsFunc(hints, func(hint string) bool {
		if len(hint) > 2 {
			return strings.Contains(name, hint)
		}
		return slices.Contains(strings.Split(name, "_"), hint) || strings.HasSuffix(name, hint)
	})
}

func points(holds bool, worth int) int {
	if holds {
		return worth
	}
	return 0
}

// ranked returns the columns with a positive score, best first.
func (m modeller) ranked(score func(program.ColumnDef) int) (names []string) {
	scores := map[string]int{}
	for _, column := range m.table.Columns {
		if scores[column.Name] = score(column); scores[column.Name] > 0 {
			names = append(names, column.Name)
		}
	}
	slices.SortStableFunc(names, func(a, b string) int { return scores[b] - scores[a] })
	return names
}

func (m modeller) tests(column string) survey.Tests {
	if tests := m.Tested[column]; tests != nil {
		return *tests
	}
	return survey.Tests{}
}

func isNull(literal *program.Literal) bool { return literal.Kind == program.NullLiteral }

func moves(flow *survey.Flow) bool {
	return flow.Has(survey.Clocked|survey.Supplied|survey.Opaque) || flow != nil && len(flow.Inputs) > 0
}

// openEnd returns what a column holds in an open row if it could be the end of a version, and else nil.
func (m modeller) openEnd(column string) *program.Literal {
	inserted := m.Inserted[column]
	switch {
	case !moves(m.Updated[column]):
		return nil
	case inserted != nil && len(inserted.Inputs) > 0 && !inserted.Has(survey.Clocked|survey.Supplied) && !m.feedsAnother(column):
		// A staged end that comes from the source is also the next version's start. This is a date of the business.
		return nil
	case inserted == nil && m.tests(column).ForNull:
		return program.Null()
	case inserted == nil:
		return cmp.Or((&survey.Flow{Constants: m.tests(column).Constants}).Constant(constant.IsEndless), program.Null())
	}
	// A date a few years ahead is an open end too. Any other value can be, unless rows are found by its order.
	tests, named := m.tests(column), hinted(column, endHints)
	other := func(end *program.Literal) bool {
		tested := slices.ContainsFunc(tests.Constants, func(other program.Literal) bool { return constant.Same(end, &other) })
		if isOrdinary(end) {
			return tested || named || tests.Ordered
		}
		dated := named || columnType(m.table, column).IsTemporal() || m.Updated[column].Has(survey.Clocked)
		return !tests.Ordered && (tested && dated || named && constant.IsEarly(end))
	}
	return cmp.Or(inserted.Constant(constant.IsEndless), inserted.Constant(isNull), inserted.Constant(other))
}

func (m modeller) feedsAnother(column string) bool {
	return m.LooksUp && slices.ContainsFunc(m.table.Columns, func(other program.ColumnDef) bool {
		return other.Name != column && m.Inserted[other.Name].Shares(m.Inserted[column])
	})
}

// alsoOpen returns a second spelling of the open end that the job tests for, as imported history may hold it.
func (m modeller) alsoOpen(model trace.Model) *program.Literal {
	switch tests := m.tests(model.To); {
	case model.To == "":
		return nil
	case !isNull(model.OpenEnd) && tests.ForNull:
		return program.Null()
	default:
		return (&survey.Flow{Constants: tests.Constants}).Constant(func(end *program.Literal) bool {
			return constant.IsEndless(end) && !constant.Same(end, model.OpenEnd) && !tests.Ordered
		})
	}
}

func (m modeller) ends() []string {
	return m.ranked(func(column program.ColumnDef) int {
		open, tests := m.openEnd(column.Name), m.tests(column.Name)
		if open == nil {
			return 0
		}
		tested := tests.ForNull || tests.Ordered || len(tests.Constants) > 0
		dated := column.Type.IsTemporal() || column.Type.Kind == program.UnknownType || m.Updated[column.Name].Has(survey.Clocked)
		if isNull(open) && !tested && !dated && !hinted(column.Name, endHints) {
			return 0
		}
		return 2 + points(!isNull(open), 8) + points(tested, 4) + points(hinted(column.Name, endHints), 2) - points(hinted(column.Name, auditHints), 1)
	})
}

// flagValues returns what a column holds in an open and in a closed row, if it could be a flag.
func (m modeller) flagValues(column string) (on, off *program.Literal) {
	inserted, updated := m.Inserted[column], m.Updated[column]
	if inserted == nil {
		inserted = &survey.Flow{Constants: m.tests(column).Constants}
	}
	if updated == nil || inserted.Has(survey.Computed) || updated.Has(survey.Computed) {
		return nil, nil
	}
	// A job that puts closed rows back inserts both values. The trace swaps them if this order is wrong.
	constants := slices.SortedStableFunc(slices.Values(inserted.Constants), func(x, y program.Literal) int { return points(saysNo(x), 1) - points(saysNo(y), 1) })
	for i := range constants {
		on = &constants[i]
		if off = updated.Constant(func(off *program.Literal) bool { return !constant.Same(on, off) }); off != nil && !isNull(on) && !constant.IsEndless(on) {
			return on, off
		}
	}
	return nil, nil
}

func saysNo(literal program.Literal) bool {
	return slices.Contains([]string{"0", "n", "no", "f", "false"}, strings.ToLower(literal.Text))
}

func (m modeller) flags() []string {
	return m.ranked(func(column program.ColumnDef) int {
		if on, _ := m.flagValues(column.Name); on == nil {
			return 0
		}
		return 1 + points(len(m.tests(column.Name).Constants) > 0, 2) + points(hinted(column.Name, flagHints), 1)
	})
}

func (m modeller) starts(to string) []string {
	return m.ranked(func(column program.ColumnDef) int {
		name, inserted := column.Name, m.Inserted[column.Name]
		shares := inserted.Shares(m.Updated[to])
		named := hinted(name, startHints)
		dated := column.Type.IsTemporal() || inserted.Has(survey.Clocked)
		if name == to || !moves(inserted) || inserted.Has(survey.Generated) || !shares && !inserted.Has(survey.Clocked) && (!named || !dated) {
			return 0
		}
		if slices.Equal(m.table.PrimaryKey, []string{name}) && len(inserted.Inputs) > 0 {
			// A primary key may be made of the business key and the date.
			return 0
		}
		tests := m.tests(name)
		// Nothing but its name speaks for a date of the source that ends no version and orders none.
		if !shares && !inserted.Has(survey.Clocked) && len(inserted.Inputs) > 0 && !tests.Ordered && !tests.WithItself && !m.Ranks(name) && (to == "" || tests.WithSource) {
			return 0
		}
		return 8 + points(shares, 6) + points(named, 4) + points(dated, 2) + points(tests.Ordered || tests.WithItself, 3) +
			points(inserted.Constant(constant.IsEarly) != nil, 3) - points(hinted(name, auditHints), 3) - points(m.Updated[name].Has(survey.Clocked), 4)
	})
}

// isGenerated reports whether a column gets a number of its own, by the job or behind its back.
func (m modeller) isGenerated(column program.ColumnDef) bool {
	inserted := m.Inserted[column.Name]
	identifies := m.tests(column.Name).WithItself || slices.Equal(m.table.PrimaryKey, []string{column.Name})
	switch {
	case inserted == nil:
		return identifies && m.Updated[column.Name] == nil
	case inserted.Has(survey.Generated):
		return true
	case len(inserted.Inputs) > 0 || inserted.Has(survey.Clocked):
		return false
	case inserted.Has(survey.Opaque):
		return identifies || !column.Type.IsText() && !column.Type.IsTemporal() && hinted(column.Name, keyHints)
	}
	return identifies && (slices.Contains(inserted.Functions, "sys_guid") ||
		!inserted.Has(survey.Computed) && inserted.Constant(isValue) == nil)
}

// model returns the model with the given end and flag, and no keys yet.
func (m modeller) model(to, flag string) trace.Model {
	model := trace.Model{Table: m.table, To: to, Flag: flag, SetsAside: m.setsAside, Defaulted: map[string]*program.Literal{}}
	if to != "" {
		model.OpenEnd = m.openEnd(to)
		if converted := constant.As(model.OpenEnd, columnType(m.table, to)); converted != nil {
			model.OpenEnd = converted
		}
		if m.Inserted[to] == nil && !isNull(model.OpenEnd) {
			model.Defaulted[to] = model.OpenEnd
		}
	}
	if flag != "" {
		if model.FlagOn, model.FlagOff = m.flagValues(flag); m.Inserted[flag] == nil {
			model.Defaulted[flag] = model.FlagOn
		}
	}
	if starts := m.starts(to); len(starts) > 0 {
		model.From = starts[0]
	}
	for _, column := range m.table.Columns {
		switch name, inserted := column.Name, m.Inserted[column.Name]; {
		case name == to || name == flag || name == model.From:
		case m.isGenerated(column):
			model.Serials = append(model.Serials, name)
		case inserted.Has(survey.Computed) && !moves(inserted) && slices.Equal(inserted.Reads, []string{name}):
			model.Counters = append(model.Counters, name)
		}
	}
	return model
}

func columnType(table *program.Table, name string) program.Type {
	column, _ := table.Column(name)
	return column.Type
}

// keys returns the sets of columns that could be the business key, smallest first.
func (m modeller) keys(model trace.Model) (candidates [][]string) {
	for _, match := range m.Matches {
		var keys []string
		for _, column := range m.table.Columns {
			name, inserted := column.Name, m.Inserted[column.Name]
			if slices.Contains(match, name) && inserted != nil && len(inserted.Inputs) > 0 && name != model.To && name != model.From && !slices.Contains(model.Serials, name) {
				keys = append(keys, name)
			}
		}
		if len(keys) > 0 && !slices.ContainsFunc(candidates, func(other []string) bool { return slices.Equal(other, keys) }) {
			candidates = append(candidates, keys)
		}
	}
	slices.SortStableFunc(candidates, func(a, b []string) int { return len(a) - len(b) })
	return candidates
}

// deliberate reports whether the end or the flag is plainly bookkeeping, and not a stamp or a status.
func (m modeller) deliberate(model trace.Model) bool {
	end, flag := m.tests(model.To), m.tests(model.Flag)
	return model.To != "" && (!isNull(model.OpenEnd) || end.ForNull || model.Flag != "") || model.Flag != "" && len(flag.Constants) > 0
}
