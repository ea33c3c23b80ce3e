package live

import (
	"context"
	"net/http"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
)

// An apply keeps what other managers own, and the sum may be invalid: two
// unnamed ports, or two handlers of one probe. A dry run cannot move ownership
// first, as the real apply does, so such an object is checked by a merge patch.

// maxSuspects bounds the dry runs that one invalid object causes.
const maxSuspects = 16

// resolveClash takes the refusal of a dry run of body, and returns nil if the
// object is valid without the fields that an apply can drop: those that it
// inherits and, as conflicts, the unclaimed ones that stand in the way.
func (s *session) resolveClash(ctx context.Context, j *verdict, body value.Value, refused error) error {
	v := j.view
	if cluster.Status(refused).Code != http.StatusUnprocessableEntity || len(immutableFields(refused)) > 0 {
		return refused
	}
	removed := filter(j.Fields, func(f plan.Field) bool { return f.Kind == plan.Removed })
	inherits := slices.ContainsFunc(removed, func(f plan.Field) bool {
		p := v.locate(f.Path)
		return p.roles()&inherited != 0 || isLeftBehind(p)
	})
	suspects := filter(j.Fields, func(f plan.Field) bool {
		changesSibling := func(change plan.Field) bool {
			return change.Kind.Updates() && slices.Equal(change.Path[:len(change.Path)-1], f.Path[:len(f.Path)-1])
		}
		return f.Kind == plan.Unclaimed && f.Owner != "" && slices.ContainsFunc(j.Fields, changesSibling)
	})
	hasNothingToDrop := !inherits && len(suspects) == 0
	if hasNothingToDrop || len(suspects) > maxSuspects {
		return refused
	}
	check := func(dropped []plan.Field) error {
		patch := mergePatch(v.live, v.merged(body, slices.Concat(removed, dropped)))
		_, err := s.client.Merge(ctx, v.write, v.live, patch, cluster.WriteOptions{Manager: s.manager, DryRun: true})
		return err
	}
	if err := check(suspects); err != nil {
		return err
	}
	for i := len(suspects) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(suspects), i, i+1); check(fewer) == nil {
			suspects = fewer
		}
	}
	for i := range j.Fields {
		f := &j.Fields[i]
		if !slices.ContainsFunc(suspects, func(other plan.Field) bool { return slices.Equal(other.Path, f.Path) }) {
			continue
		}
		if s.RemoveUnclaimed {
			continue // it goes anyway
		}
		f.Detail = "invalid beside what source declares: --force-conflicts removes it"
		v.displaced = append(v.displaced, f.Path)
		for _, c := range v.locate(f.Path).claims {
			j.conflicts = append(j.conflicts, cluster.Conflict{Manager: c.name, Field: f.Path.String()})
		}
	}
	j.rehearsed = true
	return nil
}

// merged returns the live object with body laid over it, and without the dropped fields.
func (v *view) merged(body value.Value, dropped []plan.Field) value.Value {
	result := view{target: v.target, live: overlay(v.live.Clone(), body.Clone(), v.shape)}
	for _, f := range dropped {
		p := result.locate(f.Path)
		step := f.Path[len(f.Path)-1]
		if step.Element {
			step.Index = slices.IndexFunc(p.parent.Items(), func(item value.Value) bool { return value.Equal(item, p.live) })
		}
		if !p.inside {
			p.parent.Put(value.Path{step}, value.Value{})
		}
	}
	if rollout := v.outdatedRollout(); rollout != nil {
		result.live.Put(rollout.Key("rollingUpdate"), value.Value{})
	}
	return result.live
}

// overlay merges body into live as server-side apply does. It may change live.
func overlay(live, body value.Value, t *schema.Type) value.Value {
	key := listRule(t).Key
	switch {
	case live.Kind() != body.Kind() || writtenWhole(t, live):
	case body.Kind() == value.KindObject:
		for _, f := range body.Fields() {
			live.Object().Set(f.Key, overlay(live.Get(f.Key), f.Value, t.Child(f.Key)))
		}
		return live
	case body.Kind() == value.KindArray && key != nil:
		items := live.Items()
		for _, item := range body.Items() {
			if i := slices.IndexFunc(items, func(other value.Value) bool { return key(other) == key(item) }); i >= 0 {
				items[i] = overlay(items[i], item, t.Element())
			} else {
				items = append(items, item)
			}
		}
		return value.List(items...)
	}
	return body
}

// mergePatch returns the JSON merge patch that turns from into to.
func mergePatch(from, to value.Value) value.Value {
	if from.Object() == nil || to.Object() == nil {
		return to
	}
	patch := value.Record()
	for _, f := range from.Fields() {
		if !to.Get(f.Key).Defined() {
			patch.Object().Set(f.Key, value.Value{Data: value.Null{}})
		}
	}
	for _, f := range to.Fields() {
		if !value.Equal(from.Get(f.Key), f.Value) {
			patch.Object().Set(f.Key, mergePatch(from.Get(f.Key), f.Value))
		}
	}
	return patch
}
