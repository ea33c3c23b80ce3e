package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

// Undo implements [lexicon.Undoer]. It takes back only this apply's own writes, and loses no data in doing so.
func (s *session) Undo(ctx context.Context, report func(*plan.Entry, plan.Undoing)) {
	a := s.applier
	if a == nil {
		return
	}
	changed := filter(s.targets, func(t *target) bool { return t.stands() && t.entry.Action != plan.Noop })
	created := filter(changed, func(t *target) bool { return t.entry.Action == plan.Create })
	updated := filter(changed, func(t *target) bool { return t.entry.Action != plan.Create })
	undo := func(targets []*target, step func(context.Context, *target) error) {
		inFlight(ctx, targets, func(ctx context.Context, t *target) {
			undoing := plan.Undoing{Ref: t.entry.Ref}
			if err := step(ctx, t); err != nil {
				undoing.Obstacle = s.explain(t.key.GroupKind, err)
			}
			t.isUndone = undoing.Obstacle == ""
			report(t.entry, undoing)
		})
	}
	// Settings go back first, so that the pods of the old template find their own.
	for _, stage := range byStage(updated) {
		undo(stage, a.restore)
	}
	var made []*deletion
	for _, t := range created {
		made = append(made, &deletion{entry: t.entry, resource: t.write, key: t.key, live: t.after})
	}
	around := s.takeCensus(ctx, made)
	for _, stage := range slices.Backward(byStage(created)) {
		undo(stage, func(ctx context.Context, t *target) error { return a.uncreate(ctx, t, around) })
	}
	// What is left of this release is not enough to call it live.
	s.isRolledBack = true
}

// current reads the object that the apply wrote for t. It is undefined if that is gone.
func (a *applier) current(ctx context.Context, t *target) (value.Value, error) {
	now, err := a.client.Get(ctx, t.write, t.key.Namespace, t.key.Name)
	if err != nil || uidOf(now) != uidOf(t.after) {
		return value.Value{}, err
	}
	return now, nil
}

var errHasRun = errors.New("what it has done when it ran cannot be taken back")

func (a *applier) uncreate(ctx context.Context, t *target, around *census) error {
	switch {
	case relate.RunsToCompletion(t.after):
		return errHasRun
	case storesData(t.key.GroupKind, t.after):
		return errors.New("it may hold data by now")
	}
	for round := range maxRounds {
		now, err := a.current(ctx, t)
		if err != nil || !now.Defined() {
			return err
		}
		made := &deletion{entry: t.entry, resource: t.write, key: t.key, live: now}
		if why := cmp.Or(protection(now), a.newFallout(made, around, nil)); why != "" {
			return errors.New(why)
		}
		if object.Marks(now) != object.Marks(t.after) {
			return errors.New("it has changed hands since")
		}
		if err := a.client.Delete(ctx, t.write, now, false); !cluster.IsStale(err) {
			return err
		}
		if err := pause(ctx, round); err != nil {
			return err
		}
	}
	return errLookAgain
}

// restore gives back the values that an update changed, and then their owners.
func (a *applier) restore(ctx context.Context, t *target) error {
	switch {
	case relate.RunsToCompletion(t.before):
		return errHasRun
	case t.replaced != nil:
		return errors.New("it was replaced, and the old object is gone")
	case t.key.GroupKind == object.CRD:
		return errors.New("objects may already be stored in its new form")
	}
	if lost := lossByUpdate(t.key, t.after, t.before); len(lost) > 0 {
		return fmt.Errorf("going back would lose %s", phrase.Few(lost))
	}
	patch := mergePatch(t.content(t.after), t.content(t.before))
	for round := range maxRounds {
		now, err := a.current(ctx, t)
		if err != nil {
			return err
		}
		if !now.Defined() {
			return errors.New("it has been deleted since")
		}
		if path := overwrittenSince(patch, t.after, now, nil); path != nil {
			return fmt.Errorf("somebody has changed %s since", path)
		}
		guarded := patch.Clone()
		guarded.Put(value.Keys("metadata", "resourceVersion"), now.Get("metadata", "resourceVersion"))
		restored, err := a.client.Merge(ctx, t.write, now, guarded, cluster.WriteOptions{Manager: a.manager})
		if err == nil {
			return a.restoreManagers(ctx, t, restored)
		}
		if !cluster.IsStale(err) {
			return err
		}
		if err := pause(ctx, round); err != nil {
			return err
		}
	}
	return errLookAgain
}

// content returns o without what the server and the controllers keep on it.
func (t *target) content(o value.Value) value.Value {
	o = o.Clone()
	if t.write.HasStatus {
		o.Object().Delete("status")
	}
	dropServerMetadata(o)
	o.Get("metadata", "annotations").Object().Delete(revisionAnnotation)
	// A map that was not there goes key by key, since a controller may have added to it.
	for _, key := range []string{"labels", "annotations"} {
		o.Get("metadata").Object().Child(key, nil)
	}
	return o
}

// overwrittenSince returns a place that a merge patch sets, and that is no longer as it was written, or nil.
func overwrittenSince(patch, written, now value.Value, path value.Path) value.Path {
	if patch.Object() == nil {
		if value.Equal(written, now) {
			return nil
		}
		return path
	}
	for _, f := range patch.Fields() {
		if found := overwrittenSince(f.Value, written.Get(f.Key), now.Get(f.Key), path.Key(f.Key)); found != nil {
			return found
		}
	}
	return nil
}

// restoreManagers gives the fields back to those who had them. The patch has made
// them ours by an update, and no later apply would remove such a field.
func (a *applier) restoreManagers(ctx context.Context, t *target, now value.Value) error {
	entriesOf := func(o value.Value) []value.Value { return o.Get("metadata", "managedFields").Items() }
	identity := func(entry value.Value) [3]string {
		return [3]string{entry.Get("manager").Str(), entry.Get("operation").Str(), entry.Get("subresource").Str()}
	}
	for round := range maxRounds {
		managers := filter(entriesOf(t.before), func(entry value.Value) bool { return entry.Get("subresource").Str() != "status" })
		for _, entry := range entriesOf(now) {
			isKnown := slices.ContainsFunc(managers, func(old value.Value) bool { return identity(old) == identity(entry) })
			if !isKnown && entry.Get("manager").Str() != a.manager {
				managers = append(managers, entry)
			}
		}
		if len(managers) == 0 {
			managers = []value.Value{value.Record()} // an empty list would leave them as they are
		}
		_, err := a.setManagers(ctx, t, now, value.List(managers...))
		if !cluster.IsStale(err) {
			return err
		}
		if now, err = a.current(ctx, t); err != nil || !now.Defined() {
			return err
		}
		if err := pause(ctx, round); err != nil {
			return err
		}
	}
	return errLookAgain
}
