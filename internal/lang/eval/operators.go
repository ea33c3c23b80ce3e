package eval

import (
	"cmp"
	"math"
	"slices"
	"unicode/utf16"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (in *Interp) unary(e *syntax.Unary, s *scope) value.Value {
	switch operand := e.X.(type) {
	case *syntax.NumberLit:
		if e.Op == syntax.Neg {
			return in.literal(-operand.Value, e.Span)
		}
	case *syntax.Ident:
		if e.Op == syntax.Typeof {
			v, known := in.lookup(operand, s)
			if !known {
				in.checkAvailable(operand, unavailable)
			}
			return in.computed(typeOf(v), e.Span, v)
		}
	}
	if e.Op == syntax.Delete {
		in.remove(e.X, s)
		return in.computed(true, e.Span)
	}
	v := in.eval(e.X, s)
	in.at = e.Span
	switch e.Op {
	case syntax.Not:
		return in.computed(!truthy(v), e.Span, v)
	case syntax.Neg:
		return in.computed(-in.number(v), e.Span, v)
	case syntax.Plus:
		return in.computed(in.number(v), e.Span, v)
	case syntax.BitNot:
		return in.computed(float64(^toInt32(in.number(v))), e.Span, v)
	case syntax.Typeof:
		return in.computed(typeOf(v), e.Span, v)
	}
	return value.Value{}
}

// settles reports whether the left side of a logical operator is its result.
func settles(op syntax.Op, left value.Value) bool {
	switch op {
	case syntax.And:
		return !truthy(left)
	case syntax.Or:
		return truthy(left)
	}
	return !left.Nullish()
}

func (in *Interp) binary(e *syntax.Binary, s *scope) value.Value {
	if name, ok := privateOperand(e); ok {
		target := in.eval(e.Y, s)
		if target.Scalar() {
			panic(in.typeError(e.Span, "cannot look for a key in %s", describe(target)))
		}
		return in.computed(in.hasPrivate(target, in.privateName(name, s, e.Span)), e.Span)
	}
	left := in.eval(e.X, s)
	switch e.Op {
	case syntax.Comma:
		return in.eval(e.Y, s)
	case syntax.And, syntax.Or, syntax.Nullish:
		if e.Op != syntax.Nullish {
			in.weigh(left)
		}
		if settles(e.Op, left) {
			if left.Origin != nil && left.Origin.How == value.External && left.Kind() == value.KindString {
				choice := value.Detail{From: left.Origin, Remarks: &value.Remarks{Passed: e.Y.Pos()}}
				return left.From(value.Wrap(value.Chosen, left.Origin.Span, choice))
			}
			return left
		}
		if e.Op == syntax.And {
			return in.eval(e.Y, s)
		}
		return orElse(left, in.eval(e.Y, s))
	}
	return in.operate(e.Op, left, in.eval(e.Y, s), e.Span)
}

// privateOperand returns the name in #name in object.
func privateOperand(e *syntax.Binary) (string, bool) {
	if _, isLiteral := e.X.(*syntax.StringLit); !isLiteral || e.Op != syntax.In {
		return "", false
	}
	written := e.X.Pos().Text()
	return written, isPrivate(written)
}

func (in *Interp) operate(op syntax.Op, a, b value.Value, at source.Span) value.Value {
	in.at = at
	in.spend(min(len(a.Str()), len(b.Str())) / bytesPerStep)
	var result any
	switch op {
	case syntax.Add:
		a = in.primitive(a)
		b = in.primitive(b)
		if a.Kind() == value.KindString || b.Kind() == value.KindString {
			return in.join([]value.Value{in.part(a), in.part(b)}, at)
		}
		result = in.number(a) + in.number(b)
	case syntax.StrictEq, syntax.StrictNotEq:
		result = strictEqual(a, b) == (op == syntax.StrictEq)
	case syntax.Eq, syntax.NotEq:
		result = in.looseEqual(a, b) == (op == syntax.Eq)
	case syntax.Less, syntax.LessEq, syntax.Greater, syntax.GreaterEq:
		result = in.ordered(op, a, b)
	case syntax.In:
		result = in.has(b, in.text(a), at)
	case syntax.Instanceof:
		result = in.instanceOf(a, b, at)
	default:
		result = arithmetic(op, in.number(a), in.number(b))
	}
	return in.computed(result, at, a, b)
}

func arithmetic(op syntax.Op, a, b float64) float64 {
	switch op {
	case syntax.Sub:
		return a - b
	case syntax.Mul:
		return a * b
	case syntax.Div:
		return a / b
	case syntax.Rem:
		return math.Mod(a, b)
	case syntax.Pow:
		return power(a, b)
	}
	x := toInt32(a)
	y := toInt32(b)
	switch op {
	case syntax.Shl:
		return float64(x << (y & 31))
	case syntax.Shr:
		return float64(x >> (y & 31))
	case syntax.UShr:
		return float64(uint32(x) >> (y & 31))
	case syntax.BitAnd:
		return float64(x & y)
	case syntax.BitOr:
		return float64(x | y)
	}
	return float64(x ^ y)
}

func power(a, b float64) float64 {
	if math.IsNaN(b) || math.Abs(a) == 1 && math.IsInf(b, 0) {
		return math.NaN()
	}
	return math.Pow(a, b)
}

func toInt32(n float64) int32 {
	if math.IsNaN(n) || math.IsInf(n, 0) {
		return 0
	}
	return int32(int64(math.Mod(math.Trunc(n), 1<<32)))
}

func (in *Interp) ordered(op syntax.Op, a, b value.Value) bool {
	a = in.numeric(a)
	b = in.numeric(b)
	var order int
	if a.Kind() == value.KindString && b.Kind() == value.KindString {
		order = compareText(a.Str(), b.Str())
	} else {
		x := in.number(a)
		y := in.number(b)
		if math.IsNaN(x) || math.IsNaN(y) {
			return false
		}
		order = cmp.Compare(x, y)
	}
	switch op {
	case syntax.Less:
		return order < 0
	case syntax.LessEq:
		return order <= 0
	case syntax.Greater:
		return order > 0
	}
	return order >= 0
}

// compareText orders strings by their UTF-16 code units.
func compareText(a, b string) int {
	if isASCII(a) || isASCII(b) {
		return cmp.Compare(a, b)
	}
	return slices.Compare(utf16.Encode([]rune(a)), utf16.Encode([]rune(b)))
}

func strictEqual(a, b value.Value) bool {
	if x, ok := a.Data.(*entity.Attr); ok {
		y, ok := b.Data.(*entity.Attr)
		return ok && *x == *y
	}
	return a.Data == b.Data
}

// sameValue is strict equality in which NaN equals itself.
func sameValue(a, b value.Value) bool {
	return strictEqual(a, b) || math.IsNaN(a.Num()) && math.IsNaN(b.Num())
}

// convertible is false for what has no text in a build, and so equals only itself.
func (in *Interp) convertible(v value.Value) bool { return in.families.of(v) != nil && !Callable(v) }

func (in *Interp) looseEqual(a, b value.Value) bool {
	scalarA := a.Kind() <= value.KindString
	scalarB := b.Kind() <= value.KindString
	switch {
	case a.Nullish() || b.Nullish():
		return a.Nullish() && b.Nullish()
	case a.Kind() == b.Kind(), !scalarA && !scalarB, !in.convertible(a), !in.convertible(b):
		return strictEqual(a, b)
	case !scalarA || !scalarB:
		return in.looseEqual(in.primitive(a), in.primitive(b))
	}
	return in.number(a) == in.number(b)
}
