package lower

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"time"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// lowerer holds the state of one load's lowering.
type lowerer struct {
	options  Options
	findings []finding.Finding
	params   []hql.Param
	checks   []hql.Check
	// takenForText holds what allFindings reports together.
	takenForText []guess
	// place is where findings point, and columns are the target's columns that they are about.
	place   finding.Place
	columns []string

	// scope gives the value of a column.
	scope func(*program.Column) value
	// groups holds the GROUP BY expressions in force: Hive wants them repeated to the letter.
	groups program.ExprMap[value]
	// alteredFormat is the date format that the job has set for its session.
	alteredFormat string
	holdings      map[program.TableName]*holding
	// conversion is the innermost cast around the expression.
	conversion program.Cast
	// dateText is the text that the innermost TO_DATE or TO_TIMESTAMP reads.
	dateText program.Expr
	// querySize is the length of the query so far.
	querySize int
	// conditional counts the enclosing branches that may not be taken.
	conditional int
	// These say where the expression stands. mayJoin holds in ON, and in a WHERE that Hive may move there.
	mayJoin, inFullJoin, inHash, inSlot bool
}

// enter starts on what a legacy step does.
func (l *lowerer) enter(step *program.Header) { l.place, l.alteredFormat = step.Place, step.DateFormat }

func (l *lowerer) report(code finding.Code, format string, args ...any) {
	l.reportAbout(finding.Subject{}, code, format, args...)
}

func (l *lowerer) reportAbout(subject finding.Subject, code finding.Code, format string, args ...any) {
	f := code.At(l.place, fmt.Sprintf(format, args...)).About(subject)
	f.Columns = l.columns
	l.findings = append(l.findings, f)
}

func (l *lowerer) refuse(format string, args ...any) value {
	l.report(finding.Unsupported, format, args...)
	return untranslated(shape{})
}

// notTranslated keeps a draft from compiling.
var notTranslated = hql.Call("NOT_TRANSLATED")

func (v value) isUntranslated() bool { return v.sql == notTranslated }

func untranslated(result shape) value {
	return value{sql: notTranslated, shape: result, readsRow: true}
}

// describe names a value in a message.
func (v value) describe() string {
	if v.name != "" {
		return v.name
	}
	return "a value"
}

// expr lowers an expression. hint is the kind of result that its context calls for, which decides what an operation
// on a column of unknown type means.
func (l *lowerer) expr(e program.Expr, hint program.TypeKind) value {
	if v, grouped := l.groups.Get(e); grouped {
		return v
	}
	switch e := e.(type) {
	case *program.Column:
		return l.scope(e)
	case *program.Literal:
		return l.literal(e)
	case *program.Param:
		return l.param(e)
	case *program.Clock:
		return l.clock(e.Kind)
	case *program.Operation:
		return l.operation(e, hint)
	case *program.Interval:
		return l.interval(l.expr(e.Amount, program.NumberType), e.Unit)
	case *program.Call:
		return l.call(e, hint)
	case *program.Case:
		return l.searchedCase(e, hint)
	case *program.Cast:
		defer func(outer program.Cast) { l.conversion = outer }(l.conversion)
		l.conversion = *e
		return l.cast(l.expr(e.Value, castHint(e.To)), e.To, e.Dialect)
	case *program.Refused:
		l.findings = append(l.findings, e.Finding)
		if e.Finding.Effect() == finding.Blocks {
			return untranslated(shape{})
		}
	}
	return l.refuse("%s has no counterpart in Hive where it stands", program.Format(e))
}

// branch lowers what may never be evaluated.
func (l *lowerer) branch(lower func() value) value {
	l.conditional++
	defer func() { l.conditional-- }()
	return l.settle(lower())
}

func (l *lowerer) nullOf(result shape) value {
	v := value{sql: hql.Null, null: true, shape: shape{kind: result.kind, hive: result.hive}}
	if l.mayJoin {
		v.sql = hql.Format("nullif('', '')") // Hive 2.3 refuses the word NULL in what may be a join condition
	}
	if result.hive.name != anyName {
		v.sql = hql.Cast(v.sql, result.hive.String())
	}
	return v
}

