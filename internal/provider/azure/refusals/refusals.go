// Package refusals finds what Azure would refuse in a resource that fits its schema:
// names that break their type's rule, and the everyday mistakes in tags and networks.
// An expression is known only during a deployment, so no rule speaks of one.
package refusals

import (
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/mistake"
	"github.com/cantor-iac/cantor/internal/provider/azure/armexpr"
)

type checker struct{ mistake.Log }

// Check returns a warning for each mistake in r.
func Check(r *lexicon.Resource) source.Diagnostics {
	c := checker{mistake.Log{Subject: r.Name, Root: r.Body, Span: r.Span}}
	kind := strings.TrimPrefix(strings.ToLower(r.Type), "microsoft.")
	c.name(kind, r.Body)
	c.tags(r.Body.Get("tags"))
	properties := r.Body.Get("properties")
	switch kind {
	case "network/virtualnetworks":
		c.network(properties)
	case "network/virtualnetworks/subnets":
		c.addressRange(properties, "addressPrefix")
	case "network/networksecuritygroups":
		c.securityRules(properties.Get("securityRules"))
	case "network/networksecuritygroups/securityrules":
		c.securityRule(properties)
	case "keyvault/vaults":
		c.between(properties, "softDeleteRetentionInDays", 7, 90)
		if properties.Get("enablePurgeProtection").Data == false {
			c.Field(properties, "enablePurgeProtection", "cannot be false: leave it out")
		}
	case "containerservice/managedclusters":
		c.Unique(properties.Get("agentPoolProfiles"), "name")
		for _, pool := range properties.Get("agentPoolProfiles").Items() {
			c.name(kind+"/agentpools", pool)
		}
	}
	return c.Found
}

// text returns v unless it is an expression.
func text(v value.Value) string {
	if armexpr.Is(v.Str()) {
		return ""
	}
	return v.Text()
}

func (c *checker) between(holder value.Value, key string, least, most int) {
	if n, err := strconv.Atoi(text(holder.Get(key))); err == nil && (n < least || n > most) {
		c.Field(holder, key, "must be between %d and %d", least, most)
	}
}

func (c *checker) tags(tags value.Value) {
	if len(tags.Fields()) > 50 {
		c.In(tags, "must hold at most 50")
	}
	for _, f := range tags.Fields() {
		if !armexpr.Is(f.Key) && (len(f.Key) > 512 || strings.ContainsAny(f.Key, `<>%&\?/`)) {
			c.Key(tags, f, `is no valid name: it must be at most 512 characters, without <>%%&\?/`)
		}
		if len([]rune(text(f.Value))) > 256 {
			c.Field(tags, f.Key, "must be at most 256 characters")
		}
	}
}

const mustBeRange = "must be a range of addresses that starts at its first, such as 10.0.1.0/24"

func parseRange(v value.Value) (block netip.Prefix, valid bool) {
	block, err := netip.ParsePrefix(text(v))
	return block, err == nil && block == block.Masked()
}

func (c *checker) addressRange(holder value.Value, key string) (netip.Prefix, bool) {
	block, valid := parseRange(holder.Get(key))
	if !valid && text(holder.Get(key)) != "" {
		c.Field(holder, key, mustBeRange)
	}
	return block, valid
}

func (c *checker) network(p value.Value) {
	prefixes := p.Get("addressSpace", "addressPrefixes")
	var space []netip.Prefix
	for i, prefix := range prefixes.Items() {
		if block, valid := parseRange(prefix); valid {
			space = append(space, block)
		} else if text(prefix) != "" {
			c.Item(prefixes, i, mustBeRange)
		}
	}
	spaceKnown := len(space) > 0 && len(space) == len(prefixes.Items())
	c.Unique(p.Get("subnets"), "name")
	var taken []netip.Prefix
	for _, subnet := range p.Get("subnets").Items() {
		c.name("network/virtualnetworks/subnets", subnet)
		properties := subnet.Get("properties")
		block, valid := c.addressRange(properties, "addressPrefix")
		holds := func(outer netip.Prefix) bool { return outer.Bits() <= block.Bits() && outer.Contains(block.Addr()) }
		switch {
		case !valid:
			continue
		case spaceKnown && !slices.ContainsFunc(space, holds):
			c.Field(properties, "addressPrefix", "lies outside the network's address space")
		case slices.ContainsFunc(taken, block.Overlaps):
			c.Field(properties, "addressPrefix", "overlaps that of an earlier subnet")
		case block.Addr().Is4() && block.Bits() > 29:
			c.Field(properties, "addressPrefix", "must be /29 or larger")
		}
		taken = append(taken, block)
	}
}

func (c *checker) securityRules(rules value.Value) {
	c.Unique(rules, "name")
	taken := map[string]bool{}
	for _, rule := range rules.Items() {
		c.name("network/networksecuritygroups/securityrules", rule)
		p := rule.Get("properties")
		c.securityRule(p)
		priority := text(p.Get("priority"))
		direction := strings.ToLower(text(p.Get("direction")))
		if priority != "" && direction != "" && taken[direction+priority] {
			c.Field(p, "priority", "repeats that of an earlier rule in the same direction")
		}
		taken[direction+priority] = true
	}
}

func (c *checker) securityRule(p value.Value) {
	c.between(p, "priority", 100, 4096)
	for _, key := range []string{"sourcePortRange", "destinationPortRange"} {
		c.Exclusive(p, func(v value.Value) bool { return text(v) != "" || len(v.Items()) > 0 }, key, key+"s")
		ports := text(p.Get(key))
		if ports == "" || ports == "*" {
			continue
		}
		for port := range strings.SplitSeq(ports, "-") {
			if _, err := strconv.ParseUint(port, 10, 16); err != nil {
				c.Field(p, key, `must be a port, a range such as 80-90, or "*": several go in %ss`, key)
				break
			}
		}
	}
}
