// Package deploy plans and applies an ARM template one resource at a time,
// without a deployment.
//
// Observe works out each resource's ID and dependencies, reads it, evaluates
// its expressions against what is live, and compares. It then searches the
// group for what is ours and no longer declared. Apply reads again just before
// each write, because a PUT replaces the whole body and must carry over all
// that source does not declare. What a state file would remember is kept in tags.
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
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

const (
	lexiconName         = "azure"
	groupType           = "Microsoft.Resources/resourceGroups"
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

	scope    armexpr.Scope // without its functions
	scopeID  string        // what the template's IDs begin with
	groupID  string
	group    value.Value // undefined if it does not exist
	location string      // for a new group

	resources []*resource
	byID      map[string]*resource // by folded ID
	orphans   []*orphan
	outputs   map[string]string // known after an apply

	reads    sync.Map // what was asked -> func() (value.Value, error)
	applying bool
}

// A resource is a declared resource.
type resource struct {
	*lexicon.Resource
	address
	entry *plan.Entry
	needs []*resource

	// A child is recorded in the tags of its outermost ancestor that has any.
	holder    *resource
	children  []*resource
	leftovers []*orphan // recorded children that source no longer declares

	live    value.Value
	ledger  ledger
	state   *comparison // nil if it could not be compared
	written value.Value // the markers that it now has; undefined until its apply succeeds
	changed atomic.Bool
}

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
	s.scope.Subscription = setting("subscription", os.Getenv("AZURE_SUBSCRIPTION_ID"))
	s.scope.ManagementGroup = setting("managementGroup", "")
	group := setting("resourceGroup", s.Env)
	endpoint := setting("endpoint", armclient.PublicEndpoint)
	s.groupID = armexpr.ScopeID(s.scope.Subscription, group)
	scope := catalog.ScopeOf(armexpr.Get(s.Output.Document, "$schema").Str())
	switch scope {
	case catalog.ResourceGroup:
		s.scopeID = s.groupID
		s.scope.ResourceGroup = group
	case catalog.Subscription:
		s.scopeID = armexpr.ScopeID(s.scope.Subscription, "")
	case catalog.ManagementGroup:
		s.scopeID = armexpr.ManagementGroupID(s.scope.ManagementGroup)
	}
	switch {
	case group == "":
		return "", unbound("no environment is selected: name one, or set ownership.env")
	case s.scope.Subscription == "":
		return "", unbound(fmt.Sprintf("no subscription: set %s or AZURE_SUBSCRIPTION_ID", s.setting("subscription")))
	case scope == catalog.ManagementGroup && s.scope.ManagementGroup == "":
		return "", unbound("no management group: set " + s.setting("managementGroup"))
	case strings.Contains(s.scope.Subscription+group+s.scope.ManagementGroup, "/") || checkID(s.groupID) != nil:
		return "", unbound("the subscription and the groups must be names, not paths")
	}
	s.client, err = armclient.New(endpoint)
	return fmt.Sprintf("resource group %s of subscription %s", group, s.scope.Subscription), err
}

func (s *session) setting(key string) string { return "azure.profiles." + s.Env + "." + key }

// once returns what read gave when it was first asked under key.
func (s *session) once(key string, read func() (value.Value, error)) (value.Value, error) {
	first, _ := s.reads.LoadOrStore(strings.ToLower(key), sync.OnceValues(read))
	return first.(func() (value.Value, error))()
}

// versionOf returns an API version for a type that source does not declare, or "".
func (s *session) versionOf(ctx context.Context, t catalog.Type) string {
	namespace, name, _ := strings.Cut(t.Name, "/")
	provider, _ := s.once("provider "+namespace, func() (value.Value, error) { // without an answer, the table serves
		return s.client.Get(ctx, armexpr.ScopeID(s.scope.Subscription, "")+"/providers/"+namespace, resourcesVersion)
	})
	for _, known := range provider.Get("resourceTypes").Items() {
		versions := known.Get("apiVersions").Strings()
		if !strings.EqualFold(known.Get("resourceType").Str(), name) || len(versions) == 0 {
			continue
		}
		if stable := slices.DeleteFunc(slices.Clone(versions), func(v string) bool { return strings.Count(v, "-") > 2 }); len(stable) > 0 {
			versions = stable
		}
		return slices.Max(versions)
	}
	return t.DefaultVersion
}

func errorAt(r *lexicon.Resource, v value.Value, err error) error {
	return source.Errorf(v.Span().Or(r.Span), "%s: %v", r.Name, err)
}
