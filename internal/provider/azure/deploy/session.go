// Package deploy plans and applies an ARM template one resource at a time,
// without a deployment.
//
// Observe expands the template's loops and nested deployments into resources, works
// out the ID and the dependencies of each, reads it, evaluates its expressions against
// what is live, and compares. It then searches for what is ours and no longer declared.
// Apply reads again just before each write, because a PUT replaces the whole body and
// must carry over all that source does not declare.
//
// What a state file would remember is kept in tags: in a ledger on the resource or on its
// outermost parent, and for what has neither, in a record on the environment's group.
package deploy

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/plan/settled"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

const (
	lexiconName         = "azure"
	groupType           = "Microsoft.Resources/resourceGroups"
	lockType            = "Microsoft.Authorization/locks"
	tagsType            = "Microsoft.Resources/tags"
	accessPoliciesType  = "Microsoft.KeyVault/vaults/accessPolicies"
	resourcesVersion    = "2021-04-01" // of ARM's own API: groups, listings and providers
	subscriptionVersion = "2022-12-01"
	defaultConcurrency  = 24
)

// A session is one plan and its apply.
type session struct {
	*lexicon.Request
	client      *armclient.Client
	owner       plan.Owner
	concurrency int

	subscription, managementGroup string
	groupID                       string      // of the environment's group
	group                         value.Value // undefined if it does not exist
	location                      string      // for a new group

	record  record   // ours, as the plan found it
	records []record // those of other stacks and environments on the group
	clock   *clock
	// momentsMatter means that a resource, and not only an output, draws on a moment that is still to be recorded.
	momentsMatter bool

	root      *module
	repeated  int // how many resources loops and nested deployments have made
	resources []*resource
	byID      map[string]*resource // by folded ID
	groups    map[string]*resource // the declared ones, likewise
	// identities guards the addresses of resources, since an apply works out those that a plan could not.
	identities sync.RWMutex
	// regenerates means that a resource with a generated secret is to be created, so all get the new one.
	regenerates bool

	listing           []value.Value
	listErr           error
	orphans           []*orphan
	outputs, forecast map[string]string

	reads               sync.Map // what was asked -> func() (value.Value, error)
	expanding, applying bool
}

// A resource is a declared resource.
type resource struct {
	*lexicon.Resource
	address
	declaration
	entry *plan.Entry
	needs []*resource

	// A child is recorded in the tags of its outermost ancestor that has any.
	holder    *resource
	children  []*resource
	leftovers []*orphan // recorded children that source no longer declares

	live     value.Value
	readBack value.Value // as it was right after this apply's write
	ledger   ledger
	room     int            // how many tags its ledger may take; below zero, how many of the markers must go
	settled  settled.Record // what the service made of our last write
	state    *comparison    // nil if it could not be compared
	written  value.Value    // the markers that it now has; undefined until its apply succeeds
	writes   atomic.Int32   // how many PUTs have succeeded
	sent     bool           // a PUT may have made it, even if that failed
	failure  plan.Outcome
}

// A declaration is what the template says about a resource, beside its body.
type declaration struct {
	in        *module
	scope     *armexpr.Scope
	suffix    string      // its iteration: [2]
	expanded  bool        // it comes from a loop or a nested deployment
	labels    []string    // its symbolic name, that with its suffix, and its loop's name
	after     []*resource // the batch before its own, in a serial loop
	namesakes []*resource // what an ambiguous name in its dependsOn may mean
	module    *module     // what it deploys, if it is a nested deployment

	liveName string
	region   string // its location, if it has one that is known and not global
	derived  bool   // its ID comes from a live value, and is empty while that is unknown
	skipped  bool   // its condition does not hold
	// undecided are those among it and its deployments whose conditions wait for a live value.
	undecided []*resource
	generates bool // it holds a secret that newGuid makes

	hidden bool      // it has no entry in the plan: it is only referred to, or another declares it too
	draft  *resource // the first of several declarations, of which it is the last
}

func (r *resource) changed() bool { return r.writes.Load() > 0 }

// An address says where a resource is and how to ask for it.
type address struct {
	id, version string
	kind        catalog.Type
}

