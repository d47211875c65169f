package lower

import (
	"slices"
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// function is the Hive form of a function in program's catalogue. docs/reference/functions.md is generated from the rows.
type function struct {
	// names are the function's spellings in the vendor's manual, each of which heads a section there.
	names string
	// params says how each argument is converted. The last stands for all the rest.
	params []param
	lower  func(c *call) value
	// note says what is surprising or limited.
	note string
}

// param is the conversion that an argument gets before its function sees it.
type param uint8

const (
	// anyArg is not converted, and sameArg takes the call's hint as well.
	anyArg param = iota
	sameArg
	// textArg is never empty, if the dialect is Oracle. looseArg may be, for functions that map empty text to itself.
	textArg
	looseArg
	numberArg
	intArg
	dateArg
	conditionArg
	// constantArg is a format or an option, which must be known when the load is translated.
	constantArg
	// lazyArg is lowered by the function itself.
	lazyArg
)

func takes(params ...param) []param { return params }

// functionGroup is a table under its heading in the docs.
type functionGroup struct {
	title     string
	dialect   program.Dialect
	functions []function
}

func functionGroups() []functionGroup {
	return []functionGroup{
		{"NULL and choices", program.Oracle, oracleChoices()},
		{"Text", program.Oracle, oracleTextFunctions()},
		{"Regular expressions", program.Oracle, oracleRegexps()},
		{"Numbers", program.Oracle, oracleNumbers()},
		{"Dates", program.Oracle, oracleDates()},
		{"Conversions", program.Oracle, oracleConversions()},
		{"Hashes and stand-ins", program.Oracle, oracleHashes()},
		{"Aggregate and analytic functions", program.Oracle, oracleAggregates()},
		{"Text", program.DataStage, stageTextFunctions()},
		{"NULL, numbers and conversions", program.DataStage, stageNumbers()},
		{"Dates and times", program.DataStage, stageDates()},
	}
}

type functionKey struct {
	dialect program.Dialect
	name    string
}

// functions is filled by init, because the tables refer back to it through lowerer.expr.
var functions = map[functionKey]*function{}

func init() {
	for _, group := range functionGroups() {
		for _, f := range group.functions {
			for name := range strings.FieldsSeq(f.names) {
				functions[functionKey{group.dialect, strings.ToLower(name)}] = &f
			}
		}
	}
	functions[functionKey{program.Oracle, onlyRow.names}] = &onlyRow
}

// call is one use of a function, with its arguments converted.
type call struct {
	*lowerer
	node *program.Call
	args []value
	hint program.TypeKind
}

// arg returns an optional argument.
func (c *call) arg(index int, otherwise value) value {
	if index < len(c.args) {
		return c.args[index]
	}
	return otherwise
}

// option returns an optional constantArg.
func (c *call) option(index int, otherwise string) string {
	if index < len(c.args) && c.args[index].text != nil {
		return *c.args[index].text
	}
	return otherwise
}

func (c *call) hasNull() bool {
	return slices.ContainsFunc(c.args, func(v value) bool { return v.null })
}

func (c *call) unsupported(what string) value {
	return c.refuse("%s with %s cannot be translated", strings.ToUpper(c.node.Name), what)
}

// direct is a function that a strict Hive template gives exactly.
func direct(result shape, template string) func(*call) value {
	return func(c *call) value { return c.strict(result, template, c.args...) }
}

func (l *lowerer) call(node *program.Call, hint program.TypeKind) value {
	if template, mapped := l.options.Functions[node.Name]; mapped {
		return l.mappedCall(node, template)
	}
	f, known := functions[functionKey{node.Dialect, node.Name}]
	if !known {
		l.reportAbout(finding.Subject{Kind: finding.Function, Name: node.Name}, finding.UnknownFunction, "the function %s has no translation", node.Name)
		return untranslated(shape{})
	}
	c := &call{lowerer: l, node: node, hint: hint}
	if known := node.Function(); known != nil && !known.Accepts(len(node.Args)) {
		return c.unsupported("this number of arguments")
	}
	if node.Over != nil && !node.Is(program.Aggregate|program.Analytic) {
		return c.unsupported("OVER")
	}
	if len(node.Args) > 0 && (node.Name == "to_date" || node.Name == "to_timestamp") {
		l.dateText = node.Args[0]
	}
	for i, arg := range node.Args {
		p := f.params[min(i, len(f.params)-1)]
		v := c.argument(arg, p)
		switch {
		case v.isUntranslated():
			return untranslated(shape{})
		case p == constantArg && v.text == nil && !v.null:
			return c.unsupported("a format, pattern or option that is not a constant")
		}
		c.args = append(c.args, v)
	}
	return f.lower(c)
}

func (c *call) argument(e program.Expr, p param) value {
	switch p {
	case sameArg:
		return c.expr(e, c.hint)
	case textArg, constantArg:
		return c.clean(c.text(e))
	case looseArg:
		return c.text(e)
	case numberArg:
		return c.asNumber(c.expr(e, program.NumberType))
	case intArg:
		return c.asInt(c.expr(e, program.NumberType))
	case dateArg:
		return c.asTime(c.expr(e, program.DateType))
	case conditionArg:
		return c.test(e)
	case lazyArg:
		return value{}
	}
	return c.expr(e, program.UnknownType)
}

func (c *call) text(e program.Expr) value {
	v := c.expr(e, program.TextType)
	if c.node.Is(program.Trims) && len(c.node.Args) == 1 && c.node.Name != "ltrim" && c.node.Name != "trimf" {
		v.unpadded = false // the blanks would only be taken off again
	}
	if c.node.Dialect == program.DataStage {
		return c.stageText(v)
	}
	text := c.toOracle(c.asText(v))
	if v.kind == program.CharType {
		text.kind = program.CharType
	}
	return text
}

// mappedCall writes what the configuration says. The result's type is not known.
func (l *lowerer) mappedCall(node *program.Call, template string) value {
	if node.Over != nil || node.Distinct || len(node.Within) > 0 {
		return l.refuse("the mapping of %s cannot be used with OVER, DISTINCT, KEEP or WITHIN GROUP", node.Name)
	}
	if hql.Arity(template) > len(node.Args) {
		return l.refuse("the mapping of %s uses more arguments than the %d that the job passes", node.Name, len(node.Args))
	}
	l.report(finding.MappedFunction, "%s is written as %s", node.Name, template)
	args := mapped(l.exprs(node.Args, program.UnknownType), l.exact)
	if slices.ContainsFunc(args, value.isInterval) {
		return l.refuse("an interval cannot be passed to %s", node.Name)
	}
	sql := hql.Call(template, trees(args)...)
	if !isFunctionName(template) {
		sql = l.verbatim(template, trees(args)...)
	}
	v := l.derived(shape{}, sql, args)
	v.readsRow, v.outlivesNull, v.ascii, v.name = true, true, false, "the result of "+node.Name
	return v
}

func isFunctionName(text string) bool {
	return text != "" && strings.Trim(strings.ToLower(text), "abcdefghijklmnopqrstuvwxyz0123456789_.") == "" &&
		!numberSyntax.MatchString(text) && !slices.Contains([]string{"null", "true", "false"}, strings.ToLower(text))
}
