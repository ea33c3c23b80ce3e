package rules

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
)

func publicACL(p *linting.Pass, r *lexicon.Resource) {
	if acl := r.Body.Get("AccessControl"); linting.Is(acl, "PublicRead", "PublicReadWrite", "AuthenticatedRead") {
		p.Report(r, acl, "the ACL %s makes the bucket public", acl).Fix("serve it through CloudFront, or grant access in a bucket policy").
			Set(acl, "Private")
	}
}

func accessBlock(p *linting.Pass, r *lexicon.Resource) {
	for _, f := range r.Body.Get("PublicAccessBlockConfiguration").Fields() {
		if linting.Is(f.Value, "false") {
			p.Report(r, f.Value, "%s is off, so the bucket can be made public", f.Key)
		}
	}
}

// statements checks each statement that allows something, in whatever policy document.
func statements(check func(p *linting.Pass, r *lexicon.Resource, statement value.Value)) func(*linting.Pass) {
	return func(p *linting.Pass) {
		for _, r := range p.Resources {
			// The policy of an endpoint or an organisation only limits what others grant.
			if r.Type == "AWS::EC2::VPCEndpoint" || r.Type == "AWS::Organizations::Policy" {
				continue
			}
			walk(r.Body, func(parent value.Value, f value.Field) {
				if f.Key == "Effect" && linting.Is(f.Value, "Allow") {
					check(p, r, parent)
				}
			})
		}
	}
}

func star(v value.Value) bool {
	return slices.ContainsFunc(v.AsList(), func(item value.Value) bool { return linting.Is(item, "*", "*:*") })
}

func anyPrincipal(p *linting.Pass, r *lexicon.Resource, statement value.Value) {
	principal := statement.Get("Principal")
	anyone := star(principal) || star(principal.Get("AWS"))
	if anyone && statement.Get("Condition").Empty() {
		p.Report(r, principal, "a statement allows the wildcard principal *, so it is public").Fix("name the principal, or add a Condition")
	}
}

func administrators(p *linting.Pass) {
	statements(func(p *linting.Pass, r *lexicon.Resource, statement value.Value) {
		if star(statement.Get("Action")) && star(statement.Get("Resource")) && !statement.Get("Principal").Defined() {
			p.Report(r, statement.Get("Action"), "a statement allows the wildcard action * on every resource").
				Fix("list the actions and the resources that are needed")
		}
	})(p)
	for _, r := range p.Of("AWS::IAM::Role", "AWS::IAM::User", "AWS::IAM::Group") {
		for _, arn := range r.Body.Get("ManagedPolicyArns").Items() {
			if strings.HasSuffix(linting.Or(arn.Get("Fn::Sub"), arn).Str(), ":aws:policy/AdministratorAccess") {
				p.Report(r, arn, "AdministratorAccess allows every action on every resource").
					Fix("attach a policy that lists what is needed")
			}
		}
	}
}

func wideActions(p *linting.Pass, r *lexicon.Resource, statement value.Value) {
	if statement.Get("Principal").Defined() { // in a resource's own policy, * is that resource
		return
	}
	everywhere := star(statement.Get("Resource"))
	for _, action := range statement.Get("Action").AsList() {
		passesAnyRole := linting.Is(action, "iam:PassRole") && statement.Get("Condition").Empty()
		wide := passesAnyRole || strings.HasSuffix(action.Str(), ":*")
		if star(action) && !everywhere {
			p.Report(r, action, "a statement allows the wildcard action *").Fix("list the actions that are needed")
		} else if everywhere && wide && !star(action) {
			p.Report(r, action, "a statement allows %s on the wildcard resource *", action).Fix("name the resources")
		}
	}
}

