package armexpr

import (
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func scopeFunctions() map[string]function {
	context := function{0, 0, func(c *call) value.Value { return c.result(c.Context(c.name, c.property)) }}
	return map[string]function{
		"resourcegroup": context, "subscription": context, "tenant": context, "managementgroup": context, "deployment": context,
		"parameters": {1, 1, parameter},
		"variables":  {1, 1, func(c *call) value.Value { return c.definition(Get(c.Variables, c.str(0))) }},
		"reference":  {1, 3, reference},
		"resourceid": {2, many, func(c *call) value.Value {
			return c.id(2, func(given []string) string {
				at := append([]string{c.Subscription, c.ResourceGroup}[:2-len(given)], given...)
				if len(given) == 1 && c.ResourceGroup == "" { // above a group, a lone extra argument is the subscription
					at = []string{given[0], ""}
				}
				return ScopeID(at[0], at[1])
			})
		}},
		"subscriptionresourceid": {2, many, func(c *call) value.Value {
			return c.id(1, func(given []string) string { return ScopeID(append(given, c.Subscription)[0], "") })
		}},
		"managementgroupresourceid": {2, many, func(c *call) value.Value {
			return c.id(1, func(given []string) string { return ManagementGroupID(append(given, c.ManagementGroup)[0]) })
		}},
		"tenantresourceid": {2, many, func(c *call) value.Value { return c.id(0, func([]string) string { return "" }) }},
		"extensionresourceid": {3, many, func(c *call) value.Value {
			id, err := ResourceID(c.str(0), c.str(1), c.strs()[2:])
			return c.result(value.String(id), err)
		}},
	}
}

// ScopeID returns the ID of a resource group or, without one, of a subscription.
func ScopeID(subscription, group string) string {
	if group == "" {
		return "/subscriptions/" + subscription
	}
	return "/subscriptions/" + subscription + "/resourceGroups/" + group
}

// ManagementGroupID returns the ID of a management group.
func ManagementGroupID(name string) string {
	return "/providers/Microsoft.Management/managementGroups/" + name
}

// ResourceID returns the ID of a resource within scope, from one name for each level of its type.
func ResourceID(scope, resourceType string, names []string) (string, error) {
	types := strings.Split(strings.Trim(resourceType, "/"), "/")
	if len(names) != len(types)-1 || slices.Contains(names, "") {
		return "", fmt.Errorf("a name of type %s has %d parts, none of them empty", resourceType, len(types)-1)
	}
	if strings.EqualFold(resourceType, "Microsoft.Resources/resourceGroups") {
		return scope + "/resourceGroups/" + names[0], nil
	}
	parts := []string{scope, "providers", types[0]}
	for i, name := range names {
		parts = append(parts, types[i+1], name)
	}
	return strings.Join(parts, "/"), nil
}

// id builds an ID from up to most arguments that give its scope, a type, and names.
func (c *call) id(most int, scope func(given []string) string) value.Value {
	args := c.strs()
	at := slices.IndexFunc(args, func(s string) bool { return strings.Contains(s, "/") })
	if at < 0 || at > most {
		return c.fail("expected a type such as Microsoft.Storage/storageAccounts")
	}
	id, err := ResourceID(scope(args[:at:at]), args[at], args[at+1:])
	return c.result(value.String(id), err)
}

func parameter(c *call) value.Value {
	p, declared := c.Parameters[strings.ToLower(c.str(0))]
	switch c.secret = c.secret || p.Secure; {
	case !declared || p.Default:
		return c.definition(p.Value)
	case !p.Value.Defined():
		return c.fail("%s is %w: it has no value", c.str(0), ErrUnknown)
	}
	return p.Value
}

// definition evaluates a variable or a parameter's default, once.
func (c *call) definition(written value.Value) value.Value {
	key := c.name + " " + strings.ToLower(c.str(0))
	v, seen := c.named[key]
	switch {
	case !written.Defined():
		return c.fail("%q is not declared", c.str(0))
	case seen && !v.Defined():
		return c.fail("%q refers to itself", c.str(0))
	case seen:
		return v
	}
	c.named[key] = value.Value{}
	c.named[key] = c.result(c.tree(written))
	if c.err != nil {
		delete(c.named, key)
	}
	return c.named[key]
}

func reference(c *call) value.Value {
	args := append(c.strs(), "", "")
	c.runtime = true
	if c.err != nil {
		return value.Value{}
	}
	resource := c.result(c.Read(args[0], args[1]))
	if strings.EqualFold(args[2], "full") {
		return resource
	}
	return value.Record(Get(resource, "properties").Fields()...)
}

func listAction(c *call, action string) value.Value {
	target := c.str(0)
	version := c.str(1)
	c.runtime = true
	if c.err != nil {
		return value.Value{}
	}
	return c.result(c.List(action, target, version, c.optional(2)))
}
