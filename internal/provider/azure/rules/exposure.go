package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/secret"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/azure/catalog"
)

func publicBlobs(p *linting.Pass) {
	forbid("allowBlobPublicAccess", "true", "its containers can be made public", storage)(p)
	for _, level := range []string{"Blob", "Container"} {
		forbid("publicAccess", level, "the container is public", storage+"/blobServices/containers")(p)
	}
}

// Each service has its own name for the setting, and its own spelling of the versions.
var (
	tlsSettings    = []string{"minimumTlsVersion", "minimalTlsVersion", "minTlsVersion", "scmMinTlsVersion", "minProtocolVersion"}
	oldTLSVersions = []string{
		"1", "1.0", "1.1", "TLS1_0", "TLS1_1", "TLSv1_0", "TLSv1_1", "Tls", "Tls11", "TLS10", "None", "TLSEnforcementDisabled",
	}
)

func oldTLS(p *linting.Pass) {
	for _, r := range p.Resources {
		for path, v := range r.Body.Leaves() {
			if linting.Is(value.String(path.Last()), tlsSettings...) && linting.Is(v, oldTLSVersions...) {
				p.Report(r, v, "%s %s accepts TLS older than 1.2", path.Last(), v)
			}
		}
	}
}

func openGroups(p *linting.Pass) {
	const securityGroup = "Microsoft.Network/networkSecurityGroups"
	linting.Each(func(p *linting.Pass, r *lexicon.Resource) {
		for _, rule := range linting.Or(property(r.Body, "securityRules"), r.Body).AsList() {
			settings := linting.Or(rule.Get("properties"), rule)
			letsIn := linting.Is(settings.Get("access"), "Allow") && linting.Is(settings.Get("direction"), "Inbound")
			if !letsIn || linting.Is(settings.Get("protocol"), "Icmp", "Udp") {
				continue
			}
			exposed := exposedPort(append(settings.Get("destinationPortRanges").Items(), settings.Get("destinationPortRange")))
			for _, from := range append(settings.Get("sourceAddressPrefixes").Items(), settings.Get("sourceAddressPrefix")) {
				if exposed != "" && linting.Is(from, "*", "0.0.0.0/0", "::/0", "Internet", "Any") {
					p.Report(r, from, "%s is open to the internet (%s)", exposed, from).
						Fix("allow a narrower range, or go through a bastion")
				}
			}
		}
	}, securityGroup, securityGroup+"/securityRules")(p)
}

func exposedPort(ranges []value.Value) string {
	for _, ports := range ranges {
		if ports.Str() == "*" {
			return "every port"
		}
		from, to, _ := strings.Cut(ports.Text(), "-")
		first, _ := strconv.Atoi(from) // an expression gives 0, which is no service's port
		last, _ := strconv.Atoi(cmp.Or(to, from))
		if exposed := linting.SensitivePort(first, last); exposed != "" {
			return exposed
		}
	}
	return ""
}

func openFirewalls(p *linting.Pass) {
	for _, r := range p.Resources {
		fromFirst := strings.HasPrefix(property(r.Body, "startIpAddress").Str(), "0.0.0.")
		if end := property(r.Body, "endIpAddress"); fromFirst && end.Str() == "255.255.255.255" {
			p.Report(r, end, "the firewall rule opens the server to the whole internet").
				Fix("allow a narrower range, or use a private endpoint")
		}
	}
}

func plainSecrets(p *linting.Pass) {
	for _, r := range p.Resources {
		catalog.Find(r.Type).Credentials(r.Body, func(name string, v value.Value) {
			p.Report(r, v, "%s holds a secret as a plain value, which the template shows", name).
				Fix(`use a new Parameter("SecureString"), or a Key Vault reference`)
			p.Conceal(v)
		})
	}
}

func secretParameters(p *linting.Pass) {
	for _, f := range p.Document.Get("parameters").Fields() {
		kind := f.Value.Get("type")
		fallback := f.Value.Get("defaultValue")
		if linting.Is(kind, "string") && secret.Likely(f.Key, "any text") {
			p.Report(nil, kind, "parameter %s takes a secret, and deployments record it in plain text", f.Key).
				Fix("give it the type SecureString")
			p.Conceal(fallback)
		} else if linting.Is(kind, "securestring") && literal(fallback) != "" {
			p.Report(nil, fallback, "parameter %s has a secret as its default, which the template shows", f.Key)
		}
	}
}

func httpsOnly(p *linting.Pass, r *lexicon.Resource) {
	v := property(r.Body, "httpsOnly")
	offByDefault := !v.Defined() && !r.Held("properties.httpsOnly")
	if offByDefault || linting.Is(v, "false") {
		p.Report(r, linting.Or(v, r.Body), "the site serves plain HTTP").Fix("set httpsOnly: true").Set(r.Body, true, "properties", "httpsOnly")
	}
}

func siteDoors(p *linting.Pass, r *lexicon.Resource) {
	config := linting.Or(property(r.Body, "siteConfig"), property(r.Body))
	if v := config.Get("ftpsState"); linting.Is(v, "AllAllowed") {
		p.Report(r, v, "the site takes deployments over plain FTP").Fix("use FtpsOnly or Disabled").Set(v, "FtpsOnly")
	}
	if v := config.Get("remoteDebuggingEnabled"); linting.Is(v, "true") {
		p.Report(r, v, "remote debugging is on")
	}
}

func wideRoles(p *linting.Pass, r *lexicon.Resource) {
	const owner = "8e3af657-a8ff-443c-a75c-2fe8c4bcb635"
	if v := property(r.Body, "roleDefinitionId"); strings.Contains(strings.ToLower(v.Str()), owner) {
		p.Report(r, v, "the role Owner allows every action, and granting it to others").Fix("assign a narrower role")
	}
	for _, permission := range property(r.Body, "permissions").Items() {
		if slices.Contains(permission.Get("actions").Strings(), "*") {
			p.Report(r, permission.Get("actions"), "the role allows the wildcard action *").Fix("list the actions that are needed")
		}
	}
}

func unencrypted(p *linting.Pass) {
	forbid("state", "Disabled", "the database is not encrypted", "Microsoft.Sql/servers/databases/transparentDataEncryption")(p)
	linting.Each(func(p *linting.Pass, r *lexicon.Resource) {
		for _, service := range property(r.Body, "encryption", "services").Fields() {
			if v := service.Value.Get("enabled"); linting.Is(v, "false") {
				p.Report(r, v, "the %s service asks not to be encrypted", service.Key)
			}
		}
	}, storage)(p)
}

func containers(p *linting.Pass, r *lexicon.Resource) {
	for _, c := range linting.Or(property(r.Body, "containers"), property(r.Body, "template", "containers")).Items() {
		c = linting.Or(c.Get("properties"), c)
		if v := c.Get("securityContext", "privileged"); linting.Is(v, "true") {
			p.Report(r, v, "a container is privileged")
		}
		if image := c.Get("image"); linting.Unpinned(literal(image)) {
			p.Report(r, image, "image %s is not pinned, so latest is pulled and may change", image).Fix("give it a version tag or a digest")
		}
	}
}
