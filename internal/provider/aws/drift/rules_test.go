package drift

import (
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/catalog"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// A pair is a rule: a live model that must be quiet, and one like it that must not be.
type pair struct{ rule, typeName, declared, quiet, loud string }

func (p pair) kinds(t *testing.T, live string) (kinds []plan.Kind) {
	t.Helper()
	json := func(text string) string { return "{" + strings.ReplaceAll(text, "'", `"`) + "}" }
	for _, f := range Compare(Resource{
		Type: catalog.Lookup("AWS::" + p.typeName), PhysicalID: "own-name", StackTags: map[string]string{"cost": "7"},
		Declared: new(template.Scope).Resolve(parse(t, json(p.declared))), Live: parse(t, json(live)),
	}) {
		if f.Kind != plan.Unverifiable {
			kinds = append(kinds, f.Kind)
		}
	}
	return kinds
}

func check(t *testing.T, found func(plan.Kind) bool, pairs []pair) {
	for _, p := range pairs {
		if kinds := p.kinds(t, p.quiet); len(kinds) > 0 {
			t.Errorf("%s: %s gives %v", p.rule, p.quiet, kinds)
		}
		if kinds := p.kinds(t, p.loud); !slices.ContainsFunc(kinds, found) {
			t.Errorf("%s: hides %s, giving %v", p.rule, p.loud, kinds)
		}
	}
}

func TestNoRuleHidesARealChange(t *testing.T) {
	policy := func(statements string) string { return `'PolicyDocument':{'Statement':` + statements + `}` }
	rule := func(fields string) string { return `'SecurityGroupIngress':[{` + fields + `}]` }
	check(t, plan.Kind.Updates, []pair{
		{"numbers as text", "SQS::Queue", `'DelaySeconds':'5'`, `'DelaySeconds':5`, `'DelaySeconds':50`},
		{"booleans as text", "SQS::Queue", `'SqsManagedSseEnabled':'True'`, `'SqsManagedSseEnabled':true`, `'SqsManagedSseEnabled':false`},
		{"a host within its network", "Acme::Link::Peer", `'PeerAddress':'FD00::5/64'`, `'PeerAddress':'fd00::5/64'`, `'PeerAddress':'fd00::9/64'`},
		{"a format with variables", "Acme::Web::Log", `'Format':'$context.requestId'`, `'Format':'$context.requestId'`, `'Format':'$context.requestid'`},
		{"an object's key is no file", "Acme::Web::Page", `'ObjectKey':'prod'`, `'ObjectKey':'prod'`, `'ObjectKey':'cHJvZA=='`},
		{"off is left out", "SQS::Queue", `'ContentBasedDeduplication':false`, ``, `'ContentBasedDeduplication':true`},
		{"a setting is removed", "Logs::LogGroup", `'RetentionInDays':7`, `'RetentionInDays':7`, ``},
		{"create-only is left out", "Logs::LogGroup", `'LogGroupName':'a'`, ``, `'LogGroupName':'b'`},
		{"write-only", "Lambda::Function", `'Code':{'ZipFile':'x'},'Handler':'h'`, `'Handler':'h'`, `'Handler':'i'`},
		{"instructions", "Glue::Job", `'ForceUpdate':true,'Role':'r'`, `'Role':'r'`, ``},
		{"masked", "Glue::Job", `'Role':'r'`, `'Role':'****'`, `'Role':'*'`},
		{"question marks", "SNS::Topic", `'DisplayName':'é1'`, `'DisplayName':'?1'`, `'DisplayName':'?2'`},
		{"JSON as text", "SQS::Queue", `'RedrivePolicy':'{\'n\':3}'`, `'RedrivePolicy':{'n':'3'}`, `'RedrivePolicy':{'n':4}`},
		{"order in a document", "CloudWatch::Dashboard", `'DashboardBody':'{\'a\':[1,2]}'`, `'DashboardBody':'{ \'a\': [1, 2] }'`, `'DashboardBody':'{\'a\':[2,1]}'`},
		{"YAML", "SSM::Document", `'Content':{'a':1}`, `'Content':'a: 1'`, `'Content':'a: 2'`},
		{"sets", "Lambda::Function", `'VpcConfig':{'SubnetIds':['a','b']}`, `'VpcConfig':{'SubnetIds':['b','a']}`, `'VpcConfig':{'SubnetIds':['b','a','c']}`},
		{"layers", "Lambda::Function", `'Layers':['a','b']`, `'Layers':['a','b']`, `'Layers':['b','a']`},
		{"one for a list", "IAM::Role", `'ManagedPolicyArns':['a']`, `'ManagedPolicyArns':'a'`, `'ManagedPolicyArns':'b'`},
		{"tags", "SNS::Topic", `'Tags':[{'Key':'a','Value':'x'}]`, `'Tags':[{'Key':'aws:b','Value':'1'},{'Key':'a','Value':'x'}]`, `'Tags':[{'Key':'a','Value':'X'}]`},
		{"tags in another shape", "SSM::Parameter", `'Tags':{'a':'x'}`, `'Tags':[{'Key':'a','Value':'x'}]`, `'Tags':[{'Key':'a','Value':'y'}]`},
		{"a user's keys", "Lambda::Function", `'Environment':{'Variables':{'Type':'a'}}`, `'Environment':{'Variables':{'Type':'a'}}`, `'Environment':{'Variables':{'Type':'A'}}`},
		{"statements", "IAM::ManagedPolicy", policy(`[{'Sid':'a','Action':'s3:Get'},{'Sid':'b','Action':['x','y']}]`),
			policy(`[{'Sid':'b','Action':['y','x']},{'Sid':'a','Action':['S3:get']}]`), policy(`[{'Sid':'a','Action':['x','y']},{'Sid':'b','Action':'s3:Get'}]`)},
		{"an added statement", "IAM::ManagedPolicy", policy(`{'Action':'x'}`), policy(`[{'Sid':'','Action':'x'}]`), policy(`[{'Action':'x'},{'Action':'*'}]`)},
		{"an added condition", "IAM::ManagedPolicy", policy(`[{'Action':'x'}]`), policy(`[{'Action':'x','Condition':{}}]`), policy(`[{'Action':'x','Condition':{'Bool':{'k':'false'}}}]`)},
		{"a removed condition", "IAM::ManagedPolicy", policy(`[{'Condition':{'Bool':{'k':false}}}]`), policy(`[{'Condition':{'Bool':{'k':'false'}}}]`), policy(`[{'Action':[]}]`)},
		{"accounts", "S3::BucketPolicy", policy(`[{'Principal':{'AWS':'111111111111'}}]`),
			policy(`[{'Principal':{'AWS':'arn:aws:iam::111111111111:root'}}]`), policy(`[{'Principal':{'AWS':'arn:aws:iam::222222222222:root'}}]`)},
		{"everyone", "S3::BucketPolicy", policy(`[{'Principal':'*'}]`), policy(`[{'Principal':{'AWS':'*'}}]`), policy(`[{'Principal':{'Service':'*'}}]`)},
		{"unknown members", "S3::BucketPolicy", policy(`[{'Resource':['a',{'Ref':'x'}]}]`), policy(`[{'Resource':['b','a']}]`), policy(`[{'Resource':['a','b','*']}]`)},
		{"rules", "EC2::SecurityGroup", rule(`'IpProtocol':'6','FromPort':'22','ToPort':22,'CidrIp':'10.0.0.1/8'`),
			rule(`'IpProtocol':'tcp','FromPort':22,'ToPort':22,'CidrIp':'10.0.0.0/8'`), rule(`'IpProtocol':'tcp','FromPort':22,'ToPort':23,'CidrIp':'10.0.0.0/8'`)},
		{"rules without ports", "EC2::SecurityGroup", rule(`'IpProtocol':'-1','FromPort':0,'ToPort':65535,'CidrIp':'10.0.0.0/8'`),
			rule(`'IpProtocol':'-1','FromPort':-1,'ToPort':-1,'CidrIp':'10.0.0.0/8'`), rule(`'IpProtocol':'-1','CidrIp':'0.0.0.0/0'`)},
		{"folded names", "RDS::DBInstance", `'DBParameterGroupName':'Main'`, `'DBParameterGroupName':'main'`, `'DBParameterGroupName':'main2'`},
		{"free text keeps its case", "SNS::Topic", `'DisplayName':'Main'`, `'DisplayName':'Main'`, `'DisplayName':'main'`},
		{"a policy in text", "ECR::Repository", `'LifecyclePolicy':{'LifecyclePolicyText':'{ \'a\': 1 }'}`,
			`'LifecyclePolicy':{'LifecyclePolicyText':'{\'a\':1}'}`, `'LifecyclePolicy':{'LifecyclePolicyText':'{\'a\':2}'}`},
		{"networks", "EC2::Route", `'DestinationCidrBlock':'10.0.0.5/24'`, `'DestinationCidrBlock':'10.0.0.0/24'`, `'DestinationCidrBlock':'10.0.1.0/24'`},
		{"a name or its ARN", "Glue::Job", `'Role':'etl'`, `'Role':'arn:aws:iam::1:role/etl'`, `'Role':'arn:aws:iam::1:role/old-etl'`},
		{"two ARNs", "Glue::Job", `'Role':'arn:aws:iam::1:role/etl'`, `'Role':'etl'`, `'Role':'arn:aws:iam::2:role/etl'`},
		{"a default is left out", "Lambda::Function", `'Timeout':3`, ``, `'Timeout':4`},
		{"what the service picks is not left out", "EKS::Addon", `'AddonVersion':'1'`, `'AddonVersion':'1'`, ``},
		{"base64", "EC2::Instance", `'UserData':'aGk='`, `'UserData':'hi'`, `'UserData':'ho'`},
		{"secret ARNs", "Glue::Job", `'Role':'db'`, `'Role':'arn:aws:secretsmanager:r:1:secret:db-AbCdEf'`, `'Role':'arn:aws:secretsmanager:r:1:secret:db2-AbCdEf'`},
		{"qualified", "IAM::OIDCProvider", `'Url':'https://a.example'`, `'Url':'a.example'`, `'Url':'b.example'`},
		{"key aliases", "SQS::Queue", `'KmsMasterKeyId':'alias/a'`, `'KmsMasterKeyId':'arn:aws:kms:r:1:key/k'`, `'KmsMasterKeyId':'alias/b'`},
		{"short versions", "RDS::DBInstance", `'EngineVersion':'8.0'`, `'EngineVersion':'8.0.45'`, `'EngineVersion':'8.4.1'`},
		{"minor upgrades", "RDS::DBInstance", `'EngineVersion':'15.4','AutoMinorVersionUpgrade':true`,
			`'EngineVersion':'15.7','AutoMinorVersionUpgrade':true`, `'EngineVersion':'16.1','AutoMinorVersionUpgrade':true`},
		{"no minor upgrades", "RDS::DBInstance", `'EngineVersion':'8.0.3','AutoMinorVersionUpgrade':false`, `'EngineVersion':'8.0.3'`, `'EngineVersion':'8.0.35'`},
		{"host names", "Route53Resolver::ResolverRule", `'DomainName':'A.example'`, `'DomainName':'a.example.'`, `'DomainName':'b.example.'`},
		{"log groups", "CloudTrail::Trail", `'CloudWatchLogsLogGroupArn':'arn:aws:logs:r:1:log-group:a'`,
			`'CloudWatchLogsLogGroupArn':'arn:aws:logs:r:1:log-group:a:*'`, `'CloudWatchLogsLogGroupArn':'arn:aws:logs:r:1:log-group:b:*'`},
		{"locations", "Glue::Job", `'LogUri':'s3://a/b'`, `'LogUri':'s3://a/b/'`, `'LogUri':'s3://a/c/'`},
		{"instants", "Scheduler::Schedule", `'StartDate':'2030-01-01T01:00:00+01:00'`, `'StartDate':'2030-01-01T00:00:00.000Z'`, `'StartDate':'2030-01-01T01:00:00Z'`},
		{"rates", "Events::Rule", `'ScheduleExpression':'rate(60 minutes)'`, `'ScheduleExpression':'rate(1 hour)'`, `'ScheduleExpression':'rate(1 day)'`},
		{"database switches", "RDS::DBParameterGroup", `'Parameters':{'slow_query_log':'ON'}`, `'Parameters':{'slow_query_log':'1'}`, `'Parameters':{'slow_query_log':'0'}`},
		{"transforms", "Lambda::EventSourceMapping", `'StartingPositionTimestamp':5`, `'StartingPositionTimestamp':5000`, `'StartingPositionTimestamp':6000`},
		{"transforms that are patterns", "CodeDeploy::DeploymentGroup", `'Deployment':{'Description':'d'}`,
			`'Deployment':{'Description':'[CFN-ABCD1234] d'}`, `'Deployment':{'Description':'[CFN-ABCD1234] e'}`},
		{"prices", "EC2::SpotFleet", `'SpotPrice':'0.05'`, `'SpotPrice':'0.050000'`, `'SpotPrice':'0.500000'`},
		{"ranges of one port", "Glue::Job", `'PortRange':'80'`, `'PortRange':'80-80'`, `'PortRange':'80-81'`},
		{"durations", "SSO::PermissionSet", `'SessionDuration':'PT60M'`, `'SessionDuration':'PT1H'`, `'SessionDuration':'PT1H1M'`},
		{"the latest code", "Glue::Job", `'Role':'arn:aws:lambda:r:1:function:f'`, `'Role':'arn:aws:lambda:r:1:function:f:$LATEST'`, `'Role':'arn:aws:lambda:r:1:function:f:2'`},
		{"the latest image", "Glue::Job", `'Image':'nginx'`, `'Image':'nginx:latest'`, `'Image':'nginx:1'`},
		{"IDs with commas", "Glue::Job", `'Subnets':'subnet-a, subnet-b'`, `'Subnets':'subnet-b,subnet-a'`, `'Subnets':'subnet-b,subnet-c'`},
		{"line ends", "Glue::Job", `'Script':'a\r\nb'`, `'Script':'a\nb'`, `'Script':'a b'`},
		{"keywords", "Glue::Job", `'LogLevel':'info'`, `'LogLevel':'INFO'`, `'LogLevel':'WARN'`},
		{"mail addresses", "Glue::Job", `'Email':'Ops@example.com'`, `'Email':'ops@example.com'`, `'Email':'dev@example.com'`},
		{"ARNs in lower case", "Glue::Job", `'Role':'arn:aws:rds:r:1:db:Main','LogUri':'arn:aws:s3:::b/Main'`,
			`'Role':'arn:aws:rds:r:1:db:main','LogUri':'arn:aws:s3:::b/Main'`, `'Role':'arn:aws:rds:r:1:db:main','LogUri':'arn:aws:s3:::b/main'`},
		{"empty choices", "WAFv2::WebACL", `'DefaultAction':{'Block':{}}`, `'DefaultAction':{'Block':{}}`, `'DefaultAction':{'Allow':{}}`},
		{"forwarding", "ElasticLoadBalancingV2::Listener", `'DefaultActions':[{'TargetGroupArn':'t-1'}]`,
			`'DefaultActions':[{'ForwardConfig':{'TargetGroups':[{'TargetGroupArn':'t-1','Weight':1}]}}]`, `'DefaultActions':[{'ForwardConfig':{'TargetGroups':[{'TargetGroupArn':'t-2'}]}}]`},
		{"a default counts only where source is silent", "Lambda::Function", `'MemorySize':256`, `'MemorySize':256,'Timeout':3`, `'MemorySize':128`},
	})
}

func TestFreeTextIsComparedExactly(t *testing.T) {
	for _, texts := range [][2]string{
		{"10.0.0.5/24", "10.0.0.9/24"}, {"prod", "cHJvZA=="}, {"1.2", "1.2.0"}, {"1", "1.0"}, {"a", "a "}, {`a\r\nb`, `a\nb`}, {"PT60M", "PT1H"},
		{"etl", "arn:aws:iam::1:role/etl"}, {"2030-01-01", "2030-01-01T00:00:00Z"}, {"sg-a,sg-b", "sg-b,sg-a"}, {`{\'a\':1}`, `{\'a\': 1,\'b\':false}`},
		{"a", "***"}, {"A.example", "a.example"},
	} {
		for name, typeName := range map[string]string{"Value": "SSM::Parameter", "Description": "IAM::Role"} {
			declared := "'" + name + "':'" + texts[0] + "'"
			check(t, plan.Kind.Updates, []pair{{name, typeName, declared, declared, "'" + name + "':'" + texts[1] + "'"}})
		}
	}
}

func TestNoDefaultHidesWhatWasSetByHand(t *testing.T) {
	check(t, func(k plan.Kind) bool { return k == plan.Unclaimed }, []pair{
		{"encryption is on", "SQS::Queue", ``, `'SqsManagedSseEnabled':true`, `'SqsManagedSseEnabled':false`},
		{"unless a key does it", "SQS::Queue", `'KmsMasterKeyId':'k'`, `'KmsMasterKeyId':'k','SqsManagedSseEnabled':false`, `'KmsMasterKeyId':'k','SqsManagedSseEnabled':true`},
		{"words are no switch", "IAM::Role", ``, `'Description':''`, `'Description':'none'`},
		{"listed defaults", "Lambda::Function", ``, `'Timeout':3`, `'Timeout':30`},
		{"off is quiet", "SQS::Queue", ``, `'ContentBasedDeduplication':false`, `'ContentBasedDeduplication':true`},
		{"off is loud where the default is on", "S3::Bucket", ``, `'PublicAccessBlockConfiguration':{'BlockPublicAcls':true}`, `'PublicAccessBlockConfiguration':{'BlockPublicAcls':false}`},
		{"zero can be a setting", "Lambda::Function", ``, ``, `'ReservedConcurrentExecutions':0`},
		{"states", "Events::Rule", ``, `'State':'ENABLED'`, `'State':'DISABLED'`},
		{"features that are off", "DynamoDB::Table", ``, `'TimeToLiveSpecification':{'Enabled':false,'AttributeName':'t'}`, `'TimeToLiveSpecification':{'Enabled':true,'AttributeName':'t'}`},
		{"stack tags", "SNS::Topic", ``, `'Tags':[{'Key':'cost','Value':'7'}]`, `'Tags':[{'Key':'cost','Value':'8'}]`},
		{"empty tags", "SNS::Topic", ``, `'Tags':[]`, `'Tags':[{'Key':'a','Value':'false'}]`},
		{"own name", "Lambda::Function", ``, `'LoggingConfig':{'LogGroup':'/aws/lambda/own-name'}`, `'LoggingConfig':{'LogGroup':'/elsewhere'}`},
		{"managed keys", "SNS::Topic", ``, `'KmsMasterKeyId':'alias/aws/sns'`, `'KmsMasterKeyId':'alias/mine'`},
		{"mirrors", "ElasticLoadBalancingV2::LoadBalancer", `'Subnets':['s-1']`, `'Subnets':['s-1'],'SubnetMappings':[{'SubnetId':'s-1'}]`, `'Subnets':['s-1'],'SubnetMappings':[{'SubnetId':'s-2'}]`},
		{"settings", "ElasticLoadBalancingV2::LoadBalancer", ``,
			`'LoadBalancerAttributes':[{'Key':'idle_timeout.timeout_seconds','Value':'60'}]`, `'LoadBalancerAttributes':[{'Key':'idle_timeout.timeout_seconds','Value':'61'}]`},
		{"the default group", "RDS::DBInstance", ``, `'VPCSecurityGroups':['sg-1']`, `'VPCSecurityGroups':['sg-1','sg-2']`},
		{"default egress", "EC2::SecurityGroup", ``, `'SecurityGroupEgress':[{'IpProtocol':'-1','CidrIp':'0.0.0.0/0'}]`, `'SecurityGroupEgress':[{'IpProtocol':'-1','CidrIp':'10.0.0.0/8'}]`},
		{"root volumes", "EC2::Instance", ``, `'Volumes':[{'Device':'/dev/xvda','VolumeId':'v'}]`, `'Volumes':[{'Device':'/dev/sdf','VolumeId':'v'}]`},
		{"a user's key like a service's", "Lambda::Function", ``, `'Environment':{'Variables':{}}`, `'Environment':{'Variables':{'Timeout':'3'}}`},
		{"additions to a document", "CloudWatch::Dashboard", `'DashboardBody':'{\'a\':1}'`, `'DashboardBody':'{\'a\':1,\'b\':false}'`, `'DashboardBody':'{\'a\':1,\'b\':2}'`},
	})
}

func TestDefaultsAreSortedAndParse(t *testing.T) {
	if !slices.IsSorted(slices.Collect(defaults.Keys())) {
		t.Error("defaults.tsv is not sorted")
	}
	for row := range defaults.Rows() {
		for _, text := range strings.Split(string(row), "\t")[2:] {
			if text != "*" {
				parse(t, text)
			}
		}
	}
}
