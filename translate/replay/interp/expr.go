package interp

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/builtin"
	"scd2hive/translate/replay/value"
)

// Formula is a compiled expression.
type Formula func() value.Value

func constant(v value.Value) Formula { return func() value.Value { return v } }

// Condition compiles a condition, which holds if it is nil.
func (s *Scope) Condition(e program.Expr) func() bool {
	if e == nil {
		return func() bool { return true }
	}
	formula := s.conjunction(program.Conjuncts(e))
	return func() bool { return formula().IsTrue() }
}

// Formula compiles an expression. nil gives NULL.
func (s *Scope) Formula(e program.Expr) Formula {
	switch e.(type) {
	case *program.Operation, *program.Call, *program.Case, *program.Cast, *program.Interval, *program.Subquery:
		return s.shared(e)
	}
	return s.leaf(e)
}

// shared compiles a subtree once. Its further uses count as work, since unfolded they may be exponentially many.
func (s *Scope) shared(e program.Expr) Formula {
	m := s.m
	if formula, ok := s.formulas[e]; ok {
		return func() value.Value {
			if !m.proceed() {
				return value.Null
			}
			return formula()
		}
	}
	if s.formulas == nil {
		s.formulas = map[program.Expr]Formula{}
	}
	formula := s.compound(e)
	s.formulas[e] = formula
	return formula
}

func (s *Scope) formulaList(list []program.Expr) []Formula {
	formulas := make([]Formula, len(list))
	for i, e := range list {
		formulas[i] = s.Formula(e)
	}
	return formulas
}

// Evaluate returns the values of formulas.
func Evaluate(formulas []Formula) Row {
	row := make(Row, len(formulas))
	for i, formula := range formulas {
		row[i] = formula()
	}
	return row
}

func (s *Scope) leaf(e program.Expr) Formula {
	m := s.m
	switch e := e.(type) {
	case nil:
		return constant(value.Null)
	case *program.Literal:
		v, err := value.OfLiteral(e)
		if err != nil {
			return m.failing("%w", err)
		}
		return constant(v)
	case *program.Column:
		return s.column(e)
	case *program.RowID:
		if binding := s.find(e.Table); binding != nil {
			return binding.cell(len(binding.index))
		}
	case *program.Param:
		held := cell(m.params, e.Name)
		return func() value.Value { return m.check(held.As(e.Type)) }
	case *program.Variable:
		held := cell(m.variables, e.Name)
		return func() value.Value { return m.check(held.As(e.Type)) }
	case *program.Clock:
		return func() value.Value { return value.At(value.TemporalKind(e.Kind), m.Now) }
	case *program.NextValue:
		return m.nextValue(e)
	case *program.RowNumber:
		return s.rowNumber()
	case *program.RowCount:
		return func() value.Value { return value.Int(m.rowCount) }
	case *program.Refused:
		return m.failing("%s", e.Finding.Message)
	}
	return m.failing("%s cannot be evaluated", program.Format(e))
}

func (s *Scope) column(c *program.Column) Formula {
	if binding := s.find(c.Table); binding != nil {
		if i, ok := binding.index[c.Name]; ok {
			return binding.cell(i)
		}
	}
	return s.m.failing("%s is not a known column", program.Format(c))
}

func (b *Binding) cell(i int) Formula {
	return func() value.Value {
		if i >= len(b.Row) {
			return value.Null
		}
		return b.Row[i]
	}
}

func (m *Machine) nextValue(e *program.NextValue) Formula {
	if m.sequences[e.Sequence] == nil {
		m.sequences[e.Sequence] = &sequence{row: -1}
	}
	state := m.sequences[e.Sequence]
	return func() value.Value {
		if !e.Current && state.row != m.row {
			state.last, state.row = m.generated(), m.row
		}
		if state.last.IsNull() && m.strict != nil {
			m.fail(errNoCurrentValue)
		}
		return state.last
	}
}

func (s *Scope) rowNumber() Formula {
	if s.block == nil {
		return s.m.next
	}
	return s.block.computed.cell(rowNumberCell)
}

func (s *Scope) compound(e program.Expr) Formula {
	switch e := e.(type) {
	case *program.Operation:
		return s.operation(e)
	case *program.Call:
		return s.call(e)
	case *program.Case:
		return s.choice(e)
	case *program.Cast:
		return s.strict(e.Value, func(v value.Value) (value.Value, error) { return cast(v, e) })
	case *program.Interval:
		return s.strict(e.Amount, func(v value.Value) (value.Value, error) { return value.Interval(v, e.Unit) })
	}
	return s.subquery(e.(*program.Subquery))
}

// strict applies a function to a value unless it is NULL.
func (s *Scope) strict(operand program.Expr, apply func(value.Value) (value.Value, error)) Formula {
	formula := s.Formula(operand)
	return func() value.Value {
		if v := formula(); !v.IsNull() {
			return s.m.check(apply(v))
		}
		return value.Null
	}
}

