package lower

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

// charset is a character set of Oracle's.
type charset struct {
	// java is its name in Hive. It is empty if the user has not given one.
	java string
	// width is the bytes of every character beyond ASCII, or 0 if they vary.
	width int
	// unicodeOrder says that its bytes sort as those of UTF-8 do.
	unicodeOrder bool
}

var (
	utf8Charset = charset{java: "UTF-8", unicodeOrder: true}
	// nationalCharset is AL16UTF16, the default for NCHAR and NVARCHAR2.
	nationalCharset = charset{java: "UTF-16BE", unicodeOrder: true}
)

// charsets are from the Globalization Support Guide, "Character Sets".
var charsets = map[string]charset{
	"al32utf8": utf8Charset, "utf8": {java: "CESU-8", unicodeOrder: true},
	"zhs16gbk": {java: "GBK", width: 2}, "zhs16cgb231280": {java: "GB2312", width: 2}, "zhs32gb18030": {java: "GB18030"},
	"zht16big5": {java: "Big5", width: 2}, "zht16mswin950": {java: "MS950", width: 2}, "zht16hkscs": {java: "MS950_HKSCS", width: 2},
	"ja16sjis": {java: "MS932"}, "ja16sjistilde": {java: "MS932"}, "ja16euc": {java: "EUC-JP"}, "ja16euctilde": {java: "EUC-JP"},
	"ko16mswin949": {java: "MS949", width: 2}, "ko16ksc5601": {java: "EUC-KR", width: 2},
	"us7ascii": {"US-ASCII", 1, true}, "we8iso8859p1": {"ISO-8859-1", 1, true},
	"we8iso8859p15": singleByte("ISO-8859-15"), "ee8iso8859p2": singleByte("ISO-8859-2"), "cl8iso8859p5": singleByte("ISO-8859-5"),
	"ar8iso8859p6": singleByte("ISO-8859-6"), "el8iso8859p7": singleByte("ISO-8859-7"), "iw8iso8859p8": singleByte("ISO-8859-8"),
	"we8iso8859p9": singleByte("ISO-8859-9"), "cl8koi8r": singleByte("KOI8-R"), "th8tisascii": singleByte("TIS-620"),
	"ee8mswin1250": singleByte("windows-1250"), "cl8mswin1251": singleByte("windows-1251"), "we8mswin1252": singleByte("windows-1252"),
	"el8mswin1253": singleByte("windows-1253"), "tr8mswin1254": singleByte("windows-1254"), "iw8mswin1255": singleByte("windows-1255"),
	"ar8mswin1256": singleByte("windows-1256"), "blt8mswin1257": singleByte("windows-1257"), "vn8mswin1258": singleByte("windows-1258"),
}

func singleByte(java string) charset { return charset{java: java, width: 1} }

// CheckCharset says what is wrong with the name of a character set.
func CheckCharset(name string) error {
	if _, known := charsets[strings.ToLower(name)]; !known {
		return fmt.Errorf("%q is none of these character sets: %s", name, strings.Join(slices.Sorted(maps.Keys(charsets)), ", "))
	}
	return nil
}

func (l *lowerer) databaseCharset() charset {
	return charsets[strings.ToLower(l.options.Oracle.Charset)]
}

// charsetOf gives the character set in which Oracle holds a text. If that matters and is not known, it says so with the
// code, and assumes UTF-8.
func (c *call) charsetOf(e program.Expr, text value, code finding.Code) charset {
	switch given := c.databaseCharset(); {
	case program.TypeOf(e).Measure == program.NationalCharacters:
		return nationalCharset
	case text.isASCII():
	case given.java != "":
		return given
	default:
		c.reportAbout(finding.Subject{Kind: finding.Setting, Name: finding.Charset}, code,
			"%s works on the bytes of the database's character set; UTF-8 is assumed", strings.ToUpper(c.node.Name))
	}
	return utf8Charset
}

// encoded gives a text's bytes, for a function that takes a string's to be UTF-8.
func (l *lowerer) encoded(text value, in charset) value {
	if in == utf8Charset {
		return text
	}
	return l.strict(shape{kind: program.BinaryType}, "encode({1}, {2})", l.clean(text), textConstant(in.java))
}

