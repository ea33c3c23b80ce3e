package live

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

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
	// isDeployer means that it is Helm, Flux or Argo CD, and deployed the object before us.
	isDeployer  bool
	isTakenOver bool
	fields      value.Value
	entry       value.Value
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
		isKeeper := strings.HasSuffix(m.name, keeperSuffix)
		isStackBesideNone := us == object.Tool && m.name != us
		isEarlierDeployer := object.IsToolManager(m.name) || (takingOver && m.name == clientSideApply)
		switch subresource := entry.Get("subresource").Str(); {
		case isApplyBy(entry, us):
			m.role = ours
		case object.IsToolManager(m.name) && (isKeeper || isStackBesideNone):
			// A keeper stays. So does a stack, when an apply without one has none to move the object to.
		case subresource == "" && isEarlierDeployer:
			m.role = inherited
		default:
			m.byHand = subresource != "status" && !isController(m.name)
		}
		managers[i] = m
	}
	return managers
}

// handOver returns managedFields as they must be before an apply, or undefined if they already are.
//
// What inherited managers own becomes ours, so that what source does not declare
// is removed, now or later. So do an outdated rollingUpdate, displaced fields and the
// hotfixes that source has taken up. And we let go of held fields, because leaving out a field that we own would reset it.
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
		isOursAlone := p.roles() != 0 && p.roles()&foreign == 0
		if isScale(path) && isOursAlone && !p.inside {
			keeper = v.newEntry(v.manager + keeperSuffix)
			keeper.Put(value.Keys("fieldsV1", "f:spec", "f:replicas"), value.Record())
		}
	}
	rollout := v.outdatedRollout()
	losesFields := func(m manager) bool { return m.role == inherited || v.withoutHotfixes(m).Defined() }
	movesFields := released != nil || rollout != nil || v.displaced != nil
	if !movesFields && !slices.ContainsFunc(v.managers, losesFields) {
		return value.Value{}
	}
	mine := v.newEntry(v.manager)
	set := value.Record()
	entries := []value.Value{mine}
	if keeper.Defined() {
		entries = append(entries, keeper)
	}
	for _, m := range v.managers {
		if m.role == foreign {
			entry := m.entry.Clone()
			if rest := v.withoutHotfixes(m); rest.Defined() {
				entry.Object().Set("fieldsV1", rest)
			}
			entries = append(entries, entry)
			continue
		}
		unite(set, m.fields)
		mine.Object().Set("apiVersion", m.entry.Get("apiVersion"))
		mine.Object().Set("time", m.entry.Get("time"))
	}
	for _, path := range v.displaced {
		if len(v.locate(path).claims) == 0 && !slices.ContainsFunc(path, func(step value.Step) bool { return step.Element }) {
			set.Put(value.Keys(v.setKeys(set, path)...), value.Record()) // an apply removes only what we own
		}
		for _, entry := range entries[1:] {
			theirs := entry.Get("fieldsV1")
			keys := v.setKeys(theirs, path)
			if owned := theirs.Get(keys...); owned.Defined() {
				taken := value.Record()
				taken.Put(value.Keys(keys...), owned)
				unite(set, taken)
				disown(theirs, keys)
			}
		}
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
	entries = slices.DeleteFunc(entries, func(entry value.Value) bool { return entry.Get("fieldsV1").Empty() && !isApplyBy(entry, v.manager) })
	return value.List(entries...)
}

func (v *view) newEntry(manager string) value.Value {
	return value.Of(map[string]any{"manager": manager, "operation": "Apply", "apiVersion": v.live.Get("apiVersion"), "fieldsType": "FieldsV1"})
}

// setKeys returns the keys that lead through a field set to the live node at path.
func (v *view) setKeys(set value.Value, path value.Path) []string {
	keys := make([]string, len(path))
	for i, step := range path {
		keys[i] = "f:" + step.Key
		if step.Element {
			p := v.locate(path[:i+1])
			keys[i] = elementKey(set, p.live, p.shape)
		}
		set = set.Get(keys[i])
	}
	return keys
}
