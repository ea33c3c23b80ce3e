package live

import (
	"cmp"
	"context"
	"fmt"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/provider/k8s/relate"
)

// declare makes a target of each resource, and finds where the cluster serves it.
func (s *session) declare() error {
	defined := map[[2]string]*definition{}
	for _, r := range s.Output.Resources {
		t := &target{Resource: r, key: object.KeyOf(r.Body), owner: s.Owner, secrets: s.Secrets}
		t.placement = relate.PlacementOf(r.Body)
		// Argo CD has the server name each run of a hook. Naming it by its version lets it be found again.
		if t.key.Name == "" && t.placement.Hook != "" && relate.RunsToCompletion(r.Body) {
			t.key.Name = object.Meta(r.Body, "generateName") + t.specVersion()[:8]
		}
		if r.Native {
			t.owner.Env = cmp.Or(object.Label(r.Body, object.EnvLabel), s.Owner.Env)
		}
		if t.key.GroupKind == object.CRD && !s.Destroy {
			for _, kind := range catalog.FromCRD(r.Body) {
				defined[[2]string{kind.APIVersion, kind.Kind}] = &definition{kind, t}
			}
		}
		s.targets = append(s.targets, t)
	}
	var problems source.Diagnostics
	s.byKey = make(map[object.Key]*target, len(s.targets))
	s.named = make(map[string]*target, len(s.targets))
	for _, t := range s.targets {
		apiVersion := t.Body.Get("apiVersion").Str()
		s.resolve(t, apiVersion, defined[[2]string{apiVersion, t.key.Kind}])
		if first := s.byKey[t.key]; first != nil && t.key.Name != "" {
			problems.Errorf(t.Span, "%s and %s are the same object, %s", first.Name, t.Name, t.key).
				WithNote(first.Span, "%s is declared here", first.Name)
		}
		s.byKey[t.key] = t
		s.named[t.Name] = t
	}
	for _, t := range s.targets {
		if key, ok := object.Scaled(t.Body, t.key.Namespace); ok && s.byKey[key] != nil {
			s.byKey[key].autoscaled = true
		}
	}
	s.link()
	return problems.Err()
}

// A definition is a kind that a CRD of this build defines.
type definition struct {
	*catalog.Kind
	by *target
}

func (s *session) resolve(t *target, apiVersion string, d *definition) {
	t.write = s.api.Find(apiVersion, t.key.Kind)
	t.read = t.write
	undiscovered := s.api.Unread[apiVersion]
	if d != nil {
		t.crd = d.by
		t.shape = d.Type
		if t.write == nil && undiscovered == nil {
			t.read = s.api.Preferred(t.key.GroupKind)
			t.write = &cluster.Resource{GroupKind: t.key.GroupKind, APIVersion: apiVersion, Plural: d.Plural, Namespaced: d.Namespaced, HasStatus: d.HasStatus}
		}
	}
	namespaced := t.key.Namespace != ""
	if t.write != nil {
		namespaced = t.write.Namespaced
	} else if known := catalog.Lookup(apiVersion, t.key.Kind); known != nil {
		namespaced = known.Namespaced
	} else if other := s.api.Preferred(t.key.GroupKind); other != nil {
		namespaced = other.Namespaced
	}
	t.inContextNamespace = namespaced && t.key.Namespace == "" && s.Setting(lexiconName, "namespace") == ""
	t.key.Namespace = cmp.Or(t.key.Namespace, s.defaultNamespace())
	if !namespaced {
		t.key.Namespace = ""
	}
	t.entry = newEntry(t.key)
	t.entry.Name = t.Name
	t.entry.Type = t.Type
	t.entry.Declared = true
	switch {
	case t.placement.IsNeverApplied() && !s.Destroy:
		t.read = nil
		t.entry.Unread(plan.Filtered, "it is a "+t.placement.Hook+" hook, which is never applied")
	case undiscovered != nil:
		t.entry.Unread(reasonFor(undiscovered), fmt.Sprintf("%s could not be discovered: %v", apiVersion, undiscovered))
	case t.write == nil && s.Destroy:
		// What is not served does not exist, unless in another version, where the search finds it.
	case t.write == nil:
		t.entry.Unread(plan.UnsupportedKind, fmt.Sprintf("the cluster does not serve %s in %s, and no CRD of this build defines it", t.key.Kind, apiVersion))
	case t.key.Name == "":
		t.write = nil
		t.read = nil
		t.entry.Ref.Name = object.Meta(t.Body, "generateName")
		t.entry.Unread(plan.UnsupportedKind, "an object with only a generateName cannot be found again: give it a metadata.name")
	case t.write == t.read && !t.write.Allows("get", "patch"):
		t.read = nil
		t.entry.Unread(plan.UnsupportedKind, t.key.Kind+" objects cannot be read back or applied")
	}
}

func (s *session) defaultNamespace() string {
	if s.client == nil {
		return cmp.Or(s.Setting(lexiconName, "namespace"), "default")
	}
	return cmp.Or(s.Setting(lexiconName, "namespace"), s.client.Namespace)
}

// prepare gives each target its schema and its desired body.
func (s *session) prepare(ctx context.Context) {
	groups := groupBy(s.targets, func(t *target) *cluster.Resource { return t.write })
	cluster.Each(groups, func(_ int, targets []*target) {
		if targets[0].write == nil || s.Destroy {
			return
		}
		shape := targets[0].shape
		if shape == nil {
			shape = s.shapeOf(ctx, targets[0].write)
		}
		for _, t := range targets {
			t.shape = shape
			s.desire(t)
		}
	})
}

// shapeOf returns a kind's schema: the embedded one, else its CRD's, else the
// cluster's OpenAPI, which lags behind a CRD but is open to every user.
func (s *session) shapeOf(ctx context.Context, r *cluster.Resource) *schema.Type {
	if kind := catalog.Lookup(r.APIVersion, r.Kind); kind != nil {
		return kind.Type
	}
	if crds := s.api.Preferred(object.CRD); crds != nil {
		crd, _ := s.client.Get(ctx, crds, "", r.Plural+"."+r.Group) // if it cannot be read, it defines nothing
		for _, kind := range catalog.FromCRD(crd) {
			if kind.APIVersion == r.APIVersion {
				return kind.Type
			}
		}
	}
	document, _ := s.client.OpenAPI(ctx, r.APIVersion)
	if shape := catalog.NewConverter(document).Kind(r.APIVersion, r.Kind); shape != nil {
		return shape
	}
	s.warn(fmt.Sprintf("the schema of %s could not be read, so its lists are compared by position", r.GroupKind))
	return catalog.Generic()
}
