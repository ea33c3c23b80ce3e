package eval

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A serializer reduces a value to the plain data that JSON.stringify writes.
type serializer struct {
	*call
	replacer value.Value
	indent   string
	open     []any         // the containers being written, to find cycles
	leaves   []value.Value // what the text is made from
	size     int
	// expand, if it is set, replaces each value before it is looked at.
	expand func(value.Value) value.Value
}

func stringify(c *call) any {
	s := &serializer{call: c, replacer: c.arg(1), indent: c.units(c.arg(2).Str()).slice(0, 10)}
	if is[float64](c.arg(2)) {
		s.indent = strings.Repeat(" ", max(0, min(c.int(2, 0), 10)))
	}
	data := s.plain(value.Record(value.F("", c.arg(0))), "", c.arg(0))
	if !data.Defined() {
		return nil
	}
	text := string(value.AppendJSON(nil, data, value.JSONStyle{Indent: s.indent}))
	c.reserveText(len(text))
	return c.derived(text, value.Computed, c.span, s.leaves)
}

func (s *serializer) plain(holder value.Value, key string, v value.Value) value.Value {
	s.size += 2 + len(key) + len(v.Str()) + len(s.open)*len(s.indent)
	if s.size > MaxString {
		s.reserveText(s.size)
	}
	s.reserveItems(len(s.leaves), 2)
	if s.expand != nil {
		v = s.expand(v)
	}
	if !v.Scalar() && s.families.of(v) != nil {
		if toJSON := s.get(v, "toJSON", s.span); Callable(toJSON) {
			v = s.apply(toJSON, v, []value.Value{value.String(key)}, s.span)
		}
	}
	if Callable(s.replacer) {
		v = s.apply(s.replacer, holder, []value.Value{s.computed(key, s.span), v}, s.span)
	}
	switch d := v.Data.(type) {
	case *value.Array, *value.Object:
		return s.container(v)
	case nil:
		if err := entity.AttributeError(v); err != nil {
			panic(fatal{err})
		}
	case float64:
		if !finite(d) {
			v.Data = value.Null{}
		}
	case *entity.Instance:
		if d.Class.Role == entity.Property {
			d.Inlined.Store(true)
			return s.plain(holder, key, d.Props)
		}
		v.Data = s.text(v)
	case *entity.Attr, *entity.Intrinsic, *entity.Held:
		v.Data = s.text(v)
	default:
		if Callable(v) {
			return value.Value{}
		}
		if v.Kind() == value.KindOther {
			return s.container(v)
		}
	}
	s.leaves = append(s.leaves, v)
	return v
}

func (s *serializer) container(v value.Value) value.Value {
	if slices.Contains(s.open, v.Data) || len(s.open) >= value.MaxDepth {
		panic(s.typeError(s.span, "JSON.stringify met a value that contains itself, or nests deeper than %d", value.MaxDepth))
	}
	s.open = append(s.open, v.Data)
	defer func() { s.open = s.open[:len(s.open)-1] }()
	if v.Kind() == value.KindArray {
		items := s.iterate(v, s.span)
		for i := range items {
			items[i] = s.plain(v, strconv.Itoa(i), items[i])
			if !items[i].Defined() {
				items[i].Data = value.Null{}
			}
		}
		return value.List(items...)
	}
	out := &value.Object{}
	for _, f := range s.wantedFields(v) {
		f.Value = s.plain(v, f.Key, s.get(v, f.Key, s.span))
		if f.Value.Defined() {
			out.Put(f)
		}
	}
	return value.Value{Data: out}
}

// wantedFields returns the keys to write: v's own, or those that the replacer lists.
func (s *serializer) wantedFields(v value.Value) []value.Field {
	if s.replacer.Kind() != value.KindArray {
		return s.rawFields(v)
	}
	listed := &value.Object{}
	for _, key := range s.replacer.Items() {
		if is[string](key) || is[float64](key) {
			listed.Set(key.Text(), value.Value{})
		}
	}
	return listed.Fields()
}

func parseJSON(c *call) any {
	text := c.str(0)
	c.spend(len(text) / 2)
	v, err := value.DecodeJSON(text)
	if err != nil || strings.HasPrefix(text, source.BOM) {
		panic(c.raise("SyntaxError", c.span, "JSON.parse was given text that is not JSON"))
	}
	v = c.result(v)
	if reviver, ok := c.arg(1).Data.(*closure); ok && len(reviver.Params) > 2 {
		panic(c.lacks(c.span, "the third argument of a reviver"))
	}
	if Callable(c.arg(1)) {
		return c.revive(value.Record(value.F("", v)), "", v)
	}
	return v
}

func (c *call) revive(holder value.Value, key string, v value.Value) value.Value {
	if v.Container() {
		for _, f := range c.fields(v) {
			if revived := c.revive(v, f.Key, c.get(v, f.Key, c.span)); revived.Defined() {
				c.define(v, f.Key, revived, c.span)
			} else {
				c.removeKey(v, f.Key, c.span)
			}
		}
	}
	return c.apply(c.arg(1), holder, []value.Value{c.computed(key, c.span), v}, c.span)
}
