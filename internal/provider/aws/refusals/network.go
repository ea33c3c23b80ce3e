package refusals

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

func (c *checker) ec2(kind string, p value.Value) {
	switch kind {
	case "VPC", "Subnet", "VPCCidrBlock":
		if block, ok := c.cidr(p, "CidrBlock", false); ok && (block.Bits() < 16 || block.Bits() > 28) {
			c.Field(p, "CidrBlock", "must be between /16 and /28")
		}
		c.atMostOne(p, "AvailabilityZone", "AvailabilityZoneId")
		if kind == "VPC" {
			c.exactlyOne(p, "CidrBlock", "Ipv4IpamPoolId")
		}
	case "SecurityGroup":
		for _, rule := range slices.Concat(plainItems(p.Get("SecurityGroupIngress")), plainItems(p.Get("SecurityGroupEgress"))) {
			c.groupRule(rule)
		}
	case "SecurityGroupIngress", "SecurityGroupEgress":
		c.groupRule(p)
	case "Route":
		c.cidr(p, "DestinationCidrBlock", false)
		c.cidr(p, "DestinationIpv6CidrBlock", true)
		c.exactlyOne(p, "DestinationCidrBlock", "DestinationIpv6CidrBlock", "DestinationPrefixListId")
		c.exactlyOne(p, "GatewayId", "NatGatewayId", "TransitGatewayId", "InstanceId", "NetworkInterfaceId", "VpcPeeringConnectionId",
			"VpcEndpointId", "EgressOnlyInternetGatewayId", "CarrierGatewayId", "LocalGatewayId", "CoreNetworkArn", "OdbNetworkArn")
	case "NetworkAclEntry":
		c.cidr(p, "CidrBlock", false)
	case "NatGateway":
		if c.lacks(p, "ConnectivityType", "AvailabilityMode") {
			c.require(p, "for a public gateway", "AllocationId")
		}
	case "Instance":
		c.atLeastOne(p, "ImageId", "LaunchTemplate")
		if len(plainItems(p.Get("NetworkInterfaces"))) > 0 {
			c.forbid(p, "together with NetworkInterfaces", "SubnetId", "SecurityGroupIds")
		}
		c.blockDevices(p)
	case "LaunchTemplate":
		c.blockDevices(p.Get("LaunchTemplateData"))
	case "Volume":
		c.volume(p)
	}
}

// cidr checks a range of addresses, and returns it if it is written out and valid.
func (c *checker) cidr(holder value.Value, key string, v6 bool) (netip.Prefix, bool) {
	written := text(holder.Get(key))
	block, err := netip.ParsePrefix(written)
	valid := err == nil && block.Addr().Is6() == v6
	switch {
	case valid, written == "":
	case v6:
		c.Field(holder, key, "must be a range of IPv6 addresses, such as ::/0")
	default:
		c.Field(holder, key, "must be a range of IPv4 addresses, such as 10.0.0.0/16")
	}
	return block, valid
}

func (c *checker) groupRule(rule value.Value) {
	c.cidr(rule, "CidrIp", false)
	c.cidr(rule, "CidrIpv6", true)
	c.atMostOne(rule, "CidrIp", "CidrIpv6", "SourceSecurityGroupId", "SourcePrefixListId", "DestinationSecurityGroupId", "DestinationPrefixListId")
	c.matches(rule, "IpProtocol", `^(?i)(-1|\d{1,3}|tcp|udp|icmp|icmpv6|all)$`, "tcp, udp, icmp, icmpv6, a protocol's number or -1")
	if is(rule.Get("IpProtocol"), "tcp", "udp", "6", "17") {
		c.require(rule, "for TCP and UDP", "FromPort", "ToPort")
		c.between(rule, "FromPort", -1, 65535)
		c.between(rule, "ToPort", -1, 65535)
		c.notAbove(rule, "FromPort", "ToPort")
	}
}

func (c *checker) balancing(kind string, p value.Value) {
	switch kind {
	case "LoadBalancer":
		c.exactlyOne(p, "Subnets", "SubnetMappings")
		isApplication := c.lacks(p, "Type") || is(p.Get("Type"), "application")
		if subnets := p.Get("Subnets").Items(); isApplication && len(subnets) == 1 {
			c.Field(p, "Subnets", "must hold subnets of at least two zones")
		}
	case "TargetGroup":
		c.notAbove(p, "HealthCheckTimeoutSeconds", "HealthCheckIntervalSeconds")
		if is(p.Get("TargetType"), "lambda") {
			c.forbid(p, "for a function", "Port", "Protocol", "VpcId")
		} else if c.lacks(p, "TargetType") || text(p.Get("TargetType")) != "" {
			c.require(p, "unless the TargetType is lambda", "Port", "Protocol", "VpcId")
		}
	case "Listener":
		if is(p.Get("Protocol"), "HTTPS", "TLS") {
			c.require(p, "for this Protocol", "Certificates")
		} else if is(p.Get("Protocol"), "HTTP", "TCP", "UDP") {
			c.forbid(p, "for this Protocol", "Certificates", "SslPolicy")
		}
	}
	for _, action := range slices.Concat(plainItems(p.Get("DefaultActions")), plainItems(p.Get("Actions"))) {
		switch text(action.Get("Type")) {
		case "forward":
			c.atLeastOne(action, "TargetGroupArn", "ForwardConfig")
		case "redirect":
			c.require(action, "", "RedirectConfig")
		case "fixed-response":
			c.require(action, "", "FixedResponseConfig")
		}
	}
}

