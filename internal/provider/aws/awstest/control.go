package awstest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

type object = map[string]any

// getResource is Cloud Control: it replays a model, or makes one from moto's service APIs.
func (c *Cloud) getResource(r Request) reply {
	typeName := r.Form.Get("TypeName")
	id := r.Form.Get("Identifier")
	c.mu.Lock()
	model := cmp.Or(c.models[[2]string{typeName, id}], c.models[[2]string{typeName, "*"}])
	isReplayed := slices.ContainsFunc(slices.Collect(maps.Keys(c.models)), func(key [2]string) bool { return key[0] == typeName })
	c.mu.Unlock()
	read := map[string]func(*reader, string) object{
		"AWS::IAM::Role":          (*reader).role,
		"AWS::IAM::ManagedPolicy": (*reader).managedPolicy,
		"AWS::S3::Bucket":         (*reader).bucket,
		"AWS::EC2::SecurityGroup": (*reader).securityGroup,
		"AWS::SSM::Parameter":     (*reader).parameter,
		"AWS::SQS::Queue":         (*reader).queue,
		"AWS::SNS::Topic":         (*reader).topic,
		"AWS::Logs::LogGroup":     (*reader).logGroup,
		"AWS::Lambda::Function":   (*reader).function,
	}[typeName]
	switch {
	case r.Action != "GetResource":
		return failure(true, http.StatusBadRequest, "UnsupportedActionException", "the shim only reads")
	case model != "":
	case c.moto == nil, isReplayed && read == nil:
		return failure(true, http.StatusBadRequest, "ResourceNotFoundException", id+" was not found")
	case read == nil:
		return failure(true, http.StatusBadRequest, "UnsupportedActionException", "the shim cannot read "+typeName)
	default:
		from := &reader{Cloud: c}
		found := read(from, id)
		if from.missing {
			return failure(true, http.StatusBadRequest, "ResourceNotFoundException", id+" was not found")
		}
		model = encode(found)
	}
	return reply{
		status: http.StatusOK,
		body:   encode(object{"TypeName": typeName, "ResourceDescription": object{"Identifier": id, "Properties": model}}),
	}
}

