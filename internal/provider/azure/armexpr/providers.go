package armexpr

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
)

// resourceType returns the metadata of the type that the first two arguments name, or undefined.
func (c *call) resourceType() value.Value {
	namespace := c.str(0)
	name := c.str(1)
	if c.err != nil {
		return value.Value{}
	}
	for _, t := range c.result(c.host.Provider(c.Scope, namespace)).Get("resourceTypes").Items() {
		if strings.EqualFold(t.Get("resourceType").Str(), name) {
			return t
		}
	}
	return value.Value{}
}

func providers(c *call) value.Value {
	if len(c.args) == 1 {
		return c.result(c.host.Provider(c.Scope, c.str(0)))
	}
	if t := c.resourceType(); t.Defined() {
		return t
	}
	return c.fail("the provider has no such type")
}

// pickZones returns some of the zones in which a region offers a type, which may be none.
func pickZones(c *call) value.Value {
	count := int64(1)
	var offset int64
	if len(c.args) > 3 {
		count = c.int(3)
	}
	if len(c.args) > 4 {
		offset = c.int(4)
	}
	if count < 1 || offset < 0 {
		return c.fail("the number of zones must be positive, and the offset not negative")
	}
	region := strings.ReplaceAll(c.str(2), " ", "")
	var zones []string
	for _, mapping := range c.resourceType().Get("zoneMappings").Items() {
		if strings.EqualFold(strings.ReplaceAll(mapping.Get("location").Str(), " ", ""), region) {
			zones = slices.Sorted(slices.Values(mapping.Get("zones").Strings()))
		}
	}
	if len(zones) > 0 && (count > int64(len(zones)) || offset > int64(len(zones))-count) {
		return c.fail("the region has only %d zones", len(zones))
	}
	var picked []value.Value
	for i := offset; i < offset+count && len(zones) > 0; i++ {
		picked = append(picked, value.String(zones[i]))
	}
	return value.List(picked...)
}