func (c *checker) route53(kind string, p value.Value) {
	switch kind {
	case "RecordSet":
		c.exactlyOne(p, "HostedZoneId", "HostedZoneName")
		c.matches(p, "HostedZoneName", `\.$`, "a name that ends with a dot")
		c.record(p)
	case "RecordSetGroup":
		for _, record := range plainItems(p.Get("RecordSets")) {
			c.record(record)
		}
	}
}

// recordFormats are the forms of a record's values, by its type.
var recordFormats = map[string]textRule{
	"TXT":   {pattern: `^("(\\.|[^"\\]){0,255}" *)+$`, words: "strings of at most 255 characters, each within double quotes"},
	"MX":    {pattern: `^\d{1,5} \S+$`, words: "a priority and a host"},
	"CAA":   {pattern: `^\d+ \w+ ".*"$`, words: "flags, a tag and a value within double quotes"},
	"SRV":   {pattern: `^\d+ \d+ \d+ \S+$`, words: "a priority, a weight, a port and a host"},
	"CNAME": {pattern: `^[^\s/:]+$`, words: "a host name"},
}

func (c *checker) record(r value.Value) {
	c.exactlyOne(r, "ResourceRecords", "AliasTarget")
	if c.given(r.Get("AliasTarget")) {
		c.forbid(r, "on an alias", "TTL")
	} else if c.given(r.Get("ResourceRecords")) {
		c.require(r, "beside ResourceRecords", "TTL")
	}
	if c.given(r.Get("Weight")) || c.given(r.Get("Failover")) {
		c.require(r, "for a routing policy", "SetIdentifier")
	}
	kind := text(r.Get("Type"))
	if format, known := recordFormats[kind]; known {
		c.eachText(r, "ResourceRecords", func(v string) bool { return schema.Matches(format.pattern, v) }, "must be "+format.words)
	}
	switch kind {
	case "A", "AAAA":
		c.eachText(r, "ResourceRecords", func(v string) bool {
			address, err := netip.ParseAddr(v)
			return err == nil && address.Is4() == (kind == "A")
		}, "must be an address: IPv4 for A, IPv6 for AAAA")
	case "CNAME":
		if len(r.Get("ResourceRecords").Strings()) > 1 {
			c.Field(r, "ResourceRecords", "must hold one name in a CNAME")
		}
		if name := strings.TrimSuffix(text(r.Get("Name")), "."); name != "" && name == strings.TrimSuffix(text(r.Get("HostedZoneName")), ".") {
			c.Field(r, "Name", "cannot be the zone's own in a CNAME: use an alias")
		}
	}
}

func (c *checker) distribution(p value.Value) {
	config := p.Get("DistributionConfig")
	c.eachText(config, "Aliases", func(alias string) bool {
		return schema.Matches(`^(\*\.)?([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z0-9-]{2,}$`, alias)
	}, `must be a host name in lower case, in which only the first label may be "*"`)
	certificate := config.Get("ViewerCertificate")
	c.matches(certificate, "AcmCertificateArn", `^arn:(?!aws:)|:us-east-1:`, "a certificate in us-east-1")
	if c.given(certificate.Get("AcmCertificateArn")) {
		c.require(certificate, "beside AcmCertificateArn", "SslSupportMethod")
	}
	c.Unique(config.Get("Origins"), "Id")
	origins := slices.Concat(config.Get("Origins").Items(), config.Get("OriginGroups", "Items").Items())
	for _, behavior := range append(plainItems(config.Get("CacheBehaviors")), config.Get("DefaultCacheBehavior")) {
		id := text(behavior.Get("TargetOriginId"))
		mayBeIt := func(origin value.Value) bool { return text(origin.Get("Id")) == "" || text(origin.Get("Id")) == id }
		if id != "" && len(origins) > 0 && !slices.ContainsFunc(origins, mayBeIt) {
			c.Field(behavior, "TargetOriginId", "is not the Id of an origin")
		}
	}
}
