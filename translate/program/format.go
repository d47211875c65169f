package program

import (
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"
)

// Format spells an expression in Oracle-like SQL, for people to read. Different trees give different text.
func Format(e Expr) string {
	var f formatter
	f.expr(e)
	return f.String()
}

// FormatQuery spells a query as Format does.
func FormatQuery(query Query) string {
	var f formatter
	f.query(query)
	return f.String()
}

func (t Type) String() string {
	name := [...]string{
		"unknown", "number", "float", "varchar", "char", "date", "timestamp", "day", "time",
		"interval day", "interval month", "binary", "boolean",
	}[t.Kind]
	switch {
	case t.Scale != 0:
		return fmt.Sprintf("%s(%d,%d)", name, t.Precision, t.Scale)
	case t.Precision != 0:
		return fmt.Sprintf("%s(%d)", name, t.Precision)
	}
	return name
}

func (u Unit) String() string {
	return [...]string{"second", "minute", "hour", "day", "month", "year"}[u]
}

var infixes = map[Op]string{
	And: " and ", Or: " or ", Same: " <=> ", Equal: " = ", NotEqual: " <> ", Less: " < ", LessOrEqual: " <= ",
	Greater: " > ", GreaterOrEqual: " >= ", Like: " like ", Add: " + ", Subtract: " - ", Multiply: " * ", Divide: " / ",
	Concat: " || ", StrictConcat: " : ",
}

var prefixes = map[Op]string{Not: "not (", NotTrue: "lnnvl(", Negate: "-(", EmptyAsNull: "empty_as_null("}

// FormatForDigest spells an expression with its secrets. The text is for hashing, and never for showing.
func FormatForDigest(e Expr) string {
	f := formatter{revealsSecrets: true}
	f.expr(e)
	return f.String()
}

// FormatQueryForDigest spells a query as FormatForDigest does.
func FormatQueryForDigest(query Query) string {
	f := formatter{revealsSecrets: true}
	f.query(query)
	return f.String()
}

// digestedBare are the Transformer functions whose implicit conversion stored fingerprints do not hold. The list is closed.
var digestedBare = strings.Fields(`decimaltodate decimaltotimestamp timestampfromtimet nextweekdayfromdate previousweekdayfromdate
	datetodecimal timestamptodecimal timetfromtimestamp weekdayfromdate yeardayfromdate daysinmonth daysinyear hoursfromtime
	minutesfromtime secondsfromtime midnightsecondsfromtime asdouble asfloat decimaltodfloat dfloattodecimal fabs int neg div pwr
	sqrt exp ln log10 bitand comparenocase alpha alnum isvaliddate isvalidtimestamp squote dquote`)

type formatter struct {
	strings.Builder
	revealsSecrets bool
	// spelled numbers the subtrees that have been met since the text grew past longText.
	spelled map[any]int
}

// longText is the length past which a shared subtree is spelled once, and then cited. In full it may be exponentially long.
const longText = 1 << 20

func (f *formatter) cites(subtree any) bool {
	if f.spelled == nil {
		f.spelled = map[any]int{}
	}
	number, met := f.spelled[subtree]
	if met {
		f.write("@", strconv.Itoa(number))
	} else {
		f.spelled[subtree] = len(f.spelled)
		f.write("@:")
	}
	return met
}

func (f *formatter) write(parts ...string) {
	for _, part := range parts {
		f.WriteString(part)
	}
}

func (f *formatter) around(before string, e Expr, after string) {
	if e != nil {
		f.write(before)
		f.expr(e)
		f.write(after)
	}
}

func (f *formatter) qualified(table, name string) {
	if table != "" {
		f.write(table, ".")
	}
	f.write(name)
}

func (f *formatter) expr(e Expr) {
	if f.Len() > longText && len(Operands(e)) > 0 && f.cites(e) {
		return
	}
	switch e := e.(type) {
	case *Column:
		f.qualified(e.Table, e.Name)
	case *Star:
		f.qualified(e.Table, "*")
	case *RowID:
		f.qualified(e.Table, "rowid")
	case *Literal:
		f.literal(e)
	case *Param:
		if f.revealsSecrets && e.Former != "" {
			f.write("${", e.Former, "}")
		} else {
			f.write("${", e.Name, "}")
		}
	case *Variable:
		f.write(":", e.Name)
	case *Clock:
		f.write(map[TypeKind]string{DateType: "sysdate", TimestampType: "systimestamp", DayType: "today", TimeType: "time_now"}[e.Kind])
	case *NextValue:
		f.qualified(e.Sequence, map[bool]string{false: "nextval", true: "currval"}[e.Current])
	case *RowNumber:
		f.write("rownum")
	case *RowCount:
		f.write("sql%rowcount")
	case *Operation:
		f.operation(e)
	case *Interval:
		f.around("interval ", e.Amount, " "+e.Unit.String())
	case *Call:
		f.call(e)
	case *Case:
		f.write("case")
		for _, when := range e.Whens {
			f.around(" when ", when.Cond, "")
			f.around(" then ", when.Then, "")
		}
		f.around(" else ", e.Else, "")
		f.write(" end")
	case *Cast:
		if call, ok := e.Value.(*Call); ok && f.revealsSecrets && e.Dialect == DataStage && slices.Contains(digestedBare, call.Name) {
			f.call(call)
			return
		}
		f.around("cast(", e.Value, " as "+e.To.String()+")")
	case *Subquery:
		f.subquery(e)
	case *Refused:
		f.write("<", e.Finding.Message, ">")
	}
}