func (l *lowerer) byteLength(text value, in charset) value {
	switch text.empty = neverEmpty; {
	case in.width == 1:
		return l.strict(smallInt(intDigits), "length({1})", text)
	case in == utf8Charset:
		return l.strict(smallInt(intDigits), "octet_length({1})", text)
	}
	// OCTET_LENGTH would read the bytes as UTF-8.
	return l.strict(smallInt(intDigits), "length({1})", l.encoded(text, in))
}

func (v value) isASCII() bool {
	return v.ascii || v.null || !v.isUnknown() && !v.legacy().IsText()
}

func isASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII })
}

// sortable gives text in a form that Hive orders as Oracle orders the bytes of the database's character set.
func (l *lowerer) sortable(v value) value {
	if !l.sortsOtherwise(v) {
		return v
	}
	return l.asSortKey(v)
}

func (l *lowerer) sortsOtherwise(v value) bool {
	in := l.databaseCharset()
	return in.java != "" && !in.unicodeOrder && v.legacy().IsText() && v.measure != program.NationalCharacters && !v.isASCII() &&
		(v.readsRow || v.text != nil)
}

func (l *lowerer) asSortKey(text value) value {
	return l.strict(filledText, "hex({1})", l.encoded(text, l.databaseCharset()))
}

func (l *lowerer) fromSortKey(key value, result shape) value {
	text := l.strict(result, "decode(unhex({1}), {2})", key, textConstant(l.databaseCharset().java))
	text.ascii = false
	return text
}

// padded gives a CHAR the blanks that it may have lost on its way into Hive.
func (l *lowerer) padded(v value) value {
	if !v.unpadded {
		return v
	}
	return l.pad(v, program.Type{Precision: v.width, Measure: v.measure})
}

// pad fills text that is not too long for a CHAR up with blanks.
func (l *lowerer) pad(text value, to program.Type) value {
	result := text.shape
	result.kind, result.width, result.measure, result.unpadded = program.CharType, to.Precision, to.Measure, false
	if result.empty == emptyIsNull {
		result.empty = neverEmpty
	}
	in, width := l.databaseCharset(), intConstant(to.Precision)
	switch byCharacter := to.Measure != program.Bytes || to.Precision == 1 || in.width == 1 || text.isASCII(); {
	case to.Precision == 1 && text.width == 1 && text.empty == neverEmpty && !text.unpadded:
		return text.as(program.CharType)
	case byCharacter && text.text != nil && text.width <= to.Precision:
		return textConstant(*text.text + strings.Repeat(" ", to.Precision-text.width)).as(program.CharType)
	case byCharacter:
		return l.strict(result, "rpad({1}, {2}, ' ')", l.clean(text), width)
	case in.java != "":
		length := l.byteLength(l.strict(stageText, "rtrim({1})", text), in)
		return l.strict(result, "concat(rtrim({1}), space({2} - {3}))", l.clean(text), width, length)
	}
	// ASCII, and text that is full already, are the same in every character set.
	padded := l.strict(result, "concat({1}, space({2} - octet_length({3})))", l.clean(text), width, text)
	padded.inputs, padded.name = l.clean(text).nullInputs(), text.name
	certain := hql.Format("coalesce(octet_length({1}) >= {2} or octet_length({1}) = length({1}), true)", text.sql, width.sql)
	problem := text.describe() + " cannot be padded until scd2hive.yaml gives oracle.charset"
	if text.landedIn != nil && text.width == to.Precision {
		text.landedIn.check(hql.ValueCheck{Fails: hql.Format("not {1}", certain), Value: text.sql, Problem: problem})
		return padded
	}
	return l.insistShowing(padded, certain, problem, text.sql)
}

// cuttable stops the load where a cast would cut text that is not ASCII by its bytes.
func (l *lowerer) cuttable(text value, to program.Type) value {
	in := l.databaseCharset()
	if to.Precision == 0 || to.Measure != program.Bytes || in.width == 1 || text.isASCII() ||
		text.width > 0 && text.width <= to.Precision && text.measure == program.Bytes {
		return text
	}
	problem := fmt.Sprintf("text that is not ASCII would be cut to %d bytes", to.Precision)
	if text = l.settle(text); in.java == "" {
		in, problem = utf8Charset, "give oracle.charset in scd2hive.yaml, to count the bytes of text"
	}
	fits := hql.Format("coalesce({2} <= {3} or {2} = length({1}), true)", text.sql, l.byteLength(text, in).sql, intConstant(to.Precision).sql)
	return l.insistShowing(text, fits, problem, text.sql)
}
