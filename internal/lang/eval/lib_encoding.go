package eval

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"math"
	"net/url"
	"strings"
)

func globalFunction(name string) func(*call) any {
	switch name {
	case "parseInt":
		return parseInt
	case "parseFloat":
		return parseFloat
	case "isNaN":
		return func(c *call) any { return math.IsNaN(c.num(0)) }
	case "isFinite":
		return func(c *call) any { return finite(c.num(0)) }
	case "structuredClone":
		return func(c *call) any { return c.structuredClone(c.arg(0)) }
	case "encodeURIComponent":
		return func(c *call) any { return c.percentEncode("") }
	case "encodeURI":
		return func(c *call) any { return c.percentEncode(";/?:@&=+$,#") }
	case "decodeURIComponent":
		return func(c *call) any {
			text, err := url.PathUnescape(c.str(0))
			if err != nil {
				panic(c.raise("URIError", c.span, "malformed escape in a URI"))
			}
			return strings.ToValidUTF8(text, "\uFFFD")
		}
	case "btoa":
		return func(c *call) any { return c.encode(c.decode(c.str(0), "latin1"), "base64") }
	case "atob":
		return func(c *call) any { return c.encode(c.decode(c.str(0), "base64"), "latin1") }
	}
	return nil
}

func (c *call) percentEncode(reserved string) string {
	var b strings.Builder
	for _, char := range []byte(c.str(0)) {
		letter := char|0x20 >= 'a' && char|0x20 <= 'z'
		if letter || strings.IndexByte("0123456789-_.!~*'()", char) >= 0 || strings.IndexByte(reserved, char) >= 0 {
			b.WriteByte(char)
		} else {
			fmt.Fprintf(&b, "%%%02X", char)
		}
		c.checkGrowth(&b)
	}
	return b.String()
}

// A buffer is as much of Node's Buffer as changes a text's encoding.
type buffer struct{ bytes string }

func (*buffer) Describe() string { return "a Buffer" }

func newBuffer(c *call) any {
	if !is[string](c.arg(0)) {
		panic(c.typeError(c.span, "Buffer.from takes a string here, not %s", describe(c.arg(0))))
	}
	return &buffer{c.decode(c.str(0), c.arg(1).Str())}
}

func bufferMethods() map[string]func(*call) any {
	return map[string]func(*call) any{
		"toString": func(c *call) any { return c.encode(c.this.Data.(*buffer).bytes, c.arg(0).Str()) },
	}
}

func (c *call) decode(text, encoding string) string {
	c.spend(len(text) / 16)
	var bytes []byte
	var err error
	switch strings.ToLower(encoding) {
	case "", "utf8", "utf-8", "ascii":
		return text
	case "base64", "base64url":
		bytes, err = base64.RawStdEncoding.DecodeString(strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(text))
	case "hex":
		bytes, err = hex.DecodeString(text)
	case "latin1", "binary":
		for _, r := range text {
			bytes = append(bytes, byte(r))
			if r > 0xFF {
				panic(c.typeError(c.span, "text holds a character beyond Latin-1").hint(`write Buffer.from(text).toString("base64")`))
			}
		}
	default:
		panic(c.typeError(c.span, "unknown encoding %q", encoding))
	}
	if err != nil {
		panic(c.typeError(c.span, "text is not valid %s", encoding))
	}
	return string(bytes)
}

func (c *call) encode(bytes, encoding string) string {
	c.spend(len(bytes) / 16)
	switch strings.ToLower(encoding) {
	case "", "utf8", "utf-8", "ascii":
		return strings.ToValidUTF8(bytes, "\uFFFD")
	case "base64":
		return base64.StdEncoding.EncodeToString([]byte(bytes))
	case "base64url":
		return base64.RawURLEncoding.EncodeToString([]byte(bytes))
	case "hex":
		return hex.EncodeToString([]byte(bytes))
	case "latin1", "binary":
		var b strings.Builder
		for i := range len(bytes) {
			b.WriteRune(rune(bytes[i]))
		}
		return b.String()
	}
	panic(c.typeError(c.span, "unknown encoding %q", encoding))
}
