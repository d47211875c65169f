package lower

import (
	"strings"

	"scd2hive/hql"
	"scd2hive/translate/finding"
	"scd2hive/translate/program"
)

func oracleHashes() []function {
	return []function{
		{"STANDARD_HASH", takes(lazyArg, constantArg), standardHash, "Oracle's value for RAW, and for text in `oracle.charset`; NVARCHAR2 is UTF-16. For a number or date, a stand-in."},
		{"DBMS_CRYPTO.HASH", takes(lazyArg, intArg), cryptoHash, "Oracle's value for MD5, SHA-1 and SHA-2."},
		{"DBMS_CRYPTO.HASH_MD5 DBMS_CRYPTO.HASH_SH1 DBMS_CRYPTO.HASH_SH256 DBMS_CRYPTO.HASH_SH384 DBMS_CRYPTO.HASH_SH512", nil, cryptoConstant, ""},
		{"DBMS_OBFUSCATION_TOOLKIT.MD5", takes(lazyArg), toolkitHash, "Oracle's value, as RAW."},
		{"UTL_RAW.CAST_TO_RAW RAWTOHEX", takes(lazyArg), toRaw, "RAW is held as hexadecimal text, in upper case."},
		{"UTL_I18N.STRING_TO_RAW", takes(lazyArg, constantArg), toRaw, "For the character sets that `oracle.charset` takes."},
		{"HEXTORAW", takes(textArg), direct(rawBytes, "hex(unhex({1}))"), ""},
		{"ORA_HASH", takes(anyArg, numberArg), oraHash, "A stand-in, CRC-32: Oracle does not publish its own."},
		{"SYS_GUID", nil, standIn(rawBytes, "upper(replace(uuid(), '-', ''))"), "A random UUID."},
		{"DBMS_RANDOM.VALUE", takes(numberArg), randomValue, "Hive's `rand()`."},
		{"DBMS_RANDOM.RANDOM", nil, standIn(smallInt(intDigits+1), "cast(rand() * 4294967295 - 2147483648 as int)"), ""},
		{"USER", nil, standIn(filledText, currentUser), "The user who runs the load."},
		{"SYS_CONTEXT", takes(constantArg), sysContext, "USERENV only: the user or database where one is asked for, and otherwise `hive`."},
		{"USERENV", takes(constantArg), func(c *call) value { return c.userEnvironment(c.option(0, "")) }, ""},
	}
}

const currentUser = "upper(current_user())"

var digests = map[string]string{
	"MD5": "md5({1})", "SHA1": "sha1({1})", "SHA256": "sha2({1}, 256)", "SHA384": "sha2({1}, 384)", "SHA512": "sha2({1}, 512)",
}

// cryptoMethods are in the order of DBMS_CRYPTO's constants, which start with MD4.
var cryptoMethods = []string{2: "MD5", 3: "SHA1", 4: "SHA256", 5: "SHA384", 6: "SHA512"}

func cryptoConstant(c *call) value {
	method := strings.Replace(strings.ToUpper(strings.TrimPrefix(c.node.Name, "dbms_crypto.hash_")), "SH", "SHA", 1)
	for number, name := range cryptoMethods {
		if name == method {
			return intConstant(number)
		}
	}
	return c.unsupported("this method")
}

// hashed lowers what a hash is taken of, as something that Hive's digests take.
func (c *call) hashed() value {
	defer func(outer bool) { c.inHash = outer }(c.inHash)
	c.inHash = true
	e := c.node.Args[0]
	if inner, ok := e.(*program.Call); ok && inner.Name == "utl_raw.cast_to_raw" && len(inner.Args) == 1 {
		v := c.expr(inner.Args[0], program.BinaryType)
		if v.kind != program.BinaryType {
			v = c.spelled(v)
		}
		return c.bytesOf(inner.Args[0], v)
	}
	return c.bytesOf(e, c.expr(e, program.UnknownType))
}

func (c *call) bytesOf(e program.Expr, v value) value {
	switch {
	case v.kind == program.BinaryType:
		return c.strict(shape{kind: program.BinaryType}, "unhex({1})", v)
	case v.legacy().IsNumeric() || v.legacy().IsTemporal():
		c.report(finding.HashStandIn, "Oracle hashes its internal form of a %s; the hash of its text is written instead", v.legacy())
		return c.plainText(v)
	}
	if c.node.Name == "dbms_obfuscation_toolkit.md5" && e == c.node.Args[0] {
		e = nil // its parameter is a VARCHAR2
	}
	text := c.toOracle(c.spelled(v))
	return c.encoded(text, c.charsetOf(e, text, finding.AssumedUTF8))
}

