package awstest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// gaps is the state of what the shim does in moto's place.
type gaps struct {
	script
	// originals are the templates as they were received, by those that moto was given.
	originals map[string]string
	// reverting means that the last change set is drift-aware.
	reverting bool
	stackName string
	nonce     int
}

// A script is what a test has told CloudFormation to say.
type script struct {
	status, endStatus string
	endEvents         []Event
	events            string
	replacements      map[string]string
}

// An Event is one that a resource reports during an operation.
type Event struct{ LogicalID, Status, Reason string }

// Stick makes every stack report a status.
func (c *Cloud) Stick(status string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.status = status
}

// End makes the next operation report events and end in a status. moto carries it out all the same.
func (c *Cloud) End(status string, events ...Event) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.endStatus = status
	c.endEvents = events
}

// Replace makes change sets say True or Conditional of the replacement of a resource that they modify.
func (c *Cloud) Replace(logicalID, replacement string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.replacements = map[string]string{logicalID: replacement}
}

func (c *Cloud) cloudFormation(r Request) reply {
	answer, seeded := c.fromSeeds(r)
	if !seeded {
		form := maps.Clone(r.Form)
		if r.Action == "CreateChangeSet" {
			form["TemplateBody"] = []string{c.noteChangeSet(r)}
			if form.Get("TemplateBody") == "" {
				form.Del("TemplateBody")
			}
		}
		if r.Action == "DeleteStack" {
			c.detachPolicies(form.Get("StackName"))
		}
		answer = c.query("cloudformation", form)
	}
	if answer.status != http.StatusOK {
		return answer
	}
	if r.Action == "ExecuteChangeSet" {
		c.settle()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch r.Action {
	case "ExecuteChangeSet", "DeleteStack":
		for i, e := range c.endEvents {
			event := tag(
				"EventId", fmt.Sprint("scripted-", c.nonce, "-", i),
				"LogicalResourceId", e.LogicalID,
				"PhysicalResourceId", e.LogicalID+"-id",
				"ResourceStatus", e.Status,
				"ResourceStatusReason", e.Reason,
				"Timestamp", time.Now().UTC().Add(time.Duration(i)*time.Second).Format(time.RFC3339))
			c.events = "<member>" + event + "</member>" + c.events
		}
		c.status = cmp.Or(c.endStatus, c.status)
		c.endStatus = ""
		c.endEvents = nil
	case "DescribeStacks":
		if c.status != "" {
			answer.body = regexp.MustCompile(`<StackStatus>\w+`).ReplaceAllString(answer.body, "<StackStatus>"+c.status)
		}
	case "GetTemplate":
		var e element
		if xml.Unmarshal([]byte(answer.body), &e) == nil && c.originals[e.text("TemplateBody")] != "" {
			answer = result(r.Action, tag("TemplateBody", c.originals[e.text("TemplateBody")]))
		}
	case "DescribeStackEvents":
		answer.body = strings.Replace(answer.body, "<StackEvents>", "<StackEvents>"+c.events, 1)
	case "DescribeChangeSet":
		for id, replacement := range c.replacements {
			answer.body = strings.Replace(answer.body, tag("LogicalResourceId", id), tag("LogicalResourceId", id, "Replacement", replacement), 1)
		}
	}
	return answer
}

// noteChangeSet returns the template to give moto, which fails on the tags of a
// parameter. It would also call a drift-aware change set empty, so that gets a new description.
func (c *Cloud) noteChangeSet(r Request) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	body := r.Form.Get("TemplateBody")
	c.nonce++
	c.reverting = r.Form.Get("DeploymentMode") == "REVERT_DRIFT"
	c.stackName = r.Form.Get("StackName")
	var doc object
	if json.Unmarshal([]byte(body), &doc) != nil {
		return body
	}
	if c.reverting {
		doc["Description"] = fmt.Sprint("drift-aware ", c.nonce)
	}
	resources, _ := doc["Resources"].(object)
	for _, entry := range resources {
		resource, _ := entry.(object)
		if properties, ok := resource["Properties"].(object); ok && resource["Type"] == "AWS::SSM::Parameter" {
			properties["Tags"] = tagList(declaredTags(properties["Tags"]))
		}
	}
	sent := encode(doc)
	c.originals[sent] = body
	return sent
}

