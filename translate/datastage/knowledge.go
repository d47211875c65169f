package datastage

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"scd2hive/translate/program"
)

// knowledge is what the links into a stage declare about the values that it reads.
type knowledge struct {
	nullable map[program.Expr]bool
	widths   map[program.Expr]int
}

func knowledgeOf(inputs scope, where program.Expr) knowledge {
	k := knowledge{map[program.Expr]bool{}, map[program.Expr]int{}}
	for _, c := range inputs {
		// Stage variables and flags have no name, and are judged by their values.
		if c.name == "" {
			continue
		}
		if nullable, seen := k.nullable[c.value]; !seen || nullable {
			k.nullable[c.value] = c.nullable
		}
		if width := c.dataType.Precision; c.dataType.IsText() && width > 0 && (k.widths[c.value] == 0 || width < k.widths[c.value]) {
			k.widths[c.value] = width
		}
	}
	return k.given(where, true)
}

// given adds the values that cannot be NULL if a condition is true, or else if it is not.
func (k knowledge) given(condition program.Expr, holds bool) knowledge {
	present := presentIf(condition, holds)
	if len(present) > 0 {
		k.nullable = maps.Clone(k.nullable)
	}
	for _, value := range present {
		k.nullable[value] = false
	}
	return k
}

func presentIf(condition program.Expr, holds bool) (present []program.Expr) {
	test, ok := condition.(*program.Operation)
	switch {
	case !ok:
	case test.Op == program.Not && holds, test.Op == program.NotTrue:
		return presentIf(test.Args[0], !holds)
	case test.Op == program.And && holds, test.Op == program.Or && !holds:
		for _, arg := range test.Args {
			present = append(present, presentIf(arg, holds)...)
		}
	case test.Op == program.IsNull && !holds, test.Op >= program.Equal && test.Op <= program.GreaterOrEqual && holds:
		return test.Args
	}
	return present
}

// mayBeNull errs towards true, which only costs a needless guard.
func (k knowledge) mayBeNull(e program.Expr) bool {
	nullable, declared := k.nullable[e]
	if declared && !nullable {
		return false
	}
	switch e := e.(type) {
	case nil, *program.Column:
		return true
	case *program.Literal:
		return e.Kind == program.NullLiteral
	case *program.Case:
		for _, when := range e.Whens {
			if k.given(when.Cond, true).mayBeNull(when.Then) {
				return true
			}
			k = k.given(when.Cond, false)
		}
		return k.mayBeNull(e.Else)
	case *program.Call:
		if e.Name == "checksum" || e.Name == "count" || strings.HasPrefix(e.Name, "nullto") {
			return e.Name == "nulltovalue" && k.mayBeNull(e.Args[len(e.Args)-1])
		}
	}
	return nullable || slices.ContainsFunc(program.Operands(e), k.mayBeNull)
}

// width is the most characters that a value can have, or 0 if that is not known. A constant is cut where it stands.
func (k knowledge) width(e program.Expr) int {
	if _, constant := e.(*program.Literal); constant {
		return 0
	}
	if width, declared := k.widths[e]; declared {
		return width
	}
	width := 0
	switch e := e.(type) {
	case *program.Case:
		for _, when := range e.Whens {
			width = max(width, k.width(when.Then))
		}
		width = max(width, k.width(e.Else))
	case *program.Operation:
		for _, arg := range e.Args {
			if literal, ok := arg.(*program.Literal); ok && e.Op == program.StrictConcat {
				width += utf8.RuneCountInString(literal.Text)
			} else if e.Op == program.StrictConcat || e.Op == program.EmptyAsNull {
				width += k.width(arg)
			}
		}
	case *program.Call:
		width = k.resultWidth(e)
	}
	return width
}

func (k knowledge) resultWidth(call *program.Call) int {
	if len(call.Args) == 0 {
		return 0
	}
	switch name := call.Name; {
	case name == "left" || name == "right" || name == "substring":
		length, _ := argument{value: call.Args[len(call.Args)-1]}.constant()
		if n, err := strconv.Atoi(length); err == nil {
			return min(n, k.width(call.Args[0]))
		}
	case !respells(name) && name != "field" && name != "change" && name != "ereplace":
		return 0
	}
	return k.width(call.Args[0])
}

// respells reports whether a function may leave text as long as it is.
func respells(function string) bool {
	return strings.HasPrefix(function, "trim") || strings.HasPrefix(function, "nullto") || strings.HasSuffix(function, "case")
}
