package refusals

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A choiceRule lists the values that a service's API reference allows where its schema lists none.
type choiceRule struct{ path, allowed string }

const (
	balancerProtocols = "HTTP HTTPS TCP TLS UDP TCP_UDP GENEVE QUIC TCP_QUIC"
	redirectCodes     = "HTTP_301 HTTP_302"
	projections       = "ALL KEYS_ONLY INCLUDE"
	deliveries        = "http https email email-json sms sqs application lambda firehose"
	viewerProtocols   = "allow-all https-only redirect-to-https"
)

var choiceRules = map[string][]choiceRule{
	"AWS::CloudFront::Distribution": {
		{"DistributionConfig.DefaultCacheBehavior.ViewerProtocolPolicy", viewerProtocols},
		{"DistributionConfig.CacheBehaviors.*.ViewerProtocolPolicy", viewerProtocols},
		{"DistributionConfig.Origins.*.CustomOriginConfig.OriginProtocolPolicy", "http-only match-viewer https-only"},
		{"DistributionConfig.PriceClass", "PriceClass_100 PriceClass_200 PriceClass_All None"},
	},
	"AWS::DynamoDB::Table": {
		{"StreamSpecification.StreamViewType", "NEW_IMAGE OLD_IMAGE NEW_AND_OLD_IMAGES KEYS_ONLY"},
		{"GlobalSecondaryIndexes.*.Projection.ProjectionType", projections},
		{"LocalSecondaryIndexes.*.Projection.ProjectionType", projections},
	},
	"AWS::ECS::TaskDefinition":                  {{"NetworkMode", "bridge host awsvpc none"}},
	"AWS::EFS::FileSystem":                      {{"ThroughputMode", "bursting provisioned elastic"}, {"PerformanceMode", "generalPurpose maxIO"}},
	"AWS::ElasticLoadBalancingV2::Listener":     {{"Protocol", balancerProtocols}, {"DefaultActions.*.RedirectConfig.StatusCode", redirectCodes}},
	"AWS::ElasticLoadBalancingV2::ListenerRule": {{"Actions.*.RedirectConfig.StatusCode", redirectCodes}},
	"AWS::ElasticLoadBalancingV2::LoadBalancer": {{"Scheme", "internet-facing internal"}, {"Type", "application network gateway"}},
	"AWS::ElasticLoadBalancingV2::TargetGroup":  {{"Protocol", balancerProtocols}, {"TargetType", "instance ip lambda alb"}},
	"AWS::RDS::DBInstance":                      {{"MonitoringInterval", "0 1 5 10 15 30 60"}},
	"AWS::SNS::Subscription":                    {{"Protocol", deliveries}},
	"AWS::SNS::Topic":                           {{"Subscription.*.Protocol", deliveries}},
}

func (c *checker) choices(typeName string, body value.Value) {
	for _, rule := range choiceRules[typeName] {
		eachAt(body, rule.path, func(holder value.Value, key string) { c.oneOf(holder, key, strings.Fields(rule.allowed)...) })
	}
}