// listResources lists the replayed models of a type, and moto's buckets and queues.
func (c *Cloud) listResources(r Request) reply {
	typeName := r.Form.Get("TypeName")
	found := []any{}
	from := &reader{Cloud: c}
	switch typeName {
	case "AWS::S3::Bucket":
		found = from.xml("s3", http.MethodGet, "/").each("Buckets", func(b element) any { return object{"Identifier": b.text("Name")} })
	case "AWS::SQS::Queue":
		var listed struct{ QueueUrls []string }
		from.json(&listed, "sqs", "ListQueues", object{})
		for _, address := range listed.QueueUrls {
			found = append(found, object{"Identifier": address})
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	for key := range c.models {
		if key[0] == typeName && key[1] != "*" {
			found = append(found, object{"Identifier": key[1]})
		}
	}
	return reply{status: http.StatusOK, body: encode(object{"TypeName": typeName, "ResourceDescriptions": found})}
}

func encode(v any) string {
	text, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(text)
}

// An element is any XML element.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// find returns the first element called name below e, or an empty one.
func (e element) find(name string) element {
	for level := e.Children; len(level) > 0; {
		var next []element
		for _, child := range level {
			if child.XMLName.Local == name {
				return child
			}
			next = append(next, child.Children...)
		}
		level = next
	}
	return element{}
}

func (e element) text(name string) string { return strings.TrimSpace(e.find(name).Text) }

// each returns f's result for every child of the element called name.
func (e element) each(name string, f func(element) any) []any {
	results := []any{}
	for _, child := range e.find(name).Children {
		results = append(results, f(child))
	}
	return results
}

func (e element) tags(name string) []any {
	return e.each(name, func(tag element) any {
		return object{"Key": tag.text("Key") + tag.text("key"), "Value": tag.text("Value") + tag.text("value")}
	})
}

func number(text string) int {
	n, _ := strconv.Atoi(text)
	return n
}

func policy(text string) (document any) {
	if plain, err := url.PathUnescape(text); err == nil {
		_ = json.Unmarshal([]byte(plain), &document) // what is no JSON is left out
	}
	return document
}

// A reader reads one resource. It is missing if the first request fails.
type reader struct {
	*Cloud
	asked, missing bool
}

func (r *reader) ask(service, action string, args ...string) []byte {
	text, err := r.Call(service, action, args...)
	if err != nil && !r.asked {
		r.missing = true
	}
	r.asked = true
	if err != nil {
		return nil
	}
	return []byte(text)
}

func (r *reader) xml(service, action string, args ...string) (e element) {
	_ = xml.Unmarshal(r.ask(service, action, args...), &e) // a failed request reads as empty
	return e
}

func (r *reader) json(into any, service, action string, in object) {
	_ = json.Unmarshal(r.ask(service, action, encode(in)), into) // likewise
}

func (r *reader) role(name string) object {
	by := "RoleName=" + name
	role := r.xml("iam", "GetRole", by)
	return object{
		"RoleName":                 name,
		"Arn":                      role.text("Arn"),
		"RoleId":                   role.text("RoleId"),
		"Path":                     role.text("Path"),
		"Description":              role.text("Description"),
		"MaxSessionDuration":       cmp.Or(number(role.text("MaxSessionDuration")), 3600),
		"Tags":                     role.tags("Tags"),
		"AssumeRolePolicyDocument": policy(role.text("AssumeRolePolicyDocument")),
		"PermissionsBoundary":      role.text("PermissionsBoundaryArn"),
		"ManagedPolicyArns":        r.xml("iam", "ListAttachedRolePolicies", by).each("AttachedPolicies", func(p element) any { return p.text("PolicyArn") }),
		"Policies": r.xml("iam", "ListRolePolicies", by).each("PolicyNames", func(p element) any {
			return object{
				"PolicyName":     p.Text,
				"PolicyDocument": policy(r.xml("iam", "GetRolePolicy", by, "PolicyName="+p.Text).text("PolicyDocument")),
			}
		}),
	}
}

func (r *reader) managedPolicy(arn string) object {
	by := "PolicyArn=" + arn
	p := r.xml("iam", "GetPolicy", by)
	return object{
		"PolicyArn": arn, "ManagedPolicyName": p.text("PolicyName"), "Path": p.text("Path"), "Description": p.text("Description"),
		"PolicyDocument": policy(r.xml("iam", "GetPolicyVersion", by, "VersionId="+p.text("DefaultVersionId")).text("Document")),
		"Roles":          r.xml("iam", "ListEntitiesForPolicy", by).each("PolicyRoles", func(role element) any { return role.text("RoleName") }),
	}
}

func (r *reader) bucket(name string) object {
	model := object{"BucketName": name, "Arn": "arn:aws:s3:::" + name}
	if status := r.xml("s3", http.MethodGet, "/"+name+"?versioning").text("Status"); status != "" {
		model["VersioningConfiguration"] = object{"Status": status}
	}
	model["Tags"] = r.xml("s3", http.MethodGet, "/"+name+"?tagging").tags("TagSet")
	return model
}

func (r *reader) securityGroup(id string) object {
	group := r.xml("ec2", "DescribeSecurityGroups", "GroupId.1="+id)
	rules := func(list, peer string) []any {
		all := []any{}
		for _, permission := range group.find(list).Children {
			add := func(property, field string, from element) {
				all = append(all, object{
					"IpProtocol":  permission.text("ipProtocol"),
					"FromPort":    number(cmp.Or(permission.text("fromPort"), "-1")),
					"ToPort":      number(cmp.Or(permission.text("toPort"), "-1")),
					property:      from.text(field),
					"Description": from.text("description"),
				})
			}
			for _, block := range permission.find("ipRanges").Children {
				add("CidrIp", "cidrIp", block)
			}
			for _, other := range permission.find("groups").Children {
				add(peer, "groupId", other)
			}
		}
		return all
	}
	return object{
		"Id":                   id,
		"GroupId":              id,
		"GroupName":            group.text("groupName"),
		"GroupDescription":     group.text("groupDescription"),
		"VpcId":                group.text("vpcId"),
		"SecurityGroupIngress": rules("ipPermissions", "SourceSecurityGroupId"),
		"SecurityGroupEgress":  rules("ipPermissionsEgress", "DestinationSecurityGroupId"),
		"Tags":                 group.tags("tagSet"),
	}
}

func (r *reader) parameter(name string) object {
	var found struct{ Parameter struct{ Type, Value string } }
	r.json(&found, "ssm", "GetParameter", object{"Name": name})
	var listed struct{ TagList []struct{ Key, Value string } }
	r.json(&listed, "ssm", "ListTagsForResource", object{"ResourceType": "Parameter", "ResourceId": name})
	tags := object{}
	for _, tag := range listed.TagList {
		tags[tag.Key] = tag.Value
	}
	return object{"Name": name, "Type": found.Parameter.Type, "Value": found.Parameter.Value, "DataType": "text", "Tags": tags}
}

func tagList(tags map[string]string) []any {
	list := []any{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		list = append(list, object{"Key": key, "Value": tags[key]})
	}
	return list
}

func (r *reader) queue(id string) object {
	// moto gives a queue's name as its physical ID, where AWS gives its URL.
	name := id[strings.LastIndexByte(id, '/')+1:]
	by := fmt.Sprintf("https://sqs.%s.amazonaws.com/%s/%s", r.region, r.Account, name)
	var found struct{ Attributes, Tags map[string]string }
	r.json(&found, "sqs", "GetQueueAttributes", object{"QueueUrl": by, "AttributeNames": []string{"All"}})
	r.json(&found, "sqs", "ListQueueTags", object{"QueueUrl": by})
	model := object{
		"QueueUrl": by, "QueueName": name, "Arn": found.Attributes["QueueArn"], "Tags": tagList(found.Tags),
		"RedrivePolicy": policy(found.Attributes["RedrivePolicy"]),
	}
	for _, attribute := range []string{
		"DelaySeconds", "MaximumMessageSize", "MessageRetentionPeriod", "ReceiveMessageWaitTimeSeconds",
		"VisibilityTimeout",
	} {
		model[attribute] = number(found.Attributes[attribute])
	}
	return model
}

func (r *reader) topic(arn string) object {
	model := object{"TopicArn": arn, "TopicName": arn[strings.LastIndexByte(arn, ':')+1:]}
	for _, attribute := range r.xml("sns", "GetTopicAttributes", "TopicArn="+arn).find("Attributes").Children {
		if attribute.text("key") == "DisplayName" {
			model["DisplayName"] = attribute.text("value")
		}
	}
	model["Tags"] = r.xml("sns", "ListTagsForResource", "ResourceArn="+arn).tags("Tags")
	return model
}

func (r *reader) function(name string) object {
	var found struct {
		Configuration struct {
			FunctionArn, Handler, Role, Runtime string
			Timeout                             int
			Environment                         object
		}
		Tags map[string]string
	}
	_ = json.Unmarshal(r.ask("lambda", http.MethodGet, "/2015-03-31/functions/"+name), &found) // a failed request reads as missing
	f := found.Configuration
	return object{
		"FunctionName": name, "Arn": f.FunctionArn, "Handler": f.Handler, "Role": f.Role, "Runtime": f.Runtime,
		"Timeout": f.Timeout, "Environment": f.Environment, "Tags": tagList(found.Tags),
	}
}

func (r *reader) logGroup(name string) object {
	var found struct {
		LogGroups []struct {
			LogGroupName, Arn string
			RetentionInDays   *int
		}
		Tags map[string]string
	}
	r.json(&found, "logs", "ListTagsLogGroup", object{"logGroupName": name})
	r.json(&found, "logs", "DescribeLogGroups", object{"logGroupNamePrefix": name})
	for _, group := range found.LogGroups {
		if group.LogGroupName == name {
			return object{
				"LogGroupName":    name,
				"Arn":             group.Arn,
				"RetentionInDays": group.RetentionInDays,
				"Tags":            tagList(found.Tags),
			}
		}
	}
	r.missing = true
	return nil
}
