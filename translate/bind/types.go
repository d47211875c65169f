package bind

import (
	"slices"
	"strings"

	"scd2hive/translate/program"
)

var (
	number      = program.Type{Kind: program.NumberType}
	wholeNumber = program.Type{Kind: program.NumberType, Precision: 18}
	text        = program.Type{Kind: program.TextType}
	date        = program.Type{Kind: program.DateType}
	boolean     = program.Type{Kind: program.BooleanType}
)

// TypeOf returns the type of a bound expression; it is unknown for NULL and for a function that is not known.
// A number has a precision only if a definition or a cast gives one, or if it counts rows.
func TypeOf(e program.Expr) program.Type {
	var t typer
	return t.of(e)
}

// ColumnTypes returns the types of a bound query's columns.
func ColumnTypes(query program.Query) []program.Type {
	var t typer
	return t.columns(query)
}

type typer struct {
	visits  int
	exprs   map[program.Expr]program.Type
	queries map[program.Query][]program.Type
}

func (t *typer) columns(query program.Query) []program.Type {
	types, ok := t.queries[query]
	if ok {
		return types
	}
	switch q := query.(type) {
	case *program.Select:
		for _, item := range q.Items {
			types = append(types, t.of(item.Value))
		}
	case *program.SetOp:
		types = slices.Clone(t.columns(q.Left))
		for i, right := range t.columns(q.Right) {
			if i < len(types) {
				types[i] = common(types[i], right)
			}
		}
	}
	if t.queries == nil {
		t.queries = map[program.Query][]program.Type{}
	}
	t.queries[query] = types
	return types
}

func (t *typer) of(e program.Expr) program.Type {
	switch e := e.(type) {
	case *program.Column:
		return e.Type
	case *program.Param:
		return e.Type
	case *program.Variable:
		return e.Type
	case *program.Cast:
		return e.To
	case *program.Clock:
		return program.Type{Kind: e.Kind}
	case *program.Literal:
		return program.Type{Kind: literalKinds[e.Kind]}
	case *program.NextValue, *program.RowNumber, *program.RowCount:
		return wholeNumber
	case *program.RowID:
		return text
	case *program.Interval:
		if e.Unit >= program.Month {
			return program.Type{Kind: program.MonthIntervalType}
		}
		return program.Type{Kind: program.DayIntervalType}
	case *program.Operation, *program.Call, *program.Case, *program.Subquery:
		return t.remembered(e)
	}
	return program.Type{}
}

var literalKinds = [...]program.TypeKind{
	program.NullLiteral: program.UnknownType, program.NumberLiteral: program.NumberType, program.TextLiteral: program.TextType,
	program.DateLiteral: program.DateType, program.TimestampLiteral: program.TimestampType, program.BooleanLiteral: program.BooleanType,
}

func (t *typer) remembered(e program.Expr) program.Type {
	found, ok := t.exprs[e]
	if ok {
		return found
	}
	found = t.compound(e)
	if t.visits++; t.visits > plainVisits {
		if t.exprs == nil {
			t.exprs = map[program.Expr]program.Type{}
		}
		t.exprs[e] = found
	}
	return found
}

func (t *typer) compound(e program.Expr) program.Type {
	switch e := e.(type) {
	case *program.Operation:
		return t.operation(e)
	case *program.Call:
		return t.call(e)
	case *program.Case:
		var results []program.Expr
		for _, when := range e.Whens {
			results = append(results, when.Then)
		}
		return t.anyOf(append(results, e.Else))
	case *program.Subquery:
		if types := t.columns(e.Query); e.Kind == program.ScalarSubquery && len(types) > 0 {
			return types[0]
		}
	}
	return boolean
}

func (t *typer) anyOf(alternatives []program.Expr) program.Type {
	var found program.Type
	for _, e := range alternatives {
		found = common(found, t.of(e))
	}
	return found
}

