package refusals

import (
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// Many schemas state no pattern or bound that their service enforces. These tables hold those of the common types.

type textRule struct{ path, pattern, words string }

func iamName(path string, most int) textRule {
	n := strconv.Itoa(most)
	return textRule{path, `^[A-Za-z0-9_+=,.@-]{1,` + n + `}$`, "at most " + n + " letters, digits and _+=,.@-"}
}

func simpleName(path string, most int) textRule {
	n := strconv.Itoa(most)
	return textRule{path, `^[A-Za-z0-9_-]{1,` + n + `}$`, "at most " + n + ` letters, digits, "-" and "_"`}
}

func identifier(path string, most int) textRule {
	n := strconv.Itoa(most)
	return textRule{path, `^(?=.{1,` + n + `}$)[A-Za-z](-?[A-Za-z0-9])*$`, "at most " + n + ` letters, digits and single "-", starting with a letter`}
}

func balancerName(path string) textRule {
	return textRule{path, `^[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?$`, `at most 32 letters, digits and "-", with no "-" at either end`}
}

func arn(path string) textRule { return textRule{path, `^arn:([^:]*:){4}.`, "an ARN"} }

var (
	iamPath          = textRule{"Path", `^/([\x21-\x7e]+/)?$`, `"/", or start and end with one`}
	roleDescription  = textRule{"Description", `^[\t\n\r\x20-\x7e\xa1-\xff]{0,1000}$`, "at most 1000 characters of Latin-1"}
	databaseEngine   = textRule{"Engine", `^(?i)(?!postgresql$|mssql$|sqlserver$|oracle$)`, "the name that RDS has for it, such as postgres, oracle-ee or sqlserver-se"}
	masterPassword   = textRule{"MasterUserPassword", `^[^/"@ ]{8,}$`, `at least 8 characters, without "/", "@", a quote or a space`}
	backupWindow     = textRule{"PreferredBackupWindow", `^\d\d?:\d\d-\d\d?:\d\d$`, "written as 03:00-04:00"}
	maintenance      = textRule{"PreferredMaintenanceWindow", `^(?i)([a-z]{3}):\d\d?:\d\d-[a-z]{3}:\d\d?:\d\d$`, "written as sun:03:00-sun:04:00"}
	groupDescription = `^[A-Za-z0-9 ._:/()#,@\[\]+=&;{}!$*-]{0,255}$`
	descriptionWords = "at most 255 letters, digits, spaces and ._-:/()#,@[]+=&;{}!$*"
)

var textRules = map[string][]textRule{
	"AWS::S3::Bucket": {{
		"BucketName", `^(?!.*\.\.)(?!\d+\.\d+\.\d+\.\d+$)[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`,
		`3 to 63 lower-case letters, digits, "." and "-", starting and ending with a letter or digit`,
	}},
	"AWS::SQS::Queue":           {{"QueueName", `^(?=.{1,80}$)[A-Za-z0-9_-]+(\.fifo)?$`, `at most 80 letters, digits, "-" and "_"`}},
	"AWS::SNS::Topic":           {{"TopicName", `^(?=.{1,256}$)[A-Za-z0-9_-]+(\.fifo)?$`, `at most 256 letters, digits, "-" and "_"`}},
	"AWS::IAM::Role":            {iamName("RoleName", 64), iamName("Policies.*.PolicyName", 128), iamPath, roleDescription},
	"AWS::IAM::User":            {iamName("UserName", 64), iamPath},
	"AWS::IAM::Group":           {iamName("GroupName", 128), iamPath},
	"AWS::IAM::Policy":          {iamName("PolicyName", 128)},
	"AWS::IAM::ManagedPolicy":   {iamName("ManagedPolicyName", 128), iamPath, {"Description", `^(?s).{0,1000}$`, "at most 1000 characters"}},
	"AWS::IAM::InstanceProfile": {iamName("InstanceProfileName", 128), iamPath},
	"AWS::Lambda::Function":     {simpleName("FunctionName", 64), {"Description", `^(?s).{0,256}$`, "at most 256 characters"}},
	"AWS::DynamoDB::Table":      {{"TableName", `^[A-Za-z0-9_.-]{3,255}$`, `3 to 255 letters, digits, "_", "." and "-"`}},
	"AWS::Events::Rule": {
		{"Name", `^[A-Za-z0-9_.-]{1,64}$`, `at most 64 letters, digits, "_", "." and "-"`}, arn("Targets.*.Arn"),
	},
	"AWS::RDS::DBInstance": {identifier("DBInstanceIdentifier", 63), masterPassword, backupWindow, maintenance, databaseEngine,
		{"DBInstanceClass", `^db\.`, `a class that starts with "db."`}},
	"AWS::RDS::DBCluster":                       {identifier("DBClusterIdentifier", 63), masterPassword, backupWindow, maintenance},
	"AWS::ElastiCache::ReplicationGroup":        {identifier("ReplicationGroupId", 40), maintenance},
	"AWS::ElasticLoadBalancingV2::LoadBalancer": {balancerName("Name"), {"Name", `^(?!internal-)`, `a name that does not start with "internal-"`}},
	"AWS::ElasticLoadBalancingV2::TargetGroup":  {balancerName("Name"), {"HealthCheckPath", `^/`, `a path that starts with "/"`}},
	"AWS::ECS::Cluster":                         {simpleName("ClusterName", 255)},
	"AWS::ECS::Service":                         {simpleName("ServiceName", 255)},
	"AWS::ECS::TaskDefinition":                  {simpleName("Family", 255), simpleName("ContainerDefinitions.*.Name", 255)},
	"AWS::CodeCommit::Repository":               {{"RepositoryName", `^[A-Za-z0-9_.-]{1,100}$`, `at most 100 letters, digits, "_", "." and "-"`}},
	"AWS::SecretsManager::Secret":               {{"Name", `^[A-Za-z0-9/_+=.@-]{1,512}$`, "at most 512 letters, digits and /_+=.@-"}},
	"AWS::SSM::Parameter": {{
		"Name", `^(?!/?(?i:aws|ssm))([\w.-]+|(/[\w.-]+)+)$`,
		`letters, digits, "_", "." and "-", or a path of them that starts with "/", and not start with aws or ssm`,
	}},
	"AWS::EC2::SecurityGroup": {
		{"GroupDescription", groupDescription, descriptionWords}, {"GroupName", `^(?!sg-)`, `a name that does not start with "sg-"`},
		{"SecurityGroupIngress.*.Description", groupDescription, descriptionWords},
		{"SecurityGroupEgress.*.Description", groupDescription, descriptionWords},
	},
	"AWS::EC2::SecurityGroupIngress": {{"Description", groupDescription, descriptionWords}},
	"AWS::EC2::SecurityGroupEgress":  {{"Description", groupDescription, descriptionWords}},
	"AWS::ApiGateway::Stage":         {simpleName("StageName", 128)},
	"AWS::EC2::Subnet":               {{"AvailabilityZone", `^(?![a-z]{2}-[a-z]+-\d$)`, "a zone, such as us-east-1a, and not a region"}},
	"AWS::CloudFront::Distribution":  {{"DistributionConfig.Origins.*.DomainName", `^[^/:]+$`, "a host name, without a scheme or a path"}},
	"AWS::KMS::Alias":                {{"AliasName", `^(?!alias/aws/)`, `a name outside "alias/aws/"`}},
}

type rangeRule struct {
	path        string
	least, most int
}

var rangeRules = map[string][]rangeRule{
	"AWS::SQS::Queue": {
		{"VisibilityTimeout", 0, 43200}, {"MessageRetentionPeriod", 60, 1209600}, {"DelaySeconds", 0, 900},
		{"ReceiveMessageWaitTimeSeconds", 0, 20}, {"MaximumMessageSize", 1024, 1048576}, {"KmsDataKeyReusePeriodSeconds", 60, 86400},
		{"RedrivePolicy.maxReceiveCount", 1, 1000},
	},
	"AWS::IAM::Role":                            {{"MaxSessionDuration", 3600, 43200}},
	"AWS::RDS::DBInstance":                      {{"BackupRetentionPeriod", 0, 35}},
	"AWS::RDS::DBCluster":                       {{"BackupRetentionPeriod", 1, 35}},
	"AWS::Kinesis::Stream":                      {{"RetentionPeriodHours", 24, 8760}},
	"AWS::ElasticLoadBalancingV2::Listener":     {{"Port", 1, 65535}},
	"AWS::ElasticLoadBalancingV2::ListenerRule": {{"Priority", 1, 50000}},
	"AWS::ElasticLoadBalancingV2::TargetGroup": {
		{"Port", 1, 65535}, {"HealthCheckIntervalSeconds", 5, 300}, {"HealthCheckTimeoutSeconds", 2, 120},
		{"HealthyThresholdCount", 2, 10}, {"UnhealthyThresholdCount", 2, 10},
	},
	"AWS::ECS::TaskDefinition":  {{"ContainerDefinitions.*.PortMappings.*.ContainerPort", 0, 65535}},
	"AWS::EC2::NetworkAclEntry": {{"RuleNumber", 1, 32766}},
}

func (c *checker) matches(holder value.Value, key, pattern, words string) {
	if written := text(holder.Get(key)); written != "" && !schema.Matches(pattern, written) {
		c.Field(holder, key, "must be %s", words)
	}
}

func (c *checker) formats(typeName string, body value.Value) {
	for _, rule := range textRules[typeName] {
		eachAt(body, rule.path, func(holder value.Value, key string) { c.matches(holder, key, rule.pattern, rule.words) })
	}
	for _, rule := range rangeRules[typeName] {
		eachAt(body, rule.path, func(holder value.Value, key string) { c.between(holder, key, rule.least, rule.most) })
	}
	if path := schedulePaths[typeName]; path != "" {
		eachAt(body, path, func(holder value.Value, key string) {
			if fault := scheduleFault(text(holder.Get(key)), typeName == "AWS::Events::Rule"); fault != "" {
				c.Field(holder, key, "%s", fault)
			}
		})
	}
	c.tags(body.Get("Tags"))
}

func (c *checker) tags(tags value.Value) {
	const most = 50
	if len(plainItems(tags)) > most {
		c.In(tags, "must hold at most %d tags", most)
	}
	c.Unique(tags, "Key")
	for _, tag := range plainItems(tags) {
		c.matches(tag, "Key", `^(?!(?i)aws:).{1,128}$`, `at most 128 characters, and not start with "aws:"`)
		c.matches(tag, "Value", `^(?s).{0,256}$`, "at most 256 characters")
	}
}

var schedulePaths = map[string]string{
	"AWS::Events::Rule":        "ScheduleExpression",
	"AWS::Scheduler::Schedule": "ScheduleExpression",
	"AWS::Backup::BackupPlan":  "BackupPlan.BackupPlanRule.*.ScheduleExpression",
	"AWS::Glue::Trigger":       "Schedule",
	"AWS::Glue::Crawler":       "Schedule.ScheduleExpression",
}

// cronRanges are those of the minute, hour, day, month, weekday and year.
var cronRanges = [][2]int{{0, 59}, {0, 23}, {1, 31}, {1, 12}, {1, 7}, {1970, 2199}}

// scheduleFault says what is wrong with a schedule, or "". A rule of EventBridge is stricter than the other services.
// https://docs.aws.amazon.com/eventbridge/latest/userguide/eb-scheduled-rule-pattern.html
func scheduleFault(expression string, isRule bool) string {
	kind, rest, _ := strings.Cut(expression, "(")
	inner, closed := strings.CutSuffix(rest, ")")
	switch {
	case expression == "", closed && kind == "at" && !isRule:
		return ""
	case closed && kind == "cron":
		return cronFault(strings.Fields(inner))
	case closed && kind == "rate" && isRule:
		if !schema.Matches(`^(1 (minute|hour|day)|([2-9]|[1-9]\d+) (minutes|hours|days))$`, inner) {
			return "must be a whole number above 0 and a unit that agrees with it, as in rate(1 hour) and rate(5 minutes)"
		}
		return ""
	case closed && kind == "rate" && schema.Matches(`^[1-9]\d* ?(minute|hour|day)s?$`, inner):
		return ""
	}
	return "must be written as rate(5 minutes) or cron(0 12 * * ? *)"
}

func cronFault(fields []string) string {
	if len(fields) != len(cronRanges) {
		return "must have six fields: minute, hour, day, month, weekday and year"
	}
	const day, weekday = 2, 4
	if (fields[day] == "?") == (fields[weekday] == "?") {
		return `must have "?" for either the day or the weekday`
	}
	for i, field := range fields {
		for part := range strings.SplitSeq(field, ",") {
			span, _, _ := strings.Cut(part, "/")
			for end := range strings.SplitSeq(span, "-") {
				if n, err := strconv.Atoi(end); err == nil && (n < cronRanges[i][0] || n > cronRanges[i][1]) {
					return "has a field outside its range: the weekday counts from 1, the hour to 23"
				}
			}
		}
	}
	return ""
}
