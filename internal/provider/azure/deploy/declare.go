package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// newResource returns one iteration of a declared resource. suffix tells it from the others.
func newResource(m *module, declared *lexicon.Resource, scope *armexpr.Scope, suffix string) *resource {
	own := *declared
	own.Name = m.path() + declared.Name + suffix
	name := declared.Body.Get("name").Str()
	r := &resource{
		Resource:    &own,
		address:     address{kind: catalog.Find(declared.Type)},
		declaration: declaration{in: m, scope: scope, suffix: suffix, expanded: own.Name != declared.Name},
		entry: &plan.Entry{
			Name: own.Name, Lexicon: lexiconName, Type: declared.Type, Declared: true, Span: declared.Span,
			ID: declared.Type + "/" + name, Ref: plan.Ref{Kind: declared.Type, Name: name},
		},
	}
	if r.expanded { // until it is identified, its name as written would be that of others too
		r.entry.ID = declared.Type + "/" + own.Name
	}
	if symbol := template.EntryOf(declared).Symbol; symbol != "" {
		r.labels = []string{symbol, symbol + suffix}
	}
	return r
}

// isExisting reports whether the template only refers to r.
func (r *resource) isExisting() bool { return r.Envelope.Get("existing").True() }

// An awaited error makes a value unknown until some resource has been written.
type awaited struct{ error }

func (e awaited) Unwrap() error { return e.error }

// static evaluates a part of r that decides what it is, and not what it holds.
func (h host) static(r *resource, what string, v value.Value) (value.Value, error) {
	result, err := r.scope.Evaluate(h, v)
	// A link often ends in a token, which a local file has no use for.
	shownInReports := !slices.Contains([]string{"condition", "copy", "templateLink"}, what)
	switch {
	case result.Secret && shownInReports:
		return v, fmt.Errorf("%s cannot depend on a secret", what)
	case errors.Is(err, armexpr.ErrUnknown) && result.Runtime:
		return v, awaited{fmt.Errorf("%s depends on a live resource, and is %w", what, err)}
	case err != nil:
		return v, fmt.Errorf("%s: %w", what, err)
	}
	if result.Runtime && h.expanding && what != "condition" {
		r.derived = true
	}
	return result.Value, nil
}

// condition reports whether r is to be deployed.
func (h host) condition(r *resource) (bool, error) {
	condition, err := h.static(r, "condition", r.Envelope.Get("condition"))
	if err == nil && condition.Defined() && condition.Kind() != value.KindBool {
		err = errors.New("condition must be a boolean")
	}
	return !condition.Defined() || condition.True(), err
}

// text is [host.static] for a part that is text. One that is null or left out is empty.
func (h host) text(r *resource, what string, v value.Value) (string, error) {
	v, err := h.static(r, what, v)
	if v.Nullish() {
		return "", err
	}
	return v.Text(), err
}

// worst returns the first error that is more than a value which is unknown, else the first of all.
func worst(errs ...error) error {
	for _, err := range errs {
		if err != nil && !errors.Is(err, armexpr.ErrUnknown) {
			return err
		}
	}
	return cmp.Or(errs...)
}

// destination returns the place that r goes to, and the ID of what it lies in or is attached to.
func (s *session) destination(h host, r *resource) (place armexpr.Place, scope string, err error) {
	attached, scopeErr := h.text(r, "scope", r.Envelope.Get("scope"))
	subscription, subscriptionErr := h.text(r, "subscriptionId", armexpr.Get(r.Body, "subscriptionId"))
	group, groupErr := h.text(r, "resourceGroup", armexpr.Get(r.Body, "resourceGroup"))
	place = s.placeOf(r, subscription, group)
	if scope = attach(place, attached); attached != "" {
		place = placeAt(scope)
	}
	return place, scope, worst(scopeErr, subscriptionErr, groupErr)
}

// identify works out r's ID and API version. It returns the place that r goes to.
func (s *session) identify(h host, r *resource) (armexpr.Place, error) {
	name, nameErr := h.text(r, "name", r.Body.Get("name"))
	version, versionErr := h.text(r, "apiVersion", r.Envelope.Get("apiVersion"))
	place, scope, err := s.destination(h, r)
	if err = worst(nameErr, versionErr, err); err != nil {
		return place, err
	}
	id, err := armexpr.ResourceID(scope, r.Type, strings.Split(name, "/"))
	if err == nil {
		err = checkID(id)
	}
	if err != nil {
		return place, fmt.Errorf("name: %w", err)
	}
	s.identities.Lock()
	defer s.identities.Unlock()
	r.id = id
	r.version = version
	r.liveName = name
	if s.applying {
		return place, nil // its entry stays as it was agreed
	}
	r.entry.ID = id
	r.entry.Universal = true
	r.entry.Ref.Name = name
	// An older way to write an extension puts its type below that of its subject: vaults/providers/locks.
	if resourceType, _ := splitID(id); !r.kind.Is(resourceType) {
		r.kind = catalog.Find(resourceType)
	}
	if r.kind.Is(groupType) && !r.skipped && !r.isExisting() {
		s.groups[fold(id)] = r
	}
	return place, nil
}

