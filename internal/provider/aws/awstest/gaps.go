package awstest

import (
	"cmp"
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"net/http"
	"net/url"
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
	// changeSets holds the last of each stack, by its name.
	changeSets map[string]noted
	exports    map[string]*export
	nonce      int
	// executed holds the token and change set of each execution: CloudFormation takes a repeat for a retry, and moto does not.
	executed []string
}

// noted is what the shim has to know of a change set.
type noted struct {
	isDriftAware bool
}

// A script is what a test has told CloudFormation to say.
type script struct {
	status, endStatus string
	endEvents         []Event
	events            string
	replacements      map[string]string
	// changes and rejections are members of a change set's Changes, and of its events.
	changes, rejections string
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

// Change adds to change sets the modification of a resource. details is the XML of its Details.
func (c *Cloud) Change(logicalID, action, replacement, details string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.changes += "<member><ResourceChange>" + tag("LogicalResourceId", logicalID, "Action", action, "Replacement", replacement) +
		"<Details>" + details + "</Details></ResourceChange></member>"
}

// Reject makes change sets fail early validation.
func (c *Cloud) Reject(logicalID, path, reason string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rejections += "<member>" + tag("EventType", "VALIDATION_ERROR", "LogicalResourceId", logicalID, "ValidationPath", path,
		"ValidationStatus", "FAILED", "ValidationFailureMode", "FAIL", "ValidationStatusReason", reason) + "</member>"
}

// inMotosPlace answers what moto has no operation for.
func (c *Cloud) inMotosPlace(r Request) (reply, bool) {
	if answer, ok := c.answerOnExports(r); ok {
		return answer, true
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case r.Action == "DescribeEvents":
		return result(r.Action, "<OperationEvents>"+c.rejections+"</OperationEvents>"), true
	case r.Action == "DescribeChangeSet" && c.rejections != "":
		return result(r.Action, tag("Status", "FAILED", "StatusReason", "To troubleshoot Early Validation errors, use the DescribeEvents API")), true
	case r.Action == "DescribeStackResources":
		for _, s := range c.seeded {
			if i := slices.IndexFunc(s.Resources, func(m Member) bool { return m.PhysicalID == r.Form.Get("PhysicalResourceId") }); i >= 0 {
				member := tag("StackName", s.Name, "PhysicalResourceId", s.Resources[i].PhysicalID, "ResourceType", s.Resources[i].Type)
				return result(r.Action, "<StackResources><member>"+member+"</member></StackResources>"), true
			}
		}
		return failure(false, http.StatusBadRequest, "ValidationError", "Stack for this resource does not exist"), true
	case r.Action == "DeleteStack":
		c.dropImports(r.Form.Get("StackName"))
	}
	return reply{}, false
}

// importByCreating has moto, which cannot import, make an empty bucket anew.
func (c *Cloud) importByCreating(form url.Values) {
	_, _ = c.Call("s3", http.MethodDelete, "/"+form.Get("ResourcesToImport.member.1.ResourceIdentifier.entry.1.value")) // else the creation fails
	form.Set("ChangeSetType", "CREATE")
	if _, err := c.Call("cloudformation", "DescribeStacks", "StackName="+form.Get("StackName")); err == nil {
		form.Set("ChangeSetType", "UPDATE")
	}
}

func (c *Cloud) cloudFormation(r Request) reply {
	if answer, ok := c.inMotosPlace(r); ok {
		return answer
	}
	if r.Action == "ExecuteChangeSet" && c.wasExecuted(r) {
		return result(r.Action, "")
	}
	answer, seeded := c.fromSeeds(r)
	if !seeded {
		form := maps.Clone(r.Form)
		if r.Action == "CreateChangeSet" {
			form["TemplateBody"] = []string{c.noteChangeSet(r)}
			if form.Get("TemplateBody") == "" {
				form.Del("TemplateBody")
			}
			if form.Get("ChangeSetType") == "IMPORT" {
				c.importByCreating(form)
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
		c.settle(r.Form.Get("StackName"))
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	switch r.Action {
	case "ExecuteChangeSet", "DeleteStack":
		c.executed = append(c.executed, executionOf(r))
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
		answer.body = strings.Replace(strings.Replace(answer.body, "<Changes/>", "<Changes></Changes>", 1), "<Changes>", "<Changes>"+c.changes, 1)
		for id, replacement := range c.replacements {
			answer.body = strings.Replace(answer.body, tag("LogicalResourceId", id), tag("LogicalResourceId", id, "Replacement", replacement), 1)
		}
	}
	return answer
}

func executionOf(r Request) string {
	return r.Form.Get("ClientRequestToken") + " " + r.Form.Get("ChangeSetName")
}

func (c *Cloud) wasExecuted(r Request) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Contains(c.executed, executionOf(r))
}

// noteChangeSet returns the template to give moto, which fails on the tags of a
// parameter. It would also call a drift-aware change set empty, so that gets a new description.
func (c *Cloud) noteChangeSet(r Request) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	body := r.Form.Get("TemplateBody")
	c.nonce++
	stack := r.Form.Get("StackName")
	c.changeSets[stack] = noted{isDriftAware: r.Form.Get("DeploymentMode") == "REVERT_DRIFT"}
	var doc object
	if json.Unmarshal([]byte(body), &doc) != nil {
		return body
	}
	c.dropImports(stack)
	c.importValues(doc, stack)
	if c.changeSets[stack].isDriftAware {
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
func (c *Cloud) settle(stack string) {
	c.mu.Lock()
	by := "StackName=" + stack
	revert := c.changeSets[stack].isDriftAware
	c.mu.Unlock()
	from := &reader{Cloud: c}
	var doc struct {
		Resources map[string]struct {
			Type       string
			Properties object
		}
		Outputs map[string]object
	}
	if json.Unmarshal([]byte(from.xml("cloudformation", "GetTemplate", by).text("TemplateBody")), &doc) != nil {
		return
	}
	physicalIDs := map[string]string{}
	for _, member := range from.xml("cloudformation", "ListStackResources", by).find("StackResourceSummaries").Children {
		physicalIDs[member.text("LogicalResourceId")] = member.text("PhysicalResourceId")
	}
	c.publish(stack, doc.Outputs, physicalIDs)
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
			inline, _ := properties["Policies"].([]any)
			for _, item := range inline {
				if p, ok := item.(object); ok {
					from.ask("iam", "PutRolePolicy", "RoleName="+id, fmt.Sprint("PolicyName=", p["PolicyName"]), "PolicyDocument="+plainSubs.ReplaceAllString(encode(p["PolicyDocument"]), "$1"))
				}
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
		case "AWS::Lambda::Function":
			from.ask("lambda", http.MethodPost, fmt.Sprintf("/2017-03-31/tags/arn:aws:lambda:%s:%s:function:%s", c.region, c.Account, id), encode(object{"Tags": tags}))
		case "AWS::S3::Bucket":
			settleBucket(from, id, properties, tags)
		}
	}
}

// plainSubs are the calls of Fn::Sub that have nothing to substitute.
var plainSubs = regexp.MustCompile(`\{"Fn::Sub":("[^"$]*")\}`)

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