// common is the type of a value that is of either type. Across families the first wins, as Oracle converts to it.
func common(a, b program.Type) program.Type {
	switch {
	case a.Kind == program.UnknownType:
		return b
	case a == b || family(a) != family(b):
		return a
	case a.IsText():
		return text
	case a.Kind == b.Kind:
		return program.Type{Kind: a.Kind}
	case b.Kind == program.FloatType || b.Kind == program.TimestampType || a.Kind == program.DayType:
		return b
	}
	return a
}

func family(t program.Type) program.TypeKind {
	switch {
	case t.IsText():
		return program.TextType
	case t.IsNumeric():
		return program.NumberType
	case t.IsTemporal():
		return program.DateType
	}
	return t.Kind
}

func (t *typer) operation(e *program.Operation) program.Type {
	switch e.Op {
	case program.Concat, program.StrictConcat:
		return text
	case program.EmptyAsNull, program.Negate:
		return t.of(e.Args[0])
	case program.Add, program.Subtract:
		return sum(e.Op, t.of(e.Args[0]), t.of(e.Args[1]), e.Args[1])
	case program.Multiply, program.Divide:
		return product(t.of(e.Args[0]), t.of(e.Args[1]))
	}
	return boolean
}

func isInterval(t program.Type) bool {
	return t.Kind == program.DayIntervalType || t.Kind == program.MonthIntervalType
}

func sum(op program.Op, a, b program.Type, right program.Expr) program.Type {
	switch {
	case b.IsTemporal() && op == program.Add:
		return sum(op, b, number, nil)
	case b.IsTemporal() && (a.Kind == program.TimestampType || b.Kind == program.TimestampType):
		return program.Type{Kind: program.DayIntervalType}
	case b.IsTemporal():
		return number
	case a.IsTemporal() && op == program.Subtract && b.Kind == program.UnknownType && !program.IsNullLiteral(right):
		return program.Type{}
	case a.Kind == program.TimestampType && !isInterval(b):
		// Oracle converts a timestamp to a date in order to add a number.
		return date
	case a.IsTemporal(), a.Kind == program.UnknownType:
		return a
	}
	return product(a, b)
}

func product(a, b program.Type) program.Type {
	for _, t := range []program.Type{a, b} {
		if isInterval(t) || t.Kind == program.FloatType {
			return program.Type{Kind: t.Kind}
		}
	}
	return number
}

func (t *typer) call(call *program.Call) program.Type {
	if alternatives := alternativesOf(call); len(alternatives) > 0 {
		found := t.anyOf(alternatives)
		if call.Name == "nulltozero" {
			return common(found, number)
		}
		if call.Name == "nulltoempty" {
			return common(found, text)
		}
		return found
	}
	if call.Dialect == program.Oracle && len(call.Args) > 0 && (call.Name == "trunc" || call.Name == "round") {
		return t.rounded(call)
	}
	return resultTypes[call.Dialect][call.Name]
}

func (t *typer) rounded(call *program.Call) program.Type {
	switch operand := t.of(call.Args[0]); {
	case operand.IsTemporal(), len(call.Args) > 1 && t.of(call.Args[1]).IsText():
		return date
	case operand.Kind == program.UnknownType && len(call.Args) == 1 && call.Name == "trunc":
		return operand
	}
	return number
}

// alternativesOf returns the arguments of which a function returns one, if it is such a function.
func alternativesOf(call *program.Call) []program.Expr {
	args := call.Args
	if len(args) == 0 {
		return nil
	}
	switch call.Name {
	case "nvl", "coalesce", "greatest", "least", "min", "max", "nanvl", "nulltovalue", "nulltozero", "nulltoempty":
		return args
	case "nullif", "first_value", "last_value", "nth_value", "any_value", "median", "stats_mode":
		return args[:1]
	case "nvl2":
		return args[1:]
	case "lead", "lag":
		return append(args[:1:1], args[min(2, len(args)):]...)
	case "decode":
		var results []program.Expr
		for i := 2; i < len(args); i += 2 {
			results = append(results, args[i])
		}
		if len(args)%2 == 0 {
			results = append(results, args[len(args)-1])
		}
		return results
	}
	return nil
}

