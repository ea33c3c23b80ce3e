package awstest

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// moto keeps no exports of a stack that a change set has deployed, so the shim does.

// An export is one of a literal or of a Ref.
type export struct {
	stack, text string
	importers   []string
}

// answerOnExports answers the requests that list exports and their importers.
func (c *Cloud) answerOnExports(r Request) (reply, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var members strings.Builder
	switch found := c.exports[r.Form.Get("ExportName")]; {
	case r.Action == "ListExports" && len(c.seeded) == 0:
		for _, name := range slices.Sorted(maps.Keys(c.exports)) {
			members.WriteString("<member>" + tag("Name", name, "Value", c.exports[name].text) + "</member>")
		}
		return result(r.Action, "<Exports>"+members.String()+"</Exports>"), true
	case r.Action != "ListImports":
		return reply{}, false
	case found == nil || len(found.importers) == 0:
		return failure(false, http.StatusBadRequest, "ValidationError", "Export is not imported by any stack."), true
	default:
		for _, stack := range found.importers {
			members.WriteString(tag("member", stack))
		}
		return result(r.Action, "<Imports>"+members.String()+"</Imports>"), true
	}
}

// importValues returns v with the value of each export in place of its import. The caller holds the lock.
func (c *Cloud) importValues(v any, stack string) any {
	switch d := v.(type) {
	case object:
		if found := c.exports[fmt.Sprint(d["Fn::ImportValue"])]; found != nil {
			found.importers = append(found.importers, stack)
			return found.text
		}
		for key, child := range d {
			d[key] = c.importValues(child, stack)
		}
	case []any:
		for i, child := range d {
			d[i] = c.importValues(child, stack)
		}
	}
	return v
}

// dropImports forgets what a stack imports. The caller holds the lock.
func (c *Cloud) dropImports(stack string) {
	for _, found := range c.exports {
		found.importers = slices.DeleteFunc(found.importers, func(name string) bool { return name == stack || strings.Contains(stack, "/"+name+"/") })
	}
}

func (c *Cloud) publish(stack string, outputs map[string]object, physicalIDs map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, output := range outputs {
		exported, ok := output["Export"].(object)
		if !ok {
			continue
		}
		name := fmt.Sprint(exported["Name"])
		c.exports[name] = cmp.Or(c.exports[name], &export{stack: stack})
		c.exports[name].text = fmt.Sprint(output["Value"])
		if ref, ok := output["Value"].(object); ok {
			c.exports[name].text = physicalIDs[fmt.Sprint(ref["Ref"])]
		}
	}
}
