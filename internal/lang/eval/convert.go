package eval

import (
	"math"
	"math/big"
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

// primitive returns v as a scalar, as + and == do with their operands.
func (in *Interp) primitive(v value.Value) value.Value {
	if is[*entity.Date](v) {
		return in.convert(v, "toString", "valueOf")
	}
	return in.convert(v, "valueOf", "toString")
}

// numeric returns v as a scalar, as arithmetic and < do.
func (in *Interp) numeric(v value.Value) value.Value { return in.convert(v, "valueOf", "toString") }

// convert returns the first scalar that one of v's methods gives.
func (in *Interp) convert(v value.Value, methods ...string) value.Value {
	if v.Scalar() {
		return v
	}
	at := in.at
	if in.families.of(v) == nil {
		return in.computed(in.foreignText(v), at, v)
	}
	for _, name := range methods {
		if method := in.get(v, name, at); Callable(method) {
			if result := in.apply(method, v, nil, at); result.Scalar() {
				return result
			}
		}
	}
	panic(in.typeError(at, "%s cannot be made into a string or a number", describe(v)))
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
	}
	if v.Scalar() {
		return v.Text()
	}
	return in.text(in.convert(v, "toString", "valueOf"))
}

// foreignText is the text of a value that only cantor has.
func (in *Interp) foreignText(v value.Value) string {
	if intrinsic, ok := v.Data.(*entity.Intrinsic); ok && intrinsic.Text != "" {
		return intrinsic.Text
	}
	hint := ""
	switch v.Data.(type) {
	case *entity.Attr, *entity.Intrinsic, *entity.Instance:
		hint = "it has no text while source is evaluated: use it as a whole value, or in the lexicon's own way of joining, such as Sub or Concat"
	}
	if instance, ok := v.Data.(*entity.Instance); ok && instance.Class.IsOutput {
		hint = "an output has no text until it is deployed: use it as a whole value, and join the text in the output itself or, on AWS, with Sub`…`"
	}
	panic(in.refuse(in.at, hint, "%s cannot be made into a string", describe(v)))
}

func (in *Interp) joinItems(list, separator value.Value, at source.Span) value.Value {
	in.descend()
	items := list.Items()
	parts := make([]value.Value, 0, 2*len(items))
	size := 0
	for i := range items {
		item := element(list, i)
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
	}
	return in.number(in.numeric(v))
}

func isSpace(r rune) bool { return unicode.IsSpace(r) && r != '\u0085' || r == '\uFEFF' }

func parseNumber(text string) float64 {
	text = strings.TrimFunc(text, isSpace)
	if text == "" {
		return 0
	}
	namesItsBase := len(text) > 2 && text[0] == '0' && strings.ContainsRune("xXoObB", rune(text[1]))
	if namesItsBase && !strings.Contains(text, "_") {
		const pastAnyFloat = 1100 // digits, even in binary
		if whole, ok := new(big.Int).SetString(text[:min(len(text), pastAnyFloat)], 0); ok {
			n, _ := whole.Float64()
			return n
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
	startsWithDigit := key != "" && key[0] >= '0' && key[0] <= '9'
	hasLeadingZero := len(key) > 1 && key[0] == '0'
	if !startsWithDigit || hasLeadingZero {
		return 0, false
	}
	i, err := strconv.Atoi(key)
	return i, err == nil && i < math.MaxUint32
}
