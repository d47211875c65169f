package builtin

import (
	"strings"

	"github.com/cockroachdb/apd/v3"

	"scd2hive/translate/replay/value"
)

var oracleNumbers = map[string]definition{
	"abs":   abs,
	"sign":  func(c *call) value.Value { return value.Int(c.number(0).Sign()) },
	"ceil":  unary((*apd.Context).Ceil),
	"floor": unary((*apd.Context).Floor),
	"sqrt":  unary((*apd.Context).Sqrt),
	"exp":   unary((*apd.Context).Exp),
	"ln":    ln,
	"power": binary((*apd.Context).Pow),
	"mod":   mod,
	"bitand": func(c *call) value.Value {
		return value.Int(c.int(0) & c.int(1))
	},
	"log": func(c *call) value.Value {
		// The last digits of the two logarithms are noise.
		const digits = 35
		base := ln(c)
		c.args = c.args[1:]
		return c.check(value.Round(c.check(value.Divide(ln(c), base)), digits, apd.RoundHalfUp))
	},
	"to_binary_double": toNumber,
	"to_binary_float":  toNumber,
	"to_number":        toNumber,
}

var ln = unary((*apd.Context).Ln)

func abs(c *call) value.Value {
	return c.check(value.Multiply(c.number(0), value.Int(c.number(0).Sign())))
}

func mod(c *call) value.Value {
	if c.number(1).Sign() == 0 {
		return c.number(0)
	}
	return binary((*apd.Context).Rem)(c)
}

func binary(operator value.Operator) definition {
	return func(c *call) value.Value { return c.check(value.Calculate(operator, c.args[0], c.args[1])) }
}

func unary(operator func(*apd.Context, *apd.Decimal, *apd.Decimal) (apd.Condition, error)) definition {
	return func(c *call) value.Value {
		return c.check(value.Calculate(func(context *apd.Context, result, x, _ *apd.Decimal) (apd.Condition, error) {
			return operator(context, result, x)
		}, c.args[0], value.Int(0)))
	}
}

func toNumber(c *call) value.Value {
	if len(c.args) > 2 || strings.Trim(strings.ToUpper(c.text(1)), "FMI90.,DGS$") != "" {
		return c.fail(errUnknown)
	}
	if len(c.args) == 1 {
		return c.number(0)
	}
	text := strings.TrimSuffix(strings.NewReplacer(",", "", "$", "").Replace(c.text(0)), "+")
	if digits, negative := strings.CutSuffix(text, "-"); negative {
		text = "-" + strings.TrimSpace(digits)
	}
	return c.check(value.Number(text))
}

// formatNumber is TO_CHAR with a mask of digits, separators, FM, $ and a sign.
func formatNumber(c *call, n value.Value, mask string) value.Value {
	mask, compact := strings.CutPrefix(strings.ToUpper(mask), "FM")
	if strings.HasPrefix(mask, "TM") {
		return value.Text(n.Text())
	}
	mask, signed := strings.CutPrefix(mask, "S")
	mask, signedLast := strings.CutSuffix(mask, "S")
	mask, trailing := strings.CutSuffix(mask, "MI")
	mask, dollar := strings.CutPrefix(strings.NewReplacer("D", ".", "G", ",").Replace(mask), "$")
	wholeMask, fractionMask, point := strings.Cut(mask, ".")
	if strings.Trim(wholeMask, "90,") != "" || strings.Trim(fractionMask, "90") != "" {
		return c.fail(errUnknown)
	}
	whole, fraction, _ := strings.Cut(strings.TrimPrefix(c.check(value.Round(n, len(fractionMask), apd.RoundHalfUp)).Text(), "-"), ".")
	width := len(mask) + 1
	if dollar {
		width++
	}
	text, fits := wholeDigits(whole, wholeMask, fractionMask != "")
	if !fits {
		return value.Text(strings.Repeat("#", width))
	}
	if point {
		least := len(fractionMask)
		if compact {
			least = strings.LastIndex(fractionMask, "0") + 1
		}
		text += "." + fraction + strings.Repeat("0", max(0, least-len(fraction)))
	}
	if compact && text == "." {
		text = "0."
	}
	if dollar {
		text = "$" + text
	}
	if text = withSign(text, n.Sign() < 0, signed || signedLast, trailing || signedLast); compact {
		return value.Text(strings.TrimSpace(text))
	}
	return value.Text(strings.Repeat(" ", max(0, width-len(text))) + text)
}

func withSign(text string, negative, signed, trailing bool) string {
	sign := ""
	switch {
	case negative:
		sign = "-"
	case signed:
		sign = "+"
	case trailing:
		sign = " "
	}
	if trailing {
		return text + sign
	}
	return sign + text
}

// wholeDigits lays the digits before the point into their mask, from the right.
func wholeDigits(digits, mask string, hasFraction bool) (text string, fits bool) {
	if hasFraction {
		digits = strings.TrimLeft(digits, "0")
	}
	zeros := strings.Index(mask, "0")
	for i := len(mask) - 1; i >= 0 && (digits != "" || zeros >= 0 && i >= zeros); i-- {
		switch {
		case mask[i] == ',':
			text = "," + text
		case digits == "":
			text = "0" + text
		default:
			digits, text = digits[:len(digits)-1], digits[len(digits)-1:]+text
		}
	}
	return text, digits == ""
}
