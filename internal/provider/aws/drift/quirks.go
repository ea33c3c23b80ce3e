package drift

import (
	"slices"
	"strings"

	"github.com/cantor-iac/cantor/internal/lang/value"
	"github.com/cantor-iac/cantor/internal/plan"
)

// restate returns the live model with what a service says in its own way said as source says it.
func (c comparer) restate(live value.Value) value.Value {
	switch c.Type.Name {
	case "AWS::EC2::SecurityGroup":
		live = live.Clone()
		for _, direction := range []string{"SecurityGroupIngress", "SecurityGroupEgress"} {
			for _, rule := range live.Get(direction).Items() {
				c.restatePorts(c.Declared.Get(direction).Items(), rule)
			}
		}
	case "AWS::EC2::SecurityGroupIngress", "AWS::EC2::SecurityGroupEgress":
		live = live.Clone()
		c.restatePorts([]value.Value{c.Declared}, live)
	case "AWS::ElasticLoadBalancingV2::Listener", "AWS::ElasticLoadBalancingV2::ListenerRule":
		live = live.Clone()
		for _, action := range slices.Concat(live.Get("Actions").Items(), live.Get("DefaultActions").Items()) {
			// A forward to one group has a short form and a long one.
			if group := onlyTarget(action); group.Defined() && !action.Get("TargetGroupArn").Defined() {
				action.Object().Set("TargetGroupArn", group)
			}
		}
	}
	return live
}

// onlyTarget returns the one target group of a forward action that gets traffic.
func onlyTarget(action value.Value) value.Value {
	groups := slices.DeleteFunc(slices.Clone(action.Get("ForwardConfig", "TargetGroups").Items()), func(group value.Value) bool {
		return group.Get("Weight").Text() == "0"
	})
	if len(groups) != 1 {
		return value.Value{}
	}
	return groups[0].Get("TargetGroupArn")
}

// restatePorts gives a rule for a protocol without ports the ones that its declaration has.
func (c comparer) restatePorts(declared []value.Value, rule value.Value) {
	if hasPorts(rule) || rule.Object() == nil {
		return
	}
	i := slices.IndexFunc(declared, func(other value.Value) bool {
		mayBeIt := ruleKey(other) == "" && !hasPorts(other) // a part of it is unknown
		return mayBeIt || ruleKey(other) == ruleKey(rule)
	})
	for _, port := range []string{"FromPort", "ToPort"} {
		rule.Object().Delete(port)
		if i >= 0 && declared[i].Get(port).Defined() {
			rule.Object().Set(port, declared[i].Get(port))
		}
	}
}

// returnedAs gives the other name under which the service returns a declared key, or "".
func (c comparer) returnedAs(key string) string {
	if c.Type.Name == "AWS::GuardDuty::Filter" {
		return map[string]string{
			"Eq":  "Equals",
			"Neq": "NotEquals",
			"Gt":  "GreaterThan",
			"Gte": "GreaterThanOrEqual",
			"Lt":  "LessThan",
			"Lte": "LessThanOrEqual",
		}[key]
	}
	return ""
}

// neverReturned reports whether n is an instruction to the service, and no part
// of the resource, although its schema does not call it write-only.
func (c comparer) neverReturned(n plan.Node) bool {
	name := n.Path.Last()
	beginsWithVerb := slices.ContainsFunc(instructionVerbs, func(verb string) bool { return strings.HasPrefix(name, verb) })
	return beginsWithVerb || hasAnySuffix(name, instructionSuffixes...)
}

var (
	instructionVerbs    = []string{"Force", "Skip", "Apply", "AllowMajor", "Bypass", "Validate", "FailOn", "Final"}
	instructionSuffixes = []string{
		"OnDelete", "OnUpdate", "AfterCreation", "S3Location",
		"ClientToken", "IdempotencyToken", "PendingWindowInDays", "GenerateSecret",
	}
)
