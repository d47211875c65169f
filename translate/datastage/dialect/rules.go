package dialect

import (
	"fmt"
	"slices"
	"strings"

	"scd2hive/translate/oracle/lex"
)

const (
	today = "TRUNC(SYSDATE)"
	now   = "LOCALTIMESTAMP"
)

// phrases are replaced wherever their words stand. Locking and isolation do not change what a query gives.
var phrases = map[string]string{
	"current date": today, "current_date": today, "current timestamp": now, "sysibm . sysdummy1": "DUAL",
	"with ur": "", "with cs": "", "with rs": "", "with rr": "", "for read only": "", "for fetch only": "",
	"locking row for access": "", "lock row for access": "",
}

const longestPhrase = 4

// functions are spelled with their arguments, by name and number of arguments.
var functions = map[string]string{
	"getdate/0": now, "sysdatetime/0": now, "now/0": now, "current_timestamp/0": now, "current_date/0": today,
	"isnull/2": "COALESCE(%s, %s)", "ifnull/2": "COALESCE(%s, %s)", "value/2": "COALESCE(%s, %s)", "zeroifnull/1": "COALESCE(%s, 0)",
	"len/1": "LENGTH(RTRIM(%s))", "ucase/1": "UPPER(%s)", "lcase/1": "LOWER(%s)", "strip/1": "TRIM(%s)", "btrim/1": "TRIM(%s)",
	"substring/3": "SUBSTR(%s, %s, %s)", "left/2": "SUBSTR(%s, 1, %s)", "iif/3": "CASE WHEN %s THEN %s ELSE %s END",
	"iff/3": "CASE WHEN %s THEN %s ELSE %s END", "year/1": "EXTRACT(YEAR FROM %s)",
	"month/1": "EXTRACT(MONTH FROM %s)", "locate/2": "INSTR(%[2]s, %[1]s)", "charindex/2": "INSTR(%[2]s, %[1]s)",
}

// typeNames are the types that the Oracle reader knows under another name.
var typeNames = map[string]string{
	"tinyint": "SMALLINT", "byteint": "SMALLINT", "int2": "SMALLINT", "int4": "INTEGER", "int8": "BIGINT", "nvarchar": "VARCHAR",
}

// units are the lengths of time that are the same in every month, by their names in durations and in DATEADD.
var units = map[string]string{
	"day": "DAY", "days": "DAY", "dd": "DAY", "d": "DAY", "hour": "HOUR", "hours": "HOUR", "hh": "HOUR",
	"minute": "MINUTE", "minutes": "MINUTE", "mi": "MINUTE", "second": "SECOND", "seconds": "SECOND", "ss": "SECOND", "s": "SECOND",
}

// A rule looks at the terms ahead, and at those that are done. It returns how many of each it replaces, and with what.
type rule func(done, ahead []term) (behind, taken int, with term)

var rules = []rule{call, phrase, lockHint, duration, nextValue, postfixCast, single}

func respell(ahead []term) []term {
	var done []term
	for len(ahead) > 0 {
		behind, taken, with := 0, 1, ahead[0]
		for _, r := range rules {
			if b, t, w := r(done, ahead); t > 0 {
				behind, taken, with = b, t, w
				break
			}
		}
		done, ahead = append(done[:len(done)-behind], with), ahead[taken:]
	}
	return done
}

func follows(done []term, texts ...string) bool {
	return len(done) > 0 && done[len(done)-1].IsAny(texts...)
}

func startsWith(terms []term, words ...string) bool {
	return len(terms) >= len(words) && slices.EqualFunc(terms[:len(words)], words, term.Is)
}

func phrase(done, ahead []term) (behind, taken int, with term) {
	var words []string
	for _, t := range ahead[:min(len(ahead), longestPhrase)] {
		if follows(done, ".") || t.Kind != lex.Word && t.Kind != lex.Symbol {
			break
		}
		words = append(words, t.Text)
		// WITH UR AS (...) names a subquery.
		if text, ok := phrases[strings.Join(words, " ")]; ok && (text != "" || !startsWith(ahead[len(words):], "as")) {
			return 0, len(words), value(text)
		}
	}
	return 0, 0, term{}
}

func lockHint(_, ahead []term) (behind, taken int, with term) {
	if startsWith(ahead, "with", "(") {
		taken = 1
	}
	if hint := ahead[taken].list; len(hint) == 1 && len(hint[0]) == 1 && hint[0][0].IsAny("nolock", "readuncommitted") {
		return 0, taken + 1, value("")
	}
	return 0, 0, term{}
}

func call(done, ahead []term) (behind, taken int, with term) {
	if len(ahead) < 2 || ahead[0].Kind != lex.Word || !ahead[1].isList() || follows(done, ".") {
		return 0, 0, term{}
	}
	list := ahead[1].list
	if len(list) == 1 && len(list[0]) == 0 {
		list = nil
	}
	if text := callText(ahead[0].Text, list); text != "" {
		return 0, 2, value(text)
	}
	return 0, 0, term{}
}

