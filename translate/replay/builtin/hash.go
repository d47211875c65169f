package builtin

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"hash"
	"math"
	"strings"

	"scd2hive/translate/replay/value"
)

var digests = map[string]func() hash.Hash{"MD5": md5.New, "SHA1": sha1.New, "SHA256": sha256.New, "SHA384": sha512.New384, "SHA512": sha512.New}

// cryptoDigests are the algorithms of DBMS_CRYPTO, by number.
var cryptoDigests = map[int]string{2: "MD5", 3: "SHA1", 4: "SHA256", 5: "SHA384", 6: "SHA512"}

var oracleHashes = map[string]definition{
	"standard_hash":                func(c *call) value.Value { return c.digest(c.textOr(1, "SHA1"), c.bytes()) },
	"dbms_crypto.hash":             func(c *call) value.Value { return c.digest(cryptoDigests[c.int(1)], c.bytes()) },
	"dbms_obfuscation_toolkit.md5": func(c *call) value.Value { return c.digest("MD5", c.bytes()) },
	"dbms_crypto.hash_md5":         whole(2),
	"dbms_crypto.hash_sh1":         whole(3),
	"dbms_crypto.hash_sh256":       whole(4),
	"dbms_crypto.hash_sh384":       whole(5),
	"dbms_crypto.hash_sh512":       whole(6),

	"utl_raw.cast_to_raw":    func(c *call) value.Value { return value.Binary(c.bytes()) },
	"utl_i18n.string_to_raw": func(c *call) value.Value { return value.Binary(c.bytes()) },
	"rawtohex":               func(c *call) value.Value { return value.Text(value.Binary(c.bytes()).Text()) },
	"hextoraw": func(c *call) value.Value {
		raw, err := hex.DecodeString(c.text(0))
		return c.check(value.Binary(raw), err)
	},

	// These two have Oracle's range, but not its values.
	"ora_hash": func(c *call) value.Value {
		buckets := value.Int[int64](math.MaxUint32)
		if len(c.args) > 1 {
			buckets = c.check(value.Add(c.args[1], value.Int(1)))
		}
		c.args = []value.Value{value.Opaque("ora_hash", c.args...), buckets}
		return mod(c)
	},
	"dbms_random.value": func(c *call) value.Value {
		sum := value.Int(1)
		if len(c.args) == 2 {
			sum = c.check(value.Add(c.args[0], c.args[1]))
		}
		return c.check(value.Divide(sum, value.Int(2)))
	},
}

func whole(n int) definition {
	return func(*call) value.Value { return value.Int(n) }
}

// bytes returns what is hashed of the first argument. For a number or a date that is not Oracle's own encoding.
func (c *call) bytes() []byte {
	switch v := c.args[0]; {
	case v.IsNull():
		return nil
	case v.Kind() == value.BinaryKind:
		raw, err := hex.DecodeString(v.Text())
		c.fail(err)
		return raw
	}
	return []byte(c.args[0].Key())
}

func (c *call) digest(algorithm string, data []byte) value.Value {
	newDigest := digests[strings.ToUpper(algorithm)]
	if newDigest == nil {
		return c.fail(errUnknown)
	}
	digest := newDigest()
	digest.Write(data)
	return value.Binary(digest.Sum(nil))
}

// checksum has the form of the Checksum stage's value.
func checksum(c *call) value.Value {
	var data []byte
	for _, arg := range c.args {
		data = append(data, arg.Key()+"|"...)
	}
	return value.Text(strings.ToLower(c.digest("MD5", data).Text()))
}
