package drift

import (
	"cmp"
	_ "embed"
	"slices"
	"strconv"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/schema"
	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// defaults holds the values that services fill in and that their schemas do not
// state. A row is a type or a service without AWS::, or * for all; then the end
// of a path, or after / a whole one; then each value as JSON, or * for one that
// the service picks. Rows are sorted.
//
//go:embed defaults.tsv
var defaults schema.Table

// matchesDefault reports whether a default is known for the place of n, and whether v is it.
func (c comparer) matchesDefault(n plan.Node, v value.Value) (known, is bool) {
	if n.Field != nil && n.Field.Default.Defined() {
		// A switch that is on by default is so only once somebody adds the object around it.
		added := v.True() && strings.HasSuffix(n.Field.Name, "Enabled") && !c.Declared.At(n.Path[:len(n.Path)-1]).Defined()
		known = true
		is = !added && isSchemaDefault(n, v)
	}
	name := strings.TrimPrefix(c.Type.Name, "AWS::")
	if expected := c.dependentDefault(name + " " + n.Path.Last()); expected != "" {
		return true, strings.EqualFold(expected, v.Text())
	}
	service, _, _ := strings.Cut(name, "::")
	pattern := n.Path.Pattern()
	for _, prefix := range []string{service, "*"} {
		for row := range defaults.WithPrefix(prefix) {
			forType := row.Key() == name || row.Key() == prefix
			forPath := row.Column(1) == "/"+pattern || strings.HasSuffix("."+pattern, "."+row.Column(1))
			if forType && forPath {
				known = true
				is = is || listsValue(row, v)
			}
		}
	}
	return known, is
}

// dependentDefault returns the default of a switch that depends on another setting, or "".
// A row that listed both of its values would hide every change to it.
func (c comparer) dependentDefault(typeAndName string) string {
	switch typeAndName {
	case "SQS::Queue SqsManagedSseEnabled":
		return strconv.FormatBool(c.Live.Get("KmsMasterKeyId").Str() == "")
	case "ElasticLoadBalancingV2::TargetGroup HealthCheckEnabled":
		return strconv.FormatBool(c.Live.Get("TargetType").Str() != "lambda")
	case "ElasticLoadBalancingV2::TargetGroup load_balancing.cross_zone.enabled":
		return "use_load_balancer_configuration"
	case "ElasticLoadBalancingV2::LoadBalancer load_balancing.cross_zone.enabled":
		return strconv.FormatBool(cmp.Or(c.Live.Get("Type").Str(), "application") == "application")
	case "Route53::HealthCheck EnableSNI":
		return strconv.FormatBool(strings.HasPrefix(c.Live.Get("HealthCheckConfig", "Type").Str(), "HTTPS"))
	}
	return ""
}

// listsValue reports whether v is among the values of a row of defaults.
func listsValue(row schema.Row, v value.Value) bool {
	return slices.ContainsFunc(strings.Split(string(row), "\t")[2:], func(text string) bool {
		if text == "*" {
			return true
		}
		given, err := value.DecodeJSON(text)
		return err == nil && sameData(given, v)
	})
}

// isFixedDefault reports whether the declared value is a default that the service does not pick anew each time.
func (c comparer) isFixedDefault(n plan.Node) bool {
	_, is := c.matchesDefault(n, n.Declared)
	_, anything := c.matchesDefault(n, value.Value{})
	return is && !anything
}

func isSchemaDefault(n plan.Node, v value.Value) bool {
	return n.Field != nil && n.Field.Default.Defined() && sameData(n.Field.Default, v)
}

func sameData(a, b value.Value) bool {
	if a.Container() || b.Container() {
		return value.Equal(document(a), document(b))
	}
	return strings.EqualFold(a.Text(), b.Text())
}
