package scenario

import (
	"slices"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/builtin"
	"scd2hive/translate/replay/value"
)

// maxConstants bounds the constants that are tried in one column.
const maxConstants = 12

// fewCells is how many cells may feed a value whose constants are still tried in each.
const fewCells = 4

// lineage is where a value comes from.
type lineage struct {
	// principal are the cells whose value it is, give or take a function; all are those that have any bearing on it.
	principal, all []*cell
	// closed are the expressions without cells that it may be.
	closed []program.Expr
	// shifted says that a change of value, and converted that one of type, lies between it and the principal cells.
	shifted, converted bool
	clocked            bool
	// mask spells it, if it is a time as text.
	mask builtin.Mask
}

func of(c *cell) lineage { return lineage{principal: []*cell{c}, all: []*cell{c}} }

// or is the lineage of a value that is either of two.
func (l lineage) or(other lineage) lineage {
	closed := union(l.closed, other.closed)
	if l.mask == nil {
		l.mask = other.mask
	}
	return lineage{
		principal: union(l.principal, other.principal), all: union(l.all, other.all), closed: closed[:min(len(closed), maxConstants)],
		shifted: l.shifted || other.shifted, converted: l.converted || other.converted, mask: l.mask,
		clocked: l.clocked || other.clocked,
	}
}

func (l lineage) mark(f facts) {
	for _, c := range l.all {
		c.merge(f)
	}
}

func (a *analysis) expr(e program.Expr, s *scope) lineage {
	switch e := e.(type) {
	case nil:
		return lineage{}
	case *program.Literal, *program.Clock:
		return lineage{closed: []program.Expr{e}, clocked: isClock(e)}
	case *program.Param:
		return of(a.param(e))
	case *program.Variable:
		return a.variables[e.Name]
	case *program.Column:
		for ; s != nil; s = s.outer {
			if row := s.rows[e.Table]; row != nil {
				return row(e.Name)
			}
		}
		return lineage{}
	}
	found, ok := s.done[e]
	if !ok {
		if found = a.compound(e, s); s.done == nil {
			s.done = map[program.Expr]lineage{}
		}
		s.done[e] = found
	}
	return found
}

func (a *analysis) compound(e program.Expr, s *scope) lineage {
	e = asInequality(e)
	result := a.derive(e, s)
	switch e := e.(type) {
	case *program.Operation:
		result = a.operation(e, result, s)
	case *program.Call:
		result = a.call(e, result, s)
	case *program.Cast:
		for _, c := range result.principal {
			c.merge(facts{timely: e.To.IsTemporal() && !result.converted, numeric: e.To.IsNumeric() && !result.converted})
		}
		if len(result.closed) == 0 {
			result.closed = a.expr(e.Value, s).closed
		}
		if result.converted = true; e.To.IsText() && a.types.Of(e.Value).Kind == program.DayType {
			result.mask = builtin.OracleMask("YYYY-MM-DD")
		}
	case *program.Case:
		alternatives := []program.Expr{e.Else}
		for _, when := range e.Whens {
			alternatives = append(alternatives, when.Then)
		}
		result = a.oneOf(alternatives, result, s)
	case *program.Subquery:
		inner := a.query(e.Query, s)
		for i := range min(len(inner), len(e.Operands)) {
			a.equate(a.expr(e.Operands[i], s), inner[i])
			a.test(program.Equal, a.expr(e.Operands[i], s), inner[i], false)
		}
		if result = (lineage{all: result.all}); e.Kind == program.ScalarSubquery {
			result = inner[0]
		}
	}
	return result
}

// asInequality spells a negated equality with <>, so that it is not taken for a join.
func asInequality(e program.Expr) program.Expr {
	if negation, ok := e.(*program.Operation); ok && (negation.Op == program.Not || negation.Op == program.NotTrue) {
		if inner, ok := negation.Args[0].(*program.Operation); ok && (inner.Op == program.Equal || inner.Op == program.Same) {
			return program.Apply(program.NotEqual, inner.Args...)
		}
	}
	return e
}