// settle does what moto leaves out of a deployment: it sets tags and a few other
// properties, and in a drift-aware one reverts parameters and the descriptions of roles.
func (c *Cloud) settle() {
	c.mu.Lock()
	by := "StackName=" + c.stackName
	revert := c.reverting
	c.mu.Unlock()
	from := &reader{Cloud: c}
	var doc struct {
		Resources map[string]struct {
			Type       string
			Properties object
		}
	}
	if json.Unmarshal([]byte(from.xml("cloudformation", "GetTemplate", by).text("TemplateBody")), &doc) != nil {
		return
	}
	physicalIDs := map[string]string{}
	for _, member := range from.xml("cloudformation", "ListStackResources", by).find("StackResourceSummaries").Children {
		physicalIDs[member.text("LogicalResourceId")] = member.text("PhysicalResourceId")
	}
	for logicalID, id := range physicalIDs {
		resource := doc.Resources[logicalID]
		properties := resource.Properties
		tags := declaredTags(properties["Tags"])
		numbered := func(prefix string) (args []string) {
			for i, key := range slices.Sorted(maps.Keys(tags)) {
				args = append(args, fmt.Sprintf("%s.%d.Key=%s", prefix, i+1, key), fmt.Sprintf("%s.%d.Value=%s", prefix, i+1, tags[key]))
			}
			return args
		}
		switch resource.Type {
		case "AWS::SSM::Parameter":
			if text, ok := properties["Value"].(string); ok && revert {
				from.ask("ssm", "PutParameter", encode(object{
					"Name":      id,
					"Value":     text,
					"Type":      properties["Type"],
					"Overwrite": true,
				}))
			}
		case "AWS::IAM::Role":
			if text, ok := properties["Description"].(string); ok && revert {
				from.ask("iam", "UpdateRole", "RoleName="+id, "Description="+text, fmt.Sprint("MaxSessionDuration=", cmp.Or[any](properties["MaxSessionDuration"], 3600)))
			}
			policies, _ := properties["ManagedPolicyArns"].([]any)
			for _, arn := range policies {
				if ref, ok := arn.(object); ok {
					arn = physicalIDs[fmt.Sprint(ref["Ref"])]
				}
				from.ask("iam", "AttachRolePolicy", "RoleName="+id, fmt.Sprint("PolicyArn=", arn))
			}
			from.ask("iam", "TagRole", append(numbered("Tags.member"), "RoleName="+id)...)
		case "AWS::SNS::Topic":
			if text, ok := properties["DisplayName"].(string); ok {
				from.ask("sns", "SetTopicAttributes", "TopicArn="+id, "AttributeName=DisplayName", "AttributeValue="+text)
			}
			from.ask("sns", "TagResource", append(numbered("Tags.member"), "ResourceArn="+id)...)
		case "AWS::Logs::LogGroup":
			if days, ok := properties["RetentionInDays"].(float64); ok {
				from.ask("logs", "PutRetentionPolicy", encode(object{"logGroupName": id, "retentionInDays": days}))
			}
			from.ask("logs", "TagLogGroup", encode(object{"logGroupName": id, "tags": tags}))
		case "AWS::S3::Bucket":
			settleBucket(from, id, properties, tags)
		}
	}
}

// detachPolicies frees a stack's roles, which moto cannot delete otherwise.
func (c *Cloud) detachPolicies(stack string) {
	from := &reader{Cloud: c}
	for _, member := range from.xml("cloudformation", "ListStackResources", "StackName="+stack).find("StackResourceSummaries").Children {
		if by := "RoleName=" + member.text("PhysicalResourceId"); member.text("ResourceType") == "AWS::IAM::Role" {
			for _, attached := range from.xml("iam", "ListAttachedRolePolicies", by).find("AttachedPolicies").Children {
				from.ask("iam", "DetachRolePolicy", by, "PolicyArn="+attached.text("PolicyArn"))
			}
		}
	}
}

func settleBucket(from *reader, name string, properties object, tags map[string]string) {
	var set strings.Builder
	for key, text := range tags {
		set.WriteString("<Tag>" + tag("Key", key, "Value", text) + "</Tag>")
	}
	if len(tags) > 0 {
		from.ask("s3", http.MethodPut, "/"+name+"?tagging", "<Tagging><TagSet>"+set.String()+"</TagSet></Tagging>")
	}
	if versioning, ok := properties["VersioningConfiguration"].(object); ok {
		from.ask("s3", http.MethodPut, "/"+name+"?versioning", "<VersioningConfiguration>"+tag("Status", fmt.Sprint(versioning["Status"]))+"</VersioningConfiguration>")
	}
}

func declaredTags(declared any) map[string]string {
	tags := map[string]string{}
	switch d := declared.(type) {
	case object:
		for key, v := range d {
			tags[key] = fmt.Sprint(v)
		}
	case []any:
		for _, item := range d {
			if pair, ok := item.(object); ok {
				tags[fmt.Sprint(pair["Key"])] = fmt.Sprint(pair["Value"])
			}
		}
	}
	return tags
}
