package live

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

const (
	recordKey     = "record.json"
	recordVersion = 1
	// commonNamespace is on every cluster and is never deleted, so all revisions of a project agree on it.
	commonNamespace = "default"
)

// A record is what a stack keeps in a ConfigMap about its applies. It is no state: no
// deletion reads it, and without it the worst that happens is that a Job runs again.
type record struct {
	recorded
	live value.Value // the ConfigMap; undefined if there is none
	err  error       // why it could not be read

	installs []string  // the releases that this apply installs
	spared   []*target // their upgrade hooks
}

// recorded is the stored part of a record.
type recorded struct {
	Version  int           `json:"version"`
	Revision plan.Revision `json:"revision,omitzero"`
	// Runs holds, by ID, the version of each run that has completed.
	Runs map[string]string `json:"runs,omitempty"`
	// Installing names the releases whose install has begun and not ended.
	Installing []string `json:"installing,omitempty"`
}

var unfitForName = regexp.MustCompile(`[^a-z0-9]+`)

// bookkeepingName is the name of this stack's and environment's lock and record.
func (s *session) bookkeepingName() string {
	const longest = 40
	if s.Unit != "" {
		// Each of the config's stacks keeps its own, also where they share a cluster.
		return "cantor-" + plan.Hash(s.Owner.Stack, s.Owner.Env, s.Unit)
	}
	words := strings.Trim(unfitForName.ReplaceAllString(strings.ToLower("cantor-"+s.Owner.Stack+"-"+s.Owner.Env), "-"), "-")
	// The hash tells apart what the words run together, or have lost.
	return strings.TrimRight(words[:min(len(words), longest)], "-") + "-" + plan.Hash(s.Owner.Stack, s.Owner.Env)[:8]
}

// bookkeepingObject returns a lock or a record with nothing in it. It has no ownership
// markers, so that no release of cantor takes it for something to prune.
func (s *session) bookkeepingObject(r *cluster.Resource, namespace string) value.Value {
	return value.Of(map[string]any{
		"apiVersion": r.APIVersion,
		"kind":       r.Kind,
		"metadata": map[string]any{
			"name":      s.bookkeepingName(),
			"namespace": namespace,
			"labels":    map[string]any{object.BookkeepingLabel: s.bookkeepingName()},
		},
	})
}

// homes returns where locks and records may lie, the project's own namespace before the common one.
// They follow from the config, source and flags, and never from the shell's context.
func (s *session) homes() []string {
	var named []string
	for _, t := range s.targets {
		switch {
		case t.key.GroupKind == object.Namespace:
			named = append(named, t.key.Name)
		case t.key.Namespace != "" && !t.inContextNamespace:
			named = append(named, t.key.Namespace)
		}
	}
	own := s.Setting(lexiconName, "namespace")
	if s.Profile(lexiconName).Get("namespace").Str() == "" && len(named) > 0 {
		own = slices.Min(named)
	}
	if own == "" || own == commonNamespace {
		return []string{commonNamespace}
	}
	return []string{own, commonNamespace}
}

func (s *session) keepsRecord() bool {
	return s.Owner.Stack != "" && s.api.Preferred(object.ConfigMap) != nil && s.record.err == nil
}

func (s *session) readRecord(ctx context.Context) *record {
	r := &record{}
	if s.Owner.Stack == "" || s.api.Preferred(object.ConfigMap) == nil {
		return r
	}
	if r.live, r.err = s.findRecord(ctx); r.err != nil || !r.live.Defined() {
		return r
	}
	err := json.Unmarshal([]byte(r.live.Get("data", recordKey).Str()), &r.recorded)
	if err != nil || r.Version != recordVersion {
		r.recorded = recorded{}
		r.err = fmt.Errorf("%s is not a record of version %d", object.KeyOf(r.live), recordVersion)
		s.warn(r.err.Error() + ", and is left alone")
	}
	return r
}

// findRecord looks in every namespace, since a change of source may have moved the project's own.
func (s *session) findRecord(ctx context.Context) (value.Value, error) {
	configMaps := s.api.Preferred(object.ConfigMap)
	name := s.bookkeepingName()
	if !s.Config.Get(lexiconName, "search", "namespaces").Defined() {
		found, err := s.client.List(ctx, configMaps, cluster.ListOptions{Selector: object.BookkeepingLabel + "=" + name})
		found = filter(found, func(o value.Value) bool { return object.Meta(o, "name") == name })
		if len(found) > 0 {
			return found[0], nil
		}
		if !cluster.IsDenied(err) {
			return value.Value{}, err
		}
	}
	for _, namespace := range s.homes() {
		// Where we may not read, we have not written either.
		if found, err := s.client.Get(ctx, configMaps, namespace, name); found.Defined() || (err != nil && !cluster.IsDenied(err)) {
			return found, err
		}
	}
	return value.Value{}, nil
}

