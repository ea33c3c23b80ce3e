package eval

import (
	"iter"
	"maps"
	"slices"
	"strconv"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/syntax"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// An extra is what an object has beside its data: a class, and members that are not enumerable.
type extra struct {
	class  *class
	hidden value.Object
}

func (in *Interp) extra(of any) *extra {
	x := in.extras[of]
	if x == nil {
		in.spend(32) // it is kept to the end of the build
		x = &extra{}
		in.extras[of] = x
	}
	return x
}

// An accessor is a getter, a setter or both.
type accessor struct{ get, set value.Value }

func (*accessor) Describe() string { return "a getter" }

func withAccessor(old value.Value, kind syntax.MemberKind, fn value.Value) value.Value {
	a, ok := old.Data.(*accessor)
	if !ok {
		a = &accessor{}
	}
	if kind == syntax.Getter {
		a.get = fn
	} else {
		a.set = fn
	}
	return value.Value{Data: a, Origin: fn.Origin}
}

// read calls v if it is a getter.
func (in *Interp) read(v, this value.Value, at source.Span) value.Value {
	a, ok := v.Data.(*accessor)
	if !ok {
		return v
	}
	if !a.get.Defined() {
		return value.Value{}
	}
	return in.apply(a.get, this, nil, at)
}

// lacking returns the undefined that stands for a key that v does not have.
func lacking(v value.Value, key string) value.Value {
	var spread *value.Origin
	if o := v.Object(); o != nil {
		spread = o.Spread
	}
	if spread == nil && !v.Origin.IsParameter() {
		return value.Value{}
	}
	return value.Value{Origin: v.Origin.Lacking(value.Step{Key: key}, spread)}
}

func (in *Interp) index(v, key value.Value, at source.Span) value.Value {
	in.at = at
	if n, ok := key.Data.(float64); ok && n == float64(int(n)) && v.Kind() == value.KindArray {
		return element(v, int(n))
	}
	found := in.get(v, in.text(key), at)
	if key.Origin.Open() && found.Origin != nil && !found.Origin.Open() && found.Kind() <= value.KindString {
		choice := value.Detail{From: found.Origin, Inputs: []value.Value{key}}
		if table := v.Origin.Bare(); table != nil && table.How == value.Literal {
			choice.Passed = table.Span
		}
		found.Origin = value.Wrap(value.Chosen, found.Origin.Span, choice)
	}
	return found
}

func element(list value.Value, i int) value.Value {
	if items := list.Items(); i >= 0 && i < len(items) {
		return list.Origin.Through(value.Step{Index: i, Element: true}, items[i])
	}
	return value.Value{}
}

func (in *Interp) get(v value.Value, key string, at source.Span) value.Value {
	switch d := v.Data.(type) {
	case nil, value.Null:
		panic(in.typeError(at, "cannot read %q of %s", key, describe(v)))
	case *value.Object:
		if i := d.Find(key); i >= 0 {
			return v.Origin.Through(value.Step{Key: key}, in.read(d.Fields()[i].Value, v, at))
		}
	case *value.Array:
		if key == "length" {
			return in.computed(float64(len(d.Items)), at, v)
		}
		if i, ok := arrayIndex(key); ok {
			return element(v, i)
		}
	case string:
		if key == "length" {
			return in.computed(float64(in.units(d).len()), at, v)
		}
		if i, ok := arrayIndex(key); ok {
			if u := in.units(d); i < u.len() {
				return in.computed(u.slice(i, i+1), at, v)
			}
		}
	case hasMembers:
		if found := d.member(in, v, key, at); found.Defined() || found.Origin != nil {
			if found.Origin == nil {
				found = in.computed(found.Data, at, v)
			}
			return found
		}
	case *entity.Instance:
		if found, ok := in.inherited(v, key, at); ok {
			return found
		}
		return in.instanceMember(v, d, key, at)
	case *entity.Intrinsic:
		if d.Member != nil {
			return in.computed(d.Member(key, at).Data, at, v)
		}
	}
	if found, ok := in.inherited(v, key, at); ok {
		return found
	}
	if m := in.methods.of(v)[key]; m != nil {
		return value.Value{Data: m}
	}
	if m := in.methods.object[key]; m != nil {
		return value.Value{Data: m}
	}
	return lacking(v, key)
}

// hasMembers is a value of the interpreter's own that has members beside its methods.
type hasMembers interface {
	member(in *Interp, self value.Value, key string, at source.Span) value.Value
}

// inherited finds a hidden member of v, or one of its class.
func (in *Interp) inherited(v value.Value, key string, at source.Span) (value.Value, bool) {
	if len(in.extras) == 0 || v.Kind() <= value.KindString {
		return value.Value{}, false
	}
	x := in.extras[v.Data]
	if x == nil {
		return value.Value{}, false
	}
	if x.hidden.Find(key) >= 0 {
		return x.hidden.Get(key), true
	}
	if x.class != nil && key == "constructor" {
		return in.computed(x.class, at), true
	}
	m := x.class.method(key)
	return in.read(m, v, at), m.Defined()
}

func (in *Interp) memberNames(v value.Value) iter.Seq[string] {
	if b, ok := v.Data.(*builtin); ok {
		return b.statics.Keys()
	}
	if v.Object() != nil {
		return v.Object().Keys()
	}
	return slices.Values(slices.Sorted(maps.Keys(in.methods.of(v))))
}

func (in *Interp) checkWritable(frozen bool, at source.Span) {
	if frozen {
		panic(in.typeError(at, "cannot change a frozen value"))
	}
}

func (in *Interp) setIndex(v, key, to value.Value, at source.Span) {
	in.at = at
	in.set(v, in.text(key), to, at)
}

func (in *Interp) set(v value.Value, key string, to value.Value, at source.Span) {
	in.at = at
	switch d := v.Data.(type) {
	case *value.Object:
		in.checkWritable(d.Frozen, at)
		old := d.Get(key)
		x := in.extras[d]
		if x != nil && !old.Defined() {
			old = x.class.method(key)
		}
		if a, ok := old.Data.(*accessor); ok {
			in.apply(a.set, v, []value.Value{to}, at)
		} else if x != nil && (x.hidden.Find(key) >= 0 || isPrivate(key)) {
			x.hidden.Set(key, to)
		} else {
			in.reserveItems(len(d.Fields()), 1)
			d.Put(value.Field{Key: key, Value: to, KeySpan: in.keySpan(at)})
		}
	case *value.Array:
		in.checkWritable(d.Frozen, at)
		if i, ok := arrayIndex(key); ok {
			in.resize(d, max(i+1, len(d.Items)))
			d.Items[i] = to
		} else if key == "length" {
			in.resize(d, in.length(to))
		} else {
			in.extra(d).hidden.Set(key, to)
		}
	case *class:
		d.statics.Set(key, to)
	case *regexpValue:
		if key == "lastIndex" {
			d.lastIndex = max(0, in.integer(to))
		}
	case *closure, *compositeFunc, *entity.Instance:
		in.extra(d).hidden.Set(key, to)
	default:
		panic(in.typeError(at, "cannot set %q on %s", key, describe(v)))
	}
}

func isPrivate(key string) bool { return len(key) > 1 && key[0] == '#' }

func (in *Interp) length(v value.Value) int {
	if n := in.number(v); n < 0 || n != float64(int64(n)) {
		panic(in.raise("RangeError", in.at, "invalid array length"))
	}
	return in.integer(v)
}

func (in *Interp) resize(a *value.Array, size int) {
	if more := size - len(a.Items); more > 0 {
		in.reserveItems(size, more)
		a.Items = append(a.Items, make([]value.Value, more)...)
	}
	a.Items = a.Items[:size]
}

// has is the operator in.
func (in *Interp) has(v value.Value, key string, at source.Span) bool {
	switch d := v.Data.(type) {
	case *value.Object:
		if d.Find(key) >= 0 {
			return true
		}
	case *entity.Instance:
		return slices.Contains(instanceMembers(d), key)
	}
	if v.Kind() <= value.KindString {
		panic(in.typeError(at, "cannot look for a key in %s", describe(v)))
	}
	return in.get(v, key, at).Defined()
}

// fields returns the enumerable fields of v in JavaScript's order: indexes, then as inserted.
func (in *Interp) fields(v value.Value) []value.Field {
	var fields []value.Field
	switch d := v.Data.(type) {
	case *value.Object:
		in.spend(len(d.Fields()))
		fields = slices.Clone(d.Fields())
		numbered := false
		for i := range fields {
			f := &fields[i]
			f.Value = v.Origin.Through(value.Step{Key: f.Key}, in.read(f.Value, v, in.at))
			_, isIndex := arrayIndex(f.Key)
			numbered = numbered || isIndex
		}
		if numbered {
			slices.SortStableFunc(fields, indexesFirst)
		}
	case *value.Array, string:
		for i, item := range in.iterate(v, in.at) {
			fields = append(fields, value.F(strconv.Itoa(i), item))
		}
	case *Composite:
		return slices.Clone(d.members.Fields())
	case *entity.Instance:
		for _, a := range d.Class.Attributes {
			fields = append(fields, value.F(a.Member, in.instanceMember(v, d, a.Member, in.at)))
		}
	case *Module:
		return in.exports(d)
	case environment:
		panic(in.refuse(in.at, "read each variable by its name", "process.env cannot be listed"))
	}
	return fields
}

func indexesFirst(a, b value.Field) int {
	rank := func(f value.Field) int {
		if i, ok := arrayIndex(f.Key); ok {
			return i
		}
		return 1 << 32
	}
	return rank(a) - rank(b)
}

// keyValue returns the key of a field of from as a value.
func (in *Interp) keyValue(f value.Field, from value.Value) value.Value {
	origin := in.origin(value.Calculated(f.Span().Or(in.at)))
	if f.Value.Origin.IsParameter() {
		return in.computed(f.Key, origin.Span, from)
	}
	return value.String(f.Key).From(origin)
}

func (in *Interp) keys(v value.Value) []value.Value {
	fields := in.fields(v)
	keys := make([]value.Value, len(fields))
	for i, f := range fields {
		keys[i] = in.keyValue(f, v)
	}
	return keys
}

// iterate returns a copy of the elements of an array, string, Map or Set.
func (in *Interp) iterate(v value.Value, at source.Span) []value.Value {
	items := make([]value.Value, 0, len(v.Items()))
	return slices.AppendSeq(items, in.stream(v, at))
}

// stream yields the elements of v, those added on the way included.
func (in *Interp) stream(v value.Value, at source.Span) iter.Seq[value.Value] {
	return func(yield func(value.Value) bool) {
		switch d := v.Data.(type) {
		case *value.Array:
			for i := 0; i < len(d.Items) && yield(element(v, i)); i++ {
				in.spend(1)
			}
		case string:
			in.reserveItems(len(d), len(d))
			each := in.computed(nil, at, v).Origin
			for _, r := range d {
				if !yield(value.String(string(r)).From(each)) {
					return
				}
			}
		case *collection:
			for i := 0; i < len(d.entries); i++ {
				in.spend(1)
				if e := d.entries[i]; !e.deleted && !yield(d.item(e, v.Origin)) {
					return
				}
			}
		default:
			panic(in.typeError(at, "%s is not iterable", describe(v)))
		}
	}
}
