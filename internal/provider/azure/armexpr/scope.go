package armexpr

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

func scopeFunctions() map[string]function {
	context := function{0, 0, func(c *call) value.Value { return c.result(c.host.Context(c.Scope, c.name, c.property)) }}
	return map[string]function{
		"resourcegroup": context, "subscription": context, "tenant": context, "managementgroup": context,
		"deployment": context, "deployer": context, "environment": context,
		"parameters":   {1, 1, parameter},
		"variables":    {1, 1, variable},
		"copyindex":    {0, 2, copyIndex},
		"reference":    {1, 3, reference},
		"references":   {1, 2, references},
		"resourceinfo": {1, 1, declared},
		"providers":    {1, 2, providers},
		"pickzones":    {3, 5, pickZones},
		"resourceid": {2, many, func(c *call) value.Value {
			return c.id(2, func(given []string) string {
				at := append([]string{c.Subscription, c.ResourceGroup}[:2-len(given)], given...)
				switch {
				case len(given) == 0 && c.Subscription == "": // above a subscription, it is the tenant's
					return ""
				case len(given) == 1 && c.ResourceGroup == "" && IsGUID(given[0]): // above a group, it may be the subscription
					return ScopeID(given[0], "")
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
	names := args[at+1:]
	if len(names) < strings.Count(strings.Trim(args[at], "/"), "/") { // a child's whole name may come as one
		names = strings.Split(strings.Join(names, "/"), "/")
	}
	id, err := ResourceID(scope(args[:at:at]), args[at], names)
	return c.result(value.String(id), err)
}

// IsGUID reports whether s has the form of a GUID.
func IsGUID(s string) bool {
	return len(s) == 36 && strings.Count(s, "-") == 4 && strings.Trim(strings.ToLower(s), "-0123456789abcdef") == ""
}

func parameter(c *call) value.Value {
	name := strings.ToLower(c.str(0))
	p, isDeclared := c.Parameters[name]
	c.secret = c.secret || p.Secure
	if !isDeclared {
		return c.fail("%q is not declared", c.str(0))
	}
	passed := c.top(Get(c.top(c.Passed), name))
	if vault := Get(passed, "reference"); vault.Defined() {
		c.secret = true
		c.runtime = true
		if vault = c.result(c.whole(vault)); c.err != nil {
			return value.Value{}
		}
		return c.result(c.host.Secret(vault))
	}
	switch v := c.top(Get(passed, "value")); {
	case !v.Nullish():
		return p.Parts.Guard(v)
	case p.Default:
		return p.Parts.Guard(c.define(name, p.Value))
	case p.Value.Defined():
		return p.Parts.Guard(p.Value)
	case v.Defined():
		return v
	}
	return c.fail("%s is %w: it has no value", c.str(0), ErrUnknown)
}

func variable(c *call) value.Value {
	v := Get(c.top(c.define("", c.Variables)), c.str(0))
	if !v.Defined() {
		return c.fail("%q is not declared", c.str(0))
	}
	v, err := c.force(v)
	if errors.Is(err, errCircular) {
		return c.fail("%q refers to itself", c.str(0))
	}
	return c.result(v, err)
}

// define returns the variables or a parameter's default, unevaluated. They see no loop and no lambda.
func (c *call) define(parameter string, written value.Value) value.Value {
	key := definition{c.Template, parameter}
	if _, seen := c.named[key]; !seen {
		c.named[key] = (&Scope{Template: c.Template, Site: c.Site, defaultOf: parameter}).Later(written)
	}
	return c.named[key]
}

func declared(c *call) value.Value {
	v := c.result(c.host.Declared(c.Scope, c.name, c.str(0)))
	if !v.Defined() {
		return c.fail("the template has no such symbolic name")
	}
	return v
}

func reference(c *call) value.Value {
	args := append(c.strs(), "", "")
	if c.err != nil {
		return value.Value{}
	}
	if strings.EqualFold(args[1], "full") { // the version may be left out
		return c.read(args[0], "", args[1])
	}
	return c.read(args[0], args[1], args[2])
}

func references(c *call) value.Value {
	var all []value.Value
	for _, target := range declared(c).Strings() {
		all = append(all, c.read(target, "", c.optional(1).Str()))
	}
	return value.List(all...)
}

// read returns the properties of a resource or a nested deployment, or with the extent Full all of it.
func (c *call) read(target, version, extent string) value.Value {
	resource, err := c.host.Declared(c.Scope, "reference", target)
	if err == nil && !resource.Defined() {
		c.runtime = true
		resource, err = c.host.Read(c.Scope, target, version)
	}
	if resource = c.result(resource, err); strings.EqualFold(extent, "full") {
		return resource
	}
	return value.Record(Get(resource, "properties").Fields()...)
}

func listAction(c *call) value.Value {
	target := c.str(0)
	version := c.str(1)
	if c.err != nil {
		return value.Value{}
	}
	if c.name == "listoutputswithsecurevalues" {
		values := value.Record()
		for _, output := range c.read(target, version, "").Get("outputs").Fields() {
			values.Object().Set(output.Key, output.Value.Get("value"))
		}
		return values
	}
	c.runtime = true
	return c.result(c.host.List(c.Scope, c.expr.Func, target, version, c.optional(2)))
}
