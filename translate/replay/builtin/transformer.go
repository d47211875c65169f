package builtin

import (
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/program"
	"scd2hive/translate/program/datemask"
	"scd2hive/translate/replay/value"
)

const blanks = " \t"

// textual defines a function that returns text, which unlike Oracle's may be empty.
func textual(apply func(*call) string) definition {
	return func(c *call) value.Value { return value.Text(apply(c)) }
}

func counting(apply func(*call) int) definition {
	return func(c *call) value.Value { return value.Int(apply(c)) }
}

var transformerText = map[string]definition{
	"upcase":              textual(func(c *call) string { return strings.ToUpper(c.text(0)) }),
	"downcase":            textual(func(c *call) string { return strings.ToLower(c.text(0)) }),
	"trim":                textual(transformerTrim),
	"trimb":               textual(func(c *call) string { return strings.TrimRight(c.text(0), blanks) }),
	"trimf":               textual(func(c *call) string { return strings.TrimLeft(c.text(0), blanks) }),
	"trimleadingtrailing": textual(func(c *call) string { return strings.Trim(c.text(0), blanks) }),
	"stripwhitespace":     textual(func(c *call) string { return strings.Join(strings.Fields(c.text(0)), "") }),
	"compactwhitespace":   textual(func(c *call) string { return squeeze(c.text(0), blanks) }),
	"change":              textual(change),
	"ereplace":            textual(change),
	"convert":             textual(func(c *call) string { return translate(c.text(2), c.runes(0), c.runes(1)) }),
	"left":                textual(func(c *call) string { return slice(c.runes(0), 0, c.int(1)) }),
	"right":               textual(func(c *call) string { return slice(c.runes(0), max(0, len(c.runes(0))-c.int(1)), c.int(1)) }),
	"substring":           textual(func(c *call) string { return slice(c.runes(0), max(c.int(1), 1)-1, c.int(2)) }),
	"field":               textual(fieldOf),
	"char":                textual(func(c *call) string { return string(rune(c.int(0))) }),
	"space":               textual(func(c *call) string { return strings.Repeat(" ", c.size(0)) }),
	"str":                 textual(func(c *call) string { return strings.Repeat(c.text(0), c.size(1)) }),
	"padstring":           textual(func(c *call) string { return c.text(0) + strings.Repeat(slice(c.runes(1), 0, 1), c.size(2)) }),
	"squote":              textual(func(c *call) string { return "'" + c.text(0) + "'" }),
	"dquote":              textual(func(c *call) string { return `"` + c.text(0) + `"` }),
	"decimaltostring":     textual(func(c *call) string { return c.number(0).Plain() }),
	"len":                 counting(func(c *call) int { return len(c.runes(0)) }),
	"index":               counting(func(c *call) int { return occurrence(c.runes(0), c.runes(1), 1, c.int(2)) }),
	"count":               counting(func(c *call) int { return strings.Count(c.text(0), c.text(1)) }),
	"compare":             counting(func(c *call) int { return strings.Compare(c.text(0), c.text(1)) }),
	"comparenocase":       counting(func(c *call) int { return strings.Compare(strings.ToLower(c.text(0)), strings.ToLower(c.text(1))) }),
	"seq":                 firstCode,
	"dcount": counting(func(c *call) int {
		return min(len(c.text(0)), 1) * (strings.Count(c.text(0), c.text(1)) + 1)
	}),
}

func change(c *call) string { return replace(c.text(0), c.text(1), c.text(2)) }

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
	"nulltovalue": func(c *call) value.Value { return orElse(c.args[0], c.args[1]) },
	"nulltozero":  func(c *call) value.Value { return orElse(c.args[0], value.Int(0)) },
	"nulltoempty": func(c *call) value.Value { return orElse(c.args[0], value.Text("")) },
	"min":         extreme(-1),
	"max":         extreme(1),
	"abs":         abs,
	"fabs":        abs,
	"checksum":    checksum,
	"alpha":       consisting(unicode.IsLetter),
	"alnum":       consisting(func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }),
	"mod":         mod,
	"ceil":        unary((*apd.Context).Ceil),
	"floor":       unary((*apd.Context).Floor),
	"neg":         unary((*apd.Context).Neg),
	"sqrt":        unary((*apd.Context).Sqrt),
	"pwr":         binary((*apd.Context).Pow),
	"div":         binary((*apd.Context).QuoInteger),
	"asinteger":   wholePart,
	"int":         wholePart,
	"exp":         oracleNumbers["exp"],
	"ln":          oracleNumbers["ln"],
	"log10":       unary((*apd.Context).Log10),
	"bitand":      oracleNumbers["bitand"],

	"stringtodecimal":  firstNumber,
	"decimaltodecimal": firstNumber,
	"decimaltodfloat":  firstNumber,
	"dfloattodecimal":  firstNumber,
	"asdouble":         firstNumber,
	"asfloat":          firstNumber,
	"num":              isNumber,
	"isvalid":          isValid,
	"isvaliddate":      validAs("date"),
	"isvalidtimestamp": validAs("timestamp"),
}

func isNumber(c *call) value.Value {
	_, err := c.args[0].AsNumber()
	return value.Bool(err == nil || strings.Trim(c.text(0), " ") == "")
}

func wholePart(c *call) value.Value { return c.check(value.Round(c.args[0], 0, apd.RoundDown)) }

func validAs(kind string) definition {
	return func(c *call) value.Value {
		c.args = []value.Value{value.Text(kind), c.args[0]}
		return isValid(c)
	}
}

func consisting(of func(rune) bool) definition {
	return func(c *call) value.Value { return value.Bool(c.text(0) != "" && strings.TrimFunc(c.text(0), of) == "") }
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
		_, err = c.maskOf(c.textOr(2, datemask.StageDate), program.DataStage).parse(c.text(1), c.now())
	case strings.HasPrefix(kind, "timestamp"):
		_, err = c.maskOf(c.textOr(2, datemask.StageTimestamp), program.DataStage).parse(c.text(1), c.now())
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
