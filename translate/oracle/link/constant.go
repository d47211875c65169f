package link

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/oracle/query"
	"scd2hive/translate/oracle/syntax"
	"scd2hive/translate/program"
)

// Names of tables and the bounds of loops are often worked out from constants. Only text and whole numbers are followed.

// constant returns what a resolved value comes to at this point of the run, or nil if that is not known.
func (r *run) constant(e program.Expr) *program.Literal {
	r.grow(1)
	switch e := e.(type) {
	case *program.Literal:
		if _, err := strconv.Atoi(e.Text); e.Kind == program.NumberLiteral && err != nil || e.Kind == program.DateLiteral || e.Kind == program.TimestampLiteral {
			return nil
		}
		return e
	case *program.Variable:
		if v := r.variables[e.Name]; v != nil && v.value != nil && v.holds() {
			r.relyOn(v)
			return v.value
		}
	case *program.Cast:
		if value := r.constant(e.Value); value != nil && value.Kind == program.NumberLiteral && e.To.Kind == program.TextType {
			return program.Text(value.Text)
		}
	case *program.Case:
		for _, when := range e.Whens {
			if taken, decided := r.decided(when.Cond); !decided {
				return nil
			} else if taken {
				return r.constant(when.Then)
			}
		}
		return r.constant(cmp.Or(e.Else, program.Expr(program.Null())))
	case *program.Operation:
		if args := r.constants(e.Args); args != nil {
			return operate(e.Op, args)
		}
	case *program.Call:
		if args := r.constants(e.Args); args != nil {
			return apply(e.Name, args)
		}
	}
	return nil
}

func (r *run) constants(list []program.Expr) []*program.Literal {
	var values []*program.Literal
	for _, e := range list {
		value := r.constant(e)
		if value == nil || len(value.Text) > maxConstant {
			return nil
		}
		values = append(values, value)
	}
	return values
}

// maxConstant is the longest text that is worked with.
const maxConstant = 4000

func (r *run) integer(e program.Expr) (int, bool) { return wholeNumber(r.constant(e)) }

func wholeNumber(value *program.Literal) (int, bool) {
	if value == nil || value.Kind != program.NumberLiteral {
		return 0, false
	}
	n, err := strconv.ParseInt(value.Text, 10, 32)
	return int(n), err == nil
}

// decided reports whether a condition is true, if constants settle it. NULL is not true.
func (r *run) decided(condition program.Expr) (value, decided bool) {
	result := r.constant(condition)
	return result != nil && result.Text == "true", result != nil && (result.Kind == program.BooleanLiteral || isNull(result))
}

func isNull(value *program.Literal) bool { return value.Kind == program.NullLiteral }

func textOrNull(text string) *program.Literal {
	if text == "" {
		return program.Null()
	}
	return program.Text(text)
}

func operate(op program.Op, args []*program.Literal) *program.Literal {
	has := func(text string) bool {
		return slices.ContainsFunc(args, func(arg *program.Literal) bool { return arg.Text == text })
	}
	switch {
	case op == program.Concat:
		var text strings.Builder
		for _, arg := range args {
			text.WriteString(arg.Text)
		}
		return textOrNull(text.String())
	case op == program.IsNull:
		return program.Bool(isNull(args[0]))
	case op == program.And && has("false"), op == program.Or && has("true"):
		return program.Bool(op == program.Or)
	case op == program.In && !slices.ContainsFunc(args, isNull):
		var tests []*program.Literal
		for _, arg := range args[1:] {
			tests = append(tests, operate(program.Equal, []*program.Literal{args[0], arg}))
		}
		if slices.Contains(tests, nil) {
			return nil
		}
		return operate(program.Or, tests)
	case op == program.In, op == program.NotTrue, op == program.Same:
		return nil
	case slices.ContainsFunc(args, isNull):
		return program.Null()
	case op == program.And, op == program.Or:
		return program.Bool(op == program.And)
	case op == program.Not:
		return program.Bool(has("false"))
	case len(args) == 2:
		return calculate(op, args[0], args[1])
	}
	return nil
}

