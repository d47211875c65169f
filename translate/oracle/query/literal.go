package query

import (
	"math/big"
	"slices"
	"strconv"
	"strings"
	"time"

	"scd2hive/translate/oracle/lex"
	"scd2hive/translate/program"
)

// literal reads a constant, or returns nil if none comes next.
func (s *session) literal() program.Expr {
	token := s.in.Peek()
	switch {
	case token.Kind == lex.Number:
		return number(s.in.Next())
	case token.Is("null"), token.Kind == lex.String && token.Text == "":
		s.in.At++
		return program.Null()
	case token.Kind == lex.String:
		return program.Text(s.in.Next().Text)
	case s.in.Ahead(1).Kind != lex.String:
		return nil
	case s.in.Accept("date"):
		return moment(s.in.Next(), program.DateLiteral)
	case s.in.Accept("timestamp"):
		return moment(s.in.Next(), program.TimestampLiteral)
	case s.in.Accept("interval"):
		return s.interval(s.in.Next())
	}
	return nil
}

// maxNumberLength and maxExponent are past anything that Oracle's NUMBER holds.
const (
	maxNumberLength = 200
	maxExponent     = 130
)

// number spells a number as a plain decimal: Hive would read 1e3 as a float.
func number(token lex.Token) *program.Literal {
	text := token.Text
	_, exponent, scientific := strings.Cut(text, "e")
	if power, err := strconv.Atoi(exponent); len(text) > maxNumberLength || scientific && (err != nil || max(power, -power) > maxExponent) {
		lex.Fail(lex.Malformed, token, "a number is out of range")
	}
	if scientific {
		value, _ := new(big.Rat).SetString(text)
		text = decimal(value)
	}
	if text = strings.TrimSuffix(strings.TrimLeft(text, "0"), "."); text == "" || text[0] == '.' {
		text = "0" + text
	}
	return &program.Literal{Kind: program.NumberLiteral, Text: text}
}

func decimal(value *big.Rat) string {
	digits, _ := value.FloatPrec()
	return value.FloatString(digits)
}

func integer(in *lex.Reader) int {
	n, err := strconv.Atoi(in.Peek().Text)
	if err != nil || in.Peek().Kind != lex.Number {
		in.Unexpected()
	}
	in.At++
	return n
}

func moment(token lex.Token, kind program.LiteralKind) program.Expr {
	from, to, function, mask := "2006-1-2", time.DateOnly, "to_date", "YYYY-MM-DD"
	if kind == program.TimestampLiteral {
		from, to, function, mask = "2006-1-2 15:4:5", time.DateTime+".999999999", "to_timestamp", "YYYY-MM-DD HH24:MI:SS"
	}
	if lex.HasPlaceholder(token.Text) {
		return &program.Call{Name: function, Args: []program.Expr{program.Text(token.Text), program.Text(mask)}}
	}
	value, err := time.Parse(from, strings.TrimSpace(token.Text))
	if err != nil {
		lex.Fail(lex.Unsupported, token, "a DATE or TIMESTAMP literal is not a valid %s", mask)
	}
	return &program.Literal{Kind: kind, Text: value.Format(to)}
}

// intervalFields are in the order of an interval literal. Each holds its size in the next one.
var intervalFields = []struct {
	name string
	unit program.Unit
	size int64
}{
	{"year", program.Year, 12}, {"month", program.Month, 0}, {"day", program.Day, 24},
	{"hour", program.Hour, 60}, {"minute", program.Minute, 60}, {"second", program.Second, 0},
}

func (s *session) intervalField() int {
	for i, field := range intervalFields {
		if s.in.Accept(field.name) {
			if s.in.Sees("(") {
				s.in.Group()
			}
			return i
		}
	}
	s.in.Unexpected()
	return 0
}

// interval gives a literal such as '1 12' DAY TO HOUR in its smallest unit.
func (s *session) interval(token lex.Token) program.Expr {
	first := s.intervalField()
	last := first
	if s.in.Accept("to") {
		last = s.intervalField()
	}
	unit := intervalFields[last].unit
	if first == last && lex.HasPlaceholder(token.Text) {
		return &program.Interval{Amount: &program.Call{Name: "to_number", Args: []program.Expr{program.Text(token.Text)}}, Unit: unit}
	}
	text, negative := strings.CutPrefix(strings.TrimSpace(token.Text), "-")
	parts := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune("+- :", r) })
	malformed := func(part string) bool {
		return len(part) > maxNumberLength || strings.Trim(part, "0123456789.") != "" || strings.Count(part, ".") > 1 || part == "."
	}
	if last < first || len(parts) != last-first+1 || first <= 1 && last > 1 || slices.ContainsFunc(parts, malformed) {
		lex.Fail(lex.Malformed, token, "an INTERVAL literal does not match its units")
	}
	total := new(big.Rat)
	for i, part := range parts {
		value, _ := new(big.Rat).SetString(part)
		if total.Add(total, value); first+i < last {
			total.Mul(total, big.NewRat(intervalFields[first+i].size, 1))
		}
	}
	if negative {
		total.Neg(total)
	}
	return &program.Interval{Amount: &program.Literal{Kind: program.NumberLiteral, Text: decimal(total)}, Unit: unit}
}
