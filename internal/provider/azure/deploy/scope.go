package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

// An unreadable error makes a value unknown because a read failed, and not
// because what it names is still to come.
type unreadable struct{ error }

func (unreadable) Is(target error) bool { return target == armexpr.ErrUnknown }

func (e unreadable) Unwrap() error { return e.error }

// dryScope evaluates without reading any resource. It tells wanted of each that it would read.
func (s *session) dryScope(ctx context.Context, wanted func(target string) error) *armexpr.Scope {
	scope := s.liveScope(ctx)
	scope.Read = func(target, _ string) (value.Value, error) {
		return value.Value{}, cmp.Or(wanted(target), armexpr.ErrUnknown)
	}
	scope.List = func(_, target, version string, _ value.Value) (value.Value, error) {
		return scope.Read(target, version)
	}
	return scope
}

func (s *session) liveScope(ctx context.Context) *armexpr.Scope {
	scope := s.scope
	scope.Context = func(function, property string) (value.Value, error) { return s.context(ctx, function, fold(property)) }
	scope.Read = func(target, version string) (value.Value, error) {
		return s.ask(target, "read "+version, func(id, declaredVersion string) (value.Value, error) {
			if version = cmp.Or(version, declaredVersion); version == "" {
				resourceType, _ := splitID(id)
				version = s.versionOf(ctx, catalog.Find(resourceType))
			}
			return s.client.Get(ctx, id, version)
		})
	}
	scope.List = func(action, target, version string, body value.Value) (value.Value, error) {
		return s.ask(target, action+version+body.JSON(), func(id, _ string) (value.Value, error) {
			return s.client.Action(ctx, id, action, version, body)
		})
	}
	return &scope
}

// ask puts a question to the resource that target names, once for as long as it stays unchanged.
func (s *session) ask(target, question string, read func(id, version string) (value.Value, error)) (value.Value, error) {
	id := target
	version := ""
	if found := s.find(target); len(found) == 1 {
		r := found[0]
		id = r.id
		version = r.version
		if r.changed.Load() {
			question += " again"
		}
		if !s.applying && r.entry.Unobserved == "" && !r.live.Defined() {
			return value.Value{}, fmt.Errorf("%w: %s is still to be created", armexpr.ErrUnknown, r.Name)
		}
	}
	if err := checkID(id); err != nil {
		return value.Value{}, unreadable{fmt.Errorf("the resource to read: %w", err)}
	}
	v, err := s.once(fmt.Sprint(id, " ", question, s.applying), func() (value.Value, error) { return read(id, version) })
	switch {
	case armclient.IsAbsent(err), err == nil && !v.Defined():
		return v, fmt.Errorf("%w: %s does not exist", armexpr.ErrUnknown, id)
	case err != nil:
		return v, unreadable{fmt.Errorf("read %s: %w", id, err)}
	}
	return v, nil
}

// context implements [armexpr.Scope.Context]. It asks ARM only for what the config does not say.
func (s *session) context(ctx context.Context, function, property string) (value.Value, error) {
	type object = map[string]any
	subscription := armexpr.ScopeID(s.scope.Subscription, "")
	switch function {
	case "deployment":
		return value.Of(object{"name": s.Env, "location": s.location}), nil
	case "managementgroup":
		return value.Of(object{"id": armexpr.ManagementGroupID(s.scope.ManagementGroup), "name": s.scope.ManagementGroup}), nil
	case "resourcegroup":
		return s.resourceGroup(property)
	}
	knownOffline := property == "id" || property == "subscriptionid"
	if function == "subscription" && knownOffline {
		return value.Of(object{"id": subscription, "subscriptionId": s.scope.Subscription}), nil
	}
	v, err := s.once("subscription", func() (value.Value, error) { return s.client.Get(ctx, subscription, subscriptionVersion) })
	if err != nil || !v.Defined() {
		return v, unreadable{fmt.Errorf("read the subscription: %w", cmp.Or(err, errors.New("not found")))}
	}
	if tenant := v.Get("tenantId").Str(); function == "tenant" {
		return value.Of(object{"id": "/tenants/" + tenant, "tenantId": tenant}), nil
	}
	return v, nil
}

func (s *session) resourceGroup(property string) (value.Value, error) {
	switch {
	case s.scope.ResourceGroup == "":
		return value.Value{}, errors.New("the template is not deployed to a resource group")
	case !s.group.Defined() && s.groupLocation() == "" && property == "location":
		return value.Value{}, fmt.Errorf("%w: %w", armexpr.ErrUnknown, s.noLocation())
	}
	group := value.Of(map[string]any{"type": groupType, "location": s.groupLocation(), "tags": map[string]any{}})
	for _, f := range s.group.Fields() {
		group.Object().Put(f)
	}
	// uniqueString hashes these, so they must be the same before and after the group is made.
	name := s.scope.ResourceGroup
	if live := s.group.Get("name").Str(); strings.EqualFold(live, name) {
		name = live
	}
	group.Object().Set("name", value.String(name))
	group.Object().Set("id", value.String(armexpr.ScopeID(s.scope.Subscription, name)))
	group.Object().Set("location", value.String(compact(group.Get("location").Str())))
	return group, nil
}

// groupLocation returns where to create the group: as the profile says, else beside its first resource.
func (s *session) groupLocation() string {
	location := s.location
	for i := 0; location == "" && i < len(s.Output.Resources); i++ {
		if text := s.Output.Resources[i].Body.Get("location").Str(); !armexpr.Is(text) && fold(text) != "global" {
			location = text
		}
	}
	return location
}

func (s *session) noLocation() error {
	return fmt.Errorf("resource group %s does not exist: set %s to have it created", s.scope.ResourceGroup, s.setting("location"))
}
