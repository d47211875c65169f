package lower

import (
	"slices"
	"strconv"

	"scd2hive/hql"
	"scd2hive/translate/program"
)

func oracleAggregates() []function {
	return []function{
		{"COUNT", takes(anyArg), count, "Empty text is not counted."},
		{"MIN MAX", takes(sameArg), minOrMax, "With KEEP too, as all the aggregates."},
		{"ANY_VALUE", takes(sameArg), minOrMax, "The lowest."},
		{"SUM", takes(numberArg), func(c *call) value { return c.total(c.args[0]) }, ""},
		{"AVG", takes(numberArg), average, "An exact sum divided by the count."},
		{"LISTAGG", takes(textArg, constantArg), listAgg, "In the order of WITHIN GROUP, with no limit of 4000 bytes."},
		{"ROW_NUMBER RANK DENSE_RANK", nil, ranking, "NULLs sort last, and first when descending."},
		{"NTILE", takes(intArg), ranking, ""},
		{"LAG LEAD", takes(sameArg, intArg, sameArg), neighbour, "The offset must be a constant, and 1 with IGNORE NULLS."},
		{"FIRST_VALUE LAST_VALUE", takes(sameArg), edgeValue, "With IGNORE NULLS too."},
	}
}

// aggregate writes a call of an aggregate or analytic function, with DISTINCT and OVER as the job has them.
func (c *call) aggregate(result shape, name string, args ...value) value {
	template := callOf(name)
	switch {
	case c.inSlot:
		return c.unsupported("no query around it")
	case c.node.Over == nil && c.node.Is(program.Analytic):
		return c.unsupported("no OVER")
	case name == "count" && len(args) == 0:
		template = "count(*)"
	case c.node.Distinct && (name == "count" || name == "sum"):
		template = name + "(distinct {1})"
	}
	if c.node.Over != nil {
		args = mapped(args, func(v value) value { return pinned(c.settle(v)) })
	}
	result.unpadded = false
	v := c.build(result, template, args...)
	if v.readsRow = true; c.node.Over != nil {
		v.sql = c.window(v.sql, c.node.Over)
	}
	return v
}

func (l *lowerer) window(function hql.Expr, over *program.Window) hql.Expr {
	var partition []hql.Expr
	for _, e := range over.PartitionBy {
		if v := l.exact(l.expr(e, program.UnknownType)); v.readsRow {
			partition = append(partition, pinned(v).sql)
		}
	}
	return hql.Over(function, partition, l.order(over.OrderBy), l.frame(over))
}

// order always says where NULLs go: Hive's default is the opposite of Oracle's before version 4.
func (l *lowerer) order(orders []program.Order) []hql.Expr {
	var keys, seen []hql.Expr
	for _, order := range orders {
		v := l.sortable(l.exact(l.expr(order.Value, program.UnknownType)))
		// Of two keys that are the same, Hive would take the direction of the second.
		if !v.readsRow || slices.ContainsFunc(seen, v.sql.Equal) {
			continue
		}
		direction := ""
		if order.Descending {
			direction = "desc"
		}
		switch {
		case v.notNull:
		case order.NullsFirst:
			direction += " nulls first"
		default:
			direction += " nulls last"
		}
		keys, seen = append(keys, hql.SortKey(pinned(v).sql, direction)), append(seen, v.sql)
	}
	return keys
}

func (l *lowerer) frame(over *program.Window) string {
	frame, unit := over.Frame, "rows"
	if frame == nil {
		return ""
	}
	if frame.Range {
		unit = "range"
		if !frame.From.Unbounded && frame.From.Offset != 0 || !frame.To.Unbounded && frame.To.Offset != 0 {
			l.refuse("a RANGE window with an offset cannot be translated")
		}
	}
	bound := func(b program.Bound, edge string) string {
		switch {
		case b.Unbounded:
			return "unbounded " + edge
		case b.Offset < 0:
			return strconv.Itoa(-b.Offset) + " preceding"
		case b.Offset > 0:
			return strconv.Itoa(b.Offset) + " following"
		}
		return "current row"
	}
	return unit + " between " + bound(frame.From, "preceding") + " and " + bound(frame.To, "following")
}

// rowDigits is enough for a count of rows.
const rowDigits = 13

var rowCount = shape{kind: program.NumberType, hive: hiveBigint, whole: rowDigits}

func count(c *call) value {
	return sure(c.aggregate(rowCount, "count", mapped(c.args, func(v value) value { return c.typed(c.assume(v, program.TextType)) })...))
}