func callText(name string, list [][]term) string {
	arguments := func() (texts []any) {
		for _, item := range list {
			texts = append(texts, spell(item))
		}
		return texts
	}
	switch signature := fmt.Sprintf("%s/%d", name, len(list)); {
	case functions[signature] != "":
		return fmt.Sprintf(functions[signature], arguments()...)
	case signature == "dateadd/3" && len(list[0]) == 1 && units[list[0][0].Text] != "":
		return fmt.Sprintf("((%[3]s) + "+interval("%[2]s", units[list[0][0].Text])+")", arguments()...)
	case signature == "date/1", signature == "timestamp/1":
		return cast(spell(list[0]), []term{{Token: lex.Token{Kind: lex.Word, Text: name}}})
	case signature == "convert/2":
		return cast(spell(list[1]), list[0])
	case signature == "cast/1":
		if i := slices.IndexFunc(list[0], func(t term) bool { return t.Is("as") }); i > 0 {
			return cast(spell(list[0][:i]), list[0][i+1:])
		}
	}
	return ""
}

func interval(amount, unit string) string {
	if unit == "DAY" {
		return "(" + amount + ")"
	}
	return "NUMTODSINTERVAL(" + amount + ", '" + unit + "')"
}

// cast knows that only Oracle's DATE has a time, and that the others read text in the ISO format.
func cast(operand string, to []term) string {
	operand = strings.TrimSpace(operand)
	tokens := lex.New(operand, lex.Options{}).All()
	isText := len(tokens) == 1 && tokens[0].Kind == lex.String
	isDate, isTimestamp := len(to) == 1 && to[0].Is("date"), len(to) == 1 && to[0].IsAny("timestamp", "datetime", "datetime2")
	switch {
	case (isDate || isTimestamp) && isText && len(tokens[0].Text) == len("2006-01-02") && tokens[0].Text[4] == '-':
		return "DATE " + operand
	case isDate:
		return "TRUNC(CAST(" + operand + " AS DATE))"
	case isTimestamp:
		return "CAST(" + operand + " AS TIMESTAMP)"
	case len(to) > 0 && typeNames[to[0].Text] != "":
		return "CAST(" + operand + " AS " + typeNames[to[0].Text] + spell(to[1:]) + ")"
	}
	return "CAST(" + operand + " AS " + spell(to) + ")"
}

// duration reads DB2's + 1 DAY, and the INTERVAL '1 day' of Netezza, Snowflake and PostgreSQL.
func duration(done, ahead []term) (behind, taken int, with term) {
	if len(ahead) < 2 || !follows(done, "+", "-") {
		return 0, 0, term{}
	}
	amount, unit := ahead[0].Text, ahead[1].Text
	if ahead[0].Is("interval") && ahead[1].Kind == lex.String {
		amount, unit, _ = strings.Cut(strings.ToLower(ahead[1].Text), " ")
	} else if ahead[0].Kind != lex.Number || ahead[1].Kind != lex.Word {
		return 0, 0, term{}
	}
	// A short name after a number is an alias.
	if len(unit) < len("day") || units[unit] == "" || amount == "" || strings.Trim(amount, "0123456789") != "" {
		return 0, 0, term{}
	}
	return 0, 2, value(interval(amount, units[unit]))
}

func nextValue(_, ahead []term) (behind, taken int, with term) {
	for _, words := range [][]string{{"next", "value", "for"}, {"nextval", "for"}} {
		if end := len(words) + 1; startsWith(ahead, words...) && end <= len(ahead) {
			for end+1 < len(ahead) && ahead[end].Is(".") {
				end += 2
			}
			return 0, end, value(spell(ahead[len(words):end]) + ".NEXTVAL")
		}
	}
	return 0, 0, term{}
}

// postfixCast reads operand::type, where the operand is a literal, a name, a call or in parentheses.
func postfixCast(done, ahead []term) (behind, taken int, with term) {
	if !ahead[0].Is("::") || len(done) == 0 || follows(done, "end") {
		return 0, 0, term{}
	}
	start := len(done) - 1
	if done[start].isList() && start > 0 && done[start-1].Kind == lex.Word && done[start-1].IsName() {
		start--
	}
	for start > 1 && done[start-1].Is(".") {
		start -= 2
	}
	if taken = 2; len(ahead) > taken && ahead[taken].isList() {
		taken++
	}
	return len(done) - start, taken, value(cast(spell(done[start:]), ahead[1:taken]))
}

func single(done, ahead []term) (behind, taken int, with term) {
	switch t := ahead[0]; {
	case t.Kind == lex.String && t.Text == "":
		return 0, 1, value(":" + EmptyText)
	case t.Is(".."):
		return 0, 1, symbol(".")
	case t.Is("sel") && (len(done) == 0 || follows(done, ";")) && len(ahead) > 1 && !ahead[1].Is("."):
		return 0, 1, value("SELECT")
	}
	return 0, 0, term{}
}
