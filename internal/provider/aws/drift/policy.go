package drift

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
	"github.com/cantor-iac/cantor/internal/provider/aws/template"
)

// statementAt returns the position in path of an IAM policy's Statement, or -1.
// A firewall rule has a Statement too, which is something else.
func statementAt(path value.Path) int {
	for i, step := range path {
		switch {
		case step.Element:
		case step.Key == "Rules":
			return -1
		case step.Key == "Statement":
			return i
		}
	}
	return -1
}

func inPolicy(path value.Path) bool { return statementAt(path) >= 0 }

// policyPart returns the keys that lead from a statement to path: Principal, AWS.
func policyPart(path value.Path) []string {
	var keys []string
	for _, step := range path[statementAt(path)+1:] {
		if !step.Element {
			keys = append(keys, step.Key)
		}
	}
	return keys
}

func asList(v value.Value) []value.Value {
	if v.Kind() == value.KindArray {
		return v.Items()
	}
	return []value.Value{v}
}

// policy judges a node of an IAM policy, where one value is a list of one, and lists are sets.
func (c comparer) policy(n plan.Node) plan.Verdict {
	if !inPolicy(n.Path) {
		return plan.Undecided
	}
	part := policyPart(n.Path)
	switch {
	case len(part) == 0 && n.Declared.Kind() != n.Live.Kind() && n.Declared.Container() && n.Live.Container():
		n.Declared = value.List(asList(n.Declared)...)
		n.Live = value.List(asList(n.Live)...)
		return same(c.rules().Matches(n))
	case len(part) == 0:
		return plan.Undecided
	case len(part) == 1 && strings.HasSuffix(part[0], "Principal") && everyone(n.Declared) && everyone(n.Live):
		return plan.Same
	case n.Declared.Kind() == value.KindObject || n.Live.Kind() == value.KindObject:
		return plan.Undecided
	}
	declared := c.policySet(part[0], n.Declared)
	live := c.policySet(part[0], n.Live)
	if template.UnknownIn(n.Declared) == nil {
		return same(slices.Equal(declared, live))
	}
	// What is known must be there, and each unknown explains one more.
	if len(live) > len(asList(n.Declared)) || slices.ContainsFunc(declared, func(s string) bool { return !slices.Contains(live, s) }) {
		return plan.Differs
	}
	return plan.Unknowable
}

func everyone(principal value.Value) bool {
	if len(principal.Fields()) == 1 {
		principal = principal.Get("AWS")
	}
	return len(asList(principal)) == 1 && asList(principal)[0].Str() == "*"
}

// policySet returns the known members of one element of a statement, each in its canonical form.
func (c comparer) policySet(element string, v value.Value) []string {
	var set []string
	for _, item := range asList(v) {
		text := item.Text()
		arn := strings.SplitN(text, ":", 6)
		switch {
		case template.AsUnknown(item) != nil:
			continue
		case strings.HasSuffix(element, "Action"): // IAM ignores the case of actions
			text = strings.ToLower(text)
		case strings.HasSuffix(element, "Principal") && len(arn) == 6 && arn[2] == "iam" && arn[5] == "root":
			// IAM rewrites an account's number as the ARN of its root.
			text = arn[4]
		case len(arn) == 6 && arn[2] == "execute-api" && strings.HasPrefix(arn[5], c.PhysicalID+"/"):
			// API Gateway expands the short form by which a policy names its own API.
			text = "execute-api:" + strings.TrimPrefix(arn[5], c.PhysicalID)
		}
		set = append(set, text)
	}
	slices.Sort(set)
	return slices.Compact(set)
}
