package refusals

import (
	"math"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// properties applies the rules of a resource's own service.
func (c *checker) properties(typeName string, p value.Value) {
	c.formats(typeName, p)
	c.choices(typeName, p)
	c.policies(typeName, p)
	service, kind, _ := strings.Cut(strings.TrimPrefix(typeName, "AWS::"), "::")
	switch service {
	case "EC2":
		c.ec2(kind, p)
	case "ElasticLoadBalancingV2":
		c.balancing(kind, p)
	case "Route53":
		c.route53(kind, p)
	case "IAM":
		c.iam(kind, p)
	case "Custom":
		c.require(p, "", "ServiceToken")
	}
	if check := typeRules[typeName]; check != nil {
		check(c, p)
	}
}

var typeRules = map[string]func(*checker, value.Value){
	"AWS::Lambda::Function":                       (*checker).function,
	"AWS::Lambda::EventSourceMapping":             (*checker).eventSource,
	"AWS::SQS::Queue":                             (*checker).queue,
	"AWS::SNS::Topic":                             func(c *checker, p value.Value) { c.fifo(p, "FifoTopic", "TopicName") },
	"AWS::SNS::Subscription":                      (*checker).subscription,
	"AWS::KMS::Key":                               (*checker).key,
	"AWS::EFS::FileSystem":                        (*checker).fileSystem,
	"AWS::S3::Bucket":                             (*checker).bucket,
	"AWS::DynamoDB::Table":                        (*checker).table,
	"AWS::RDS::DBInstance":                        (*checker).database,
	"AWS::RDS::DBCluster":                         (*checker).masterPassword,
	"AWS::ElastiCache::ReplicationGroup":          (*checker).replicationGroup,
	"AWS::ECS::TaskDefinition":                    (*checker).task,
	"AWS::ECS::Service":                           (*checker).taskService,
	"AWS::AutoScaling::AutoScalingGroup":          (*checker).scalingGroup,
	"AWS::AutoScaling::LaunchConfiguration":       (*checker).blockDevices,
	"AWS::ApplicationAutoScaling::ScalableTarget": func(c *checker, p value.Value) { c.notAbove(p, "MinCapacity", "MaxCapacity") },
	"AWS::CloudWatch::Alarm":                      (*checker).alarm,
	"AWS::CloudFront::Distribution":               (*checker).distribution,
	"AWS::Events::Rule":                           (*checker).eventRule,
	"AWS::Backup::BackupPlan":                     (*checker).backupPlan,
	"AWS::StepFunctions::StateMachine":            (*checker).stateMachine,
	"AWS::SecretsManager::Secret":                 func(c *checker, p value.Value) { c.atMostOne(p, "SecretString", "GenerateSecretString") },
	"AWS::CodeBuild::Project":                     func(c *checker, p value.Value) { c.roleByName(p, "ServiceRole") },
}

func (c *checker) iam(kind string, p value.Value) {
	c.eachText(p, "ManagedPolicyArns", isARN, "must be an ARN, such as arn:aws:iam::aws:policy/ReadOnlyAccess")
	c.Unique(p.Get("Policies"), "PolicyName")
	switch kind {
	case "Policy":
		c.atLeastOne(p, "Roles", "Users", "Groups")
	case "InstanceProfile":
		if len(slices.DeleteFunc(slices.Clone(p.Get("Roles").Items()), MayVanish)) > 1 {
			c.Field(p, "Roles", "must hold one role")
		}
	}
	c.eachText(p, "Roles", func(role string) bool { return !isARN(role) }, "must be the name of a role, not its ARN")
}

// roleByName reports the Ref of a role with a path: that gives its name alone, from which the service makes a wrong ARN.
func (c *checker) roleByName(p value.Value, key string) {
	path := text(c.declared(p.Get(key), "AWS::IAM::Role").Get("Properties", "Path"))
	if p.Get(key, "Ref").Defined() && path != "" && path != "/" {
		c.Field(p, key, "must be the Arn of a role that has a Path, not its name")
	}
}

// needsARN reports the Ref of a resource for which that is a name or a URL.
func (c *checker) needsARN(holder value.Value, key, typeName string) {
	if holder.Get(key, "Ref").Defined() && c.declared(holder.Get(key), typeName).Defined() {
		c.Field(holder, key, "must be the attribute Arn: a reference to a %s is not its ARN", typeName)
	}
}

// reservedVariables are set by Lambda itself.
var reservedVariables = strings.Fields(`_HANDLER _X_AMZN_TRACE_ID AWS_REGION AWS_DEFAULT_REGION AWS_EXECUTION_ENV AWS_ACCESS_KEY AWS_ACCESS_KEY_ID
	AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_LAMBDA_FUNCTION_NAME AWS_LAMBDA_FUNCTION_MEMORY_SIZE AWS_LAMBDA_FUNCTION_VERSION
	AWS_LAMBDA_LOG_GROUP_NAME AWS_LAMBDA_LOG_STREAM_NAME AWS_LAMBDA_RUNTIME_API LAMBDA_TASK_ROOT LAMBDA_RUNTIME_DIR`)

const maxEnvironmentBytes = 4096

func (c *checker) function(p value.Value) {
	code := p.Get("Code")
	c.needsARN(p, "Role", "AWS::IAM::Role")
	c.atMostOne(code, "ZipFile", "S3Bucket", "ImageUri")
	// Functions on managed instances have wider limits.
	if !p.Get("CapacityProviderConfig").Defined() {
		c.between(p, "Timeout", 1, 900)
		c.between(p, "MemorySize", 128, 10240)
	}
	switch {
	case is(p.Get("PackageType"), "Image"):
		c.forbid(p, "for an image", "Handler", "Runtime", "Layers")
	case c.given(code.Get("ImageUri")) && c.lacks(p, "PackageType"):
		c.Field(code, "ImageUri", "needs the PackageType Image")
	case c.given(code.Get("ZipFile")), c.given(code.Get("S3Bucket")):
		c.require(p, "for code in a zip file", "Handler", "Runtime")
	}
	if c.given(code.Get("S3Bucket")) {
		c.require(code, "beside S3Bucket", "S3Key")
	}
	if c.given(code.Get("ZipFile")) {
		c.matches(p, "Runtime", `^(nodejs|python)`, "Node.js or Python for inline code")
	}
	if len(p.Get("Layers").Items()) > 5 {
		c.Field(p, "Layers", "must hold at most 5")
	}
	if logging := p.Get("LoggingConfig"); is(logging.Get("LogFormat"), "Text") {
		c.forbid(logging, "for logs in the format Text", "ApplicationLogLevel", "SystemLogLevel")
	}
	if variables := p.Get("Environment", "Variables"); isPlain(variables) {
		if leastSize(variables) > maxEnvironmentBytes {
			c.In(variables, "must hold at most 4 KB")
		}
		for _, f := range variables.Fields() {
			if slices.Contains(reservedVariables, f.Key) {
				c.Key(variables, f, "is reserved: Lambda sets it")
			} else if !schema.Matches(`^[A-Za-z][A-Za-z0-9_]+$`, f.Key) {
				c.Key(variables, f, `is no valid name: it must be two or more letters, digits and "_", starting with a letter`)
			}
		}
	}
}

func (c *checker) eventSource(p value.Value) {
	from := p.Get("EventSourceArn")
	c.needsARN(p, "EventSourceArn", "AWS::SQS::Queue")
	switch {
	case c.declared(from, "AWS::SQS::Queue").Defined(), strings.Contains(text(from), ":sqs:"):
		c.forbid(p, "for a queue", "StartingPosition")
		if above(p.Get("BatchSize"), value.Number(10)) {
			c.require(p, "for batches of more than 10", "MaximumBatchingWindowInSeconds")
		}
	case c.declared(from, "AWS::Kinesis::Stream").Defined(), c.declared(from, "AWS::DynamoDB::Table").Defined():
		c.require(p, "for a stream", "StartingPosition")
	}
}

// fifo reports whether a queue or topic is sure to be a standard one.
func (c *checker) fifo(p value.Value, flag, nameKey string) (standard bool) {
	name := text(p.Get(nameKey))
	standard = c.lacks(p, flag) || is(p.Get(flag), "false")
	switch named := strings.HasSuffix(name, ".fifo"); {
	case name != "" && !named && is(p.Get(flag), "true"):
		c.Field(p, nameKey, `must end with ".fifo" where %s is true`, flag)
	case named && standard:
		c.Field(p, nameKey, `can end with ".fifo" only where %s is true`, flag)
	}
	if standard && is(p.Get("ContentBasedDeduplication"), "true") {
		c.Field(p, "ContentBasedDeduplication", "needs %s", flag)
	}
	return standard
}

func (c *checker) queue(p value.Value) {
	standard := c.fifo(p, "FifoQueue", "QueueName")
	if standard {
		c.forbid(p, "on a standard queue", "DeduplicationScope", "FifoThroughputLimit")
	}
	if is(p.Get("SqsManagedSseEnabled"), "true") {
		c.forbid(p, "together with SqsManagedSseEnabled", "KmsMasterKeyId")
	}
	redrive := p.Get("RedrivePolicy")
	c.require(redrive, "", "deadLetterTargetArn")
	c.needsARN(redrive, "deadLetterTargetArn", "AWS::SQS::Queue")
	if dead := c.declared(redrive.Get("deadLetterTargetArn"), "AWS::SQS::Queue"); dead.Defined() {
		flag := dead.Get("Properties", "FifoQueue")
		onlyThat := standard && is(flag, "true")
		onlyThis := is(p.Get("FifoQueue"), "true") && !flag.Defined()
		if onlyThat || onlyThis {
			c.Field(redrive, "deadLetterTargetArn", "must be a FIFO queue if, and only if, this one is")
		}
	}
}

func (c *checker) subscription(p value.Value) {
	switch protocol := p.Get("Protocol"); {
	case is(protocol, "sqs", "lambda", "firehose"):
		c.eachText(p, "Endpoint", isARN, "must be an ARN for this Protocol")
		c.needsARN(p, "Endpoint", "AWS::SQS::Queue")
		c.needsARN(p, "Endpoint", "AWS::Lambda::Function")
	case is(protocol, "http", "https"):
		c.matches(p, "Endpoint", `^(?i)`+text(protocol)+`://`, "a URL of that Protocol")
	}
	if is(p.Get("RawMessageDelivery"), "true") && is(p.Get("Protocol"), "lambda", "email", "email-json", "sms") {
		c.Field(p, "RawMessageDelivery", "cannot be set for this Protocol")
	}
}

func (c *checker) key(p value.Value) {
	if spec := text(p.Get("KeySpec")); spec != "" && spec != "SYMMETRIC_DEFAULT" && is(p.Get("EnableKeyRotation"), "true") {
		c.Field(p, "EnableKeyRotation", "needs the KeySpec SYMMETRIC_DEFAULT")
	}
}

func (c *checker) bucket(p value.Value) {
	eachAt(p, "BucketEncryption.ServerSideEncryptionConfiguration.*.ServerSideEncryptionByDefault.KMSMasterKeyID", func(holder value.Value, key string) {
		if is(holder.Get("SSEAlgorithm"), "AES256") {
			c.forbid(holder, "for the SSEAlgorithm AES256", key)
		}
	})
	versioning := p.Get("VersioningConfiguration")
	unversioned := c.lacks(p, "VersioningConfiguration") || is(versioning.Get("Status"), "Suspended")
	if unversioned {
		c.forbid(p, "unless versioning is enabled", "ReplicationConfiguration")
	}
	// A new bucket has its ACLs turned off.
	if acl := text(p.Get("AccessControl")); acl != "" && !is(p.Get("AccessControl"), "Private", "BucketOwnerFullControl", "BucketOwnerRead") {
		c.require(p, "for an AccessControl that grants anything", "OwnershipControls")
	}
	c.Unique(p.Get("LifecycleConfiguration", "Rules"), "Id")
	for _, rule := range plainItems(p.Get("LifecycleConfiguration", "Rules")) {
		c.atMostOne(rule, "ExpirationInDays", "ExpirationDate")
		c.atLeastOne(rule, "AbortIncompleteMultipartUpload", "ExpirationDate", "ExpirationInDays", "ExpiredObjectDeleteMarker", "Transition", "Transitions",
			"NoncurrentVersionExpiration", "NoncurrentVersionExpirationInDays", "NoncurrentVersionTransition", "NoncurrentVersionTransitions")
		for _, transition := range plainItems(rule.Get("Transitions")) {
			days := transition.Get("TransitionInDays")
			if is(transition.Get("StorageClass"), "STANDARD_IA", "ONEZONE_IA") && above(value.Number(30), days) {
				c.Field(transition, "TransitionInDays", "must be at least 30 for this storage class")
			}
			if above(days, rule.Get("ExpirationInDays")) {
				c.Field(transition, "TransitionInDays", "is after ExpirationInDays")
			}
		}
	}
}

func (c *checker) scalingGroup(p value.Value) {
	c.notAbove(p, "MinSize", "MaxSize")
	c.notAbove(p, "DesiredCapacity", "MaxSize")
	c.notAbove(p, "MinSize", "DesiredCapacity")
	c.exactlyOne(p, "LaunchTemplate", "LaunchConfigurationName", "MixedInstancesPolicy", "InstanceId")
}

func (c *checker) alarm(p value.Value) {
	c.atMostOne(p, "Statistic", "ExtendedStatistic")
	c.atMostOne(p, "MetricName", "Metrics")
	c.atMostOne(p, "Threshold", "ThresholdMetricId")
	if strings.HasSuffix(text(p.Get("ComparisonOperator")), "Threshold") {
		c.atLeastOne(p, "Threshold", "ThresholdMetricId")
	}
	c.notAbove(p, "DatapointsToAlarm", "EvaluationPeriods")
	c.oneOf(p, "Statistic", "SampleCount", "Average", "Sum", "Minimum", "Maximum")
	c.oneOf(p, "TreatMissingData", "breaching", "notBreaching", "ignore", "missing")
	c.oneOf(p, "ComparisonOperator", "GreaterThanOrEqualToThreshold", "GreaterThanThreshold", "LessThanThreshold", "LessThanOrEqualToThreshold",
		"LessThanLowerOrGreaterThanUpperThreshold", "LessThanLowerThreshold", "GreaterThanUpperThreshold")
	if c.given(p.Get("MetricName")) {
		c.require(p, "beside MetricName", "Namespace", "Period")
		c.atLeastOne(p, "Statistic", "ExtendedStatistic")
	}
	if n, known := number(p.Get("Period")); known && math.Mod(n, 60) != 0 && !is(p.Get("Period"), "10", "20", "30") {
		c.Field(p, "Period", "must be 10, 20, 30 or a multiple of 60")
	}
	for _, key := range []string{"AlarmActions", "OKActions", "InsufficientDataActions"} {
		c.eachText(p, key, isARN, "must be an ARN")
	}
}

func (c *checker) eventRule(p value.Value) {
	c.atLeastOne(p, "ScheduleExpression", "EventPattern")
	if bus := text(p.Get("EventBusName")); bus != "" && bus != "default" && !strings.HasSuffix(bus, "/default") {
		c.forbid(p, "on any bus but the default", "ScheduleExpression")
	}
	c.Unique(p.Get("Targets"), "Id")
	if len(plainItems(p.Get("Targets"))) > 5 {
		c.Field(p, "Targets", "must hold at most 5")
	}
	for _, target := range plainItems(p.Get("Targets")) {
		c.atMostOne(target, "Input", "InputPath", "InputTransformer")
		c.needsARN(target, "Arn", "AWS::Lambda::Function")
		c.needsARN(target, "Arn", "AWS::SQS::Queue")
	}
	if pattern := p.Get("EventPattern"); isPlain(pattern) {
		for _, f := range pattern.Fields() {
			if f.Value.Scalar() {
				c.Field(pattern, f.Key, "must be a list of the values to match")
			}
		}
	}
}

func (c *checker) backupPlan(p value.Value) {
	const leastColdDays = 90
	for _, rule := range plainItems(p.Get("BackupPlan", "BackupPlanRule")) {
		lifecycle := rule.Get("Lifecycle")
		cold, known := number(lifecycle.Get("MoveToColdStorageAfterDays"))
		if known && above(value.Number(cold+leastColdDays), lifecycle.Get("DeleteAfterDays")) {
			c.Field(lifecycle, "DeleteAfterDays", "must be at least %d days after the move to cold storage", leastColdDays)
		}
	}
}

func (c *checker) stateMachine(p value.Value) {
	c.needsARN(p, "RoleArn", "AWS::IAM::Role")
	c.exactlyOne(p, "Definition", "DefinitionString", "DefinitionS3Location")
	definition := p.Get("Definition")
	states := definition.Get("States")
	c.require(definition, "", "StartAt", "States")
	if !isPlain(states) {
		return
	}
	leadsToState := func(holder value.Value, key string) {
		if name := text(holder.Get(key)); name != "" && !states.Get(name).Defined() {
			c.Field(holder, key, "is not the name of a state")
		}
	}
	leadsToState(definition, "StartAt")
	for _, state := range states.Fields() {
		for _, path := range []string{"Next", "Default", "Choices.*.Next", "Catch.*.Next"} {
			eachAt(state.Value, path, leadsToState)
		}
		if is(state.Value.Get("Type"), "Task", "Pass", "Wait", "Parallel", "Map") {
			c.atLeastOne(state.Value, "Next", "End")
		}
	}
}
