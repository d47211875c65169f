package lower

import (
	"slices"

	"scd2hive/hql"
	"scd2hive/translate/finding"
)

// maxText is the longest Hive text of one expression or query. Some translations repeat their arguments.
const maxText = 1 << 20

// build fills in a template, which is a pattern of hql.Format.
func (l *lowerer) build(result shape, template string, args ...value) value {
	settled := make([]value, len(args))
	for i, arg := range args {
		settled[i] = l.settle(arg)
	}
	v := l.derived(result, hql.Format(template, trees(settled)...), settled)
	v.outlivesNull = true
	return v
}

// strict is build for a template that gives NULL exactly when an argument is NULL. The arguments' checks are left
// pending, so a whole formula gets a single one.
func (l *lowerer) strict(result shape, template string, args ...value) value {
	if slices.ContainsFunc(args, func(arg value) bool { return arg.null }) {
		return l.nullOf(result)
	}
	v := l.derived(result, hql.Format(template, trees(args)...), args)
	for _, arg := range args {
		for _, input := range arg.nullInputs() {
			if !slices.ContainsFunc(v.inputs, input.Equal) {
				v.inputs = append(v.inputs, input)
			}
		}
		if v.failure == "" {
			v.failure = arg.failure
		}
	}
	v.notNull = len(v.inputs) == 0
	return v
}

func (v value) nullInputs() []hql.Expr {
	switch {
	case v.notNull:
		return nil
	case v.inputs != nil:
		return v.inputs
	}
	return []hql.Expr{v.sql}
}

// derived is the value of a tree that is made of the arguments.
func (l *lowerer) derived(result shape, sql hql.Expr, args []value) value {
	if sql.Size() > maxText {
		return l.tooLong(result)
	}
	v := value{sql: sql, shape: result}
	v.ascii = true
	for _, arg := range args {
		v.ascii = v.ascii && arg.isASCII()
		v.readsRow, v.outlivesNull = v.readsRow || arg.readsRow, v.outlivesNull || arg.outlivesNull
	}
	return v
}

func trees(values []value) []hql.Expr {
	list := make([]hql.Expr, len(values))
	for i, v := range values {
		list[i] = v.sql
	}
	return list
}

func (l *lowerer) tooLong(result shape) value {
	l.report(finding.LimitExceeded, "the Hive text of an expression or query would be longer than %d bytes", maxText)
	return untranslated(result)
}

// callOf is the template of a call.
func callOf(name string) string { return name + "({1...})" }

func castTo(t hiveType) string { return "cast({1} as " + t.String() + ")" }

// infix applies a strict operator.
func (l *lowerer) infix(result shape, a value, operator string, b value) value {
	return l.strict(result, "{1} "+operator+" {2}", a, b)
}

// mayFail marks a strict value that Hive turns into NULL where the legacy job raises an error.
func mayFail(v value, failure string) value {
	if !v.null && v.failure == "" {
		v.failure = failure
	}
	return v
}

// settle adds the check that a value still owes.
func (l *lowerer) settle(v value) value {
	if v.failure == "" {
		return v
	}
	failure := v.failure
	v.failure = ""
	var excuses []hql.Expr
	if !v.notNull {
		excuses = v.inputs
	}
	return l.insist(v, nullOr(excuses, v.presence()), failure)
}

// presence is true unless the value is NULL. IS NOT NULL will not do: Hive's optimizer takes a quotient or a cast to be
// NULL only if its operands are, and tests those instead.
func (v value) presence() hql.Expr {
	switch {
	case v.hive.isNumber():
		return hql.Format("abs({1}) >= 0", v.sql)
	case v.hive.isTemporal():
		return hql.Format("substr(cast({1} as string), 1, 4) > '0000'", v.sql)
	}
	return hql.Format("length(cast({1} as string)) >= 0", v.sql)
}

func nullOr(inputs []hql.Expr, condition hql.Expr) hql.Expr {
	var tests []hql.Expr
	for _, input := range inputs {
		tests = append(tests, hql.Format("{1} is null", input))
	}
	return hql.Or(append(tests, condition)...)
}

// insist makes the load stop unless the condition, which may read what v reads, holds. assert_true gives NULL when it
// passes. The check of a parameter that every row needs is made once, up front.
func (l *lowerer) insist(v value, condition hql.Expr, failure string) value {
	return l.insistShowing(v, condition, failure, v.nullInputs()...)
}

// The values that a failed check shows: how many, and how long the Hive text of one may be.
const (
	maxShownValues = 2
	maxShownText   = 100
)

// telling makes a condition fail with a message, which ASSERT_TRUE cannot: the error about a malformed regular
// expression quotes it. A join condition stays plain, since Hive 2.3 and 3.1 are fragile there.
func (l *lowerer) telling(condition hql.Expr, failure string, values []hql.Expr) hql.Expr {
	if l.mayJoin || failure == "" || len(values) == 0 {
		return condition
	}
	message := []hql.Expr{hql.Text("* STOP: " + failure + ", at ")}
	for _, e := range values[:min(len(values), maxShownValues)] {
		message = append(message, e, hql.Text(", "))
	}
	if message = message[:len(message)-1]; slices.ContainsFunc(message[1:], func(e hql.Expr) bool { return e.Size() > maxShownText }) {
		message = []hql.Expr{hql.Text("* STOP: " + failure)}
	}
	return hql.Format("regexp_extract('', case when {1} then '' else {2} end, 0) = ''", condition, hql.Call("concat", message...))
}

func (l *lowerer) insistShowing(v value, condition hql.Expr, failure string, shown ...hql.Expr) value {
	if !v.readsRow && l.conditional == 0 {
		l.checkUpFront(condition, failure)
		return v
	}
	if condition.Size()+v.sql.Size() > maxText {
		return l.tooLong(v.shape)
	}
	if v.readsRow {
		condition = l.telling(condition, failure, shown)
	}
	v = l.unfoldable(v)
	sql := hql.Format("coalesce(assert_true({1}), {2})", condition, v.sql)
	return value{sql: sql, shape: v.shape, notNull: v.notNull, readsRow: true, outlivesNull: v.outlivesNull, name: v.name}
}

// unfoldable hides a constant from Hive 2.3 and 3.1. In folding one they drop the check beside it, and its spare zeros,
// on which the decimals of a quotient depend.
func (l *lowerer) unfoldable(v value) value {
	if v.readsRow || v.null {
		return v
	}
	hidden := l.strict(v.shape, "case when rand() >= 0 then {1} end", v)
	hidden.readsRow = true
	return hidden
}

func (l *lowerer) checkUpFront(condition hql.Expr, failure string) {
	fails := hql.Format("not coalesce({1}, false)", condition)
	if !slices.ContainsFunc(l.checks, func(c hql.Check) bool { return c.Fails.Equal(fails) }) {
		l.checks = append(l.checks, hql.Check{Fails: fails, Problem: failure})
	}
}

// fails stands for a constant that raises an error. In a branch that may never be taken, that is left to the run.
func (l *lowerer) fails(result shape, format string, args ...any) value {
	if l.conditional == 0 {
		l.report(finding.AlwaysFails, format, args...)
		return untranslated(result)
	}
	return l.insist(value{sql: l.nullOf(result).sql, shape: result}, hql.False, "")
}
