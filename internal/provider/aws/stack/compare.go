package stack

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/drift"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// planExisting compares a resource that is both declared and in the stack.
func (l *level) planExisting(it *item) {
	m := it.member
	r := it.live
	kind := catalog.Lookup(it.member.Type)
	if was := r.declaration.Get("Type").Str(); was != "" && was != m.Type {
		it.Action = plan.Replace
		it.Blocked = fmt.Sprintf("CloudFormation cannot change the type of %s from %s; give it another name", m.ID, was)
		return
	}
	var edits []plan.Field
	if r.declaration.Defined() {
		edits = slices.Concat(drift.Edits(kind, it.properties, r.properties(), m.Holds),
			drift.Edits(catalog.Lookup(""), attributes(l.scope, m.Envelope), attributes(r.stack.scope, r.declaration), nil))
		// An apply writes an accepted value into the template, which is no edit to undo.
		edits = slices.DeleteFunc(edits, func(f plan.Field) bool { return l.wasAccepted(it, f) })
	}
	why := r.unread
	if why == nil && r.kind.Name != m.Type {
		why = &unreadError{plan.UnsupportedKind, fmt.Sprintf("a macro turns it into %s, so its drift is not known", r.kind.Name)}
	}
	it.Fields = edits
	if why == nil && r.nested == nil {
		l.addDrift(it, kind)
	}
	for i := range it.Fields {
		f := &it.Fields[i]
		f.Secret = f.Secret || l.Secrets.Within(f.Declared)
	}
	if why == nil {
		l.Baseline.Accept(it.Entry)
	}
	it.drifted = slices.DeleteFunc(it.drifted, func(path string) bool {
		return !slices.ContainsFunc(it.Fields, func(f plan.Field) bool { return f.Kind.Updates() && value.Overlap(f.Path.String(), path) })
	})
	if l.RemoveUnclaimed {
		it.removeUnclaimed()
	}
	it.Settle()
	l.weighReplacement(it, kind)
	l.weighReferences(it, kind)
	it.Blocked = cmp.Or(it.Blocked, it.irremovable)
	switch {
	case why == nil:
	case it.Action == plan.Noop:
		it.Unread(why.reason, why.detail)
	default:
		it.Unobserved = why.reason
		it.UnobservedDetail = why.detail
	}
}

func (l *level) wasAccepted(it *item, edit plan.Field) bool {
	for path, accepted := range l.Baseline[it.Name] {
		if path == edit.Path.String() && drift.SameAsDeployed(accepted, edit.Live) {
			return true
		}
		if edit.Kind == plan.Removed && value.Within(path, edit.Path.String()) && onlyAccepted(edit, l.Baseline[it.Name]) {
			return true
		}
	}
	return false
}

// onlyAccepted reports whether all that source no longer sets at edit is accepted values.
func onlyAccepted(edit plan.Field, accepted map[string]value.Value) bool {
	var covered func(path value.Path, v value.Value) bool
	covered = func(path value.Path, v value.Value) bool {
		if was, ok := accepted[path.String()]; ok {
			return drift.SameAsDeployed(was, v)
		}
		for _, item := range v.Items() {
			found := false
			for other, was := range accepted {
				if value.Within(other, path.String()) && drift.SameAsDeployed(was, item) {
					found = true
				}
			}
			if !found {
				return false
			}
		}
		return v.Container() && !slices.ContainsFunc(v.Fields(), func(f value.Field) bool { return !covered(path.Key(f.Key), f.Value) })
	}
	return covered(edit.Path, edit.Live)
}

// attributes returns the keys beside Properties that bear on the resource itself, resolved.
func attributes(scope *template.Scope, declaration value.Value) value.Value {
	var fields []value.Field
	for _, key := range template.ResourceAttributes() {
		if v := scope.Resolve(declaration.Get(key)); !v.Nullish() && key != "DependsOn" && key != "Condition" {
			fields = append(fields, value.F(key, v))
		}
	}
	return value.Record(fields...)
}

