package live

import (
	"context"
	"maps"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

// checkSettings refuses a setting that says where to write or to search, and matches nothing.
// A misspelt one would give a clean plan of the wrong place. What the build declares is a match.
func (s *session) checkSettings(ctx context.Context) error {
	search := s.Config.Get(lexiconName, "search")
	var problems source.Diagnostics
	for _, key := range []string{"kinds", "namespaces"} {
		if list := search.Get(key); list.Defined() && (list.Kind() != value.KindArray || len(list.Strings()) != len(list.Items())) {
			problems.Errorf(list.Span(), "k8s.search.%s must be a list of names", key)
			return problems.Err()
		}
	}
	// A group that could not be discovered may hold any kind.
	if kinds := search.Get("kinds").Items(); len(kinds) > 0 && len(s.api.Unread) == 0 {
		known := s.kindNames()
		for _, kind := range kinds {
			if !known[kind.Str()] {
				problems.Errorf(kind.Span(), "k8s.search.kinds names %s, which the cluster does not serve and this build does not declare", kind.JSON()).
					WithHint(source.DidYouMean(kind.Str(), slices.Values(slices.Sorted(maps.Keys(known)))))
			}
		}
	}

	namespaces := slices.Clone(search.Get("namespaces").Items())
	usual := s.Profile(lexiconName).Get("namespace")
	if usual.Str() != "" && usual.Str() == s.defaultNamespace() && !s.Destroy {
		namespaces = append(namespaces, usual)
	}
	missing := make([]bool, len(namespaces))
	cluster.Each(namespaces, func(i int, name value.Value) {
		isNamed := func(t *target) bool { return object.Meta(t.Body, "namespace") == name.Str() }
		missing[i] = !slices.ContainsFunc(s.targets, isNamed) && s.lacksNamespace(ctx, name.Str())
	})
	for i, name := range namespaces {
		if missing[i] {
			problems.Errorf(name.Span(), "the config names the namespace %s, which %s does not have and this build does not declare", name.JSON(), s.client)
		}
	}
	return problems.Err()
}

// kindNames returns each way to name a kind that is served or declared.
func (s *session) kindNames() map[string]bool {
	names := map[string]bool{}
	add := func(kind object.GroupKind) {
		names[kind.Kind] = true
		names[kind.String()] = true
	}
	for _, r := range s.api.Kinds {
		add(r.GroupKind)
	}
	for _, t := range s.targets {
		add(t.key.GroupKind)
		if t.key.GroupKind != object.CRD {
			continue
		}
		for _, kind := range catalog.FromCRD(t.Body) {
			add(object.GroupKind{Group: object.Group(kind.APIVersion), Kind: kind.Kind})
		}
	}
	return names
}

// namespaceTarget returns the declared Namespace of a name, or nil.
func (s *session) namespaceTarget(name string) *target {
	return s.byKey[object.Key{GroupKind: object.Namespace, Name: name}]
}

// lacksNamespace reports whether a namespace is known to be neither declared nor there.
func (s *session) lacksNamespace(ctx context.Context, name string) bool {
	namespaces := s.api.Preferred(object.Namespace)
	if namespaces == nil || s.namespaceTarget(name) != nil {
		return false
	}
	found, err := s.client.Get(ctx, namespaces, "", name)
	return err == nil && !found.Defined()
}
