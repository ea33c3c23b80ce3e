package eval

import (
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/entity"
	"github.com/cantor-iac/cantor/internal/lang/source"
	"github.com/cantor-iac/cantor/internal/lang/value"
)

// CoreExports returns what @intentius/chant provides in Go.
func CoreExports() *value.Object {
	exports := table(map[string]func(*call) any{
		"Composite":      defineComposite,
		"withDefaults":   withDefaults,
		"propagate":      propagate,
		"withOptions":    withOptions,
		"mergeDefaults":  mergeDefaults,
		"resource":       func(c *call) any { return c.construct(c.arg(0), c.from(1), c.span) },
		"createResource": func(c *call) any { return createClass(c, entity.Resource) },
		"createProperty": func(c *call) any { return createClass(c, entity.Property) },
		"output":         output,
		"stackOutput":    stackOutput,
		"heldElsewhere":  heldElsewhere,
		"checksum":       checksum,
		"secret":         markSecret,
		"plain":          markPlain,
		"env":            environmentName,
	})
	exports.Set("Builder", value.Value{Data: &class{name: "Builder"}})
	return exports
}

func createClass(c *call, role entity.Role) any {
	typ := c.arg(0).Str()
	lexicon := c.arg(1).Str()
	if typ == "" || lexicon == "" {
		panic(c.typeError(c.span, "a class needs a type and a lexicon, both strings"))
	}
	class := &entity.Class{Name: typ[strings.LastIndexAny(typ, ":/.")+1:], Type: typ, Lexicon: lexicon, Role: role, Custom: true}
	for _, f := range c.fields(c.arg(2)) {
		class.Attributes = append(class.Attributes, entity.Attribute{Member: f.Key, Name: c.text(f.Value)})
	}
	return class
}

// withOptions adds to the second argument of a resource that source did not construct itself.
func withOptions(c *call) any {
	resource, ok := c.arg(0).Data.(*entity.Instance)
	if !ok || resource.Class.Role != entity.Resource || c.arg(1).Object() == nil {
		panic(c.typeError(c.span, "withOptions takes a resource and an object of options, not %s and %s", describe(c.arg(0)), describe(c.arg(1))).
			hint(`name one member of a composite: withOptions(api.role, { LogicalId: "Role" })`))
	}
	merged := &value.Object{}
	c.spread(merged, resource.Options)
	c.spread(merged, c.arg(1))
	resource.Options = c.computed(merged, c.span)
	return c.arg(0)
}

func (c *call) outputValue(function string) value.Value {
	v := c.arg(0)
	if err := entity.AttributeError(v); err != nil {
		panic(c.failure(err, c.span))
	}
	if v.Nullish() || v.Container() || Callable(v) {
		panic(c.typeError(c.span, "%s takes an attribute, an intrinsic or a plain value, not %s", function, describe(v)))
	}
	return v
}

func output(c *call) any {
	if c.arg(1).Str() == "" {
		panic(c.typeError(c.span, "output needs a name as its second argument"))
	}
	props := value.Record(value.F("value", c.outputValue("output")), value.F("name", c.arg(1)))
	return c.arguments(nil, c.span).New(entity.Output, c.computed(props.Data, c.span))
}

func stackOutput(c *call) any {
	props := &value.Object{}
	c.spread(props, c.arg(1))
	props.Set("value", c.outputValue("stackOutput"))
	return c.arguments(nil, c.span).New(entity.StackOutput, c.computed(props, c.span))
}

func heldElsewhere(c *call) any {
	options := c.arg(0)
	for _, key := range []string{"by", "reason"} {
		if strings.TrimSpace(options.Get(key).Str()) == "" {
			panic(c.typeError(c.span, "heldElsewhere needs %q, a string that is not empty", key).
				hint(`write heldElsewhere({ by: "hpa", reason: "the autoscaler sets it" })`))
		}
	}
	held := &entity.Held{
		By:      options.Get("by").Str(),
		Reason:  options.Get("reason").Str(),
		Initial: c.get(options, "initial", c.span),
	}
	return c.literal(held, c.span)
}

func environmentName(c *call) any {
	if c.host.Env() == "" {
		return c.arg(0)
	}
	return value.String(c.host.Env()).From(value.Outside(c.span, "the environment's name", source.Span{}))
}
