package deploy

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
	"github.com/cantor-iac/cantor/internal/provider/azure/template"
)

// An unreadable error makes a value unknown because a read failed, and not
// because what it names is still to come.
type unreadable struct{ error }

func (unreadable) Is(target error) bool { return target == armexpr.ErrUnknown }

func (e unreadable) Unwrap() error { return e.error }

// A host implements [armexpr.Host] for the length of one call.
type host struct {
	*session
	ctx context.Context //nolint:containedctx // the evaluator has no use for one of its own
	// dry means that no resource is read. wanted, unless it is nil, is told of each declared one that would be.
	dry    bool
	wanted func(r *resource, byID bool)
	// naming holds the deployments whose names are being worked out. One's name may take an output of another.
	naming []*resource
}

func (s *session) liveHost(ctx context.Context) host { return host{session: s, ctx: ctx} }

func (s *session) dryHost(ctx context.Context, wanted func(r *resource, byID bool)) host {
	return host{session: s, ctx: ctx, dry: true, wanted: wanted}
}

// Declared implements [armexpr.Host].
func (h host) Declared(at *armexpr.Scope, function, target string) (value.Value, error) {
	found := h.lookUp(moduleOf(at), target)
	if found == nil && function == "reference" {
		found = h.namedLate(moduleOf(at), target)
	}
	notYet := fmt.Errorf("%w: %s has yet to be worked out", armexpr.ErrUnknown, target)
	if function == "references" {
		var members []value.Value
		for _, r := range found {
			if !r.skipped && len(r.labels) > 1 {
				members = append(members, value.String(r.labels[1]))
			}
			if r.suffix == "" && r.Envelope.Get("copy").Defined() {
				return value.Value{}, notYet
			}
		}
		return value.List(members...), nil
	}
	if len(found) != 1 {
		resourceType, _ := splitID(target)
		mayBeDeployment := !isID(target) || template.IsDeployment(resourceType)
		if h.expanding && len(found) == 0 && mayBeDeployment {
			return value.Value{}, notYet
		}
		return value.Value{}, nil
	}
	r := found[0]
	identity := value.Of(map[string]any{"id": r.id, "name": r.liveName, "type": r.Type, "apiVersion": r.version})
	switch {
	case function == "resourceinfo" && r.id != "":
		return identity, nil
	case function == "resourceinfo":
		return value.Value{}, notYet
	case !template.IsDeployment(r.Type) || r.isExisting():
		return value.Value{}, nil
	case r.skipped:
		return value.Value{}, fmt.Errorf("the deployment %s has no outputs, since its condition does not hold", r.Name)
	case r.module == nil:
		return value.Value{}, notYet
	}
	identity.Object().Set("properties", value.Record(value.F("provisioningState", value.String("Succeeded")), value.F("outputs", r.module.outputs())))
	return identity, nil
}

// namedLate returns the deployment of m that target names, among those whose names had to wait for a live value.
func (h host) namedLate(m *module, target string) []*resource {
	if resourceType, _ := splitID(target); h.expanding || (isID(target) && !template.IsDeployment(resourceType)) {
		return nil
	}
	for _, r := range m.declared {
		if r.module == nil || r.id != "" || slices.Contains(h.naming, r) {
			continue
		}
		inner := h
		inner.naming = append(slices.Clip(h.naming), r)
		// A name that is still unknown is not the one that target holds.
		if name, _ := r.scope.Evaluate(inner, r.Body.Get("name")); strings.EqualFold(name.Value.Str(), lastSegment(target)) {
			return []*resource{r}
		}
	}
	return nil
}

// Read implements [armexpr.Host].
func (h host) Read(at *armexpr.Scope, target, version string) (value.Value, error) {
	return h.ask(at, target, "read "+version, func(id, declaredVersion string) (value.Value, error) {
		if version = cmp.Or(version, declaredVersion); version == "" {
			resourceType, _ := splitID(id)
			version = h.versionOf(h.ctx, catalog.Find(resourceType))
		}
		live, err := h.client.Get(h.ctx, id, version)
		return withWhereabouts(live, id, version), err
	})
}

// withWhereabouts adds to a resource what a full reference says of it, beside its body.
func withWhereabouts(live value.Value, id, version string) value.Value {
	if !live.Defined() {
		return live
	}
	place := placeAt(id)
	full := value.Of(object{
		"apiVersion": version, "referenceApiVersion": version, "subscriptionId": place.Subscription, "resourceGroupName": place.ResourceGroup,
		"resourceId": strings.TrimPrefix(id, place.ID()+"/providers/"),
	})
	for _, f := range withoutMarkers(live).Fields() {
		full.Object().Put(f)
	}
	return full
}