// An unbound error means that the config does not say where to deploy.
type unbound string

func (e unbound) Error() string { return string(e) }

// bind reads the profile and returns the target's description.
func (s *session) bind() (target string, err error) {
	profile := s.Profile(lexiconName)
	setting := func(key, fallback string) string { return cmp.Or(profile.Get(key).Str(), fallback) }
	s.owner = plan.Owner{Stack: s.Owner.Stack, Env: cmp.Or(s.Owner.Env, s.Env)}
	s.concurrency = max(cmp.Or(int(profile.Get("concurrency").Num()), defaultConcurrency), 1)
	s.location = setting("location", "")
	s.subscription = setting("subscription", os.Getenv("AZURE_SUBSCRIPTION_ID"))
	s.managementGroup = setting("managementGroup", "")
	group := setting("resourceGroup", s.Env)
	endpoint := setting("endpoint", armclient.PublicEndpoint)
	s.groupID = armexpr.ScopeID(s.subscription, group)
	scope := catalog.ScopeOf(armexpr.Get(s.Output.Document, "$schema").Str())
	s.root.place = map[string]armexpr.Place{
		catalog.ResourceGroup:   {Subscription: s.subscription, ResourceGroup: group},
		catalog.Subscription:    {Subscription: s.subscription},
		catalog.ManagementGroup: {ManagementGroup: s.managementGroup},
	}[scope]
	s.root.scope.Place = s.root.place
	switch {
	case group == "":
		return "", unbound("no environment is selected: name one, or set ownership.env")
	case s.subscription == "":
		return "", unbound(fmt.Sprintf("no subscription: set %s or AZURE_SUBSCRIPTION_ID", s.setting("subscription")))
	case scope == catalog.ManagementGroup && s.managementGroup == "":
		return "", unbound("no management group: set " + s.setting("managementGroup"))
	case strings.Contains(s.subscription+group+s.managementGroup, "/") || checkID(s.groupID) != nil:
		return "", unbound("the subscription and the groups must be names, not paths")
	}
	s.client, err = armclient.New(endpoint)
	return fmt.Sprintf("resource group %s of subscription %s", group, s.subscription), err
}

func newSession(r *lexicon.Request) *session {
	root := &module{document: r.Output.Document}
	root.scope = &armexpr.Scope{Template: newTemplate(root.document, armexpr.Place{}), Site: root}
	return &session{Request: r, root: root, clock: newClock(r.Occasion), byID: map[string]*resource{}, groups: map[string]*resource{}}
}

func (s *session) setting(key string) string { return "azure.profiles." + s.Env + "." + key }

// once returns what read gave when it was first asked under key.
func (s *session) once(key string, read func() (value.Value, error)) (value.Value, error) {
	first, _ := s.reads.LoadOrStore(strings.ToLower(key), sync.OnceValues(read))
	return first.(func() (value.Value, error))()
}

func (s *session) provider(ctx context.Context, subscription, namespace string) (value.Value, error) {
	id := armexpr.ScopeID(subscription, "") + "/providers/" + namespace
	if err := checkID(id); err != nil {
		return value.Value{}, err
	}
	return s.once(id, func() (value.Value, error) { return s.client.Get(ctx, id, resourcesVersion) })
}

// versionOf returns an API version for a type that source does not declare, or "".
func (s *session) versionOf(ctx context.Context, t catalog.Type) string {
	namespace, name, _ := strings.Cut(t.Name, "/")
	provider, _ := s.provider(ctx, s.subscription, namespace) // without an answer, the table serves
	for _, known := range provider.Get("resourceTypes").Items() {
		versions := known.Get("apiVersions").Strings()
		if !strings.EqualFold(known.Get("resourceType").Str(), name) || len(versions) == 0 {
			continue
		}
		if stable := slices.DeleteFunc(slices.Clone(versions), catalog.IsPreview); len(stable) > 0 {
			versions = stable
		}
		return slices.Max(versions)
	}
	return t.DefaultVersion
}

func errorAt(r *lexicon.Resource, v value.Value, err error) error {
	return source.Errorf(v.Span().Or(r.Span), "%s: %v", r.Name, err)
}
