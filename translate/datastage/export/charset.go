package export

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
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

// encodingNamed returns nil for an unknown name.
func encodingNamed(name string) encoding.Encoding {
	enc, _ := htmlindex.Get(firstOf(charsetAliases[strings.ToLower(name)], name))
	return enc
}

// charset decodes the values of a DSX file as --encoding says, or else as its header does.
type charset struct {
	// named is the set in the header. It is nil if the name is unknown, which matters only beyond ASCII.
	name         string
	named, given encoding.Encoding
	// doubt says why a value may have come out garbled.
	doubt string
}

func (c *charset) setHeader(name string) { c.name, c.named = name, encodingNamed(name) }

func (c *charset) decode(raw []byte) (string, error) {
	if isASCII(raw) {
		return string(raw), nil
	}
	enc, source := c.named, firstOf(c.name, "UTF-8")
	if c.given != nil {
		enc, source = c.given, "the set that --encoding names"
	}
	if enc == nil {
		return "", fmt.Errorf("the header names the unknown character set %q: name the file's with --encoding", c.name)
	}
	text, err := enc.NewDecoder().Bytes(raw)
	switch {
	case err != nil || bytes.ContainsRune(text, utf8.RuneError):
		return "", fmt.Errorf("the text is not valid in %s: name the file's character set with --encoding", source)
	case GarblesUTF8(raw, enc):
		c.doubt = "its text was read in " + source + ", but looks like UTF-8"
	case enc != c.named && enc != unicode.UTF8 && c.name != "":
		c.doubt = "its text was read as --encoding says, but the header names " + c.name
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
