package refusals

import (
	"slices"
	"strings"
	"unicode"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// The grammar is that of https://docs.aws.amazon.com/IAM/latest/UserGuide/reference_policies_grammar.html

// A policyKind says which parts a statement must have, and must not.
type policyKind uint8

const (
	identityPolicy policyKind = iota // resources, and no principal
	trustPolicy                      // a principal, and no resources
	resourcePolicy                   // both
	attachedPolicy                   // a principal; the resource goes without saying
)

type policyPlace struct {
	path string
	kind policyKind
	// most is IAM's quota of characters, without white space, or 0.
	most int
}

var policyPlaces = map[string][]policyPlace{
	"AWS::IAM::Role":                      {{"AssumeRolePolicyDocument", trustPolicy, 0}, {"Policies.*.PolicyDocument", identityPolicy, 10240}},
	"AWS::IAM::User":                      {{"Policies.*.PolicyDocument", identityPolicy, 2048}},
	"AWS::IAM::Group":                     {{"Policies.*.PolicyDocument", identityPolicy, 5120}},
	"AWS::IAM::Policy":                    {{"PolicyDocument", identityPolicy, 10240}},
	"AWS::IAM::ManagedPolicy":             {{"PolicyDocument", identityPolicy, 6144}},
	"AWS::IAM::RolePolicy":                {{"PolicyDocument", identityPolicy, 10240}},
	"AWS::IAM::UserPolicy":                {{"PolicyDocument", identityPolicy, 2048}},
	"AWS::IAM::GroupPolicy":               {{"PolicyDocument", identityPolicy, 5120}},
	"AWS::SSO::PermissionSet":             {{"InlinePolicy", identityPolicy, 0}},
	"AWS::S3::BucketPolicy":               {{"PolicyDocument", resourcePolicy, 0}},
	"AWS::KMS::Key":                       {{"KeyPolicy", resourcePolicy, 0}},
	"AWS::SNS::TopicPolicy":               {{"PolicyDocument", attachedPolicy, 0}},
	"AWS::SQS::QueuePolicy":               {{"PolicyDocument", attachedPolicy, 0}},
	"AWS::SecretsManager::ResourcePolicy": {{"ResourcePolicy", attachedPolicy, 0}},
	"AWS::ECR::Repository":                {{"RepositoryPolicyText", attachedPolicy, 0}},
	"AWS::EFS::FileSystem":                {{"FileSystemPolicy", attachedPolicy, 0}},
}

func (c *checker) policies(typeName string, body value.Value) {
	for _, place := range policyPlaces[typeName] {
		eachAt(body, place.path, func(holder value.Value, key string) {
			document := holder.Get(key)
			if written := text(document); written != "" {
				c.policyText(holder, key, place)
			} else if isPlain(document) {
				c.policy(document, place)
			}
		})
	}
}

// policyText checks a policy that is given as JSON text. All that is found is reported at that text.
func (c *checker) policyText(holder value.Value, key string, place policyPlace) {
	document, err := value.DecodeJSON(holder.Get(key).Str())
	if err != nil {
		c.Field(holder, key, "is not valid JSON")
		return
	}
	inner := &checker{doc: c.doc}
	inner.about(c.Subject+": in "+key, document, holder.Get(key).Span().OwnOr(c.Span))
	inner.policy(document, place)
	c.Found = append(c.Found, inner.Found...)
}

func (c *checker) policy(document value.Value, place policyPlace) {
	c.onlyKeys(document, "a policy", "Version", "Id", "Statement")
	c.oneOf(document, "Version", "2012-10-17", "2008-10-17")
	if document.Get("Statement").Empty() && !c.partial {
		c.Field(document, "Statement", "must hold at least one statement")
	}
	if place.most > 0 && leastSize(document) > place.most {
		c.In(document, "is longer than the %d characters that IAM allows", place.most)
	}
	if place.kind == identityPolicy {
		c.Unique(document.Get("Statement"), "Sid")
	}
	for _, statement := range document.Get("Statement").AsList() {
		if isPlain(statement) {
			c.statement(statement, place.kind)
		}
	}
}

// leastSize counts the characters of what is written out.
func leastSize(v value.Value) (size int) {
	if template.Deferred(v) {
		return 0
	}
	const quotes = 2
	for _, item := range v.Items() {
		size += leastSize(item) + 1
	}
	for _, f := range v.Fields() {
		size += len(f.Key) + quotes + 1 + leastSize(f.Value)
	}
	return size + len(v.Str()) - strings.Count(v.Str(), " ") + quotes
}

func (c *checker) statement(s value.Value, kind policyKind) {
	c.onlyKeys(s, "a statement", "Sid", "Effect", "Principal", "NotPrincipal", "Action", "NotAction", "Resource", "NotResource", "Condition")
	c.require(s, "", "Effect")
	if effect := text(s.Get("Effect")); effect != "" && effect != "Allow" && effect != "Deny" {
		c.Field(s, "Effect", "must be Allow or Deny, in that letter case")
	}
	c.exactlyOne(s, "Action", "NotAction")
	if kind == identityPolicy {
		c.forbid(s, "in a policy of a role, user or group", "Principal", "NotPrincipal")
	} else {
		c.exactlyOne(s, "Principal", "NotPrincipal")
		c.principal(s)
	}
	switch kind {
	case trustPolicy:
		c.forbid(s, "in a trust policy", "Resource", "NotResource")
	case identityPolicy, resourcePolicy:
		c.exactlyOne(s, "Resource", "NotResource")
	}
	inIAM := kind == identityPolicy || kind == trustPolicy
	if inIAM {
		c.matches(s, "Sid", `^[A-Za-z0-9]*$`, "letters and digits")
	}
	for _, key := range []string{"Action", "NotAction"} {
		c.eachText(s, key, isAction, `must be "*", or a service and an action, as in s3:GetObject`)
	}
	for _, key := range []string{"Resource", "NotResource"} {
		if kind != attachedPolicy {
			c.eachText(s, key, isResource, `must be "*" or an ARN`)
		}
		if list := s.Get(key); list.Kind() == value.KindArray && list.Empty() {
			c.Field(s, key, "must not be empty")
		}
	}
	c.policyCondition(s.Get("Condition"))
}

// eachText tests a field that is text or a list of texts.
func (c *checker) eachText(holder value.Value, key string, valid func(string) bool, rule string) {
	v := holder.Get(key)
	if v.Kind() == value.KindString && text(v) != "" && !valid(v.Str()) {
		c.Field(holder, key, "%s", rule)
	}
	for i, item := range v.Items() {
		if item.Kind() == value.KindString && text(item) != "" && !valid(item.Str()) {
			c.Item(v, i, "%s", rule)
		}
	}
}

func isAction(action string) bool {
	service, name, _ := strings.Cut(action, ":")
	wellFormed := service != "" && name != "" && !strings.Contains(service, "*") && !strings.Contains(name, ":")
	wellFormed = wellFormed && !strings.ContainsFunc(action, unicode.IsSpace)
	return action == "*" || wellFormed
}

func isResource(resource string) bool {
	// A wildcard may stand for an ARN's later parts.
	endsOpen := strings.HasPrefix(resource, "arn:") && strings.HasSuffix(resource, "*")
	return resource == "*" || isARN(resource) || endsOpen
}

func isARN(text string) bool { return strings.HasPrefix(text, "arn:") && strings.Count(text, ":") >= 5 }

func (c *checker) principal(s value.Value) {
	p := s.Get("Principal")
	isOtherText := text(p) != "" && text(p) != "*"
	if isOtherText || p.Kind() == value.KindArray {
		c.Field(s, "Principal", `must be "*", or an object with AWS, Service, Federated or CanonicalUser`)
	}
	if !isPlain(p) {
		return
	}
	c.onlyKeys(p, "a principal", "AWS", "Service", "Federated", "CanonicalUser")
	c.eachText(p, "AWS", func(who string) bool {
		isOneARN := isARN(who) && !strings.Contains(who, "*")
		return who == "*" || isOneARN || schema.Matches(`^\d{12}$`, who)
	}, `must be "*", an account's ID, or an ARN without wildcards`)
	c.eachText(p, "Service", func(service string) bool { return strings.Contains(service, ".") },
		"must be a service's full name, such as lambda.amazonaws.com")
}

var conditionOperators = strings.Fields(`StringEquals StringNotEquals StringEqualsIgnoreCase StringNotEqualsIgnoreCase StringLike StringNotLike
	NumericEquals NumericNotEquals NumericLessThan NumericLessThanEquals NumericGreaterThan NumericGreaterThanEquals
	DateEquals DateNotEquals DateLessThan DateLessThanEquals DateGreaterThan DateGreaterThanEquals
	Bool BinaryEquals IpAddress NotIpAddress ArnEquals ArnLike ArnNotEquals ArnNotLike Null`)

func (c *checker) policyCondition(condition value.Value) {
	if !isPlain(condition) {
		return
	}
	for _, f := range condition.Fields() {
		operator := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(f.Key, "ForAllValues:"), "ForAnyValue:"), "IfExists")
		if !slices.Contains(conditionOperators, operator) {
			c.Key(condition, f, "is no operator of a condition")
		} else if f.Value.Object() == nil {
			c.Field(condition, f.Key, "must be an object of condition keys and their values")
		}
	}
}
