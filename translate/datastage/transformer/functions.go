package transformer

import (
	"strconv"
	"strings"

	"scd2hive/translate/program"
)

func call(name string, args ...program.Expr) *program.Call {
	return &program.Call{Dialect: program.DataStage, Name: name, Args: args}
}

func callOf(e program.Expr, name string) ([]program.Expr, bool) {
	c, ok := e.(*program.Call)
	if !ok || c.Name != name {
		return nil, false
	}
	return c.Args, true
}

func clock(kind program.TypeKind) program.Expr { return &program.Clock{Kind: kind} }

func clockText(kind program.TypeKind) program.Expr { return cast(clock(kind), program.TextType) }

// systemValue returns a system variable or macro, or nil. Counters describe a job that runs on one partition.
func systemValue(name string) program.Expr {
	switch name {
	case "@true", "true":
		return program.Bool(true)
	case "@false", "false":
		return program.Bool(false)
	case "@null":
		return program.Null()
	case "@inrownum", "@outrownum":
		return &program.RowNumber{}
	case "@partitionnum":
		return program.Int(0)
	case "@numpartitions":
		return program.Int(1)
	case "@date":
		return clock(program.DayType)
	case "@time":
		return clock(program.TimeType)
	case "dsjobstartdate":
		return clockText(program.DayType)
	case "dsjobstarttime":
		return clockText(program.TimeType)
	case "dsjobstarttimestamp":
		return clockText(program.TimestampType)
	}
	return nil
}

func (p *parser) function(name string, args []program.Expr) program.Expr {
	if name == "not" && len(args) == 1 {
		return program.Apply(program.Not, asCondition(args[0]))
	}
	if meaning := assumedMeaning(name, args); meaning != "" {
		p.assumed = append(p.assumed, meaning)
	}
	return p.scope.apply(name, values(args))
}

func (s Scope) apply(name string, args []program.Expr) program.Expr {
	var special program.Expr
	switch name = program.MainName(program.DataStage, name); {
	case len(args) == 0:
		special = s.nullary(name)
	case name == "stringtodate":
		special = parseTime(args, program.DayType, s.Formats)
	case name == "stringtotimestamp":
		special = parseTime(args, program.TimestampType, s.Formats)
	case name == "decimaltodate" || name == "decimaltotimestamp":
		special = timeOfDigits(name, args)
	case name == "left" || name == "substring":
		special = dayOfClock(name, args)
	case name == "timestampfromsecondssince" && len(args) == 2 && isClock(args[1], program.TimestampType):
		special = call("timestampoffsetbyseconds", args[1], args[0])
	case name == "timestampoffsetbycomponents" && len(args) == 7 && isClock(args[0], program.TimestampType):
		special = offsetInSeconds(args[0], args[1:])
	case len(args) == 1:
		special = s.unary(name, args[0])
	case name == "datefromcomponents" && len(args) == 3:
		special = constantDate(args)
	case name == "timestampfromdatetime" && len(args) == 2:
		special = s.Formats.constantTimestamp(args[0], args[1])
	case name == "oconv" && len(args) == 2:
		special = outputConversion(args[0], args[1])
	case name == "iconv" && len(args) == 2:
		special = inputConversion(args[0], args[1])
	}
	if special != nil {
		return special
	}
	if s.UserFunction != nil && program.LookUp(program.DataStage, name) == nil {
		return s.UserFunction(call(name, args...))
	}
	return s.Formats.withDefault(name, args)
}

func (s Scope) test(e program.Expr) program.Expr {
	if operation, ok := e.(*program.Operation); ok && s.Test != nil {
		return s.Test(operation)
	}
	return e
}

func (s Scope) nullary(name string) program.Expr {
	switch name {
	case "setnull":
		return program.Null()
	case "currentdate", "date":
		return clock(program.DayType)
	case "currenttime", "currenttimems", "time":
		return clock(program.TimeType)
	case "currenttimestamp", "currenttimestampms":
		return clock(program.TimestampType)
	case "nextsurrogatekey":
		return &program.NextValue{Sequence: s.Sequence}
	}
	return nil
}

