package deploy

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
)

// App Service hides its settings from a plain GET, and gives them to an action instead.

func isSite(r *resource) bool {
	return r.kind.Is("Microsoft.Web/sites") || r.kind.Is("Microsoft.Web/sites/slots")
}

func isSiteSecrets(r *resource) bool {
	isSiteConfig := r.kind.Is("Microsoft.Web/sites/config") || r.kind.Is("Microsoft.Web/sites/slots/config")
	return isSiteConfig &&
		slices.Contains([]string{"appsettings", "connectionstrings", "authsettings", "azurestorageaccounts", "metadata", "pushsettings"}, fold(lastSegment(r.id)))
}

// siteSettings are the parts of siteConfig that a GET leaves out. Each has a list action of its own.
var siteSettings = []string{"appSettings", "connectionStrings"}

func inSiteConfig(path value.Path) bool { return len(path) > 1 && path[1].Key == "siteConfig" }

// isSettingValue reports whether a site's settings are at path, or within one of the values that are.
func isSettingValue(r *resource, path value.Path, values ...value.Value) (found bool) {
	visit := func(path value.Path, _ value.Value) {
		if len(path) > 2 && inSiteConfig(path) && slices.Contains(siteSettings, path[2].Key) {
			found = true
		}
	}
	visit(path, value.Value{})
	for _, v := range values {
		walk(path, v, visit)
	}
	inSecretConfig := isSiteSecrets(r) && path[0].Key == "properties"
	return found || inSecretConfig
}

// notOffered reports whether an endpoint lacks an action, as an emulator may.
func notOffered(err error) bool {
	e, ok := errors.AsType[*armclient.Error](err)
	return ok && slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented}, e.Status)
}

// read returns all of r that can be read, or undefined if it does not exist.
func (s *session) read(ctx context.Context, r *resource) (value.Value, error) {
	if r.kind.Is(accessPoliciesType) {
		return s.readAccessPolicies(ctx, r)
	}
	if isSiteSecrets(r) {
		if live, err := s.client.Action(ctx, r.id, "list", r.version, value.Value{}); !notOffered(err) {
			return live, err
		}
	}
	live, err := s.client.Get(ctx, r.id, r.version)
	if err == nil && hasListedSecrets(r) {
		s.fillInSecrets(ctx, r, live)
	}
	if err != nil || !live.Defined() || !isSite(r) {
		return live, err
	}
	held := slices.ContainsFunc(r.Holds, func(h plan.Hold) bool { return inSiteConfig(h.Path) })
	// A reader may lack the right to list settings, which matters only if source says something about them.
	needed := held || r.Body.Get("properties", "siteConfig").Defined()
	if err := s.readSiteConfig(ctx, r, live); err != nil && needed {
		return value.Value{}, fmt.Errorf("read the site's settings: %w", err)
	}
	return live, nil
}

func (s *session) readSiteConfig(ctx context.Context, r *resource, live value.Value) error {
	put := func(key string, v value.Value) {
		if live.Get("properties", "siteConfig").Nullish() {
			live.Put(value.Keys("properties", "siteConfig"), value.Record())
		}
		live.Put(value.Keys("properties", "siteConfig", key), v)
	}
	web, err := s.client.Get(ctx, r.id+"/config/web", r.version)
	if err != nil && !notOffered(err) {
		return err
	}
	for _, f := range web.Get("properties").Fields() {
		if !f.Value.Nullish() {
			put(f.Key, f.Value)
		}
	}
	for _, key := range siteSettings {
		answer, err := s.client.Action(ctx, r.id+"/config/"+fold(key), "list", r.version, value.Value{})
		hasNone := err == nil && answer.Get("properties").Kind() != value.KindObject
		if hasNone || notOffered(err) {
			continue
		} else if err != nil {
			return err
		}
		var settings []value.Value
		for _, f := range answer.Get("properties").Fields() {
			name := value.F("name", value.String(f.Key))
			if key == "appSettings" {
				settings = append(settings, value.Record(name, value.F("value", f.Value)))
			} else {
				settings = append(settings, value.Record(name, value.F("connectionString", f.Value.Get("value")), value.F("type", f.Value.Get("type"))))
			}
		}
		put(key, value.List(settings...))
	}
	return nil
}

// Container Apps returns a secret's name without its value, and refuses a write of such a secret.

func hasListedSecrets(r *resource) bool {
	return r.kind.Is("Microsoft.App/containerApps") || r.kind.Is("Microsoft.App/jobs")
}

// lacksValue reports whether a container app's secret has neither a value nor a vault to get one from.
func lacksValue(secret value.Value) bool {
	return secret.Get("value").Nullish() && secret.Get("keyVaultUrl").Str() == ""
}

// fillInSecrets gives live the values of its secrets. A reader may lack the right, which only a write cannot do without.
func (s *session) fillInSecrets(ctx context.Context, r *resource, live value.Value) {
	secrets := live.Get("properties", "configuration", "secrets").Items()
	if !slices.ContainsFunc(secrets, lacksValue) {
		return
	}
	answer, _ := s.client.Action(ctx, r.id, "listSecrets", r.version, value.Value{}) // see obstacle
	for _, listed := range answer.Get("value").Items() {
		s.Secrets.AddText(listed.Get("value").Str())
		for _, secret := range secrets {
			if lacksValue(secret) && secret.Get("name").Str() == listed.Get("name").Str() && listed.Get("value").Defined() {
				secret.Object().Set("value", listed.Get("value"))
			}
		}
	}
}

// grantees returns the folded keys of the policies that r declares, as far as they are known.
func (r *resource) grantees(h host) (keys []string) {
	for _, policy := range evaluate(h, r.scope, r.Body.Get("properties")).want.Get("accessPolicies").Items() {
		keys = append(keys, fold(elementKey(policy)))
	}
	return keys
}

// readAccessPolicies reads what accessPolicies/add has done. That is an action in the form of a
// resource, so its effect is in the vault: it exists once the vault has a policy for everyone it names.
func (s *session) readAccessPolicies(ctx context.Context, r *resource) (value.Value, error) {
	vault, err := s.client.Get(ctx, parentID(r.id), r.version)
	if err != nil || !vault.Defined() {
		return vault, err
	}
	grantees := r.grantees(s.liveHost(ctx))
	granted := slices.DeleteFunc(slices.Clone(vault.Get("properties", "accessPolicies").Items()), func(policy value.Value) bool {
		return !slices.Contains(grantees, fold(elementKey(policy)))
	})
	if len(granted) == 0 {
		live, err := s.client.Get(ctx, r.id, r.version)
		if notOffered(err) {
			return value.Value{}, nil
		}
		return live, err
	}
	return value.Record(value.F("properties", value.Record(value.F("accessPolicies", value.List(granted...))))), nil
}
