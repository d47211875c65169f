package steps

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// binding is a variable's value: an expression over parameters, stored values and, in a loop, the columns of the pass.
type binding struct {
	value program.Expr
	// unset is true in a pass that has not assigned the variable. Stale is true where value is wrong: there, and where it
	// was worked out from another stale value. Neither is nil.
	unset, stale program.Expr
}

func fresh(value program.Expr) binding {
	return binding{value: value, unset: program.Bool(false), stale: program.Bool(false)}
}

func leftOver() binding {
	return binding{value: program.Null(), unset: program.Bool(true), stale: program.Bool(true)}
}

func (r *rewriter) variable(name string) binding {
	b, ok := r.variables[name]
	switch {
	case ok:
		return b
	case strings.HasSuffix(name, currentSuffix) || name == rowCountVariable:
		return leftOver()
	}
	return fresh(program.Null())
}

func (r *rewriter) assign(s *program.Assign) {
	value, stale := r.resolveValue(s.Value)
	r.variables[s.Variable] = binding{value: r.keep(s.Variable, value), unset: program.Bool(false), stale: r.keepStaleness(stale)}
}

// The sizes, in nodes, up to which a value or a condition is repeated wherever it is used.
const (
	maxValueSize     = 24
	maxConditionSize = 12
	// cellSize is what a stored variable counts for, since reading one is a join.
	cellSize = 5
)

// repeatable reports whether an expression is small, cheap, and the same each time.
func (r *rewriter) repeatable(e program.Expr, size int) bool {
	return !program.Contains(e, func(e program.Expr) bool {
		if size--; r.isCell(e) {
			size -= cellSize - 1
		}
		return size < 0 || r.readsTable(e) || isVolatile(e)
	})
}

// keep returns a value in a form that can be repeated: itself, or the column in which it is stored.
func (r *rewriter) keep(name string, value program.Expr) program.Expr {
	if r.repeatable(value, maxValueSize) {
		return value
	}
	return r.storeValue(name, "the value of "+name, choose(r.path, value, program.Null()))
}

func (r *rewriter) keepCondition(condition program.Expr, size int) program.Expr {
	if r.repeatable(condition, size) {
		return condition
	}
	name := "if"
	if r.header.Place.Line > 0 {
		name += "_line_" + strconv.Itoa(r.header.Place.Line)
	}
	return notNull(r.storeValue(name, "whether the condition holds", choose(r.path, choose(condition, program.Int(1), program.Null()), program.Null())))
}

func (r *rewriter) keepStaleness(stale program.Expr) program.Expr {
	switch {
	case !possible(both(r.path, stale)):
		return program.Bool(false)
	case !possible(both(r.path, unless(stale))):
		return program.Bool(true)
	}
	return r.keepCondition(stale, 4*maxValueSize)
}

// storeValue stores a value once, or in a loop once for each pass.
func (r *rewriter) storeValue(name, purpose string, value program.Expr) program.Expr {
	if r.loop == nil {
		return r.storeScalar(name, purpose, value)
	}
	if r.isSpent() {
		return program.Null()
	}
	return r.widen(purpose, r.loop.scan(), program.Item{Name: name, Value: value})[0]
}

func (r *rewriter) storeScalar(name, purpose string, value program.Expr) program.Expr {
	column := plainName(name)
	cell := r.cell(r.storeOne(name, purpose, &program.Select{Items: []program.Item{{Name: column, Value: value}}}), column)
	r.noteWhole(cell, value)
	return cell
}

// held returns a value as a variable or a column of a type holds it: rounded, padded or converted.
func held(value program.Expr, to program.Type, isWhole func(program.Expr) bool) program.Expr {
	from := program.TypeOf(value)
	literal, isLiteral := value.(*program.Literal)
	if to.Kind == program.TextType {
		// A cast to VARCHAR2(n) would cut text that is too long, where storing it fails.
		to.Precision = 0
	}
	switch {
	case isNullValue(value):
		return typedNull(to)
	case to.IsNumeric() && to.Scale >= 0 && isWhole(value), !program.Converts(from, to):
		return value
	case isLiteral && literal.Kind == program.TextLiteral && to.IsText() && len([]rune(literal.Text)) >= to.Precision:
		return value
	}
	return &program.Cast{Value: value, To: to}
}

