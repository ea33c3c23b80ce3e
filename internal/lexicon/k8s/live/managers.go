package live

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lexicon/k8s/object"
	"github.com/cantor-iac/cantor/internal/schema"
	"github.com/cantor-iac/cantor/internal/value"
)

// A field set (fieldsV1) is a tree whose keys are "f:name" for a field,
// "k:{keys}" for an element of a keyed list, "v:value" for a member of a set,
// and "." for the node itself, which a node without children also stands for.

// clientSideApply is the manager that plain kubectl apply writes as.
const clientSideApply = "kubectl-client-side-apply"

// keeperSuffix ends the name of the manager that owns held replicas until their holder first writes them.
const keeperSuffix = ":held"

// A role is what a field manager is to us.
type role uint8

const (
	ours      role = 1 << iota
	inherited      // an earlier stack name or client-side apply: its fields are to become ours
	foreign
)

// A manager is one entry of managedFields.
type manager struct {
	name   string
	role   role
	byHand bool
	fields value.Value
	entry  value.Value
}

func isApplyBy(entry value.Value, name string) bool {
	return entry.Get("manager").Str() == name && entry.Get("operation").Str() == "Apply" && entry.Get("subresource").Str() == ""
}

// appliedBy reports whether the manager called name has applied o.
func appliedBy(o value.Value, name string) bool {
	return slices.ContainsFunc(o.Get("metadata", "managedFields").Items(), func(entry value.Value) bool { return isApplyBy(entry, name) })
}

// managersOf returns the managers of o. While we are taking o over, client-side
// apply is the earlier way of deploying it; afterwards it is somebody's edit.
func managersOf(o value.Value, us string, takingOver bool) []manager {
	entries := o.Get("metadata", "managedFields").Items()
	managers := make([]manager, len(entries))
	for i, entry := range entries {
		m := manager{name: entry.Get("manager").Str(), role: foreign, fields: entry.Get("fieldsV1"), entry: entry}
		switch subresource := entry.Get("subresource").Str(); {
		case isApplyBy(entry, us):
			m.role = ours
		case object.IsToolManager(m.name) && (strings.HasSuffix(m.name, keeperSuffix) || us == object.Tool && m.name != us):
			// A keeper stays. So does a stack, when an apply without one has none to move the object to.
		case subresource == "" && (object.IsToolManager(m.name) || takingOver && m.name == clientSideApply):
			m.role = inherited
		default:
			m.byHand = subresource != "status" && !isController(m.name)
		}
		managers[i] = m
	}
	return managers
}

// writtenWhole reports whether one manager owns all of v or none of it. Without a schema, lists are.
func writtenWhole(t *schema.Type, v value.Value) bool {
	return t != nil && t.Atomic || v.Kind() == value.KindArray && t.Element() == nil
}

// ownsNode reports whether a field set holds its own root, and not just something below.
func ownsNode(set value.Value) bool { return set.Defined() && (set.Empty() || set.Get(".").Defined()) }

// names reports whether a "k:" or "v:" key of a field set stands for element, of type t.
func names(key string, element value.Value, t *schema.Type) bool {
	prefix, text, _ := strings.Cut(key, ":")
	if prefix != "k" && prefix != "v" {
		return false
	}
	want, _ := value.DecodeJSON([]byte(text)) // a key that is no JSON names nothing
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
	for _, f := range set.Fields() {
		// Most keys can be ruled out without decoding them.
		if name := element.Get("name").Str(); strings.HasPrefix(f.Key, `k:{"name":"`) && !strings.Contains(f.Key, name) && !strings.Contains(f.Key, `\`) {
			continue
		}
		if names(f.Key, element, t) {
			return f.Key
		}
	}
	return ""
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
		if f.Key != "apiVersion" && f.Key != "kind" && f.Key != "metadata" && !covers(set.Get("f:"+f.Key), f.Value, t.Child(f.Key)) {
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

// handOver returns managedFields as they must be before an apply, or undefined if they already are.
//
// What inherited managers own becomes ours, so that what source does not declare
// is removed, now or later. So does an outdated rollingUpdate. And we let go of
// held fields, because leaving out a field that we own would reset it.
func (v *view) handOver() value.Value {
	var released [][]string
	var keeper value.Value
	for _, path := range v.heldPaths() {
		p := v.locate(path)
		for _, c := range p.claims {
			if c.role != foreign && !p.inside {
				released = append(released, v.setKeys(c.fields, path))
			}
		}
		if roles := p.roles(); isScale(path) && roles != 0 && roles&foreign == 0 && !p.inside {
			keeper = v.newEntry(v.manager + keeperSuffix)
			keeper.Put(value.Keys("fieldsV1", "f:spec", "f:replicas"), value.Record())
		}
	}
	rollout := v.outdatedRollout()
	if released == nil && rollout == nil && !slices.ContainsFunc(v.managers, func(m manager) bool { return m.role == inherited }) {
		return value.Value{}
	}
	mine := v.newEntry(v.manager)
	set, entries := value.Record(), []value.Value{mine}
	if keeper.Defined() {
		entries = append(entries, keeper)
	}
	for _, m := range v.managers {
		if m.role == foreign {
			entries = append(entries, m.entry.Clone())
			continue
		}
		unite(set, m.fields)
		mine.Object().Set("apiVersion", m.entry.Get("apiVersion"))
		mine.Object().Set("time", m.entry.Get("time"))
	}
	set.Object().Delete(".")
	for _, keys := range released {
		disown(set, keys)
	}
	if rollout != nil {
		keys := v.setKeys(set, rollout.Key("rollingUpdate"))
		for _, entry := range entries[1:] {
			disown(entry.Get("fieldsV1"), keys)
		}
		set.Put(value.Keys(keys...), value.Record())
	}
	mine.Object().Set("fieldsV1", set)
	return value.List(entries...)
}

func (v *view) newEntry(manager string) value.Value {
	return value.Of(map[string]any{"manager": manager, "operation": "Apply", "apiVersion": v.live.Get("apiVersion"), "fieldsType": "FieldsV1"})
}

// setKeys returns the keys that lead through a field set to the live node at path.
func (v *view) setKeys(set value.Value, path value.Path) []string {
	keys := make([]string, len(path))
	for i, step := range path {
		if keys[i] = "f:" + step.Key; step.Element {
			p := v.locate(path[:i+1])
			keys[i] = elementKey(set, p.live, p.shape)
		}
		set = set.Get(keys[i])
	}
	return keys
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