func calculate(op program.Op, left, right *program.Literal) *program.Literal {
	a, isNumber := wholeNumber(left)
	b, bothNumbers := wholeNumber(right)
	if !isNumber || !bothNumbers {
		// Whether trailing blanks count depends on types that a literal does not show.
		if left.Kind != right.Kind || left.Kind == program.NumberLiteral || strings.HasSuffix(left.Text, " ") || strings.HasSuffix(right.Text, " ") ||
			op != program.Equal && op != program.NotEqual {
			return nil
		}
		return program.Bool((left.Text == right.Text) == (op == program.Equal))
	}
	if value, ok := map[program.Op]int{program.Add: a + b, program.Subtract: a - b, program.Multiply: a * b}[op]; ok {
		return program.Int(value)
	}
	if value, ok := map[program.Op]bool{
		program.Equal: a == b, program.NotEqual: a != b, program.Less: a < b, program.LessOrEqual: a <= b, program.Greater: a > b, program.GreaterOrEqual: a >= b,
	}[op]; ok {
		return program.Bool(value)
	}
	return nil
}

func apply(function string, args []*program.Literal) *program.Literal {
	if function == "nvl" && len(args) == 2 {
		return either(isNull(args[0]), args[1], args[0])
	}
	if slices.ContainsFunc(args, isNull) {
		return nil
	}
	text := []rune(args[0].Text)
	number := func(at, otherwise int) (int, bool) {
		if at >= len(args) {
			return otherwise, true
		}
		return wholeNumber(args[at])
	}
	first, ok := number(1, 0)
	switch alone := len(args) == 1; {
	case function == "length" && alone:
		return program.Int(len(text))
	case function == "to_char" && alone:
		return program.Text(args[0].Text)
	case function == "upper" && alone:
		return program.Text(strings.ToUpper(args[0].Text))
	case function == "lower" && alone:
		return program.Text(strings.ToLower(args[0].Text))
	case function == "trim" && alone:
		return textOrNull(strings.Trim(args[0].Text, " "))
	case function == "replace" && len(args) == 3:
		return textOrNull(strings.ReplaceAll(args[0].Text, args[1].Text, args[2].Text))
	case function == "instr" && len(args) == 2:
		before, _, found := strings.Cut(args[0].Text, args[1].Text)
		return program.Int(either(found, len([]rune(before))+1, 0))
	case function == "lpad" && len(args) == 3 && ok && first >= len(text) && first < maxConstant && len(args[2].Text) == 1:
		return program.Text(strings.Repeat(args[2].Text, first-len(text)) + args[0].Text)
	case function == "substr" && !alone && ok:
		length, ok := number(2, len(text))
		if first < 0 {
			first += len(text) + 1
		} else {
			first = max(first, 1)
		}
		if ok && first >= 1 && first <= len(text) && length > 0 {
			return program.Text(string(text[first-1 : min(first-1+length, len(text))]))
		}
	}
	return nil
}

// forget drops the constants of the variables that a loop's body may set, since only its first pass would see them.
func (r *run) forget(body []syntax.Statement) {
	syntax.Each(body, func(statement syntax.Statement) {
		r.grow(1)
		for _, target := range assignedBy(statement) {
			if named, ok := target.(*query.NamedArg); ok {
				target = named.Value
			}
			if name, ok := target.(*query.Name); ok && !lex.HasPlaceholder(name.Path[0]) {
				found, rest := r.resolve(name.Path)
				if rec, ok := found.(*record); ok {
					for field, v := range rec.fields {
						if len(rest) == 0 || field == rest[0] {
							v.value = nil
						}
					}
				}
				if v, ok := found.(*variable); ok && !r.onlyReads(statement, target) {
					v.value = nil
				}
			}
		}
	})
}

// onlyReads reports whether a call plainly leaves an argument as it is.
func (r *run) onlyReads(statement syntax.Statement, arg program.Expr) bool {
	call, ok := statement.(*syntax.Call)
	if !ok {
		return false
	}
	found, _ := r.resolve(strings.Split(call.Call.Name, "."))
	candidates, _ := found.(overloads)
	return !slices.ContainsFunc(candidates, func(c *routine) bool {
		args, _ := matchArguments(c.syntax.Params, call.Call.Args)
		at := slices.Index(args, arg)
		return at >= 0 && c.syntax.Params[at].Out
	})
}