// List implements [armexpr.Host].
func (h host) List(at *armexpr.Scope, action, target, version string, body value.Value) (value.Value, error) {
	return h.ask(at, target, action+version+body.JSON(), func(id, _ string) (value.Value, error) {
		return h.client.Action(h.ctx, id, action, version, body)
	})
}

// subject returns the address that target names, and the resource of the session that is deployed there, if any.
func (h host) subject(at *armexpr.Scope, target string) (address, *resource, error) {
	var found []*resource
	if at != nil {
		found = h.lookUp(moduleOf(at), target)
	}
	h.identities.RLock()
	defer h.identities.RUnlock()
	place := address{id: target}
	switch {
	case len(found) == 1 && found[0].id == "" && !found[0].skipped:
		return found[0].address, found[0], nil
	case len(found) == 1:
		place = found[0].address
	case !isID(target) && len(found) == 0 && strings.Contains(target, ".") && strings.Count(target, "/") >= 2:
		place.id = attach(at.Place, target) // a type and a name
	case !isID(target):
		return place, nil, fmt.Errorf("%d resources of the template are called %s: give a resource ID", len(found), target)
	}
	r := h.byID[fold(place.id)]
	if r == nil || r.isExisting() {
		return place, nil, nil
	}
	return r.address, r, nil
}

// ask puts a question to the resource that target names, once for as long as it stays unchanged.
func (h host) ask(at *armexpr.Scope, target, question string, read func(id, version string) (value.Value, error)) (value.Value, error) {
	place, r, err := h.subject(at, target)
	if err != nil {
		return value.Value{}, err
	}
	// What a service makes for a resource, such as a workflow's trigger, comes with that resource.
	if parent := nearest(h.byID, place.id); r == nil && parent != nil && h.wanted != nil {
		h.wanted(parent, true)
	}
	if r != nil {
		if h.wanted != nil {
			h.wanted(r, isID(target))
		}
		question += strconv.Itoa(int(r.writes.Load()))
		isPlanned := !h.expanding && !h.applying && r.entry.Unobserved == ""
		if place.id == "" || (isPlanned && !r.live.Defined()) {
			return value.Value{}, fmt.Errorf("%w: %s is still to be created", armexpr.ErrUnknown, r.Name)
		}
	}
	if h.dry {
		return value.Value{}, armexpr.ErrUnknown
	}
	if err := checkID(place.id); err != nil {
		return value.Value{}, unreadable{fmt.Errorf("the resource to read: %w", err)}
	}
	v, err := h.once(fmt.Sprint(place.id, " ", question, h.applying), func() (value.Value, error) { return read(place.id, place.version) })
	switch {
	case armclient.IsAbsent(err), err == nil && !v.Defined():
		return v, fmt.Errorf("%w: %s does not exist", armexpr.ErrUnknown, place.id)
	case err != nil:
		return v, unreadable{fmt.Errorf("read %s: %w", place.id, err)}
	}
	return v, nil
}

const vaultVersion = "2023-07-01"

// Secret implements [armexpr.Host]. ARM never returns a secret's value, so the vault itself is asked.
func (h host) Secret(reference value.Value) (value.Value, error) {
	vaultID := armexpr.Get(reference, "keyVault", "id").Str()
	name := armexpr.Get(reference, "secretName").Str()
	version := armexpr.Get(reference, "secretVersion").Str()
	secretID := vaultID + "/secrets/" + name
	if !isID(vaultID) || strings.Contains(name+version, "/") || checkID(secretID+"/"+cmp.Or(version, "newest")) != nil {
		return value.Value{}, errors.New("a Key Vault reference needs keyVault.id and secretName")
	}
	secret, err := h.ask(nil, secretID, "secret "+version, func(string, string) (value.Value, error) {
		vault, err := h.client.Get(h.ctx, vaultID, vaultVersion)
		if err != nil || !vault.Defined() {
			return vault, err
		}
		cloud, err := h.cloud()
		if err != nil {
			return value.Value{}, err
		}
		return h.client.Secret(h.ctx, vault.Get("properties", "vaultUri").Str(), cloud.Get("suffixes", "keyvaultDns").Str(), name, version)
	})
	h.Secrets.AddText(secret.Str())
	return secret, err
}

// Provider implements [armexpr.Host].
func (h host) Provider(at *armexpr.Scope, namespace string) (value.Value, error) {
	provider, err := h.provider(h.ctx, cmp.Or(at.Subscription, h.subscription), namespace)
	switch {
	case err != nil:
		return provider, unreadable{fmt.Errorf("read the provider %s: %w", namespace, err)}
	case !provider.Defined():
		return provider, fmt.Errorf("there is no provider %s", namespace)
	}
	return provider, nil
}
