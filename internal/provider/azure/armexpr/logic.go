package armexpr

import (
	"cmp"
	"errors"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func logicFunctions() map[string]function {
	constant := func(v value.Value) function { return function{0, 0, func(*call) value.Value { return v }} }
	compare := func(orders ...int) function {
		return function{2, 2, func(c *call) value.Value {
			if c.args[0].Kind() == value.KindString {
				return value.Bool(slices.Contains(orders, cmp.Compare(value.Collate(c.str(0), c.str(1)), 0)))
			}
			return value.Bool(slices.Contains(orders, cmp.Compare(c.int(0), c.int(1))))
		}}
	}
	decidedBy := func(decisive bool) function {
		return function{2, many, func(c *call) value.Value {
			var unknown error
			for i := range c.args {
				v, err := c.force(c.args[i])
				if errors.Is(err, ErrUnknown) { // a later one may still decide
					unknown = err
					continue
				}
				if c.args[i] = c.result(v, err); c.bool(i) == decisive || c.err != nil {
					return value.Bool(decisive)
				}
			}
			return c.result(value.Bool(!decisive), unknown)
		}}
	}
	return map[string]function{
		"true": constant(value.Bool(true)), "false": constant(value.Bool(false)), "null": constant(null()),
		"less": compare(-1), "lessorequals": compare(-1, 0), "greater": compare(1), "greaterorequals": compare(0, 1),
		"and": decidedBy(false), "or": decidedBy(true),
		"if":     {3, 3, choose},
		"fail":   {1, 1, fail},
		"not":    {1, 1, func(c *call) value.Value { return value.Bool(!c.bool(0)) }},
		"equals": {2, 2, func(c *call) value.Value { return value.Bool(value.Equal(c.args[0], c.args[1])) }},
		"coalesce": {1, many, func(c *call) value.Value {
			for _, arg := range c.args {
				if v := c.top(arg); !v.Nullish() || c.err != nil {
					return v
				}
			}
			return null()
		}},
		"add": arithmetic((*big.Int).Add), "sub": arithmetic((*big.Int).Sub), "mul": arithmetic((*big.Int).Mul),
		"div": arithmetic((*big.Int).Quo), "mod": arithmetic((*big.Int).Rem),
		"min": extreme(slices.Min[[]int64]), "max": extreme(slices.Max[[]int64]),
		"bool": {1, 1, toBool}, "int": {1, 1, toInt}, "float": {1, 1, toFloat},
	}
}

func fail(c *call) value.Value {
	if c.secret {
		return c.fail("the template refuses its values")
	}
	return c.fail("%s", c.str(0))
}

func arithmetic(op func(z, x, y *big.Int) *big.Int) function {
	return function{2, 2, func(c *call) value.Value {
		x := c.int(0)
		y := c.int(1)
		divides := c.name == "div" || c.name == "mod"
		if divides && y == 0 {
			return c.fail("division by zero")
		}
		z := op(new(big.Int), big.NewInt(x), big.NewInt(y))
		if !z.IsInt64() {
			return c.fail("the result does not fit in 64 bits")
		}
		return number(z.Int64())
	}}
}

func extreme(pick func([]int64) int64) function {
	return function{1, many, func(c *call) value.Value {
		if items := c.args[0].Items(); len(items) > 0 {
			c.args = items
		}
		numbers := make([]int64, len(c.args))
		for i := range numbers {
			numbers[i] = c.int(i)
		}
		return number(pick(numbers))
	}}
}

func toBool(c *call) value.Value {
	if n, ok := integer(c.args[0]); ok {
		return value.Bool(n != 0)
	}
	text := strings.ToLower(c.args[0].Text())
	if text != "true" && text != "false" {
		return c.fail("expected true, false or an integer")
	}
	return value.Bool(text == "true")
}

func toInt(c *call) value.Value {
	n, err := strconv.ParseInt(strings.TrimSpace(c.args[0].Text()), 10, 64)
	if err != nil {
		return c.fail("the value is not an integer")
	}
	return number(n)
}

func toFloat(c *call) value.Value {
	f, err := strconv.ParseFloat(strings.TrimSpace(c.args[0].Text()), 64)
	if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
		return c.fail("the value is not a number")
	}
	return value.Number(f)
}