func (s Scope) unary(name string, arg program.Expr) program.Expr {
	switch name {
	case "isnull":
		return s.test(program.Apply(program.IsNull, arg))
	case "isnotnull":
		return program.Apply(program.Not, s.test(program.Apply(program.IsNull, arg)))
	case "lastrowingroup":
		if s.LastInGroup != nil {
			return s.LastInGroup(arg)
		}
	case "keymgtgetnextvalue", "keymgtgetnextvalueconcurrent":
		if sequence, ok := textOf(arg); ok {
			return &program.NextValue{Sequence: strings.ToLower(sequence)}
		}
		return &program.NextValue{Sequence: s.Sequence}
	case "ustringtostring", "stringtoustring":
		return s.Formats.Convert(arg, program.Type{Kind: program.TextType})
	case "datefromjulianday":
		if move, ok := arg.(*program.Operation); ok && (move.Op == program.Add || move.Op == program.Subtract) {
			if day, ok := callOf(move.Args[0], "juliandayfromdate"); ok && len(day) == 1 && TypeOf(day[0]).Kind == program.DayType {
				return moveDate(move.Op, day[0], move.Args[1])
			}
		}
	case "timestamptodate":
		return s.Formats.Convert(arg, program.Type{Kind: program.DayType})
	}
	return basicTransform(name, arg)
}

func number(text string) program.Expr {
	digits := strings.TrimLeft(strings.TrimSuffix(text, "."), "0")
	if digits == "" || digits[0] == '.' {
		digits = "0" + digits
	}
	return &program.Literal{Kind: program.NumberLiteral, Text: digits}
}

func wholeNumber(e program.Expr) (int, bool) {
	literal, ok := e.(*program.Literal)
	if !ok || literal.Kind != program.NumberLiteral {
		return 0, false
	}
	n, err := strconv.Atoi(literal.Text)
	return n, err == nil
}

func isNumber(e program.Expr, want int) bool {
	n, ok := wholeNumber(e)
	return ok && n == want
}

func textOf(e program.Expr) (string, bool) {
	literal, ok := e.(*program.Literal)
	if !ok || literal.Kind != program.TextLiteral {
		return "", false
	}
	return literal.Text, true
}

func negate(e program.Expr) program.Expr {
	literal, ok := asNumber(e).(*program.Literal)
	if !ok || literal.Kind != program.NumberLiteral {
		return program.Apply(program.Negate, asNumber(e))
	}
	text, wasNegative := strings.CutPrefix(literal.Text, "-")
	if !wasNegative {
		text = "-" + text
	}
	return &program.Literal{Kind: program.NumberLiteral, Text: text}
}

// calculate drops what cancels out, which reduces the usual formula that numbers rows across partitions,
// (@INROWNUM - 1) * @NUMPARTITIONS + @PARTITIONNUM + 1, to the row number.
func calculate(op program.Op, left, right program.Expr) program.Expr {
	additive := op == program.Add || op == program.Subtract
	if additive && TypeOf(left).Kind == program.DayType {
		return moveDate(op, left, right)
	}
	left, right = asNumber(left), asNumber(right)
	switch {
	case additive && isNumber(right, 0), op == program.Multiply && isNumber(right, 1):
		return left
	case op == program.Add && isNumber(left, 0), op == program.Multiply && isNumber(left, 1):
		return right
	case op == program.Add && isNumber(right, 1):
		if e, ok := successor(left); ok {
			return e
		}
	case op == program.Add && isNumber(left, 1):
		if e, ok := successor(right); ok {
			return e
		}
	}
	return program.Apply(op, left, right)
}

// successor adds 1 to x - 1 or to y + (x - 1).
func successor(e program.Expr) (program.Expr, bool) {
	operation, ok := e.(*program.Operation)
	switch {
	case ok && operation.Op == program.Subtract && isNumber(operation.Args[1], 1):
		return operation.Args[0], true
	case ok && operation.Op == program.Add:
		if last, ok := successor(operation.Args[1]); ok {
			return program.Apply(program.Add, operation.Args[0], last), true
		}
	}
	return nil, false
}

func moveDate(op program.Op, date, amount program.Expr) program.Expr {
	switch {
	case op == program.Add:
		return call("datefromdayssince", asNumber(amount), date)
	case TypeOf(amount).Kind == program.DayType:
		return call("dayssincefromdate", date, amount)
	}
	return call("datefromdayssince", negate(amount), date)
}

func concatenate(operands []program.Expr) program.Expr {
	var parts []program.Expr
	var constant strings.Builder
	flush := func() {
		if constant.Len() > 0 {
			parts = append(parts, program.Text(constant.String()))
			constant.Reset()
		}
	}
	for _, operand := range operands {
		if text, ok := textOf(operand); ok {
			constant.WriteString(text)
			continue
		}
		flush()
		parts = append(parts, operand)
	}
	flush()
	switch len(parts) {
	case 0:
		return program.Text("")
	case 1:
		return parts[0]
	}
	return program.Apply(program.StrictConcat, parts...)
}
