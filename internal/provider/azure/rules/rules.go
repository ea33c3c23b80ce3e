// Package rules holds the lint rules for Azure. An expression never leads to a finding.
package rules

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

const (
	storage  = "Microsoft.Storage/storageAccounts"
	site     = "Microsoft.Web/sites"
	registry = "Microsoft.ContainerRegistry/registries"
	cluster  = "Microsoft.ContainerService/managedClusters"
	gateway  = "Microsoft.Network/applicationGateways"
	network  = "Microsoft.Network/virtualNetworks"
	vault    = "Microsoft.KeyVault/vaults"
	group    = "Microsoft.ContainerInstance/containerGroups"
)

// All returns the rules in the order of their IDs.
func All() []linting.Rule {
	return throughout([]linting.Rule{
		{
			ID:       "ARM001",
			Severity: source.Error,
			Summary:  "A storage account or a container allows anonymous access",
			Check:    publicBlobs,
		},
		{
			ID:       "ARM002",
			Severity: source.Error,
			Summary:  "A storage account accepts plain HTTP",
			Check:    forbid("supportsHttpsTrafficOnly", "false", "the account accepts plain HTTP", storage),
		},
		{ID: "ARM003", Severity: source.Error, Summary: "An endpoint accepts TLS older than 1.2", Check: oldTLS},
		{
			ID:       "ARM004",
			Severity: source.Error,
			Summary:  "A security group opens an administrative or database port to the internet",
			Check:    openGroups,
		},
		{ID: "ARM005", Severity: source.Error, Summary: "A database's firewall admits every address", Check: openFirewalls},
		{
			ID:       "ARM006",
			Severity: source.Error,
			Summary:  "A password or key is a plain value in the template",
			Check:    plainSecrets,
		},
		{
			ID:       "ARM007",
			Severity: source.Warning,
			Summary:  "A password parameter is not secure, or has a default",
			Check:    secretParameters,
		},
		{
			ID:       "ARM008",
			Severity: source.Warning,
			Summary:  "A site does not require HTTPS",
			Check:    linting.Each(httpsOnly, site, site+"/slots"),
		},
		{
			ID:       "ARM009",
			Severity: source.Warning,
			Summary:  "A site allows plain FTP or remote debugging",
			Check:    linting.Each(siteDoors, site, site+"/slots", site+"/config"),
		},
		{ID: "ARM010", Severity: source.Warning, Summary: "A key vault turns off soft delete or purge protection", Check: both(
			forbid("enableSoftDelete", "false", "without soft delete, a deleted key is gone at once", vault),
			forbid("enablePurgeProtection", "false", "without purge protection, a deleted key can be destroyed for good", vault))},
		{ID: "ARM011", Severity: source.Warning, Summary: "A registry has its admin user or anonymous pulls on", Check: both(
			forbid("adminUserEnabled", "true", "the admin user is one shared password with full access", registry),
			forbid("anonymousPullEnabled", "true", "anyone can pull the registry's images", registry))},
		{
			ID:       "ARM012",
			Severity: source.Error,
			Summary:  "A Redis cache has its unencrypted port on",
			Check:    forbid("enableNonSslPort", "true", "the cache accepts connections without TLS", "Microsoft.Cache/redis"),
		},
		{
			ID:       "ARM013",
			Severity: source.Error,
			Summary:  "An AKS cluster turns off RBAC",
			Check:    forbid("enableRBAC", "false", "without RBAC, every user of the cluster is its administrator", cluster),
		},
		{
			ID:       "ARM014",
			Severity: source.Warning,
			Summary:  "A role allows every action, or `Owner` is assigned",
			Check:    linting.Each(wideRoles, "Microsoft.Authorization/roleDefinitions", "Microsoft.Authorization/roleAssignments"),
		},
		{
			ID:       "ARM015",
			Severity: source.Warning,
			Summary:  "Encryption of storage or of a database is turned off",
			Check:    unencrypted,
		},
		{
			ID:       undeclaredRule,
			Severity: source.Warning,
			Summary:  "A `resourceId` names a resource that is not declared",
			Check:    missingResources,
		},
		{
			ID:       "ARM017",
			Severity: source.Error,
			Summary:  "A subnet lies outside its network",
			Check:    linting.Each(straySubnets, network),
		},
		{
			ID:       "ARM018",
			Severity: source.Error,
			Summary:  "A storage account's name is not one that Azure allows",
			Check:    linting.Each(storageName, storage),
		},
		{
			ID:       "ARM019",
			Severity: source.Error,
			Summary:  "A `WAF_v2` gateway has no firewall policy",
			Check:    linting.Each(firewallPolicy, gateway),
		},
		{
			ID:       "ARM020",
			Severity: source.Error,
			Summary:  "A registry has policies that need the Premium SKU",
			Check:    linting.Each(premiumPolicies, registry),
		},
		{
			ID:       "ARM021",
			Severity: source.Warning,
			Summary:  "An AKS cluster's Kubernetes version is out of standard support",
			Check:    linting.Each(oldKubernetes, cluster),
		},
		{
			ID:       "ARM022",
			Severity: source.Error,
			Summary:  "A site is always on, on a plan that does not allow it",
			Check:    linting.Each(alwaysOn, site),
		},
		{
			ID:       "ARM023",
			Severity: source.Error,
			Summary:  "A container group has a private address and no subnet",
			Check:    linting.Each(privateAddress, group),
		},
		{
			ID:       "ARM024",
			Severity: source.Warning,
			Summary:  "A container is privileged, or its image is not pinned",
			Check:    linting.Each(containers, group, "Microsoft.App/containerApps"),
		},
		{
			ID:       "ARM025",
			Severity: source.Info,
			Summary:  "A child resource has a `location` that its type lacks",
			Check:    strayLocations,
		},
		{ID: "ARM026", Severity: source.Error, Summary: "An output holds the result of a `list*` function", Check: listedOutputs},
		{ID: "ARM027", Severity: source.Info, Summary: "A class defaults to a preview API version, and a stable one exists", Check: previewDefaults},
	})
}

func both(first, second func(*linting.Pass)) func(*linting.Pass) {
	return func(p *linting.Pass) {
		first(p)
		second(p)
	}
}

// forbid returns a check that a property does not have one value.
func forbid(key, text, consequence string, types ...string) func(*linting.Pass) {
	return linting.Each(func(p *linting.Pass, r *lexicon.Resource) {
		if v := property(r.Body, key); linting.Is(v, text) {
			p.Report(r, v, "%s is %s: %s", key, text, consequence)
		}
	}, types...)
}

// property follows keys below the properties of v, in any letter case, as ARM does.
func property(v value.Value, keys ...string) value.Value {
	v = armexpr.Get(v, "properties")
	for _, key := range keys {
		v = armexpr.Get(v, key)
	}
	return v
}

// literal returns the text of v, or "" if it is an expression.
func literal(v value.Value) string {
	if armexpr.Is(v.Str()) {
		return ""
	}
	return v.Text()
}

// resourceID takes apart a call of resourceId that has only literal arguments and means this resource group.
func resourceID(e *armexpr.Expr) (typeName string, names []string) {
	if !e.Calls("resourceId") || len(e.Args) < 2 || !strings.Contains(e.Args[0].Literal.Str(), "/") {
		return "", nil
	}
	for _, arg := range e.Args[1:] {
		if arg.Literal.Str() == "" {
			return "", nil
		}
		names = append(names, arg.Literal.Str())
	}
	return e.Args[0].Literal.Str(), names
}
