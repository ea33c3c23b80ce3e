package eval

import (
	"math"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (in *Interp) isFrozen(v value.Value) bool {
	switch d := v.Data.(type) {
	case *value.Object:
		return d.Frozen()
	case *value.Array:
		return d.Frozen
	}
	x := in.extraOf(v)
	return x != nil && x.frozen
}

func (in *Interp) freeze(v value.Value) {
	in.beforeChange(v)
	switch d := v.Data.(type) {
	case *value.Object:
		d.Freeze()
	case *value.Array:
		d.Frozen = true
	default:
		if !v.Scalar() {
			in.extra(d).frozen = true
		}
	}
}

func (in *Interp) checkWritable(v value.Value, at source.Span) {
	if in.isFrozen(v) {
		panic(in.typeError(at, "cannot change a frozen value"))
	}
	in.beforeChange(v)
}

func (in *Interp) setIndex(v, key, to value.Value, at source.Span) {
	in.at = at
	if v.Nullish() {
		panic(in.typeError(at, "cannot set a member of %s", describe(v)))
	}
	in.set(v, in.text(key), to, at)
}

// callSetter reports whether member is an accessor, whose setter it then calls.
func (in *Interp) callSetter(member, this, to value.Value, at source.Span) bool {
	a, ok := member.Data.(*accessor)
	if !ok {
		return false
	}
	if !a.set.Defined() {
		panic(in.typeError(at, "cannot assign to a member that has only a getter"))
	}
	in.apply(a.set, this, []value.Value{to}, at)
	return true
}

// settable is a value of the interpreter's own with members that can be assigned to.
type settable interface {
	// setMember reports whether key is one of them.
	setMember(in *Interp, key string, to value.Value) bool
}

// set is assignment: it goes through a setter if there is one.
func (in *Interp) set(v value.Value, key string, to value.Value, at source.Span) {
	in.at = at
	if v.Scalar() {
		panic(in.typeError(at, "cannot set %q on %s", key, describe(v)))
	}
	old := v.Get(key)
	if v.Object().Find(key) < 0 {
		if key == "__proto__" && !in.isBare(v) {
			panic(in.lacks(at, "changing what an object inherits"))
		}
		if x := in.extraOf(v); x != nil && x.hidden.Find(key) >= 0 {
			in.checkWritable(v, at)
			x.hidden.Set(key, to)
			return
		}
		old, _ = in.inherited(v, key)
		if c, ok := v.Data.(*class); ok {
			old, _ = in.static(c, key)
		}
	}
	if in.callSetter(old, v, to, at) {
		return
	}
	if Callable(v) && in.families.function.methods[key] == notImplemented && key != "toString" {
		panic(in.typeError(at, "cannot set %q on a function", key))
	}
	if s, ok := v.Data.(settable); ok && !in.isFrozen(v) && s.setMember(in, key, to) {
		return
	}
	if m, ok := v.Data.(hasMembers); ok && !old.Defined() && m.member(in, v, key, at).Defined() {
		if key == "prototype" && isClosure(v) {
			panic(in.lacks(at, "replacing a prototype"))
		}
		if !is[*builtin](v) && !is[*buffer](v) {
			panic(in.typeError(at, "cannot set %q on %s", key, describe(v)))
		}
	}
	in.define(v, key, to, at)
}

// define gives v a member of its own.
func (in *Interp) define(v value.Value, key string, to value.Value, at source.Span) {
	in.checkWritable(v, at)
	field := value.Field{Key: key, Value: to, KeySpan: in.keySpan(at)}
	switch d := v.Data.(type) {
	case *value.Object:
		if c := in.prototypeOwner(v); c != nil {
			c.extended = c.extended || c.methods.Find(key) < 0
			c.methods.Put(field)
			return
		}
		in.reserveItems(len(d.Fields()), 1)
		d.Put(field)
	case *value.Array:
		if i, ok := arrayIndex(key); ok {
			if i >= len(d.Items) && in.isArguments(v) {
				panic(in.lacks(at, "adding to arguments"))
			}
			in.resize(d, max(i+1, len(d.Items)))
			d.Items[i] = to
		} else if key == "length" {
			in.resize(d, in.length(to))
		} else {
			in.extra(d).assigned.Put(field)
		}
	case *builtin, *buffer, environment:
		panic(in.lacks(at, "changing %s", describe(v)))
	case *Module, *Composite, *entity.Attr, *entity.Intrinsic, *entity.Held:
		panic(in.typeError(at, "cannot set %q on %s", key, describe(v)))
	default:
		in.extra(d).assigned.Put(field)
	}
}

func (in *Interp) length(v value.Value) int {
	n := in.number(v)
	if n < 0 || n > math.MaxUint32 || n != math.Trunc(n) {
		panic(in.raise("RangeError", in.at, "invalid array length"))
	}
	return int(min(n, math.MaxInt32))
}

func (in *Interp) resize(a *value.Array, size int) {
	if more := size - len(a.Items); more > 0 {
		in.reserveItems(size, more)
		a.Items = slices.Grow(a.Items, more)
		for range more {
			a.Items = append(a.Items, hole)
		}
	}
	a.Items = a.Items[:size]
}

// remove is the operator delete.
func (in *Interp) remove(x syntax.Expr, s *scope) {
	var from, key value.Value
	var short, optional bool
	switch e := x.(type) {
	case *syntax.Chain:
		in.remove(e.X, s)
		return
	case *syntax.Member:
		from, _, short = in.link(e.X, s)
		optional = e.Optional
		key = value.String(e.Name)
	case *syntax.Index:
		from, _, short = in.link(e.X, s)
		optional = e.Optional
		if !from.Nullish() {
			key = in.eval(e.Index, s)
		}
	default:
		in.eval(x, s)
		return
	}
	switch {
	case !from.Nullish():
		in.removeKey(from, in.text(key), x.Pos())
	case !short && !optional:
		panic(in.typeError(x.Pos(), "cannot delete a member of %s", describe(from)))
	}
}

func (in *Interp) removeKey(from value.Value, key string, at source.Span) {
	if !in.hasOwn(from, key) {
		return
	}
	in.checkWritable(from, at)
	x := in.extraOf(from)
	i, isIndex := arrayIndex(key)
	switch {
	case x != nil && max(x.assigned.Find(key), x.hidden.Find(key)) >= 0:
		x.assigned.Delete(key)
		x.hidden.Delete(key)
	case from.Object().Find(key) >= 0:
		in.spend(len(from.Fields()))
		from.Object().Delete(key)
	case isIndex && i < len(from.Items()):
		from.Items()[i] = hole
	case from.Scalar(), is[*value.Array](from), is[*regexpValue](from), is[*Module](from):
		panic(in.typeError(at, "cannot delete %q of %s", key, describe(from)))
	default:
		panic(in.lacks(at, "deleting %q of %s", key, describe(from)))
	}
}
