package cluster

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http/httptrace"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
)

const (
	acceptAggregated = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList," +
		"application/json;g=apidiscovery.k8s.io;v=v2beta1;as=APIGroupDiscoveryList,application/json"
	// discoveryTimeout is short because discovery is the first contact with a server that may be down.
	discoveryTimeout = 15 * time.Second
	// A credential plugin runs within the first request, and may wait for somebody to log in.
	loginTimeout = 5 * time.Minute
)

// A Resource is one version of a kind, as a cluster serves it.
type Resource struct {
	object.GroupKind
	APIVersion string
	Plural     string
	Namespaced bool
	Verbs      []string
	// HasStatus means that status is a subresource, which a write of the object leaves alone.
	HasStatus bool
}

// Allows reports whether r supports all the verbs.
func (r *Resource) Allows(verbs ...string) bool {
	return !slices.ContainsFunc(verbs, func(verb string) bool { return !slices.Contains(r.Verbs, verb) })
}

// An API is what a cluster serves.
type API struct {
	// Kinds holds each kind once, in its preferred version.
	Kinds []*Resource
	// Unread holds the group versions that could not be discovered.
	Unread map[string]error

	versions map[object.GroupKind][]*Resource
}

// Find returns a kind in the given version, or nil.
func (a *API) Find(apiVersion, kind string) *Resource {
	for _, r := range a.versions[object.GroupKind{Group: object.Group(apiVersion), Kind: kind}] {
		if r.APIVersion == apiVersion {
			return r
		}
	}
	return nil
}

// Preferred returns a kind in its preferred version, or nil.
func (a *API) Preferred(kind object.GroupKind) *Resource {
	if versions := a.versions[kind]; len(versions) > 0 {
		return versions[0]
	}
	return nil
}

// All yields every version of every kind.
func (a *API) All() iter.Seq[*Resource] {
	return func(yield func(*Resource) bool) {
		for _, preferred := range a.Kinds {
			for _, r := range a.versions[preferred.GroupKind] {
				if !yield(r) {
					return
				}
			}
		}
	}
}

type groupVersion struct {
	name      string
	resources []*Resource
	err       error
}

// Discover asks what the cluster serves, in two requests where it has aggregated discovery.
// Once there is a connection, it also makes the calls in beside.
func (c *Client) Discover(ctx context.Context, beside ...func(context.Context)) (*API, error) {
	group, ctx := errgroup.WithContext(ctx)
	// Requests that start together would each shake hands with the server, where HTTP/2 needs one connection.
	connected := make(chan error, 1)
	var once sync.Once
	report := func(err error) { once.Do(func() { connected <- err }) }
	var found [2][]groupVersion
	group.Go(func() (err error) {
		trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { report(nil) }}
		found[0], err = c.discoverBelow(httptrace.WithClientTrace(ctx, trace), "/api")
		report(err)
		return err
	})
	// After a failed login, another request would only start the credential plugin again.
	if err := <-connected; err != nil {
		return nil, err
	}
	group.Go(func() (err error) {
		found[1], err = c.discoverBelow(ctx, "/apis")
		return err
	})
	for _, call := range beside {
		call(ctx)
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	api := &API{Unread: map[string]error{}, versions: map[object.GroupKind][]*Resource{}}
	for _, gv := range slices.Concat(found[:]...) {
		if gv.err != nil {
			api.Unread[gv.name] = gv.err
			continue
		}
		for _, r := range gv.resources {
			r.APIVersion = gv.name
			r.Group = object.Group(gv.name)
			if api.Preferred(r.GroupKind) == nil {
				api.Kinds = append(api.Kinds, r)
			}
			api.versions[r.GroupKind] = append(api.versions[r.GroupKind], r)
		}
	}
	return api, nil
}

func (c *Client) discoverBelow(ctx context.Context, root string) ([]groupVersion, error) {
	timeout := discoveryTimeout
	if c.hasPlugin {
		timeout = loginTimeout
	}
	index, err := c.Do(ctx, Request{Path: root, Accept: acceptAggregated, timeout: timeout})
	switch kind := index.Get("kind").Str(); {
	case err != nil:
		return nil, err
	case kind == "APIGroupDiscoveryList":
		return aggregated(index), nil
	case kind == "APIVersions" || kind == "APIGroupList":
		return c.discoverEach(ctx, index), nil
	}
	return nil, fmt.Errorf("%s is not a Kubernetes API server", c.Server)
}

func aggregated(index value.Value) (found []groupVersion) {
	for _, group := range index.Get("items").Items() {
		for _, version := range group.Get("versions").Items() {
			gv := groupVersion{name: strings.TrimPrefix(object.Meta(group, "name")+"/"+version.Get("version").Str(), "/")}
			if version.Get("freshness").Str() == "Stale" {
				gv.err = errors.New("its API service is unavailable")
			}
			for _, r := range version.Get("resources").Items() {
				gv.resources = append(gv.resources, &Resource{
					Plural:     r.Get("resource").Str(),
					GroupKind:  object.GroupKind{Kind: r.Get("responseKind", "kind").Str()},
					Namespaced: r.Get("scope").Str() == "Namespaced",
					Verbs:      r.Get("verbs").Strings(),
					HasStatus: slices.ContainsFunc(r.Get("subresources").Items(), func(sub value.Value) bool {
						return sub.Get("subresource").Str() == "status"
					}),
				})
			}
			found = append(found, gv)
		}
	}
	return found
}

// discoverEach asks about each group version of an index that only names them.
func (c *Client) discoverEach(ctx context.Context, index value.Value) (found []groupVersion) {
	for _, name := range index.Get("versions").Strings() {
		found = append(found, groupVersion{name: name})
	}
	for _, group := range index.Get("groups").Items() {
		for _, version := range group.Get("versions").Items() {
			found = append(found, groupVersion{name: version.Get("groupVersion").Str()})
		}
	}
	Each(found, func(i int, gv groupVersion) {
		list, err := c.Do(ctx, Request{Path: Prefix(gv.name), timeout: discoveryTimeout})
		found[i].err = err
		all := list.Get("resources").Items()
		for _, r := range all {
			if plural := r.Get("name").Str(); !strings.Contains(plural, "/") {
				found[i].resources = append(found[i].resources, &Resource{
					Plural:     plural,
					GroupKind:  object.GroupKind{Kind: r.Get("kind").Str()},
					Namespaced: r.Get("namespaced").True(),
					Verbs:      r.Get("verbs").Strings(),
					HasStatus:  slices.ContainsFunc(all, func(sub value.Value) bool { return sub.Get("name").Str() == plural+"/status" }),
				})
			}
		}
	})
	return found
}

// Prefix returns the path under which an apiVersion is served.
func Prefix(apiVersion string) string {
	if object.Group(apiVersion) == "" {
		return "/api/" + apiVersion
	}
	return "/apis/" + apiVersion
}
