package awstest

import (
	"fmt"
	"html"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
)

// pageSize is how many resources CloudFormation lists at once.
const pageSize = 100

// A Seeded is a stack that the shim serves by itself, for what moto cannot deploy. It can only be read.
type Seeded struct {
	Name, Template            string
	Resources                 []Member
	Parameters, Outputs, Tags map[string]string
	// Resolved is the value that each parameter of Systems Manager had.
	Resolved map[string]string
}

// A Member is a resource of a seeded stack.
type Member struct{ LogicalID, Type, PhysicalID string }

// Seed adds a stack, or replaces the one of its name, and returns its ID.
func (c *Cloud) Seed(s Seeded) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.seeded = append(slices.DeleteFunc(c.seeded, func(other *Seeded) bool { return other.Name == s.Name }), &s)
	return c.stackID(s.Name)
}

func (c *Cloud) stackID(name string) string {
	return fmt.Sprintf("arn:aws:cloudformation:%s:%s:stack/%s/seeded", Region, c.Account, name)
}

func result(action, body string) reply {
	return reply{status: http.StatusOK, body: fmt.Sprintf("<%[1]sResponse><%[1]sResult>%[2]s</%[1]sResult></%[1]sResponse>", action, body)}
}

// tag returns XML elements from names and texts in turn.
func tag(pairs ...string) string {
	var b strings.Builder
	for pair := range slices.Chunk(pairs, 2) {
		fmt.Fprintf(&b, "<%[1]s>%[2]s</%[1]s>", pair[0], html.EscapeString(pair[1]))
	}
	return b.String()
}

func pairs(list, prefix string, entries map[string]string) string {
	var b strings.Builder
	for _, key := range slices.Sorted(maps.Keys(entries)) {
		b.WriteString("<member>" + tag(prefix+"Key", key, prefix+"Value", entries[key]) + "</member>")
	}
	return fmt.Sprintf("<%[1]s>%[2]s</%[1]s>", list, &b)
}

// fromSeeds answers a request about a seeded stack. Where there are seeds, a list of all stacks holds them alone.
func (c *Cloud) fromSeeds(r Request) (reply, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	name := r.Form.Get("StackName")
	stacks := slices.DeleteFunc(slices.Clone(c.seeded), func(s *Seeded) bool {
		return name != "" && name != s.Name && name != c.stackID(s.Name)
	})
	var b strings.Builder
	switch {
	case len(stacks) == 0 && c.moto == nil:
		return failure(false, http.StatusBadRequest, "ValidationError", "Stack with id "+name+" does not exist"), true
	case len(stacks) == 0:
		return reply{}, false
	case r.Action == "DescribeStacks":
		for _, s := range stacks {
			parameters := pairs("Parameters", "Parameter", s.Parameters)
			for key, text := range s.Resolved {
				parameters = strings.Replace(parameters, tag("ParameterKey", key), tag("ParameterKey", key, "ResolvedValue", text), 1)
			}
			b.WriteString("<member>" + tag("StackName", s.Name, "StackId", c.stackID(s.Name), "StackStatus", "CREATE_COMPLETE") +
				parameters + pairs("Outputs", "Output", s.Outputs) + pairs("Tags", "", s.Tags) + "</member>")
		}
		return result(r.Action, "<Stacks>"+b.String()+"</Stacks>"), true
	case r.Action == "GetTemplate":
		return result(r.Action, tag("TemplateBody", stacks[0].Template)), true
	case r.Action == "ListExports":
		for _, s := range stacks {
			for key, text := range s.Outputs {
				b.WriteString("<member>" + tag("Name", s.Name+"-"+key, "Value", text) + "</member>")
			}
		}
		return result(r.Action, "<Exports>"+b.String()+"</Exports>"), true
	case r.Action == "ListStackResources":
		all := stacks[0].Resources
		start := number(r.Form.Get("NextToken"))
		next := ""
		if start+pageSize < len(all) {
			next = tag("NextToken", strconv.Itoa(start+pageSize))
		}
		for _, m := range all[start:min(start+pageSize, len(all))] {
			b.WriteString("<member>" + tag("LogicalResourceId", m.LogicalID, "ResourceType", m.Type, "PhysicalResourceId", m.PhysicalID, "ResourceStatus", "CREATE_COMPLETE") + "</member>")
		}
		return result(r.Action, "<StackResourceSummaries>"+b.String()+"</StackResourceSummaries>"+next), true
	}
	return failure(false, http.StatusBadRequest, "ValidationError", "a seeded stack can only be read"), true
}
