package live

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A field set (fieldsV1) is a tree whose keys are "f:name" for a field,
// "k:{keys}" for an element of a keyed list, "v:value" for a member of a set,
// and "." for the node itself, which a node without children also stands for.
// Live objects share the parts of their sets that are alike, so only a clone may be changed.

// writtenWhole reports whether one manager owns all of v or none of it. Without a schema, lists are.
func writtenWhole(t *schema.Type, v value.Value) bool {
	isUnknownList := v.Kind() == value.KindArray && t.Element() == nil
	return isUnknownList || (t != nil && t.Atomic)
}

// ownsNode reports whether a field set holds its own root, and not just something below.
func ownsNode(set value.Value) bool { return set.Defined() && (set.Empty() || set.Get(".").Defined()) }

// names reports whether a "k:" or "v:" key of a field set stands for element, of type t.
func names(key string, element value.Value, t *schema.Type) bool {
	prefix, text, _ := strings.Cut(key, ":")
	if prefix != "k" && prefix != "v" {
		return false
	}
	want, _ := value.DecodeJSON(text) // a key that is no JSON names nothing
	if prefix == "v" || !want.Defined() {
		return want.Defined() && value.Equal(want, element)
	}
	for _, f := range want.Fields() {
		have := element.Get(f.Key)
		if field := t.Field(f.Key); !have.Defined() && field != nil {
			have = field.Default
		}
		if !value.Equal(f.Value, have) {
			return false
		}
	}
	return true
}

// elementKey returns the key under which a list's field set holds element, or "".
func elementKey(set, element value.Value, t *schema.Type) string {
	name := element.Get("name").Str()
	for _, f := range set.Fields() {
		// Most keys are a plain name, and need no decoding.
		if named, isPlain := plainName(f.Key); isPlain && name != "" {
			if named == name {
				return f.Key
			}
		} else if names(f.Key, element, t) {
			return f.Key
		}
	}
	return ""
}

// plainName returns x for the key k:{"name":"x"}.
func plainName(key string) (name string, isPlain bool) {
	name, opens := strings.CutPrefix(key, `k:{"name":"`)
	name, closes := strings.CutSuffix(name, `"}`)
	return name, opens && closes && !strings.ContainsAny(name, `"\`)
}

// covers reports whether a field set holds everything that v says.
func covers(set, v value.Value, t *schema.Type) bool {
	switch {
	case v.Empty():
		return true
	case !set.Defined():
		return false
	case set.Empty() || writtenWhole(t, v):
		return true
	}
	for _, item := range v.Items() {
		if !covers(set.Get(elementKey(set, item, t.Element())), item, t.Element()) {
			return false
		}
	}
	for _, f := range v.Fields() {
		if !covers(set.Get("f:"+f.Key), f.Value, t.Child(f.Key)) {
			return false
		}
	}
	return true
}

// coversObject is [covers] for a whole object, whose identity nobody owns.
func coversObject(set, o value.Value, t *schema.Type) bool {
	for _, f := range o.Fields() {
		isIdentity := f.Key == "apiVersion" || f.Key == "kind" || f.Key == "metadata"
		if !isIdentity && !covers(set.Get("f:"+f.Key), f.Value, t.Child(f.Key)) {
			return false
		}
	}
	for _, f := range o.Get("metadata").Fields() {
		if f.Key != "name" && f.Key != "namespace" && !covers(set.Get("f:metadata", "f:"+f.Key), f.Value, t.Child("metadata").Child(f.Key)) {
			return false
		}
	}
	return true
}

// unite adds the field set from to the field set to, in place.
func unite(to, from value.Value) {
	self := ownsNode(to) || ownsNode(from)
	for _, f := range from.Fields() {
		if existing := to.Get(f.Key); existing.Defined() {
			unite(existing, f.Value)
		} else {
			to.Object().Set(f.Key, f.Value.Clone())
		}
	}
	if self && !to.Empty() {
		to.Object().Set(".", value.Record())
	}
}

// disown removes what lies at keys from a field set, in place, and the parents that held nothing else.
func disown(set value.Value, keys []string) {
	child := set.Get(keys[0])
	if len(keys) > 1 {
		if child.Empty() {
			return
		}
		if disown(child, keys[1:]); !child.Empty() {
			return
		}
	}
	set.Object().Delete(keys[0])
}

// overwritten calls found for each leaf of a set that sending body would change, from
// live to predicted. A leaf that is not whole is a container whose contents the set does not own.
func overwritten(set, body, live, predicted value.Value, t *schema.Type, path value.Path, found func(path value.Path, whole bool)) {
	if body.Data == nil || value.Equal(live, predicted) {
		return
	}
	if set.Empty() {
		found(path, !live.Container() || writtenWhole(t, live))
		return
	}
	for _, f := range set.Fields() {
		if key, ok := strings.CutPrefix(f.Key, "f:"); ok {
			overwritten(f.Value, body.Get(key), live.Get(key), predicted.Get(key), t.Child(key), path.Key(key), found)
			continue
		}
		pick := func(list value.Value) value.Value {
			if i := slices.IndexFunc(list.Items(), func(item value.Value) bool { return names(f.Key, item, t.Element()) }); i >= 0 {
				return list.Items()[i]
			}
			return value.Value{}
		}
		if element := pick(live); element.Defined() {
			label := f.Key[len("k:"):]
			if key := listRule(t).Key; key != nil {
				label = key(element)
			}
			overwritten(f.Value, pick(body), element, pick(predicted), t.Element(), path.Keyed(label, -1), found)
		}
	}
}