func (f *formatter) literal(literal *Literal) {
	switch literal.Kind {
	case NullLiteral:
		f.write("null")
	case NumberLiteral, BooleanLiteral:
		f.write(literal.Text)
	case TextLiteral:
		if literal.Secret && !f.revealsSecrets {
			// Two bytes tell one secret from another, and are too few to confirm a guess.
			f.write(fmt.Sprintf("'…%04x'", uint16(crc32.ChecksumIEEE([]byte(literal.Text)))))
			return
		}
		f.write("'", strings.ReplaceAll(literal.Text, "'", "''"), "'")
	case DateLiteral:
		f.write("date '", literal.Text, "'")
	case TimestampLiteral:
		f.write("timestamp '", literal.Text, "'")
	}
}

func (f *formatter) operation(operation *Operation) {
	if prefix, ok := prefixes[operation.Op]; ok {
		f.around(prefix, operation.Args[0], ")")
		return
	}
	f.operand(operation.Args[0], operation.Op)
	switch operation.Op {
	case IsNull:
		f.write(" is null")
	case In:
		f.list(" in (", operation.Args[1:], ")")
	default:
		for _, arg := range operation.Args[1:] {
			f.write(infixes[operation.Op])
			f.operand(arg, operation.Op)
		}
	}
}

func (f *formatter) operand(e Expr, parent Op) {
	if inner, ok := e.(*Operation); ok && prefixes[inner.Op] == "" && (parent > Or || inner.Op <= Or) {
		f.around("(", e, ")")
		return
	}
	f.expr(e)
}

func (f *formatter) list(before string, list []Expr, after string) {
	for i, e := range list {
		if i > 0 {
			before = ", "
		}
		f.around(before, e, "")
	}
	if len(list) > 0 {
		f.write(after)
	}
}

func (f *formatter) orders(before string, orders []Order, after string) {
	for i, order := range orders {
		if i > 0 {
			before = ", "
		}
		f.around(before, order.Value, "")
		f.when(order.Descending, " desc")
		f.when(order.NullsFirst && !order.Descending, " nulls first")
		f.when(!order.NullsFirst && order.Descending, " nulls last")
	}
	f.when(len(orders) > 0, after)
}

func (f *formatter) when(condition bool, text string) {
	if condition {
		f.write(text)
	}
}

func (f *formatter) call(call *Call) {
	if call.Dialect == DataStage && call.Name != "" {
		f.write(strings.ToUpper(call.Name[:1]), call.Name[1:], "(")
	} else {
		f.write(call.Name, "(")
	}
	f.when(call.Distinct, "distinct ")
	f.when(call.Name == "count" && len(call.Args) == 0, "*")
	f.list("", call.Args, "")
	f.when(call.IgnoreNulls, " ignore nulls")
	f.write(")")
	f.orders([...]string{" within group (", " keep (dense_rank first ", " keep (dense_rank last "}[call.Keep]+"order by ", call.Within, ")")
	if over := call.Over; over != nil {
		f.write(" over (")
		f.list("partition by ", over.PartitionBy, " ")
		f.orders("order by ", over.OrderBy, "")
		if frame := over.Frame; frame != nil {
			f.when(frame.Range, " range")
			f.when(!frame.Range, " rows")
			f.write(" between ", frame.From.format("preceding"), " and ", frame.To.format("following"))
		}
		f.write(")")
	}
}

func (b Bound) format(edge string) string {
	switch {
	case b.Unbounded:
		return "unbounded " + edge
	case b.Offset < 0:
		return fmt.Sprintf("%d preceding", -b.Offset)
	case b.Offset > 0:
		return fmt.Sprintf("%d following", b.Offset)
	}
	return "current row"
}

func (f *formatter) subquery(subquery *Subquery) {
	f.when(subquery.Kind == ExistsSubquery, "exists ")
	f.list("(", subquery.Operands, ") in ")
	f.nested(subquery.Query)
}

func (f *formatter) nested(query Query) {
	f.write("(")
	f.query(query)
	f.write(")")
}

func (f *formatter) query(query Query) {
	if f.Len() > longText && f.cites(query) {
		return
	}
	switch q := query.(type) {
	case *SetOp:
		f.nested(q.Left)
		f.write([...]string{" union all ", " union ", " minus ", " intersect "}[q.Kind])
		f.nested(q.Right)
	case *Select:
		f.write("select ")
		f.when(q.Distinct, "distinct ")
		for i, item := range q.Items {
			f.when(i > 0, ", ")
			f.expr(item.Value)
			if column, ok := item.Value.(*Column); item.Name != "" && (!ok || column.Name != item.Name) {
				f.write(" as ", item.Name)
			}
		}
		f.when(q.From != nil, " from ")
		f.relation(q.From)
		f.around(" where ", q.Where, "")
		f.list(" group by ", q.GroupBy, "")
		f.around(" having ", q.Having, "")
		f.orders(" order by ", q.OrderBy, "")
		f.around(" fetch first ", q.Limit, " rows only")
	}
}

func (f *formatter) relation(relation Relation) {
	switch r := relation.(type) {
	case *Scan:
		f.qualified(r.Table.Schema, r.Table.Name)
		f.when(r.Alias != "" && r.Alias != r.Table.Name, " "+r.Alias)
	case *Derived:
		f.nested(r.Query)
		f.when(r.Alias != "", " "+r.Alias)
	case *Join:
		f.relation(r.Left)
		f.write([...]string{" join ", " left join ", " right join ", " full join "}[r.Kind])
		f.when(r.FirstMatch, "first of ")
		_, nested := r.Right.(*Join)
		f.when(nested, "(")
		f.relation(r.Right)
		f.when(nested, ")")
		f.around(" on ", r.On, "")
		f.when(len(r.Using) > 0, " using ("+strings.Join(r.Using, ", ")+")")
	}
}
