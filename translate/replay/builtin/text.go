package builtin

import (
	"slices"
	"strings"
	"unicode"

	"scd2hive/translate/replay/value"
)

var oracleText = map[string]definition{
	"upper":   recase(strings.ToUpper),
	"lower":   recase(strings.ToLower),
	"initcap": recase(initcap),
	"concat":  func(c *call) value.Value { return value.Varchar(c.text(0) + c.text(1)) },
	"length":  func(c *call) value.Value { return value.Int(len(c.runes(0))) },
	"lengthb": func(c *call) value.Value { return value.Int(len(c.text(0))) },
	"trim":    trim(strings.Trim),
	"ltrim":   trim(strings.TrimLeft),
	"rtrim":   trim(strings.TrimRight),
	"substr":  substr,
	"instr":   instr,
	"lpad":    pad(func(text, filler string) string { return filler + text }),
	"rpad":    pad(func(text, filler string) string { return text + filler }),
	"chr":     func(c *call) value.Value { return value.Text(string(rune(c.int(0)))) },
	"ascii":   firstCode,
	"reverse": func(c *call) value.Value {
		runes := c.runes(0)
		slices.Reverse(runes)
		return value.Varchar(string(runes))
	},
	"replace":        func(c *call) value.Value { return value.Varchar(replace(c.text(0), c.text(1), c.text(2))) },
	"translate":      func(c *call) value.Value { return value.Varchar(translate(c.text(0), c.runes(1), c.runes(2))) },
	"nls_upper":      recase(strings.ToUpper),
	"nls_lower":      recase(strings.ToLower),
	"substrb":        substrb,
	"instrb":         counting(func(c *call) int { return occurrence(c.octets(0), c.octets(1), c.intOr(2, 1), c.intOr(3, 1)) }),
	"to_single_byte": func(c *call) value.Value { return value.Varchar(strings.Map(singleByte, c.text(0))) },
	"to_clob":        toChar,
	"to_nchar":       toChar,
}

func recase(change func(string) string) definition {
	return func(c *call) value.Value {
		if c.args[0].Kind() == value.CharKind {
			return value.Char(change(c.text(0)))
		}
		return value.Varchar(change(c.text(0)))
	}
}

func initcap(text string) string {
	inWord := false
	return strings.Map(func(r rune) rune {
		first := !inWord
		if inWord = unicode.IsLetter(r) || unicode.IsDigit(r); first {
			return unicode.ToUpper(r)
		}
		return unicode.ToLower(r)
	}, text)
}

// firstCode reads the first character's bytes in UTF-8 as one number.
func firstCode(c *call) value.Value {
	code := 0
	for _, b := range []byte(slice(c.runes(0), 0, 1)) {
		code = code<<8 | int(b)
	}
	return value.Int(code)
}

func trim(cut func(text, set string) string) definition {
	return func(c *call) value.Value { return value.Varchar(cut(c.text(0), c.textOr(1, " "))) }
}

// slice returns up to count characters from a position that counts from 0.
func slice(runes []rune, from, count int) string {
	if from < 0 || from >= len(runes) || count <= 0 {
		return ""
	}
	return string(runes[from:min(len(runes), from+count)])
}

func substr(c *call) value.Value { return value.Varchar(c.part(c.runes(0))) }

// part is what the position and length of a SUBSTR pick.
func (c *call) part(runes []rune) string {
	position := c.int(1)
	from := max(position-1, 0)
	if position < 0 {
		from = len(runes) + position
	}
	return slice(runes, from, c.intOr(2, len(runes)))
}

func instr(c *call) value.Value {
	return value.Int(occurrence(c.runes(0), c.runes(1), c.intOr(2, 1), c.intOr(3, 1)))
}

// occurrence returns the position of the nth match, searching backwards from a negative start, or 0.
func occurrence(text, part []rune, start, nth int) int {
	at, step := start-1, 1
	if start < 0 {
		at, step = len(text)+start, -1
	}
	for ; at >= 0 && at < len(text); at += step {
		if at+len(part) <= len(text) && slices.Equal(text[at:at+len(part)], part) {
			if nth--; nth == 0 {
				return at + 1
			}
		}
	}
	return 0
}

func pad(join func(text, filler string) string) definition {
	return func(c *call) value.Value {
		text, room, pattern := c.text(0), c.size(1), []rune(c.textOr(2, " "))
		for at, r := range text {
			if cells(r) > room {
				return value.Varchar(join(text[:at], strings.Repeat(" ", room)))
			}
			room -= cells(r)
		}
		var filler []rune
		for i := 0; i < room && len(pattern) > 0; i++ {
			filler = append(filler, pattern[i%len(pattern)])
		}
		return value.Varchar(join(text, string(filler)))
	}
}

// cells is the width of a character on a screen.
func cells(r rune) int {
	if r >= 0x2E80 && r <= 0xD7A3 || r >= 0xF900 && r <= 0xFAFF || r >= '！' && r <= '｠' || r >= '￠' && r <= '￦' {
		return 2
	}
	return 1
}

func singleByte(r rune) rune {
	switch {
	case r == '\u3000':
		return ' '
	case r >= '！' && r <= '～':
		return r - '！' + '!'
	}
	return r
}

// octets gives each byte of a text as a rune, so that positions count bytes.
func (c *call) octets(i int) []rune {
	var runes []rune
	for _, b := range []byte(c.text(i)) {
		runes = append(runes, rune(b))
	}
	return runes
}

// substrb gives a blank for each byte of a character that is cut.
func substrb(c *call) value.Value {
	var piece []byte
	for _, b := range c.part(c.octets(0)) {
		piece = append(piece, byte(b))
	}
	return value.Varchar(strings.ReplaceAll(string([]rune(string(piece))), string(unicode.ReplacementChar), " "))
}

func replace(text, old, with string) string {
	if old == "" || len(text) > maxText {
		return text
	}
	return strings.ReplaceAll(text, old, with)
}

func translate(text string, from, to []rune) string {
	return strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case i < len(to):
			return to[i]
		}
		return -1
	}, text)
}

// Matches is LIKE. escape is empty if there is none.
func Matches(text, pattern, escape string) bool {
	runes, wanted := []rune(text), []rune(pattern)
	// reached[i] says that the pattern so far can match the first i characters.
	reached := make([]bool, len(runes)+1)
	reached[0] = true
	for p := 0; p < len(wanted); p++ {
		literal := string(wanted[p]) == escape && p+1 < len(wanted)
		if literal {
			p++
		}
		if wanted[p] == '%' && !literal {
			for i := range runes {
				reached[i+1] = reached[i+1] || reached[i]
			}
			continue
		}
		for i, r := range slices.Backward(runes) {
			reached[i+1] = reached[i] && (r == wanted[p] || wanted[p] == '_' && !literal)
		}
		reached[0] = false
	}
	return reached[len(runes)]
}