// derive is the lineage of a function of operands. It has principal cells if just one operand has any cells.
func (a *analysis) derive(e program.Expr, s *scope) lineage {
	var result lineage
	operands, varying, constant := program.Operands(e), 0, 0
	for _, operand := range operands {
		fed := a.expr(operand, s)
		if result.clocked = result.clocked || fed.clocked; len(fed.all) > 0 {
			varying++
			result.principal, result.shifted, result.converted = fed.principal, fed.shifted, fed.converted
		} else if len(fed.closed) == 1 && fed.closed[0] == operand {
			constant++
		}
		if result.all = union(result.all, fed.all); result.mask == nil {
			result.mask = fed.mask
		}
	}
	if varying > 1 {
		result.principal = nil
	}
	if constant == len(operands) && constant > 0 {
		result.closed = []program.Expr{e}
	}
	return result
}

// oneOf is the lineage of an expression that gives one of its alternatives.
func (a *analysis) oneOf(alternatives []program.Expr, derived lineage, s *scope) lineage {
	if len(derived.closed) > 0 {
		return derived
	}
	result := lineage{all: derived.all}
	for _, e := range alternatives {
		result = result.or(a.expr(e, s))
	}
	return result
}

func (a *analysis) operation(e *program.Operation, result lineage, s *scope) lineage {
	switch e.Op {
	case program.Same, program.Equal, program.NotEqual, program.Less, program.LessOrEqual, program.Greater, program.GreaterOrEqual, program.In:
		for _, other := range e.Args[1:] {
			a.compare(e.Op, e.Args[0], other, s)
		}
	case program.IsNull:
		a.test(program.NotEqual, a.expr(e.Args[0], s), lineage{}, false)
	case program.Like:
		for _, pattern := range a.constants(a.expr(e.Args[1], s)) {
			a.expr(e.Args[0], s).mark(facts{tested: true, patterns: []string{pattern.Text()}})
		}
	case program.Add, program.Subtract, program.Multiply, program.Divide:
		result.shifted = true
		if a.types.Of(e).IsTemporal() && a.types.Of(e.Args[0]).IsTemporal() {
			result.principal = a.expr(e.Args[0], s).principal
		}
	case program.Concat, program.StrictConcat:
		result.shifted, result.converted = true, true
	}
	return result
}

func (a *analysis) call(call *program.Call, result lineage, s *scope) lineage {
	args := call.Args
	if len(args) == 0 || call.Name == "count" {
		return lineage{all: result.all}
	}
	first := a.expr(args[0], s)
	switch alternatives := call.Alternatives(); {
	case call.Name == "decode":
		return a.decode(args, result, s)
	case call.Name == "nvl2":
		return a.oneOf(alternatives, result, s)
	case call.Is(program.Analytic) && len(alternatives) > 0:
		return a.oneOf(args[:1], result, s)
	case len(alternatives) > 0 && !call.Is(program.NeverNull):
		result = a.oneOf(args, result, s)
		// A value that stands in for NULL is worth trying itself.
		for _, v := range a.constants(result) {
			f := facts{bounds: []value.Value{v}}
			if v.IsText() {
				f = facts{standIns: f.bounds}
			}
			for _, c := range first.principal {
				c.merge(f)
			}
		}
	case call.Is(program.ParsesTime):
		for _, c := range first.principal {
			if !first.converted {
				c.timely, c.mask = true, maskOf(call)
			}
		}
		result.mask, result.converted = nil, true
	case call.Is(program.PrintsTime):
		if result.converted = true; a.types.Of(args[0]).IsTemporal() {
			result.mask = maskOf(call)
		}
	case call.Is(program.ParsesNumber):
		first.mark(facts{numeric: !first.converted})
		result.converted = true
	case call.Is(program.Recases | program.Trims | program.Truncates):
	default:
		result.shifted, result.converted = true, true
	}
	return result
}

func (a *analysis) decode(args []program.Expr, derived lineage, s *scope) lineage {
	var results []program.Expr
	rest := args[1:]
	for ; len(rest) >= 2; rest = rest[2:] {
		a.compare(program.NotEqual, args[0], rest[0], s)
		results = append(results, rest[1])
	}
	return a.oneOf(append(results, rest...), derived, s)
}

// maskOf returns the format of a conversion between a time and text, or nil if it is left to the session.
func maskOf(call *program.Call) builtin.Mask {
	var format string
	if len(call.Args) > 1 {
		if literal, ok := call.Args[1].(*program.Literal); ok {
			format = literal.Text
		}
	}
	switch {
	case call.Dialect == program.Oracle:
		return builtin.OracleMask(format)
	case format != "":
		return builtin.TransformerMask(format)
	case call.Name == "stringtodate" || call.Name == "datetostring":
		return builtin.OracleMask("YYYY-MM-DD")
	}
	return builtin.OracleMask("YYYY-MM-DD HH24:MI:SS")
}

