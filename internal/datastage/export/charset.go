package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
)

// charsetAliases are the names in export headers that the encoding standard spells otherwise.
var charsetAliases = map[string]string{
	"":        "utf-8",
	"english": "windows-1252",
	"ms1252":  "windows-1252",
	"cp874":   "windows-874",
	"cp932":   "shift_jis",
	"cp936":   "gbk",
	"ms936":   "gbk",
	"cp949":   "euc-kr",
	"cp950":   "big5",
	"cp54936": "gb18030",
	"cp65001": "utf-8",
}

// charset is a character set as a file or a user names it.
type charset struct {
	name    string
	decoder *encoding.Decoder // nil if the name is unknown, which matters only beyond ASCII
	// singleByte sets accept nearly any bytes, so that valid text is no sign that they are meant.
	singleByte bool
}

func charsetNamed(name string) charset {
	enc, _ := htmlindex.Get(firstOf(charsetAliases[strings.ToLower(name)], name))
	return charsetOf(name, enc)
}

func charsetOf(name string, enc encoding.Encoding) charset {
	if enc == nil {
		return charset{name: name}
	}
	_, singleByte := enc.(*charmap.Charmap)
	return charset{name, enc.NewDecoder(), singleByte}
}

func (c charset) decode(raw []byte) (text string, valid bool) {
	if c.decoder == nil {
		return "", false
	}
	decoded, err := c.decoder.Bytes(raw)
	return string(decoded), err == nil && !bytes.ContainsRune(decoded, utf8.RuneError)
}

// charsets decodes the values of a DSX file. One --encoding serves a whole folder, and headers can be wrong,
// so neither is believed over the other without a reason.
type charsets struct {
	header, given charset
	// doubt says what was chosen for a value that both read, but differently.
	doubt string
}

func (c *charsets) decode(raw []byte) (string, error) {
	if isASCII(raw) || c.isSurelyUTF8(raw) {
		return string(raw), nil
	}
	own, ownValid := c.header.decode(raw)
	given, givenValid := c.given.decode(raw)
	switch {
	case givenValid && (!ownValid || c.header.name == "" || given == own):
		return given, nil
	case givenValid && c.header.singleByte:
		c.doubt = "its text was read as --encoding says, and reads otherwise in " + c.header.name + ", which the header names"
		return given, nil
	case givenValid && !c.given.singleByte:
		c.doubt = "its text was read in " + c.header.name + ", which the header names, and reads otherwise as --encoding says"
		return own, nil
	case ownValid:
		return own, nil
	case c.header.decoder == nil:
		return "", fmt.Errorf("the header names the unknown character set %q: name the file's with --encoding", c.header.name)
	}
	return "", fmt.Errorf("the text is not valid %s: name the file's character set with --encoding", firstOf(c.header.name, "UTF-8"))
}

// isSurelyUTF8 spots a file that was converted after its export. Short text in a double-byte set can happen to be
// valid UTF-8, but then of characters that take two bytes.
func (c *charsets) isSurelyUTF8(raw []byte) bool {
	onlyWestern := c.header.singleByte && (c.given.decoder == nil || c.given.singleByte)
	return utf8.Valid(raw) && (onlyWestern || bytes.ContainsFunc(raw, func(r rune) bool { return utf8.RuneLen(r) >= 3 }))
}

func isASCII(raw []byte) bool {
	var all uint64
	for ; len(raw) >= 8; raw = raw[8:] {
		all |= binary.LittleEndian.Uint64(raw)
	}
	for _, b := range raw {
		all |= uint64(b)
	}
	return all&0x8080808080808080 == 0
}
