package builtin

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/replay/value"
)

const blanks = " \t"

// textual defines a function that returns text, which unlike Oracle's may be empty.
func textual(least int, apply func(*call) string) definition {
	return definition{least, false, func(c *call) value.Value { return value.Text(apply(c)) }}
}

func counting(least int, apply func(*call) int) definition {
	return definition{least, false, func(c *call) value.Value { return value.Int(apply(c)) }}
}

var transformerText = map[string]definition{
	"upcase":              textual(1, func(c *call) string { return strings.ToUpper(c.text(0)) }),
	"downcase":            textual(1, func(c *call) string { return strings.ToLower(c.text(0)) }),
	"trim":                textual(1, transformerTrim),
	"trimb":               textual(1, func(c *call) string { return strings.TrimRight(c.text(0), blanks) }),
	"trimf":               textual(1, func(c *call) string { return strings.TrimLeft(c.text(0), blanks) }),
	"trimleadingtrailing": textual(1, func(c *call) string { return strings.Trim(c.text(0), blanks) }),
	"stripwhitespace":     textual(1, func(c *call) string { return strings.Join(strings.Fields(c.text(0)), "") }),
	"compactwhitespace":   textual(1, func(c *call) string { return squeeze(c.text(0), blanks) }),
	"change":              textual(3, change),
	"ereplace":            textual(3, change),
	"convert":             textual(3, func(c *call) string { return translate(c.text(2), c.runes(0), c.runes(1)) }),
	"left":                textual(2, func(c *call) string { return slice(c.runes(0), 0, c.int(1)) }),
	"right":               textual(2, func(c *call) string { return slice(c.runes(0), max(0, len(c.runes(0))-c.int(1)), c.int(1)) }),
	"substring":           textual(3, func(c *call) string { return slice(c.runes(0), max(c.int(1), 1)-1, c.int(2)) }),
	"field":               textual(3, fieldOf),
	"char":                textual(1, func(c *call) string { return string(rune(c.int(0))) }),
	"space":               textual(1, func(c *call) string { return strings.Repeat(" ", c.size(0)) }),
	"str":                 textual(2, func(c *call) string { return strings.Repeat(c.text(0), c.size(1)) }),
	"padstring":           textual(3, func(c *call) string { return c.text(0) + strings.Repeat(slice(c.runes(1), 0, 1), c.size(2)) }),
	"squote":              textual(1, func(c *call) string { return "'" + c.text(0) + "'" }),
	"dquote":              textual(1, func(c *call) string { return `"` + c.text(0) + `"` }),
	"decimaltostring":     textual(1, func(c *call) string { return c.number(0).Plain() }),
	"len":                 counting(1, func(c *call) int { return len(c.runes(0)) }),
	"index":               counting(3, func(c *call) int { return occurrence(c.runes(0), c.runes(1), 1, c.int(2)) }),
	"count":               counting(2, func(c *call) int { return strings.Count(c.text(0), c.text(1)) }),
	"compare":             counting(2, func(c *call) int { return strings.Compare(c.text(0), c.text(1)) }),
	"comparenocase":       counting(2, func(c *call) int { return strings.Compare(strings.ToLower(c.text(0)), strings.ToLower(c.text(1))) }),
	"seq":                 {1, false, firstCode},
	"dcount": counting(2, func(c *call) int {
		return min(len(c.text(0)), 1) * (strings.Count(c.text(0), c.text(1)) + 1)
	}),
}

func change(c *call) string {
	if len(c.args) > 3 {
		c.fail(errUnknown)
	}
	return replace(c.text(0), c.text(1), c.text(2))
}

// squeeze cuts each run of characters from the set to one.
func squeeze(text, set string) string {
	inRun := false
	return strings.Map(func(r rune) rune {
		repeated := inRun
		if inRun = strings.ContainsRune(set, r); inRun && repeated {
			return -1
		}
		return r
	}, text)
}

func transformerTrim(c *call) string {
	text, set := c.text(0), c.textOr(1, blanks)
	switch strings.ToUpper(c.textOr(2, "R")) {
	case "L":
		return strings.TrimLeft(text, set)
	case "T":
		return strings.TrimRight(text, set)
	case "B":
		return strings.Trim(text, set)
	case "A":
		return translate(text, []rune(set), nil)
	case "F":
		return strings.TrimLeft(text, blanks)
	case "E":
		return strings.TrimRight(text, blanks)
	case "D":
		set = blanks
	}
	return squeeze(strings.Trim(text, set), set)
}