func cast(v value.Value, e *program.Cast) (value.Value, error) {
	if e.Dialect == program.DataStage && e.To.IsText() && !v.IsText() && v.Kind() != value.BoolKind {
		if v.Kind() == value.TimestampKind {
			// The default format has no fraction.
			v = value.At(value.DateKind, v.Time())
		}
		v = value.Text(v.Plain())
	}
	if e.Dialect == program.Oracle && e.To.IsText() && v.IsText() && e.To.Precision > 0 && len(v.Text()) > e.To.Precision {
		runes := []rune(v.Text())
		v = value.Text(string(runes[:min(len(runes), e.To.Precision)]))
	}
	if e.Dialect == program.DataStage && e.To.Kind == program.NumberType && e.To.Precision > 0 {
		// DataStage drops the digits that do not fit, where Oracle rounds.
		return value.Round(v, e.To.Scale, apd.RoundDown)
	}
	return v.As(e.To)
}

func (s *Scope) choice(e *program.Case) Formula {
	conditions, results := make([]Formula, len(e.Whens)), make([]Formula, len(e.Whens))
	for i, when := range e.Whens {
		conditions[i], results[i] = s.Formula(when.Cond), s.Formula(when.Then)
	}
	otherwise := s.Formula(e.Else)
	return func() value.Value {
		for i, condition := range conditions {
			if condition().IsTrue() {
				return results[i]()
			}
		}
		return otherwise()
	}
}

func (s *Scope) call(call *program.Call) Formula {
	if call.Over != nil || call.IsAggregate() {
		return s.overRows(call)
	}
	if slices.Contains(s.m.generators, call.Name) {
		return s.m.next
	}
	if call.Name == "sys_guid" {
		return func() value.Value { return value.Binary(fmt.Appendf(nil, "%016s", s.m.next().Text())) }
	}
	m, args := s.m, s.formulaList(call.Args)
	if call.Dialect == program.Oracle {
		if formula := s.lazyCall(call, args); formula != nil {
			return formula
		}
	}
	function, values := builtin.Lookup(call.Dialect, call.Name, m.clock), make(Row, len(args))
	// Many calls, such as the TO_DATE of an open end, see the same arguments for every row.
	var last value.Value
	return func() value.Value {
		same := !last.IsNull()
		for i, arg := range args {
			v := arg()
			same, values[i] = same && v == values[i], v
		}
		if !same {
			if last = m.check(function(values)); last.IsText() && !m.affords(len(last.Text())/bytesPerCell) {
				last = value.Null
			}
		}
		return last
	}
}

// lazyCall compiles the functions that do not simply map the values of their arguments to a result.
func (s *Scope) lazyCall(call *program.Call, args []Formula) Formula {
	var formula Formula
	switch {
	case call.Is(program.Coalesces):
		formula = firstNotNull(args)
	case call.Name == "decode" && len(args) >= 3:
		formula = decode(args)
	case call.Name == "nvl2" && len(args) == 3:
		formula = func() value.Value {
			if args[0]().IsNull() {
				return args[2]()
			}
			return args[1]()
		}
	default:
		return nil
	}
	// Oracle converts the result to the type of the first alternative.
	if s.m.types.Of(call).IsText() || call.YieldsText() {
		return func() value.Value {
			v := formula()
			if v.Kind() == value.NumberKind || v.IsTemporal() && call.YieldsText() {
				return value.Text(v.Text())
			}
			return v
		}
	}
	return formula
}

func firstNotNull(args []Formula) Formula {
	return func() value.Value {
		for _, arg := range args {
			if v := arg(); !v.IsNull() {
				return v
			}
		}
		return value.Null
	}
}

func decode(args []Formula) Formula {
	return func() value.Value {
		subject := args[0]()
		if subject.Kind() == value.CharKind {
			// DECODE does not pad.
			subject = value.Text(subject.Text())
		}
		rest := args[1:]
		for ; len(rest) >= 2; rest = rest[2:] {
			if value.Same(subject, rest[0]()) {
				return rest[1]()
			}
		}
		if len(rest) == 1 {
			return rest[0]()
		}
		return value.Null
	}
}

var errManyRows = errors.New("a query that must give one row gives more")

func (s *Scope) subquery(e *program.Subquery) Formula {
	rows, operands := s.Query(e.Query), s.formulaList(e.Operands)
	switch e.Kind {
	case program.ExistsSubquery:
		return func() value.Value { return value.Bool(len(rows()) > 0) }
	case program.InSubquery:
		return func() value.Value { return s.m.among(Evaluate(operands), rows()) }
	}
	return func() value.Value {
		found := rows()
		if len(found) == 0 {
			return value.Null
		}
		if len(found) > 1 {
			s.m.fail(errManyRows)
		}
		return found[0][0]
	}
}

// among is IN over rows: unknown if no row matches but one might.
func (m *Machine) among(wanted Row, rows []Row) value.Value {
	result := value.False
	if !m.affords(len(rows)) {
		return result
	}
	for _, row := range rows {
		match := value.True
		for i := range min(len(wanted), len(row)) {
			if equal := m.compare(program.Equal, wanted[i], row[i]); equal != value.True && match != value.False {
				match = equal
			}
		}
		if match == value.True {
			return match
		}
		if match.IsNull() {
			result = match
		}
	}
	return result
}
