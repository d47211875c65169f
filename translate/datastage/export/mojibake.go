package export

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// GarblesUTF8 reports whether raw is evidently UTF-8, and enc is not. Short text in a double-byte set can happen to be
// valid UTF-8, but then of characters that take two bytes.
func GarblesUTF8(raw []byte, enc encoding.Encoding) bool {
	if enc == nil || enc == unicode.UTF8 {
		return false
	}
	least := 3
	if _, singleByte := enc.(*charmap.Charmap); singleByte {
		least = 2
	}
	return utf8.Valid(raw) && bytes.ContainsFunc(raw, func(r rune) bool { return utf8.RuneLen(r) >= least })
}