// sides returns what the drift of a resource that is both declared and live is judged from.
func (l *level) sides(it *item, kind *catalog.Type) drift.Resource {
	r := it.live
	sides := drift.Resource{Type: kind, Declared: it.properties, Live: r.model, Holds: it.member.Holds, PhysicalID: r.physicalID, StackTags: r.stack.tags()}
	for _, a := range l.attached {
		if a.To(kind.Name, r.physicalID) {
			sides.Attached = append(sides.Attached, a)
		}
	}
	return sides
}

// Matches implements [plan.Matcher].
func (s *session) Matches(e *plan.Entry, f *plan.Field, declared value.Value) bool {
	for _, it := range s.items {
		if it.ID == e.ID && it.member != nil && it.live != nil {
			return drift.Matches(it.level.sides(it, catalog.Lookup(it.member.Type)), f, it.level.scope.Resolve(declared))
		}
	}
	return false
}

// addDrift joins the edits in it.Fields with how the live model differs. Where
// both name one place, the edit stands, and shows the live value.
func (l *level) addDrift(it *item, kind *catalog.Type) {
	r := it.live
	edits := it.Fields
	sides := l.sides(it, kind)
	differences := l.differences(it, sides)
	fromTemplate := differences
	if len(edits) > 0 {
		sides.Declared = r.properties()
		sides.Holds = nil
		fromTemplate = l.differences(it, sides)
	}
	for _, f := range fromTemplate {
		// Where the live value has moved to what source says, nothing is left to revert.
		if f.Kind.Updates() && slices.ContainsFunc(differences, func(d plan.Field) bool { return d.Kind.Updates() && value.Overlap(d.Path.String(), f.Path.String()) }) {
			it.drifted = append(it.drifted, f.Path.String())
		}
	}
	explained := make([]bool, len(edits))
	var rest []plan.Field
	for _, d := range differences {
		path := d.Path.String()
		own := true
		for i := range edits {
			edit := &edits[i]
			if !value.Overlap(path, edit.Path.String()) || d.Kind == plan.Held {
				continue
			}
			explained[i] = true
			own = own && len(d.Path) < len(edit.Path) && slices.Contains(it.drifted, path)
			if path == edit.Path.String() && d.Kind != plan.Unverifiable {
				edit.Live = d.Live
				edit.Secret = edit.Secret || d.Secret
				if d.Kind.Updates() {
					edit.Kind = d.Kind
				}
				if slices.Contains(it.drifted, path) {
					edit.Detail = "the live value has drifted too"
				}
			}
		}
		if own {
			rest = append(rest, d)
		}
		// A held or accepted value that an apply wrote into the template hides this drift from it.
		if own && d.Kind.Updates() && !slices.Contains(it.drifted, path) {
			it.drifted = append(it.drifted, path)
		}
	}
	var due []plan.Field
	for i, f := range edits {
		switch {
		case explained[i] || !it.alreadyLive(f, fromTemplate):
		case f.Replaces || drift.MayReplace(kind, f):
			f.Detail = "the live value is this already, but CloudFormation goes by the stack's template"
		default:
			continue
		}
		due = append(due, f)
	}
	if len(due) < len(edits) {
		it.Notes = append(it.Notes, "the stack's template is behind a value that source and the live resource share; apply refreshes it")
	}
	it.Fields = slices.Concat(due, rest)
}

// alreadyLive reports whether the live model shows an edit to be in effect. That it
// does not differ from source is too little, since a rule may accept both the old value and the new.
func (it *item) alreadyLive(edit plan.Field, fromTemplate []plan.Field) bool {
	moved := func(kinds ...plan.Kind) bool {
		return slices.ContainsFunc(fromTemplate, func(f plan.Field) bool {
			return slices.Contains(kinds, f.Kind) && value.Overlap(f.Path.String(), edit.Path.String())
		})
	}
	if edit.Kind == plan.Removed {
		return moved(plan.Absent)
	}
	if declared := it.properties.At(edit.Path); !declared.Defined() || template.UnknownIn(declared) != nil {
		return false
	}
	// A position in the declared list says nothing about the live one.
	inList := slices.ContainsFunc(edit.Path, func(step value.Step) bool { return step.Element })
	alreadyLive := !inList && value.Equal(edit.Declared, it.live.model.At(edit.Path))
	return alreadyLive || moved(plan.Changed, plan.Unclaimed)
}