func fieldOf(c *call) string {
	delimiter := slice(c.runes(1), 0, 1)
	fields := strings.Split(c.text(0), delimiter)
	from := min(max(c.int(2), 1)-1, len(fields))
	return strings.Join(fields[from:min(len(fields), from+max(c.intOr(3, 1), 1))], delimiter)
}

var transformerValues = map[string]definition{
	"nulltovalue": {2, true, func(c *call) value.Value { return orElse(c.args[0], c.args[1]) }},
	"nulltozero":  {1, true, func(c *call) value.Value { return orElse(c.args[0], value.Int(0)) }},
	"nulltoempty": {1, true, func(c *call) value.Value { return orElse(c.args[0], value.Text("")) }},
	"min":         {2, false, extreme(-1)},
	"max":         {2, false, extreme(1)},
	"abs":         {1, false, abs},
	"fabs":        {1, false, abs},
	"checksum":    {1, true, checksum},
	"alpha":       consisting(unicode.IsLetter),
	"alnum":       consisting(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }),
	"mod":         {2, false, mod},
	"ceil":        {1, false, unary((*apd.Context).Ceil)},
	"floor":       {1, false, unary((*apd.Context).Floor)},
	"neg":         {1, false, unary((*apd.Context).Neg)},
	"sqrt":        {1, false, unary((*apd.Context).Sqrt)},
	"pwr":         {2, false, binary((*apd.Context).Pow)},
	"div":         {2, false, binary((*apd.Context).QuoInteger)},
	"asinteger":   {1, false, wholePart},
	"int":         {1, false, wholePart},
	"exp":         oracleNumbers["exp"],
	"ln":          oracleNumbers["ln"],
	"log10":       {1, false, unary((*apd.Context).Log10)},
	"bitand":      oracleNumbers["bitand"],

	"stringtodecimal":  {1, false, firstNumber},
	"decimaltodecimal": {1, false, firstNumber},
	"decimaltodfloat":  {1, false, firstNumber},
	"dfloattodecimal":  {1, false, firstNumber},
	"asdouble":         {1, false, firstNumber},
	"asfloat":          {1, false, firstNumber},
	"num":              {1, false, isNumber},
	"isvalid":          {2, true, isValid},
	"isvaliddate":      validAs("date"),
	"isvalidtimestamp": validAs("timestamp"),
}

func isNumber(c *call) value.Value {
	_, err := c.args[0].AsNumber()
	return value.Bool(err == nil || strings.Trim(c.text(0), " ") == "")
}

func wholePart(c *call) value.Value { return c.check(value.Round(c.args[0], 0, apd.RoundDown)) }

func validAs(kind string) definition {
	return definition{1, true, func(c *call) value.Value {
		c.args = []value.Value{value.Text(kind), c.args[0]}
		return isValid(c)
	}}
}

func consisting(of func(rune) bool) definition {
	return definition{1, false, func(c *call) value.Value { return value.Bool(c.text(0) != "" && strings.TrimFunc(c.text(0), of) == "") }}
}

func orElse(v, fallback value.Value) value.Value {
	if v.IsNull() {
		return fallback
	}
	return v
}

func firstNumber(c *call) value.Value { return c.number(0) }

func isValid(c *call) value.Value {
	var err error
	switch kind := strings.ToLower(c.text(0)); {
	case c.args[1].IsNull():
		return value.Bool(false)
	case !c.args[1].IsText(), strings.Contains(kind, "string"):
	case kind == "date":
		_, err = c.maskOf(c.textOr(2, dateFormat), TransformerMask).parse(c.text(1), c.now())
	case strings.HasPrefix(kind, "timestamp"):
		_, err = c.maskOf(c.textOr(2, timestampFormat), TransformerMask).parse(c.text(1), c.now())
	case strings.HasPrefix(kind, "int"):
		bits, _ := strconv.Atoi(kind[len("int"):]) // Without a width it is 0, the widest.
		_, err = strconv.ParseInt(c.text(1), 10, bits)
	case strings.HasPrefix(kind, "uint"):
		bits, _ := strconv.Atoi(kind[len("uint"):])
		_, err = strconv.ParseUint(c.text(1), 10, bits)
	case strings.HasPrefix(kind, "decimal"), strings.HasSuffix(kind, "float"):
		n, err := c.args[1].AsNumber()
		whole, _, _ := strings.Cut(strings.TrimPrefix(n.Text(), "-"), ".")
		var precision, scale int
		sizes, _ := fmt.Sscanf(kind, "decimal[%d,%d]", &precision, &scale) // The count says all.
		return value.Bool(err == nil && (sizes == 0 || len(whole) <= precision-scale))
	default:
		return c.fail(errUnknown)
	}
	return value.Bool(err == nil)
}
