package interp

import (
	"strings"

	"scd2hive/translate/program"
	"scd2hive/translate/replay/builtin"
	"scd2hive/translate/replay/value"
)

// maxConcatenation bounds joined text, in bytes.
const maxConcatenation = 1 << 16

// bytesPerCell is how much text costs as much to make as a cell to copy.
const bytesPerCell = 8

var arithmetic = map[program.Op]func(a, b value.Value) (value.Value, error){
	program.Add: value.Add, program.Subtract: value.Subtract, program.Multiply: value.Multiply, program.Divide: value.Divide,
}

func (s *Scope) operation(e *program.Operation) Formula {
	switch e.Op {
	case program.And:
		return s.conjunction(e.Args)
	case program.Not:
		return s.strict(e.Args[0], func(v value.Value) (value.Value, error) { return value.Bool(!v.IsTrue()), nil })
	case program.Negate:
		return s.strict(e.Args[0], func(v value.Value) (value.Value, error) { return value.Multiply(v, value.Int(-1)) })
	case program.EmptyAsNull:
		return s.strict(e.Args[0], func(v value.Value) (value.Value, error) {
			if v.IsText() && v.Text() == "" {
				return value.Null, nil
			}
			return v, nil
		})
	}
	m, args := s.m, s.formulaList(e.Args)
	switch e.Op {
	case program.Or:
		return disjunction(args)
	case program.NotTrue:
		return func() value.Value { return value.Bool(!args[0]().IsTrue()) }
	case program.IsNull:
		return func() value.Value { return value.Bool(args[0]().IsNull()) }
	case program.Same:
		return func() value.Value { return value.Bool(value.Same(args[0](), args[1]())) }
	case program.In:
		return m.inList(args[0], args[1:])
	case program.Like:
		return like(args)
	case program.Concat, program.StrictConcat:
		return m.concatenation(args, e.Op == program.StrictConcat)
	case program.Add, program.Subtract, program.Multiply, program.Divide:
		return m.calculation(arithmetic[e.Op], args[0], args[1])
	}
	return func() value.Value {
		a, b := args[0](), args[1]()
		if m.probing && e.Op == program.Equal && !a.IsNull() && !b.IsNull() {
			m.wanted[e.Args[0]], m.wanted[e.Args[1]] = b, a
		}
		return m.compare(e.Op, a, b)
	}
}

func (s *Scope) conjunction(conjuncts []program.Expr) Formula {
	m, args := s.m, s.formulaList(conjuncts)
	first := len(m.probes)
	m.probes = append(m.probes, make([]bool, len(args))...)
	return func() value.Value {
		result := value.True
		for i, arg := range args {
			switch v := arg(); {
			case v.IsTrue():
				m.probes[first+i] = true
			case v.IsNull():
				if result == value.True {
					result = v
				}
			case !m.probing:
				return value.False
			default:
				result = value.False
			}
		}
		return result
	}
}

func disjunction(args []Formula) Formula {
	return func() value.Value {
		result := value.False
		for _, arg := range args {
			if v := arg(); v.IsTrue() {
				return value.True
			} else if v.IsNull() {
				result = v
			}
		}
		return result
	}
}

func (m *Machine) compare(op program.Op, a, b value.Value) value.Value {
	if a.IsNull() || b.IsNull() {
		return value.Null
	}
	order, err := value.Compare(a, b)
	var holds bool
	switch op {
	case program.Equal:
		holds = order == 0
	case program.NotEqual:
		holds = order != 0
	case program.Less:
		holds = order < 0
	case program.LessOrEqual:
		holds = order <= 0
	case program.Greater:
		holds = order > 0
	default:
		holds = order >= 0
	}
	return m.check(value.Bool(holds), err)
}

func (m *Machine) inList(subject Formula, list []Formula) Formula {
	var wanted value.Value
	tests := make([]Formula, len(list))
	for i, candidate := range list {
		tests[i] = func() value.Value { return m.compare(program.Equal, wanted, candidate()) }
	}
	anyHolds := disjunction(tests)
	return func() value.Value {
		wanted = subject()
		return anyHolds()
	}
}

func like(args []Formula) Formula {
	return func() value.Value {
		var texts [3]string
		for i, v := range Evaluate(args) {
			if v.IsNull() {
				return v
			}
			texts[i] = v.Text()
		}
		return value.Bool(builtin.Matches(texts[0], texts[1], texts[2]))
	}
}

func (m *Machine) concatenation(args []Formula, strict bool) Formula {
	return func() value.Value {
		var text strings.Builder
		for _, arg := range args {
			v := arg()
			if strict && v.IsNull() {
				return v
			}
			text.WriteString(v.Text())
		}
		switch {
		case text.Len() > maxConcatenation || !m.affords(text.Len()/bytesPerCell):
			return m.check(value.Null, ErrTooMuchWork)
		case strict:
			return value.Text(text.String())
		}
		return value.Varchar(text.String())
	}
}

func (m *Machine) calculation(apply func(a, b value.Value) (value.Value, error), left, right Formula) Formula {
	// The operands rarely change between rows, and fractions of a day are costly to work out.
	var lastA, lastB, last value.Value
	return func() value.Value {
		a, b := left(), right()
		if a.IsNull() || b.IsNull() {
			return value.Null
		}
		if a != lastA || b != lastB || last.IsNull() {
			lastA, lastB, last = a, b, m.check(apply(a, b))
		}
		return last
	}
}
