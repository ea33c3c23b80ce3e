package refusals

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
	"github.com/cantor-iac/cantor/internal/support/testenv"
)

func mistakesIn(typeName string, properties value.Value) string {
	c := &checker{}
	c.about("it", properties, source.Span{})
	c.properties(typeName, properties)
	var messages []string
	for _, d := range c.Found {
		messages = append(messages, d.Message)
	}
	return strings.Join(messages, "\n")
}

func TestMistakesOfOneResource(t *testing.T) {
	for _, test := range []struct{ typeName, properties, want string }{
		{"CloudFront::Distribution", `DistributionConfig: {Origins: [{DomainName: "https://a.example.com"}]}`, "without a scheme"},
		{"CloudWatch::Alarm", `ComparisonOperator: LessThanThreshold`, "needs one of Threshold"},
		{"DynamoDB::Table", `TimeToLiveSpecification: {Enabled: true}`, "AttributeName is required"},
		{"DynamoDB::Table", `KeySchema: [{KeyType: HASH}, {KeyType: HASH}]`, "must be RANGE"},
		{"DynamoDB::Table", `KeySchema: [{KeyType: HASH}], LocalSecondaryIndexes: [{IndexName: a}]`, "without a RANGE key"},
		{"DynamoDB::Table", `GlobalSecondaryIndexes: [{Projection: {ProjectionType: INCLUDE}}]`, "NonKeyAttributes is required"},
		{"EC2::Subnet", `AvailabilityZone: us-east-1`, "and not a region"},
		{"EC2::Volume", `VolumeType: st1, Size: 10`, "between 125 and"},
		{"ECS::TaskDefinition", `ContainerDefinitions: [{Name: a}]`, "needs one of Memory"},
		{"ECS::TaskDefinition", `ContainerDefinitions: [{LogConfiguration: {LogDriver: awslogs, Options: {awslogs-group: a}}}]`, "awslogs-region"},
		{"EFS::FileSystem", `ThroughputMode: provisioned`, "ProvisionedThroughputInMibps is required"},
		{"ElasticLoadBalancingV2::Listener", `DefaultActions: [{RedirectConfig: {StatusCode: "301"}}]`, "one of HTTP_301"},
		{"Events::Rule", `EventBusName: shop, ScheduleExpression: rate(1 hour)`, "any bus but the default"},
		{"IAM::Role", `Description: a — b`, "Latin-1"},
		{"KMS::Key", `KeySpec: RSA_2048, EnableKeyRotation: true`, "needs the KeySpec"},
		{"Lambda::Function", `LoggingConfig: {LogFormat: Text, SystemLogLevel: INFO}`, "in the format Text"},
		{"Lambda::Function", `Environment: {Variables: {BIG: ` + strings.Repeat("x", 5000) + `}}`, "at most 4 KB"},
		{"RDS::DBInstance", `Engine: postgresql`, "such as postgres"},
		{"RDS::DBInstance", `Engine: postgres, MasterUsername: a`, "needs one of MasterUserPassword"},
		{"RDS::DBInstance", `Engine: mysql, DBName: my-shop`, "DBName must be"},
		{"S3::Bucket", `LifecycleConfiguration: {Rules: [{Status: Enabled}]}`, "needs one of AbortIncomplete"},
		{"S3::Bucket", `BucketEncryption: {ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256, KMSMasterKeyID: k}}]}`, "AES256"},
		{"SNS::Subscription", `Protocol: sqs, Endpoint: "https://sqs.example/jobs"`, "must be an ARN"},
		{"SNS::Subscription", `Protocol: lambda, RawMessageDelivery: true`, "RawMessageDelivery cannot be set"},
	} {
		properties, err := template.Parse(&source.File{Name: "case.yaml", Text: "Properties: {" + test.properties + "}"})
		if err != nil {
			t.Fatal(err)
		}
		if got := mistakesIn("AWS::"+test.typeName, properties.Get("Properties")); !strings.Contains(got, test.want) {
			t.Errorf("%s {%.80s}: got %q, want %q", test.typeName, test.properties, got, test.want)
		}
	}
}

// AWS has accepted each recorded declaration.
func TestRecordedResourcesHoldNoMistake(t *testing.T) {
	data, err := os.ReadFile(testenv.Shared(t, "cloudcontrol", "reads.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(data) {
		r, err := value.DecodeJSON(line)
		if err != nil {
			t.Fatal(err)
		}
		if isMadeUp := strings.Contains(r.Get("declared").JSON(), `"corpus-`); isMadeUp {
			continue
		}
		for _, name := range r.Get("unresolved").Strings() {
			r.Get("declared").Object().Set(name, template.Ref("Unknown"))
		}
		if got := mistakesIn(r.Get("type").Str(), r.Get("declared")); got != "" {
			t.Errorf("%s: %s", r.Get("type").Str(), got)
		}
	}
}
