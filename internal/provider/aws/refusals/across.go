package refusals

import (
	"net/netip"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// uniqueTogether holds the properties that no two resources of a type can share, where those are not its identifier.
var uniqueTogether = map[string][]string{
	"AWS::SQS::Queue":                           {"QueueName"},
	"AWS::SNS::Topic":                           {"TopicName"},
	"AWS::EC2::SubnetRouteTableAssociation":     {"SubnetId"},
	"AWS::ElasticLoadBalancingV2::Listener":     {"LoadBalancerArn", "Port"},
	"AWS::ElasticLoadBalancingV2::ListenerRule": {"ListenerArn", "Priority"},
}

// acrossResources compares the resources that are always made with one another.
func (c *checker) acrossResources(s *template.Stack) {
	taken := map[string]*template.Member{}
	subnets := map[string][]*template.Member{} // by VPC
	for _, f := range s.Document.Get("Resources").Fields() {
		m := s.Members[f.Key]
		if m == nil || m.Unchecked || m.Envelope.Get("Condition").Defined() {
			continue
		}
		c.aboutMember(m)
		if keys, identity := identityOf(m); identity != "" {
			if first := taken[identity]; first != nil {
				c.Field(m.Body, keys[len(keys)-1], "is also that of %s", first.Name)
			}
			taken[identity] = m
		}
		if m.Type == "AWS::EC2::Subnet" {
			vpc := m.Body.Get("VpcId").JSON()
			c.subnet(m, subnets[vpc])
			subnets[vpc] = append(subnets[vpc], m)
		}
	}
}

func identityOf(m *template.Member) (keys []string, identity string) {
	keys = uniqueTogether[m.Type]
	if keys == nil {
		keys = catalog.Lookup(m.Type).Identifier
	}
	unknown := func(key string) bool { return m.Body.Get(key).Empty() || MayVanish(m.Body.Get(key)) }
	if len(keys) == 0 || slices.ContainsFunc(keys, unknown) {
		return nil, ""
	}
	parts := []string{m.Type}
	for _, key := range keys {
		parts = append(parts, m.Body.Get(key).Canonical())
	}
	return keys, strings.Join(parts, "\n")
}

func blockOf(properties value.Value) (netip.Prefix, bool) {
	block, err := netip.ParsePrefix(text(properties.Get("CidrBlock")))
	return block, err == nil
}

func (c *checker) subnet(m *template.Member, siblings []*template.Member) {
	block, known := blockOf(m.Body)
	if !known {
		return
	}
	for _, sibling := range siblings {
		if other, known := blockOf(sibling.Body); known && other.Overlaps(block) {
			c.Field(m.Body, "CidrBlock", "overlaps that of %s", sibling.Name)
			return
		}
	}
	outer, known := blockOf(c.declared(m.Body.Get("VpcId"), "AWS::EC2::VPC").Get("Properties"))
	hasMoreBlocks := slices.ContainsFunc(c.doc.Get("Resources").Fields(), func(f value.Field) bool {
		return f.Value.Get("Type").Str() == "AWS::EC2::VPCCidrBlock"
	})
	inside := outer.Bits() <= block.Bits() && outer.Contains(block.Addr())
	if known && !inside && !hasMoreBlocks {
		c.Field(m.Body, "CidrBlock", "lies outside its VPC")
	}
}