// placeOf returns where r goes if it names a subscription, a group, both or neither.
func (s *session) placeOf(r *resource, subscription, group string) armexpr.Place {
	place := r.in.place
	// A deployment that names only a subscription keeps the group, unless its template is for a subscription.
	document := armexpr.Get(r.Body, "properties", "template")
	forSubscription := catalog.ScopeOf(armexpr.Get(document, "$schema").Str()) == catalog.Subscription || r.Body.Get("location").Defined()
	switch {
	case group != "":
		return armexpr.Place{Subscription: cmp.Or(subscription, place.Subscription, s.subscription), ResourceGroup: group}
	case subscription != "" && !forSubscription && template.IsDeployment(r.Type):
		return armexpr.Place{Subscription: subscription, ResourceGroup: place.ResourceGroup}
	case subscription != "":
		return armexpr.Place{Subscription: subscription}
	case r.kind.Is(groupType):
		return armexpr.Place{Subscription: place.Subscription}
	}
	return place
}

// attach returns the ID that a resource's scope stands for, where the resource would otherwise go to place.
func attach(place armexpr.Place, scope string) string {
	switch {
	case scope == "":
		return place.ID()
	case strings.HasPrefix(scope, "/"):
		return strings.TrimSuffix(scope, "/")
	case strings.HasPrefix(fold(scope), "microsoft.management/managementgroups/"):
		return "/providers/" + scope
	case strings.HasPrefix(fold(scope), "subscriptions/"):
		return "/" + scope
	}
	return place.ID() + "/providers/" + scope
}

// placeAt returns the narrowest place that holds id.
func placeAt(id string) (place armexpr.Place) {
	parts := append(strings.Split(id, "/"), "", "", "", "")
	switch {
	case strings.EqualFold(parts[1], "subscriptions"):
		place.Subscription = parts[2]
		if strings.EqualFold(parts[3], "resourceGroups") {
			place.ResourceGroup = parts[4]
		}
	case strings.EqualFold(parts[3], "managementGroups"):
		place.ManagementGroup = parts[4]
	}
	return place
}

// declare makes the session's resources, with their IDs and their order.
func (s *session) declare(ctx context.Context) error {
	found := s.expand(ctx)
	s.resources = (&resource{declaration: declaration{module: s.root}}).members()
	found = append(found, s.orderDeclared(ctx)...)
	found = append(found, s.index()...)
	if s.Destroy { // which works from the live markers, whatever is wrong with the template
		return nil
	}
	found = append(found, s.root.checkPassed(s.dryHost(ctx, nil))...)
	if err := found.Err(); err != nil {
		return err
	}
	return s.order(ctx)
}

// index fills in byID.
//
// Two deployments may declare one resource, as when the second gives a network the DNS server that was
// built inside it. The one that ARM would deploy last says how it is to be. The first only creates it.
func (s *session) index() (found source.Diagnostics) {
	for _, r := range s.resources {
		if r.isExisting() {
			r.entry.Unread(plan.Filtered, "the template only refers to it")
			r.hidden = r.expanded
		}
		other := s.byID[fold(r.id)]
		switch {
		case r.id == "":
		case other == nil, other.isExisting():
			s.byID[fold(r.id)] = r
		case r.isExisting(), r.kind.Is(accessPoliciesType) && r.in != other.in: // each of these adds its own
		case r.in == other.in:
			found.Errorf(r.Span, "%s and %s are both %s", other.Name, r.Name, r.entry.Ref)
		case reaches(other, r, needsOf):
			other.supersede(r)
		default:
			r.supersede(other)
			s.byID[fold(r.id)] = r
		}
	}
	return found
}

// supersede makes r the last word on a resource that earlier declares too.
func (r *resource) supersede(earlier *resource) {
	earlier.hidden = true
	r.needs = append(r.needs, earlier)
	if first := cmp.Or(earlier.draft, earlier); r.draft == nil || reaches(r.draft, first, needsOf) {
		r.draft = first
	}
}
