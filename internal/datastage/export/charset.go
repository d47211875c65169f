package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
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

// charset decodes the values of a DSX file.
type charset struct {
	name    string
	decoder *encoding.Decoder // nil if the name is unknown, which matters only beyond ASCII
}

func charsetNamed(name string) charset {
	enc, err := htmlindex.Get(firstOf(charsetAliases[strings.ToLower(name)], name))
	if err != nil {
		return charset{name: name}
	}
	return charset{name, enc.NewDecoder()}
}

func (c charset) decode(raw []byte) (string, error) {
	if isASCII(raw) {
		return string(raw), nil
	}
	if c.decoder == nil {
		return "", fmt.Errorf("the header names the unknown character set %q: name the file's with --encoding", c.name)
	}
	text, err := c.decoder.Bytes(raw)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return "", fmt.Errorf("the text is not valid %s: name the file's character set with --encoding", firstOf(c.name, "UTF-8"))
	}
	return string(text), nil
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