func (c *call) digest(method string, bytes value) value {
	template, known := digests[strings.ToUpper(method)]
	if !known {
		return c.unsupported("this method")
	}
	return hexadecimal(c.strict(rawBytes, "upper("+template+")", bytes))
}

// hexadecimal marks digits that spell bytes. They need no check of their character set, which would repeat them.
func hexadecimal(digits value) value {
	digits.ascii = true
	return digits
}

// standardHash gives the hash of no bytes for NULL, as Oracle does.
func standardHash(c *call) value {
	bytes := c.hashed()
	if !bytes.notNull && bytes.kind == program.BinaryType {
		bytes = sure(c.build(bytes.shape, "coalesce({1}, unhex(''))", bytes))
	} else if !bytes.notNull {
		bytes = sure(c.build(stageText, "coalesce({1}, '')", bytes))
	}
	return c.digest(c.option(1, "SHA1"), bytes)
}

func cryptoHash(c *call) value {
	number, constant := c.args[1].integer()
	if !constant || number < 0 || number >= len(cryptoMethods) {
		return c.unsupported("this method")
	}
	return c.digest(cryptoMethods[number], c.clean(c.hashed()))
}

func toolkitHash(c *call) value {
	if c.hint != program.BinaryType && program.TypeOf(c.node.Args[0]).Kind != program.BinaryType {
		c.report(finding.HashStandIn, "the MD5 of text is 16 bytes that are not text; it is written in hexadecimal")
	}
	return c.digest("MD5", c.clean(c.hashed()))
}

func toRaw(c *call) value {
	result := rawBytes
	if c.node.Name == "rawtohex" {
		result = filledText
	}
	switch v := c.expr(c.node.Args[0], program.BinaryType); {
	case CheckCharset(c.option(1, "AL32UTF8")) != nil:
		return c.unsupported("the character set " + c.option(1, ""))
	case v.kind == program.BinaryType:
		return v.as(result.kind)
	case c.node.Name == "rawtohex" && (v.legacy().IsNumeric() || v.legacy().IsTemporal()):
		return c.unsupported("a number or date")
	default:
		text := c.clean(c.toOracle(c.spelled(v)))
		in, named := charsets[strings.ToLower(c.option(1, ""))]
		if !named {
			in = c.charsetOf(c.node.Args[0], text, finding.AssumedUTF8)
		}
		return hexadecimal(c.strict(result, "hex({1})", c.encoded(text, in)))
	}
}

// plainText spells a value in a way that is the same on every version of Hive, for a hash that is only a stand-in.
func (l *lowerer) plainText(v value) value {
	if v.legacy().IsTemporal() {
		return l.convert(l.asTimestamp(v), filledText)
	}
	v.rounded = false
	return l.clean(l.asText(v))
}

func oraHash(c *call) value {
	c.report(finding.HashStandIn, "ORA_HASH cannot be reproduced in Hive; CRC-32 is written in its place")
	hash := c.strict(shape{kind: program.NumberType, hive: hiveBigint, whole: 10}, "crc32({1})", c.plainText(c.args[0]))
	if len(c.args) == 1 {
		return hash
	}
	return c.remainder(hash, c.add(program.Add, c.args[1], intConstant(1)))
}

func standIn(result shape, text string) func(*call) value {
	return func(c *call) value {
		c.report(finding.StandIn, "%s is written as %s", strings.ToUpper(c.node.Name), text)
		return value{sql: hql.Format(text), shape: result, notNull: true, readsRow: true}
	}
}

func randomValue(c *call) value {
	if len(c.args) == 1 {
		return c.unsupported("one argument")
	}
	// Truncating keeps the value below 1.
	fraction := standIn(exactNumber(decimal(defaultScale, defaultScale)), "cast(floor(rand() * 1E10) / 1E10 as decimal(10,10))")(c)
	if len(c.args) == 0 {
		return fraction
	}
	return c.add(program.Add, c.args[0], c.multiply(fraction, c.add(program.Subtract, c.args[1], c.args[0])))
}

func sysContext(c *call) value {
	if !strings.EqualFold(c.option(0, ""), "USERENV") {
		return c.unsupported("an application's own context")
	}
	return c.userEnvironment(c.option(1, ""))
}

func (c *call) userEnvironment(name string) value {
	switch name = strings.ToUpper(name); {
	case strings.HasSuffix(name, "USER"):
		return standIn(filledText, currentUser)(c)
	case name == "CURRENT_SCHEMA":
		return standIn(filledText, "upper(current_database())")(c)
	case name == "SESSIONID" || name == "SID":
		return standIn(filledText, "'0'")(c)
	}
	return standIn(filledText, "'hive'")(c)
}
