package deploy

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore/cloud"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/azure/armclient"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

type object = map[string]any

// Context implements [armexpr.Host]. It asks ARM only for what the config does not say.
func (h host) Context(at *armexpr.Scope, function, property string) (value.Value, error) {
	property = fold(property)
	switch function {
	case "environment":
		return h.cloud()
	case "deployment":
		return h.deployment(moduleOf(at), property)
	case "deployer":
		who, err := h.once("deployer", func() (value.Value, error) { return h.client.Principal(h.ctx) })
		if err != nil {
			return who, fmt.Errorf("deployer: %w", err)
		}
		return who, nil
	case "resourcegroup":
		return h.resourceGroup(at.Place, property)
	case "managementgroup":
		name := cmp.Or(at.ManagementGroup, h.managementGroup)
		return value.Of(object{"id": armexpr.ManagementGroupID(name), "name": name, "type": "Microsoft.Management/managementGroups"}), nil
	}
	subscription := cmp.Or(at.Subscription, h.subscription)
	id := armexpr.ScopeID(subscription, "")
	knownOffline := property == "id" || property == "subscriptionid"
	if function == "subscription" && knownOffline {
		return value.Of(object{"id": id, "subscriptionId": subscription}), nil
	}
	v, err := h.once(id, func() (value.Value, error) { return h.client.Get(h.ctx, id, subscriptionVersion) })
	if err != nil || !v.Defined() {
		return v, unreadable{fmt.Errorf("read the subscription: %w", cmp.Or(err, errors.New("not found")))}
	}
	if tenant := v.Get("tenantId").Str(); function == "tenant" {
		return value.Of(object{"id": "/tenants/" + tenant, "tenantId": tenant}), nil
	}
	return v, nil
}

// deployment describes m. Its link is to the local file, so that a template can find the ones beside it.
func (h host) deployment(m *module, property string) (value.Value, error) {
	for m.outer {
		m = m.parent
	}
	properties := object{"mode": "Incremental", "template": object{"contentVersion": armexpr.Get(m.document, "contentVersion").Str()}}
	if link := h.addressOf(m.document); link != "" {
		properties["templateLink"] = object{"uri": link}
	}
	described := value.Of(object{"name": h.Env, "location": h.groupLocation(), "properties": properties})
	if r := m.deployment; r != nil {
		described.Object().Set("name", r.scope.Later(r.Body.Get("name")))
		if location := r.Body.Get("location"); location.Defined() {
			described.Object().Set("location", r.scope.Later(location))
		}
	} else if property == "location" && h.groupLocation() == "" {
		return value.Value{}, fmt.Errorf("%w: the deployment has no location: set %s", armexpr.ErrUnknown, h.setting("location"))
	}
	return described, nil
}

func (h host) resourceGroup(place armexpr.Place, property string) (value.Value, error) {
	if place.ResourceGroup == "" {
		return value.Value{}, errors.New("resourceGroup: the template is not deployed to a resource group")
	}
	isHome := strings.EqualFold(place.ID(), h.groupID)
	live := h.group
	if !isHome {
		var err error
		if live, err = h.once(place.ID(), func() (value.Value, error) { return h.client.Get(h.ctx, place.ID(), resourcesVersion) }); err != nil {
			return live, unreadable{fmt.Errorf("read the resource group %s: %w", place.ResourceGroup, err)}
		}
	}
	group := value.Of(object{"type": groupType, "tags": object{}, "properties": object{"provisioningState": "Succeeded"}})
	for _, f := range withoutMarkers(live).Fields() {
		group.Object().Put(f)
	}
	// uniqueString hashes these, so they must be the same before and after the group is made.
	name := place.ResourceGroup
	if spelt := live.Get("name").Str(); strings.EqualFold(spelt, name) {
		name = spelt
	}
	group.Object().Set("name", value.String(name))
	group.Object().Set("id", value.String(armexpr.ScopeID(place.Subscription, name)))
	if property == "name" || property == "id" {
		return group, nil
	}
	location := live.Get("location").Str()
	switch declared := h.groups[fold(place.ID())]; {
	case live.Defined():
	case declared != nil:
		result, err := declared.scope.Evaluate(h, declared.Body.Get("location"))
		if err != nil {
			return value.Value{}, err
		}
		location = result.Value.Str()
		if tags := declared.Body.Get("tags"); tags.Defined() {
			group.Object().Set("tags", declared.scope.Later(tags))
		}
	case isHome:
		if location = h.groupLocation(); location == "" && property == "location" {
			return value.Value{}, fmt.Errorf("%w: %w", armexpr.ErrUnknown, h.noLocation())
		}
	default:
		return value.Value{}, fmt.Errorf("%w: resource group %s does not exist", armexpr.ErrUnknown, name)
	}
	group.Object().Set("location", value.String(compact(location)))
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
	return fmt.Errorf("resource group %s does not exist: set %s to have it created", lastSegment(s.groupID), s.setting("location"))
}

