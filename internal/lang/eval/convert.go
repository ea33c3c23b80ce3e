package eval

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func truthy(v value.Value) bool {
	switch d := v.Data.(type) {
	case nil, value.Null:
		return false
	case bool:
		return d
	case float64:
		return d != 0 && !math.IsNaN(d)
	case string:
		return d != ""
	}
	return true
}

func typeOf(v value.Value) string {
	switch kind := v.Kind(); {
	case Callable(v):
		return "function"
	case kind == value.KindNull || kind > value.KindString:
		return "object"
	default:
		return kind.String()
	}
}

// primitive returns v as a scalar, as + does with its operands.
func (in *Interp) primitive(v value.Value) value.Value {
	if v.Kind() <= value.KindString {
		return v
	}
	if own := in.ownMethod(v, "valueOf"); own.Defined() {
		if result := in.apply(own, v, nil, in.at); result.Kind() <= value.KindString {
			return result
		}
	}
	return in.part(v)
}

// ownMethod returns the method of an object that source itself wrote, or undefined.
func (in *Interp) ownMethod(v value.Value, name string) value.Value {
	if v.Object() != nil {
		if m := in.get(v, name, in.at); isClosure(m) {
			return m
		}
	}
	return value.Value{}
}

// text is JavaScript's String(v), except that it refuses what has no text before deployment.
func (in *Interp) text(v value.Value) string {
	switch d := v.Data.(type) {
	case nil:
		if err := entity.AttributeError(v); err != nil {
			panic(fatal{err})
		}
		return "undefined"
	case string:
		return d
	case *value.Array:
		return in.joinItems(v, value.String(","), in.at).Str()
	case *value.Object:
		return in.objectText(v)
	case *regexpValue:
		return "/" + d.source + "/" + d.flags
	case *entity.Date:
		return in.isoDate(d)
	case *buffer:
		return strings.ToValidUTF8(d.bytes, "\uFFFD")
	case *entity.Intrinsic:
		if d.Text != "" {
			return d.Text
		}
	}
	if v.Kind() != value.KindOther {
		return v.Text()
	}
	hint := ""
	switch v.Data.(type) {
	case *entity.Attr, *entity.Intrinsic, *entity.Instance:
		hint = "it has no text while source is evaluated: use it as a whole value, or in the lexicon's own way of joining, such as Sub or Concat"
	}
	panic(in.refuse(in.at, hint, "%s cannot be made into a string", describe(v)))
}

func (in *Interp) objectText(v value.Value) string {
	if own := in.ownMethod(v, "toString"); own.Defined() {
		return in.apply(own, v, nil, in.at).Text()
	}
	if in.isInstance(v, in.errorClass("Error")) {
		return strings.TrimSuffix(in.get(v, "name", in.at).Text()+": "+in.get(v, "message", in.at).Text(), ": ")
	}
	return "[object Object]"
}

func (in *Interp) joinItems(list, separator value.Value, at source.Span) value.Value {
	in.descend()
	items := in.iterate(list, at)
	parts := make([]value.Value, 0, 2*len(items))
	size := 0
	for i, item := range items {
		if i > 0 {
			parts = append(parts, separator)
		}
		if !item.Nullish() {
			parts = append(parts, in.part(item))
			size += len(parts[len(parts)-1].Str())
			in.reserveItems(0, 1)
			if size > MaxString {
				in.reserveText(size)
			}
		}
	}
	in.ascend()
	if len(parts) == 0 {
		return in.computed("", at, list)
	}
	return in.join(parts, at)
}

// number is JavaScript's Number(v).
func (in *Interp) number(v value.Value) float64 {
	switch d := v.Data.(type) {
	case float64:
		return d
	case nil:
		return math.NaN()
	case value.Null:
		return 0
	case value.BigInt:
		return v.Num()
	case bool:
		if d {
			return 1
		}
		return 0
	case string:
		in.spend(len(d) / bytesPerStep)
		return parseNumber(d)
	case *entity.Date:
		return d.Millis
	}
	return in.number(in.primitive(v))
}

func isSpace(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || r == '\uFEFF' }

func parseNumber(text string) float64 {
	text = strings.TrimFunc(text, isSpace)
	if text == "" {
		return 0
	}
	if len(text) > 2 && text[0] == '0' && strings.ContainsRune("xXoObB", rune(text[1])) && !strings.Contains(text, "_") {
		if n, err := strconv.ParseUint(text, 0, 64); err == nil {
			return float64(n)
		}
	}
	if n, size := leadingNumber(text); size == len(text) {
		return n
	}
	return math.NaN()
}

// leadingNumber reads the longest decimal number at the start of text.
func leadingNumber(text string) (n float64, size int) {
	at := 0
	skip := func(set string, most int) bool {
		from := at
		for at < len(text) && at-from < most && strings.IndexByte(set, text[at]) >= 0 {
			at++
		}
		return at > from
	}
	const digits = "0123456789"
	skip("+-", 1)
	if strings.HasPrefix(text[at:], "Infinity") {
		size = at + len("Infinity")
	} else if whole := skip(digits, len(text)); skip(".", 1) && skip(digits, len(text)) || whole {
		size = at
		if skip("eE", 1) {
			skip("+-", 1)
			if skip(digits, len(text)) {
				size = at
			}
		}
	} else {
		return math.NaN(), 0
	}
	n, _ = strconv.ParseFloat(text[:size], 64) // out of range is an infinity, as in JavaScript
	return n, size
}

// integer converts v as the arguments of built-in methods are: truncated, NaN as 0.
func (in *Interp) integer(v value.Value) int {
	n := in.number(v)
	if math.IsNaN(n) {
		return 0
	}
	return int(max(min(n, math.MaxInt32), math.MinInt32))
}

// arrayIndex reports whether key is an index written in the usual way.
func arrayIndex(key string) (int, bool) {
	if key == "" || key[0] < '0' || key[0] > '9' || key[0] == '0' && len(key) > 1 {
		return 0, false
	}
	i, err := strconv.Atoi(key)
	return i, err == nil && i < math.MaxUint32
}