func (a *analysis) compare(op program.Op, x, y program.Expr, s *scope) {
	left, right := a.expr(x, s), a.expr(y, s)
	if op == program.Equal || op == program.Same || op == program.In {
		a.equate(left, right)
		left.follow(x, right)
		right.follow(y, left)
	}
	if both := left.or(right); !slices.ContainsFunc(both.all, func(c *cell) bool { return !c.isParam() }) {
		a.plan.asksTheDate = a.plan.asksTheDate || len(both.all) > 0 || both.clocked
	}
	if op == program.Less || op == program.Greater {
		for _, x := range left.principal {
			for _, y := range right.principal {
				a.apart[[2]*cell{x, y}], a.apart[[2]*cell{y, x}] = true, true
			}
		}
	}
	a.test(op, left, right, a.types.Of(y).IsTemporal())
	a.test(op, right, left, a.types.Of(x).IsTemporal())
}

// follow records that an operand which is just a cell is to equal a value that is computed from others.
func (l lineage) follow(operand program.Expr, other lineage) {
	if computed := other.shifted || len(other.principal) == 0; computed && len(other.all) > 0 && !l.shifted {
		for _, c := range l.principal {
			c.operands = append(slices.Clip(c.operands), operand)
		}
	}
}

// equate makes the cells on the two sides of an equality one attribute. The target links them only through its key.
func (a *analysis) equate(left, right lineage) {
	links := func(c *cell) bool { return !c.target || c.key }
	viaTarget := slices.ContainsFunc(slices.Concat(left.principal, right.principal), func(c *cell) bool { return c.target })
	if left.shifted != right.shifted && !viaTarget || slices.Equal(left.principal, right.principal) {
		return
	}
	for _, x := range left.principal {
		for _, y := range right.principal {
			if links(x) && links(y) {
				a.equal = append(a.equal, [2]*cell{x, y})
			}
		}
	}
}

// test records that a value is compared with another.
func (a *analysis) test(op program.Op, subject, other lineage, temporal bool) {
	withTarget := slices.ContainsFunc(other.all, func(c *cell) bool { return c.target })
	ordered := op >= program.Less && op <= program.GreaterOrEqual
	f := facts{tested: !withTarget, ranged: ordered, timely: (temporal || other.mask != nil) && !subject.converted}
	for _, e := range other.closed {
		v, ok := a.evaluate(e)
		switch {
		case !ok:
		case program.Contains(e, isClock) && v.IsTemporal():
			f.offsets = append(f.offsets, v.Time().Sub(firstNight))
		case program.Contains(e, isClock):
		case withTarget && v.IsText():
			f.standIns = append(f.standIns, v)
		case op == program.Equal || op == program.In:
			f.equals = append(f.equals, v)
		default:
			f.bounds = append(f.bounds, v)
		}
		f.numeric = f.numeric || v.Kind() == value.NumberKind && !subject.converted
	}
	for _, c := range subject.principal {
		if c.merge(f); c.mask == nil && f.timely {
			c.mask = other.mask
		}
	}
	// A choice between constants, or a digest of many columns, says nothing about any one of them.
	if len(subject.principal) == 0 && len(subject.closed) == 0 && len(subject.all) <= fewCells {
		subject.mark(facts{tested: f.tested, ranged: ordered, bounds: slices.Concat(f.equals, f.bounds)})
	}
}

func isClock(e program.Expr) bool {
	_, clock := e.(*program.Clock)
	return clock
}

func (a *analysis) constants(l lineage) []value.Value {
	var values []value.Value
	for _, e := range l.closed {
		if v, ok := a.evaluate(e); ok && !program.Contains(e, isClock) {
			values = append(values, v)
		}
	}
	return values
}

func (a *analysis) evaluate(e program.Expr) (v value.Value, ok bool) {
	formula := a.calculator.Scope().Formula(e)
	err := a.calculator.Run(func() { v = formula() })
	return v, err == nil && !v.IsNull() && v.Kind() != value.BoolKind
}
