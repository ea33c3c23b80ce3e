package armexpr

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A closure is the datum of lambda('x', …).
type closure struct {
	at    *Scope
	names []string
	body  *Expr
}

func newClosure(at *Scope, args []*Expr) (value.Value, error) {
	f := &closure{at: at, body: args[len(args)-1]}
	for _, arg := range args[:len(args)-1] {
		if arg.Literal.Str() == "" {
			return value.Value{}, errors.New("lambda: the name of a variable must be written out")
		}
		f.names = append(f.names, strings.ToLower(arg.Literal.Str()))
	}
	return value.Value{Data: f}, nil
}

// apply returns, unevaluated, what the lambda in argument i gives for some values. It may name fewer.
func (c *call) apply(i int, values ...value.Value) value.Value {
	f, isLambda := c.args[i].Data.(*closure)
	if !isLambda || len(f.names) > len(values) {
		return c.fail("argument %d must be a lambda of at most %d variables", i+1, len(values))
	}
	inner := *f.at
	inner.bound = map[string]value.Value{}
	maps.Copy(inner.bound, f.at.bound)
	for n, name := range f.names {
		inner.bound[name] = values[n]
	}
	return postpone(func(ev *evaluation) (value.Value, error) { return ev.eval(&inner, f.body, "") })
}

// ask is [call.apply] for a lambda that must give a value of some kind.
func (c *call) ask(kind value.Kind, values ...value.Value) value.Value {
	v := c.top(c.apply(1, values...))
	if c.err == nil && v.Kind() != kind {
		return c.fail("the lambda must give a value of type %s, not %s", kind, v.Kind())
	}
	return v
}

func lambdaFunctions() map[string]function {
	return map[string]function{
		"lambda": {2, many, nil}, // does not evaluate its body: see newClosure
		"lambdavariables": {1, 1, func(c *call) value.Value {
			if v, isBound := c.bound[strings.ToLower(c.str(0))]; isBound {
				return v
			}
			return c.fail("no lambda around it has the variable %q", c.str(0))
		}},
		"map": {2, 2, func(c *call) value.Value {
			var out []value.Value
			for i, item := range c.items(0) {
				out = append(out, c.apply(1, item, value.Number(i)))
			}
			return value.List(out...)
		}},
		"filter": {2, 2, func(c *call) value.Value {
			var out []value.Value
			for i, item := range c.items(0) {
				if c.ask(value.KindBool, item, value.Number(i)).True() {
					out = append(out, item)
				}
			}
			return value.List(out...)
		}},
		"reduce": {3, 3, func(c *call) value.Value {
			sum := c.args[1]
			for i, item := range c.items(0) {
				sum = c.top(c.apply(2, sum, item, value.Number(i)))
			}
			return sum
		}},
		"mapvalues": {2, 2, func(c *call) value.Value {
			out := value.Record()
			for _, f := range c.typed(0, value.KindObject).Fields() {
				out.Object().Set(f.Key, c.apply(1, f.Value))
			}
			return out
		}},
		"sort": {2, 2, sortItems}, "toobject": {2, 3, toObject}, "groupby": {2, 2, groupBy},
	}
}

func sortItems(c *call) value.Value {
	items := slices.Clone(c.items(0))
	slices.SortStableFunc(items, func(a, b value.Value) int {
		switch {
		case c.ask(value.KindBool, a, b).True():
			return -1
		case c.ask(value.KindBool, b, a).True():
			return 1
		}
		return 0
	})
	return value.List(items...)
}

func toObject(c *call) value.Value {
	out := value.Record()
	for _, item := range c.items(0) {
		key := c.ask(value.KindString, item).Str()
		if len(c.args) > 2 {
			item = c.apply(2, item)
		}
		if Get(out, key).Defined() {
			return c.fail("two elements have the same key")
		}
		out.Object().Set(key, item)
	}
	return out
}

func groupBy(c *call) value.Value {
	out := value.Record()
	for _, item := range c.items(0) {
		key := Key(out, c.ask(value.KindString, item).Str())
		out.Object().Set(key, value.List(append(out.Get(key).Items(), item)...))
	}
	return out
}
