package armexpr

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func stringFunctions() map[string]function {
	convert := func(f func(string) string) function {
		return function{1, 1, func(c *call) value.Value { return value.String(f(c.str(0))) }}
	}
	test := func(f func(s, part string) bool) function {
		return function{2, 2, func(c *call) value.Value {
			return value.Bool(f(strings.ToLower(c.str(0)), strings.ToLower(c.str(1))))
		}}
	}
	hash := func(f func(string) string) function {
		return function{1, many, func(c *call) value.Value { return value.String(f(strings.Join(c.strs(), "-"))) }}
	}
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	return map[string]function{
		"tolower": convert(strings.ToLower), "toupper": convert(strings.ToUpper), "trim": convert(strings.TrimSpace),
		"startswith": test(strings.HasPrefix), "endswith": test(strings.HasSuffix),
		"uniquestring": hash(uniqueString), "guid": hash(guid),
		"base64":          convert(encode),
		"datauri":         convert(func(s string) string { return "data:text/plain;charset=utf8;base64," + encode(s) }),
		"uricomponent":    convert(func(s string) string { return strings.ReplaceAll(url.QueryEscape(s), "+", "%20") }),
		"string":          {1, 1, func(c *call) value.Value { return value.String(display(c.args[0])) }},
		"json":            {1, 1, func(c *call) value.Value { return c.json(c.str(0)) }},
		"base64tostring":  {1, 1, func(c *call) value.Value { return value.String(c.base64()) }},
		"base64tojson":    {1, 1, func(c *call) value.Value { return c.json(c.base64()) }},
		"datauritostring": {1, 1, dataURIToString},
		"uricomponenttostring": {1, 1, func(c *call) value.Value {
			s, err := url.PathUnescape(c.str(0))
			if err != nil {
				return c.fail("the text has a malformed escape")
			}
			return value.String(s)
		}},
		"uri": {2, 2, uri}, "format": {1, many, format}, "substring": {1, 3, substring}, "padleft": {2, 3, padLeft},
		"replace": {3, 3, replace}, "split": {2, 2, split}, "join": {2, 2, join},
	}
}

func (c *call) base64() string {
	data, err := base64.StdEncoding.DecodeString(c.str(0))
	if err != nil {
		c.fail("the text is not base64")
	}
	return string(data)
}

func dataURIToString(c *call) value.Value {
	header, data, found := strings.Cut(c.str(0), ",")
	if !found || !strings.HasPrefix(header, "data:") {
		return c.fail("expected a data URI")
	}
	if strings.HasSuffix(header, ";base64") {
		c.args[0] = value.String(data)
		return value.String(c.base64())
	}
	text, err := url.PathUnescape(data)
	if err != nil {
		return c.fail("the text has a malformed escape")
	}
	return value.String(text)
}

func uri(c *call) value.Value {
	base, err := url.Parse(c.str(0))
	if err == nil && base.IsAbs() {
		if u, err := base.Parse(c.str(1)); err == nil {
			return value.String(u.String())
		}
	}
	return c.fail("expected an absolute URI and a relative one")
}

func format(c *call) value.Value {
	var b strings.Builder
	for rest := c.str(0); rest != ""; {
		switch {
		case b.Len() > maxSize:
			return c.tooLarge()
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			b.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '{':
			item, after, closed := strings.Cut(rest[1:], "}")
			place, style, _ := strings.Cut(item, ":")
			index, alignment, _ := strings.Cut(place, ",")
			i, err := strconv.Atoi(strings.TrimSpace(index))
			width, widthErr := strconv.ParseInt(cmp.Or(strings.TrimSpace(alignment), "0"), 10, 16)
			if !closed || err != nil || widthErr != nil || i < 0 || i >= len(c.args)-1 {
				return c.fail("a placeholder must be the position of an argument, such as {0}")
			}
			fmt.Fprintf(&b, "%*s", width, c.styled(c.args[i+1], style))
			rest = after
		default:
			b.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	return value.String(b.String())
}

// styled writes v in a .NET number format: D3, 000, X2 or N0.
func (c *call) styled(v value.Value, style string) string {
	n, whole := integer(v)
	if style == "" || v.Kind() != value.KindNumber {
		return display(v)
	}
	sign := ""
	digits := strconv.FormatInt(n, 10)
	if n < 0 {
		sign = "-"
		digits = digits[1:]
	}
	width, err := strconv.ParseUint("0"+style[1:], 10, 6)
	switch {
	case !whole || err != nil:
	case strings.Trim(style, "0") == "":
		return fmt.Sprintf("%s%0*s", sign, len(style), digits)
	case style[0]|0x20 == 'd':
		return fmt.Sprintf("%s%0*s", sign, width, digits)
	case style[0]|0x20 == 'x':
		return fmt.Sprintf("%0*"+style[:1], width, uint64(n))
	case strings.EqualFold(style, "N0"):
		for i := len(digits) - 3; i > 0; i -= 3 {
			digits = digits[:i] + "," + digits[i:]
		}
		return sign + digits
	}
	c.fail("of the number formats, only D, X, N0 and zeros are supported, for integers")
	return ""
}

func substring(c *call) value.Value {
	text := []rune(c.str(0))
	start := int64(0)
	size := int64(len(text))
	if len(c.args) > 1 {
		start = c.int(1)
	}
	length := size - start
	if len(c.args) > 2 {
		length = c.int(2)
	}
	if start < 0 || start > size || length < 0 || length > size-start {
		return c.fail("the start and length must lie within the text")
	}
	return value.String(string(text[start : start+length]))
}

func padLeft(c *call) value.Value {
	text := display(c.args[0])
	width := c.int(1)
	pad := " "
	if len(c.args) > 2 {
		pad = c.str(2)
	}
	if width < 0 || width > maxSize || utf8.RuneCountInString(pad) != 1 {
		return c.fail("expected a length and one character to pad with")
	}
	return value.String(strings.Repeat(pad, max(int(width)-utf8.RuneCountInString(text), 0)) + text)
}

func replace(c *call) value.Value {
	text := c.str(0)
	old := c.str(1)
	with := c.str(2)
	switch {
	case old == "":
		return c.fail("the text to replace is empty")
	case strings.Count(text, old)*len(with) > maxSize:
		return c.tooLarge()
	}
	return value.String(strings.ReplaceAll(text, old, with))
}

func split(c *call) value.Value {
	text := c.str(0)
	delimiters := c.args[1].Strings()
	if c.args[1].Kind() != value.KindArray {
		delimiters = []string{c.str(1)}
	}
	var parts []value.Value
	start := 0
	for i := 0; i < len(text); {
		at := slices.IndexFunc(delimiters, func(d string) bool { return d != "" && strings.HasPrefix(text[i:], d) })
		if at < 0 {
			i++
			continue
		}
		parts = append(parts, value.String(text[start:i]))
		i += len(delimiters[at])
		start = i
	}
	return value.List(append(parts, value.String(text[start:]))...)
}

func join(c *call) value.Value {
	var parts []string
	for _, item := range c.items(0) {
		parts = append(parts, display(item))
	}
	if len(parts)*len(c.str(1)) > maxSize {
		return c.tooLarge()
	}
	return value.String(strings.Join(parts, c.str(1)))
}