func (l *lowerer) literal(literal *program.Literal) value {
	switch literal.Kind {
	case program.NullLiteral:
		return l.nullOf(shape{})
	case program.NumberLiteral:
		return l.numberFromText(literal.Text)
	case program.TextLiteral:
		return textConstant(literal.Text)
	case program.BooleanLiteral:
		return truthConstant(literal.Text == "true")
	}
	moment, ok := parseISO(literal.Text)
	switch {
	case !ok:
		return l.fails(oracleDate, "%q is not a date", literal.Text)
	case literal.Kind == program.TimestampLiteral:
		return momentConstant(moment, program.TimestampType)
	}
	return momentConstant(moment, program.DateType)
}

func parseISO(text string) (time.Time, bool) {
	for _, layout := range []string{"2006-1-2", "2006-1-2 15:4:5"} {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment, moment.Year() > 0
		}
	}
	return time.Time{}, false
}

// maxNumberText keeps a constant's exponent, and so the work of reading it, small.
const maxNumberText = 100

func (l *lowerer) numberFromText(text string) value {
	if !numberSyntax.MatchString(text) {
		return l.fails(anyNumber, "%q is not a number", text)
	}
	if size, err := strconv.ParseFloat(text, 64); err != nil || len(text) > maxNumberText || size >= 1e38 || size <= -1e38 {
		return l.refuse("the number %.40s is too large for a Hive decimal", text)
	}
	number, _ := new(big.Rat).SetString(text)
	return numberConstant(number)
}

func (l *lowerer) param(p *program.Param) value {
	if text, known := l.options.Params[p.Name]; known {
		return l.knownParam(text, p.Type)
	}
	v := value{sql: hql.Hivevar(p.Name), shape: oracleText, name: p.Name}
	kind := hql.TextParam
	switch {
	case p.Type.IsNumeric():
		kind, v.shape = hql.NumberParam, anyNumber
	case p.Type.Kind == program.DayType:
		kind, v.shape = hql.TimeParam, calendarDay
		l.checkUpFront(hql.Format("length({1}) = 10", v.sql), p.Name+" is a date, and takes no time of day")
	case p.Type.IsTemporal():
		kind, v.shape = hql.TimeParam, shape{kind: p.Type.Kind, hive: hiveTimestamp}
	case p.Type.Kind == program.UnknownType:
		v.kind = program.UnknownType
	}
	if kind != hql.TextParam {
		v.sql = hql.Cast(v.sql, v.hive.String())
	}
	l.need(hql.Param{Name: p.Name, Kind: kind})
	return v
}

func (l *lowerer) knownParam(text string, t program.Type) value {
	switch {
	case text == "":
		return l.nullOf(shape{kind: t.Kind, hive: defaultType(t)})
	case t.IsNumeric():
		return l.asNumber(textConstant(text))
	case t.IsTemporal():
		return l.cast(textConstant(text), t, program.Oracle)
	}
	return textConstant(text)
}

// need records a hivevar. Of two uses, the one that asks more of the value wins.
func (l *lowerer) need(param hql.Param) {
	if err := hql.CheckTableName(param.Name); err != nil {
		l.report(finding.HiveName, "a parameter cannot become a hivevar: %v", err)
	}
	if param.Name == "run_ts" || param.Name == "first_load" {
		return
	}
	if i := slices.IndexFunc(l.params, func(p hql.Param) bool { return p.Name == param.Name }); i >= 0 {
		l.params[i].Kind = max(l.params[i].Kind, param.Kind)
		return
	}
	l.params = append(l.params, param)
}

func (l *lowerer) clock(kind program.TypeKind) value {
	now := value{sql: hql.RunTime, shape: oracleDate, notNull: true, name: "the time of the run"}
	return l.cast(now, program.Type{Kind: kind}, program.DataStage)
}

// verbatim is Hive text that the user wrote, whose hivevars the load then needs.
func (l *lowerer) verbatim(text string, args ...hql.Expr) hql.Expr {
	for _, name := range hql.Verbatim(text).Hivevars() {
		l.need(hql.Param{Name: name})
	}
	return hql.Verbatim(text, args...)
}
