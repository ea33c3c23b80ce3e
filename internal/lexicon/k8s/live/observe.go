// Package live compares declared objects with a cluster, and applies the difference.
//
// A plan takes three steps. It reads: one label-selected list of each kind finds
// both what is declared and what no longer is. It compares each declared object
// locally, where managedFields say who wrote what. And for those that look
// different it asks the server, by a dry run, what an apply would really leave.
//
// An apply never acts on an object other than the one that was compared: every
// write and delete names the resourceVersion that was read. If the object has
// moved on, it is read and judged again.
package live

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/k8s/catalog"
	"github.com/cantor-iac/cantor/internal/lexicon/k8s/cluster"
	"github.com/cantor-iac/cantor/internal/lexicon/k8s/object"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/schema"
	"github.com/cantor-iac/cantor/internal/source"
	"github.com/cantor-iac/cantor/internal/value"
)

const lexiconName = "k8s"

// Manifest is the Info of an output that was read from files and not built from source.
type Manifest struct{}

// A session is one plan, and perhaps its apply.
type session struct {
	*lexicon.Request
	client  *cluster.Client
	api     *cluster.API
	manager string // our field manager

	targets    []*target
	byKey      map[object.Key]*target
	candidates []*candidate
	// incomplete is the entry of a search for undeclared objects that could not look everywhere.
	incomplete *plan.Entry
	lineage    lineage
	warned     sync.Map
}

// A target is a declared object.
type target struct {
	*lexicon.Resource
	entry *plan.Entry
	key   object.Key
	owner plan.Owner

	write *cluster.Resource // the version that it is declared in
	read  *cluster.Resource // the same, another while a CRD of this build is yet to add it, or nil
	crd   *target           // of this build, if one defines its kind
	shape *schema.Type

	autoscaled bool // an autoscaler of this build targets it

	desired value.Value // the body as the server should see it, without the digest
	holds   []plan.Hold // with paths through desired
	digest  string

	live     value.Value // undefined if it does not exist
	readErr  error
	verdict  *verdict // on live
	replaced *view    // the object that was deleted to make way for this one
}

// Observe reads the cluster and compares it with a build.
func Observe(ctx context.Context, r *lexicon.Request) (*lexicon.Observation, error) {
	if r.Owner.Stack == "" && (r.Prune || r.Destroy) {
		return nil, errors.New("deleting on Kubernetes needs a stack, to prove what is ours: set ownership.stack in the config, or pass --stack")
	}
	s := &session{Request: r, manager: object.Manager(r.Owner.Stack)}
	var err error
	if s.client, err = cluster.Connect(r.Profile(lexiconName).Get("context").Str()); err != nil {
		return s.unreachable("Kubernetes", plan.NoBinding, err)
	}
	s.client.Warn = func(message string) { s.warn("the cluster warns: " + message) }
	if s.api, err = s.client.Discover(ctx); err != nil {
		return s.unreachable(s.client.String(), reasonFor(err), err)
	}
	if err := s.declare(); err != nil {
		return nil, err
	}
	var prepared sync.WaitGroup
	prepared.Go(func() { s.prepare(ctx) })
	found := s.read(ctx)
	prepared.Wait()

	// Only now: a digest must not depend on which live secrets are known.
	for _, t := range s.targets {
		s.recordSecrets(t.live)
	}
	if !r.Destroy {
		cluster.Each(s.targets, func(_ int, t *target) {
			if t.entry.Action != plan.Unobserved {
				t.verdict = s.assess(ctx, t, t.entry)
			}
		})
		s.noteMissingNamespaces(ctx)
	}
	s.judgeUndeclared(ctx, found)
	return &lexicon.Observation{Target: s.client.String(), Entries: s.entries(), Apply: s.apply}, nil
}

func (s *session) entries() (entries []*plan.Entry) {
	for _, t := range s.targets {
		if !s.Destroy || t.entry.Action == plan.Unobserved {
			entries = append(entries, t.entry)
		}
	}
	for _, c := range s.candidates {
		entries = append(entries, c.entry)
	}
	if s.incomplete != nil {
		entries = append(entries, s.incomplete)
	}
	return entries
}

func (s *session) unreachable(name string, reason plan.Reason, cause error) (*lexicon.Observation, error) {
	s.api = &cluster.API{}
	if err := s.declare(); err != nil {
		return nil, err
	}
	for _, t := range s.targets {
		t.entry.Unread(reason, cause.Error())
	}
	if len(s.targets) == 0 {
		s.incomplete = searchEntry(reason, cause.Error())
	}
	return &lexicon.Observation{Target: name, Entries: s.entries(), Unreachable: true}, nil
}

