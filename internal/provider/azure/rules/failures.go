package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

func missingResources(p *linting.Pass) {
	names := map[string][]string{} // by type, in lower case; an expression is ""
	for _, r := range p.Resources {
		names[strings.ToLower(r.Type)] = append(names[strings.ToLower(r.Type)], strings.ToLower(literal(r.Body.Get("name"))))
	}
	for _, r := range p.Resources {
		for _, v := range r.Body.Leaves() {
			if !armexpr.Is(v.Str()) {
				continue
			}
			e, err := armexpr.Parse(v.Str())
			if err != nil { // the build reports it
				continue
			}
			e.Walk(func(e *armexpr.Expr) {
				typeName, segments := resourceID(e)
				if typeName == "" || strings.HasPrefix(strings.ToLower(typeName), "microsoft.authorization/") { // built-in roles and policies
					return
				}
				// Children are often declared inside their parent, so the parent is what must exist.
				parent := strings.Join(strings.Split(typeName, "/")[:2], "/")
				declared := names[strings.ToLower(parent)]
				mayBeDeclared := slices.Contains(declared, "") || slices.Contains(declared, strings.ToLower(segments[0]))
				if !mayBeDeclared {
					f := p.Report(r, v, "%s %s is not declared in this project", parent, value.String(segments[0]))
					f.Fix("declare it, or disable this rule here if it exists already")
					if strings.EqualFold(r.Type, gateway) {
						f.Fix("declare it, or pass the subnetId of a subnet that exists")
					}
				}
			})
		}
	}
}

func straySubnets(p *linting.Pass, r *lexicon.Resource) {
	check := func(owner *lexicon.Resource, subnet value.Value) {
		if prefix := property(subnet, "addressPrefix"); linting.Outside(prefix, property(r.Body, "addressSpace", "addressPrefixes").Items()) {
			p.Report(owner, prefix, "subnet %s lies outside the address space of %s", prefix, r.Name).Fix("pass a prefix within it")
		}
	}
	for _, subnet := range property(r.Body, "subnets").Items() {
		check(r, subnet)
	}
	for _, subnet := range p.Of(network + "/subnets") {
		if strings.HasPrefix(subnet.Body.Get("name").Str(), r.Body.Get("name").Str()+"/") {
			check(subnet, subnet.Body)
		}
	}
}

func storageName(p *linting.Pass, r *lexicon.Resource) {
	v := r.Body.Get("name")
	name := literal(v)
	fits := len(name) >= 3 && len(name) <= 24 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
	if name != "" && !fits {
		p.Report(r, v, "Azure rejects the name %s: a storage account's has 3 to 24 lower-case letters and digits", v).
			Fix("pass a name that fits, or defaults.storageAccount.name to a composite")
	}
}

func firewallPolicy(p *linting.Pass, r *lexicon.Resource) {
	sku := linting.Or(property(r.Body, "sku"), r.Body.Get("sku")).Get("name")
	unprotected := property(r.Body, "firewallPolicy").Empty() && property(r.Body, "webApplicationFirewallConfiguration").Empty()
	if unprotected && linting.Is(sku, "WAF_v2") {
		p.Report(r, sku, "a WAF_v2 gateway without a firewall policy is rejected").
			Fix(`set firewallPolicy (in a composite's defaults), or pass sku: "Standard_v2"`)
	}
}

func premiumPolicies(p *linting.Pass, r *lexicon.Resource) {
	sku := r.Body.Get("sku", "name")
	for _, policy := range []string{"quarantinePolicy", "trustPolicy", "retentionPolicy"} {
		if linting.Is(sku, "Basic", "Standard") && linting.Is(property(r.Body, "policies", policy, "status"), "enabled") {
			p.Report(r, sku, "%s needs the Premium SKU", policy).Fix(`pass sku: "Premium"`).Set(sku, "Premium")
			return
		}
	}
}

// oldestKubernetes is the minor version below which none has standard support.
const oldestKubernetes = 32

func oldKubernetes(p *linting.Pass, r *lexicon.Resource) {
	v := property(r.Body, "kubernetesVersion")
	text, _, _ := strings.Cut(strings.TrimPrefix(literal(v), "1."), ".")
	longTerm := linting.Is(property(r.Body, "supportPlan"), "AKSLongTermSupport")
	if minor, err := strconv.Atoi(text); err == nil && minor < oldestKubernetes && !longTerm {
		p.Report(r, v, "Kubernetes %s is out of standard support, so Azure may refuse it", v).Fix("pass a current kubernetesVersion")
	}
}

func alwaysOn(p *linting.Pass, r *lexicon.Resource) {
	farm := property(r.Body, "serverFarmId").Str()
	for _, hosting := range p.Of("Microsoft.Web/serverfarms") {
		name := hosting.Body.Get("name").Str()
		sku := hosting.Body.Get("sku", "name")
		hostsIt := farm == name || strings.Contains(farm, armexpr.Quote(name))
		sleeps := linting.Is(sku, "F1", "D1", "Y1", "Free", "Shared")
		if hostsIt && sleeps && linting.Is(property(r.Body, "siteConfig", "alwaysOn"), "true") {
			p.Report(r, sku, "the SKU %s rejects alwaysOn", sku).Fix(`pass sku: "B1" or above, or set siteConfig.alwaysOn: false`)
		}
	}
}

func privateAddress(p *linting.Pass, r *lexicon.Resource) {
	noSubnet := property(r.Body, "subnetIds").Empty() && property(r.Body, "networkProfile").Empty()
	if v := property(r.Body, "ipAddress", "type"); noSubnet && linting.Is(v, "Private") {
		p.Report(r, v, "a private address without a subnet is rejected").
			Fix("set subnetIds (in a composite's defaults), or pass publicIp: true")
	}
}

func strayLocations(p *linting.Pass) {
	for _, r := range p.Resources {
		t := catalog.Find(r.Type)
		isChild := t.Schema != nil && t.Segments() > 1
		if v := r.Body.Get("location"); v.Defined() && isChild && !t.Located() {
			p.Report(r, v, "a %s has no location of its own", r.Type).Fix("leave it out, and pass location to the parent")
		}
	}
}
