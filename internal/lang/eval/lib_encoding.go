package eval

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/value"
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
		return func(c *call) any { return c.structuredClone(c.arg(0), map[any]any{}) }
	case "encodeURIComponent":
		return func(c *call) any { return c.percentEncode("") }
	case "encodeURI":
		return func(c *call) any { return c.percentEncode(uriDelimiters) }
	case "decodeURIComponent":
		return func(c *call) any { return c.decodeURI("") }
	case "decodeURI":
		return func(c *call) any { return c.decodeURI(uriDelimiters) }
	case "btoa":
		return func(c *call) any { return c.recode("latin1", "base64") }
	case "atob":
		return func(c *call) any { return c.recode("base64", "latin1") }
	}
	return nil
}

// uriDelimiters give a URI its structure, so the functions for a whole one leave them as they are.
const uriDelimiters = ";/?:@&=+$,#"

func (c *call) recode(from, to string) string {
	text := c.str(0)
	bytes, ok := c.decode(text, from)
	urlSafe := from == "base64" && strings.ContainsAny(text, "-_")
	if !ok || urlSafe {
		invalid := c.raise("Error", c.span, "text is not valid %s", from).hint("Buffer.from(text).toString(encoding) takes any text")
		c.extra(invalid.value.Data).hidden.Set("name", value.String("InvalidCharacterError"))
		panic(invalid)
	}
	return c.encode(bytes, to)
}

// escapeAt returns the byte of the %XX that text starts with, if it does.
func escapeAt(text string) (byte, bool) {
	if len(text) < 3 || text[0] != '%' {
		return 0, false
	}
	char, err := hex.DecodeString(text[1:3])
	if err != nil {
		return 0, false
	}
	return char[0], true
}

// percentDecode returns the bytes of text, in which a malformed escape stays as it is.
func percentDecode(text string) string {
	bytes, _ := unescape(text, "")
	return bytes
}

func unescape(text, kept string) (bytes string, wellFormed bool) {
	var b strings.Builder
	wellFormed = true
	for i := 0; i < len(text); i++ {
		char, isEscape := escapeAt(text[i:])
		if isEscape && strings.IndexByte(kept, char) < 0 {
			b.WriteByte(char)
			i += 2
			continue
		}
		if text[i] == '%' && !isEscape {
			wellFormed = false
		}
		b.WriteByte(text[i])
	}
	return b.String(), wellFormed
}

func (c *call) decodeURI(kept string) string {
	encoded := c.str(0)
	c.spend(len(encoded) / 16)
	text, wellFormed := unescape(encoded, kept)
	if !wellFormed || !utf8.ValidString(text) {
		panic(c.raise("URIError", c.span, "malformed escape in a URI"))
	}
	return text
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
