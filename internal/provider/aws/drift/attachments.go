package drift

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// An Attachment is something that one resource adds to the model of another.
type Attachment struct {
	// Type and Target are the other resource's type, and its name or ARN.
	Type, Target string
	Property     string
	// Element is the part that is added to a list, or enough of it to tell. Undefined, it is the whole property.
	Element value.Value
}

// To reports whether a is an attachment to the given resource.
func (a Attachment) To(typeName, physicalID string) bool {
	sameResource := a.Target == physicalID || eitherNamesARN(a.Target, physicalID)
	return a.Type == typeName && sameResource
}

// An attacher says what resources of some types add to those that one of their properties names.
type attacher struct {
	from, via, to, property string
	// element lists the properties that the added element shares, as theirs or theirs=ours.
	// "." is the attacher's own physical ID, and "*" all that it declares.
	element string
}

var attachers = [...]attacher{
	{"EC2::SecurityGroupIngress", "GroupId", "EC2::SecurityGroup", "SecurityGroupIngress", "*"},
	{"EC2::SecurityGroupEgress", "GroupId", "EC2::SecurityGroup", "SecurityGroupEgress", "*"},
	{"IAM::Policy", "Roles", "IAM::Role", "Policies", "PolicyName"},
	{"IAM::Policy", "Users", "IAM::User", "Policies", "PolicyName"},
	{"IAM::Policy", "Groups", "IAM::Group", "Policies", "PolicyName"},
	{"IAM::RolePolicy", "RoleName", "IAM::Role", "Policies", "PolicyName"},
	{"IAM::UserPolicy", "UserName", "IAM::User", "Policies", "PolicyName"},
	{"IAM::GroupPolicy", "GroupName", "IAM::Group", "Policies", "PolicyName"},
	{"IAM::ManagedPolicy", "Roles", "IAM::Role", "ManagedPolicyArns", "."},
	{"IAM::ManagedPolicy", "Users", "IAM::User", "ManagedPolicyArns", "."},
	{"IAM::ManagedPolicy", "Groups", "IAM::Group", "ManagedPolicyArns", "."},
	{"IAM::Role", "ManagedPolicyArns", "IAM::ManagedPolicy", "Roles", "."},
	{"IAM::User", "ManagedPolicyArns", "IAM::ManagedPolicy", "Users", "."},
	{"IAM::Group", "ManagedPolicyArns", "IAM::ManagedPolicy", "Groups", "."},
	{"IAM::UserToGroupAddition", "Users", "IAM::User", "Groups", "=GroupName"},
	{"SNS::Subscription", "TopicArn", "SNS::Topic", "Subscription", "Protocol Endpoint"},
	{
		"AutoScaling::LifecycleHook", "AutoScalingGroupName", "AutoScaling::AutoScalingGroup",
		"LifecycleHookSpecificationList", "LifecycleHookName=.",
	},
	{"EC2::VolumeAttachment", "InstanceId", "EC2::Instance", "Volumes", "Device"},
	{"EC2::VolumeAttachment", "InstanceId", "EC2::Instance", "BlockDeviceMappings", "DeviceName=Device"},
	{"EC2::NetworkInterfaceAttachment", "InstanceId", "EC2::Instance", "NetworkInterfaces", "DeviceIndex"},
	{"EC2::EIPAssociation", "EIP", "EC2::EIP", "InstanceId", ""},
	{"EC2::SubnetCidrBlock", "SubnetId", "EC2::Subnet", "Ipv6CidrBlock", ""},
	{"ECS::ClusterCapacityProviderAssociations", "Cluster", "ECS::Cluster", "CapacityProviders", ""},
	{"ECS::ClusterCapacityProviderAssociations", "Cluster", "ECS::Cluster", "DefaultCapacityProviderStrategy", ""},
	{
		"ElasticLoadBalancingV2::ListenerCertificate", "ListenerArn", "ElasticLoadBalancingV2::Listener",
		"Certificates", "=Certificates",
	},
	{"Events::EventBusPolicy", "EventBusName", "Events::EventBus", "Policy", ""},
	{"Kinesis::ResourcePolicy", "ResourceArn", "Kinesis::Stream", "ResourcePolicy", ""},
	{"Logs::ResourcePolicy", "ResourceArn", "Logs::LogGroup", "ResourcePolicyDocument", ""},
	{"Custom::S3BucketNotifications", "BucketName", "S3::Bucket", "NotificationConfiguration", ""},
}

// Attaches reports whether resources of a type add anything to others.
func Attaches(typeName string) bool {
	return slices.ContainsFunc(attachers[:], func(a attacher) bool { return a.from == strings.TrimPrefix(typeName, "AWS::") })
}

// Attachable reports whether other resources can add to a property.
func Attachable(typeName, property string) bool {
	return slices.ContainsFunc(attachers[:], func(a attacher) bool { return "AWS::"+a.to == typeName && a.property == property })
}

// Attachments returns what a resource with these resolved properties adds to others.
func Attachments(typeName, physicalID string, properties value.Value) []Attachment {
	var found []Attachment
	for _, a := range attachers {
		if a.from != strings.TrimPrefix(typeName, "AWS::") {
			continue
		}
		for _, target := range asList(properties.Get(a.via)) {
			for _, element := range asList(a.added(physicalID, properties)) {
				found = append(found, Attachment{
					Type:     "AWS::" + a.to,
					Target:   target.Str(),
					Property: a.property,
					Element:  element,
				})
			}
		}
	}
	return found
}

func (a attacher) added(physicalID string, properties value.Value) value.Value {
	switch {
	case a.element == "":
		return value.Value{}
	case a.element == ".":
		return value.String(physicalID)
	case a.element == "*":
		return properties
	case a.element[0] == '=':
		return properties.Get(a.element[1:])
	}
	element := &value.Object{}
	for field := range strings.FieldsSeq(a.element) {
		theirs, ours, renamed := strings.Cut(field, "=")
		switch {
		case ours == ".":
			element.Set(theirs, value.String(physicalID))
		case renamed:
			element.Set(theirs, properties.Get(ours))
		default:
			element.Set(theirs, properties.Get(theirs))
		}
	}
	return value.Value{Data: element}
}

// attached reports whether another resource put the undeclared value at n there.
func (c comparer) attached(n plan.Node) bool {
	return slices.ContainsFunc(c.Attached, func(a Attachment) bool {
		switch {
		case a.Property != n.Path[0].Key:
			return false
		case !a.Element.Defined():
			return true
		case len(n.Path) != 2:
			return false
		case c.isRuleList(n.Path[:1]) && ruleKey(a.Element) != "":
			return ruleKey(a.Element) == ruleKey(n.Live)
		case !a.Element.Container():
			return a.Element.Text() == n.Live.Text()
		}
		// What could not be resolved rules nothing out.
		return !slices.ContainsFunc(a.Element.Fields(), func(f value.Field) bool {
			return f.Key != "GroupId" && f.Value.Text() != "" && f.Value.Text() != n.Live.Get(f.Key).Text()
		})
	})
}
