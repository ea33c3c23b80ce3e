package armexpr

import (
	"strings"
	"time"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// A Place is where a template is deployed. At wider scopes, the narrower parts are empty.
type Place struct{ Subscription, ResourceGroup, ManagementGroup string }

// ID returns what the IDs of the resources at p begin with. That of the tenant is empty.
func (p Place) ID() string {
	switch {
	case p.Subscription != "":
		return ScopeID(p.Subscription, p.ResourceGroup)
	case p.ManagementGroup != "":
		return ManagementGroupID(p.ManagementGroup)
	}
	return ""
}

// A Template is one deployment of a template: all that its expressions can name.
type Template struct {
	Place
	Parameters map[string]Parameter // by name in lower case
	// Passed holds what a deployment or a parameter file gives each parameter: a value, or a
	// reference to a vault. It goes before Parameters, and may be [Scope.Later].
	Passed    value.Value
	Variables value.Value
	Functions value.Value // the section, as it is written
}

// A Parameter is a template's parameter.
type Parameter struct {
	Value   value.Value
	Default bool // Value is the template's, and may hold expressions
	Secure  bool
	Parts   Secrecy // of a user-defined type
}

// A Scope is the place of an expression within a template. It is never changed.
type Scope struct {
	*Template
	// Site is the host's own.
	Site any

	loops []iteration            // innermost last
	bound map[string]value.Value // the variables of lambdas, by name in lower case
	// defaultOf is the parameter whose default is being evaluated, if one is.
	defaultOf string
}

// A Host answers what a template does not say. Functions are named in lower case.
type Host interface {
	// Context answers resourceGroup, subscription, tenant, managementGroup, deployment, deployer
	// and environment. property is the one that is wanted, or empty.
	Context(at *Scope, function, property string) (value.Value, error)
	// Declared answers for a target from the templates alone, or returns undefined. With reference, that is
	// a nested deployment. With references, it is the names of a loop's resources, and with resourceinfo a resource's identity.
	Declared(at *Scope, function, target string) (value.Value, error)
	// Read returns the whole resource that a name or an ID stands for. version may be empty.
	Read(at *Scope, target, version string) (value.Value, error)
	// List calls an action such as listKeys.
	List(at *Scope, action, target, version string, body value.Value) (value.Value, error)
	// Secret reads the secret that a parameter's reference to a vault names.
	Secret(reference value.Value) (value.Value, error)
	// Provider returns the metadata of a resource provider.
	Provider(at *Scope, namespace string) (value.Value, error)
	// Moment returns the time and the randomness that the default of a parameter is made from.
	Moment(at *Scope, parameter string, secure bool) (now time.Time, seed string)
}

// userFunction returns the definition of a function that is called as namespace.name, or undefined.
func (t *Template) userFunction(name string) value.Value {
	namespace, member, _ := strings.Cut(name, ".")
	for _, group := range t.Functions.Items() {
		if f := Get(group, "members", member); f.Defined() && strings.EqualFold(Get(group, "namespace").Str(), namespace) {
			return f
		}
	}
	return value.Value{}
}

// callUser evaluates the output of a user-defined function, whose parameters are the call's arguments.
func callUser(c *call, definition value.Value) value.Value {
	inner := *c.Template
	inner.Passed = value.Value{}
	inner.Parameters = map[string]Parameter{}
	for i, p := range Get(definition, "parameters").Items() {
		inner.Parameters[strings.ToLower(Get(p, "name").Str())] = Parameter{Value: c.args[i]}
	}
	c.secret = c.secret || IsSecureType(Get(definition, "output", "type").Str())
	body := Scope{Template: &inner, Site: c.Site, defaultOf: c.defaultOf}
	return body.Later(Get(definition, "output", "value"))
}
