// Package rules holds the lint rules for CloudFormation. A value that is known
// only during a deployment never leads to a finding.
package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/lexicon"
	"github.com/cantor-iac/cantor/internal/lexicon/linting"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// All returns the rules in the order of their IDs.
func All() []linting.Rule {
	return []linting.Rule{
		{
			ID:       "AWS001",
			Severity: source.Error,
			Summary:  "A bucket's ACL makes it public",
			Check:    linting.Each(publicACL, "AWS::S3::Bucket"),
		},
		{
			ID:       "AWS002",
			Severity: source.Warning,
			Summary:  "A bucket turns off part of its public access block",
			Check:    linting.Each(accessBlock, "AWS::S3::Bucket"),
		},
		{
			ID:       "AWS003",
			Severity: source.Error,
			Summary:  "A policy allows any principal, without a condition",
			Check:    statements(anyPrincipal),
		},
		{
			ID:       "AWS004",
			Severity: source.Error,
			Summary:  "A policy allows every action on every resource, or `AdministratorAccess` is attached",
			Check:    administrators,
		},
		{
			ID:       "AWS005",
			Severity: source.Warning,
			Summary:  "A policy allows all actions of a service, or passing any role",
			Check:    statements(wideActions),
		},
		{
			ID:       "AWS006",
			Severity: source.Error,
			Summary:  "A security group opens an administrative or database port to the internet",
			Check:    openGroups,
		},
		{
			ID:       "AWS007",
			Severity: source.Error,
			Summary:  "A database is publicly accessible",
			Check: linting.Each(publicDatabase,
				"AWS::RDS::DBInstance", "AWS::RDS::DBCluster", "AWS::Redshift::Cluster", "AWS::DMS::ReplicationInstance"),
		},
		{
			ID:       "AWS008",
			Severity: source.Warning,
			Summary:  "A database, volume or file system is not encrypted",
			Check:    unencrypted,
		},
		{
			ID:       "AWS009",
			Severity: source.Warning,
			Summary:  "A database keeps no backups",
			Check:    linting.Each(noBackups, "AWS::RDS::DBInstance"),
		},
		{
			ID:       "AWS010",
			Severity: source.Error,
			Summary:  "A password, key or token is a plain value in the template",
			Check:    plainSecrets,
		},
		{
			ID:       "AWS011",
			Severity: source.Warning,
			Summary:  "A password parameter lacks `NoEcho`, or has a default",
			Check:    secretParameters,
		},
		{ID: "AWS012", Severity: source.Error, Summary: "An endpoint accepts TLS older than 1.2", Check: oldTLS},
		{
			ID:       "AWS013",
			Severity: source.Warning,
			Summary:  "A load balancer or distribution serves plain HTTP without redirecting",
			Check:    plainHTTP,
		},
		{
			ID:       "AWS014",
			Severity: source.Warning,
			Summary:  "A function uses a runtime that AWS has retired",
			Check:    linting.Each(retiredRuntime, "AWS::Lambda::Function", "AWS::Serverless::Function"),
		},
		{
			ID:       "AWS015",
			Severity: source.Warning,
			Summary:  "A function can be invoked by anyone",
			Check:    linting.Each(openFunction, "AWS::Lambda::Url", "AWS::Lambda::Permission"),
		},
		{
			ID:       "AWS016",
			Severity: source.Warning,
			Summary:  "A task's container is privileged, or its image is not pinned",
			Check:    linting.Each(taskContainers, "AWS::ECS::TaskDefinition"),
		},
		{
			ID:       "AWS017",
			Severity: source.Error,
			Summary:  "A queue's visibility timeout is shorter than its function's timeout",
			Check:    linting.Each(visibilityTimeout, "AWS::Lambda::EventSourceMapping"),
		},
		{
			ID:       "AWS018",
			Severity: source.Error,
			Summary:  "An HTTPS listener has no certificate",
			Check:    linting.Each(noCertificate, listener),
		},
		{
			ID:       "AWS019",
			Severity: source.Error,
			Summary:  "A KMS key is given for storage that is not encrypted",
			Check:    linting.Each(idleKey, "AWS::RDS::DBInstance", "AWS::RDS::DBCluster"),
		},
		{
			ID:       "AWS020",
			Severity: source.Error,
			Summary:  "A file system's throughput mode does not fit its other settings",
			Check:    linting.Each(throughput, "AWS::EFS::FileSystem"),
		},
		{
			ID:       "AWS021",
			Severity: source.Error,
			Summary:  "A subnet lies outside its VPC",
			Check:    linting.Each(straySubnet, "AWS::EC2::Subnet"),
		},
		{
			ID:       "AWS022",
			Severity: source.Error,
			Summary:  "An event rule has neither a schedule nor a pattern",
			Check:    linting.Each(idleEventRule, "AWS::Events::Rule"),
		},
		{
			ID:       "AWS023",
			Severity: source.Error,
			Summary:  "A bucket without a name notifies a function whose permission assumes one",
			Check:    linting.Each(unnamedTrigger, "AWS::S3::Bucket"),
		},
	}
}

const listener = "AWS::ElasticLoadBalancingV2::Listener"

// lacks reports whether r has none of the properties, and none is held elsewhere.
func lacks(r *lexicon.Resource, keys ...string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !r.Body.Get(key).Empty() || r.Held(key) })
}

// target returns the resource of a type that v, a Ref or a GetAtt in from, leads to, or nil.
func target(p *linting.Pass, from *lexicon.Resource, v value.Value, typeName string) *lexicon.Resource {
	function, argument := template.Intrinsic(v)
	if function == "Fn::GetAtt" && len(argument.Items()) > 0 {
		argument = argument.Items()[0]
	} else if function != "Ref" {
		return nil
	}
	m := from.Info.(*template.Member)
	for _, r := range p.Of(typeName) {
		if r.Info.(*template.Member).Path == strings.TrimSuffix(m.Path, m.ID)+argument.Str() {
			return r
		}
	}
	return nil
}

// walk visits every field below v, with the object that has it.
func walk(v value.Value, visit func(parent value.Value, f value.Field)) {
	for _, item := range v.Items() {
		walk(item, visit)
	}
	for _, f := range v.Fields() {
		visit(v, f)
		walk(f.Value, visit)
	}
}

func number(v value.Value) (int, bool) {
	n, err := strconv.Atoi(v.Text())
	return n, err == nil
}