// save stores the record as change leaves it, unless that is as it was.
func (a *applier) save(ctx context.Context, change func(*recorded)) error {
	if a.DryRun || !a.keepsRecord() {
		return nil
	}
	r := a.record
	r.Version = recordVersion
	next := r.recorded
	next.Runs = map[string]string{}
	maps.Copy(next.Runs, r.Runs)
	change(&next)
	before := value.Of(r.recorded).JSON()
	text := value.Of(next).JSON()
	if text == before {
		return nil
	}
	homes := a.homes()
	if r.live.Defined() {
		homes = slices.Insert(homes, 0, object.Meta(r.live, "namespace"))
	}
	configMaps := a.api.Preferred(object.ConfigMap)
	var first error
	for _, namespace := range homes {
		body := a.bookkeepingObject(configMaps, namespace)
		body.Put(value.Keys("data", recordKey), value.String(text))
		stored, err := a.client.Apply(ctx, configMaps, body, cluster.WriteOptions{Manager: bookkeeper, Force: true})
		if err == nil {
			r.live = stored
			r.recorded = next
			return nil
		}
		first = cmp.Or(first, err)
		if !isNoPlace(err) {
			break
		}
	}
	return fmt.Errorf("the stack's record was not written: %w", first)
}

// bookkeeper is the field manager of locks and records.
const bookkeeper = "cantor"

// isNoPlace reports whether a namespace is closed to us, is being deleted or is not there.
func isNoPlace(err error) bool {
	return cluster.IsForbidden(err) || cluster.IsNotFound(err)
}

// note is [applier.save] for what an apply can do without.
func (a *applier) note(ctx context.Context, change func(*recorded)) {
	if err := a.save(ctx, change); err != nil {
		a.warn(err.Error() + "; a Job that is removed after it has completed may run again")
	}
}

// beginInstalls records the releases whose install hooks must still run if this apply is cut short.
func (a *applier) beginInstalls(ctx context.Context, pending []*target) {
	begun := filter(a.record.installs, func(release string) bool {
		return slices.ContainsFunc(pending, func(t *target) bool { return t.Release == release && t.entry.Changes(false) })
	})
	a.note(ctx, func(r *recorded) {
		r.Installing = slices.Compact(slices.Sorted(slices.Values(slices.Concat(r.Installing, begun))))
	})
}

// endInstalls records the releases that are now installed in full.
func (a *applier) endInstalls(ctx context.Context) {
	isDone := func(release string) bool {
		return !slices.ContainsFunc(a.targets, func(t *target) bool {
			return t.Release == release && (!a.outcome(t.entry).OK() || t.isLeftUndone())
		})
	}
	a.note(ctx, func(r *recorded) {
		for _, t := range a.record.spared {
			if slices.Contains(r.Installing, t.Release) && isDone(t.Release) {
				r.Runs[t.entry.ID] = t.version
			}
		}
		r.Installing = slices.DeleteFunc(slices.Clone(r.Installing), isDone)
	})
}

// Record implements [lexicon.Recorder].
func (s *session) Record(ctx context.Context, revision func() plan.Revision) error {
	a := s.applier
	if a == nil || a.DryRun || s.Partial || s.isRolledBack {
		return nil
	}
	if s.Destroy {
		return a.dropRecord(ctx)
	}
	wrote := slices.ContainsFunc(s.targets, (*target).stands) ||
		slices.ContainsFunc(s.candidates, func(c *candidate) bool { return a.outcome(c.entry).Wrote() })
	if !wrote {
		return nil
	}
	return a.save(ctx, func(r *recorded) {
		r.Revision = revision()
		declared := map[string]bool{}
		for _, t := range s.targets {
			declared[t.entry.ID] = true
		}
		maps.DeleteFunc(r.Runs, func(id, _ string) bool { return !declared[id] })
	})
}

// dropRecord deletes the record once a destroy has deleted anything: the next apply is an install.
func (a *applier) dropRecord(ctx context.Context) error {
	isSpared := func(c *candidate) bool { return !a.outcome(c.entry).Wrote() }
	leftAlone := len(a.candidates) > 0 && len(filter(a.candidates, isSpared)) == len(a.candidates)
	isPart := slices.ContainsFunc(a.candidates, func(c *candidate) bool {
		return c.entry.Ownership != plan.UnknownOwner && a.outcome(c.entry).Reason == plan.Filtered
	})
	if !a.record.live.Defined() || leftAlone || isPart {
		return nil
	}
	if err := a.client.Delete(ctx, a.api.Preferred(object.ConfigMap), a.record.live, false); err != nil && !cluster.IsNotFound(err) {
		return fmt.Errorf("the stack's record was not deleted: %w", err)
	}
	return nil
}