func openGroups(p *linting.Pass) {
	for _, r := range p.Of("AWS::EC2::SecurityGroup", "AWS::EC2::SecurityGroupIngress") {
		for _, rule := range linting.Or(r.Body.Get("SecurityGroupIngress"), r.Body).AsList() {
			from := linting.Or(rule.Get("CidrIp"), rule.Get("CidrIpv6"))
			protocol := rule.Get("IpProtocol")
			first, knownFirst := number(rule.Get("FromPort"))
			last, knownLast := number(rule.Get("ToPort"))
			exposed := ""
			if linting.Is(protocol, "-1", "all") {
				exposed = "every port"
			} else if knownFirst && knownLast && linting.Is(protocol, "tcp", "6") {
				exposed = linting.SensitivePort(first, last)
			}
			if exposed != "" && linting.Is(from, "0.0.0.0/0", "::/0") {
				p.Report(r, from, "%s is open to the internet (%s)", exposed, from).Fix("allow a narrower range, or another security group")
			}
		}
	}
}

func publicDatabase(p *linting.Pass, r *lexicon.Resource) {
	if v := r.Body.Get("PubliclyAccessible"); linting.Is(v, "true") {
		p.Report(r, v, "the database is publicly accessible")
	}
}

func openFunction(p *linting.Pass, r *lexicon.Resource) {
	if v := r.Body.Get("AuthType"); linting.Is(v, "NONE") {
		p.Report(r, v, "the function's URL is public, and needs no authentication")
	} else if v := r.Body.Get("Principal"); star(v) && lacks(r, "SourceArn", "SourceAccount", "PrincipalOrgID", "FunctionUrlAuthType") {
		p.Report(r, v, "any AWS account can invoke the function").Fix("name the principal, or set SourceArn")
	}
}

func oldTLS(p *linting.Pass) {
	old := map[string][]string{
		"MinimumProtocolVersion": {"SSLv3", "TLSv1", "TLSv1_2016", "TLSv1.1_2016"},
		"OriginSSLProtocols":     {"SSLv3", "TLSv1", "TLSv1.1"},
		"SecurityPolicy":         {"TLS_1_0"},
		"TLSSecurityPolicy":      {"Policy-Min-TLS-1-0-2019-07"},
		"SslPolicy": {
			"ELBSecurityPolicy-2015-05", "ELBSecurityPolicy-2016-08", "ELBSecurityPolicy-TLS-1-0-2015-04",
			"ELBSecurityPolicy-TLS-1-1-2017-01", "ELBSecurityPolicy-FS-2018-06",
			"ELBSecurityPolicy-FS-1-1-2019-08", "ELBSecurityPolicy-TLS13-1-0-2021-06",
			"ELBSecurityPolicy-TLS13-1-1-2021-06",
		},
	}
	for _, r := range p.Resources {
		walk(r.Body, func(_ value.Value, f value.Field) {
			for _, v := range f.Value.AsList() {
				if linting.Is(v, old[f.Key]...) {
					p.Report(r, v, "%s %s accepts TLS older than 1.2", f.Key, v)
				}
			}
		})
	}
}

func plainHTTP(p *linting.Pass) {
	for _, r := range p.Of(listener) {
		balancer := target(p, r, r.Body.Get("LoadBalancerArn"), "AWS::ElasticLoadBalancingV2::LoadBalancer")
		internal := balancer != nil && linting.Is(balancer.Body.Get("Scheme"), "internal")
		redirects := slices.ContainsFunc(r.Body.Get("DefaultActions").Items(), func(a value.Value) bool {
			return linting.Is(a.Get("Type"), "redirect")
		})
		if v := r.Body.Get("Protocol"); linting.Is(v, "HTTP") && !internal && !redirects {
			p.Report(r, v, "the listener serves plain HTTP").Fix("use HTTPS, or redirect to it")
		}
	}
	for _, r := range p.Of("AWS::CloudFront::Distribution") {
		walk(r.Body, func(_ value.Value, f value.Field) {
			if f.Key == "ViewerProtocolPolicy" && linting.Is(f.Value, "allow-all") {
				p.Report(r, f.Value, "the distribution serves plain HTTP").Fix("use redirect-to-https").Set(f.Value, "redirect-to-https")
			}
		})
	}
}