// isWhole reports whether a value is plainly a whole number or NULL.
func (r *rewriter) isWhole(e program.Expr) bool {
	all := func(exprs []program.Expr) bool {
		return !slices.ContainsFunc(exprs, func(e program.Expr) bool { return !r.isWhole(e) })
	}
	_, whole := intOf(e)
	if t := program.TypeOf(e); whole || e == nil || isNullValue(e) || r.whole[e] || t.Kind == program.NumberType && t.Precision > 0 && t.Scale == 0 {
		return true
	}
	switch e := e.(type) {
	case *program.Operation:
		return slices.Contains([]program.Op{program.Add, program.Subtract, program.Multiply, program.Negate}, e.Op) && all(e.Args)
	case *program.Case:
		return r.isWhole(e.Else) && !slices.ContainsFunc(e.Whens, func(when program.When) bool { return !r.isWhole(when.Then) })
	case *program.Call:
		return slices.Contains([]string{"nvl", "coalesce", "sum", "min", "max", "greatest", "least"}, e.Name) && all(e.Args)
	case *program.Subquery:
		block, ok := e.Query.(*program.Select)
		return ok && e.Kind == program.ScalarSubquery && r.isWhole(block.Items[0].Value)
	}
	return false
}

// noteWhole remembers that a stored value needs no rounding.
func (r *rewriter) noteWhole(stored, value program.Expr) {
	if r.isWhole(value) {
		r.whole[stored] = true
	}
}

// branch runs both branches of an IF, each under its condition, and then has each variable choose between the two.
func (r *rewriter) branch(s *program.If) {
	condition := r.resolveCondition(s.Cond)
	if isNullValue(condition) || !possible(both(r.path, condition)) {
		r.steps(s.Else)
		return
	}
	if !possible(both(r.path, unless(condition))) {
		r.steps(s.Then)
		return
	}
	condition = r.keepCondition(condition, maxConditionSize)
	before := r.variables
	under := func(condition program.Expr, steps []program.Step) map[string]binding {
		outer := r.path
		r.begin(&s.Header)
		if r.variables = maps.Clone(before); len(steps) > 0 {
			r.path = r.keepCondition(both(outer, asFilter(condition)), maxValueSize)
			r.steps(steps)
		}
		r.path = outer
		return r.variables
	}
	// Past the guard of a branch that raises an error, the other one needs no condition.
	switch {
	case aborts(s.Then):
		under(condition, s.Then)
		r.variables = before
		r.steps(s.Else)
	case aborts(s.Else):
		under(unless(condition), s.Else)
		r.variables = before
		r.steps(s.Then)
	default:
		then, otherwise := under(condition, s.Then), under(unless(condition), s.Else)
		r.begin(&s.Header)
		r.join(condition, then, otherwise)
	}
}

func aborts(steps []program.Step) bool {
	return slices.ContainsFunc(steps, func(step program.Step) bool {
		branch, ok := step.(*program.If)
		_, raises := step.(*program.Abort)
		return raises || ok && aborts(branch.Then) && aborts(branch.Else)
	})
}

func (r *rewriter) join(condition program.Expr, then, otherwise map[string]binding) {
	names := maps.Clone(then)
	maps.Copy(names, otherwise)
	for _, name := range slices.Sorted(maps.Keys(names)) {
		r.variables = then
		a := r.variable(name)
		r.variables = otherwise
		if b := r.variable(name); a != b {
			names[name] = r.chosen(name, condition, a, b)
		}
	}
	r.variables = names
}

// chosen is the binding that is a where a condition is true, and otherwise b.
func (r *rewriter) chosen(name string, condition program.Expr, a, b binding) binding {
	value := choose(condition, a.value, b.value)
	if x, y := program.TypeOf(a.value), program.TypeOf(b.value); x.Kind != program.UnknownType && y.Kind != program.UnknownType && x.Family() != y.Family() {
		value = r.refused(finding.Unsupported, "%s is given both a %s and a %s", name, x, y)
		if declared := r.declared[name]; declared.Kind != program.UnknownType {
			value = choose(condition, held(a.value, declared, r.isWhole), held(b.value, declared, r.isWhole))
		}
	}
	pick := func(x, y program.Expr) program.Expr {
		return r.keepStaleness(either(both(condition, x), both(unless(condition), y)))
	}
	return binding{value: r.keep(name, value), unset: pick(a.unset, b.unset), stale: pick(a.stale, b.stale)}
}

// declaredTypes returns the type with which each variable is last read.
func declaredTypes(steps []program.Step) map[string]program.Type {
	types := map[string]program.Type{}
	visitor := program.Visitor{OnExpr: func(e program.Expr) {
		if variable, ok := e.(*program.Variable); ok {
			types[variable.Name] = variable.Type
		}
	}}
	program.EachStep(steps, visitor.Step)
	return types
}