func reasonFor(err error) plan.Reason {
	if cluster.IsDenied(err) {
		return plan.NoCredentials
	}
	return plan.ReadFailed
}

func (s *session) defaultNamespace() string {
	if s.client == nil {
		return cmp.Or(s.Namespace, "default")
	}
	return cmp.Or(s.Namespace, s.client.Namespace)
}

func (s *session) isManifest() bool { return s.Output.Info == Manifest{} }

// declare makes a target of each resource, and finds where the cluster serves it.
func (s *session) declare() error {
	defined := map[[2]string]*definition{}
	for _, r := range s.Output.Resources {
		t := &target{Resource: r, key: object.KeyOf(r.Body), owner: s.Owner}
		if s.isManifest() {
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
	for _, t := range s.targets {
		apiVersion := t.Body.Get("apiVersion").Str()
		s.resolve(t, apiVersion, defined[[2]string{apiVersion, t.key.Kind}])
		if first := s.byKey[t.key]; first != nil && t.key.Name != "" {
			problems.Errorf(t.Span, "%s and %s are the same object, %s", first.Name, t.Name, t.key).
				WithNote(first.Span, "%s is declared here", first.Name)
		}
		s.byKey[t.key] = t
	}
	for _, t := range s.targets {
		if key, ok := object.Scaled(t.Body, t.key.Namespace); ok && s.byKey[key] != nil {
			s.byKey[key].autoscaled = true
		}
	}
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
		t.crd, t.shape = d.by, d.Type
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
	if t.key.Namespace = cmp.Or(t.key.Namespace, s.defaultNamespace()); !namespaced {
		t.key.Namespace = ""
	}
	t.entry = newEntry(t.key)
	t.entry.Name, t.entry.Type, t.entry.Declared = t.Name, t.Type, true
	switch {
	case undiscovered != nil:
		t.entry.Unread(reasonFor(undiscovered), fmt.Sprintf("%s could not be discovered: %v", apiVersion, undiscovered))
	case t.write == nil && s.Destroy:
		// What is not served does not exist, unless in another version, where the search finds it.
	case t.write == nil:
		t.entry.Unread(plan.UnsupportedKind, fmt.Sprintf("the cluster does not serve %s in %s, and no CRD of this build defines it", t.key.Kind, apiVersion))
	case t.key.Name == "":
		t.write, t.read, t.entry.Ref.Name = nil, nil, object.Meta(t.Body, "generateName")
		t.entry.Unread(plan.UnsupportedKind, "an object with only a generateName cannot be found again: give it a metadata.name")
	case t.write == t.read && !t.write.Allows("get", "patch"):
		t.read = nil
		t.entry.Unread(plan.UnsupportedKind, t.key.Kind+" objects cannot be read back or applied")
	}
}

func newEntry(key object.Key) *plan.Entry {
	return &plan.Entry{Name: key.Ref().Name, Lexicon: lexiconName, Type: catalog.TypeName(key.GroupKind), ID: key.ID(), Ref: key.Ref()}
}

// describe notes on e what a snapshot keeps of the live object.
func describe(e *plan.Entry, live value.Value) {
	e.Exists, e.PhysicalID, e.Status = true, object.Meta(live, "uid"), cmp.Or(live.Get("status", "phase").Str(), "Present")
	e.LastUpdated = object.Meta(live, "creationTimestamp")
	for _, entry := range live.Get("metadata", "managedFields").Items() {
		if entry.Get("subresource").Str() != "status" {
			e.LastUpdated = max(e.LastUpdated, entry.Get("time").Str())
		}
	}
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

func (s *session) recordSecrets(live value.Value) {
	for _, part := range object.SecretParts(live) {
		s.Secrets.Add(part)
	}
}

// warn shows a warning once.
func (s *session) warn(message string) {
	if _, repeated := s.warned.LoadOrStore(message, true); !repeated && s.Warn != nil {
		s.Warn("%s", s.Secrets.Redact(message))
	}
}

// explain returns the text of an error about an object of the given kind, without secrets.
func (s *session) explain(kind object.GroupKind, err error) string {
	message := err.Error()
	if kind == object.Secret {
		// A value of the wrong type is quoted in Go's syntax, and may be too short to be recognized.
		message, _, _ = strings.Cut(message, ", got ")
	}
	return s.Secrets.Redact(message)
}

// groupBy splits items by key, keeping the order in which keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) (groups [][]T) {
	at := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, ok := at[k]
		if !ok {
			i, at[k], groups = len(groups), len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// few lists the first names and counts the rest.
func few(names []string) string {
	const shown = 5
	if len(names) > shown+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
	}
	return strings.Join(names, ", ")
}
