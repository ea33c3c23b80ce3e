package aws_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/cantor-iac/cantor/internal/lexicon/conformance"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/awstest"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

func TestConformance(t *testing.T) { conformance.Run(t, openTarget) }

func TestFaults(t *testing.T) { conformance.RunFaults(t, openTarget) }

func openTarget(t *testing.T) conformance.Target {
	awstest.Require(t)
	cloud := awstest.Open(&moto)
	t.Cleanup(cloud.Close)
	cloud.Intercept(awstest.SplitPages)
	return &target{Cloud: cloud, t: t}
}

// A target keeps its things in Systems Manager parameters, and its data in log groups.
type target struct {
	*awstest.Cloud
	t     *testing.T
	owner plan.Owner
	// deployed and proposed are the logical IDs in the stack, and in the last change set.
	deployed, proposed []string
}

func (g *target) Project(owner plan.Owner, things []conformance.Thing) map[string]string {
	g.owner = owner
	source := `import { SsmParameter, LogGroup, Secret } from "@intentius/chant-lexicon-aws";` + "\n"
	for _, thing := range things {
		if thing.Secret {
			source += fmt.Sprintf("export const %s = new Secret({ Name: %[1]q, SecretString: %q });\n", thing.Name, thing.Text)
		} else if thing.StoresData {
			source += fmt.Sprintf("export const %s = new LogGroup({ LogGroupName: %[1]q });\n", thing.Name)
		} else {
			source += fmt.Sprintf(`export const %s = new SsmParameter({ Name: %[1]q, Type: "String", Value: %q, Tags: { "chant:protect": "%t" } });`+"\n", thing.Name, thing.Text, thing.Protected)
		}
	}
	return map[string]string{
		"src/things.ts": source,
		"chant.config.ts": fmt.Sprintf(`export default { lexicons: ["aws"], ownership: { stack: %q, env: %q },
			aws: { profiles: { prod: { stack: "suite" }, staging: { stack: "suite" } } } };`, owner.Stack, owner.Env),
	}
}

func (g *target) Read(name string) (string, bool) {
	answer, err := g.Call("ssm", "GetParameter", fmt.Sprintf(`{"Name":%q}`, name))
	var found struct{ Parameter struct{ Value string } }
	exists := err == nil && json.Unmarshal([]byte(answer), &found) == nil
	return found.Parameter.Value, exists
}

func (g *target) ssm(action, body string) {
	if _, err := g.Call("ssm", action, body); err != nil {
		g.t.Fatal(err)
	}
}

func (g *target) Edit(name, text string) {
	g.ssm("PutParameter", fmt.Sprintf(`{"Name":%q,"Value":%q,"Type":"String","Overwrite":true}`, name, text))
}

func (g *target) Plant(name, like string) {
	answer, err := g.Call("ssm", "ListTagsForResource", fmt.Sprintf(`{"ResourceType":"Parameter","ResourceId":%q}`, like))
	if err != nil {
		g.t.Fatal(err)
	}
	g.ssm("PutParameter", strings.Replace(answer, `"TagList"`, fmt.Sprintf(`"Name":%q,"Value":"theirs","Type":"String","Tags"`, name), 1))
}

// Disown tags the whole stack for another project.
func (g *target) Disown(string) func() {
	g.retag("another")
	return func() { g.retag(g.owner.Stack) }
}

func (g *target) retag(project string) {
	args := []string{"StackName=suite", "UsePreviousTemplate=true"}
	for i, tag := range [][2]string{{template.MarkerKeys.ManagedBy, plan.Tool}, {template.MarkerKeys.Stack, project}, {template.MarkerKeys.Env, g.owner.Env}} {
		args = append(args, fmt.Sprintf("Tags.member.%d.Key=%s", i+1, tag[0]), fmt.Sprintf("Tags.member.%d.Value=%s", i+1, tag[1]))
	}
	if _, err := g.Call("cloudformation", "UpdateStack", args...); err != nil {
		g.t.Error(err)
	}
}

// Traffic takes a resource for deleted when a template without it is executed, or its stack is deleted.
func (g *target) Traffic() (writes int, deleted []string) {
	for _, r := range g.Requests() {
		if r.Writes() {
			writes++
		}
		switch r.Action {
		case "CreateChangeSet":
			var doc struct{ Resources map[string]any }
			if err := json.Unmarshal([]byte(r.Form.Get("TemplateBody")), &doc); err != nil {
				g.t.Fatal(err)
			}
			g.proposed = slices.Collect(maps.Keys(doc.Resources))
		case "DeleteStack":
			deleted, g.deployed = append(deleted, g.deployed...), nil
		case "ExecuteChangeSet":
			deleted = append(deleted, slices.DeleteFunc(g.deployed, func(id string) bool { return slices.Contains(g.proposed, id) })...)
			g.deployed = slices.Clone(g.proposed)
		}
	}
	return writes, deleted
}

func (g *target) Outage() { g.Inject(awstest.Fault{Status: 503, Code: "ServiceUnavailable"}) }

func (*target) Writes(_ *http.Request, body string) bool {
	form, _ := url.ParseQuery(body)
	return form.Has("Action") && awstest.Request{Action: form.Get("Action")}.Writes()
}

func (*target) Refuse(w http.ResponseWriter, r *http.Request, how conformance.Refusal, message string) {
	awstest.Refuse(w, r, http.StatusBadRequest, []string{"Throttling", "ExpiredToken", "ValidationError", "ValidationError"}[how], message)
}
