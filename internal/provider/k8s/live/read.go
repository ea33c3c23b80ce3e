package live

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/provider/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/provider/k8s/object"
	"github.com/cantor-iac/cantor/internal/support/phrase"
)

const (
	// markedSelector leaves out the stack, so that objects which name none are found too.
	markedSelector = object.ManagedByLabel + "=" + object.Tool
	// stacklessSelector finds those of them that name no stack.
	stacklessSelector = markedSelector + ",!" + object.StackLabel
)

// A listing is the marked objects of one kind.
type listing struct {
	resource *cluster.Resource
	targets  []*target // the declared objects of this kind and version
	searched bool      // undeclared objects count too
	objects  []value.Value
	err      error // with it, objects may be incomplete
}

// read finds the live side of every target, and returns all marked objects.
func (s *session) read(ctx context.Context) []*listing {
	var listings []*listing
	declared := map[object.GroupKind]bool{}
	readable := filter(s.targets, func(t *target) bool { return t.read != nil })
	for _, targets := range groupBy(readable, func(t *target) *cluster.Resource { return t.read }) {
		r := targets[0].read
		listings = append(listings, &listing{resource: r, targets: targets, searched: s.searches(r)})
		declared[r.GroupKind] = true
	}
	for _, r := range s.api.Kinds {
		// Events are many, expire by themselves, and cannot be selected by label cheaply.
		if !s.Partial && !declared[r.GroupKind] && !isEvent(r) && s.searches(r) {
			listings = append(listings, &listing{resource: r, searched: true})
		}
	}
	cluster.Each(listings, func(_ int, l *listing) {
		missed := l.targets
		if l.searched {
			missed = s.listMarked(ctx, l)
		}
		if l.err == nil || cluster.IsDenied(l.err) {
			s.fetch(ctx, missed, l.searched)
			return
		}
		for _, t := range missed {
			t.readErr = l.err
		}
	})
	for _, t := range readable {
		if t.readErr != nil {
			t.entry.Unread(reasonFor(t.readErr), s.explainRead(t.read, t.readErr))
		}
	}
	return listings
}

// searches reports whether undeclared objects of a kind are looked for.
func (s *session) searches(r *cluster.Resource) bool {
	kinds := s.Config.Get(lexiconName, "search", "kinds")
	isWanted := !kinds.Defined() || slices.Contains(kinds.Strings(), r.Kind) || slices.Contains(kinds.Strings(), r.String())
	return isWanted && s.Owner.Stack != "" && r.Allows("list", "delete")
}

// listMarked fills l, and returns the targets that it lacks. Only our own objects are read whole: another stack's may be large.
func (s *session) listMarked(ctx context.Context, l *listing) (missed []*target) {
	if l.targets == nil {
		s.listInto(ctx, l, cluster.ListOptions{Selector: markedSelector, MetadataOnly: true})
		return nil
	}
	stackless := &listing{resource: l.resource}
	var beside sync.WaitGroup
	beside.Go(func() {
		// These can never be ours, so a plan spares the server a second pass through its storage.
		// A custom kind's cache may be yet to fill, and the server would have us wait.
		mayLag := !s.Applying && catalog.IsBuiltIn(l.resource.APIVersion, l.resource.Kind)
		s.listInto(ctx, stackless, cluster.ListOptions{Selector: stacklessSelector, MetadataOnly: true, MayLag: mayLag})
	})
	s.listInto(ctx, l, cluster.ListOptions{Selector: markedSelector + "," + object.StackLabel + "=" + s.Owner.Stack})
	missed = match(l.targets, l.objects)
	beside.Wait()
	l.objects = append(l.objects, stackless.objects...)
	l.err = cmp.Or(l.err, stackless.err)
	return missed
}

