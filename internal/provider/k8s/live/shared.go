package live

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// Server-side apply lets all who set a field to the same value own it together. The next change to
// it is then a conflict, and leaving it out removes nothing. These are the ways out of that.

// isLeftBehind reports whether a field that has left the source would stay only because a person or an earlier deployer owns it too.
func isLeftBehind(p place) bool {
	isOurs := false
	isShared := false
	for _, c := range p.claims {
		switch {
		case c.role != foreign:
			isOurs = isOurs || ownsNode(c.set)
		case !c.byHand && !c.isDeployer:
			return false // a controller wants it there
		default:
			isShared = isShared || ownsNode(c.set)
		}
	}
	return isOurs && isShared
}

// displaceLeftBehind has the apply remove such fields all the same.
func (j *verdict) displaceLeftBehind() {
	for i := range j.Fields {
		f := &j.Fields[i]
		if f.Kind != plan.Removed {
			continue
		}
		if p := j.view.locate(f.Path); !p.inside && isLeftBehind(p) {
			f.Detail = "it is removed for " + f.Owner + " too"
			j.view.displaced = append(j.view.displaced, f.Path)
		}
	}
}

// removeUnclaimed has the apply take off what others have added.
func (j *verdict) removeUnclaimed() {
	for i := range j.Fields {
		f := &j.Fields[i]
		// These two are no settings: without them, something would be leaked or never collected.
		isBond := len(f.Path) > 1 && f.Path[0].Key == "metadata" && (f.Path[1].Key == "finalizers" || f.Path[1].Key == "ownerReferences")
		if f.Kind == plan.Unclaimed && !isBond && !slices.ContainsFunc(j.view.displaced, f.Path.SamePlace) {
			f.Kind = plan.Removed
			f.Cause = plan.CauseLive
			f.Detail = "by --remove-unclaimed"
			j.view.displaced = append(j.view.displaced, f.Path)
		}
	}
	if j.Action == plan.Noop {
		j.Settle()
	}
}

// withoutHotfixes returns the fields of a manager, less those that it set by hand and that source
// has since taken up, or undefined if there are none. From then on they are source's alone.
func (v *view) withoutHotfixes(m manager) value.Value {
	isPerson := m.entry.Get("operation").Str() != "Apply" || strings.HasPrefix(m.name, "kubectl")
	isHotfixer := m.role == foreign && m.byHand && !m.isDeployer && isPerson
	if !isHotfixer || m.entry.Get("apiVersion").Str() != v.write.APIVersion {
		return value.Value{}
	}
	set := m.fields.Clone()
	if !v.dropAgreed(set, v.desired, v.shape, nil) {
		return value.Value{}
	}
	return set
}

// dropAgreed removes from a field set, in place, what declared says too, and reports whether there was any.
func (v *view) dropAgreed(set, declared value.Value, t *schema.Type, path value.Path) (dropped bool) {
	for _, f := range slices.Clone(set.Fields()) {
		step, child, shape := stepInto(declared, t, f.Key)
		if !child.Defined() {
			continue
		}
		below := append(slices.Clip(path), step)
		isLeaf := f.Value.Empty()
		if !isLeaf {
			dropped = v.dropAgreed(f.Value, child, shape, below) || dropped
		}
		// What is left of an element may be only its existence, which source declares too.
		isSpent := len(f.Value.Fields()) == 0 || (len(f.Value.Fields()) == 1 && f.Value.Get(".").Defined())
		if isSpent && (!isLeaf || !v.differences.overlaps(below)) {
			set.Object().Delete(f.Key)
			dropped = true
		}
	}
	return dropped
}

// stepInto follows one key of a field set into v, which has the type t.
func stepInto(v value.Value, t *schema.Type, key string) (value.Step, value.Value, *schema.Type) {
	if name, isField := strings.CutPrefix(key, "f:"); isField {
		return value.Step{Key: name}, v.Get(name), t.Child(name)
	}
	for i, item := range v.Items() {
		if keyOf := listRule(t).Key; keyOf != nil && names(key, item, t.Element()) {
			return value.Step{Key: keyOf(item), Index: i, Element: true}, item, t.Element()
		}
	}
	return value.Step{}, value.Value{}, nil
}