// cloud returns what environment() does. A loopback endpoint stands in for the public cloud.
func (s *session) cloud() (value.Value, error) {
	describe := func(name, login, portal, core, registry, vault, database string) value.Value {
		manager := "https://" + s.client.Host() + "/"
		if s.client.IsLocal() {
			manager = armclient.PublicEndpoint + "/"
		}
		return value.Of(object{
			"name": name, "portal": portal, "resourceManager": manager, "sqlManagement": "https://management." + core + ":8443/",
			"authentication": object{
				"loginEndpoint": login, "audiences": []any{"https://management." + core + "/", manager}, "tenant": "common", "identityProvider": "AAD",
			},
			"suffixes": object{"storage": core, "acrLoginServer": registry, "keyvaultDns": vault, "sqlServerHostname": database},
		})
	}
	switch host := s.client.Host(); {
	case host == "management.usgovcloudapi.net":
		return describe("AzureUSGovernment", cloud.AzureGovernment.ActiveDirectoryAuthorityHost, "https://portal.azure.us",
			"core.usgovcloudapi.net", ".azurecr.us", ".vault.usgovcloudapi.net", ".database.usgovcloudapi.net"), nil
	case host == "management.chinacloudapi.cn":
		return describe("AzureChinaCloud", cloud.AzureChina.ActiveDirectoryAuthorityHost, "https://portal.azure.cn",
			"core.chinacloudapi.cn", ".azurecr.cn", ".vault.azure.cn", ".database.chinacloudapi.cn"), nil
	case host != "management.azure.com" && !s.client.IsLocal():
		return value.Value{}, fmt.Errorf("environment() and Key Vault references are not supported for the cloud at %s", host)
	}
	public := describe("AzureCloud", cloud.AzurePublic.ActiveDirectoryAuthorityHost, "https://portal.azure.com",
		"core.windows.net", ".azurecr.io", ".vault.azure.net", ".database.windows.net")
	for _, extra := range [][2]string{
		{"gallery", "https://gallery.azure.com/"},
		{"graph", "https://graph.windows.net/"},
		{"graphAudience", "https://graph.windows.net/"},
		{"activeDirectoryDataLake", "https://datalake.azure.net/"},
		{"batch", "https://batch.core.windows.net/"},
		{"vmImageAliasDoc", "https://raw.githubusercontent.com/Azure/azure-rest-api-specs/master/arm-compute/quickstart-templates/aliases.json"},
		{"media", "https://rest.media.azure.net"},
		{"suffixes.azureDatalakeAnalyticsCatalogAndJob", "azuredatalakeanalytics.net"},
		{"suffixes.azureDatalakeStoreFileSystem", "azuredatalakestore.net"},
		{"suffixes.azureFrontDoorEndpointSuffix", "azurefd.net"},
	} {
		public.Put(value.Keys(strings.Split(extra[0], ".")...), value.String(extra[1]))
	}
	return public, nil
}