// typed is exact for an argument that Hive wants a type for.
func (l *lowerer) typed(v value) value {
	if v.null && v.hive.name == anyName {
		return l.nullOf(shape{hive: hiveString})
	}
	return l.exact(v)
}

func minOrMax(c *call) value {
	v, name := c.typed(c.args[0]), "min"
	if c.node.Name == "max" {
		name = "max"
	}
	result := c.aggregate(v.shape, name, c.sortable(v))
	if c.sortsOtherwise(v) {
		result = c.fromSortKey(result, v.shape)
	}
	result.name = v.name
	return result
}

func (c *call) total(v value) value {
	if v.hive.isFloat() {
		return c.aggregate(floating, "sum", v)
	}
	// Hive gives the sum of a decimal ten more digits, and that of an integer a bigint, which wraps round.
	const spare = 10
	if v.hive.isInteger() && v.whole > intDigits {
		v = c.narrow(v, decimal(v.whole, 0))
	}
	result := shape{kind: program.NumberType, hive: hiveBigint, scale: v.scale, rounded: v.rounded}
	if !v.hive.isInteger() {
		result.hive = decimal(min(v.hive.size+spare, maxDigits), v.hive.scale)
	}
	result.whole = min(v.whole+spare, result.hive.wholeDigits())
	return c.aggregate(result, "sum", v)
}

func average(c *call) value {
	// The sum of no rows is NULL, so the count is never 0 where it matters.
	return c.divide(c.total(c.args[0]), c.aggregate(rowCount, "count", c.args[0]))
}

// listAgg sorts the values by a position that flatten has given each, which is then cut out again.
func listAgg(c *call) value {
	const mark, digits = "\x01", 10
	if len(c.node.Within) != 1 {
		return c.unsupported("no query around it")
	}
	position := c.asText(c.expr(c.node.Within[0].Value, program.NumberType))
	tagged := c.build(filledText, "concat({1}, lpad({2}, {3}, '0'), {4})", textConstant(mark), position, intConstant(digits), c.args[0])
	return c.build(oracleText, "regexp_replace(concat_ws({1}, sort_array({2})), {3}, '')",
		textConstant(c.option(1, "")), c.aggregate(shape{}, "collect_list", tagged), textConstant(mark+`\d{`+strconv.Itoa(digits)+`}`))
}

func ranking(c *call) value { return sure(c.aggregate(smallInt(intDigits), c.node.Name, c.args...)) }

func neighbour(c *call) value {
	offset, constant := c.arg(1, intConstant(1)).integer()
	switch {
	case !constant || offset < 0:
		return c.unsupported("an offset that is not a constant")
	case c.node.IgnoreNulls && (offset != 1 || len(c.args) > 2 || c.node.Over == nil):
		return c.unsupported("IGNORE NULLS and an offset or default")
	case c.node.IgnoreNulls:
		return c.nearestValue()
	}
	v := c.typed(c.args[0])
	if len(c.args) < 3 {
		return c.aggregate(v.shape, c.node.Name, append([]value{v}, c.args[1:]...)...)
	}
	// Hive's own default is forced into the value's type, and loses the decimals of a number.
	exists := c.aggregate(smallInt(1), c.node.Name, intConstant(1), c.args[1])
	return c.choose([]value{c.nullTest(exists, "is null")}, []value{c.args[2], c.aggregate(v.shape, c.node.Name, v, c.args[1])})
}

// nearestValue is LAG or LEAD with IGNORE NULLS: the last value that comes before the row, in one order or the other.
func (c *call) nearestValue() value {
	over := &program.Window{PartitionBy: c.node.Over.PartitionBy, Frame: &program.Frame{From: program.Bound{Unbounded: true}, To: program.Bound{Offset: -1}}}
	for _, order := range c.node.Over.OrderBy {
		if c.node.Name == "lead" {
			order.Descending, order.NullsFirst = !order.Descending, !order.NullsFirst
		}
		over.OrderBy = append(over.OrderBy, order)
	}
	c.node = &program.Call{Name: "last_value", IgnoreNulls: true, Over: over}
	return edgeValue(c)
}

func edgeValue(c *call) value {
	v := c.typed(c.args[0])
	if c.node.IgnoreNulls {
		return c.aggregate(v.shape, c.node.Name, v, truthConstant(true))
	}
	return c.aggregate(v.shape, c.node.Name, v)
}
