package eval

import (
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A buffer is bytes that cannot be changed: as much of Buffer and Uint8Array as measures and recodes text.
type buffer struct {
	bytes  string
	family *family
}

func (b *buffer) Describe() string { return "a " + b.family.name }

func (b *buffer) member(in *Interp, _ value.Value, key string, at source.Span) value.Value {
	i, isIndex := arrayIndex(key)
	switch {
	case key == "length", key == "byteLength":
		return value.Number(len(b.bytes))
	case isIndex && i < len(b.bytes):
		return value.Number(int(b.bytes[i]))
	case b.family == in.families.buffer && slices.ContainsFunc(bufferVerbs, func(verb string) bool { return strings.HasPrefix(key, verb) }):
		panic(in.lacks(at, "the member %s of a Buffer", key))
	}
	return value.Value{}
}

// bufferVerbs open the names of the many methods of Buffer that cantor lacks.
var bufferVerbs = []string{"read", "write", "swap", "compare", "copy", "equals", "includes", "indexOf", "lastIndexOf"}

func bufferGlobal() builtin {
	deprecated := func(c *call) any {
		panic(c.refuse(c.span, "write Buffer.from", "calling Buffer itself is not supported"))
	}
	isBuffer := func(c *call) any { return c.families.of(c.arg(0)) == c.families.buffer }
	return builtin{call: deprecated, new: deprecated, partial: true, statics: table(functions{
		"from":       func(c *call) any { return &buffer{c.bytesOf(c.arg(0)), c.families.buffer} },
		"byteLength": func(c *call) any { return len(c.bytesOf(c.arg(0))) },
		"isBuffer":   isBuffer,
		"concat": func(c *call) any {
			if c.arg(1).Defined() {
				panic(c.lacks(c.span, "the length argument of Buffer.concat"))
			}
			var all strings.Builder
			for part := range c.stream(c.arg(0), c.span) {
				if !is[*buffer](part) {
					panic(c.typeError(c.span, "Buffer.concat takes buffers, not %s", describe(part)))
				}
				all.WriteString(c.bytesOf(part))
				c.reserveText(all.Len())
				c.args = append(slices.Clip(c.args), part) // the result derives from each
			}
			return &buffer{all.String(), c.families.buffer}
		},
	})}
}

// bytesOf reads text in the encoding that the second argument names, or takes bytes as they are.
func (c *call) bytesOf(v value.Value) string {
	switch d := v.Data.(type) {
	case *buffer:
		return d.bytes
	case string:
		bytes, ok := c.decode(d, c.arg(1).Str())
		if !ok {
			// Node skips what it cannot read, and gives other bytes than were meant.
			panic(c.refuse(c.span, "", "text is not valid %s", c.arg(1).Str()))
		}
		return bytes
	case *value.Array:
		var bytes []byte
		for item := range c.stream(v, c.span) {
			bytes = append(bytes, byte(toInt32(c.number(item))))
		}
		return string(bytes)
	}
	if !v.Scalar() {
		panic(c.lacks(c.span, "making bytes of %s", describe(v)))
	}
	panic(c.typeError(c.span, "expected text or bytes, not %s", describe(v)))
}

func byteMethods() functions {
	reading := readingMethods()
	slice := func(c *call) any {
		b := c.this.Data.(*buffer)
		from := c.position(0, len(b.bytes), 0)
		return &buffer{b.bytes[from:max(from, c.position(1, len(b.bytes), len(b.bytes)))], b.family}
	}
	methods := functions{"slice": slice, "subarray": slice}
	for name := range strings.FieldsSeq("at every find findIndex forEach includes indexOf join lastIndexOf reduce reduceRight some toString") {
		methods[name] = reading[name]
	}
	return methods
}

func bufferMethods() functions {
	methods := byteMethods()
	methods["toString"] = func(c *call) any {
		bytes := c.this.Data.(*buffer).bytes
		to := max(0, min(c.int(2, len(bytes)), len(bytes)))
		from := max(0, min(c.int(1, 0), to))
		return c.encode(bytes[from:to], c.arg(0).Str())
	}
	methods["toJSON"] = func(c *call) any {
		return value.Record(value.F("type", c.result("Buffer")), value.F("data", c.result(c.iterate(c.this, c.span)))).Data
	}
	return methods
}

// The field gives each encoder and decoder an address, and so an identity, of its own.
type (
	textEncoder struct{ _ byte }
	textDecoder struct{ _ byte }
)

func (*textEncoder) Describe() string { return "a TextEncoder" }
func (*textDecoder) Describe() string { return "a TextDecoder" }

func encodeText(c *call) any {
	if !c.arg(0).Defined() {
		return &buffer{"", c.families.bytes}
	}
	return &buffer{c.str(0), c.families.bytes}
}

func newTextDecoder(c *call) any {
	isUTF8 := !c.arg(0).Defined() || slices.Contains([]string{"utf8", "utf-8"}, strings.ToLower(c.str(0)))
	if !isUTF8 || !c.arg(1).Empty() {
		panic(c.lacks(c.span, "a TextDecoder with options, or for anything but UTF-8,"))
	}
	return &textDecoder{}
}

func decodeText(c *call) any {
	if !is[*buffer](c.arg(0)) || !c.arg(1).Empty() {
		panic(c.lacks(c.span, "decoding anything but whole bytes"))
	}
	return strings.TrimPrefix(c.encode(c.bytesOf(c.arg(0)), "utf8"), source.BOM)
}

// decodeUTF8 puts U+FFFD for each malformed sequence, as the Encoding Standard counts them.
func decodeUTF8(bytes string) string {
	text, _ := unicode.UTF8.NewDecoder().String(bytes) // it replaces, and never fails
	return text
}

var base64Cleaner = strings.NewReplacer("-", "+", "_", "/", " ", "", "\t", "", "\n", "", "\r", "")

// decode returns the bytes that text stands for, and whether it is valid in that encoding.
func (c *call) decode(text, encoding string) (string, bool) {
	c.spend(len(text) / 16)
	var bytes []byte
	var err error
	switch strings.ToLower(encoding) {
	case "", "utf8", "utf-8":
		return text, true
	case "base64", "base64url":
		bytes, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(base64Cleaner.Replace(text), "="))
	case "hex":
		bytes, err = hex.DecodeString(text)
	case "latin1", "binary", "ascii":
		for _, r := range text {
			if r > 0xFF {
				return "", false
			}
			bytes = append(bytes, byte(r))
		}
	default:
		panic(c.lacks(c.span, "the encoding %q", encoding))
	}
	return string(bytes), err == nil
}

func (c *call) encode(bytes, encoding string) string {
	c.spend(len(bytes) / 16)
	mask := byte(0xFF)
	switch strings.ToLower(encoding) {
	case "", "utf8", "utf-8":
		return decodeUTF8(bytes)
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(bytes))
	case "base64url":
		return base64.RawURLEncoding.EncodeToString([]byte(bytes))
	case "hex":
		return hex.EncodeToString([]byte(bytes))
	case "ascii":
		mask = 0x7F
	case "latin1", "binary":
	default:
		panic(c.lacks(c.span, "the encoding %q", encoding))
	}
	var b strings.Builder
	for i := range len(bytes) {
		b.WriteRune(rune(bytes[i] & mask))
	}
	return b.String()
}
