package drift

import (
	"cmp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// keyFields are the fields that identify an element of a list, the likeliest first.
var keyFields = [...]string{
	"Key", "TagKey", "Sid", "PolicyName", "IndexName", "Id", "Name", "AttributeName", "ParameterName",
	"ParameterKey", "DeviceName", "Device", "LifecycleHookName", "RuleName", "Region", "Endpoint",
	"CertificateArn", "TunnelInsideCidr", "key", "name",
}

// orderMatters reports whether the list at n is a sequence. Schemas call most
// lists ordered only by saying nothing, and services return those in any order.
func (c comparer) orderMatters(n plan.Node) bool {
	name := n.Path.Last()
	switch {
	case inPolicy(n.Path), isTag(n.Path), inEventFilter(n.Path):
		return false
	case name == "Layers", hasAnySuffix(name, sequenceSuffixes...):
		return true
	case n.Type == nil:
		// In a free-form part of a known type, a list of objects is taken for steps, and any other for a set.
		onlyContainers := !slices.ContainsFunc(n.Declared.Items(), func(v value.Value) bool { return !v.Container() })
		likeSteps := c.Type.Schema != nil && onlyContainers
		return c.exact || likeSteps
	case n.Type.Unordered:
		return false
	case name == "Items": // CloudFront tries the members of an origin group in turn
		return strings.Contains(n.Path.Pattern(), "Members")
	}
	return slices.Contains(orderedLists, name)
}

// sequenceSuffixes end the names of lists whose order counts whatever their schema says.
var sequenceSuffixes = []string{
	"Command", "Commands", "EntryPoint", "Entrypoint", "Args", "Arguments",
	"Columns", "PartitionKeys", "DomainNameServers", "DnsServers",
}

// orderedLists are those in which the first match wins, or whose elements run in turn.
var orderedLists = []string{
	"CacheBehaviors", "Stages", "Steps", "Processors", "TransformerConfig", "Functions",
	"PlacementStrategies", "PlacementStrategy", "TerminationPolicies", "Overrides", "Components",
	"RoutingRules", "CorsRules", "Upstreams", "CustomRules", "RecordFields", "Priorities",
	"BootstrapActions", "ReferenceSequence", "PreferredAvailabilityZones", "RulesString",
}

// inEventFilter reports whether path leads into a pattern, where a list means any of its elements.
func inEventFilter(path value.Path) bool {
	return slices.ContainsFunc(path, func(s value.Step) bool { return s.Key == "EventPattern" || s.Key == "FilterPolicy" })
}

func (c comparer) list(n plan.Node) plan.ListRule {
	rule := plan.ListRule{Ordered: c.orderMatters(n)}
	switch {
	case c.isRuleList(n.Path):
		rule.Key = pairedKeys(n, ruleKey, func(_, _ string) bool { return false })
	case c.isMemberList(n.Path) && template.UnknownIn(n.Declared) == nil:
		rule.Key = pairedKeys(n, value.Value.Text, eitherNamesARN)
	case n.Type == nil && rule.Ordered:
	default:
		if key := keyOf(n); key != nil {
			rule.Key = pairedKeys(n, key, func(declared, live string) bool {
				// Cognito returns a user pool's own attributes with a prefix.
				restated := strings.EqualFold(declared, live) || live == "custom:"+declared || namesARN(declared, live)
				return restated && !isTag(n.Path)
			})
		}
	}
	return rule
}

// NamePath returns a positional path through a resource's properties with its keyed elements named as [Compare] names them.
func NamePath(t *catalog.Type, properties value.Value, path value.Path) value.Path {
	return comparer{Resource: &Resource{Type: t, Declared: properties}}.rules().NamePath(properties, t.Schema, path)
}

// keyOf returns what identifies the elements of the list at n, or nil.
func keyOf(n plan.Node) func(value.Value) string {
	declared := n.Declared.Items()
	live := n.Live.Items()
	if len(declared)+len(live) == 0 || slices.Concat(declared, live)[0].Kind() != value.KindObject {
		return nil
	}
	distinct := func(items []value.Value, key func(value.Value) string) bool {
		seen := map[string]bool{"": true}
		for _, item := range items {
			if seen[key(item)] {
				return false
			}
			seen[key(item)] = true
		}
		return true
	}
	for _, field := range keyFields {
		key := func(element value.Value) string { return element.Get(field).Text() }
		if distinct(declared, key) && distinct(live, key) {
			return key
		}
	}
	// Elastic Beanstalk's settings are told apart by two fields.
	setting := func(element value.Value) string {
		if !element.Get("OptionName").Defined() {
			return ""
		}
		return element.Get("Namespace").Text() + ":" + element.Get("OptionName").Text()
	}
	if distinct(declared, setting) && distinct(live, setting) {
		return setting
	}
	return nil
}

// pairedKeys returns key, changed so that a live element that alike pairs with a declared one has that one's key.
func pairedKeys(n plan.Node, key func(value.Value) string, alike func(declared, live string) bool) func(value.Value) string {
	alone := func(items, others []value.Value) (keys []string) {
		taken := make(map[string]bool, len(others))
		for _, other := range others {
			taken[key(other)] = true
		}
		for _, item := range items {
			if !taken[key(item)] {
				keys = append(keys, key(item))
			}
		}
		return keys
	}
	declared := alone(n.Declared.Items(), n.Live.Items())
	live := alone(n.Live.Items(), n.Declared.Items())
	renamed := map[string]string{}
	for _, own := range live {
		if i := slices.IndexFunc(declared, func(other string) bool { return alike(other, own) }); i >= 0 {
			renamed[own] = declared[i]
		}
	}
	return func(element value.Value) string { return cmp.Or(renamed[key(element)], key(element)) }
}

// isMemberList reports whether path leads to names that others attach one by one.
func (c comparer) isMemberList(path value.Path) bool {
	return c.Type.Name == "AWS::IAM::ManagedPolicy" && len(path) == 1 && slices.Contains([]string{"Roles", "Users", "Groups"}, path[0].Key)
}

func (c comparer) isRuleList(path value.Path) bool {
	return c.Type.Name == "AWS::EC2::SecurityGroup" && len(path) == 1 && strings.HasPrefix(path[0].Key, "SecurityGroup")
}

// ruleKey identifies a security group rule: tcp/22/10.0.0.0/16. It is "" if a part of the rule is unknown.
func ruleKey(rule value.Value) string {
	key := protocol(rule.Get("IpProtocol").Text())
	if hasPorts(rule) {
		from := rule.Get("FromPort").Text()
		to := rule.Get("ToPort").Text()
		key += "/" + cmp.Or(from, "-1")
		if to != from {
			key += "-" + to
		}
	}
	if template.UnknownIn(rule) != nil {
		return ""
	}
	for _, peer := range []string{
		"CidrIp", "CidrIpv6", "SourceSecurityGroupId", "DestinationSecurityGroupId", "SourcePrefixListId",
		"DestinationPrefixListId",
	} {
		if text := rule.Get(peer).Text(); text != "" {
			return key + "/" + network(text)
		}
	}
	return ""
}

func hasPorts(rule value.Value) bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, protocol(rule.Get("IpProtocol").Text()))
}

// isTag reports whether path leads to or into a resource's tags.
func isTag(path value.Path) bool {
	return slices.ContainsFunc(path, func(s value.Step) bool { return !s.Element && strings.HasSuffix(s.Key, "Tags") })
}

func isTagList(v value.Value) bool {
	return len(v.Items()) > 0 && !slices.ContainsFunc(v.Items(), func(tag value.Value) bool { return tag.Get("Key").Str() == "" })
}

func tagMap(list value.Value) value.Value {
	tags := &value.Object{}
	for _, tag := range list.Items() {
		tags.Set(tag.Get("Key").Str(), tag.Get("Value"))
	}
	return value.Value{Data: tags}
}
