package drift

import (
	"regexp"
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/jsonata"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// transformed reports whether the schema's own transform turns the declared value
// into the live one. A text that it gives is also tried as a pattern.
func (c comparer) transformed(n plan.Node) bool {
	if len(c.Type.Transforms) == 0 {
		return false
	}
	expression, ok := c.Type.Transforms[n.Path.Pattern()]
	// The transform of a version takes any text that begins with it, and 8.0.3 is not 8.0.35.
	if !ok || n.Path.Last() == "EngineVersion" || template.UnknownIn(n.Declared) != nil {
		return false
	}
	used := false
	lookup := func(path []string) value.Value {
		if path[len(path)-1] == n.Path.Last() {
			used = true
			return n.Declared
		}
		if v := c.Declared.At(n.Path[:len(n.Path)-1]).Get(path...); v.Defined() {
			return v
		}
		return c.Declared.Get(path...)
	}
	results := jsonata.Alternatives(expression, lookup)
	// A transform that ignores the value would accept any change to it.
	isEnum := n.Type != nil && len(n.Type.Enum) > 0
	if !used && !isEnum && n.Path.Last() != "Domain" {
		return false
	}
	return slices.ContainsFunc(results, func(v value.Value) bool {
		if value.Equal(v, n.Live) {
			return true
		}
		if v.Str() == "" || value.Equal(v, n.Declared) || !strings.ContainsAny(v.Str(), "[*^+") {
			return false
		}
		matched, err := regexp.MatchString("^(?:"+v.Str()+")$", n.Live.Str())
		return err == nil && matched
	})
}
