package lower

import (
	"fmt"
	"strings"
)

// numberMask is an Oracle number format (SQL Language Reference, "Number Format Models").
type numberMask struct {
	// whole holds 9, 0 and commas; fraction holds 9 and 0.
	whole, fraction string
	point           bool
	bare, dollar    bool
	sign            signStyle
}

type signStyle uint8

const (
	leadingMinus signStyle = iota
	leadingSign
	trailingSign
	trailingMinus
)

func parseNumberMask(text string) (numberMask, error) {
	var mask numberMask
	rest := strings.NewReplacer("D", ".", "G", ",").Replace(strings.ToUpper(text))
	rest, mask.bare = strings.CutPrefix(rest, "FM")
	switch {
	case strings.HasPrefix(rest, "S"):
		rest, mask.sign = rest[1:], leadingSign
	case strings.HasSuffix(rest, "S"):
		rest, mask.sign = rest[:len(rest)-1], trailingSign
	case strings.HasSuffix(rest, "MI"):
		rest, mask.sign = rest[:len(rest)-2], trailingMinus
	}
	rest, mask.dollar = strings.CutPrefix(rest, "$")
	mask.whole, mask.fraction, mask.point = strings.Cut(rest, ".")
	if strings.Trim(mask.whole, "90,") != "" || strings.Trim(mask.fraction, "90") != "" || mask.digits() == 0 || mask.digits() > maxDigits {
		return mask, fmt.Errorf("the number format %q", text)
	}
	return mask, nil
}

func (m numberMask) digits() int { return len(m.whole) - strings.Count(m.whole, ",") + len(m.fraction) }

func (m numberMask) width() int {
	width := 1 + len(m.whole) + len(m.fraction)
	for _, present := range []bool{m.point, m.dollar} {
		if present {
			width++
		}
	}
	return width
}

// formatNumber is TO_CHAR of a number. It works on the digits, since format_number follows the server's locale.
func (l *lowerer) formatNumber(number value, mask numberMask) value {
	number = l.settle(number)
	if number.hive.isFloat() {
		number = l.settle(l.narrow(number, hiveNumber))
	}
	rounded := l.round(number, len(mask.fraction))
	units := l.settle(l.multiply(l.strict(rounded.shape, "abs({1})", rounded), numberConstant(powerOfTen(len(mask.fraction)))))
	digits := l.digitText(l.convert(units, shape{kind: units.kind, hive: decimal(maxDigits, 0), whole: units.whole}))
	text := l.signed(l.laidOut(digits, mask), number, mask)
	if !mask.bare {
		text = l.strict(filledText, "lpad({1}, {2}, ' ')", text, intConstant(mask.width()))
	}
	if rounded.whole <= mask.digits()-len(mask.fraction) {
		return text
	}
	return l.strict(filledText, "case when length({1}) > {2} then {3} else {4} end",
		digits, intConstant(mask.digits()), textConstant(strings.Repeat("#", mask.width())), text)
}

// laidOut puts the separators among the digits, and drops the zeros that stand on a 9.
func (l *lowerer) laidOut(digits value, mask numberMask) value {
	edit := func(text value, pattern, replacement string) value {
		return l.strict(filledText, "regexp_replace({1}, {2}, {3})", text, textConstant(pattern), textConstant(replacement))
	}
	text := l.strict(filledText, "lpad({1}, {2}, '0')", digits, intConstant(mask.digits()))
	if mask.point || strings.Contains(mask.whole, ",") {
		var pattern string
		var groups []string
		for i, group := range strings.Split(mask.whole, ",") {
			pattern, groups = pattern+fmt.Sprintf("(.{%d})", len(group)), append(groups, fmt.Sprintf("$%d", i+1))
		}
		replacement := strings.Join(groups, ",")
		if mask.point {
			pattern, replacement = pattern+"(.*)", replacement+fmt.Sprintf(".$%d", len(groups)+1)
		}
		text = edit(text, "^"+pattern, replacement)
	}
	leading := len(mask.whole) - len(strings.TrimLeft(mask.whole, "9,"))
	if mask.fraction == "" {
		leading = min(leading, len(mask.whole)-1)
	}
	if leading > 0 {
		text = edit(text, fmt.Sprintf("^[0,]{1,%d}", leading), "")
	}
	if trailing := len(mask.fraction) - len(strings.TrimRight(mask.fraction, "9")); mask.bare && trailing > 0 {
		text = edit(edit(text, fmt.Sprintf("0{1,%d}$", trailing), ""), `^\.$`, "0.")
	}
	return text
}

func (l *lowerer) signed(text, number value, mask numberMask) value {
	positive := "+"
	switch {
	case mask.sign == trailingMinus && !mask.bare:
		positive = " "
	case mask.sign == trailingMinus, mask.sign == leadingMinus:
		positive = ""
	}
	sign := l.strict(stageText, "case when {1} < 0 then '-' else {2} end", number, textConstant(positive))
	parts := []value{text}
	if mask.dollar {
		parts = []value{textConstant("$"), text}
	}
	if mask.sign == leadingMinus || mask.sign == leadingSign {
		return l.strictConcat(append([]value{sign}, parts...))
	}
	return l.strictConcat(append(parts, sign))
}

// parseNumber is TO_NUMBER with a format. It takes text with more digits than the format has.
func (l *lowerer) parseNumber(text value, mask numberMask) value {
	name := text.name
	if mask.dollar || strings.Contains(mask.whole, ",") {
		text = l.strict(text.shape, "translate({1}, ',$', '')", text)
	}
	if mask.sign == trailingSign || mask.sign == trailingMinus {
		text = l.strict(text.shape, "regexp_replace({1}, '^ *(.*)([-+])$', '$2$1')", text)
	}
	text.name = name
	return l.asNumber(text)
}
