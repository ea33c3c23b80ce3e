package eval

import (
	"math"
	"math/big"
	"math/bits"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

const maxSafeInteger = 1<<53 - 1

func finite(n float64) bool { return !math.IsNaN(n) && !math.IsInf(n, 0) }

// sign returns -1 or 1, or otherwise for zero and NaN.
func sign(n, otherwise float64) float64 {
	if n < 0 {
		return -1
	}
	if n > 0 {
		return 1
	}
	return otherwise
}

func numberGlobal() builtin {
	test := func(holds func(float64) bool) func(*call) any {
		return func(c *call) any { return is[float64](c.arg(0)) && holds(c.num(0)) }
	}
	statics := table(map[string]func(*call) any{
		"isNaN":         test(math.IsNaN),
		"isFinite":      test(finite),
		"isInteger":     test(func(n float64) bool { return finite(n) && n == math.Trunc(n) }),
		"isSafeInteger": test(func(n float64) bool { return n == math.Trunc(n) && math.Abs(n) <= maxSafeInteger }),
		"parseInt":      parseInt,
		"parseFloat":    parseFloat,
	})
	for name, n := range map[string]float64{
		"MAX_SAFE_INTEGER": maxSafeInteger, "MIN_SAFE_INTEGER": -maxSafeInteger, "EPSILON": 0x1p-52,
		"MAX_VALUE": math.MaxFloat64, "MIN_VALUE": math.SmallestNonzeroFloat64,
		"POSITIVE_INFINITY": math.Inf(1), "NEGATIVE_INFINITY": math.Inf(-1), "NaN": math.NaN(),
	} {
		statics.Set(name, value.Number(n))
	}
	return builtin{statics: statics, new: refuseWrapper, call: func(c *call) any {
		if len(c.args) == 0 {
			return 0
		}
		return c.numeral(c.num(0))
	}}
}

// numeral returns n, read from the first argument, in a way that an edit can follow back.
func (c *call) numeral(n float64) any {
	from := c.arg(0)
	if is[float64](from) && math.Float64bits(from.Num()) == math.Float64bits(n) {
		return from
	}
	if !is[string](from) || from.Str() != value.FormatNumber(n) {
		return n
	}
	return value.Number(n).From(value.Convert(from.Origin, func(v value.Value) (value.Value, bool) {
		return value.String(v.Text()), is[float64](v)
	}))
}

func parseFloat(c *call) any {
	n, _ := leadingNumber(strings.TrimLeftFunc(c.str(0), isSpace))
	return c.numeral(n)
}

func parseInt(c *call) any {
	text := strings.ToLower(strings.TrimLeftFunc(c.str(0), isSpace))
	radix := int(toInt32(c.num(1)))
	c.spend(len(text) / 16)
	text, negative := strings.CutPrefix(text, "-")
	if !negative {
		text = strings.TrimPrefix(text, "+")
	}
	if hex, ok := strings.CutPrefix(text, "0x"); ok && (radix == 0 || radix == 16) {
		text = hex
		radix = 16
	} else if radix == 0 {
		radix = 10
	}
	const digits = "0123456789abcdefghijklmnopqrstuvwxyz"
	if radix < 2 || radix > len(digits) {
		return math.NaN()
	}
	text = text[:len(text)-len(strings.TrimLeft(text, digits[:radix]))]
	whole, ok := new(big.Int).SetString(text[:min(len(text), 1100)], radix)
	if !ok {
		return math.NaN()
	}
	n, _ := new(big.Float).SetInt(whole).Float64()
	if negative {
		n = -n
	}
	return c.numeral(n)
}

func (c *call) digits(least, fallback int) int {
	n := c.int(0, fallback)
	outOfRange := n < least || n > 100
	if outOfRange && c.arg(0).Defined() {
		panic(c.raise("RangeError", c.span, "the number of digits must be between %d and 100", least))
	}
	c.spend(20)
	return n
}

// fixed rounds an exact half up in magnitude, as JavaScript does.
func fixed(n float64, decimals int) string { return new(big.Rat).SetFloat64(n).FloatString(decimals) }

func (c *call) exponential(n float64, decimals int) (text string, exponent int) {
	text = strconv.FormatFloat(n, 'e', -1, 64)
	if decimals >= 0 {
		// The nudge makes an exact half round as in fixed.
		c.spend(1000)
		exact := new(big.Float).SetPrec(1200).SetFloat64(n + 0)
		text = exact.Add(exact, new(big.Float).SetMantExp(exact, -1100)).Text('e', decimals)
	}
	mantissa, power, _ := strings.Cut(text, "e")
	exponent, _ = strconv.Atoi(power)
	return mantissa + "e" + power[:1] + strconv.Itoa(max(exponent, -exponent)), exponent
}

func numberMethods() map[string]func(*call) any {
	format := func(f func(c *call, n float64) string) func(*call) any {
		return func(c *call) any {
			c.args = []value.Value{c.numeric(c.arg(0))} // converted once, and even where it is not needed
			if n := c.this.Num(); n == 0 {
				return f(c, 0)
			} else if finite(n) {
				return f(c, n)
			}
			return c.this.Text()
		}
	}
	return map[string]func(*call) any{
		"valueOf": itself,
		"toString": func(c *call) any {
			radix := c.int(0, 10)
			n := c.this.Num()
			if radix < 2 || radix > 36 {
				panic(c.raise("RangeError", c.span, "the radix must be between 2 and 36"))
			}
			if radix == 10 || !finite(n) {
				return c.join([]value.Value{c.this}, c.span)
			}
			if n != math.Trunc(n) {
				panic(c.refuse(c.span, "round it first", "a fraction can be written only in base 10"))
			}
			whole, _ := big.NewFloat(n).Int(nil)
			return whole.Text(radix)
		},
		"toFixed": format(func(c *call, n float64) string {
			decimals := c.digits(0, 0)
			if math.Abs(n) >= 1e21 {
				return c.this.Text()
			}
			return fixed(n, decimals)
		}),
		"toExponential": format(func(c *call, n float64) string {
			asNeeded := -1
			text, _ := c.exponential(n, c.digits(0, asNeeded))
			return text
		}),
		"toPrecision": format(func(c *call, n float64) string {
			if !c.arg(0).Defined() {
				return c.this.Text()
			}
			precision := c.digits(1, 1)
			text, exponent := c.exponential(n, precision-1)
			if exponent < -6 || exponent >= precision {
				return text
			}
			return fixed(n, precision-1-exponent)
		}),
	}
}

func mathGlobal() *builtin {
	extreme := func(start float64, pick func(a, b float64) float64) func(*call) any {
		return func(c *call) any {
			n := start
			for i := range c.args {
				n = pick(n, c.num(i))
			}
			// The winner keeps its origin, so that a clamped setting can still be edited.
			for _, arg := range c.args {
				if is[float64](arg) && math.Float64bits(arg.Num()) == math.Float64bits(n) {
					return arg
				}
			}
			return n
		}
	}
	functions := map[string]func(*call) any{
		"min":   extreme(math.Inf(1), func(a, b float64) float64 { return min(a, b) }),
		"max":   extreme(math.Inf(-1), func(a, b float64) float64 { return max(a, b) }),
		"hypot": extreme(0, math.Hypot),
		"pow":   func(c *call) any { return power(c.num(0), c.num(1)) },
		"atan2": func(c *call) any { return math.Atan2(c.num(0), c.num(1)) },
		"imul":  func(c *call) any { return int(toInt32(c.num(0)) * toInt32(c.num(1))) },
		"clz32": func(c *call) any { return bits.LeadingZeros32(uint32(toInt32(c.num(0)))) },
		"random": func(c *call) any {
			panic(c.refuse(c.span, "a build gives the same bytes every time: pass the value in as a build parameter",
				"Math.random is not available in a build"))
		},
	}
	for name, f := range map[string]func(float64) float64{
		"abs": math.Abs, "floor": math.Floor, "ceil": math.Ceil, "trunc": math.Trunc, "sqrt": math.Sqrt, "cbrt": math.Cbrt,
		"exp": math.Exp, "log": math.Log, "log2": math.Log2, "log10": log10, "log1p": math.Log1p, "expm1": math.Expm1,
		"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
		"sinh": math.Sinh, "cosh": math.Cosh, "tanh": math.Tanh, "asinh": math.Asinh, "acosh": math.Acosh, "atanh": math.Atanh,
		"sign":   func(n float64) float64 { return sign(n, n) },
		"fround": func(n float64) float64 { return float64(float32(n)) },
		"round": func(n float64) float64 {
			if n-math.Floor(n) >= 0.5 {
				return math.Ceil(n)
			}
			return math.Floor(n)
		},
	} {
		functions[name] = func(c *call) any { return f(c.num(0)) }
	}
	statics := table(functions, "f16round", "sumPrecise")
	for name, n := range map[string]float64{
		"PI":      math.Pi,
		"E":       math.E,
		"LN2":     math.Ln2,
		"LN10":    math.Ln10,
		"LOG2E":   math.Log2E,
		"LOG10E":  math.Log10E,
		"SQRT2":   math.Sqrt2,
		"SQRT1_2": math.Sqrt2 / 2,
	} {
		statics.Set(name, value.Number(n))
	}
	return &builtin{name: "Math", statics: statics}
}

// log10 is exact for powers of ten, which Go's is not.
func log10(n float64) float64 {
	if whole := math.Round(math.Log10(n)); finite(whole) && math.Pow10(int(whole)) == n {
		return whole
	}
	return math.Log10(n)
}
