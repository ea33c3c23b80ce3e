package value

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// A JSONStyle says how JSON is laid out. The zero style is compact, with keys in their own order.
type JSONStyle struct {
	Indent string
	Sort   func(a, b string) int
}

// JSON returns v as compact JSON.
func (v Value) JSON() string { return string(AppendJSON(nil, v, JSONStyle{})) }

// Canonical returns v as compact JSON with sorted keys, so that equal data gives equal text.
func (v Value) Canonical() string {
	return string(AppendJSON(nil, v, JSONStyle{Sort: strings.Compare}))
}

// MarshalJSON implements [encoding/json.Marshaler].
func (v Value) MarshalJSON() ([]byte, error) { return AppendJSON(nil, v, JSONStyle{}), nil }

// UnmarshalJSON implements [encoding/json.Unmarshaler].
func (v *Value) UnmarshalJSON(data []byte) (err error) {
	*v, err = DecodeJSON(data)
	return err
}

// IsZero reports whether v is undefined, which the omitzero option of encoding/json leaves out.
func (v Value) IsZero() bool { return v.Data == nil }

// AppendJSON appends v as JSON.stringify writes it: what JSON cannot hold is
// left out of an object, and is null elsewhere.
func AppendJSON(dst []byte, v Value, style JSONStyle) []byte { return style.value(dst, v, 0) }

func (s *JSONStyle) value(dst []byte, v Value, depth int) []byte {
	switch d := v.Data.(type) {
	case string:
		return AppendQuoted(dst, d)
	case bool, BigInt:
		return append(dst, v.Text()...)
	case float64:
		if !math.IsNaN(d) && !math.IsInf(d, 0) {
			return append(dst, FormatNumber(d)...)
		}
	case *Array:
		if len(d.Items) == 0 {
			return append(dst, "[]"...)
		}
		before := byte('[')
		for _, item := range d.Items {
			dst = s.value(s.line(append(dst, before), depth+1), item, depth+1)
			before = ','
		}
		return append(s.line(dst, depth), ']')
	case *Object:
		return s.object(dst, d.Fields(), depth)
	}
	return append(dst, "null"...)
}

func (s *JSONStyle) object(dst []byte, fields []Field, depth int) []byte {
	if s.Sort != nil && len(fields) > 1 {
		fields = append(make([]Field, 0, indexedSize), fields...) // on the stack, unless it is large
		slices.SortStableFunc(fields, func(a, b Field) int { return s.Sort(a.Key, b.Key) })
	}
	before := byte('{')
	for _, f := range fields {
		if k := f.Value.Kind(); k == KindUndefined || k == KindOther {
			continue
		}
		dst = append(AppendQuoted(s.line(append(dst, before), depth+1), f.Key), ':')
		if s.Indent != "" {
			dst = append(dst, ' ')
		}
		dst = s.value(dst, f.Value, depth+1)
		before = ','
	}
	if before == '{' {
		return append(dst, "{}"...)
	}
	return append(s.line(dst, depth), '}')
}

func (s *JSONStyle) line(dst []byte, depth int) []byte {
	if s.Indent == "" {
		return dst
	}
	dst = append(dst, '\n')
	for range depth {
		dst = append(dst, s.Indent...)
	}
	return dst
}

// AppendQuoted appends s as a JSON string.
func AppendQuoted(dst []byte, s string) []byte {
	const (
		hex            = "0123456789abcdef"
		controls       = "\b\t\n\f\r"
		controlLetters = "btnfr"
	)
	dst = append(dst, '"')
	copied := 0
	for i := 0; i < len(s); i++ {
		c := s[i]
		if c >= utf8.RuneSelf {
			if _, size := utf8.DecodeRuneInString(s[i:]); size > 1 {
				i += size - 1
				continue
			}
		} else if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		dst = append(dst, s[copied:i]...)
		copied = i + 1
		switch {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case strings.IndexByte(controls, c) >= 0:
			dst = append(dst, '\\', controlLetters[strings.IndexByte(controls, c)])
		case c < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[c>>4], hex[c&0xf])
		default:
			// A byte that is not UTF-8.
			dst = utf8.AppendRune(dst, utf8.RuneError)
		}
	}
	return append(append(dst, s[copied:]...), '"')
}