func (s *session) listInto(ctx context.Context, l *listing, options cluster.ListOptions) {
	list := func(namespace string) error {
		options.Namespace = namespace
		objects, err := s.client.List(ctx, l.resource, options)
		l.objects = append(l.objects, objects...)
		if s.withdrawn(ctx, l.resource, err) {
			return nil
		}
		return err
	}
	if only := s.Config.Get(lexiconName, "search", "namespaces"); only.Defined() && l.resource.Namespaced {
		for _, namespace := range only.Strings() {
			if err := list(namespace); err != nil {
				l.err = err
			}
		}
		return
	}
	if l.err = list(""); cluster.IsDenied(l.err) && l.resource.Namespaced {
		for _, namespace := range s.declaredNamespaces() {
			_ = list(namespace) // the search is incomplete either way
		}
	}
}

// withdrawn reports whether a list failed because its kind has ceased to exist since discovery.
func (s *session) withdrawn(ctx context.Context, r *cluster.Resource, err error) bool {
	if cluster.Status(err).Code != http.StatusNotFound {
		return false
	}
	api, err := s.client.Discover(ctx)
	return err == nil && api.Unread[r.APIVersion] == nil && api.Preferred(r.GroupKind) == nil
}

func (s *session) declaredNamespaces() []string {
	names := map[string]bool{s.defaultNamespace(): true}
	for _, t := range s.targets {
		names[t.key.Namespace] = true
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// match gives targets of one kind their objects, and returns those for which there is none.
func match(targets []*target, objects []value.Value) (missed []*target) {
	if len(targets) == 0 {
		return nil
	}
	byKey := make(map[object.Key]value.Value, len(objects))
	for _, o := range objects {
		byKey[targets[0].read.Key(o)] = o
	}
	for _, t := range targets {
		t.live = byKey[t.key]
		t.readErr = nil
		if !t.live.Defined() {
			missed = append(missed, t)
		}
	}
	return missed
}

// undiscovered returns the group versions that may hold objects, but whose kinds are not known.
func (s *session) undiscovered(api *cluster.API) (names []string) {
	for _, name := range slices.Sorted(maps.Keys(api.Unread)) {
		if strings.HasSuffix(object.Group(name), "metrics.k8s.io") {
			s.warn(name + " is unavailable; it serves only measurements, so nothing is missed")
		} else {
			names = append(names, name)
		}
	}
	return names
}

// searchFailure returns the entry that names where undeclared objects could not be looked for, or nil.
func (s *session) searchFailure(listings []*listing) *plan.Entry {
	var parts, denied, failed []string
	var cause error
	reason := plan.NoCredentials
	for _, l := range listings {
		switch {
		case l.err == nil:
		case cluster.IsDenied(l.err):
			denied = append(denied, l.resource.Plural)
		default:
			failed = append(failed, l.resource.Plural)
			cause = l.err
		}
	}
	if len(denied) > 0 {
		parts = append(parts, "listing "+phrase.Few(denied)+" is forbidden (k8s.search in the config narrows the search)")
	}
	if len(failed) > 0 {
		reason = plan.ReadFailed
		parts = append(parts, fmt.Sprintf("listing %s failed: %v", phrase.Few(failed), cause))
	}
	if s.Owner.Stack != "" && !s.Config.Get(lexiconName, "search", "kinds").Defined() {
		if groups := s.undiscovered(s.api); len(groups) > 0 {
			reason = plan.ReadFailed
			parts = append(parts, phrase.Few(groups)+" could not be discovered")
		}
	}
	if len(parts) == 0 {
		return nil
	}
	return searchEntry(reason, "the search for undeclared objects is incomplete: "+strings.Join(parts, "; "))
}

func searchEntry(reason plan.Reason, detail string) *plan.Entry {
	const name = "(undeclared objects)"
	e := &plan.Entry{Name: name, Lexicon: lexiconName, Type: "K8s::*", ID: name, Ref: plan.Ref{Kind: "*", Name: name}}
	e.Unread(reason, detail)
	return e
}
