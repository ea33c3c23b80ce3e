package armexpr

import (
	"errors"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// The parts of an object or an array are evaluated only when they are used. So the name in
// {name, password} is no secret, and the length of a list is known before its elements are.
// It also lets a value pass through nested deployments with no deployment being made.

// A deferred is the datum of a value that has yet to be evaluated.
type deferred struct {
	run func(*evaluation) (value.Value, error)
}

func postpone(run func(*evaluation) (value.Value, error)) value.Value {
	return value.Value{Data: &deferred{run}}
}

// Later returns what stands for a part of a template until an expression uses it.
func (s *Scope) Later(written value.Value) value.Value {
	if !written.Container() && !bracketed(written.Str()) {
		return value.Value{Data: written.Data}
	}
	return postpone(func(ev *evaluation) (value.Value, error) { return ev.unfold(s, written) })
}

// unfold evaluates the top of a part of a template.
func (ev *evaluation) unfold(at *Scope, written value.Value) (value.Value, error) {
	switch text := written.Str(); {
	case Is(text):
		e, err := Parse(text)
		if err != nil {
			return value.Value{}, err
		}
		return ev.eval(at, e, "")
	case written.Kind() == value.KindArray:
		items := make([]value.Value, len(written.Items()))
		for i, item := range written.Items() {
			items[i] = at.Later(item)
		}
		return value.List(items...), nil
	case written.Kind() == value.KindString:
		return value.String(Unescape(text)), nil
	}
	out := value.Record()
	for _, f := range written.Fields() {
		if loops := Loops(f); loops != nil {
			for _, loop := range loops {
				out.Object().Set(loop.Name, at.Repeat(loop))
			}
			continue
		}
		key, err := ev.force(at.Later(value.String(f.Key)))
		if err != nil {
			return value.Value{}, err
		}
		out.Object().Set(key.Text(), at.Later(f.Value))
	}
	return out, nil
}

// errCircular is the error of a value that needs itself.
var errCircular = errors.New("its value refers to itself")

// force returns v with its top evaluated. Each part is evaluated once.
func (ev *evaluation) force(v value.Value) (value.Value, error) {
	d, isDeferred := v.Data.(*deferred)
	if !isDeferred {
		return v, nil
	}
	if known, seen := ev.forced[d]; seen {
		return known.value, known.err
	}
	if ev.depth++; ev.depth > maxNesting {
		ev.depth--
		return value.Value{}, fmt.Errorf("values refer to one another deeper than the limit of %d", maxNesting)
	}
	ev.forced[d] = outcome{err: errCircular}
	result, err := d.run(ev)
	if err == nil {
		result, err = ev.force(result)
	}
	ev.forced[d] = outcome{result, err}
	ev.depth--
	return result, err
}

type outcome struct {
	value value.Value
	err   error
}

// whole returns v with all of it evaluated. It goes on past what is unknown, so that the host learns of each dependency.
func (ev *evaluation) whole(v value.Value) (value.Value, error) {
	room := maxSize
	return ev.complete(v, &room, 0)
}

func (ev *evaluation) complete(v value.Value, room *int, depth int) (value.Value, error) {
	v, err := ev.force(v)
	switch *room -= 8 + len(v.Str()); {
	case *room < 0:
		return value.Value{}, errTooLarge
	case depth > value.MaxDepth:
		return value.Value{}, errCircular
	case err != nil || !v.Container():
		return v, err
	}
	part := func(v value.Value) value.Value {
		if isFault(err) {
			return v
		}
		v, failure := ev.complete(v, room, depth+1)
		err = worse(err, failure)
		return v
	}
	if v.Kind() == value.KindArray {
		items := slices.Clone(v.Items())
		for i := range items {
			items[i] = part(items[i])
		}
		return value.List(items...), err
	}
	fields := slices.Clone(v.Fields())
	for i := range fields {
		fields[i].Value = part(fields[i].Value)
	}
	return value.Record(fields...), err
}

// An appetite says how much of its arguments a function needs to have evaluated.
type appetite uint8

const (
	everything appetite = iota
	tops                // it only moves their parts about
	nothing             // it evaluates what it needs
)

func appetiteOf(name string) appetite {
	switch name {
	case "createarray", "createobject", "if", "and", "or", "coalesce":
		return nothing
	case "array", "length", "empty", "first", "last", "take", "skip", "concat", "flatten", "shallowmerge", "objectkeys", "items",
		"tryget", "indexfromend", "tryindexfromend", "contains", "union",
		"filter", "map", "reduce", "sort", "toobject", "groupby", "mapvalues":
		return tops
	}
	return everything
}

// top is [evaluation.force] within a function.
func (c *call) top(v value.Value) value.Value { return c.result(c.force(v)) }

// wholeArgs evaluates all of the arguments, for a function that only sometimes needs that.
func (c *call) wholeArgs() {
	for i := range c.args {
		c.args[i] = c.result(c.whole(c.args[i]))
	}
}
