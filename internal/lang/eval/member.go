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

// An extra is what a value has beside its data.
type extra struct {
	class     *class
	hidden    value.Object // members that are not enumerable
	assigned  value.Object // what source set on an array, a function or the like
	private   map[*privateName]value.Value
	changes   *value.Origin // of all that went into a Date or a URL after it was made
	arguments bool          // it is a function's arguments, which only look like an array
	bare      bool          // it inherits nothing
	frozen    bool          // for a value that has no such flag of its own
}

// extraOf returns the extra of v, or nil.
func (in *Interp) extraOf(v value.Value) *extra {
	if len(in.extras) == 0 || v.Scalar() {
		return nil
	}
	return in.extras[v.Data]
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

// noteChange records that v, which is changed in place, now also derives from inputs.
func (in *Interp) noteChange(v value.Value, inputs ...value.Value) {
	x := in.extra(v.Data)
	x.changes = in.computed(nil, in.at, append(slices.Clip(inputs), value.Value{Origin: x.changes})...).Origin
}

// withChanges returns v with an origin that includes its changes. A password set on a URL stays a secret that way.
func (in *Interp) withChanges(v value.Value) value.Value {
	if x := in.extraOf(v); x != nil && x.changes != nil {
		return in.computed(v.Data, in.at, v, value.Value{Origin: x.changes})
	}
	return v
}

// An accessor is a getter, a setter or both.
type accessor struct{ get, set value.Value }

func (*accessor) Describe() string { return "a getter" }

// withMember returns what a key holds once the method, getter or setter fn joins old.
func withMember(old value.Value, kind syntax.MemberKind, fn value.Value) value.Value {
	if kind == syntax.Method {
		return fn
	}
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
func (in *Interp) lacking(v value.Value, key string) value.Value {
	spread := v.Object().Spread()
	if spread == nil && !v.Origin.IsParameter() && in.host.Trace == nil {
		return value.Value{}
	}
	return value.Value{Origin: in.reads.Lacking(v.Origin, key, spread)}
}

func (in *Interp) index(v, key value.Value, at source.Span) value.Value {
	in.at = at
	in.weigh(key)
	if n, ok := key.Data.(float64); ok && n >= 0 && n == float64(int32(n)) && v.Kind() == value.KindArray {
		return element(v, int(n))
	}
	if v.Nullish() {
		panic(in.typeError(at, "cannot index %s", describe(v)))
	}
	found := in.get(v, in.text(key), at)
	isPickedByParameter := key.Origin.Open() && found.Defined() && found.Origin != nil && !found.Origin.Open()
	if isPickedByParameter && found.Scalar() {
		choice := value.Detail{From: found.Origin, Inputs: []value.Value{key}}
		if table := v.Origin.Bare(); table != nil && table.How == value.Literal {
			choice.Remarks = &value.Remarks{Passed: table.Span}
		}
		found.Origin = value.Wrap(value.Chosen, found.Origin.Span, choice)
	}
	return found
}

// hole is an element of an array that was never set. It reads as undefined, and most methods skip it.
var hole = value.Value{Origin: &value.Origin{}}

func isHole(v value.Value) bool { return v.Origin == hole.Origin }

func element(list value.Value, i int) value.Value {
	if items := list.Items(); i >= 0 && i < len(items) && !isHole(items[i]) {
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
			return in.reads.Field(v.Origin, key, in.read(d.Fields()[i].Value, v, at))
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
		if found, ok := in.inherited(v, key); ok {
			return in.read(found, v, at)
		}
		if found := d.member(in, v, key, at); found.Defined() || found.Origin != nil {
			if found.Origin == nil {
				found = in.computed(found.Data, at, v)
			}
			return found
		}
	case *entity.Instance:
		if found, ok := in.inherited(v, key); ok {
			return in.read(found, v, at)
		}
		return in.instanceMember(v, d, key, at)
	case *entity.Intrinsic:
		if d.Member != nil {
			return in.computed(d.Member(key, at).Data, at, v)
		}
	case *entity.Class:
		if key == "name" {
			return in.computed(d.Name, at)
		}
	}
	if found, ok := in.inherited(v, key); ok {
		return in.read(found, v, at)
	}
	if found, ok := in.standard(v, key, at); ok {
		return found
	}
	return in.lacking(v, key)
}

// hasMembers is a value of the interpreter's own that has members beside its methods.
type hasMembers interface {
	member(in *Interp, self value.Value, key string, at source.Span) value.Value
}

// inherited finds a member in v's extra, or in its class. It does not call a getter.
func (in *Interp) inherited(v value.Value, key string) (value.Value, bool) {
	x := in.extraOf(v)
	switch {
	case x == nil:
		return value.Value{}, false
	case x.assigned.Find(key) >= 0:
		return x.assigned.Get(key), true
	case x.hidden.Find(key) >= 0:
		return x.hidden.Get(key), true
	}
	m := x.class.method(key)
	if key == "constructor" && x.class != nil && !m.Defined() {
		return in.computed(x.class.value(), in.at), true
	}
	return m, m.Defined()
}

func (in *Interp) memberNames(v value.Value) iter.Seq[string] {
	if b, ok := v.Data.(*builtin); ok {
		return b.statics.Keys()
	}
	f := in.families.of(v)
	if f == nil || v.Object() != nil {
		return v.Object().Keys()
	}
	return slices.Values(slices.Sorted(maps.Keys(f.methods)))
}

// has is the operator in.
func (in *Interp) has(v value.Value, key string, at source.Span) bool {
	if v.Scalar() {
		panic(in.typeError(at, "cannot look for a key in %s", describe(v)))
	}
	if instance, ok := v.Data.(*entity.Instance); ok {
		return slices.Contains(instanceMembers(instance), key)
	}
	_, inherits := in.inherited(v, key)
	if inherits || in.hasOwn(v, key) {
		return true
	}
	if c, ok := v.Data.(*class); ok {
		if _, static := in.static(c, key); static {
			return true
		}
	}
	return in.get(v, key, at).Defined()
}

func (in *Interp) hasOwn(v value.Value, key string) bool {
	if x := in.extraOf(v); x != nil && max(x.assigned.Find(key), x.hidden.Find(key)) >= 0 {
		return true
	}
	i, isIndex := arrayIndex(key)
	switch d := v.Data.(type) {
	case *value.Object:
		if c := in.prototypeOwner(v); c != nil {
			return key == "constructor" || c.methods.Find(key) >= 0
		}
		return d.Find(key) >= 0
	case *value.Array:
		isElement := isIndex && i < len(d.Items) && !isHole(d.Items[i])
		return isElement || key == "length"
	case string:
		isCharacter := isIndex && i < in.units(d).len()
		return isCharacter || key == "length"
	case *regexpValue:
		return key == "lastIndex"
	case *closure:
		return d.member(in, v, key, in.at).Defined()
	case *class:
		return d.statics.Find(key) >= 0 || slices.Contains([]string{"name", "length", "prototype"}, key)
	case *builtin:
		if d.inherits != nil {
			return d.inherits.methods[key] != nil || key == "constructor" || d.member(in, v, key, in.at).Defined()
		}
		describesFunction := key == "name" || key == "length"
		if describesFunction && Callable(v) {
			return true
		}
		return d.member(in, v, key, in.at).Defined()
	case environment:
		return d.member(in, v, key, in.at).Defined()
	}
	return in.enumerates(v, key)
}

func (in *Interp) enumerates(v value.Value, key string) bool {
	if o := v.Object(); o != nil && in.extraOf(v) == nil {
		return o.Find(key) >= 0
	}
	return slices.ContainsFunc(in.rawFields(v), func(f value.Field) bool { return f.Key == key })
}

// fields returns the enumerable fields of v in JavaScript's order: indexes, then as inserted.
func (in *Interp) fields(v value.Value) []value.Field {
	fields := in.rawFields(v)
	if v.Object() == nil {
		return fields
	}
	// A getter may change or delete the fields after it.
	ranGetter := false
	kept := fields[:0]
	for _, f := range fields {
		if ranGetter {
			if v.Object().Find(f.Key) < 0 {
				continue
			}
			f.Value = v.Get(f.Key)
		}
		ranGetter = ranGetter || is[*accessor](f.Value)
		f.Value = v.Origin.Through(value.Step{Key: f.Key}, in.read(f.Value, v, in.at))
		kept = append(kept, f)
	}
	return kept
}

// rawFields is [Interp.fields] that calls no getter.
func (in *Interp) rawFields(v value.Value) []value.Field {
	var fields []value.Field
	switch d := v.Data.(type) {
	case *value.Object:
		in.spend(len(d.Fields()))
		fields = slices.Clone(d.Fields())
		if c := in.prototypeOwner(v); c != nil && c.extended {
			panic(in.lacks(in.at, "listing a prototype that source has added to"))
		}
	case *value.Array:
		in.spend(len(d.Items))
		for i, item := range d.Items {
			if !isHole(item) {
				fields = append(fields, value.F(strconv.Itoa(i), element(v, i)))
			}
		}
	case string:
		in.reserveItems(len(d), len(d))
		for i, unit := range in.units(d).each() {
			fields = append(fields, value.F(strconv.Itoa(i), in.computed(unit, in.at, v)))
		}
	case *buffer:
		for i, item := range in.iterate(v, in.at) {
			fields = append(fields, value.F(strconv.Itoa(i), item))
		}
	case *Composite:
		return slices.Clone(in.membersOf(d).Fields())
	case *entity.Instance:
		for _, a := range d.Class.Attributes {
			fields = append(fields, value.F(a.Member, in.instanceMember(v, d, a.Member, in.at)))
		}
		return fields
	case *Module:
		return in.exports(d)
	case environment:
		panic(in.refuse(in.at, "read each variable by its name", "process.env cannot be listed"))
	case *builtin:
		if d.partial {
			panic(in.lacks(in.at, "listing %s", d.name))
		}
	}
	if x := in.extraOf(v); x != nil {
		fields = append(fields, x.assigned.Fields()...)
	}
	if slices.ContainsFunc(fields, isNumbered) {
		slices.SortStableFunc(fields, indexesFirst)
	}
	return fields
}

func isNumbered(f value.Field) bool {
	_, isIndex := arrayIndex(f.Key)
	return isIndex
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
	if f.Value.Origin.IsParameter() || from.Origin.IsParameter() {
		return in.computed(f.Key, origin.Span, from)
	}
	return value.String(f.Key).From(origin)
}

func (in *Interp) keys(v value.Value) []value.Value {
	fields := in.rawFields(v)
	keys := make([]value.Value, len(fields))
	for i, f := range fields {
		keys[i] = in.keyValue(f, v)
	}
	return keys
}