var resultTypes = [...]map[string]program.Type{
	program.Oracle: byName(map[program.Type]string{
		text: `to_char to_nchar to_clob concat substr substrb upper lower initcap trim ltrim rtrim lpad rpad replace translate chr
			regexp_replace regexp_substr listagg wm_concat rawtohex reverse soundex user sys_context nls_upper nls_lower unistr
			asciistr convert to_single_byte to_multi_byte rowidtochar dump dbms_random.string utl_raw.cast_to_varchar2`,
		number: `to_number abs sign mod remainder ceil floor power sqrt exp ln log sum avg stddev variance stddev_pop stddev_samp
			var_pop var_samp months_between extract bitand percent_rank cume_dist ratio_to_report percentile_cont
			dbms_random.value dbms_random.random`,
		wholeNumber:                       `count row_number rank dense_rank ntile length lengthb instr instrb ascii regexp_instr regexp_count ora_hash`,
		date:                              `to_date add_months last_day next_day new_time`,
		boolean:                           `regexp_like`,
		{Kind: program.TimestampType}:     `to_timestamp to_timestamp_tz from_tz sys_extract_utc`,
		{Kind: program.FloatType}:         `to_binary_double to_binary_float`,
		{Kind: program.DayIntervalType}:   `numtodsinterval to_dsinterval`,
		{Kind: program.MonthIntervalType}: `numtoyminterval to_yminterval`,
		{Kind: program.BinaryType}:        `standard_hash sys_guid hextoraw sys_op_map_nonnull utl_raw.cast_to_raw dbms_crypto.hash`,
	}),
	program.DataStage: byName(map[program.Type]string{
		text: `trim trimb trimf trimleadingtrailing stripwhitespace compactwhitespace change ereplace left right substring field
			convert char upcase downcase padstring space str squote dquote soundex decimaltostring datetostring timestamptostring
			timetostring dfloattostringnoexp oconv fmt checksum md5`,
		number: `abs mod neg ceil floor pwr div sqrt stringtodecimal decimaltodecimal dfloattodecimal datetodecimal timestamptodecimal
			secondssincefromtimestamp`,
		wholeNumber: `len index count dcount seq compare comparenocase asinteger yearfromdate monthfromdate monthdayfromdate
			weekdayfromdate yeardayfromdate yearweekfromdate hoursfromtime minutesfromtime secondsfromtime dayssincefromdate
			juliandayfromdate daysinmonth daysinyear crc32`,
		boolean:                   `isvalid isvaliddate isvalidtime isvalidtimestamp isvaliddecimal isnull isnotnull num alpha alnum matches lastrowingroup`,
		{Kind: program.FloatType}: `asdouble asfloat decimaltodfloat fabs`,
		{Kind: program.DayType}: `stringtodate timestamptodate datefromdayssince datefromjulianday datefromcomponents decimaltodate
			dateoffsetbycomponents dateoffsetbydays nextweekdayfromdate previousweekdayfromdate`,
		{Kind: program.TimestampType}: `stringtotimestamp timestampfromdatetime timestampoffsetbyseconds timestampoffsetbycomponents
			timestampfromsecondssince timestampfromtimet decimaltotimestamp`,
		{Kind: program.TimeType}: `stringtotime timestamptotime timefromcomponents timefrommidnightseconds`,
	}),
}

func byName(names map[program.Type]string) map[string]program.Type {
	types := map[string]program.Type{}
	for t, list := range names {
		for name := range strings.FieldsSeq(list) {
			types[name] = t
		}
	}
	return types
}

// Converts reports whether storing a value in a column can change it.
func Converts(from, to program.Type) bool {
	switch {
	case from.Kind == program.UnknownType || to.Kind == program.UnknownType:
		return false
	case from.IsNumeric() && to.IsNumeric():
		return to.Precision > 0 && (from.Precision == 0 || from.Scale > to.Scale)
	case from.IsText() && to.IsText():
		// A CHAR is padded, and compares otherwise than a VARCHAR2 that holds the same blanks.
		return from != to && (isPadded(to) || isPadded(from))
	}
	return from.Kind != to.Kind && (!from.IsTemporal() || to.Kind != program.TimestampType)
}

func isPadded(t program.Type) bool { return t.Kind == program.CharType && t.Precision > 1 }
