package steps

import (
	"maps"
	"slices"
	"strings"

	"scd2hive/translate/program"
)

// rowRule is a constraint on each row alone. Its columns have no alias.
type rowRule struct {
	kind   GuardKind
	broken program.Expr
	// name is the column that must not be NULL, or the text of a check.
	name string
}

func rowRules(def *program.Table) []rowRule {
	var rules []rowRule
	for _, column := range def.Columns {
		if def.RejectsNull(column) {
			rules = append(rules, rowRule{NullValue, isNull(&program.Column{Name: column.Name, Type: column.Type}), column.Name})
		}
	}
	for _, check := range def.Checks {
		rules = append(rules, rowRule{CheckBroken, program.Apply(program.Not, check.Cond), program.Format(check.Cond)})
	}
	return rules
}

func neverNull(e program.Expr) bool {
	switch e := e.(type) {
	case *program.Literal:
		return e.Kind != program.NullLiteral && e.Text != ""
	case *program.Clock, *program.NextValue:
		return true
	case *program.Case:
		return e.Else != nil && neverNull(e.Else) && !slices.ContainsFunc(e.Whens, func(when program.When) bool { return !neverNull(when.Then) })
	case *program.Operation:
		return (e.Op == program.Add || e.Op == program.Subtract) && neverNull(e.Args[0]) && neverNull(e.Args[1])
	case *program.Call:
		return e.Is(program.Coalesces) && slices.ContainsFunc(e.Args, neverNull) || e.Is(program.Truncates) && len(e.Args) == 1 && neverNull(e.Args[0])
	}
	return false
}

// checked guards the constraints that a write may have broken. It gave the values to columns of rows, which is one of
// the table's parts; adds says that it took no row away.
func (r *rewriter) checked(t table, rows *stored, values []program.Item, adds bool) table {
	alias := r.names.alias("t")
	touches := func(exprs ...program.Expr) bool {
		return slices.ContainsFunc(columnNames(columnsRead("", exprs...)), func(name string) bool { return indexOfItem(values, name) >= 0 })
	}
	for _, kind := range []GuardKind{NullValue, CheckBroken} {
		var broken program.Expr
		var names []string
		for _, rule := range rowRules(t.def) {
			if rule.kind == kind && touches(rule.broken) && (kind != NullValue || !neverNull(values[indexOfItem(values, rule.name)].Value)) {
				broken, names = program.AnyOf(broken, renamed(rule.broken, "", alias)), append(names, rule.name)
			}
		}
		problem := "a row of " + t.def.Name.String() + " would have NULL in " + strings.Join(names, " or ")
		if kind == CheckBroken {
			problem = "a row of " + t.def.Name.String() + " would fail the check " + strings.Join(names, " or ")
		}
		if broken != nil {
			offending := &program.Select{Items: t.items(alias)[:min(len(t.def.Columns), sampleColumns)], From: rows.scan(alias), Where: broken}
			for _, column := range columnsRead(alias, broken) {
				expose(offending, alias, "", column)
			}
			r.guard(kind, offending, problem)
		}
	}
	earlier := t.unchecked
	t.unchecked = map[int]*Guard{}
	maps.Copy(t.unchecked, earlier)
	for i, key := range t.def.UniqueKeys {
		if !touches(key.Values...) || adds && earlier[i] == nil && r.isFreshNumber(t, key, values) {
			continue
		}
		// While rows are only added, one look after the last statement finds all that the earlier ones would.
		if earlier[i] != nil && adds && !r.trying {
			earlier[i].Rows = nil
		}
		t.unchecked[i] = r.guardKey(t, key, alias)
	}
	return t
}

// isFreshNumber reports whether a key has a column that a sequence fills, past all the numbers in it.
func (r *rewriter) isFreshNumber(t table, key program.UniqueKey, values []program.Item) bool {
	return slices.ContainsFunc(key.Columns(), func(name string) bool {
		next, ok := values[indexOfItem(values, name)].Value.(*program.NextValue)
		return ok && (!r.usage.inherited[t.def.Name] ||
			slices.ContainsFunc(r.seeds[SequenceName(next)], func(seed Column) bool { return seed.Table == t.def.Name && seed.Name == name }))
	})
}

func (r *rewriter) guardKey(t table, key program.UniqueKey, alias string) *Guard {
	twice := &program.Select{From: t.relation(alias), Having: exceeds(call("count"), 1)}
	var names []string
	for _, value := range key.Values {
		names = append(names, program.Format(value))
		value = renamed(value, "", alias)
		expose(twice, alias, "key_value", value)
		twice.GroupBy, twice.Where = append(twice.GroupBy, value), program.AnyOf(twice.Where, notNull(value))
	}
	return r.guard(KeyBroken, twice, "two rows of "+t.def.Name.String()+" would have the same "+strings.Join(names, ", "))
}
